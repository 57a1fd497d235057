//! The losses that any drift can move, one to a file.

pub mod chain;
pub mod cone;
pub mod cosine;
pub mod flower;
pub mod geman_mcclure;
pub mod log_l1;
pub mod mixed_power;
pub mod power;
pub mod pseudo_huber;
pub mod quadratic;
pub mod quartic;
pub mod ripple;
pub mod saturated;
pub mod sigmoid_regression;
pub mod star;
pub mod terraces;
pub mod well;
