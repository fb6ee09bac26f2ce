//! What is asked of a scheduler.

use std::path::PathBuf;

use super::{Scheduler, SchedulerSettings};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct JobRequest {
    pub scheduler: Scheduler,
    pub settings: SchedulerSettings,
    pub mode: JobMode,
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

/// A granted allocation, for as long as its `Hold` lasts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Allocation {
    pub scheduler: Scheduler,
    pub id: String,
    /// What was asked for, in words. Later changes to the settings do not reach it.
    pub request: String,
    /// The client's input and output, as another process of ours opens them.
    pub(super) pipes: [PathBuf; 2],
}
