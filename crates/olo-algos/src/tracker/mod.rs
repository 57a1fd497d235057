//! The live tuner's default method. No bound is proved for it.

mod alarm;
mod alignment;
mod cycle;
mod drift;
mod leash;
mod search;
#[cfg(test)]
mod tests;

use olo_core::random::{Purpose, Uniforms};
use olo_core::set::{self, BoxSet};
use olo_core::{Batch, InvalidParameter, Version};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::Learner;
use alignment::{Alignment, Finding};
use cycle::{Probe, Side};
use search::Search;

/// Follows a drifting minimum in a box from one noisy value a round, with no parameter to choose.
///
/// It works in cycles of three readings, in random order: at its centre `x` and at `x ± w q`. The
/// direction `q` is each of `d` in turn, and each has its own width `w`. A cycle gives a slope and
/// a bend, which are divided by their recent size, so that the units of the readings do not matter.
///
/// | Part | What it does |
/// |---|---|
/// | step | moves the centre down the slope, by about the gain times the width |
/// | widths | shrink where the bend stands out from the noise, and grow where it does not |
/// | gain | rises while successive slopes agree, and decays otherwise |
/// | turning | bends the directions towards a valley that the steps keep following |
/// | drift | carries the centre on at its recent velocity, as far as that has been helping |
/// | alarm | raises the gain and the widths when the readings suddenly get worse |
/// | alignment | finds a delay of up to ten rounds between a point and its reading |
/// | leash | calls the centre back if it goes uphill while that delay is in doubt |
///
/// **No regret bound is proved for it.** It is a heuristic, whose constants were fitted on
/// simulated plants. Probes are clipped to the box. A round takes O(d) time, and the state O(d²)
/// memory.
///
/// ```
/// use olo_algos::{BoxSet, Learner, Tracker};
///
/// let mut learner = Tracker::new(&[0.0, 500.0], BoxSet::new(&[-1.0, 0.0], &[1.0, 1000.0])?, 7)?;
/// for _ in 0..600 {
///     let x = learner.ask();
///     let reading = (x[0] - 0.3).powi(2) + (x[1] / 1000.0 - 0.8).powi(2);
///     learner.tell(reading)?;
/// }
/// assert!((learner.iterate()[1] - 800.0).abs() < 10.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(remote = "Self", deny_unknown_fields)]
pub struct Tracker {
    format: Version<1>,
    set: BoxSet,
    random: Uniforms,
    search: Search,
    alignment: Alignment,
    /// The direction of the cycle under way, and the order of its sides.
    direction: usize,
    order: [Side; 3],
    /// How many of its points have been applied.
    applied: usize,
    /// Its three points, fixed when it starts: late readings may move the centre meanwhile.
    points: [Vec<f64>; 3],
    iterate: Vec<f64>,
}

impl Tracker {
    /// The longest delay that is found without being stated.
    pub const LONGEST_FOUND_DELAY: usize = 10;
    /// The longest delay that can be stated.
    pub const LONGEST_DELAY: usize = 1000;
    /// The most coordinates that it takes.
    pub const LARGEST_DIMENSION: usize = 2000;

    /// A learner whose first point is `start`. The limits of `set` must be finite.
    pub fn new(start: &[f64], set: BoxSet, seed: u64) -> Result<Self, InvalidParameter> {
        Self::for_trial(start, set, Batch::trial(seed, 0))
    }

    /// Like [`new`](Self::new), with the random stream of one trial of an experiment.
    pub fn for_trial(start: &[f64], set: BoxSet, trial: Batch) -> Result<Self, InvalidParameter> {
        let dimension = set.lower().len();
        set::check_start(&set, start)?;
        if dimension > Self::LARGEST_DIMENSION {
            let problem = format!("must be at most {}", Self::LARGEST_DIMENSION);
            return Err(InvalidParameter::new("dimension", problem));
        }
        if !limits(&set).all(|(low, high)| low.is_finite() && high.is_finite()) {
            return Err(InvalidParameter::new("set", "must have finite limits"));
        }
        // Membership allows for rounding.
        let start: Vec<f64> =
            limits(&set).zip(start).map(|((low, high), x)| x.clamp(low, high)).collect();
        let centre: Vec<f64> =
            limits(&set).zip(&start).map(|(ends, &x)| fraction(ends, x)).collect();
        let mut tracker = Self {
            format: Version,
            set,
            random: Uniforms::new(trial, Purpose::Learner),
            alignment: Alignment::new(&centre, None),
            search: Search::new(centre),
            direction: 0,
            order: Side::ORDERS[0],
            applied: 0,
            points: std::array::from_fn(|_| start.clone()),
            iterate: start,
        };
        tracker.aim();
        Ok(tracker)
    }

    /// States that each reading belongs to the point asked for `delay` rounds earlier.
    pub fn with_delay(mut self, delay: usize) -> Result<Self, InvalidParameter> {
        if delay > Self::LONGEST_DELAY {
            let problem = format!("must be at most {}, but is {delay}", Self::LONGEST_DELAY);
            return Err(InvalidParameter::new("delay", problem));
        }
        self.alignment = Alignment::new(self.search.centre(), Some(delay));
        Ok(self)
    }

