//! Where warpdeck keeps a user's files. Every folder is private to that user.

use std::fs::{self, DirBuilder, File};
use std::io::{self, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Folders {
    /// Settings and themes.
    pub config: PathBuf,
    /// The toolkit that `warpdeck setup` installs.
    pub data: PathBuf,
    /// Builds, which can be made again.
    pub cache: PathBuf,
    /// Drafts, recent files and other things that warpdeck remembers.
    pub state: PathBuf,
}

impl Folders {
    /// The XDG folders of the current user. They need not exist.
    pub fn of_user() -> Self {
        let ours = |base: Option<PathBuf>| base.unwrap_or_default().join("warpdeck");
        Self {
            config: ours(dirs::config_dir()),
            data: ours(dirs::data_dir()),
            cache: ours(dirs::cache_dir()),
            state: ours(dirs::state_dir()),
        }
    }

    /// The folders of a user whose home is `home` and who sets no XDG variable.
    pub fn under(home: &Path) -> Self {
        Self {
            config: home.join(".config/warpdeck"),
            data: home.join(".local/share/warpdeck"),
            cache: home.join(".cache/warpdeck"),
            state: home.join(".local/state/warpdeck"),
        }
    }
}

/// Creates `folder` and its missing parents, readable by their owner alone.
pub fn create_private(folder: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)
}

/// Makes a file, and fails with `AlreadyExists` rather than replace one.
pub fn write_new(path: &Path, text: &str) -> io::Result<()> {
    let written = File::create_new(path)?.write_all(text.as_bytes());
    // What a full disk leaves would pass for the user's own file from then on.
    written.inspect_err(|_| drop(fs::remove_file(path)))
}

/// As [`write_new`], but a file that is there already will do.
pub fn write_if_missing(path: &Path, text: &str) -> io::Result<()> {
    match write_new(path, text) {
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(()),
        written => written,
    }
}
