//! Saving, so that the file is always either the old one or the new one.

use std::fs::{self, File, Permissions};
use std::io::{self, ErrorKind, Read};
use std::os::unix::fs::{FileExt, MetadataExt, PermissionsExt, fchown};
use std::path::Path;
use std::time::Duration;

use nix::unistd::Uid;
use tempfile::NamedTempFile;

use super::{Digest, Format, attributes, real_path};
use crate::words::line_number;

/// Around the name of the new file that a save renames over the old.
const TEMPORARY: (&str, &str) = (".warpdeck-", ".saving");
/// Where a file system has no locks, a new file of this age is taken to be abandoned.
const LONGEST_SAVE: Duration = Duration::from_secs(60 * 60);

/// What the caller believes to be at the path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Expect {
    NoFile,
    /// This content, or no file: writing a deleted file again destroys nothing.
    Content(Digest),
    /// The user has agreed to replace whatever is there.
    Anything,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SaveError {
    #[error("the file on disk is not the one that was read")]
    Unexpected,
    #[error("{character:?} on line {line} does not exist in {encoding}")]
    Unencodable {
        character: char,
        line: usize,
        encoding: &'static str,
    },
    #[error("the disk is full")]
    DiskFull,
    #[error("your disk quota is used up")]
    Quota,
    #[error("it is over your file size limit (ulimit -f)")]
    SizeLimit,
    #[error("the file is read-only")]
    ReadOnlyFile,
    #[error("you have no permission to write in its folder")]
    ReadOnlyFolder,
    #[error("the file system is read-only")]
    ReadOnlyDisk,
    #[error("that is a folder or a device, not a file")]
    NotAFile,
    #[error("{0}, and putting the old text back failed too: the file on disk may be damaged")]
    Damaged(Box<SaveError>),
    #[error("it must be written in place, and no safety copy can be kept first: {0}")]
    NoJournal(Box<SaveError>),
    #[error("{0}")]
    Other(String),
}

impl From<io::Error> for SaveError {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            ErrorKind::StorageFull => Self::DiskFull,
            ErrorKind::QuotaExceeded => Self::Quota,
            ErrorKind::FileTooLarge => Self::SizeLimit,
            ErrorKind::PermissionDenied => Self::ReadOnlyFolder,
            ErrorKind::ReadOnlyFilesystem => Self::ReadOnlyDisk,
            _ => Self::Other(error.to_string()),
        }
    }
}

/// The steps of a save that a disk can fail, so that tests can fail each of them.
pub trait Disk {
    /// Comes before any change to a file that is written in place, and holds `old`.
    fn prepare_overwrite(&self, _file: &File, _old: &[u8]) -> io::Result<()> {
        Ok(())
    }

    fn write(&self, file: &File, bytes: &[u8], offset: u64) -> io::Result<()> {
        file.write_all_at(bytes, offset)
    }

    /// NFS reports a full disk or quota here, not at the write.
    fn sync(&self, file: &File) -> io::Result<()> {
        file.sync_all()
    }

    fn rename(&self, new: NamedTempFile, path: &Path) -> io::Result<()> {
        new.persist(path).map(drop).map_err(|failure| failure.error)
    }
}

pub struct RealDisk;

impl Disk for RealDisk {}

pub fn save(path: &Path, text: &str, format: Format, expect: Expect) -> Result<Digest, SaveError> {
    save_on(&RealDisk, path, text, format, expect)
}

pub fn save_on(
    disk: &impl Disk,
    path: &Path,
    text: &str,
    format: Format,
    expect: Expect,
) -> Result<Digest, SaveError> {
    let bytes = format.encode(text).map_err(|at| SaveError::Unencodable {
        character: text[at..].chars().next().unwrap_or_default(),
        line: line_number(text, at),
        encoding: format.encoding.name(),
    })?;
    let path = real_path(path);
    let folder = path.parent().ok_or(SaveError::NotAFile)?;
    match open_old(&path, expect)? {
        None => {
            fs::create_dir_all(folder)?;
            replace(disk, temporary(folder, 0o666)?, &path, &bytes)?;
        }
        Some(old) => match replacement_for(&old, folder)? {
            Some(new) => replace(disk, new, &path, &bytes)?,
            None => overwrite(disk, &old, &bytes)?,
        },
    }
    Ok(Digest::of(&bytes))
}

