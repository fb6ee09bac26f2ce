//! pip does the downloading, so a site's mirror, proxy and certificates apply.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::mpsc::{self, RecvTimeoutError};

use super::{MB, Plan, Progress, TICK, cmake_folder};
use crate::compile::Error;
use crate::folders::create_private;
use crate::host::process::{self, Finished};
use crate::host::{Cancel, Environment, Priority};

/// Installs the plan's wheels inside `staging`, and returns the toolkit folder that they make.
pub fn unpack(
    plan: &Plan,
    staging: &Path,
    environment: &Environment,
    cancel: &Cancel,
    report: &mut dyn FnMut(Progress),
) -> Result<PathBuf, Error> {
    let target = staging.join("wheels");
    let mut pip = find(environment, staging, cancel)?;
    pip.args([
        "install",
        "--no-deps",
        "--no-cache-dir",
        "--no-compile",
        "--only-binary=:all:",
    ])
    .arg("--target")
    .arg(&target)
    .args(plan.requirements())
    // Downloads land where they can be measured, and where they are cleared with the rest.
    .env("TMPDIR", staging)
    .env("PIP_USER", "0")
    .env("PIP_REQUIRE_VIRTUALENV", "0")
    .env("PIP_DISABLE_PIP_VERSION_CHECK", "1");
    let finished = run_measured(pip, staging, plan.peak_mb(), cancel, report)?;
    if !finished.status.success() {
        return Err(failure(&finished.output));
    }
    let (toolkit, cmake) = (target.join("nvidia/cu13"), target.join("cmake/data"));
    create_private(&toolkit).map_err(Error::io("create", &toolkit))?;
    if cmake.exists() {
        fs::rename(&cmake, cmake_folder(&toolkit)).map_err(Error::io("move", &cmake))?;
    }
    Ok(toolkit)
}

fn find(environment: &Environment, folder: &Path, cancel: &Cancel) -> Result<Command, Error> {
    let ways: [(&str, &[&str]); 3] = [("python3", &["-m", "pip"]), ("pip3", &[]), ("pip", &[])];
    for (name, arguments) in ways {
        let Some(program) = environment.which(name) else {
            continue;
        };
        let pip = || {
            let mut command = environment.command(&program);
            // `python3 -m` would import a `pip.py` from the user's working folder.
            command.args(arguments).current_dir(folder);
            command
        };
        let mut probe = pip();
        probe.arg("--version");
        if process::run(probe, Priority::Normal, cancel).is_ok_and(|ran| ran.status.success()) {
            return Ok(pip());
        }
        cancel.check()?;
    }
    Err(Error::NoPip)
}

/// pip shows progress only on a terminal, so this watches its folder grow.
fn run_measured(
    pip: Command,
    staging: &Path,
    total_mb: u64,
    cancel: &Cancel,
    report: &mut dyn FnMut(Progress),
) -> Result<Finished, Error> {
    let (sender, receiver) = mpsc::channel();
    let cancel = cancel.clone();
    std::thread::spawn(move || sender.send(process::run(pip, Priority::Normal, &cancel)));
    let mut done_mb = 0;
    loop {
        report(Progress::Working { done_mb, total_mb });
        match receiver.recv_timeout(TICK) {
            Ok(finished) => return Ok(finished?),
            Err(RecvTimeoutError::Disconnected) => return Err(Error::Cancelled),
            Err(RecvTimeoutError::Timeout) => {
                done_mb = (bytes_in(staging) / MB).clamp(done_mb, total_mb);
            }
        }
    }
}

fn bytes_in(folder: &Path) -> u64 {
    let size = |entry: fs::DirEntry| match entry.metadata() {
        Ok(metadata) if metadata.is_dir() => bytes_in(&entry.path()),
        metadata => metadata.map_or(0, |metadata| metadata.len()),
    };
    fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .map(size)
        .sum()
}

fn failure(output: &str) -> Error {
    let mentions = |texts: &[&str]| texts.iter().any(|text| output.contains(text));
    let advice = if mentions(&["No space left", "quota exceeded"]) {
        "The disk or your quota is full: make room, or set XDG_DATA_HOME to a larger disk."
    } else if mentions(&["Retrying", "timed out", "ConnectionError"]) {
        "It could not reach its package index: check the network, or name your site's mirror in \
         PIP_INDEX_URL."
    } else if mentions(&["No matching distribution"]) {
        "Its index has no such wheel for this machine: check `pip config list`, and that pip is \
         20.3 or newer."
    } else {
        "Nothing was installed, so it is safe to try again."
    };
    let said = output
        .lines()
        .rfind(|line| !line.trim().is_empty())
        .unwrap_or("nothing");
    Error::Pip {
        advice,
        said: said.trim().to_owned(),
    }
}
