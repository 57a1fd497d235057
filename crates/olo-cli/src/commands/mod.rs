//! One module for each command, with its `Args` and a `run` method on them.

use crate::{Error, Outcome};

#[derive(clap::Subcommand)]
pub enum Command {}

impl Command {
    pub fn run(self) -> Result<Outcome, Error> {
        match self {}
    }
}
