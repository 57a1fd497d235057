//! The paths that are fixed before play, and so are the same in every trial.

use std::collections::BTreeMap;

use olo_core::vector::{self, distance};

use super::blocks::Blocks;
use super::ellipse::Ellipse;
use super::survey::{Moves, Survey};
use super::walk::Walk;
use crate::Setting;

pub enum Path {
    Points(Points),
    Stairs(Stairs),
    Ellipse(Ellipse),
    Walk(Walk),
}

impl Path {
    pub fn at_rest(point: Vec<f64>, horizon: u64) -> Self {
        Self::Points(Points { points: vec![point], blocks: Blocks { count: 1, horizon } })
    }

    pub fn survey(&self, setting: &Setting) -> Survey {
        match self {
            Self::Points(points) => points.survey(setting),
            Self::Stairs(stairs) => stairs.survey(setting),
            Self::Ellipse(ellipse) => ellipse.survey(setting),
            Self::Walk(walk) => walk.survey(setting),
        }
    }

    /// The mean of `u_t` over the rounds.
    pub fn mean(&self) -> Vec<f64> {
        match self {
            Self::Points(points) => points.mean(),
            Self::Stairs(stairs) => stairs.mean(),
            Self::Ellipse(ellipse) => ellipse.mean(),
            Self::Walk(walk) => walk.mean(),
        }
    }
}

/// One point for each block, taken in turn.
pub struct Points {
    pub points: Vec<Vec<f64>>,
    pub blocks: Blocks,
}

impl Points {
    pub fn index(&self, block: u64) -> usize {
        (block % self.points.len() as u64) as usize
    }

    /// How often the path goes from one point to another.
    fn jumps(&self) -> BTreeMap<(usize, usize), u64> {
        let (Blocks { count, horizon }, period) = (self.blocks, self.points.len() as u64);
        if count <= horizon {
            let times = |from: u64| (count - 1 - from).div_ceil(period);
            let jump = |from| ((self.index(from), self.index(from + 1)), times(from));
            return (0..period.min(count - 1)).map(jump).collect();
        }
        // Some blocks have no round.
        let mut jumps = BTreeMap::new();
        for round in 1..horizon {
            let [from, to] = [round, round + 1].map(|round| self.index(self.blocks.of(round)));
            *jumps.entry((from, to)).or_default() += 1;
        }
        jumps
    }

    fn survey(&self, setting: &Setting) -> Survey {
        let mut visited = vec![false; self.points.len()];
        visited[0] = true;
        let mut moves = Vec::new();
        for ((from, to), times) in self.jumps() {
            visited[to] = true;
            moves.push(Moves::equal(times, distance(&self.points[from], &self.points[to])));
        }
        let corners = self.points.iter().zip(visited).filter(|(_, visited)| *visited);
        Survey::within_hull(moves, corners.map(|(point, _)| point), setting)
    }

    fn mean(&self) -> Vec<f64> {
        let mut shares = vec![0.0; self.points.len()];
        self.blocks.shares().for_each(|(block, share)| shares[self.index(block)] += share);
        let mut mean = vec![0.0; self.points[0].len()];
        for (point, share) in self.points.iter().zip(shares) {
            vector::add_scaled(&mut mean, share, point);
        }
        mean
    }
}

/// Equal jumps along a unit vector, one for each block.
pub struct Stairs {
    pub direction: Vec<f64>,
    pub start: f64,
    pub stride: f64,
    pub blocks: Blocks,
}

impl Stairs {
    /// How far along the direction a block is.
    pub fn height(&self, block: f64) -> f64 {
        self.start + block * self.stride
    }

    fn point(&self, block: f64) -> Vec<f64> {
        self.direction.iter().map(|direction| direction * self.height(block)).collect()
    }

    fn survey(&self, setting: &Setting) -> Survey {
        // Each round climbs `few` stairs, or one more.
        let Blocks { count, horizon } = self.blocks;
        let (few, last) = (count / horizon, self.blocks.of(horizon));
        let longer = last - few * (horizon - 1);
        let moves = vec![
            Moves::equal(horizon - 1 - longer, self.stride.abs() * few as f64),
            Moves::equal(longer, self.stride.abs() * (few as f64 + 1.0)),
        ];
        Survey::within_hull(moves, [self.point(0.0), self.point(last as f64)].iter(), setting)
    }

    fn mean(&self) -> Vec<f64> {
        self.point(self.blocks.shares().map(|(block, share)| block as f64 * share).sum())
    }
}
