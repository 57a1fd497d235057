//! Learners that see only values, and step along `h_t = (d/probe) r_t u_t` for a random unit `u_t`.

use std::f64::consts::SQRT_2;

use libm::{cbrt, hypot, log};
use olo_core::Constant::*;
use olo_core::Constants;
use olo_core::parameter::{positive, probability};

use super::{assume_unconfined, root};
use crate::known::{Known, squared};
use crate::lemmas::{running_estimates_norm, running_feedback};
use crate::tuning::RunningDifference;
use crate::unmet::{Unmet, assume_below, in_range};

/// The two ways to bound the second moment of a difference of values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    /// By the gradient at the iterate and `L1`. The moment then falls with the regret, but the
    /// step must be of order `1/(d L1)` or less.
    Smooth,
    /// By `L0`, as in the paper.
    Lipschitz,
}

/// A step and a probe, checked, with the constants that every bound here needs.
struct Descent {
    step: f64,
    probe: f64,
    horizon: f64,
    dimension: f64,
    smoothness: f64,
    total_descent: f64,
}

impl Descent {
    fn new(constants: &Constants, step: f64, probe: f64) -> Result<Self, Unmet> {
        assume_unconfined(constants)?;
        Ok(Self {
            step: positive("step", step)?,
            probe: positive("probe", probe)?,
            horizon: constants.read(Horizon)?,
            dimension: constants.read(Dimension)?,
            smoothness: constants.read(Smoothness)?,
            total_descent: constants.total_descent()?,
        })
    }

    /// The bound that follows from `sqrt(sum |h_t|^2) <= p sqrt(regret) + q`, with `extra` added
    /// to the descent inequality.
    fn regret(&self, p: f64, q: f64, extra: f64) -> Result<f64, Unmet> {
        let curvature = self.smoothness * self.step;
        let limit = 2.0 / (self.smoothness * p * p);
        if p > 0.0 {
            assume_below("a step below the limit that L1 and d set", self.step, limit)?;
        }
        root(
            1.0 - curvature * p * p / 2.0,
            self.smoothness * self.probe * self.horizon.sqrt() + curvature * p * q,
            self.total_descent / self.step + curvature * q * q / 2.0 + extra,
        )
    }
}

/// The smaller of the two bounds that apply. If neither does, the reason that the paper would give.
fn smaller(bound: impl Fn(Moment) -> Result<f64, Unmet>) -> Result<f64, Unmet> {
    match (bound(Moment::Smooth), bound(Moment::Lipschitz)) {
        (Ok(smooth), Ok(lipschitz)) => Ok(smooth.min(lipschitz)),
        (Ok(smooth), Err(Unmet::Missing(_) | Unmet::OutOfRange)) => Ok(smooth),
        (_, lipschitz) => lipschitz,
    }
}

/// The mean regret with `r_t = f_t(x_t + probe u_t)`: Guan's Theorem 8, sharpened.
///
/// If `sqrt(E sum |h_t|^2) <= p sqrt(E regret) + q` and `L1 step p^2 < 2`, then any of the three
/// estimators has a mean regret of at most
///
/// ```text
/// Root(1 - L1 step p^2/2, L1 probe sqrt(T) + L1 step p q, D/step + L1 step q^2/2).
/// ```
///
/// Here `p = 0` and `q = d sqrt(T (M^2 + s^2))/probe`.
pub fn one_point(constants: &Constants, step: f64, probe: f64) -> Result<f64, Unmet> {
    let descent = Descent::new(constants, step, probe)?;
    let reading = hypot(constants.read(ValueBound)?, constants.value_deviation()?);
    descent.regret(0.0, descent.dimension * descent.horizon.sqrt() * reading / probe, 0.0)
}

/// The mean regret with `r_t = f_t(x_t + probe u_t) - f_t(x_t)`: Guan's Theorem 9, sharpened.
/// It is the smaller of the two forms of [`two_point_by`].
pub fn two_point(constants: &Constants, step: f64, probe: f64) -> Result<f64, Unmet> {
    smaller(|moment| two_point_by(constants, step, probe, moment))
}

