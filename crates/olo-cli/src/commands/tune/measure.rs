//! `olo tune run`: the loop around the user's measuring command.

use std::ffi::OsString;
use std::io::{self, Read};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::thread;
use std::time::Duration;

use olo_report::{number, text};
use olo_tune::{Knob, StateFile};
use serde_json::json;

use super::{parse_reading, protocol};
use crate::{Error, output};

/// Only this much of the end of the command's output is looked at.
const TAIL: usize = 1 << 16;

#[derive(clap::Args)]
#[command(after_help = "\
Each {NAME} in the arguments is replaced by that knob's value. If there is none, the values are
appended in the order of the knobs. No shell is involved. The last line that the command prints
is the reading. If it fails, or that line is no number, the tick is skipped.")]
pub struct Args {
    /// The state file
    state: PathBuf,
    /// Stop after this many ticks [default: never]
    #[arg(long, value_name = "N")]
    ticks: Option<u64>,
    /// Wait this long between ticks
    #[arg(long, value_name = "SECONDS", default_value = "0", value_parser = parse_seconds)]
    pause: Duration,
    /// Give up after this many failed readings in a row
    #[arg(long, value_name = "N", default_value_t = 100)]
    patience: u64,
    /// The measuring command and its arguments
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
}

impl Args {
    pub fn run(self) -> Result<(), Error> {
        let mut state = StateFile::open(&self.state)?;
        let knobs = state.tuner()?.settings().knobs.clone();
        let template = Template::new(self.command, &knobs)?;
        let (mut failures, mut measured) = (0, false);
        for tick in 0..self.ticks.unwrap_or(u64::MAX) {
            if tick > 0 {
                thread::sleep(self.pause);
            }
            let asked = state.ask()?;
            let outcome = template.measure(&asked.point)?;
            match &outcome {
                Ok(reading) => {
                    state.tell(asked.id, *reading)?;
                    (failures, measured) = (0, true);
                }
                Err(reason) => {
                    state.skip(asked.id)?;
                    failures += 1;
                    output::note(format_args!("tick {} is skipped: {reason}", asked.id));
                }
            }
            let point = protocol::point(&knobs, &asked.point);
            let line = json!({"id": asked.id, "point": point, "value": outcome.ok()});
            let read = output::print_while_read(format_args!("{line}\n"))?;
            if failures >= self.patience.max(1) {
                let failed = text::counted(failures, "reading");
                return Err(Error::input(format!("{failed} failed in a row; see --patience")));
            }
            if !read {
                break;
            }
        }
        if failures > 0 && !measured {
            return Err(Error::input("the command gave no reading at all"));
        }
        Ok(())
    }
}

/// The command, with a placeholder for every knob among its arguments.
struct Template {
    program: OsString,
    arguments: Vec<OsString>,
    placeholders: Vec<String>,
}

impl Template {
    fn new(command: Vec<OsString>, knobs: &[Knob]) -> Result<Self, Error> {
        let mut words = command.into_iter();
        let program = words.next().unwrap_or_default();
        let mut arguments: Vec<OsString> = words.collect();
        let placeholders: Vec<String> = knobs.iter().map(|it| format!("{{{}}}", it.name)).collect();
        let is_used = |placeholder: &&String| {
            arguments.iter().filter_map(|it| it.to_str()).any(|it| it.contains(*placeholder))
        };
        let (used, unused): (Vec<_>, Vec<_>) = placeholders.iter().partition(is_used);
        match (used.first(), unused.first()) {
            (None, _) => arguments.extend(placeholders.iter().map(OsString::from)),
            (Some(used), Some(unused)) => {
                let message =
                    format!("the command has {used} but not {unused}; it needs every knob");
                return Err(Error::input(message));
            }
            (Some(_), None) => {}
        }
        Ok(Self { program, arguments, placeholders })
    }

    fn fill(&self, argument: &OsString, point: &[f64]) -> OsString {
        let Some(text) = argument.to_str() else { return argument.clone() };
        let replace = |text: String, (placeholder, &value): (&String, &f64)| {
            text.replace(placeholder, &number::exact(value))
        };
        self.placeholders.iter().zip(point).fold(text.to_owned(), replace).into()
    }

    /// The reading at a point, or why there is none. A command that cannot start is an error.
    fn measure(&self, point: &[f64]) -> Result<Result<f64, String>, Error> {
        let failed = || Error::io("run", self.program.as_ref());
        let mut child = Command::new(&self.program)
            .args(self.arguments.iter().map(|argument| self.fill(argument, point)))
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .spawn()
            .map_err(failed())?;
        let printed = child.stdout.take().map(tail).transpose();
        let status = child.wait().map_err(failed())?;
        let printed = printed.map_err(failed())?.unwrap_or_default();
        if !status.success() {
            return Ok(Err(format!("the command ended with {status}")));
        }
        let printed = String::from_utf8_lossy(&printed);
        let last = printed.trim_end().lines().next_back().unwrap_or_default();
        Ok(parse_reading(last).map_err(|rule| {
            format!(
                "the command printed {:?}, but {rule}",
                last.chars().take(60).collect::<String>()
            )
        }))
    }
}

/// Reads to the end, and keeps at least the last [`TAIL`] bytes.
fn tail(mut source: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    while source.by_ref().take(TAIL as u64).read_to_end(&mut bytes)? > 0 {
        bytes.drain(..bytes.len().saturating_sub(TAIL));
    }
    Ok(bytes)
}

fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds.ok_or("expected a number of seconds, such as 0.5")
}
