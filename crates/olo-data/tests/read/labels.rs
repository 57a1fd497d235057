use olo_data::Task;

use crate::{options, read, read_with, refusal};

fn with_labels(labels: &[&str]) -> String {
    labels.iter().fold("x,y\n".into(), |text, label| format!("{text}1,{label}\n"))
}

#[test]
fn two_values_are_classes_whichever_comes_first() {
    for [zero, one] in [
        ["0", "1"],
        ["-1", "+1"],
        ["1", "2"],
        ["no", "YES"],
        ["False", "true"],
        ["DOWN", "UP"],
        ["low", "high"],
        ["ham", "Spam"],
        ["none", "leak"],
        ["-", "+"],
    ] {
        let table = read(with_labels(&[one, zero, &one.to_lowercase(), "", "NA"]));
        assert_eq!(table.labels(), [Some(1.0), Some(0.0), Some(1.0), None, None], "{zero} {one}");
        assert_eq!(table.schema.classes(), [Some(zero), Some(one)]);
        assert_eq!(read(with_labels(&[zero, one])).schema, table.schema);
    }
}

#[test]
fn a_label_spelt_like_the_target_is_not_a_header() {
    for text in ["open,y\nyes,y\nno,n\n", "y\ny\nn\n"] {
        assert_eq!(read(text).labels(), [Some(1.0), Some(0.0)], "{text:?}");
    }
}

#[test]
fn three_numbers_are_quantities_and_the_task_can_be_forced() {
    assert_eq!(read(with_labels(&["0", "1", "2"])).schema.task(), Task::Regression);
    let forced = options(|o| o.task = Some(Task::Regression));
    assert_eq!(
        read_with(with_labels(&["3", "5"]), &forced).unwrap().labels(),
        [Some(3.0), Some(5.0)]
    );
}

#[test]
fn the_positive_class_can_be_chosen() {
    let ham = options(|o| o.positive = Some("HAM".into()));
    let table = read_with(with_labels(&["spam", "ham"]), &ham).unwrap();
    assert_eq!(table.labels(), [Some(0.0), Some(1.0)]);
    let message = refusal(with_labels(&["cat", "dog"]), &ham);
    assert_eq!(message, "`positive` is `HAM`, but the classes are `cat` and `dog`");
}

#[test]
fn only_the_first_thousand_rows_settle_the_task() {
    let after_zeros = |zeros, rest: &[&str]| with_labels(&[&vec!["0"; zeros], rest].concat());
    assert_eq!(read(after_zeros(998, &["1", "2"])).schema.task(), Task::Regression);
    assert_eq!(read(after_zeros(1500, &["1"])).schema.task(), Task::Classification);
    let message = refusal(after_zeros(999, &["1", "2"]), &options(|_| {}));
    assert!(message.starts_with("line 1002: the label `2` is a third class"), "{message}");
}

#[test]
fn a_stray_label_is_named_by_its_own_line() {
    let message = refusal(with_labels(&["yes", "maybe", "no", "no", "yes"]), &options(|_| {}));
    assert!(message.starts_with("line 3: the label `maybe` is a third class after `no` and `yes`"));
    let message = refusal(with_labels(&["1.5", "2", "high", "3"]), &options(|_| {}));
    assert_eq!(message, "line 4: the label `high` is not a number");
}
