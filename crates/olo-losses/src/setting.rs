//! Where, and for how long, a loss is played.

use olo_core::set::{AnySet, Set};
use olo_core::{InvalidParameter, parameter};

/// More coordinates than this would not fit in memory as a batch of trials.
const MOST_COORDINATES: usize = 100_000_000;

/// What a loss and a drift need to know of their experiment.
#[derive(Clone, Copy, Debug)]
pub struct Setting<'a> {
    /// The number of rounds, `T`.
    pub horizon: u64,
    /// The number of coordinates, `d`.
    pub dimension: usize,
    /// The seed of any randomness that all trials share.
    pub seed: u64,
    /// The feasible set.
    pub set: &'a AnySet,
}

impl Setting<'_> {
    pub(crate) fn check(&self) -> Result<(), InvalidParameter> {
        at_least_one("horizon", self.horizon)?;
        if !(1..=MOST_COORDINATES).contains(&self.dimension) {
            let problem =
                format!("must be from 1 to {MOST_COORDINATES}, but is {}", self.dimension);
            return Err(InvalidParameter::new("dimension", problem));
        }
        parameter::length("set", self.set.dimension().unwrap_or(self.dimension), self.dimension)
    }

    pub(crate) fn center(&self) -> Vec<f64> {
        self.set.center().map_or_else(|| vec![0.0; self.dimension], <[f64]>::to_vec)
    }

    /// The set's radius, which is infinite if the set is unbounded.
    pub(crate) fn radius(&self) -> f64 {
        self.set.radius(self.dimension).unwrap_or(f64::INFINITY)
    }

    /// Whether the set is sure to hold every point within `distance` of its centre.
    pub(crate) fn holds_ball(&self, distance: f64) -> bool {
        let solid = self.set.hull_dimension(self.dimension) == self.dimension;
        let room = self.set.inradius(self.dimension) * (1.0 + 8.0 * f64::EPSILON);
        self.set.is_everything() || (solid && self.radius().is_finite() && distance <= room)
    }
}

pub(crate) fn at_least_one(name: &str, count: u64) -> Result<u64, InvalidParameter> {
    if count == 0 {
        return Err(InvalidParameter::new(name, "must be at least 1, but is 0"));
    }
    Ok(count)
}
