//! The shapes that losses share. Each turns a formula in a few numbers into a value and a gradient.

use olo_core::vector::{self, Vector};
use olo_core::{Evaluation, Real};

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

/// The sum of a function of each coordinate. `term` returns its value and its derivative.
#[inline(always)]
pub fn separable<T: Real>(
    z: impl Vector<Item = T>,
    gradient: Option<&mut [T]>,
    term: impl Fn(T) -> (T, T),
) -> Evaluation<T> {
    let [value, squared_gradient] = vector::sweep(
        zero(z),
        z,
        gradient,
        #[inline(always)]
        |[value, squares], z, _| {
            let (term, slope) = term(z);
            ([value + term, slope.mul_add(slope, squares)], slope)
        },
    );
    Evaluation { value, squared_gradient }
}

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

/// Coordinates two by two.
#[derive(Clone, Copy)]
struct Pairs<V>(V);

impl<V: Vector> Vector for Pairs<V> {
    type Item = (V::Item, V::Item);

    #[inline(always)]
    fn dimension(self) -> usize {
        self.0.dimension() / 2
    }

    #[inline(always)]
    fn at(self, i: usize) -> Self::Item {
        (self.0.at(2 * i), self.0.at(2 * i + 1))
    }

    #[inline(always)]
    fn part(self, start: usize, length: usize) -> Self {
        Self(self.0.part(2 * start, 2 * length))
    }
}

/// The squared norms of the odd- and of the even-numbered coordinates, counting from 1, each
/// multiplied first by its `factors`.
#[inline(always)]
pub fn odd_and_even_squares<T: Real>(
    z: impl Vector<Item = T>,
    scaled: impl Fn(T, T) -> (T, T),
) -> [T; 2] {
    let [odd, even] = vector::sweep(
        zero(z),
        Pairs(z),
        None,
        #[inline(always)]
        |[odd, even], (a, b), unused| {
            let (a, b) = scaled(a, b);
            ([a.mul_add(a, odd), b.mul_add(b, even)], unused)
        },
    );
    if z.dimension().is_multiple_of(2) {
        return [odd, even];
    }
    let (last, _) = scaled(z.at(z.dimension() - 1), zero(z));
    [last.mul_add(last, odd), even]
}

/// A function of `a^2` and `b^2`, the squared norms of the odd- and of the even-numbered
/// coordinates. `profile` returns the evaluation, and the gradient over `z` in each half.
#[inline(always)]
pub fn odd_even<T: Real>(
    z: impl Vector<Item = T>,
    gradient: Option<&mut [T]>,
    profile: impl Fn(T, T) -> (Evaluation<T>, [T; 2]),
) -> Evaluation<T> {
    // These losses come from the plane, where a loop would cost more than the arithmetic.
    if z.dimension() == 2 {
        let (a, b) = Pairs(z).part(0, 1).at(0);
        let (evaluation, [odd, even]) = profile(a * a, b * b);
        if let Some([first, second]) = gradient {
            (*first, *second) = (a * odd, b * even);
        }
        return evaluation;
    }
    let [a2, b2] = odd_and_even_squares(
        z,
        #[inline(always)]
        |a, b| (a, b),
    );
    let (evaluation, [odd, even]) = profile(a2, b2);
    if let Some(gradient) = gradient {
        let (pairs, rest) = gradient.as_chunks_mut::<2>();
        write(
            Pairs(z),
            Some(pairs),
            #[inline(always)]
            |(a, b)| [a * odd, b * even],
        );
        if let [last] = rest {
            *last = z.at(z.dimension() - 1) * odd;
        }
    }
    evaluation
}

/// `1 - exp(-x)` for `x >= 0`, given `decay = exp(-x)`. Near 0 the difference would lose its digits.
#[inline(always)]
pub fn one_less_decay<T: Real>(x: T, decay: T) -> T {
    let series = x * x.mul_add(x.mul_add(x.mul_add(-1.0 / 24.0, 1.0 / 6.0), -0.5), 1.0);
    T::select(x.below(1e-3), series, decay.splat(1.0) - decay)
}

/// One point less another.
#[derive(Clone, Copy)]
pub struct Difference<'a, T>(pub &'a [T], pub &'a [T]);

impl<T: Real> Vector for Difference<'_, T> {
    type Item = T;

    #[inline(always)]
    fn dimension(self) -> usize {
        self.0.len()
    }

    #[inline(always)]
    fn at(self, i: usize) -> T {
        self.0[i] - self.1[i]
    }

    #[inline(always)]
    fn part(self, start: usize, length: usize) -> Self {
        Self(self.0.part(start, length), self.1.part(start, length))
    }
}
