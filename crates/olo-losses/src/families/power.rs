//! A power of the distance.

use olo_core::vector::Vector;
use olo_core::{Constants, Evaluation, InvalidParameter, Real, math, parameter};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::stated::{BETA, ERROR_BOUND, GAMMA, H, K, KAPPA, L0, L1, MAX_GAP, Z, stated};
use crate::{Loss, shape};

/// `norm(z)^degree`. Being homogeneous, it has `K = L0 / degree`: Gao's Proposition 3.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Power {
    /// The degree of homogeneity, at least 1. The loss is smooth from 2 on.
    pub degree: f64,
}

impl Default for Power {
    fn default() -> Self {
        Self { degree: 3.0 }
    }
}

impl Loss for Power {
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
                let logarithm = math::ln(T::select(r.equals(0.0), r.splat(1.0), r));
                let chord = math::exp(logarithm * (self.degree - 1.0));
                (chord * r, chord * self.degree)
            },
        )
    }

    fn check(&self) -> Result<(), InvalidParameter> {
        let usable = self.degree.is_finite() && self.degree >= 1.0;
        parameter::require("degree", self.degree, usable, "finite and at least 1").map(drop)
    }

    fn constants(&self, _: usize, reach: f64) -> Constants {
        let (degree, power) = (self.degree, |less: f64| libm::pow(reach, self.degree - less));
        let always = stated(&[
            (K, power(1.0)),
            (Z, 1.0),
            (KAPPA, degree),
            (MAX_GAP, power(0.0)),
            (L0, degree * power(1.0)),
        ]);
        if degree >= 2.0 {
            let (gamma, smoothness) = (1.0 / (degree - 1.0), degree * (degree - 1.0) * power(2.0));
            return always.or(&stated(&[
                (ERROR_BOUND, libm::pow(degree, -gamma)),
                (GAMMA, gamma),
                (L1, smoothness),
            ]));
        }
        let holder = if degree > 1.0 { degree * libm::exp2(2.0 - degree) } else { f64::INFINITY };
        always.or(&stated(&[
            (ERROR_BOUND, 1.0 / (degree * power(2.0))),
            (GAMMA, 1.0),
            (H, holder),
            (BETA, degree - 1.0),
        ]))
    }

    fn minimum(&self) -> Option<f64> {
        Some(0.0)
    }
}
