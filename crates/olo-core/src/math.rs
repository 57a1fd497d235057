//! Special functions on any [`Real`], with the same bits on every CPU and in every batch.
//!
//! Each reduces its argument and evaluates a Chebyshev fit. [`exp`], [`ln`] and [`sin_cos`] are
//! within two units in the last place of libm's over the whole range of `f64`.

use std::f64::consts::{FRAC_2_PI, FRAC_PI_2, LN_2, LOG2_E, SQRT_2};
use std::hint::cold_path;

use crate::Real;

/// Adding this rounds a number below 2^51 to an integer, which lands in the lowest bits.
const ROUNDER: f64 = (3u64 << 51) as f64;
/// ln 2 less its nearest `f64`.
const LN_2_REST: f64 = 2.3190468138462996e-17;

/// The polynomial with these coefficients, the constant first. The even and the odd powers form
/// two chains, which halves the wait for the result.
#[inline(always)]
fn polynomial<T: Real, const N: usize>(x: T, coefficients: &[f64; N]) -> T {
    let square = x * x;
    let (mut high, mut low) = (x.splat(coefficients[N - 1]), x.splat(coefficients[N - 2]));
    for pair in 1..N / 2 {
        high = high.mul_add(square, coefficients[N - 1 - 2 * pair]);
        low = low.mul_add(square, coefficients[N - 2 - 2 * pair]);
    }
    if N % 2 == 1 {
        low.mul_add(x, high.mul_add(square, coefficients[0]))
    } else {
        high.mul_add(x, low)
    }
}

#[inline(always)]
fn nearest_integer<T: Real>(x: T) -> T {
    (x + ROUNDER) - ROUNDER
}

/// e to the power `x`.
#[inline(always)]
pub fn exp<T: Real>(x: T) -> T {
    #[rustfmt::skip]
    const SERIES: [f64; 12] = [
        1.0, 1.0, 0.5000000000000001, 0.16666666666666669, 0.04166666666662413, 0.008333333333330062,
        0.0013888888917213717, 0.00019841269863053618, 2.4801521295954376e-05, 2.7557268459997064e-06,
        2.7620088445409746e-07, 2.510038549551032e-08,
    ];
    const BIASED: f64 = ROUNDER + 1023.0;

    let extreme = T::any(x.abs().above(700.0));
    let x = if extreme { x.at_least(-750.0).at_most(720.0) } else { x };
    let biased_power = x.mul_add(LOG2_E, BIASED);
    let power = biased_power - BIASED;
    let fraction = polynomial(power.mul_add(-LN_2_REST, power.mul_add(-LN_2, x)), &SERIES);
    if !extreme {
        return fraction * biased_power.low_bits_as_exponent();
    }
    // 2^power is not an f64, but its two halves are. For the other lanes both ways are exact.
    let biased_half = power.mul_add(0.5, BIASED);
    let biased_rest = biased_power - (biased_half - BIASED);
    fraction * biased_half.low_bits_as_exponent() * biased_rest.low_bits_as_exponent()
}

/// The natural logarithm.
#[inline(always)]
pub fn ln<T: Real>(x: T) -> T {
    /// (2 atanh(s) - 2 s) / s^3, in powers of s^2.
    #[rustfmt::skip]
    const SERIES: [f64; 7] = [
        0.666666666666667, 0.39999999999899444, 0.2857142862600327, 0.22222211130259878,
        0.18182889455674947, 0.15331710618210773, 0.14616585424888623,
    ];

    let (mantissa, exponent) = x.mantissa_and_exponent();
    let halve = mantissa.above(SQRT_2);
    let excess = T::select(halve, mantissa * 0.5, mantissa) - 1.0;
    let exponent = T::select(halve, exponent + 1.0, exponent);
    // ln(1 + excess) = 2 atanh(s), and 2 s = excess - s excess.
    let s = excess / (excess + 2.0);
    let fraction = s.mul_add((s * s).mul_add(polynomial(s * s, &SERIES), -excess), excess);
    let result = exponent.mul_add(LN_2, exponent.mul_add(LN_2_REST, fraction));
    patch(result, !(x.above(f64::MIN_POSITIVE) & x.below(f64::INFINITY)), x, libm::log)
}

/// ln(1 + x), accurate for small `x` too.
#[inline(always)]
pub fn ln_1p<T: Real>(x: T) -> T {
    let sum = x + 1.0;
    // The derivative times what the addition lost.
    let correction = (x - (sum - 1.0)) / sum;
    ln(sum) + T::select(correction.finite(), correction, x.splat(0.0))
}

