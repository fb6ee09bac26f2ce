//! An exercise's check, built and run with no solution: once for a whole class.
//!
//! That gives the expected values, and a program into which any solution's kernels can be put.

use std::fs;
use std::path::PathBuf;

use tempfile::TempDir;

use super::declared::{Declared, reads_back};
use super::events::Case;
use super::trial::{ALL_CASES, Plan, Setup, Trial};
use super::{Checker, Exercise, unit};
use crate::compile::{Build, BuildRequest, Builder, Error, Target};
use crate::host::Cancel;
use crate::run::scratch;

/// Leaves the Bessel functions and their kin out of `<cmath>`. They take nearly half of a build's time.
const WITHOUT_SPECIAL_FUNCTIONS: &str = "-D_GLIBCXX_BITS_SPECFUN_H";

/// Each part is missing where the check cannot give it.
#[derive(Default)]
pub struct Reference {
    pub names: Vec<String>,
    /// If a solution need bring only device code.
    pub program: Option<PathBuf>,
    /// If they do not depend on a solution, and it can be run without them.
    pub answers: Option<Answers>,
    _folder: Option<TempDir>,
}

pub struct Answers {
    pub cases: Vec<Case>,
    /// The folder with the inputs that the check makes itself.
    pub feed: PathBuf,
}

impl Reference {
    pub fn of(
        exercise: &Exercise,
        checker: &Checker,
        seed: u32,
        cancel: &Cancel,
    ) -> Result<Self, Error> {
        let (builder, declared) = (&checker.builder, Declared::in_check(&exercise.check));
        let cache = &builder.folders.cache;
        let folder = scratch(&builder.folders).map_err(Error::no_cache(cache))?;
        let request = unit::request(cache, &declared.with_stand_ins, None, Target::Emulator);
        let Some(built) = build_quickly(builder, &request, cancel)?.artifact else {
            return Ok(Self::default());
        };
        // The cache may drop its copy while a class is being graded.
        let (program, feed) = (folder.path().join("check.so"), folder.path().join("feed"));
        let image = fs::read(&built).map_err(Error::io("read", &built))?;
        (fs::write(&program, &image).and(fs::create_dir(&feed))).map_err(Error::no_cache(cache))?;
        let run = |feed| {
            let setup = Setup {
                builder,
                emulator: &checker.emulator,
                program: &program,
                device_code: None,
                feed,
                logs_memory: true,
                confinement: None,
                seed,
                cancel,
            };
            let trial = setup.run(&Plan::of(0..ALL_CASES, exercise.time_limit));
            cancel.check()?;
            trial.map_err(Error::io("run", &program))
        };
        let real = run(None)?;
        let Some(events) = real.events.as_ref().ok().filter(|it| it.ended) else {
            return Ok(Self::default());
        };
        for (number, case) in events.cases.iter().enumerate() {
            for (upload, input) in case.inputs().filter(|it| !it.is_drawn).enumerate() {
                let file = feed.join(format!("{number}-{upload}"));
                fs::write(file, &input.bytes).map_err(Error::no_cache(cache))?;
            }
        }
        let with_decoys = run(Some(&feed))?;
        let is_separable = !reads_back(&exercise.check)
            && !events.cases.iter().any(|it| it.shares_memory)
            && dealings(&real) == dealings(&with_decoys);
        // The name of such a kernel differs from one build to the next.
        let private = regex::bytes::Regex::new(r"\.entry \w*_GLOBAL__N_");
        let has_private_kernel = private.is_ok_and(|it| it.is_match(&image));
        Ok(Self {
            names: events.names.clone(),
            program: (!declared.has_host_functions && !has_private_kernel).then_some(program),
            answers: (real.events.ok().filter(|_| is_separable)).map(|events| Answers {
                cases: events.cases,
                feed,
            }),
            _folder: Some(folder),
        })
    }
}

/// What fails without the special functions, or the headers that they bring, is built again with them.
pub fn build_quickly(
    builder: &Builder,
    request: &BuildRequest,
    cancel: &Cancel,
) -> Result<Build, Error> {
    let mut quick = builder.clone();
    quick.settings.flags.push(WITHOUT_SPECIAL_FUNCTIONS.into());
    match quick.build_exactly(request, cancel)? {
        build if build.artifact.is_some() => Ok(build),
        _ => builder.build_exactly(request, cancel),
    }
}

/// All that a solution would have been given, which the decoys must leave as it is.
fn dealings(trial: &Trial) -> Option<Vec<impl PartialEq>> {
    let events = trial.events.as_ref().ok().filter(|it| it.ended)?;
    Some(Vec::from_iter(events.cases.iter().map(|case| {
        let tasks = case
            .tasks()
            .map(|it| (&it.operation, &it.arguments, &it.after));
        let inputs = case.inputs().map(|it| &it.bytes);
        let (tasks, inputs) = (Vec::from_iter(tasks), Vec::from_iter(inputs));
        (&case.name, &case.given, tasks, inputs)
    })))
}
