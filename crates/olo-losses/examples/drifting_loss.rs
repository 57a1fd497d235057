//! Follows a drifting well by gradient descent, and prints what is proved about the instance.
#![allow(clippy::print_stdout)]

use olo_core::set::AnySet;
use olo_core::{Batch, InvalidParameter, vector};
use olo_losses::{Drift, Setting, Well, instance};

fn main() -> Result<(), InvalidParameter> {
    let setting = Setting { horizon: 1000, dimension: 3, seed: 0, set: &AnySet::Unconstrained };
    let drift = Drift::Wave { amplitude: 0.5, turns: 2.0 };
    let problem = instance(&Well {}.into(), &drift, &setting)?;
    for (constant, value) in problem.constants().known() {
        println!("{:>12} = {value:.4}", constant.symbol());
    }

    let mut losses = problem.sequence(Batch::trial(setting.seed, 0));
    let (mut x, mut gradient, mut local_regret) = ([0.0; 3], [0.0; 3], 0.0);
    for round in 1..=setting.horizon {
        losses.begin_round(round, &x);
        local_regret += losses.evaluate(&x, Some(&mut gradient)).squared_gradient;
        vector::add_scaled(&mut x, -1.0, &gradient);
    }
    println!("local regret = {local_regret:.4}");
    Ok(())
}
