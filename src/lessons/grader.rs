//! Checks solutions that are not the user's own: confined, and against answers that they never see.
//!
//! Where an exercise asks only for device code, only that is compiled, and it is put into the
//! reference's program. None of the student's code then runs on the processor itself.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use super::class::Submission;
use super::judge::Judge;
use super::reference::{Reference, build_quickly};
use super::staging::Staged;
use super::trial::Setup;
use super::watchdog::{MOST_BYTES, Watchdog};
use super::{Checker, Exercise, Pack, Status, Verdict, cases, unit};
use crate::compile::{Build, Builder, Error, Target, include_folders};
use crate::host::confine::{self, Confinement, Mechanism, Processes};
use crate::host::{Cancel, Environment, TimeLimit};
use crate::locks::lock;
use crate::run::scratch;
use crate::text::storage::real_path;

const COMPILE_TIME: TimeLimit = TimeLimit::minutes(2);
const MEMORY_BYTES: u64 = 4 << 30;
/// Lists of folders that the compilers or the loader search. No other variable of the user's is passed on.
const SEARCHED: [&str; 5] = [
    "LD_LIBRARY_PATH",
    "LIBRARY_PATH",
    "CPATH",
    "CPLUS_INCLUDE_PATH",
    "C_INCLUDE_PATH",
];
const PASSED_ON: [&str; 4] = [
    "PATH",
    "NVCC_CCBIN",
    "NVCC_PREPEND_FLAGS",
    "NVCC_APPEND_FLAGS",
];
/// What a tool uses of the folder that holds its `bin`.
const INSTALLED: [&str; 7] = [
    "bin", "lib", "lib64", "libexec", "include", "nvvm", "targets",
];

pub struct Grader<'a> {
    checker: &'a Checker,
    pack: &'a Pack,
    seed: u32,
    mechanism: Option<Mechanism>,
    /// With little in its environment.
    builder: Builder,
    /// What every solution may read.
    public: Vec<PathBuf>,
    references: Vec<Mutex<Option<Arc<Reference>>>>,
}

