//! The README's plot: Gao's Theorem 1, measured against the printed and the corrected bound.

use olo_cli::Error;
use olo_report::{Axis, Figure, Series};
use olo_sim::{CellResult, Judgement};

const CLAIM: &str = "gao18.thm1.printed";

/// The counterexample that `verify` runs, at more horizons.
pub fn figure() -> Result<Figure, Error> {
    let claim = olo_verify::claims().into_iter().find(|claim| claim.id == CLAIM);
    let study = claim.and_then(|claim| claim.study(0));
    let study =
        study.ok_or_else(|| Error::input(format!("{CLAIM} is not a claim about regret")))?;
    let horizons: Vec<_> = (1..=10).map(|k| f64::from(100 * k * k)).collect();
    let results =
        olo_sim::run(study.experiment.sweep("horizon", &horizons)?).map_err(Error::input)?;

    let along = |value: fn(&CellResult) -> Option<f64>| {
        results.cells.iter().map(move |cell| (cell.horizon as f64, value(cell).unwrap_or(f64::NAN)))
    };
    fn claimed(cell: &CellResult) -> Option<&Judgement> {
        cell.claim.as_ref()
    }
    let x = Axis::linear("horizon T").including(0.0);
    Ok(Figure::new(x, Axis::linear("dynamic regret").including(0.0))
        .title("Theorem 1 of Gao, Li and Zhang is off by a factor of 2")
        .with(Series::bound("corrected bound", along(|cell| cell.bound.value)).black())
        .with(Series::points("measured (ONGD)", along(|cell| claimed(cell)?.measured)).look(0))
        .with(Series::bound("bound as printed", along(|cell| claimed(cell)?.value)).look(1)))
}
