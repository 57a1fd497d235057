//! Whole runs, against values computed with 60 digits.

use olo_algos::*;

use crate::assert_close;

type Gradient = Vec<f64>;

/// The sum of what `round(t, x)` charges, and the last point.
fn play(
    mut learner: impl Learner<Feedback = [f64]>,
    horizon: u32,
    round: impl Fn(f64, &[f64]) -> (f64, Gradient),
) -> (f64, Vec<f64>) {
    let mut regret = 0.0;
    for t in 1..=horizon {
        let (charge, gradient) = round(t.into(), learner.ask());
        regret += charge;
        learner.tell(gradient).unwrap();
    }
    (regret, learner.ask().to_vec())
}

fn disc() -> Ball {
    Ball::new(1.0).unwrap()
}

fn circling_quartic(speed: f64) -> impl Fn(f64, &[f64]) -> (f64, Gradient) {
    move |t, x| {
        let (p, q) = (x[0] - 0.8 * (speed * t).cos(), x[1] - 0.8 * (speed * t).sin());
        let (a, b) = (p * p, q * q);
        (
            (a + b).powi(2) + 10.0 * (a - b).powi(2),
            vec![(44.0 * a - 36.0 * b) * p, (44.0 * b - 36.0 * a) * q],
        )
    }
}

#[test]
fn ongd_matches_the_references() {
    let huber = |_, x: &[f64]| ((x[0] - 0.95).hypot(0.001) - 0.001, vec![x[0] - 0.95]);
    let mixed_power = |t: f64, x: &[f64]| {
        let [u, v] =
            if ((t - 1.0) / 8.0).floor() % 2.0 == 0.0 { [0.6, 0.75] } else { [-0.7, -0.65] };
        let (p, q) = (x[0] - u, x[1] - v);
        (p * p + q.abs().powf(1.5), vec![2.0 * p, 1.5 * q.abs().sqrt().copysign(q)])
    };
    let regrets = [
        play(Ongd::new(&[-1.0], disc(), 0.2).unwrap(), 100, huber).0,
        play(Ongd::new(&[-0.5, 0.4], disc(), 0.1).unwrap(), 60, circling_quartic(0.25)).0,
        play(Ongd::new(&[0.1, -0.2], disc(), 0.35).unwrap(), 40, mixed_power).0,
    ];
    assert_close(&regrets, &[19.40060848713731, 139.76177799939437, 38.78432406468404], 1e-11);
}

#[test]
fn ada_ongd_matches_the_reference() {
    let (regret, _) = play(AdaOngd::new(&[0.0; 2], disc(), 20).unwrap(), 20, circling_quartic(0.9));
    assert_close(&[regret], &[49.68632011916935], 1e-11);
}

#[test]
fn ogd_matches_the_references() {
    let run =
        |dimension, step: f64, horizon, blocks: f64, gradient: fn(f64, &[f64]) -> Gradient| {
            let learner = Ogd::new(&vec![0.0; dimension], Unconstrained, step).unwrap();
            let (regret, mut last) = play(learner, horizon, |t, x| {
                let gradient = gradient(((t - 1.0) * blocks / f64::from(horizon)).floor(), x);
                (gradient.iter().map(|g| g * g).sum(), gradient)
            });
            last.push(regret);
            last
        };
    let cosine = |k: f64, x: &[f64]| {
        x.iter().map(|x| (2f64.sqrt() * x - 2.0 - 2.0 * k).sin() / 2f64.sqrt()).collect()
    };
    assert_close(
        &run(2, 1.0, 12, 3.0, cosine),
        &[4.242640686791135, 4.242640686791135, 4.963350335237225],
        1e-13,
    );

    let sigmoid = |k: f64, x: &[f64]| {
        (0..3)
            .map(|i| if i == k as usize { 0.25 / (x[i] / 2.0).cosh().powi(2) } else { 0.0 })
            .collect()
    };
    let expected =
        [-3.84158843836947, -3.5769952810123926, -3.5769952810123926, 0.20718402374920485];
    assert_close(&run(3, 10.0, 10, 3.0, sigmoid), &expected, 1e-13);

    let well = |k: f64, x: &[f64]| {
        let z = x[0] - (-1f64).powf(k) / 8f64.sqrt();
        vec![z * (-z * z).exp(); 2]
    };
    assert_close(
        &run(2, 0.5, 10, 2.0, well),
        &[-0.3133091019551795, -0.3133091019551795, 1.1528950361217855],
        1e-13,
    );
}
