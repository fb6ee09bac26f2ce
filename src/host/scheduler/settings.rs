use serde::Deserialize;

use super::clusters;
use crate::host::{Environment, TimeLimit};
use crate::words::counted;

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
    /// The file and line of a setting that was refused. A default in its place would waste a wait.
    #[serde(skip)]
    pub mistake: Option<String>,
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
            mistake: None,
        }
    }
}

impl SchedulerSettings {
    /// What a job asks for, such as `1 h100 GPU for 2h in debug`.
    pub fn request(&self) -> String {
        let gpu = format!("{} GPU", self.gpu_type);
        let mut words = format!("{} for {}", counted(self.gpus, gpu.trim()), self.time);
        if self.time == Self::default().time {
            words += " (the default)";
        }
        let flags = self.flags.join(" ");
        let rest = [
            (" in ", &self.partition),
            (", on the account ", &self.account),
            (", with ", &flags),
        ];
        for (lead, value) in rest.into_iter().filter(|(_, value)| !value.is_empty()) {
            words.extend([lead, value]);
        }
        words
    }

    /// Follows whatever went wrong for a reason that may lie in these settings.
    pub fn advice(&self) -> String {
        format!(
            "It asked for {}. [scheduler] in warpdeck.toml changes that, as does Alt+U in the IDE",
            self.request()
        )
    }

    /// `environment`, for asking about the Slurm clusters that `flags` name.
    pub fn addressing(&self, environment: &Environment) -> Environment {
        let named = clusters::named(&self.flags, clusters::VARIABLE, environment);
        clusters::addressing(named.as_deref(), environment)
    }

    pub fn require_sound(&self) -> std::io::Result<()> {
        self.mistake.as_ref().map_or(Ok(()), |place| {
            Err(std::io::Error::other(format!(
                "no job is submitted until the [scheduler] setting at {place} is corrected"
            )))
        })
    }
}
