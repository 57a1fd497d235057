//! What each column is for, settled from its name and its first cells.

use std::collections::HashMap;

use crate::cell::{Cell, is_date, may_be_date};
use crate::error::excerpt;
use crate::name::{find, find_all, fold, names_dates, names_times, order};
use crate::{DecimalMark, Error, Options, Reason, Schema};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Role {
    /// The feature with this index.
    Feature(usize),
    /// A feature that has had no value yet. If its first is text, it is left out after all.
    Blank(usize),
    Target,
    LeftOut(Reason),
}

impl Role {
    pub fn blank_feature(&self) -> Option<usize> {
        match *self {
            Self::Blank(index) => Some(index),
            _ => None,
        }
    }
}

/// The kinds of cell that a column was seen to hold.
#[derive(Clone, Default)]
pub(crate) struct Survey {
    numbers: usize,
    /// How many of the numbers could be dates.
    serials: usize,
    /// The last number, and whether any was above, or below, the one before it.
    last: Option<f64>,
    rises: bool,
    falls: bool,
    flags: usize,
    dates: usize,
    texts: usize,
    points: usize,
    commas: usize,
}

impl Survey {
    pub fn add(&mut self, text: &[u8]) {
        let (cell, only_mark) = Cell::survey(text);
        match cell {
            Cell::Number(value) => {
                self.numbers += 1;
                self.serials += usize::from(may_be_date(value));
                let before = self.last.replace(value).unwrap_or(value);
                self.rises |= value > before;
                self.falls |= value < before;
            }
            Cell::Flag(_) => self.flags += 1,
            Cell::Text if is_date(text) => self.dates += 1,
            Cell::Text => self.texts += 1,
            Cell::Missing => {}
        }
        self.points += usize::from(only_mark == Some(DecimalMark::Point));
        self.commas += usize::from(only_mark == Some(DecimalMark::Comma));
    }

    /// Why the column cannot be a feature. A few words among numbers are mistakes to be named.
    pub fn objection(&self, name: &str) -> Option<Reason> {
        // Ten durations are in order by chance less than once in a million.
        let is_clock = self.numbers >= 10 && self.rises != self.falls && names_times(name);
        if self.has_numbers() && self.serials == self.numbers && (is_clock || names_dates(name)) {
            return Some(Reason::Date);
        }
        let words = self.dates + self.texts;
        let is_feature = self.numbers >= words || self.flags > 20 * words;
        (!is_feature).then_some(if self.dates > self.texts { Reason::Date } else { Reason::Text })
    }

    pub fn has_numbers(&self) -> bool {
        self.numbers > 0
    }

    fn is_blank(&self) -> bool {
        self.numbers + self.flags + self.dates + self.texts == 0
    }
}

/// A column that was left out on the evidence of one cell. If numbers follow, that cell was a slip.
pub(crate) struct Doubt {
    pub column: usize,
    pub line: u64,
    pub cell: String,
    /// Numbers less words, in the cells since.
    lead: i32,
}

impl Doubt {
    pub fn new(column: usize, line: u64, cell: &[u8]) -> Self {
        Self { column, line, cell: excerpt(cell), lead: 0 }
    }

    pub fn add(&mut self, text: &[u8]) {
        match Cell::survey(text).0 {
            Cell::Number(_) => self.lead += 1,
            Cell::Text => self.lead -= 1,
            Cell::Flag(_) | Cell::Missing => {}
        }
    }

    pub fn was_a_slip(&self) -> bool {
        self.lead >= 5
    }

    pub fn is_settled(&self) -> bool {
        self.lead <= -20
    }
}

/// The mark that most numbers in the columns that matter fit, if any fits only one.
pub(crate) fn decimal_mark(surveys: &[Survey], roles: &[Role]) -> Option<DecimalMark> {
    let used = surveys.iter().zip(roles).filter(|(_, role)| !matches!(role, Role::LeftOut(_)));
    match used.fold((0, 0), |sum, (survey, _)| (sum.0 + survey.points, sum.1 + survey.commas)) {
        (0, 0) => None,
        (points, commas) if commas > points => Some(DecimalMark::Comma),
        _ => Some(DecimalMark::Point),
    }
}

/// Each column's role, and the features' names in the order of their indices.
pub(crate) fn assign_roles(
    names: &[String],
    surveys: &[Survey],
    target: Option<usize>,
    options: &Options,
) -> Result<(Vec<Role>, Vec<String>), Error> {
    let mut roles = vec![None; names.len()];
    for name in &options.ignore {
        for column in find_all(names, name)? {
            roles[column] = Some(Role::LeftOut(Reason::Ignored));
        }
    }
    if let Some(column) = target
        && roles[column].replace(Role::Target).is_some()
    {
        return Err(Error::Conflict(format!("the target `{}` is also ignored", names[column])));
    }

    let mut features = Vec::new();
    if let Some(schema) = &options.continues {
        features.clone_from(&schema.features);
        place_known_features(schema, names, &mut roles)?;
    }
    let mut new_features = Vec::new();
    for (column, role) in roles.iter_mut().enumerate().filter(|(_, role)| role.is_none()) {
        let reason = (surveys[column].objection(&names[column]))
            .or(names[column].is_empty().then_some(Reason::Unnamed))
            .or(options.continues.is_some().then_some(Reason::NotInModel));
        *role = reason.map(Role::LeftOut);
        new_features.extend(reason.is_none().then_some(column));
    }
    if options.order_by_name {
        new_features.sort_by_cached_key(|&column| order(&names[column]));
    }
    for column in new_features {
        let role = if surveys[column].is_blank() { Role::Blank } else { Role::Feature };
        roles[column] = Some(role(features.len()));
        features.push(names[column].clone());
    }
    Ok((roles.into_iter().flatten().collect(), features))
}

/// Finds the columns of an earlier table's features. Namesakes are matched in their order.
fn place_known_features(
    schema: &Schema,
    names: &[String],
    roles: &mut [Option<Role>],
) -> Result<(), Error> {
    let mut free: HashMap<String, Vec<usize>> = HashMap::new();
    for (column, name) in names.iter().enumerate().filter(|&(column, _)| roles[column].is_none()) {
        free.entry(fold(name)).or_default().push(column);
    }
    for (index, feature) in schema.features.iter().enumerate() {
        let Some(columns) = free.get_mut(&fold(feature)).filter(|columns| !columns.is_empty())
        else {
            let state = if find(names, feature).is_ok() { "ignored" } else { "not in this table" };
            let problem = format!("the model uses the column `{feature}`, which is {state}");
            return Err(Error::Conflict(problem));
        };
        let exact = columns.iter().position(|&column| names[column] == *feature);
        let column = columns.remove(exact.unwrap_or(0));
        let is_blank = schema.blank.contains(&index);
        roles[column] = Some(if is_blank { Role::Blank(index) } else { Role::Feature(index) });
    }
    Ok(())
}
