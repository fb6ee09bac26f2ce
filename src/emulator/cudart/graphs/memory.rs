//! Nodes that allocate and free, and how much memory graphs hold.

use std::sync::Mutex;

use super::Array;
use super::params::Made;
use crate::emulator::cudart::entry::Out;
use crate::emulator::cudart::error::{Failure, Outcome};
use crate::emulator::cudart::{allocate, device, reserved, runtime};
use crate::emulator::memory::DeviceId;
use crate::locks::lock;

/// `cudaMemAllocNodeParams`.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct AllocationParams {
    /// The types of the memory, of its handles and of its place, and its device.
    pool: [u32; 4],
    unused: [u64; 11],
    size: u64,
    address: u64,
}

const PINNED: u32 = 1;
const ON_DEVICE: u32 = 1;

impl AllocationParams {
    pub fn of(reserved: &reserved::Reserved) -> Self {
        let allocation = reserved.allocation();
        Self {
            pool: [PINNED, 0, ON_DEVICE, allocation.device.number() as u32],
            size: allocation.size,
            address: allocation.address,
            ..Self::default()
        }
    }
}

pub fn allocation(given: Array<AllocationParams>) -> Made {
    let params = given.first()?;
    let [PINNED, _, ON_DEVICE, number] = params.pool else {
        let cause = "its pool must have cudaMemAllocationTypePinned and cudaMemLocationTypeDevice";
        return Err(Failure::invalid(cause));
    };
    let memory = runtime().memory_of(device::numbered(number as i32)?);
    let (address, content) = allocate::node(memory, params.size)?;
    given.offer([AllocationParams { address, ..params }]);
    Ok(content)
}

pub fn free(address: u64) -> Made {
    allocate::free_node(address)
}

/// The most that a device's graphs have had allocated. It stays reserved until it is trimmed.
#[derive(Clone, Copy)]
struct Peaks {
    used: u64,
    since_trim: u64,
    reserved: u64,
}

static PEAKS: Mutex<[Peaks; DeviceId::MOST]> = Mutex::new(
    [Peaks {
        used: 0,
        since_trim: 0,
        reserved: 0,
    }; DeviceId::MOST],
);

pub fn note_allocation(device: DeviceId) {
    let now = reserved::allocated_bytes(device);
    let peaks = &mut lock(&PEAKS)[device.index()];
    for peak in [&mut peaks.used, &mut peaks.since_trim, &mut peaks.reserved] {
        *peak = now.max(*peak);
    }
}

pub fn attribute(number: i32, attribute: u32, out: Out<u64>) -> Outcome {
    let device = device::numbered(number)?;
    let peaks = lock(&PEAKS)[device.index()];
    out.set(match attribute {
        0 => reserved::allocated_bytes(device),
        1 => peaks.used,
        2 => peaks.since_trim,
        3 => peaks.reserved,
        _ => return Err(Failure::invalid("there is no such attribute")),
    })
}

pub fn reset_attribute(number: i32, attribute: u32, value: Array<u64>) -> Outcome {
    let device = device::numbered(number)?;
    let now = reserved::allocated_bytes(device);
    let peaks = &mut lock(&PEAKS)[device.index()];
    match (attribute, value.first()?) {
        (1, 0) => peaks.used = now,
        (3, 0) => peaks.reserved = peaks.since_trim,
        _ => {
            return Err(Failure::invalid(
                "only a high mark can be set, and only to 0",
            ));
        }
    }
    Ok(())
}

pub fn trim(number: i32) -> Outcome {
    let device = device::numbered(number)?;
    lock(&PEAKS)[device.index()].since_trim = reserved::allocated_bytes(device);
    Ok(())
}
