//! Gradient descent on a loss, and with a step rule, that were both typed as text.
#![allow(clippy::print_stdout)]

use olo_formula::{Expression, FormulaError, Loss};

fn main() -> Result<(), FormulaError> {
    let (mut x, mut gradient, horizon) = ([0.0; 4], [0.0; 4], 20_000);
    let loss = Loss::parse("sum(100*(x[i+1] - x[i]^2)^2 + (1 - x[i])^2)", x.len(), horizon)?;
    let step = Expression::parse("min(1e-3, 0.1/sqrt(t))", &["t"])?;

    let mut evaluator = loss.evaluator(0.0);
    for round in 1..=horizon {
        evaluator.set_round(round);
        evaluator.value_and_gradient(&x, &mut gradient);
        olo_core::vector::add_scaled(&mut x, -step.evaluate(&[round as f64]), &gradient);
    }
    println!("the loss is {:.1e} at {x:.3?}", evaluator.value(&x));
    Ok(())
}
