//! Splits a formula into numbers, names and symbols.

use std::ops::Range;

use crate::{FormulaError, MAX_LENGTH, Mistake};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Token<'a> {
    Number(f64),
    Name(&'a str),
    /// An operator, a bracket or a comma. `**` is read as `^`.
    Symbol(char),
    End,
}

/// The tokens of `text` with their bytes. The last is [`Token::End`].
pub fn tokens(text: &str) -> Result<Vec<(Token<'_>, Range<usize>)>, FormulaError> {
    if text.len() > MAX_LENGTH {
        return Err(Mistake::TooLong.at(text.floor_char_boundary(MAX_LENGTH)..text.len()));
    }
    let mut tokens = Vec::new();
    let mut rest = text.trim_start();
    while let Some(first) = rest.chars().next() {
        let start = text.len() - rest.len();
        let (token, length) = match first {
            '*' if rest.starts_with("**") => (Ok(Token::Symbol('^')), 2),
            '+' | '-' | '*' | '/' | '^' | '(' | ')' | '[' | ']' | ',' => {
                (Ok(Token::Symbol(first)), 1)
            }
            _ if starts_with_digit(rest.strip_prefix('.').unwrap_or(rest)) => {
                let length = number_length(rest);
                let number = rest[..length].parse().ok().filter(|x: &f64| x.is_finite());
                (number.map(Token::Number).ok_or(Mistake::Number), length)
            }
            'a'..='z' | 'A'..='Z' | '_' => {
                let length = run(rest, |c| c.is_ascii_alphanumeric() || c == '_');
                (Ok(Token::Name(&rest[..length])), length)
            }
            found => {
                let meant = plain_spelling(found).map(String::from);
                (Err(Mistake::Character { found, meant }), found.len_utf8())
            }
        };
        let span = start..start + length;
        tokens.push((token.map_err(|mistake| mistake.at(span.clone()))?, span));
        rest = rest[length..].trim_start();
    }
    tokens.push((Token::End, text.len()..text.len()));
    Ok(tokens)
}

fn starts_with_digit(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_digit())
}

/// The length of the start of `text` whose characters are `accepted`.
fn run(text: &str, accepted: impl Fn(char) -> bool) -> usize {
    text.len() - text.trim_start_matches(accepted).len()
}

fn number_length(text: &str) -> usize {
    let mantissa = run(text, |c| c.is_ascii_digit() || c == '.');
    let exponent = text[mantissa..]
        .strip_prefix(['e', 'E'])
        .map(|signed| signed.strip_prefix(['+', '-']).unwrap_or(signed))
        .filter(|digits| starts_with_digit(digits));
    exponent.map_or(mantissa, |rest| text.len() - rest.len() + run(rest, |c| c.is_ascii_digit()))
}

/// What to type for a character that came along from a paper.
fn plain_spelling(character: char) -> Option<&'static str> {
    Some(match character {
        '\u{2212}' | '\u{2010}'..='\u{2014}' => "-",
        '×' | '·' | '⋅' | '∗' => "*",
        '÷' | '∕' => "/",
        '²' => "^2",
        '³' => "^3",
        'π' => "pi",
        'σ' => "sigma",
        '√' => "sqrt(...)",
        'Σ' | '∑' => "sum(...)",
        '|' => "abs(...)",
        '{' => "(",
        '}' => ")",
        _ => return None,
    })
}
