//! The operations of a formula, and their values on any [`Real`].

use olo_core::{Real, math};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    Negate,
    Abs,
    Sign,
    Sqrt,
    Exp,
    Ln,
    Ln1p,
    Sin,
    Cos,
    Tanh,
    Sigmoid,
    NormalCdf,
    /// A power whose exponent, given by its bits, is not whole. It is quicker than the exact one.
    FractionalPower(u64),
    Libm(Libm),
}

/// The functions that are computed one lane at a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Libm {
    Expm1,
    Log2,
    Log10,
    Cbrt,
    Tan,
    Asin,
    Acos,
    Atan,
    Sinh,
    Cosh,
    Erf,
    Erfc,
    Floor,
    Ceil,
    Round,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    /// A product in which zero wins over infinity and NaN, as the chain rule needs.
    Chain,
    Divide,
    Power,
    Min,
    Max,
}

/// What is made of the terms for i = 1, 2, ...
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reduction {
    Sum,
    Product,
    Min,
    Max,
}

/// The functions of one argument, by name.
pub const FUNCTIONS: &[(&str, Unary)] = &[
    ("abs", Unary::Abs),
    ("sign", Unary::Sign),
    ("sqrt", Unary::Sqrt),
    ("cbrt", Unary::Libm(Libm::Cbrt)),
    ("exp", Unary::Exp),
    ("expm1", Unary::Libm(Libm::Expm1)),
    ("ln", Unary::Ln),
    ("log", Unary::Ln),
    ("log1p", Unary::Ln1p),
    ("log2", Unary::Libm(Libm::Log2)),
    ("log10", Unary::Libm(Libm::Log10)),
    ("sin", Unary::Sin),
    ("cos", Unary::Cos),
    ("tan", Unary::Libm(Libm::Tan)),
    ("asin", Unary::Libm(Libm::Asin)),
    ("acos", Unary::Libm(Libm::Acos)),
    ("atan", Unary::Libm(Libm::Atan)),
    ("sinh", Unary::Libm(Libm::Sinh)),
    ("cosh", Unary::Libm(Libm::Cosh)),
    ("tanh", Unary::Tanh),
    ("sigmoid", Unary::Sigmoid),
    ("erf", Unary::Libm(Libm::Erf)),
    ("erfc", Unary::Libm(Libm::Erfc)),
    ("normal_cdf", Unary::NormalCdf),
    ("floor", Unary::Libm(Libm::Floor)),
    ("ceil", Unary::Libm(Libm::Ceil)),
    ("round", Unary::Libm(Libm::Round)),
];

impl Unary {
    #[inline(always)]
    pub fn apply<T: Real>(self, a: T) -> T {
        match self {
            Self::Negate => -a,
            Self::Abs => a.abs(),
            Self::Sign => a.sign(),
            Self::Sqrt => a.sqrt(),
            Self::Exp => math::exp(a),
            Self::Ln => math::ln(a),
            Self::Ln1p => math::ln_1p(a),
            Self::Sin => math::sin_cos(a).0,
            Self::Cos => math::sin_cos(a).1,
            Self::Tanh => tanh(a),
            Self::Sigmoid => math::sigmoid(a),
            Self::NormalCdf => math::normal_cdf(a),
            Self::FractionalPower(bits) => math::exp(math::ln(a) * f64::from_bits(bits)),
            Self::Libm(function) => a.map_lanes(function.plain()),
        }
    }
}

impl Libm {
    fn plain(self) -> fn(f64) -> f64 {
        match self {
            Self::Expm1 => libm::expm1,
            Self::Log2 => libm::log2,
            Self::Log10 => libm::log10,
            Self::Cbrt => libm::cbrt,
            Self::Tan => libm::tan,
            Self::Asin => libm::asin,
            Self::Acos => libm::acos,
            Self::Atan => libm::atan,
            Self::Sinh => libm::sinh,
            Self::Cosh => libm::cosh,
            Self::Erf => libm::erf,
            Self::Erfc => libm::erfc,
            Self::Floor => libm::floor,
            Self::Ceil => libm::ceil,
            Self::Round => libm::round,
        }
    }
}

impl Binary {
    #[inline(always)]
    pub fn apply<T: Real>(self, a: T, b: T) -> T {
        match self {
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a * b,
            Self::Chain => {
                let (product, has_zero) = (a * b, a.equals(0.0) | b.equals(0.0));
                T::select(has_zero & !product.equals(product), a.splat(0.0), product)
            }
            Self::Divide => a / b,
            Self::Power => {
                let mut power = a;
                for lane in 0..T::LANES {
                    power.set_lane(lane, libm::pow(a.lane(lane), b.lane(lane)));
                }
                power
            }
            // A NaN on either side stays, so that a failed trial is seen.
            Self::Min => T::select(b.equals(b), a.at_most(b), b),
            Self::Max => T::select(b.equals(b), a.at_least(b), b),
        }
    }
}

impl Reduction {
    /// The result for no terms, and the operation that takes in one more.
    #[inline(always)]
    pub fn fold(self) -> (f64, Binary) {
        match self {
            Self::Sum => (0.0, Binary::Add),
            Self::Product => (1.0, Binary::Multiply),
            Self::Min => (f64::INFINITY, Binary::Min),
            Self::Max => (f64::NEG_INFINITY, Binary::Max),
        }
    }
}

#[inline(always)]
fn tanh<T: Real>(x: T) -> T {
    // Near zero the exponentials cancel, and seven terms of Lambert's continued fraction are exact.
    let (near, square) = (x.abs().below(0.4), x * x);
    let odd = (square + 378.0).mul_add(square, 17325.0).mul_add(square, 135135.0) * x;
    let even = square.mul_add(28.0, 3150.0).mul_add(square, 62370.0).mul_add(square, 135135.0);
    let decay = math::exp(x.abs() * -2.0);
    T::select(near, odd, (-decay + 1.0).copysign(x)) / T::select(near, even, decay + 1.0)
}
