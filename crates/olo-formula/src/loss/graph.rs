//! A formula as a graph in which every value appears once, simplified as it is built.
//!
//! A node comes after its operands. One that depends on `i` stands for all its terms at once.

use std::collections::HashMap;
use std::f64::consts::E;

use crate::operation::{Binary, Reduction, Unary};

/// The position of a node in its graph.
pub type Id = usize;

/// How often a value changes, which is how often it is computed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Pace {
    /// A plain number.
    Constant,
    /// It follows from `i`.
    Fixed,
    /// It depends on `t`.
    Round,
    /// It depends on `x`.
    Query,
}

/// The position `stride * i + offset` of a slice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    pub stride: i64,
    pub offset: i64,
}

impl Place {
    /// The entry that belongs to `i`, which counts from 1.
    pub const OWN: Self = Self { stride: 1, offset: -1 };
    pub const FIRST: Self = Self { stride: 0, offset: 0 };

    #[inline(always)]
    pub fn at(self, i: usize) -> usize {
        (self.stride * i as i64 + self.offset) as usize
    }
}

/// The values that `i` takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Terms {
    pub first: usize,
    pub count: usize,
}

impl Terms {
    /// For work that does not depend on `i`.
    pub const ONCE: Self = Self { first: 1, count: 1 };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    /// A number, by its bits.
    Constant(u64),
    /// An entry of what is given at this pace: the list 1 to d, the round, or the point.
    Input(Pace, Place),
    Unary(Unary, Id),
    Binary(Binary, Id, Id),
    Reduce(Reduction, Id, Terms),
}

impl Node {
    pub fn operands(self) -> impl Iterator<Item = Id> {
        let operands = match self {
            Self::Constant(_) | Self::Input(..) => [None, None],
            Self::Unary(_, a) | Self::Reduce(_, a, _) => [Some(a), None],
            Self::Binary(_, a, b) => [Some(a), Some(b)],
        };
        operands.into_iter().flatten()
    }
}

/// A node, and what is known of its value.
#[derive(Clone, Copy, Debug)]
pub struct Entry {
    pub node: Node,
    pub pace: Pace,
    /// Whether it depends on `i`.
    pub indexed: bool,
    /// How many passes over `i`, at its own pace, must end before it can be computed.
    pub stage: usize,
    /// The value is never below this.
    pub floor: f64,
}

#[derive(Debug, Default)]
pub struct Graph {
    entries: Vec<Entry>,
    ids: HashMap<Node, Id>,
}

impl std::ops::Index<Id> for Graph {
    type Output = Entry;

    fn index(&self, id: Id) -> &Entry {
        &self.entries[id]
    }
}

impl Graph {
    pub fn constant(&mut self, value: f64) -> Id {
        self.insert(Node::Constant(value.to_bits()))
    }

    pub fn input(&mut self, pace: Pace, place: Place) -> Id {
        self.insert(Node::Input(pace, place))
    }

    pub fn as_constant(&self, id: Id) -> Option<f64> {
        if let Node::Constant(bits) = self[id].node { Some(f64::from_bits(bits)) } else { None }
    }

    /// A node as a number times another node. The number may be 1.
    pub fn as_multiple(&self, id: Id) -> (f64, Id) {
        match self[id].node {
            Node::Binary(Binary::Multiply, a, b) => {
                self.as_constant(a).map_or((1.0, id), |a| (a, b))
            }
            _ => (1.0, id),
        }
    }

    pub fn unary(&mut self, function: Unary, a: Id) -> Id {
        match (function, self.as_constant(a)) {
            (_, Some(a)) => self.constant(function.apply(a)),
            (Unary::Negate, _) => self.scaled(-1.0, a),
            _ => self.insert(Node::Unary(function, a)),
        }
    }

    pub fn binary(&mut self, operator: Binary, a: Id, b: Id) -> Id {
        use Binary::{Add, Chain, Divide, Multiply, Power, Subtract};
        match (operator, self.as_constant(a), self.as_constant(b)) {
            (_, Some(a), Some(b)) => self.constant(operator.apply(a, b)),
            (Add | Subtract, _, Some(0.0)) => a,
            (Add, Some(0.0), _) => b,
            (Add, ..) if self.as_multiple(b).0 == -1.0 => {
                self.binary(Subtract, a, self.as_multiple(b).1)
            }
            (Chain, Some(0.0), _) | (Chain, _, Some(0.0)) => self.constant(0.0),
            (Multiply | Chain, Some(factor), _) if factor.is_finite() => self.scaled(factor, b),
            (Multiply | Chain, _, Some(factor)) if factor.is_finite() => self.scaled(factor, a),
            (Divide, _, Some(divisor)) if is_power_of_two(divisor) => self.scaled(1.0 / divisor, a),
            // The gradient needs this reciprocal too, and it cannot overflow.
            (Divide, numerator, _)
                if numerator != Some(1.0)
                    && self[b].pace == Pace::Query
                    && self[b].floor > 1e-100 =>
            {
                let reciprocal = self.reciprocal(b);
                self.binary(Multiply, a, reciprocal)
            }
            (Power, _, Some(exponent)) => self.power(a, exponent),
            (Power, Some(base), _) if base == E || (base > 0.0 && self[b].pace == Pace::Query) => {
                let exponent = self.scaled(libm::log(base), b);
                self.unary(Unary::Exp, exponent)
            }
            (Add | Multiply | Chain, ..) => self.insert(Node::Binary(operator, a.min(b), a.max(b))),
            _ => self.insert(Node::Binary(operator, a, b)),
        }
    }

