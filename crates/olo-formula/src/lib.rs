//! Formulas that a user types.
//!
//! An [`Expression`] is a number computed from named numbers: a step rule, or a bound. A [`Loss`] is
//! a function of a point and the round, with its exact gradient, for one trial or a batch.
//!
//! ```
//! use olo_formula::{Expression, Loss};
//!
//! let step = Expression::parse("R / sqrt(t)", &["R", "t"])?;
//! assert_eq!(step.evaluate(&[3.0, 4.0]), 1.5);
//!
//! let loss = Loss::parse("sum((x[i] - i*t)^2)", 2, 100)?;
//! let mut gradient = [0.0; 2];
//! assert_eq!(loss.evaluator(0.0).value_and_gradient(&[0.0, 0.0], &mut gradient), 5.0);
//! assert_eq!(gradient, [-2.0, -4.0]);
//! # Ok::<(), olo_formula::FormulaError>(())
//! ```

mod error;
mod expression;
mod loss;
mod operation;
mod parser;
mod token;

pub use error::{FormulaError, Mistake};
pub use expression::Expression;
pub use loss::{Evaluator, Loss};

/// The most bytes that a formula may have.
pub const MAX_LENGTH: usize = 100_000;

/// The deepest that brackets, signs and powers may nest.
pub const MAX_NESTING: usize = 64;
