//! What can go wrong in making or telling a learner.

use olo_bounds::Unmet;
use olo_core::{InvalidParameter, MissingConstant};

/// Why a learner's parameters could not be derived from an instance's constants.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    /// A parameter cannot be used.
    #[error(transparent)]
    Parameter(#[from] InvalidParameter),
    /// The rule lacks a constant, or one of its assumptions fails.
    #[error(transparent)]
    Rule(#[from] Unmet),
}

impl From<MissingConstant> for Error {
    fn from(missing: MissingConstant) -> Self {
        Self::Rule(missing.into())
    }
}

/// Feedback that a learner refused. Its state is as it was, and it asks the same again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadFeedback {
    /// It is NaN or infinite.
    #[error("`feedback` is not finite")]
    NotFinite,
    /// A gradient does not have the length of the point.
    #[error("`feedback` has length {length}, but the dimension is {dimension}")]
    WrongLength {
        /// The length of the gradient.
        length: usize,
        /// The length of the point.
        dimension: usize,
    },
    /// It is finite, but the step that it calls for might not be.
    #[error("`feedback` is so large that the step would overflow")]
    TooLarge,
}
