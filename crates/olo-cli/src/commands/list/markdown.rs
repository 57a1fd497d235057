//! The list as a reference page.

use olo_report::{Column, Table};

use super::catalogue::{Key, Section, THEOREMS};

const INTRODUCTION: &str = "\
# Keys of an experiment file

Every key and kind, as `olo list --markdown` prints them. [Experiments](experiments.md) explains the file as a whole.
`olo list statements` and `olo list claims` name the theorems.
";

pub fn page(sections: &[Section]) -> String {
    let shown = sections.iter().filter(|section| !THEOREMS.contains(&section.name));
    shown.fold(INTRODUCTION.to_owned(), |page, it| page + &section(it))
}

fn section(section: &Section) -> String {
    let mut entries = Table::new(["Name", "Keys", "Meaning"].map(Column::text));
    for entry in &section.entries {
        let keys = code(entry.keys.iter().map(|key| key.name));
        entries.row([code([entry.name]), keys, escape(&entry.description)]);
    }
    let mut keys = Table::new(["Key", "Of", "Value", "Meaning"].map(Column::text));
    let own = section.keys.iter().map(|key| (key, Vec::new()));
    for (key, owners) in own.chain(section.shared_keys()) {
        let is_universal = !owners.is_empty() && owners.len() == section.entries.len();
        let owners = if is_universal { "all".to_owned() } else { code(owners) };
        keys.row([code([key.name]), owners, key.terms(), meaning(key)]);
    }
    let tables = [entries, keys].into_iter().filter(|table| !table.is_empty());
    let (initial, rest) = section.name.split_at(1);
    let heading = format!("\n## {}{rest}: {}\n", initial.to_uppercase(), section.usage);
    tables.fold(heading, |text, table| text + "\n" + &table.without_blank_columns().to_markdown())
}

fn meaning(key: &Key) -> String {
    key.choices.iter().fold(escape(&key.description), |text, choice| {
        format!("{text}<br>`\"{}\"`: {}", choice.name, escape(&choice.description))
    })
}

fn code<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    names.into_iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ")
}

/// Keeps the stars of a formula from being read as emphasis. Every other piece is code already.
fn escape(text: &str) -> String {
    let piece = |(i, piece): (usize, &str)| match i % 2 {
        0 => piece.replace('*', "\\*"),
        _ => piece.to_owned(),
    };
    text.split('`').enumerate().map(piece).collect::<Vec<_>>().join("`")
}
