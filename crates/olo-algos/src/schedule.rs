//! A step or a probe radius that may change with the round.

use std::fmt;
use std::sync::Arc;

use olo_core::parameter::{self, InvalidParameter};
use serde::{Deserialize, Serialize};

/// A positive number for each round `t = 1, 2, ...`. A plain `f64` converts to a constant one.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub enum Schedule {
    /// The same in every round.
    Constant(f64),
    /// `first / t^exponent`.
    Decaying {
        /// The value in round 1.
        first: f64,
        /// How fast it falls: 1/2 for a step that needs no horizon.
        exponent: f64,
    },
    /// Any function of the round. A learner that has one cannot be saved.
    #[serde(skip)]
    Custom(Arc<dyn Fn(u64) -> f64 + Send + Sync>),
}

impl Schedule {
    /// `first / sqrt(t)`.
    pub fn inverse_root(first: f64) -> Self {
        Self::Decaying { first, exponent: 0.5 }
    }

    /// The value in a round.
    #[inline(always)]
    pub fn at(&self, round: u64) -> f64 {
        match self {
            Self::Constant(value) => *value,
            _ => self.varying_at(round),
        }
    }

    fn varying_at(&self, round: u64) -> f64 {
        match *self {
            Self::Constant(value) => value,
            Self::Decaying { first, exponent: 0.5 } => first / (round as f64).sqrt(),
            Self::Decaying { first, exponent } => first / libm::pow(round as f64, exponent),
            Self::Custom(ref function) => function(round),
        }
    }

    /// Refuses a schedule that does not start positive, or that is declared to grow.
    pub(crate) fn check(&self, name: &str) -> Result<(), InvalidParameter> {
        if let Self::Decaying { exponent, .. } = *self {
            parameter::non_negative("exponent", exponent).map_err(|error| error.within(name))?;
        }
        parameter::positive(name, self.at(1)).map(drop)
    }
}

impl From<f64> for Schedule {
    fn from(value: f64) -> Self {
        Self::Constant(value)
    }
}

impl fmt::Debug for Schedule {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Constant(value) => write!(f, "{value:?}"),
            Self::Decaying { first, exponent } => write!(f, "{first:?} / t^{exponent:?}"),
            Self::Custom(_) => f.write_str("Custom(..)"),
        }
    }
}