impl<'a> Grader<'a> {
    /// `private` are folders that no solution may read, even if they lie among the system's.
    pub fn new(
        checker: &'a Checker,
        (pack, seed): (&'a Pack, u32),
        mechanism: Option<Mechanism>,
        private: &[PathBuf],
    ) -> Result<Self, Error> {
        let mut builder = checker.builder.clone();
        builder.settings.nvcc = Some(builder.toolkit()?.nvcc().to_owned());
        let kept = builder.environment.variables();
        let kept = kept.filter(|it| SEARCHED.iter().chain(&PASSED_ON).any(|name| it.0 == name));
        builder.environment = Environment::from_iter(kept.map(|it| (it.0.clone(), it.1.clone())))
            .with("CCACHE_DISABLE", "1");
        let always = [dirs::home_dir(), Some(std::env::temp_dir())];
        let private = private.iter().chain(always.iter().flatten());
        let private = Vec::from_iter(private.map(|it| real_path(it)));
        Ok(Self {
            public: confine::without(tools_files(&builder), &private),
            references: Vec::from_iter(pack.exercises.iter().map(|_| Mutex::default())),
            checker,
            pack,
            seed,
            mechanism,
            builder,
        })
    }

    fn reference(&self, exercise: usize, cancel: &Cancel) -> Result<Arc<Reference>, Error> {
        let mut kept = lock(&self.references[exercise]);
        if let Some(reference) = &*kept {
            return Ok(Arc::clone(reference));
        }
        let made = Reference::of(
            &self.pack.exercises[exercise],
            self.checker,
            self.seed,
            cancel,
        )?;
        Ok(Arc::clone(kept.insert(made.into())))
    }

    /// The exercises, of those graded, whose expected values were in the solutions' processes.
    pub fn exposed(&self) -> impl Iterator<Item = &Exercise> {
        let is_exposed = |it: &Arc<Reference>| it.answers.is_none() && it.program.is_none();
        let all = self.pack.exercises.iter().zip(&self.references);
        all.filter_map(move |(it, kept)| lock(kept).as_ref().is_some_and(is_exposed).then_some(it))
    }

    /// An error is the machine's, and says nothing of the solution.
    pub fn grade(&self, submission: &Submission, cancel: &Cancel) -> Result<Verdict, Error> {
        let reference = self.reference(submission.exercise, cancel)?;
        let folders = &self.builder.folders;
        let scratch = scratch(folders).map_err(Error::no_cache(&folders.cache))?;
        let folder = real_path(scratch.path());
        let staged = match Staged::new(submission, &folder.join("hand-in")) {
            Ok(staged) => staged,
            Err(verdict) => return Ok(*verdict),
        };
        let exercise = &self.pack.exercises[submission.exercise];
        let mut verdict = match self.build(exercise, &reference, &staged, &folder, cancel)? {
            Ok(artifact) => {
                let mut readable = vec![folder.clone(), "/proc/self/maps".into()];
                readable.extend(reference.program.clone());
                readable.extend(reference.answers.as_ref().map(|it| it.feed.clone()));
                let is_device_only = reference.program.is_some();
                let judge = Judge {
                    setup: Setup {
                        builder: &self.builder,
                        emulator: &self.checker.emulator,
                        program: reference.program.as_ref().unwrap_or(&artifact),
                        device_code: is_device_only.then_some(&*artifact),
                        feed: reference.answers.as_ref().map(|it| &*it.feed),
                        logs_memory: exercise.forbids_host_work && !is_device_only,
                        confinement: self.confinement(readable, Vec::new(), Processes::One),
                        seed: self.seed,
                        cancel,
                    },
                    exercise,
                    file: &staged.file,
                    answers: reference.answers.as_ref().map(|it| &it.cases[..]),
                    build: None,
                    mentions_volatile: staged.text.contains("volatile"),
                };
                let verdict = cases::verdict(&judge, &reference.names);
                cancel.check()?;
                verdict.map_err(Error::io("run", &submission.file))?
            }
            Err(verdict) => verdict,
        };
        // The copies are about to go, and a class's numbers would fill the memory.
        verdict.results = None;
        let copies = format!("{}/", folder.join("hand-in").display());
        let shown = |copy: &Path| match staged.original(copy)? {
            it if it == submission.file => Some(submission.shown.clone()),
            // It came out of a zip.
            it if it.starts_with(&folders.cache) => copy.strip_prefix(&copies).ok().map(Into::into),
            it => Some(it.to_owned()),
        };
        verdict.diagnostics.retain_mut(|row| {
            (row.file, row.notes) = (row.file.as_deref().and_then(shown), Vec::new());
            row.message = row.message.replace(&copies, "");
            row.file.is_some()
        });
        verdict.message = verdict.message.replace(&copies, "");
        Ok(verdict)
    }

    /// The program or the cubin, or else why there is none.
    fn build(
        &self,
        exercise: &Exercise,
        reference: &Reference,
        staged: &Staged,
        folder: &Path,
        cancel: &Cancel,
    ) -> Result<Result<PathBuf, Verdict>, Error> {
        let mut builder = self.builder.clone();
        let beside = staged.file.parent().unwrap_or(folder);
        let searched = include_folders(&builder.settings.flags, beside);
        if let Some(verdict) = staged.foreign_include(&searched, &self.public) {
            return Ok(Err(verdict));
        }
        builder.folders.cache = folder.join("build");
        let cache = builder.folders.cache.clone();
        std::fs::create_dir(&cache).map_err(Error::no_cache(&cache))?;
        let (readable, writable) = (vec![folder.join("hand-in")], vec![cache.clone()]);
        if let Some(confinement) = self.confinement(readable, writable, Processes::Several) {
            builder.environment = builder.environment.confined(&confinement);
        }
        let target = match reference.program {
            Some(_) => Target::Assembly(builder.settings.emulated.sm().into()),
            None => Target::Emulator,
        };
        let request = unit::request(beside, &exercise.check, unit::name_of(&staged.file), target);
        let watchdog = Watchdog {
            time_limit: Some(COMPILE_TIME),
            folders: vec![&cache],
            process: None,
        };
        let built = watchdog.over(cancel, |stop| build_quickly(&builder, &request, stop));
        cancel.check()?;
        Ok(match built {
            (_, Some(excess)) => Err(Verdict::new(
                Status::CompileError,
                format!("The compiler {excess}."),
            )),
            (
                Ok(Build {
                    artifact: Some(artifact),
                    ..
                }),
                _,
            ) => Ok(artifact),
            (Ok(build), _) => Err(unit::unbuilt(build, &staged.file)),
            // A source can make the compiler say anything, and must not end the grading of the rest.
            (Err(error), _) => Err(Verdict::new(Status::Error, error.to_string())),
        })
    }

    fn confinement(
        &self,
        readable: Vec<PathBuf>,
        writable: Vec<PathBuf>,
        processes: Processes,
    ) -> Option<Confinement> {
        Some(Confinement {
            mechanism: self.mechanism?,
            readable: [self.public.clone(), readable].concat(),
            writable,
            processes,
            memory_bytes: MEMORY_BYTES,
            file_bytes: MOST_BYTES,
        })
    }
}

/// The system's files, the compilers', and the folders that the user has told them to search.
fn tools_files(builder: &Builder) -> Vec<PathBuf> {
    let (settings, environment) = (&builder.settings, &builder.environment);
    let chosen = [
        settings.nvcc.clone(),
        settings.host_compiler.clone(),
        environment.get("NVCC_CCBIN").map(Into::into),
    ];
    let names = chosen.into_iter().flatten();
    let names = names.chain(["gcc", "g++", "as", "ld"].map(Into::into));
    let programs = names.filter_map(|it| match it.is_dir() {
        true => Some(it.join("g++")),
        false => environment.which(it),
    });
    let programs = programs.flat_map(|it| [real_path(&it), it]);
    let mut files = Vec::from_iter(confine::system_files());
    for program in programs {
        let entries = program.ancestors().nth(2).and_then(|it| it.read_dir().ok());
        let is_used = |name: &str| INSTALLED.contains(&name) || name.contains("-linux-");
        let entries = entries.into_iter().flatten().flatten();
        files.extend(
            entries
                .filter(|it| is_used(&it.file_name().to_string_lossy()))
                .map(|it| it.path()),
        );
        files.push(program);
    }
    let lists = SEARCHED.iter().filter_map(|name| environment.get(name));
    files.extend(lists.flat_map(std::env::split_paths));
    files.extend(include_folders(&settings.flags, "".as_ref()));
    files.retain(|it| it.is_absolute());
    files
}
