//! One job, from its folder to its end.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::folder::{
    EXIT, GPUS, NAME_PREFIX, NUMBER, OBSERVATIONS, OUTPUT, PROGRAM, SCRIPT, STARTED, VARIABLES,
    exit_code, jobs_folder, started,
};
use super::guard::{Guard, Verdict};
use super::script::{self, Snapshot};
use super::{
    JobMode, JobRequest, JobUpdate, Scheduler, Streams, Watch, batch, clusters, relay, sge, slurm,
};
use crate::folders::{Folders, create_private};
use crate::gpu::{Reading, Unavailable};
use crate::host::{Environment, Exit};

/// Dropping it cancels the job, and waits until the scheduler has been told.
pub struct Job {
    request: JobRequest,
    pub(super) name: String,
    pub(super) folder: PathBuf,
    pub(super) clusters: Option<String>,
    /// With the clusters named, so that every client asks the same ones.
    pub(super) environment: Environment,
    cache: PathBuf,
    snapshot: Option<Snapshot>,
    guard: Guard,
}

impl Job {
    pub fn new(
        request: &JobRequest,
        environment: &Environment,
        folders: &Folders,
    ) -> io::Result<Self> {
        let scheduler = request.scheduler;
        scheduler.require(environment)?;
        request.settings.require_sound()?;
        let clusters = request.clusters(environment);
        let environment = clusters::addressing(clusters.as_deref(), environment);
        let name = format!("{NAME_PREFIX}{:08x}", fastrand::u32(..));
        let folder = jobs_folder(folders).join(&name);
        let guard = Guard::start(&scheduler.cancel(&name, &environment), &folder)?;
        create_private(&folder.join(PROGRAM))?;
        // NFS remembers that a file is missing, but reads one that exists afresh.
        for file in [STARTED, GPUS, EXIT] {
            fs::write(folder.join(file), "")?;
        }
        Ok(Self {
            request: request.clone(),
            name,
            folder,
            environment,
            clusters,
            cache: folders.cache.clone(),
            snapshot: None,
            guard,
        })
    }

    /// Where the node will find the program. One in the cache moves in with the job: the cache may
    /// be on a local disk, or be trimmed while the job waits. Any other may be built again by then.
    pub fn carry(&mut self, program: &Path) -> io::Result<PathBuf> {
        let name = program.file_name().unwrap_or_default();
        let copy = self.folder.join(PROGRAM).join(name);
        if program.starts_with(&self.cache) {
            fs::hard_link(program, &copy).or_else(|_| fs::copy(program, &copy).map(drop))?;
            return Ok(copy);
        }
        if !matches!(self.request.mode, JobMode::Within(_)) {
            fs::copy(program, &copy)?;
            let original = program.to_owned();
            self.snapshot = Some(Snapshot { original, copy });
        }
        Ok(program.to_owned())
    }

    /// A folder for what watches the program on the node.
    pub fn observations(&self) -> PathBuf {
        self.folder.join(OBSERVATIONS)
    }

