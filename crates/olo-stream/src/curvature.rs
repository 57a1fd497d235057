//! The inverse of the curvature seen so far, which turns a gradient step into a Newton step.
//!
//! It is the covariance `P` of a Kalman filter on the weights. A row with inputs `z` and curvature
//! `h` takes `P` to `P - h (P z)(P z)' / (1 + h z'P z)`, and a little is then added to the diagonal
//! so that old rows fade. Unlike exponential forgetting, that cannot blow up on a constant feature.

use olo_core::vector;
use serde::{Deserialize, Serialize};

/// The full matrix costs the square of this for each row. Further inputs get only a diagonal.
const MOST_COUPLED: usize = 64;
/// A weight's variance before any row, and the most that fading restores.
const PRIOR: f64 = 4.0;
/// What each row adds to a weight's variance in the long run, and at first. The early part makes up
/// for the first rows' rough standardisation.
const FADING: f64 = 1e-6;
const EARLY_FADING: f64 = 10.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct InverseCurvature {
    /// Each input's prior variance, as a share of `PRIOR`.
    shares: Vec<f64>,
    /// The square block of the first inputs, row after row.
    coupled: Vec<f64>,
    /// The variances of the others.
    diagonal: Vec<f64>,
}

impl InverseCurvature {
    pub fn new(shares: &[f64]) -> Self {
        let mut empty = Self { shares: Vec::new(), coupled: Vec::new(), diagonal: Vec::new() };
        shares.iter().for_each(|&share| empty.push(share));
        empty
    }

    /// Appends an input.
    pub fn push(&mut self, share: f64) {
        let side = self.side();
        self.shares.push(share);
        if side == MOST_COUPLED {
            return self.diagonal.push(PRIOR * share);
        }
        (1..=side).rev().for_each(|row| self.coupled.insert(row * side, 0.0));
        self.coupled.resize((side + 1) * (side + 1) - 1, 0.0);
        self.coupled.push(PRIOR * share);
    }

    fn side(&self) -> usize {
        self.shares.len().min(MOST_COUPLED)
    }

    pub fn fits(&self, inputs: usize) -> bool {
        let side = self.side();
        (self.shares.len(), self.coupled.len()) == (inputs, side * side)
            && self.diagonal.len() == inputs - side
    }

    /// Writes `P z`, and returns the leverage `z'P z`.
    #[inline(always)]
    pub fn precondition(&self, inputs: &[f64], direction: &mut [f64]) -> f64 {
        let (first, rest) = direction.split_at_mut(self.side());
        for (row, out) in self.coupled.chunks_exact(first.len()).zip(first.iter_mut()) {
            *out = vector::dot(row, inputs);
        }
        for ((out, variance), input) in
            rest.iter_mut().zip(&self.diagonal).zip(&inputs[first.len()..])
        {
            *out = variance * input;
        }
        vector::dot(&*direction, inputs).max(0.0)
    }

    /// Takes in row number `round`, given its `P z`, which is used up, and `h / (1 + h z'P z)`.
    #[inline(always)]
    pub fn absorb(&mut self, direction: &mut [f64], gain: f64, round: f64) {
        // With the root in both factors, the matrix stays symmetric to the last bit.
        let root = gain.sqrt();
        direction.iter_mut().for_each(|coordinate| *coordinate *= root);
        let fading = FADING + EARLY_FADING / (round * round);
        let fade = |variance: &mut f64, share: f64| {
            *variance += if *variance < PRIOR * share { fading * share } else { 0.0 };
        };

        let side = self.side();
        let (first, rest) = direction.split_at(side);
        for (row, &factor) in self.coupled.chunks_exact_mut(side).zip(first) {
            vector::add_scaled(row, -factor, first);
        }
        for (variance, &share) in self.coupled.iter_mut().step_by(side + 1).zip(&self.shares) {
            fade(variance, share);
        }
        for ((variance, factor), &share) in
            self.diagonal.iter_mut().zip(rest).zip(&self.shares[side..])
        {
            *variance -= factor * factor;
            fade(variance, share);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_row_gives_the_inverse_worked_by_hand() {
        // (I/4 + z z')^-1 for z = (1, 2) is (68, -32; -32, 20) / 21.
        let mut inverse = InverseCurvature::new(&[1.0, 1.0]);
        let mut direction = [0.0; 2];
        let leverage = inverse.precondition(&[1.0, 2.0], &mut direction);
        assert_eq!((direction, leverage), ([4.0, 8.0], 20.0));
        inverse.absorb(&mut direction, 1.0 / 21.0, f64::INFINITY);
        inverse.push(0.5);

        let expected = [68.0, -32.0, 0.0, -32.0, 20.0, 0.0, 0.0, 0.0, 42.0];
        for (entry, expected) in inverse.coupled.iter().zip(expected) {
            assert!((entry - expected / 21.0).abs() < 2.0 * FADING, "{inverse:?}");
        }
    }
}
