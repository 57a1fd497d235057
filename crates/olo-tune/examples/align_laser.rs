//! Keeps a simulated laser coupled into a fibre while its mirror drifts.
//!
//! Run it with `cargo run -p olo-tune --example align_laser`.
#![allow(clippy::print_stdout)]

use olo_core::Batch;
use olo_core::random::{Normals, Purpose};
use olo_tune::{Error, Knob, Settings, Tuner};

/// The share of the light that enters the fibre. The best tilt moves as the room warms.
fn coupling(point: &[f64], tick: u64) -> f64 {
    let best_tilt = 0.5 + 0.3 * libm::sin(tick as f64 / 400.0);
    let (tilt, focus) = ((point[0] - best_tilt) / 0.8, (point[1] - 23.0) / 5.0);
    libm::exp(-(tilt * tilt + focus * focus))
}

fn main() -> Result<(), Error> {
    let knobs = [
        Knob::new("tilt", -2.0, 2.0).max_move(0.2),
        Knob::new("focus", 10.0, 30.0).start(19.0).resolution(0.05),
    ];
    // `StateFile::create(path, settings)` has the same `ask` and `tell`, and survives a restart.
    let mut tuner = Tuner::new(Settings { maximize: true, ..Settings::new(knobs) })?;
    let mut noise = Normals::new(Batch::trial(1, 0), Purpose::Noise);

    println!("tick   tilt  focus  coupling");
    for tick in 0..=2000 {
        if tick % 250 == 0 {
            let best = tuner.estimate();
            println!("{tick:4} {:6.2} {:6.2} {:9.3}", best[0], best[1], coupling(&best, tick));
        }
        let asked = tuner.ask();
        tuner.tell(asked.id, coupling(&asked.point, tick) + 0.01 * noise.draw())?;
    }
    Ok(())
}
