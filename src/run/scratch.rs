//! Private folders in the cache, for what a run writes down.

use std::{fs, io};

use nix::errno::Errno;
use nix::sys::signal::kill;
use nix::unistd::{Pid, gethostname};
use tempfile::TempDir;

use crate::folders::{Folders, create_private};

/// It is removed when it is dropped or, if we are killed, by the next run on this machine.
pub fn scratch(folders: &Folders) -> io::Result<TempDir> {
    let parent = folders.cache.join("runs");
    create_private(&parent)?;
    let host = format!("{}@", gethostname()?.display());
    for entry in fs::read_dir(&parent)?.flatten() {
        let name = entry.file_name();
        let owner = || {
            name.to_str()?
                .strip_prefix(&host)?
                .split('-')
                .next()?
                .parse()
                .ok()
        };
        if owner().is_some_and(|id| kill(Pid::from_raw(id), None) == Err(Errno::ESRCH)) {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
    TempDir::with_prefix_in(format!("{host}{}-", std::process::id()), parent)
}
