//! A child process that answers each line with a line, and what to say when it does not.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::{Duration, Instant};

use olo_core::{Batch, InvalidParameter, parameter};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::Error;

/// What the programs of one plan share: where they start, and the first fault of any of them.
///
/// A learner or a sequence cannot return an error. After a fault it answers NaN, which ends its
/// trial, and the engine finds the cause here.
#[derive(Debug, Default)]
pub struct Programs {
    /// `None` if no program may be started.
    folder: Option<PathBuf>,
    fault: OnceLock<Error>,
}

impl Programs {
    pub fn new(folder: Option<&Path>) -> Self {
        Self { folder: folder.map(Path::to_owned), fault: OnceLock::new() }
    }

    pub fn check(&self) -> Result<(), Error> {
        self.fault.get().map_or(Ok(()), |fault| Err(fault.clone()))
    }
}

/// A command line that may be run.
#[derive(Clone)]
pub struct Launcher {
    programs: Arc<Programs>,
    words: Vec<String>,
    folder: PathBuf,
    timeout: Duration,
    dimension: usize,
}

impl Launcher {
    pub fn new(
        programs: &Arc<Programs>,
        words: &[String],
        timeout: Option<f64>,
        dimension: usize,
    ) -> Result<Self, InvalidParameter> {
        let refuse = |problem| InvalidParameter::new("command", problem);
        if words.is_empty() {
            return Err(refuse(
                "is empty; give the program and its arguments, as in [\"python3\", \"mine.py\"]",
            ));
        }
        let forbidden = || {
            refuse(
                "would start a program. If you trust it, pass --allow-commands (in Rust, Supplied::allow_commands)",
            )
        };
        let folder = programs.folder.clone().ok_or_else(forbidden)?;
        let seconds = timeout.unwrap_or(10.0);
        parameter::require(
            "timeout",
            seconds,
            0.0 < seconds && seconds <= 1e7,
            "above 0 and at most 1e7 seconds",
        )?;
        Ok(Self {
            programs: programs.clone(),
            words: words.to_vec(),
            folder,
            timeout: Duration::from_secs_f64(seconds),
            dimension,
        })
    }

    /// Starts the program for one trial, and adds to its first message what every program is told.
    pub fn start(&self, batch: Batch, mut message: Value) -> (Program, Value) {
        let common = json!({ "op": "start", "format": 1, "seed": batch.seed(), "trial": batch.first_trial(), "dimension": self.dimension });
        if let (Value::Object(message), Value::Object(common)) = (&mut message, common) {
            message.extend(common);
        }
        let mut program =
            Program { launcher: self.clone(), running: None, trial: batch.first_trial(), round: 1 };
        if self.programs.check().is_ok() {
            match self.spawn() {
                Ok(running) => program.running = Some(running),
                Err(cause) => program.fail(format!("could not be started: {cause}")),
            }
        }
        (program, message)
    }

