//! Runs the binary in a folder of its own.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};

use tempfile::TempDir;

/// A temporary folder in which `olo` runs, so that messages show short relative paths.
pub struct Sandbox(TempDir);

impl Sandbox {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        fs::write(self.path(name), contents).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// The command `olo ARGUMENTS`, split at spaces, for a test that needs pipes or signals.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_olo"));
        command.args(arguments.split_whitespace()).current_dir(self.path(""));
        command.env_remove("SLURM_CPUS_PER_TASK").env("NO_COLOR", "1");
        command
    }

    /// Runs `olo ARGUMENTS` to its end.
    pub fn olo(&self, arguments: &str) -> Finished {
        self.command(arguments).output().unwrap().into()
    }

    /// Runs `olo ARGUMENTS` with `input` on standard input.
    pub fn olo_with_input(&self, arguments: &str, input: impl AsRef<[u8]>) -> Finished {
        let input = fs::File::open(self.write(".stdin", input).path(".stdin")).unwrap();
        self.command(arguments).stdin(input).output().unwrap().into()
    }
}

/// Runs `olo ARGUMENTS` in an empty folder.
pub fn olo(arguments: &str) -> Finished {
    Sandbox::new().olo(arguments)
}

#[derive(Debug)]
pub struct Finished {
    /// None if a signal ended the process.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Finished {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        let status = output.status.code();
        Self { status, stdout: text(output.stdout), stderr: text(output.stderr) }
    }
}

impl Finished {
    /// Standard output, after checking that the exit status is 0.
    #[track_caller]
    pub fn success(self) -> String {
        assert_eq!(self.status, Some(0), "{self:#?}");
        self.stdout
    }

    /// The JSON document on standard output, after checking that the exit status is 0.
    #[track_caller]
    pub fn json(self) -> serde_json::Value {
        serde_json::from_str(&self.success()).unwrap()
    }

    /// Standard error, after checking that the exit status is 2 and standard output is empty.
    #[track_caller]
    pub fn bad_input(self) -> String {
        assert_eq!((self.status, self.stdout.as_str()), (Some(2), ""), "{self:#?}");
        self.stderr
    }
}
