#![doc = include_str!("../README.md")]

mod curvature;
mod ensemble;
mod expert;
mod features;
mod labels;
mod model;
mod outliers;
mod score;
mod stream;

pub use model::{BadRow, Model};
pub use olo_data::{Options, Task};
pub use score::{Errors, Scores, Span};
pub use stream::{Checkpoint, Error, Stream, Summary};
