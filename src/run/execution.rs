//! One run of a built program, wherever it runs: the command to start, and what the run found.
//!
//! The Output pane starts the command in a pty, and `warpdeck run` on its own terminal.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use super::instrument::{Attached, Instrument, Observed};
use crate::compile::{Arch, Culprit, Diagnostic, Error, Severity, Target};
use crate::emulator::trace::{Launch, Outcome, Tracing};
use crate::emulator::{CheckLevel, EmulatedRun, EmulatorSettings, Finding, FindingKind, Report};
use crate::folders::{Folders, create_private};
use crate::geometry::ThreadId;
use crate::gpu::{Gpu, Snapshot};
use crate::host::deadline::{self, Clock};
use crate::host::scheduler::{Job, JobRequest, JobUpdate, QueueState, Streams, Watch};
use crate::host::{Cancel, Environment, Exit, Priority, TimeLimit, process};

/// Where a program runs, with all that is needed to start it there.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Place {
    Gpu(LocalGpu),
    /// On a compute node's GPU.
    Job(JobRequest),
    Cpu(EmulatorSettings, CheckLevel),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LocalGpu {
    arch: Arch,
    /// With none, `CUDA_VISIBLE_DEVICES` is left as it is.
    uuid: Option<String>,
}

impl LocalGpu {
    /// This GPU in a later reading.
    pub fn among<'a>(&self, gpus: &'a Snapshot) -> Option<&'a Gpu> {
        match &self.uuid {
            Some(uuid) => gpus.gpus.iter().find(|gpu| gpu.uuid == *uuid),
            None => gpus.in_use().ok(),
        }
    }
}

impl Place {
    /// The GPU in use on this machine.
    pub fn gpu_of(gpus: Option<&Snapshot>) -> Self {
        Self::Gpu(LocalGpu {
            arch: Arch::for_gpus(gpus),
            uuid: gpus.and_then(Snapshot::device_to_name),
        })
    }

