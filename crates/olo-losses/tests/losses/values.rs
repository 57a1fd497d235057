//! Values and gradients against independent answers. The long decimals come from mpmath.

use olo_core::set::{AnySet, Set};
use olo_core::{Batch, Instance, vector};
use olo_losses::{Chain, Loss};
use serde_json::json;

use crate::{assert_close, at, ball, build, construct, families};

#[test]
fn values_worked_by_hand() {
    let z = [0.6, -1.2, 0.8];
    let (r2, sin2) = (2.44_f64, |z: f64| z.sin().powi(2));
    let s = (1.0 + 9.0 * 1.44_f64).sqrt();
    for (kind, expected) in [
        ("cone", r2.sqrt()),
        ("pseudo-huber", 3.44_f64.sqrt() - 1.0),
        ("quadratic", 1.22),
        ("power", r2.powf(1.5)),
        ("mixed-power", 1.0 + 1.2_f64.powf(1.5)),
        ("quartic", r2 * r2 + 10.0 * 0.44 * 0.44),
        ("star", r2 + 1.44),
        ("terraces", s + (4.0 * s).sin() / 8.0),
        ("saturated", r2 / 3.44),
        ("ripple", r2 + 3.0 * (sin2(0.6) + sin2(1.2) + sin2(0.8))),
        ("log-l1", 3.6_f64.ln()),
        ("cosine", -z.map(|z| (z * 3f64.sqrt()).cos()).iter().sum::<f64>() / 3.0),
        ("well", 1.0 - (-1.22_f64).exp()),
        ("geman-mcclure", 0.36 / 1.36 + 1.44 / 2.44 + 0.64 / 1.64),
    ] {
        assert_close(at(&json!({"kind": kind}), &z).0, expected, 1e-14);
    }
    let flower = 1.8 * (1.0 + 0.5 * (5.0 * f64::atan2(-1.2, 0.6)).cos());
    assert_close(at(&json!({"kind": "flower"}), &z[..2]).0, flower, 1e-14);
}

#[test]
fn long_gradients_agree_with_differences_in_every_coordinate() {
    let z: Vec<f64> = (1..=75).map(|i| 0.2 * f64::from(i).sin()).collect();
    for loss in families(z.len()) {
        let gradient = at(&loss, &z).1;
        let instance = build(&loss, &json!({"kind": "none"}), (1, z.len()), &ball(9.0)).unwrap();
        let mut losses = instance.sequence(Batch::trial(7, 0));
        losses.begin_round(1, &z);
        for (i, slope) in gradient.iter().enumerate() {
            let [ahead, behind] = [1e-6, -1e-6].map(|step| {
                let mut moved = z.clone();
                moved[i] += step;
                losses.value(&moved)
            });
            assert!(((ahead - behind) / 2e-6 - slope).abs() < 1e-7, "{loss}, coordinate {i}");
        }
    }
}

#[test]
fn sigmoid_regression_compares_the_predictions_at_x_and_at_u() {
    let drift = json!({"kind": "fixed", "at": [0.3]});
    let loss = build(&json!({"kind": "sigmoid-regression"}), &drift, (9, 1), &ball(1.0)).unwrap();
    let mut losses = loss.sequence(Batch::trial(7, 0));
    let sigmoid = |x: f64| 1.0 / (1.0 + (-4.0 * x).exp());
    for round in 1..10 {
        losses.begin_round(round, &[0.0]);
        assert_close(losses.value(&[-0.5]), (sigmoid(-0.5) - sigmoid(0.3)).powi(2), 1e-14);
    }
}

#[test]
fn nothing_goes_wrong_at_zero_or_at_any_scale() {
    for dimension in [1, 2, 3, 37] {
        for loss in families(dimension) {
            let (least, gradient) = at(&loss, &vec![0.0; dimension]);
            let has_minimum = loss["kind"] != "chain";
            assert!(!has_minimum || gradient.iter().all(|&slope| slope == 0.0), "{loss}");
            for size in [1e-320, 1e-200, 1e-30, 1.0, 1e10, 1e30] {
                let z: Vec<f64> = (0..dimension).map(|i| size * (1.5 - i as f64)).collect();
                let (value, gradient) = at(&loss, &z);
                assert!(
                    value.is_finite() && gradient.iter().all(|g| g.is_finite()),
                    "{loss}, {size}"
                );
                assert!(!has_minimum || value >= least - 1e-15, "{loss} at {size:e}");
            }
        }
    }
}

