//! What can be checked, and what a check returns.

use std::fmt;

use olo_core::{Constant, Constants, ROUNDING};

/// A property of a loss. Here `z = x - u` for the minimiser `u`, `g` is the gradient at `x`, and the
/// gap is the loss less its minimum.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Property {
    /// `gap <= K dot(g, z) / norm(g)`.
    PseudoConvexity,
    /// The cosine of the angle between `g` and `z` is at least `Z > 0`.
    AcuteAngle,
    /// `dot(g, z) >= kappa gap`, with `kappa > 0`. Star-convexity is `kappa >= 1`.
    QuasarConvexity,
    /// `norm(z) <= error_bound norm(g)^gamma`.
    ErrorBound {
        /// The exponent.
        gamma: f64,
    },
    /// The absolute value of the loss is at most `M`.
    ValueBound,
    /// The gap is at most `max_gap`.
    LargestGap,
    /// The loss is at least its minimum.
    Minimum,
    /// `norm(g) <= L0`.
    GradientBound,
    /// The gradient is `L1`-Lipschitz.
    Smoothness,
    /// `norm(g(x) - g(y)) <= H norm(x - y)^beta`.
    HolderSmoothness {
        /// The exponent.
        beta: f64,
    },
    /// The gradient agrees with differences of the values. The estimate is the largest relative
    /// error that neither curvature nor rounding explains.
    Gradient,
}

impl Property {
    /// The constant that measures the property, if there is one.
    pub fn constant(self) -> Option<Constant> {
        Some(match self {
            Self::PseudoConvexity => Constant::PseudoConvexity,
            Self::AcuteAngle => Constant::AcuteAngle,
            Self::QuasarConvexity => Constant::QuasarConvexity,
            Self::ErrorBound { .. } => Constant::ErrorBound,
            Self::ValueBound => Constant::ValueBound,
            Self::LargestGap => Constant::LargestGap,
            Self::GradientBound => Constant::GradientBound,
            Self::Smoothness => Constant::Smoothness,
            Self::HolderSmoothness { .. } => Constant::HolderSmoothness,
            Self::Minimum | Self::Gradient => return None,
        })
    }

    /// The properties that `constants` claim, each with its constant.
    pub fn stated_in(constants: &Constants) -> impl Iterator<Item = (Self, f64)> {
        use Property::*;
        let error_bound = constants.error_exponent.map(|gamma| ErrorBound { gamma });
        [
            ValueBound,
            LargestGap,
            GradientBound,
            Smoothness,
            PseudoConvexity,
            AcuteAngle,
            QuasarConvexity,
        ]
        .into_iter()
        .chain(error_bound)
        .chain(constants.holder_exponent.map(|beta| HolderSmoothness { beta }))
        .filter_map(|property| Some((property, constants.get(property.constant()?)?)))
    }

    /// 1 if a larger figure is worse, and -1 if a smaller one is.
    pub(super) fn direction(self) -> f64 {
        match self {
            Self::AcuteAngle | Self::QuasarConvexity | Self::Minimum => -1.0,
            _ => 1.0,
        }
    }

    pub(super) fn compares_two_points(self) -> bool {
        matches!(self, Self::Smoothness | Self::HolderSmoothness { .. } | Self::Gradient)
    }
}

impl fmt::Display for Property {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (self.constant(), self) {
            (Some(constant), _) => constant.fmt(f),
            (None, Self::Minimum) => f.write_str("the minimum"),
            (None, _) => f.write_str("the gradient"),
        }
    }
}

/// The result of a check.
#[derive(Clone, Debug, PartialEq)]
pub enum Finding {
    /// The property held at every point tried.
    Estimate(Estimate),
    /// No constant can make the property hold.
    Fails(Witness),
}

/// A constant as far as sampling shows it. The true one may be worse, so it is no basis for a bound.
#[derive(Clone, Debug, PartialEq)]
pub struct Estimate {
    /// The point that needed the worst constant.
    pub worst: Witness,
}

/// A point, and the constant that it calls for.
#[derive(Clone, Debug, PartialEq)]
pub struct Witness {
    /// What was checked.
    pub property: Property,
    /// The point.
    pub point: Vec<f64>,
    /// The second point, for a property that compares two.
    pub other_point: Option<Vec<f64>>,
    /// No better constant holds here. It is infinite if no upper bound holds.
    pub needed: f64,
}

impl Finding {
    /// The estimated constant, unless the property fails.
    pub fn estimate(&self) -> Option<f64> {
        match self {
            Self::Estimate(estimate) => Some(estimate.worst.needed),
            Self::Fails(_) => None,
        }
    }

    /// The point that shows the `stated` constant to be wrong, if this finding has one.
    pub fn contradiction(self, stated: f64) -> Option<Witness> {
        let (Self::Estimate(Estimate { worst }) | Self::Fails(worst)) = self;
        let excess = worst.property.direction() * (worst.needed - stated);
        (excess > ROUNDING * stated.abs()).then_some(worst)
    }
}

impl fmt::Display for Witness {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { property, point, needed, .. } = self;
        match &self.other_point {
            Some(other) => write!(f, "between {point:?} and {other:?}, ")?,
            None => write!(f, "at {point:?}, ")?,
        }
        match property {
            Property::Gradient => write!(f, "the gradient has a relative error of {needed:.1e}"),
            _ if needed.is_infinite() => write!(f, "no {property} is large enough"),
            _ if property.direction() > 0.0 => write!(f, "{property} must be at least {needed:?}"),
            _ => write!(f, "{property} can be at most {needed:?}"),
        }
    }
}
