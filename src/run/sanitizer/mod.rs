//! Compute Sanitizer's four tools, with findings of the emulator's kinds.

mod findings;
mod log;

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, BufReader};
use std::path::{Path, PathBuf};

pub use findings::Findings;

use super::launches::OwnKernels;
use crate::compile::{Builder, Component, Error};
use crate::emulator::{FindingKind, Report};
use crate::host::Exit;
use crate::host::python::is_installed;

const PASSES: &str = include_str!("passes.sh");
const TOOLS: [&str; 4] = ["memcheck", "racecheck", "initcheck", "synccheck"];

/// Beside nvcc, on `PATH`, or where `setup` put it.
pub fn find(builder: &Builder) -> Result<PathBuf, Error> {
    builder.tool("compute-sanitizer", Component::Sanitizer)
}

/// The words that go before the program and its arguments.
pub(super) fn prefix(sanitizer: &Path, folder: &Path) -> Vec<OsString> {
    let words = ["/bin/sh", "-c", PASSES].map(OsString::from);
    words
        .into_iter()
        .chain([sanitizer.into(), folder.into()])
        .collect()
}

/// With whether every tool came to its end. It fails if one could not do its work.
pub(super) fn read(folder: &Path, program: &Path, exit: Exit) -> io::Result<(Report, bool)> {
    let mut findings = Findings::of(program.to_owned());
    let mut is_whole = true;
    let was_stopped = matches!(exit, Exit::Signal(_) | Exit::Code(130 | 143));
    for name in TOOLS.into_iter().chain(["hazards"]) {
        let ended = match File::open(folder.join(name).with_extension("txt")) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => false,
            log => findings.read(BufReader::new(log?))?,
        };
        if !ended && TOOLS.contains(&name) {
            is_whole = false;
            if !was_stopped {
                findings.note_trouble(format!("{name} did not finish"));
            }
        }
    }
    let report = findings.report(exit).map_err(|trouble| {
        io::Error::other(format!(
            "Compute Sanitizer could not check the program: {}. A check on the CPU needs no GPU",
            trouble.trim_end_matches('.')
        ))
    })?;
    Ok((report, is_whole))
}

/// Leaves out what a command's libraries do on purpose: they keep their memory to the end, try calls
/// that may fail, and read padding that nobody wrote.
pub(super) fn read_commands(
    folder: &Path,
    own: &OwnKernels,
    exit: Exit,
) -> io::Result<(Report, bool)> {
    let (mut report, is_whole) = read(folder, "".as_ref(), exit)?;
    report.findings.retain_mut(|finding| {
        let defined = finding.kernel.as_deref().and_then(|name| own.named(name));
        let has_line = finding
            .file
            .as_deref()
            .is_some_and(|it| !is_installed(it) && it.exists());
        if let Some(at) = defined.filter(|_| !has_line) {
            (finding.file, finding.line) = (Some(at.file.clone()), Some(at.line));
        }
        match finding.kind {
            FindingKind::Leak => false,
            FindingKind::CallFailed | FindingKind::Race | FindingKind::Uninitialized => {
                has_line || defined.is_some()
            }
            _ => true,
        }
    });
    Ok((report, is_whole))
}
