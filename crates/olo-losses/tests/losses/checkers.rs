//! The checkers find what is wrong, and nothing else.

use olo_core::Constants;
use olo_core::set::{AnySet, Ball};
use olo_losses::check::{Checker, Finding, Property, Witness};
use olo_losses::{Cone, Cosine, LogL1, Loss, MixedPower, PseudoHuber, Quartic, Star, Terraces};

use crate::{assert_close, ball};

fn failure(loss: &impl Loss, property: Property) -> Option<Witness> {
    match Checker::of_loss(loss, &ball(4.0), 3).unwrap().estimate(property).unwrap() {
        Finding::Fails(witness) => Some(witness),
        Finding::Estimate(_) => None,
    }
}

#[test]
fn a_witness_of_a_wrong_angle_is_real() {
    for property in [Property::PseudoConvexity, Property::AcuteAngle, Property::QuasarConvexity] {
        let z = failure(&Cosine::default(), property).unwrap().point;
        let gradient = Cosine::default().gradient(&z).unwrap();
        assert!(olo_core::vector::dot(&gradient[..], &z[..]) < 0.0);
        assert_eq!(failure(&Quartic {}, property), None);
    }
}

#[test]
fn kinks_and_cusps_are_told_from_sharp_bends() {
    assert!(failure(&Cone {}, Property::Smoothness).is_some());
    assert!(failure(&LogL1 {}, Property::Smoothness).is_some());
    assert!(failure(&MixedPower {}, Property::Smoothness).is_some());
    assert_eq!(failure(&PseudoHuber { width: 1e-8 }, Property::Smoothness), None);
    assert_eq!(failure(&Quartic {}, Property::Smoothness), None);
}

#[test]
fn star_convexity_is_told_from_convexity_and_from_an_acute_angle() {
    let star_convex = Constants { quasar_convexity: Some(1.0), ..Constants::default() };
    let (star, terraces) = (Star {}, Terraces::default());
    assert_eq!(Checker::of_loss(&star, &ball(4.0), 2).unwrap().refute(&star_convex), Ok(None));
    let [a, b, middle] = [[2.1, 1.9], [1.9, 2.1], [2.0, 2.0]].map(|z| star.value(&z).unwrap());
    assert!(middle > (a + b) / 2.0);
    let witness = Checker::of_loss(&terraces, &ball(4.0), 2).unwrap().refute(&star_convex);
    assert_eq!(witness.unwrap().unwrap().property, Property::QuasarConvexity);
}

#[test]
fn each_constant_is_refuted_when_it_is_one_per_cent_too_good() {
    let truth = Quartic {}.constants(4, 2.0);
    for (property, value) in Property::stated_in(&truth) {
        let lower_bound = matches!(property, Property::AcuteAngle | Property::QuasarConvexity);
        let mut stated = truth;
        stated
            .set(property.constant().unwrap(), Some(value * if lower_bound { 1.01 } else { 0.99 }));
        let witness =
            Checker::of_loss(&Quartic {}, &ball(2.0), 4).unwrap().refute(&stated).unwrap();
        assert_eq!(witness.map(|witness| witness.property), Some(property));
    }
}

#[test]
fn a_slightly_wrong_gradient_is_found_in_a_closure() {
    for (factor, is_wrong) in [(3.0, false), (3.003, true)] {
        let function = |x: &[f64], gradient: &mut [f64]| {
            gradient.copy_from_slice(&[x[0].cos(), factor * x[1] * x[1]]);
            x[0].sin() + x[1].powi(3)
        };
        let finding = Checker::new(function, &ball(1.0), 2).unwrap().estimate(Property::Gradient);
        assert_eq!(matches!(finding, Ok(Finding::Fails(_))), is_wrong, "{finding:?}");
    }
}

#[test]
fn rounding_makes_no_witness() {
    // A carelessly written well, far from the origin and on top of a large constant.
    let center = [1e4, -3e3];
    let function = |x: &[f64], gradient: &mut [f64]| {
        let bell = (-((x[0] - center[0]).powi(2) + (x[1] - center[1]).powi(2)) / 2.0).exp();
        (0..2).for_each(|i| gradient[i] = bell * x[i] - bell * center[i]);
        1000.0 - bell
    };
    let truth = Constants { value_bound: None, ..olo_losses::Well {}.constants(2, 3.0) };
    for seed in 0..10 {
        let set = AnySet::Ball(Ball::about(&center, 3.0).unwrap());
        let checker = Checker::new(function, &set, 2).unwrap().with_minimiser(&center).unwrap();
        let mut checker = checker.with_seed(seed).with_samples(1000);
        assert_eq!(checker.refute(&truth), Ok(None));
        assert!(checker.estimate(Property::Gradient).unwrap().estimate().is_some());
    }
}

#[test]
fn nor_does_a_gradient_that_underflows() {
    let well = olo_losses::Well {};
    for seed in 0..4 {
        let mut checker = Checker::of_loss(&well, &ball(200.0), 12).unwrap().with_seed(seed);
        assert_close(
            checker.estimate(Property::AcuteAngle).unwrap().estimate().unwrap(),
            1.0,
            1e-9,
        );
    }
}

#[test]
fn a_wrong_minimiser_and_missing_facts_are_reported() {
    let bowl = |x: &[f64], gradient: &mut [f64]| {
        gradient[0] = 2.0 * x[0];
        x[0] * x[0]
    };
    let mut checker = Checker::new(bowl, &ball(1.0), 1).unwrap();
    assert_eq!(checker.estimate(Property::AcuteAngle).unwrap_err().name, "minimiser");
    let witness = checker.with_minimiser(&[0.01]).unwrap().refute(&Constants::default());
    let witness = witness.unwrap().unwrap();
    assert!(witness.property == Property::Minimum && witness.point[0].abs() < 0.01, "{witness}");

    let mut broken = Checker::new(|_, _| f64::NAN, &ball(1.0), 1).unwrap();
    assert_eq!(broken.estimate(Property::ValueBound).unwrap_err().name, "loss");
    let mut pinned = Checker::of_loss(&Cone {}, &ball(0.0), 2).unwrap();
    assert_eq!(pinned.refute(&Cone {}.constants(2, 0.0)), Ok(None));
}
