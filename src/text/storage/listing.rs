//! The files under a folder, for the picker and the start page.

use std::path::{Path, PathBuf};

use ignore::WalkBuilder;

pub const MAX_LISTED: usize = 200_000;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Listing {
    /// Relative to the folder; nearest first, then by name.
    pub files: Vec<PathBuf>,
    /// There were more than [`MAX_LISTED`].
    pub is_cut_short: bool,
}

pub fn is_cuda(path: &Path) -> bool {
    path.extension()
        .is_some_and(|it| it.eq_ignore_ascii_case("cu") || it.eq_ignore_ascii_case("cuh"))
}

/// Lists `depth` levels, leaving out hidden files and those that git ignores.
pub fn list_files(folder: &Path, depth: Option<usize>) -> Listing {
    let walk = WalkBuilder::new(folder)
        .max_depth(depth)
        .same_file_system(true)
        .build();
    let mut found = walk
        .flatten()
        .filter(|entry| match entry.file_type() {
            Some(kind) if kind.is_symlink() => entry.path().is_file(),
            kind => kind.is_some_and(|kind| kind.is_file()),
        })
        .filter_map(|entry| {
            Some((
                entry.depth(),
                entry.path().strip_prefix(folder).ok()?.into(),
            ))
        });
    let mut files: Vec<(usize, PathBuf)> = found.by_ref().take(MAX_LISTED).collect();
    files.sort_unstable_by(|a, b| (a.0, a.1.as_os_str()).cmp(&(b.0, b.1.as_os_str())));
    Listing {
        files: files.into_iter().map(|(_, path)| path).collect(),
        is_cut_short: found.next().is_some(),
    }
}
