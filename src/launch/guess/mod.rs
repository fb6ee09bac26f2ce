//! A launch for a kernel that has none, guessed from its source for the user to amend.

mod kernel;
mod parameters;
mod reach;
mod rows;
mod shape;

use std::path::{Path, PathBuf};

use super::headings::{Heading, Headings};
use super::{ENDING, LaunchFile, is_launch_file};
use crate::compile::{BuildRequest, Builder};
use kernel::Guesser;
pub use rows::{Draft, Row, RowKind};

/// How many of a folder's launch files are read.
const MOST_FILES: usize = 200;

/// How one kernel of a source is launched by itself.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum KernelLaunch {
    Saved(PathBuf),
    Guessed(Box<Draft>),
}

impl KernelLaunch {
    /// As [`Self::find`], for a source that is no part of any program.
    pub fn if_alone(builder: &Builder, request: &BuildRequest, line: usize) -> Option<Self> {
        let is_code = |path: &PathBuf| !is_launch_file(path) && !path.is_dir();
        let is_alone = request.sources.iter().all(is_code) && !builder.has_program(request);
        is_alone.then(|| Self::find(builder, request, line))?
    }

    /// For the kernel around `line` (from 0) of the request's source. Between kernels, it is the
    /// newest launch file of that source, or else the next kernel. None if it has no kernel.
    pub fn find(builder: &Builder, request: &BuildRequest, line: usize) -> Option<Self> {
        let source = request.sources.first()?;
        let text = super::file::text_of(source, &request.overlays, 4).ok()?;
        let own = Headings::of(&text);
        let around = own.kernels().find(|it| it.lines.contains(&line));
        let is_for_it = |file: &LaunchFile| {
            let name = file.kernel.split(['<', '(']).next().unwrap_or_default();
            around.is_none_or(|heading| {
                let mut all = own.named(name.trim()).into_iter();
                let names = |it: &Heading| {
                    file.arguments
                        .keys()
                        .all(|key| it.names().contains(&Some(key.into())))
                };
                // Of overloads, it is for the one whose parameters it names.
                all.clone().any(|it| it == heading) && (names(heading) || !all.any(names))
            })
        };
        let saved = saved_for(source, request).into_iter().filter(is_for_it);
        let age = |it: &LaunchFile| it.path.metadata().and_then(|it| it.modified()).ok();
        if let Some(file) = saved.max_by_key(|it| (it.ptx.is_none(), age(it))) {
            return Some(Self::Saved(file.path));
        }
        let next = own.kernels().find(|it| *it.lines.end() >= line);
        let heading = next.or(own.kernels().last())?;
        let (all, _) = super::build::read_headings(builder, request);
        let header = |name: &str| {
            super::file::text_of(&source.with_file_name(name), &request.overlays, 4).ok()
        };
        let mut draft = Draft::guess(source, &text, heading, &all, &header);
        let named = |number| match number {
            1 => source.with_file_name(format!("{}{ENDING}", heading.name)),
            _ => source.with_file_name(format!("{}-{number}{ENDING}", heading.name)),
        };
        draft.path = (1..1000)
            .map(named)
            .find(|it| it.symlink_metadata().is_err())?;
        Some(Self::Guessed(draft.into()))
    }
}

/// The launch files beside a source that are for it.
fn saved_for(source: &Path, request: &BuildRequest) -> Vec<LaunchFile> {
    let entries = source
        .parent()
        .into_iter()
        .flat_map(Path::read_dir)
        .flatten();
    let paths = entries
        .flatten()
        .map(|it| it.path())
        .filter(|it| is_launch_file(it));
    let files = paths.take(MOST_FILES).filter_map(|path| {
        // One with a mistake in it is still the kernel's, and the build says what is wrong.
        LaunchFile::read(&path, &request.overlays).ok().or_else(|| {
            let text = super::file::text_of(&path, &request.overlays, 1).ok()?;
            let is_key = |line: &&str| line.starts_with("source") || line.starts_with("kernel");
            let keys = Vec::from_iter(text.lines().filter(is_key).take(2)).join("\n");
            LaunchFile::parse(&path, &format!("version = 1\ngrid = 1\nblock = 1\n{keys}")).ok()
        })
    });
    files
        .filter(|it| it.source.as_deref() == Some(source))
        .collect()
}

impl Draft {
    /// `text` is that of `source`, and `all` has the headings of its headers too. `header` gives
    /// the text of one that it includes.
    pub fn guess(
        source: &Path,
        text: &str,
        heading: &Heading,
        all: &Headings,
        header: &dyn Fn(&str) -> Option<String>,
    ) -> Self {
        let twins = all
            .kernels()
            .filter(|it| it.path() == heading.path() && it.names() == heading.names());
        let is_ambiguous = twins
            .into_iter()
            .any(|it| it.parameters != heading.parameters);
        let types = Vec::from_iter(heading.parameters.iter().map(|it| it.type_name()));
        Self {
            path: source.with_file_name(format!("{}{ENDING}", heading.name)),
            source: source
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into(),
            kernel: heading.path(),
            signature: (is_ambiguous && heading.template.is_empty())
                .then(|| format!("({})", types.join(", "))),
            rows: Guesser::new(text, heading, all, header).rows(),
        }
    }
}
