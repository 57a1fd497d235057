//! The vocabulary that every other olo crate shares.

mod constants;
pub mod parameter;
mod version;

pub use constants::{Constant, Constants, MissingConstant};
pub use parameter::InvalidParameter;
pub use version::Version;
