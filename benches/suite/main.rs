//! Criterion benchmarks. `cargo bench -p olo-benches -- losses/well` runs those whose name matches.
//!
//! Throughput is in coordinates times rounds times trials, on one thread. So an entry that is far
//! slower than its neighbours is a slow corner: usually a missing `#[inline(always)]`.

mod library;
mod simulator;

use std::time::Duration;

use criterion::Criterion;

/// Odd sizes too, and one for each way of ordering a sum.
const DIMENSIONS: [usize; 7] = [1, 2, 10, 31, 101, 1000, 100_000];

fn main() {
    rayon::ThreadPoolBuilder::new()
        .num_threads(1)
        .use_current_thread()
        .build_global()
        .expect("no pool yet");
    let quick = Criterion::default()
        .sample_size(10)
        .nresamples(2000)
        .warm_up_time(Duration::from_millis(30));
    let mut criterion = quick.measurement_time(Duration::from_millis(150)).configure_from_args();
    simulator::all(&mut criterion);
    library::all(&mut criterion);
    criterion.final_summary();
}
