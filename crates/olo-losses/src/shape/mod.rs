//! The shapes that losses share. Each turns a formula in a few numbers into a value and a gradient.

mod odd_even;
mod radial;

use olo_core::vector::{self, Vector};
use olo_core::{Evaluation, Real, math};

pub use odd_even::{odd_and_even_squares, odd_even, write_pairs};
pub use radial::{Polar, of_squared_norm, radial};

#[inline(always)]
pub fn zero<T: Real>(z: impl Vector<Item = T>) -> T {
    z.at(0).splat(0.0)
}

/// Writes `entry(z[i])` for each `i`, if there is a place for a gradient.
#[inline(always)]
pub fn write<T, V: Vector>(z: V, gradient: Option<&mut [T]>, entry: impl Fn(V::Item) -> T) {
    if let Some(gradient) = gradient {
        let z = z.part(0, gradient.len());
        for (i, slope) in gradient.iter_mut().enumerate() {
            *slope = entry(z.at(i));
        }
    }
}

/// The sum of a function of each coordinate. `add_term(sum, z)` adds one term to the sum, and also
/// returns that term's derivative.
#[inline(always)]
pub fn separable<T: Real>(
    z: impl Vector<Item = T>,
    gradient: Option<&mut [T]>,
    add_term: impl Fn(T, T) -> (T, T),
) -> Evaluation<T> {
    let [value, squared_gradient] = vector::sweep(
        zero(z),
        z,
        gradient,
        #[inline(always)]
        |[value, squares], z, _| {
            let (value, slope) = add_term(value, z);
            ([value, slope.mul_add(slope, squares)], slope)
        },
    );
    Evaluation { value, squared_gradient }
}

/// [`separable`] for a `term` that takes `z`, and the sine and the cosine of `frequency z`.
#[inline(always)]
pub fn periodic<T: Real>(
    z: impl Vector<Item = T>,
    mut gradient: Option<&mut [T]>,
    frequency: f64,
    term: impl Fn(T, T, T) -> (T, T),
) -> Evaluation<T> {
    // One trial vectorises along its coordinates only if nothing branches, so it looks for huge
    // angles afterwards. Both ways give moderate angles the same bits.
    if T::LANES == 1 {
        let [value, squared_gradient, angles] = vector::sweep(
            zero(z),
            z,
            gradient.as_deref_mut(),
            #[inline(always)]
            |[value, squares, angles], z, _| {
                let (sine, cosine) = math::sin_cos_of_moderate(z * frequency);
                let (term, slope) = term(z, sine, cosine);
                (
                    [value + term, slope.mul_add(slope, squares), angles + (z * frequency).abs()],
                    slope,
                )
            },
        );
        if T::any(angles.below(1e9)) {
            return Evaluation { value, squared_gradient };
        }
    }
    separable(
        z,
        gradient,
        #[inline(always)]
        |sum, z| {
            let (sine, cosine) = math::sin_cos(z * frequency);
            let (term, slope) = term(z, sine, cosine);
            (sum + term, slope)
        },
    )
}

/// `1 - exp(-x)` for `x >= 0`, given `decay = exp(-x)`. Near 0 the difference would lose its digits.
#[inline(always)]
pub fn one_less_decay<T: Real>(x: T, decay: T) -> T {
    let series = x * x.mul_add(x.mul_add(x.mul_add(-1.0 / 24.0, 1.0 / 6.0), -0.5), 1.0);
    T::select(x.below(1e-3), series, decay.splat(1.0) - decay)
}
