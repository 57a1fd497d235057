//! From an instance's constants to a learner's parameters.

use olo_bounds::Method;
use olo_core::Constants;
use olo_core::set::{self, Set};

use crate::{Error, Probes, Probing};

/// A method, and what is known about the instance on which it will run.
pub struct Tuning {
    method: Method,
    pub constants: Constants,
}

impl Tuning {
    /// The start and the set speak for themselves, so `constants` need not repeat `d`, `R` and the like.
    pub fn new(
        method: Method,
        start: &[f64],
        set: &impl Set,
        constants: &Constants,
    ) -> Result<Self, Error> {
        Ok(Self { method, constants: set::constants(set, start)?.or(constants) })
    }

    pub fn step(&self) -> Result<f64, Error> {
        Ok(self.method.tuned_step(&self.constants, None)?)
    }

    pub fn printed_step(&self) -> Result<f64, Error> {
        Ok(self.method.printed_step(&self.constants, None)?)
    }

    pub fn step_and_probing(
        &self,
        set: &impl Set,
        dimension: usize,
    ) -> Result<(f64, Probing), Error> {
        let probing =
            Probing::from(self.method.tuned_probe(&self.constants)?).fitted(set, dimension);
        Ok((self.method.tuned_step(&self.constants, Some(probing.radius.at(1)))?, probing))
    }

    pub fn printed_probing(&self) -> Result<Probing, Error> {
        Ok(Probing {
            probes: Probes::Anywhere,
            ..self.method.printed_probe(&self.constants)?.into()
        })
    }
}

/// The constructors `tuned` and `as_printed`, for a learner whose `new` takes a step, or a step,
/// a probe and a seed.
macro_rules! constructors_from_constants {
    ($method:ident) => {
        /// With the step that minimises its bound. `constants` need not say what the start and the set do.
        pub fn tuned(
            start: &[f64],
            set: S,
            constants: &$crate::Constants,
        ) -> Result<Self, $crate::Error> {
            let step =
                $crate::tuning::Tuning::new(olo_bounds::Method::$method, start, &set, constants)?
                    .step()?;
            Ok(Self::new(start, set, step)?)
        }

        /// With the step that the paper prints.
        pub fn as_printed(
            start: &[f64],
            set: S,
            constants: &$crate::Constants,
        ) -> Result<Self, $crate::Error> {
            let tuning =
                $crate::tuning::Tuning::new(olo_bounds::Method::$method, start, &set, constants)?;
            Ok(Self::new(start, set, tuning.printed_step()?)?)
        }
    };
    ($method:ident, probing) => {
        /// With the step and the probe that its bound calls for, and feasible probes. `constants`
        /// need not say what the start and the set do.
        pub fn tuned(
            start: &[f64],
            set: S,
            constants: &$crate::Constants,
            seed: u64,
        ) -> Result<Self, $crate::Error> {
            let tuning =
                $crate::tuning::Tuning::new(olo_bounds::Method::$method, start, &set, constants)?;
            let (step, probing) = tuning.step_and_probing(&set, start.len())?;
            Ok(Self::new(start, set, step, probing, seed)?)
        }

        /// Exactly as the paper prints it: its step, its probe, and probes that may leave the set.
        pub fn as_printed(
            start: &[f64],
            set: S,
            constants: &$crate::Constants,
            seed: u64,
        ) -> Result<Self, $crate::Error> {
            let tuning =
                $crate::tuning::Tuning::new(olo_bounds::Method::$method, start, &set, constants)?;
            Ok(Self::new(start, set, tuning.printed_step()?, tuning.printed_probing()?, seed)?)
        }
    };
}
pub(crate) use constructors_from_constants;
