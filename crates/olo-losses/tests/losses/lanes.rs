//! A trial has the same bits alone and in a batch of any width.

use std::sync::Arc;

use olo_core::random::{Normals, Purpose};
use olo_core::set::AnySet;
use olo_core::{Batch, Instance, Real, Sequence, Start, Width};
use olo_losses::{Drift, Loss, Plain, Ripple, Setting, drifting, moved};
use serde_json::{from_value, json};

use crate::{ball, build, construct, constructions, families};

const ROUNDS: u64 = 6;

/// A trial's point in a round. The trials of a batch are at very different scales, so that rare
/// branches are taken for some lanes and not for others.
fn point(trial: u64, round: u64, dimension: usize) -> Vec<f64> {
    let mut x = vec![0.0; dimension];
    Normals::new(Batch::trial(round, trial), Purpose::Sampling).fill(&mut x);
    let scale = [1.0, 0.1, 0.0, 1e-170, 30.0, 1e12, 1e170, 0.6][trial as usize % 8];
    x.iter().map(|x| x * if round.is_multiple_of(2) { scale } else { 1.0 }).collect()
}

/// Everything that the losses say, for each trial of the batch.
fn record<T: Real>(
    mut losses: Box<dyn Sequence<T> + '_>,
    batch: Batch<T>,
    dimension: usize,
) -> Vec<Vec<u64>> {
    let mut said = Vec::new();
    for round in 1..=ROUNDS {
        let mut x = vec![batch.zero(); dimension];
        for lane in 0..T::LANES {
            let point = point(batch.first_trial() + lane as u64, round, dimension);
            x.iter_mut().zip(point).for_each(|(x, coordinate)| x.set_lane(lane, coordinate));
        }
        let mut gradient = x.clone();
        losses.begin_round(round, &x);
        let (sampled, alone) =
            (losses.sample_gradient(&x, &mut gradient), losses.evaluate(&x, None));
        said.extend([
            sampled.value,
            sampled.squared_gradient,
            alone.squared_gradient,
            losses.value(&x),
        ]);
        said.extend(gradient);
    }
    let bits = |x: f64| if x.is_nan() { 1 } else { x.to_bits() };
    (0..T::LANES).map(|lane| said.iter().map(|x| bits(x.lane(lane))).collect()).collect()
}

fn alone(instance: &dyn Instance, trial: u64, dimension: usize) -> Vec<u64> {
    let batch = Batch::trial(7, trial);
    record(instance.sequence(batch), batch, dimension).remove(0)
}

fn assert_same_bits(name: &str, instance: &dyn Instance, dimension: usize) {
    fn together<T: Real>(
        start: &(impl Start<T> + ?Sized),
        zero: T,
        dimension: usize,
    ) -> Vec<Vec<u64>> {
        let batch = Batch::new(zero, 7, 0);
        record(start.start(batch), batch, dimension)
    }
    let gradients = |trial| {
        let (mut losses, x) = (instance.sequence(Batch::trial(7, trial)), vec![0.01; dimension]);
        let mut gradient = x.clone();
        let slope = |round| {
            losses.begin_round(round, &x);
            losses.sample_gradient(&x, &mut gradient);
            gradient.clone()
        };
        (1..=ROUNDS).map(slope).collect::<Vec<_>>()
    };
    assert!(instance.is_random() || gradients(0) == gradients(1), "{name} is random");
    let Some(lanes) = instance.on_lanes() else { return };
    for width in Width::available() {
        let batch = match width {
            Width::Single => continue,
            Width::Narrow(zero) => together(lanes, zero, dimension),
            Width::Wide(zero) => together(lanes, zero, dimension),
        };
        for (trial, said) in batch.iter().enumerate() {
            assert!(
                *said == alone(instance, trial as u64, dimension),
                "{name}, d = {dimension}, trial {trial}"
            );
        }
    }
}

#[test]
fn every_kind_has_the_same_bits_on_every_width() {
    let drifts = [
        json!({"kind": "none"}),
        json!({"kind": "wave", "amplitude": 0.5, "turns": 1}),
        json!({"kind": "flee", "budget": 1.6, "speed": 0.5}),
    ];
    for dimension in [1, 2, 7, 151] {
        for loss in families(dimension) {
            for drift in &drifts {
                let instance = build(&loss, drift, (ROUNDS, dimension), &ball(0.7)).unwrap();
                assert!(instance.on_lanes().is_some());
                assert_same_bits(&format!("{loss}, {drift}"), &*instance, dimension);
            }
        }
    }
    for (loss, set) in constructions() {
        let (instance, dimension) = construct(&loss, ROUNDS, &set);
        assert_same_bits(&loss.to_string(), &*instance, dimension);
    }
}

#[test]
fn a_plain_closure_and_a_moved_instance_match_the_built_in_loss() {
    let set: AnySet = ball(1.0);
    let setting = Setting { horizon: ROUNDS, dimension: 3, seed: 7, set: &set };
    let plain = Plain::new(|z, gradient| Ripple {}.value_and_gradient(z, gradient).unwrap())
        .with_minimum(0.0);
    for drift in [
        json!({"kind": "wave", "amplitude": 0.5, "turns": 1}),
        json!({"kind": "flee", "budget": 1}),
    ] {
        let built_in = build(&json!({"kind": "ripple"}), &drift, (ROUNDS, 3), &set).unwrap();
        let still =
            build(&json!({"kind": "ripple"}), &json!({"kind": "none"}), (ROUNDS, 3), &set).unwrap();
        let drift: Drift = from_value(drift).unwrap();
        let twins: [Arc<dyn Instance>; 2] = [
            drifting(plain.clone(), &drift, &setting).unwrap(),
            moved(still, &drift, &setting).unwrap(),
        ];
        for twin in &twins {
            assert!(twin.knows_minimum());
            assert_eq!(twin.constants().path_length, built_in.constants().path_length);
            assert_eq!(alone(&**twin, 1, 3), alone(&*built_in, 1, 3));
            assert_same_bits("a twin", &**twin, 3);
        }
        assert_eq!(twins[1].constants(), built_in.constants());
    }
}

#[test]
fn a_batch_follows_every_drift_round_by_round() {
    fn values<T: Real>(mut losses: Box<dyn Sequence<T> + '_>, x: &[T]) -> Vec<f64> {
        // A window's copies skip rounds.
        let rounds = (1..=400).filter(|round| round % 97 < 90);
        let value = |round| {
            losses.begin_round(round, x);
            losses.value(x).lane(0)
        };
        rounds.map(value).collect()
    }
    let Some(&Width::Narrow(zero)) = Width::available().get(1) else { return };
    for dimension in [1, 3, 100, 300] {
        for drift in [
            json!({"kind": "wave", "amplitude": 0.5, "turns": 3}),
            json!({"kind": "alternating", "amplitude": 0.5, "blocks": 7}),
            json!({"kind": "ramp", "distance": 0.5}),
            json!({"kind": "random-walk", "stride": 0.1}),
        ] {
            let cone =
                build(&json!({"kind": "cone"}), &drift, (400, dimension), &ball(1.0)).unwrap();
            let batch = Start::start(cone.on_lanes().unwrap(), Batch::new(zero, 7, 0));
            let alone = values(cone.sequence(Batch::trial(7, 0)), &vec![0.1; dimension]);
            assert_eq!(values(batch, &vec![zero + 0.1; dimension]), alone, "{drift}, {dimension}");
        }
    }
}
