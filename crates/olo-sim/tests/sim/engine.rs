//! The numbers are right, and do not depend on how the work is done.

use std::sync::atomic::{AtomicU64, Ordering};

use olo_core::{Batch, Oracle};
use olo_sim::algos::{Ball, Bongd, Learner};
use olo_sim::losses::{Drift, Setting, Well};
use olo_sim::*;
use serde_json::json;

use crate::{experiment, first_cell, halving};

#[test]
fn a_run_matches_the_sums_worked_by_hand() {
    let cell =
        first_cell(Experiment { comparator: Some(vec![2.0]), window: Some(2), ..halving(3, 0.5) });
    let sums = Metric::ALL.map(|metric| cell.metrics[&metric].mean);
    assert_eq!(sums, [0.65625, 1.3125, 0.65625, 0.65625 - 1.5, 0.25 + 0.25 + 0.0625]);
    assert_eq!(cell.metrics[&Metric::LocalRegret].curve, [1.0, 1.25, 1.3125]);
    assert_eq!(cell.metrics[&Metric::Loss].stderr, Some(0.0));
    assert_eq!(cell.final_point, Some(vec![0.875]));
    let trace = cell.trace.unwrap();
    assert_eq!(
        (trace.learner.concat(), trace.minimiser.concat()),
        (vec![0.0, 0.5, 0.75], vec![1.0; 3])
    );
}

#[test]
fn steps_may_be_formulas_in_the_constants_and_the_round() {
    let final_point = |step: &str, delay| {
        let keys = GradientKeys { delay, ..GradientKeys::step(step) };
        let cell =
            first_cell(Experiment { learners: vec![LearnerSpec::Ogd(keys)], ..halving(3, 1.0) });
        assert_eq!(cell.bound.verdict, Verdict::NotApplicable);
        cell.final_point.unwrap()[0]
    };
    assert_eq!(final_point("1.5 * L1 / T", 0), 0.875);
    assert_eq!(final_point("1 / (t + 1)", 0), 0.75);
    assert_eq!(final_point("0.25", 1), 0.5);
}

#[test]
fn a_users_own_loop_is_trial_zero() {
    let (set, drift) = (SetSpec::ball(1.0), Drift::Wave { amplitude: 0.5, turns: 1.0 });
    let learners = vec![LearnerSpec::Bongd(ValueKeys::step_and_probe(0.01, 0.1))];
    let simulated = Experiment {
        set: set.clone(),
        drift: drift.clone(),
        learners,
        seed: 9,
        trials: 20,
        ..Experiment::new(Well {}, 100, 3)
    };

    let setting = Setting { horizon: 100, dimension: 3, seed: 9, set: &set.build(3).unwrap() };
    let instance = losses::instance(&Well {}.into(), &drift, &setting).unwrap();
    let mut oracle =
        Oracle::new(instance.sequence(Batch::trial(9, 0)), Batch::trial(9, 0), 3, 2).unwrap();
    let mut learner = Bongd::new(&[0.0; 3], Ball::new(1.0).unwrap(), 0.01, 0.1, 9).unwrap();
    for _ in 0..100 {
        oracle.begin_round(learner.iterate(), learner.ask());
        for _ in 0..2 {
            learner.tell(oracle.value(learner.ask()).unwrap()).unwrap();
        }
    }
    assert_eq!(first_cell(simulated).final_point.unwrap(), learner.iterate());
}

/// Every learner that takes any bounded set and needs nothing from outside, with every part of an estimator somewhere.
fn all_learners() -> serde_json::Value {
    let kinds =
        LearnerSpec::KINDS.iter().filter(|kind| !["own", "command", "tracker"].contains(kind));
    let variations = [
        json!({ "kind": "two-point", "directions": "gaussian", "probes": "anywhere", "difference": "central", "delay": 2 }),
        json!({ "kind": "running-difference", "step": "0.01/sqrt(t)", "probe": "0.2/t^0.1" }),
    ];
    kinds.map(|kind| json!({ "kind": kind })).chain(variations).collect()
}

#[test]
fn every_width_and_thread_count_gives_the_same_bytes() {
    for dimension in [1, 2, 37] {
        let set =
            json!({ "kind": "box", "lower": vec![-0.6; dimension], "upper": vec![0.5; dimension] });
        let set = if dimension == 2 { json!({ "kind": "ball", "radius": 0.6 }) } else { set };
        let noise = json!({ "gradient": 0.3, "value": 0.01 });
        let changes = json!({ "horizon": 30, "trials": 35, "dimension": dimension, "window": 2, "set": set, "noise": noise, "learner": all_learners() });
        let plan = Plan::new(experiment(changes)).unwrap();
        let bytes = |threads, width| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            serde_json::to_string(
                &pool.install(|| plan.run(&Options { width, monitor: None })).unwrap(),
            )
            .unwrap()
        };
        let reference = bytes(1, None);
        assert!(!reference.contains("\"failures\""));
        for (threads, width) in (2..).zip(Width::available()) {
            assert!(
                bytes(threads, Some(width)) == reference,
                "{width:?} differs in {dimension} dimensions"
            );
        }
        assert_eq!(
            serde_json::to_string(&serde_json::from_str::<Results>(&reference).unwrap()).unwrap(),
            reference
        );
    }
}

