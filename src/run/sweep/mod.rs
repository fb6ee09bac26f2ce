//! Builds and times a program for each value of a macro or an argument.

mod plan;
mod results;

use std::fs;
use std::path::{Path, PathBuf};

pub use plan::{Axis, BadPlan, Parameter, Plan, Variant};
pub use results::{Results, Row, Spread, Stage, VariantState};

use super::execution::last_words;
use super::launches::{Depth, Unrecorded};
use super::scratch::scratch;
use super::{Ended, Ending, Execution, Instrument, Place, RunContext};
use crate::compile::{Build, BuildRequest, Component, Error, Severity, builds_at_once};
use crate::folders::Folders;

use crate::host::{Cancel, Exit};
use crate::launch;

#[derive(Clone, Debug)]
pub struct Sweep {
    pub plan: Plan,
    /// What every variant's build has in common.
    pub build: BuildRequest,
    pub place: Place,
    pub context: RunContext,
    pub folders: Folders,
}

/// A variant's build, with its program out of the cache's reach.
#[derive(Clone)]
struct Program {
    artifact: PathBuf,
    folder: Option<PathBuf>,
}

impl Sweep {
    /// `show` hears of every step.
    pub fn run(&self, cancel: &Cancel, show: &mut dyn FnMut(&Results)) -> Result<Results, Error> {
        self.check_macros()?;
        let emulated = matches!(self.place, Place::Cpu(..));
        let mut results = Results::new(self.plan.clone(), emulated);
        let folders = &self.folders;
        let folder = scratch(folders).map_err(Error::io("write in", &folders.cache))?;
        let programs = self.build_all(&mut results, folder.path(), cancel, show)?;
        let (warm_ups, repeats) = match emulated {
            true => (0, 1),
            false => (self.plan.warm_ups, self.plan.repeats.get()),
        };
        for (stage, rounds) in [(Stage::WarmingUp, warm_ups), (Stage::Running, repeats)] {
            results.stage = stage;
            results.progress = (0, u64::from(rounds) * programs.len() as u64);
            // Variants take turns, so that a GPU that warms or gets busy is the same for all.
            for _ in 0..rounds {
                self.look_for_others(&mut results);
                for (index, program) in programs.iter().enumerate() {
                    show(&results);
                    let row = &mut results.rows[index];
                    if let Some(program) = program.as_ref().filter(|_| !row.has_failed()) {
                        let standing = self.time(program, &row.variant, stage, cancel)?;
                        count(row, standing, stage);
                    }
                    results.progress.0 += 1;
                }
            }
        }
        self.look_for_others(&mut results);
        results.stage = Stage::Done;
        Ok(results)
    }

    /// A misspelt macro would make every variant the same program.
    fn check_macros(&self) -> Result<(), Error> {
        let varied = self.plan.axes().iter().filter(|axis| axis.values.len() > 1);
        let builder = self.context.builder(&self.folders);
        let device = launch::device_request(&builder, &self.build);
        for axis in varied {
            if let Parameter::Macro(name) = &axis.knob
                && !builder.mentions(&self.build, name)
                && !device.iter().any(|it| builder.mentions(it, name))
            {
                return Err(Error::Refused(format!("the source never uses {name}")));
            }
        }
        Ok(())
    }

    /// Each row's program, unless it did not build.
    fn build_all(
        &self,
        results: &mut Results,
        folder: &Path,
        cancel: &Cancel,
        show: &mut dyn FnMut(&Results),
    ) -> Result<Vec<Option<Program>>, Error> {
        let defines: Vec<_> = results
            .rows
            .iter()
            .map(|row| self.plan.defines(&row.variant))
            .collect();
        let first_like = |index: usize| defines.iter().position(|other| *other == defines[index]);
        let distinct: Vec<_> = (0..defines.len())
            .filter(|&index| first_like(index) == Some(index))
            .collect();
        let mut programs = vec![None; defines.len()];
        results.progress = (0, distinct.len() as u64);
        for batch in distinct.chunks(builds_at_once()) {
            show(results);
            let requests = batch.iter().map(|&index| BuildRequest {
                defines: defines[index].clone(),
                target: self.place.target(),
                ..self.build.clone()
            });
            for (&index, build) in batch.iter().zip(self.build_together(requests, cancel)) {
                let program = self.keep(&build?, &folder.join(index.to_string()))?;
                for row in (0..defines.len()).filter(|&row| defines[row] == defines[index]) {
                    match &program {
                        Ok(program) => programs[row] = Some(program.clone()),
                        Err(why) => results.rows[row].standing = VariantState::Failed(why.clone()),
                    }
                }
                results.progress.0 += 1;
            }
        }
        Ok(programs)
    }

