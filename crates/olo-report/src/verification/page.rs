//! The page: the conclusion, the findings, an overview, and then each claim in full.

use maud::{Markup, html};
use olo_verify::{Comparison, Finding, Verification};

use super::wording::{self, Status};
use super::{corrections, overview, plot};
use crate::number::{estimate, significant};
use crate::selection::choose;
use crate::text::counted;
use crate::{Cell, Column, Page, Table, Tone};

const MOST_COMPARISONS: usize = 40;

pub fn page(verification: &Verification) -> Page {
    let mut page = Page::new("Regret theorems, measured");
    page.paragraph(
        "Each claim is a statement about online optimisation of non-convex losses, run as an \
         experiment on one instance. A violation refutes a statement; a claim that holds is \
         evidence, and no proof.",
    );
    let (tone, lead, text) = wording::conclusion(verification);
    page.notice(tone, &lead, &text);
    let unexpected: Vec<_> = verification.claims.iter().filter(|it| !it.is_as_expected()).collect();
    if !unexpected.is_empty() {
        page.table(&overview(&unexpected, badge));
    }
    let corrections = corrections(verification);
    if !corrections.is_empty() {
        page.notice(Tone::Finding, wording::FINDINGS.0, wording::FINDINGS.1).table(&corrections);
    }

    for (source, findings) in wording::by_source(verification) {
        page.heading(source).push(html! { details {
            summary { "Overview of " (counted(findings.len() as u64, "claim")) }
            (overview(&findings, badge).to_html())
            p.note { (wording::HOW_TO_READ) }
        } });
        for finding in findings {
            page.push(card(finding, verification));
        }
    }
    page.push(html! { p.note { "Made by olo " (verification.olo) "." } });
    page
}

fn badge(finding: &Finding) -> Cell {
    Status::of(finding).badge(finding)
}

fn card(finding: &Finding, verification: &Verification) -> Markup {
    let status = Status::of(finding);
    let claims = || verification.claims.iter();
    let link = |id: &str| {
        html! {
            @if claims().any(|other| other.id == id) { a href={ "#" (id) } { (id) } } @else { (id) }
        }
    };
    let corrected = claims().filter(|other| other.correction.as_ref() == Some(&finding.id));
    html! { article class={ "claim " (status.tone().class()) } id=(finding.id) {
        div {
            h3 { (finding.id) " " (status.tone().badge(&status.spelt_out(finding))) }
            p { (finding.statement) }
            @if status == Status::Unexpected {
                p.notice { strong { "A failure of olo:" } " " (wording::surprise(finding)) }
            }
            dl {
                @if !finding.formula.is_empty() {
                    dt { @if finding.plot.is_rate { "Rate" } @else { "Bound" } }
                    dd { code { (finding.formula) } }
                }
                dt { "Instance" } dd { (finding.instance) }
                @if let Some(deciding) = finding.deciding() {
                    dt { "At worst" } dd { (result(finding, deciding)) }
                }
                @if let Some(correction) = &finding.correction {
                    dt { "Corrected" } dd { "in " (link(correction)) }
                }
                @for printed in corrected { dt { "Corrects" } dd { (link(&printed.id)) } }
            }
            @if finding.comparisons.len() > 1 { (comparisons(finding)) }
        }
        @if let Some(figure) = plot::figure(finding) {
            figure {
                (figure.to_markup())
                @if finding.plot.is_rate {
                    figcaption { "A rate has no constant, so it is drawn through the first point." }
                }
            }
        }
    } }
}

fn result(finding: &Finding, it: &Comparison) -> String {
    let at = if it.at.is_empty() { String::new() } else { format!(" ({})", it.at) };
    let ratio = finding.ratio.map(|_| format!(" Ratio {}.", wording::ratio(finding)));
    let (measured, ratio) = (estimate(it.measured, it.interval), ratio.unwrap_or_default());
    format!("{} = {measured}{at}; claimed {}.{ratio}", it.quantity, allowed(it))
}

fn allowed(comparison: &Comparison) -> String {
    let limit = wording::limit(comparison, significant(comparison.bound, 4));
    let limit = limit.replace("<= ", "≤\u{a0}").replace(">= ", "≥\u{a0}");
    match comparison.tolerance {
        0.0 => limit,
        tolerance => format!("{limit}, within {}", significant(tolerance, 2)),
    }
}

fn comparisons(finding: &Finding) -> Markup {
    let all: Vec<_> = finding.comparisons.iter().collect();
    let deciding = finding.deciding();
    let shown = choose(&all, MOST_COMPARISONS, |it| Some(it) == deciding);
    let mut table = Table::new([
        Column::name("quantity"),
        Column::name("where"),
        Column::number("measured"),
        Column::number("claimed"),
        Column::name("verdict"),
    ]);
    for it in &shown {
        let measured = estimate(it.measured, it.interval);
        table.row([
            it.quantity.clone(),
            it.at.clone(),
            measured,
            allowed(it),
            it.verdict.to_string(),
        ]);
    }
    html! { details {
        summary { (counted(all.len() as u64, "comparison")) }
        (table.without_blank_columns().to_html())
        @if shown.len() < all.len() { p.note { (shown.len()) " are shown; claims.csv has all." } }
    } }
}
