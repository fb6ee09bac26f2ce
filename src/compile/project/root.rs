//! Finding the Makefile or CMakeLists.txt that a path belongs to. Nothing here starts a process.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::bytes::Regex;

/// In the order that make tries them.
const MAKEFILES: [&str; 3] = ["GNUmakefile", "makefile", "Makefile"];
const CMAKE_LISTS: &str = "CMakeLists.txt";
/// How many folders above a file's own are searched.
const LEVELS: usize = 4;
const WRITABLE_BY_ALL: u32 = 0o002;

static PROJECT_CALL: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?im-u)^\W*project\s*\(").expect("a valid pattern"));

static COMPILING: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i-u)cc\b|cxx|\+\+|cuda|\.(cu|cpp|c|o)\b|include|\bmake\b")
        .expect("a valid pattern")
});

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// With the Makefile's name.
    Make(&'static str),
    Cmake,
}

/// A folder that has a build system.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Root {
    pub folder: PathBuf,
    pub(super) kind: Kind,
}

impl Root {
    /// Those that might build `path`, the nearest first.
    pub fn all_above(path: &Path) -> Vec<Self> {
        // Text that has never been saved is in nobody's Makefile.
        let Ok(metadata) = path.metadata() else {
            return Vec::new();
        };
        // On a shared machine, anyone may have left a Makefile in a folder further up.
        let is_trusted = |folder: &Path| {
            folder
                .metadata()
                .is_ok_and(|it| it.uid() == metadata.uid() && it.mode() & WRITABLE_BY_ALL == 0)
        };
        let mut roots = Vec::new();
        let folders = path.ancestors().skip(metadata.is_file().into());
        for (level, folder) in folders.take(LEVELS + 1).enumerate() {
            if level > 0 && !is_trusted(folder) {
                break;
            }
            roots.extend(Self::at(folder).filter(|root| level == 0 || root.may_compile()));
            if folder.join(".git").exists() {
                break;
            }
        }
        roots
    }

    fn at(folder: &Path) -> Option<Self> {
        let lists = folder.join(CMAKE_LISTS);
        // One with no `project` is a part of the one above it.
        let is_cmake = lists.is_file() && PROJECT_CALL.is_match(&fs::read(lists).ok()?);
        let is_generated = folder.join("CMakeFiles").is_dir();
        let makefile = MAKEFILES
            .into_iter()
            .find(|name| !is_generated && folder.join(name).is_file());
        Some(Self {
            folder: folder.to_owned(),
            kind: makefile
                .map(Kind::Make)
                .or(is_cmake.then_some(Kind::Cmake))?,
        })
    }

    /// A Makefile further up may be that of a report, and no business of ours.
    fn may_compile(&self) -> bool {
        self.kind == Kind::Cmake
            || fs::read(self.file()).is_ok_and(|text| COMPILING.is_match(&text))
    }

    /// Whether its text names `path`, or has a pattern for it. That is all there is to go by when
    /// it cannot be run.
    pub(super) fn names(&self, path: &Path) -> bool {
        let stem = regex::escape(&path.file_stem().unwrap_or_default().to_string_lossy());
        let ending = regex::escape(&path.extension().unwrap_or_default().to_string_lossy());
        let mut folders = path
            .ancestors()
            .skip(1)
            .take_while(|it| it.starts_with(&self.folder));
        let is_named_in = |folder: &Path| {
            let within = path.parent().and_then(|it| it.strip_prefix(folder).ok());
            let within = regex::escape(&within.unwrap_or(folder).to_string_lossy());
            let start = match within.as_str() {
                "" => r"(^|[\s:(\x22]|\./|[)}]/)".to_owned(),
                "src" => r"(src|[)}])/".to_owned(),
                other => format!("{other}/"),
            };
            let names = format!(
                r"(?m)^[^#\n]*(\b{stem}(\.o|\.{ending}|/|\s|:|\)|$)|{start}[*%]\.{ending}\b)"
            );
            let names = Regex::new(&names);
            let files = folder
                .read_dir()
                .into_iter()
                .flatten()
                .flatten()
                .map(|it| it.path());
            let mut texts = files
                .filter(|it| Self::is_build_file(it))
                .flat_map(fs::read);
            texts.any(|text| names.as_ref().is_ok_and(|names| names.is_match(&text)))
        };
        path == self.folder || folders.any(is_named_in)
    }

    pub(super) fn file(&self) -> PathBuf {
        self.folder.join(match self.kind {
            Kind::Make(name) => name,
            Kind::Cmake => CMAKE_LISTS,
        })
    }

    pub(super) fn is_build_file(path: &Path) -> bool {
        let extension = path.extension().unwrap_or_default();
        MAKEFILES.iter().any(|name| path.ends_with(name))
            || path.ends_with(CMAKE_LISTS)
            || ["mk", "cmake"].iter().any(|known| extension == *known)
    }
}
