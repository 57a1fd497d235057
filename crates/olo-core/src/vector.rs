//! Sums over the coordinates of a point, in an order that depends on the length alone.
//!
//! A short sum runs left to right. A long one is dealt into 16 partial sums, which lets a single
//! trial use SIMD along its coordinates and still get the bits that it has in a batch.

use std::cell::RefCell;
use std::hint::{black_box, cold_path};

use crate::Real;

const PARTIAL_SUMS: usize = 16;

/// Coordinates that can be read in any order: a slice, or something computed from slices on demand.
pub trait Vector: Copy {
    /// One coordinate.
    type Item;

    /// The number of coordinates.
    fn dimension(self) -> usize;

    /// Coordinate `i`, counting from 0.
    fn at(self, i: usize) -> Self::Item;

    /// The `length` coordinates from `start` on. Reading a part needs no further bounds checks.
    fn part(self, start: usize, length: usize) -> Self;
}

impl<T: Copy> Vector for &[T] {
    type Item = T;

    #[inline(always)]
    fn dimension(self) -> usize {
        self.len()
    }

    #[inline(always)]
    fn at(self, i: usize) -> T {
        self[i]
    }

    #[inline(always)]
    fn part(self, start: usize, length: usize) -> Self {
        &self[start..][..length]
    }
}

/// Two vectors read side by side.
impl<A: Vector, B: Vector> Vector for (A, B) {
    type Item = (A::Item, B::Item);

    #[inline(always)]
    fn dimension(self) -> usize {
        self.0.dimension().min(self.1.dimension())
    }

    #[inline(always)]
    fn at(self, i: usize) -> Self::Item {
        (self.0.at(i), self.1.at(i))
    }

    #[inline(always)]
    fn part(self, start: usize, length: usize) -> Self {
        (self.0.part(start, length), self.1.part(start, length))
    }
}

/// One point less another.
#[derive(Clone, Copy)]
pub struct Difference<'a, T>(pub &'a [T], pub &'a [T]);

