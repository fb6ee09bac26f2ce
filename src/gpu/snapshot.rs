//! What the GPUs are doing at one moment. A figure that the driver does not give is `None`.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Bytes, Unavailable, Version};
use crate::geometry::{Capability, Limits};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    pub source: Source,
    pub driver: Option<String>,
    /// The newest CUDA that the driver supports.
    pub cuda: Option<Version>,
    /// `CUDA_VISIBLE_DEVICES`, where it is set.
    pub visible_devices: Option<String>,
    pub gpus: Vec<Gpu>,
    /// Set by [`Snapshot::choose`].
    pub choice: Option<Choice>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Choice {
    /// The number that `nvidia-smi` shows.
    pub index: u32,
    /// That of the GPU, or of a MIG instance in it.
    pub uuid: String,
    pub reason: Reason,
    /// There is no room on it, nor on any other that could have been chosen.
    pub is_full: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    Freest,
    Pinned,
    /// `CUDA_VISIBLE_DEVICES` is set already, or choosing is off.
    LeftAlone,
}

impl Snapshot {
    /// The GPU that a program started from here gets as its device 0.
    pub fn in_use(&self) -> Result<&Gpu, Unavailable> {
        let first = self.gpus.iter().find(|gpu| match &self.choice {
            Some(choice) => gpu.index == choice.index,
            None => gpu.ordinal == Some(0),
        });
        first.ok_or_else(|| match &self.visible_devices {
            Some(value) if !self.gpus.is_empty() => Unavailable::Hidden(value.clone()),
            _ => Unavailable::NoDevice,
        })
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    #[default]
    Nvml,
    /// The stopgap where NVML has no answer. It gives no live figures.
    Cuda,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Gpu {
    /// The number that `nvidia-smi` shows, which need not be CUDA's.
    pub index: u32,
    pub uuid: String,
    pub name: String,
    pub capability: Option<Capability>,
    /// As CUDA reports them, where it has been asked.
    pub limits: Option<Limits>,
    /// Its device number in a CUDA program; `None` if programs cannot see it.
    pub ordinal: Option<u32>,
    pub compute_mode: Option<ComputeMode>,
    pub memory: Option<Memory>,
    pub utilization_percent: Option<u32>,
    pub temperature_celsius: Option<u32>,
    pub power_watts: Option<u32>,
    pub power_limit_watts: Option<u32>,
    /// Largest first.
    pub processes: Option<Vec<Process>>,
    /// `Some` while the GPU is in MIG mode.
    pub mig: Option<Vec<MigInstance>>,
    /// Why the driver cannot reach this GPU.
    pub fault: Option<String>,
}

impl Gpu {
    /// The name without the maker's, for narrow places.
    pub fn short_name(&self) -> &str {
        self.name.strip_prefix("NVIDIA ").unwrap_or(&self.name)
    }

    /// CUDA's own answer, or else what is known of the architecture.
    pub fn launch_limits(&self) -> Option<Limits> {
        self.limits.or_else(|| Limits::of(self.capability?))
    }

    pub fn used_memory(&self) -> Option<Bytes> {
        self.memory?.used
    }

    pub fn processes(&self) -> &[Process] {
        self.processes.as_deref().unwrap_or_default()
    }

    pub fn mig_instances(&self) -> &[MigInstance] {
        self.mig.as_deref().unwrap_or_default()
    }

    /// Words for whatever stops this from being an ordinary, shareable GPU.
    pub fn remarks(&self) -> Vec<&'static str> {
        let mode = self.compute_mode;
        [
            (self.fault.is_some(), "unreachable"),
            (self.fault.is_none() && self.ordinal.is_none(), "hidden"),
            (self.mig.is_some(), "MIG"),
            (mode == Some(ComputeMode::Exclusive), "exclusive"),
            (mode == Some(ComputeMode::Prohibited), "prohibited"),
        ]
        .into_iter()
        .filter_map(|(applies, word)| applies.then_some(word))
        .collect()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ComputeMode {
    Shared,
    /// One process at a time.
    Exclusive,
    Prohibited,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MigInstance {
    pub uuid: String,
    /// Such as `1g.10gb`.
    pub profile: String,
    pub memory: Option<Memory>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Memory {
    #[serde(rename = "used_bytes")]
    pub used: Option<Bytes>,
    /// What the driver and the firmware keep, which is neither used nor free.
    #[serde(rename = "reserved_bytes", default)]
    pub reserved: Bytes,
    #[serde(rename = "total_bytes")]
    pub total: Bytes,
    /// CUDA's figure is as old as the last time it was asked for, and counts the asker's context.
    pub source: Source,
}

impl Memory {
    pub fn free(self) -> Option<Bytes> {
        let taken = self.used?.0.saturating_add(self.reserved.0);
        Some(Bytes(self.total.0.saturating_sub(taken)))
    }

    pub fn percent(self) -> Option<u32> {
        Some((self.used?.0.saturating_mul(100) / self.total.0.max(1)).min(100) as u32)
    }
}

impl fmt::Display for Memory {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let total = self.total.gibibytes();
        f.pad(&match self.used {
            Some(used) => format!("{:.1} / {total:.1} GiB", used.gibibytes()),
            None => format!("n/a / {total:.1} GiB"),
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Process {
    pub pid: u32,
    pub memory: Option<Bytes>,
    /// `None` for a process that cannot be seen from here, as from inside a container.
    pub owner: Option<Owner>,
}

impl Process {
    pub fn is_yours(&self) -> bool {
        self.owner.as_ref().is_some_and(|owner| owner.is_you)
    }

    pub fn user_and_command(&self) -> (&str, &str) {
        match &self.owner {
            Some(owner) => (&owner.user, &owner.command),
            None => ("unknown", "not visible"),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Owner {
    pub user: String,
    pub is_you: bool,
    pub command: String,
    /// The process group, by which a run's processes are known.
    pub group: Option<u32>,
}
