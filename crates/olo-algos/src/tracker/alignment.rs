//! Matches readings with the points that they belong to, and finds the delay between the two.
//!
//! The readings are grouped into cycles once for each possible delay. Under the right one, a
//! cycle's shape can be foreseen: it tends to be a bowl (or on a far flank a dome), and to repeat
//! the last one of its direction. Under a wrong one the random order scrambles it. Shapes are unit
//! vectors, so a spike counts no more than any other cycle.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::Tracker;
use super::cycle::{Cycle, Probe};
use super::leash::Leash;

/// Evidence fades at this rate a cycle.
const FADING: f64 = 0.003;
/// Evidence is a sum of two squared z-scores. Pure noise exceeds this about once in 1000 looks.
const CLEAR: f64 = 14.0;
/// Another delay takes over when it has this much more than twice the evidence of the present one.
/// The bar is high, since the test is repeated for ever and a wrong switch is costly.
const DECISIVE: f64 = 20.0;
/// The lack of evidence means nothing before this many cycles.
const ENOUGH_CYCLES: u64 = 60;
/// Nor does it for this many cycles after decisive evidence.
const CREDIT: u32 = 400;

/// A fading sum of terms that, for pure noise, have mean 0 and variance 1/2.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Tally {
    sum: f64,
    variance: f64,
}

impl Tally {
    fn add(&mut self, term: f64) {
        let kept = 1.0 - FADING;
        self.sum = kept * self.sum + term;
        self.variance = kept * kept * self.variance + 0.5;
    }

    fn squared_score(&self) -> f64 {
        self.sum * self.sum / self.variance.max(0.5)
    }
}

/// The readings, as they look if they are `delay` rounds late.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Candidate {
    delay: usize,
    readings: [Option<f64>; 3],
    /// The last shape in each direction.
    shapes: Vec<[f64; 2]>,
    bowl: Tally,
    repetition: Tally,
}

impl Candidate {
    fn observe(&mut self, probe: Probe, reading: Option<f64>) -> Option<Cycle> {
        self.readings[probe.side as usize] = reading;
        if !probe.last {
            return None;
        }
        let cycle =
            Cycle { direction: probe.direction, readings: std::mem::take(&mut self.readings) };
        if let Some(response) = cycle.response() {
            let shape = response.shape();
            let last = std::mem::replace(&mut self.shapes[probe.direction], shape);
            self.bowl.add(shape[1]);
            if last != [0.0; 2] {
                self.repetition.add(shape[0] * last[0] + shape[1] * last[1]);
            }
        }
        Some(cycle)
    }

    fn evidence(&self) -> f64 {
        self.bowl.squared_score() + self.repetition.squared_score()
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Alignment {
    /// What was applied in the latest rounds, newest first.
    probes: VecDeque<Option<Probe>>,
    candidates: Vec<Candidate>,
    chosen: usize,
    stated: bool,
    cycles: u64,
    /// For how many more cycles the last decisive evidence counts.
    credit: u32,
    /// The centre when the chosen delay was last clearly the right one.
    anchor: Vec<f64>,
    leash: Leash,
}

/// What the search should do about its latest steps.
pub enum Finding<'a> {
    CarryOn,
    /// They led uphill from this point, and the delay is still in doubt.
    Strayed(&'a [f64]),
    /// Since this point they were taken on readings that belonged to other probes.
    Switched(&'a [f64]),
}

impl Alignment {
    pub fn new(start: &[f64], stated: Option<usize>) -> Self {
        let searched = Tracker::LONGEST_FOUND_DELAY;
        let delay = stated.unwrap_or(0);
        let candidate = |delay| Candidate {
            delay,
            readings: [None; 3],
            shapes: vec![[0.0; 2]; start.len()],
            bowl: Tally::default(),
            repetition: Tally::default(),
        };
        Self {
            probes: vec![None; delay.max(searched) + 1].into(),
            candidates: (0..=searched)
                .chain((delay > searched).then_some(delay))
                .map(candidate)
                .collect(),
            chosen: delay.min(searched + 1),
            stated: stated.is_some(),
            cycles: 0,
            credit: 0,
            anchor: start.to_vec(),
            leash: Leash::on(),
        }
    }

    pub fn fits(&self, dimension: usize) -> bool {
        let fits = |it: &Candidate| it.delay < self.probes.len() && it.shapes.len() == dimension;
        self.chosen < self.candidates.len()
            && self.candidates.iter().all(fits)
            && self.probes.iter().flatten().all(|probe| probe.direction < dimension)
            && self.anchor.len() == dimension
    }

    pub fn delay(&self) -> usize {
        self.candidates[self.chosen].delay
    }

    /// Takes in a round, and returns the cycle that its reading completes under the chosen delay.
    pub fn observe(&mut self, probe: Option<Probe>, reading: Option<f64>) -> Option<Cycle> {
        self.probes.pop_back();
        self.probes.push_front(probe);
        let mut completed = None;
        for (index, candidate) in self.candidates.iter_mut().enumerate() {
            let probe = self.probes[candidate.delay];
            let cycle = probe.and_then(|probe| candidate.observe(probe, reading));
            if index == self.chosen {
                completed = cycle;
            }
        }
        if completed.is_some() {
            self.cycles = self.cycles.saturating_add(1);
            let decisive = self.leader().is_some_and(|(_, evidence)| evidence > DECISIVE);
            self.credit = if decisive { CREDIT } else { self.credit.saturating_sub(1) };
        }
        completed
    }

    /// Looks at the evidence after a cycle, and switches to a clearly better delay if there is one.
    pub fn review(&mut self, cycle: &Cycle, centre: &[f64]) -> Finding<'_> {
        if self.stated {
            return Finding::CarryOn;
        }
        if let Some(better) = self.better() {
            (self.chosen, self.leash) = (better, Leash::off());
            return Finding::Switched(&self.anchor);
        }
        let lead = self.leader().filter(|&(index, _)| index == self.chosen);
        if lead.is_some_and(|(_, evidence)| evidence > CLEAR) {
            self.anchor.copy_from_slice(centre);
            self.leash = Leash::off();
        }
        match cycle.response() {
            Some(response) if self.leash.pulls(&response, lead.is_none()) => {
                Finding::Strayed(&self.anchor)
            }
            _ => Finding::CarryOn,
        }
    }

    pub fn better_delay(&self) -> Option<usize> {
        self.better().map(|index| self.candidates[index].delay)
    }

    /// Whether the readings clearly follow the probes under some delay, or `None` if it is too early.
    pub fn responds(&self) -> Option<bool> {
        let clearly =
            self.credit > 0 || self.leader().is_some_and(|(_, evidence)| evidence > CLEAR);
        (clearly || self.cycles >= ENOUGH_CYCLES + self.anchor.len() as u64).then_some(clearly)
    }

    fn leader(&self) -> Option<(usize, f64)> {
        self.candidates
            .iter()
            .map(Candidate::evidence)
            .enumerate()
            .max_by(|a, b| a.1.total_cmp(&b.1))
    }

    fn better(&self) -> Option<usize> {
        let bar = 2.0 * self.candidates[self.chosen].evidence() + DECISIVE;
        self.leader().filter(|&(_, evidence)| evidence > bar).map(|(index, _)| index)
    }
}