impl<T: Real> Vector for Difference<'_, T> {
    type Item = T;

    #[inline(always)]
    fn dimension(self) -> usize {
        self.0.len().min(self.1.len())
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

/// One pass that forms `N` sums and rewrites `out`, if there is one:
/// `(sums, out[i]) = visit(sums, input[i], out[i])` for each `i`, where `visit` only adds to `sums`.
#[inline(always)]
pub fn sweep<T: Real, V: Vector, const N: usize>(
    zero: T,
    input: V,
    out: Option<&mut [T]>,
    visit: impl Fn([T; N], V::Item, T) -> ([T; N], T),
) -> [T; N] {
    let dimension = input.dimension();
    let input = input.part(0, dimension);
    let writes = out.is_some();
    let out = match out {
        Some(out) => &mut out[..dimension],
        None => &mut [],
    };
    macro_rules! visit {
        ($sums:expr, $i:expr) => {{
            let (sums, written) = visit($sums, input.at($i), if writes { out[$i] } else { zero });
            if writes {
                out[$i] = written;
            }
            sums
        }};
    }

    let mut totals = [zero; N];
    if dimension == 2 {
        // The plane is common, and a pair that is stored at once can be loaded at once without a stall.
        let old = if writes { [out[0], out[1]] } else { [zero; 2] };
        let (totals, first) = visit(totals, input.at(0), old[0]);
        let (totals, second) = visit(totals, input.at(1), old[1]);
        if writes {
            out.copy_from_slice(&[first, second]);
        }
        return totals;
    }
    let dealt = if dimension < 2 * PARTIAL_SUMS { 0 } else { dimension - dimension % PARTIAL_SUMS };
    if dealt > 0 && T::LANES == 1 {
        let mut partial = [[zero; PARTIAL_SUMS]; N];
        for start in (0..dealt / PARTIAL_SUMS).map(|row| row * PARTIAL_SUMS) {
            let row = input.part(start, PARTIAL_SUMS);
            let mut written = [zero; PARTIAL_SUMS];
            if writes {
                written.copy_from_slice(&out[start..][..PARTIAL_SUMS]);
            }
            for j in 0..PARTIAL_SUMS {
                let mut sums = [zero; N];
                (0..N).for_each(|n| sums[n] = partial[n][j]);
                (sums, written[j]) = visit(sums, row.at(j), written[j]);
                (0..N).for_each(|n| partial[n][j] = sums[n]);
            }
            if writes {
                out[start..][..PARTIAL_SUMS].copy_from_slice(&written);
            }
        }
        // The compiler vectorises the loop above only if it has to store whole arrays.
        for (total, partial) in totals.iter_mut().zip(black_box(partial)) {
            partial.into_iter().for_each(|sum| *total += sum);
        }
    } else if dealt > 0 {
        // A batch has registers for two running sums.
        let at_once = if N == 1 { 2 } else { 1 };
        for first in (0..PARTIAL_SUMS / at_once).map(|group| group * at_once) {
            let (mut partial, mut i) = ([[zero; N]; 2], first);
            while i < dealt.min(dimension - (at_once - 1)) {
                partial[0] = visit!(partial[0], i);
                if at_once == 2 {
                    partial[1] = visit!(partial[1], i + 1);
                }
                i += PARTIAL_SUMS;
            }
            for sums in &partial[..at_once] {
                for n in 0..N {
                    totals[n] += sums[n];
                }
            }
        }
    }
    #[allow(clippy::needless_range_loop, reason = "`out` is empty when nothing is written")]
    for i in dealt..dimension {
        totals = visit!(totals, i);
    }
    totals
}

/// The sum that `add(sum, input[i])` builds up from `zero`.
#[inline(always)]
pub fn sum<T: Real, V: Vector>(zero: T, input: V, add: impl Fn(T, V::Item) -> T) -> T {
    let [sum] = sweep(
        zero,
        input,
        None,
        #[inline(always)]
        |[sum], item, unused| ([add(sum, item)], unused),
    );
    sum
}

/// The inner product of two vectors with at least one coordinate.
#[inline(always)]
pub fn dot<T: Real>(a: impl Vector<Item = T>, b: impl Vector<Item = T>) -> T {
    sum(
        a.at(0).splat(0.0),
        (a, b),
        #[inline(always)]
        |sum, (a, b)| a.mul_add(b, sum),
    )
}

/// The squared length of a vector with at least one coordinate.
#[inline(always)]
pub fn squared_norm<T: Real>(v: impl Vector<Item = T>) -> T {
    sum(
        v.at(0).splat(0.0),
        v,
        #[inline(always)]
        |sum, v| v.mul_add(v, sum),
    )
}

/// The length of a vector with at least one coordinate, even if its square is beyond `f64`.
#[inline(always)]
pub fn norm<T: Real>(v: impl Vector<Item = T>) -> T {
    let squared = squared_norm(v);
    let Some(factor) = rescaling(squared) else { return squared.sqrt() };
    let rescaled = sum(
        squared.splat(0.0),
        v,
        #[inline(always)]
        |sum, v| (v * factor).mul_add(v * factor, sum),
    );
    rescaled.sqrt() / factor
}

/// The distance between two plain points with at least one coordinate.
pub fn distance(a: &[f64], b: &[f64]) -> f64 {
    0.0.enter(
        #[inline(always)]
        || norm(Difference(a, b)),
    )
}

/// If a squared norm may have overflowed or underflowed in any lane, the power of two by which to
/// multiply the vector before trying again. It is 1 in the other lanes.
#[inline(always)]
pub fn rescaling<T: Real>(squared_norm: T) -> Option<T> {
    const TWO_TO_600: f64 = f64::from_bits((1023 + 600) << 52);
    let (tiny, huge) = (squared_norm.below(1e-280), squared_norm.above(1e280));
    if !T::any(tiny | huge) {
        return None;
    }
    cold_path();
    let one = squared_norm.splat(1.0);
    Some(T::select(tiny, one * TWO_TO_600, T::select(huge, one / TWO_TO_600, one)))
}

/// `x += factor v`.
#[inline(always)]
pub fn add_scaled<T: Real>(x: &mut [T], factor: T, v: &[T]) {
    for (x, &v) in x.iter_mut().zip(v).rev() {
        *x = factor.mul_add(v, *x);
    }
}

/// `point` in every lane.
pub fn broadcast<T: Real>(zero: T, point: &[f64]) -> Vec<T> {
    point.iter().map(|&x| zero.splat(x)).collect()
}

/// Lets plain code change each trial's point in turn.
#[inline(never)]
pub fn for_each_lane<T: Real>(x: &mut [T], mut change: impl FnMut(&mut [f64])) {
    thread_local!(static SPARE: RefCell<Vec<f64>> = const { RefCell::new(Vec::new()) });
    if let Some(x) = T::as_plain(x) {
        return change(x);
    }
    let mut point = SPARE.take();
    for lane in 0..T::LANES {
        point.clear();
        point.extend(x.iter().map(|x| x.lane(lane)));
        change(&mut point);
        x.iter_mut().zip(&point).for_each(|(x, &changed)| x.set_lane(lane, changed));
    }
    SPARE.set(point);
}
