//! What one row costs.

use olo_core::{Real, math};
use olo_data::Task;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A function of the residual r = (a . x - y)/scale or, for two classes with y = 1 or -1, of the
/// margin m = y (a . x)/scale.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum RowLoss {
    /// r^2. Convex.
    Squared,
    /// r^2/(1 + r^2). Bounded and not convex.
    #[serde(rename = "geman-mcclure")]
    GemanMcClure,
    /// ln(1 + r^2). Not convex.
    Cauchy,
    /// ln(1 + exp(-m)). Convex.
    Logistic,
    /// 1/(1 + exp(m)). Bounded and not convex.
    Sigmoid,
}

impl RowLoss {
    pub(super) fn task(self) -> Task {
        match self {
            Self::Squared | Self::GemanMcClure | Self::Cauchy => Task::Regression,
            Self::Logistic | Self::Sigmoid => Task::Classification,
        }
    }

    /// The value and the derivative at a residual or a margin.
    #[inline(always)]
    pub(super) fn at<T: Real>(self, s: T) -> (T, T) {
        match self {
            Self::Squared => (s * s, s * 2.0),
            Self::GemanMcClure => {
                // Beyond this, the value rounds to 1 and the slope to 0.
                let s = s.at_least(-1e150).at_most(1e150);
                let damping = s.mul_add(s, 1.0).recip();
                (s * s * damping, s * damping * damping * 2.0)
            }
            Self::Cauchy => (math::ln_1p(s * s), s * 2.0 / s.mul_add(s, 1.0)),
            Self::Logistic => {
                ((-s).at_least(0.0) + math::ln_1p(math::exp(-s.abs())), -math::sigmoid(-s))
            }
            Self::Sigmoid => {
                let value = math::sigmoid(-s);
                (value, -value * math::sigmoid(s))
            }
        }
    }

    /// The largest sizes of the value and of its first two derivatives.
    pub(super) fn bounds(self) -> [f64; 3] {
        let root_3 = 3f64.sqrt();
        match self {
            Self::Squared => [f64::INFINITY, f64::INFINITY, 2.0],
            Self::GemanMcClure => [1.0, 3.0 * root_3 / 8.0, 2.0],
            Self::Cauchy => [f64::INFINITY, 1.0, 2.0],
            Self::Logistic => [f64::INFINITY, 1.0, 0.25],
            Self::Sigmoid => [1.0, 0.25, 1.0 / (6.0 * root_3)],
        }
    }
}
