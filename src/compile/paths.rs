//! One spelling for each file, whether or not it exists yet.

use std::path::{Component, Path, PathBuf};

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
