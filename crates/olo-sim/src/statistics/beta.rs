//! Quantiles of the beta law, which give Student's and Clopper and Pearson's intervals.
//!
//! Verdicts need them at risks of 1e-6 and less, where puruspe 0.4 and statrs 0.19 go wrong.

use libm::{exp, lgamma, log, log1p};

/// The largest `x` with `P(X <= x) < level`, by bisection on its bits.
pub fn quantile(level: f64, a: f64, b: f64) -> f64 {
    let (mut low, mut high) = (0u64, 1f64.to_bits());
    while high - low > 1 {
        let middle = low.midpoint(high);
        if distribution(f64::from_bits(middle), a, b) < level {
            low = middle
        } else {
            high = middle
        }
    }
    f64::from_bits(low)
}

/// The regularised incomplete beta function, from the side on which its continued fraction converges.
fn distribution(x: f64, a: f64, b: f64) -> f64 {
    let front = exp(lgamma(a + b) - lgamma(a) - lgamma(b) + a * log(x) + b * log1p(-x));
    if x < (a + 1.0) / (a + b + 2.0) {
        front / (a * continued_fraction(x, a, b))
    } else {
        1.0 - front / (b * continued_fraction(1.0 - x, b, a))
    }
}

/// `1 + d_1 / (1 + d_2 / (1 + ...))` of DLMF 8.17.22, by Lentz's method.
fn continued_fraction(x: f64, a: f64, b: f64) -> f64 {
    let off_zero = |value: f64| if value == 0.0 { 1e-300 } else { value };
    let (mut value, mut upper, mut lower) = (1.0, 1.0, 0.0);
    for term in 1..100_000 {
        let (n, m) = (f64::from(term), f64::from(term / 2));
        let factor = if term % 2 == 0 { m * (b - m) } else { -(a + m) * (a + b + m) };
        let d = factor * x / ((a + n - 1.0) * (a + n));
        (upper, lower) = (off_zero(1.0 + d / upper), 1.0 / off_zero(1.0 + d * lower));
        value *= upper * lower;
        if term % 2 == 1 && (upper * lower - 1.0).abs() < 1e-15 {
            break;
        }
    }
    value
}
