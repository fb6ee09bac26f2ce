//! Writing warpdeck's own files.

use std::fs::{self, DirBuilder};
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};

use nix::unistd::Uid;
use tempfile::NamedTempFile;

use crate::folders::create_private;

/// Replaces the file at once with one that only its owner can read, making its folder if need be.
pub fn write_private(path: &Path, bytes: &[u8]) -> io::Result<()> {
    write_private_pieces(path, [bytes])
}

/// As [`write_private`], for contents that are too large to be worth joining.
pub(super) fn write_private_pieces<'a>(
    path: &Path,
    pieces: impl IntoIterator<Item = &'a [u8]>,
) -> io::Result<()> {
    let new = beside(path, pieces)?;
    new.as_file().sync_data()?;
    new.persist(path)?;
    Ok(())
}

/// As [`write_private`], without waiting for the disk: for what a power cut may as well take.
pub fn write_transient(path: &Path, bytes: &[u8]) -> io::Result<()> {
    beside(path, [bytes])?.persist(path)?;
    Ok(())
}

fn beside<'a>(
    path: &Path,
    pieces: impl IntoIterator<Item = &'a [u8]>,
) -> io::Result<NamedTempFile> {
    let folder = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
    create_private(folder)?;
    let mut new = BufWriter::with_capacity(64 << 10, NamedTempFile::new_in(folder)?);
    pieces
        .into_iter()
        .try_for_each(|piece| new.write_all(piece))?;
    Ok(new.into_inner()?)
}

/// Makes a folder that is ours alone, where others may have taken the name first.
pub fn claim_private_folder(folder: &Path) -> io::Result<()> {
    match DirBuilder::new().mode(0o700).create(folder) {
        Err(_) if is_private_folder(folder) => Ok(()),
        made => made,
    }
}

fn is_private_folder(folder: &Path) -> bool {
    fs::symlink_metadata(folder).is_ok_and(|it| {
        it.is_dir() && it.uid() == Uid::effective().as_raw() && it.mode() & 0o077 == 0
    })
}

/// Holds what the state folder has no room for. It exists only while it holds something.
#[derive(Clone, Debug)]
pub struct SpareFolder(PathBuf);

impl SpareFolder {
    pub fn of(state: &Path) -> Self {
        let hash = blake3::hash(state.as_os_str().as_encoded_bytes()).to_hex();
        Self(format!("/tmp/warpdeck-spare-{}-{}", Uid::effective(), &hash[..16]).into())
    }

    pub fn existing(&self) -> Option<&Path> {
        is_private_folder(&self.0).then_some(&self.0)
    }

    pub fn write(&self, name: impl AsRef<Path>, bytes: &[u8]) -> io::Result<()> {
        claim_private_folder(&self.0)?;
        write_private(&self.0.join(name), bytes).inspect_err(|_| self.remove_if_empty())
    }

    pub fn remove(&self, name: impl AsRef<Path>) {
        if let Some(folder) = self.existing() {
            fs::remove_file(folder.join(name)).ok();
            self.remove_if_empty();
        }
    }

    pub fn remove_if_empty(&self) {
        if let Some(folder) = self.existing() {
            fs::remove_dir(folder).ok();
        }
    }
}