#[test]
fn tiny_and_huge_arguments_keep_their_digits() {
    for (kind, z, value, gradient) in [
        ("cone", [3e-200, -4e-200], 5e-200, [0.6, -0.8]),
        ("cone", [3e200, -4e200], 5e200, [0.6, -0.8]),
        ("cone", [0.0, 5e-324], 5e-324, [0.0, 1.0]),
        ("pseudo-huber", [3e-100, 4e-100], 1.25e-199, [3e-100, 4e-100]),
        ("pseudo-huber", [3e200, 4e200], 5e200, [0.6, 0.8]),
        ("mixed-power", [0.0, -1e-200], 1e-300, [0.0, -1.5e-100]),
        ("mixed-power", [1.0, 1e200], 1e300, [2.0, 1.5e100]),
        ("terraces", [4e-200, 1e-200], 7.5e-200, [1.2, 2.7]),
        ("log-l1", [1e-200, 0.0], 1e-200, [1.0, 0.0]),
        ("well", [3e-100, 4e-100], 1.25e-199, [3e-100, 4e-100]),
        ("well", [3e200, 4e200], 1.0, [0.0; 2]),
        ("saturated", [3e200, 4e200], 1.0, [0.0; 2]),
        ("geman-mcclure", [1e-100, 0.0], 1e-200, [2e-100, 0.0]),
        ("geman-mcclure", [1e200, -1e250], 2.0, [0.0; 2]),
    ] {
        let found = at(&json!({"kind": kind}), &z);
        assert_close(found.0, value, 1e-14);
        found.1.iter().zip(gradient).for_each(|(&a, b)| assert_close(a, b, 1e-14));
    }
    assert_close(at(&json!({"kind": "cosine"}), &[1e22]).0, -1e22_f64.cos(), 1e-14);
    let matrix = json!({"kind": "saturated", "matrix": [[2, -1], [-1, 2]]});
    assert_eq!(at(&matrix, &[1e308, 1e308]), (1.0, vec![0.0; 2]));
}

#[test]
#[allow(clippy::approx_constant, reason = "reference values")]
fn psi_and_phi() {
    #[rustfmt::skip]
    let reference = [
        [-40.0, 0.0, 0.0, 0.0, 0.0],
        [-30.0, 0.0, 0.0, 2.0278130492434822e-197, 6.090183586493997e-196],
        [-8.0, 0.0, 0.0, 2.570955881805287e-15, 2.0879679116459336e-14],
        [-1.0, 0.0, 0.0, 0.6556795424187984, 1.0],
        [0.0, 0.0, 0.0, 2.0663656770612464, 1.6487212707001282],
        [0.5, 0.0, 0.0, 2.857628593905824, 1.4549914146182013],
        [0.5000001, 0.0, 0.0, 2.8576287394049618, 1.454991341868625],
        [0.52, 1.000560358329593e-271, 6.253502239559939e-267, 2.8865814814625437, 1.440225934155947],
        [0.6, 3.775134544279056e-11, 1.887567272139529e-8, 2.999316895430916, 1.3771277643359572],
        [0.75, 0.049787068367863944, 1.5931861877716462, 3.196141389252843, 1.2445201077660952],
        [1.0, 1.0, 4.0, 3.4770518117036944, 1.0],
        [2.0, 2.4324254542872077, 0.36035932656106784, 4.038711170509829, 0.22313016014842982],
        [40.0, 2.7178463110637647, 2.2049747067179388e-5, 4.132731354122493, 0.0],
    ];
    for [z, expected @ ..] in reference {
        let ((psi, psi_slope), (phi, phi_slope)) = (Chain::psi(z), Chain::phi(z));
        for (found, expected) in [psi, psi_slope, phi, phi_slope].into_iter().zip(expected) {
            assert_close(found, expected, 1e-12);
        }
    }
}

#[test]
fn the_chain() {
    let reference: [(&[f64], f64, &[f64]); 8] = [
        (&[0.0], -2.0663656770612464, &[-1.6487212707001282]),
        (&[0.0, 0.0, 0.0, 0.0], -2.0663656770612464, &[-1.6487212707001282, 0.0, 0.0, 0.0]),
        (
            &[1.0, 1.0, 1.0, 1.0],
            -13.908207246814777,
            &[-14.908207246814777, -14.908207246814777, -14.908207246814777, -1.0],
        ),
        (
            &[0.5, 0.52, 0.55, 0.6, 0.25],
            -2.857628593999232,
            &[
                -1.4549914146182013,
                -1.8319300795451193e-266,
                -1.2131894831239672e-39,
                -4.67039336360953e-8,
                -6.032647824709389e-11,
            ],
        ),
        (
            &[-1.2, 0.8, -0.75, -2.0, 0.3, 0.0],
            4.8370649650852435,
            &[
                -2.8854180276964,
                -4.885249188102626,
                -6.64475932275838,
                -0.5801413985376503,
                -3.8339242572618613,
                0.0,
            ],
        ),
        (
            &[30.0, -30.0, 8.0, -8.0, 40.0],
            -4.132731354122493,
            &[
                -6.0901943190111285e-196,
                -1.3607185363887459e-19,
                -5.674879594704327e-14,
                -5.650515938128621e-14,
                -0.0,
            ],
        ),
        (
            &[2.0, 1.5, 0.9, 0.2, 0.0, 0.0],
            -21.922357581386596,
            &[
                -1.612904601542837,
                -4.871309382224325,
                -12.984362297939898,
                -0.9208114378568047,
                0.0,
                0.0,
            ],
        ),
        (
            &[-0.55, -0.6, 0.55, 1.0],
            -1.2032847666012578,
            &[
                -1.4172948223422461,
                -2.2712809445863305e-8,
                -5.350478643252061e-11,
                -1.0112214926106282e-43,
            ],
        ),
    ];
    for (z, value, gradient) in reference {
        assert_close(Chain {}.value(z).unwrap(), value, 1e-13);
        let found = Chain {}.gradient(z).unwrap();
        found.iter().zip(gradient).for_each(|(&a, &b)| assert_close(a, b, 1e-12));
    }
}

