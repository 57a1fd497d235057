//! Finding a column by its name, however that was typed.

use crate::Error;

/// A name without what people vary: letter case, spaces and underscores.
pub(crate) fn fold(name: &str) -> String {
    name.chars().filter(|&c| !c.is_whitespace() && c != '_').flat_map(char::to_lowercase).collect()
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
