//! The text that a log speaks of.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::compile::paths::tidy;
use crate::words::with_line_feeds;

pub struct Texts {
    folder: PathBuf,
    /// The user's files, sources first.
    own: Vec<PathBuf>,
    /// The first two bytes of each, which tell UTF-16.
    starts: Vec<[u8; 2]>,
    lines: HashMap<PathBuf, Vec<String>>,
}

fn split(bytes: &[u8]) -> Vec<String> {
    with_line_feeds(&String::from_utf8_lossy(bytes))
        .lines()
        .map(str::to_owned)
        .collect()
}

impl Texts {
    /// `own` is the user's files as they were compiled. Others are read when needed.
    pub fn new<'a>(folder: &Path, own: impl Iterator<Item = (&'a Path, &'a [u8])>) -> Self {
        let files = Vec::from_iter(own);
        let starts = files
            .iter()
            .map(|(_, bytes)| bytes.first_chunk().copied().unwrap_or_default());
        let (own, lines) = files
            .iter()
            .copied()
            .map(|(path, bytes)| (path.to_owned(), (path.to_owned(), split(bytes))))
            .unzip();
        Self {
            folder: folder.to_owned(),
            own,
            starts: starts.collect(),
            lines,
        }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The file that a tool means by `name`. A command may have changed folder without a word.
    pub fn resolve(&self, name: &str, folder: &Path) -> PathBuf {
        let path = tidy(&folder.join(name));
        let own = self.own.iter().find(|own| own.ends_with(name));
        match own {
            Some(own) if !self.is_own(&path) && !path.exists() => own.clone(),
            _ => path,
        }
    }

    pub fn is_own(&self, path: &Path) -> bool {
        self.own.iter().any(|own| own == path)
    }

    pub fn starts(&self) -> impl Iterator<Item = (&Path, [u8; 2])> {
        (self.own.iter().map(PathBuf::as_path)).zip(self.starts.iter().copied())
    }

    pub fn own_texts(&self) -> impl Iterator<Item = (&Path, String)> {
        (self.own.iter()).map(|path| (path.as_path(), self.lines[path].join("\n")))
    }

    /// Every line of the user's files, with its file and its number.
    pub fn own_lines(&self) -> impl Iterator<Item = (&Path, u32, &str)> {
        self.own.iter().flat_map(|path| {
            (1..)
                .zip(&self.lines[path])
                .map(|(number, line)| (path.as_path(), number, line.as_str()))
        })
    }

    pub fn lines(&mut self, path: &Path) -> &[String] {
        // `#line` can name anything, and reading a pipe or a device would never end.
        let read = || path.is_file().then(|| std::fs::read(path).ok()).flatten();
        self.lines
            .entry(path.to_owned())
            .or_insert_with(|| split(&read().unwrap_or_default()))
    }
}
