//! Stating constants, under the names that formulas give them.

use olo_core::{Constant, Constants};

pub const K: Constant = Constant::PseudoConvexity;
pub const Z: Constant = Constant::AcuteAngle;
pub const KAPPA: Constant = Constant::QuasarConvexity;
pub const ERROR_BOUND: Constant = Constant::ErrorBound;
pub const GAMMA: Constant = Constant::ErrorExponent;
pub const M: Constant = Constant::ValueBound;
pub const MAX_GAP: Constant = Constant::LargestGap;
pub const L0: Constant = Constant::GradientBound;
pub const L1: Constant = Constant::Smoothness;
pub const H: Constant = Constant::HolderSmoothness;
pub const BETA: Constant = Constant::HolderExponent;
pub const PATH_LENGTH: Constant = Constant::PathLength;
pub const VARIATION: Constant = Constant::Variation;
pub const W: Constant = Constant::SquaredVariation;

/// The listed constants that say something. `M` is `max_gap` unless it is listed, as it is for a
/// loss whose minimum is 0.
pub fn stated(list: &[(Constant, f64)]) -> Constants {
    let mut constants = Constants::default();
    list.iter().for_each(|&(constant, value)| constants.set(constant, Some(value)));
    constants.value_bound = constants.value_bound.or(constants.largest_gap);
    informative(constants)
}

/// Drops what an infinite reach or an overflow has left without content.
pub fn informative(mut constants: Constants) -> Constants {
    for &constant in Constant::ALL {
        let is_lower_bound = constant == Z || constant == KAPPA;
        let says_something = |value: &f64| value.is_finite() && (*value > 0.0 || !is_lower_bound);
        constants.set(constant, constants.get(constant).filter(says_something));
    }
    constants.error_exponent = constants.error_bound.and(constants.error_exponent);
    constants.holder_exponent = constants.holder_smoothness.and(constants.holder_exponent);
    constants
}

/// Drops every constant that speaks of the minimiser.
pub fn without_minimiser(mut constants: Constants) -> Constants {
    for constant in [K, Z, KAPPA, ERROR_BOUND, GAMMA, MAX_GAP, PATH_LENGTH] {
        constants.set(constant, None);
    }
    constants
}

/// The most that a loss with these constants can change over a distance of `shift`.
pub fn change(constants: &Constants, shift: f64) -> Option<f64> {
    let slope = constants.gradient_bound.map(|slope| slope * shift);
    let range = constants.value_bound.map(|bound| 2.0 * bound);
    [slope, constants.largest_gap, range].into_iter().flatten().reduce(f64::min)
}

/// Adds the `variation` and `W` of two causes of change. The sum is unknown if either is.
pub fn add_variation(constants: &mut Constants, other: &Constants) {
    constants.variation = constants.variation.zip(other.variation).map(|(a, b)| a + b);
    let squares = constants.squared_variation.zip(other.squared_variation);
    constants.squared_variation = squares.map(|(a, b)| a + b + 2.0 * (a * b).sqrt());
}

/// The least cosine between `z` and `Hz` when the eigenvalues of `H` are within a factor
/// `condition` of each other: Kantorovich's inequality.
pub fn least_cosine(condition: f64) -> f64 {
    2.0 * condition.sqrt() / (1.0 + condition)
}
