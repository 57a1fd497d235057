use olo_core::set::{HalfSpace, L1Ball, Set, Simplex};
use olo_core::vector::{distance, dot, norm};

use crate::set_laws::{Points, assert_laws, projected, root};
use crate::sets::assert_projects;

const HUGE: f64 = 1.7e308;

#[test]
fn a_simplex_projects_at_any_scale() {
    let simplex = Simplex::new(3).unwrap();
    assert_projects(&simplex, &[0.9, -0.3, 0.6], &[0.65, 0.0, 0.35]);
    assert_projects(&simplex, &[0.1, 0.1, -0.2], &[13.0 / 30.0, 13.0 / 30.0, 2.0 / 15.0]);
    assert_projects(&simplex, &[0.5, -0.5, 1.0], &[0.25, 0.0, 0.75]);
    assert_projects(&simplex, &[4e17, 4e17, 0.0], &[0.5, 0.5, 0.0]);
    assert_projects(&simplex, &[-4e17, -4e17, -8e17], &[0.5, 0.5, 0.0]);
    assert_projects(&simplex, &[HUGE, -HUGE, HUGE], &[0.5, 0.0, 0.5]);
    assert_projects(&simplex, &[1e15 + 0.5, 1e15, 0.0], &[0.75, 0.25, 0.0]);
    let capped = Simplex::capped(4, 0.4).unwrap();
    assert_projects(&capped, &[0.9, 0.9, 0.1, 0.0], &[0.4, 0.4, 0.15, 0.05]);
    assert_projects(&capped, &[HUGE, 4e17, 0.1, 0.0], &[0.4, 0.4, 0.15, 0.05]);
    assert_projects(&capped, &[1.0, -4e17, -4e17, -HUGE], &[0.4, 0.3, 0.3, 0.0]);
    assert!(Simplex::new(10).unwrap().contains(&[0.1; 10]));
    assert!(!simplex.contains(&[0.5, 0.5, 1e-9]) && !simplex.contains(&[0.5, 0.5]));
    assert!(!simplex.contains(&[1.1, -0.1, 0.0]) && !capped.contains(&[0.5, 0.5, 0.0, 0.0]));
}

#[test]
fn a_simplex_knows_its_size() {
    for (dimension, cap, radius, inradius, hull) in [
        (1, 1.0, 0.0, 0.0, 0),
        (2, 7.0, 0.5f64.sqrt(), 0.5f64.sqrt(), 1),
        (3, 1.0, (2f64 / 3.0).sqrt(), (1f64 / 6.0).sqrt(), 2),
        (4, 0.4, 0.11f64.sqrt(), 0.03f64.sqrt(), 3),
        (49, 1.0 / 49.0, 0.0, 0.0, 0),
    ] {
        let set = Simplex::capped(dimension, cap).unwrap();
        assert!((set.radius(dimension).unwrap() - radius).abs() < 1e-15, "{set:?}");
        assert!((set.inradius(dimension) - inradius).abs() < 1e-15, "{set:?}");
        assert_eq!(set.hull_dimension(dimension), hull);
    }
}

#[test]
fn an_l1_ball_projects_at_any_scale() {
    let ball = |radius| L1Ball::new(radius).unwrap();
    assert_projects(&ball(0.0), &[3.0, -3.0, 1.0], &[0.0; 3]);
    assert_eq!(projected(&ball(1.0), &[0.2, -0.1]), [0.2, -0.1]);
    for unit in [1e-310, 1e-170, 1.0, 1e170, 5e307] {
        assert_projects(&ball(2.0 * unit), &[3.0 * unit, -3.0 * unit, unit], &[unit, -unit, 0.0]);
        assert_projects(&ball(2.0 * unit), &[HUGE, -HUGE, 1e-300], &[unit, -unit, 0.0]);
    }
}

#[test]
fn a_half_space_projects_at_any_scale() {
    for length in [1e-320, 1.0, 1e300].map(|x: f64| libm::scalbn(1.0, libm::ilogb(x))) {
        let set = HalfSpace::new(&[3.0 * length, 4.0 * length], 25.0 * length).unwrap();
        assert_projects(&set, &[10.0, 5.0], &[7.0, 1.0]);
        assert_projects(&set, &[3e17, 4e17], &[3.0, 4.0]);
        assert_eq!(projected(&set, &[-HUGE, 1e-300]), [-HUGE, 1e-300]);
    }
    let set = HalfSpace::new(&[1.0, 1.0], -1e-300).unwrap();
    assert_projects(&set, &[HUGE, HUGE], &[-5e-301, -5e-301]);
    assert_eq!(set.center(), Some(&[-5e-301; 2][..]));
}

