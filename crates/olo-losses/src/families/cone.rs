//! The cone.

use olo_core::vector::Vector;
use olo_core::{Constants, Evaluation, Real};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::stated::{ERROR_BOUND, GAMMA, K, KAPPA, L0, MAX_GAP, Z, stated};
use crate::{Loss, shape};

/// `norm(z)`, with the subgradient 0 at its tip. It is not smooth.
///
/// Its gap is exactly `dot(g, z)`, so it tests the constant of a regret bound as no other loss does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Cone {}

impl Loss for Cone {
    #[inline(always)]
    fn evaluate<T: Real>(
        &self,
        z: impl Vector<Item = T>,
        gradient: Option<&mut [T]>,
    ) -> Evaluation<T> {
        shape::radial(
            z,
            gradient,
            #[inline(always)]
            |r| (r, r.splat(1.0)),
        )
    }

    fn constants(&self, _: usize, reach: f64) -> Constants {
        stated(&[
            (K, 1.0),
            (Z, 1.0),
            (KAPPA, 1.0),
            (ERROR_BOUND, reach),
            (GAMMA, 1.0),
            (MAX_GAP, reach),
            (L0, 1.0),
        ])
    }

    fn minimum(&self) -> Option<f64> {
        Some(0.0)
    }
}
