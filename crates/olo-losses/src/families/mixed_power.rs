//! The second example of Gao, Li and Zhang.

use olo_core::vector::{self, Vector};
use olo_core::{Constants, Evaluation, Real};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::stated::{BETA, ERROR_BOUND, GAMMA, H, K, KAPPA, L0, MAX_GAP, stated};
use crate::{Loss, shape};

/// `a^2 + b^1.5`, where `a` and `b` are the norms of the odd- and of the even-numbered coordinates.
///
/// It is a sum of homogeneous terms, and convex. It has neither `L1` nor `Z`, but its gradient is
/// Hölder continuous with exponent 1/2.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MixedPower {}

impl Loss for MixedPower {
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
                let b = match vector::rescaling(b2) {
                    None => b2.sqrt(),
                    Some(factor) => {
                        shape::odd_and_even_squares(
                            z,
                            #[inline(always)]
                            |a, b| (a, b * factor),
                        )[1]
                        .sqrt()
                            / factor
                    }
                };
                let root = b.sqrt();
                let even = T::select(b.equals(0.0), b, b.splat(1.5) / root);
                let (value, squared_gradient) = (b.mul_add(root, a2), a2.mul_add(4.0, b * 2.25));
                (Evaluation { value, squared_gradient }, [b.splat(2.0), even])
            },
        )
    }

    fn constants(&self, _: usize, reach: f64) -> Constants {
        // On the sphere, the gradient is largest at b = 9/32 and the value at b = 9/16.
        let (steepest, highest) = (reach.min(9.0 / 32.0), reach.min(9.0 / 16.0));
        let a2 = |b: f64| (reach - b) * (reach + b);
        let slope = (4.0 * a2(steepest) + 2.25 * steepest).sqrt();
        // Points that are `far` apart, a `share` of it in the even coordinates, are the worst pair.
        let (far, share) = (2.0 * reach, (9.0 / (32.0 * reach)).min(1.0));
        let holder = (4.0 * far * (1.0 - share * share) + 4.5 * share).sqrt();
        stated(&[
            (K, slope / 1.5),
            (KAPPA, 1.5),
            (ERROR_BOUND, (reach.sqrt() / 1.5).max(0.5)),
            (GAMMA, 1.0),
            (MAX_GAP, a2(highest) + highest * highest.sqrt()),
            (L0, slope),
            (H, holder),
            (BETA, 0.5),
        ])
    }

    fn minimum(&self) -> Option<f64> {
        Some(0.0)
    }
}
