//! The `olo` command.

fn main() -> std::process::ExitCode {
    olo_cli::main(std::env::args_os())
}
