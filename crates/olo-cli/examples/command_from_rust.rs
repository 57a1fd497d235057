//! Runs a command of `olo` from Rust, as `cargo xtask verify` does.

fn main() -> std::process::ExitCode {
    olo_cli::main("olo bound ongd T=1000 K=88 R=1 V=0 x1_norm=0 eta=0.05".split(' '))
}
