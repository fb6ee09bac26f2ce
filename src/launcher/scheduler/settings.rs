use serde::Deserialize;

use crate::launcher::TimeLimit;

/// The `[scheduler]` section. An empty text leaves the choice to the scheduler.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SchedulerSettings {
    /// Grid Engine's queue.
    pub partition: String,
    /// Grid Engine's project.
    pub account: String,
    pub gpus: u32,
    pub gpu_type: String,
    /// Every job has a limit, so that not even a crashed login node leaves one for ever.
    pub time: TimeLimit,
    /// One argument each. They follow ours, and so win.
    pub flags: Vec<String>,
    /// The compute nodes' capability as nvcc writes it, such as 90. 0 builds for any GPU.
    pub sm: u32,
    /// How long a held allocation may go without a run.
    pub hold_idle: TimeLimit,
}

impl Default for SchedulerSettings {
    fn default() -> Self {
        Self {
            partition: String::new(),
            account: String::new(),
            gpus: 1,
            gpu_type: String::new(),
            time: TimeLimit::minutes(30),
            flags: Vec::new(),
            sm: 0,
            hold_idle: TimeLimit::minutes(10),
        }
    }
}
