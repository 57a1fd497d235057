//! A child process and its pipes, none of which can make us wait for ever.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use super::group::Group;

/// Unless it ends well by itself, dropping it ends it and the processes that it started.
pub struct Process {
    child: Child,
    group: Group,
    /// Dropping it closes the program's input.
    requests: Option<Sender<String>>,
    replies: Receiver<Vec<u8>>,
}

impl Process {
    /// Starts a command line, which has at least one word, in `folder`.
    pub fn start(words: &[String], folder: &Path, longest_line: u64) -> io::Result<Self> {
        // The standard library leaves open which folder a relative program is looked for in.
        let folder = std::path::absolute(folder.join("."))?;
        let is_path = Path::new(&words[0]).components().count() > 1;
        let program = if is_path { folder.join(&words[0]) } else { PathBuf::from(&words[0]) };
        let mut command = Command::new(program);
        command.args(&words[1..]).current_dir(folder).stdin(Stdio::piped()).stdout(Stdio::piped());
        let group = Group::around(&mut command)?;
        let mut child = command.spawn()?;
        let (input, output) =
            child.stdin.take().zip(child.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        let ((requests, to_send), (received, replies)) = (mpsc::channel(), mpsc::channel());
        let process = Self { child, group, requests: Some(requests), replies };
        // A pipe can block for ever in either direction, so a thread that we need not wait for uses it.
        thread::Builder::new()
            .spawn(move || relay(to_send, input, output, longest_line, received))?;
        Ok(process)
    }

    /// Writes a line, and waits for one.
    pub fn exchange(
        &self,
        request: String,
        timeout: Duration,
    ) -> Result<Vec<u8>, RecvTimeoutError> {
        let sent = self.requests.as_ref().and_then(|requests| requests.send(request).ok());
        sent.ok_or(RecvTimeoutError::Disconnected)?;
        self.replies.recv_timeout(timeout)
    }

    /// Closes its input, and gives it a moment to end by itself.
    pub fn finish(&mut self) -> Option<ExitStatus> {
        if self.requests.take().is_some() {
            let deadline = Instant::now() + Duration::from_millis(500);
            while matches!(self.child.try_wait(), Ok(None)) && Instant::now() < deadline {
                thread::sleep(Duration::from_micros(500));
            }
        }
        self.child.try_wait().ok()?
    }

    /// Finishes it, and says whether it wrote a line that nobody asked for.
    pub fn finishes_with_surplus(&mut self) -> bool {
        self.finish();
        self.replies.recv_timeout(Duration::from_millis(200)).is_ok()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if !self.finish().is_some_and(|status| status.success()) {
            self.group.kill();
            // It may have ended already, and then there is nothing left to do.
            let _ = self.child.kill().and_then(|()| self.child.wait());
        }
    }
}

/// Passes on a line of `output` for each request, and at the end one more if there is one.
fn relay(
    requests: Receiver<String>,
    mut input: ChildStdin,
    output: ChildStdout,
    longest_line: u64,
    replies: Sender<Vec<u8>>,
) {
    let mut output = BufReader::new(output);
    let mut read_line = || {
        let mut line = Vec::new();
        let read = (&mut output).take(longest_line).read_until(b'\n', &mut line);
        matches!(read, Ok(1..)).then_some(line)
    };
    for request in requests {
        let reply = input.write_all(request.as_bytes()).ok().and_then(|()| read_line());
        if reply.is_none_or(|reply| replies.send(reply).is_err()) {
            return;
        }
    }
    drop(input);
    if let Some(surplus) = read_line().filter(|line| !line.trim_ascii().is_empty()) {
        // Nobody listens if the trial has failed already.
        let _ = replies.send(surplus);
    }
}