/// The total loss and the local regret of gradient descent, normalised if the set is bounded.
pub fn descend(
    instance: &dyn Instance,
    set: &AnySet,
    start: &[f64],
    step: f64,
    horizon: u64,
) -> [f64; 2] {
    let mut losses = instance.sequence(Batch::trial(7, 0));
    let (mut x, mut gradient, mut totals) = (start.to_vec(), start.to_vec(), [0.0; 2]);
    for round in 1..=horizon {
        losses.begin_round(round, &x);
        let evaluation = losses.sample_gradient(&x, &mut gradient);
        totals = [totals[0] + evaluation.value, totals[1] + evaluation.squared_gradient];
        let norm = set.radius(x.len()).map_or(1.0, |_| vector::norm(&gradient[..]).max(1e-300));
        set.step(&mut x, -step / norm, &gradient, 0.0);
    }
    totals
}

#[test]
fn trajectories_of_normalised_descent() {
    let turns = 15.0 / std::f64::consts::TAU;
    let huber =
        (json!({"kind": "pseudo-huber", "width": 0.001}), json!({"kind": "fixed", "at": [0.95]}));
    let circle = json!({"kind": "circle", "radius": 0.8, "turns": turns, "phase": 0.25});
    let jumps = json!({"kind": "jumps", "points": [[0.6, 0.75], [-0.7, -0.65]], "blocks": 5});
    for ((loss, drift), start, step, horizon, path_length, regret) in [
        (huber, &[-1.0][..], 0.2, 100, 0.0, 19.40060848713731),
        (
            (json!({"kind": "quartic"}), circle),
            &[-0.5, 0.4],
            0.1,
            60,
            11.769294831565494,
            139.76177799939437,
        ),
        (
            (json!({"kind": "mixed-power"}), jumps),
            &[0.1, -0.2],
            0.35,
            40,
            7.64198926981712,
            38.78432406468404,
        ),
    ] {
        let instance = build(&loss, &drift, (horizon, start.len()), &ball(1.0)).unwrap();
        assert_close(instance.constants().path_length.unwrap(), path_length, 1e-13);
        assert_close(descend(&*instance, &ball(1.0), start, step, horizon)[0], regret, 1e-12);
    }
}

#[test]
fn trajectories_of_gradient_descent() {
    let everywhere = AnySet::Unconstrained;
    let stairs = json!({"kind": "stairs", "start": 2, "stride": 2, "blocks": 3});
    let cosine = build(&json!({"kind": "cosine"}), &stairs, (12, 2), &everywhere).unwrap();
    let well = json!({"kind": "scaled", "loss": {"kind": "well"}, "offset": -0.5});
    let alternating = json!({"kind": "alternating", "amplitude": 0.5, "blocks": 2});
    let well = build(&well, &alternating, (10, 2), &everywhere).unwrap();
    assert_eq!(well.constants().value_bound, Some(0.5));
    let (sigmoids, _) = construct(&json!({"kind": "sigmoid-blocks", "V": 2}), 10, &everywhere);
    for (instance, dimension, step, horizon, variation, regret) in [
        (cosine, 2, 1.0, 12, 3.365883939231586, 4.963350335237225),
        (well, 2, 0.5, 10, 0.5588356393474346, 1.1528950361217856),
        (sigmoids, 3, 10.0, 10, 2.0, 0.20718402374920486),
    ] {
        assert_close(instance.constants().variation.unwrap(), variation, 1e-14);
        let totals = descend(&*instance, &everywhere, &vec![0.0; dimension], step, horizon);
        assert_close(totals[1], regret, 1e-13);
    }
}
