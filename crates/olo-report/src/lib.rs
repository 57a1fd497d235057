#![doc = include_str!("../README.md")]

mod csv;
mod figure;
pub mod number;
mod page;
mod table;
pub mod text;

pub use crate::csv::{Csv, Field};
pub use figure::{Axis, Figure, Series};
pub use page::Page;
pub use table::{Cell, Column, Table, Tone};
