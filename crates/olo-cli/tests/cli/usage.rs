//! What all commands share.

use crate::sandbox::{Finished, Sandbox, olo};

#[test]
fn the_version_is_the_package_s() {
    assert_eq!(olo("--version").success(), format!("olo {}\n", env!("CARGO_PKG_VERSION")));
}

#[test]
fn an_unknown_command_is_bad_input() {
    assert!(olo("frobnicate").bad_input().contains("frobnicate"));
}

#[test]
fn a_closed_pipe_is_no_error() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let finished: Finished =
        Sandbox::new().command("--help").stdout(writer).output().unwrap().into();
    assert_eq!((finished.status, finished.stderr.as_str()), (Some(0), ""));
}
