//! The lower bounds and the counterexamples do what the theory says.

use olo_bounds::lower;
use olo_core::set::AnySet;
use olo_core::{Batch, Constants, Instance, vector};
use olo_losses::check::{Checker, Property};
use serde_json::json;

use crate::values::descend;
use crate::{assert_close, ball, construct, constructions};

const EVERYWHERE: &AnySet = &AnySet::Unconstrained;

fn design(instance: &dyn Instance, horizon: u64, sigma: f64) -> lower::ChainBlocks {
    let class = Constants {
        horizon: Some(horizon as f64),
        gradient_noise: Some(sigma),
        ..instance.constants()
    };
    lower::ChainBlocks::new(&class).unwrap()
}

/// The mean of the oracle's error at `x`, and of its square, in units of the true gradient's norm
/// and of 1.
fn oracle_errors(instance: &dyn Instance, x: &[f64], draws: u32) -> (f64, f64) {
    let mut losses = instance.sequence(Batch::trial(7, 0));
    let [mut truth, mut sample, mut bias] = [(); 3].map(|()| vec![0.0; x.len()]);
    let (mut variance, share) = (0.0, 1.0 / f64::from(draws));
    for _ in 0..draws {
        losses.begin_round(1, x);
        assert_eq!(losses.evaluate(x, Some(&mut truth)), losses.sample_gradient(x, &mut sample));
        vector::add_scaled(&mut sample, -1.0, &truth);
        vector::add_scaled(&mut bias, share, &sample);
        variance += share * vector::squared_norm(&sample[..]);
    }
    (vector::norm(&bias[..]) / vector::norm(&truth[..]), variance)
}

#[test]
fn the_block_constructions_have_the_reference_sizes() {
    let keys = |kind| json!({"kind": kind, "M": 5, "L0": 20, "L1": 80, "V": 43});
    assert_eq!(construct(&keys("sigmoid-blocks"), 100_000, EVERYWHERE).1, 9);
    let mut chains = keys("chain-blocks");
    chains["sigma"] = json!(3);
    let (instance, dimension) = construct(&chains, 100_000, EVERYWHERE);
    assert_eq!((dimension, instance.constants().gradient_noise), (495, Some(3.0)));

    // At the origin the only slope is the first link's: eps sqrt(e).
    let mut losses = instance.sequence(Batch::trial(7, 0));
    let mut gradient = vec![0.0; dimension];
    for (round, first) in [(1, 0), (20_000, 0), (20_001, 99), (100_000, 396)] {
        losses.begin_round(round, &gradient);
        losses.evaluate(&vec![0.0; dimension], Some(&mut gradient));
        assert_close(gradient[first], -0.047_065_207_893_742_09 * 0.5_f64.exp(), 1e-14);
        assert_eq!(gradient.iter().filter(|&&slope| slope != 0.0).count(), 1);
    }
}

#[test]
fn the_bernoulli_oracle_is_unbiased_and_reaches_its_variance() {
    let (instance, dimension) =
        construct(&json!({"kind": "chain-blocks", "V": 0, "sigma": 0.1}), 12, EVERYWHERE);
    let design = design(&*instance, 12, 0.1);
    assert!(dimension > 2 && (0.1..0.5).contains(&design.reveal_probability), "{design:?}");
    // The hidden entry is largest, e^1.5 eps, at 0 after a very large coordinate.
    let mut x = vec![0.0; dimension];
    x[0] = 1e6;
    let (bias, variance) = oracle_errors(&*instance, &x, 40_000);
    assert!(bias < 0.04, "{bias}");
    assert_close(variance, 0.01, 0.04);
}

#[test]
fn the_printed_progress_index_breaks_the_variance() {
    let variance = |progress| {
        let loss = json!({"kind": "chain-blocks", "L0": 100, "L1": 200, "V": 0, "sigma": 2, "progress": progress});
        let (instance, dimension) = construct(&loss, 200, EVERYWHERE);
        let design = design(&*instance, 200, 2.0);
        assert!(design.length_scale < 0.25);
        assert_eq!(instance.constants().gradient_noise.is_some(), progress == "repaired");
        oracle_errors(&*instance, &vec![design.length_scale; dimension], 4000).1
    };
    assert_eq!(variance("repaired"), 0.0);
    assert!(variance("printed") > 10.0 * 4.0);
}

#[test]
fn a_chain_opens_one_coordinate_for_each_success() {
    let (instance, dimension) =
        construct(&json!({"kind": "chain-blocks", "V": 0, "sigma": 0.3}), 2000, EVERYWHERE);
    let design = design(&*instance, 2000, 0.3);
    let mut losses = instance.sequence(Batch::trial(7, 0));
    let [origin, mut x, mut gradient] = [(); 3].map(|()| vec![0.0; dimension]);
    let (mut successes, mut support) = (0, 0);
    for round in 1..=2000 {
        losses.begin_round(round, &x);
        losses.sample_gradient(&origin, &mut gradient);
        successes += usize::from(gradient[0] != 0.0);
        losses.sample_gradient(&x, &mut gradient);
        vector::add_scaled(&mut x, -2.0 * design.reveal_probability / design.curvature, &gradient);
        support = x.iter().filter(|&&x| x != 0.0).count();
        assert!(support <= successes);
    }
    assert!(support > 3, "{support} of {successes}");
}

#[test]
fn mismatched_minimisers_give_linear_regret() {
    let (instance, _) =
        construct(&json!({"kind": "mismatched", "minimisers": "printed"}), 10_000, &ball(1.0));
    let constants = instance.constants();
    assert_eq!((constants.pseudo_convexity, constants.path_length), (Some(1.0), Some(0.0)));
    assert_eq!(descend(&*instance, &ball(1.0), &[0.01], 0.02, 10_000)[0].round(), 9999.0);
}

#[test]
fn the_pseudo_convex_edge_needs_a_k_far_above_its_slope() {
    let (loss, set) = constructions().swap_remove(2);
    let (instance, _) = construct(&loss, 1, &set);
    let mut losses = instance.sequence(Batch::trial(7, 0));
    let mut checker = Checker::of_sequence(&mut *losses, Some(0.0), &set, 2).unwrap();
    let needed = checker.estimate(Property::PseudoConvexity).unwrap().estimate().unwrap();
    assert_close(needed, 101.005, 1e-6);
    assert_close(instance.constants().gradient_bound.unwrap(), 2.245, 1e-4);
}

#[test]
fn random_signs_cost_every_learner_the_lower_bound() {
    let (instance, dimension) =
        construct(&json!({"kind": "random-signs", "blocks": 10}), 1000, &ball(1.0));
    assert_eq!((dimension, instance.constants().path_length), (100, Some(18.0)));
    let regret = |step| descend(&*instance, &ball(1.0), &[0.0; 100], step, 1000)[0];
    assert_close(regret(0.0), 100.0, 1e-13);
    assert_close(regret(0.19), 100.0, 0.1);
}
