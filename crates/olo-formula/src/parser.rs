//! Reads a formula into postfix order, so that nothing after it needs to recurse.
//!
//! ```text
//! sum     = product { ("+" | "-") product }
//! product = signed { ("*" | "/") signed }
//! signed  = ("+" | "-") signed | operand [ "^" signed ]
//! operand = number | name | name "(" sum { "," sum } ")" | "(" sum ")"
//! ```

use std::f64::consts::PI;
use std::ops::Range;

use crate::operation::{Binary, FUNCTIONS, Unary};
use crate::token::{Token, tokens};
use crate::{FormulaError, MAX_NESTING, Mistake};

/// One step of a formula. It takes its operands from a stack, and leaves its result there.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Term {
    Number(f64),
    /// The name with this index.
    Name(usize),
    Unary(Unary),
    Binary(Binary),
}

/// The functions of two arguments. `min` and `max` take more too.
const PAIRWISE: &[(&str, Binary)] =
    &[("min", Binary::Min), ("max", Binary::Max), ("pow", Binary::Power)];

/// The terms of `text`, which may use `names`.
pub fn parse(text: &str, names: &[&str]) -> Result<Vec<Term>, FormulaError> {
    let mut parser = Parser { tokens: tokens(text)?, next: 0, depth: 0, names, terms: Vec::new() };
    parser.sum()?;
    match parser.peek() {
        Token::End => Ok(parser.terms),
        Token::Symbol(')' | ']') => Err(Mistake::Unmatched.at(parser.span())),
        _ => Err(parser.unexpected("an operator")),
    }
}

struct Parser<'a> {
    tokens: Vec<(Token<'a>, Range<usize>)>,
    next: usize,
    depth: usize,
    names: &'a [&'a str],
    terms: Vec<Term>,
}

type Parsed = Result<(), FormulaError>;

