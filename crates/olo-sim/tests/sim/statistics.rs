use olo_sim::statistics::*;

fn assert_close(got: f64, want: f64, tolerance: f64) {
    assert!((got / want - 1.0).abs() <= tolerance, "{got} against {want}");
}

#[test]
fn moments_merge_at_any_offset_and_scale() {
    for (offset, scale) in [(1e9, 1.0), (0.0, 1e-200), (0.0, 1e300)] {
        let values = [1.0, 2.0, 6.0].map(|value| offset + scale * value);
        let mut merged = Moments::default();
        [&values[..1], &[], &values[1..]]
            .into_iter()
            .for_each(|part| merged.merge(&Moments::of(part)));
        for moments in [merged, Moments::of(&values)] {
            assert_close(moments.mean().unwrap(), offset + 3.0 * scale, 1e-15);
            assert_close(moments.deviation().unwrap(), 7f64.sqrt() * scale, 1e-14);
        }
    }
    assert_eq!(Moments::of(&[0.1; 77]).interval(0.05), Interval::around(0.1, 0.0));
}

/// The references are SciPy's.
#[test]
fn intervals_match_the_references() {
    for (freedom, risk, quantile) in [
        (1, 0.05, 12.7062047),
        (2, 1e-06, 999.99925),
        (9, 0.05, 2.26215716),
        (31, 1e-07, 6.89140028),
        (999, 0.001, 3.30029244),
        (4999, 1e-09, 6.12113896),
    ] {
        assert_close(student_quantile(freedom, risk), quantile, 1e-6);
    }
    assert_close(student_quantile(100_000_000, 0.05), 1.959964, 1e-6);
    for (hits, trials, risk, low, high) in [
        (0, 400, 1e-05, 0.0, 0.030054293385716715),
        (3, 10, 0.05, 0.06673951117773447, 0.6524528500599973),
        (250, 5000, 1e-06, 0.036281263839143936, 0.0666711982453556),
        (0, 1000000, 0.001, 0.0, 7.6008735727561715e-06),
        (50000, 1000000, 1e-06, 0.04894071906530816, 0.05107394772672283),
    ] {
        let interval = proportion_interval(hits, trials, risk);
        assert!((interval.low - low).abs() <= 1e-5 * low, "{interval:?}");
        assert_close(interval.high, high, 1e-5);
    }
}

#[test]
fn quantiles_and_slopes_are_those_worked_by_hand() {
    let sorted: Vec<f64> = (1..=20).map(f64::from).collect();
    assert_eq!(
        [0.0, 0.05, 0.5, 0.95, 1.0].map(|level| quantile(&sorted, level).unwrap()),
        [1.0, 1.0, 10.0, 19.0, 20.0]
    );

    let fit = LogLogFit::new(&[1.0, 4.0, 100.0]).unwrap();
    assert_close(fit.slope(&[3.0, 6.0, 30.0]).unwrap(), 0.5, 1e-14);
    assert_eq!((fit.slope(&[3.0, 0.0, 30.0]), LogLogFit::new(&[2.0, 2.0])), (None, None));
    // Each trial is off by a factor of its own, which leaves no doubt about the slope.
    let paired = fit.slope_of_means(&[&[1.0, 5.0], &[2.0, 10.0], &[10.0, 50.0]]).unwrap();
    assert!(paired.standard_error().unwrap() < 1e-15);
}
