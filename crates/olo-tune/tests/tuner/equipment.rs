use std::collections::VecDeque;

use olo_core::Batch;
use olo_core::random::{Purpose, Uniforms};
use olo_tune::{Error, Knob, Method, Settings, Tuner};

use crate::{bowl, settings};

/// Runs a tuner, and returns it with the points that it asked for.
fn run(
    settings: Settings,
    ticks: usize,
    mut read: impl FnMut(&[f64]) -> Option<f64>,
) -> (Tuner, Vec<Vec<f64>>) {
    let mut tuner = Tuner::new(settings).unwrap();
    let tick = |_| {
        let asked = tuner.ask();
        match read(&asked.point) {
            Some(reading) => tuner.tell(asked.id, reading).unwrap(),
            None => tuner.skip(asked.id).unwrap(),
        }
        asked.point
    };
    let points = (0..ticks).map(tick).collect();
    (tuner, points)
}

fn uniforms(seed: u64) -> Uniforms {
    Uniforms::new(Batch::trial(seed, 0), Purpose::Noise)
}

fn late_bowl(delay: usize) -> impl FnMut(&[f64]) -> Option<f64> {
    let mut queue = VecDeque::from(vec![None; delay]);
    move |point| {
        queue.push_back(Some(bowl(point)));
        queue.pop_front().unwrap()
    }
}

#[test]
fn every_method_descends_with_and_without_a_stated_delay() {
    for (&method, delay) in Method::ALL.iter().flat_map(|it| [(it, 0), (it, 2)]) {
        let settings = Settings { method, delay: Some(delay), ..settings() };
        let (tuner, points) = run(settings, 6000, late_bowl(delay));
        assert_eq!(points[0], [0.0, 5000.0]);
        assert!(bowl(&tuner.estimate()) < 0.02, "{method:?}, {delay}: {:?}", tuner.estimate());
    }
}

#[test]
fn maximising_is_minimising_the_negative() {
    let up = run(Settings { maximize: true, ..settings() }, 100, |point| Some(-bowl(point)));
    assert_eq!(up.1, run(settings(), 100, late_bowl(0)).1);
}

#[test]
fn limits_moves_and_grids_hold_whatever_the_readings() {
    let mut random = uniforms(1);
    for case in 0..60 {
        let mut knob = |name: &str| {
            let low = libm::exp(20.0 * random.draw() - 10.0);
            let range = low * libm::exp(10.0 * random.draw() - 5.0);
            let mut knob = Knob::new(name, low, low + range).start(low + range * random.draw());
            let step = range * libm::exp(-6.0 * random.draw());
            knob.log = random.draw() < 0.5;
            knob.resolution = (random.draw() < 0.5).then_some(step);
            knob.max_move = (random.draw() < 0.7).then_some(step * (1.0 + 3.0 * random.draw()));
            knob
        };
        let knobs = [knob("a"), knob("b"), knob("c")];
        let method = Method::ALL[case % Method::ALL.len()];
        let settings = Settings { method, settle: case % 2, ..Settings::new(knobs.clone()) };
        let (_, points) = run(settings, 300, |_| Some(1e3 * random.draw()).filter(|&it| it > 50.0));
        for (index, knob) in knobs.iter().enumerate() {
            assert!(
                points.iter().any(|point| point[index] != points[0][index])
                    || method != Method::Tracker
            );
            for pair in points.windows(2) {
                let (from, to) = (pair[0][index], pair[1][index]);
                assert!((knob.low..=knob.high).contains(&to), "{knob:?}: {to}");
                assert!(knob.max_move.is_none_or(|most| (to - from).abs() <= most), "{knob:?}");
                let steps = knob.resolution.map_or(0.0, |step| (to - knob.low) / step);
                assert!((steps - steps.round()).abs() < 1e-6, "{knob:?}: {to}");
            }
        }
    }
}

#[test]
fn slow_and_coarse_knobs_reach_the_optimum() {
    let slow = [Knob::new("a", -1.0, 1.0).max_move(0.01), Knob::new("b", 0.0, 1e4).max_move(50.0)];
    assert!(bowl(&run(Settings::new(slow), 1000, late_bowl(0)).0.estimate()) < 1e-3);

    let coarse = [Knob::new("a", -1.0, 1.0), Knob::new("b", 0.0, 1e4).resolution(1000.0)];
    let estimate = run(Settings::new(coarse), 1000, late_bowl(0)).0.estimate();
    assert!((estimate[0] - 0.4).abs() < 0.03 && estimate[1] == 3000.0, "{estimate:?}");

    // At the low end of this scale, one step is a tenth of the range.
    let threads = [Knob::new("threads", 1.0, 1024.0).log().resolution(1.0).start(1.0)];
    let read = |point: &[f64]| Some(libm::log(point[0] / 6.0).abs());
    assert_eq!(run(Settings::new(threads), 600, read).0.estimate(), [6.0]);
}

