//! What every run of a program has in common. The place, the working folder, the environment and
//! the time limit are decided here and nowhere else.

use std::ffi::OsString;
use std::path::PathBuf;

use super::command::{Executable, UserCommand};
use super::instrument::Instrument;
use super::place::{Place, Placement};
use crate::compile::{BuildSettings, Builder};
use crate::emulator::EmulatorSettings;
use crate::folders::Folders;
use crate::gpu::Reading;
use crate::host::scheduler::{JobMode, JobRequest, SchedulerSettings, users_allocation};
use crate::host::{Environment, On, RunSettings};
use crate::text::Snapshot;

#[derive(Clone, Debug, PartialEq)]
pub struct RunContext {
    pub run: RunSettings,
    pub scheduler: SchedulerSettings,
    pub emulator: EmulatorSettings,
    /// These lead to the toolkit, and so to the tools that watch a run.
    pub build: BuildSettings,
    /// With the project's modules loaded.
    pub environment: Environment,
    pub start_in: StartIn,
    pub arguments: Vec<OsString>,
    /// What was compiled in place of these files. Findings are worded from it.
    pub texts: Vec<(PathBuf, Snapshot)>,
}

/// The program's working folder.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum StartIn {
    /// As from a shell, where the user's relative paths mean that folder.
    Folder(PathBuf),
    /// The folder of its project or its source, and this if its build names none.
    OwnOr(PathBuf),
}

#[derive(Clone, Debug, PartialEq)]
pub struct RunRequest {
    pub context: RunContext,
    pub place: Place,
    pub executable: Executable,
    pub folder: PathBuf,
    pub instrument: Instrument,
}

impl RunContext {
    /// For a program of our own, to which only the toolkit's settings apply.
    pub fn bare(builder: &Builder, start_in: StartIn) -> Self {
        Self {
            run: RunSettings::default(),
            scheduler: SchedulerSettings::default(),
            emulator: EmulatorSettings {
                arch: builder.settings.emulated,
                ..EmulatorSettings::default()
            },
            build: builder.settings.clone(),
            environment: builder.environment.clone(),
            start_in,
            arguments: Vec::new(),
            texts: Vec::new(),
        }
    }

    pub fn builder(&self, folders: &Folders) -> Builder {
        Builder {
            settings: self.build.clone(),
            environment: self.environment.clone(),
            folders: folders.clone(),
        }
    }

    pub fn cpu(&self) -> Place {
        Place::Cpu(self.emulator.clone())
    }

    /// `gpus` has the GPU to use chosen.
    pub fn place(&self, wanted: On, mode: JobMode, gpus: Option<&Reading>) -> Placement {
        let on = match wanted {
            On::Auto => self.run.on(&self.environment),
            chosen => chosen,
        };
        if let Some(scheduler) = on.scheduler() {
            let granted =
                users_allocation(&self.environment).filter(|it| it.scheduler == scheduler);
            let mode = match (mode, granted) {
                (JobMode::Interactive, Some(granted)) => JobMode::Within(granted.into()),
                (mode, _) => mode,
            };
            return Placement::At(Place::Job(JobRequest {
                scheduler,
                settings: self.scheduler.clone(),
                mode,
            }));
        }
        let gpus = match gpus {
            _ if on == On::Cpu => return Placement::At(self.cpu()),
            None => return Placement::NeedsReading,
            Some(reading) => reading.as_ref().map_err(Clone::clone),
        };
        match gpus.and_then(|gpus| gpus.in_use().map(|_| gpus)) {
            Ok(gpus) => match (Place::gpu_of(Some(gpus)), gpus.holders()) {
                (place, Some(holders)) => Placement::Full(place, holders),
                (place, None) => Placement::At(place),
            },
            Err(why) if on == On::Auto => Placement::CpuInstead(why),
            Err(why) => Placement::NoGpu(why),
        }
    }

    /// A run that nothing watches. `own` is the folder that the build of `artifact` names.
    pub fn request(self, place: Place, artifact: PathBuf, own: Option<PathBuf>) -> RunRequest {
        self.request_of(Executable::Built(artifact), place, own)
    }

    pub fn command(self, place: Place, command: UserCommand) -> RunRequest {
        let folder = command.folder().to_owned();
        self.request_of(Executable::Command(command), place, Some(folder))
    }

    fn request_of(self, executable: Executable, place: Place, own: Option<PathBuf>) -> RunRequest {
        let folder = match &self.start_in {
            StartIn::Folder(folder) => folder.clone(),
            StartIn::OwnOr(folder) => own.unwrap_or_else(|| folder.clone()),
        };
        RunRequest {
            context: self,
            place,
            executable,
            folder,
            instrument: Instrument::None,
        }
    }
}

impl RunRequest {
    pub fn watched_by(self, instrument: Instrument) -> Self {
        Self { instrument, ..self }
    }
}
