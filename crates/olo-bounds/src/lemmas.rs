//! Bounds on one loss or one estimate of a gradient, in the sharpest form proved.
//!
//! The papers' looser forms are in [`printed`](crate::printed).

use libm::pow;
use olo_core::Constant::*;
use olo_core::Constants;
use olo_core::parameter::{non_negative, positive};

use crate::known::Known;
use crate::unmet::{Unmet, assume_below, in_range};

/// `K = L0/kappa` for a loss with `<g, z> >= kappa gap`.
///
/// This is Gao's Proposition 1 with `kappa = 1`, for a star-convex loss, and Proposition 3 with
/// `kappa` the degree of a homogeneous loss, or the least degree in a sum of them.
pub fn pseudo_convexity_from_quasar_convexity(constants: &Constants) -> Result<f64, Unmet> {
    in_range(constants.read(GradientBound)? / constants.read(QuasarConvexity)?)
}

/// `K = L0/Z` for a loss that meets the acute angle condition: Gao's Proposition 2.
pub fn pseudo_convexity_from_acute_angle(constants: &Constants) -> Result<f64, Unmet> {
    in_range(constants.read(GradientBound)? / constants.read(AcuteAngle)?)
}

/// How far the loss can be from its tangent at a distance `probe`.
pub(crate) fn taylor_remainder(constants: &Constants, probe: f64) -> Result<f64, Unmet> {
    let (factor, exponent) = constants.gradient_continuity()?;
    Ok(factor * probe * pow(probe, exponent) / (1.0 + exponent))
}

/// How far `(f(x + probe v) - f(x))/probe`, as read, can be from `<g, v>`:
/// `tau = L1 probe/2 + 2 nu/probe`.
///
/// For a Hoelder gradient the first term is `H probe^beta/(1 + beta)`.
#[doc(alias = "tau")]
pub fn difference_error(constants: &Constants, probe: f64) -> Result<f64, Unmet> {
    let (probe, noise) = (positive("probe", probe)?, constants.largest_value_error()?);
    in_range((taylor_remainder(constants, probe)? + 2.0 * noise) / probe)
}

/// How far `E[sign(f(x + probe v) - f(x)) v]` can be from `Q_d g/|g|`: `2 tau/|g|`, where `tau` is
/// the [`difference_error`]. This sharpens Gao's Theorem 2, and does not grow with the dimension.
pub fn sign_bias(constants: &Constants, probe: f64, gradient_norm: f64) -> Result<f64, Unmet> {
    in_range(2.0 * difference_error(constants, probe)? / positive("gradient_norm", gradient_norm)?)
}

/// How far the mean of a one-point, two-point or running-difference estimate can be from the
/// gradient: `L1 probe d/(d + 1)`. This sharpens Guan's Lemma 2.
pub fn smoothing_bias(constants: &Constants, probe: f64) -> Result<f64, Unmet> {
    let dimension = constants.read(Dimension)?;
    in_range(
        constants.read(Smoothness)? * positive("probe", probe)? * dimension / (dimension + 1.0),
    )
}

/// `rho = d L0 step/probe`: how much of one running difference can come back in the next.
pub(crate) fn running_feedback(constants: &Constants, step: f64, probe: f64) -> Result<f64, Unmet> {
    let gain = constants.read(Dimension)? * constants.read(GradientBound)?;
    let feedback = gain * positive("step", step)? / positive("probe", probe)?;
    assume_below("d L0 step/probe < 1", feedback, 1.0)?;
    Ok(feedback)
}

/// Sure bounds `H_1, H_2, ...` on the norms of the running difference's estimates, for exact values
/// and `rho = d L0 step/probe < 1`. This sharpens Guan's Lemma 1.
///
/// ```text
/// H_1 = 0,   H_t = rho H_(t-1) + d v_t/probe + 2 d L0
/// ```
///
/// `changes` holds `v_2, v_3, ...`, where `v_t` bounds `|f_t - f_(t-1)|`.
pub fn running_estimate_norms(
    constants: &Constants,
    step: f64,
    probe: f64,
    changes: &[f64],
) -> Result<Vec<f64>, Unmet> {
    constants.assume_exact_values()?;
    let feedback = running_feedback(constants, step, probe)?;
    let (dimension, gradient) = (constants.read(Dimension)?, constants.read(GradientBound)?);
    recurrence(0.0, changes, |last, change| {
        feedback * last + dimension * (change / probe + 2.0 * gradient)
    })
}

/// A sure bound on the root of the sum of the squares of all `T` [`running_estimate_norms`]:
/// `d (2 L0 sqrt(T) + sqrt(W)/probe)/(1 - rho)`.
pub fn running_estimates_norm(constants: &Constants, step: f64, probe: f64) -> Result<f64, Unmet> {
    constants.assume_exact_values()?;
    let damping = 1.0 - running_feedback(constants, step, probe)?;
    let probing = 2.0 * constants.read(GradientBound)? * constants.read(Horizon)?.sqrt();
    let drift = constants.squared_changes()?.sqrt() / probe;
    in_range(constants.read(Dimension)? * (probing + drift) / damping)
}

/// `first`, and then one term for each change in the loss.
pub(crate) fn recurrence(
    first: f64,
    changes: &[f64],
    next: impl Fn(f64, f64) -> f64,
) -> Result<Vec<f64>, Unmet> {
    let mut terms = vec![in_range(first)?];
    for (round, &change) in changes.iter().enumerate() {
        terms.push(in_range(next(terms[round], non_negative("changes", change)?))?);
    }
    Ok(terms)
}
