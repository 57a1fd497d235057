//! The current point of a path, as `p a + q b`.
//!
//! One trial works it out on demand, which saves a pass over memory. A batch has it written out once
//! in a round, and shares it among its lanes and queries.

use std::borrow::Cow;

use olo_core::Real;
use olo_core::vector::Vector;

use super::ellipse::{PHASES, Phases};
use super::path::Path;
use super::walk::Walker;

pub struct Cursor<'a, T> {
    zero: T,
    written: Vec<f64>,
    path: &'a Path,
    weights: [f64; 2],
    a: Cow<'a, [f64]>,
    b: &'a [f64],
    /// The last round that needs no more than a look at `phases`.
    good_until: u64,
    phases: Option<Box<Phases>>,
    walker: Option<Box<Walker<'a>>>,
}

impl<'a, T: Real> Cursor<'a, T> {
    /// A cursor at round 1.
    pub fn new(path: &'a Path, zero: T) -> Self {
        let (a, b) = match path {
            Path::Points(path) => (&path.points[0], &path.points[0]),
            Path::Stairs(path) => (&path.direction, &path.direction),
            Path::Ellipse(path) => (&path.axes[0], &path.axes[1]),
            Path::Walk(path) => (&path.start, &path.start),
        };
        let (a, weights) = (Cow::from(a), [1.0, 0.0]);
        let written = vec![0.0; if T::LANES == 1 { 0 } else { b.len() }];
        let mut cursor = Self { zero, written, path, weights, a, b, good_until: 0, phases: None, walker: None };
        cursor.advance(1);
        cursor
    }

    /// Moves on to `round`.
    #[inline(always)]
    pub fn advance(&mut self, round: u64) {
        let renews = round > self.good_until;
        if renews {
            self.renew(round);
        }
        if let Some(phases) = &self.phases {
            let j = (round.wrapping_sub(1) % PHASES as u64) as usize;
            self.weights = [phases[0][j], phases[1][j]];
        }
        if T::LANES > 1 && (renews || self.phases.is_some()) {
            self.write_out();
        }
    }

    #[inline(always)]
    fn write_out(&mut self) {
        self.zero.enter(
            #[inline(always)]
            || {
                for ((u, &a), &b) in self.written.iter_mut().zip(&*self.a).zip(self.b) {
                    *u = combine(self.weights, a, b);
                }
            },
        );
    }

    #[inline(never)]
    fn renew(&mut self, round: u64) {
        self.good_until = match self.path {
            Path::Points(path) => {
                let block = path.blocks.of(round);
                self.b = &path.points[path.index(block)];
                self.a = self.b.into();
                path.blocks.rounds_before(block + 1)
            }
            Path::Stairs(path) => {
                let block = path.blocks.of(round);
                self.weights[0] = path.height(block as f64);
                path.blocks.rounds_before(block + 1)
            }
            Path::Ellipse(path) => {
                let before = (round - 1) - (round - 1) % PHASES as u64;
                let phases = self.phases.get_or_insert_with(|| Box::new([[0.0; PHASES]; 2]));
                path.phases(before as f64, phases);
                before + PHASES as u64
            }
            Path::Walk(path) => {
                let walker = self.walker.get_or_insert_with(|| Box::new(path.walker()));
                (self.good_until.max(1)..round).for_each(|_| walker.step(self.a.to_mut()));
                round
            }
        };
    }

    /// `x - u_t`.
    #[inline(always)]
    pub fn shift<'x>(&'x self, x: &'x [T]) -> Shifted<'x, T> {
        let (a, b) = if T::LANES == 1 { (&*self.a, self.b) } else { (&*self.written, &*self.written) };
        Shifted { x, weights: self.weights, a: &a[..x.len()], b: &b[..x.len()] }
    }

    /// `u_t`.
    pub fn position(&self) -> Vec<f64> {
        self.a.iter().zip(self.b).map(|(&a, &b)| combine(self.weights, a, b)).collect()
    }
}

#[inline(always)]
fn combine([p, q]: [f64; 2], a: f64, b: f64) -> f64 {
    p.mul_add(a, q * b)
}

/// `x - (p a + q b)`, or for a batch `x - a`, worked out on demand.
#[derive(Clone, Copy)]
pub struct Shifted<'a, T> {
    x: &'a [T],
    weights: [f64; 2],
    a: &'a [f64],
    b: &'a [f64],
}

impl<T: Real> Vector for Shifted<'_, T> {
    type Item = T;

    #[inline(always)]
    fn dimension(self) -> usize {
        self.x.len()
    }

    #[inline(always)]
    fn at(self, i: usize) -> T {
        self.x[i] - if T::LANES == 1 { combine(self.weights, self.a[i], self.b[i]) } else { self.a[i] }
    }

    #[inline(always)]
    fn part(self, start: usize, length: usize) -> Self {
        let (a, b) = (self.a.part(start, length), self.b.part(start, length));
        Self { x: self.x.part(start, length), weights: self.weights, a, b }
    }
}
