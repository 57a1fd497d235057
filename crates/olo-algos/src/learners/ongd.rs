//! Online normalised gradient descent.

use olo_core::parameter::{self, InvalidParameter};
use olo_core::{Real, set::Set, vector};
use serde::{Deserialize, Serialize};

use crate::parts::{Direction, Estimator};
use crate::tuning::constructors_from_constants;
use crate::{Descent, Schedule};

/// Online normalised gradient descent, Algorithm 1 of Gao, Li and Zhang (2018).
///
/// It is told the gradient `g_t`, and uses its direction alone:
///
/// ```text
/// x_{t+1} = project(x_t - eta g_t / |g_t|),    or x_t if g_t = 0
/// ```
///
/// On losses that are weakly pseudo-convex with constant `K`, in a set of radius `R`, the tuned step
/// gives a dynamic regret of at most `K sqrt(T ((R + |x_1|)^2 + 2 R V))`, where `V` is the path
/// length of the minimiser; see [`olo_bounds::dynamic::ongd`]. The bound printed in the paper's
/// Theorem 1 is too small by a factor of 2. [`Schedule::inverse_root`] as the step needs no horizon.
///
/// Noise of mean zero can still point the direction the wrong way; use [`Osgd`](crate::Osgd) then.
///
/// ```
/// use olo_algos::{Ball, Learner, Ongd};
///
/// let mut learner = Ongd::new(&[0.0, 0.0], Ball::new(1.0)?, 0.625)?;
/// learner.tell([0.0, -4e-200])?;
/// assert!((learner.ask()[1] - 0.625).abs() < 1e-15);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub type Ongd<S> = Descent<Normalized, Schedule, S>;

impl<S: Set> Ongd<S> {
    /// With the step `eta`.
    pub fn new(start: &[f64], set: S, step: impl Into<Schedule>) -> Result<Self, InvalidParameter> {
        Self::assemble(0.0, start, set, Normalized::new(0.0, start.len()), step.into())
    }

    constructors_from_constants!(Ongd);
}

/// The gradient over its length, whatever its scale; zero for a zero gradient.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Normalized<T = f64> {
    /// Room for a gradient whose square is beyond `f64`.
    rescaled: Vec<T>,
}

impl<T: Real> Normalized<T> {
    /// For gradients with `dimension` coordinates. `zero` is `0.0`, or a batch's zero.
    pub fn new(zero: T, dimension: usize) -> Self {
        Self { rescaled: vec![zero; dimension] }
    }

    /// Writes `factor gradient`, and returns its squared length, or 1 in place of 0.
    #[inline(never)]
    fn rescale(&mut self, gradient: &[T], factor: T) -> T {
        factor.enter(
            #[inline(always)]
            || {
                for (rescaled, &g) in self.rescaled.iter_mut().zip(gradient) {
                    *rescaled = g * factor;
                }
                let squared = vector::squared_norm(&self.rescaled[..]);
                T::select(squared.equals(0.0), squared.splat(1.0), squared)
            },
        )
    }
}

impl<T: Real> Estimator<T> for Normalized<T> {
    type Feedback = [T];

    #[inline(always)]
    fn observe<'a>(&'a mut self, gradient: &'a [T]) -> Option<Direction<'a, T>> {
        self.observe_with_norm(gradient, None)
    }

    #[inline(always)]
    fn observe_with_norm<'a>(
        &'a mut self,
        gradient: &'a [T],
        squared_norm: Option<T>,
    ) -> Option<Direction<'a, T>> {
        // Far from 1, the caller's way to the norm may have overflowed or underflowed.
        let told = squared_norm.unwrap_or(gradient[0].splat(0.0));
        let trusted = told.above(1e-100) & told.below(1e100);
        let squared = if T::any(!trusted) {
            T::select(trusted, told, vector::squared_norm(gradient))
        } else {
            told
        };
        let (squared, vector) = match vector::rescaling(squared) {
            None => (squared, gradient),
            Some(factor) => (self.rescale(gradient, factor), &self.rescaled[..]),
        };
        // The root and the division overlap this way.
        Some(Direction { scale: squared.sqrt() * squared.recip(), vector })
    }

    fn amplification(&self) -> f64 {
        0.0
    }

    fn check(&self, dimension: usize) -> Result<(), InvalidParameter> {
        parameter::length("rescaled", self.rescaled.len(), dimension)
    }
}
