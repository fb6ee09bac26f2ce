//! Slurm and Grid Engine: starting a command on a compute node, watching it, and cancelling it.
//!
//! A job is a private folder in the user's home, which the node shares, and a name of our own
//! making, by which it can be cancelled before the scheduler has told us its number.

pub mod batch;
mod clusters;
mod folder;
mod guard;
mod hold;
mod job;
pub mod relay;
mod request;
mod script;
mod settings;
mod sge;
mod slurm;
mod watch;

use std::process::Command;

pub use hold::{Hold, held_job};
pub use job::Job;
pub use request::{Allocation, JobMode, JobRequest, Streams};
pub use script::{REPORTER_SUBCOMMAND, SUPERVISOR_SUBCOMMAND};
pub use settings::SchedulerSettings;
pub use watch::{JobUpdate, QueueState, Watch};

use super::Environment;
use crate::gpu::Unavailable;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display, serde::Serialize, serde::Deserialize,
)]
#[serde(rename_all = "lowercase")]
pub enum Scheduler {
    Slurm,
    #[strum(to_string = "Grid Engine")]
    Sge,
}

/// One of the user's jobs, as the scheduler lists it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Queued {
    pub name: String,
    pub id: String,
    /// In a word, such as `pending`.
    pub state: String,
    /// Why it waits, in the scheduler's words.
    pub reason: Option<String>,
}

impl std::fmt::Display for Queued {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(&self.state)?;
        self.reason
            .iter()
            .try_for_each(|reason| write!(out, ": {reason}"))
    }
}

/// A partition or a queue.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Partition {
    pub name: String,
    /// Such as `default` and `up to 2h`.
    pub facts: Vec<String>,
}

impl Partition {
    fn note(&mut self, fact: &str) {
        if !self.facts.iter().any(|known| known == fact) {
            self.facts.push(fact.to_owned());
        }
    }

    fn note_limit(&mut self, clock: &str) {
        // Slurm leaves out the hours of a short one.
        let hours = if clock.matches(':').count() == 1 {
            "0:"
        } else {
            ""
        };
        if let Ok(limit) = format!("{hours}{clock}").parse::<super::TimeLimit>() {
            self.note(&format!("up to {limit}"));
        }
    }
}

impl Scheduler {
    /// Those whose commands are on `PATH`.
    pub fn installed(environment: &Environment) -> Vec<Self> {
        let all = [Self::Slurm, Self::Sge].into_iter();
        all.filter(|it| environment.which(it.interactive_client()).is_some())
            .collect()
    }

    pub fn require(self, environment: &Environment) -> std::io::Result<()> {
        let client = self.interactive_client();
        let missing =
            || std::io::Error::other(format!("{self} is not here: {client} is not on PATH"));
        environment.which(client).map(drop).ok_or_else(missing)
    }

    pub fn partitions(self, environment: &Environment) -> anyhow::Result<Vec<Partition>> {
        match self {
            Self::Slurm => slurm::partitions(environment),
            Self::Sge => sge::partitions(environment),
        }
    }

    /// Asks whether such a job would be accepted, and submits none. The error is the refusal.
    pub fn would_accept(
        self,
        settings: &SchedulerSettings,
        environment: &Environment,
    ) -> anyhow::Result<()> {
        let mut command = match self {
            Self::Slurm => slurm::trial(settings, environment),
            Self::Sge => sge::trial(settings, environment),
        };
        super::ask(&mut command).map(drop)
    }

    /// The user's jobs whose names start with `prefix`.
    fn queue(self, prefix: &str, environment: &Environment) -> anyhow::Result<Vec<Queued>> {
        match self {
            Self::Slurm => slurm::queue(prefix, environment),
            Self::Sge => sge::queue(prefix, environment),
        }
    }

    fn cancel(self, name: &str, environment: &Environment) -> Command {
        match self {
            Self::Slurm => slurm::cancel(name, environment),
            Self::Sge => sge::cancel(name, environment),
        }
    }

    fn interactive_client(self) -> &'static str {
        match self {
            Self::Slurm => "srun",
            Self::Sge => "qrsh",
        }
    }
}

/// The number of the job on whose node this login runs, if it does.
pub fn enclosing_job(environment: &Environment) -> Option<String> {
    let in_slurm = (environment.get("SLURMD_NODENAME")).and(environment.get("SLURM_JOB_ID"));
    let in_grid_engine = || {
        environment
            .get("SGE_JOB_SPOOL_DIR")
            .and(environment.get("JOB_ID"))
    };
    let id = in_slurm.or_else(in_grid_engine)?;
    Some(id.to_string_lossy().into_owned())
}

/// What the user's own `salloc` holds, where its shell runs on the login node.
pub fn users_allocation(environment: &Environment) -> Option<Allocation> {
    let id = environment.get("SLURM_JOB_ID")?;
    enclosing_job(environment).is_none().then(|| Allocation {
        scheduler: Scheduler::Slurm,
        id: id.to_string_lossy().into_owned(),
        request: "what you asked salloc for".to_owned(),
        clusters: None,
        pipes: Default::default(),
    })
}

/// What to do where a job finds no GPU on its node.
pub fn node_advice(reason: &Unavailable) -> &'static str {
    match reason {
        Unavailable::NoDriver | Unavailable::NoDevice | Unavailable::NoPermission => {
            "This is your job's node: check the job's partition and its GPU request."
        }
        _ => reason.advice(),
    }
}

/// What to do where this login finds no GPU.
pub fn gpu_advice(reason: &Unavailable, environment: &Environment) -> &'static str {
    match enclosing_job(environment) {
        Some(_) => node_advice(reason),
        None if users_allocation(environment).is_some() => {
            "salloc left this shell on the login node: `--on slurm` runs in its allocation."
        }
        None => reason.advice(),
    }
}

fn user_name() -> String {
    let id = nix::unistd::getuid();
    let user = nix::unistd::User::from_uid(id).ok().flatten();
    user.map_or_else(|| id.to_string(), |user| user.name)
}
