//! A loss written as a closure on plain `f64`.

use std::cell::RefCell;

use olo_core::vector::{self, Vector};
use olo_core::{Constants, Evaluation, Real};

use crate::{Loss, shape};

/// A [`Loss`] from a closure that returns the value at `z` and writes the gradient.
/// In a batch it is called for one trial after another.
///
/// ```
/// use olo_core::Constants;
/// use olo_losses::{Loss, Plain};
///
/// let log_cosh = Plain::new(|z, gradient| {
///     gradient.iter_mut().zip(z).for_each(|(g, z)| *g = z.tanh());
///     z.iter().map(|z| z.cosh().ln()).sum()
/// })
/// .with_minimum(0.0)
/// .with_constants(Constants { smoothness: Some(1.0), ..Constants::default() });
/// assert_eq!(log_cosh.value(&[0.0, 0.0])?, 0.0);
/// # Ok::<(), olo_core::InvalidParameter>(())
/// ```
#[derive(Clone)]
pub struct Plain<F> {
    function: F,
    minimum: Option<f64>,
    constants: Constants,
}

impl<F: Fn(&[f64], &mut [f64]) -> f64> Plain<F> {
    /// A loss of which nothing is known. The gradient that it is handed is all zeros.
    pub fn new(function: F) -> Self {
        Self { function, minimum: None, constants: Constants::default() }
    }

    /// Declares that the loss is least at `z = 0`, with this value.
    #[must_use]
    pub fn with_minimum(self, minimum: f64) -> Self {
        Self { minimum: Some(minimum), ..self }
    }

    /// Declares constants that hold wherever the loss will be asked about.
    #[must_use]
    pub fn with_constants(self, constants: Constants) -> Self {
        Self { constants, ..self }
    }
}

impl<F: Fn(&[f64], &mut [f64]) -> f64 + Send + Sync> Loss for Plain<F> {
    #[inline(always)]
    fn evaluate<T: Real>(
        &self,
        z: impl Vector<Item = T>,
        mut gradient: Option<&mut [T]>,
    ) -> Evaluation<T> {
        thread_local!(static SPARE: RefCell<Vec<f64>> = const { RefCell::new(Vec::new()) });
        let dimension = z.dimension();
        let mut spare = SPARE.take();
        spare.clear();
        spare.resize(2 * dimension * T::LANES, 0.0);
        for i in 0..dimension {
            let coordinate = z.at(i);
            for lane in 0..T::LANES {
                spare[2 * dimension * lane + i] = coordinate.lane(lane);
            }
        }
        let (mut value, mut squared_gradient) = (shape::zero(z), shape::zero(z));
        for (lane, room) in spare.chunks_exact_mut(2 * dimension).enumerate() {
            let (point, slopes) = room.split_at_mut(dimension);
            value.set_lane(lane, (self.function)(point, slopes));
            squared_gradient.set_lane(lane, vector::squared_norm(&*slopes));
            if let Some(gradient) = &mut gradient {
                gradient.iter_mut().zip(slopes).for_each(|(g, slope)| g.set_lane(lane, *slope));
            }
        }
        SPARE.set(spare);
        Evaluation { value, squared_gradient }
    }

    fn constants(&self, _: usize, _: f64) -> Constants {
        self.constants
    }

    fn minimum(&self) -> Option<f64> {
        self.minimum
    }
}
