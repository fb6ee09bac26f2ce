//! A class's hand-ins and its grades.

mod archive;
mod gradebook;
pub mod gradescope;
mod listing;
mod naming;
mod roster;
pub mod spreadsheet;
mod submissions;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

pub use gradebook::{Gradebook, Mark, Row, seat};
pub use roster::Roster;
pub use submissions::{Grouping, Submissions};

/// What is not known is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Person {
    pub name: String,
    pub id: String,
    pub email: String,
}

/// All that one student, or one group, handed in.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct HandIn {
    /// With none, the files lay at the top, and say nothing of whose they are.
    pub people: Vec<Person>,
    /// For whoever reads the grades.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Submission {
    /// Its place among the hand-ins.
    pub hand_in: usize,
    /// Its place in the pack.
    pub exercise: usize,
    /// Of several files for one exercise, only one does.
    pub counts: bool,
    /// As the user knows it, which may be inside a zip.
    pub shown: PathBuf,
    pub file: PathBuf,
    /// Its path as the student had it.
    pub name: PathBuf,
    /// What it may include, by such paths.
    pub own_files: Arc<BTreeMap<PathBuf, PathBuf>>,
}

impl HandIn {
    pub fn student(&self) -> Option<String> {
        let names = Vec::from_iter(self.people.iter().map(|it| it.name.as_str()));
        (!names.is_empty()).then(|| names.join(" & "))
    }
}
