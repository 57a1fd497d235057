//! Half the squared distance.

use olo_core::vector::Vector;
use olo_core::{Constants, Evaluation, Real};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::stated::{ERROR_BOUND, GAMMA, K, KAPPA, L0, L1, MAX_GAP, Z, stated};
use crate::{Loss, shape};

/// `norm(z)^2 / 2`. Its best fixed point is known under any drift that does not adapt.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Quadratic {}

impl Loss for Quadratic {
    #[inline(always)]
    fn evaluate<T: Real>(
        &self,
        z: impl Vector<Item = T>,
        gradient: Option<&mut [T]>,
    ) -> Evaluation<T> {
        shape::of_squared_norm(
            z,
            gradient,
            #[inline(always)]
            |squared| (squared * 0.5, squared.splat(1.0)),
        )
    }

    fn constants(&self, _: usize, reach: f64) -> Constants {
        stated(&[
            (K, reach / 2.0),
            (Z, 1.0),
            (KAPPA, 2.0),
            (ERROR_BOUND, 1.0),
            (GAMMA, 1.0),
            (MAX_GAP, reach * reach / 2.0),
            (L0, reach),
            (L1, 1.0),
        ])
    }

    fn minimum(&self) -> Option<f64> {
        Some(0.0)
    }

    fn is_least_at_mean(&self) -> bool {
        true
    }
}
