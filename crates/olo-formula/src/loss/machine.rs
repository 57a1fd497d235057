//! Runs a program on any [`Real`].

use std::mem::take;

use olo_core::{Narrow, Real, Width};

use super::graph::{Pace, Place};
use super::program::{Instruction, Operand, Program};
use super::tile::{self, GROUP, zip};
use crate::operation::{Binary, Unary};

/// The values of the slower paces, in the order of [`Pace`].
pub type KeptValues<'a> = [&'a [f64]; 3];

/// How a run forms the products of the chain rule.
#[derive(Clone, Copy, PartialEq)]
pub enum Products {
    /// As [`Binary::Chain`] says.
    Careful,
    /// By multiplying, which is twice as fast and gives either the same bits or NaN.
    Plain,
}

impl Products {
    #[inline(always)]
    fn of<T: Real>(self, a: T, b: T) -> T {
        if self == Self::Plain { a * b } else { Binary::Chain.apply(a, b) }
    }
}

/// A program and its working memory.
#[derive(Clone, Debug)]
pub struct Machine<'a, T> {
    program: &'a Program,
    zero: T,
    cells: Vec<Box<[T]>>,
    /// Lanes in which a single trial takes the functions of many terms at once.
    lanes: Vec<Narrow>,
}

impl<'a, T: Real> Machine<'a, T> {
    /// Long enough to hide the cost of decoding, and short enough for the cells to stay in cache.
    const TILE: usize = match T::LANES {
        1 => 16 * GROUP,
        2..=16 => 2 * GROUP,
        _ => GROUP,
    };

    pub fn new(
        program: &'a Program,
        zero: T,
        dimension: usize,
        width: Width,
        kept: KeptValues,
    ) -> Self {
        let tile = Self::TILE.min(dimension);
        let cell = |&tiled| vec![zero; if tiled { tile } else { 1 }].into();
        let lanes = match width {
            Width::Narrow(lanes) if T::LANES == 1 => vec![lanes; 2 * tile.div_ceil(Narrow::LANES)],
            _ => Vec::new(),
        };
        let mut machine =
            Self { program, zero, cells: program.tiled.iter().map(cell).collect(), lanes };
        machine.import(kept, Pace::Constant);
        machine
    }

    /// Reads again the single numbers that change at `pace` or faster.
    pub fn import(&mut self, kept: KeptValues, pace: Pace) {
        self.zero.enter(
            #[inline(always)]
            || {
                for &(cell, from) in &self.program.imports {
                    if from.pace >= pace {
                        self.cells[cell][0] = self.zero.splat(kept[from.pace as usize][from.start]);
                    }
                }
            },
        );
    }

    /// Fills `output`, and returns the program's value if it has one.
    #[inline(never)]
    pub fn run(
        &mut self,
        input: &[T],
        kept: &KeptValues,
        output: &mut [T],
        products: Products,
    ) -> T {
        self.zero.enter(
            #[inline(always)]
            || {
                if self.program.clears_output {
                    output.fill(self.zero);
                }
                for pass in &self.program.passes {
                    let (mut first, end) = (pass.terms.first, pass.terms.first + pass.terms.count);
                    while first < end {
                        let count = Self::TILE.min(end - first);
                        let tile = Tile { input, first, count, opens: first == pass.terms.first };
                        for instruction in &pass.instructions {
                            self.execute(instruction, tile, kept, output, products);
                        }
                        first += count;
                    }
                }
                let whole = Tile { input, first: 1, count: 1, opens: true };
                match self.program.value {
                    Some(value) => whole.read(&self.cells, value)[0],
                    None => self.zero,
                }
            },
        )
    }

