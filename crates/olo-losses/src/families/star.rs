//! A star-convex loss that is not convex.

use olo_core::vector::Vector;
use olo_core::{Constants, Evaluation, Real};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::stated::{ERROR_BOUND, GAMMA, K, KAPPA, L0, L1, MAX_GAP, Z, least_cosine, stated};
use crate::{Loss, shape};

/// `a^2 + b^2 + a^2 b^2`, where `a` and `b` are the norms of the odd- and of the even-numbered
/// coordinates.
///
/// It is convex along every ray from its minimiser, as Gao's Proposition 1 asks, but not convex where
/// `a = b > 1`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Star {}

impl Loss for Star {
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
                let (odd, even) = (b2.mul_add(2.0, 2.0), a2.mul_add(2.0, 2.0));
                let squared_gradient = (odd * odd).mul_add(a2, even * even * b2);
                (Evaluation { value: a2.mul_add(b2, a2 + b2), squared_gradient }, [odd, even])
            },
        )
    }

    fn constants(&self, _: usize, reach: f64) -> Constants {
        let square = reach * reach;
        let slope = reach * (2.0 + square);
        stated(&[
            (K, slope / 2.0),
            (Z, least_cosine(1.0 + square)),
            (KAPPA, 2.0),
            (ERROR_BOUND, 0.5),
            (GAMMA, 1.0),
            (MAX_GAP, square + square * square / 4.0),
            (L0, slope),
            (L1, 2.0 + 3.0 * square),
        ])
    }

    fn minimum(&self) -> Option<f64> {
        Some(0.0)
    }
}
