//! Two kernels, or one at two revisions: whether their results agree, which is faster, and why.
//!
//! Each `contender` becomes a launch file. One process runs both and compares their buffers, and on
//! a GPU times them too. A trace of each on the CPU gives the estimate, and the cause of a difference.

mod contender;
mod entry;
mod report;
mod revision;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

pub use contender::{Contender, kernels_of};
use entry::Entry;
pub use report::{NAMES, Origin, Report, Shares, Side, Spread};

use super::execution::last_words;
use super::scratch::scratch;
use super::{Ended, Ending, Execution, Instrument, Place, RunContext, Update};
use crate::compile::{Build, BuildRequest, Diagnostic, Error, Severity, Target};
use crate::emulator::CheckLevel;
use crate::emulator::estimate::{Card, Estimate};
use crate::emulator::trace::{Detail, Listed, TraceOptions, TraceSettings};
use crate::folders::Folders;
use crate::host::{Cancel, Exit, TimeLimit};
use crate::launch::contest::Contest;
use crate::launch::{self, Plan, PlayOptions};

/// How long a GPU's times wait for the trace that explains them.
const PATIENCE: TimeLimit = TimeLimit::seconds(8);

#[derive(Clone, Debug)]
pub struct Comparison {
    pub contenders: [Contender; 2],
    /// The folder, flags and unsaved texts of every build.
    pub build: BuildRequest,
    pub place: Place,
    pub context: RunContext,
    pub folders: Folders,
    /// What the estimate is for, if it runs on the CPU.
    pub gpu: Card,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display)]
pub enum Stage {
    #[default]
    #[strum(to_string = "building both")]
    Building,
    #[strum(to_string = "tracing both on the CPU")]
    Tracing,
    #[strum(to_string = "running both")]
    Running,
}

impl Comparison {
    pub fn run(&self, cancel: &Cancel, show: &mut dyn FnMut(Stage)) -> Result<Report, Error> {
        let folder = scratch(&self.folders).map_err(Error::io("write in", &self.folders.cache))?;
        show(Stage::Building);
        let [a, b] = both(|side| {
            let entry = Entry::of(self, side, folder.path(), cancel)?;
            let program = self.program(&entry, self.place.target(), cancel)?;
            Ok((entry, program))
        })?;
        show(Stage::Tracing);
        let mut sides = both(|side| self.side(side, [&a, &b][side], cancel))?;
        show(Stage::Running);
        let mut other_processes = self.place.processes();
        let report = folder.path().join("report");
        let mut arguments = vec![
            "--against".into(),
            b.1.clone().into(),
            "--report".into(),
            report.clone().into(),
        ];
        let is_repeatable = |it: &Side| {
            it.estimate
                .as_ref()
                .is_some_and(|it| !it.work.reads_own_writes)
        };
        arguments.extend(
            sides
                .iter()
                .all(is_repeatable)
                .then(|| "--repeatable".into()),
        );
        arguments.extend(self.changes(&a.0));
        let (ended, output) = self.play(
            &a.1,
            arguments,
            (self.place.clone(), Instrument::None),
            cancel,
            &mut drop,
        )?;
        let contest =
            Contest::read(&report).ok_or_else(|| Error::Refused(failure(&ended, &output)))?;
        other_processes = other_processes.max(self.place.processes());
        if let Some(timings) = &contest.timings {
            for side in &mut sides {
                side.estimate = side.estimate.take().map(|it| it.on(timings.gpu.card));
            }
        }
        Ok(Report {
            sides,
            agreement: contest.agreement,
            timings: contest.timings,
            other_processes,
        })
    }

    fn program(&self, entry: &Entry, target: Target, cancel: &Cancel) -> Result<PathBuf, Error> {
        let request = BuildRequest {
            target,
            ..entry.request.clone()
        };
        artifact(launch::build(
            &self.context.builder(&self.folders),
            &request,
            cancel,
        )?)
    }

    /// A program has had the user's arguments already. A launch file takes them as `NAME=VALUE`.
    fn changes(&self, entry: &Entry) -> Vec<OsString> {
        match entry.origin {
            Origin::Program => Vec::new(),
            Origin::LaunchFile | Origin::Guess => self.context.arguments.clone(),
        }
    }

