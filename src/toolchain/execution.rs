//! One run of a built program, wherever it runs: the command to start, and what the run found.
//!
//! The Output pane starts the command in a pty, and `warpdeck run` on its own terminal.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use super::instrument::{Attached, Instrument, Observed};
use super::{
    Arch, Cancel, Culprit, Diagnostic, Environment, Error, Priority, Severity, Target, process,
};
use crate::emulator::{EmulatedRun, EmulatorSettings, Finding, FindingKind, Report, Scrutiny};
use crate::folders::{Folders, create_private};
use crate::geometry::ThreadId;
use crate::gpu::{Gpu, Snapshot};
use crate::launcher::Exit;
use crate::launcher::scheduler::{Booking, Job, Streams};

/// Where a program runs, with all that is needed to start it there.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Place {
    Gpu(LocalGpu),
    /// On a compute node's GPU.
    Job(Booking),
    Cpu(EmulatorSettings, Scrutiny),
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
            Self::Job(booking) => match booking.settings.sm {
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
}

pub struct Execution {
    pub command: Command,
    /// Dropping it cancels the job.
    pub job: Option<Job>,
    witness: Witness,
}

/// What can tell, afterwards, what the run did.
enum Witness {
    Emulator(EmulatedRun),
    /// With the folder that it writes in, which is ours to remove unless it is the job's.
    Instrument {
        attached: Attached,
        folder: PathBuf,
        _scratch: Option<TempDir>,
    },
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
                Witness::Instrument {
                    attached,
                    folder,
                    _scratch,
                },
            ))
        };
        let (job, (command, witness)) = match &request.place {
            Place::Gpu(gpu) => {
                let scratch = scratch(folders)?;
                let (mut command, witness) =
                    instrumented(artifact, scratch.path().into(), Some(scratch))?;
                command.envs(gpu.uuid.iter().map(|uuid| ("CUDA_VISIBLE_DEVICES", uuid)));
                (None, (command, witness))
            }
            Place::Job(booking) => {
                let job = Job::new(booking, environment, folders)?;
                let folder = job.observations();
                create_private(&folder)?;
                let (on_node, witness) = instrumented(&job.carry(artifact)?, folder, None)?;
                let command = job.launch(&on_node, streams)?;
                (Some(job), (command, witness))
            }
            Place::Cpu(settings, scrutiny) => {
                let run = EmulatedRun::new(settings, *scrutiny)?;
                let (program, arguments) = run.command(artifact, &request.arguments);
                let mut command = environment.command(program);
                command.args(arguments).current_dir(&request.folder);
                (None, (command, Witness::Emulator(run)))
            }
        };
        Ok(Self {
            command,
            job,
            witness,
        })
    }

    /// Once the command has ended: what went wrong with the job, and what the run found.
    pub fn finish(self, exit: Exit) -> (Option<String>, io::Result<Observed>) {
        self.witness.conclude(self.job, exit)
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
            witness,
        } = Self::prepare(request, folders, Streams::Pipes).map_err(failed())?;
        let finished = process::run(command, Priority::Normal, cancel)?;
        let (exit, output) = (finished.status.into(), finished.output);
        match witness.conclude(job, exit) {
            (Some(trouble), _) => Err(Error::Refused(trouble)),
            (None, observed) => Ok(Captured {
                exit,
                output,
                observed: observed.map_err(failed())?,
            }),
        }
    }
}

impl Witness {
    fn conclude(self, job: Option<Job>, exit: Exit) -> (Option<String>, io::Result<Observed>) {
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
        (job.and_then(|job| job.finish(exit)), observed)
    }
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
