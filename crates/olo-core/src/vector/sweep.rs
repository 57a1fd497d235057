//! The one place that orders sums, whatever the kind of number.
//!
//! A long vector is laid out in rows of 16 coordinates, what is left in rows of 4, and the last few
//! stay loose. Each column is added up by itself, then the columns four at a time,
//! and then the loose coordinates.
//!
//! So one trial can use SIMD along the rows, and still get the bits that it has in a batch.

use std::hint::black_box;
use std::ops::Range;

use super::Vector;
use crate::Real;

const SHORT_ROW: usize = 4;
const LONG_ROW: usize = 16;
/// The dimensions from which such rows repay the cost of adding up their columns.
const SHORT_ROWS_FROM: usize = 12;
const LONG_ROWS_FROM: usize = 128;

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
    let (input, writes) = (input.part(0, dimension), out.is_some());
    let out = match out {
        Some(out) => &mut out[..dimension],
        None => &mut [],
    };
    let mut pass = Pass { zero, input, out, writes, visit };
    if dimension == 2 {
        return pass.plane();
    }
    // Several sums overlap by themselves, and would run out of registers in long rows.
    let long_end =
        if dimension < LONG_ROWS_FROM || N > 1 { 0 } else { dimension - dimension % LONG_ROW };
    let short_end = if dimension < SHORT_ROWS_FROM { 0 } else { dimension - dimension % SHORT_ROW };
    let mut totals = [zero; N];
    if short_end > 0 && T::LANES == 1 {
        totals = pass.row_by_row::<N, LONG_ROW>(totals, 0..long_end);
        totals = pass.row_by_row::<N, SHORT_ROW>(totals, long_end..short_end);
    } else if short_end > 0 {
        // One loop, so that `visit` is compiled once for both.
        for (rows, width) in [(0..long_end, LONG_ROW), (long_end..short_end, SHORT_ROW)] {
            totals = pass.column_by_column(totals, rows, width);
        }
    }
    for i in short_end..dimension {
        totals = pass.one(totals, i);
    }
    totals
}

struct Pass<'a, T, V, F> {
    zero: T,
    input: V,
    /// Empty unless it `writes`.
    out: &'a mut [T],
    writes: bool,
    visit: F,
}

impl<T: Real, V: Vector, F> Pass<'_, T, V, F> {
    #[inline(always)]
    fn one<const N: usize>(&mut self, sums: [T; N], i: usize) -> [T; N]
    where
        F: Fn([T; N], V::Item, T) -> ([T; N], T),
    {
        let old = if self.writes { self.out[i] } else { self.zero };
        let (sums, new) = (self.visit)(sums, self.input.at(i), old);
        if self.writes {
            self.out[i] = new;
        }
        sums
    }

    /// The plane is common, and a pair that is stored at once can be loaded at once without a stall.
    #[inline(always)]
    fn plane<const N: usize>(&mut self) -> [T; N]
    where
        F: Fn([T; N], V::Item, T) -> ([T; N], T),
    {
        let old = if self.writes { [self.out[0], self.out[1]] } else { [self.zero; 2] };
        let (sums, first) = (self.visit)([self.zero; N], self.input.at(0), old[0]);
        let (sums, second) = (self.visit)(sums, self.input.at(1), old[1]);
        if self.writes {
            self.out.copy_from_slice(&[first, second]);
        }
        sums
    }

    /// For one trial.
    #[inline(always)]
    fn row_by_row<const N: usize, const WIDTH: usize>(
        &mut self,
        mut totals: [T; N],
        range: Range<usize>,
    ) -> [T; N]
    where
        F: Fn([T; N], V::Item, T) -> ([T; N], T),
    {
        if range.is_empty() {
            return totals;
        }
        let mut partial = [[self.zero; WIDTH]; N];
        for start in (0..range.len() / WIDTH).map(|row| range.start + row * WIDTH) {
            let (row, mut written) = (self.input.part(start, WIDTH), [self.zero; WIDTH]);
            if self.writes {
                written.copy_from_slice(&self.out[start..][..WIDTH]);
            }
            for j in 0..WIDTH {
                let mut sums = [self.zero; N];
                (0..N).for_each(|n| sums[n] = partial[n][j]);
                (sums, written[j]) = (self.visit)(sums, row.at(j), written[j]);
                (0..N).for_each(|n| partial[n][j] = sums[n]);
            }
            if self.writes {
                self.out[start..][..WIDTH].copy_from_slice(&written);
            }
        }
        // The compiler vectorises the loop above only if it has to store whole arrays.
        for (total, columns) in totals.iter_mut().zip(&black_box(partial)) {
            for &[a, b, c, d] in columns.as_chunks().0 {
                *total += (a + b) + (c + d);
            }
        }
        totals
    }

    /// For a batch, which has registers for only two running sums.
    #[inline(always)]
    fn column_by_column<const N: usize>(
        &mut self,
        mut totals: [T; N],
        range: Range<usize>,
        width: usize,
    ) -> [T; N]
    where
        F: Fn([T; N], V::Item, T) -> ([T; N], T),
    {
        if range.is_empty() {
            return totals;
        }
        let at_once = if N == 1 { 2 } else { 1 };
        let end = range.end.min(self.input.dimension() - (at_once - 1));
        let mut columns = [[self.zero; N]; 4];
        for column in (0..width / at_once).map(|turn| turn * at_once) {
            let (mut partial, mut i) = ([[self.zero; N]; 2], range.start + column);
            while i < end {
                partial[0] = self.one(partial[0], i);
                if at_once == 2 {
                    partial[1] = self.one(partial[1], i + 1);
                }
                i += width;
            }
            columns[column % 4..][..at_once].copy_from_slice(&partial[..at_once]);
            if (column + at_once).is_multiple_of(4) {
                let [a, b, c, d] = &columns;
                for n in 0..N {
                    totals[n] += (a[n] + b[n]) + (c[n] + d[n]);
                }
            }
        }
        totals
    }
}
