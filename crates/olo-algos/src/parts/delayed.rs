//! Feedback that arrives late.

use olo_core::parameter::{self, InvalidParameter};
use olo_core::{Real, set::Set};
use serde::{Deserialize, Serialize};

use super::{Direction, Region, Rule};

/// Another rule, fed each direction `delay` rounds late: `x_{t+1}` is made from `h_{t - delay}`.
///
/// This is a learner whose feedback is late but labelled, so that a value meets its own probe.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Delayed<R, T = f64> {
    rule: R,
    /// A ring of the last `delay + 1` directions.
    pending: Vec<(T, Vec<T>)>,
}

impl<R, T: Real> Delayed<R, T> {
    /// The longest delay.
    pub const LONGEST: usize = 100_000;

    /// `rule`, `delay` rounds behind. `zero` is `0.0`, or a batch's zero.
    pub fn new(zero: T, rule: R, delay: usize) -> Result<Self, InvalidParameter> {
        parameter::require("delay", delay as f64, delay <= Self::LONGEST, "at most 100000 rounds")?;
        Ok(Self { rule, pending: vec![(zero, Vec::new()); delay + 1] })
    }
}

impl<R: Rule<S, T>, S: Set, T: Real> Rule<S, T> for Delayed<R, T> {
    #[inline(always)]
    fn step(&mut self, x: &mut [T], direction: Direction<T>, region: Region<S>, round: u64) {
        let slots = self.pending.len() as u64;
        let (scale, vector) = &mut self.pending[(round % slots) as usize];
        *scale = direction.scale;
        vector.copy_from_slice(direction.vector);
        // Until the first direction arrives, this slot holds zero.
        let (scale, vector) = &self.pending[((round + 1) % slots) as usize];
        self.rule.step(x, Direction { scale: *scale, vector }, region, round);
    }

    fn gain(&self, round: u64) -> f64 {
        self.rule.gain(round)
    }

    fn start_at(&mut self, start: &[T]) {
        for (zero, vector) in &mut self.pending {
            *vector = vec![*zero; start.len()];
        }
        self.rule.start_at(start);
    }

    fn check(&self, dimension: usize) -> Result<(), InvalidParameter> {
        parameter::positive("pending", self.pending.len() as f64)?;
        self.pending
            .iter()
            .try_for_each(|(_, vector)| parameter::length("pending", vector.len(), dimension))?;
        self.rule.check(dimension)
    }
}
