//! Points as JSON.

use olo_tune::{Knob, Tuner};
use serde_json::{Value, json};

/// `{"id": 7, "point": {"NAME": 1.25}}`.
pub fn question(tuner: &Tuner) -> Value {
    let asked = tuner.ask();
    json!({"id": asked.id, "point": point(&tuner.settings().knobs, &asked.point)})
}

/// Each knob's value by name. Whole knobs get integers, which typed readers insist on.
pub fn point(knobs: &[Knob], values: &[f64]) -> Value {
    let entry = |(knob, &value): (&Knob, &f64)| {
        let whole = knob.is_whole() && value == value as i64 as f64;
        (knob.name.clone(), if whole { json!(value as i64) } else { json!(value) })
    };
    knobs.iter().zip(values).map(entry).collect()
}
