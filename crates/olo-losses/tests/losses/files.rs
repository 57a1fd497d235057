//! Losses and drifts as data.

use olo_losses::{Drift, LossSpec};
use serde_json::{from_value, json};

#[test]
fn unknown_keys_are_refused() {
    assert!(from_value::<LossSpec>(json!({"kind": "geman-mcclure"})).is_ok());
    assert!(from_value::<LossSpec>(json!({"kind": "cone", "width": 1})).is_err());
    assert!(from_value::<Drift>(json!({"kind": "none", "at": [1]})).is_err());
}

#[test]
fn the_schema_describes_every_kind_and_key() {
    for schema in [schemars::schema_for!(LossSpec), schemars::schema_for!(Drift)] {
        for kind in schema.get("oneOf").unwrap().as_array().unwrap() {
            assert!(kind["description"].is_string(), "{kind}");
            assert_eq!(kind["additionalProperties"], false, "{kind}");
            for (name, key) in kind["properties"].as_object().unwrap() {
                assert!(name == "kind" || key["description"].is_string(), "{name} in {kind}");
            }
        }
    }
}
