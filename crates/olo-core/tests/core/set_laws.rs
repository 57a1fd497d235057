//! What must be true of every set.

use olo_core::random::{Batch, Normals, Purpose};
use olo_core::set::Set;
use olo_core::vector::{distance, dot, norm};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub struct Points(Normals);

impl Points {
    pub fn new(seed: u64) -> Self {
        Self(Normals::new(Batch::trial(seed, 0), Purpose::Sampling))
    }

    pub fn draw(&mut self, dimension: usize, scale: f64) -> Vec<f64> {
        (0..dimension).map(|_| scale * self.0.draw()).collect()
    }
}

pub fn minus(a: &[f64], b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a - b).collect()
}

pub fn projected(set: &impl Set, x: &[f64]) -> Vec<f64> {
    let mut x = x.to_vec();
    set.project(&mut x).unwrap();
    x
}

/// `violation` says by how much, relatively, a point breaks the set's definition.
pub fn assert_laws<S>(set: &S, dimension: usize, violation: impl Fn(&[f64]) -> f64)
where
    S: Set + Serialize + DeserializeOwned + PartialEq + std::fmt::Debug,
{
    assert_eq!(&serde_json::from_str::<S>(&serde_json::to_string(set).unwrap()).unwrap(), set);
    let center = set.center().map_or(vec![0.0; dimension], <[f64]>::to_vec);
    assert!(set.contains(&center) && violation(&center) < 1e-14, "{set:?}");
    let size = set.radius(dimension).unwrap_or(1.0).max(norm(&center[..]));
    let mut points = Points::new(dimension as u64);
    let mut feasible = vec![center.clone()];
    for scale in [1e-300, 0.1 * size, size, 10.0 * size, 1e17, 1e300].repeat(6) {
        let x = points.draw(dimension, scale);
        let p = projected(set, &x);
        assert!(violation(&p) < 1e-13 && set.contains(&p), "{set:?}: {x:?} to {p:?}");
        let slack = 1e-13 * size.max(norm(&p[..]));
        assert!(distance(&p, &center) <= set.radius(dimension).unwrap_or(f64::MAX) + slack);
        // The variational inequality: no feasible point is further along x - p than p is.
        let outward = minus(&x, &p);
        let length = norm(&outward[..]);
        for other in feasible.iter().filter(|_| length > 1e-3 * norm(&p[..])) {
            let unit: Vec<f64> = outward.iter().map(|v| v / length).collect();
            let gain = dot(&unit[..], &minus(other, &p)[..]);
            assert!(gain <= 1e3 * slack + 1e-12 * distance(other, &p), "{set:?}: {x:?} to {p:?}");
        }
        feasible.push(p);

        for share in [0.3, 1.0] {
            let margin = share * set.inradius(dimension).min(size);
            let (mut inner, mut direction) = (x.clone(), points.draw(dimension, 1.0));
            set.pull_inside(&mut inner, margin);
            set.flatten(&mut direction);
            let length = norm(&direction[..]);
            assert_eq!(length == 0.0, set.hull_dimension(dimension) == 0);
            for step in [margin, -margin].map(|margin| margin / length.max(1e-9)) {
                let probe: Vec<f64> =
                    inner.iter().zip(&direction).map(|(x, v)| x + step * v).collect();
                assert!(violation(&probe) < 1e-13, "{set:?}: {probe:?}");
            }
        }
    }
    for bad in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY] {
        for margin in [0.0, 0.01] {
            let mut x = points.draw(dimension, 1.0);
            x[dimension / 2] = bad;
            assert!(!set.contains(&x));
            set.pull_inside(&mut x, margin);
            assert!(x.iter().any(|x| !x.is_finite()), "{set:?}");
        }
    }
}

/// Where a falling function crosses zero, by bisection.
pub fn root(mut low: f64, mut high: f64, function: impl Fn(f64) -> f64) -> f64 {
    for _ in 0..120 {
        let middle = low.midpoint(high);
        if function(middle) > 0.0 { low = middle } else { high = middle }
    }
    high
}