    /// Keeps the probes of each coordinate between two widths, given as fractions of its range.
    ///
    /// `(0.0, 1.0)` leaves a coordinate to the usual limits. If the two conflict, the first wins.
    pub fn limit_widths(&mut self, limits: impl IntoIterator<Item = (f64, f64)>) {
        self.search.limit_widths(limits);
        if self.applied == 0 {
            self.aim();
        }
    }

    /// Ends a round in which the point was applied. `None` is a reading that failed.
    pub fn advance(&mut self, reading: Option<f64>) {
        let (direction, side) = (self.direction, self.order[self.applied]);
        self.applied += 1;
        let last = self.applied == self.order.len();
        self.observe(Some(Probe { direction, side, last }), reading);
        if last {
            let orders = Side::ORDERS.len() as f64;
            self.order = Side::ORDERS[(self.random.draw() * orders) as usize];
            self.direction = (direction + 1) % self.iterate.len();
            self.applied = 0;
            self.aim();
        }
    }

    /// Ends a round in which the point was not yet in force, as while a plant travels or settles.
    /// It is asked for again. With a delay, the reading may still belong to an earlier point.
    pub fn wait(&mut self, reading: Option<f64>) {
        self.observe(None, reading);
    }

    /// The delay that it works with: the stated one, or else the one found so far.
    pub fn delay(&self) -> usize {
        self.alignment.delay()
    }

    /// Another delay, if the readings fit it clearly better than the stated one.
    pub fn better_delay(&self) -> Option<usize> {
        self.alignment.better_delay()
    }

    /// Whether the readings follow the probes, or `None` if it is too early to say.
    pub fn readings_follow(&self) -> Option<bool> {
        // Near a noisy optimum the response is kept faint on purpose. Without any response the
        // probes grow as wide as they may.
        self.alignment.responds().map(|clearly| clearly || !self.search.is_wide_open())
    }

    /// How far the probes reach in each direction, as a fraction of the range.
    pub fn widths(&self) -> impl Iterator<Item = f64> {
        self.search.widths()
    }

    fn observe(&mut self, probe: Option<Probe>, reading: Option<f64>) {
        let reading = reading.filter(|reading| reading.is_finite());
        let Some(cycle) = self.alignment.observe(probe, reading) else { return };
        self.search.learn(&cycle, self.alignment.delay());
        match self.alignment.review(&cycle, self.search.centre()) {
            Finding::CarryOn => {}
            Finding::Strayed(anchor) => self.search.go_back(anchor),
            Finding::Switched(anchor) => self.search.restart(anchor),
        }
        place(&mut self.iterate, &self.set, self.search.centre().iter().copied());
    }

    fn aim(&mut self) {
        for (point, side) in self.points.iter_mut().zip(self.order) {
            match side {
                Side::Centre => point.copy_from_slice(&self.iterate),
                _ => place(point, &self.set, self.search.probe(self.direction, side.sign())),
            }
        }
    }

    /// Whether loaded state has the shape that the methods index by.
    fn is_consistent(&self) -> bool {
        let dimension = self.set.lower().len();
        self.points.iter().chain([&self.iterate]).all(|point| point.len() == dimension)
            && self.direction < dimension
            && self.applied < self.order.len()
            && self.search.fits(dimension)
            && self.alignment.fits(dimension)
    }
}

impl Learner for Tracker {
    type Feedback = f64;

    fn ask(&self) -> &[f64] {
        &self.points[self.applied]
    }

    fn update(&mut self, reading: &f64) {
        self.advance(Some(*reading));
    }

    fn iterate(&self) -> &[f64] {
        &self.iterate
    }
}

impl Serialize for Tracker {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Self::serialize(self, serializer)
    }
}

impl<'de> Deserialize<'de> for Tracker {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Some(Self::deserialize(deserializer)?)
            .filter(Self::is_consistent)
            .ok_or_else(|| serde::de::Error::custom("the tracker's parts do not fit together"))
    }
}

fn limits(set: &BoxSet) -> impl Iterator<Item = (f64, f64)> {
    set.lower().iter().copied().zip(set.upper().iter().copied())
}

/// Where `x` lies between two limits, from 0 to 1. The halves cannot overflow.
fn fraction((low, high): (f64, f64), x: f64) -> f64 {
    let half_range = high / 2.0 - low / 2.0;
    if half_range > 0.0 { (x / 2.0 - low / 2.0) / half_range } else { 0.5 }
}

/// Maps a point of the unit box to `set`, clipping it.
fn place(point: &mut [f64], set: &BoxSet, fractions: impl Iterator<Item = f64>) {
    for ((x, (low, high)), u) in point.iter_mut().zip(limits(set)).zip(fractions) {
        let u = u.clamp(0.0, 1.0);
        *x = (low * (1.0 - u) + high * u).clamp(low, high);
    }
}
