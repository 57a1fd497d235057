//! The chain of Carmon, Duchi, Hinder and Sidford.

use olo_core::vector::Vector;
use olo_core::{Constants, Evaluation, Real, math};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::stated::{L0, L1, M, stated};
use crate::{Loss, shape};

/// `F_d(z)`, the sum over `i` of `Psi(-z_{i-1}) Phi(-z_i) - Psi(z_{i-1}) Phi(z_i)`, with `z_0 = 1`.
///
/// [`Psi`](Self::psi) vanishes up to 1/2, so a gradient reaches at most one coordinate beyond the last
/// large one, and its norm exceeds 1 until the last coordinate has moved. The chain has no minimiser.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Chain {}

/// Below this, `Psi` and its derivative round to 0.
const PSI_UNDERFLOWS: f64 = 0.518;

impl Chain {
    /// `Psi(z)` and its derivative, where `Psi(z) = exp(1 - 1 / (2z - 1)^2)` above 1/2 and 0 elsewhere.
    pub fn psi(z: f64) -> (f64, f64) {
        if z < PSI_UNDERFLOWS { (0.0, 0.0) } else { psi_where(true, z) }
    }

    /// `Phi(z)` and its derivative `exp((1 - z^2) / 2)`. `Phi` rises from 0 to `sqrt(2 pi e)`.
    pub fn phi(z: f64) -> (f64, f64) {
        phi(z)
    }
}

/// The lanes that are not `live` get a harmless argument, which keeps `exp` on its fast path.
#[inline(always)]
fn psi_where<T: Real>(live: T::Mask, z: T) -> (T, T) {
    let inverse = T::select(live, z.mul_add(2.0, -1.0), z.splat(1.0)).recip();
    let square = inverse * inverse;
    let psi = math::exp(z.splat(1.0) - square);
    (psi, psi * (square * inverse * 4.0))
}

#[inline(always)]
fn phi<T: Real>(z: T) -> (T, T) {
    const ROOT_E: f64 = 1.6487212707001282;
    const ROOT_TWO_PI_E: f64 = 4.132731354122493;
    let bell = math::exp(z * z * -0.5);
    let tail = math::normal_tail(z, bell);
    (T::select(z.above(0.0), z.splat(1.0) - tail, tail) * ROOT_TWO_PI_E, bell * ROOT_E)
}

impl Loss for Chain {
    #[inline(always)]
    fn evaluate<T: Real>(
        &self,
        z: impl Vector<Item = T>,
        gradient: Option<&mut [T]>,
    ) -> Evaluation<T> {
        let (zero, z, mut gradient) = (shape::zero(z), z.part(0, z.dimension()), gradient);
        let (mut value, mut squared_gradient) = (zero, zero);
        // The previous coordinate, and the derivative in it of the link that leads to it.
        let (mut previous, mut pending) = (zero.splat(1.0), zero);
        for i in 0..z.dimension() {
            let here = z.at(i);
            let (mut slope, mut onward) = (pending, zero);
            let live = !previous.abs().below(PSI_UNDERFLOWS);
            if T::any(live) {
                // Of the link's two products, only the one with Psi(|z_{i-1}|) can be other than 0.
                let (psi, psi_slope) = psi_where(live, previous.abs());
                let (phi, phi_slope) = phi(T::select(previous.below(0.0), -here, here));
                value = T::select(live, (-psi.copysign(previous)).mul_add(phi, value), value);
                slope = T::select(live, (-psi_slope).mul_add(phi, slope), slope);
                onward = T::select(live, -psi * phi_slope, zero);
            }
            if i > 0 {
                squared_gradient = slope.mul_add(slope, squared_gradient);
                if let Some(gradient) = &mut gradient {
                    gradient[i - 1] = slope;
                }
            }
            (previous, pending) = (here, onward);
        }
        if let Some([.., last]) = gradient {
            *last = pending;
        }
        Evaluation { value, squared_gradient: pending.mul_add(pending, squared_gradient) }
    }

    fn constants(&self, dimension: usize, _: f64) -> Constants {
        let links = dimension as f64;
        stated(&[(M, 12.0 * links), (L0, 23.0 * links.sqrt()), (L1, 152.0)])
    }
}
