//! Keeps the search near its start for as long as the delay is in doubt.
//!
//! A delay that is not allowed for reverses the steps. A few of them can reach flat ground, where
//! nothing more can be learnt, the delay included.

use serde::{Deserialize, Serialize};

use super::cycle::Response;

/// The level at the start is the mean over this many cycles.
const FIRST_CYCLES: f64 = 3.0;
/// The recent level and size of responses forget at this rate a cycle.
const RATE: f64 = 0.3;
/// The search has strayed when the level has risen by this many times the size of a response.
const LENGTH: f64 = 0.5;
/// It is called back this often at most, as the rise may be the plant's own.
const PULLS: u8 = 20;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Leash {
    pulls_left: u8,
    /// Since the last pull.
    cycles: f64,
    first_level: f64,
    level: f64,
    size: f64,
}

impl Leash {
    pub fn on() -> Self {
        Self { pulls_left: PULLS, ..Self::default() }
    }

    pub fn off() -> Self {
        Self::default()
    }

    /// Takes in a cycle, and says whether the search should go back. It does only if its delay is
    /// `doubted`: if another fits the readings better so far.
    pub fn pulls(&mut self, response: &Response, doubted: bool) -> bool {
        if self.pulls_left == 0 {
            return false;
        }
        self.cycles += 1.0;
        if self.cycles <= FIRST_CYCLES {
            self.first_level += (response.level - self.first_level) / self.cycles;
        }
        let rate = RATE.max(1.0 / self.cycles);
        self.level += rate * (response.level - self.level);
        self.size += rate * (response.size - self.size);
        let strayed = doubted && self.level - self.first_level > LENGTH * self.size;
        if strayed {
            *self = Self { pulls_left: self.pulls_left - 1, ..Self::default() };
        }
        strayed
    }
}