    fn play(
        &self,
        program: &Path,
        arguments: Vec<OsString>,
        (place, instrument): (Place, Instrument),
        cancel: &Cancel,
        tell: &mut dyn FnMut(Update),
    ) -> Result<(Ended, String), Error> {
        let mut context = RunContext {
            arguments,
            ..self.context.clone()
        };
        if place != self.place {
            context.run.time_limit = Some(PATIENCE);
        }
        let request = context
            .request(place, program.into(), None)
            .watched_by(instrument);
        Execution::capture(&request, &self.folders, cancel, tell)
    }

    fn side(
        &self,
        side: usize,
        (entry, program): &(Entry, PathBuf),
        cancel: &Cancel,
    ) -> Result<Side, Error> {
        let mut plan = Plan::read(program).map_err(Error::io("read", program))?;
        let changes = self.changes(entry).into_iter();
        let options = PlayOptions {
            changes: changes.map(|it| it.to_string_lossy().into()).collect(),
            ..PlayOptions::default()
        };
        let setup = options
            .apply(&mut plan)
            .map_err(|why| Error::Refused(format!("{why:#}")))?;
        let (estimate, untraced) = match self.estimate(entry, cancel) {
            Err(Error::Refused(why)) if !self.place.is_cpu() => (None, Some(why)),
            estimate => (Some(estimate?), None),
        };
        Ok(Side {
            contender: self.contenders[side].clone(),
            kernel: plan
                .file
                .kernel
                .split('(')
                .next()
                .unwrap_or_default()
                .to_owned(),
            shape: setup.shape,
            origin: entry.origin,
            estimate,
            untraced,
        })
    }

    fn estimate(&self, entry: &Entry, cancel: &Cancel) -> Result<Estimate, Error> {
        let instrument = Instrument::Trace(TraceOptions {
            settings: TraceSettings {
                estimate_for: Some(self.gpu),
                ..TraceSettings::default()
            },
            check_level: CheckLevel::Basic,
            stop_after: Some(0),
            detail: Detail::Counters,
            listed: Listed::Kernels,
        });
        let (program, mut estimate) = (self.program(entry, Target::Emulator, cancel)?, None);
        let keep = &mut |update| {
            if let Update::Launched(launch) = update {
                estimate = launch.estimate;
            }
        };
        let (ended, output) = self.play(
            &program,
            self.changes(entry),
            (self.context.cpu(), instrument),
            cancel,
            keep,
        )?;
        estimate.ok_or_else(|| {
            Error::Refused(match ended.ending {
                Ending::TimeUp(limit) if !self.place.is_cpu() => {
                    format!("it takes over {limit} there")
                }
                _ => failure(&ended, &output),
            })
        })
    }
}

/// Does `work` for each side at once. A refusal says whose it is.
fn both<T: Send>(work: impl Fn(usize) -> Result<T, Error> + Sync) -> Result<[T; 2], Error> {
    let work = |side: usize| {
        work(side).map_err(|error| match error {
            Error::Refused(why) => Error::Refused(format!("{}: {why}", NAMES[side])),
            other => other,
        })
    };
    std::thread::scope(|scope| {
        let (second, first) = (scope.spawn(|| work(1)), work(0));
        let second = second
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        Ok([first?, second?])
    })
}

fn artifact(build: Build) -> Result<PathBuf, Error> {
    build.artifact.ok_or_else(|| {
        let error = (build.diagnostics.iter()).find(|row| row.severity == Severity::Error);
        let short = |row: &Diagnostic| {
            let mut row = row.clone();
            row.file = row.file.and_then(|it| it.file_name().map(Into::into));
            row.to_string()
        };
        Error::Refused(error.map_or("it does not build".into(), short))
    })
}

fn failure(ended: &Ended, output: &str) -> String {
    let report = &ended.observed.report;
    let finding = report.findings.iter().chain(&report.noticed).next();
    let said = last_words(output).map(|it| it.trim_start_matches("warpdeck: ").to_owned());
    match (ended.ending, finding) {
        (Ending::TimeUp(limit), _) => limit.reached(),
        (_, Some(finding)) => finding.text_with_line(),
        _ if ended.exit == Exit::SUCCESS => "the launch gave no result".into(),
        _ => (ended.observed.no_gpu.clone().or(said))
            .unwrap_or_else(|| format!("it ended with {}", ended.exit)),
    }
}
