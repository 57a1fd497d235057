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
    for arguments in ["--help", PRINTS_A_RESULT, "list --json"] {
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

#[test]
fn a_command_replaces_its_own_page_and_no_other() {
    for (command, page) in [
        ("stream t.csv --target y --out", "report.html"),
        ("stream t.csv --target y --out", "summary.json"),
        ("verify --only gao18.def2 --out", "claims.csv"),
        ("tune status s --plots", "index.html"),
        ("tune status s --plots", "knob-1.svg"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("t.csv", "a,y\n1,2\n").write(page, "mine");
        sandbox.olo("tune init s --knob a=0:1").success();
        let message = sandbox.olo(&format!("{command} .")).bad_input();
        assert!(message.contains(&format!("{page} exists and is not from")), "{message}");
        assert_eq!(sandbox.read(page), "mine");
        for _ in 0..2 {
            sandbox.olo(&format!("{command} own")).success();
        }
    }
}
