//! The project's own commands, run as `cargo xtask`. Each has a module.

#[cfg(test)]
mod claims_in_docs;
mod figures;
mod verify;

use std::process::ExitCode;

use clap::Parser;

/// Commands for working on olo.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Check every statement of both papers: the same as `olo verify`
    #[command(disable_help_flag = true)]
    Verify(verify::Args),
    /// Draw the pictures of the docs, into docs/figures
    Figures,
}

fn main() -> ExitCode {
    match Task::parse() {
        Task::Verify(args) => args.run(),
        Task::Figures => olo_cli::exit_code(figures::run()),
    }
}
