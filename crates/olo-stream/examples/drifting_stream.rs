//! Follows a relation that turns slowly, through labels of which one in ten is wild.
#![allow(clippy::print_stdout)]

use olo_stream::{BadRow, Model, Task};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

fn main() -> Result<(), BadRow> {
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let mut model = Model::new(Task::Regression, 2);
    let mut error = 0.0;
    for t in 1..=5000 {
        let features = [random.random_range(0.0..10.0), random.random_range(0.0..10.0)];
        let angle = f64::from(t) / 1000.0;
        let truth = angle.cos() * features[0] + angle.sin() * features[1];
        let label = if random.random_bool(0.1) { truth + 500.0 } else { truth };

        error += (model.learn(&features, label)? - truth).abs();
        if t % 1000 == 0 {
            println!("rows up to {t}: mean absolute error {:.3}", error / 1000.0);
            error = 0.0;
        }
    }
    Ok(())
}
