use olo_core::random::{Batch, Normals, Purpose};
use olo_core::{Real, vector};

#[test]
fn sums_are_right_at_every_length_and_scale() {
    for length in 1..200 {
        let v: Vec<f64> = (1..=length).map(f64::from).collect();
        assert_eq!(
            vector::squared_norm(&v[..]),
            f64::from(length * (length + 1) * (2 * length + 1) / 6)
        );
    }
    for scale in [2f64.powi(-1000) / 2f64.powi(70), 2f64.powi(-600), 1.0, 2f64.powi(1000)] {
        assert_eq!(vector::norm(&[3.0 * scale, -4.0 * scale][..]), 5.0 * scale);
    }
}

/// One sum, two sums, and the doubled point that their sweep writes.
fn swept<T: Real>(batch: Batch<T>, length: usize) -> Vec<T> {
    let mut v = vec![batch.zero(); length];
    Normals::new(batch, Purpose::Sampling).fill(&mut v);
    let mut out = v.clone();
    let sums = vector::sweep(batch.zero(), &v[..], Some(&mut out), |[a, b], v, old| {
        ([a + v, v.mul_add(old, b)], old + v)
    });
    assert!(v.iter().zip(&out).all(|(&v, &out)| !T::any(!out.equals(v + v))));
    [vector::squared_norm(&v[..])].into_iter().chain(sums).collect()
}

#[test]
fn a_sum_has_the_same_bits_alone_and_in_a_batch() {
    fn check<T: Real>(zero: T) {
        for length in (1..40).chain(120..165) {
            let together = swept(Batch::new(zero, 3, 0), length);
            let last: Vec<f64> = together.iter().map(|sum| sum.lane(T::LANES - 1)).collect();
            assert_eq!(last, swept(Batch::trial(3, T::LANES as u64 - 1), length), "{length}");
            assert!((last[0] - last[2]).abs() < 1e-14 * last[0], "{length}");
        }
    }
    crate::on_every_width!(check);
}
