//! The Gaussian well.

use olo_core::vector::Vector;
use olo_core::{Constants, Evaluation, Real, math};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::stated::{ERROR_BOUND, GAMMA, K, KAPPA, L0, L1, MAX_GAP, Z, stated};
use crate::{Loss, shape};

/// `1 - exp(-norm(z)^2 / 2)`.
///
/// It is bounded and smooth on all of R^d, as Guan, Zhou and Liang assume. Far from the minimiser it
/// is flat, so a small local regret need not mean a small loss.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Well {}

impl Loss for Well {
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
            |squared| {
                let bell = math::exp(squared * -0.5);
                (shape::one_less_decay(squared * 0.5, bell), bell)
            },
        )
    }

    fn constants(&self, _: usize, reach: f64) -> Constants {
        let half_square = reach * reach / 2.0;
        let gap = -libm::expm1(-half_square);
        let steepest = reach.min(1.0);
        // The gap over the distance rises to 0.451256... at 1.5852..., and then falls.
        let chord = if reach < 1.585 { gap / reach.max(f64::MIN_POSITIVE) } else { 0.451257 };
        let kappa =
            if half_square > 0.0 { 2.0 * half_square / libm::expm1(half_square) } else { 2.0 };
        stated(&[
            (K, chord),
            (Z, 1.0),
            (KAPPA, kappa),
            (ERROR_BOUND, libm::exp(half_square)),
            (GAMMA, 1.0),
            (MAX_GAP, gap),
            (L0, steepest * libm::exp(-steepest * steepest / 2.0)),
            (L1, 1.0),
        ])
    }

    fn minimum(&self) -> Option<f64> {
        Some(0.0)
    }

    /// Exact on all of R^d: the change is largest between the radii `r` and `r + shift` at which
    /// the slope is the same.
    fn change(&self, dimension: usize, reach: f64, shift: f64) -> Option<f64> {
        let drop = |r: f64| shift * (r + shift / 2.0);
        let (mut low, mut high) = (0.0, 1.0);
        // The maximum is flat, so 30 halvings settle its value.
        for _ in 0..30 {
            let r = (low + high) / 2.0;
            if libm::log1p(shift / r) > drop(r) { low = r } else { high = r }
        }
        let anywhere = libm::exp(-low * low / 2.0) * -libm::expm1(-drop(low));
        crate::stated::change(&self.constants(dimension, reach), shift)
            .map(|near| near.min(anywhere))
    }
}
