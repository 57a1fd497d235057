//! The losses that are functions of `z = x - u_t` alone, one to a file.

mod chain;
mod cone;
mod geman_mcclure;
mod quartic;
mod well;

pub use chain::Chain;
pub use cone::Cone;
pub use geman_mcclure::GemanMcClure;
pub use quartic::Quartic;
pub use well::Well;
