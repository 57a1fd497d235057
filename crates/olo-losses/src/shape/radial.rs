//! Losses that depend on the norm alone.

use olo_core::vector::{self, Vector};
use olo_core::{Evaluation, Real};

use super::{write, zero};

/// A smooth function of `norm(z)^2`. `profile` returns the value, and the gradient over `z`.
#[inline(always)]
pub fn of_squared_norm<T: Real>(
    z: impl Vector<Item = T>,
    gradient: Option<&mut [T]>,
    profile: impl Fn(T) -> (T, T),
) -> Evaluation<T> {
    let squared = vector::squared_norm(z);
    let (value, factor) = profile(squared);
    write(
        z,
        gradient,
        #[inline(always)]
        |z| z * factor,
    );
    // On a plateau the factor is 0 and the square may be infinite.
    let squared_gradient = T::select(factor.equals(0.0), factor, squared * factor * factor);
    Evaluation { value, squared_gradient }
}

/// The length and the direction of a vector, even if its square is beyond `f64`.
#[derive(Clone, Copy)]
pub struct Polar<T> {
    pub norm: T,
    /// A power of two that brings the vector to a moderate size.
    rescaling: T,
    /// One over the rescaled norm, and 0 for the zero vector.
    inverse: T,
}

impl<T: Real> Polar<T> {
    #[inline(always)]
    pub fn of(z: impl Vector<Item = T>) -> Self {
        let squared = vector::squared_norm(z);
        let Some(rescaling) = vector::rescaling(squared) else {
            let norm = squared.sqrt();
            return Self { norm, rescaling: norm.splat(1.0), inverse: norm.recip() };
        };
        let rescaled = vector::sum(
            zero(z),
            z,
            #[inline(always)]
            |sum, z| (z * rescaling).mul_add(z * rescaling, sum),
        )
        .sqrt();
        let inverse = T::select(rescaled.equals(0.0), rescaled, rescaled.recip());
        Self { norm: rescaled / rescaling, rescaling, inverse }
    }

    /// A coordinate of the vector, over the norm.
    #[inline(always)]
    pub fn direction(self, coordinate: T) -> T {
        coordinate * self.rescaling * self.inverse
    }
}

/// A function of `norm(z)`, with gradient 0 at 0. `profile` returns its value and its derivative.
#[inline(always)]
pub fn radial<T: Real>(
    z: impl Vector<Item = T>,
    gradient: Option<&mut [T]>,
    profile: impl Fn(T) -> (T, T),
) -> Evaluation<T> {
    let polar = Polar::of(z);
    let (value, slope) = profile(polar.norm);
    write(
        z,
        gradient,
        #[inline(always)]
        |z| polar.direction(z) * slope,
    );
    let squared_gradient = T::select(polar.norm.equals(0.0), polar.norm, slope * slope);
    Evaluation { value, squared_gradient }
}