    pub fn reduce(&mut self, reduction: Reduction, body: Id, terms: Terms) -> Id {
        match reduction {
            _ if self[body].indexed => self.insert(Node::Reduce(reduction, body, terms)),
            Reduction::Sum => self.scaled(terms.count as f64, body),
            Reduction::Product => self.power(body, terms.count as f64),
            Reduction::Min | Reduction::Max => body,
        }
    }

    /// `factor * a`.
    pub fn scaled(&mut self, factor: f64, a: Id) -> Id {
        if let Some(a) = self.as_constant(a) {
            return self.constant(factor * a);
        }
        // Two factors are merged only where that changes no rounding.
        let (inner, rest) = self.as_multiple(a);
        let exact =
            (is_power_of_two(factor) || is_power_of_two(inner)) && (factor * inner).is_normal();
        let (factor, a) = if exact { (factor * inner, rest) } else { (factor, a) };
        if factor == 1.0 {
            return a;
        }
        let factor = self.constant(factor);
        self.insert(Node::Binary(Binary::Multiply, factor, a))
    }

    /// `term + factor * a`.
    pub fn affine(&mut self, term: f64, factor: f64, a: Id) -> Id {
        let (term, scaled) = (self.constant(term), self.scaled(factor, a));
        self.binary(Binary::Add, term, scaled)
    }

    pub fn reciprocal(&mut self, a: Id) -> Id {
        let one = self.constant(1.0);
        self.binary(Binary::Divide, one, a)
    }

    pub fn power(&mut self, base: Id, exponent: f64) -> Id {
        let in_halves = (2.0 * exponent).fract() == 0.0 && exponent.abs() <= 64.0;
        if !in_halves {
            if exponent.fract().abs() > 0.0 && self[base].pace == Pace::Query {
                return self.unary(Unary::FractionalPower(exponent.to_bits()), base);
            }
            let exponent = self.constant(exponent);
            return self.insert(Node::Binary(Binary::Power, base, exponent));
        }
        if exponent < 0.0 {
            let power = self.power(base, -exponent);
            return self.reciprocal(power);
        }
        let (a, b) = match exponent {
            0.0 => return self.constant(1.0),
            0.5 => return self.unary(Unary::Sqrt, base),
            1.0 => return base,
            _ if exponent.fract() != 0.0 => (exponent.trunc(), 0.5),
            _ if exponent % 2.0 == 1.0 => (exponent - 1.0, 1.0),
            _ => (exponent / 2.0, exponent / 2.0),
        };
        let (a, b) = (self.power(base, a), self.power(base, b));
        self.binary(Binary::Multiply, a, b)
    }

    fn insert(&mut self, node: Node) -> Id {
        if let Some(&id) = self.ids.get(&node) {
            return id;
        }
        let operands = || node.operands().map(|id| self[id]);
        let (pace, indexed) = match node {
            Node::Input(pace, place) => (pace, place.stride != 0),
            Node::Reduce(_, body, _) => (self[body].pace, false),
            _ => (
                operands().map(|entry| entry.pace).max().unwrap_or(Pace::Constant),
                operands().any(|entry| entry.indexed),
            ),
        };
        let stages = operands().filter(|entry| entry.pace == pace).map(|entry| entry.stage);
        let stage = stages.max().unwrap_or(0) + usize::from(matches!(node, Node::Reduce(..)));
        self.entries.push(Entry { node, pace, indexed, stage, floor: self.floor(node) });
        self.ids.insert(node, self.entries.len() - 1);
        self.entries.len() - 1
    }

    fn floor(&self, node: Node) -> f64 {
        use Binary::{Add, Divide, Max, Min, Multiply, Power};
        use Unary::{Abs, Exp, FractionalPower, Sigmoid, Sqrt};
        let never_negative = node.operands().all(|id| self[id].floor >= 0.0);
        match node {
            Node::Constant(bits) => f64::from_bits(bits),
            Node::Input(Pace::Fixed | Pace::Round, _) => 1.0,
            Node::Unary(Abs | Exp | FractionalPower(_) | Sigmoid | Sqrt, _) => 0.0,
            Node::Binary(operator @ (Add | Min | Max), a, b) => {
                operator.apply(self[a].floor, self[b].floor)
            }
            Node::Binary(Multiply, a, b) if a == b => 0.0,
            Node::Binary(Multiply | Divide | Power, ..) | Node::Reduce(..) if never_negative => 0.0,
            _ => f64::NEG_INFINITY,
        }
    }
}

fn is_power_of_two(x: f64) -> bool {
    x.is_normal() && x.to_bits() << 12 == 0
}
