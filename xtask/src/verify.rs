//! `cargo xtask verify`, which needs nothing installed.

use std::ffi::OsString;
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Args {
    /// The options of `olo verify`
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    options: Vec<OsString>,
}

impl Args {
    pub fn run(self) -> ExitCode {
        olo_cli::main(["olo".into(), "verify".into()].into_iter().chain(self.options))
    }
}
