//! A loss with the acute-angle property that is not star-convex.

use olo_core::vector::{self, Vector};
use olo_core::{Constants, Evaluation, InvalidParameter, Real, math, parameter};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::stated::{ERROR_BOUND, GAMMA, K, KAPPA, L0, MAX_GAP, Z, least_cosine, stated};
use crate::{Loss, shape};

/// `s + sin(4s) / 8`, where `s` is the norm of `z` with its even-numbered coordinates stretched.
///
/// Its level sets are ellipsoids, which bounds the angle between `z` and the gradient. Its `K` is
/// `L0 / Z`: Gao's Proposition 2.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Terraces {
    /// The factor on the even-numbered coordinates, from 1 to 1e6. The larger, the smaller is Z.
    pub stretch: f64,
}

impl Default for Terraces {
    fn default() -> Self {
        Self { stretch: 3.0 }
    }
}

impl Loss for Terraces {
    #[inline(always)]
    fn evaluate<T: Real>(
        &self,
        z: impl Vector<Item = T>,
        gradient: Option<&mut [T]>,
    ) -> Evaluation<T> {
        let square = self.stretch * self.stretch;
        let [mut a2, mut b2] = shape::odd_and_even_squares(
            z,
            #[inline(always)]
            |a, b| (a, b),
        );
        let mut unit = a2.splat(1.0);
        if let Some(factor) = vector::rescaling(a2 + b2) {
            unit = factor;
            [a2, b2] = shape::odd_and_even_squares(
                z,
                #[inline(always)]
                |a, b| (a * factor, b * factor),
            );
        }
        let rescaled = b2.mul_add(square, a2).sqrt();
        let s = rescaled / unit;
        let (sine, cosine) = math::sin_cos((s * 4.0).at_most(f64::MAX));
        let factor = T::select(rescaled.equals(0.0), rescaled, cosine.mul_add(0.5, 1.0) / rescaled);
        shape::write_pairs(
            z,
            gradient,
            #[inline(always)]
            |(a, b)| [a * unit * factor, b * unit * (factor * square)],
        );
        Evaluation {
            value: sine.mul_add(0.125, s),
            squared_gradient: b2.mul_add(square * square, a2) * factor * factor,
        }
    }

    fn check(&self) -> Result<(), InvalidParameter> {
        parameter::require(
            "stretch",
            self.stretch,
            (1.0..=1e6).contains(&self.stretch),
            "from 1 to 1e6",
        )
        .map(drop)
    }

    fn constants(&self, _: usize, reach: f64) -> Constants {
        // The derivative in s lies between 1/2 and 3/2.
        let (slope, angle) = (1.5 * self.stretch, least_cosine(self.stretch * self.stretch));
        let s = self.stretch * reach;
        stated(&[
            (K, slope / angle),
            (Z, angle),
            (KAPPA, 1.0 / 3.0),
            (ERROR_BOUND, 2.0 * reach),
            (GAMMA, 1.0),
            (MAX_GAP, s + libm::sin(4.0 * s) / 8.0),
            (L0, slope),
        ])
    }

    fn minimum(&self) -> Option<f64> {
        Some(0.0)
    }
}
