//! Pools of stream-ordered memory. A pool keeps nothing back: it only says whose memory it is.

use std::collections::HashMap;

use super::entry::{Out, required};
use super::error::{Code, Failure, Outcome};
use super::managed::Location;
use super::{device, peers, runtime};
use crate::emulator::memory::{DeviceId, Memory, Owner, Pool};
use crate::locks::lock;

const READ_WRITE: u32 = 3;
/// Those of `cudaMemPoolAttr` below this are an `int`, and on unless they are set.
const RELEASE_THRESHOLD: u32 = 4;
const RESERVED_NOW: u32 = 5;
const RESERVED_MOST: u32 = 6;
const USED_NOW: u32 = 7;
const USED_MOST: u32 = 8;

#[derive(Default)]
pub struct Pools {
    made: HashMap<Pool, DeviceId>,
    issued: u64,
    chosen: HashMap<DeviceId, Pool>,
    attributes: HashMap<(Pool, u32), u64>,
    /// The most bytes that each has had in use.
    peaks: HashMap<Pool, u64>,
}

/// The start of `cudaMemPoolProps`.
#[repr(C)]
pub struct Properties {
    allocation_type: u32,
    handle_types: u32,
    location: Location,
}

/// `cudaMemAccessDesc`.
#[repr(C)]
pub struct Access {
    location: Location,
    flags: u32,
}

fn default_of(device: DeviceId) -> Pool {
    Pool(device.index() as u64 + 1)
}

fn device_of(pool: Pool) -> Result<DeviceId, Failure> {
    let made = || lock(&runtime().pools).made.get(&pool).copied();
    let device = device::all()
        .find(|&it| default_of(it) == pool)
        .or_else(made);
    device.ok_or_else(|| Failure::invalid("the pool was never created, or has been destroyed"))
}

/// The pool that `cudaMallocAsync` uses on a device.
pub fn current_of(device: DeviceId) -> Pool {
    let chosen = lock(&runtime().pools).chosen.get(&device).copied();
    chosen.unwrap_or(default_of(device))
}

pub fn memory(pool: Pool) -> Result<Memory, Failure> {
    Ok(runtime().memory_of(device_of(pool)?).in_pool(pool))
}

fn used(pool: Pool) -> u64 {
    runtime().memory.used_in(pool)
}

pub fn note_allocation(pool: Pool) {
    let (used, mut pools) = (used(pool), lock(&runtime().pools));
    let peak = pools.peaks.entry(pool).or_default();
    *peak = used.max(*peak);
}

pub fn get_default(out: Out<Pool>, device: i32) -> Outcome {
    out.set(default_of(device::numbered(device)?))
}

pub fn get(out: Out<Pool>, device: i32) -> Outcome {
    out.set(current_of(device::numbered(device)?))
}

pub fn set(device: i32, pool: Pool) -> Outcome {
    let (device, home) = (device::numbered(device)?, device_of(pool)?);
    if device != home {
        return Err(Failure::invalid(format!("that pool is on {home}")));
    }
    lock(&runtime().pools).chosen.insert(device, pool);
    Ok(())
}

pub fn create(out: Out<Pool>, properties: Option<&Properties>) -> Outcome {
    let device = required(properties)?.location.device()?;
    let device = device.unwrap_or_else(|| super::unsupported("a pool of host memory"));
    let mut pools = lock(&runtime().pools);
    pools.issued += 1;
    let pool = Pool(pools.issued << 8);
    pools.made.insert(pool, device);
    drop(pools);
    out.set(pool)
}

pub fn destroy(pool: Pool) -> Outcome {
    device_of(pool)?;
    let mut pools = lock(&runtime().pools);
    pools.chosen.retain(|_, it| *it != pool);
    let removed = pools.made.remove(&pool).map(drop);
    removed.ok_or_else(|| Failure::invalid("a device's default pool cannot be destroyed"))
}

pub fn trim(pool: Pool) -> Outcome {
    device_of(pool).map(drop)
}

pub fn set_attribute(pool: Pool, attribute: u32, value: Option<&[u8; 4]>) -> Outcome {
    device_of(pool)?;
    let (value, mut pools) = (required(value)?, lock(&runtime().pools));
    let value = match attribute {
        1..RELEASE_THRESHOLD => u32::from_ne_bytes(*value).into(),
        // SAFETY: the program passes eight bytes for this one.
        RELEASE_THRESHOLD => unsafe { value.as_ptr().cast::<u64>().read_unaligned() },
        RESERVED_MOST | USED_MOST => pools.peaks.remove(&pool).unwrap_or(0),
        _ => return Err(Failure::invalid("that attribute cannot be set")),
    };
    pools.attributes.insert((pool, attribute), value);
    Ok(())
}

pub fn attribute(pool: Pool, attribute: u32, out: Out<u64>) -> Outcome {
    device_of(pool)?;
    let (used, pools) = (used(pool), lock(&runtime().pools));
    let stored = pools.attributes.get(&(pool, attribute)).copied();
    let peak = pools.peaks.get(&pool).copied().unwrap_or(0);
    drop(pools);
    match attribute {
        1..RELEASE_THRESHOLD => out.cast().set(stored.unwrap_or(1) as u32),
        RELEASE_THRESHOLD => out.set(stored.unwrap_or(0)),
        RESERVED_NOW | USED_NOW => out.set(used),
        RESERVED_MOST | USED_MOST => out.set(peak),
        _ => Err(Failure::invalid("there is no such attribute")),
    }
}

fn accessor(location: Location) -> Result<DeviceId, Failure> {
    let device = location.device()?;
    device.ok_or_else(|| Failure::invalid("the location must be a device"))
}

pub fn set_access(pool: Pool, first: Option<&Access>, count: usize) -> Outcome {
    let home = device_of(pool)?;
    // SAFETY: the program says that it passes this many.
    for access in unsafe { std::slice::from_raw_parts(required(first)?, count) } {
        let (device, is_allowed) = (accessor(access.location)?, access.flags != 0);
        if device == home && !is_allowed {
            return Err(Code::INVALID_DEVICE.because("a pool's own device always has access"));
        }
        peers::set_access(device, Owner::Pool(pool), is_allowed);
    }
    Ok(())
}

pub fn access(out: Out<u32>, pool: Pool, location: Option<&Location>) -> Outcome {
    let device = accessor(*required(location)?)?;
    let is_allowed =
        device == device_of(pool)? || runtime().memory_of(device).has_access(Owner::Pool(pool));
    out.set(if is_allowed { READ_WRITE } else { 0 })
}
