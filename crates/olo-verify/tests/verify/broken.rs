//! Broken learners are put through the claims in place of the real ones, and each is caught.

use olo_algos::{Bongd, Learner, Ogd, OnePoint, Ongd, RunningDifference, TwoPoint};
use olo_sim::{InvalidParameter, LearnerSpec, Options, Plan, Study, Supplied, Trial, Verdict};

use crate::claim;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Fault {
    None,
    Frozen,
    TenthOfTheStep,
    NoBaseline,
    WrongSign,
}

/// A learner that is told its feedback times a factor.
struct Misled<L>(L, f64);

trait Scale {
    fn scaled(&self, factor: f64, then: impl FnOnce(&Self));
}

impl Scale for f64 {
    fn scaled(&self, factor: f64, then: impl FnOnce(&Self)) {
        then(&(self * factor));
    }
}

impl Scale for [f64] {
    fn scaled(&self, factor: f64, then: impl FnOnce(&Self)) {
        then(&self.iter().map(|entry| entry * factor).collect::<Vec<_>>());
    }
}

impl<L: Learner<Feedback: Scale>> Learner for Misled<L> {
    type Feedback = L::Feedback;

    fn ask(&self) -> &[f64] {
        self.0.ask()
    }

    fn update(&mut self, feedback: &L::Feedback) {
        feedback.scaled(self.1, |feedback| self.0.update(feedback));
    }

    fn iterate(&self) -> &[f64] {
        self.0.iterate()
    }

    fn queries_per_round(&self) -> usize {
        self.0.queries_per_round()
    }
}

/// The learners of the papers with one fault, each under its own kind.
fn with_fault(fault: Fault) -> Supplied {
    let factor = match fault {
        Fault::Frozen => 0.0,
        Fault::WrongSign => -1.0,
        _ => 1.0,
    };
    let slowdown = if fault == Fault::TenthOfTheStep { 10.0 } else { 1.0 };
    let step = move |trial: &Trial| trial.parameters["step"] / slowdown;
    let ogd = move |it: &Trial| Ok(Misled(Ogd::new(it.start, it.set.clone(), step(it))?, factor));
    macro_rules! on_values {
        ($learner:ident) => {
            move |it: &Trial| -> Result<_, InvalidParameter> {
                let (probe, seed) = (it.parameters["probe"], it.batch.first_trial());
                Ok(Misled($learner::new(it.start, it.set.clone(), step(it), probe, seed)?, factor))
            }
        };
    }
    let supplied = Supplied::default()
        .learner("ongd", move |it| {
            Ok(Misled(Ongd::new(it.start, it.set.clone(), step(it))?, factor))
        })
        .learner("ogd", ogd)
        .learner("osgd", ogd)
        .learner("bongd", on_values!(Bongd))
        .learner("one-point", on_values!(OnePoint));
    if fault == Fault::NoBaseline {
        supplied
            .learner("running-difference", on_values!(OnePoint))
            .learner("two-point", on_values!(OnePoint))
    } else {
        supplied
            .learner("running-difference", on_values!(RunningDifference))
            .learner("two-point", on_values!(TwoPoint))
    }
}

/// The verdict of a claim at one horizon, on a learner that says it has the claim's parameters.
fn verdict(id: &str, horizon: u64, trials: u64, fault: Fault) -> Verdict {
    let mut experiment = claim(id).study(1).unwrap().experiment;
    (experiment.horizon, experiment.trials) = (horizon, 1);
    let honest = olo_sim::run(experiment.clone()).unwrap().cells.remove(0);
    let parameters: Vec<_> =
        honest.parameters.iter().map(|(name, &value)| (name.as_str(), value)).collect();
    experiment.learners = vec![LearnerSpec::own(&honest.learner, &parameters)];
    experiment.trials = trials;
    let plan = Plan::with(experiment, &with_fault(fault)).unwrap();
    plan.run(&Options::default()).unwrap().claim.unwrap().verdict
}

/// Each claim with one of its own horizons, and trials enough for a sound learner to pass.
const BOUNDS: [(&str, u64, u64); 9] = [
    ("gao18.thm1", 10_000, 1),
    ("gao18.thm3", 10_000, 32),
    ("guan24.thm2", 10_000, 1),
    ("guan24.thm4", 10_000, 32),
    ("guan24.thm5", 3000, 320),
    ("guan24.thm6", 10_000, 32),
    ("guan24.thm7", 30_000, 256),
    ("guan24.thm8", 100_000, 16),
    ("guan24.thm9", 10_000, 16),
];

/// A broken learner can score the same in every trial, and it takes many to rule out a rare low score.
const ENOUGH: u64 = 128;

#[test]
fn a_sound_learner_passes() {
    for (id, horizon, trials) in BOUNDS {
        assert_eq!(verdict(id, horizon, trials, Fault::None), Verdict::Holds, "{id}");
    }
}

#[test]
fn a_frozen_or_slow_learner_breaks_every_bound() {
    for fault in [Fault::Frozen, Fault::TenthOfTheStep] {
        for (id, horizon, trials) in BOUNDS {
            assert_eq!(
                verdict(id, horizon, if trials == 1 { 1 } else { ENOUGH }, fault),
                Verdict::Violated,
                "{id}, {fault:?}"
            );
        }
    }
}

#[test]
fn a_dropped_baseline_is_caught() {
    for id in ["guan24.thm6", "guan24.thm7", "guan24.thm9"] {
        assert_eq!(verdict(id, 30_000, 16, Fault::NoBaseline), Verdict::Violated, "{id}");
    }
}

#[test]
fn the_wrong_sign_breaks_the_bounds_on_dynamic_regret() {
    for id in ["gao18.thm1", "gao18.thm3"] {
        assert_eq!(verdict(id, 10_000, 16, Fault::WrongSign), Verdict::Violated, "{id}");
    }
}

#[test]
fn the_wrong_sign_escapes_local_regret_but_not_the_claims_on_the_loss() {
    assert_eq!(verdict("guan24.thm2", 10_000, 1, Fault::WrongSign), Verdict::Holds);
    assert_eq!(verdict("guan24.thm9", 10_000, 16, Fault::WrongSign), Verdict::Holds);
    for number in [2, 4, 6, 8, 9] {
        let id = format!("guan24.thm{number}.loss");
        assert_eq!(verdict(&id, 30_000, ENOUGH, Fault::WrongSign), Verdict::Violated, "{id}");
    }
}

#[test]
fn a_step_that_ignores_the_horizon_breaks_the_rate() {
    for id in ["gao18.thm1.rate", "guan24.thm4.rate"] {
        let study = claim(id).study(1).unwrap();
        let experiment = study.experiment.with_numbers([("learner.0.step", &1.into())]).unwrap();
        let results = olo_sim::run(Study { experiment, ..study }).unwrap();
        assert_eq!(results.claim.unwrap().verdict, Verdict::Violated, "{id}");
    }
}
