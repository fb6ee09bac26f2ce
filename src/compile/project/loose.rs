//! Files with no build system. A program is a source with a `main`, and those beside it that
//! define what it declares.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::symbols::Symbols;
use super::{Resolver, Root};
use crate::compile::{Build, BuildRequest, Error, Target, is_source};

/// How many sources of one folder are read.
const MOST_SOURCES: usize = 500;
const SOURCE_FOLDERS: [&str; 2] = ["src", "lib"];
const HEADER_FOLDERS: [&str; 2] = ["include", "inc"];

/// A source and all that it includes.
struct Part {
    source: PathBuf,
    files: Vec<PathBuf>,
    symbols: Symbols,
}

impl Part {
    fn read(resolver: Resolver, request: &BuildRequest, source: &Path) -> Result<Self, Error> {
        let request = BuildRequest {
            sources: vec![source.to_owned()],
            ..request.clone()
        };
        let files = resolver.builder.read_sources(&request)?.files;
        let mut symbols = Symbols::default();
        files.iter().for_each(|file| symbols.read(&file.bytes));
        Ok(Self {
            source: source.to_owned(),
            files: files.into_iter().map(|file| file.path).collect(),
            symbols,
        })
    }

    fn is_self_contained(&self) -> bool {
        self.files.len() == 1 && self.symbols.declared.is_subset(&self.symbols.defined)
    }

    /// Whether `self` is to `header` as `util.cpp` is to `util.h`.
    fn implements(&self, header: &Path) -> bool {
        !is_source(header)
            && self.source.file_stem() == header.file_stem()
            && self.files.iter().any(|file| file == header)
    }
}

pub fn build(resolver: Resolver) -> Result<Build, Error> {
    if resolver.request.sources.len() > 1 {
        return resolver
            .builder
            .build_sources(resolver.request, resolver.cancel);
    }
    resolver
        .builder
        .build_sources(&resolve(resolver)?, resolver.cancel)
}

/// Until its build system has run, a project's headers are looked for in the usual places.
pub fn guess_within(resolver: Resolver, root: &Root) -> Result<Build, Error> {
    let mut request = resolver.request.clone();
    request.flags.extend(guessed_include_flags(root));
    let mut build = build(Resolver {
        request: &request,
        ..resolver
    })?;
    for row in &mut build.diagnostics {
        if row.message.ends_with("No such file or directory") {
            let advice =
                "The project's own flags are not known before its first build. Build it once.";
            row.explanation = Some(advice.into());
        }
    }
    Ok(build)
}

fn guessed_include_flags(root: &Root) -> Vec<String> {
    let folders = HEADER_FOLDERS.into_iter().chain(["src", "common", "."]);
    include_flags(&root.folder, folders)
}

/// Those that a check of `source` has, where no build system has given any.
pub fn usual_include_flags(source: &Path) -> Vec<String> {
    let roots = Root::all_above(source);
    let guessed = roots.first().map(guessed_include_flags).unwrap_or_default();
    [guessed, include_flags(top_folder(source), HEADER_FOLDERS)].concat()
}

fn include_flags<'a>(folder: &Path, names: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    let folders = names.into_iter().map(|name| folder.join(name));
    // nvcc would cut these at a comma, or have its shell read them.
    let is_plain = |text: &String| !text.contains([',', '$', '`', '"', '\\', '\n']);
    let flags = folders
        .filter(|it| it.is_dir())
        .map(|it| format!("-I{}", it.display()));
    flags.filter(is_plain).collect()
}

/// The request that names every source of the program.
pub fn resolve(resolver: Resolver) -> Result<BuildRequest, Error> {
    let folder = top_folder(resolver.path);
    let mut request = resolver.request.clone();
    request.flags.extend(include_flags(folder, HEADER_FOLDERS));
    let named = (!resolver.path.is_dir()).then(|| Part::read(resolver, &request, resolver.path));
    let named = named.transpose()?;
    let is_check = matches!(request.target, Target::Check(_));
    let is_enough = |it: &Part| it.symbols.has_main() && (is_check || it.is_self_contained());
    if matches!(request.target, Target::Assembly(_)) || named.as_ref().is_some_and(is_enough) {
        return Ok(request);
    }

    let parts = parts_near(resolver, &request, folder, named);
    let is_wanted = |program: &Vec<&Part>| {
        let has_path = |part: &&Part| {
            part.files
                .iter()
                .any(|file| file.starts_with(resolver.path))
        };
        program.iter().any(has_path)
    };
    let mut mains: Vec<&Part> = parts.iter().filter(|it| it.symbols.has_main()).collect();
    if mains.iter().any(|main| main.source == resolver.path) {
        mains.retain(|main| main.source == resolver.path);
    }
    let programs = mains.into_iter().map(|main| program(main, &parts));
    let name = |program: Vec<_>| (name_of(program[0], folder), program);
    let Some(program) = resolver.choose(programs.filter(is_wanted).map(name).collect())? else {
        return match resolver.path.is_dir() {
            true => Err(Error::NoProgram(resolver.path.to_owned())),
            false => Ok(request),
        };
    };
    let is_compiled =
        |part: &&&Part| !is_check || part.files.iter().any(|it| it.starts_with(resolver.path));
    let sources = program
        .iter()
        .filter(is_compiled)
        .map(|part| part.source.clone());
    request.sources = sources
        .take(if is_check { 1 } else { usize::MAX })
        .collect();
    if calls_device_code_across_files(&program) {
        request.flags.push("-rdc=true".into());
    }
    Ok(request)
}

