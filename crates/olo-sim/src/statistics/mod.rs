//! Means, intervals, quantiles and slopes.
//!
//! A `risk` is the chance that an interval misses the truth, half of it on each side.

mod beta;

use olo_core::{Real, vector};
use serde::{Deserialize, Serialize};

/// A range of numbers. Either end may be infinite.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Interval {
    /// The lower end.
    pub low: f64,
    /// The upper end.
    pub high: f64,
}

impl Interval {
    /// What is known from no data.
    pub const EVERYTHING: Self = Self { low: f64::NEG_INFINITY, high: f64::INFINITY };

    /// The numbers within `margin` of `middle`.
    pub fn around(middle: f64, margin: f64) -> Self {
        Self { low: middle - margin, high: middle + margin }
    }

    /// Itself, if both ends are finite.
    pub fn finite(self) -> Option<Self> {
        (self.low.is_finite() && self.high.is_finite()).then_some(self)
    }
}

/// The count, mean and spread of some finite numbers, at any scale and any offset.
///
/// ```
/// use olo_sim::statistics::Moments;
///
/// let moments = Moments::of(&[1e9 + 1.0, 1e9 + 2.0, 1e9 + 6.0]);
/// assert_eq!(moments.mean(), Some(1e9 + 3.0));
/// assert!((moments.deviation().unwrap().powi(2) - 7.0).abs() < 1e-14);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Moments(
    /// The count, the mean, and the root of the summed squares about the mean.
    u64,
    f64,
    f64,
);

impl Moments {
    /// Of `values`.
    pub fn of(values: &[f64]) -> Self {
        let Some(&first) = values.first() else { return Self::default() };
        0.0.enter(
            #[inline(always)]
            || {
                // Measuring from one of the values makes the mean of equal values exact.
                let share = 1.0 / values.len() as f64;
                let mean = first
                    + vector::sum(
                        0.0,
                        values,
                        #[inline(always)]
                        |sum, value| sum + (value * share - first * share),
                    );
                Self(values.len() as u64, mean, vector::norm(Centred(values, mean)).min(f64::MAX))
            },
        )
    }

    /// Takes in the values of `other`.
    pub fn merge(&mut self, other: &Self) {
        let (Self(count, mean, spread), Self(more, other_mean, other_spread)) = (*self, *other);
        if count == 0 || more == 0 {
            *self = if count == 0 { *other } else { *self };
            return;
        }
        let share = more as f64 / (count + more) as f64;
        let between = (other_mean - mean) * (count as f64 * share).sqrt();
        let spread = libm::hypot(libm::hypot(spread, other_spread), between).min(f64::MAX);
        *self = Self(count + more, mean + (other_mean * share - mean * share), spread);
    }

    /// The number of values.
    pub fn count(&self) -> u64 {
        self.0
    }

    /// Their mean, if there are any.
    pub fn mean(&self) -> Option<f64> {
        (self.0 > 0).then_some(self.1)
    }

    /// Their sample standard deviation, if there are two or more.
    pub fn deviation(&self) -> Option<f64> {
        (self.0 > 1).then(|| self.2 / ((self.0 - 1) as f64).sqrt())
    }

    /// The standard error of their mean, if there are two or more.
    pub fn standard_error(&self) -> Option<f64> {
        Some(self.deviation()? / (self.0 as f64).sqrt())
    }

    /// Student's interval for their expectation. It is exact for normal values, and otherwise as
    /// good as the central limit theorem.
    pub fn interval(&self, risk: f64) -> Interval {
        match self.standard_error() {
            Some(error) => Interval::around(self.1, error * student_quantile(self.0 - 1, risk)),
            None => Interval::EVERYTHING,
        }
    }
}

#[derive(Clone, Copy)]
struct Centred<'a>(&'a [f64], f64);

impl vector::Vector for Centred<'_> {
    type Item = f64;

    #[inline(always)]
    fn dimension(self) -> usize {
        self.0.len()
    }

    #[inline(always)]
    fn at(self, i: usize) -> f64 {
        self.0[i] - self.1
    }

    #[inline(always)]
    fn part(self, start: usize, length: usize) -> Self {
        Self(self.0.part(start, length), self.1)
    }
}

/// The `t` that the absolute value of Student's law exceeds with probability `risk`.
pub fn student_quantile(degrees_of_freedom: u64, risk: f64) -> f64 {
    // Beyond this the law hardly changes, and the beta function loses digits.
    let freedom = degrees_of_freedom.clamp(1, 10_000_000) as f64;
    let x = if degrees_of_freedom > 0 { beta::quantile(risk, freedom / 2.0, 0.5) } else { 0.0 };
    (freedom * (1.0 - x) / x).sqrt()
}

/// Clopper and Pearson's exact interval for the probability of an event seen in `hits` of `trials`.
pub fn proportion_interval(hits: u64, trials: u64, risk: f64) -> Interval {
    let lower_limit = |hits: u64| match hits {
        0 => 0.0,
        _ => beta::quantile(risk / 2.0, hits as f64, (trials - hits + 1) as f64),
    };
    let hits = hits.min(trials);
    Interval { low: lower_limit(hits), high: 1.0 - lower_limit(trials - hits) }
}

/// The smallest of the `sorted` values that at least the fraction `level` of them do not exceed.
pub fn quantile(sorted: &[f64], level: f64) -> Option<f64> {
    let rank = (level * sorted.len() as f64 * (1.0 - 1e-12)).ceil() as usize;
    sorted.get(rank.min(sorted.len()).saturating_sub(1)).copied()
}

/// The least-squares line through points `(ln x, ln y)`, for fixed `x`.
#[derive(Clone, Debug, PartialEq)]
pub struct LogLogFit {
    weights: Vec<f64>,
}

impl LogLogFit {
    /// `None` unless the `xs` are positive and not all equal.
    pub fn new(xs: &[f64]) -> Option<Self> {
        let logs: Vec<f64> = xs.iter().map(|&x| libm::log(x)).collect();
        let Moments(_, mean, spread) = Moments::of(&logs);
        let usable = spread > 0.0 && logs.iter().all(|log| log.is_finite());
        usable.then(|| Self {
            weights: logs.iter().map(|log| (log - mean) / (spread * spread)).collect(),
        })
    }

    /// The slope. `None` unless there is one positive `y` for each `x`.
    pub fn slope(&self, ys: &[f64]) -> Option<f64> {
        // The weights sum to zero, so dividing by the first y changes nothing but rounding.
        let slope: f64 =
            self.weights.iter().zip(ys).map(|(weight, y)| weight * libm::log(y / ys[0])).sum();
        (ys.len() == self.weights.len() && ys[0] > 0.0 && slope.is_finite()).then_some(slope)
    }

    /// The slope of the means of some trials, with one list of the same trials for each `x`.
    ///
    /// Its moments are those of each trial's first-order effect on the slope, so the interval is
    /// right even though a trial meets the same noise at every `x`.
    pub fn slope_of_means(&self, trials: &[&[f64]]) -> Option<Moments> {
        let means: Vec<f64> =
            trials.iter().map(|values| Moments::of(values).mean()).collect::<Option<_>>()?;
        let slope = self.slope(&means)?;
        let mut effects = vec![0.0; trials[0].len()];
        for ((values, mean), weight) in trials.iter().zip(&means).zip(&self.weights) {
            if values.len() != effects.len() {
                return None;
            }
            effects
                .iter_mut()
                .zip(*values)
                .for_each(|(effect, value)| *effect += weight * (value / mean - 1.0));
        }
        let Moments(count, _, spread) = Moments::of(&effects);
        Some(Moments(count, slope, spread))
    }
}
