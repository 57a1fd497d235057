//! Telling a lone wild value from a lasting change.

use olo_core::Real;
use serde::{Deserialize, Serialize};

/// Limits a deviation to a bound that doubles with each excess in a row. A spike is cut short,
/// and a real change of scale gets through within a few rows.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Limiter {
    widening: f64,
}

impl Default for Limiter {
    fn default() -> Self {
        Self { widening: 1.0 }
    }
}

impl Limiter {
    /// A `bound` of zero says that nothing is known of the usual size, and limits nothing.
    #[inline(always)]
    pub fn limit(&mut self, deviation: f64, bound: f64) -> f64 {
        if deviation.abs() <= bound || bound == 0.0 {
            *self = Self::default();
            return deviation;
        }
        let limited = clip(deviation, bound * self.widening);
        self.widening = (2.0 * self.widening).min(1e100);
        limited
    }
}

#[inline(always)]
pub(crate) fn clip(value: f64, bound: f64) -> f64 {
    value.at_least(-bound).at_most(bound)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bound_doubles_while_excesses_last() {
        let mut limiter = Limiter::default();
        let limited = [20.0, -20.0, 20.0, 20.0, 1.0, 20.0].map(|value| limiter.limit(value, 3.0));
        assert_eq!(limited, [3.0, -6.0, 12.0, 20.0, 1.0, 3.0]);
    }
}
