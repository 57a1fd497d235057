//! Losses whose minima nobody knows, as an instance.

use olo_core::{Batch, Constants, Instance, OnLanes, Sequence, Start};

/// All that there is to say of such losses. It holds wherever a learner may ask.
pub struct Unsolved<L> {
    pub losses: L,
    pub constants: Constants,
    pub floor: Option<f64>,
    pub is_random: bool,
}

impl<L> Unsolved<L> {
    /// For losses that are the same in every trial, and have no floor but what `M` gives.
    pub fn new(losses: L, constants: Constants) -> Self {
        Self { losses, constants, floor: None, is_random: false }
    }
}

impl<L: Start<f64> + OnLanes + Send> Instance for Unsolved<L> {
    fn sequence(&self, trial: Batch) -> Box<dyn Sequence + '_> {
        self.losses.start(trial)
    }

    fn constants(&self) -> Constants {
        self.constants
    }

    fn knows_minimum(&self) -> bool {
        false
    }

    fn floor(&self) -> Option<f64> {
        self.floor
    }

    fn is_random(&self) -> bool {
        self.is_random
    }

    fn on_lanes(&self) -> Option<&dyn OnLanes> {
        Some(&self.losses)
    }
}
