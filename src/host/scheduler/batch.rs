//! Batch jobs. They outlive us, so all that is known of one is in its folder or in the queue.

use std::collections::HashMap;
use std::fmt;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use super::folder::{NAME_PREFIX, NUMBER, OUTPUT, exit_code, jobs_folder, started};
use super::{Queued, Scheduler, clusters};
use crate::folders::Folders;
use crate::host::{Environment, ask};

const RECORD: &str = "batch.json";

#[derive(Serialize, Deserialize)]
pub(super) struct Record {
    scheduler: Scheduler,
    #[serde(default)]
    clusters: Option<String>,
    command: String,
    submitted: SystemTime,
}

impl Record {
    pub fn new(scheduler: Scheduler, clusters: Option<String>, command: &Command) -> Self {
        let program = Path::new(command.get_program())
            .file_name()
            .unwrap_or_default();
        let words: Vec<_> = std::iter::once(program)
            .chain(command.get_args())
            .map(|word| word.to_string_lossy())
            .collect();
        let command = shlex::try_join(words.iter().map(AsRef::as_ref)).unwrap_or_default();
        Self {
            scheduler,
            clusters,
            command,
            submitted: SystemTime::now(),
        }
    }

    pub fn write(&self, folder: &Path) -> io::Result<()> {
        fs::write(folder.join(OUTPUT), "")?;
        fs::write(folder.join(RECORD), serde_json::to_vec(self)?)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum State {
    Listed(Queued),
    Exited(u8),
    /// Out of the queue with no exit code.
    Interrupted,
    /// With why the scheduler could not be asked.
    Unknown(String),
}

impl fmt::Display for State {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Listed(job) => job.fmt(out),
            Self::Exited(code) => write!(out, "exit code {code}"),
            Self::Interrupted => out.write_str("cancelled or timed out"),
            Self::Unknown(why) => write!(out, "unknown: {}", why.lines().next().unwrap_or(why)),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BatchJob {
    /// As the scheduler's own commands show it.
    pub name: String,
    pub number: Option<String>,
    pub command: String,
    pub age: Duration,
    pub state: State,
    pub has_printed: bool,
    pub scheduler: Scheduler,
    clusters: Option<String>,
    folder: PathBuf,
}

impl BatchJob {
    pub fn output(&self) -> PathBuf {
        self.folder.join(OUTPUT)
    }

    pub fn observations(&self) -> PathBuf {
        self.folder.join(super::folder::OBSERVATIONS)
    }

    /// Such as `job 18, exit code 0`.
    pub fn state(&self) -> String {
        match &self.number {
            Some(number) => format!("job {number}, {}", self.state),
            None => self.state.to_string(),
        }
    }

    /// What to say in place of an empty output.
    pub fn silence(&self) -> Option<&'static str> {
        (!self.has_printed).then(|| match self.is_over() {
            true => "It printed nothing.",
            false => "It has printed nothing yet.",
        })
    }

    pub fn is_over(&self) -> bool {
        matches!(self.state, State::Exited(_) | State::Interrupted)
    }

    pub fn cancel(&self, environment: &Environment) -> anyhow::Result<()> {
        let environment = clusters::addressing(self.clusters.as_deref(), environment);
        ask(&mut self.scheduler.cancel(&self.name, &environment)).map(drop)
    }

    /// Deletes its output.
    pub fn remove(&self) -> anyhow::Result<()> {
        anyhow::ensure!(
            self.is_over(),
            "{} has not ended; cancel it first",
            self.name
        );
        Ok(fs::remove_dir_all(&self.folder)?)
    }

    pub fn age_text(&self) -> String {
        match self.age.as_secs() / 60 {
            0 => "just now".to_owned(),
            minutes @ ..120 => format!("{minutes} min ago"),
            minutes @ ..2880 => format!("{} h ago", minutes / 60),
            minutes => format!("{} days ago", minutes / 1440),
        }
    }

    fn read(folder: PathBuf) -> Option<Self> {
        let record: Record = serde_json::from_slice(&fs::read(folder.join(RECORD)).ok()?).ok()?;
        let number = fs::read_to_string(folder.join(NUMBER)).ok();
        Some(Self {
            number: number.or_else(|| Some(started(&folder)?.1)),
            has_printed: folder.join(OUTPUT).metadata().is_ok_and(|it| it.len() > 0),
            name: folder.file_name()?.to_str()?.to_owned(),
            command: record.command,
            age: record.submitted.elapsed().unwrap_or_default(),
            state: ending(&folder),
            scheduler: record.scheduler,
            clusters: record.clusters,
            folder,
        })
    }
}

fn ending(folder: &Path) -> State {
    exit_code(folder).map_or(State::Interrupted, State::Exited)
}

/// The user's batch jobs, newest first. A scheduler is asked only if one of its jobs may be alive.
pub fn list(folders: &Folders, environment: &Environment) -> Vec<BatchJob> {
    let entries = fs::read_dir(jobs_folder(folders))
        .into_iter()
        .flatten()
        .flatten();
    let mut jobs: Vec<_> = entries
        .filter_map(|entry| BatchJob::read(entry.path()))
        .collect();
    jobs.sort_by_key(|job| job.age);
    let mut queues = HashMap::new();
    for job in jobs
        .iter_mut()
        .filter(|job| job.state == State::Interrupted)
    {
        let queue = queues
            .entry((job.scheduler, job.clusters.clone()))
            .or_insert_with(|| {
                let environment = clusters::addressing(job.clusters.as_deref(), environment);
                job.scheduler.queue(NAME_PREFIX, &environment)
            });
        job.state = match queue {
            Ok(queue) => (queue.iter().find(|it| it.name == job.name).cloned())
                .map_or_else(|| ending(&job.folder), State::Listed),
            Err(why) => State::Unknown(format!("{why:#}")),
        };
        if let State::Listed(listed) = &job.state {
            job.number = Some(listed.id.clone());
        }
    }
    jobs
}