#[test]
fn settling_holds_each_point_and_ignores_the_early_readings() {
    let direct = run(settings(), 2, late_bowl(0)).1;
    let (tuner, points) = run(Settings { settle: 2, ..settings() }, 900, late_bowl(2));
    assert_eq!(points[..6], [0, 0, 0, 1, 1, 1].map(|tick| direct[tick].clone()));
    assert!(bowl(&tuner.estimate()) < 1e-3);
    assert_eq!(tuner.diagnosis().delay, 0);
}

#[test]
fn a_failed_reading_is_tried_again_and_changes_nothing_else() {
    let mut fails = false;
    let (tuner, points) = run(settings(), 200, |point| {
        fails = !fails;
        (!fails).then(|| bowl(point))
    });
    let doubled = run(settings(), 100, late_bowl(0)).1.into_iter().flat_map(|it| [it.clone(), it]);
    assert_eq!(points, doubled.collect::<Vec<_>>());
    assert_eq!((tuner.ticks(), tuner.skipped()), (200, 100));
}

#[test]
fn a_delay_is_found_through_failures_and_move_limits() {
    let (mut random, mut read) = (uniforms(2), late_bowl(3));
    let knobs = [Knob::new("a", -1.0, 1.0).max_move(0.1), Knob::new("b", 0.0, 1e4)];
    let (tuner, _) = run(Settings::new(knobs), 2000, |it| read(it).filter(|_| random.draw() > 0.1));
    assert_eq!(tuner.diagnosis().delay, 3);
    assert!(bowl(&tuner.estimate()) < 1e-3);
}

#[test]
fn refused_and_repeated_answers_change_nothing() {
    let (mut tuner, _) =
        run(Settings { method: Method::OnePoint, step: Some(1e9), ..settings() }, 4, late_bowl(0));
    let before = serde_json::to_string(&tuner).unwrap();
    assert!(matches!(tuner.tell(5, f64::NAN), Err(Error::NotFinite(_))));
    assert!(matches!(tuner.tell(5, f64::NEG_INFINITY), Err(Error::NotFinite(_))));
    assert!(matches!(tuner.tell(5, f64::MAX), Err(Error::TooLarge { .. })));
    assert!(matches!(tuner.tell(6, 1.0), Err(Error::UnknownId { id: 6, open: 5 })));
    assert!(matches!(tuner.skip(0), Err(Error::UnknownId { .. })));
    tuner.tell(4, 1.0).unwrap();
    assert_eq!(serde_json::to_string(&tuner).unwrap(), before);
}

#[test]
fn bad_settings_are_named() {
    let knob = || Knob::new("a", 0.0, 1.0);
    for (settings, culprit) in [
        (Settings::new([]), "knob"),
        (Settings::new([knob(), knob()]), "a"),
        (Settings::new([knob().log()]), "a.low"),
        (Settings::new([knob().resolution(2.0)]), "a.resolution"),
        (Settings::new([knob().max_move(1e-20)]), "a.max-move"),
        (Settings::new([knob().resolution(0.5).max_move(0.1)]), "a.max-move"),
        (Settings { step: Some(0.1), ..settings() }, "step"),
        (Settings { method: Method::Bongd, probe: Some(0.7), ..settings() }, "probe"),
        (Settings { delay: Some(1001), ..settings() }, "delay"),
        (Settings { keep: Some(10), ..settings() }, "keep"),
    ] {
        let Err(Error::Setting(error)) = Tuner::new(settings) else { panic!("{culprit} passed") };
        assert_eq!(error.name, culprit);
    }
}

#[test]
fn a_saved_tuner_with_mutated_digits_never_panics() {
    let mut random = uniforms(3);
    for &method in Method::ALL {
        let (tuner, _) = run(Settings { method, ..settings() }, 20, late_bowl(0));
        let json = serde_json::to_vec(&tuner).unwrap();
        let digits: Vec<usize> = (0..json.len()).filter(|&at| json[at].is_ascii_digit()).collect();
        let mut loaded = 0;
        for _ in 0..400 {
            let mut mutated = json.clone();
            let at = digits[(random.draw() * digits.len() as f64) as usize];
            mutated[at] = b"0189,-e"[(random.draw() * 7.0) as usize];
            let Ok(mut tuner) = serde_json::from_slice::<Tuner>(&mutated) else { continue };
            loaded += 1;
            for _ in 0..12 {
                let asked = tuner.ask();
                assert!(
                    asked.point[0].abs() <= 1.0
                        || tuner.settings() != &Settings { method, ..settings() }
                );
                let _ = tuner.tell(asked.id, bowl(&asked.point));
            }
        }
        assert!(loaded > 20);
    }
}
