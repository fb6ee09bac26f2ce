//! One run of a built program, wherever it runs: the command to start, and what the run found.
//!
//! The Output pane starts the command in a pty, and `warpdeck run` on its own terminal.

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::process::Command;

use super::{Arch, Diagnostic, Environment, Severity, Target};
use crate::emulator::{EmulatedRun, EmulatorSettings, Finding, FindingKind, Report, Scrutiny};
use crate::launcher::Exit;

/// Where a program runs, with all that is needed to start it there.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Place {
    Gpu(Arch),
    Cpu(EmulatorSettings, Scrutiny),
}

impl Place {
    /// The build that runs here.
    pub fn target(&self) -> Target {
        match self {
            Self::Gpu(arch) => Target::Gpu(*arch),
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
    emulated: Option<EmulatedRun>,
}

impl Execution {
    pub fn prepare(request: &RunRequest) -> io::Result<Self> {
        let RunRequest {
            artifact,
            arguments,
            ..
        } = request;
        let (emulated, (program, arguments)) = match &request.place {
            Place::Gpu(_) => (None, (artifact.clone(), arguments.clone())),
            Place::Cpu(settings, scrutiny) => {
                let run = EmulatedRun::new(settings, *scrutiny)?;
                let command = run.command(artifact, arguments);
                (Some(run), command)
            }
        };
        let mut command = request.environment.command(program);
        command.args(arguments).current_dir(&request.folder);
        Ok(Self { command, emulated })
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