    /// The command to start here, so that `command` runs there.
    pub fn launch(&self, command: &Command, streams: Streams) -> io::Result<Command> {
        let Self {
            request:
                JobRequest {
                    scheduler,
                    settings,
                    mode,
                },
            name,
            folder,
            environment,
            ..
        } = self;
        let (script, output) = (folder.join(SCRIPT), folder.join(OUTPUT));
        fs::write(folder.join(VARIABLES), script::exports(command).0)?;
        fs::write(
            &script,
            script::running(command, folder, self.snapshot.as_ref(), mode).0,
        )?;
        let mut client = match (mode, scheduler) {
            // From inside a job, srun would start a step in it whatever it was asked for.
            (JobMode::Interactive, Scheduler::Slurm) => match environment.get("SLURM_JOB_ID") {
                Some(id) => slurm::step(&id.to_string_lossy(), name, &script, streams, environment),
                None => slurm::interactive(name, &script, streams, settings, environment),
            },
            (JobMode::Interactive, Scheduler::Sge) => {
                sge::interactive(name, &script, streams, settings, environment)
            }
            (JobMode::Within(held), Scheduler::Slurm) => {
                slurm::step(&held.id, name, &script, streams, environment)
            }
            (JobMode::Within(held), Scheduler::Sge) => relay::command(name, &held.pipes),
            (JobMode::Batch, Scheduler::Slurm) => {
                slurm::batch(name, &script, &output, settings, environment)
            }
            (JobMode::Batch, Scheduler::Sge) => {
                sge::batch(name, &script, &output, settings, environment)
            }
        };
        if *mode == JobMode::Batch {
            batch::Record::new(*scheduler, self.clusters.clone(), command).write(folder)?;
        }
        if client.get_current_dir().is_none() {
            client.current_dir(command.get_current_dir().unwrap_or(folder));
        }
        Ok(client)
    }

    /// Tells how the job is doing, until the watch is dropped.
    pub fn watch(&self, tell: impl Fn(JobUpdate) + Send + 'static) -> Watch {
        let (name, folder) = (self.name.clone(), self.folder.clone());
        Watch::start(&self.request, name, folder, self.environment.clone(), tell)
    }

    /// How the program ended, given how the command did.
    pub fn exit(&self, command: Exit) -> Exit {
        let is_told = command == Exit::SUCCESS && self.request.mode != JobMode::Batch;
        let own = exit_code(&self.folder).filter(|_| is_told);
        own.map_or(command, |code| Exit::Code(code.into()))
    }

    /// Says what went wrong if `exit` was not the program's own end.
    pub fn finish(mut self, exit: Exit) -> Option<String> {
        if self.request.mode == JobMode::Batch && exit == Exit::SUCCESS {
            self.guard.verdict = Verdict::Keep;
            self.note_number();
        } else if exit_code(&self.folder).is_some() && exit.code().is_some() {
            self.guard.verdict = Verdict::Over;
        } else {
            return Some(self.trouble(exit));
        }
        None
    }

    /// The scheduler forgets a job soon after its end.
    fn note_number(&self) {
        let listed = self.request.scheduler.queue(&self.name, &self.environment);
        if let Some(job) = listed.ok().and_then(|mut jobs| jobs.pop()) {
            let _ = fs::write(self.folder.join(NUMBER), job.id);
        }
    }

    fn trouble(&self, exit: Exit) -> String {
        let JobRequest {
            scheduler,
            settings,
            ..
        } = &self.request;
        match exit {
            _ if started(&self.folder).is_some() => format!(
                "the job ended before the program did: it was cancelled, or passed its limit of {}",
                settings.time
            ),
            // These are a shell's codes for a script that it cannot find.
            Exit::Code(2 | 127) => format!(
                "the node may not see {}. Set XDG_STATE_HOME to a folder that the nodes share",
                self.folder.display()
            ),
            _ => format!("{scheduler} did not run the job. {}", settings.advice()),
        }
    }

    /// In words, that the node had no GPU for the program.
    pub fn no_gpu(&self) -> Option<String> {
        let settings = &self.request.settings;
        let reading = fs::read(self.folder.join(GPUS)).ok()?;
        let lack = match serde_json::from_slice::<Reading>(&reading).ok()? {
            _ if settings.gpus == 0 && settings.flags.is_empty() => return None,
            Err(Unavailable::NoDriver) => "no NVIDIA driver".to_owned(),
            Err(why) => format!("no usable GPU: {why}"),
            Ok(gpus) => format!("no usable GPU: {}", gpus.in_use().err()?),
        };
        let (node, _) = started(&self.folder)?;
        let advice = settings.advice();
        Some(format!(
            "the job's node, {node}, has {lack}. Check the partition and the GPU request. {advice}"
        ))
    }
}
