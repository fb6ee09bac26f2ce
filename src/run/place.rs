//! Where a program runs.

use std::fmt;

use crate::compile::{Arch, Target};
use crate::emulator::EmulatorSettings;
use crate::gpu::{Gpu, Snapshot, Unavailable};
use crate::host::scheduler::JobRequest;

/// With all that is needed to start a program there.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Place {
    Gpu(LocalGpu),
    /// On a compute node's GPU.
    Job(JobRequest),
    Cpu(EmulatorSettings),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LocalGpu {
    index: u32,
    arch: Arch,
    /// With none, `CUDA_VISIBLE_DEVICES` is left as it is.
    pub(super) uuid: Option<String>,
}

/// The answer to where a program can run now.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Placement {
    At(Place),
    /// It depends on this machine's GPUs, and no reading of them was given.
    NeedsReading,
    /// No GPU has room. With the one that it would get, and a line on who holds each.
    Full(Place, Vec<String>),
    /// No GPU is usable, and the user did not insist on one.
    CpuInstead(Unavailable),
    NoGpu(Unavailable),
}

impl LocalGpu {
    /// This GPU in a later reading.
    pub fn among<'a>(&self, gpus: &'a Snapshot) -> Option<&'a Gpu> {
        match &self.uuid {
            Some(uuid) => gpus.gpus.iter().find(|gpu| gpu.uuid == *uuid),
            None => gpus.in_use().ok(),
        }
    }
}

impl Place {
    /// The GPU in use on this machine.
    pub fn gpu_of(gpus: Option<&Snapshot>) -> Self {
        let in_use = gpus.and_then(|gpus| gpus.in_use().ok());
        Self::Gpu(LocalGpu {
            index: in_use.map_or(0, |gpu| gpu.index),
            arch: Arch::for_gpus(gpus),
            uuid: gpus.and_then(Snapshot::device_to_name),
        })
    }

    pub fn is_cpu(&self) -> bool {
        matches!(self, Self::Cpu(_))
    }

    /// Those on its GPU. Between our runs they are all someone else's.
    pub fn processes(&self) -> usize {
        let Self::Gpu(local) = self else { return 0 };
        let gpus = crate::gpu::look().ok();
        (gpus.as_ref().and_then(|it| local.among(it))).map_or(0, |it| it.processes().len())
    }

    /// The build that runs here.
    pub fn target(&self) -> Target {
        match self {
            Self::Gpu(gpu) => Target::Gpu(gpu.arch),
            Self::Job(job) => match job.settings.sm {
                0 => Target::Gpu(Arch::Portable),
                sm => Target::Gpu(Arch::Sm(sm)),
            },
            Self::Cpu(_) => Target::Emulator,
        }
    }
}

/// For times that were taken beside this many other processes.
pub fn others_warning(processes: usize) -> Option<String> {
    let others = match processes {
        0 => return None,
        1 => "Another process was".to_owned(),
        several => format!("{several} other processes were"),
    };
    Some(format!(
        "{others} using this GPU, so these times may be too long."
    ))
}

impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Gpu(gpu) => write!(out, "GPU {}", gpu.index),
            Self::Job(job) => job.scheduler.fmt(out),
            Self::Cpu(_) => out.write_str("CPU"),
        }
    }
}
