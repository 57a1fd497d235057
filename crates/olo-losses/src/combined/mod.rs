//! Losses made of other losses. They wrap whole instances, so a loss by itself pays nothing for them.

pub mod scaled;
pub mod sum;

use olo_core::InvalidParameter;

/// The error of a loss that sits under `key`: `loss.width` becomes `loss.terms.0.width`.
fn nested(error: InvalidParameter, key: &str) -> InvalidParameter {
    match error.name.strip_prefix("loss.") {
        Some(rest) => InvalidParameter::new(format!("loss.{key}.{rest}"), error.problem),
        None => error,
    }
}
