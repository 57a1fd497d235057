//! A stream's samples, made a block at a time.
//!
//! Long loops of one simple job keep the CPU busier than drawing on demand does, and they
//! vectorise as well for a single trial as for a batch.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::generator::Generator;
use super::transform::{circle, squared_radius, uniform};
use super::{Batch, Purpose};
use crate::Real;

/// Samples for each trial in a block. A pair has one in each half.
const BLOCK: usize = 64;
const PAIRS: usize = BLOCK / 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Law {
    Normal,
    /// Pairs on the unit circle.
    Circle,
    /// Whole numbers below 2^24.
    Integer,
}

/// `BLOCK` rows of one entry for each lane. No vector load from it straddles two cache lines.
#[derive(Debug)]
#[repr(align(64))]
struct Rows<X: ?Sized>(X);

fn rows<X: Copy + Default>(lanes: usize) -> Box<Rows<[X]>> {
    match lanes {
        1 => Box::new(Rows([X::default(); BLOCK])),
        2..=16 => Box::new(Rows([X::default(); BLOCK * 16])),
        _ => Box::new(Rows([X::default(); BLOCK * 32])),
    }
}

#[derive(Debug)]
pub struct Draws<T: Real> {
    zero: T,
    law: Law,
    generator: Generator<T>,
    /// The generator from which the current block can be made again.
    origin: Generator<T>,
    words: Box<Rows<[u32]>>,
    samples: Box<Rows<[f32]>>,
    used: usize,
}

impl<T: Real> Draws<T> {
    pub fn new(batch: Batch<T>, purpose: Purpose, law: Law) -> Self {
        Self::from_generator(batch.zero(), Generator::new(batch, purpose), law)
    }

    fn from_generator(zero: T, generator: Generator<T>, law: Law) -> Self {
        let (words, samples) = (rows(T::LANES), rows(T::LANES));
        let mut draws = Self { zero, law, generator, origin: generator, words, samples, used: 0 };
        draws.refill();
        draws
    }

    #[inline(always)]
    pub fn zero(&self) -> T {
        self.zero.splat(0.0)
    }

    #[inline(always)]
    pub fn law(&self) -> Law {
        self.law
    }

    #[inline(always)]
    fn row(&self, row: usize) -> T {
        self.zero.widen(&self.samples.0[row * T::LANES..][..T::LANES])
    }

    #[inline(always)]
    pub fn one(&mut self) -> T {
        if self.used >= BLOCK {
            self.refill();
        }
        self.used += 1;
        self.row(self.used - 1)
    }

    #[inline(always)]
    pub fn pair(&mut self) -> [T; 2] {
        if self.used >= BLOCK {
            self.refill();
        }
        let pair = self.used / 2;
        self.used += 2;
        [self.row(pair), self.row(PAIRS + pair)]
    }

    /// `entry = combine(entry, next sample)` for each entry in turn.
    #[inline(always)]
    pub fn combine(&mut self, mut out: &mut [T], combine: impl Fn(T, T) -> T) {
        while !out.is_empty() {
            if self.used >= BLOCK {
                self.refill();
            }
            let (now, later) = out.split_at_mut(out.len().min(BLOCK - self.used));
            let rows = self.samples.0[self.used * T::LANES..].chunks_exact(T::LANES);
            for (entry, row) in now.iter_mut().zip(rows) {
                *entry = combine(*entry, self.zero.widen(row));
            }
            self.used += now.len();
            out = later;
        }
    }

    #[inline(never)]
    fn refill(&mut self) {
        (self.origin, self.used) = (self.generator, 0);
        self.zero.enter(
            #[inline(always)]
            || {
                let size = BLOCK * T::LANES;
                make(
                    self.law,
                    &mut self.generator,
                    &mut self.words.0[..size],
                    &mut self.samples.0[..size],
                );
            },
        );
    }
}

impl<T: Real> Clone for Draws<T> {
    fn clone(&self) -> Self {
        Self { used: self.used, ..Self::from_generator(self.zero, self.origin, self.law) }
    }
}

/// Each loop is short, so that the CPU can overlap many of its turns.
#[inline(always)]
fn make<T: Real>(law: Law, generator: &mut Generator<T>, words: &mut [u32], samples: &mut [f32]) {
    let half = PAIRS * T::LANES;
    generator.fill(if law == Law::Circle { &mut words[..half] } else { words });
    let (high, low) = words.split_at(half);
    match law {
        Law::Integer => {
            for (sample, &word) in samples.iter_mut().zip(&*words) {
                *sample = (word >> 8) as i32 as f32;
            }
        }
        Law::Circle => {
            let (xs, ys) = samples.split_at_mut(half);
            for i in 0..half {
                (xs[i], ys[i]) = circle(high[i], high[i] >> 1);
            }
        }
        Law::Normal => {
            let (xs, ys) = samples.split_at_mut(half);
            for i in 0..half {
                (xs[i], ys[i]) = uniform(high[i], low[i]);
            }
            for i in 0..half {
                xs[i] = squared_radius((xs[i], ys[i]));
            }
            for i in 0..half {
                let (radius, (x, y)) = (xs[i].sqrt(), circle(low[i], high[i]));
                (xs[i], ys[i]) = (radius * x, radius * y);
            }
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Position {
    law: Law,
    generator: [u32; 4],
    used: usize,
}

impl Serialize for Draws<f64> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Position { law: self.law, generator: self.origin.0, used: self.used }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Draws<f64> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Position { law, generator, used } = Position::deserialize(deserializer)?;
        if generator == [0; 4] || used > BLOCK {
            return Err(serde::de::Error::custom("no random stream has this position"));
        }
        Ok(Self { used, ..Self::from_generator(0.0, Generator(generator), law) })
    }
}
