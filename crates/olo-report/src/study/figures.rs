//! Which figures a study gets, and what they are called.

use std::collections::BTreeMap;

use olo_sim::{CellResult, Metric, Results};

use super::naming::{self, GridColumns, key_within_learner, symbol};
use super::plots::Plotter;
use crate::Figure;
use crate::selection::{group_by, spread};

/// The most figures of one kind and metric.
const MOST_FIGURES: usize = 8;
/// The most learners in one figure.
const MOST_SERIES: usize = 8;

pub struct Section {
    pub heading: &'static str,
    pub explanation: String,
    /// Figures that belong side by side.
    pub rows: Vec<Vec<Plot>>,
}

pub struct Plot {
    pub file: String,
    pub figure: Figure,
}

pub fn sections(results: &Results) -> [Section; 3] {
    let mut album = Album { results, names: BTreeMap::new(), is_selection: false };
    [album.sweeps(), album.curves(), album.paths()]
}

/// Cells that share every swept value outside the learners, apart from that of the symbol `except`.
pub fn grid_points<'a>(
    cells: impl IntoIterator<Item = &'a CellResult>,
    except: &str,
) -> Vec<Vec<&'a CellResult>> {
    group_by(cells, |cell| values(cell, |key| is_shared(key) && symbol(key) != except))
}

/// For each learner, its cells along the sweep of `along`, in rising order.
pub fn lines<'a>(cells: &[&'a CellResult], along: &str) -> Vec<Vec<(f64, &'a CellResult)>> {
    let placed = cells.iter().filter_map(|&cell| Some((naming::value_of(cell, along)?, cell)));
    let mut lines =
        group_by(placed, |(_, cell)| (&cell.name, values(cell, |key| symbol(key) != along)));
    lines.iter_mut().for_each(|line| line.sort_by(|a, b| a.0.total_cmp(&b.0)));
    lines.retain(|line| line.len() > 1);
    lines
}

fn is_shared(key: &str) -> bool {
    key_within_learner(key).is_none()
}

/// Swept values in a form that can be compared.
fn values(cell: &CellResult, wanted: impl Fn(&str) -> bool) -> Vec<u64> {
    cell.swept.iter().filter(|(key, _)| wanted(key)).map(|(_, value)| value.to_bits()).collect()
}

struct Album<'a> {
    results: &'a Results,
    /// How often each file name has been used.
    names: BTreeMap<String, usize>,
    /// Whether the section under way has left anything out.
    is_selection: bool,
}

impl Album<'_> {
    fn sweeps(&mut self) -> Section {
        let (results, mut rows) = (self.results, Vec::new());
        let plotter = Plotter::new(results);
        for &along in GridColumns::of(&results.study).symbols() {
            for cells in self.select(&grid_points(&results.cells, along), MOST_FIGURES) {
                let lines = self.select(&lines(&cells, along), MOST_SERIES);
                if !lines.is_empty() {
                    let place = self.place(cells[0], |key| symbol(key) != along);
                    let draw = |metric| plotter.sweep(&lines, along, metric);
                    self.add_metrics(&mut rows, along, &place, draw);
                }
            }
        }
        let explanation = "Means with their 95% intervals. Dashed lines are bounds.";
        self.section("Regret along each sweep", explanation, rows)
    }

    fn curves(&mut self) -> Section {
        let (plotter, mut rows) = (Plotter::new(self.results), Vec::new());
        for cells in self.select(&grid_points(&self.results.cells, ""), MOST_FIGURES) {
            let cells = self.select(&cells, MOST_SERIES);
            let place = self.place(cells[0], |_| true);
            self.add_metrics(&mut rows, "round", &place, |metric| plotter.curves(&cells, metric));
        }
        let explanation = "The mean of the sum so far, in its 95% band. A dashed level is the \
                           bound on the sum over all T rounds.";
        self.section("Regret round by round", explanation, rows)
    }

    fn paths(&mut self) -> Section {
        let results = self.results;
        let traced: Vec<_> = results.cells.iter().filter(|cell| cell.trace.is_some()).collect();
        let mut row = Vec::new();
        for cell in self.select(&traced, MOST_FIGURES) {
            let label = naming::label(&results.study, cell, |_| true);
            row.extend(Plotter::path(cell).map(|figure| self.plot("path", figure, &label)));
        }
        let explanation = "Trial 0, at up to 400 evenly spaced rounds. A path in the plane starts \
                           at its hollow marker.";
        self.section("The learner beside the minimiser", explanation, vec![row])
    }

    /// Draws each featured metric. Local regret and the loss share a row; other figures flow on.
    fn add_metrics(
        &mut self,
        rows: &mut Vec<Vec<Plot>>,
        along: &str,
        place: &str,
        draw: impl Fn(Metric) -> Option<Figure>,
    ) {
        let metrics = naming::featured_metrics(self.results);
        let mut plots = Vec::new();
        for &metric in &metrics {
            let stem = format!("{metric}-by-{}", naming::spelt_out(along));
            plots.extend(draw(metric).map(|figure| (metric, self.plot(&stem, figure, place))));
        }
        let is_paired = |metric| matches!(metric, Metric::LocalRegret | Metric::Loss);
        let (pair, others): (Vec<_>, Vec<_>) = plots.into_iter().partition(|of| is_paired(of.0));
        for part in [others, pair].map(|part| part.into_iter().map(|(_, plot)| plot)) {
            match rows.last_mut() {
                Some(row) if metrics.len() == 1 => row.extend(part),
                _ => rows.push(part.collect()),
            }
        }
    }

    fn place(&self, cell: &CellResult, shown: impl Fn(&str) -> bool) -> String {
        let swept = naming::swept(&self.results.study, cell);
        naming::assignments(swept.filter(|(key, _)| is_shared(key) && shown(key)))
    }

    fn plot(&mut self, stem: &str, figure: Figure, place: &str) -> Plot {
        // Lower case, since some file systems do not tell cases apart.
        let stem = stem.to_lowercase();
        let stem: String = stem.chars().take(80).collect();
        let stem = stem.replace(|c: char| !c.is_ascii_alphanumeric() && c != '_', "-");
        let count = self.names.entry(stem.clone()).or_default();
        *count += 1;
        let file = format!("figures/{stem}-{count}.svg");
        Plot { file, figure: figure.title(place) }
    }

    fn select<T: Clone>(&mut self, items: &[T], most: usize) -> Vec<T> {
        self.is_selection |= items.len() > most;
        spread(items, most).cloned().collect()
    }

    fn section(&mut self, heading: &'static str, text: &str, mut rows: Vec<Vec<Plot>>) -> Section {
        let mut explanation = text.to_owned();
        if std::mem::take(&mut self.is_selection) {
            explanation += " The study is large, so this is an evenly spread selection; the CSV \
                            files have everything.";
        }
        rows.retain(|row| !row.is_empty());
        Section { heading, explanation, rows }
    }
}
