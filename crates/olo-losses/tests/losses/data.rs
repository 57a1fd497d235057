//! The loss and the drift that read a table.

use std::f64::consts::{E, LN_2};
use std::fs;
use std::sync::Arc;

use olo_core::set::AnySet;
use olo_core::{Batch, Instance, InvalidParameter};
use olo_losses::DataFile;
use serde_json::{Value, json};

use crate::{assert_close, build};

const FUNCTIONS: [&str; 5] = ["squared", "geman-mcclure", "cauchy", "logistic", "sigmoid"];
const TABLE: &str = "day,a,b,y\n2024-03-01,1,2,0\n2024-03-02,3,,1\n2024-03-03,5,4,\n";

/// The instance whose `loss` or `drift`, whichever has a `file`, reads `table`.
fn reading(
    table: &str,
    [mut loss, mut drift]: [Value; 2],
    size: (u64, usize),
) -> Result<Arc<dyn Instance>, InvalidParameter> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, table).unwrap();
    loss.get_mut("file").or(drift.get_mut("file")).unwrap().clone_from(&json!(file.path()));
    build(&loss, &drift, size, &AnySet::Unconstrained)
}

fn data(function: &str, keys: Value) -> [Value; 2] {
    let mut loss = json!({"kind": "data", "file": "", "target": "y", "function": function});
    loss.as_object_mut().unwrap().extend(keys.as_object().unwrap().clone());
    [loss, json!({"kind": "none"})]
}

fn recorded() -> [Value; 2] {
    [json!({"kind": "cone"}), json!({"kind": "file", "file": ""})]
}

fn at(instance: &dyn Instance, round: u64, x: &[f64]) -> (f64, Vec<f64>) {
    let mut sequence = instance.sequence(Batch::trial(0, 0));
    (1..=round).for_each(|t| _ = sequence.begin_round(t, x));
    let mut gradient = vec![f64::NAN; x.len()];
    let evaluation = sequence.evaluate(x, Some(&mut gradient));
    assert_close(evaluation.squared_gradient, gradient.iter().map(|g| g * g).sum(), 1e-12);
    (evaluation.value, gradient)
}

#[test]
fn each_function_has_its_value_worked_by_hand() {
    // In row 2, b stands at its mean of 3. The prediction is 2, so r = 1/2 and m = 1.
    let expected = [0.25, 0.2, 1.25f64.ln(), (1.0 + 1.0 / E).ln(), 1.0 / (1.0 + E)];
    for (function, expected) in FUNCTIONS.into_iter().zip(expected) {
        let raw = data(function, json!({"standardise": false, "scale": 2}));
        let instance = reading(TABLE, raw, (3, 3)).unwrap();
        assert_close(at(&*instance, 2, &[1.0, -1.0, 2.0]).0, expected, 1e-15);
        assert_eq!(at(&*instance, 3, &[1.0, -1.0, 2.0]), (0.0, vec![0.0; 3]));
        assert!(!instance.knows_minimum() && instance.constants().variation.is_none());
    }
}

#[test]
fn features_and_quantities_are_standardised_by_default() {
    // Row 1 becomes a = -sqrt(3/2), b = -1 and y = -1.
    let instance = reading(TABLE, data("squared", json!({})), (1, 3)).unwrap();
    assert_close(at(&*instance, 1, &[1.0, 2.0, 3.0]).0, (2.0 - 1.5f64.sqrt()).powi(2), 1e-14);
    let instance =
        reading(TABLE, data("logistic", json!({"intercept": false, "ignore": ["a"]})), (1, 1));
    assert_eq!(at(&*instance.unwrap(), 1, &[0.0]), (LN_2, vec![-0.5]));
}

#[test]
fn gradients_match_differences_and_the_constants_are_reached() {
    for function in FUNCTIONS {
        let raw = data(function, json!({"standardise": false, "intercept": false, "scale": 0.5}));
        let instance = reading("a,y\n3,1\n100,0\n", raw, (1, 1)).unwrap();
        let (mut steepest, mut sharpest) = (0f64, 0f64);
        for x in (-3000..3000).map(|i| f64::from(i) / 1000.0) {
            let [below, here, above] = [-1e-6, 0.0, 1e-6].map(|h| at(&*instance, 1, &[x + h]));
            assert!((here.1[0] - (above.0 - below.0) / 2e-6).abs() < 1e-6, "{function} at {x}");
            steepest = steepest.max(here.1[0].abs());
            sharpest = sharpest.max((above.1[0] - below.1[0]).abs() / 2e-6);
        }
        let constants = instance.constants();
        assert_close(sharpest, constants.smoothness.unwrap(), 1e-3);
        match constants.gradient_bound {
            Some(bound) => assert_close(steepest, bound, 1e-3),
            None => assert_eq!(function, "squared"),
        }
    }
}

