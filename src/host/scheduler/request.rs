//! What is asked of a scheduler.

use std::path::PathBuf;

use super::{Scheduler, SchedulerSettings, clusters};
use crate::host::Environment;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct JobRequest {
    pub scheduler: Scheduler,
    pub settings: SchedulerSettings,
    pub mode: JobMode,
}

impl JobRequest {
    /// The Slurm clusters that it goes to, unless that is the login node's own.
    pub(super) fn clusters(&self, environment: &Environment) -> Option<String> {
        let own_variable = match &self.mode {
            JobMode::Within(held) => return held.clusters.clone(),
            JobMode::Batch => "SBATCH_CLUSTERS",
            JobMode::Interactive => clusters::VARIABLE,
        };
        clusters::named(&self.settings.flags, own_variable, environment)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum JobMode {
    /// The command waits in the queue, carries the program's input and output, and ends with it.
    Interactive,
    /// The same, with no wait.
    Within(Box<Allocation>),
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

/// A granted allocation, for as long as its `Hold` or the user's `salloc` lasts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Allocation {
    pub scheduler: Scheduler,
    pub id: String,
    /// What was asked for, in words. Later changes to the settings do not reach it.
    pub request: String,
    pub(super) clusters: Option<String>,
    /// The client's input and output, as another process of ours opens them.
    pub(super) pipes: [PathBuf; 2],
}
