//! Formulas that a user types.
//!
//! An [`Expression`] is a number computed from named numbers: a step rule, or a bound.
//!
//! ```
//! use olo_formula::Expression;
//!
//! let step = Expression::parse("R / sqrt(t)", &["R", "t"])?;
//! assert_eq!(step.evaluate(&[3.0, 4.0]), 1.5);
//! # Ok::<(), olo_formula::FormulaError>(())
//! ```

mod error;
mod expression;
mod operation;
mod parser;
mod token;

pub use error::{FormulaError, Mistake};
pub use expression::Expression;

/// The most bytes that a formula may have.
pub const MAX_LENGTH: usize = 100_000;

/// The deepest that brackets, signs and powers may nest.
pub const MAX_NESTING: usize = 64;
