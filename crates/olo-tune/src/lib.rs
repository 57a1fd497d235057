#![doc = include_str!("../README.md")]

mod engine;
mod error;
mod knob;
mod settings;
mod store;
mod tuner;

pub use error::Error;
pub use knob::Knob;
pub use settings::{Method, Settings};
pub use store::{History, StateFile, Tick};
pub use tuner::{Diagnosis, Question, Tuner};
