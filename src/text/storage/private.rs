//! Writing warpdeck's own files.

use std::io::{self, Write};
use std::path::Path;

use crate::folders::create_private;

/// Replaces the file at once with one that only its owner can read, making its folder if need be.
pub fn write_private(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
    create_private(folder)?;
    let mut new = tempfile::NamedTempFile::new_in(folder)?;
    new.write_all(bytes)?;
    new.as_file().sync_data()?;
    new.persist(path)?;
    Ok(())
}
