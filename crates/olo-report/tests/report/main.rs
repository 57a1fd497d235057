//! Tests of olo-report through its public API.

mod figures;
mod study;
mod text;
mod verification;

use std::collections::BTreeMap;

/// A label that tries to break out of HTML, SVG, CSV and a terminal.
const HOSTILE: &str = "=1+1</text><script>alert('x')</script>&amp;\"\u{1b}[2J\n$a$";

/// The text of each file, by its name.
fn contents(files: Vec<olo_report::File>) -> BTreeMap<String, String> {
    let files = files.into_iter().map(|file| {
        let mut bytes = Vec::new();
        file.write_to(&mut bytes).unwrap();
        (file.name().to_owned(), String::from_utf8(bytes).unwrap())
    });
    files.collect()
}
