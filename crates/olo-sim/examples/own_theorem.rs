//! A learner, a loss and a theorem of your own, put to the test.
#![allow(clippy::print_stdout)]

use olo_sim::algos::Learner;
use olo_sim::losses::{Drift, Plain};
use olo_sim::set::{AnySet, Set};
use olo_sim::{
    Claim, Experiment, LearnerSpec, LossChoice, Metric, Options, Plan, SetSpec, Supplied,
};

/// Steps against the sign of each coordinate of the gradient.
struct SignDescent {
    x: Vec<f64>,
    set: AnySet,
    step: f64,
}

impl Learner for SignDescent {
    type Feedback = [f64];

    fn ask(&self) -> &[f64] {
        &self.x
    }

    fn update(&mut self, gradient: &[f64]) {
        self.x.iter_mut().zip(gradient).for_each(|(x, g)| *x -= self.step * g.signum());
        self.set.pull_in(&mut self.x);
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let l1_norm = Plain::new(|z: &[f64], gradient: &mut [f64]| {
        gradient.iter_mut().zip(z).for_each(|(g, z)| *g = z.signum());
        z.iter().map(|z| z.abs()).sum()
    });
    let supplied =
        Supplied::default().loss("l1", l1_norm.with_minimum(0.0)).learner("sign", |trial| {
            Ok(SignDescent {
                x: trial.start.to_vec(),
                set: trial.set.clone(),
                step: trial.parameters["step"],
            })
        });

    for bound in ["(R^2 + 2*R*path_length)/(2*eta) + eta*d*T/2", "eta*d*T/4"] {
        let experiment = Experiment {
            drift: Drift::Wave { amplitude: 0.5, turns: 3.0 },
            set: SetSpec::ball(1.0),
            trials: 32,
            learners: vec![LearnerSpec::own("sign", &[("step", 0.02)])],
            claim: Some(Claim::bound(Metric::DynamicRegret, bound)),
            ..Experiment::new(LossChoice::own("l1"), 4000, 3)
        };
        let results = Plan::with(experiment, &supplied)?.run(&Options::default())?;
        if let Some(claim) = results.claim {
            println!(
                "regret <= {bound}: {}, at a ratio of {:.2}",
                claim.verdict,
                claim.ratio.unwrap_or(f64::NAN)
            );
        }
    }
    Ok(())
}
