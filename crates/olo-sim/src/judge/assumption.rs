//! A claim's condition, such as `0 < eta <= 1/L1`.

use olo_core::{InvalidParameter, ROUNDING};

use crate::formula::Scope;

/// Why the condition `text`, which is the value of `key`, fails; `None` if it is met.
pub fn failure(key: &str, text: &str, scope: &Scope) -> Result<Option<String>, InvalidParameter> {
    let is_relation = |c| matches!(c, '<' | '>' | '=' | '≤' | '≥');
    let sides: Vec<&str> = text.split(is_relation).filter(|side| !side.is_empty()).collect();
    let relations: Vec<&str> =
        text.split(|c| !is_relation(c)).filter(|relation| !relation.is_empty()).collect();
    let malformed = || {
        InvalidParameter::new(
            key,
            "must compare formulas with <, <=, >, >= or ==, as in \"eta <= 1/L1\"",
        )
    };
    if relations.is_empty() || sides.len() != relations.len() + 1 {
        return Err(malformed());
    }
    let formulas = sides.iter().map(|side| scope.bind(key, side)).collect::<Result<Vec<_>, _>>()?;
    let mut failure = None;
    for (relation, pair) in relations.iter().zip(formulas.windows(2)) {
        let met: fn(f64, f64, f64) -> bool = match *relation {
            "<" => |left, right, _| left < right,
            ">" => |left, right, _| left > right,
            "<=" | "≤" => |left, right, slack| left <= right + slack,
            ">=" | "≥" => |left, right, slack| left >= right - slack,
            "==" | "=" => |left, right, slack| (left - right).abs() <= slack,
            _ => return Err(malformed()),
        };
        let why = match pair {
            [Err(missing), _] | [_, Err(missing)] => missing.to_string(),
            [Ok(left), Ok(right)]
                if !met(
                    left.value(),
                    right.value(),
                    ROUNDING * right.value().abs().min(f64::MAX),
                ) =>
            {
                format!("{:?} {relation} {:?} is false", left.value(), right.value())
            }
            _ => continue,
        };
        failure.get_or_insert(format!("the claim assumes {}, but {why}", text.trim()));
    }
    Ok(failure)
}
