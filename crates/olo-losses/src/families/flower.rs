//! A homogeneous loss with petals.

use olo_core::vector::Vector;
use olo_core::{Constants, Evaluation, InvalidParameter, Real, parameter};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::stated::{ERROR_BOUND, GAMMA, K, KAPPA, L0, L1, MAX_GAP, Z, stated};
use crate::{Loss, shape};

/// `r^2 (1 + depth cos(petals theta))`, in polar coordinates of the plane.
///
/// It is homogeneous of degree 2, and not convex if `depth (petals^2 - 2) > 2`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Flower {
    /// How deep the petals are cut: at least 0 and below 1.
    pub depth: f64,
    /// The number of petals.
    pub petals: u32,
}

impl Default for Flower {
    fn default() -> Self {
        Self { depth: 0.5, petals: 5 }
    }
}

impl Loss for Flower {
    #[inline(always)]
    fn evaluate<T: Real>(
        &self,
        z: impl Vector<Item = T>,
        gradient: Option<&mut [T]>,
    ) -> Evaluation<T> {
        let z = z.part(0, 2);
        let (x, y, polar) = (z.at(0), z.at(1), shape::Polar::of(z));
        // The direction as a complex number, raised to the power `petals` by squaring.
        let (along, across) = (polar.direction(x), polar.direction(y));
        let (mut cosine, mut sine) = (along, across);
        for bit in (0..self.petals.ilog2()).rev() {
            (cosine, sine) = (cosine.mul_add(cosine, -sine * sine), cosine * (sine + sine));
            if self.petals >> bit & 1 == 1 {
                (cosine, sine) =
                    (cosine.mul_add(along, -sine * across), cosine.mul_add(across, sine * along));
            }
        }
        let (height, squared) = (cosine.mul_add(self.depth, 1.0), x.mul_add(x, y * y));
        let (outward, sideways) = (height + height, sine * (-self.depth * f64::from(self.petals)));
        if let Some([first, second]) = gradient {
            (*first, *second) =
                (outward.mul_add(x, -sideways * y), outward.mul_add(y, sideways * x));
        }
        Evaluation {
            value: squared * height,
            squared_gradient: squared * outward.mul_add(outward, sideways * sideways),
        }
    }

    fn dimension(&self) -> Option<usize> {
        Some(2)
    }

    fn check(&self) -> Result<(), InvalidParameter> {
        parameter::require(
            "depth",
            self.depth,
            (0.0..1.0).contains(&self.depth),
            "at least 0 and below 1",
        )?;
        crate::setting::at_least_one("petals", self.petals.into()).map(drop)
    }

    fn constants(&self, _: usize, reach: f64) -> Constants {
        let (p, k) = (self.depth, f64::from(self.petals));
        let slope = reach * libm::hypot(2.0 * (1.0 + p), p * k);
        stated(&[
            (K, slope / 2.0),
            (Z, 1.0 / (1.0 + p * p * k * k / (4.0 * (1.0 - p * p))).sqrt()),
            (KAPPA, 2.0),
            (ERROR_BOUND, 0.5 / (1.0 - p)),
            (GAMMA, 1.0),
            (MAX_GAP, (1.0 + p) * reach * reach),
            (L0, slope),
            (L1, 2.0 * (1.0 + p) + p * k * (k + 1.0)),
        ])
    }

    fn minimum(&self) -> Option<f64> {
        Some(0.0)
    }
}
