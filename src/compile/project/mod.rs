//! From a file or a folder to its program: by make, by CMake, or from the loose files around it.

mod cmake;
mod header;
mod inputs;
mod learn;
mod loose;
mod mains;
mod make;
mod own_build;
mod recipe;
mod replay;
mod root;
mod rules;
mod sandbox;
mod step;
mod symbols;
mod system;
mod watch;

use std::path::{Path, PathBuf};
use std::time::Instant;

use recipe::{Product, Program, Recipe, Unit};
use root::Kind;
pub use root::Root;
use system::System;
pub use watch::FileWatch;

use super::{
    Build, BuildRequest, Builder, Component, Diagnostic, Error, Outcome, Severity, Target,
};
use crate::host::{Cancel, Priority};
use crate::text::Language;

/// One request on its way to a build.
#[derive(Clone, Copy)]
struct Resolver<'a> {
    builder: &'a Builder,
    request: &'a BuildRequest,
    cancel: &'a Cancel,
    /// The file or the folder that was named, or the first of several.
    path: &'a Path,
}

/// What a build system was found to make.
#[derive(Default)]
struct Reading {
    recipe: Recipe,
    /// How it ended, if it did not get to its end.
    failure: Option<Build>,
}

enum Answer {
    Built(Build),
    /// It failed before it showed whether it builds the path.
    Broken(Build),
    /// It goes into no program here, but may in a project further up.
    InLibrary,
    NotItsFile,
}

impl Builder {
    /// Code that does not compile is a [`Build`] too, whose outcome says so.
    pub fn build(&self, request: &BuildRequest, cancel: &Cancel) -> Result<Build, Error> {
        let started = Instant::now();
        self.require_fitting_toolkit(request.target)?;
        let mut build = self.build_making_room(request, cancel)?;
        let mut builder = self.clone();
        if let Some((other, note)) = self.with_fitting_host(&build) {
            builder = other;
            build = builder.build_making_room(request, cancel)?;
            build.diagnostics.push(note);
        }
        if build.outcome == Outcome::Failed {
            for (target, note) in
                (request.target).with_newer_features(&build.log, self.has_pascal())
            {
                let mut request = request.clone();
                request.target = target;
                let mut newer = builder.build_making_room(&request, cancel)?;
                if newer.errors().count() < build.errors().count() {
                    newer.diagnostics.push(note);
                    build = newer;
                }
                if build.outcome != Outcome::Failed {
                    break;
                }
            }
        }
        let source = request.sources.first().map(PathBuf::as_path);
        let beside = source.and_then(|it| if it.is_dir() { Some(it) } else { it.parent() });
        build.folder = build.project.clone().or(beside.map(Path::to_owned));
        build.elapsed = started.elapsed();
        Ok(build)
    }

    fn build_making_room(&self, request: &BuildRequest, cancel: &Cancel) -> Result<Build, Error> {
        let forget_projects = |folders: &_| system::forget_all_but(folders, 0);
        self.making_room(forget_projects, || resolve(self, request, cancel))
    }

    /// Whether a `main` leads to the request's file, as far as is known without a build.
    pub fn has_program(&self, request: &BuildRequest) -> bool {
        let Some(path) = request.sources.first() else {
            return false;
        };
        let resolver = Resolver {
            builder: self,
            request,
            cancel: &Cancel::default(),
            path,
        };
        mains::has_program(resolver)
    }

    /// Makes a request for a header one for a source that includes it, an open one if it can.
    pub fn go_to_source(&self, request: &mut BuildRequest, open: &[PathBuf]) {
        if let [file] = &request.sources[..]
            && !super::is_source(file)
            && !file.is_dir()
            && let Some(source) = self.includers(request, file, open).into_iter().next()
        {
            request.sources = vec![source];
        }
    }

    /// The sources that include `header`, those in `preferred` first and then the nearest.
    pub fn includers(
        &self,
        request: &BuildRequest,
        header: &Path,
        preferred: &[PathBuf],
    ) -> Vec<PathBuf> {
        let resolver = Resolver {
            builder: self,
            request,
            cancel: &Cancel::default(),
            path: header,
        };
        let mut sources = header::includers(resolver, preferred);
        sources.sort_by_key(|it| (preferred.iter().position(|open| open == it)).ok_or(()));
        sources
    }
}

fn resolve(builder: &Builder, request: &BuildRequest, cancel: &Cancel) -> Result<Build, Error> {
    let Some(path) = request.sources.first() else {
        return builder.build_in_room(request, cancel);
    };
    let is_build_file = Root::is_build_file(path) && path.exists();
    let resolver = Resolver {
        builder,
        request,
        cancel,
        path: path.parent().filter(|_| is_build_file).unwrap_or(path),
    };
    match (request.target, request.priority) {
        (Target::Check(_), _) => header::check(resolver),
        (Target::Assembly(_), _) | (_, Priority::Background) => resolver.build_from_memory(),
        (_, Priority::Normal) => resolver.build_by_system(),
    }
}

