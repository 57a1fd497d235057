//! Gradient descent with momentum.

use olo_core::parameter::{self, InvalidParameter};
use olo_core::{Real, set::Set};
use serde::{Deserialize, Serialize};

use crate::parts::{Direction, Gradient, Region, Rule};
use crate::{Descent, Schedule};

/// Polyak's heavy ball, a baseline with no upper bound here.
///
/// ```text
/// m_t     = beta m_{t-1} + g_t,    m_0 = 0
/// x_{t+1} = project(x_t - eta m_t)
/// ```
///
/// It stays in the span of its gradients, so the lower bounds of Guan, Zhou and Liang apply to it.
pub type Momentum<S> = Descent<Gradient, HeavyBall, S>;

impl<S: Set> Momentum<S> {
    /// With the step `eta` and the momentum `beta`, from 0 up to but not including 1.
    pub fn new(
        start: &[f64],
        set: S,
        step: impl Into<Schedule>,
        momentum: f64,
    ) -> Result<Self, InvalidParameter> {
        Self::assemble(0.0, start, set, Gradient, HeavyBall::new(step, momentum))
    }
}

/// The rule that steps along a fading sum of the directions.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct HeavyBall<T = f64> {
    step: Schedule,
    momentum: f64,
    velocity: Vec<T>,
}

impl<T> HeavyBall<T> {
    /// With the step `eta` and the momentum `beta`.
    pub fn new(step: impl Into<Schedule>, momentum: f64) -> Self {
        Self { step: step.into(), momentum, velocity: Vec::new() }
    }
}

impl<S: Set, T: Real> Rule<S, T> for HeavyBall<T> {
    #[inline(always)]
    fn step(&mut self, x: &mut [T], direction: Direction<T>, region: Region<S>, round: u64) {
        for (velocity, &h) in self.velocity.iter_mut().zip(direction.vector) {
            let sum = direction.scale.mul_add(h, *velocity * self.momentum);
            // Left to fade, it would end among the subnormal numbers, which are slow on some CPUs.
            *velocity = T::select(sum.abs().below(f64::MIN_POSITIVE), sum.splat(0.0), sum);
        }
        let velocity = Direction { scale: direction.scale.splat(1.0), vector: &self.velocity };
        region.descend(x, self.step.at(round), velocity);
    }

    fn gain(&self, round: u64) -> f64 {
        self.step.at(round) / (1.0 - self.momentum)
    }

    fn start_at(&mut self, start: &[T]) {
        self.velocity = start.iter().map(|x| x.splat(0.0)).collect();
    }

    fn check(&self, dimension: usize) -> Result<(), InvalidParameter> {
        self.step.check("step")?;
        parameter::require(
            "momentum",
            self.momentum,
            (0.0..1.0).contains(&self.momentum),
            "at least 0 and below 1",
        )?;
        parameter::length("velocity", self.velocity.len(), dimension)
    }
}
