//! What watches a program while it runs. Only one can at a time.

mod gdb;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use super::capture::{self, Caches};
use super::injected::{self, Library};
use super::launches::{self, Depth, LaunchSettings, OwnKernels, Recording, Unrecorded};
use super::ncu::{self, Choice, NoCounters, Profile};
use super::sanitizer;
use crate::compile::{Builder, Diagnostic, Error};
use crate::emulator::capture::{Taken, Wanted};
use crate::emulator::findings::{bare_name, source::Texts};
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
    /// The program ends after that launch.
    Capture(Wanted),
    /// On a GPU: cuda-gdb, stopped at this line, which counts from 1.
    Gdb { file: PathBuf, line: usize },
}

#[derive(Clone, Debug, Default)]
pub enum Measured {
    #[default]
    Nothing,
    Launches(Result<Recording, Unrecorded>),
    Profile(Result<Vec<Profile>, NoCounters>),
    Trace(tracing::Outcome),
    Schedule(Schedule),
    Capture(Taken),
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
    /// The tracebacks and compilers' errors in a command's output, once whoever has that has read it.
    pub printed: Vec<Diagnostic>,
}

/// What an instrument is put on.
pub(super) enum Subject {
    Program(PathBuf),
    /// Its words.
    Command(Vec<OsString>, OwnKernels),
}

impl Subject {
    fn own_kernels(&self) -> Option<&OwnKernels> {
        match self {
            Self::Program(_) => None,
            Self::Command(_, own) => Some(own),
        }
    }
}

/// An instrument that is ready for its run.
pub(super) enum Attached {
    Nothing,
    Emulator(EmulatedRun, Option<Tracing>),
    Unrecorded(Unrecorded),
    /// Each of these four writes in its folder.
    Recorder(PathBuf, Depth, Subject),
    Sanitizer(PathBuf, Subject),
    Capturer(PathBuf, OwnKernels, Caches),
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

    /// Whether a run is of no use if it cannot see the kernels.
    pub fn needs_kernels(&self) -> bool {
        !matches!(self, Self::None | Self::Recorder(_))
    }

    /// The command that runs `subject` on a GPU. A compute node must see `folder`.
    pub(super) fn on_gpu(
        &self,
        subject: Subject,
        folder: PathBuf,
        builder: &Builder,
    ) -> Result<(Command, Attached), Error> {
        let own = subject.own_kernels();
        let mut words = match self {
            Self::Checks => sanitizer::prefix(&sanitizer::find(builder)?, &folder),
            Self::Profiler(tool, choice) => ncu::prefix(tool, choice, own, &folder),
            Self::Gdb { file, line } => gdb::prefix(file, *line, builder)?,
            _ => Vec::new(),
        };
        match &subject {
            Subject::Program(program) => words.push(program.into()),
            Subject::Command(its_own, _) => {
                // Older versions of both tools follow no child by themselves.
                if !words.is_empty() {
                    words.extend(["--target-processes".into(), "all".into()]);
                }
                words.extend_from_slice(its_own);
            }
        }
        let mut command = builder.environment.command(&words[0]);
        command.args(&words[1..]);
        let attached = match self {
            Self::None | Self::Trace(_) | Self::Gdb { .. } => Attached::Nothing,
            Self::Recorder(depth) => {
                if let Some(own) = own {
                    let (file, names) = (folder.join("own"), Vec::from_iter(own.names()));
                    fs::write(&file, names.join("\n")).map_err(Error::io("write", &file))?;
                }
                match injected::attach(Library::Recorder, &mut command, builder, &folder) {
                    Ok(()) => Attached::Recorder(folder, *depth, subject),
                    Err(why) => Attached::Unrecorded(why),
                }
            }
            Self::Capture(wanted) => {
                let caches = capture::attach(&mut command, wanted, builder, &folder)?;
                Attached::Capturer(folder, own.cloned().unwrap_or_default(), caches)
            }
            Self::Checks => {
                // Each tensor is then an allocation, whose bounds the sanitizer knows.
                command.env("PYTORCH_NO_CUDA_MEMORY_CACHING", "1");
                Attached::Sanitizer(folder, subject)
            }
            Self::Profiler(..) => {
                // ncu writes its numbers as the locale has them.
                command.env("LC_ALL", "C");
                if own.is_some() {
                    command.env("PYTHONUTF8", "1");
                }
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
        if let Self::Capture(wanted) = self {
            run.capture(wanted)?;
        }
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
                let schedule = || run.schedule().map(Measured::Schedule);
                let taken = run.taken().map(Measured::Capture);
                observed.measured = taken.or_else(schedule).unwrap_or_default();
                (observed.report, observed.is_whole) =
                    (run.report(exit.code())?, run.has_finished())
            }
            Self::Unrecorded(why) => observed.measured = Measured::Launches(Err(why.clone())),
            Self::Sanitizer(folder, Subject::Program(program)) => {
                (observed.report, observed.is_whole) = sanitizer::read(folder, program, exit)?
            }
            Self::Sanitizer(folder, Subject::Command(_, own)) => {
                (observed.report, observed.is_whole) = sanitizer::read_commands(folder, own, exit)?
            }
            Self::Capturer(folder, own, caches) => {
                observed.measured = Measured::Capture(capture::read(folder, own, caches)?)
            }
            Self::Profiler(folder) => observed.measured = Measured::Profile(ncu::read(folder)),
            Self::Recorder(folder, depth, subject) => {
                let read = match subject.own_kernels() {
                    Some(own) => launches::read_commands(folder, own, *depth, exit),
                    None => launches::read(folder, *depth, exit),
                };
                observed.measured = Measured::Launches(read.map(|(recording, report)| {
                    (observed.report, observed.is_whole) = (report, !recording.cut_short);
                    recording
                }));
            }
        }
        if let Measured::Capture(Taken::Whole(capture)) = &observed.measured
            && capture.uses_texels()
        {
            return Err(io::Error::other(format!(
                "{} uses a texture or a surface, which a launch file cannot describe. \
                 Run, check, trace or debug its whole program instead",
                bare_name(&capture.symbol)
            )));
        }
        Ok(observed)
    }
}
