//! What the trials of one cell say about one metric.

use crate::statistics::{Interval, Moments, quantile};

/// One metric of a cell's trials.
pub struct Sample {
    /// Those that did not fail.
    pub sorted: Vec<f64>,
    pub moments: Moments,
    pub is_random: bool,
    pub failed: usize,
    /// What is known of the trials that failed, if there are any and the metric has a floor.
    pub unfinished: Option<Unfinished>,
}

pub struct Unfinished {
    /// For each failed trial, the least that its sum would have come to.
    pub at_least: Vec<f64>,
    /// The least that any trial's sum can be.
    pub floor: f64,
}

impl Sample {
    pub fn trials(&self) -> usize {
        self.sorted.len() + self.failed
    }

    /// Widens the mean's interval on each side where the trials have a long tail, or no spread.
    ///
    /// Student's interval then says little: an event of probability `ln(2/risk)/n` may not have been
    /// seen at all, and might score as low as zero or as high as `ceiling`.
    pub fn allow_for_unseen(
        &self,
        interval: Interval,
        ceiling: Option<f64>,
        risk: f64,
    ) -> Interval {
        let [Some(least), Some(median), Some(most)] =
            [0.0, 0.5, 1.0].map(|level| quantile(&self.sorted, level))
        else {
            return interval;
        };
        let (mean, unseen) = (
            self.moments.mean().unwrap_or(median),
            libm::log(2.0 / risk) / self.sorted.len() as f64,
        );
        let towards = |extreme: f64, is_long: bool| {
            if is_long { mean + unseen.min(1.0) * (extreme - mean) } else { mean }
        };
        let (below, above) = (median - least, most - median);
        Interval {
            low: interval.low.min(towards(least.min(0.0), below >= 3.0 * above)),
            high: interval.high.max(towards(
                ceiling.map_or(most, |ceiling| ceiling.max(most)),
                above >= 3.0 * below,
            )),
        }
    }
}

/// The interval for an expectation. Where nothing is random, one trial is exact.
pub fn interval(moments: &Moments, is_random: bool, risk: f64) -> Interval {
    match moments.mean() {
        Some(mean) if !is_random && moments.count() == 1 => Interval::around(mean, 0.0),
        // A few trials can agree by chance when the noise takes few values.
        Some(_) if is_random && moments.count() < 32 && moments.deviation() == Some(0.0) => {
            Interval::EVERYTHING
        }
        _ => moments.interval(risk),
    }
}
