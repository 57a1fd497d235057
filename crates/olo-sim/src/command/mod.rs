//! Learners and losses that are other programs, spoken to in lines of JSON.

mod group;
mod learner;
mod loss;
mod process;
mod program;

pub use learner::{CommandKeys, Feedback, enter};
pub use loss::CommandLoss;
pub use program::Programs;
