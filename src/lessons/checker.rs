//! Builds a solution with its exercise's check, and has it judged.

use std::path::{Path, PathBuf};

use super::judge::{Judge, missing_function};
use super::trial::Setup;
use super::{Exercise, Status, Verdict};
use crate::compile::{Build, BuildRequest, Builder, Diagnostic, Error, Overlays, Severity, Target};
use crate::emulator::EmulatorSettings;
use crate::host::Cancel;

const HARNESS: &str = include_str!("harness.cuh");
/// These files are never on disk. The compiler is told that they lie beside the solution.
const MAIN_FILE: &str = "warpdeck-check.cu";
const HARNESS_FILE: &str = "warpdeck-harness.cuh";
const CHECK_FILE: &str = "warpdeck-cases.cu";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Checker {
    pub builder: Builder,
    pub emulator: EmulatorSettings,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Solution {
    /// Absolute.
    pub file: PathBuf,
    pub unsaved: Overlays,
}

/// Short enough to type, for a check that is to be repeated.
pub fn fresh_seed() -> u32 {
    fastrand::u32(..1_000_000_000)
}

impl Checker {
    /// The seed decides the inputs. An error is the machine's, and says nothing of the solution.
    pub fn check(
        &self,
        exercise: &Exercise,
        solution: &Solution,
        seed: u32,
        cancel: &Cancel,
    ) -> Result<Verdict, Error> {
        let file = &solution.file;
        let request = match request(exercise, solution) {
            Ok(request) => request,
            Err(why) => return Ok(Verdict::new(Status::Error, why)),
        };
        let build = match self.builder.build_exactly(&request, cancel) {
            // One student's unreadable header must not end the grading of the rest.
            Err(error @ (Error::TooLarge { .. } | Error::Io { action: "read", .. })) => {
                return Ok(Verdict::new(Status::Error, error.to_string()));
            }
            build => build?,
        };
        let Some(artifact) = &build.artifact else {
            return Ok(unbuilt(build, file));
        };
        let setup = Setup {
            builder: &self.builder,
            emulator: &self.emulator,
            build: &build,
            artifact,
            time_limit: exercise.time_limit,
            cancel,
        };
        let verdict = Judge { setup, file, seed }.verdict();
        cancel.check()?;
        verdict.map_err(|cause| Error::Io {
            action: "run",
            path: file.clone(),
            cause,
        })
    }
}

/// The solution comes last, so that neither its macros nor an unclosed brace reach the check.
fn request(exercise: &Exercise, solution: &Solution) -> Result<BuildRequest, String> {
    let file = &solution.file;
    let name = file.file_name().and_then(|name| name.to_str());
    let name =
        name.filter(|name| !name.contains(['"', '\n', '\r']) && !name.starts_with("warpdeck-"));
    let name = name.ok_or("A file of this name cannot be compiled: rename it.")?;
    if !solution.unsaved.contains_key(file) {
        crate::text::storage::load(file, None)
            .map_err(|why| format!("It cannot be read: {why}."))?;
    }
    let main = [HARNESS_FILE, CHECK_FILE, name].map(|name| format!("#include \"{name}\"\n"));
    let mut request = BuildRequest::new(file.with_file_name(MAIN_FILE), Target::Emulator);
    let ours = [
        (MAIN_FILE, &*main.concat()),
        (HARNESS_FILE, HARNESS),
        (CHECK_FILE, &exercise.check),
    ]
    .map(|(name, text)| (file.with_file_name(name), text.into()));
    request.overlays = solution.unsaved.clone().into_iter().chain(ours).collect();
    Ok(request)
}

fn unbuilt(build: Build, file: &Path) -> Verdict {
    let lacks_definitions = build.lacks_definitions();
    let mut errors = build.diagnostics;
    errors.retain(|it| it.severity == Severity::Error);
    let is_in = |error: &Diagnostic, name| error.file.as_ref().is_some_and(|it| it.ends_with(name));
    let Some(first) = errors.first() else {
        return Verdict::new(Status::Error, build.log);
    };
    if lacks_definitions {
        return missing_function(&first.message);
    }
    if is_in(first, CHECK_FILE) || is_in(first, HARNESS_FILE) {
        let part = if is_in(first, CHECK_FILE) {
            "check.cu"
        } else {
            "harness"
        };
        let (line, message) = (first.line.unwrap_or_default(), &first.message);
        return Verdict::new(
            Status::Error,
            format!("The exercise's {part} does not compile, at line {line}: {message}"),
        );
    }
    let advice = match first.message.contains("\"main\"") {
        true => Some("The checker has its own main: remove yours."),
        false => first.explanation.as_deref(),
    };
    let message = match advice {
        Some(advice) => format!("{}. {advice}", first.message),
        None => first.message.clone(),
    };
    Verdict {
        line: first.line.filter(|_| first.file.as_deref() == Some(file)),
        diagnostics: errors,
        ..Verdict::new(Status::CompileError, message)
    }
}
