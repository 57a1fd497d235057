//! Projected gradient descent, written by hand, against an oracle that keeps the regret.
#![allow(clippy::print_stdout)]

use olo_core::set::{Ball, Set};
use olo_core::{Batch, Evaluation, Metric, Noise, Oracle, Sequence};

/// `f_t(x) = (x - sin(t / 100))^2`.
struct Tracking {
    target: f64,
}

impl Sequence for Tracking {
    fn begin_round(&mut self, round: u64, _: &[f64]) -> Option<f64> {
        self.target = (round as f64 / 100.0).sin();
        Some(0.0)
    }

    fn evaluate(&mut self, x: &[f64], gradient: Option<&mut [f64]>) -> Evaluation {
        let miss = x[0] - self.target;
        if let Some(gradient) = gradient {
            gradient[0] = 2.0 * miss;
        }
        Evaluation { value: miss * miss, squared_gradient: 4.0 * miss * miss }
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let noise = Noise { gradient: 0.1, ..Noise::default() };
    let mut oracle = Oracle::new(Box::new(Tracking { target: 0.0 }), Batch::trial(1, 0), 1, 1)?
        .with_noise(&noise)?;
    let set = Ball::new(1.0)?;
    let mut x = [0.5];
    for _ in 0..1000 {
        oracle.begin_round(&x, &x);
        x[0] -= 0.2 * oracle.gradient(&x)?[0];
        set.project(&mut x)?;
    }
    let regret = oracle.regret().get(Metric::DynamicRegret);
    println!("dynamic regret {regret:.3} after {} queries", oracle.queries());
    Ok(())
}
