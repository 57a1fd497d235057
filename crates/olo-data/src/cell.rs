//! What one cell holds: numbers as people write them, yes and no, gaps, dates and text.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::Fault;
use crate::error::excerpt;

const MISSING: [&str; 18] = [
    "", "na", "n/a", "nan", "<na>", "null", "none", "\\n", "?", "-", "--", ".", "#n/a", "#div/0!",
    "#value!", "#num!", "#ref!", "#name?",
];
const YES: [&str; 4] = ["yes", "y", "true", "on"];
const NO: [&str; 4] = ["no", "n", "false", "off"];
const MONTHS: [&str; 12] =
    ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

/// The mark between a number's whole part and its fraction. The other one may group thousands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum DecimalMark {
    /// 1,234.5
    Point,
    /// 1.234,5
    Comma,
}

impl fmt::Display for DecimalMark {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Point => "point",
            Self::Comma => "comma",
        })
    }
}

impl FromStr for DecimalMark {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.to_ascii_lowercase().as_str() {
            "point" | "." => Ok(Self::Point),
            "comma" | "," => Ok(Self::Comma),
            _ => Err("expected `point` or `comma`"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Cell {
    /// Always finite.
    Number(f64),
    Flag(bool),
    Missing,
    Text,
}

impl Cell {
    fn of_number(value: f64) -> Self {
        if value.is_finite() { Self::Number(value) } else { Self::Missing }
    }

    fn of_word(text: &[u8]) -> Self {
        if is_one_of(text, &MISSING) {
            Self::Missing
        } else if is_one_of(text, &YES) {
            Self::Flag(true)
        } else if is_one_of(text, &NO) {
            Self::Flag(false)
        } else {
            Self::Text
        }
    }

    /// Reads a cell under either decimal mark, and says which if only one fits.
    pub fn survey(text: &[u8]) -> (Self, Option<DecimalMark>) {
        match (number(text, DecimalMark::Point), number(text, DecimalMark::Comma)) {
            (Some(value), Some(_)) => (Self::of_number(value), None),
            (Some(value), None) => (Self::of_number(value), Some(DecimalMark::Point)),
            (None, Some(value)) => (Self::of_number(value), Some(DecimalMark::Comma)),
            (None, None) => (Self::of_word(text), None),
        }
    }
}

pub(crate) fn is_one_of(text: &[u8], words: &[&str]) -> bool {
    words.iter().any(|word| text.eq_ignore_ascii_case(word.as_bytes()))
}

pub(crate) fn is_number(text: &[u8]) -> bool {
    matches!(Cell::survey(text).0, Cell::Number(_))
}

/// Whether a text that is not a number looks like a date or a time. Only remarks depend on it.
pub(crate) fn is_date(text: &[u8]) -> bool {
    let joins_numbers = text.first().is_some_and(u8::is_ascii_digit)
        && text.windows(2).any(|pair| b"-/.:".contains(&pair[0]) && pair[1].is_ascii_digit());
    let names_month = || {
        let mut words = text.split(|byte| !byte.is_ascii_alphabetic());
        words.any(|word| word.get(..3).is_some_and(|start| is_one_of(start, &MONTHS)))
    };
    joins_numbers || text.iter().any(u8::is_ascii_digit) && names_month()
}

/// Whether a number could be a date of our time: in a spreadsheet's days since 1900, as YYYYMMDD, or
/// in seconds or milliseconds since 1970.
pub(crate) fn may_be_date(number: f64) -> bool {
    let spans = [1e4..8e4, 1.9e7..2.2e7, 1e8..5e9, 1e11..5e12];
    spans.iter().any(|span| span.contains(&number))
}

/// Reads the cells of one table, all of which share a decimal mark.
pub(crate) struct CellReader {
    /// If none is given, the first number that fits only one mark settles it.
    mark: Option<DecimalMark>,
    /// The mark that goes with the table's separator, which is trusted until then.
    customary: DecimalMark,
}

impl CellReader {
    pub fn new(mark: Option<DecimalMark>, separator: u8) -> Self {
        let customary = if separator == b';' { DecimalMark::Comma } else { DecimalMark::Point };
        Self { mark, customary }
    }

    #[inline]
    pub fn read(&mut self, text: &[u8]) -> Result<Cell, Fault> {
        let value = match self.mark {
            Some(mark) => number(text, mark),
            None if text.iter().any(|byte| b".,".contains(byte)) => None,
            None => number(text, DecimalMark::Point),
        };
        match value {
            Some(value) => Ok(Cell::of_number(value)),
            None => self.read_doubtful(text),
        }
    }

    #[cold]
    fn read_doubtful(&mut self, text: &[u8]) -> Result<Cell, Fault> {
        let (cell, only_mark) = Cell::survey(text);
        match (cell, self.mark, only_mark) {
            (Cell::Number(_), Some(mark), _) => {
                Err(Fault::OtherDecimalMark { cell: excerpt(text), mark })
            }
            (Cell::Number(_), None, Some(_)) => {
                self.mark = only_mark;
                Ok(cell)
            }
            (Cell::Number(_), None, None) => {
                let written =
                    if text.contains(&b',') { DecimalMark::Comma } else { DecimalMark::Point };
                let value = number(text, written).filter(|_| written == self.customary);
                // The guess binds the rest of the table, so a wrong one cannot pass unnoticed.
                self.mark = Some(written);
                value.map(Cell::of_number).ok_or(Fault::AmbiguousNumber { cell: excerpt(text) })
            }
            _ => Ok(cell),
        }
    }
}

#[inline]
fn number(text: &[u8], mark: DecimalMark) -> Option<f64> {
    let plain = match mark {
        DecimalMark::Point => fast_float2::parse(text).ok(),
        DecimalMark::Comma => plain_with_comma(text),
    };
    plain.or_else(|| formatted(str::from_utf8(text).ok()?, mark))
}

fn plain_with_comma(text: &[u8]) -> Option<f64> {
    let mut buffer = [0; 32];
    let swapped = buffer.get_mut(..text.len())?;
    for (to, &from) in swapped.iter_mut().zip(text) {
        *to = match from {
            b',' => b'.',
            b'.' => b',',
            _ => from,
        };
    }
    fast_float2::parse(swapped).ok()
}

/// A number as a spreadsheet displays it: `$1,234.50`, `12 %`, `(3.5)`, `−1 234,5`.
#[cold]
fn formatted(text: &str, mark: DecimalMark) -> Option<f64> {
    const MINUS: [char; 2] = ['-', '\u{2212}'];
    let decoration = |c: char| c.is_whitespace() || "$€£¥₹".contains(c);
    let text = text.trim_matches(decoration);
    let negated = (text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')))
        .or_else(|| text.strip_prefix(MINUS))
        .or_else(|| text.strip_suffix(MINUS));
    let text = negated.or_else(|| text.strip_prefix('+')).unwrap_or(text);
    let percentage = text.strip_suffix('%');
    let text = percentage.unwrap_or(text).trim_matches(decoration);
    if !text.starts_with(|c: char| c.is_ascii_digit()) {
        return None;
    }

    let (decimal, thousands) = if mark == DecimalMark::Point { ('.', ',') } else { (',', '.') };
    let (whole, fraction) = text.split_once(decimal).unwrap_or((text, ""));
    let groups: Vec<&str> =
        whole.split([thousands, ' ', '\u{a0}', '\u{202f}', '\'', '’']).collect();
    let well_grouped = groups.len() == 1
        || groups[0].len() <= 3
            && !whole.starts_with('0')
            && groups[1..].iter().all(|group| group.len() == 3);
    let point = if fraction.is_empty() { "" } else { "." };
    // Moving the exponent, unlike dividing, gives the bits of the plain spelling.
    let exponent = if percentage.is_some() { "e-2" } else { "" };
    let plain = format!("{}{point}{fraction}{exponent}", groups.concat()).replace(MINUS, "-");
    let value: f64 = plain.parse().ok().filter(|_| well_grouped)?;
    Some(if negated.is_some() { -value } else { value })
}
