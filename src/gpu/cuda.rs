//! The devices as CUDA sees them, through cust. Only the probe's child process calls this.

use cust::context::Context;
use cust::device::{Device, DeviceAttribute};
use cust::error::{CudaError, CudaResult};
use cust::{CudaApiVersion, CudaFlags};

use super::forwarders::{self, SYSTEM_DRIVER_MISMATCH};
use super::{
    Bytes, ComputeMode, Gpu, Memory, Question, Reading, Snapshot, Source, Unavailable, Version,
};
use crate::geometry::{Capability, Dim3, Limits};

pub fn read(question: Question) -> Reading {
    // cust folds this code into "unknown", so it is asked for directly.
    if forwarders::init_code() == SYSTEM_DRIVER_MISMATCH {
        return Err(Unavailable::VersionMismatch);
    }
    snapshot(question).map_err(|error| match error {
        CudaError::SharedObjectSymbolNotFound => Unavailable::NoDriver,
        CudaError::NoDevice | CudaError::InvalidDevice => Unavailable::NoDevice,
        // Its `Display` would call the driver that has just failed.
        other => Unavailable::Failed(format!("CUDA reports {other:?}")),
    })
}

fn snapshot(question: Question) -> CudaResult<Snapshot> {
    cust::init(CudaFlags::empty())?;
    let release = CudaApiVersion::get()?;
    let gpus = (0..Device::num_devices()?).map(|ordinal| describe(ordinal, question));
    Ok(Snapshot {
        source: Source::Cuda,
        cuda: Version::from_signed(release.major(), release.minor()),
        gpus: gpus.collect::<CudaResult<_>>()?,
        ..Snapshot::default()
    })
}

fn describe(ordinal: u32, question: Question) -> CudaResult<Gpu> {
    let device = Device::get_device(ordinal)?;
    let limits = limits(device)?;
    Ok(Gpu {
        index: ordinal,
        ordinal: Some(ordinal),
        uuid: uuid(device).unwrap_or_default(),
        name: device.name()?,
        capability: Some(limits.capability),
        limits: Some(limits),
        compute_mode: match device.get_attribute(DeviceAttribute::ComputeMode) {
            Ok(0) => Some(ComputeMode::Shared),
            Ok(2) => Some(ComputeMode::Prohibited),
            Ok(3) => Some(ComputeMode::Exclusive),
            _ => None,
        },
        memory: Some(Memory {
            source: Source::Cuda,
            reserved: Bytes(0),
            total: Bytes(device.total_memory()? as u64),
            used: match question {
                Question::Devices => None,
                Question::Memory => used_memory(device).ok(),
            },
        }),
        ..Gpu::default()
    })
}

fn limits(device: Device) -> CudaResult<Limits> {
    use DeviceAttribute::*;
    // The numbers of attributes that are newer than cust's list.
    const SHARED_PER_BLOCK_OPT_IN: u32 = 97;
    const BLOCKS_PER_SM: u32 = 106;
    const SHARED_RESERVED_PER_BLOCK: u32 = 111;

    let get = |attribute| device.get_attribute(attribute).map(i32::unsigned_abs);
    let newer =
        |number| forwarders::attribute(device.as_raw(), number).ok_or(CudaError::NotSupported);
    Ok(Limits {
        capability: Capability {
            major: get(ComputeCapabilityMajor)?,
            minor: get(ComputeCapabilityMinor)?,
        },
        threads_per_block: get(MaxThreadsPerBlock)?,
        block: Dim3::new(get(MaxBlockDimX)?, get(MaxBlockDimY)?, get(MaxBlockDimZ)?),
        grid: Dim3::new(get(MaxGridDimX)?, get(MaxGridDimY)?, get(MaxGridDimZ)?),
        threads_per_sm: get(MaxThreadsPerMultiprocessor)?,
        blocks_per_sm: newer(BLOCKS_PER_SM)?,
        registers_per_sm: get(MaxRegistersPerMultiprocessor)?,
        registers_per_block: get(MaxRegistersPerBlock)?,
        shared_per_block: get(MaxSharedMemoryPerBlock)?,
        shared_per_block_opt_in: newer(SHARED_PER_BLOCK_OPT_IN)?,
        shared_per_sm: get(MaxSharedMemoryPerMultiprocessor)?,
        shared_reserved_per_block: newer(SHARED_RESERVED_PER_BLOCK)?,
    })
}

/// Includes the context that it takes to ask.
fn used_memory(device: Device) -> CudaResult<Bytes> {
    let _context = Context::new(device)?;
    let (free, total) = cust::memory::mem_get_info()?;
    Ok(Bytes(total.saturating_sub(free) as u64))
}

/// In the form that NVML and `CUDA_VISIBLE_DEVICES` use.
fn uuid(device: Device) -> Option<String> {
    let hex = format!("{:032x}", forwarders::uuid(device.as_raw())?);
    let groups = [0..8, 8..12, 12..16, 16..20, 20..32].map(|range| &hex[range]);
    Some(format!("GPU-{}", groups.join("-")))
}
