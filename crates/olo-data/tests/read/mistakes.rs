use std::io::{self, Read};

use olo_data::{MAX_COLUMNS, MAX_ROW_BYTES, Options, Table};

use crate::{options, read_with, refusal};

#[test]
fn a_bad_row_is_named_by_the_line_that_an_editor_shows() {
    for (bad, expected) in [
        ("x,1", "expected 3 cells, but found 2"),
        ("x,1,5,2", "expected 3 cells, but found 4"),
        ("x,1,5,", "expected 3 cells, but found 4"),
        ("x,about 3,2", "`about 3` in column `a` is not a number"),
        ("x,\"1,5\",2", "`1,5` does not fit a table whose numbers have a decimal point"),
        ("\"x,1,2", "a quotation mark opens a cell and is never properly closed"),
        ("\"x,1,2\nx,3,4\n\"x,5,6", "a quotation mark opens a cell and is never properly closed"),
        ("Total,4.5,9", "this looks like a row of totals"),
    ] {
        for (ending, good_rows) in [("\n", 2), ("\r\n", 2), ("\r", 2), ("\r\n", 9000)] {
            let good = "x,1.5,3.5\nx,2.5,4\nx,3.5,5\n".repeat(good_rows);
            let text = format!("Title\n\nsite,a,y\n\"two\nlines\",1,2\n\n{good}{bad}\nx,1,2\n");
            let message = refusal(text.replace('\n', ending), &options(|_| {}));
            let expected = format!("line {}: {expected}", 7 + 3 * good_rows);
            assert!(message.starts_with(&expected), "{message} is not {expected}");
        }
    }
}

#[test]
fn a_wrong_name_is_answered_with_the_right_ones() {
    let text = "Title\nday;price;demand\n1.3.2024;1,5;2\n";
    assert_eq!(
        refusal(text, &Options::for_target("demnad")),
        "there is no column `demnad` (did you mean `demand`?); the columns are `day`, `price`, `demand`"
    );
    assert!(refusal(text, &Options::default()).ends_with("are `day`, `price`, `demand`"));
    assert!(refusal("1,2\n3,4\n", &options(|_| {})).contains("nor a header"));
    assert!(refusal("y,y\n1,2\n", &options(|_| {})).starts_with("more than one column"));
    let ignoring = |name: &str| options(|o| o.ignore = vec![name.into()]);
    assert!(refusal("a,y\n1,2\n", &ignoring("b")).starts_with("there is no column `b`"));
    assert_eq!(refusal("a,y\n1,2\n", &ignoring("Y")), "the target `y` is also ignored");
}

#[test]
fn what_is_not_a_table_is_refused() {
    assert_eq!(refusal("", &options(|_| {})), "there are no rows of data");
    assert!(refusal(b"PK\x03\x04\x14\0\0\0\x08\0", &options(|_| {})).contains("save it as CSV"));
    let wide = format!("y{}\n", ",a".repeat(MAX_COLUMNS));
    assert_eq!(refusal(wide, &options(|_| {})), "line 1: there are more than 100000 columns");
    let endless = Table::new(b"a,y\n".chain(io::repeat(b'1')), &options(|_| {}));
    assert_eq!(endless.err().unwrap().to_string(), "line 2: the row is longer than 16 MiB");
}

#[test]
fn each_limit_is_exact_and_named() {
    let refused = |text: String| read_with(text, &options(|_| {})).err().map(|it| it.to_string());
    let titled = |lines| "Title\n".repeat(lines) + "a,y\n1,2\n";
    assert_eq!(refused(titled(200)), None);
    assert!(refused(titled(201)).unwrap().ends_with("at most 200 lines may be above it"));
    let wide = |columns: usize| format!("y{}\n", ",\"a\"".repeat(columns - 1));
    assert_eq!(refused(wide(MAX_COLUMNS)), None);
    assert!(refused(wide(3 * MAX_COLUMNS)).unwrap().ends_with("more than 100000 columns"));
    let long = format!("a,y\n{},2\n", "x".repeat(MAX_ROW_BYTES - 1));
    assert_eq!(refused(long).unwrap(), "line 2: the row is longer than 16 MiB");
}
