//! Writing warpdeck's own files.

use std::io::{self, Write};
use std::path::Path;

use tempfile::NamedTempFile;

use crate::folders::create_private;

/// Replaces the file at once with one that only its owner can read, making its folder if need be.
pub fn write_private(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let new = beside(path, bytes)?;
    new.as_file().sync_data()?;
    new.persist(path)?;
    Ok(())
}

/// As [`write_private`], without waiting for the disk: for what a power cut may as well take.
pub fn write_transient(path: &Path, bytes: &[u8]) -> io::Result<()> {
    beside(path, bytes)?.persist(path)?;
    Ok(())
}

fn beside(path: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    let folder = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
    create_private(folder)?;
    let mut new = NamedTempFile::new_in(folder)?;
    new.write_all(bytes)?;
    Ok(new)
}
