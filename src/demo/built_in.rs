//! The demos in the binary, and finding the one that a user names.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Context;

use super::FILE_ENDING;
use crate::folders::write_if_missing;

pub struct BuiltIn {
    pub name: &'static str,
    pub summary: &'static str,
    files: &'static [(&'static str, &'static str)],
}

macro_rules! built_in {
    ($name:literal, $summary:literal, [$($file:literal),*]) => {
        BuiltIn {
            name: $name,
            summary: $summary,
            files: &[$(($file, include_str!(concat!("../../samples/demos/", $name, "/", $file)))),*],
        }
    };
}

pub const BUILT_IN: [BuiltIn; 3] = [
    built_in!(
        "indexing",
        "Which thread gets which element",
        ["demo.toml", "squares.cu"]
    ),
    built_in!(
        "coalescing",
        "Why a transpose is slow, and the cure",
        ["demo.toml", "naive.cu", "tiled.cu"]
    ),
    built_in!(
        "reduction",
        "A sum with a race, and its fix",
        ["demo.toml", "racy.cu", "fixed.cu"]
    ),
];

/// The demo file that `wanted` means from `folder`: a file, a folder that holds one, or a built-in
/// demo. That is copied into `folder` first, where it can be edited; files already there are kept.
pub fn locate(wanted: &Path, folder: &Path) -> anyhow::Result<PathBuf> {
    let path = folder.join(wanted);
    if let Some(file) = [path.clone(), path.join(FILE_ENDING)]
        .into_iter()
        .find(|file| file.is_file())
    {
        return Ok(file);
    }
    let built_in = BUILT_IN.iter().find(|demo| wanted == Path::new(demo.name));
    let built_in = built_in.with_context(|| {
        format!(
            "there is no demo {}; `warpdeck demo` lists the built-in ones",
            wanted.display()
        )
    })?;
    let home = folder.join(format!("{}-demo", built_in.name));
    let copy = |&(name, text): &(&str, &str)| write_if_missing(&home.join(name), text);
    let copied = fs::create_dir_all(&home).and_then(|()| built_in.files.iter().try_for_each(copy));
    copied.with_context(|| format!("cannot copy the demo to {}", home.display()))?;
    Ok(home.join(FILE_ENDING))
}
