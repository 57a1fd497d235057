//! Two classes. Opinions are probabilities of 1, and are judged by their squared error.
//!
//! A margin `m` means the probability `(1 + m / sqrt(4 + m^2)) / 2`. That has the logistic curve's
//! slope at 0, heavier tails, and no exponential to compute.

use serde::{Deserialize, Serialize};

use super::{Labels, SMOOTHING, Trust, Tuning};

/// The share of labels that a wary expert takes to be flipped. Its pull fades for a label that it
/// is sure is wrong, which makes its loss non-convex.
const FLIPPED: f64 = 0.05;
const LEAST_CURVATURE: f64 = 0.002;
/// No prediction is so sure that its log loss could be infinite.
const LEAST_PROBABILITY: f64 = 1e-6;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Classes {
    /// Between -1 and 1, and 0 before any label.
    last: f64,
    smoothed: f64,
}

/// A wary opinion, before the allowance for flipped labels.
#[inline(always)]
fn unflipped(opinion: f64) -> f64 {
    (opinion - FLIPPED) * (1.0 / (1.0 - 2.0 * FLIPPED))
}

impl Labels for Classes {
    const TUNING: Tuning = Tuning {
        fastest_step: 8.0,
        settling_step: 3.0,
        unit_step: 4.0,
        rate: 1.5,
        trackers_trust: Trust::Full,
    };

    #[inline(always)]
    fn history(&self) -> [f64; 2] {
        [self.last, self.smoothed]
    }

    #[inline(always)]
    fn last(&self) -> f64 {
        0.5 + 0.5 * self.last
    }

    #[inline(always)]
    fn opinion(&self, margin: f64, trust: Trust) -> f64 {
        let reach = if trust == Trust::Wary { 0.5 - FLIPPED } else { 0.5 };
        0.5 + reach * margin / (4.0 + margin * margin).sqrt()
    }

    #[inline(always)]
    fn prediction(&self, mixture: f64) -> f64 {
        mixture.clamp(LEAST_PROBABILITY, 1.0 - LEAST_PROBABILITY)
    }

    #[inline(always)]
    fn admit(&mut self, _: f64, _: f64) -> Option<f64> {
        Some(1.0)
    }

    #[inline(always)]
    fn loss(&self, label: f64, opinion: f64, _: f64) -> f64 {
        (label - opinion) * (label - opinion)
    }

    #[inline(always)]
    fn pull(&self, label: f64, opinion: f64, trust: Trust) -> f64 {
        if trust == Trust::Full {
            return label - opinion;
        }
        let residual = label - unflipped(opinion);
        let likelihood = 1.0 - residual.abs();
        residual * likelihood / (likelihood + FLIPPED / (1.0 - 2.0 * FLIPPED))
    }

    #[inline(always)]
    fn newton(&self, label: f64, opinion: f64, _: f64) -> (f64, f64) {
        let probability = unflipped(opinion);
        let curvature = (probability * (1.0 - probability)).max(LEAST_CURVATURE);
        (self.pull(label, opinion, Trust::Wary), curvature)
    }

    #[inline(always)]
    fn damping(curvature: f64) -> f64 {
        curvature
    }

    #[inline(always)]
    fn remember(&mut self, label: f64, _: f64) {
        self.last = 2.0 * label - 1.0;
        self.smoothed += SMOOTHING * (self.last - self.smoothed);
    }
}
