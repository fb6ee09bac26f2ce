//! All that a run of a build system looked at. While none of it changes, it would do the same again.

use std::collections::BTreeMap;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use super::sandbox::Journal;
use crate::host::Environment;
use crate::text::Language;

/// These differ from one terminal or command to the next, and no build depends on them.
const PASSING: [&str; 8] = [
    "_",
    "PWD",
    "OLDPWD",
    "SHLVL",
    "SSH_",
    "TMUX",
    "XDG_SESSION",
    "TERM",
];
/// A file system's clock may lag ours by this much.
const CLOCK_TICK: Duration = Duration::from_millis(10);

#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
enum State {
    Absent,
    Folder,
    Link(PathBuf),
    /// The inode, the size and the time of the last change, which no tool can set back.
    File(u64, u64, i64, i64),
}

impl State {
    fn of(path: &Path) -> Self {
        match path.symlink_metadata() {
            Err(_) => Self::Absent,
            Ok(it) if it.is_dir() => Self::Folder,
            Ok(it) if it.is_symlink() => Self::Link(path.read_link().unwrap_or_default()),
            Ok(it) => Self::File(it.ino(), it.len(), it.ctime(), it.ctime_nsec()),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    None,
    /// Sources or headers were edited.
    Code,
    Other,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Inputs {
    variables: String,
    files: BTreeMap<PathBuf, State>,
    /// A hash of the names in each.
    folders: BTreeMap<PathBuf, String>,
}

impl Inputs {
    /// `None` where they are not all known, or one has changed since the run `started`.
    pub fn of(journal: &Journal, environment: &Environment, started: SystemTime) -> Option<Self> {
        let since = (started - CLOCK_TICK)
            .duration_since(SystemTime::UNIX_EPOCH)
            .ok()?;
        let is_new = |path: &PathBuf| {
            let changed = |it: std::fs::Metadata| {
                let time = Duration::new(it.ctime().max(0) as u64, it.ctime_nsec() as u32);
                time >= since && (!it.is_dir() || journal.listed.contains(path))
            };
            path.symlink_metadata().is_ok_and(changed)
        };
        let all = || {
            journal
                .looked_at
                .union(&journal.listed)
                .filter(|it| !it.starts_with("/sys"))
        };
        (journal.unwatched.is_empty() && !all().any(is_new)).then(|| Self {
            variables: hash_variables(environment),
            files: all().map(|path| (path.clone(), State::of(path))).collect(),
            folders: (journal.listed.iter())
                .map(|path| (path.clone(), hash_names(path)))
                .collect(),
        })
    }

    /// A run that went on from an earlier one's files depends on what that one looked at.
    pub fn add_to(&self, journal: &mut Journal) {
        journal.looked_at.extend(self.files.keys().cloned());
        journal.listed.extend(self.folders.keys().cloned());
    }

    pub fn change(&self, environment: &Environment) -> Change {
        let mut change = Change::None;
        for (path, then) in &self.files {
            match (then, State::of(path)) {
                (then, now) if *then == now => {}
                (State::File(..), State::File(..))
                    if Language::of(Some(path)) == Language::Cuda =>
                {
                    change = Change::Code;
                }
                _ => return Change::Other,
            }
        }
        let is_same = self.variables == hash_variables(environment)
            && self
                .folders
                .iter()
                .all(|(path, then)| hash_names(path) == *then);
        if is_same { change } else { Change::Other }
    }
}

fn hash_variables(environment: &Environment) -> String {
    let lasting = environment.variables().filter(|(name, _)| {
        let name = name.to_string_lossy();
        !PASSING
            .iter()
            .any(|it| name == *it || it.len() > 3 && name.starts_with(it))
    });
    hash(&Vec::from_iter(lasting))
}

fn hash_names(folder: &Path) -> String {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let mut names: Vec<_> = entries.map(|entry| entry.file_name()).collect();
    names.sort();
    hash(&names)
}

pub fn hash(value: &impl std::fmt::Debug) -> String {
    blake3::hash(format!("{value:?}").as_bytes()).to_hex()[..16].to_owned()
}