/// The file to be replaced, once it is known to be writable and the one expected.
fn open_old(path: &Path, expect: Expect) -> Result<Option<File>, SaveError> {
    let metadata = match fs::metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        other => other?,
    };
    if !metadata.is_file() {
        return Err(SaveError::NotAFile);
    } else if expect == Expect::NoFile {
        return Err(SaveError::Unexpected);
    } else if metadata.permissions().readonly() {
        return Err(SaveError::ReadOnlyFile);
    }
    let file = match File::options().read(true).write(true).open(path) {
        Err(error) if error.kind() == ErrorKind::PermissionDenied => Err(SaveError::ReadOnlyFile)?,
        other => other?,
    };
    match expect {
        Expect::Content(digest) if Digest::read(&file)? != digest => Err(SaveError::Unexpected),
        _ => Ok(Some(file)),
    }
}

fn temporary(folder: &Path, mode: u32) -> io::Result<NamedTempFile> {
    let new = tempfile::Builder::new()
        .prefix(TEMPORARY.0)
        .suffix(TEMPORARY.1)
        .permissions(Permissions::from_mode(mode))
        .tempfile_in(folder)?;
    // The lock ends with this process, which tells `remove_litter` that nobody will finish.
    new.as_file().try_lock().ok();
    Ok(new)
}

/// Removes the new files that this user's killed saves have left in a folder.
pub fn remove_litter(folder: &Path) {
    let is_abandoned = |entry: &fs::DirEntry| {
        let name = entry.file_name().into_string().ok()?;
        name.strip_prefix(TEMPORARY.0)?.strip_suffix(TEMPORARY.1)?;
        let metadata = entry.metadata().ok()?;
        if !metadata.is_file() || metadata.uid() != Uid::effective().as_raw() {
            return None;
        }
        Some(match File::open(entry.path()).ok()?.try_lock_shared() {
            Ok(()) => true,
            Err(fs::TryLockError::WouldBlock) => false,
            Err(_) => metadata.modified().ok()?.elapsed().ok()? > LONGEST_SAVE,
        })
    };
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if is_abandoned(&entry) == Some(true) {
            fs::remove_file(entry.path()).ok();
        }
    }
}

/// An empty file that can take the place of `old`, or `None` if a new file could not be its equal.
fn replacement_for(old: &File, folder: &Path) -> io::Result<Option<NamedTempFile>> {
    let metadata = old.metadata()?;
    if metadata.nlink() > 1 {
        return Ok(None);
    }
    let new = match temporary(folder, 0o600) {
        Err(error)
            if matches!(
                error.kind(),
                ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem
            ) =>
        {
            return Ok(None);
        }
        other => other?,
    };
    let ours = new.as_file().metadata()?;
    let (owner, group) = (metadata.uid(), metadata.gid());
    // A file that is itself a mount point, as in a container, cannot be renamed over.
    let is_equal = ours.dev() == metadata.dev()
        && ((ours.uid(), ours.gid()) == (owner, group)
            || fchown(new.as_file(), Some(owner), Some(group)).is_ok())
        && new
            .as_file()
            .set_permissions(metadata.permissions())
            .is_ok()
        && attributes::carry_over(old, new.as_file());
    Ok(is_equal.then_some(new))
}

fn replace(disk: &impl Disk, new: NamedTempFile, path: &Path, bytes: &[u8]) -> io::Result<()> {
    disk.write(new.as_file(), bytes, 0)?;
    disk.sync(new.as_file())?;
    disk.rename(new, path)?;
    // The save has happened; some file systems cannot sync a folder.
    if let Some(Ok(folder)) = path.parent().map(File::open) {
        folder.sync_all().ok();
    }
    Ok(())
}

/// Writes into the file itself. The room is claimed first, by writing the part past the old end,
/// so that a full disk is met before any old byte is touched.
fn overwrite(disk: &impl Disk, mut file: &File, bytes: &[u8]) -> Result<(), SaveError> {
    let mut old = Vec::new();
    io::Seek::rewind(&mut file)?;
    file.read_to_end(&mut old)?;
    disk.prepare_overwrite(file, &old)
        .map_err(|error| SaveError::NoJournal(Box::new(error.into())))?;
    let old_size = old.len() as u64;
    let (head, tail) = bytes.split_at(old.len().min(bytes.len()));
    let undo = |error: io::Error, touched: &[u8]| {
        let undone = file
            .set_len(old_size)
            .and_then(|()| disk.write(file, touched, 0));
        match undone {
            Ok(()) => SaveError::from(error),
            Err(_) => SaveError::Damaged(Box::new(error.into())),
        }
    };
    disk.write(file, tail, old_size)
        .and_then(|()| disk.sync(file))
        .map_err(|error| undo(error, &[]))?;
    disk.write(file, head, 0)
        .and_then(|()| file.set_len(bytes.len() as u64))
        .and_then(|()| disk.sync(file))
        .map_err(|error| undo(error, &old))
}
