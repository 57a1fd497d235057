//! Filled contours of a function on the plane.

use contour::ContourBuilder;
use maud::{Markup, html};

use super::{Frame, INK, MARGIN, WIDTH, polyline, px, typeset};
use crate::number;

/// Samples along each side. The number is odd, so that the middle of the picture is one of them.
const SAMPLES: usize = 161;

/// From low ground to high. They grow steadily lighter, so their order survives in grey.
const SHADES: [&str; 10] = [
    "#1d3461", "#1f4e85", "#246a9c", "#2f86a8", "#4ba1b0", "#72b9b5", "#9ccfbc", "#c3e1c6",
    "#e3f0d6", "#fbfbea",
];

#[derive(Clone, Debug)]
pub(super) struct Contours {
    pub x_range: [f64; 2],
    pub y_range: [f64; 2],
    /// Row by row. The outermost samples repeat the edge, so that regions close outside the picture.
    heights: Vec<f64>,
    levels: Vec<f64>,
}

impl Contours {
    pub fn sample(
        x_range: [f64; 2],
        y_range: [f64; 2],
        mut height: impl FnMut(f64, f64) -> f64,
    ) -> Self {
        let mut heights = Vec::new();
        for row in 0..SAMPLES + 2 {
            let y = coordinate(y_range, row as f64);
            heights.extend((0..SAMPLES + 2).map(|i| height(coordinate(x_range, i as f64), y)));
        }
        let mut finite: Vec<_> = heights.iter().copied().filter(|h| h.is_finite()).collect();
        finite.sort_by(f64::total_cmp);
        // Where the function has no value, it is drawn as its highest ground.
        let highest = finite.last().copied().unwrap_or(0.0);
        heights.iter_mut().filter(|h| !h.is_finite()).for_each(|h| *h = highest);
        Self { x_range, y_range, heights, levels: levels(&finite) }
    }

    fn shade(&self, band: usize) -> &'static str {
        SHADES[band * (SHADES.len() - 1) / self.levels.len().max(1)]
    }

    pub fn draw(&self, frame: &Frame) -> Markup {
        let regions = ContourBuilder::new(SAMPLES + 2, SAMPLES + 2, true)
            .contours(&self.heights, &self.levels)
            .expect("the grid has the size that it was sampled at");
        // The contour crate puts sample i at i + 0.5.
        let ring = |corners: &mut dyn Iterator<Item = (f64, f64)>| {
            let placed = corners.filter_map(|(x, y)| {
                frame.place((coordinate(self.x_range, x - 0.5), coordinate(self.y_range, y - 0.5)))
            });
            let placed: Vec<_> = placed.collect();
            if placed.is_empty() { String::new() } else { polyline::through(&placed) + "z" }
        };
        let far = (SAMPLES + 2) as f64;
        let whole = [(0.0, 0.0), (far, 0.0), (far, far), (0.0, far)];
        html! { g fill-rule="evenodd" stroke="#fff" stroke-opacity="0.45" stroke-width="0.5" {
            path fill=(self.shade(0)) d=(ring(&mut whole.into_iter())) {}
            @for (index, region) in regions.iter().enumerate() {
                path fill=(self.shade(index + 1)) d={ @for polygon in region.geometry() {
                    @for edge in [polygon.exterior()].into_iter().chain(polygon.interiors()) {
                        (ring(&mut edge.coords().map(|corner| corner.x_y())))
                    }
                } } {}
            }
        } }
    }

    /// Draws the key from `bottom` down, and moves `bottom` below it.
    pub fn key(&self, frame: &Frame, bottom: &mut f64) -> Markup {
        const HEIGHT: f64 = 9.0;
        let labels: Vec<_> = self.levels.iter().map(|&level| number::short(level)).collect();
        let room = frame.width.max(WIDTH - 2.0 * frame.left.max(MARGIN));
        let band = room / (labels.len() + 1) as f64;
        let widest = labels.iter().map(|label| typeset::width(label)).fold(0.0, f64::max);
        let stride = ((0.85 * widest + 4.0) / band).ceil() as usize;
        let (left, top) = (frame.left + (frame.width - room) / 2.0, *bottom + 6.0);
        *bottom = top + HEIGHT + typeset::SIZE;
        html! {
            @for index in 0..=labels.len() {
                rect x=(px(left + index as f64 * band)) y=(px(top)) width=(px(band)) height=(HEIGHT)
                    fill=(self.shade(index)) stroke=(INK) stroke-width="0.4" {}
            }
            g text-anchor="middle" font-size="11" {
                @for (index, label) in labels.iter().enumerate().step_by(stride) {
                    text x=(px(left + (index + 1) as f64 * band)) y=(px(*bottom)) {
                        (number::with_minus(label))
                    }
                }
            }
        }
    }
}

/// The coordinate of a sample, counted from the one that lies outside the picture.
fn coordinate([low, high]: [f64; 2], index: f64) -> f64 {
    low + (high - low) * ((index - 1.0) / (SAMPLES - 1) as f64).clamp(0.0, 1.0)
}

/// Levels that cut the `sorted` heights into shares that grow with height. Around a round minimum
/// they are evenly spaced rings, however fast the function grows.
fn levels(sorted: &[f64]) -> Vec<f64> {
    let (Some(&lowest), Some(&highest)) = (sorted.first(), sorted.last()) else {
        return Vec::new();
    };
    let count = SHADES.len();
    let quantiles: Vec<_> =
        (1..count).map(|k| sorted[sorted.len() * k * k / (count * count)]).collect();
    let rounded = |decimals: usize| {
        let round = |level: &f64| format!("{level:.decimals$e}").parse().ok();
        let mut levels: Vec<f64> = quantiles.iter().filter_map(round).collect();
        levels.retain(|&level| lowest < level && level < highest);
        levels.dedup();
        levels
    };
    // The fewest digits that keep the levels apart.
    (1..=3).rev().map(rounded).max_by_key(Vec::len).unwrap_or_default()
}
