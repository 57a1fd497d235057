use std::cell::Cell;
use std::io::{self, Read};

use olo_data::{Table, Task};

use crate::{options, refusal};

/// Hands out one line for each read, as a pipe from a slow writer does.
struct Feed<'a> {
    lines: std::str::SplitInclusive<'a, char>,
    rest: &'a [u8],
    sent: &'a Cell<u64>,
}

impl Read for Feed<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.rest.is_empty() {
            self.rest = self.lines.next().unwrap_or_default().as_bytes();
            self.sent.set(self.sent.get() + 1);
        }
        self.rest.read(buffer)
    }
}

#[test]
fn no_line_is_waited_for_before_its_turn() {
    let live = options(|o| (o.live, o.task) = (true, Some(Task::Classification)));
    for text in [
        "a,y\n1,0\n2,1\n3,0\n",
        "Title\r\n\r\nday;a;y\r\n1.3.2024;;no\r\n\r\n2.3.2024;2,5;yes\r\n3.3.2024;3;no\r\n",
        "\"a\",\"y\"\n\"x\",\"cat\"\n\"x\",\"dog\"\n\"x\",\"cat\"\n",
        "-1 1:2\n+1\n-1 2:3\n",
    ] {
        let sent = Cell::new(0);
        let feed = Feed { lines: text.split_inclusive('\n'), rest: &[], sent: &sent };
        let mut table = Table::new(feed, &live).unwrap();
        for label in [0.0, 1.0, 0.0] {
            let row = table.next_row().unwrap().unwrap();
            assert_eq!((row.line, row.label), (sent.get(), Some(label)), "{text:?}");
        }
    }
}

#[test]
fn a_live_feed_needs_its_task() {
    assert!(refusal("a,y\n1,0\n", &options(|o| o.live = true)).contains("need a `task`"));
}

#[test]
fn a_slip_in_the_first_row_does_not_cost_its_column() {
    let live = options(|o| (o.live, o.task) = (true, Some(Task::Regression)));
    let numbers = "north,2,3\n".repeat(30);
    for (first_rows, line) in [("north,about 2,3\n", 2), ("north,,3\nnorth,about 2,3\n", 3)] {
        let message = refusal(format!("site,a,y\n{first_rows}{numbers}"), &live);
        assert!(message.starts_with(&format!("line {line}: `about 2` in column `a`")), "{message}");
    }
}