    #[inline(always)]
    fn execute(
        &mut self,
        instruction: &Instruction,
        tile: Tile<T>,
        kept: &KeptValues,
        output: &mut [T],
        products: Products,
    ) {
        let Tile { input, first, count, opens } = tile;
        match *instruction {
            Instruction::Gather(cell, place) => {
                for (i, out) in (first..).zip(&mut self.cells[cell][..count]) {
                    *out = input[place.at(i)];
                }
            }
            Instruction::Recall(cell, from) => {
                let table = &kept[from.pace as usize][from.start + first - 1..][..count];
                for (out, &number) in self.cells[cell].iter_mut().zip(table) {
                    *out = self.zero.splat(number);
                }
            }
            Instruction::Unary(cell, function, a) => {
                let mut out = take(&mut self.cells[cell]);
                let a = tile.read(&self.cells, a);
                if T::LANES == 1 && count > 2 && !self.lanes.is_empty() {
                    map_in_lanes(function, a, &mut out[..count], &mut self.lanes);
                } else {
                    tile::map(function, a, &mut out[..count]);
                }
                self.cells[cell] = out;
            }
            Instruction::Binary(cell, operator, operands) => {
                let plain = (operator, products) == (Binary::Chain, Products::Plain);
                let operator = if plain { Binary::Multiply } else { operator };
                let mut out = take(&mut self.cells[cell]);
                tile::combine(operator, tile.read_both(&self.cells, operands), &mut out[..count]);
                self.cells[cell] = out;
            }
            Instruction::Reduce(cell, reduction, a) => {
                let so_far =
                    if opens { self.zero.splat(reduction.fold().0) } else { self.cells[cell][0] };
                self.cells[cell][0] = tile::reduce(reduction, so_far, tile.read(&self.cells, a));
            }
            Instruction::Dot(cell, operands) => {
                let so_far = if opens { self.zero } else { self.cells[cell][0] };
                self.cells[cell][0] = tile::dot(so_far, tile.read_both(&self.cells, operands));
            }
            Instruction::Store(place @ Place { stride: 0 | 1, .. }, operands) => zip(
                tile.read_both(&self.cells, operands),
                &mut output[place.at(first)..][..count],
                #[inline(always)]
                |_, a, b| products.of(a, b),
            ),
            Instruction::StoreScaled(place, operands, scale) => {
                let scale = tile.read(&self.cells, scale)[0];
                zip(
                    tile.read_both(&self.cells, operands),
                    &mut output[place.at(first)..][..count],
                    #[inline(always)]
                    |_, a, b| products.of(products.of(a, b), scale),
                );
            }
            Instruction::Accumulate(place @ Place { stride: 0 | 1, .. }, operands) => zip(
                tile.read_both(&self.cells, operands),
                &mut output[place.at(first)..][..count],
                #[inline(always)]
                |out, a, b| out + products.of(a, b),
            ),
            Instruction::Store(place, operands) | Instruction::Accumulate(place, operands) => {
                let adds = matches!(instruction, Instruction::Accumulate(..));
                let [a, b] = tile.read_both(&self.cells, operands);
                for k in 0..count {
                    let share = products.of(a[k.min(a.len() - 1)], b[k.min(b.len() - 1)]);
                    let out = &mut output[place.at(first + k)];
                    *out = if adds { *out + share } else { share };
                }
            }
        }
    }
}

/// The terms from `i = first` on that the instructions work on.
#[derive(Clone, Copy)]
struct Tile<'a, T> {
    input: &'a [T],
    first: usize,
    count: usize,
    /// Whether it is the first of its pass.
    opens: bool,
}

impl<'a, T> Tile<'a, T> {
    /// A number for each term, or one for them all.
    #[inline(always)]
    fn read(&self, cells: &'a [Box<[T]>], operand: Operand) -> &'a [T] {
        match operand {
            Operand::Cell(cell) => &cells[cell][..self.count.min(cells[cell].len())],
            Operand::Input(place) => {
                &self.input[place.at(self.first)..]
                    [..if place.stride == 0 { 1 } else { self.count }]
            }
        }
    }

    #[inline(always)]
    fn read_both(&self, cells: &'a [Box<[T]>], [a, b]: [Operand; 2]) -> [&'a [T]; 2] {
        [self.read(cells, a), self.read(cells, b)]
    }
}

/// [`tile::map`] for a single trial, with its terms side by side as if they were trials.
#[inline(always)]
fn map_in_lanes<T: Real>(function: Unary, a: &[T], out: &mut [T], lanes: &mut [Narrow]) {
    let batches = a.len().div_ceil(Narrow::LANES);
    let (arguments, results) = lanes[..2 * batches].split_at_mut(batches);
    for (batch, a) in arguments.iter_mut().zip(a.chunks(Narrow::LANES)) {
        // Spare lanes take a number at which no function is slow.
        *batch = batch.splat(0.5);
        for (lane, a) in a.iter().enumerate() {
            batch.set_lane(lane, a.lane(0));
        }
    }
    tile::map(function, arguments, results);
    for (batch, out) in results.iter().zip(out.chunks_mut(Narrow::LANES)) {
        for (lane, out) in out.iter_mut().enumerate() {
            out.set_lane(0, batch.lane(lane));
        }
    }
}
