//! Tests of olo-losses, through its public interface.

mod data;
mod drifts;
mod files;

use std::sync::Arc;

use olo_core::set::{AnySet, Ball};
use olo_core::{Instance, InvalidParameter};
use olo_losses::{Setting, instance};
use serde_json::{Value, from_value};

fn ball(radius: f64) -> AnySet {
    AnySet::Ball(Ball::new(radius).unwrap())
}

/// The instance that an experiment file with these tables describes.
fn build(
    loss: &Value,
    drift: &Value,
    (horizon, dimension): (u64, usize),
    set: &AnySet,
) -> Result<Arc<dyn Instance>, InvalidParameter> {
    let (loss, drift) = (from_value(loss.clone()).unwrap(), from_value(drift.clone()).unwrap());
    instance(&loss, &drift, &Setting { horizon, dimension, seed: 7, set })
}

#[track_caller]
fn assert_close(actual: f64, expected: f64, relative: f64) {
    let close = actual == expected || (actual - expected).abs() <= relative * expected.abs();
    assert!(close, "{actual:e} is not {expected:e}");
}
