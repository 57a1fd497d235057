//! The robust loss of Geman and McClure.

use olo_core::vector::Vector;
use olo_core::{Constants, Evaluation, Real};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::stated::{ERROR_BOUND, GAMMA, K, KAPPA, L0, L1, MAX_GAP, Z, least_cosine, stated};
use crate::{Loss, shape};

/// The sum of `z_i^2 / (1 + z_i^2)`.
///
/// On all of R^d it has `M = d`, `L0 = (3 sqrt(3) / 8) sqrt(d)` and `L1 = 2`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GemanMcClure {}

impl Loss for GemanMcClure {
    #[inline(always)]
    fn evaluate<T: Real>(
        &self,
        z: impl Vector<Item = T>,
        mut gradient: Option<&mut [T]>,
    ) -> Evaluation<T> {
        #[inline(always)]
        fn add_term<T: Real>(sum: T, z: T, square: T) -> (T, T) {
            let inverse = (square + 1.0).recip();
            (square.mul_add(inverse, sum), z * inverse * (inverse + inverse))
        }

        let evaluation = shape::separable(
            z,
            gradient.as_deref_mut(),
            #[inline(always)]
            |sum, z| add_term(sum, z, z * z),
        );
        if !T::any(!evaluation.value.finite()) {
            return evaluation;
        }
        // A square overflowed. Capping every square from the start would slow the usual case.
        std::hint::cold_path();
        shape::separable(
            z,
            gradient,
            #[inline(always)]
            |sum, z| add_term(sum, z.at_least(-1e300).at_most(1e300), (z * z).at_most(f64::MAX)),
        )
    }

    fn constants(&self, dimension: usize, reach: f64) -> Constants {
        // The value and the gradient are largest when all coordinates are equal.
        let d = dimension as f64;
        let gap = |r: f64| d / (1.0 + d / (r * r));
        let steepest = (reach * reach / d).min(1.0 / 3.0);
        let slope = 2.0 * (d * steepest).sqrt() / ((1.0 + steepest) * (1.0 + steepest));
        // Each g_i / z_i lies between 2 / spread^2 and 2.
        let spread = 1.0 + reach * reach;
        let (angle, kappa) = (least_cosine(spread * spread), 2.0 / spread);
        let longest_chord = reach.min(d.sqrt());
        stated(&[
            (K, (slope / kappa).min(gap(longest_chord) / longest_chord / angle)),
            (Z, angle),
            (KAPPA, kappa),
            (ERROR_BOUND, spread * spread / 2.0),
            (GAMMA, 1.0),
            (MAX_GAP, gap(reach)),
            (L0, slope),
            (L1, 2.0),
        ])
    }

    fn minimum(&self) -> Option<f64> {
        Some(0.0)
    }
}
