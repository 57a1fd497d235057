use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use olo_data::{DecimalMark, Options, Reason};

use crate::{Values, options, read, read_with, refusal, row};

const CLEAN: &str = "a,b,y\n1234.5,-2,0.25\n0.125,40,7\n3,5,-1.5\n";

fn clean_rows() -> Vec<Values> {
    vec![row(&[1234.5, -2.0], 0.25), row(&[0.125, 40.0], 7.0), row(&[3.0, 5.0], -1.5)]
}

#[test]
fn every_way_of_saving_gives_the_clean_rows() {
    let european = CLEAN.replace(',', ";").replace('.', ",");
    for saved in [
        CLEAN.into(),
        format!("\u{feff}{CLEAN}"),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.trim_end().into(),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', "|"),
        CLEAN.replace(',', ";"),
        CLEAN.replace(',', " , "),
        CLEAN.replace('\n', ",\n"),
        CLEAN.replace('\n', "\n\n,,\n   \n"),
        CLEAN.replace("a,b,y", " A ,\"B\nin kg\", Y "),
        CLEAN.replace("a,b,y", "# a,b,y"),
        CLEAN.replace("7\n", "7\n# recalibrated, again\n\u{feff}a,b,y\n"),
        CLEAN.replace("1234.5", "\"$1,234.50\"").replace("-2", "(2)").replace("0.125", "12.5%"),
        CLEAN.replace("-2", "\u{2212}2").replace("-1.5", "1.5-").replace("40", "4.0E+01"),
        format!("Plant report, March 2024\n\n{CLEAN}"),
        format!("y,,\n,,\n{CLEAN}"),
        format!("y\n{CLEAN}"),
        format!("2024\n{CLEAN}"),
        format!("Exported 10:30\n{CLEAN}"),
        format!("\"Best\" plant, 5\" pipe\n{CLEAN}"),
        format!("latitude,longitude\n52.5,13.4\n\nInputs,,Output\n{CLEAN}"),
        format!("sep=;\n{european}"),
        european.replace("1234,5", "1.234,5"),
        european.replace("1234,5", "1\u{a0}234,5 €"),
        european.replace(';', "\t"),
        european.lines().map(|line| format!("\"{}\"\n", line.replace(';', "\", \""))).collect(),
    ] {
        assert_eq!(read(&saved).rows, clean_rows(), "{saved:?}");
    }
}

#[test]
fn utf_16_and_gzip_in_several_members_are_read() {
    let utf_16: Vec<u8> =
        format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(read(utf_16).rows, clean_rows());

    let member = |text: &str| {
        let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
        encoder.write_all(text.as_bytes()).unwrap();
        encoder.finish().unwrap()
    };
    let gzipped = [member(&CLEAN[..20]), member(&CLEAN[20..])].concat();
    assert_eq!(read(&gzipped).rows, clean_rows());
    assert!(read_with(&gzipped[..gzipped.len() - 9], &options(|_| {})).is_err());
}

#[test]
fn a_name_with_a_trailing_space_is_that_name() {
    let table = read_with("AT,AFDP ,NOX\n1,2.5,3\n", &Options::for_target("AFDP")).unwrap();
    assert_eq!(
        (table.schema.target(), &table.rows[..]),
        (Some("AFDP"), &[row(&[1.0, 3.0], 2.5)][..])
    );
}

#[test]
fn an_exact_name_wins_over_another_letter_case() {
    assert_eq!(read("Y,y\n1,2.5\n").rows, [row(&[1.0], 2.5)]);
}

