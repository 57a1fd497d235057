//! `olo tune`: keeps a live system at its best.

mod init;
mod measure;
mod plots;
mod protocol;
mod serve;
mod status;

use std::path::PathBuf;

use olo_report::number;
use olo_tune::StateFile;

use crate::{Error, Outcome, output};

/// Keep a live system at its best from one noisy reading at a time
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  olo tune init laser.state --knob tilt=-2:2 --knob focus=10:30:18 --maximize
  olo tune run laser.state -- ./measure --tilt {tilt} --focus {focus}
  olo tune status laser.state")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Name the knobs and their limits, in a new state file
    Init(init::Args),
    /// Print the point to apply; the same again until it is answered
    Ask {
        /// The state file
        state: PathBuf,
        /// Print the id and the values, separated by spaces, instead of JSON
        #[arg(long)]
        plain: bool,
    },
    /// Give the reading at a point; it is on disk when this returns
    Tell {
        /// The state file
        state: PathBuf,
        /// The id that `ask` printed
        id: u64,
        /// The reading
        #[arg(allow_hyphen_values = true, value_parser = parse_reading)]
        value: f64,
    },
    /// Say that no reading could be taken at a point
    Skip {
        /// The state file
        state: PathBuf,
        /// The id that `ask` printed
        id: u64,
    },
    /// Answer requests, one line of JSON each, on standard input and output
    #[command(after_help = serve::REQUESTS)]
    Serve {
        /// The state file
        state: PathBuf,
    },
    /// Run a measuring command again and again
    Run(measure::Args),
    /// Show the best estimate and the health of the readings; write the history
    Status(status::Args),
}

impl Args {
    pub fn run(self) -> Result<Outcome, Error> {
        match self.action {
            Action::Init(args) => args.run()?,
            Action::Ask { state, plain } => ask(&mut StateFile::open(state)?, plain)?,
            Action::Tell { state, id, value } => StateFile::open(state)?.tell(id, value)?,
            Action::Skip { state, id } => StateFile::open(state)?.skip(id)?,
            Action::Serve { state } => serve::serve(&mut StateFile::open(state)?)?,
            Action::Run(args) => args.run()?,
            Action::Status(args) => args.run()?,
        }
        Ok(Outcome::Done)
    }
}

impl From<olo_tune::Error> for Error {
    fn from(error: olo_tune::Error) -> Self {
        Self::input(error)
    }
}

fn ask(state: &mut StateFile, plain: bool) -> Result<(), Error> {
    let tuner = state.tuner()?;
    if !plain {
        return output::print(format_args!("{}\n", protocol::question(tuner)));
    }
    let asked = tuner.ask();
    let values: Vec<String> = asked.point.into_iter().map(number::exact).collect();
    output::print(format_args!("{} {}\n", asked.id, values.join(" ")))
}

fn parse_reading(text: &str) -> Result<f64, &'static str> {
    match text.trim().parse::<f64>() {
        Ok(reading) if reading.is_finite() => Ok(reading),
        Ok(_) => Err("a reading must be finite"),
        Err(_) => Err("a reading is one number, such as 0.25 or -3e-4"),
    }
}
