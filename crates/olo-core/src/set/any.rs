//! A set chosen at run time.

use std::fmt;
use std::sync::Arc;

use super::{Ball, BoxSet, Set, Unconstrained};
use crate::{Real, vector};

/// A set chosen at run time. The cheap ones run inline and on lanes; any other goes trial by trial.
#[derive(Clone)]
pub enum AnySet {
    /// All of R^d.
    Unconstrained,
    /// A ball.
    Ball(Ball),
    /// A box.
    Box(BoxSet),
    /// Any other set.
    Other(Arc<dyn Set + Send + Sync>),
}

impl AnySet {
    fn inner(&self) -> &dyn Set {
        match self {
            Self::Unconstrained => &Unconstrained,
            Self::Ball(ball) => ball,
            Self::Box(limits) => limits,
            Self::Other(set) => set.as_ref(),
        }
    }
}

impl fmt::Debug for AnySet {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Unconstrained => Unconstrained.fmt(f),
            Self::Ball(ball) => ball.fmt(f),
            Self::Box(limits) => limits.fmt(f),
            Self::Other(_) => f.write_str("Other(..)"),
        }
    }
}

impl Set for AnySet {
    fn pull_in(&self, x: &mut [f64]) {
        self.inner().pull_in(x);
    }

    fn dimension(&self) -> Option<usize> {
        self.inner().dimension()
    }

    fn is_everything(&self) -> bool {
        self.inner().is_everything()
    }

    fn center(&self) -> Option<&[f64]> {
        self.inner().center()
    }

    fn radius(&self, dimension: usize) -> Option<f64> {
        self.inner().radius(dimension)
    }

    fn inradius(&self, dimension: usize) -> f64 {
        self.inner().inradius(dimension)
    }

    fn hull_dimension(&self, dimension: usize) -> usize {
        self.inner().hull_dimension(dimension)
    }

    fn flatten(&self, direction: &mut [f64]) {
        self.inner().flatten(direction);
    }

    fn pull_inside(&self, x: &mut [f64], margin: f64) {
        self.inner().pull_inside(x, margin);
    }

    fn contains(&self, x: &[f64]) -> bool {
        self.inner().contains(x)
    }

    #[inline(always)]
    fn confine<T: Real>(&self, x: &mut [T], margin: f64) {
        match self {
            Self::Unconstrained => {}
            Self::Ball(ball) => ball.confine(x, margin),
            Self::Box(limits) => limits.confine(x, margin),
            Self::Other(set) => vector::for_each_lane(x, |x| set.pull_inside(x, margin)),
        }
    }

    #[inline(always)]
    fn step<T: Real>(&self, x: &mut [T], factor: T, v: &[T], margin: f64) {
        if let Self::Ball(ball) = self {
            return ball.step(x, factor, v, margin);
        }
        vector::add_scaled(x, factor, v);
        self.confine(x, margin);
    }

    #[inline(always)]
    fn absorb_rounding<T: Real>(&self, x: &mut [T]) {
        if !matches!(self, Self::Ball(_)) {
            self.confine(x, 0.0);
        }
    }
}
