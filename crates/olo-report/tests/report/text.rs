//! Numbers, tables, CSV and pages.

use olo_report::number::{exact, short, significant, with_error};
use olo_report::{Cell, Column, Csv, Field, Page, Table, Tone};

use crate::HOSTILE;

#[test]
fn rounding_carries_into_the_next_power_of_ten() {
    assert_eq!(significant(9.996, 3), "10.0");
    assert_eq!(significant(-0.000_099_99, 2), "-0.00010");
    assert_eq!(significant(9_999_999.9, 3), "1.00e7");
    assert_eq!(with_error(99.96, 0.996), "100.0 ± 1.0");
}

#[test]
fn awkward_numbers_are_spelt_out() {
    assert_eq!([-0.0, f64::NAN, f64::NEG_INFINITY].map(short), ["0", "NaN", "-inf"]);
    assert_eq!([100.0, 1e-300, 0.1 + 0.2].map(exact), ["100", "1e-300", "0.30000000000000004"]);
    assert_eq!(significant(0.5, usize::MAX), "0.50000000000000000");
    assert_eq!(with_error(0.0, 0.25), "0 ± 0.25");
    assert_eq!(with_error(2.0, f64::NAN), "2.000");
}

#[test]
fn long_text_is_broken_to_fit_a_terminal_and_numbers_are_not() {
    let mut table = Table::new([Column::name("id"), Column::text("note"), Column::number("mean")]);
    table.row(["gao18.thm1", &"word ".repeat(20), "1.431 ± 0.012"]).row(["short"]);
    let text = table.to_string();
    assert!(text.lines().all(|line| line.chars().count() <= 80), "{text}");
    assert!(text.contains("1.431 ± 0.012"));
    assert_eq!(text.matches("word").count(), 20);
}

#[test]
fn markdown_keeps_its_columns() {
    let mut table = Table::new([Column::name("loss"), Column::text("none"), Column::number("K")]);
    table.row(["|z|", "", "1"]);
    let expected = "| loss | K |\n| --- | --: |\n| \\|z\\| | 1 |\n";
    assert_eq!(table.without_blank_columns().to_markdown(), expected);
}

#[test]
fn csv_text_is_never_a_formula_and_numbers_stay_numbers() {
    let mut csv = Csv::new(Vec::new(), ["@a", "b", "c"]).unwrap();
    csv.row([" -2+3".into(), Field::Number(-2.0), Field::Empty]).unwrap();
    csv.row(["a,\"b\"".into(), Field::Count(u64::MAX), "\t=1".into()]).unwrap();
    assert_eq!(
        String::from_utf8(csv.finish().unwrap()).unwrap(),
        "'@a,b,c\n' -2+3,-2,\n\"a,\"\"b\"\"\",18446744073709551615,'\t=1\n"
    );
}

#[test]
fn a_hostile_label_stays_text_in_tables_and_pages() {
    let mut table = Table::new([Column::name(HOSTILE), Column::text("b"), Column::text("c")]);
    table.row([HOSTILE.into(), Cell::badge(HOSTILE, Tone::Bad), Cell::link(HOSTILE, HOSTILE)]);
    assert!(!table.to_string().contains('\u{1b}'));

    let mut page = Page::new(HOSTILE);
    page.heading(HOSTILE).paragraph(HOSTILE).notice(Tone::Good, HOSTILE, HOSTILE);
    let html = page.table(&table).to_html();
    assert!(!html.contains("<script"));
    assert_eq!(html.matches("&lt;script&gt;").count(), 11);
}
