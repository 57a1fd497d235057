//! The project's own commands, run as `cargo xtask`. Each has a module.

mod bench;
#[cfg(test)]
mod claims_in_docs;
mod compare;
mod figures;
#[cfg(test)]
mod layering;
#[cfg(test)]
mod losses_in_docs;
#[cfg(target_os = "linux")]
mod slurm;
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
    Bench(bench::Args),
    Compare(compare::Args),
    /// Draw the pictures of the docs, into docs/figures
    Figures,
    /// Run a job array on a real one-node Slurm, and compare its results with a local run's
    #[cfg(target_os = "linux")]
    Slurm(slurm::Args),
}

fn main() -> ExitCode {
    match Task::parse() {
        Task::Verify(args) => args.run(),
        Task::Bench(args) => olo_cli::exit_code(args.run()),
        Task::Compare(args) => olo_cli::exit_code(args.run()),
        Task::Figures => olo_cli::exit_code(figures::run()),
        #[cfg(target_os = "linux")]
        Task::Slurm(args) => olo_cli::exit_code(args.run()),
    }
}

/// The top of the checkout.
fn workspace() -> std::path::PathBuf {
    std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

/// An experiment from the JSON twin of its file.
fn experiment(tree: serde_json::Value) -> Result<olo_sim::Experiment, olo_cli::Error> {
    serde_json::from_value(tree).map_err(olo_cli::Error::input)
}
