//! The files that the user opened last.

use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::{Deserialize, Serialize};

use super::write_private;

const VERSION: u32 = 1;
const KEPT: usize = 30;

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    files: Vec<PathBuf>,
}

pub struct Recent {
    file: PathBuf,
}

impl Recent {
    pub fn in_folder(state: &Path) -> Self {
        Self {
            file: state.join("recent.json"),
        }
    }

    /// Newest first. Some may no longer exist.
    pub fn files(&self) -> Vec<PathBuf> {
        let bytes = fs::read(&self.file).unwrap_or_default();
        match serde_json::from_slice(&bytes) {
            Ok(Stored {
                version: VERSION,
                files,
            }) => files,
            _ => Vec::new(),
        }
    }

    pub fn add(&self, path: &Path) -> io::Result<()> {
        let others = self.files().into_iter().filter(|other| other != path);
        let stored = Stored {
            version: VERSION,
            files: [path.to_owned()]
                .into_iter()
                .chain(others)
                .take(KEPT)
                .collect(),
        };
        write_private(&self.file, &serde_json::to_vec(&stored)?)
    }
}
