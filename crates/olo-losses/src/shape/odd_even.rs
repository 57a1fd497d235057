//! Losses that treat the odd- and the even-numbered coordinates as two blocks.

use olo_core::vector::{self, Vector};
use olo_core::{Evaluation, Real};

use super::{write, zero};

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

/// The squared norms of the odd- and of the even-numbered coordinates, counting from 1, after
/// `scaled` has seen each pair.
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
    write_pairs(
        z,
        gradient,
        #[inline(always)]
        |(a, b)| [a * odd, b * even],
    );
    evaluation
}

/// [`write()`] for an odd- and an even-numbered coordinate at a time.
#[inline(always)]
pub fn write_pairs<T: Real>(
    z: impl Vector<Item = T>,
    gradient: Option<&mut [T]>,
    entries: impl Fn((T, T)) -> [T; 2],
) {
    if let Some(gradient) = gradient {
        let (pairs, rest) = gradient.as_chunks_mut::<2>();
        if let [last] = rest {
            [*last, _] = entries((z.at(z.dimension() - 1), zero(z)));
        }
        write(Pairs(z), Some(pairs), entries);
    }
}
