//! A statement, an instance on which to test it, and the verdict to expect.

use olo_sim::{Experiment, Study, Verdict};
use serde::{Deserialize, Serialize};

use crate::RISK_OF_A_CLAIM;

/// What is known of a statement before it is run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Standing {
    /// It is proved, in a paper or in olo's docs.
    Proved,
    /// A paper prints it, and it is false. That it is violated is a finding about the paper.
    Refuted,
    /// It is no theorem. It has only been seen, on this instance.
    Observed,
}

/// A statement, and the instance on which it is tested.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Claim {
    /// The source and the statement, and perhaps a suffix: `guan24.thm6.rate`.
    pub id: &'static str,
    /// The statement, in a sentence or two.
    pub statement: &'static str,
    /// The instance, likewise.
    pub instance: &'static str,
    /// What is known of the statement.
    pub standing: Standing,
    /// If it is refuted, the id of the claim that puts it right.
    pub correction: Option<&'static str>,
    pub(crate) test: Test,
}

#[derive(Clone, Debug)]
pub(crate) enum Test {
    Regret(Box<Study>),
}

impl Claim {
    /// The verdict that a sound implementation gets.
    pub fn expected(&self) -> Verdict {
        if self.standing == Standing::Refuted { Verdict::Violated } else { Verdict::Holds }
    }

    /// All that is run with this seed, unless the claim is about one loss or one estimator.
    pub fn study(&self, seed: u64) -> Option<Study> {
        let Test::Regret(study) = &self.test;
        let mut study = Study::clone(study);
        study.experiment.seed = seed;
        Some(study)
    }

    /// Begins a claim.
    pub(crate) fn that(id: &'static str, statement: &'static str) -> Draft {
        Draft { id, statement, instance: "" }
    }

    pub(crate) fn refuted(self, correction: &'static str) -> Self {
        Self { standing: Standing::Refuted, correction: Some(correction), ..self }
    }
}

/// The words of a claim that has no test yet.
pub(crate) struct Draft {
    id: &'static str,
    statement: &'static str,
    instance: &'static str,
}

impl Draft {
    pub fn on(self, instance: &'static str) -> Self {
        Self { instance, ..self }
    }

    /// Holds `experiment` to `theorem` over a grid. The first sweep is the plot's x axis.
    pub fn regret(
        self,
        theorem: olo_sim::Claim,
        mut experiment: Experiment,
        sweeps: &[(&str, &[f64])],
    ) -> Claim {
        experiment.claim = Some(olo_sim::Claim { risk: Some(RISK_OF_A_CLAIM), ..theorem });
        let study = sweeps
            .iter()
            .try_fold(Study::from(experiment), |study, (key, values)| study.sweep(key, values));
        self.tested(Test::Regret(Box::new(study.expect("the swept values are finite"))))
    }

    fn tested(self, test: Test) -> Claim {
        let Self { id, statement, instance } = self;
        Claim { id, statement, instance, standing: Standing::Proved, correction: None, test }
    }
}
