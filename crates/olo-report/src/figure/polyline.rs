//! Path data with no more points than the eye can tell apart.

use super::Point;

/// How far, in pixels, a simplified line may stray from the points.
const TOLERANCE: f64 = 0.12;

/// A length in pixels, to the tenth.
pub(super) fn px(length: f64) -> f64 {
    // Adding zero turns -0 into 0.
    (length * 10.0).round() / 10.0 + 0.0
}

/// The `d` attribute of a line through `points`.
pub(super) fn through(points: &[Point]) -> String {
    let points = column_extremes(points);
    let mut kept = points.first().into_iter().copied().collect();
    // Simplifying piece by piece keeps the time linear, whatever the shape.
    for start in (0..points.len()).step_by(256) {
        simplify(&points[start..points.len().min(start + 257)], &mut kept);
    }
    let pairs = kept
        .iter()
        .enumerate()
        .map(|(index, &(x, y))| format!("{}{} {}", ["M", "L", " "][index.min(2)], px(x), px(y)));
    pairs.collect()
}

/// Of each run of points in one column of pixels, keeps the first, the last, the highest and the
/// lowest, which cover the same pixels. No spike is lost.
fn column_extremes(points: &[Point]) -> Vec<Point> {
    let runs = points.chunk_by(|a, b| a.0.floor() == b.0.floor());
    runs.flat_map(|run| {
        let by_height = |a: &usize, b: &usize| run[*a].1.total_cmp(&run[*b].1);
        let extremes = [(0..run.len()).min_by(by_height), (0..run.len()).max_by(by_height)];
        let mut kept: Vec<_> = extremes.into_iter().flatten().chain([0, run.len() - 1]).collect();
        kept.sort_unstable();
        kept.dedup();
        kept.into_iter().map(|index| run[index])
    })
    .collect()
}

/// Ramer-Douglas-Peucker. Appends what is kept of `points`, bar the first.
fn simplify(points: &[Point], kept: &mut Vec<Point>) {
    let [first, between @ .., last] = points else { return };
    let distances = between.iter().map(|&point| distance_to_segment(point, *first, *last));
    match distances.enumerate().max_by(|a, b| a.1.total_cmp(&b.1)) {
        Some((index, distance)) if distance > TOLERANCE => {
            simplify(&points[..=index + 1], kept);
            simplify(&points[index + 1..], kept);
        }
        _ => kept.push(*last),
    }
}

fn distance_to_segment(point: Point, from: Point, to: Point) -> f64 {
    let (dx, dy) = (to.0 - from.0, to.1 - from.1);
    let (x, y) = (point.0 - from.0, point.1 - from.1);
    let along = ((x * dx + y * dy) / (dx * dx + dy * dy).max(1e-12)).clamp(0.0, 1.0);
    let (off_x, off_y) = (x - along * dx, y - along * dy);
    (off_x * off_x + off_y * off_y).sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_straight_line_needs_only_its_ends() {
        let points: Vec<_> = (0..=200).map(|i| (f64::from(i), f64::from(2 * i))).collect();
        assert_eq!(through(&points), "M0 0L200 400");
    }

    #[test]
    fn a_lone_spike_and_a_turn_back_survive() {
        let height = |i| if i == 50_500 { 9.0 } else { 0.0 };
        let points: Vec<_> = (0..=100_000).map(|i| (f64::from(i) / 1e3, height(i))).collect();
        assert_eq!(through(&points), "M0 0L50 0 50.5 9 51 0 100 0");
        assert_eq!(through(&[(0.0, 0.0), (9.0, 0.0), (4.0, 0.0)]), "M0 0L9 0 4 0");
    }
}
