//! Prints each learner's tuned parameters and best bound on one drifting, non-convex problem.

#![allow(clippy::print_stdout)]

use olo_bounds::{Method, Setting, Unmet};
use olo_core::Constants;

fn main() -> Result<(), Unmet> {
    // A cosine in ten dimensions whose phase drifts by ten radians.
    let constants = Constants {
        horizon: Some(1e6),
        dimension: Some(10.0),
        value_bound: Some(1.0),
        gradient_bound: Some(1.0),
        smoothness: Some(1.0),
        variation: Some(10.0),
        squared_variation: Some(1e-4),
        ..Constants::default()
    };
    println!("{:20}{:>10}{:>10}{:>12}  statement", "method", "step", "probe", "regret <=");
    for method in [Method::Ogd, Method::TwoPoint, Method::RunningDifference, Method::OnePoint] {
        let setting = method.tune(&constants, &Setting::default())?;
        let bound = method.best_bound(&constants, &setting)?;
        let [step, probe] = [setting.step, setting.probe]
            .map(|parameter| parameter.map_or(String::new(), |value| format!("{value:.2e}")));
        println!("{method:20}{step:>10}{probe:>10}{:>12.0}  {}", bound.value, bound.statement);
    }
    if let Err(reason) = Method::Ongd.best_bound(&constants, &Setting::default()) {
        println!("ongd has no bound here: {reason}");
    }
    Ok(())
}
