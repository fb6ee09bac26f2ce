//! `run --on cpu` and `check --on cpu`: the real binary, on programs that real nvcc builds.

pub mod advice;
mod cases;
mod devices;
mod faults;
mod fragments;
mod graphs;
mod libraries;
mod programs;
mod progress;
mod repeats;
mod screening;
mod streams;
mod textures;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use crate::support::toolkit::warpdeck;

pub fn data(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/data")
        .join(name)
}

/// `warpdeck SUBCOMMAND FILE --on cpu`. The tests share a home, so each program is built once.
pub fn on_cpu(subcommand: &str, file: &Path) -> Command {
    let home = Path::new(env!("CARGO_TARGET_TMPDIR")).join("cpu_run");
    fs::create_dir_all(&home).unwrap();
    let mut command = warpdeck(&home);
    command.arg(subcommand).arg(file).args(["--on", "cpu"]);
    command
}

pub fn stdout(output: &Output) -> &str {
    str::from_utf8(&output.stdout).unwrap()
}

pub fn stderr(output: &Output) -> &str {
    str::from_utf8(&output.stderr).unwrap()
}
