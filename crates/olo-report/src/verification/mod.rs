//! The report on a [`Verification`] of the papers' claims.
//!
//! | File | Holds |
//! |---|---|
//! | `report.html` | Each claim's statement, instance and verdict, with its figure |
//! | `claims.csv` | A row for each comparison on which a verdict rests |
//! | `figures/ID.svg` | What was measured for the claim `ID`, beside its bound |

mod page;
mod plot;
mod wording;

use std::io::{self, Write};

use olo_verify::{Finding, Verification};

use crate::outline::Outline;
use crate::{Cell, Column, Csv, Field, File, Table, Tone};
use wording::Status;

/// A table of the claims for a terminal. It ends with what the verdicts mean and how they add up.
pub fn summary(verification: &Verification) -> String {
    let mut outline = Outline::for_terminal();
    for (source, findings) in wording::by_source(verification) {
        outline.heading(source);
        outline.table(overview(&findings, |finding| Status::of(finding).marked(finding).into()));
    }
    let with = |status| verification.claims.iter().filter(move |of| Status::of(of) == status);
    outline.gap();
    outline.paragraph(wording::HOW_TO_READ);
    if with(Status::Observed).next().is_some() {
        outline.paragraph("+ Only observed on this instance, and not proved.");
    }
    if with(Status::Refuted).next().is_some() {
        outline.heading(format!("* {} {}", wording::FINDINGS.0, wording::FINDINGS.1));
        outline.table(corrections(verification));
    }
    for finding in with(Status::Unexpected) {
        outline.notice(
            Tone::Bad,
            format!("UNEXPECTED {}:", finding.id),
            wording::surprise(finding),
        );
    }
    let (tone, lead, text) = wording::conclusion(verification);
    outline.notice(tone, lead, text);
    outline.to_text()
}

/// The files of the report.
pub fn files(verification: &Verification) -> Vec<File<'_>> {
    let mut files = vec![
        File::text("report.html", page::page(verification).to_html()),
        File::streamed("claims.csv", |file| write_csv(verification, file)),
    ];
    files.extend(verification.claims.iter().filter_map(|finding| {
        Some(File::text(format!("figures/{}.svg", finding.id), plot::figure(finding)?.to_svg()))
    }));
    files
}

/// One row for each claim, with the comparison in which it fares worst.
fn overview(findings: &[&Finding], verdict: impl Fn(&Finding) -> Cell) -> Table {
    let numbers = ["measured", "bound", "ratio"].map(Column::number);
    let columns = [Column::name("claim")].into_iter().chain(numbers);
    let mut table = Table::new(columns.chain([Column::name("verdict")]));
    for finding in findings {
        let deciding = finding.deciding();
        table.row([
            Cell::link(&finding.id, &finding.id),
            deciding.map(|it| wording::brief(finding, it.measured)).unwrap_or_default().into(),
            deciding
                .map(|it| wording::limit(it, wording::brief(finding, it.bound)))
                .unwrap_or_default()
                .into(),
            wording::ratio(finding).into(),
            verdict(finding),
        ]);
    }
    table
}

/// Each statement that is false as printed, beside the claim that puts it right.
fn corrections(verification: &Verification) -> Table {
    let mut table =
        Table::new(["false as printed", "corrected in", "its verdict"].map(Column::name));
    let claims = &verification.claims;
    for finding in claims.iter().filter(|finding| Status::of(finding) == Status::Refuted) {
        let id = finding.correction.clone().unwrap_or_default();
        let [correction, outcome] = match claims.iter().find(|other| other.id == id) {
            Some(it) => [Cell::link(&id, &id), Status::of(it).badge(it)],
            None => [id.into(), "was not run".into()],
        };
        table.row([Cell::link(&finding.id, &finding.id), correction, outcome]);
    }
    table
}

fn write_csv(verification: &Verification, file: &mut dyn Write) -> io::Result<()> {
    let header =
        "id,verdict,expected,quantity,at,measured,low,high,side,bound,tolerance,verdict_here";
    let mut csv = Csv::new(file, header.split(','))?;
    for finding in &verification.claims {
        for it in &finding.comparisons {
            let verdicts = [finding.verdict, finding.expected, it.verdict].map(|of| of.to_string());
            let words = [&finding.id, &verdicts[0], &verdicts[1], &it.quantity, &it.at];
            let side = format!("{:?}", it.side).to_lowercase();
            let limit = [Field::Text(&side), it.bound.into(), it.tolerance.into()];
            let row = words.map(|word| Field::Text(word)).into_iter().chain([it.measured.into()]);
            let row = row.chain(Field::ends(it.interval)).chain(limit);
            csv.row(row.chain([Field::Text(&verdicts[2])]))?;
        }
    }
    csv.finish().map(drop)
}