    fn build_together(
        &self,
        requests: impl Iterator<Item = BuildRequest>,
        cancel: &Cancel,
    ) -> Vec<Result<Build, Error>> {
        let builder = &self.context.builder(&self.folders);
        std::thread::scope(|scope| {
            let start = |request| scope.spawn(move || launch::build(builder, &request, cancel));
            let threads: Vec<_> = requests.map(start).collect();
            let ended = threads.into_iter().map(|thread| thread.join());
            ended
                .map(|build| build.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
                .collect()
        })
    }

    /// Copies the program out of the cache, which a long sweep could push it from. The inner error
    /// is why this variant has none.
    fn keep(&self, build: &Build, path: &Path) -> Result<Result<Program, String>, Error> {
        for axis in self.plan.axes() {
            let name = axis.knob.name();
            if build.log.contains(&format!("\"{name}\" redefined")) {
                return Err(Error::Refused(format!(
                    "the source defines {name} itself, whatever a sweep sets. \
                     Put that line between `#ifndef {name}` and `#endif`"
                )));
            }
        }
        let Some(artifact) = &build.artifact else {
            let error = build
                .diagnostics
                .iter()
                .find(|row| row.severity == Severity::Error);
            return Ok(Err(format!(
                "it does not build: {}",
                error.map_or("", |row| &row.message)
            )));
        };
        fs::copy(artifact, path).map_err(Error::io("write", path))?;
        Ok(Ok(Program {
            artifact: path.to_owned(),
            folder: build.folder.clone(),
        }))
    }

    fn time(
        &self,
        program: &Program,
        variant: &Variant,
        stage: Stage,
        cancel: &Cancel,
    ) -> Result<VariantState, Error> {
        let mut context = self.context.clone();
        context.arguments = self.plan.arguments(variant, &context.arguments);
        let Program { artifact, folder } = program.clone();
        // A kernel that gives a launch file's expected results runs to warm up, and is not timed.
        let is_timed = stage == Stage::Running && !matches!(self.place, Place::Cpu(..));
        if is_timed && launch::Plan::is_in(&artifact) {
            context.arguments.push("--unchecked".into());
        }
        let request = context.request(self.place.clone(), artifact, folder);
        let request = request.watched_by(Instrument::Recorder(Depth::Totals));
        let (run, output) = Execution::capture(&request, &self.folders, cancel, &mut drop)?;
        if let Ending::TimeUp(limit) = run.ending {
            return Ok(VariantState::Failed(limit.reached()));
        }
        let failure = failure(&run, &output);
        let recording = match run.observed.measured.launches() {
            None => return Ok(failure.map_or(VariantState::Runs, VariantState::Failed)),
            Some(Ok(recording)) => recording,
            Some(Err(Unrecorded::NoCupti)) => return Err(Error::Missing(Component::Cupti)),
            Some(Err(why)) => return Err(Error::Refused(format!("cannot time kernels: {why}"))),
        };
        let refused = recording.refused.first().map(|launch| launch.cause.clone());
        let times = recording
            .kernels(self.plan.kernel.as_deref())
            .map(|it| it.duration_ns);
        let is_partial = recording.untimed > 0 || recording.cut_short;
        Ok(
            match (refused.or(failure), times.reduce(|sum, time| sum + time)) {
                (Some(why), _) => VariantState::Failed(why),
                _ if is_partial => {
                    VariantState::Failed("it ended before its kernels were timed".into())
                }
                (None, Some(time)) => VariantState::Timed(vec![time]),
                (None, None) => {
                    let kernel = self.plan.kernel.as_deref().unwrap_or("any kernel");
                    let unlaunched = || format!("it did not launch {kernel}");
                    VariantState::Failed(run.observed.no_gpu.unwrap_or_else(unlaunched))
                }
            },
        )
    }

    fn look_for_others(&self, results: &mut Results) {
        results.other_processes = results.other_processes.max(self.place.processes());
    }
}

fn failure(run: &Ended, output: &str) -> Option<String> {
    let report = &run.observed.report;
    let first = report.findings.iter().chain(&report.noticed).next();
    first.map(|finding| finding.message.clone()).or_else(|| {
        let said = last_words(output)
            .map(|line| format!(": {line}"))
            .unwrap_or_default();
        (run.exit != Exit::SUCCESS).then(|| format!("{}{said}", run.exit))
    })
}

/// One failure, in any run, is final.
fn count(row: &mut Row, standing: VariantState, stage: Stage) {
    match (&mut row.standing, standing) {
        (_, VariantState::Timed(_)) if stage == Stage::WarmingUp => {}
        (VariantState::Timed(times), VariantState::Timed(more)) => times.extend(more),
        (_, standing) => row.standing = standing,
    }
}
