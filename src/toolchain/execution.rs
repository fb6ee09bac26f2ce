//! One run of a built program, wherever it runs: the command to start, and what the run found.
//!
//! The Output pane starts the command in a pty, and `warpdeck run` on its own terminal.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::{Arch, Culprit, Diagnostic, Environment, Severity, Target};
use crate::emulator::{EmulatedRun, EmulatorSettings, Finding, FindingKind, Report, Scrutiny};
use crate::folders::Folders;
use crate::geometry::ThreadId;
use crate::gpu::Snapshot;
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
}

pub struct Execution {
    pub command: Command,
    /// Dropping it cancels the job.
    pub job: Option<Job>,
    emulated: Option<EmulatedRun>,
}

impl Execution {
    pub fn prepare(request: &RunRequest, folders: &Folders, streams: Streams) -> io::Result<Self> {
        let Place::Job(booking) = &request.place else {
            return Self::directly(request, &request.artifact);
        };
        let job = Job::new(booking, &request.environment, folders)?;
        let on_node = Self::directly(request, &job.carry(&request.artifact)?)?;
        Ok(Self {
            command: job.launch(&on_node.command, streams)?,
            job: Some(job),
            ..on_node
        })
    }

    /// The command as it runs on the machine that has the GPU, or that emulates one.
    fn directly(request: &RunRequest, artifact: &Path) -> io::Result<Self> {
        let arguments = &request.arguments;
        let (emulated, (program, arguments)) = match &request.place {
            Place::Gpu(_) | Place::Job(_) => (None, (artifact.to_owned(), arguments.clone())),
            Place::Cpu(settings, scrutiny) => {
                let run = EmulatedRun::new(settings, *scrutiny)?;
                let command = run.command(artifact, arguments);
                (Some(run), command)
            }
        };
        let mut command = request.environment.command(program);
        command.args(arguments).current_dir(&request.folder);
        if let Place::Gpu(LocalGpu {
            uuid: Some(uuid), ..
        }) = &request.place
        {
            command.env("CUDA_VISIBLE_DEVICES", uuid);
        }
        Ok(Self {
            command,
            job: None,
            emulated,
        })
    }

    /// What the run found, once the command has ended.
    pub fn report(self, exit: Exit) -> io::Result<Report> {
        self.emulated
            .map_or_else(|| Ok(Report::default()), |run| run.report(exit.code()))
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
