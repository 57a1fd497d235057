//! Tests of olo-report through its public API.

mod figures;
mod study;
mod text;

/// A label that tries to break out of HTML, SVG, CSV and a terminal.
const HOSTILE: &str = "=1+1</text><script>alert('x')</script>&amp;\"\u{1b}[2J\n$a$";
