//! Follows a moving target from one reading in each round, saving and loading the learner halfway.
#![allow(clippy::print_stdout)]

use olo_algos::{Ball, Learner, RunningDifference};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let target =
        |t: u32| [0.5 * (f64::from(t) / 2000.0).cos(), 0.5 * (f64::from(t) / 2000.0).sin()];
    let miss = |t, x: &[f64]| (x[0] - target(t)[0]).hypot(x[1] - target(t)[1]);

    let (step, probe, seed) = (0.02, 0.1, 7);
    let mut learner = RunningDifference::new(&[0.0, 0.0], Ball::new(1.0)?, step, probe, seed)?;
    for t in 0..=10_000 {
        if t % 2000 == 0 {
            println!("round {t:5}: {:.3} from the target", miss(t, learner.iterate()));
        }
        let reading = 1.0 - (-miss(t, learner.ask()).powi(2)).exp();
        learner.tell(reading)?;
        if t == 5000 {
            learner = serde_json::from_str(&serde_json::to_string(&learner)?)?;
        }
    }
    Ok(())
}
