//! `olo verify`, on the quick claims about Gao's Theorem 1.

use serde_json::json;

use crate::sandbox::{Sandbox, olo};

const PRINTED: &str = "verify --only gao18.thm1.printed";

#[test]
fn an_expected_violation_exits_0_and_says_how_to_get_the_report() {
    let text = olo(PRINTED).success();
    assert!(text.contains("violated *") && text.contains("not failures of olo"), "{text}");
    assert!(text.lines().last().unwrap().contains("--out DIR"), "{text}");
}

#[test]
fn json_has_the_fixed_fields_and_the_same_bytes_on_any_number_of_threads() {
    let run = |threads| olo(&format!("{PRINTED} --seed 3 --json --threads {threads}"));
    assert_eq!(run(1).success(), run(3).success());
    let claim = &run(2).json()["claims"][0];
    let fields = ["id", "verdict", "expected"].map(|key| claim[key].clone());
    assert_eq!(json!(fields), json!(["gao18.thm1.printed", "violated", "violated"]));
    assert!((1.9..=2.0).contains(&claim["ratio"].as_f64().unwrap()), "{claim}");
}

#[test]
fn the_folder_holds_the_report_and_what_json_prints() {
    let sandbox = Sandbox::new();
    let json = sandbox.olo(&format!("{PRINTED} --json --out a/b")).success();
    assert_eq!(sandbox.read("a/b/verification.json"), json);
    let figure = sandbox.read("a/b/figures/gao18.thm1.printed.svg");
    assert!(sandbox.read("a/b/report.html").contains(figure.trim_end()));
    let again = sandbox.olo(&format!("{PRINTED} --out a/b")).success();
    assert!(again.ends_with("report.html\n"), "{again}");
}

#[test]
fn another_report_is_never_replaced() {
    let sandbox = Sandbox::new();
    sandbox.write("report.html", "mine");
    assert!(sandbox.olo(&format!("{PRINTED} --out .")).bad_input().contains("report.html exists"));
    assert_eq!(sandbox.read("report.html"), "mine");
    let onto_a_file = sandbox.olo(&format!("{PRINTED} --out report.html")).bad_input();
    assert!(onto_a_file.contains("cannot create the folder report.html"), "{onto_a_file}");
}

#[test]
fn a_prefix_that_matches_nothing_is_bad_input() {
    let sandbox = Sandbox::new();
    let message = sandbox.olo("verify --only goa18 --out report").bad_input();
    assert!(message.contains("did you mean `gao18`?"), "{message}");
    assert!(!sandbox.path("report").exists());
    assert!(olo("verify --threads 0").bad_input().contains("--threads"));
}
