//! Telling whether a file is still the one that was read.

use std::fs::{self, Metadata};
use std::io::{self, Read};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use serde::{Deserialize, Serialize};

/// A hash of a file's bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Digest([u8; 32]);

impl Digest {
    pub fn of(bytes: &[u8]) -> Self {
        Self(blake3::hash(bytes).into())
    }

    pub(super) fn read(file: impl Read) -> io::Result<Self> {
        Ok(Self(
            blake3::Hasher::new().update_reader(file)?.finalize().into(),
        ))
    }
}

/// What `stat` says of a file: a cheap hint that its [`Digest`] is worth taking again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp {
    inode: u64,
    size: u64,
    changed: (i64, i64),
}

impl Stamp {
    /// `None` where there is no such file.
    pub fn at(path: &Path) -> Option<Self> {
        fs::metadata(path).ok().as_ref().map(Self::of)
    }

    fn of(metadata: &Metadata) -> Self {
        Self {
            inode: metadata.ino(),
            size: metadata.len(),
            // Unlike the modification time, no tool can set this back.
            changed: (metadata.ctime(), metadata.ctime_nsec()),
        }
    }
}
