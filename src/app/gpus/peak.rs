//! The most of a GPU that a run was seen to use.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use crate::gpu::{Bytes, Gpu, Snapshot};

/// Most runs are over in seconds and need close watching; a long one does not.
const EARLY: Duration = Duration::from_secs(10);
const EARLY_INTERVAL: Duration = Duration::from_millis(100);
const LATE_INTERVAL: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Peak {
    pub gpu: u32,
    pub memory: PeakMemory,
    /// Of the whole GPU: the driver does not tell one process's share.
    pub utilization_percent: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum PeakMemory {
    /// How far the whole GPU's use rose, where its processes cannot be told apart.
    Rise(Bytes),
    /// What the run's own processes held.
    Own(Bytes),
}

impl fmt::Display for Peak {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.memory {
            PeakMemory::Own(bytes) => write!(f, "{bytes}")?,
            PeakMemory::Rise(bytes) => write!(f, "+{bytes}")?,
        }
        if let Some(percent) = self.utilization_percent {
            write!(f, ", {percent}% util")?;
        }
        match self.memory {
            PeakMemory::Own(_) => write!(f, " on GPU {}", self.gpu),
            PeakMemory::Rise(_) => write!(f, " on all of GPU {}", self.gpu),
        }
    }
}

pub(super) struct Tracker {
    group: u32,
    started: Duration,
    gpus: BTreeMap<u32, Seen>,
}

#[derive(Default)]
struct Seen {
    used_at_first: Option<Bytes>,
    memory: Option<PeakMemory>,
    utilization_percent: Option<u32>,
}

impl Tracker {
    pub fn new(group: u32, started: Duration) -> Self {
        Self {
            group,
            started,
            gpus: BTreeMap::new(),
        }
    }

    pub fn interval(&self, now: Duration) -> Duration {
        if now < self.started + EARLY {
            EARLY_INTERVAL
        } else {
            LATE_INTERVAL
        }
    }

    pub fn observe(&mut self, snapshot: &Snapshot) {
        for gpu in &snapshot.gpus {
            let seen = self.gpus.entry(gpu.index).or_default();
            seen.used_at_first = seen.used_at_first.or(gpu.used_memory());
            let own = own_memory(gpu, self.group).map(PeakMemory::Own);
            let memory =
                own.or_else(|| unexplained_rise(gpu, seen.used_at_first?).map(PeakMemory::Rise));
            seen.memory = seen.memory.max(memory);
            if seen.memory.is_some() {
                seen.utilization_percent = seen.utilization_percent.max(gpu.utilization_percent);
            }
        }
    }

    /// `None` if the run was never seen on a GPU.
    pub fn peak(&self) -> Option<Peak> {
        let peaks = self.gpus.iter().filter_map(|(&gpu, seen)| {
            Some(Peak {
                gpu,
                memory: seen.memory?,
                utilization_percent: seen.utilization_percent,
            })
        });
        peaks.max_by_key(|peak| peak.memory)
    }
}

fn own_memory(gpu: &Gpu, group: u32) -> Option<Bytes> {
    let ours = gpu
        .processes()
        .iter()
        .filter(|it| it.owner.as_ref().is_some_and(|it| it.group == Some(group)));
    ours.filter_map(|process| process.memory)
        .reduce(|a, b| Bytes(a.0 + b.0))
}

/// Growth on the GPU in use, unless the processes there are all known to be somebody else's.
fn unexplained_rise(gpu: &Gpu, before: Bytes) -> Option<Bytes> {
    let processes = gpu.processes();
    let is_explained = !processes.is_empty()
        && processes
            .iter()
            .all(|it| it.owner.is_some() && it.memory.is_some());
    let rise = gpu
        .used_memory()?
        .0
        .checked_sub(before.0)
        .filter(|&rise| rise >= 1 << 20)?;
    (gpu.ordinal == Some(0) && !is_explained).then_some(Bytes(rise))
}
