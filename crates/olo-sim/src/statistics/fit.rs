//! Slopes on log-log axes.

use super::Moments;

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
