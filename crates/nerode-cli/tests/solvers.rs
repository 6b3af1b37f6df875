//! `identify` with solvers that misbehave.
#![cfg(unix)]

use std::fs::{self, File};
use std::io::Read;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{Command, Stdio};

const SAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/samples/ones-mod-3.txt");

/// `identify` with a shell script in place of Z3.
fn with_solver(folder: &Path, script: &str) -> Command {
    let solver = folder.join("solver");
    fs::write(&solver, format!("#!/bin/sh\n{script}\n")).unwrap();
    fs::set_permissions(&solver, fs::Permissions::from_mode(0o755)).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_nerode"));
    command
        .args(["identify", SAMPLE, "--engine", "smt", "--json", "--solver"])
        .arg(solver)
        .env("TMPDIR", folder);
    command
}

/// One test, since a script cannot be run while another thread's child still holds it open for writing.
#[test]
fn a_solver_that_fails_hangs_or_loses_nerode_does_no_harm() {
    let folder = tempfile::tempdir().unwrap();

    let failed = with_solver(folder.path(), "echo out of memory; exit 3").output().unwrap();
    assert!(
        failed.status.code() == Some(2) && String::from_utf8_lossy(&failed.stderr).contains("out of memory")
    );

    let hung = with_solver(folder.path(), "sleep 60").args(["--time-limit", "0.3"]).output().unwrap();
    let result: serde_json::Value = serde_json::from_slice(&hung.stdout).unwrap();
    assert_eq!((&result["optimal"], &result["lower_bound"]), (&false.into(), &1.into()));

    if cfg!(target_os = "linux") {
        let pipe = folder.path().join("pipe");
        assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
        let script = "exec >\"$TMPDIR/pipe\"; sleep 5 >/dev/null; echo survived";
        let mut nerode = with_solver(folder.path(), script).stdout(Stdio::null()).spawn().unwrap();
        let (mut pipe, mut last_words) = (File::open(pipe).unwrap(), String::new());
        nerode.kill().unwrap();
        nerode.wait().unwrap();
        pipe.read_to_string(&mut last_words).unwrap();
        assert_eq!(last_words, "");
    }
}
