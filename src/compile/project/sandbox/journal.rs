//! What the preloaded library wrote down while a build ran in the sandbox.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// A program that was started, or would have been.
#[derive(Debug)]
pub struct Call {
    pub folder: PathBuf,
    /// The target that the outermost make was at. While it reads its files, there is none.
    pub goal: Option<String>,
    /// `CPATH`, `CPLUS_INCLUDE_PATH`, `LIBRARY_PATH`, `NVCC_PREPEND_FLAGS` and `NVCC_APPEND_FLAGS`.
    pub variables: [String; 5],
    pub words: Vec<String>,
}

#[derive(Debug)]
pub enum Event {
    /// Of a compiler or an archiver.
    Command(Call),
    /// The stub of the program that is its one word.
    Ran(Call),
    /// Something like `srun` or `nsys`, which was not started.
    Launched(Call),
}

/// Its paths are those of the user's files, not of the copy.
#[derive(Debug, Default)]
pub struct Journal {
    pub events: Vec<Event>,
    pub looked_at: BTreeSet<PathBuf>,
    pub listed: BTreeSet<PathBuf>,
    pub stubs: BTreeSet<PathBuf>,
    /// Programs that take no preloaded library, and ran under Landlock alone.
    pub unwatched: BTreeSet<PathBuf>,
    /// Such programs, where there is no Landlock.
    pub refused: BTreeSet<PathBuf>,
}

impl Journal {
    /// Each record is its kind, a count and that many fields, with a NUL after each.
    pub fn parse(text: &str) -> Self {
        let mut journal = Self::default();
        let mut parts = text.split('\0');
        while let (Some(kind), Some(Ok(count))) = (parts.next(), parts.next().map(str::parse)) {
            let fields: Vec<&str> = parts.by_ref().take(count).collect();
            let path = fields.first().map(|it| Path::new("/").join(it));
            match kind {
                "command" => journal.events.extend(call(&fields).map(Event::Command)),
                "ran" => journal.events.extend(call(&fields).map(Event::Ran)),
                "launched" => journal.events.extend(call(&fields).map(Event::Launched)),
                "looked" => journal.looked_at.extend(path),
                "listed" => journal.listed.extend(path),
                "stub" => journal.stubs.extend(path),
                "unwatched" => journal.unwatched.extend(path),
                "refused" => journal.refused.extend(path),
                _ => break,
            }
        }
        journal
    }
}

fn call(fields: &[&str]) -> Option<Call> {
    let ([folder, goal, variables @ ..], words) = fields.split_first_chunk::<7>()?;
    Some(Call {
        folder: Path::new("/").join(folder),
        goal: (!goal.is_empty()).then(|| goal.to_string()),
        variables: variables.map(str::to_owned),
        words: words.iter().map(|word| word.to_string()).collect(),
    })
}
