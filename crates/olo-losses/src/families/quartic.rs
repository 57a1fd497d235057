//! The first example of Gao, Li and Zhang.

use olo_core::vector::Vector;
use olo_core::{Constants, Evaluation, Real};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::stated::{ERROR_BOUND, GAMMA, K, KAPPA, L0, L1, MAX_GAP, Z, stated};
use crate::{Loss, shape};

/// `(a^2 + b^2)^2 + 10 (a^2 - b^2)^2`, where `a` and `b` are the norms of the odd- and of the
/// even-numbered coordinates.
///
/// It is homogeneous of degree 4 and not convex. Its constants are exact from two dimensions on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Quartic {}

impl Loss for Quartic {
    #[inline(always)]
    fn evaluate<T: Real>(
        &self,
        z: impl Vector<Item = T>,
        gradient: Option<&mut [T]>,
    ) -> Evaluation<T> {
        shape::odd_even(
            z,
            gradient,
            #[inline(always)]
            |a2, b2| {
                let (sum, difference) = (a2 + b2, a2 - b2);
                let value = sum.mul_add(sum, difference * difference * 10.0);
                let (odd, even) = (a2.mul_add(44.0, b2 * -36.0), b2.mul_add(44.0, a2 * -36.0));
                let squared_gradient = (odd * odd).mul_add(a2, even * even * b2);
                (Evaluation { value, squared_gradient }, [odd, even])
            },
        )
    }

    fn constants(&self, _: usize, reach: f64) -> Constants {
        let (square, cube) = (reach * reach, reach * reach * reach);
        stated(&[
            (K, 11.0 * cube),
            (Z, 11f64.sqrt() / 6.0),
            (KAPPA, 4.0),
            (ERROR_BOUND, libm::cbrt(0.25)),
            (GAMMA, 1.0 / 3.0),
            (MAX_GAP, 11.0 * square * square),
            (L0, 44.0 * cube),
            (L1, 132.0 * square),
        ])
    }

    fn minimum(&self) -> Option<f64> {
        Some(0.0)
    }
}
