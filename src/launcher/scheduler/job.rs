//! One job, from its folder to its end.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::guard::{Guard, Verdict};
use super::script::{self, EXIT, GPUS, OUTPUT, PROGRAM, SCRIPT, STARTED, VARIABLES};
use super::{Allocation, News, Scheduler, SchedulerSettings, Watch, batch, sge, slurm};
use crate::folders::{Folders, create_private};
use crate::launcher::{Environment, Exit};

pub(super) const OBSERVATIONS: &str = "observations";
pub(super) const NAME_PREFIX: &str = "warpdeck-";

/// What is asked of a scheduler.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Booking {
    pub scheduler: Scheduler,
    pub settings: SchedulerSettings,
    pub manner: Manner,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Manner {
    /// The command waits in the queue, carries the program's input and output, and ends with it.
    Interactive,
    /// The same, with no wait.
    Within(Allocation),
    /// The command only submits the job, which outlives us.
    Batch,
}

/// What the command's input and output will be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Streams {
    /// The program gets a terminal too, so that it prints line by line.
    Terminal,
    Pipes,
}

/// Dropping it cancels the job, and waits until the scheduler has been told.
pub struct Job {
    pub(super) booking: Booking,
    pub(super) name: String,
    pub(super) folder: PathBuf,
    pub(super) environment: Environment,
    cache: PathBuf,
    guard: Guard,
}

pub(super) fn jobs_folder(folders: &Folders) -> PathBuf {
    folders.state.join("jobs-v1")
}

impl Job {
    pub fn new(
        booking: &Booking,
        environment: &Environment,
        folders: &Folders,
    ) -> io::Result<Self> {
        let scheduler = booking.scheduler;
        scheduler.require(environment)?;
        let name = format!("{NAME_PREFIX}{:08x}", fastrand::u32(..));
        let folder = jobs_folder(folders).join(&name);
        let guard = Guard::start(&scheduler.cancel(&name, environment), &folder)?;
        create_private(&folder.join(PROGRAM))?;
        // NFS remembers that a file is missing, but reads one that exists afresh.
        for file in [STARTED, GPUS, EXIT] {
            fs::write(folder.join(file), "")?;
        }
        Ok(Self {
            booking: booking.clone(),
            name,
            folder,
            environment: environment.clone(),
            cache: folders.cache.clone(),
            guard,
        })
    }

    /// Where the node will find a file. One in the cache moves in with the job: the cache may be on
    /// a local disk, or be trimmed while the job waits.
    pub fn carry(&self, file: &Path) -> io::Result<PathBuf> {
        let Some(name) = file.file_name().filter(|_| file.starts_with(&self.cache)) else {
            return Ok(file.to_owned());
        };
        let carried = self.folder.join(PROGRAM).join(name);
        fs::hard_link(file, &carried).or_else(|_| fs::copy(file, &carried).map(drop))?;
        Ok(carried)
    }

    /// A folder for what watches the program on the node.
    pub fn observations(&self) -> PathBuf {
        self.folder.join(OBSERVATIONS)
    }

    /// The command to start here, so that `command` runs there.
    pub fn launch(&self, command: &Command, streams: Streams) -> io::Result<Command> {
        let Self {
            booking:
                Booking {
                    scheduler,
                    settings,
                    manner,
                },
            name,
            folder,
            environment,
            ..
        } = self;
        let reporter = std::env::current_exe()
            .ok()
            .filter(|_| *manner != Manner::Batch);
        let (script, output) = (folder.join(SCRIPT), folder.join(OUTPUT));
        fs::write(folder.join(VARIABLES), script::exports(command).0)?;
        fs::write(
            &script,
            script::running(command, folder, reporter.as_deref()).0,
        )?;
        let mut client = match (manner, scheduler) {
            (Manner::Interactive, Scheduler::Slurm) => {
                slurm::interactive(name, &script, streams, settings, environment)
            }
            (Manner::Interactive, Scheduler::Sge) => {
                sge::interactive(name, &script, streams, settings, environment)
            }
            (Manner::Within(allocation), _) => allocation.run(name, &script, streams, environment),
            (Manner::Batch, Scheduler::Slurm) => {
                slurm::batch(name, &script, &output, settings, environment)
            }
            (Manner::Batch, Scheduler::Sge) => {
                sge::batch(name, &script, &output, settings, environment)
            }
        };
        if *manner == Manner::Batch {
            batch::Record::new(*scheduler, command).write(folder)?;
        }
        if client.get_current_dir().is_none() {
            client.current_dir(command.get_current_dir().unwrap_or(folder));
        }
        Ok(client)
    }

    /// Tells how the job is doing, until the watch is dropped.
    pub fn watch(&self, tell: impl Fn(News) + Send + 'static) -> Watch {
        Watch::start(self, tell)
    }

    /// Takes how the command ended. Says what went wrong if that was not the program's own end.
    pub fn finish(mut self, exit: Exit) -> Option<String> {
        let scheduler = self.booking.scheduler;
        let wrote = |file| fs::read(self.folder.join(file)).is_ok_and(|bytes| !bytes.is_empty());
        let (verdict, trouble) = match &self.booking.manner {
            Manner::Batch if exit == Exit::SUCCESS => (Verdict::Keep, None),
            _ if wrote(EXIT) && exit.code().is_some() => (Verdict::Over, None),
            _ if wrote(STARTED) => {
                let limit = self.booking.settings.time;
                (
                    Verdict::Cancel,
                    Some(format!(
                        "the job ended before the program did: it was cancelled, or passed its limit of {limit}"
                    )),
                )
            }
            // These are a shell's codes for a script that it cannot find.
            _ if matches!(exit, Exit::Code(2 | 127)) => {
                let folder = self.folder.display();
                (
                    Verdict::Cancel,
                    Some(format!(
                        "the node may not see {folder}. Set XDG_STATE_HOME to a folder that the nodes share"
                    )),
                )
            }
            _ => (
                Verdict::Cancel,
                Some(format!("{scheduler} did not run the job")),
            ),
        };
        self.guard.verdict = verdict;
        trouble
    }
}
