//! Every use of a name, in closed files too. clangd keeps no index of the project, so the files
//! that hold the word are found first, and shown to it one at a time.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use lsp_types as lsp;
use lsp_types::request::{References, Rename};
use nix::unistd::{AccessFlags, access};
use regex::Regex;
use ropey::Rope;

use super::server::Server;
use super::{Failure, Query, Renaming, Replacement, Use, convert};
use crate::compile::Root;
use crate::text::storage::{self, LoadError};
use crate::text::{Language, Position};

/// Each takes clangd about a second.
const MOST_FILES: usize = 200;

/// Clang names what is inside a function by its file and its offset there.
static LOCAL: LazyLock<Regex> = LazyLock::new(|| pattern(r"^c:[^@]+@\d+@[FS]"));
/// A word, in its own group, or a stretch whose words are not names.
static WORD: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"//.*|/\*(?s:.*?)\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'|#\s*(?:include|pragma|error).*|(\w+)"#,
    )
});

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is fixed")
}

/// Where `word` stands in the code.
fn mentions(word: &str, text: &Rope) -> Vec<Position> {
    let whole = text.to_string();
    if !whole.contains(word) {
        return Vec::new();
    }
    let words = WORD.captures_iter(&whole).filter_map(|found| found.get(1));
    let position = |found: regex::Match| {
        let line = text.byte_to_line(found.start());
        Position::new(
            line,
            text.byte_to_char(found.start()) - text.line_to_char(line),
        )
    };
    words
        .filter(|it| it.as_str() == word)
        .map(position)
        .collect()
}

/// What clangd has been shown for one name.
pub(super) struct Search<'a> {
    query: &'a Query,
    file: &'a Path,
    closed: BTreeMap<PathBuf, Rope>,
    /// Where the word stands in code that clangd cannot read, such as a macro or an `#if` left out.
    unresolved: Vec<(PathBuf, Position)>,
}

impl<'a> Search<'a> {
    pub(super) fn run(
        server: &mut Server,
        query: &'a Query,
        file: &'a Path,
    ) -> Result<Self, Failure> {
        let mut search = Self {
            query,
            file,
            closed: BTreeMap::new(),
            unresolved: Vec::new(),
        };
        let symbols = server.symbols(file, query.at)?;
        let mut names = symbols.iter().filter_map(|symbol| symbol.usr.as_ref());
        if names.all(|usr| LOCAL.is_match(usr)) {
            return Ok(search);
        }
        search.closed = closed_files_with_word(query, file)?;
        forget_changed(server, &search.closed)?;
        for (path, snapshot) in &query.files {
            search
                .unresolved
                .extend(index(server, path, &snapshot.text, &query.word)?);
        }
        for (path, text) in &search.closed {
            server.open(path, text);
            search
                .unresolved
                .extend(index(server, path, text, &query.word)?);
            server.close(path);
        }
        Ok(search)
    }

    pub(super) fn uses(mut self, server: &mut Server) -> Result<Vec<Use>, Failure> {
        let found = server
            .connection
            .request::<References>(lsp::ReferenceParams {
                text_document_position: convert::place(self.file, self.query.at),
                context: lsp::ReferenceContext {
                    include_declaration: true,
                },
                work_done_progress_params: Default::default(),
                partial_result_params: Default::default(),
            })?;
        let place = |it: lsp::Location| (convert::path(&it.uri), convert::position(it.range.start));
        let mut places: Vec<_> = found.into_iter().flatten().map(place).collect();
        if self.drop_other_programs(places.iter().map(|(path, _)| path)) {
            places.retain(|(path, _)| path == self.file);
        }
        let describe = |(path, at): (PathBuf, Position)| {
            let line = self.text_of(&path).and_then(|text| text.get_line(at.line));
            let line = line
                .map(|it| it.to_string().trim().to_owned())
                .unwrap_or_default();
            Use { path, at, line }
        };
        Ok(places.into_iter().map(describe).collect())
    }

    pub(super) fn rename(mut self, server: &mut Server, name: &str) -> Result<Renaming, Failure> {
        let edit = server.connection.request::<Rename>(lsp::RenameParams {
            text_document_position: convert::place(self.file, self.query.at),
            new_name: name.to_owned(),
            work_done_progress_params: Default::default(),
        })?;
        let replacement = |edit: lsp::TextEdit| {
            let lsp::Range { start, end } = edit.range;
            (
                convert::position(start)..convert::position(end),
                edit.new_text,
            )
        };
        let changes = edit.and_then(|edit| edit.changes).into_iter().flatten();
        let mut edits: BTreeMap<PathBuf, Vec<Replacement>> = changes
            .map(|(uri, edits)| {
                (
                    convert::path(&uri),
                    edits.into_iter().map(replacement).collect(),
                )
            })
            .collect();
        if self.drop_other_programs(edits.keys()) {
            edits.retain(|path, _| path == self.file);
        }
        let mut unresolved = std::mem::take(&mut self.unresolved);
        unresolved.retain(|(path, at)| {
            let mut replaced = edits.get(path).into_iter().flatten();
            !replaced.any(|(range, _)| range.start == *at)
        });
        let mut files = BTreeMap::new();
        for (path, replacements) in edits {
            let refusal =
                |why| Failure::Incomplete(format!("the name is also in {}, {why}", path.display()));
            let text = self
                .text_of(&path)
                .ok_or_else(|| refusal("which is outside the project. Open it first"))?;
            if self.closed.contains_key(&path) && !is_writable(&path) {
                return Err(refusal("which is read-only"));
            }
            files.insert(path, (text.clone(), replacements));
        }
        Ok(Renaming { files, unresolved })
    }

