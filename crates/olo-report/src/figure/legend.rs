//! The legend. It lies under the axes, where it can hide no data and has room to grow.

use maud::{Markup, html};

use super::typeset::{self, HALF_HEIGHT, LEADING};
use super::{MARGIN, Series, WIDTH};

const SAMPLE: f64 = 32.0;
const INDENT: f64 = SAMPLE + 6.0;
const GAP: f64 = 16.0;
const ROOM: f64 = WIDTH - 2.0 * MARGIN;

/// Draws the legend from `bottom` down, in as many columns as fit, and moves `bottom` below it.
pub(super) fn draw(series: &[Series], bottom: &mut f64) -> Markup {
    let entries: Vec<_> = series
        .iter()
        .map(|series| (series, typeset::wrap(&series.label, ROOM - INDENT, 3)))
        .filter(|(_, lines)| !lines.is_empty())
        .collect();
    let widths: Vec<_> = entries
        .iter()
        .map(|(_, lines)| lines.iter().map(|line| typeset::width(line)).fold(0.0, f64::max))
        .collect();
    // With an even number of columns, a series and its bound stay side by side.
    let suits =
        |&count: &usize| count == entries.len() || count == 2 || count == 4 && entries.len() > 6;
    let mut layouts = [4, 3, 2].into_iter().filter(suits);
    let count = layouts.find(|&count| total(&columns(&widths, count)) <= ROOM).unwrap_or(1);
    let columns = columns(&widths, count);

    let mut drawn = Vec::new();
    for row in entries.chunks(count) {
        let mut x = (WIDTH - total(&columns)) / 2.0;
        for ((series, lines), width) in row.iter().zip(&columns) {
            let baseline = *bottom + LEADING;
            drawn.push(series.draw_sample((x, baseline - HALF_HEIGHT), SAMPLE));
            drawn.push(typeset::lines(lines, (x + INDENT, baseline)));
            x += width + GAP;
        }
        *bottom += row.iter().map(|(_, lines)| lines.len()).max().unwrap_or(0) as f64 * LEADING;
    }
    html! { @for part in drawn { (part) } }
}

/// The width of each column, when labels of these `widths` fill `count` columns row by row.
fn columns(widths: &[f64], count: usize) -> Vec<f64> {
    let widest = |first| widths.iter().skip(first).step_by(count).copied().reduce(f64::max);
    (0..count).filter_map(widest).map(|width| INDENT + width).collect()
}

fn total(columns: &[f64]) -> f64 {
    columns.iter().map(|width| width + GAP).sum::<f64>() - GAP
}
