//! The logarithm of the 1-norm.

use olo_core::vector::{self, Vector};
use olo_core::{Constants, Evaluation, Real, math};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::stated::{ERROR_BOUND, GAMMA, K, KAPPA, L0, MAX_GAP, Z, stated};
use crate::{Loss, shape};

/// `ln(1 + sum of |z_i|)`, with the subgradient 0 in a coordinate that is 0. It is neither convex
/// nor smooth.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LogL1 {}

impl Loss for LogL1 {
    #[inline(always)]
    fn evaluate<T: Real>(
        &self,
        z: impl Vector<Item = T>,
        gradient: Option<&mut [T]>,
    ) -> Evaluation<T> {
        let [length, moving] = vector::sweep(
            shape::zero(z),
            z,
            None,
            #[inline(always)]
            |[length, moving], z, unused| ([length + z.abs(), moving + z.sign().abs()], unused),
        );
        let slope = (length + 1.0).recip();
        shape::write(
            z,
            gradient,
            #[inline(always)]
            |z| z.sign() * slope,
        );
        Evaluation { value: math::ln_1p(length), squared_gradient: moving * slope * slope }
    }

    fn constants(&self, dimension: usize, reach: f64) -> Constants {
        let root = (dimension as f64).sqrt();
        let (length, gap) = (root * reach, libm::log1p(root * reach));
        stated(&[
            (K, root),
            (Z, 1.0 / root),
            (KAPPA, length / ((1.0 + length) * gap)),
            (ERROR_BOUND, reach * (1.0 + length)),
            (GAMMA, 1.0),
            (MAX_GAP, gap),
            (L0, root),
        ])
    }

    fn minimum(&self) -> Option<f64> {
        Some(0.0)
    }
}
