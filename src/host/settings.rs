use serde::Deserialize;

use super::scheduler::{Scheduler, enclosing_job};
use super::{Environment, TimeLimit};

/// The `[run]` section.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RunSettings {
    pub on: On,
    /// For `sh`: what the IDE runs, in place of a Python file or code that has no `main`.
    pub command: Option<String>,
    /// A program is stopped after this long, here or in a job. Batch jobs have only the scheduler's.
    pub time_limit: Option<TimeLimit>,
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, clap::ValueEnum, strum::Display,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum On {
    /// As `on` under [run] says; by default a GPU if one is usable, or else the CPU
    #[default]
    Auto,
    /// A GPU of this machine
    Gpu,
    /// The emulator
    Cpu,
    /// A Slurm job
    Slurm,
    /// A Grid Engine job
    Sge,
}

impl On {
    pub fn scheduler(self) -> Option<Scheduler> {
        match self {
            Self::Slurm => Some(Scheduler::Slurm),
            Self::Sge => Some(Scheduler::Sge),
            Self::Auto | Self::Gpu | Self::Cpu => None,
        }
    }
}

impl RunSettings {
    /// Whoever is inside a job already has its GPUs, and needs no second one.
    pub fn on(&self, environment: &Environment) -> On {
        match self.on.scheduler().and(enclosing_job(environment)) {
            Some(_) => On::Auto,
            None => self.on,
        }
    }
}
