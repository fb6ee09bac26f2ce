//! Whether a file is a part of any program, as far as is known without a build.

use std::path::PathBuf;

use super::recipe::{Product, Recipe};
use super::symbols::Symbols;
use super::{Resolver, Root, header, loose};
use crate::compile::{BuildRequest, Error, is_source};

/// How many entries of a project are looked at for a `main`.
const MOST_ENTRIES: usize = 2000;

/// A build system that has not run yet may link a source to any `main` under it.
pub fn has_program(resolver: Resolver) -> bool {
    let request_for = |source: &PathBuf| BuildRequest {
        sources: vec![source.clone()],
        ..resolver.request.clone()
    };
    let has_main = |source: &PathBuf| {
        let sources = resolver.builder.read_sources(&request_for(source));
        let mut symbols = Symbols::default();
        (sources.iter().flat_map(|it| &it.files)).for_each(|file| symbols.read(&file.bytes));
        symbols.has_main()
    };
    let is_linked = |source: &PathBuf| {
        let (request, path) = (&request_for(source), source.as_path());
        match loose::resolve(Resolver {
            request,
            path,
            ..resolver
        }) {
            Ok(whole) => whole.sources.iter().any(has_main),
            Err(error) => matches!(error, Error::WhichProgram(_)),
        }
    };
    let has_any_main = |root: &Root| {
        let entries = ignore::Walk::new(&root.folder).flatten().take(MOST_ENTRIES);
        let mut paths = entries.map(ignore::DirEntry::into_path);
        paths.any(|it| is_source(&it) && !it.iter().any(|it| it == "CMakeFiles") && has_main(&it))
    };
    let is_in_project = |root: &Root| {
        let recipe = Recipe::remembered(&resolver.builder.folders, root);
        match &resolver.owners(&recipe)[..] {
            [] => is_source(resolver.path) && has_any_main(root),
            owners => owners.iter().any(|it| it.product == Product::Program),
        }
    };
    let (path, roots) = (resolver.path.to_owned(), Root::all_above(resolver.path));
    let is_used = |source: &PathBuf| is_linked(source) || roots.iter().any(has_any_main);
    has_main(&path)
        || is_linked(&path)
        || roots.iter().any(is_in_project)
        || header::includers(resolver, &[]).iter().any(is_used)
}