#[test]
fn row_t_of_a_file_is_the_minimiser_in_round_t() {
    for table in ["0,0\n3,4\n3,5\n9,9\n", "Path\r\nu1;u2\r\n0;0\r\n3,0;4\r\n\r\n3;5\r\n"] {
        let instance = reading(table, recorded(), (3, 2)).unwrap();
        assert_eq!([1, 2, 3].map(|round| at(&*instance, round, &[3.0, 4.0]).0), [5.0, 0.0, 1.0]);
        assert_close(instance.constants().path_length.unwrap(), 6.0, 1e-12);
    }
}

#[test]
fn a_table_that_does_not_fit_is_refused_with_the_key_and_the_line() {
    let with_drift =
        [data("cauchy", json!({}))[0].clone(), json!({"kind": "fixed", "at": [0, 0, 0]})];
    for (table, tables, size, key, problem) in [
        (TABLE, data("cauchy", json!({})), (4, 3), "loss.file", "has 3 rows, but the horizon is 4"),
        (TABLE, data("cauchy", json!({})), (3, 2), "dimension", "must be 3"),
        (TABLE, data("cauchy", json!({"scale": 0})), (3, 3), "loss.scale", "must be positive"),
        (TABLE, with_drift, (3, 3), "drift", "cannot be added"),
        (
            "a,y\n1,0\n1,1\n1,2\n",
            data("sigmoid", json!({})),
            (3, 2),
            "loss.file",
            "line 4: the label `2`",
        ),
        ("1,2\n3\n", recorded(), (2, 2), "drift.file", "line 2: expected 2 cells"),
        ("t,u\n1,2\n", recorded(), (1, 1), "drift.file", "has 2 columns of numbers"),
        ("1,2\n", recorded(), (2, 2), "drift.file", "but the horizon is 2"),
    ] {
        let error = reading(table, tables, size).err().unwrap();
        assert!(error.name == key && error.problem.contains(problem), "{error}");
    }
}

#[test]
fn a_file_that_has_been_read_is_known_by_its_contents_alone() {
    let folder = tempfile::tempdir().unwrap();
    let read = |name: &str, contents: &str| {
        fs::write(folder.path().join(name), contents).unwrap();
        let mut file = DataFile::new(name);
        file.read(folder.path()).unwrap();
        file
    };
    // The first example of FIPS 180.
    let digest = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
    assert_eq!(json!(read("a.csv", "abc")), json!({"sha256": digest}));
    assert_eq!(read("a.csv", "abc"), read("b.csv", "abc"));
    assert_ne!(read("a.csv", "abc"), read("a.csv", "abd"));

    let (name, _) = read("a.csv", "abc").copy().unwrap();
    for (copy, is_accepted) in [("abc", true), ("abd", false)] {
        fs::write(folder.path().join(&name), copy).unwrap();
        let mut stored: DataFile = serde_json::from_value(json!({"sha256": digest})).unwrap();
        assert_eq!(stored.read(folder.path()).is_ok(), is_accepted);
    }
    assert!(
        DataFile::new("absent.csv").read(folder.path()).unwrap_err().problem.contains("absent.csv")
    );
}

#[test]
fn each_column_of_a_wide_table_has_its_own_units() {
    // Column i holds i and 3 i + 2, so it is -1 and then 1 in its own units.
    let row = |entry: fn(u32) -> String| (0..19).map(entry).collect::<Vec<_>>().join(",");
    let [header, low, high] =
        [|i| format!("x{i}"), |i: u32| i.to_string(), |i: u32| (3 * i + 2).to_string()].map(row);
    let table = format!("{header},y\n{low},0\n{high},2\n");
    let instance = reading(&table, data("squared", json!({})), (2, 20)).unwrap();
    let gradient = at(&*instance, 2, &[0.0; 20]).1;
    gradient.iter().for_each(|&slope| assert_close(slope, -2.0, 1e-14));
}

#[cfg(unix)]
#[test]
fn a_stream_with_no_end_is_refused() {
    let error = DataFile::new("/dev/zero").read("".as_ref()).unwrap_err();
    assert!(error.problem.contains("has not ended after 256 MB"), "{error}");
}
