//! How a claim is written down: `claim(id, statement).on(instance, experiment)`, then the learners,
//! the sweeps and the theorem.

use olo_sim::{Claim as Theorem, Experiment, LearnerSpec, Metric, Side, Statement, Study};

use crate::claim::Test;
use crate::sampling::Sampling;
use crate::{Claim, RISK_OF_A_CLAIM, Standing};

/// How far a slope at a finite horizon may be from the theory's, and a mean, as a fraction, from
/// its exact value.
pub const TOLERANCE: f64 = 0.1;

pub fn claim(id: &'static str, statement: &'static str) -> Words {
    Words { id, statement }
}

pub struct Words {
    id: &'static str,
    statement: &'static str,
}

impl Words {
    /// A claim about regret.
    pub fn on(self, instance: &'static str, experiment: Experiment) -> Draft {
        Draft { words: self, instance, study: experiment.into() }
    }

    /// A claim about one loss or one estimator.
    pub fn sampled(self, instance: &'static str, sampling: Sampling) -> Claim {
        self.tested(instance, Test::Sampling(sampling))
    }

    fn tested(self, instance: &'static str, test: Test) -> Claim {
        let Self { id, statement } = self;
        Claim { id, statement, instance, standing: Standing::Proved, correction: None, test }
    }
}

/// A claim about regret that has no theorem yet.
pub struct Draft {
    words: Words,
    instance: &'static str,
    study: Study,
}

impl Draft {
    pub fn by(mut self, learner: LearnerSpec) -> Self {
        self.study.experiment.learners.push(learner);
        self
    }

    /// Sets the number of trials. They come 16 or 32 to a batch.
    pub fn trials(mut self, trials: u64) -> Self {
        self.study.experiment.trials = trials;
        self
    }

    pub fn horizon(mut self, horizon: u64) -> Self {
        self.study.experiment.horizon = horizon;
        self
    }

    /// Adds a sweep. The first is the plot's x axis.
    pub fn over(self, key: &str, values: &[f64]) -> Self {
        Self { study: self.study.sweep(key, values).expect("the values are finite"), ..self }
    }

    /// The runs respect one of olo-bounds' statements.
    pub fn held_to(self, statement: Statement) -> Claim {
        let is_rate = Theorem::statement(statement).is_rate();
        self.judged(Theorem {
            tolerance: is_rate.then_some(TOLERANCE),
            ..Theorem::statement(statement)
        })
    }

    /// Along every sweep, the mean of `metric` has the log-log slope of `rate`, or is on one `side` of it.
    pub fn grows(self, metric: Metric, side: Side, rate: &str) -> Claim {
        let theorem = Theorem::rate(metric, rate);
        self.judged(Theorem { side: Some(side), tolerance: Some(TOLERANCE), ..theorem })
    }

    /// No bound on local regret tells descent from ascent, but this does.
    pub fn loss_falls(self) -> Claim {
        self.judged(Theorem::bound(Metric::DynamicRegret, "max_gap*T/4")).only_observed()
    }

    pub fn judged(mut self, theorem: Theorem) -> Claim {
        let experiment = &mut self.study.experiment;
        experiment.metrics = theorem.judged_metric().map(|only| vec![only]);
        experiment.claim = Some(Theorem { risk: Some(RISK_OF_A_CLAIM), ..theorem });
        self.words.tested(self.instance, Test::Regret(Box::new(self.study)))
    }
}
