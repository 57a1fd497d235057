//! A random walk in the set.

use olo_core::random::{Purpose, Sphere};
use olo_core::set::{AnySet, Set};
use olo_core::vector::{self, Difference, distance};
use olo_core::{Batch, Real};

use super::survey::{Moves, Survey};
use crate::Setting;

/// The walk draws from the stream of a trial that no experiment reaches.
const SHARED_TRIAL: u64 = 1 << 63;

pub struct Walk {
    pub start: Vec<f64>,
    pub stride: f64,
    pub seed: u64,
    pub horizon: u64,
    pub set: AnySet,
}

/// Replays a [`Walk`], which is never stored.
pub struct Walker<'a> {
    walk: &'a Walk,
    directions: Sphere,
    direction: Vec<f64>,
}

impl Walker<'_> {
    pub fn step(&mut self, position: &mut [f64]) {
        0.0.enter(
            #[inline(always)]
            || {
                let scale = self.directions.fill_unscaled(&mut self.direction);
                self.walk.set.step(position, scale * self.walk.stride, &self.direction, 0.0);
            },
        );
    }
}

impl Walk {
    pub fn walker(&self) -> Walker<'_> {
        let (batch, dimension) = (Batch::trial(self.seed, SHARED_TRIAL), self.start.len());
        let directions = Sphere::new(batch, Purpose::Instance, dimension);
        Walker { walk: self, directions, direction: vec![0.0; dimension] }
    }

    /// Shows `visit` the two ends of each move.
    #[inline(always)]
    fn replay(&self, mut visit: impl FnMut(&[f64], &[f64])) {
        let (mut walker, mut from, mut to) =
            (self.walker(), self.start.clone(), self.start.clone());
        0.0.enter(
            #[inline(always)]
            || {
                for _ in 1..self.horizon {
                    from.copy_from_slice(&to);
                    walker.step(&mut to);
                    visit(&from, &to);
                }
            },
        );
    }

    pub fn survey(&self, setting: &Setting) -> Survey {
        let center = setting.center();
        let mut farthest = distance(&self.start, &center);
        let mut moves = Moves::equal(self.horizon - 1, self.stride);
        if self.set.is_everything() {
            farthest += moves.length;
        } else {
            (moves.length, moves.squared) = (0.0, 0.0);
            self.replay(
                #[inline(always)]
                |from, to| {
                    let length = vector::norm(Difference(from, to));
                    moves.length += length;
                    moves.squared += length * length;
                    farthest = farthest.max(vector::norm(Difference(to, &center)));
                },
            );
        }
        Survey { moves: vec![moves], farthest, stays_inside: true }
    }

    pub fn mean(&self) -> Vec<f64> {
        let mut total = self.start.clone();
        self.replay(
            #[inline(always)]
            |_, to| vector::add_scaled(&mut total, 1.0, to),
        );
        total.iter().map(|total| total / self.horizon as f64).collect()
    }
}
