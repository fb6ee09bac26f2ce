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

pub const BUILT_IN: [BuiltIn; 7] = [
    built_in!(
        "indexing",
        "Which thread gets which element",
        ["demo.toml", "squares.cu"]
    ),
    built_in!(
        "image",
        "Rows and columns: a thread for each pixel",
        ["demo.toml", "disc.cu"]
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
    built_in!(
        "tiling",
        "A matrix product, tile by tile",
        ["demo.toml", "product.cu"]
    ),
    built_in!(
        "race",
        "Votes that go missing, and atomicAdd",
        ["demo.toml", "votes.cu"]
    ),
    built_in!(
        "waiting",
        "A result that is read before it has come",
        ["demo.toml", "copy.cu"]
    ),
];

impl BuiltIn {
    /// The one that `wanted` names, unless `folder` has a demo of its own by that name.
    pub fn named(wanted: &Path, folder: &Path) -> Option<&'static Self> {
        let built_in = BUILT_IN.iter().find(|demo| wanted == Path::new(demo.name));
        built_in.filter(|_| own_file(wanted, folder).is_none())
    }

    /// Where it is first copied to.
    pub fn home(&self, folder: &Path) -> PathBuf {
        folder.join(format!("{}-demo", self.name))
    }

    /// Copies it into `folder`, where it can be edited, and gives the copy's folder. The captions
    /// would be wrong for a copy that has been changed, so that is left alone for a new one.
    pub fn copy(&self, folder: &Path, unsaved: &[PathBuf]) -> anyhow::Result<PathBuf> {
        let is_changed = |home: &Path| {
            self.files.iter().any(|(name, text)| {
                let path = home.join(name);
                unsaved.contains(&path) || fs::read(path).is_ok_and(|it| it != text.as_bytes())
            })
        };
        let (mut home, mut number) = (self.home(folder), 1);
        while is_changed(&home) {
            number += 1;
            home.set_file_name(format!("{}-demo-{number}", self.name));
        }
        let copy = |&(name, text): &(&str, &str)| write_if_missing(&home.join(name), text);
        let copied = fs::create_dir_all(&home).and_then(|()| self.files.iter().try_for_each(copy));
        copied.with_context(|| format!("cannot copy the demo to {}", home.display()))?;
        Ok(home)
    }
}

fn own_file(wanted: &Path, folder: &Path) -> Option<PathBuf> {
    let path = folder.join(wanted);
    let inside = path.join(FILE_ENDING);
    [path, inside].into_iter().find(|file| file.is_file())
}

/// The demo file that `wanted` means from `folder`: a file, a folder that holds one, or a copy of
/// a built-in demo.
pub fn locate(wanted: &Path, folder: &Path) -> anyhow::Result<PathBuf> {
    if let Some(built_in) = BuiltIn::named(wanted, folder) {
        return Ok(built_in.copy(folder, &[])?.join(FILE_ENDING));
    }
    own_file(wanted, folder).with_context(|| {
        format!(
            "there is no demo {}; `warpdeck demo` lists the built-in ones",
            wanted.display()
        )
    })
}
