//! A random walk in the set.

use olo_core::random::{Purpose, Sphere};
use olo_core::set::{AnySet, Set};
use olo_core::vector::{self, Difference, distance};
use olo_core::{Batch, Real};

use super::survey::{Moves, Survey};
use crate::Setting;

/// The walk draws from the stream of a trial that no experiment reaches.
const SHARED_TRIAL: u64 = 1 << 63;

/// The most work that a survey spends on replaying, in coordinates: two or three seconds' worth.
const SURVEY_WORK: u64 = 1 << 30;
/// The work of a round besides its coordinates.
const ROUND_WORK: u64 = 12;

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

    /// Shows `visit` the two ends of each of the first `moves`.
    #[inline(always)]
    fn replay(&self, moves: u64, mut visit: impl FnMut(&[f64], &[f64])) {
        let (mut walker, mut from, mut to) =
            (self.walker(), self.start.clone(), self.start.clone());
        0.0.enter(
            #[inline(always)]
            || {
                for _ in 0..moves {
                    from.copy_from_slice(&to);
                    walker.step(&mut to);
                    visit(&from, &to);
                }
            },
        );
    }

    pub fn survey(&self, setting: &Setting) -> Survey {
        let affordable = SURVEY_WORK / (self.start.len() as u64 + ROUND_WORK);
        self.survey_replaying(if self.set.is_everything() { 0 } else { affordable }, setting)
    }

    /// The set may shorten a stride, and only a replay tells by how much. Moves beyond the `most`
    /// that are replayed count in full.
    fn survey_replaying(&self, most: u64, setting: &Setting) -> Survey {
        let (center, count) = (setting.center(), self.horizon - 1);
        let mut replayed = Moves { count: count.min(most), ..Moves::default() };
        let mut farthest = distance(&self.start, &center);
        self.replay(
            replayed.count,
            #[inline(always)]
            |from, to| {
                let length = vector::norm(Difference(from, to));
                replayed.length += length;
                replayed.squared += length * length;
                farthest = farthest.max(vector::norm(Difference(to, &center)));
            },
        );
        let rest = Moves::equal(count - replayed.count, self.stride.min(2.0 * setting.radius()));
        if rest.count > 0 {
            farthest = (farthest + rest.length).min(setting.radius());
        }
        Survey { moves: vec![replayed, rest], farthest, stays_inside: true }
    }

    pub fn mean(&self) -> Vec<f64> {
        let mut total = self.start.clone();
        self.replay(
            self.horizon - 1,
            #[inline(always)]
            |_, to| vector::add_scaled(&mut total, 1.0, to),
        );
        total.iter().map(|total| total / self.horizon as f64).collect()
    }
}

#[cfg(test)]
mod tests {
    use olo_core::set::Ball;

    use super::*;

    #[test]
    fn a_survey_that_stops_replaying_errs_on_the_safe_side() {
        let set = AnySet::Ball(Ball::new(1.0).unwrap());
        let setting = Setting { horizon: 1000, dimension: 2, seed: 0, set: &set };
        for (stride, slack) in [(0.001, 1.0 + 1e-9), (0.1, 1.1), (50.0, 2.0)] {
            let walk =
                Walk { start: vec![0.0; 2], stride, seed: 0, horizon: 1000, set: set.clone() };
            let [exact, cut_short] = [999, 10].map(|most| walk.survey_replaying(most, &setting));
            let length = |survey: &Survey| survey.constants(&|_| None).path_length.unwrap();
            assert!((1.0 - 1e-9..=slack).contains(&(length(&cut_short) / length(&exact))));
            assert!((exact.farthest - 1e-9..=1.0).contains(&cut_short.farthest));
        }
    }
}