#[test]
fn projections_agree_with_bisection() {
    let mut points = Points::new(1);
    for case in 0..3000 {
        let dimension = 1 + case % if case < 2500 { 23 } else { 167 };
        let mut x = points.draw(dimension, [0.05, 0.3, 3.0][case % 3]);
        if case % 4 == 0 {
            x.iter_mut().for_each(|x| *x = (*x * 10.0).round() / 10.0);
        }
        let cap = [1.0, 0.5, 0.4, 0.2, 0.1][case % 5];
        let cap = f64::max(cap, 1.0 / dimension as f64);
        let shares = |level: f64| x.iter().map(move |x| (x - level).clamp(0.0, cap));
        let level = root(-99.0, 99.0, |level| shares(level).sum::<f64>() - 1.0);
        let got = projected(&Simplex::capped(dimension, cap).unwrap(), &x);
        assert!(distance(&got, &Vec::from_iter(shares(level))) < 1e-13, "{x:?}, {cap}");

        let shares = |level: f64| x.iter().map(move |x| (x.abs() - level).max(0.0).copysign(*x));
        let level = root(0.0, 99.0, |level| shares(level).map(f64::abs).sum::<f64>() - cap);
        let got = projected(&L1Ball::new(cap).unwrap(), &x);
        assert!(distance(&got, &Vec::from_iter(shares(level))) < 1e-13, "{x:?}, {cap}");
    }
}

#[test]
fn polytopes_obey_the_laws_of_sets() {
    for dimension in [1, 2, 3, 10, 41, 141] {
        for cap in [1.0, 1.0 + 1e-9, 1.5, 2.0, 99.0].map(|share| share / dimension as f64) {
            assert_laws(&Simplex::capped(dimension, cap).unwrap(), dimension, |x| {
                let sum = (x.iter().sum::<f64>() - 1.0).abs();
                x.iter().fold(sum, |worst, x| worst.max(-x).max(x - cap))
            });
        }
        for radius in [0.0, 1e-200, 2.0, 1e200] {
            assert_laws(&L1Ball::new(radius).unwrap(), dimension, |x| {
                (x.iter().map(|x| x.abs()).sum::<f64>() - radius) / radius.max(f64::MIN_POSITIVE)
            });
        }
        let normal = Points::new(0).draw(dimension, 1.0);
        for offset in [-1e9, -1.0, 0.0, 3.0] {
            assert_laws(&HalfSpace::new(&normal, offset).unwrap(), dimension, |x| {
                (dot(&normal[..], x) - offset) / norm(x).max(1.0)
            });
        }
    }
}

#[test]
fn many_small_coordinates_still_add_up() {
    let mut x = vec![0.3; 200_000];
    x[0] = 1.2;
    let (simplex, ball) = (Simplex::new(x.len()).unwrap(), L1Ball::new(1.0).unwrap());
    let (weights, sparse) = (projected(&simplex, &x), projected(&ball, &x));
    assert!(simplex.contains(&weights) && ball.contains(&sparse));
    assert!((weights[1] / 5e-7 - 1.0).abs() < 1e-14 && weights == sparse);
}

#[test]
fn bad_polytopes_are_named() {
    let message = Simplex::capped(4, 0.2).unwrap_err().to_string();
    assert_eq!(
        message,
        "`cap` must be at least 1/4 for the coordinates to add up to 1, but is 0.2"
    );
    assert_eq!(Simplex::capped(4, f64::NAN).unwrap_err().name, "cap");
    assert_eq!(Simplex::new(0).unwrap_err().name, "dimension");
    assert_eq!(HalfSpace::new(&[0.0, 0.0], 1.0).unwrap_err().name, "normal");
    assert_eq!(HalfSpace::new(&[1e-300], 1e300).unwrap_err().name, "offset");
    assert!(serde_json::from_str::<Simplex>(r#"{"dimension": 99999999999999, "cap": 1}"#).is_err());
    assert!(serde_json::from_str::<L1Ball>(r#"{"radius": -1}"#).is_err());
    assert!(serde_json::from_str::<HalfSpace>(r#"{"normal": [], "offset": 1}"#).is_err());
}