/// The folder and the flags that a file was compiled with when its build system last ran.
pub(crate) fn flags_of(builder: &Builder, path: &Path) -> Option<(PathBuf, Vec<String>)> {
    let resolver = Resolver {
        builder,
        request: &BuildRequest::new(path, Target::Emulator),
        cancel: &Cancel::default(),
        path,
    };
    let units = resolver.remembered_units();
    let unit = units.into_iter().find(|unit| unit.reads(resolver, path))?;
    let generated = unit.generated_include_flags(|folder| format!("-I{folder}"));
    Some((unit.folder, [unit.flags, generated].concat()))
}

impl Resolver<'_> {
    fn build_by_system(self) -> Result<Build, Error> {
        let mut notes = Vec::new();
        let (mut built, mut of_library) = (None, None);
        for root in Root::all_above(self.path) {
            let why = match self.build_in(&root, Product::Program) {
                Ok(Answer::InLibrary) => {
                    of_library.get_or_insert(root);
                    continue;
                }
                Ok(Answer::Built(build)) => {
                    built = Some(build.of_project(&root));
                    break;
                }
                Ok(Answer::NotItsFile) => continue,
                Ok(Answer::Broken(build)) => {
                    build.errors().take(1).map(|it| &*it.message).collect()
                }
                Err(error @ (Error::NoTool(_) | Error::Missing(Component::Cmake)))
                    if !root.names(self.path) =>
                {
                    error.to_string()
                }
                Err(error) => return Err(error),
            };
            let message = format!("this was not used, since it does not name the file, and: {why}");
            notes.push(Diagnostic {
                file: Some(root.file()),
                ..Diagnostic::new(Severity::Note, message)
            });
        }
        if let (None, Some(root)) = (&built, of_library)
            && let Answer::Built(build) = self.build_in(&root, Product::Library)?
        {
            built = Some(build.of_project(&root));
        }
        let mut build = built.map_or_else(|| loose::build(self), Ok)?;
        build.diagnostics.extend(notes);
        Ok(build)
    }

    /// A library is built only if that is `enough`, or its folder was named.
    fn build_in(self, root: &Root, enough: Product) -> Result<Answer, Error> {
        // A build system reads its own files from the disk.
        self.require_saved(root, |path| Language::of(Some(path)) != Language::Cuda)?;
        let system = System::open(self, root)?;
        let Reading { recipe, failure } = match root.kind {
            Kind::Make(_) => make::read(&system),
            Kind::Cmake => cmake::read(&system),
        }?;
        let owners = self.owners(&recipe);
        // A goal that stopped half way has left objects, and no program of them.
        let is_whole = |it: &&Program| failure.is_none() || it.product != Product::Library;
        let whole: Vec<&Program> = owners.iter().copied().filter(is_whole).collect();
        let named_together = self.named_together(&recipe, &whole);
        let program = match &named_together {
            Some(program) => Some(program),
            None => self.choose_program(whole)?,
        };
        let may_run_make = matches!(
            (root.kind, self.request.target),
            (Kind::Make(_), Target::Gpu(_))
        );
        let is_its_file = || !owners.is_empty() || root.names(self.path);
        let mut build = match (program, failure) {
            (Some(program), _)
                if program.product == Product::Library
                    && enough != Product::Library
                    && self.path != root.folder =>
            {
                return Ok(Answer::InLibrary);
            }
            (Some(program), _) => own_build::build_or_replay(&system, program)?,
            (None, Some(failure)) if !is_its_file() => return Ok(Answer::Broken(failure)),
            // What failed in the sandbox may work in the folder.
            (None, Some(_)) if may_run_make => own_build::build_default_goal(&system)?,
            (None, Some(failure)) => failure,
            (None, None) if may_run_make && self.path == root.folder => {
                own_build::build_default_goal(&system)?
            }
            (None, None) => return Ok(Answer::NotItsFile),
        };
        build.add_diagnostics(recipe.remarks.iter().cloned());
        Ok(Answer::Built(build))
    }

    /// Nobody asked, so no build system may run: it goes by what one said last time.
    fn build_from_memory(self) -> Result<Build, Error> {
        if self.request.sources.len() > 1 {
            return loose::build(self);
        }
        let roots = Root::all_above(self.path);
        for root in &roots {
            let recipe = Recipe::remembered(&self.builder.folders, root);
            if let Some(program) = self.owners(&recipe).first() {
                return Ok(replay::build(self, program)?.of_project(root));
            }
        }
        match roots.first() {
            Some(root) => Ok(loose::guess_within(self, root)?.of_project(root)),
            None => loose::build(self),
        }
    }

    fn remembered_units(self) -> Vec<Unit> {
        let roots = Root::all_above(self.path);
        let remembered = |root| Recipe::remembered(&self.builder.folders, root).programs;
        let programs = roots.iter().flat_map(remembered);
        programs.flat_map(|program| program.units).collect()
    }

    /// The programs that a named path is a part of or, where there is none, the other products.
    fn owners(self, recipe: &Recipe) -> Vec<&Program> {
        let all = recipe.programs.iter();
        let is_wanted = |program: &&Program| self.request.program.as_ref() == Some(&program.name);
        if let Some(program) = all.clone().find(is_wanted) {
            return vec![program];
        }
        let others = self.request.sources.iter().skip(1).map(PathBuf::as_path);
        let paths: Vec<&Path> = [self.path].into_iter().chain(others).collect();
        let count = |program: &Program| {
            let has = |path: &&&Path| program.units.iter().any(|unit| unit.reads(self, path));
            paths.iter().filter(has).count()
        };
        let rank = |program: &Program| (count(program), std::cmp::Reverse(program.product));
        let ranked: Vec<_> = all.map(|program| (rank(program), program)).collect();
        let best = ranked.iter().map(|(rank, _)| *rank).max();
        let owners = ranked
            .into_iter()
            .filter(|(rank, _)| Some(*rank) == best && rank.0 > 0);
        owners.map(|(_, program)| program).collect()
    }

    /// Sources that are named together, and that no one program has, are a program of their own.
    /// Each keeps its flags, and one that the project lacks gets those of another.
    fn named_together(self, recipe: &Recipe, owners: &[&Program]) -> Option<Program> {
        let (owner, sources) = (*owners.first()?, &self.request.sources);
        let has = |source: &PathBuf| owner.units.iter().any(|unit| unit.source == *source);
        if sources.len() == 1 || owner.product == Product::Program && sources.iter().all(has) {
            return None;
        }
        let all = || {
            [owner]
                .into_iter()
                .chain(&recipe.programs)
                .flat_map(|it| &it.units)
        };
        let unit = |source: &PathBuf| {
            let is_alike = |unit: &&Unit| unit.source.extension() == source.extension();
            let own = all().find(|unit| unit.source == *source);
            let mut unit = own
                .or_else(|| all().find(is_alike))
                .or(owner.units.first())?
                .clone();
            unit.source.clone_from(source);
            Some(unit)
        };
        Some(Program {
            units: sources.iter().map(unit).collect::<Option<_>>()?,
            output: self.path.with_extension(""),
            product: Product::Program,
            is_only_replayed: true,
            ..owner.clone()
        })
    }

    /// Libraries are built together, so only programs are a choice.
    fn choose_program(self, programs: Vec<&Program>) -> Result<Option<&Program>, Error> {
        match programs.first() {
            Some(first) if first.product == Product::Library => Ok(Some(first)),
            _ => self.choose(
                programs
                    .into_iter()
                    .map(|it| (it.name.clone(), it))
                    .collect(),
            ),
        }
    }

    /// The one that was asked for, the only one, or the one that the user chose before.
    fn choose<T>(self, mut programs: Vec<(String, T)>) -> Result<Option<T>, Error> {
        let names: Vec<String> = programs.iter().map(|(name, _)| name.clone()).collect();
        let place = |name: &String| names.iter().position(|other| other == name);
        let is_check = matches!(self.request.target, Target::Check(_));
        let chosen = match (&self.request.program, names.len()) {
            (_, 0) => return Ok(None),
            (Some(name), _) => place(name).ok_or(Error::NoSuchProgram(name.clone(), names.clone())),
            (None, count) if count == 1 || is_check => Ok(0),
            (None, _) => (self.builder.settings.target.as_ref())
                .and_then(place)
                .ok_or(Error::WhichProgram(names.clone())),
        };
        Ok(Some(programs.swap_remove(chosen?).1))
    }

    /// Whether the build system itself can make what is asked for. It would not notice new flags.
    fn is_plain_gpu_build(self) -> bool {
        let request = self.request;
        matches!(request.target, Target::Gpu(_))
            && request.flags.is_empty()
            && request.defines.is_empty()
    }

    fn require_saved(self, root: &Root, matters: impl Fn(&Path) -> bool) -> Result<(), Error> {
        let mut unsaved = self.request.overlays.keys();
        let is_read =
            |path: &&PathBuf| path.starts_with(&root.folder) && matters(path) && path.exists();
        unsaved
            .find(is_read)
            .map_or(Ok(()), |path| Err(Error::Unsaved(path.clone())))
    }
}

impl Build {
    fn of_project(self, root: &Root) -> Self {
        Self {
            project: Some(root.folder.clone()),
            ..self
        }
    }
}
