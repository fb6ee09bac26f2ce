//! What a build is asked for, and what it answers.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::Target;
use crate::compile::{Diagnostic, Outcome, Severity};
use crate::host::Priority;

/// Text to compile in place of what a file holds. The file need not exist.
pub type Overlays = BTreeMap<PathBuf, Arc<str>>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BuildRequest {
    /// Absolute paths. Several are linked together, each with its project's flags if it has any.
    /// One, which may be a folder, stands for the program that it is a part of.
    pub sources: Vec<PathBuf>,
    /// Where nvcc runs, so what relative paths in the flags mean.
    pub folder: PathBuf,
    pub overlays: Overlays,
    /// These follow the settings' flags.
    pub flags: Vec<String>,
    pub defines: Vec<Define>,
    pub target: Target,
    /// No build system runs for a build in the background, nor for a check.
    pub priority: Priority,
    /// Which program, where the path is a part of several.
    pub program: Option<String>,
    pub stage: Stage,
}

/// How far a build goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Object,
    Whole,
}

impl BuildRequest {
    pub fn new(source: impl AsRef<Path>, target: Target) -> Self {
        let source = source.as_ref();
        let source = std::path::absolute(source).unwrap_or_else(|_| source.to_owned());
        Self {
            folder: source.parent().unwrap_or(&source).to_owned(),
            sources: vec![source],
            overlays: Overlays::new(),
            flags: Vec::new(),
            defines: Vec::new(),
            target,
            priority: Priority::Normal,
            program: None,
            stage: Stage::Whole,
        }
    }
}

/// A macro whose value reaches the compiler as it is written here.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Define {
    pub name: String,
    pub value: String,
}

impl std::str::FromStr for Define {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, value) = text.split_once('=').unwrap_or((text, "1"));
        let is_name = name.chars().all(|c| c.is_alphanumeric() || c == '_')
            && name.starts_with(|c: char| !c.is_ascii_digit());
        if !is_name {
            return Err("expected NAME or NAME=VALUE".to_owned());
        }
        Ok(Self {
            name: name.to_owned(),
            value: value.to_owned(),
        })
    }
}

/// How much of a file's use a check has compiled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Coverage {
    #[default]
    Whole,
    /// No source includes it, so its templates were not instantiated.
    HeaderAlone,
    SomeIncluders {
        checked: usize,
        all: usize,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Build {
    pub outcome: Outcome,
    /// The program or shared object, in the cache or where make left it. A failure and a check have none.
    pub artifact: Option<PathBuf>,
    pub diagnostics: Vec<Diagnostic>,
    /// What the tools printed.
    pub log: String,
    /// A shell command that makes the same thing from the saved files.
    pub command: String,
    /// Such as `13.0`.
    pub cuda_version: Option<String>,
    /// The folder of its Makefile or CMakeLists.txt.
    pub project: Option<PathBuf>,
    /// Where its program looks for data: the project's folder, or else that of its source.
    pub folder: Option<PathBuf>,
    pub coverage: Coverage,
    /// The runs of nvcc that compiled its sources, unless a build system made them.
    pub units: Vec<BuildRequest>,
    pub elapsed: Duration,
}

impl Build {
    /// Two builds as one, which makes what the second does.
    pub fn followed_by(mut self, next: Self) -> Self {
        self.add_diagnostics(next.diagnostics);
        let outcome = match (self.outcome, next.outcome) {
            (Outcome::Failed, _) | (_, Outcome::Failed) => Outcome::Failed,
            (Outcome::Cached, Outcome::Cached) => Outcome::Cached,
            _ => Outcome::Built,
        };
        Self {
            outcome,
            artifact: next.artifact.filter(|_| outcome != Outcome::Failed),
            log: self.log + &next.log,
            command: format!("{} && {}", self.command, next.command),
            units: [self.units, next.units].concat(),
            elapsed: self.elapsed + next.elapsed,
            ..self
        }
    }

    /// Each once, although a header's warning comes from each source that includes it.
    pub(in crate::compile) fn add_diagnostics(
        &mut self,
        rows: impl IntoIterator<Item = Diagnostic>,
    ) {
        for row in rows {
            if !self.diagnostics.contains(&row) {
                self.diagnostics.push(row);
            }
        }
    }

    pub(in crate::compile) fn errors(&self) -> impl Iterator<Item = &Diagnostic> {
        self.diagnostics
            .iter()
            .filter(|row| row.severity == Severity::Error)
    }

    /// Whether it failed for want of a function's body, which another file may hold.
    pub fn lacks_definitions(&self) -> bool {
        let starts = [
            "undefined reference",
            "Undefined reference",
            "Unresolved extern",
        ];
        let lacks = |row: &Diagnostic| starts.iter().any(|start| row.message.starts_with(start));
        self.diagnostics.iter().any(lacks)
    }
}
