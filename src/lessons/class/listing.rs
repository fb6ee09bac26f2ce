//! The files under a folder or in a zip, with those in students' own zips among them.

use std::path::{Path, PathBuf};

use anyhow::Context;
use ignore::WalkBuilder;
use tempfile::TempDir;

use super::archive::{is_zip, unpack};
use crate::folders::Folders;
use crate::run::scratch;

const CLASS_MEGABYTES: u64 = 2048;
const STUDENT_MEGABYTES: u64 = 64;

pub struct Entry {
    /// From the top. A zip on the way counts as a folder.
    pub path: PathBuf,
    /// None for a folder, and for a file that cannot be used.
    pub file: Option<PathBuf>,
    pub is_folder: bool,
    pub trouble: Option<String>,
}

#[derive(Default)]
pub struct Listing {
    pub entries: Vec<Entry>,
    pub unpacked: Vec<TempDir>,
}

impl Listing {
    pub fn of(path: &Path, folders: &Folders) -> anyhow::Result<Self> {
        let mut listing = Self::default();
        match path.is_dir() {
            true => listing.add_folder(path, "".as_ref()),
            false => (listing.add_zip(path, "".as_ref(), CLASS_MEGABYTES, folders))
                .with_context(|| format!("cannot read {}", path.display()))?,
        }
        for index in 0..listing.entries.len() {
            let Entry { path, file, .. } = &listing.entries[index];
            if let Some((path, zip)) = file
                .clone()
                .filter(|_| is_zip(path))
                .map(|it| (path.clone(), it))
            {
                let added = listing.add_zip(&zip, &path, STUDENT_MEGABYTES, folders);
                listing.entries[index].file = None;
                listing.entries[index].trouble = added.err().map(|it| it.to_string());
            }
        }
        listing
            .entries
            .sort_by(|one, other| one.path.cmp(&other.path));
        Ok(listing)
    }

    fn add_zip(
        &mut self,
        zip: &Path,
        at: &Path,
        megabytes: u64,
        folders: &Folders,
    ) -> anyhow::Result<()> {
        let folder = scratch(folders)?;
        let skipped = unpack(zip, folder.path(), megabytes)?;
        self.entries
            .extend(skipped.into_iter().map(|(path, why)| Entry {
                path: at.join(path),
                file: None,
                is_folder: false,
                trouble: Some(why),
            }));
        self.add_folder(folder.path(), at);
        self.unpacked.push(folder);
        Ok(())
    }

    fn add_folder(&mut self, folder: &Path, at: &Path) {
        // A student's .gitignore must not hide their work.
        let mut walk = WalkBuilder::new(folder);
        walk.standard_filters(false).hidden(true);
        walk.filter_entry(|it| it.file_name() != "__MACOSX");
        let from_top = |path: &Path| at.join(path.strip_prefix(folder).unwrap_or(path));
        for found in walk.build().skip(1) {
            self.entries.push(match found {
                Ok(found) => {
                    let trouble = link_trouble(&found, folder).map(str::to_owned);
                    let is_folder = found.path().is_dir();
                    Entry {
                        path: from_top(found.path()),
                        file: (!is_folder && trouble.is_none()).then(|| found.into_path()),
                        is_folder,
                        trouble,
                    }
                }
                Err(error) => Entry {
                    path: from_top(match &error {
                        ignore::Error::WithPath { path, .. } => path,
                        _ => folder,
                    }),
                    file: None,
                    is_folder: true,
                    trouble: Some(
                        error
                            .io_error()
                            .map_or(error.to_string(), |it| it.kind().to_string()),
                    ),
                },
            });
        }
    }
}

/// A link to a file at the very top is the instructor's own. Any other must stay in its student's folder.
fn link_trouble(found: &ignore::DirEntry, top: &Path) -> Option<&'static str> {
    let path = found.path();
    if !found.path_is_symlink() {
        return None;
    } else if path.is_dir() {
        return Some("it is a link to a folder");
    }
    let own = top.join(path.strip_prefix(top).ok()?.iter().next()?);
    let ends = path.canonicalize().ok().zip(own.canonicalize().ok());
    let stays = ends.is_some_and(|(target, own)| target.starts_with(own));
    (!stays).then_some("it is a link to a file outside this hand-in")
}
