//! `olo run`: from an experiment file to results.

use std::fs;
use std::path::PathBuf;

use olo_sim::Experiment;

use crate::{Error, Outcome, Threads, output};

/// Run the experiment in a TOML file
#[derive(clap::Args)]
pub struct Args {
    /// The experiment
    file: PathBuf,
    #[command(flatten)]
    threads: Threads,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> Result<Outcome, Error> {
        let text = fs::read_to_string(&self.file).map_err(Error::io("read", &self.file))?;
        let experiment: Experiment = toml::from_str(&text).map_err(Error::input)?;
        let results = self.threads.install(|| olo_sim::run(experiment))?.map_err(Error::input)?;
        output::print_json(&results)?;
        Ok(Outcome::Done)
    }
}
