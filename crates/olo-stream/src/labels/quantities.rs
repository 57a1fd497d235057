//! Quantities. Experts follow the Huber loss and are judged by their absolute error, both on the
//! scale of the model's recent errors, so that units do not matter and a wild label does little.

use olo_core::Real;
use serde::{Deserialize, Serialize};

use super::{Labels, SMOOTHING, Trust, Tuning};
use crate::outliers::{Limiter, clip};

/// Until there are this many labels, one wild label could be most of the evidence. The prediction
/// is then their median.
const LABELS_BEFORE_LEARNING: usize = 5;
/// The median of this many first labels stays the centre.
const LABELS_FOR_CENTRE: usize = 15;
/// How fast the scale follows the errors.
const SCALE_RATE: f64 = 0.04;
/// In scales: the size beyond which a residual is suspect, and the Newton expert's Huber threshold.
const SUSPECT: f64 = 3.0;
const NEWTON_THRESHOLD: f64 = 1.5;
/// How fast the gross error follows the errors, and the most, in multiples of it, that one counts.
const GROSS_RATE: f64 = 0.01;
const GROSS_LIMIT: f64 = 1000.0;
/// In gross errors: the most that one row counts for an expert's loss, or for a trusting pull.
const LARGEST_RESIDUAL: f64 = 30.0;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Quantities {
    /// In ascending order.
    first_labels: Vec<f64>,
    /// What a margin of zero predicts.
    centre: f64,
    /// The recent mean absolute error, with wild errors cut short.
    scale: f64,
    wild_errors: Limiter,
    /// The same with wild errors left in. To the scale, the effect of a rare feature looks wild.
    gross_error: f64,
    lowest: f64,
    highest: f64,
    /// The last label, moved towards its prediction if it was suspect.
    last: f64,
    smoothed: f64,
    /// Welford's sums over the values of `last`.
    count: f64,
    mean: f64,
    squares: f64,
}

impl Quantities {
    #[cold]
    fn add_first_label(&mut self, label: f64) {
        let labels = &mut self.first_labels;
        labels.insert(labels.partition_point(|&earlier| earlier < label), label);
        // Of two middle labels, the larger in size is the likelier to be wild.
        let [below, above] = [labels[(labels.len() - 1) / 2], labels[labels.len() / 2]];
        self.centre = if below.abs() < above.abs() { below } else { above };
        (self.lowest, self.highest) = (labels[0], labels[labels.len() - 1]);

        let mut distances: Vec<f64> = labels.iter().map(|y| (y - self.centre).abs()).collect();
        distances.sort_by(f64::total_cmp);
        self.scale = distances[distances.len() / 2];
        if self.count == 0.0 {
            (self.last, self.smoothed, self.mean) = (self.centre, self.centre, self.centre);
        }
    }
}

impl Labels for Quantities {
    const TUNING: Tuning = Tuning {
        fastest_step: 2.0,
        settling_step: 1.0,
        unit_step: 1.0,
        rate: 1.0,
        trackers_trust: Trust::Wary,
    };

    #[inline(always)]
    fn history(&self) -> [f64; 2] {
        let spread = self.squares + self.scale * self.scale;
        let factor = if spread > 1e-280 { (self.count / spread).sqrt() } else { 0.0 };
        [(self.last - self.mean) * factor, (self.smoothed - self.mean) * factor]
    }

    #[inline(always)]
    fn last(&self) -> f64 {
        self.last
    }

    #[inline(always)]
    fn opinion(&self, margin: f64, _: Trust) -> f64 {
        self.centre + margin
    }

    /// However strange a row, its prediction stays within one range of the labels seen.
    #[inline(always)]
    fn prediction(&self, mixture: f64) -> f64 {
        if self.count == 0.0 {
            return self.centre;
        }
        let range = self.highest - self.lowest;
        mixture.at_least(self.lowest - range).at_most(self.highest + range)
    }

    #[inline(always)]
    fn admit(&mut self, label: f64, prediction: f64) -> Option<f64> {
        let (old_scale, error) = (self.scale, (label - prediction).abs());
        if self.first_labels.len() < LABELS_FOR_CENTRE {
            self.add_first_label(label);
        } else {
            (self.lowest, self.highest) =
                (self.lowest.at_most(label), self.highest.at_least(label));
            let tamed = self.wild_errors.limit(error, SUSPECT * self.scale);
            self.scale += SCALE_RATE * (tamed - self.scale);
            // A long run of perfect predictions must not leave the experts unable to move.
            self.scale = self.scale.at_least(f64::EPSILON * self.mean.abs());
        }
        if self.first_labels.len() < LABELS_BEFORE_LEARNING || self.scale == 0.0 {
            return None;
        }
        let gross = self.gross_error.at_least(self.scale);
        self.gross_error = gross + GROSS_RATE * (error.at_most(GROSS_LIMIT * gross) - gross);
        Some((old_scale / self.scale).at_most(1e3))
    }

    #[inline(always)]
    fn loss(&self, label: f64, opinion: f64, prediction: f64) -> f64 {
        let excess = (label - opinion).abs() - (label - prediction).abs();
        // The second limit only keeps sums finite.
        clip(clip(excess, LARGEST_RESIDUAL * self.gross_error) / self.scale, 1e100)
    }

    #[inline(always)]
    fn pull(&self, label: f64, opinion: f64, trust: Trust) -> f64 {
        let threshold = match trust {
            Trust::Full => LARGEST_RESIDUAL * self.gross_error,
            Trust::Wary => self.scale,
        };
        clip(label - opinion, threshold)
    }

    #[inline(always)]
    fn newton(&self, label: f64, opinion: f64, leverage: f64) -> (f64, f64) {
        // A row unlike any before it is expected to be further off.
        let threshold = NEWTON_THRESHOLD * self.scale * (1.0 + leverage).sqrt();
        let residual = label - opinion;
        (clip(residual, threshold), threshold / residual.abs().at_least(threshold))
    }

    #[inline(always)]
    fn damping(_: f64) -> f64 {
        1.0
    }

    #[inline(always)]
    fn remember(&mut self, label: f64, prediction: f64) {
        self.last = prediction + clip(label - prediction, SUSPECT * self.scale);
        self.smoothed += SMOOTHING * (self.last - self.smoothed);
        self.count += 1.0;
        let from_old_mean = self.last - self.mean;
        self.mean += from_old_mean / self.count;
        self.squares += from_old_mean * (self.last - self.mean);
    }
}
