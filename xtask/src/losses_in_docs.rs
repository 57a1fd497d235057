//! The docs have a row for every loss and drift. This is here because a packaged crate has no docs/.

use olo_losses::{Drift, LossSpec};

#[test]
fn every_loss_and_drift_has_a_row() {
    let page = std::fs::read_to_string(crate::workspace().join("docs/losses.md")).unwrap();
    for schema in [schemars::schema_for!(LossSpec), schemars::schema_for!(Drift)] {
        for kind in schema.get("oneOf").unwrap().as_array().unwrap() {
            let name = kind["properties"]["kind"]["const"].as_str().unwrap();
            assert!(page.contains(&format!("| `{name}`")), "docs/losses.md lacks {name}");
        }
    }
}
