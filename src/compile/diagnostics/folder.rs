//! Which folder make is in, at each line of its output.

use std::path::{Path, PathBuf};

#[derive(Default)]
pub struct Folder {
    first: PathBuf,
    entered: Vec<PathBuf>,
}

impl Folder {
    pub fn new(first: &Path) -> Self {
        Self {
            first: first.to_owned(),
            entered: Vec::new(),
        }
    }

    pub fn now(&self) -> &Path {
        self.entered.last().unwrap_or(&self.first)
    }

    /// Returns whether the line says that make has gone to another folder.
    pub fn follow_make(&mut self, line: &str) -> bool {
        if let Some((_, quoted)) = line.split_once(": Entering directory ") {
            self.entered.push(quoted.trim_matches(['`', '\'']).into());
        } else if line.contains(": Leaving directory ") {
            self.entered.pop();
        } else {
            return false;
        }
        true
    }
}
