//! Text in a figure. No font is at hand, so widths are estimates for Helvetica and its stand-ins.

use maud::{Markup, html};
use textwrap::core::display_width;

use super::{Point, px};
use crate::number::with_minus;
use crate::text::printable;

pub(super) const SIZE: f64 = 13.0;
pub(super) const LEADING: f64 = 17.0;
/// How far the baseline lies below the middle of a digit.
pub(super) const HALF_HEIGHT: f64 = 0.35 * SIZE;

pub(super) fn width(text: &str) -> f64 {
    let ems = text.chars().map(|c| match c {
        ' ' | '.' | ',' | ':' | '\'' | 'i' | 'j' | 'l' | 'f' | 't' | 'I' => 0.3,
        'r' | '(' | ')' | '[' | ']' | '-' | '/' => 0.36,
        'm' | 'w' | 'M' | 'W' | '@' | '%' | '…' => 0.95,
        'A'..='Z' | '&' => 0.73,
        _ => 0.58 * display_width(c.encode_utf8(&mut [0; 4])) as f64,
    });
    ems.sum::<f64>() * SIZE
}

/// Breaks `text` into lines no wider than `room`. An ellipsis ends it if it needs too many.
pub(super) fn wrap(text: &str, room: f64, most_lines: usize) -> Vec<String> {
    let most_columns = (room / (0.4 * SIZE)) as usize;
    let shown: String = text.trim().chars().take(2 * most_columns * most_lines).collect();
    let shown = printable(&shown);
    let lines = (1..=most_columns)
        .rev()
        .map(|columns| textwrap::wrap(&shown, columns))
        .find(|lines| lines.iter().all(|line| width(line) <= room))
        .unwrap_or_default();
    let mut lines: Vec<_> = lines.into_iter().filter(|l| !l.is_empty()).map(String::from).collect();
    if lines.len() > most_lines {
        lines.truncate(most_lines);
        lines[most_lines - 1].pop();
        lines[most_lines - 1].push('…');
    }
    lines
}

/// Lines of text, the first of them with its baseline at `y`.
pub(super) fn lines(lines: &[String], (x, y): Point) -> Markup {
    html! { @for (index, line) in lines.iter().enumerate() {
        text x=(px(x)) y=(px(y + index as f64 * LEADING)) { (line) }
    } }
}

/// A number that may end in a raised power of ten.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Numeral {
    pub digits: String,
    pub power: Option<i32>,
}

impl Numeral {
    const POWER_SIZE: f64 = 9.5;

    pub fn width(&self) -> f64 {
        let power = self.power.map_or(0.0, |power| width(&with_minus(&power.to_string())));
        width(&with_minus(&self.digits)) + power * Self::POWER_SIZE / SIZE
    }

    pub fn draw(&self, (x, y): Point) -> Markup {
        html! { text x=(px(x)) y=(px(y)) {
            (with_minus(&self.digits))
            @if let Some(power) = self.power {
                tspan dy="-5" font-size=(Self::POWER_SIZE) { (with_minus(&power.to_string())) }
            }
        } }
    }
}
