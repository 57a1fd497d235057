use olo_data::{Reason, Task};

use crate::{options, read_with};

/// Why a column of thirty numbers from `first` on is left out, from a file and from a live feed alike.
fn objection(name: &str, first: f64) -> Option<Reason> {
    let rows: String = (0..30).map(|t| format!("{},1,{t}\n", first + f64::from(t))).collect();
    let [file, live] = [false, true].map(|live| {
        let options = options(|o| (o.live, o.task) = (live, Some(Task::Regression)));
        let table = read_with(format!("{name},a,y\n{rows}"), &options).unwrap();
        table.remarks.left_out.first().map(|column| column.reason)
    });
    assert_eq!(file, live, "{name}");
    file
}

#[test]
fn dates_that_were_saved_as_numbers_are_left_out_like_any_others() {
    for name in ["date", "Order Date", "orderDate", "DATE_TIME", "timestamp"] {
        for first in [45292.0, 45292.25, 20240101.0, 1_704_067_200.0, 1_704_067_200_000.0] {
            assert_eq!(objection(name, first), Some(Reason::Date), "{name} {first}");
        }
    }
}

#[test]
fn quantities_that_resemble_dates_are_features() {
    for name in ["salary", "wait_time", "sales per day", "updates", "candidate", "sales_to_date"] {
        assert_eq!(objection(name, 45292.0), None, "{name}");
    }
    assert_eq!(objection("days_since_start_date", 45292.0), None);
    for name in ["day", "time", "date"] {
        assert_eq!(objection(name, 1.0), None, "{name}");
    }
}

#[test]
fn times_are_dates_only_if_they_are_seen_to_be_in_order() {
    for name in ["Time (UTC)", "Time (ms)", "Day", "period"] {
        let is_left_out = |stride: i32, live| {
            let rows: String =
                (0..30).map(|t| format!("{},1,{t}\n", 45292 + t * stride % 31)).collect();
            let options = options(|o| (o.live, o.task) = (live, Some(Task::Regression)));
            let table = read_with(format!("{name},a,y\n{rows}"), &options).unwrap();
            !table.remarks.left_out.is_empty()
        };
        assert!(is_left_out(1, false) && is_left_out(-1, false), "{name}");
        assert!(!is_left_out(7, false) && !is_left_out(7, true), "{name}");
    }
}
