//! Which of a shared machine's GPUs a program should get.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Deserialize;

use super::{Bytes, Choice, ComputeMode, Gpu, Memory, Reason, Snapshot};

/// Loads within this many percent of each other count as equal, and free memory decides.
const LOAD_STEP: u32 = 10;

/// The `[gpu]` section of the settings.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct GpuSettings {
    /// With `false`, a program sees every GPU, in CUDA's own order.
    pub choose: bool,
    /// The UUID of the GPU to use, on the machine that has it.
    pub pin: Option<String>,
    /// A GPU with less free memory is full. A context alone takes about half of this.
    pub least_free_mb: u64,
}

impl Default for GpuSettings {
    fn default() -> Self {
        Self {
            choose: true,
            pin: None,
            least_free_mb: 1024,
        }
    }
}

/// A whole GPU, or one MIG instance.
struct Candidate<'a> {
    gpu: &'a Gpu,
    uuid: &'a str,
    memory: Option<Memory>,
}

impl Candidate<'_> {
    fn free(&self) -> Option<Bytes> {
        self.memory?.free()
    }

    fn is_full(&self, settings: &GpuSettings) -> bool {
        let is_taken = match self.gpu.compute_mode {
            Some(ComputeMode::Exclusive) => {
                self.gpu.mig.is_none() && !self.gpu.processes().is_empty()
            }
            Some(ComputeMode::Prohibited) => true,
            Some(ComputeMode::Shared) | None => false,
        };
        is_taken
            || self
                .free()
                .is_some_and(|free| free.0 >> 20 < settings.least_free_mb)
    }

    fn load(&self) -> u32 {
        let memory = self.memory.and_then(Memory::percent);
        memory.max(self.gpu.utilization_percent).unwrap_or(0) / LOAD_STEP
    }
}

impl Snapshot {
    /// Makes the choice that [`Snapshot::in_use`] and [`Snapshot::device_to_name`] then give.
    pub fn choose(&mut self, settings: &GpuSettings) {
        let all = || {
            self.gpus
                .iter()
                .filter(|gpu| gpu.ordinal.is_some())
                .flat_map(candidates)
        };
        let is_pinned = |candidate: &Candidate| settings.pin.as_ref() == Some(&candidate.gpu.uuid);
        let reason = match &self.visible_devices {
            Some(_) => Reason::LeftAlone,
            None if all().any(|candidate| is_pinned(&candidate)) => Reason::Pinned,
            None if settings.choose => Reason::Freest,
            None => Reason::LeftAlone,
        };
        let allowed = all().filter(|candidate| match reason {
            Reason::Freest => true,
            Reason::Pinned => is_pinned(candidate),
            Reason::LeftAlone => candidate.gpu.ordinal == Some(0),
        });
        let best = allowed.min_by_key(|it| {
            (
                it.is_full(settings),
                it.load(),
                Reverse(it.free().map(|free| free.0 >> 28)),
            )
        });
        self.choice = best.map(|best| Choice {
            index: best.gpu.index,
            uuid: best.uuid.to_owned(),
            reason,
            is_full: best.is_full(settings),
        });
    }

    /// What to set `CUDA_VISIBLE_DEVICES` to. A UUID, since CUDA and NVML number GPUs differently.
    pub fn device_to_name(&self) -> Option<String> {
        self.choice
            .as_ref()
            .filter(|choice| choice.reason != Reason::LeftAlone)
            .map(|choice| choice.uuid.clone())
    }

    /// If there is no room for a program: a line for each GPU that it could have had, on who holds it.
    pub fn holders(&self) -> Option<Vec<String>> {
        let choice = self.choice.as_ref().filter(|choice| choice.is_full)?;
        let could_have = |gpu: &&Gpu| {
            gpu.index == choice.index || choice.reason == Reason::Freest && gpu.ordinal.is_some()
        };
        Some(self.gpus.iter().filter(could_have).map(holding).collect())
    }

    /// Drops every process but the user's own, for a screen that a room can see.
    pub fn hide_others(&mut self) {
        for processes in self
            .gpus
            .iter_mut()
            .filter_map(|gpu| gpu.processes.as_mut())
        {
            processes.retain(super::Process::is_yours);
        }
    }
}

fn candidates(gpu: &Gpu) -> Vec<Candidate<'_>> {
    match &gpu.mig {
        Some(instances) => instances
            .iter()
            .map(|it| Candidate {
                gpu,
                uuid: &it.uuid,
                memory: it.memory,
            })
            .collect(),
        None => vec![Candidate {
            gpu,
            uuid: &gpu.uuid,
            memory: gpu.memory,
        }],
    }
}

fn holding(gpu: &Gpu) -> String {
    let mut by_user: BTreeMap<&str, Option<u64>> = BTreeMap::new();
    for process in gpu.processes() {
        let held = by_user
            .entry(if process.is_yours() {
                "you"
            } else {
                process.user_and_command().0
            })
            .or_insert(Some(0));
        *held = held.zip(process.memory).map(|(sum, more)| sum + more.0);
    }
    let mut by_user: Vec<_> = by_user.into_iter().collect();
    by_user.sort_by_key(|(_, held)| Reverse(*held));
    let users = by_user.iter().map(|(user, held)| {
        held.map_or((*user).to_owned(), |held| format!("{user} {}", Bytes(held)))
    });
    let facts = gpu
        .memory
        .iter()
        .map(|memory| format!("{memory} used"))
        .chain(gpu.remarks().into_iter().map(str::to_owned));
    format!(
        "GPU {}: {}",
        gpu.index,
        facts.chain(users).collect::<Vec<_>>().join(", ")
    )
}
