//! Replacing numbers within plain data, by paths such as `drift.at.0`.

use olo_core::InvalidParameter;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Number, Value};

/// `data`, with the number at each path replaced.
pub fn replaced<'a, T: Clone + Serialize + DeserializeOwned>(
    data: &T,
    numbers: impl IntoIterator<Item = (&'a str, &'a Number)>,
) -> Result<T, InvalidParameter> {
    let numbers: Vec<_> = numbers.into_iter().collect();
    if numbers.is_empty() {
        return Ok(data.clone());
    }
    // serde does not say which number it refused, so each is then tried by itself.
    replace_all(data, &numbers).map_err(|error| {
        numbers.chunks(1).find_map(|one| replace_all(data, one).err()).unwrap_or(error)
    })
}

/// A refusal by serde is put down to the first of the `numbers`.
fn replace_all<T: Serialize + DeserializeOwned>(
    data: &T,
    numbers: &[(&str, &Number)],
) -> Result<T, InvalidParameter> {
    let refuse = |error| {
        InvalidParameter::new(numbers[0].0, format!("cannot be swept over these values: {error}"))
    };
    let mut tree = serde_json::to_value(data).map_err(refuse)?;
    if let Some(key) = first_null(&tree) {
        return Err(InvalidParameter::new(key, "must be finite"));
    }
    for &(key, number) in numbers {
        let absent = || InvalidParameter::new(key, "is not in the experiment");
        *place(&mut tree, key).ok_or_else(absent)? = number.clone().into();
    }
    serde_json::from_value(tree).map_err(refuse)
}

/// The node at the path `key`.
pub fn place<'a>(tree: &'a mut Value, key: &str) -> Option<&'a mut Value> {
    key.split('.').try_fold(tree, |node, name| match node {
        Value::Array(items) => items.get_mut(name.parse::<usize>().ok()?),
        // A key or a table that is at its default has been left out.
        Value::Object(table) => {
            Some(table.entry(name).or_insert_with(|| Value::Object(Default::default())))
        }
        _ => None,
    })
}

/// The path to the first number that JSON could not hold.
fn first_null(node: &Value) -> Option<String> {
    let within = |name: String, child: &Value| match child {
        Value::Null => Some(name),
        _ => first_null(child).map(|rest| format!("{name}.{rest}")),
    };
    match node {
        Value::Array(items) => {
            items.iter().enumerate().find_map(|(i, item)| within(i.to_string(), item))
        }
        Value::Object(table) => table.iter().find_map(|(name, child)| within(name.clone(), child)),
        _ => None,
    }
}
