use olo_core::set::Ellipsoid;
use olo_core::vector::{distance, norm};

use crate::set_laws::{Points, assert_laws, projected, root};
use crate::sets::assert_projects;

#[test]
fn an_ellipsoid_projects_at_any_scale() {
    // (3, 8) is on the ellipse with semi-axes 5 and 10, and the normal there is (3, 2).
    for unit in [1e-300, 1e-170, 1.0, 1e170, 1e307] {
        let set = Ellipsoid::new(&[5.0 * unit, 10.0 * unit, 0.0]).unwrap();
        let answer = [3.0 * unit, 8.0 * unit, 0.0];
        assert_projects(&set, &[6.0 * unit, 10.0 * unit, 1e308], &answer);
        assert_projects(&set, &[unit, unit, -unit], &[unit, unit, 0.0]);
        if unit < 1e200 {
            assert_projects(&set, &[1.5e308, 1e308, 0.0], &answer);
        }
    }
    let needle = Ellipsoid::new(&[1e70, 1e-70]).unwrap();
    let got = projected(&needle, &[0.6e70, 1.0]);
    assert!((got[0] / 0.6e70 - 1.0).abs() + (got[1] / 0.8e-70 - 1.0).abs() < 1e-15, "{got:?}");
}

#[test]
fn projections_agree_with_bisection() {
    let mut points = Points::new(2);
    for case in 0..1000 {
        let dimension = 1 + case % if case < 800 { 13 } else { 167 };
        let axes: Vec<f64> = points.draw(dimension, 2.0).into_iter().map(f64::exp).collect();
        let x = points.draw(dimension, [0.3, 3.0, 100.0][case % 3]);
        let w = |lambda: f64| {
            Vec::from_iter(x.iter().zip(&axes).map(|(x, a)| a * x / (a * a + lambda)))
        };
        let lambda = root(0.0, 1e9, |lambda| norm(&w(lambda)[..]) - 1.0);
        let twin: Vec<f64> = w(lambda).iter().zip(&axes).map(|(w, a)| w * a).collect();
        let got = projected(&Ellipsoid::new(&axes).unwrap(), &x);
        assert!(distance(&got, &twin) < 1e-13 * norm(&x[..]), "{x:?}, {axes:?}");
    }
}

#[test]
fn ellipsoids_obey_the_laws_of_sets() {
    let mut points = Points::new(3);
    for dimension in [1, 2, 5, 40] {
        for spread in [0.0, 1.0, 40.0] {
            let mut axes: Vec<f64> =
                points.draw(dimension, spread).into_iter().map(f64::exp).collect();
            axes[0] *= f64::from(spread != 1.0);
            assert_laws(&Ellipsoid::new(&axes).unwrap(), dimension, |x| {
                let ratios = x.iter().zip(&axes).map(|(x, a)| if *x == 0.0 { 0.0 } else { x / a });
                norm(&Vec::from_iter(ratios)[..]) - 1.0
            });
        }
    }
}

#[test]
fn bad_ellipsoids_are_named() {
    for semi_axes in [&[][..], &[1.0, -1.0], &[f64::NAN], &[1e100, 1e-100]] {
        assert_eq!(Ellipsoid::new(semi_axes).unwrap_err().name, "semi_axes");
    }
    let skewed = r#"{"center": [0, 0], "semi_axes": [1, 2], "directions": [[1, 0], [1, 0]]}"#;
    assert!(serde_json::from_str::<Ellipsoid>(skewed).is_err());
}
