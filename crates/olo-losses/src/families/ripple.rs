//! A quadratic with ripples.

use olo_core::vector::Vector;
use olo_core::{Constants, Evaluation, Real};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::stated::{ERROR_BOUND, GAMMA, K, KAPPA, L0, L1, MAX_GAP, Z, stated};
use crate::{Loss, shape};

/// The sum of `z_i^2 + 3 sin(z_i)^2`. It is not convex beyond a distance of 0.96, yet its only
/// stationary point is its minimiser.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Ripple {}

impl Loss for Ripple {
    #[inline(always)]
    fn evaluate<T: Real>(
        &self,
        z: impl Vector<Item = T>,
        gradient: Option<&mut [T]>,
    ) -> Evaluation<T> {
        shape::periodic(
            z,
            gradient,
            1.0,
            #[inline(always)]
            |z, sine, cosine| {
                let thrice = sine * 3.0;
                (thrice.mul_add(sine, z * z), thrice.mul_add(cosine, z) * 2.0)
            },
        )
    }

    fn constants(&self, dimension: usize, reach: f64) -> Constants {
        // Each g_i / z_i lies between 0.6965 and 8.
        let square = reach * reach;
        stated(&[
            (K, 7.37 * reach),
            (Z, 0.5428),
            (KAPPA, 0.496),
            (ERROR_BOUND, 1.436),
            (GAMMA, 1.0),
            (MAX_GAP, square + 3.0 * square.min(dimension as f64)),
            (L0, 8.0 * reach),
            (L1, 8.0),
        ])
    }

    fn minimum(&self) -> Option<f64> {
        Some(0.0)
    }
}
