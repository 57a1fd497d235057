//! Text for terminals and pictures.

/// The width of the terminal that tables and paragraphs are made for.
pub const TERMINAL_WIDTH: usize = 80;

/// Replaces the characters that would steer a terminal, or that XML forbids, with spaces.
pub fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), " ")
}

/// Breaks one paragraph into lines that fit a terminal. The last line ends with a newline too.
pub fn paragraph(text: &str) -> String {
    hanging("", text)
}

/// A [`paragraph`] that starts with `lead`, and whose further lines are indented as far.
pub fn hanging(lead: &str, text: &str) -> String {
    let indent = " ".repeat(lead.chars().count());
    let options = textwrap::Options::new(TERMINAL_WIDTH)
        .initial_indent(lead)
        .subsequent_indent(&indent)
        .word_splitter(textwrap::WordSplitter::NoHyphenation)
        .break_words(false);
    textwrap::fill(&printable(text), options) + "\n"
}

/// A count with its noun, which takes an `s` in the plural: `1 trial`, `2 trials`.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
