//! The cone with a smooth tip.

use olo_core::vector::Vector;
use olo_core::{Constants, Evaluation, InvalidParameter, Real, parameter};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::stated::{ERROR_BOUND, GAMMA, K, KAPPA, L0, L1, MAX_GAP, Z, stated};
use crate::{Loss, shape};

/// `sqrt(norm(z)^2 + width^2) - width`: convex and smooth, and the cone as the width shrinks.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct PseudoHuber {
    /// The distance at which the loss turns from quadratic to linear.
    pub width: f64,
}

impl Default for PseudoHuber {
    fn default() -> Self {
        Self { width: 1.0 }
    }
}

impl Loss for PseudoHuber {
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
            |r| {
                let hypotenuse =
                    T::select(r.above(1e150), r, r.mul_add(r, self.width * self.width).sqrt());
                (r * (r / (hypotenuse + self.width)), r / hypotenuse)
            },
        )
    }

    fn check(&self) -> Result<(), InvalidParameter> {
        let moderate = (1e-100..=1e100).contains(&self.width);
        parameter::require("width", self.width, moderate, "from 1e-100 to 1e100").map(drop)
    }

    fn constants(&self, _: usize, reach: f64) -> Constants {
        let hypotenuse = libm::hypot(reach, self.width);
        let slope = (reach / hypotenuse).min(1.0);
        stated(&[
            (K, slope),
            (Z, 1.0),
            (KAPPA, 1.0),
            (ERROR_BOUND, hypotenuse),
            (GAMMA, 1.0),
            (MAX_GAP, reach * (reach / (hypotenuse + self.width))),
            (L0, slope),
            (L1, 1.0 / self.width),
        ])
    }

    fn minimum(&self) -> Option<f64> {
        Some(0.0)
    }
}
