//! How many trials to run side by side. It changes the time, and never the results.

use olo_core::Width;

/// The numbers in a batch's point, 2 MiB. Beyond this a round's passes leave the caches, and a batch
/// takes up to three times as long as its trials one by one.
const LARGEST_POINT: usize = 1 << 18;
/// The numbers that a trial may keep, for its delay and its window too, and still join a batch.
const MOST_KEPT: usize = 1 << 15;

/// The best of `widths`, which are in rising order, for `trials` that each keep some `points`.
pub fn fastest(widths: &[Width], trials: u64, dimension: usize, points: usize) -> Width {
    // A long point fills the registers by itself.
    let few = if dimension >= 256 { 7 } else { 2 };
    if trials <= few || dimension * points > MOST_KEPT {
        return Width::Single;
    }
    let fitting = &widths[..widths.partition_point(|it| it.lanes() * dimension <= LARGEST_POINT)];
    let holds_all = fitting.iter().find(|width| width.lanes() as u64 >= trials);
    holds_all.or(fitting.last()).copied().unwrap_or(Width::Single)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_batch_is_as_wide_as_its_trials_need_and_the_caches_allow() {
        let widths = Width::available();
        let widest_up_to = |most| widths.iter().map(|it| it.lanes()).rfind(|&lanes| lanes <= most);
        for (trials, dimension, points, most) in [
            (32, 10, 1, 32),
            (7, 10, 1, 16),
            (2, 10, 1, 1),
            (7, 1000, 1, 1),
            (32, 8000, 1, 32),
            (32, 16_000, 1, 16),
            (32, 30_000, 1, 8),
            (32, 10, 5000, 1),
        ] {
            let lanes = fastest(&widths, trials, dimension, points).lanes();
            assert_eq!(Some(lanes), widest_up_to(most), "{trials} trials at d = {dimension}");
        }
    }
}
