//! The one unit that the harness, a check and a solution are compiled as, and why it may fail.

use std::path::Path;

use super::{Status, Verdict};
use crate::compile::{Build, BuildRequest, Diagnostic, Severity, Target};

const HARNESS: &str = include_str!("harness.cuh");
/// These files are never on disk. The compiler is told that they lie beside the solution.
const MAIN_FILE: &str = "warpdeck-check.cu";
pub const HARNESS_FILE: &str = "warpdeck-harness.cuh";
const CHECK_FILE: &str = "warpdeck-cases.cu";

/// The name by which the unit can include a solution.
pub fn name_of(file: &Path) -> Option<&str> {
    let name = file.file_name()?.to_str()?;
    (!name.contains(['"', '\n', '\r']) && !name.starts_with("warpdeck-")).then_some(name)
}

/// The solution comes last, so that neither its macros nor an unclosed brace reach the check.
pub fn request(folder: &Path, check: &str, solution: Option<&str>, target: Target) -> BuildRequest {
    let parts = [HARNESS_FILE, CHECK_FILE].into_iter().chain(solution);
    let main = String::from_iter(parts.map(|name| format!("#include \"{name}\"\n")));
    let mut request = BuildRequest::new(folder.join(MAIN_FILE), target);
    let ours = [
        (MAIN_FILE, &*main),
        (HARNESS_FILE, HARNESS),
        (CHECK_FILE, check),
    ];
    request.overlays = (ours.map(|(name, text)| (folder.join(name), text.into()))).into();
    request
}

pub fn unbuilt(build: Build, file: &Path) -> Verdict {
    let lacks_definitions = build.lacks_definitions();
    let mut errors = build.diagnostics;
    errors.retain(|it| it.severity == Severity::Error);
    let is_in = |error: &Diagnostic, name| error.file.as_ref().is_some_and(|it| it.ends_with(name));
    let Some(first) = errors.first() else {
        return Verdict::new(Status::Error, format!("{:.2000}", build.log.trim()));
    };
    if lacks_definitions {
        return Verdict::missing_function(&first.message);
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
    let is_own = first.file.as_deref() == Some(file);
    let advice = match first.message.contains("\"main\"") {
        true => Some("The checker has its own main: remove yours."),
        // An explanation may quote its file, and `#line` can name any.
        false => first.explanation.as_deref().filter(|_| is_own),
    };
    let message = match advice {
        Some(advice) => format!("{}. {advice}", first.message),
        None => first.message.clone(),
    };
    Verdict {
        line: first.line.filter(|_| is_own),
        diagnostics: errors,
        ..Verdict::new(Status::CompileError, message)
    }
}
