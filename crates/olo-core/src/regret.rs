//! What is measured about a run, and about how far its losses drift.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::parameter::{self, InvalidParameter};
use crate::{Real, vector};

/// A sum over the rounds, of true losses and never of noisy readings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Metric {
    /// The loss less its minimum, at every point played.
    DynamicRegret,
    /// The squared norm of the gradient at the iterate.
    LocalRegret,
    /// The loss at the iterate.
    Loss,
    /// The loss less that of one fixed point, at every point played. It can be negative.
    StaticRegret,
    /// The squared norm, at the iterate, of the gradient of the last `window` losses' average.
    SmoothedRegret,
}

impl Metric {
    /// Every metric.
    pub const ALL: [Self; 5] = [
        Self::DynamicRegret,
        Self::LocalRegret,
        Self::Loss,
        Self::StaticRegret,
        Self::SmoothedRegret,
    ];

    /// Its name in files.
    pub fn name(self) -> &'static str {
        match self {
            Self::DynamicRegret => "dynamic_regret",
            Self::LocalRegret => "local_regret",
            Self::Loss => "loss",
            Self::StaticRegret => "static_regret",
            Self::SmoothedRegret => "smoothed_regret",
        }
    }
}

impl fmt::Display for Metric {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// A running sum for each [`Metric`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Regret<T = f64>([T; Metric::ALL.len()]);

impl<T: Real> Regret<T> {
    /// All sums at `zero`.
    #[inline(always)]
    pub fn new(zero: T) -> Self {
        Self([zero; Metric::ALL.len()])
    }

    /// The sum so far.
    #[inline(always)]
    pub fn get(&self, metric: Metric) -> T {
        self.0[metric as usize]
    }

    /// Adds one term to a sum.
    #[inline(always)]
    pub fn add(&mut self, metric: Metric, term: T) {
        self.0[metric as usize] += term;
    }
}

/// The total distance along `points`. Of the minimisers, it is Gao, Li and Zhang's `V`.
pub fn path_length<P: AsRef<[f64]>>(points: &[P]) -> Result<f64, InvalidParameter> {
    let mut length = 0.0;
    for (i, point) in points.iter().enumerate() {
        let previous = points[i.saturating_sub(1)].as_ref();
        parameter::point(&format!("points.{i}"), point.as_ref(), previous.len())?;
        length += vector::distance(point.as_ref(), previous);
    }
    Ok(length)
}

/// Function variation, where `v_t` is the largest value of `|f_t - f_{t-1}|`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Variation {
    /// The sum of `v_t`: Guan, Zhou and Liang's `V`.
    pub total: f64,
    /// The sum of its squares, `W`.
    pub squared: f64,
}

impl Variation {
    /// Counts `rounds` rounds in each of which the loss changes by at most `change`.
    pub fn add(&mut self, change: f64, rounds: u64) {
        self.total += change * rounds as f64;
        self.squared += change * change * rounds as f64;
    }

    /// The variation of `loss(t, x)` over rounds 1 to `horizon`, as far as `points` show it.
    /// The true variation is at least this.
    pub fn at_points<P: AsRef<[f64]>>(
        horizon: u64,
        points: &[P],
        loss: impl Fn(u64, &[f64]) -> f64,
    ) -> Self {
        let mut variation = Self::default();
        for t in 2..=horizon {
            let changes =
                points.iter().map(|x| (loss(t, x.as_ref()) - loss(t - 1, x.as_ref())).abs());
            variation.add(changes.max_by(f64::total_cmp).unwrap_or(0.0), 1);
        }
        variation
    }
}
