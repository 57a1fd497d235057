//! `olo run` on a loss or a drift that reads a table.

use std::fs;

use crate::sandbox::Sandbox;

const FIT: &str = "horizon = [100, 300]\ntrials = 40\n\
    [loss]\nkind = 'data'\nfile = 'rows.csv'\ntarget = 'y'\nfunction = 'cauchy'\n\
    [[learner]]\nkind = 'ogd'\nstep = 0.1\n";

fn rows() -> String {
    let row = |t: u32| format!("north,{},{},{}\n", t % 7, t % 11, 2 * (t % 7) + t % 11);
    format!("site,a,b,y\n{}", (0..300).map(row).collect::<String>())
}

/// A sandbox with the experiment and its table in each of `folders`.
fn with_studies(folders: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    for folder in folders {
        fs::create_dir(sandbox.path(folder)).unwrap();
        sandbox
            .write(&format!("{folder}/fit.toml"), FIT)
            .write(&format!("{folder}/rows.csv"), rows());
    }
    sandbox
}

#[test]
fn learners_of_every_feedback_fit_a_table_and_get_no_bound() {
    let sandbox = with_studies(&["a"]);
    let by_value = ["bongd", "two-point", "one-point", "running-difference"]
        .map(|kind| format!("[[learner]]\nkind = '{kind}'\nstep = 0.01\nprobe = 0.4\n"));
    let at_rest = "[[learner]]\nkind = 'ongd'\nstep = 1e-12\n";
    sandbox.write("a/fit.toml", FIT.replace("[100, 300]", "300") + &by_value.concat() + at_rest);
    let finished = sandbox.olo("run a/fit.toml --json");
    assert!(finished.stderr.contains("Left out in `loss.file`: site (text)"), "{finished:?}");

    let results = finished.json();
    let cells = results["cells"].as_array().unwrap();
    let loss = |cell: &serde_json::Value| cell["metrics"]["loss"]["mean"].as_f64().unwrap();
    for cell in &cells[..5] {
        assert!(loss(cell) < 0.7 * loss(&cells[5]), "{cell}");
        assert!(cell["metrics"]["local_regret"]["mean"].is_number());
        assert!(cell["metrics"]["dynamic_regret"].is_null() && cell["bound"]["value"].is_null());
    }
}

#[test]
fn an_experiment_is_known_by_its_tables_contents_and_not_by_its_path() {
    let sandbox = with_studies(&["a", "b"]);
    fs::rename(sandbox.path("b/rows.csv"), sandbox.path("b/moved.csv")).unwrap();
    sandbox.write("b/fit.toml", FIT.replace("rows.csv", "moved.csv"));
    let printed = sandbox.olo("run a/fit.toml --out results --json").success();
    assert!(!printed.contains("rows.csv"));
    assert_eq!(sandbox.olo("run b/fit.toml --out results --json").success(), printed);

    sandbox.write("a/rows.csv", rows().replacen("north,0,0,0", "north,0,0,1", 1));
    assert!(sandbox.olo("run a/fit.toml --out results").bad_input().contains("another experiment"));
}

#[test]
fn shards_merge_when_the_table_is_gone() {
    let sandbox = with_studies(&["a"]);
    let whole = sandbox.olo("run a/fit.toml --json").success();
    for shard in 0..2 {
        sandbox.olo(&format!("run a/fit.toml --shard {shard}/2 --out part{shard}")).success();
    }
    fs::remove_dir_all(sandbox.path("a")).unwrap();
    assert_eq!(sandbox.olo("merge part0 part1 --out all --json").success(), whole);
}

#[test]
fn a_counterexample_on_a_scaled_table_runs_and_says_what_was_left_out() {
    let file = "horizon = 50\nlearner = { kind = 'ogd', step = 0.1 }\n\
        claim = { metric = 'loss', bound = 1 }\n\
        [loss]\nkind = 'scaled'\nscale = { search = [1, 2] }\n\
        loss = { kind = 'data', file = 'rows.csv', target = 'y', function = 'cauchy' }";
    let sandbox = Sandbox::new();
    sandbox.write("rows.csv", rows()).write("x.toml", file);
    assert_eq!(sandbox.olo("falsify x.toml --evaluations 5 --out found").status, Some(1));
    let again = sandbox.olo("run found/counterexample.toml");
    assert!(again.status == Some(1) && again.stderr.contains("site (text)"), "{again:?}");
}

#[test]
fn a_drift_from_a_file_is_the_same_as_its_points_typed_in() {
    let sandbox = Sandbox::new();
    sandbox.write("path.csv", "u1;u2\r\n0;0\r\n0,5;0\r\n0,5;-0,25\r\n");
    let cells = |drift: &str| {
        let rest =
            "[loss]\nkind = 'cone'\n[set]\nkind = 'ball'\nradius = 1\n[[learner]]\nkind = 'ongd'";
        sandbox.write("x.toml", format!("horizon = 3\ndimension = 2\n[drift]\n{drift}\n{rest}\n"));
        sandbox.olo("run x.toml --json").json()["cells"].take()
    };
    let typed = cells("kind = 'jumps'\npoints = [[0, 0], [0.5, 0], [0.5, -0.25]]");
    assert_eq!(cells("kind = 'file'\nfile = 'path.csv'"), typed);
}

/// The page's shell commands run in order, and then its experiment.
#[cfg(unix)]
#[test]
fn the_examples_in_the_manual_run_and_print_what_it_shows() {
    use crate::manual::blocks;

    let sandbox = Sandbox::new();
    let script =
        format!("set -e\nolo() {{ \"$0\" \"$@\"; }}\n{}", blocks("stream.md", "sh").concat());
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", &script, env!("CARGO_BIN_EXE_olo")]).current_dir(sandbox.path(""));
    let printed = crate::sandbox::Finished::from(shell.output().unwrap()).success();
    assert!(printed.starts_with(&blocks("stream.md", "text")[0]), "{printed:.600}");
    sandbox.write("fit.toml", &blocks("stream.md", "toml")[0]).olo("run fit.toml").success();
}
