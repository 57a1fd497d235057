//! From random words to samples. There is no branch here, so loops over these functions vectorise.

use std::f32::consts::{FRAC_1_SQRT_2, LN_2};

#[inline(always)]
fn horner<const N: usize>(x: f32, coefficients: [f32; N]) -> f32 {
    let mut sum = coefficients[N - 1];
    for i in (0..N - 1).rev() {
        sum = sum.mul_add(x, coefficients[i]);
    }
    sum
}

/// The uniform u whose 39 bits are bits 31 to 1 of `high` and 8 to 1 of `low`, times 2^31.
#[inline(always)]
pub fn uniform(high: u32, low: u32) -> f32 {
    const JUST_BELOW_ONE: u32 = ((1u32 << 31) as f32).to_bits() - 1;

    let scaled = ((low & 0x1ff | 1) as i32 as f32).mul_add(1.0 / 512.0, (high >> 1) as i32 as f32);
    // Staying below one keeps the radius positive, so a direction never has length zero.
    f32::from_bits(scaled.to_bits().min(JUST_BELOW_ONE))
}

/// -2 ln u, for a [`uniform`] u.
#[inline(always)]
pub fn squared_radius(uniform: f32) -> f32 {
    const ROOT_HALF: u32 = FRAC_1_SQRT_2.to_bits();

    // u = (1 + f) 2^exponent, with 1 + f between sqrt(1/2) and sqrt(2).
    let bits = uniform.to_bits().wrapping_sub(ROOT_HALF + (31 << 23));
    let exponent = (bits as i32 >> 23) as f32;
    let f = f32::from_bits((bits & 0x7f_ffff) + ROOT_HALF) - 1.0;
    let odd = horner(f * f, [-2.0, -0.6666832, -0.3991683, -0.2983479, -0.17919606]);
    let even = horner(f * f, [0.9999996, 0.5000589, 0.33087492, 0.28964272]);
    odd.mul_add(f, even.mul_add(f * f, exponent * (-2.0 * LN_2)))
}

/// Bits 31 to 9 of `word`, as one of evenly spaced numbers between -1 and 1.
#[inline(always)]
pub fn angle(word: u32) -> f32 {
    (word as i32 >> 8 | 1) as f32 * (1.0 / (1 << 23) as f32)
}

/// The point at `radius` and at `(1 + a) pi/4` from the axis, for an [`angle`] `a`. The lowest bits
/// of `x_sign` and `y_sign` choose its quadrant.
#[inline(always)]
pub fn polar(radius: f32, a: f32, x_sign: u32, y_sign: u32) -> (f32, f32) {
    // On the unit circle it is (cosine - sine, cosine + sine) of a pi/4, over sqrt 2.
    let sine_over_a = horner(a * a, [0.5553604, -0.0570956, 0.0017606054, -2.5369052e-5]);
    let cosine = horner(a * a, [FRAC_1_SQRT_2, -0.21808888, 0.011207582, -0.00022548257]);
    let (x, y) = ((-a).mul_add(sine_over_a, cosine), a.mul_add(sine_over_a, cosine));
    (x * flip(radius, x_sign), y * flip(radius, y_sign))
}

#[inline(always)]
fn flip(x: f32, lowest_bit: u32) -> f32 {
    f32::from_bits(x.to_bits() ^ (lowest_bit << 31))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Real;

    /// The means of the squared radius and of its square, by the midpoint rule on each binade of u.
    #[inline(always)]
    fn radial_moments() -> [f64; 2] {
        let mut moments = [0.0; 2];
        for binade in 0..39 {
            let points = 1u64 << binade.min(18);
            let width = (1u64 << binade) / points;
            for point in 0..points {
                let u = (1 << binade) + point * width + width / 2;
                let radius = f64::from(
                    squared_radius(uniform((u >> 8 << 1) as u32, (u << 1) as u32)).sqrt(),
                );
                let weight = width as f64 / (1u64 << 39) as f64;
                moments[0] += weight * radius.powi(2);
                moments[1] += weight * radius.powi(4);
            }
        }
        moments
    }

    /// The means of the second and fourth power of a coordinate.
    #[inline(always)]
    fn angular_moments() -> [f64; 2] {
        const POINTS: u32 = 1 << 20;
        let mut moments = [0.0; 2];
        for point in 0..POINTS {
            let (x, y) = polar(1.0, angle(point << 12 | 1 << 11), 0, 0);
            assert!(x > 0.0 && y > 0.0);
            for coordinate in [f64::from(x), f64::from(y)] {
                moments[0] += coordinate.powi(2) / f64::from(2 * POINTS);
                moments[1] += coordinate.powi(4) / f64::from(2 * POINTS);
            }
        }
        moments
    }

    #[test]
    fn the_normal_law_has_the_stated_moments() {
        let (radial, angular) = 0.0.enter(
            #[inline(always)]
            || (radial_moments(), angular_moments()),
        );
        let variance = radial[0] * angular[0];
        let kurtosis = radial[1] * angular[1] / (variance * variance);
        assert!((variance - 1.0).abs() < 1e-7, "{variance}");
        assert!((kurtosis - 3.0).abs() < 1e-7, "{kurtosis}");
    }

    #[test]
    fn the_law_is_symmetric_reaches_far_and_avoids_zero() {
        assert!((squared_radius(uniform(0, 0)).sqrt() - 7.447).abs() < 1e-3);
        assert!(squared_radius(uniform(u32::MAX, u32::MAX)) > 0.0);
        for word in [0x7fff_fe00, 0x8000_0000, 0x1234_5600] {
            let (x, y) = polar(1.0, angle(word), 0, 0);
            assert!(x != 0.0 && y != 0.0);
            assert_eq!(polar(1.0, angle(word | 1), 1, 1), (-x, -y));
        }
    }
}
