//! `olo falsify`, and the examples of docs/own.md.

use crate::sandbox::Sandbox;

const OWN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/own.md");

/// A sandbox with the page's experiments, as `claim.toml`, `search.toml` and `formula.toml`.
fn examples() -> Sandbox {
    let page = std::fs::read_to_string(OWN).unwrap();
    let blocks = page.split("```toml\n").skip(1).map(|rest| rest.split("```").next().unwrap());
    let sandbox = Sandbox::new();
    for (name, block) in ["claim.toml", "search.toml", "formula.toml"].into_iter().zip(blocks) {
        sandbox.write(name, block);
    }
    sandbox
}

fn refuted(sandbox: &Sandbox, arguments: &str) -> serde_json::Value {
    let finished = sandbox.olo(arguments);
    assert_eq!(finished.status, Some(1), "{finished:#?}");
    serde_json::from_str(&finished.stdout).unwrap()
}

#[test]
fn the_claim_on_a_formula_applies_and_holds() {
    assert_eq!(examples().olo("run formula.toml --json").json()["claim"]["verdict"], "holds");
}

#[test]
fn a_counterexample_is_a_file_that_run_reproduces() {
    let sandbox = examples();
    let found = refuted(&sandbox, "falsify search.toml --evaluations 500 --out out --json");
    assert!(found["verdict"] == "violated" && found["ratio"].as_f64() > Some(1.8), "{found}");
    assert_eq!(
        refuted(&sandbox, "run out/counterexample.toml --json")["claim"]["ratio"],
        found["ratio"]
    );
    assert_eq!(
        refuted(&sandbox, "falsify search.toml --evaluations 500 --out out --json --threads 1"),
        found
    );
    assert!(
        sandbox
            .olo("falsify search.toml --evaluations 40 --out out")
            .bad_input()
            .contains("holds another instance")
    );
}

#[test]
fn a_true_claim_holds_and_is_not_refuted() {
    let sandbox = examples();
    assert_eq!(sandbox.olo("run claim.toml --json").json()["claim"]["verdict"], "holds");
    sandbox.write("true.toml", sandbox.read("search.toml").replace("\"K*sqrt", "\"2*K*sqrt"));
    assert_eq!(
        sandbox.olo("falsify true.toml --evaluations 300 --json").json()["verdict"],
        "not-refuted"
    );
}

#[test]
fn a_file_with_no_claim_is_bad_input() {
    let sandbox = examples();
    sandbox.write("bare.toml", sandbox.read("search.toml").split("[claim]").next().unwrap());
    assert!(sandbox.olo("falsify bare.toml").bad_input().contains("nothing to falsify"));
}

#[cfg(unix)]
#[test]
fn the_python_learner_runs_only_when_allowed() {
    let sandbox = Sandbox::new();
    for name in ["sign_descent.py", "sign_descent.toml"] {
        sandbox.write(
            name,
            std::fs::read(format!("{}/../olo-sim/examples/{name}", env!("CARGO_MANIFEST_DIR")))
                .unwrap(),
        );
    }
    assert!(sandbox.olo("run sign_descent.toml").bad_input().contains("--allow-commands"));
    assert_eq!(
        sandbox.olo("run sign_descent.toml --allow-commands --json").json()["claim"]["verdict"],
        "holds"
    );
}
