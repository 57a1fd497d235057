//! Many steps at once, weighted by how well each has done.

use olo_core::parameter::{self, InvalidParameter};
use olo_core::{Real, set::Set, vector};
use serde::{Deserialize, Serialize};

use super::{Direction, Hedge, Region, Rule};
use crate::Schedule;

/// A rule for when the right step is unknown, after Zhang, Lu and Zhou (2018).
///
/// Expert `i = 0, 1, ...` descends along the same directions `h_t` with the step `2^i eta_t`.
/// [`Hedge`] charges it `<h_t, y_i>`, where `y_i` is its point, and the iterate is the weighted mean
/// of those points. So one round's feedback serves them all. The prior of expert `i` is
/// proportional to `1 / ((i + 1)(i + 2))`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Ensemble<T = f64> {
    smallest_step: Schedule,
    experts: Vec<Vec<T>>,
    hedge: Hedge<T>,
    losses: Vec<T>,
}

impl<T: Real> Ensemble<T> {
    /// The most experts: their steps then span 19 orders of magnitude.
    pub const MOST_EXPERTS: usize = 64;

    /// Experts under AdaHedge, or under Hedge if a `rate` is given. `zero` is `0.0`, or a batch's zero.
    pub fn new(
        zero: T,
        smallest_step: impl Into<Schedule>,
        experts: usize,
        rate: Option<f64>,
    ) -> Result<Self, InvalidParameter> {
        Self::check_count(experts)?;
        let prior: Vec<f64> = (0..experts).map(|i| 1.0 / ((i + 1) * (i + 2)) as f64).collect();
        let hedge = rate
            .map_or(Hedge::adaptive(zero, &prior), |rate| Hedge::with_rate(zero, &prior, rate))?;
        let (smallest_step, losses) = (smallest_step.into(), vec![zero; experts]);
        Ok(Self { smallest_step, experts: vec![Vec::new(); experts], hedge, losses })
    }

    /// The weight of each expert, the smallest step first.
    pub fn weights(&self) -> &[T] {
        self.hedge.weights()
    }

    fn check_count(experts: usize) -> Result<(), InvalidParameter> {
        let sensible = (1..=Self::MOST_EXPERTS).contains(&experts);
        parameter::require("experts", experts as f64, sensible, "from 1 to 64").map(drop)
    }
}

impl<S: Set, T: Real> Rule<S, T> for Ensemble<T> {
    #[inline(always)]
    fn step(&mut self, x: &mut [T], direction: Direction<T>, region: Region<S>, round: u64) {
        let zero = direction.scale.splat(0.0);
        let mut step = self.smallest_step.at(round);
        for (expert, loss) in self.experts.iter_mut().zip(&mut self.losses) {
            // Measuring from the iterate shifts all losses alike, and keeps their digits far from the origin.
            let inner = vector::sum(
                zero,
                (direction.vector, (&expert[..], &*x)),
                #[inline(always)]
                |sum, (h, (y, x))| h.mul_add(y - x, sum),
            );
            *loss = direction.scale * inner;
            region.descend(expert, step, direction);
            step *= 2.0;
        }
        self.hedge.update(&self.losses);
        x.fill(zero);
        for (expert, &weight) in self.experts.iter().zip(self.hedge.weights()) {
            vector::add_scaled(x, weight, expert);
        }
        region.set.absorb_rounding(x);
    }

    fn gain(&self, round: u64) -> f64 {
        libm::scalbn(self.smallest_step.at(round), self.experts.len() as i32)
    }

    fn start_at(&mut self, start: &[T]) {
        self.experts.fill(start.to_vec());
    }

    fn check(&self, dimension: usize) -> Result<(), InvalidParameter> {
        self.smallest_step.check("step")?;
        Self::check_count(self.experts.len())?;
        self.experts
            .iter()
            .try_for_each(|expert| parameter::length("experts", expert.len(), dimension))?;
        parameter::length("losses", self.losses.len(), self.experts.len())?;
        self.hedge.check(self.experts.len())
    }
}
