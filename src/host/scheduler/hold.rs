//! One allocation, held across runs so that only the first waits in the queue.
//!
//! Slurm starts steps in an allocation by itself. Grid Engine cannot, so there the allocation is
//! one long `qrsh` whose shell runs each script that [`relay`](super::relay) names.

use std::fs;
use std::io::{self, BufRead, BufReader, Read, Seek};
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Mutex;

use anyhow::bail;

use super::job::{NAME_PREFIX, jobs_folder};
use super::script::SCRIPT;
use super::{Job, JobRequest, JobUpdate, Scheduler, Streams, relay, sge, slurm};
use crate::folders::Folders;
use crate::host::Environment;
use crate::locks::lock;

const GRANTED: &str = "warpdeck-granted ";
/// Marks the folder of a hold.
const HELD: &str = "held";

/// A granted allocation, for as long as its [`Hold`] lasts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Allocation {
    pub scheduler: Scheduler,
    pub id: String,
    /// What was asked for, in words. Later changes to the settings do not reach it.
    pub request: String,
    /// The client's input and output, as another process of ours opens them.
    pipes: [PathBuf; 2],
}

impl Allocation {
    pub(super) fn run(
        &self,
        name: &str,
        script: &Path,
        streams: Streams,
        environment: &Environment,
    ) -> Command {
        match self.scheduler {
            Scheduler::Slurm => slurm::step(&self.id, name, script, streams, environment),
            Scheduler::Sge => relay::command(name, &self.pipes),
        }
    }
}

pub struct Hold {
    /// `None` once released.
    job: Mutex<Option<Job>>,
    job_request: JobRequest,
    client: Mutex<Child>,
    group: nix::unistd::Pid,
    complaints: fs::File,
}

impl Hold {
    pub fn request(
        job_request: &JobRequest,
        environment: &Environment,
        folders: &Folders,
    ) -> io::Result<Self> {
        let job = Job::new(job_request, environment, folders)?;
        let (name, script, settings) = (&job.name, job.folder.join(SCRIPT), &job_request.settings);
        let (text, mut client) = match job_request.scheduler {
            Scheduler::Slurm => (
                format!("echo {GRANTED}$SLURM_JOB_ID; read -r _"),
                slurm::hold(name, &script, settings, environment),
            ),
            Scheduler::Sge => (
                relay::server(&format!("echo {GRANTED}$JOB_ID")),
                sge::interactive(name, &script, Streams::Terminal, settings, environment),
            ),
        };
        fs::write(&script, text)?;
        fs::write(job.folder.join(HELD), "")?;
        let complaints = tempfile::tempfile_in(&job.folder)?;
        client
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(complaints.try_clone()?);
        let client = std::os::unix::process::CommandExt::process_group(&mut client, 0).spawn()?;
        let group = nix::unistd::Pid::from_raw(client.id().cast_signed());
        Ok(Self {
            job: Some(job).into(),
            job_request: job_request.clone(),
            client: client.into(),
            group,
            complaints,
        })
    }

    /// Waits in the queue, and tells how that goes. The error is the scheduler's refusal.
    pub fn granted(&self, tell: impl Fn(JobUpdate) + Send + 'static) -> anyhow::Result<Allocation> {
        let _watch = lock(&self.job).as_ref().map(|job| job.watch(tell));
        let client = &mut *lock(&self.client);
        let (Some(input), Some(output)) = (&client.stdin, &mut client.stdout) else {
            bail!("the allocation has ended");
        };
        let pipes = [input.as_raw_fd(), output.as_raw_fd()]
            .map(|pipe| format!("/proc/{}/fd/{pipe}", std::process::id()).into());
        let mut said = String::new();
        for line in BufReader::new(output).split(b'\n') {
            let line = String::from_utf8_lossy(&line?).into_owned();
            match line.split_once(GRANTED) {
                Some((_, id)) => {
                    return Ok(Allocation {
                        scheduler: self.job_request.scheduler,
                        request: self.job_request.settings.request(),
                        id: id.trim().to_owned(),
                        pipes,
                    });
                }
                None => said.extend([&line, "\n"]),
            }
        }
        (&self.complaints).rewind()?;
        (&self.complaints).read_to_string(&mut said)?;
        bail!("{}\n{}.", said.trim(), self.job_request.settings.advice())
    }

    /// Waits until the allocation is over, for whatever reason.
    pub fn ended(&self) {
        use nix::sys::wait::{Id, WaitPidFlag, waitid};
        // Left unreaped, the client keeps its id, so a late release cannot hit a stranger.
        while waitid(
            Id::Pid(self.group),
            WaitPidFlag::WEXITED | WaitPidFlag::WNOWAIT,
        ) == Err(nix::Error::EINTR)
        {}
    }

    /// Returns once the scheduler has been told.
    pub fn release(&self) {
        drop(lock(&self.job).take());
        let _ = nix::sys::signal::killpg(self.group, nix::sys::signal::Signal::SIGTERM);
    }
}

/// The number of a job that one of the user's sessions holds. With none, the scheduler is not asked.
pub fn held_job(
    scheduler: Scheduler,
    environment: &Environment,
    folders: &Folders,
) -> Option<String> {
    let is_hold = |folder: PathBuf| folder.join(HELD).exists();
    let jobs = jobs_folder(folders);
    let mut entries = jobs.read_dir().ok()?.flatten();
    entries.find(|entry| is_hold(entry.path()))?;
    let mut queue = scheduler.queue(NAME_PREFIX, environment).ok()?.into_iter();
    Some(queue.find(|job| is_hold(jobs.join(&job.name)))?.id)
}

impl Drop for Hold {
    fn drop(&mut self) {
        self.release();
        let _ = lock(&self.client).wait();
    }
}
