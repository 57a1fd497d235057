//! The constants of an instance, from which steps and bounds are computed.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::parameter::{self, InvalidParameter};

/// The relative error that a comparison with a constant or a bound puts down to rounding. Some are
/// met exactly.
pub const ROUNDING: f64 = 1e-9;

macro_rules! constants {
    ($($field:ident, $variant:ident, $symbol:literal, $meaning:literal;)*) => {
        /// What is known about an instance. Each value is exact or proved to err on the safe side;
        /// `None` means that the instance lacks the constant, or that nobody knows it.
        ///
        /// Here `u_t` minimises `f_t` over the set, `z = x - u_t`, `g` is the gradient at `x`, and
        /// the gap is `f_t(x) - f_t(u_t)`. The constants of the losses hold wherever a learner may ask.
        ///
        /// ```
        /// use olo_core::{Constant, Constants};
        ///
        /// let constants = Constants { horizon: Some(1e4), radius: Some(1.0), ..Constants::default() };
        /// assert_eq!(constants.require(Constant::Radius), Ok(1.0));
        /// assert!(constants.require(Constant::Smoothness).is_err());
        /// ```
        #[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
        #[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
        #[serde(deny_unknown_fields)]
        pub struct Constants {$(
            #[doc = concat!("`", $symbol, "`: ", $meaning, ".")]
            #[serde(rename = $symbol, default, skip_serializing_if = "Option::is_none")]
            pub $field: Option<f64>,
        )*}

        /// The name of one of the [`Constants`].
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub enum Constant {$(
            #[doc = concat!("`", $symbol, "`: ", $meaning, ".")]
            #[serde(rename = $symbol)]
            $variant,
        )*}

        impl Constant {
            /// Every constant.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// Its name in formulas, results and on the command line.
            pub fn symbol(self) -> &'static str {
                match self { $(Self::$variant => $symbol),* }
            }

            /// What it is, in a few words.
            pub fn meaning(self) -> &'static str {
                match self { $(Self::$variant => $meaning),* }
            }
        }

        impl Constants {
            /// The value of a constant, if it is known.
            pub fn get(&self, constant: Constant) -> Option<f64> {
                match constant { $(Constant::$variant => self.$field),* }
            }

            /// Sets or forgets a constant.
            pub fn set(&mut self, constant: Constant, value: Option<f64>) {
                match constant { $(Constant::$variant => self.$field = value),* }
            }
        }
    };
}

constants! {
    horizon, Horizon, "T", "the number of rounds";
    dimension, Dimension, "d", "the number of coordinates";
    radius, Radius, "R", "the radius of the set about its centre";
    inradius, Inradius, "r", "the radius of the largest ball about the centre that the set holds";
    start_distance, StartDistance, "x1_norm", "the distance from the centre of the set to the start";
    center_distance, CenterDistance, "center_norm", "how far the centre of the set, or without a bounded set the start, is from the origin";
    pseudo_convexity, PseudoConvexity, "K", "the constant of weak pseudo-convexity, gap <= K dot(g, z) / norm(g)";
    acute_angle, AcuteAngle, "Z", "the least cosine of the angle between g and z";
    quasar_convexity, QuasarConvexity, "kappa", "the constant in dot(g, z) >= kappa gap, which is 1 for a convex loss";
    error_bound, ErrorBound, "error_bound", "the factor in norm(z) <= error_bound norm(g)^gamma";
    error_exponent, ErrorExponent, "gamma", "the exponent in norm(z) <= error_bound norm(g)^gamma";
    value_bound, ValueBound, "M", "a bound on the absolute value of the loss";
    largest_gap, LargestGap, "max_gap", "a bound on the loss less its minimum";
    gradient_bound, GradientBound, "L0", "a bound on the norm of the gradient";
    smoothness, Smoothness, "L1", "the Lipschitz constant of the gradient";
    holder_smoothness, HolderSmoothness, "H", "the factor in norm(g(x) - g(y)) <= H norm(x - y)^beta, for a loss without L1";
    holder_exponent, HolderExponent, "beta", "the exponent in norm(g(x) - g(y)) <= H norm(x - y)^beta, at most 1";
    path_length, PathLength, "path_length", "the total distance that the minimiser travels";
    variation, Variation, "variation", "the sum over the rounds of the largest change in the loss";
    squared_variation, SquaredVariation, "W", "the sum over the rounds of the square of the largest change in the loss";
    gradient_noise, GradientNoise, "sigma", "the root mean square norm of the noise on a gradient";
    largest_gradient_noise, LargestGradientNoise, "max_gradient_noise", "a sure bound on the norm of the noise on a gradient";
    sample_bound, SampleBound, "G", "a sure bound on the norm of a noisy gradient";
    value_noise, ValueNoise, "s", "the standard deviation of the noise on a value";
    largest_value_noise, LargestValueNoise, "nu", "a sure bound on the noise on a value";
}

impl Constant {
    /// The constant that `symbol` names. Case matters: `R` and `r` differ.
    pub fn from_symbol(symbol: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|constant| constant.symbol() == symbol)
    }

    /// Accepts a value that the constant can have.
    pub fn check(self, value: f64) -> Result<f64, InvalidParameter> {
        /// Above this an `f64` no longer counts in ones.
        const LARGEST_COUNT: f64 = (1u64 << 53) as f64;

        let name = self.symbol();
        match self {
            Self::Horizon | Self::Dimension => {
                let counts = (1.0..=LARGEST_COUNT).contains(&value) && value.fract() == 0.0;
                parameter::require(name, value, counts, "a whole number from 1 to 2^53")
            }
            Self::AcuteAngle | Self::HolderExponent => {
                let accepted = value > 0.0 && value <= 1.0 + ROUNDING;
                parameter::require(name, value, accepted, "above 0 and at most 1")
            }
            Self::QuasarConvexity | Self::ErrorExponent => parameter::positive(name, value),
            _ => parameter::non_negative(name, value),
        }
    }
}

impl fmt::Display for Constant {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.symbol())
    }
}

impl Constants {
    /// The value of a constant that a formula cannot do without.
    pub fn require(&self, constant: Constant) -> Result<f64, MissingConstant> {
        self.get(constant).ok_or(MissingConstant(constant))
    }

    /// The known constants, in a fixed order.
    pub fn known(&self) -> impl Iterator<Item = (Constant, f64)> {
        Constant::ALL.iter().filter_map(|&constant| Some((constant, self.get(constant)?)))
    }

    /// These constants, less any that is infinite or NaN and so says nothing.
    #[must_use]
    pub fn finite(&self) -> Self {
        let mut finite = Self::default();
        self.known()
            .for_each(|(constant, value)| finite.set(constant, value.is_finite().then_some(value)));
        finite
    }

    /// These constants, with the unknown ones taken from `other`.
    #[must_use]
    pub fn or(&self, other: &Self) -> Self {
        let mut merged = *other;
        self.known().for_each(|(constant, value)| merged.set(constant, Some(value)));
        merged
    }
}

/// A formula needs a constant that the instance does not state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0} is not known ({meaning})", meaning = .0.meaning())]
pub struct MissingConstant(pub Constant);
