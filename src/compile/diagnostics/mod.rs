//! The compilers' and linkers' messages, as rows that point at the user's code.

mod column;
mod explain;
mod folder;
mod locate;
mod parse;
mod printed;
mod removed;
mod slips;
mod texts;
mod traceback;

use std::collections::HashSet;
use std::fmt;
use std::path::PathBuf;

pub use explain::explain_output;
use folder::Folder;
pub use printed::read_printed;
use serde::{Deserialize, Serialize};
pub(super) use texts::Texts;

use super::Outcome;

/// The most serious comes first.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, strum::Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Severity {
    Error,
    Warning,
    Note,
}

/// One row of Problems, from a build or from a run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Diagnostic {
    /// An absolute path.
    pub file: Option<PathBuf>,
    /// From 1.
    pub line: Option<u32>,
    /// From 1, in characters.
    pub column: Option<u32>,
    pub severity: Severity,
    pub message: String,
    pub notes: Vec<Note>,
    /// The usual cause and fix, in plain words.
    pub explanation: Option<String>,
    /// The thread that a run's finding is about.
    #[serde(skip)]
    pub culprit: Option<Culprit>,
    #[serde(skip)]
    pub fix: Option<Fix>,
}

/// A repair of the row's file that needs no judgement.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fix {
    PlainCharacters,
    /// In the launches of these kernels.
    Chevrons(Vec<crate::cxx::slips::Kernel>),
    Utf8,
}

impl Fix {
    /// Words to follow the name of its key.
    pub fn promise(&self) -> &'static str {
        match self {
            Self::PlainCharacters => "replaces them all",
            Self::Chevrons(_) => "corrects it",
            Self::Utf8 => "converts the file",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Culprit {
    /// The bare name.
    pub kernel: String,
    pub thread: crate::geometry::ThreadId,
}

/// A related place or fact: a template's instantiation, a candidate function, the other half of a race.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Note {
    pub file: Option<PathBuf>,
    pub line: Option<u32>,
    pub message: String,
}

impl Diagnostic {
    pub fn new(severity: Severity, message: impl Into<String>) -> Self {
        let message = message.into();
        Self {
            file: None,
            line: None,
            column: None,
            severity,
            message,
            notes: Vec::new(),
            explanation: None,
            culprit: None,
            fix: None,
        }
    }

    pub fn at(self, file: impl Into<PathBuf>, line: u32) -> Self {
        Self {
            file: Some(file.into()),
            line: Some(line),
            ..self
        }
    }
}

/// `file:line:column: severity: message`, less what is unknown.
impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(file) = &self.file {
            write!(f, "{}:", file.display())?;
            self.line
                .iter()
                .chain(&self.column)
                .try_for_each(|number| write!(f, "{number}:"))?;
            f.write_str(" ")?;
        }
        write!(f, "{}: {}", self.severity, self.message)
    }
}

/// The rows for a build's log. A failed build always has an error among them.
pub(super) fn read(log: &str, mut texts: Texts, outcome: Outcome) -> Vec<Diagnostic> {
    if let Some(row) = slips::encoding_row(&texts).filter(|_| outcome == Outcome::Failed) {
        return vec![row];
    }
    let messages = parse::messages(log, &texts);
    let mut rows: Vec<_> = messages
        .into_iter()
        .map(|message| match is_about_option(&message.diagnostic) {
            true => message.diagnostic,
            false => locate::place(message, &mut texts),
        })
        .collect();
    drop_repeats(&mut rows);
    if outcome == Outcome::Failed && !rows.iter().any(|row| row.severity == Severity::Error) {
        let last = log.lines().rfind(|line| !line.trim().is_empty());
        rows.push(Diagnostic::new(
            Severity::Error,
            last.unwrap_or("nvcc failed, and gave no reason"),
        ));
    }
    for row in &mut rows {
        row.explanation = explain::explain_diagnostic(&row.message);
    }
    if outcome == Outcome::Failed {
        slips::replace_errors(&mut rows, &texts);
    }
    rows
}

/// The `native` of `'-arch=native'` is no name to look for in the code.
fn is_about_option(row: &Diagnostic) -> bool {
    row.line.is_none()
        && ["'-", "architecture '", "option '"]
            .iter()
            .any(|it| row.message.contains(it))
}

/// nvcc reads a file once for the host and once for each architecture. It also reports a host
/// function in a kernel twice over, in different words.
fn drop_repeats(rows: &mut Vec<Diagnostic>) {
    let mut seen = HashSet::new();
    let mut host_calls = HashSet::new();
    rows.retain(|row| {
        let place = (row.file.clone(), row.line);
        if row.message.starts_with("calling a __host__ function") {
            host_calls.insert(place.clone());
        }
        let echo =
            row.message.ends_with("is undefined in device code") && host_calls.contains(&place);
        !echo && seen.insert((place, row.column, row.message.clone()))
    });
}