#[test]
fn whatever_is_not_a_number_is_counted() {
    let text = "Log\n,when,site,id,late,open,a,y\n\
        0,2024-03-01 10:00,north,7,,yes,1.5,3\n\n\
        1,2024-03-01 11:00,\"south, \"\"old\"\"\",8,,No,#DIV/0!,\n\
        2,2024-03-01 12:00,,9,,TRUE,inf,4\n";
    let table = read_with(text, &options(|o| o.ignore = vec!["ID".into()])).unwrap();
    assert_eq!(table.schema.features(), ["late", "open", "a"]);
    assert_eq!(table.rows[1], (vec![None, Some(0.0), None], None));
    assert_eq!(table.lines, [3, 5, 6]);

    let remarks = table.remarks;
    let left_out: Vec<_> = remarks.left_out.iter().map(|c| (c.name.as_str(), c.reason)).collect();
    let expected = [
        ("column 1", Reason::Unnamed),
        ("when", Reason::Date),
        ("site", Reason::Text),
        ("id", Reason::Ignored),
    ];
    assert_eq!(left_out, expected);
    assert_eq!((remarks.missing_cells, remarks.unlabelled_rows), (5, 1));
    assert_eq!((remarks.empty_rows, remarks.skipped_lines), (1, 1));
}

#[test]
fn dates_in_any_spelling_are_left_out() {
    for date in ["2024-03-01", "01.03.2024", "3/1/2024", "1 March 2024", "\"Mar 1, 2024\"", "10:30"]
    {
        let table = read(format!("day,a,y\n{date},1,2.5\n"));
        assert_eq!(table.remarks.left_out[0].reason, Reason::Date, "{date}");
    }
}

#[test]
fn a_column_that_starts_after_the_look_ahead_takes_its_type_then() {
    let table = read(format!("a,note,y\n{}2.5,checked,7\n3,again,8\n", ",,5\n".repeat(1200)));
    assert_eq!(table.rows[1200], (vec![Some(2.5), None], Some(7.0)));
    assert_eq!(table.remarks.left_out[0].name, "note");
}

#[test]
fn a_number_that_fits_both_marks_follows_the_others_or_is_refused() {
    assert_eq!(read("a;y\n1.234;5\n7;0,5\n").rows[0].0, [Some(1234.0)]);
    assert_eq!(read("a;y\n1.234;5\n7;0.5\n").rows[0].0, [Some(1.234)]);
    assert_eq!(read("a;y\n1,234;5\n").rows[0].0, [Some(1.234)]);
    assert_eq!(read("a,y\n1.234,5\n").rows[0].0, [Some(1.234)]);
    for text in ["a;y\n1.234;5\n", "a,y\n\"1,234\",5\n"] {
        let message = refusal(text, &options(|_| {}));
        assert!(message.starts_with("line 2: `1") && message.contains("`decimal`"), "{message}");
    }
    let comma = options(|o| o.decimal = Some(DecimalMark::Comma));
    assert_eq!(read_with("a;y\n1.234;5\n", &comma).unwrap().rows[0].0, [Some(1234.0)]);
}

#[test]
fn a_table_may_have_no_header_or_no_features() {
    let numbered = options(|o| (o.no_header, o.target) = (true, Some("3".into())));
    assert_eq!(read_with(&CLEAN[6..], &numbered).unwrap().rows, clean_rows());
    assert_eq!(read("y\n1,5\n3\n4\n").rows, [1.5, 3.0, 4.0].map(|y| row(&[], y)));
}

#[test]
fn tomorrows_columns_are_matched_by_name() {
    let continues = options(|o| (o.target, o.continues) = (None, Some(read(CLEAN).schema)));
    let table = read_with("Y;new;B;A\n1;9;2;3,5\n0;9;4;5\n", &continues).unwrap();
    assert_eq!(table.rows, [row(&[3.5, 2.0], 1.0), row(&[5.0, 4.0], 0.0)]);
    assert_eq!(table.remarks.left_out[0].reason, Reason::NotInModel);
    let message = refusal("a,y\n1,2\n", &continues);
    assert_eq!(message, "the model uses the column `b`, which is not in this table");
    assert!(refusal("a,b,y\n1,2 kg,3\n", &continues).starts_with("line 2: `2 kg` in column `b`"));
}
