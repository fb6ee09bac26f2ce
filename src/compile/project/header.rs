//! Checking a header through the sources that include it. Alone, its templates are never
//! instantiated, and what those sources declare before it is missing.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::symbols::Symbols;
use super::{Resolver, Root, loose};
use crate::compile::{
    Build, BuildRequest, Coverage, Diagnostic, Error, Outcome, Severity, is_source, torch,
};

/// How many includers one check compiles.
const MOST_CHECKED: usize = 12;
/// How many sources are read in the search for them, and how many entries are looked at.
const MOST_SOURCES: usize = 500;
const MOST_ENTRIES: usize = 10_000;
const DEPTH: usize = 5;

pub fn check(resolver: Resolver) -> Result<Build, Error> {
    if let Some(failed) = kernels_errors(resolver)? {
        return Ok(failed);
    }
    let includers = match may_be_included(resolver) {
        true => includers(resolver, &[]),
        false => Vec::new(),
    };
    let mut whole: Option<Build> = None;
    for source in includers.iter().take(MOST_CHECKED) {
        let request = &request_for(resolver, source);
        let path = source.as_path();
        let build = Resolver {
            request,
            path,
            ..resolver
        }
        .build_from_memory()?;
        let build = whole.into_iter().chain([build]).reduce(Build::followed_by);
        whole = build;
        // The errors are wanted soon, and the rest would mostly repeat them.
        if whole
            .as_ref()
            .is_some_and(|it| it.outcome == Outcome::Failed)
        {
            break;
        }
    }
    let coverage = match includers.len() {
        0 if !is_source(resolver.path) => Coverage::HeaderAlone,
        ..=MOST_CHECKED => Coverage::Whole,
        all => Coverage::SomeIncluders {
            checked: MOST_CHECKED,
            all,
        },
    };
    let build = whole.map_or_else(|| resolver.build_from_memory(), Ok)?;
    Ok(Build { coverage, ..build })
}

/// A mistake in an extension's kernels is found in a second, and not after PyTorch's headers.
fn kernels_errors(resolver: Resolver) -> Result<Option<Build>, Error> {
    let (path, mut request) = (resolver.path, resolver.request.clone());
    let sources = resolver.builder.read_sources(&request).ok();
    let file = sources.as_ref().and_then(|it| it.named().first());
    let text = file.map(|it| String::from_utf8_lossy(&it.bytes));
    let Some(kernels) = text.as_ref().and_then(|it| torch::kernels_alone(it, "")) else {
        return Ok(None);
    };
    request.overlays.insert(path.to_owned(), kernels.into());
    let request = &request;
    let mut build = Resolver {
        request,
        ..resolver
    }
    .build_from_memory()?;
    // A macro or a function that is undefined here may be PyTorch's.
    let is_sure = |row: &Diagnostic| {
        let name = row.message.split('"').nth(1).unwrap_or_default();
        let text = text.as_deref().unwrap_or_default();
        let may_be_torchs = text.contains(&format!("{name}(")) || name.contains(char::is_uppercase);
        let is_doubtful = row.message.contains("undefined") && may_be_torchs
            || row.message.contains("has no member");
        row.file.as_deref() == Some(path) && !is_doubtful
    };
    let are_all_sure = build.errors().all(is_sure);
    build
        .diagnostics
        .retain(|row| row.severity == Severity::Error);
    Ok((build.outcome == Outcome::Failed && are_all_sure).then_some(build))
}

/// A source with no `main` may be included as a header is.
fn may_be_included(resolver: Resolver) -> bool {
    let mut symbols = Symbols::default();
    let sources = resolver.builder.read_sources(resolver.request);
    let files = sources.iter().flat_map(|it| it.named());
    files.for_each(|file| symbols.read(&file.bytes));
    sources.is_ok() && resolver.request.sources.len() == 1 && !symbols.has_main()
}

fn request_for(resolver: Resolver, source: &Path) -> BuildRequest {
    BuildRequest {
        sources: vec![source.to_owned()],
        ..resolver.request.clone()
    }
}

/// The nearest first. `more` are looked at besides the project's sources and the unsaved ones.
pub fn includers(resolver: Resolver, more: &[PathBuf]) -> Vec<PathBuf> {
    let (header, request) = (resolver.path, resolver.request);
    let units = resolver.remembered_units();
    let roots = Root::all_above(header);
    let mut folders = vec![loose::top_folder(header)];
    folders.extend(roots.iter().map(|root| root.folder.as_path()));
    folders.extend(
        header
            .starts_with(&request.folder)
            .then_some(&*request.folder),
    );
    let mut sources: BTreeSet<PathBuf> = folders.into_iter().flat_map(sources_under).collect();
    sources.extend(units.iter().map(|unit| unit.source.clone()));
    sources.extend(more.iter().chain(request.overlays.keys()).cloned());
    sources.retain(|source| is_source(source) && source != header);

    let mut sources = Vec::from_iter(sources);
    sources.sort_by_cached_key(|source| {
        let shared = source
            .iter()
            .zip(header)
            .take_while(|(a, b)| a == b)
            .count();
        (std::cmp::Reverse(shared), source.iter().count())
    });
    sources.truncate(MOST_SOURCES);
    let with_files = |source: PathBuf| {
        let request = match units.iter().find(|it| it.source == source) {
            Some(unit) => unit.request(request),
            None => {
                let mut request = request_for(resolver, &source);
                request.flags.extend(loose::usual_include_flags(&source));
                request
            }
        };
        let files = resolver.builder.read_sources(&request).ok()?.files;
        let files: Vec<PathBuf> = files.into_iter().skip(1).map(|file| file.path).collect();
        files
            .iter()
            .any(|file| file == header)
            .then_some((source, files))
    };
    let (mut sources, included): (Vec<_>, Vec<_>) =
        sources.into_iter().filter_map(with_files).unzip();
    // One that is itself included is checked where that is.
    sources.retain(|source| !included.iter().any(|files| files.contains(source)));
    sources
}

fn sources_under(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let walk = ignore::WalkBuilder::new(folder)
        .max_depth(Some(DEPTH))
        .build();
    let paths = walk
        .flatten()
        .take(MOST_ENTRIES)
        .map(ignore::DirEntry::into_path);
    paths.filter(|path| is_source(path) && !path.iter().any(|part| part == "CMakeFiles"))
}
