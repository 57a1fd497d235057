//! What a bound is asked about, and what it answers.

use olo_core::{Constants, Metric};
use serde::{Deserialize, Serialize};

use crate::Statement;
use crate::dynamic::Probes;
use crate::known::squared;

/// How a learner is run: what a bound needs to know besides the instance's constants.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Setting {
    /// The step, in the sense of [`Method::tuned_step`](crate::Method::tuned_step). By default it
    /// is the tuned one, or the paper's for a statement as printed.
    pub step: Option<f64>,
    /// The distance from the iterate to a probe. It has the same default as the step.
    pub probe: Option<f64>,
    /// Whether the learner is projected on a set, which rules out every bound on local regret.
    /// Constants with a radius `R` imply it. Default: no.
    pub confined: bool,
    /// Whether BONGD keeps its probes feasible by shrinking the set, which needs the inradius `r`.
    /// Default: no, as in the paper.
    pub feasible_probes: bool,
    /// Whether BONGD's regret counts its probes as well as its iterates. Default: yes, as in the paper.
    pub counts_probes: bool,
    /// Whether the noise on a gradient is isotropic and Gaussian. Default: no.
    pub gaussian_noise: bool,
    /// The probability with which a high-probability bound may fail. Default: 0.05.
    pub xi: f64,
}

impl Default for Setting {
    fn default() -> Self {
        Self {
            step: None,
            probe: None,
            confined: false,
            feasible_probes: false,
            counts_probes: true,
            gaussian_noise: false,
            xi: 0.05,
        }
    }
}

impl Setting {
    pub(crate) fn is_confined(&self, constants: &Constants) -> bool {
        self.confined || constants.radius.is_some()
    }

    pub(crate) fn probes(&self) -> Probes {
        Probes { feasible: self.feasible_probes, counted: self.counts_probes }
    }
}

/// A theorem's number for one instance, and what that number means.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bound {
    /// The bound itself, which is finite.
    pub value: f64,
    /// The theorem that gives it.
    pub statement: Statement,
    /// The regret that it bounds.
    pub regret: Regret,
    /// The sense in which it holds.
    pub scope: Scope,
    /// Whether it is an upper or a lower bound.
    pub side: Side,
    /// The regret that no learner can exceed: `T L0^2`, or `max_gap` for each point played.
    /// It is `None` for a lower bound, and where those constants are unknown.
    pub trivial: Option<f64>,
}

impl Bound {
    /// Whether the bound is no better than the trivial one.
    pub fn is_vacuous(&self) -> bool {
        self.trivial.is_some_and(|trivial| self.value >= trivial)
    }
}

/// A measure of how badly a learner did.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Regret {
    /// The sum, over the points played, of the loss less its minimum.
    Dynamic,
    /// The sum, over the iterates, of the squared norm of the gradient.
    Local,
}

impl Regret {
    /// The metric that measures it.
    pub fn metric(self) -> Metric {
        match self {
            Self::Dynamic => Metric::DynamicRegret,
            Self::Local => Metric::LocalRegret,
        }
    }

    /// The most that any learner can score, if it plays this many `points` in a round.
    pub fn trivial_bound(self, constants: &Constants, points: usize) -> Option<f64> {
        let per_round = match self {
            Self::Dynamic => constants.largest_gap? * points as f64,
            Self::Local => squared(constants.gradient_bound?),
        };
        Some(constants.horizon? * per_round).filter(|bound| bound.is_finite())
    }
}

/// The sense in which a bound holds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Scope {
    /// In every run.
    EveryPath,
    /// In expectation.
    Mean,
    /// Except with this probability, `xi`.
    Probability(f64),
}

/// The side from which a bound limits the regret.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Side {
    /// The regret is at most the bound, on every instance with these constants.
    Upper,
    /// The regret is at least the bound, on the instance that [`lower`](crate::lower) makes of them.
    Lower,
}