/// The folder of the path or, for a file in `src` or `include`, the one above.
pub fn top_folder(path: &Path) -> &Path {
    let folder = path.parent().filter(|_| !path.is_dir()).unwrap_or(path);
    let is_inner = |name: &&str| folder != path && folder.ends_with(name);
    let is_inner = SOURCE_FOLDERS.iter().chain(&HEADER_FOLDERS).any(is_inner);
    folder.parent().filter(|_| is_inner).unwrap_or(folder)
}

fn name_of(main: &Part, folder: &Path) -> String {
    let name = main.source.strip_prefix(folder).unwrap_or(&main.source);
    name.to_string_lossy().into_owned()
}

fn parts_near(
    resolver: Resolver,
    request: &BuildRequest,
    folder: &Path,
    named: Option<Part>,
) -> Vec<Part> {
    let mut folders = BTreeSet::from([folder.to_owned()]);
    folders.extend(SOURCE_FOLDERS.map(|name| folder.join(name)));
    let included = named.iter().flat_map(|part| &part.files);
    folders.extend(included.filter_map(|file| Some(file.parent()?.to_owned())));
    let mut sources = BTreeSet::new();
    for folder in &folders {
        let entries = folder.read_dir().into_iter().flatten().flatten();
        let paths = entries.map(|entry| entry.path());
        sources.extend(
            paths
                .filter(|path| is_visible_source(path))
                .take(MOST_SOURCES),
        );
    }
    // One that the flags name is in the build already.
    let in_flags =
        (resolver.builder).flag_inputs(&resolver.builder.users_flags(request), &request.folder);
    sources.retain(|source| source != resolver.path && !in_flags.contains(source));
    let others = sources
        .iter()
        .filter_map(|source| Part::read(resolver, request, source).ok());
    named
        .into_iter()
        .filter(|it| is_source(&it.source))
        .chain(others)
        .collect()
}

/// Editors and macOS leave hidden copies beside a file.
fn is_visible_source(path: &Path) -> bool {
    is_source(path)
        && !path
            .file_name()
            .unwrap_or_default()
            .as_encoded_bytes()
            .starts_with(b".")
}

/// `main`, then the parts that it needs, and those that they need.
fn program<'a>(main: &'a Part, parts: &'a [Part]) -> Vec<&'a Part> {
    let mut program = vec![main];
    loop {
        let is_defined = |name: &String| program.iter().any(|it| it.symbols.defined.contains(name));
        let declared = program.iter().flat_map(|part| &part.symbols.declared);
        let lacking: Vec<&String> = declared.filter(|name| !is_defined(name)).collect();
        let files: Vec<&PathBuf> = program.iter().flat_map(|part| &part.files).collect();
        let is_needed = |part: &&Part| {
            !part.symbols.has_main()
                && !files.contains(&&part.source)
                && (lacking
                    .iter()
                    .any(|name| part.symbols.defined.contains(*name))
                    || files.iter().any(|header| part.implements(header)))
        };
        let needed: Vec<&Part> = parts.iter().filter(is_needed).collect();
        if needed.is_empty() {
            return program;
        }
        let is_included =
            |part: &Part| needed.iter().any(|it| it.files[1..].contains(&part.source));
        let outermost: Vec<_> = needed
            .iter()
            .copied()
            .filter(|it| !is_included(it))
            .collect();
        program.extend(if outermost.is_empty() {
            needed
        } else {
            outermost
        });
    }
}

fn calls_device_code_across_files(program: &[&Part]) -> bool {
    let is_defined = |name: &String| program.iter().any(|it| it.symbols.defined.contains(name));
    program.iter().any(
        |Part {
             source, symbols, ..
         }| {
            let mut elsewhere = symbols.on_device.difference(&symbols.defined);
            (source.extension()).is_some_and(|it| it.eq_ignore_ascii_case("cu"))
                && elsewhere.any(is_defined)
        },
    )
}
