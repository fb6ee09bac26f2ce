//! What watches a program while it runs. Only one can at a time.

use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::launches::{self, Depth, LaunchSettings, Recording, Unrecorded, recorder};
use super::ncu::{self, Choice, NoCounters, Profile};
use super::sanitizer;
use crate::compile::{Builder, Error};
use crate::emulator::findings::source::Texts;
use crate::emulator::streams::Schedule;
use crate::emulator::trace::TraceOptions;
use crate::emulator::tracing::{self, Tracing};
use crate::emulator::{CheckLevel, EmulatedRun, EmulatorSettings, Listing, Report};
use crate::host::Exit;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Instrument {
    #[default]
    None,
    /// Launches and copies and, on a GPU, failed calls. The emulator sees those in every run.
    Recorder(Depth),
    /// The emulator's own checks on the CPU, and Compute Sanitizer on a GPU.
    Checks,
    /// On a GPU, with the path of ncu.
    Profiler(PathBuf, Choice),
    /// On the CPU.
    Trace(TraceOptions),
}

#[derive(Clone, Debug, Default)]
pub enum Measured {
    #[default]
    Nothing,
    Launches(Result<Recording, Unrecorded>),
    Profile(Result<Vec<Profile>, NoCounters>),
    Trace(tracing::Outcome),
    Schedule(Schedule),
}

impl Measured {
    pub fn launches(self) -> Option<Result<Recording, Unrecorded>> {
        match self {
            Self::Launches(launches) => Some(launches),
            _ => None,
        }
    }

    pub fn trace(&self) -> tracing::Outcome {
        match self {
            Self::Trace(outcome) => *outcome,
            _ => tracing::Outcome::default(),
        }
    }
}

/// All that a run tells, besides its output and how it ended.
#[derive(Clone, Debug, Default)]
pub struct Observed {
    pub report: Report,
    pub measured: Measured,
    /// The instrument's own word that it watched to the end. Without it, silence proves nothing.
    pub is_whole: bool,
    /// In words, that a job's node had no GPU for the program.
    pub no_gpu: Option<String>,
}

/// An instrument that is ready for its run.
pub(super) enum Attached {
    Nothing,
    Emulator(EmulatedRun, Option<Tracing>),
    /// Each of these three writes in its folder.
    Recorder(PathBuf, Result<Depth, Unrecorded>),
    /// With the program.
    Sanitizer(PathBuf, PathBuf),
    Profiler(PathBuf),
}

impl Instrument {
    /// That of an ordinary run.
    pub fn usual(settings: &LaunchSettings, depth: Depth) -> Self {
        match settings.record {
            true => Self::Recorder(depth),
            false => Self::None,
        }
    }

    /// The command that runs `program` on a GPU. A compute node must see `folder`.
    pub(super) fn on_gpu(
        &self,
        program: &Path,
        folder: PathBuf,
        builder: &Builder,
    ) -> Result<(Command, Attached), Error> {
        let mut words = match self {
            Self::None | Self::Recorder(_) | Self::Trace(_) => Vec::new(),
            Self::Checks => sanitizer::prefix(&sanitizer::find(builder)?, &folder),
            Self::Profiler(tool, choice) => ncu::prefix(tool, choice, &folder),
        };
        words.push(program.into());
        let mut command = builder.environment.command(&words[0]);
        command.args(&words[1..]);
        let attached = match self {
            Self::None | Self::Trace(_) => Attached::Nothing,
            Self::Recorder(depth) => {
                let started = recorder::attach(&mut command, builder, &folder);
                Attached::Recorder(folder, started.map(|()| *depth))
            }
            Self::Checks => Attached::Sanitizer(folder, program.into()),
            Self::Profiler(..) => {
                // ncu writes its numbers as the locale has them.
                command.env("LC_ALL", "C");
                Attached::Profiler(folder)
            }
        };
        Ok((command, attached))
    }

    /// The command that runs `library` in the emulator.
    pub(super) fn on_cpu(
        &self,
        library: &Path,
        settings: &EmulatorSettings,
        texts: &Texts,
    ) -> io::Result<(Command, Attached)> {
        let untraced = |level, listing| {
            io::Result::Ok((EmulatedRun::new(settings, level, listing)?, None, None))
        };
        let (run, tracing, sockets) = match self {
            Self::Trace(options) => {
                let (tracing, run, sockets) = Tracing::new(settings, *options)?;
                (run, Some(tracing), Some(sockets))
            }
            Self::Checks => untraced(CheckLevel::Full, Listing::Schedule)?,
            Self::Recorder(Depth::List) => untraced(CheckLevel::Basic, Listing::Schedule)?,
            _ => untraced(CheckLevel::Basic, Listing::None)?,
        };
        run.use_texts(texts)?;
        let mut command = run.command(library);
        if let Some(sockets) = sockets {
            sockets.give_to(&mut command);
        }
        Ok((command, Attached::Emulator(run, tracing)))
    }
}

impl Attached {
    pub fn tracing(&self) -> Option<&Tracing> {
        match self {
            Self::Emulator(_, tracing) => tracing.as_ref(),
            _ => None,
        }
    }

    pub fn emulator(&self) -> Option<&EmulatedRun> {
        match self {
            Self::Emulator(run, _) => Some(run),
            _ => None,
        }
    }

    pub fn read(&self, exit: Exit) -> io::Result<Observed> {
        let mut observed = Observed::default();
        match self {
            Self::Nothing => {}
            Self::Emulator(run, _) => {
                observed.measured = run.schedule().map_or(Measured::Nothing, Measured::Schedule);
                (observed.report, observed.is_whole) =
                    (run.report(exit.code())?, run.has_finished())
            }
            Self::Sanitizer(folder, program) => {
                (observed.report, observed.is_whole) = sanitizer::read(folder, program, exit)?
            }
            Self::Profiler(folder) => observed.measured = Measured::Profile(ncu::read(folder)),
            Self::Recorder(folder, started) => {
                let read = (started.clone()).and_then(|depth| launches::read(folder, depth, exit));
                observed.measured = Measured::Launches(read.map(|(recording, report)| {
                    (observed.report, observed.is_whole) = (report, !recording.cut_short);
                    recording
                }));
            }
        }
        Ok(observed)
    }
}
