//! What the plain projections share, in order to be exact at any scale and not to allocate.

use std::cell::RefCell;
use std::hint::black_box;

use crate::Real;
use crate::vector::Vector;

/// A sum that carries its rounding errors along, so that its own does not grow with the length.
#[derive(Clone, Copy, Default)]
pub struct Total {
    sum: f64,
    lost: f64,
}

impl Total {
    /// The sum of `term(input[i])`. A long one is formed in columns, which fill SIMD registers.
    #[inline(always)]
    pub fn of<V: Vector>(input: V, term: impl Fn(V::Item) -> f64) -> Self {
        const ROW: usize = 8;
        let rows = if input.dimension() < 3 * ROW { 0 } else { input.dimension() / ROW };
        let mut total = Self::default();
        if rows > 0 {
            let (mut sums, mut lost) = ([0.0; ROW], [0.0; ROW]);
            for row in (0..rows).map(|row| input.part(row * ROW, ROW)) {
                for j in 0..ROW {
                    Self { sum: sums[j], lost: lost[j] } =
                        Self { sum: sums[j], lost: lost[j] }.plus(term(row.at(j)));
                }
            }
            // The compiler vectorises the loop above only if it has to store whole arrays.
            total.lost = black_box(lost).iter().sum();
            total = black_box(sums).into_iter().fold(total, Self::plus);
        }
        (rows * ROW..input.dimension()).fold(total, |total, i| total.plus(term(input.at(i))))
    }

    #[inline(always)]
    pub fn plus(self, term: f64) -> Self {
        let sum = self.sum + term;
        let taken = sum - self.sum;
        Self { sum, lost: self.lost + ((self.sum - (sum - taken)) + (term - taken)) }
    }

    #[inline(always)]
    pub fn value(self) -> f64 {
        if self.sum.is_finite() { self.sum + self.lost } else { self.sum }
    }
}

/// The largest absolute value, or `None` if a coordinate is not finite. The projections leave such
/// a point alone, so that a failed trial is seen to have failed.
#[inline(always)]
pub fn largest(x: &[f64]) -> Option<f64> {
    // Without the sign, the order of the bits is that of the sizes, and NaN comes last.
    let bits = x.iter().map(|x| x.abs().to_bits()).max().unwrap_or(0);
    Some(f64::from_bits(bits)).filter(|size| size.is_finite())
}

/// A power of two by which to multiply numbers up to `size`, so that their sums cannot overflow.
pub fn headroom(size: f64) -> f64 {
    if size > 1e280 { 1.0 / (1u128 << 64) as f64 } else { 1.0 }
}

/// Lends `work` an empty vector that keeps its memory from call to call, inside [`Real::enter`].
pub fn with_scratch<R>(work: impl FnOnce(&mut Vec<f64>) -> R) -> R {
    thread_local!(static SCRATCH: RefCell<Vec<f64>> = const { RefCell::new(Vec::new()) });
    SCRATCH.with_borrow_mut(|scratch| {
        scratch.clear();
        0.0.enter(
            #[inline(always)]
            || work(scratch),
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_total_keeps_small_terms_beside_huge_ones_in_any_place() {
        for length in 2..70 {
            for place in 1..length {
                let mut terms = vec![1.0; length];
                (terms[0], terms[place]) = (1e30, -1e30);
                let total = Total::of(&terms[..], |term| 3.0 * term).plus(0.5);
                assert_eq!(total.value(), 3.0 * (length - 2) as f64 + 0.5, "{length}, {place}");
            }
        }
    }
}
