//! pip does the downloading, so a site's mirror, proxy and certificates apply.

use std::path::Path;
use std::process::Command;

use crate::compile::Error;
use crate::host::{Cancel, Environment, Priority, process};

/// The command that unpacks these wheels in `target`.
pub fn command<'a>(
    requirements: impl Iterator<Item = &'a str>,
    (staging, target): (&Path, &Path),
    environment: &Environment,
    cancel: &Cancel,
) -> Result<Command, Error> {
    let mut pip = find(environment, staging, cancel)?;
    pip.args([
        "install",
        "--no-deps",
        "--no-cache-dir",
        "--no-compile",
        "--only-binary=:all:",
    ])
    .arg("--target")
    .arg(target)
    .args(requirements)
    // Downloads land where they can be measured, and where they are cleared with the rest.
    .env("TMPDIR", staging)
    .env("PIP_USER", "0")
    .env("PIP_REQUIRE_VIRTUALENV", "0")
    .env("PIP_DISABLE_PIP_VERSION_CHECK", "1");
    Ok(pip)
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

pub fn failure(output: &str, said: &str) -> Error {
    let mentions = |texts: &[&str]| texts.iter().any(|text| output.contains(text));
    let advice = if mentions(&["No space left", "quota exceeded"]) {
        "The disk or your quota is full: make room, or set XDG_DATA_HOME to a larger disk."
    } else if mentions(&["Retrying", "timed out", "ConnectionError"]) {
        "It could not reach its package index: check the network, or name your site's mirror in \
         PIP_INDEX_URL."
    } else if mentions(&["No matching distribution"]) {
        "Its index has no such wheel for this machine: check `pip config list`, and that Python is \
         3.8 or newer and pip 20.3."
    } else {
        "Nothing was installed, so it is safe to try again."
    };
    Error::Pip {
        advice,
        said: said.to_owned(),
    }
}
