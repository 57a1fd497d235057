//! The level above which the coordinates of a point, each cut off at a cap, have a given sum.
//!
//! Projecting on a simplex or an L1 ball keeps what is above that level. It is found by variable
//! fixing, which needs no sorting: assume that no coordinate is at a limit, fix those that then
//! overstep the more badly violated limit, and repeat with the rest.

use super::careful::{Total, with_scratch};
use crate::{Real, vector};

/// The level, as three numbers of falling size: one `f64` could not tell 4e17 - 0.5 from 4e17.
pub struct Level {
    parts: [f64; 3],
    cap: f64,
}

impl Level {
    /// The level at which the [shares](Self::share) of the finite `values` add up to `sum`, which
    /// is positive and at most `cap` times their number.
    pub fn find(values: impl Iterator<Item = f64>, sum: f64, cap: f64) -> Self {
        with_scratch(
            #[inline(always)]
            |free| {
                free.extend(values);
                Self::among(free, sum, cap.min(sum))
            },
        )
    }

    /// Drops values from `free` as they are fixed at a limit.
    #[inline(always)]
    fn among(free: &mut Vec<f64>, sum: f64, cap: f64) -> Self {
        // It takes this many shares to make up the sum, so the level is within a cap of the
        // smallest of them, and anything that is further from that pivot is at a limit.
        let needed = ((sum / cap).ceil() as usize).clamp(1, free.len());
        let pivot = *free.select_nth_unstable_by(needed - 1, |a, b| b.total_cmp(a)).1;
        free.iter_mut().for_each(|value| *value = (*value - pivot).at_most(cap));
        keep(free, |value| value > -cap);

        let (mut capped, mut level) = (0, 0.0);
        while !free.is_empty() {
            let fixed = [capped as f64 * cap, -sum];
            level = excess(free, 0.0, fixed);
            let [under, over] = vector::sweep(
                0.0,
                &free[..],
                None,
                #[inline(always)]
                |[under, over], value, unused| {
                    let share = value - level;
                    ([under - share.at_most(0.0), over + (share - cap).at_least(0.0)], unused)
                },
            );
            if under > over {
                keep(free, |value| value - level > 0.0);
            } else if over > 0.0 {
                capped += keep(free, |value| value - level < cap);
            } else {
                return Self { parts: [pivot, level, excess(free, level, fixed)], cap };
            }
        }
        Self { parts: [pivot, level, 0.0], cap }
    }

    /// How far `value` is above the level, from 0 to the cap.
    pub fn share(&self, value: f64) -> f64 {
        self.parts.iter().fold(value, |rest, part| rest - part).at_least(0.0).at_most(self.cap)
    }
}

/// How far `level` must rise for the shares of the `free` values to cancel the `fixed` terms.
#[inline(always)]
fn excess(free: &[f64], level: f64, fixed: [f64; 2]) -> f64 {
    let shares = Total::of(free, |value| value - level);
    fixed.into_iter().fold(shares, Total::plus).value() / free.len() as f64
}

/// `Vec::retain` without a branch, which would be mispredicted. It returns the number removed.
fn keep(values: &mut Vec<f64>, wanted: impl Fn(f64) -> bool) -> usize {
    let (before, mut kept) = (values.len(), 0);
    for i in 0..before {
        values[kept] = values[i];
        kept += usize::from(wanted(values[i]));
    }
    values.truncate(kept);
    before - kept
}
