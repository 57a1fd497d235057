//! Turns the steps of a parsed loss into a graph, for one dimension and horizon.

use std::f64::consts::E;
use std::ops::{Range, RangeInclusive};

use super::graph::{Graph, Id, Pace, Place, Terms};
use crate::operation::{Binary, Reduction, Unary};
use crate::parser::{self, Step, Term};
use crate::{FormulaError, Mistake};

/// A part of the formula.
struct Part {
    id: Id,
    /// `[a, b]` if the part is `a*i + b`, which is what an index has to be.
    line: Option<[f64; 2]>,
    /// The values of `i` for which its coordinates exist.
    valid: RangeInclusive<i64>,
    /// An `i` that no sum has bound yet.
    free_index: Option<Range<usize>>,
}

struct Builder {
    graph: Graph,
    dimension: usize,
    stack: Vec<Part>,
}

/// The graph of `text`, and the node of its value.
pub fn build(text: &str, dimension: usize, horizon: u64) -> Result<(Graph, Id), FormulaError> {
    let names =
        [("t", None), ("T", Some(horizon as f64)), ("d", Some(dimension as f64)), ("e", Some(E))];
    let mut builder = Builder { graph: Graph::default(), dimension, stack: Vec::new() };
    for step in parser::parse(text, &names.map(|name| name.0), true)? {
        let part = match step {
            Step::Term(Term::Number(number)) => builder.number(number),
            Step::Term(Term::Name(name)) => match names[name].1 {
                Some(number) => builder.number(number),
                None => builder.input(Pace::Round, Place::FIRST),
            },
            Step::Term(Term::Unary(function)) => builder.unary(function),
            Step::Term(Term::Binary(operator)) => builder.binary(operator),
            Step::Index(span) => Part {
                line: Some([1.0, 0.0]),
                free_index: Some(span),
                ..builder.input(Pace::Fixed, Place::OWN)
            },
            Step::Point(_) if dimension == 1 => builder.input(Pace::Query, Place::FIRST),
            Step::Point(span) => return Err(Mistake::MissingIndex.at(span)),
            Step::Coordinate(span) => builder.coordinate().map_err(|mistake| mistake.at(span))?,
            Step::Reduce(reduction, span) => builder.reduce(reduction, span)?.0,
            Step::Mean(span) => {
                let (sum, terms) = builder.reduce(Reduction::Sum, span)?;
                let count = builder.number(terms.count as f64);
                builder.stack.extend([sum, count]);
                builder.binary(Binary::Divide)
            }
        };
        let line = builder.graph.as_constant(part.id).map(|number| [0.0, number]).or(part.line);
        builder.stack.push(Part { line, ..part });
    }
    let whole = builder.pop();
    match whole.free_index {
        Some(span) => Err(Mistake::IndexOutsideSum.at(span)),
        None => Ok((builder.graph, whole.id)),
    }
}

impl Builder {
    fn pop(&mut self) -> Part {
        self.stack.pop().expect("the parser puts operands before their operation")
    }

    fn plain(&self, id: Id) -> Part {
        Part { id, line: None, valid: 1..=self.dimension as i64, free_index: None }
    }

    fn number(&mut self, number: f64) -> Part {
        let id = self.graph.constant(number);
        self.plain(id)
    }

    fn input(&mut self, pace: Pace, place: Place) -> Part {
        let id = self.graph.input(pace, place);
        self.plain(id)
    }

    fn unary(&mut self, function: Unary) -> Part {
        let a = self.pop();
        let line = a.line.filter(|_| function == Unary::Negate).map(|line| line.map(|x| -x));
        Part { id: self.graph.unary(function, a.id), line, ..a }
    }

    fn binary(&mut self, operator: Binary) -> Part {
        let (b, a) = (self.pop(), self.pop());
        let line = a.line.zip(b.line).and_then(|lines| match (operator, lines) {
            (Binary::Add | Binary::Subtract, (a, b)) => {
                Some([0, 1].map(|k| operator.apply(a[k], b[k])))
            }
            (Binary::Multiply, ([0.0, factor], line) | (line, [0.0, factor])) => {
                Some(line.map(|x| factor * x))
            }
            _ => None,
        });
        Part {
            id: self.graph.binary(operator, a.id, b.id),
            line,
            valid: overlap(a.valid, b.valid),
            free_index: a.free_index.or(b.free_index),
        }
    }

    fn coordinate(&mut self) -> Result<Part, Mistake> {
        let index = self.pop();
        let whole = |line: &[f64; 2]| line.iter().all(|x| x.fract() == 0.0 && x.abs() < 1e15);
        let [stride, shift] = index.line.filter(whole).ok_or(Mistake::Index)?.map(|x| x as i64);
        let last = self.dimension as i64;
        // Solves 1 <= stride i + shift <= last.
        let (low, high) = match stride {
            0 if (1..=last).contains(&shift) => (1, last),
            0 => {
                return Err(Mistake::NoSuchCoordinate {
                    coordinate: shift,
                    dimension: self.dimension,
                });
            }
            1.. => (1 - shift, last - shift),
            _ => (shift - last, shift - 1),
        };
        let size = stride.abs().max(1);
        Ok(Part {
            id: self.graph.input(Pace::Query, Place { stride, offset: shift - 1 }),
            line: None,
            valid: overlap(index.valid, -(-low).div_euclid(size)..=high.div_euclid(size)),
            free_index: index.free_index,
        })
    }

    fn reduce(
        &mut self,
        reduction: Reduction,
        span: Range<usize>,
    ) -> Result<(Part, Terms), FormulaError> {
        let body = self.pop();
        if body.valid.is_empty() {
            return Err(Mistake::NoTerms { dimension: self.dimension }.at(span));
        }
        let (first, last) = body.valid.into_inner();
        let terms = Terms { first: first as usize, count: (last - first + 1) as usize };
        let id = self.graph.reduce(reduction, body.id, terms);
        Ok((self.plain(id), terms))
    }
}

fn overlap(a: RangeInclusive<i64>, b: RangeInclusive<i64>) -> RangeInclusive<i64> {
    *a.start().max(b.start())..=*a.end().min(b.end())
}
