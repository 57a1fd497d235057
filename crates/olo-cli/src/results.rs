//! The end of a run or a merge: storing and printing the results.

use olo_core::Version;
use olo_sim::{CellResult, ClaimResult, Comparison, Plan, Results, Slope, Tally, Verdict};
use serde::Serialize;

use crate::store::Folder;
use crate::{Error, Outcome, output};

/// Sums up one tally for each unit of the plan.
pub fn present(
    plan: &Plan,
    tallies: Vec<Tally>,
    folder: Option<&Folder>,
    as_json: bool,
) -> Result<Outcome, Error> {
    let results = plan.summarise(tallies).map_err(Error::input)?;
    if let Some(folder) = folder {
        folder.write_results(&results)?;
    }
    let is_refuted = results.claim.as_ref().is_some_and(|claim| claim.verdict == Verdict::Violated);
    if as_json {
        output::print_json(&Printed::from(results))?;
    } else {
        output::print(olo_report::study::summary(&results))?;
    }
    Ok(if is_refuted { Outcome::Refuted } else { Outcome::Done })
}

/// The results without the study, the curves and the traces.
#[derive(Serialize)]
struct Printed {
    format: Version<1>,
    olo: String,
    cells: Vec<CellResult>,
    slopes: Vec<Slope>,
    comparisons: Vec<Comparison>,
    #[serde(skip_serializing_if = "Option::is_none")]
    claim: Option<ClaimResult>,
}

impl From<Results> for Printed {
    fn from(results: Results) -> Self {
        let Results { format, olo, mut cells, slopes, comparisons, claim, .. } = results;
        for cell in &mut cells {
            (cell.rounds, cell.trace) = Default::default();
            for summary in cell.metrics.values_mut() {
                (summary.curve, summary.band) = Default::default();
            }
        }
        Self { format, olo, cells, slopes, comparisons, claim }
    }
}
