//! What watches a program while it runs on a GPU. Only one can at a time.

use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::launches::{self, Depth, LaunchSettings, Recording, Unrecorded, recorder};
use super::profile::{self, Choice, NoCounters, Profile};
use super::sanitizer;
use crate::compile::{BuildSettings, Builder};
use crate::emulator::Report;
use crate::folders::Folders;
use crate::host::{Environment, Exit};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Instrument {
    #[default]
    None,
    /// These two are found, or built, through the toolkit that the settings lead to.
    Recorder(BuildSettings, Depth),
    Sanitizer(BuildSettings),
    /// With the path of ncu.
    Profiler(PathBuf, Choice),
}

#[derive(Clone, Debug, Default)]
pub enum Measured {
    #[default]
    Nothing,
    Launches(Result<Recording, Unrecorded>),
    Profile(Result<Vec<Profile>, NoCounters>),
}

impl Measured {
    pub fn launches(self) -> Option<Result<Recording, Unrecorded>> {
        match self {
            Self::Launches(launches) => Some(launches),
            Self::Nothing | Self::Profile(_) => None,
        }
    }
}

/// All that a run tells, besides its output and how it ended.
#[derive(Clone, Debug, Default)]
pub struct Observed {
    pub report: Report,
    pub measured: Measured,
    /// In words, that a job's node had no GPU for the program.
    pub no_gpu: Option<String>,
}

/// An instrument that is set to write in a folder.
pub(super) enum Attached {
    Nothing,
    Recorder(Result<(), Unrecorded>, Depth),
    Sanitizer,
    Profiler,
}

impl Instrument {
    /// That of an ordinary run.
    pub fn usual(settings: &LaunchSettings, build: &BuildSettings, depth: Depth) -> Self {
        match settings.record {
            true => Self::Recorder(build.clone(), depth),
            false => Self::None,
        }
    }

    /// The command that runs `program` under this instrument. A compute node must see `folder`.
    pub(super) fn attach(
        &self,
        program: &Path,
        folder: &Path,
        environment: &Environment,
        folders: &Folders,
    ) -> io::Result<(Command, Attached)> {
        let builder = |settings: &BuildSettings| Builder {
            settings: settings.clone(),
            environment: environment.clone(),
            folders: folders.clone(),
        };
        let mut words = match self {
            Self::None | Self::Recorder(..) => Vec::new(),
            Self::Sanitizer(settings) => {
                let tool = sanitizer::find(&builder(settings)).map_err(io::Error::other)?;
                sanitizer::prefix(&tool, folder)
            }
            Self::Profiler(ncu, choice) => profile::prefix(ncu, choice, folder),
        };
        words.push(program.into());
        let mut command = environment.command(&words[0]);
        command.args(&words[1..]);
        let attached = match self {
            Self::None => Attached::Nothing,
            Self::Recorder(settings, depth) => Attached::Recorder(
                recorder::attach(&mut command, &builder(settings), folder),
                *depth,
            ),
            Self::Sanitizer(_) => Attached::Sanitizer,
            Self::Profiler(..) => {
                // ncu writes its numbers as the locale has them.
                command.env("LC_ALL", "C");
                Attached::Profiler
            }
        };
        Ok((command, attached))
    }
}

impl Attached {
    pub(super) fn read(&self, folder: &Path, exit: Exit) -> io::Result<Observed> {
        let mut observed = Observed::default();
        match self {
            Self::Nothing => {}
            Self::Sanitizer => observed.report = sanitizer::read(folder, exit)?,
            Self::Profiler => observed.measured = Measured::Profile(profile::read(folder)),
            Self::Recorder(started, depth) => {
                let read = started
                    .clone()
                    .and_then(|()| launches::read(folder, *depth, exit));
                observed.measured = Measured::Launches(read.map(|(recording, report)| {
                    observed.report = report;
                    recording
                }));
            }
        }
        Ok(observed)
    }
}
