//! Evaluates a step rule that was typed as text.
#![allow(clippy::print_stdout)]

use olo_formula::{Expression, FormulaError};

fn main() -> Result<(), FormulaError> {
    let step = Expression::parse("R/sqrt(t)", &["R", "t"])?;
    println!("the step of round 100 is {}", step.evaluate(&[2.0, 100.0]));
    Ok(())
}
