//! Plots of a tuner's readings and knobs over time.

use olo_report::{Axis, Figure, Page, Series};
use olo_tune::StateFile;

use super::status::Status;
use crate::Error;

const READINGS: &str = "readings.svg";
const PAGE: &str = "index.html";

/// A longer history is summarised in this many stretches.
const STRETCHES: u64 = 300;
/// A stretch is summarised from at most this many of its ticks, evenly spaced.
const SAMPLES: u64 = 500;

/// The median of some values, and the range of their middle 90%. A spike moves none of them.
#[derive(Clone, Copy)]
pub struct Spread {
    low: f64,
    pub median: f64,
    high: f64,
}

impl Spread {
    pub fn of(mut values: Vec<f64>) -> Option<Self> {
        let last = values.len().checked_sub(1)?;
        values.sort_unstable_by(f64::total_cmp);
        let median = values[last / 2].midpoint(values[last.div_ceil(2)]);
        Some(Self { low: values[last / 20], median, high: values[last - last / 20] })
    }
}

/// One quantity over time.
#[derive(Clone, Default)]
struct Trace {
    stretch: Vec<f64>,
    summaries: Vec<(f64, Spread)>,
}

impl Trace {
    fn end_stretch(&mut self, middle: f64) {
        self.summaries.extend(Spread::of(std::mem::take(&mut self.stretch)).map(|it| (middle, it)));
    }

    fn figure(&self, axis: Axis) -> Figure {
        let medians = self.summaries.iter().map(|&(tick, spread)| (tick, spread.median));
        let bands = self.summaries.iter().map(|(_, spread)| (spread.low, spread.high));
        Figure::new(Axis::linear("tick"), axis).with(Series::line("", medians).intervals(bands))
    }
}

/// The names and contents of the files.
pub fn draw(state: &mut StateFile, status: &Status) -> Result<Vec<(String, String)>, Error> {
    let (settings, last) = (status.tuner.settings(), status.tuner.ticks());
    let length = last.min(settings.keep.unwrap_or(last)).div_ceil(STRETCHES).max(1);
    let stride = length.div_ceil(SAMPLES);
    // The readings come first, and then each knob.
    let mut traces = vec![Trace::default(); 1 + settings.knobs.len()];
    let mut stretch_start = None;
    for tick in state.history(1)? {
        let tick = tick?;
        let start = *stretch_start.get_or_insert(tick.id);
        if (tick.id - start) % stride == 0 {
            let values = [tick.reading].into_iter().chain(tick.point.into_iter().map(Some));
            traces.iter_mut().zip(values).for_each(|(trace, value)| trace.stretch.extend(value));
        }
        if tick.id + 1 - start >= length || tick.id == last {
            traces.iter_mut().for_each(|trace| trace.end_stretch((start + tick.id) as f64 / 2.0));
            stretch_start = None;
        }
    }

    let mut figures = vec![(READINGS.to_owned(), traces[0].figure(Axis::linear("reading")))];
    for (index, (knob, trace)) in settings.knobs.iter().zip(&traces[1..]).enumerate() {
        let axis = if knob.log { Axis::log(&knob.name) } else { Axis::linear(&knob.name) };
        figures.push((format!("knob-{}.svg", index + 1), trace.figure(axis)));
    }
    let mut page = Page::new("olo tune");
    page.table(&status.table());
    for sentence in status.sentences() {
        page.paragraph(&sentence);
    }
    page.heading("History");
    if length > 1 {
        page.paragraph(&format!(
            "Each line joins the medians of {length} ticks, and its band covers their middle 90%."
        ));
    }
    page.figures(figures.iter().map(|(_, figure)| (figure, "")));
    let files = figures.into_iter().map(|(name, figure)| (name, figure.to_svg()));
    Ok(files.chain([(PAGE.to_owned(), page.to_html())]).collect())
}
