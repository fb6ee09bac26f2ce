//! One allocation, held across runs so that only the first waits in the queue.
//!
//! Slurm starts steps in an allocation by itself. Grid Engine cannot, so there the allocation is
//! one long `qrsh` whose shell runs each script that [`relay`](super::relay) names.

use std::fs;
use std::io::{self, BufRead, BufReader, PipeReader, PipeWriter, Read, Seek};
use std::os::fd::AsRawFd;
use std::path::PathBuf;
use std::sync::Mutex;

use anyhow::bail;

use super::folder::{NAME_PREFIX, SCRIPT, jobs_folder};
use super::{Allocation, Job, JobRequest, JobUpdate, Scheduler, Streams, relay, sge, slurm};
use crate::folders::Folders;
use crate::host::{Child, Environment, Group, Priority};
use crate::locks::lock;

const GRANTED: &str = "warpdeck-granted ";
/// Marks the folder of a hold.
const HELD: &str = "held";

pub struct Hold {
    /// `None` once released.
    job: Mutex<Option<Job>>,
    job_request: JobRequest,
    clusters: Option<String>,
    client: Child,
    input: PipeWriter,
    output: PipeReader,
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
                slurm::hold(name, &script, settings, &job.environment),
            ),
            Scheduler::Sge => (
                relay::server(&format!("echo {GRANTED}$JOB_ID")),
                sge::interactive(name, &script, Streams::Terminal, settings, environment),
            ),
        };
        fs::write(&script, text)?;
        fs::write(job.folder.join(HELD), "")?;
        let complaints = tempfile::tempfile_in(&job.folder)?;
        let ((their_input, input), (output, their_output)) = (io::pipe()?, io::pipe()?);
        client
            .stdin(their_input)
            .stdout(their_output)
            .stderr(complaints.try_clone()?);
        Ok(Self {
            clusters: job.clusters.clone(),
            job: Some(job).into(),
            job_request: job_request.clone(),
            client: Child::start(&mut client, Group::Own(Priority::Normal))?,
            input,
            output,
            complaints,
        })
    }

    /// Waits in the queue, and tells how that goes. The error is the scheduler's refusal.
    pub fn granted(&self, tell: impl Fn(JobUpdate) + Send + 'static) -> anyhow::Result<Allocation> {
        let _watch = lock(&self.job).as_ref().map(|job| job.watch(tell));
        let (input, output) = (&self.input, &self.output);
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
                        clusters: self.clusters.clone(),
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
        self.client.wait();
    }

    /// Returns once the scheduler has been told.
    pub fn release(&self) {
        drop(lock(&self.job).take());
        self.client.control().stop();
    }
}

/// The number of a job that one of the user's sessions holds. With none, the scheduler is not asked.
pub fn held_job(
    request: &JobRequest,
    environment: &Environment,
    folders: &Folders,
) -> Option<String> {
    let is_hold = |folder: PathBuf| folder.join(HELD).exists();
    let jobs = jobs_folder(folders);
    let mut entries = jobs.read_dir().ok()?.flatten();
    entries.find(|entry| is_hold(entry.path()))?;
    let environment = request.settings.addressing(environment);
    let mut queue = (request.scheduler)
        .queue(NAME_PREFIX, &environment)
        .ok()?
        .into_iter();
    Some(queue.find(|job| is_hold(jobs.join(&job.name)))?.id)
}

impl Drop for Hold {
    fn drop(&mut self) {
        self.release();
    }
}