#[test]
fn stored_tallies_give_the_results_and_misplaced_ones_are_refused() {
    let plan =
        Plan::new(experiment(json!({ "horizon": 2100, "dimension": 64, "trials": 70 }))).unwrap();
    let stored =
        |unit| serde_json::to_string(&plan.run_unit(unit, &Options::default()).unwrap()).unwrap();
    let mut tallies: Vec<Tally> =
        plan.units().iter().map(|unit| serde_json::from_str(&stored(unit)).unwrap()).collect();
    assert_eq!(tallies.len(), 3);
    assert_eq!(plan.summarise(tallies.clone()), plan.run(&Options::default()));
    tallies.swap(1, 2);
    assert_eq!(plan.summarise(tallies), Err(Error::WrongTally(1)));
}

#[test]
fn trials_differ_and_learners_share_their_noise() {
    let twins = json!([{ "kind": "osgd", "step": 0.1 }, { "kind": "ogd", "step": 0.1 }, { "kind": "osgd", "step": 0.101 }]);
    let results = olo_sim::run(experiment(json!({ "learner": twins }))).unwrap();
    let summary = &results.cells[0].metrics[&Metric::Loss];
    assert!(summary.min < summary.median && summary.median < summary.max);
    assert_eq!(results.cells[0].metrics, results.cells[1].metrics);
    assert_eq!(
        results.cells.iter().map(|cell| &cell.name).collect::<Vec<_>>(),
        ["osgd (step 0.1)", "ogd", "osgd (step 0.101)"]
    );

    // Pairing resolves a difference far smaller than either learner's own error.
    let comparison = &results.comparisons[0];
    assert!(comparison.best == 2 && comparison.clear_winner);
    assert!(comparison.others[0].difference.unwrap() < summary.stderr.unwrap());
    let tie =
        olo_sim::run(experiment(json!({ "learner": twins.as_array().unwrap()[..2] }))).unwrap();
    assert!(!tie.comparisons[0].clear_winner);
}

#[test]
fn a_diverging_trial_is_reported_with_its_round() {
    // With a step of 3 the distance doubles, so round t costs 4^(t-1) and round 513 overflows.
    let diverging =
        Experiment { trials: 5, metrics: Some(vec![Metric::LocalRegret]), ..halving(2000, 3.0) };
    let cell =
        first_cell(Experiment { claim: Some(Claim::bound(Metric::LocalRegret, "1")), ..diverging });
    assert_eq!((cell.failed, cell.failures[4]), (5, Failure { trial: 4, round: 513 }));
    assert!(cell.metrics.is_empty() && cell.final_point.is_none());
    assert_eq!(
        cell.claim.unwrap().verdict,
        Verdict::Violated,
        "it passed the bound before it overflowed"
    );
}

#[test]
fn a_diverging_trial_spoils_no_other() {
    let learner = json!([{ "kind": "osgd", "step": 0.02 }]);
    let claim = json!({ "metric": "loss", "bound": "1e9" });
    let unstable = experiment(
        json!({ "loss": { "kind": "quartic" }, "noise": { "gradient": 17 }, "trials": 40, "learner": learner, "claim": claim }),
    );
    let plan = Plan::new(unstable).unwrap();
    let results = plan.run(&Options::default()).unwrap();
    assert_eq!(plan.run(&Options { width: Some(Width::Single), monitor: None }).unwrap(), results);
    let cell = &results.cells[0];
    assert!((1..40).contains(&cell.failed), "{} failed", cell.failed);
    assert!(cell.metrics[&Metric::Loss].mean.is_finite());
    assert_ne!(results.claim.unwrap().verdict, Verdict::Holds);
}

#[test]
fn a_sweep_within_a_learner_repeats_it_alone() {
    let learners = json!([{ "kind": "osgd" }, { "kind": "adagrad-norm" }]);
    let study = experiment(json!({ "learner": learners })).sweep("horizon", &[10.0, 20.0]).unwrap();
    let results = olo_sim::run(study.sweep("learner.0.step", &[0.5, 0.25]).unwrap()).unwrap();
    let cells: Vec<_> =
        results.cells.iter().map(|cell| (cell.horizon, cell.parameters["step"])).collect();
    assert_eq!(cells, [(10, 0.5), (10, 0.25), (10, 1.0), (20, 0.5), (20, 0.25), (20, 1.0)]);
}

struct Counter {
    done: AtomicU64,
    cancel_at: u64,
}

impl Monitor for Counter {
    fn advance(&self, work: u64) {
        self.done.fetch_add(work, Ordering::Relaxed);
    }

    fn is_cancelled(&self) -> bool {
        self.done.load(Ordering::Relaxed) >= self.cancel_at
    }
}

#[test]
fn a_monitor_sees_all_the_work_and_can_stop_it() {
    let run = |horizon, cancel_at| {
        let (plan, counter) =
            (Plan::new(halving(horizon, 0.5)).unwrap(), Counter { done: 0.into(), cancel_at });
        (
            plan.run(&Options { monitor: Some(&counter), width: None }).err(),
            counter.done.into_inner(),
        )
    };
    assert_eq!(run(100_000, u64::MAX), (None, 100_000));
    assert_eq!(run(1_000_000_000_000, 1).0, Some(Error::Cancelled));
}

#[test]
fn bongd_moves_as_well_far_from_the_origin_as_near_it() {
    let regret = |at: f64| {
        let set = json!({ "kind": "ball", "radius": 1, "center": [at, at] });
        let drift = json!({ "kind": "fixed", "at": [at + 0.6, at] });
        let changes = json!({ "horizon": 2000, "start": [at, at], "set": set, "drift": drift, "learner": [{ "kind": "bongd" }] });
        first_cell(experiment(changes)).metrics[&Metric::DynamicRegret].mean
    };
    assert!(regret(1e10) < 1.2 * regret(0.0));
}
