//! What the checker says of a solution.

use std::sync::Arc;

use super::Results;
use crate::compile::{Build, Diagnostic};
use crate::geometry::{Shape, ThreadId};

/// The names in snake case are the `status` of `warpdeck learn check --json`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    #[strum(to_string = "Passed")]
    Passed,
    #[strum(to_string = "Does not compile")]
    CompileError,
    #[strum(to_string = "Wrong result")]
    Wrong,
    #[strum(to_string = "A race")]
    Race,
    /// A bad access, a failed launch, a crash and the like.
    #[strum(to_string = "A fault")]
    Fault,
    #[strum(to_string = "Right, but over budget")]
    OverBudget,
    #[strum(to_string = "Out of time")]
    Timeout,
    /// It ended early, or went round the point of the exercise.
    #[strum(to_string = "Not finished")]
    Incomplete,
    /// Host code did the kernels' work, or it uses a file that is not the student's.
    #[strum(to_string = "Against the rules")]
    Forbidden,
    /// The solution could not be read, or the exercise itself is at fault.
    #[strum(to_string = "Not checked")]
    Error,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Verdict {
    pub status: Status,
    /// The case that failed, such as `n = 33`.
    pub case: Option<String>,
    pub message: String,
    /// In the solution, from 1.
    pub line: Option<u32>,
    /// The compiler's errors.
    pub diagnostics: Vec<Diagnostic>,
    /// The start of what the solution printed in the case that failed.
    pub printed: String,
    /// Of the case that failed, or else of the first.
    pub picture: Option<Picture>,
    /// The first of each kernel, in that case.
    pub launches: Vec<KnownLaunch>,
    /// If that case got as far as a comparison, and an element was wrong.
    pub results: Option<Arc<Results>>,
    /// Empty if the solution was refused as a whole, which earns nothing.
    pub cases: Vec<CaseVerdict>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CaseVerdict {
    pub name: String,
    pub status: Status,
    /// Empty for a pass.
    pub explanation: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KnownLaunch {
    pub kernel: String,
    pub shape: Shape,
    /// By parameter.
    pub integers: Vec<(String, i64)>,
}

/// How to see a case again.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Picture {
    /// For the emulator.
    pub build: Arc<Build>,
    /// They run the case alone, on the same inputs.
    pub arguments: Vec<String>,
    /// Among that case's launches, from 0.
    pub launch: u64,
    pub focus: Focus,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Focus {
    /// A parameter's name, and an index.
    Element(String, u64),
    Finding(Option<ThreadId>),
    Sectors,
    Banks,
    Threads,
    /// Nothing in particular is wrong in it.
    Whole,
}

impl Verdict {
    pub fn new(status: Status, message: impl Into<String>) -> Self {
        Self {
            status,
            case: None,
            message: message.into(),
            line: None,
            diagnostics: Vec::new(),
            printed: String::new(),
            picture: None,
            launches: Vec::new(),
            results: None,
            cases: Vec::new(),
        }
    }

    pub(super) fn faulty_exercise(why: &str) -> Self {
        let message = format!("The exercise's check.cu is at fault: {why}.");
        Self::new(Status::Error, message)
    }

    pub(super) fn unreadable(why: &impl std::fmt::Display) -> Self {
        Self::new(Status::Error, format!("It cannot be read: {why}."))
    }

    pub(super) fn missing_function(complaint: &str) -> Self {
        if complaint.contains("check(warpdeck::Test&)") {
            return Self::faulty_exercise("it does not define check");
        }
        let complaint = complaint.split(". ").next().unwrap_or(complaint);
        let message = format!(
            "A function is missing ({complaint}). Keep the name and the parameters that the starter has."
        );
        Self::new(Status::CompileError, message)
    }

    pub fn is_pass(&self) -> bool {
        self.status == Status::Passed
    }

    /// Such as `Wrong result (n = 33)`.
    pub fn headline(&self) -> String {
        match &self.case {
            Some(case) => format!("{} ({case})", self.status),
            None => self.status.to_string(),
        }
    }

    /// The message, after its line if it has one.
    pub fn explanation(&self) -> String {
        match self.line {
            Some(line) => format!("Line {line}: {}", self.message),
            None => self.message.clone(),
        }
    }
}
