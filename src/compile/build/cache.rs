//! Finished builds, a folder each, named by a hash of all that went into them.
//!
//! An entry appears by one rename, so instances need no lock between them.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use crate::compile::Error;
use crate::compile::paths::for_nvcc;
use crate::folders::{Folders, create_private};

/// Part of every key, so that a new format never reads an old entry.
pub const FORMAT: u32 = 1;
const RECORD: &str = ".record.json";
/// An entry used this recently may be about to run.
const IN_USE: Duration = Duration::from_secs(20);
/// A folder with no record is a build in progress or, after this long, one that was killed.
const ABANDONED: Duration = Duration::from_secs(3600);
/// Bytes. With less room than this, even a message about the code may come of a file cut short.
const ROOM_TO_FAIL: usize = 1 << 20;
/// Bytes. With less room than this, a failure that points at no line says nothing about the code.
const ROOM_TO_BUILD: usize = 8 << 20;

#[derive(Default, Serialize, Deserialize)]
pub struct Record {
    pub log: String,
    pub command: String,
    pub cuda_version: Option<String>,
    /// The hashes of headers that only the compiler could tell were read.
    pub headers: BTreeMap<PathBuf, Option<String>>,
}

pub fn hash_file(path: &Path) -> Option<String> {
    // A source can make the compiler name any path, and a device has no end.
    let file = path.is_file().then(|| File::open(path))?.ok()?;
    Some(
        blake3::Hasher::new()
            .update_reader(file)
            .ok()?
            .finalize()
            .to_string(),
    )
}

/// Which builds go when the disk is full.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Eviction {
    Unused,
    /// Even those that may be about to run.
    All,
}

/// After a tool has failed: an error if a full disk, and not the code, may be why.
pub fn require_room(folder: &Path, log: &str) -> Result<(), Error> {
    let complaints = [
        ("No space left on device", io::ErrorKind::StorageFull),
        ("Disk quota exceeded", io::ErrorKind::QuotaExceeded),
    ];
    let said = complaints
        .into_iter()
        .find(|(words, _)| log.contains(words));
    // nvcc often blames whichever of its steps came first, and has cleared up by now.
    let has_place = log.contains("undefined reference")
        || log.contains("): error")
        || log.contains(": error: ") && log.contains(" | ");
    let wanted = if has_place {
        ROOM_TO_FAIL
    } else {
        ROOM_TO_BUILD
    };
    let tried = || tempfile::tempfile_in(folder)?.write_all(&vec![0; wanted]);
    said.map_or_else(tried, |(_, kind)| Err(kind.into()))
        .map_err(Error::no_cache(folder))
}

pub struct Cache {
    pub folder: PathBuf,
    limit: u64,
}

impl Cache {
    pub fn new(folders: &Folders, limit_mb: u64) -> Self {
        Self {
            folder: folders.cache.join("builds"),
            limit: limit_mb.saturating_mul(1_000_000),
        }
    }

    pub fn entry(&self, key: &str) -> PathBuf {
        self.folder.join(key)
    }

    pub fn look_up(&self, key: &str) -> Option<Record> {
        let path = self.entry(key).join(RECORD);
        let record: Record = serde_json::from_slice(&fs::read(&path).ok()?).ok()?;
        if record
            .headers
            .iter()
            .any(|(header, hash)| hash_file(header) != *hash)
        {
            return None;
        }
        // If this fails, the entry merely looks older than it is.
        let _ = File::open(path).and_then(|file| file.set_modified(SystemTime::now()));
        Some(record)
    }

    pub fn scratch(&self) -> io::Result<TempDir> {
        create_private(&self.folder)?;
        tempfile::Builder::new()
            .prefix("work")
            .tempdir_in(for_nvcc(&self.folder)?)
    }

    /// Makes the folder `made` the entry for `key`.
    pub fn store(&self, key: &str, made: &Path, record: &Record) -> io::Result<()> {
        fs::write(made.join(RECORD), serde_json::to_vec(record)?)?;
        let entry = self.entry(key);
        if fs::rename(made, &entry).is_err() {
            // Replace its files one by one, so that there is a whole program at every moment.
            let mut files = fs::read_dir(made)?.collect::<io::Result<Vec<_>>>()?;
            files.sort_by_key(|file| file.file_name() == RECORD);
            for file in files {
                fs::rename(file.path(), entry.join(file.file_name()))?;
            }
        }
        self.trim(self.limit, Eviction::Unused);
        Ok(())
    }

    pub fn evict(&self, eviction: Eviction) {
        self.trim(0, eviction);
    }

    /// Removes the least recently used entries past the limit. Another instance may be doing the
    /// same, so what has vanished is no error.
    fn trim(&self, limit: u64, eviction: Eviction) {
        let age = |path: &Path| {
            Some(
                path.metadata()
                    .ok()?
                    .modified()
                    .ok()?
                    .elapsed()
                    .unwrap_or_default(),
            )
        };
        let mut entries = Vec::new();
        for folder in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            let folder = folder.path();
            match age(&folder.join(RECORD)) {
                Some(unused) => entries.push((unused, folder)),
                None if age(&folder) > Some(ABANDONED) => drop(fs::remove_dir_all(folder)),
                None => {}
            }
        }
        entries.sort();
        let mut total = 0;
        for (unused, folder) in entries {
            let files = fs::read_dir(&folder).into_iter().flatten().flatten();
            total += files
                .filter_map(|file| Some(file.metadata().ok()?.len()))
                .sum::<u64>();
            if total > limit && (unused > IN_USE || eviction == Eviction::All) {
                let _ = fs::remove_dir_all(folder);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn store(cache: &Cache, key: &str, unused_s: u64) {
        let made = cache.scratch().unwrap();
        fs::write(made.path().join("program"), vec![0; 400_000]).unwrap();
        let record = Record {
            log: key.into(),
            command: String::new(),
            cuda_version: None,
            headers: [].into(),
        };
        cache.store(key, made.path(), &record).unwrap();
        let then = SystemTime::now() - Duration::from_secs(unused_s);
        File::open(cache.entry(key).join(RECORD))
            .unwrap()
            .set_modified(then)
            .unwrap();
    }

    #[test]
    fn the_least_recently_used_entry_goes_first() {
        let home = tempfile::tempdir().unwrap();
        let cache = Cache::new(&Folders::under(home.path()), 1);
        store(&cache, "old but used", 300);
        store(&cache, "unused", 200);
        cache.look_up("old but used").unwrap();
        store(&cache, "new", 0);
        let kept = ["old but used", "unused", "new"].map(|key| cache.entry(key).exists());
        assert_eq!(kept, [true, false, true]);
    }
}
