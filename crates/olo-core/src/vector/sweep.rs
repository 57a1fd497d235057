//! The one place that orders sums, whatever the kind of number.
//!
//! A long vector is laid out in rows of 16 coordinates, what is left in rows of 4, and the last few
//! stay loose. Each column is added up by itself, then the columns in turn, and then
//! the loose coordinates.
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
    let (long, short, mut totals) = (0..long_end, long_end..short_end, [zero; N]);
    if T::LANES == 1 {
        pass.row_by_row::<N, LONG_ROW>(&mut totals, long);
        pass.row_by_row::<N, SHORT_ROW>(&mut totals, short);
    } else if short_end > 0 {
        // One loop, so that `visit` is compiled once for both.
        for (rows, width) in [(long, LONG_ROW), (short, SHORT_ROW)] {
            pass.column_by_column(&mut totals, rows, width);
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
        totals: &mut [T; N],
        range: Range<usize>,
    ) where
        F: Fn([T; N], V::Item, T) -> ([T; N], T),
    {
        if range.is_empty() {
            return;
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
            *total += columns.iter().fold(self.zero, |sum, &column| sum + column);
        }
    }

    /// For a batch, which has registers for only two running sums.
    #[inline(always)]
    fn column_by_column<const N: usize>(
        &mut self,
        totals: &mut [T; N],
        range: Range<usize>,
        width: usize,
    ) where
        F: Fn([T; N], V::Item, T) -> ([T; N], T),
    {
        if range.is_empty() {
            return;
        }
        // A lone total waits in memory, which leaves registers for a second column.
        let mut own = [self.zero; N];
        let (own, at_once) = if N == 1 { (black_box(&mut own), 2) } else { (&mut own, 1) };
        let end = range.end.min(self.input.dimension() - (at_once - 1));
        for column in (0..width / at_once).map(|turn| turn * at_once) {
            let (mut partial, mut i) = ([[self.zero; N]; 2], range.start + column);
            while i < end {
                partial[0] = self.one(partial[0], i);
                if at_once == 2 {
                    partial[1] = self.one(partial[1], i + 1);
                }
                i += width;
            }
            for sums in &partial[..at_once] {
                for n in 0..N {
                    own[n] += sums[n];
                }
            }
        }
        for n in 0..N {
            totals[n] += own[n];
        }
    }
}
