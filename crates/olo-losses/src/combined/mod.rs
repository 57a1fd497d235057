//! Losses made of other losses. They wrap whole instances, so a loss by itself pays nothing for them.

mod scaled;
mod sum;

use olo_core::InvalidParameter;

pub use scaled::Scaled;
pub use sum::Sum;

/// The error of a loss that sits under `key`: `loss.width` becomes `loss.terms.0.width`.
fn nested(error: InvalidParameter, key: &str) -> InvalidParameter {
    match error.name.strip_prefix("loss.") {
        Some(rest) => InvalidParameter::new(format!("loss.{key}.{rest}"), error.problem),
        None => error,
    }
}
