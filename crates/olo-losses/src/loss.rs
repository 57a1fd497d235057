//! The trait that a loss implements.

use olo_core::vector::Vector;
use olo_core::{Constants, Evaluation, InvalidParameter, Real, parameter};

use crate::stated;

/// A loss as a function of `z = x - u_t`, written once for one trial and for a batch.
///
/// Only [`evaluate`](Self::evaluate) is required. To write a loss in plain `f64`, use
/// [`Plain`](crate::Plain).
///
/// ```
/// use olo_losses::{Cone, Loss};
///
/// assert_eq!(Cone {}.value(&[3.0, 4.0])?, 5.0);
/// assert_eq!(Cone {}.gradient(&[0.0, -2.0])?, [0.0, -1.0]);
/// assert_eq!(Cone {}.constants(2, f64::INFINITY).smoothness, None);
/// # Ok::<(), olo_core::InvalidParameter>(())
/// ```
pub trait Loss: Send + Sync {
    /// The loss at `z`. Its gradient is written if there is a place for it.
    ///
    /// This is the unchecked inner loop: the loss has passed [`check`](Self::check), the lengths
    /// agree, and the caller is inside [`Real::enter`]. Mark it `#[inline(always)]`.
    fn evaluate<T: Real>(
        &self,
        z: impl Vector<Item = T>,
        gradient: Option<&mut [T]>,
    ) -> Evaluation<T>;

    /// The number of coordinates, if the loss does not come in every dimension.
    fn dimension(&self) -> Option<usize> {
        None
    }

    /// Refuses parameters that cannot be used.
    fn check(&self) -> Result<(), InvalidParameter> {
        Ok(())
    }

    /// What is proved where `norm(z) <= reach`. The reach may be infinite.
    fn constants(&self, _dimension: usize, _reach: f64) -> Constants {
        Constants::default()
    }

    /// The least value of the loss, if it takes it at `z = 0`.
    fn minimum(&self) -> Option<f64> {
        None
    }

    /// A bound on `|f(z) - f(z')|` for points within `reach` of 0 and `shift` of each other.
    /// It must be concave in `shift`, and never fall as `shift` grows.
    ///
    /// Unless overridden it is `L0 shift`, capped by the range of the loss.
    fn change(&self, dimension: usize, reach: f64, shift: f64) -> Option<f64> {
        stated::change(&self.constants(dimension, reach), shift)
    }

    /// Whether any sum of shifted copies is a rising function of the distance from their mean.
    /// The best fixed point is then known under every drift.
    fn is_least_at_mean(&self) -> bool {
        false
    }

    /// The loss at `z`, which must be finite.
    fn value(&self, z: &[f64]) -> Result<f64, InvalidParameter> {
        self.value_and_gradient(z, &mut vec![0.0; z.len()])
    }

    /// The gradient at `z`, which must be finite.
    fn gradient(&self, z: &[f64]) -> Result<Vec<f64>, InvalidParameter> {
        let mut gradient = vec![0.0; z.len()];
        self.value_and_gradient(z, &mut gradient)?;
        Ok(gradient)
    }

    /// Returns the loss at `z`, which must be finite, and writes its gradient.
    fn value_and_gradient(&self, z: &[f64], gradient: &mut [f64]) -> Result<f64, InvalidParameter> {
        self.check()?;
        parameter::point("z", z, self.dimension().unwrap_or(z.len()))?;
        parameter::length("gradient", gradient.len(), z.len())?;
        Ok(0.0.enter(
            #[inline(always)]
            || self.evaluate(z, Some(gradient)).value,
        ))
    }
}
