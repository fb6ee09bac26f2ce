//! From a request to a started process: the program itself, the emulator, or a scheduler's client.

use std::io::{self, IsTerminal, PipeWriter};
use std::process::{Command, Stdio};

use tempfile::TempDir;

use super::command::{Executable, NEEDS_GPU};
use super::context::RunRequest;
use super::instrument::{Attached, Instrument, Subject};
use super::launches::{OwnKernels, Unrecorded};
use super::place::Place;
use super::scratch::scratch;
use crate::compile::Error;
use crate::emulator::tracing::Tracing;
use crate::folders::{Folders, create_private};
use crate::host::pty::Pty;
use crate::host::scheduler::{Job, Streams};
use crate::host::{Child, Group, Priority};

/// The program's three streams.
pub enum Io<'a> {
    Ours,
    /// Ours, but its output goes to our stderr, since our stdout is for JSON.
    OursButStdout,
    Pty(&'a Pty),
    /// With its input, and one pipe for both of its outputs.
    Piped(Stdio, PipeWriter),
}

/// The fields are dropped in this order, so a job is cancelled once its client cannot submit it.
pub(super) struct Started {
    pub child: Child,
    pub job: Option<Job>,
    pub attached: Attached,
    pub scratch: Option<TempDir>,
}

pub(super) fn start(request: &RunRequest, folders: &Folders, io: Io) -> Result<Started, Error> {
    let RunRequest {
        context,
        executable,
        folder,
        instrument,
        ..
    } = request;
    if !folder.is_dir() {
        let folder = folder.display();
        return Err(Error::Refused(format!(
            "the folder {folder} no longer exists"
        )));
    }
    let mut builder = context.builder(folders);
    let gives_way = matches!(instrument, Instrument::Recorder(_))
        && !request.place.is_cpu()
        && executable.command().is_some_and(|it| it.has_own_profiler());
    let instrument = if gives_way {
        &Instrument::None
    } else {
        instrument
    };
    let mut subject = match executable {
        Executable::Built(program) => Subject::Program(program.clone()),
        Executable::Command(command) => {
            let words;
            (words, builder.environment) = command.prepare(&builder, &context.arguments)?;
            let own = match (&request.place, instrument) {
                (Place::Cpu(_), _) | (_, Instrument::None) => OwnKernels::default(),
                _ => OwnKernels::find(&command.project, &command.scripts()),
            };
            Subject::Command(words, own)
        }
    };
    let (mut job, mut own_folder) = (None, None);
    let (mut command, attached) = match (&request.place, &mut subject) {
        (Place::Gpu(gpu), _) => {
            let made = scratch(folders).map_err(Error::no_cache(&folders.cache))?;
            let made = own_folder.insert(made).path().to_owned();
            let (mut command, attached) = instrument.on_gpu(subject, made, &builder)?;
            command.envs(gpu.uuid.iter().map(|uuid| ("CUDA_VISIBLE_DEVICES", uuid)));
            (command, attached)
        }
        (Place::Job(wanted), _) => {
            let job = job.insert(Job::new(wanted, &context.environment, folders).map_err(no_job)?);
            create_private(&job.observations()).map_err(no_job)?;
            if let Subject::Program(program) = &mut subject {
                *program = job.carry(program).map_err(no_job)?;
            }
            instrument.on_gpu(subject, job.observations(), &builder)?
        }
        (Place::Cpu(_), Subject::Command(words, _)) => {
            let attached = match instrument {
                Instrument::None => Attached::Nothing,
                _ if instrument.needs_kernels() => {
                    return Err(Error::Refused(NEEDS_GPU.to_owned()));
                }
                _ => Attached::Unrecorded(Unrecorded::NoGpu),
            };
            let mut command = builder.environment.command(&words[0]);
            // There may be GPUs here that are full, or not the user's to use.
            command.args(&words[1..]).env("CUDA_VISIBLE_DEVICES", "");
            (command, attached)
        }
        (Place::Cpu(settings), Subject::Program(artifact)) => {
            let texts = context.texts.iter();
            let texts = texts.map(|(path, text)| (path.into(), text.to_string()));
            let (mut command, attached) = instrument
                .on_cpu(artifact, settings, &texts.collect())
                .map_err(no_temporary_folder)?;
            command.env_clear().envs(context.environment.variables());
            (command, attached)
        }
    };
    let attached = match gives_way {
        true => Attached::Unrecorded(Unrecorded::OwnProfiler),
        false => attached,
    };
    command.args(&context.arguments).current_dir(folder);
    if let Some(job) = &job {
        command = job.launch(&command, io.streams()).map_err(no_job)?;
    }
    let spared = attached.tracing().map(|_| Tracing::REPLAYER);
    let child = (io.connect(&mut command))
        .and_then(|group| Child::start_sparing(&mut command, group, spared))
        .map_err(|cause| cannot_start(&command, &cause))?;
    Ok(Started {
        child,
        job,
        attached,
        scratch: own_folder,
    })
}

impl Io<'_> {
    fn streams(&self) -> Streams {
        let on_terminal = || {
            io::stdin().is_terminal() && io::stdout().is_terminal() && io::stderr().is_terminal()
        };
        match self {
            Self::Ours if on_terminal() => Streams::Terminal,
            Self::Pty(_) => Streams::Terminal,
            _ => Streams::Pipes,
        }
    }

    fn connect(self, command: &mut Command) -> io::Result<Group> {
        Ok(match self {
            Self::Ours => Group::Ours,
            Self::OursButStdout => {
                command.stdout(io::stderr());
                Group::Ours
            }
            Self::Pty(pty) => {
                pty.connect(command)?;
                Group::Session
            }
            Self::Piped(input, output) => {
                command
                    .stdin(input)
                    .stdout(output.try_clone()?)
                    .stderr(output);
                Group::Own(Priority::Normal)
            }
        })
    }
}

fn no_job(cause: io::Error) -> Error {
    Error::Refused(format!("cannot prepare the job: {cause}"))
}

fn no_temporary_folder(cause: io::Error) -> Error {
    Error::Refused(format!(
        "cannot write in {}: {cause}. Set TMPDIR to a folder that has room",
        std::env::temp_dir().display()
    ))
}

fn cannot_start(command: &Command, cause: &io::Error) -> Error {
    let advice = match cause.kind() {
        io::ErrorKind::PermissionDenied => " (on a noexec disk, set XDG_CACHE_HOME to another)",
        _ => "",
    };
    let program = command.get_program().display();
    Error::Refused(format!("cannot start {program}{advice}: {cause}"))
}