    fn spawn(&self) -> io::Result<Running> {
        // The standard library leaves open which folder a relative program is looked for in.
        let folder = std::path::absolute(self.folder.join("."))?;
        let is_path = Path::new(&self.words[0]).components().count() > 1;
        let program =
            if is_path { folder.join(&self.words[0]) } else { PathBuf::from(&self.words[0]) };
        let mut command = Command::new(program);
        let mut child = command
            .args(&self.words[1..])
            .current_dir(folder)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let (mut input, output) =
            child.stdin.take().zip(child.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        let ((requests, to_send), (received, replies)) =
            (mpsc::channel::<String>(), mpsc::channel());
        let running = Running { child, requests: Some(requests), replies };

        // A pipe can block for ever in either direction, so a thread that we need not wait for uses it.
        let (mut output, longest) =
            (BufReader::new(output), (1 << 16) + 128 * self.dimension as u64);
        thread::Builder::new().spawn(move || {
            for request in to_send {
                let mut reply = Vec::new();
                let exchange = input
                    .write_all(request.as_bytes())
                    .and_then(|()| (&mut output).take(longest).read_until(b'\n', &mut reply));
                if !matches!(exchange, Ok(1..)) || received.send(reply).is_err() {
                    return;
                }
            }
            let mut surplus = Vec::new();
            if output.take(longest).read_until(b'\n', &mut surplus).is_ok()
                && !surplus.trim_ascii().is_empty()
            {
                // Nobody listens if the trial has failed already.
                let _ = received.send(surplus);
            }
        })?;
        Ok(running)
    }
}

struct Running {
    child: Child,
    /// Dropping it closes the program's input.
    requests: Option<Sender<String>>,
    replies: Receiver<Vec<u8>>,
}

impl Running {
    /// Closes its input, and gives it a moment to end by itself.
    fn finish(&mut self) -> Option<std::process::ExitStatus> {
        self.requests.take()?;
        let deadline = Instant::now() + Duration::from_millis(500);
        while matches!(self.child.try_wait(), Ok(None)) && Instant::now() < deadline {
            thread::sleep(Duration::from_micros(500));
        }
        self.child.try_wait().ok()?
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if self.finish().is_none() {
            // It may have ended just now, and then there is nothing left to do.
            let _ = self.child.kill().and_then(|()| self.child.wait());
        }
    }
}

/// The program of one trial.
pub struct Program {
    launcher: Launcher,
    running: Option<Running>,
    trial: u64,
    pub round: u64,
}

impl Program {
    /// Sends a line and reads the answer, which should look like `example`. `None` after any fault.
    pub fn exchange<R: DeserializeOwned>(&mut self, message: &Value, example: &str) -> Option<R> {
        self.launcher.programs.check().ok()?;
        let (running, timeout) = (self.running.as_mut()?, self.launcher.timeout);
        // If the thread has gone, so has the other channel.
        let _ = running.requests.as_ref()?.send(format!("{message}\n"));
        let problem = match running.replies.recv_timeout(timeout) {
            Ok(line) => match serde_json::from_slice(&line) {
                Ok(reply) => return Some(reply),
                Err(cause) => {
                    let shown: String =
                        String::from_utf8_lossy(&line).trim().chars().take(80).collect();
                    format!("answered {shown:?}, where one line like {example} was due: {cause}")
                }
            },
            Err(RecvTimeoutError::Timeout) => {
                format!(
                    "gave no answer within {timeout:?}; it must flush after each line, and `timeout` allows it longer"
                )
            }
            Err(RecvTimeoutError::Disconnected) => match running.finish() {
                Some(status) => format!("ended without answering, with {status}"),
                None => "closed its input or output without answering".to_owned(),
            },
        };
        self.fail(problem);
        None
    }

    /// Copies a vector from an answer, in which null stands for a number that is not finite.
    pub fn read_vector(
        &mut self,
        name: &str,
        answer: &[Option<f64>],
        out: &mut [f64],
    ) -> Option<()> {
        if answer.len() != out.len() {
            self.fail(format!(
                "answered a {name} of length {}, but the dimension is {}",
                answer.len(),
                out.len()
            ));
            return None;
        }
        out.iter_mut().zip(answer).for_each(|(out, number)| *out = number.unwrap_or(f64::NAN));
        Some(())
    }

    /// Records a fault, unless there has been one, and stops the program.
    pub fn fail(&mut self, problem: String) {
        let (name, trial, round) = (self.launcher.words.join(" "), self.trial, self.round);
        self.launcher.programs.fault.get_or_init(|| Error::Misbehaved {
            name,
            problem,
            trial,
            round,
        });
        self.running = None;
    }
}

/// One line too many makes every later answer belong to an earlier question.
impl Drop for Program {
    fn drop(&mut self) {
        let Some(running) = &mut self.running else { return };
        running.finish();
        if running.replies.recv_timeout(Duration::from_millis(200)).is_ok() {
            self.fail(
                "wrote more lines than it was asked for; send anything else to standard error"
                    .to_owned(),
            );
        }
    }
}
