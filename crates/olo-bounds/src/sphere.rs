//! Constants of a point `v` drawn uniformly from the unit sphere of R^n.
//!
//! Gao, Li and Zhang define them as ratios of areas. The areas underflow from `n = 439`, so they
//! are never formed here.

use std::f64::consts::{FRAC_2_PI, LN_2, PI};

use libm::{exp, lgamma, log};
use olo_core::parameter::require;
use olo_core::{Constant, Constants};

use crate::Unmet;
use crate::known::Known;

/// From here on the asymptotic series is as accurate as an `f64`.
const SERIES_FROM: usize = 100;

/// `Q_n = E|v_1|`. By Gao's Lemma 2, `E[sign(<g, v>) v] = Q_n g / |g|`.
///
/// ```
/// assert_eq!(olo_bounds::sphere::mean_abs_coordinate(3), Ok(0.5));
/// ```
#[doc(alias = "Q_n")]
pub fn mean_abs_coordinate(dimension: usize) -> Result<f64, Unmet> {
    let n = checked(dimension)?;
    if dimension >= SERIES_FROM {
        let inverse_square = 1.0 / (n * n);
        let series = (0.25 - inverse_square * (1.0 / 24.0 - inverse_square / 20.0)) / n;
        return Ok((FRAC_2_PI / n).sqrt() * exp(series));
    }
    let (first, start) = if dimension % 2 == 1 { (1, 1.0) } else { (2, FRAC_2_PI) };
    Ok((first..dimension).step_by(2).fold(start, |q, k| q * k as f64 / (k + 1) as f64))
}

/// `D_n = 1/Q_(n-1)`: the band `|v_1| < a` has probability at most `D_n a`, for `a <= 1`.
///
/// In one dimension the band is empty, and this is 0.
#[doc(alias = "D_n")]
pub fn band_constant(dimension: usize) -> Result<f64, Unmet> {
    if checked(dimension)? == 1.0 { Ok(0.0) } else { Ok(1.0 / mean_abs_coordinate(dimension - 1)?) }
}

/// The logarithm of the sphere's area, `beta_n = 2 pi^(n/2) / Gamma(n/2)`.
#[doc(alias = "beta_n")]
pub fn ln_area(dimension: usize) -> Result<f64, Unmet> {
    let half = checked(dimension)? / 2.0;
    Ok(LN_2 + half * log(PI) - lgamma(half))
}

/// `Q_n` in the instance's dimension: how much of a direction the sign of one difference keeps.
pub(crate) fn sign_gain(constants: &Constants) -> Result<f64, Unmet> {
    mean_abs_coordinate(constants.read(Constant::Dimension)? as usize)
}

fn checked(dimension: usize) -> Result<f64, Unmet> {
    Ok(require(Constant::Dimension.symbol(), dimension as f64, dimension > 0, "at least 1")?)
}
