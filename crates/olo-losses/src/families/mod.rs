//! The losses that any drift can move, one to a file.

mod chain;
mod cone;
mod cosine;
mod flower;
mod geman_mcclure;
mod log_l1;
mod mixed_power;
mod power;
mod pseudo_huber;
mod quadratic;
mod quartic;
mod ripple;
mod saturated;
mod sigmoid_regression;
mod star;
mod terraces;
mod well;

pub use chain::Chain;
pub use cone::Cone;
pub use cosine::Cosine;
pub use flower::Flower;
pub use geman_mcclure::GemanMcClure;
pub use log_l1::LogL1;
pub use mixed_power::MixedPower;
pub use power::Power;
pub use pseudo_huber::PseudoHuber;
pub use quadratic::Quadratic;
pub use quartic::Quartic;
pub use ripple::Ripple;
pub use saturated::Saturated;
pub use sigmoid_regression::SigmoidRegression;
pub use star::Star;
pub use terraces::Terraces;
pub use well::Well;
