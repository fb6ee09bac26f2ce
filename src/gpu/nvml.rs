//! Live figures from NVML, which needs no CUDA context.

use std::cmp::Reverse;

use nvml_wrapper::enum_wrappers::device::{ComputeMode as Mode, TemperatureSensor};
use nvml_wrapper::error::NvmlError;
use nvml_wrapper::{Device, Nvml, cuda_driver_version_major, cuda_driver_version_minor};

use super::owners::Owners;
use super::processes::{Record, running};
use super::{
    Bytes, ComputeMode, Gpu, Memory, MigInstance, Process, Reading, Snapshot, Source, Unavailable,
    Version,
};
use crate::geometry::Capability;

pub struct Library {
    nvml: Nvml,
    /// What never changes, read once.
    identity: Snapshot,
    owners: Owners,
}

impl Library {
    pub fn open() -> Result<Self, Unavailable> {
        let nvml = Nvml::init()?;
        let gpus = (0..nvml.device_count()?).map(|index| identify(&nvml, index));
        let identity = Snapshot {
            driver: nvml.sys_driver_version().ok(),
            cuda: nvml.sys_cuda_driver_version().ok().and_then(release),
            gpus: gpus.collect(),
            ..Snapshot::default()
        };
        Ok(Self {
            nvml,
            identity,
            owners: Owners::default(),
        })
    }

    pub fn read(&mut self) -> Reading {
        if self.identity.gpus.is_empty() {
            return Err(Unavailable::NoDevice);
        }
        let mut snapshot = self.identity.clone();
        self.owners.start_round();
        for gpu in &mut snapshot.gpus {
            let device = self.nvml.device_by_index(gpu.index);
            let measured = device.and_then(|device| measure(&device, gpu, &mut self.owners));
            gpu.fault = measured.err().map(|error| match error {
                NvmlError::GpuLost | NvmlError::ResetRequired => {
                    "an administrator must reset it".into()
                }
                NvmlError::NoPermission => "you are not allowed to use it".into(),
                other => other.to_string(),
            });
        }
        Ok(snapshot)
    }
}

impl From<NvmlError> for Unavailable {
    fn from(error: NvmlError) -> Self {
        match error {
            NvmlError::LibloadingError(_)
            | NvmlError::LibraryNotFound
            | NvmlError::DriverNotLoaded => Self::NoDriver,
            NvmlError::LibRmVersionMismatch => Self::VersionMismatch,
            NvmlError::NoPermission | NvmlError::OperatingSystem => Self::NoPermission,
            NvmlError::NotFound => Self::NoDevice,
            other => Self::Failed(other.to_string()),
        }
    }
}

fn release(packed: i32) -> Option<Version> {
    Version::from_signed(
        cuda_driver_version_major(packed),
        cuda_driver_version_minor(packed),
    )
}

fn identify(nvml: &Nvml, index: u32) -> Gpu {
    let unknown = Gpu {
        index,
        name: "Unknown GPU".into(),
        ..Gpu::default()
    };
    let Ok(device) = nvml.device_by_index(index) else {
        return unknown;
    };
    let capability = device.cuda_compute_capability().ok();
    Gpu {
        uuid: device.uuid().unwrap_or_default(),
        name: device.name().unwrap_or(unknown.name),
        capability: capability.map(|it| Capability {
            major: it.major.unsigned_abs(),
            minor: it.minor.unsigned_abs(),
        }),
        power_limit_watts: device.enforced_power_limit().ok().map(watts),
        ..unknown
    }
}

fn measure(device: &Device, gpu: &mut Gpu, owners: &mut Owners) -> Result<(), NvmlError> {
    gpu.memory = match memory(device) {
        Err(lost @ (NvmlError::GpuLost | NvmlError::ResetRequired)) => return Err(lost),
        other => other.ok(),
    };
    gpu.compute_mode = device.compute_mode().ok().map(|mode| match mode {
        Mode::Default => ComputeMode::Shared,
        Mode::ExclusiveThread | Mode::ExclusiveProcess => ComputeMode::Exclusive,
        Mode::Prohibited => ComputeMode::Prohibited,
    });
    gpu.utilization_percent = device.utilization_rates().ok().map(|rates| rates.gpu);
    gpu.temperature_celsius = device.temperature(TemperatureSensor::Gpu).ok();
    gpu.power_watts = device.power_usage().ok().map(watts);

    let instances = mig_devices(device);
    gpu.mig = instances.as_ref().map(|all| all.iter().map(mig).collect());
    // Under MIG, only an administrator may ask the whole GPU for its processes.
    let running = match &instances {
        Some(all) => Some(all.iter().filter_map(running).flatten().collect()),
        None => running(device),
    };
    gpu.processes = running.map(|running| processes(running, owners));
    Ok(())
}

fn watts(milliwatts: u32) -> u32 {
    milliwatts.saturating_add(500) / 1000
}

fn memory(device: &Device) -> Result<Memory, NvmlError> {
    device.memory_info().map(|info| Memory {
        used: Some(Bytes(info.used)),
        reserved: Bytes(info.reserved),
        total: Bytes(info.total),
        source: Source::Nvml,
    })
}

fn mig_devices<'nvml>(device: &Device<'nvml>) -> Option<Vec<Device<'nvml>>> {
    device.mig_mode().ok().filter(|mode| mode.current == 1)?;
    let slots = 0..device.mig_device_count().unwrap_or(0);
    let filled = slots.filter_map(|slot| device.mig_device_by_index(slot).ok());
    Some(filled.collect())
}

fn mig(device: &Device) -> MigInstance {
    let name = device.name().unwrap_or_default();
    MigInstance {
        uuid: device.uuid().unwrap_or_default(),
        profile: name.rsplit("MIG ").next().unwrap_or_default().into(),
        memory: memory(device).ok(),
    }
}

fn processes(running: Vec<Record>, owners: &mut Owners) -> Vec<Process> {
    let describe = |info: Record| Process {
        pid: info.pid,
        memory: info.memory(),
        owner: owners.of(info.pid),
    };
    let mut processes: Vec<_> = running.into_iter().map(describe).collect();
    processes.sort_by_key(|process| (Reverse(process.memory), process.pid));
    processes
}
