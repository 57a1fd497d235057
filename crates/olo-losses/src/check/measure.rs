//! The constant that one point or one pair calls for, after every allowance for rounding.

use olo_core::vector::{Difference, distance, dot, norm};

use super::{Checker, Property};

/// The relative error allowed in a value or a gradient: room for thousands of roundings.
const ROUNDING: f64 = 1e-11;
/// The relative error allowed in a point, since a loss starts by subtracting its minimiser.
const BLUR: f64 = 4.0 * f64::EPSILON;

/// The absolute error allowed in any result, since numbers near underflow have few digits left.
const UNDERFLOW: f64 = 1e-290;

/// The loss at a point, with bounds on the errors.
struct Reading {
    value: f64,
    gradient: Vec<f64>,
    slope: f64,
    value_error: f64,
    gradient_error: f64,
    blur: f64,
}

pub struct Gauge<'c, 'a> {
    pub checker: &'c mut Checker<'a>,
    /// The usual sizes of a value and of a gradient. A small result may be the difference of such
    /// numbers, as in `1 - exp(-x^2)`, and then it has their absolute error.
    pub typical: [f64; 2],
    /// The size of the set, or 1.
    pub length: f64,
}

impl Gauge<'_, '_> {
    /// The absolute value and the norm of the gradient, if both are finite.
    pub fn sizes(&mut self, x: &[f64]) -> Option<[f64; 2]> {
        self.read(x).map(|reading| [reading.value.abs(), reading.slope])
    }

    fn read(&mut self, x: &[f64]) -> Option<Reading> {
        let mut gradient = vec![0.0; x.len()];
        let value = (self.checker.function)(x, &mut gradient);
        let slope = norm(&gradient[..]);
        let blur = BLUR * (norm(x) + self.checker.minimiser.as_deref().map_or(self.length, norm));
        let size = value.abs() + self.typical[0] + self.checker.minimum.unwrap_or(0.0).abs();
        (value.is_finite() && slope.is_finite()).then_some(Reading {
            value,
            gradient,
            slope,
            value_error: ROUNDING * size + slope * blur + UNDERFLOW,
            gradient_error: ROUNDING * (slope + self.typical[1]) + UNDERFLOW,
            blur,
        })
    }

    /// The constant that `property` needs at `x`, or between `x` and `y`, if they say anything.
    pub fn needed(&mut self, property: Property, x: &[f64], y: &[f64]) -> Option<f64> {
        if property == Property::Gradient {
            return self.gradient_error(x, y);
        }
        let here = self.read(x)?;
        let gap = here.value - self.checker.minimum.unwrap_or(f64::NAN) - here.value_error;
        let needed = match property {
            Property::ValueBound => (here.value.abs() - here.value_error).max(0.0),
            Property::LargestGap => gap.max(0.0),
            Property::Minimum => here.value + here.value_error,
            Property::GradientBound => (here.slope - here.gradient_error).max(0.0),
            Property::Smoothness => continuity(&here, &self.read(y)?, distance(x, y), 1.0),
            Property::HolderSmoothness { beta } => {
                continuity(&here, &self.read(y)?, distance(x, y), beta)
            }
            _ => about_minimiser(
                property,
                &here,
                gap,
                Difference(x, self.checker.minimiser.as_deref()?),
            )?,
        };
        (!needed.is_nan()).then_some(needed)
    }

    /// By the mean value theorem, the difference quotient is the derivative somewhere on the segment.
    /// A feature narrower than the segment can look like an error, so the error has to survive as
    /// the segment is halved again and again.
    fn gradient_error(&mut self, x: &[f64], y: &[f64]) -> Option<f64> {
        let (mut ends, mut error) = ([x.to_vec(), y.to_vec()], self.misfit(x, y)?);
        for _ in 0..12 {
            if error == 0.0 {
                break;
            }
            let middle = between(&ends[0], &ends[1]);
            let halves = [self.misfit(&ends[0], &middle)?, self.misfit(&middle, &ends[1])?];
            error = error.min(halves[0].max(halves[1]));
            ends[usize::from(halves[0] > halves[1])] = middle;
        }
        Some(error)
    }

    fn misfit(&mut self, x: &[f64], y: &[f64]) -> Option<f64> {
        let [start, middle, end] = [self.read(x)?, self.read(&between(x, y))?, self.read(y)?];
        let (rise, length) = (end.value - start.value, distance(x, y));
        let [first, central, last] =
            [&start, &middle, &end].map(|at| dot(&at.gradient[..], Difference(y, x)));
        let curvature = (first - central).abs() + (last - central).abs();
        let rounding = start.value_error + end.value_error + middle.gradient_error * length;
        let excess = (rise - central).abs() - curvature - rounding;
        Some(if excess > 0.0 { excess / rise.abs().max(middle.slope * length) } else { 0.0 })
    }
}

/// The change in the gradient, over a power of the distance.
fn continuity(here: &Reading, there: &Reading, apart: f64, exponent: f64) -> f64 {
    let change = distance(&here.gradient, &there.gradient);
    let sure_change = (change - here.gradient_error - there.gradient_error).max(0.0);
    sure_change / libm::pow(apart + here.blur + there.blur, exponent)
}

fn about_minimiser(
    property: Property,
    here: &Reading,
    gap: f64,
    z: Difference<f64>,
) -> Option<f64> {
    let distance = norm(z);
    // Any closer, and the blur of `z` would be more than the error allowed in the gradient.
    if distance * ROUNDING <= here.blur {
        return None;
    }
    let inner = dot(&here.gradient[..], z) + 2.0 * here.gradient_error * distance;
    let cosine = if here.slope > 0.0 { (inner / here.slope / distance).min(1.0) } else { 1.0 };
    match property {
        Property::AcuteAngle => Some(cosine),
        Property::ErrorBound { gamma } => {
            Some(distance / libm::pow(here.slope + here.gradient_error, gamma))
        }
        Property::QuasarConvexity => (gap > 0.0).then_some(inner / gap),
        _ if gap <= 0.0 => Some(0.0),
        _ => Some(if cosine > 0.0 { gap / (cosine * distance) } else { f64::INFINITY }),
    }
}

pub fn between(x: &[f64], y: &[f64]) -> Vec<f64> {
    x.iter().zip(y).map(|(x, y)| x / 2.0 + y / 2.0).collect()
}