/// The bound of [`one_point`] for the two-point estimator, with
///
/// ```text
/// Smooth      p = sqrt(d)   q = d sqrt(T) (L1 probe/2 + sqrt(2) s/probe)
/// Lipschitz   p = 0         q = d sqrt(T) (L0 + sqrt(2) s/probe)
/// ```
pub fn two_point_by(
    constants: &Constants,
    step: f64,
    probe: f64,
    moment: Moment,
) -> Result<f64, Unmet> {
    let descent = Descent::new(constants, step, probe)?;
    let (p, slope) = match moment {
        Moment::Smooth => (descent.dimension.sqrt(), descent.smoothness * probe / 2.0),
        Moment::Lipschitz => (0.0, constants.read(GradientBound)?),
    };
    let noise = SQRT_2 * constants.value_deviation()? / probe;
    descent.regret(p, descent.dimension * descent.horizon.sqrt() * (slope + noise), 0.0)
}

/// The mean regret when `r_t` is this round's value less the last round's, and `r_1 = 0`: Guan's
/// Theorem 6, sharpened. It is the smaller of the two forms of [`running_difference_by`].
pub fn running_difference(constants: &Constants, step: f64, probe: f64) -> Result<f64, Unmet> {
    smaller(|moment| running_difference_by(constants, step, probe, moment))
}

/// The bound of [`one_point`] for the running difference, with `L0^2` added to the last argument
/// of `Root` for the idle first round. It needs `rho = d L0 step/probe < 1`.
///
/// ```text
/// Smooth      p = sqrt(2d)/(1 - rho)   q = d (sqrt(2T) k L1 probe + z/probe)/(1 - rho)
/// Lipschitz   p = 0                    q = d (2 L0 sqrt(T) + z/probe)/(1 - rho)
///
/// z = sqrt(W) + s sqrt(2T),   k = min(1/2, 1/sqrt(d - 1))
/// ```
pub fn running_difference_by(
    constants: &Constants,
    step: f64,
    probe: f64,
    moment: Moment,
) -> Result<f64, Unmet> {
    let descent = Descent::new(constants, step, probe)?;
    let Descent { horizon, dimension, smoothness, .. } = descent;
    let gradient = constants.read(GradientBound)?;
    let (p, spread) = match moment {
        Moment::Smooth => {
            let concentration = (1.0 / (dimension - 1.0).sqrt()).min(0.5);
            ((2.0 * dimension).sqrt(), SQRT_2 * concentration * smoothness * probe)
        }
        Moment::Lipschitz => (0.0, 2.0 * gradient),
    };
    let damping = 1.0 - running_feedback(constants, step, probe)?;
    let q = dimension * (spread * horizon.sqrt() + RunningDifference::unrest(constants)? / probe);
    descent.regret(p / damping, q / damping, squared(gradient))
}

/// A closed form above [`running_difference`] at the tuned parameters, which shows its order:
/// `43 (C L1)^(2/3) T^(1/3) + 32 d L1 D + 4 L0^2`, with `C <= d (4 L0 D + z sqrt(2 L1 D))`.
pub fn running_difference_rate(constants: &Constants) -> Result<f64, Unmet> {
    assume_unconfined(constants)?;
    let (smoothness, gradient) =
        (constants.read_positive(Smoothness)?, constants.read_positive(GradientBound)?);
    let cost = RunningDifference::new(constants)?.cost;
    let leading = 43.0 * cbrt(squared(cost * smoothness) * constants.read(Horizon)?);
    let settling = 32.0 * constants.read(Dimension)? * smoothness * constants.total_descent()?;
    in_range(leading + settling + 4.0 * squared(gradient))
}

/// The running difference's regret with probability `1 - xi`, for exact values and
/// `d L0 step < probe`. This replaces Guan's Theorem 7.
///
/// ```text
/// Root(1, L1 probe sqrt(T), L0^2 + D/step + L1 step q^2/2 + L0 q sqrt(2 ln(1/xi)))
/// ```
///
/// Here `q` is [`running_estimates_norm`].
pub fn running_difference_with_probability(
    constants: &Constants,
    step: f64,
    probe: f64,
    xi: f64,
) -> Result<f64, Unmet> {
    let descent = Descent::new(constants, step, probe)?;
    let (q, gradient) =
        (running_estimates_norm(constants, step, probe)?, constants.read(GradientBound)?);
    let deviation = gradient * q * (-2.0 * log(probability("xi", xi)?)).sqrt();
    descent.regret(0.0, q, squared(gradient) + deviation)
}
