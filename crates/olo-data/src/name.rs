//! Finding a column by its name, however that was typed.

use crate::Error;
use crate::cell::is_one_of;

/// A name without what people vary: letter case, spaces and underscores.
pub(crate) fn fold(name: &str) -> String {
    name.chars().filter(|&c| !c.is_whitespace() && c != '_').flat_map(char::to_lowercase).collect()
}

/// A key to sort by, under which `x2` comes before `x10`.
pub(crate) fn order(name: &str) -> impl Ord {
    let folded = fold(name);
    (folded.len(), folded, name)
}

/// Whether a column is called `Date`, `order_date` or the like, but not `days_since_start_date`.
pub(crate) fn names_dates(name: &str) -> bool {
    const DATES: [&str; 5] = ["date", "datetime", "timestamp", "datum", "fecha"];
    const SPANS: [&str; 8] = ["to", "since", "until", "from", "before", "after", "per", "days"];

    let last_capitalised = name.rfind(char::is_uppercase).map(|start| &name[start..]);
    let words = || name.split(|c: char| !c.is_alphabetic()).chain(last_capitalised);
    let has = |listed| words().any(|word| is_one_of(word.as_bytes(), listed));
    has(&DATES) && !has(&SPANS) && !fold(name).ends_with("todate")
}

/// Whether a column is called `Day`, `Time (UTC)` or the like, as a duration may be too.
pub(crate) fn names_times(name: &str) -> bool {
    const TIMES: [&str; 7] = ["time", "day", "week", "month", "period", "ds", "ts"];
    is_one_of(fold(name.split(['(', '[']).next().unwrap_or_default()).as_bytes(), &TIMES)
}

/// The columns called exactly `name` or, failing that, nearly so. There is at least one.
pub(crate) fn find_all(columns: &[String], name: &str) -> Result<Vec<usize>, Error> {
    let matching = |matches: &dyn Fn(&str) -> bool| -> Vec<usize> {
        (0..columns.len()).filter(|&column| matches(&columns[column])).collect()
    };
    let folded = fold(name);
    [matching(&|column| column == name.trim()), matching(&|column| fold(column) == folded)]
        .into_iter()
        .find(|found| !found.is_empty())
        .ok_or_else(|| Error::UnknownColumn { name: name.into(), columns: columns.to_vec() })
}

/// The one column called `name`.
pub(crate) fn find(columns: &[String], name: &str) -> Result<usize, Error> {
    match find_all(columns, name)?[..] {
        [column] => Ok(column),
        _ => Err(Error::RepeatedColumn(name.into())),
    }
}
