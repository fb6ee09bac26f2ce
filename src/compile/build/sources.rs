//! The user's files in a build: the sources, and the headers that their `#include` lines reach.

use std::collections::HashMap;
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::{BuildRequest, Overlays};
use crate::compile::Error;
use crate::compile::paths::{identity, tidy};
use crate::cxx::{has_nested_launch, included_names};
use std::sync::Arc;

const LIMIT_MB: u64 = 64;
const BOM: &[u8] = b"\xEF\xBB\xBF";

/// Whether nvcc compiles a file of this name by itself, as it does not a header.
pub fn is_source(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    ["cu", "cpp", "cc", "cxx", "c"]
        .iter()
        .any(|known| extension == *known)
        || has_capital_ending(path)
}

/// Such as `.CU`, which nvcc takes only by way of a copy.
pub(super) fn has_capital_ending(path: &Path) -> bool {
    (path.extension()).is_some_and(|it| it != "cu" && it.eq_ignore_ascii_case("cu"))
}

pub struct SourceFile {
    pub path: PathBuf,
    /// Without a byte order mark.
    pub bytes: Arc<[u8]>,
    pub unsaved: bool,
    pub includes: Vec<Include>,
}

pub struct Include {
    pub name: String,
    /// Where the name and its quotes are in the including file.
    pub span: Range<usize>,
    /// Its place in [`Sources::files`], unless it is the system's or the toolkit's.
    pub file: Option<usize>,
}

pub struct Sources {
    /// The request's sources come first.
    pub files: Vec<SourceFile>,
    source_count: usize,
}

impl Sources {
    pub fn read(request: &BuildRequest, include_folders: &[PathBuf]) -> Result<Self, Error> {
        let mut reader = Reader {
            overlays: request
                .overlays
                .iter()
                .map(|(path, text)| (identity(path), text.clone()))
                .collect(),
            include_folders,
            files: Vec::new(),
            places: HashMap::new(),
        };
        for source in &request.sources {
            reader.add(source)?;
        }
        let source_count = reader.files.len();
        let mut next = 0;
        while next < reader.files.len() {
            reader.files[next].includes = reader.follow_includes(next)?;
            next += 1;
        }
        Ok(Self {
            files: reader.files,
            source_count,
        })
    }

    /// The files that are named to nvcc.
    pub fn named(&self) -> &[SourceFile] {
        &self.files[..self.source_count]
    }

    /// The names of the included headers that are not the user's.
    pub fn outside_headers(&self) -> impl Iterator<Item = &str> {
        let includes = self.files.iter().flat_map(|file| &file.includes);
        includes
            .filter(|include| include.file.is_none())
            .map(|include| include.name.as_str())
    }

    /// The flag that a kernel needs to launch another, unless `flags` have decided that.
    pub fn lacking_rdc(&self, flags: &[String]) -> Option<String> {
        let decides = |flag: &String| flag.starts_with("-rdc") || flag.starts_with("--relocatable");
        let mut files = self.files.iter();
        (!flags.iter().any(decides) && files.any(|it| has_nested_launch(&it.bytes)))
            .then(|| "-rdc=true".into())
    }

    /// Whether the saved files still hold what was read from them.
    pub fn unchanged_on_disk(&self) -> bool {
        let unchanged = |file: &SourceFile| {
            fs::read(&file.path).is_ok_and(|bytes| without_bom(&bytes) == &*file.bytes)
        };
        self.files
            .iter()
            .filter(|file| !file.unsaved)
            .all(unchanged)
    }
}

struct Reader<'a> {
    overlays: Overlays,
    include_folders: &'a [PathBuf],
    files: Vec<SourceFile>,
    places: HashMap<PathBuf, usize>,
}

impl Reader<'_> {
    fn add(&mut self, path: &Path) -> Result<usize, Error> {
        let identity = identity(path);
        if let Some(&place) = self.places.get(&identity) {
            return Ok(place);
        }
        let (bytes, unsaved) = match self.overlays.get(&identity) {
            Some(text) if !text.starts_with('\u{feff}') => (Arc::clone(text).into(), true),
            Some(text) => (without_bom(text.as_bytes()).into(), true),
            None => (without_bom(&read(path)?).into(), false),
        };
        self.places.insert(identity, self.files.len());
        self.files.push(SourceFile {
            path: tidy(path),
            bytes,
            unsaved,
            includes: Vec::new(),
        });
        Ok(self.files.len() - 1)
    }

    fn follow_includes(&mut self, place: usize) -> Result<Vec<Include>, Error> {
        let SourceFile { path, bytes, .. } = &self.files[place];
        let found: Vec<_> = included_names(bytes)
            .map(|span| {
                let name =
                    String::from_utf8_lossy(&bytes[span.start + 1..span.end - 1]).into_owned();
                let beside = path.parent().filter(|_| bytes[span.start] == b'"');
                (self.resolve(&name, beside), name, span)
            })
            .collect();
        found
            .into_iter()
            .map(|(path, name, span)| {
                Ok(Include {
                    name,
                    span,
                    file: path.map(|path| self.add(&path)).transpose()?,
                })
            })
            .collect()
    }

    fn resolve(&self, name: &str, beside: Option<&Path>) -> Option<PathBuf> {
        let folders = beside
            .into_iter()
            .chain(self.include_folders.iter().map(PathBuf::as_path));
        let exists = |path: &PathBuf| path.is_file() || self.overlays.contains_key(&identity(path));
        folders.map(|folder| folder.join(name)).find(exists)
    }
}

fn read(path: &Path) -> Result<Vec<u8>, Error> {
    let metadata = fs::metadata(path).map_err(Error::io("read", path))?;
    if !metadata.is_file() {
        return Err(Error::NotSource(path.to_owned()));
    }
    if metadata.len() > LIMIT_MB * 1_000_000 {
        return Err(Error::TooLarge {
            path: path.to_owned(),
            limit_mb: LIMIT_MB,
        });
    }
    fs::read(path).map_err(Error::io("read", path))
}

fn without_bom(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix(BOM).unwrap_or(bytes)
}
