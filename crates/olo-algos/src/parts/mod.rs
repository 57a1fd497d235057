//! The parts of a [`Descent`](crate::Descent).
//!
//! Methods differ in the direction that they take, an [`Estimator`], and in how far they go, a
//! [`Rule`]. Any estimator goes with any rule:
//!
//! ```
//! use olo_algos::parts::{HeavyBall, Normalized};
//! use olo_algos::{Descent, Learner, Unconstrained};
//!
//! let (direction, rule) = (Normalized::new(0.0, 1), HeavyBall::new(0.5, 0.5));
//! let mut learner = Descent::assemble(0.0, &[2.0], Unconstrained, direction, rule)?;
//! learner.tell([100.0])?;
//! learner.tell([0.01])?;
//! assert_eq!(learner.iterate(), [0.75]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod delayed;
mod ensemble;
mod hedge;
pub(crate) mod pair;
pub(crate) mod probe;

use olo_core::set::Set;
use olo_core::{InvalidParameter, Real};

use crate::Schedule;
pub use crate::learners::adagrad::AdaGradSteps;
pub use crate::learners::bongd::SignEstimator;
pub use crate::learners::momentum::HeavyBall;
pub use crate::learners::ogd::Gradient;
pub use crate::learners::one_point::OnePointEstimator;
pub use crate::learners::ongd::Normalized;
pub use crate::learners::running_difference::RunningEstimator;
pub use crate::learners::two_point::TwoPointEstimator;
pub use delayed::Delayed;
pub use ensemble::Ensemble;
pub use hedge::Hedge;
pub use pair::Difference;
pub use probe::Probe;

/// The vector `scale * vector`. Keeping the two apart saves a pass over the coordinates.
#[derive(Clone, Copy, Debug)]
pub struct Direction<'a, T = f64> {
    /// The factor.
    pub scale: T,
    /// The coordinates.
    pub vector: &'a [T],
}

/// Where an iterate may go: the set, less the margin that the next probe needs.
#[derive(Debug)]
pub struct Region<'a, S> {
    /// The feasible set.
    pub set: &'a S,
    /// The distance to keep from its boundary.
    pub margin: f64,
}

impl<S: Set> Region<'_, S> {
    /// `x = project(x - step direction)`.
    #[inline(always)]
    pub fn descend<T: Real>(&self, x: &mut [T], step: f64, direction: Direction<T>) {
        self.set.step(x, direction.scale * -step, direction.vector, self.margin);
    }
}

/// Turns a round's feedback into `h_t`, a direction in which the loss is thought to rise.
pub trait Estimator<T: Real = f64> {
    /// `[T]` for a gradient, or `T` for a value.
    type Feedback: ?Sized;

    /// The queries in a round.
    const QUERIES: usize = 1;

    /// Takes the answer to a query. After the round's last, it returns the direction.
    fn observe<'a>(&'a mut self, feedback: &'a Self::Feedback) -> Option<Direction<'a, T>>;

    /// [`observe`](Self::observe) by a caller that may already have a gradient's squared norm.
    #[inline(always)]
    fn observe_with_norm<'a>(
        &'a mut self,
        feedback: &'a Self::Feedback,
        _squared_norm: Option<T>,
    ) -> Option<Direction<'a, T>> {
        self.observe(feedback)
    }

    /// A bound on the size of the direction over that of the feedback.
    fn amplification(&self) -> f64;

    /// Prepares the queries of a round that starts at `iterate`.
    #[inline(always)]
    fn aim(&mut self, _iterate: &[T], _set: &impl Set, _round: u64) {}

    /// The point to ask about, unless it is the iterate.
    #[inline(always)]
    fn query(&self) -> Option<&[T]> {
        None
    }

    /// How far from the boundary the iterate must be when [`aim`](Self::aim) is next called.
    #[inline(always)]
    fn margin(&self) -> f64 {
        0.0
    }

    /// Refuses bad parameters, and state that does not fit the dimension.
    fn check(&self, _dimension: usize) -> Result<(), InvalidParameter> {
        Ok(())
    }
}

/// Moves the iterate, given the round's direction.
pub trait Rule<S, T: Real = f64> {
    /// Turns `x_t` into `x_{t+1}`.
    fn step(&mut self, x: &mut [T], direction: Direction<T>, region: Region<S>, round: u64);

    /// Roughly the largest factor by which it multiplies a direction.
    fn gain(&self, round: u64) -> f64;

    /// Sets up its state for a learner that starts at `start`.
    fn start_at(&mut self, _start: &[T]) {}

    /// Refuses bad parameters, and state that does not fit the dimension.
    fn check(&self, dimension: usize) -> Result<(), InvalidParameter>;
}

/// The plain rule: `x_{t+1} = project(x_t - eta_t h_t)`.
impl<S: Set, T: Real> Rule<S, T> for Schedule {
    #[inline(always)]
    fn step(&mut self, x: &mut [T], direction: Direction<T>, region: Region<S>, round: u64) {
        region.descend(x, self.at(round), direction);
    }

    #[inline(always)]
    fn gain(&self, round: u64) -> f64 {
        self.at(round)
    }

    fn check(&self, _: usize) -> Result<(), InvalidParameter> {
        Schedule::check(self, "step")
    }
}

/// The methods of [`Estimator`] that a value estimator leaves to its [`Probe`], or its pair of probes.
macro_rules! probes_with {
    ($field:ident) => {
        #[inline(always)]
        fn aim(&mut self, iterate: &[T], set: &impl olo_core::set::Set, round: u64) {
            self.$field.aim(iterate, set, round);
        }

        #[inline(always)]
        fn query(&self) -> Option<&[T]> {
            self.$field.point().into()
        }

        #[inline(always)]
        fn margin(&self) -> f64 {
            self.$field.margin()
        }

        fn check(&self, dimension: usize) -> Result<(), olo_core::InvalidParameter> {
            self.$field.check(dimension)
        }
    };
}
pub(crate) use probes_with;
