use olo_core::random::{Batch, Purpose, Uniforms};
use olo_core::{Real, math, vector};

const SPECIAL: [f64; 14] = [
    0.0,
    -0.0,
    1.0,
    -1.0,
    5e-324,
    1e-310,
    709.7,
    710.0,
    -745.0,
    -746.0,
    1e22,
    f64::MAX,
    f64::INFINITY,
    f64::NAN,
];

/// The special values and their negatives, then random ones of every size from 1e-12 to 1e12.
fn arguments() -> Vec<f64> {
    let mut uniforms = Uniforms::new(Batch::trial(1, 0), Purpose::Sampling);
    let random = (0..60_000).map(|i| {
        let size = [3.0, 750.0, 10f64.powf(24.0 * uniforms.draw() - 12.0)][i % 3];
        size * (2.0 * uniforms.draw() - 1.0)
    });
    SPECIAL.into_iter().flat_map(|x| [x, -x]).chain(random).collect()
}

fn assert_within_two_ulps(ours: fn(f64) -> f64, reference: fn(f64) -> f64) {
    for x in arguments() {
        let (ours, reference) = (ours(x), reference(x));
        let ulp = reference.abs().next_up() - reference.abs();
        let agree = ours == reference
            || (ours - reference).abs() <= 2.0 * ulp
            || ours.is_nan() && reference.is_nan();
        assert!(agree, "at {x:e}: {ours:e} against {reference:e}");
    }
}

#[test]
fn elementary_functions_agree_with_libm() {
    assert_within_two_ulps(math::exp, libm::exp);
    assert_within_two_ulps(math::ln, libm::log);
    assert_within_two_ulps(math::ln_1p, libm::log1p);
    assert_within_two_ulps(|x| math::sin_cos(x).0, libm::sin);
    assert_within_two_ulps(|x| math::sin_cos(x).1, libm::cos);
}

#[test]
fn the_normal_law_is_accurate_far_into_its_tail() {
    for x in (-370..=80).map(|tenths| f64::from(tenths) / 10.0) {
        let reference = libm::erfc(-x / 2f64.sqrt()) / 2.0;
        assert!((math::normal_cdf(x) / reference - 1.0).abs() < 3e-16 * (4.0 + x * x), "{x}");
    }
    assert_eq!([math::normal_cdf(f64::NEG_INFINITY), math::normal_cdf(f64::INFINITY)], [0.0, 1.0]);
    assert_eq!([math::sigmoid(-800.0), math::sigmoid(0.0), math::sigmoid(800.0)], [0.0, 0.5, 1.0]);
}

#[test]
fn an_extreme_lane_changes_no_other() {
    fn all<T: Real>(x: T) -> [T; 5] {
        [
            math::exp(x),
            math::ln(x),
            math::sin_cos(x).0,
            math::normal_cdf(x),
            vector::norm(&[x, x][..]),
        ]
    }
    fn check<T: Real>(zero: T) {
        for row in arguments()[..640].chunks(T::LANES) {
            let mut x = zero;
            row.iter().enumerate().for_each(|(lane, &value)| x.set_lane(lane, value));
            for (lane, &value) in row.iter().enumerate() {
                for (together, alone) in all(x).map(|y| y.lane(lane)).into_iter().zip(all(value)) {
                    assert!(
                        together.to_bits() == alone.to_bits()
                            || together.is_nan() && alone.is_nan(),
                        "{value}"
                    );
                }
            }
        }
    }
    crate::on_every_width!(check);
}
