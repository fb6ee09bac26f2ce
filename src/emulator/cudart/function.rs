//! A kernel's attributes, its occupancy, and the shapes that it can be launched with.

use super::entry::Out;
use super::error::{Code, Failure, Outcome};
use super::registry::Preferences;
use super::{device, runtime};
use crate::emulator::exec::Kernel;
use crate::emulator::findings::swapped_launch;
use crate::geometry::{Dim3, Occupancy, Resources, Shape, Violation};
use crate::locks::lock;

pub const MAX_DYNAMIC_SHARED: i32 = 8;
const CARVEOUT: i32 = 9;

/// `cudaFuncAttributes`, as far as every toolkit has it.
#[repr(C)]
pub struct Attributes {
    shared: u64,
    constant: u64,
    local: u64,
    max_threads: u32,
    registers: u32,
    ptx_version: u32,
    binary_version: u32,
    cache_mode: u32,
    max_dynamic_shared: u32,
    carveout: i32,
    clusters: [u32; 6],
}

fn kernel(host: u64) -> Result<Kernel, Failure> {
    lock(&runtime().registry).kernel(host)
}

fn preferences(host: u64) -> Preferences {
    let registry = lock(&runtime().registry);
    registry
        .preferences
        .get(&(device::current(), host))
        .copied()
        .unwrap_or_default()
}

pub fn resources(host: u64, kernel: &Kernel) -> Resources {
    let registers = lock(&runtime().registry).registers(host);
    Resources {
        registers,
        static_shared: kernel.static_shared(),
        dynamic_shared_opt_in: preferences(host).dynamic_shared,
        ..Resources::default()
    }
}

pub fn check_launch(kernel: &Kernel, resources: &Resources, shape: Shape, shared: u64) -> Outcome {
    let threads = shape.block.count() as u32;
    let is_legal_shape = device::limits().check_shape(shape).is_ok();
    if let Some(bound) = kernel
        .max_threads()
        .filter(|&bound| threads > bound && is_legal_shape)
    {
        let cause = format!("{threads} threads a block is over its __launch_bounds__ of {bound}");
        return Err(Failure::invalid(cause));
    }
    let legal = device::limits().check_launch(shape, resources, shared);
    let advice = swapped_launch(&device::limits(), shape);
    legal.map_err(|violation| {
        let code = match violation {
            Violation::Registers { .. } => Code::OUT_OF_RESOURCES,
            Violation::SharedMemory { .. } => Code::INVALID_VALUE,
            _ if device::toolkit_version() >= 13_000 => Code::INVALID_VALUE,
            _ => Code::INVALID_CONFIGURATION,
        };
        code.because(violation.to_string()).advising(advice)
    })?;
    if let Some(block) = kernel
        .required_block()
        .filter(|&it| Dim3::from(it) != shape.block)
    {
        let cause = format!("it was compiled for blocks of {}", Dim3::from(block));
        return Err(Failure::invalid(cause));
    }
    Ok(())
}

pub fn resident_blocks(resources: &Resources, threads: u32, dynamic_shared: u64) -> u32 {
    Occupancy::of(&device::limits(), resources, threads, dynamic_shared).blocks
}

pub fn attributes(out: Out<Attributes>, host: u64) -> Outcome {
    let (kernel, limits) = (kernel(host)?, device::limits());
    let resources = resources(host, &kernel);
    let most = limits.max_block_threads(resources.registers);
    let max_shared = limits.max_block_shared(&resources);
    out.set(Attributes {
        shared: resources.static_shared.into(),
        constant: kernel.constant_bytes(),
        local: kernel.local_bytes(),
        max_threads: kernel.max_threads().map_or(most, |bound| bound.min(most)),
        registers: resources.registers,
        ptx_version: limits.capability.sm(),
        binary_version: limits.capability.sm(),
        cache_mode: 0,
        max_dynamic_shared: max_shared.saturating_sub(resources.static_shared),
        carveout: preferences(host).carveout.unwrap_or(-1),
        clusters: [0; 6],
    })
}

pub fn set_attribute(host: u64, attribute: i32, value: i32) -> Outcome {
    let limit = device::limits().shared_per_block_opt_in;
    let room = limit.saturating_sub(kernel(host)?.static_shared());
    let mut registry = lock(&runtime().registry);
    let preferences = registry
        .preferences
        .entry((device::current(), host))
        .or_default();
    match (attribute, u32::try_from(value)) {
        (MAX_DYNAMIC_SHARED, Ok(bytes)) if bytes <= room => {
            preferences.dynamic_shared = Some(bytes);
        }
        (MAX_DYNAMIC_SHARED, _) => {
            let cause = format!("{value} bytes of shared memory is over the limit of {room}");
            return Err(Failure::invalid(cause));
        }
        (CARVEOUT, _) if (-1..=100).contains(&value) => preferences.carveout = Some(value),
        (10..=15, _) => super::unsupported("thread block clusters"),
        _ => return Err(Failure::invalid("no such attribute or value")),
    }
    Ok(())
}

/// Accepts a hint about caches or banks, which changes no result.
pub fn hint(host: u64) -> Outcome {
    kernel(host).map(drop)
}

pub fn handle(out: Out<u64>, host: u64) -> Outcome {
    kernel(host)?;
    out.set(host)
}

pub fn block_size(threads: i32) -> Result<u32, Failure> {
    let positive = u32::try_from(threads).ok().filter(|&threads| threads > 0);
    positive.ok_or_else(|| Failure::invalid("a block needs at least 1 thread"))
}

pub fn occupancy(blocks: Out<u32>, host: u64, threads: i32, dynamic_shared: u64) -> Outcome {
    let resources = resources(host, &kernel(host)?);
    blocks.set(resident_blocks(
        &resources,
        block_size(threads)?,
        dynamic_shared,
    ))
}

/// The most dynamic shared memory with which `blocks` blocks still fit on a multiprocessor.
pub fn spare_shared(bytes: Out<u64>, host: u64, blocks: u32, threads: i32) -> Outcome {
    let (resources, threads) = (resources(host, &kernel(host)?), block_size(threads)?);
    let sizes = Vec::from_iter(0..=u64::from(device::limits().shared_per_sm));
    let fitting = sizes.partition_point(|&it| resident_blocks(&resources, threads, it) >= blocks);
    let most = fitting.checked_sub(1).filter(|_| blocks > 0);
    bytes.set(most.ok_or_else(|| Failure::invalid("that many blocks never fit"))? as u64)
}
