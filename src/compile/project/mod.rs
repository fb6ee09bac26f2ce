//! From a file or a folder to its program: by make, by CMake, or from the loose files around it.

mod cmake;
mod loose;
mod make;
mod recipe;
mod replay;
mod root;
mod shell;
mod step;
mod symbols;
mod system;
mod watch;

use std::path::{Path, PathBuf};
use std::time::Instant;

use recipe::{Program, Recipe};
pub use root::Root;
use system::{Reading, System};
pub use watch::FileWatch;

use super::{Build, BuildRequest, Builder, Error, Target};
use crate::host::{Cancel, Priority};
use crate::text::Language;

/// One request on its way to a build.
#[derive(Clone, Copy)]
struct Resolver<'a> {
    builder: &'a Builder,
    request: &'a BuildRequest,
    cancel: &'a Cancel,
    /// The file or the folder that was named.
    path: &'a Path,
}

pub(super) fn build(
    builder: &Builder,
    request: &BuildRequest,
    cancel: &Cancel,
) -> Result<Build, Error> {
    let [path] = &request.sources[..] else {
        return builder.build_exactly(request, cancel);
    };
    let started = Instant::now();
    let is_build_file = Root::is_build_file(path) && path.exists();
    let job = Resolver {
        builder,
        request,
        cancel,
        path: path.parent().filter(|_| is_build_file).unwrap_or(path),
    };
    let mut build = match (request.target, request.priority) {
        (Target::Check(_) | Target::Assembly(_), _) | (_, Priority::Background) => job.unasked(),
        (_, Priority::Normal) => job.asked(),
    }?;
    build.elapsed = started.elapsed();
    Ok(build)
}

/// The folder and the flags that a file was compiled with when its build system last ran.
pub(crate) fn flags_of(builder: &Builder, path: &Path) -> Option<(PathBuf, Vec<String>)> {
    let job = Resolver {
        builder,
        request: &BuildRequest::new(path, Target::Emulator),
        cancel: &Cancel::default(),
        path,
    };
    let roots = Root::all_above(path);
    let recipes = roots
        .iter()
        .filter_map(|root| Recipe::remembered(&builder.folders, root));
    let mut units = recipes.flat_map(|it| it.programs).flat_map(|it| it.units);
    let unit = units.find(|unit| unit.reads(job, path))?;
    Some((unit.folder, unit.flags))
}

impl Resolver<'_> {
    fn asked(self) -> Result<Build, Error> {
        for root in Root::all_above(self.path) {
            // A build system reads its own files from the disk.
            self.require_saved(&root, |path| Language::of(Some(path)) != Language::Cuda)?;
            let system = System::open(self, &root)?;
            let recipe = match system.read()? {
                Reading::Recipe(recipe) => recipe,
                Reading::Failed(build) => return Ok(build),
            };
            let owners = self.owners(&recipe);
            let named = owners
                .iter()
                .map(|program| (program.name.clone(), *program));
            let built = match self.choose(named.collect())? {
                Some(program) => Some(system.build(program, &recipe)?),
                None if self.path == root.folder => system.build_blindly()?,
                None => None,
            };
            if let Some(build) = built {
                return Ok(build.of_project(&root));
            }
        }
        loose::build(self)
    }

    /// Nobody asked, so no build system may run: it goes by what one said last time.
    fn unasked(self) -> Result<Build, Error> {
        let roots = Root::all_above(self.path);
        for root in &roots {
            let recipe = Recipe::remembered(&self.builder.folders, root).unwrap_or_default();
            if let Some(program) = self.owners(&recipe).first() {
                return Ok(replay::build(self, program)?.of_project(root));
            }
        }
        match roots.first() {
            Some(root) => Ok(loose::guess_within(self, root)?.of_project(root)),
            None => loose::build(self),
        }
    }

    /// The programs that the path is a part of.
    fn owners(self, recipe: &Recipe) -> Vec<&Program> {
        let all = recipe.programs.iter();
        let is_wanted = |program: &&Program| self.request.program.as_ref() == Some(&program.name);
        match all.clone().find(is_wanted) {
            Some(program) => vec![program],
            None => all
                .filter(|program| program.units.iter().any(|unit| unit.reads(self, self.path)))
                .collect(),
        }
    }

    /// The one that was asked for, the only one, or the one that the user chose before.
    fn choose<T>(self, mut programs: Vec<(String, T)>) -> Result<Option<T>, Error> {
        let names: Vec<String> = programs.iter().map(|(name, _)| name.clone()).collect();
        let place = |name: &String| names.iter().position(|other| other == name);
        let is_unasked = matches!(self.request.target, Target::Check(_));
        let chosen = match (&self.request.program, names.len()) {
            (_, 0) => return Ok(None),
            (Some(name), _) => place(name).ok_or(Error::NoSuchProgram(name.clone(), names.clone())),
            (None, count) if count == 1 || is_unasked => Ok(0),
            (None, _) => (self.builder.settings.target.as_ref())
                .and_then(place)
                .ok_or(Error::WhichProgram(names.clone())),
        };
        Ok(Some(programs.swap_remove(chosen?).1))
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
