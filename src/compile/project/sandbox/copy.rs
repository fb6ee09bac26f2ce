//! The private copy of a project: its small files, and links in place of all that is large.
//!
//! The preloaded library keeps a write from following a link, and so does Landlock.

use std::collections::{BTreeMap, VecDeque};
use std::fs::{self, DirEntry, File, Metadata};
use std::io::{self, Read};
use std::os::unix::fs::{MetadataExt, symlink};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::compile::project::step::is_binary;
use crate::folders::create_private;
use crate::text::Language;

/// Once this many entries are placed, further folders are links.
const MOST_ENTRIES: usize = 20_000;
/// A folder with more entries than this, and no code among them, is data.
const MOST_DATA_FILES: usize = 500;
/// Bytes: the largest file that is copied, and how much is copied in all.
const CODE: Budget = Budget(4 << 20, 32 << 20);
const OTHER: Budget = Budget(256 << 10, 8 << 20);

struct Budget(u64, u64);

impl Budget {
    fn take(&mut self, size: u64) -> bool {
        let fits = size <= self.0.min(self.1);
        self.1 -= if fits { size } else { 0 };
        fits
    }
}

/// What becomes of the programs that are in the project already.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Programs {
    /// As in a fresh clone, so that even a rule with no prerequisites makes its own again.
    LeftOut,
    /// The build may need one as a tool. Empty files, which mark steps as done, look old.
    Kept,
}

/// Each file of the copy as it was placed, to tell it from what the build writes.
#[derive(Default)]
pub struct Placed(BTreeMap<PathBuf, (u64, u64, Option<SystemTime>)>);

impl Placed {
    pub fn has_unchanged(&self, path: &Path, metadata: &Metadata) -> bool {
        self.0.get(path) == Some(&identity(metadata))
    }
}

fn identity(metadata: &Metadata) -> (u64, u64, Option<SystemTime>) {
    (metadata.ino(), metadata.len(), metadata.modified().ok())
}

/// Copies `project` to `copy`. `cache` may lie in the project, and is not entered.
pub fn make(project: &Path, copy: &Path, cache: &Path, programs: Programs) -> io::Result<Placed> {
    let (mut placed, mut code, mut other) = (Placed::default(), CODE, OTHER);
    create_private(copy)?;
    let mut folders = VecDeque::from([(entries(project), copy.to_owned())]);
    while let Some((inside, folder)) = folders.pop_front() {
        for entry in inside {
            let (from, to) = (entry.path(), folder.join(entry.file_name()));
            let Ok(metadata) = entry.metadata() else {
                continue;
            };
            if metadata.is_dir() {
                let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
                let may_enter = !is_hidden && from != cache && placed.0.len() < MOST_ENTRIES;
                match may_enter.then(|| entries(&from)).filter(|it| !is_data(it)) {
                    Some(inside) => {
                        create_private(&to)?;
                        folders.push_back((inside, to.clone()));
                    }
                    None => symlink(&from, &to)?,
                }
            } else if metadata.is_symlink() {
                symlink(fs::read_link(&from)?, &to)?;
            } else if !metadata.is_file() {
                continue;
            } else if is_binary(&entry.file_name().to_string_lossy()) {
                symlink(&from, &to)?;
            } else if is_program(&from) {
                match programs {
                    Programs::LeftOut => continue,
                    Programs::Kept => symlink(&from, &to)?,
                }
            } else {
                let budget = if is_code(&from) {
                    &mut code
                } else {
                    &mut other
                };
                match budget.take(metadata.len()).then(|| File::open(&from)) {
                    Some(Ok(file)) => copy_file(file, &metadata, &to, programs)?,
                    _ => symlink(&from, &to)?,
                }
            }
            let placed_as = identity(&to.symlink_metadata()?);
            placed.0.insert(to, placed_as);
        }
    }
    Ok(placed)
}

/// It keeps its time, so that make remakes here just what it would remake there.
fn copy_file(mut from: File, metadata: &Metadata, to: &Path, programs: Programs) -> io::Result<()> {
    let mut file = File::create_new(to)?;
    io::copy(&mut from, &mut file)?;
    file.set_permissions(metadata.permissions())?;
    file.set_modified(match programs {
        Programs::Kept if metadata.len() == 0 => SystemTime::UNIX_EPOCH,
        _ => metadata.modified()?,
    })
}

fn entries(folder: &Path) -> Vec<DirEntry> {
    let all = folder.read_dir().into_iter().flatten().flatten();
    all.take(MOST_ENTRIES).collect()
}

fn is_code(path: &Path) -> bool {
    Language::of(Some(path)) == Language::Cuda || crate::compile::Root::is_build_file(path)
}

fn is_data(entries: &[DirEntry]) -> bool {
    entries.len() > MOST_DATA_FILES && !entries.iter().any(|entry| is_code(&entry.path()))
}

/// Whether it is compiled, may be run, and is no library.
pub fn is_program(path: &Path) -> bool {
    let mut magic = [0; 4];
    let may_run = |it: Metadata| it.is_file() && it.mode() & 0o100 != 0;
    path.metadata().is_ok_and(may_run)
        && !is_binary(&path.file_name().unwrap_or_default().to_string_lossy())
        && File::open(path)
            .and_then(|mut file| file.read_exact(&mut magic))
            .is_ok()
        && magic == *b"\x7fELF"
}