impl<'a> Parser<'a> {
    fn peek(&self) -> Token<'a> {
        self.tokens[self.next].0
    }

    fn span(&self) -> Range<usize> {
        self.tokens[self.next].1.clone()
    }

    fn take(&mut self, symbol: char) -> bool {
        let found = self.peek() == Token::Symbol(symbol);
        self.next += usize::from(found);
        found
    }

    fn sum(&mut self) -> Parsed {
        self.chain([('+', Binary::Add), ('-', Binary::Subtract)], Self::product)
    }

    fn product(&mut self) -> Parsed {
        self.chain([('*', Binary::Multiply), ('/', Binary::Divide)], Self::signed)
    }

    fn chain(&mut self, operators: [(char, Binary); 2], part: fn(&mut Self) -> Parsed) -> Parsed {
        part(self)?;
        while let Some((_, operator)) = operators.into_iter().find(|(sign, _)| self.take(*sign)) {
            part(self)?;
            self.terms.push(Term::Binary(operator));
        }
        Ok(())
    }

    /// Every cycle of the grammar passes through here, so this bounds the recursion.
    fn signed(&mut self) -> Parsed {
        if self.depth > MAX_NESTING {
            return Err(Mistake::TooDeep.at(self.span()));
        }
        self.depth += 1;
        if self.take('-') {
            self.signed()?;
            self.terms.push(Term::Unary(Unary::Negate));
        } else if self.take('+') {
            self.signed()?;
        } else {
            self.operand()?;
            if self.take('^') {
                self.signed()?;
                self.terms.push(Term::Binary(Binary::Power));
            }
        }
        self.depth -= 1;
        Ok(())
    }

    fn operand(&mut self) -> Parsed {
        let (token, span) = (self.peek(), self.span());
        self.next += 1;
        match token {
            Token::Number(number) => self.terms.push(Term::Number(number)),
            Token::Name(name) => self.named(name, span)?,
            Token::Symbol('(') => {
                self.sum()?;
                self.close(')', span)?;
            }
            _ => return Err(Mistake::Expected("a number, a name or `(`").at(span)),
        }
        Ok(())
    }

    fn named(&mut self, name: &str, span: Range<usize>) -> Parsed {
        let is_function = self.functions().any(|function| function == name);
        if is_function && self.peek() == Token::Symbol('(') {
            return self.call(name, span);
        }
        let term = match self.names.iter().position(|&known| known == name) {
            Some(index) => Term::Name(index),
            None if name == "pi" => Term::Number(PI),
            None if is_function => {
                return Err(Mistake::Expected("`(` after a function").at(self.span()));
            }
            None => return Err(self.unknown(name).at(span)),
        };
        self.terms.push(term);
        Ok(())
    }

    fn call(&mut self, name: &str, span: Range<usize>) -> Parsed {
        let (unary, pairwise) = (look_up(FUNCTIONS, name), look_up(PAIRWISE, name));
        let (allowed, takes) = match pairwise {
            Some(Binary::Power) => (2..=2, "two arguments"),
            Some(_) => (2..=usize::MAX, "two or more arguments"),
            None => (1..=1, "one argument"),
        };
        let miscounted = Mistake::Arguments { function: name.into(), takes }.at(span);
        let opening = self.span();
        self.next += 1;
        self.sum()?;
        let mut count = 1;
        while self.peek() == Token::Symbol(',') {
            if count == *allowed.end() {
                return Err(self.decimal_comma().unwrap_or(miscounted));
            }
            self.next += 1;
            self.sum()?;
            self.terms.extend(pairwise.map(Term::Binary));
            count += 1;
        }
        self.close(')', opening)?;
        self.terms.extend(unary.map(Term::Unary));
        if allowed.contains(&count) { Ok(()) } else { Err(miscounted) }
    }

    fn close(&mut self, bracket: char, opening: Range<usize>) -> Parsed {
        match self.peek() {
            _ if self.take(bracket) => Ok(()),
            Token::End | Token::Symbol(')' | ']') => Err(Mistake::Unmatched.at(opening)),
            _ => Err(self.unexpected("an operator or a closing bracket")),
        }
    }

    /// The error for a token that cannot follow an operand.
    fn unexpected(&self, expected: &'static str) -> FormulaError {
        match self.peek() {
            Token::Number(_) | Token::Name(_) | Token::Symbol('(') => {
                Mistake::MissingOperator.at(self.span())
            }
            _ => self.decimal_comma().unwrap_or(Mistake::Expected(expected).at(self.span())),
        }
    }

    fn decimal_comma(&self) -> Option<FormulaError> {
        match self.tokens.get(self.next - 1..self.next + 2)? {
            [(Token::Number(_), whole), (Token::Symbol(','), _), (Token::Number(_), fraction)]
                if whole.end + 1 == fraction.start =>
            {
                Some(Mistake::DecimalComma.at(whole.start..fraction.end))
            }
            _ => None,
        }
    }

    fn functions(&self) -> impl Iterator<Item = &'a str> {
        let unary = FUNCTIONS.iter().map(|function| function.0);
        unary.chain(PAIRWISE.iter().map(|function| function.0))
    }

    fn unknown(&self, name: &str) -> Mistake {
        let name = &name[..name.len().min(40)];
        if self.peek() == Token::Symbol('(') {
            let meant = nearest(&name.replacen("arc", "a", 1), self.functions());
            Mistake::UnknownFunction { name: name.into(), meant }
        } else {
            let meant = nearest(name, self.names.iter().copied().chain(["pi"]));
            Mistake::UnknownName { name: name.into(), meant }
        }
    }
}

fn look_up<T: Copy>(table: &[(&str, T)], name: &str) -> Option<T> {
    table.iter().find(|entry| entry.0 == name).map(|entry| entry.1)
}

/// The candidate that is a slip or two of the finger away from `name`, whatever the letter case.
fn nearest<'a>(name: &str, candidates: impl Iterator<Item = &'a str>) -> Option<String> {
    let name = name.to_lowercase();
    candidates
        .map(|candidate| (strsim::osa_distance(&name, &candidate.to_lowercase()), candidate))
        .filter(|&(slips, candidate)| 3 * slips <= name.len().max(candidate.len()))
        .min_by_key(|&(slips, _)| slips)
        .map(|(_, candidate)| candidate.into())
}