    /// The build that runs here.
    pub fn target(&self) -> Target {
        match self {
            Self::Gpu(gpu) => Target::Gpu(gpu.arch),
            Self::Job(job_request) => match job_request.settings.sm {
                0 => Target::Gpu(Arch::Portable),
                sm => Target::Gpu(Arch::Sm(sm)),
            },
            Self::Cpu(..) => Target::Emulator,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RunRequest {
    pub place: Place,
    /// What the build for that place made.
    pub artifact: PathBuf,
    pub arguments: Vec<OsString>,
    pub folder: PathBuf,
    pub environment: Environment,
    /// The CPU has no use for it.
    pub instrument: Instrument,
    pub time_limit: Option<TimeLimit>,
}

pub struct Execution {
    pub command: Command,
    /// Dropping it cancels the job.
    pub job: Option<Job>,
    observer: Observer,
}

/// What can tell, afterwards, what the run did.
enum Observer {
    Emulator(EmulatedRun),
    /// With the folder that it writes in, which is ours to remove unless it is the job's.
    Instrument {
        attached: Attached,
        folder: PathBuf,
        _scratch: Option<TempDir>,
    },
}

pub struct Ended {
    /// The program's own, in a job too.
    pub exit: Exit,
    /// What went wrong with the job.
    pub trouble: Option<String>,
    pub observed: io::Result<Observed>,
}

/// A run that nobody watched.
pub struct Captured {
    pub exit: Exit,
    pub output: String,
    pub observed: Observed,
}

/// A private folder in the cache, removed when it is dropped.
pub(super) fn scratch(folders: &Folders) -> io::Result<TempDir> {
    let parent = folders.cache.join("runs");
    create_private(&parent)?;
    TempDir::new_in(parent)
}

impl Execution {
    pub fn prepare(request: &RunRequest, folders: &Folders, streams: Streams) -> io::Result<Self> {
        let RunRequest {
            artifact,
            environment,
            instrument,
            ..
        } = request;
        let instrumented = |program: &Path, folder: PathBuf, _scratch| {
            let (mut command, attached) =
                instrument.attach(program, &folder, environment, folders)?;
            command
                .args(&request.arguments)
                .current_dir(&request.folder);
            io::Result::Ok((
                command,
                Observer::Instrument {
                    attached,
                    folder,
                    _scratch,
                },
            ))
        };
        let (job, (command, observer)) = match &request.place {
            Place::Gpu(gpu) => {
                let scratch = scratch(folders)?;
                let (mut command, observer) =
                    instrumented(artifact, scratch.path().into(), Some(scratch))?;
                command.envs(gpu.uuid.iter().map(|uuid| ("CUDA_VISIBLE_DEVICES", uuid)));
                (None, (command, observer))
            }
            Place::Job(job_request) => {
                let mut job = Job::new(job_request, environment, folders)?;
                let folder = job.observations();
                create_private(&folder)?;
                let (on_node, observer) = instrumented(&job.carry(artifact)?, folder, None)?;
                let command = job.launch(&on_node, streams)?;
                (Some(job), (command, observer))
            }
            Place::Cpu(settings, check_level) => {
                let run = EmulatedRun::new(settings, *check_level)?;
                let (program, arguments) = run.command(artifact, &request.arguments);
                let mut command = environment.command(program);
                command.args(arguments).current_dir(&request.folder);
                (None, (command, Observer::Emulator(run)))
            }
        };
        Ok(Self {
            command,
            job,
            observer,
        })
    }

    /// Has findings worded from these texts, which were compiled in place of their files.
    pub fn use_texts(&self, texts: &Vec<(OsString, String)>) -> io::Result<()> {
        match &self.observer {
            Observer::Emulator(run) => run.use_texts(texts),
            Observer::Instrument { .. } => Ok(()),
        }
    }

    /// Takes how the command ended.
    pub fn finish(self, exit: Exit) -> Ended {
        self.observer.conclude(self.job, exit)
    }

    /// Runs the program to its end, with no input and its output kept.
    pub fn capture(
        request: &RunRequest,
        folders: &Folders,
        cancel: &Cancel,
    ) -> Result<Captured, Error> {
        let failed = || Error::io("run", &request.artifact);
        let Self {
            command,
            job,
            observer,
        } = Self::prepare(request, folders, Streams::Pipes).map_err(failed())?;
        let (finished, reached) = deadline::within(
            request.time_limit,
            |signal| cancel.signal(signal),
            |clock| {
                let _watch = start_clock(clock, job.as_ref(), drop);
                process::run(command, Priority::Normal, cancel)
            },
        );
        let process::Finished { status, output } = finished?;
        let ended = observer.conclude(job, status.into());
        match (reached, ended.trouble) {
            (Some(limit), _) => Err(Error::TimeUp(limit)),
            // The scheduler's own words come last.
            (None, Some(trouble)) => Err(Error::Refused(match last_words(&output) {
                Some(words) => format!("{trouble}. The last words were: {words}"),
                None => trouble,
            })),
            (None, None) => Ok(Captured {
                exit: ended.exit,
                observed: ended.observed.map_err(failed())?,
                output,
            }),
        }
    }
}

impl Observer {
    fn conclude(self, job: Option<Job>, exit: Exit) -> Ended {
        let exit = job.as_ref().map_or(exit, |job| job.exit(exit));
        // This comes first, since a job takes its folder with it.
        let observed = match &self {
            Self::Emulator(run) => run.report(exit.code()).map(|report| Observed {
                report,
                ..Observed::default()
            }),
            Self::Instrument {
                attached, folder, ..
            } => attached.read(folder, exit),
        };
        let observed = match (observed, job.as_ref().and_then(Job::no_gpu)) {
            (Ok(observed), no_gpu) => Ok(Observed { no_gpu, ..observed }),
            // That is why the instrument failed.
            (Err(_), Some(no_gpu)) => Err(io::Error::other(no_gpu)),
            (Err(error), None) => Err(error),
        };
        Ended {
            exit,
            trouble: job.and_then(|job| job.finish(exit)),
            observed,
        }
    }
}

/// Starts the clock now, or when the job leaves the queue. `waits` hears of it until then.
pub fn start_clock(
    clock: Clock,
    job: Option<&Job>,
    waits: impl Fn(QueueState) + Send + 'static,
) -> Option<Watch> {
    let Some(job) = job else {
        clock.start();
        return None;
    };
    Some(job.watch(move |news| match news {
        JobUpdate::QueueState(QueueState::Running { .. }) => clock.start(),
        JobUpdate::QueueState(waiting) => waits(waiting),
        JobUpdate::Gpus(_) => {}
    }))
}

/// The last line of a program's output, cut short.
pub(super) fn last_words(output: &str) -> Option<String> {
    let line = output.lines().rfind(|line| !line.trim().is_empty())?;
    Some(format!("{line:.200}"))
}

/// Runs a traced program. If it is stopped at the limit, its first finding says so.
pub fn trace(
    tracing: &Tracing,
    command: Command,
    limit: Option<TimeLimit>,
    launched: &mut dyn FnMut(Launch),
) -> io::Result<Outcome> {
    let run = |clock: Clock| {
        clock.start();
        tracing.run(command, launched)
    };
    let (outcome, reached) = deadline::within(limit, |_| tracing.stop(), run);
    let mut outcome = outcome?;
    if let Some(limit) = reached {
        let finding = Finding::new(FindingKind::Stopped, None, limit.reached());
        outcome.report.findings.insert(0, finding);
    }
    Ok(outcome)
}

/// A run's findings as rows of Problems.
pub fn rows(report: &Report) -> Vec<Diagnostic> {
    let row = |finding: &Finding, severity| Diagnostic {
        file: finding.file.clone(),
        line: finding.line,
        culprit: culprit(finding),
        ..Diagnostic::new(severity, finding.text())
    };
    let severity = |finding: &Finding| match finding.kind {
        FindingKind::Leak | FindingKind::MissingSync => Severity::Warning,
        FindingKind::Stopped => Severity::Note,
        _ => Severity::Error,
    };
    let findings = report
        .findings
        .iter()
        .map(|finding| row(finding, severity(finding)));
    findings
        .chain(
            report
                .noticed
                .iter()
                .map(|finding| row(finding, Severity::Note)),
        )
        .collect()
}

fn culprit(finding: &Finding) -> Option<Culprit> {
    let (block, thread) = (finding.block?.into(), finding.thread?.into());
    Some(Culprit {
        kernel: finding.kernel.clone()?,
        thread: ThreadId { block, thread },
    })
}
