//! Numerical tests of what the theorems assume, for any loss.
//!
//! A [`Checker`] samples a set at many scales and then climbs from the worst points. It allows for
//! rounding in the loss's favour, so a [`Witness`] is a real one, but an [`Estimate`] proves nothing:
//! a worse point may have been missed.
//!
//! ```
//! use olo_core::set::{AnySet, Ball};
//! use olo_losses::check::{Checker, Finding, Property};
//! use olo_losses::{Cosine, Quartic};
//!
//! let ball = AnySet::Ball(Ball::new(4.0)?);
//! let finding = Checker::of_loss(&Quartic {}, &ball, 2)?.estimate(Property::AcuteAngle)?;
//! assert!((finding.estimate().unwrap() - 11f64.sqrt() / 6.0).abs() < 1e-4);
//!
//! // A cosine has other minima, so it is not weakly pseudo-convex.
//! let cosine = Cosine::default();
//! let finding = Checker::of_loss(&cosine, &ball, 2)?.estimate(Property::PseudoConvexity)?;
//! assert!(matches!(finding, Finding::Fails(_)));
//! # Ok::<(), olo_core::InvalidParameter>(())
//! ```

mod finding;
mod measure;
mod search;

use olo_core::set::{AnySet, Set};
use olo_core::{Constants, InvalidParameter, Sequence, parameter};

pub use finding::{Estimate, Finding, Property, Witness};

use crate::{Loss, Setting};
use search::Search;

type Function<'a> = Box<dyn FnMut(&[f64], &mut [f64]) -> f64 + 'a>;

/// Tests one loss on one set. The same seed gives the same findings.
pub struct Checker<'a> {
    function: Function<'a>,
    set: AnySet,
    dimension: usize,
    minimiser: Option<Vec<f64>>,
    minimum: Option<f64>,
    seed: u64,
    samples: usize,
}

impl<'a> Checker<'a> {
    /// For a closure that returns the value at `x` and writes the gradient. An unbounded set is
    /// sampled up to a distance of about 1000.
    pub fn new(
        function: impl FnMut(&[f64], &mut [f64]) -> f64 + 'a,
        set: &AnySet,
        dimension: usize,
    ) -> Result<Self, InvalidParameter> {
        Setting { horizon: 1, dimension, seed: 0, set }.check()?;
        let (function, set) = (Box::new(function), set.clone());
        Ok(Self {
            function,
            set,
            dimension,
            minimiser: None,
            minimum: None,
            seed: 0,
            samples: 4000,
        })
    }

    /// For a [`Loss`] with no drift. If it has a minimum and the set holds 0, that is its minimiser.
    pub fn of_loss(
        loss: &'a impl Loss,
        set: &AnySet,
        dimension: usize,
    ) -> Result<Self, InvalidParameter> {
        let function = |z: &[f64], g: &mut [f64]| loss.value_and_gradient(z, g).unwrap_or(f64::NAN);
        let checker = Self::new(function, set, dimension)?;
        loss.check()?;
        crate::spec::check_dimension(loss.dimension(), dimension)?;
        let origin = vec![0.0; dimension];
        let minimum = loss.minimum().filter(|_| set.contains(&origin));
        Ok(Self { minimum, minimiser: minimum.and(Some(origin)), ..checker })
    }

    /// For the current round of a [`Sequence`], with the `minimum` that
    /// [`begin_round`](Sequence::begin_round) returned.
    pub fn of_sequence(
        losses: &'a mut dyn Sequence,
        minimum: Option<f64>,
        set: &AnySet,
        dimension: usize,
    ) -> Result<Self, InvalidParameter> {
        let minimiser = losses.minimiser();
        let function = |x: &[f64], gradient: &mut [f64]| losses.evaluate(x, Some(gradient)).value;
        let checker = Self { minimum, ..Self::new(function, set, dimension)? };
        match minimiser {
            Some(minimiser) => checker.with_minimiser(&minimiser),
            None => Ok(checker),
        }
    }

    /// Names the minimiser. Unless the minimum is known already, it is the value there.
    pub fn with_minimiser(mut self, minimiser: &[f64]) -> Result<Self, InvalidParameter> {
        parameter::point("minimiser", minimiser, self.dimension)?;
        let value = (self.function)(minimiser, &mut vec![0.0; self.dimension]);
        let minimum = Some(parameter::finite("minimum", self.minimum.unwrap_or(value))?);
        Ok(Self { minimiser: Some(minimiser.to_vec()), minimum, ..self })
    }

    /// Samples other points.
    #[must_use]
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Tries about this many points for each property, in place of 4000.
    #[must_use]
    pub fn with_samples(self, samples: usize) -> Self {
        Self { samples, ..self }
    }

    /// Whether the minimum or the minimiser is known, if `property` needs it.
    pub fn can_check(&self, property: Property) -> bool {
        match property {
            Property::ValueBound | Property::GradientBound | Property::Smoothness => true,
            Property::HolderSmoothness { .. } | Property::Gradient | Property::Minimum => true,
            Property::LargestGap => self.minimum.is_some(),
            _ => self.minimiser.is_some(),
        }
    }

    /// The best constant that the sampled points allow, or a point that allows none.
    pub fn estimate(&mut self, property: Property) -> Result<Finding, InvalidParameter> {
        match property {
            Property::ErrorBound { gamma } => _ = parameter::positive("gamma", gamma)?,
            Property::HolderSmoothness { beta } => _ = parameter::positive("beta", beta)?,
            _ => {}
        }
        if !self.can_check(property) {
            return Err(InvalidParameter::new(
                "minimiser",
                format!("is needed to check {property}"),
            ));
        }
        Search::new(self, property)?.run()
    }

    /// A point that shows one of the `stated` constants, or the minimum, to be wrong.
    /// It passes over those that it [cannot check](Self::can_check).
    pub fn refute(&mut self, stated: &Constants) -> Result<Option<Witness>, InvalidParameter> {
        let minimum = self.minimum.map(|minimum| (Property::Minimum, minimum));
        for (property, value) in minimum.into_iter().chain(Property::stated_in(stated)) {
            if self.can_check(property)
                && let Some(witness) = self.estimate(property)?.contradiction(value)
            {
                return Ok(Some(witness));
            }
        }
        Ok(None)
    }
}