/// The sine and the cosine.
#[inline(always)]
pub fn sin_cos<T: Real>(x: T) -> (T, T) {
    let (sine, cosine) = sin_cos_of_moderate(x);
    let huge = x.abs().above(1e9);
    (patch(sine, huge, x, libm::sin), patch(cosine, huge, x, libm::cos))
}

/// [`sin_cos`] for an angle of at most 1e9. It has no branch, so a loop over plain `f64` vectorises.
#[inline(always)]
pub fn sin_cos_of_moderate<T: Real>(x: T) -> (T, T) {
    /// (sin r - r) / r^3 and cos r, in powers of r^2.
    #[rustfmt::skip]
    const SINE: [f64; 6] = [
        -0.16666666666666666, 0.008333333333330925, -0.00019841269836722418, 2.755731608381636e-06,
        -2.5051127944014188e-08, 1.5917848524808262e-10,
    ];
    #[rustfmt::skip]
    const COSINE: [f64; 8] = [
        1.0, -0.5, 0.04166666666666664, -0.0013888888888880693, 2.4801587293630193e-05,
        -2.7557315544387844e-07, 2.087588326175103e-09, -1.1367793938832811e-11,
    ];
    /// pi/2 less its nearest `f64`, in two parts.
    const REST: [f64; 2] = [6.123233995736766e-17, -1.4973849048591698e-33];

    let quarters = nearest_integer(x * FRAC_2_PI);
    let r = quarters.mul_add(-REST[1], quarters.mul_add(-REST[0], quarters.mul_add(-FRAC_PI_2, x)));
    let square = r * r;
    let sine = (r * square).mul_add(polynomial(square, &SINE), r);
    let cosine = polynomial(square, &COSINE);

    let quadrant = nearest_integer(quarters * 0.25).mul_add(-4.0, quarters);
    let swap = quadrant.abs().equals(1.0);
    let (sine, cosine) = (T::select(swap, cosine, sine), T::select(swap, sine, cosine));
    (
        T::select(quadrant.below(0.0) | quadrant.above(1.5), -sine, sine),
        T::select(quadrant.above(0.5) | quadrant.below(-1.5), -cosine, cosine),
    )
}

/// 1 / (1 + exp(-x)).
#[inline(always)]
pub fn sigmoid<T: Real>(x: T) -> T {
    let small = exp(-x.abs());
    T::select(x.below(0.0), small, x.splat(1.0)) / (small + 1.0)
}

/// P(Z > |x|) for a standard normal Z, given `bell` = exp(-x^2 / 2), which callers tend to have.
#[inline(always)]
pub fn normal_tail<T: Real>(x: T, bell: T) -> T {
    /// The tail over `bell h`, in powers of 1 - 10 h, where h = 1 / (|x| + 5).
    #[rustfmt::skip]
    const SERIES: [f64; 22] = [
        0.769193049750063, -0.6653825028900567, 0.49530561596997413, -0.3135331566712971,
        0.1650203661705007, -0.06911863870647982, 0.020795066797569855, -0.002993376769094473,
        -0.0007978693748911934, 0.000544899062695852, -5.937586616736071e-05, -4.9762853165030135e-05,
        1.668170360977268e-05, 3.981182741532577e-06, -2.7703209441469523e-06, -3.374965203524632e-07,
        4.3443907263764586e-07, 4.375841598285575e-08, -6.667529339227571e-08, -1.0618274174239376e-08,
        7.630410417873182e-09, 2.224938767716443e-09,
    ];

    let h = (x.abs() + 5.0).recip();
    bell * h * polynomial(h.mul_add(-10.0, 1.0), &SERIES)
}

/// P(Z <= x) for a standard normal Z. The relative error is about `1e-16 (4 + x^2)`.
#[inline(always)]
pub fn normal_cdf<T: Real>(x: T) -> T {
    let tail = normal_tail(x, exp(x * x * -0.5));
    T::select(x.above(0.0), -tail + 1.0, tail)
}

/// `result`, but with `exact(x)` in the lanes that are `unusual`.
#[inline(always)]
fn patch<T: Real>(result: T, unusual: T::Mask, x: T, exact: fn(f64) -> f64) -> T {
    #[inline(never)]
    fn each_lane<T: Real>(x: T, exact: fn(f64) -> f64) -> T {
        x.map_lanes(exact)
    }

    if T::any(unusual) {
        cold_path();
        return T::select(unusual, each_lane(x, exact), result);
    }
    result
}
