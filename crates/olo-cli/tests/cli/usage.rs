//! What all commands share.

use std::process::Stdio;

use crate::sandbox::{Finished, Sandbox, olo};

#[test]
fn the_version_is_the_package_s() {
    assert_eq!(olo("--version").success(), format!("olo {}\n", env!("CARGO_PKG_VERSION")));
}

#[test]
fn an_unknown_command_is_bad_input() {
    assert!(olo("frobnicate").bad_input().contains("frobnicate"));
}

const PRINTS_A_RESULT: &str = "bound ogd T=100 M=1 L1=2 V=3";

fn with_stdout(arguments: &str, stdout: impl Into<Stdio>) -> Finished {
    Sandbox::new().command(arguments).stdout(stdout).output().unwrap().into()
}

#[test]
fn a_closed_pipe_is_no_error() {
    for arguments in ["--help", PRINTS_A_RESULT] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let finished = with_stdout(arguments, writer);
        assert_eq!((finished.status, finished.stderr.as_str()), (Some(0), ""));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error_and_no_panic() {
    let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
    let message = with_stdout(PRINTS_A_RESULT, full).bad_input();
    assert!(message.starts_with("error: cannot write to standard output: "), "{message}");
}
