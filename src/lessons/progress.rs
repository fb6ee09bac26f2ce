//! What a student has done in one pack.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, ensure};
use serde::{Deserialize, Serialize};

use super::Pack;
use crate::folders::Folders;
use crate::text::storage::write_private;

const VERSION: u32 = 1;

/// Exercises go by name, so that a pack can grow and be put in another order.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Progress {
    /// Where their solutions are.
    pub folder: Option<PathBuf>,
    /// The exercise that was opened last.
    pub current: Option<String>,
    pub passed: BTreeSet<String>,
    /// How many hints of each have been shown.
    pub hints: BTreeMap<String, usize>,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    #[serde(flatten)]
    progress: Progress,
}

impl Progress {
    pub fn count_passed(&self, pack: &Pack) -> usize {
        let exercises = pack.exercises.iter();
        exercises
            .filter(|it| self.passed.contains(&it.name))
            .count()
    }

    /// The folder that they have been working in, if it is still there, or else one for `here`.
    pub fn folder_from(&self, here: &Path, pack: &Pack) -> PathBuf {
        match &self.folder {
            Some(folder) if folder.is_dir() => folder.clone(),
            _ if here.ends_with(&pack.name) => here.to_owned(),
            _ => here.join(&pack.name),
        }
    }

    fn absorb(&mut self, newer: Self) {
        self.folder = newer.folder.or(self.folder.take());
        self.current = newer.current.or(self.current.take());
        self.passed.extend(newer.passed);
        for (name, shown) in newer.hints {
            let most = self.hints.entry(name).or_default();
            *most = shown.max(*most);
        }
    }
}

pub struct ProgressFile(PathBuf);

impl ProgressFile {
    pub fn of(pack: &Pack, folders: &Folders) -> Self {
        Self(folders.state.join(format!("learn/{}.json", pack.name)))
    }

    pub fn read(&self) -> anyhow::Result<Progress> {
        let read = || {
            let stored: Stored = match fs::read(&self.0) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => {
                    return Ok(Progress::default());
                }
                bytes => serde_json::from_slice(&bytes?)
                    .context("it is damaged; delete it to start again")?,
            };
            ensure!(stored.version <= VERSION, "a newer warpdeck wrote it");
            Ok(stored.progress)
        };
        read().with_context(|| format!("cannot read your progress in {}", self.0.display()))
    }

    /// Adds to what is there, since another session may have passed exercises too.
    pub fn add(&self, newer: Progress) -> anyhow::Result<()> {
        let mut progress = self.read()?;
        progress.absorb(newer);
        let stored = Stored {
            version: VERSION,
            progress,
        };
        let write = || write_private(&self.0, &serde_json::to_vec_pretty(&stored)?);
        write().with_context(|| format!("cannot save your progress in {}", self.0.display()))
    }
}
