//! One loss on one set, for the numerical checkers.

use std::sync::Arc;

use olo_core::set::AnySet;
use olo_core::{Batch, Constants, Instance};
use olo_losses::check::{Checker, Finding, Property};
use olo_losses::{Drift, LossSpec, Setting};
use olo_sim::SetSpec;

use crate::sampling::Fault;

pub struct Still {
    instance: Arc<dyn Instance>,
    set: AnySet,
    dimension: usize,
    seed: u64,
}

impl Still {
    /// The loss has `dimension` coordinates, unless it fixes their number.
    pub fn new(loss: &LossSpec, set: &SetSpec, dimension: usize, seed: u64) -> Result<Self, Fault> {
        let dimension = loss.dimension(1)?.unwrap_or(dimension);
        let set = set.build(dimension)?;
        let setting = Setting { horizon: 1, dimension, seed, set: &set };
        let instance = olo_losses::instance(loss, &Drift::default(), &setting)?;
        Ok(Self { instance, set, dimension, seed })
    }

    /// What the loss states about itself.
    pub fn constants(&self) -> Constants {
        self.instance.constants()
    }

    /// The constant that the worst point found calls for.
    pub fn needs(&self, property: Property) -> Result<f64, Fault> {
        let mut losses = self.instance.sequence(Batch::trial(self.seed, 0));
        let minimum = losses.begin_round(1, &vec![0.0; self.dimension]);
        let checker = Checker::of_sequence(&mut *losses, minimum, &self.set, self.dimension)?;
        let worst = match checker.with_seed(self.seed).estimate(property)? {
            Finding::Estimate(estimate) => estimate.worst,
            Finding::Fails(witness) => witness,
        };
        Ok(worst.needed.min(f64::MAX))
    }
}
