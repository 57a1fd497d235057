//! The cosine family.

use std::f64::consts::PI;

use olo_core::vector::Vector;
use olo_core::{Constants, Evaluation, InvalidParameter, Real, parameter};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::stated::{L0, L1, M, MAX_GAP, stated};
use crate::{Loss, shape};

/// `-(amplitude / d)` times the sum of `cos(frequency sqrt(d) z_i)`.
///
/// Its `M`, `L0` and `L1` are exact and the same in every dimension. So is its variation under a drift
/// along the diagonal, where a shift of length `s` advances every phase by `frequency s`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Cosine {
    /// The height of the waves, which is M.
    pub amplitude: f64,
    /// Radians for each unit of length along the diagonal.
    pub frequency: f64,
}

impl Default for Cosine {
    fn default() -> Self {
        Self { amplitude: 1.0, frequency: 1.0 }
    }
}

impl Loss for Cosine {
    #[inline(always)]
    fn evaluate<T: Real>(
        &self,
        z: impl Vector<Item = T>,
        gradient: Option<&mut [T]>,
    ) -> Evaluation<T> {
        let d = z.dimension() as f64;
        let (height, frequency) = (self.amplitude / d, self.frequency * d.sqrt());
        shape::periodic(
            z,
            gradient,
            frequency,
            #[inline(always)]
            |_, sine, cosine| (cosine * -height, sine * (height * frequency)),
        )
    }

    fn check(&self) -> Result<(), InvalidParameter> {
        parameter::positive("amplitude", self.amplitude)?;
        parameter::positive("frequency", self.frequency).map(drop)
    }

    fn constants(&self, _: usize, _: f64) -> Constants {
        let slope = self.amplitude * self.frequency;
        stated(&[
            (M, self.amplitude),
            (MAX_GAP, 2.0 * self.amplitude),
            (L0, slope),
            (L1, slope * self.frequency),
        ])
    }

    fn minimum(&self) -> Option<f64> {
        Some(-self.amplitude)
    }

    fn change(&self, _: usize, _: f64, shift: f64) -> Option<f64> {
        Some(2.0 * self.amplitude * libm::sin((self.frequency * shift).min(PI) / 2.0))
    }
}