    /// If each file with a use has its own `main`, they are programs that only share a word.
    fn drop_other_programs<'p>(&mut self, mut files: impl Iterator<Item = &'p PathBuf>) -> bool {
        let is_program = |search: &Self, path: &Path| {
            search
                .text_of(path)
                .is_some_and(|text| !mentions("main", text).is_empty())
        };
        let are_apart = files.all(|path| is_program(self, path));
        if are_apart {
            let mut unresolved = std::mem::take(&mut self.unresolved);
            unresolved.retain(|(path, _)| path == self.file || !is_program(self, path));
            self.unresolved = unresolved;
        }
        are_apart
    }

    fn text_of(&self, path: &Path) -> Option<&Rope> {
        self.query.text_of(path).or(self.closed.get(path))
    }
}

fn is_writable(path: &Path) -> bool {
    access(path, AccessFlags::W_OK).is_ok()
        && path.metadata().is_ok_and(|it| !it.permissions().readonly())
}

/// Waits until an open file is in the index, and says where clangd cannot tell what `word` is.
fn index(
    server: &mut Server,
    path: &Path,
    text: &Rope,
    word: &str,
) -> Result<Vec<(PathBuf, Position)>, Failure> {
    server.wait_for_index(path)?;
    let mut unresolved = Vec::new();
    for at in mentions(word, text) {
        if server.symbols(path, at)?.is_empty() {
            unresolved.push((path.to_owned(), at));
        }
    }
    Ok(unresolved)
}

/// Empties what the index holds of files that have changed or gone since clangd saw them.
fn forget_changed(
    server: &mut Server,
    to_be_shown: &BTreeMap<PathBuf, Rope>,
) -> Result<(), Failure> {
    for (path, then) in std::mem::take(&mut server.closed) {
        if to_be_shown.contains_key(&path)
            || storage::load(&path, None).is_ok_and(|now| then == now.text)
        {
            server.closed.insert(path, then);
        } else {
            server.open(&path, &Rope::new());
            server.wait_for_index(&path)?;
            server.close(&path);
            server.closed.remove(&path);
        }
    }
    Ok(())
}

/// From the open folder, the file's own, and those of the build systems above it.
fn closed_files_with_word(query: &Query, file: &Path) -> Result<BTreeMap<PathBuf, Rope>, Failure> {
    let roots = Root::all_above(file).into_iter().map(|root| root.folder);
    let own = [
        Some(query.folder.clone()),
        file.parent().map(Path::to_owned),
    ];
    let mut folders: Vec<PathBuf> = roots.chain(own.into_iter().flatten()).collect();
    folders.sort();
    folders.dedup_by(|inner, outer| inner.starts_with(outer));
    let mut paths = BTreeSet::new();
    for folder in folders {
        let listing = storage::list_files(&folder, None);
        if listing.is_cut_short {
            return Err(Failure::Incomplete(format!(
                "{} has too many files to search",
                folder.display()
            )));
        }
        let code = listing
            .files
            .into_iter()
            .filter(|it| Language::of(Some(it)) == Language::Cuda);
        paths.extend(code.map(|it| storage::real_path(&folder.join(it))));
    }
    let mut found = BTreeMap::new();
    for path in paths
        .into_iter()
        .filter(|path| query.text_of(path).is_none())
    {
        let text = match storage::load(&path, None) {
            Ok(loaded) if loaded.text.contains(&query.word) => Rope::from(loaded.text),
            Ok(_) | Err(LoadError::Missing | LoadError::Binary) => continue,
            Err(error) => {
                return Err(Failure::Incomplete(format!(
                    "{} cannot be searched: {error}",
                    path.display()
                )));
            }
        };
        if !mentions(&query.word, &text).is_empty() {
            found.insert(path, text);
        }
        if found.len() > MOST_FILES {
            return Err(Failure::Incomplete(format!(
                "the word is in more than {MOST_FILES} closed files"
            )));
        }
    }
    Ok(found)
}
