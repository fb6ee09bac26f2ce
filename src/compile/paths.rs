//! One spelling for each file, whether or not it exists yet, and one that tools can take.

use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use nix::unistd::Uid;

use crate::text::storage::claim_private_folder;

/// nvcc puts a path into shell commands between double quotes, and into lists between commas,
/// with no escaping.
const UPSETTING: &[u8] = b"$`\"\\\n,";

/// The same for every path to one file.
pub fn identity(path: &Path) -> PathBuf {
    if let Ok(real) = path.canonicalize() {
        return real;
    }
    let mut parts = path.components();
    match (parts.next_back(), parts.as_path()) {
        (Some(Component::Normal(name)), parent) => identity(parent).join(name),
        (Some(Component::ParentDir), parent) => {
            let mut parent = identity(parent);
            parent.pop();
            parent
        }
        _ => path.to_owned(),
    }
}

/// `path` without `.` and `..`.
pub fn tidy(path: &Path) -> PathBuf {
    if path.components().any(|part| part == Component::ParentDir) {
        identity(path)
    } else {
        path.components().collect()
    }
}

/// An absolute path, taken as one within `tree`.
pub fn below(tree: &Path, path: &Path) -> PathBuf {
    tree.join(path.strip_prefix("/").unwrap_or(path))
}

fn has_any(path: &Path, bytes: &[u8]) -> bool {
    (path.as_os_str().as_bytes().iter()).any(|it| bytes.contains(it))
}

pub fn upsets_nvcc(path: &Path) -> bool {
    has_any(path, UPSETTING)
}

/// A way to an absolute path that nvcc can take.
pub fn for_nvcc(path: &Path) -> io::Result<PathBuf> {
    avoiding(UPSETTING, path)
}

/// A way to an absolute path that has none of these bytes. Where it has any, that is through a
/// link in `/tmp`, which other machines do not see.
pub fn avoiding(bytes: &[u8], path: &Path) -> io::Result<PathBuf> {
    let is_odd = |it: &&Path| {
        it.file_name()
            .is_some_and(|name| has_any(name.as_ref(), bytes))
    };
    let Some(odd) = path.ancestors().find(is_odd) else {
        return Ok(path.to_owned());
    };
    let links = PathBuf::from(format!("/tmp/warpdeck-links-{}", Uid::effective()));
    claim_private_folder(&links)?;
    let mut link = links.join(&blake3::hash(odd.as_os_str().as_bytes()).to_hex()[..16]);
    if fs::read_link(&link).is_err() {
        // Another build may make it first.
        symlink(odd, &link).or_else(|error| link.is_symlink().then_some(()).ok_or(error))?;
    }
    link.extend(path.strip_prefix(odd).into_iter().flatten());
    Ok(link)
}
