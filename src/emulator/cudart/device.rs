//! The one emulated device: choosing it, its limits and settings.

use std::ffi::c_char;

use super::entry::Out;
use super::error::{Code, Failure, Outcome, known_flags};
use super::{runtime, work};
use crate::geometry::{Capability, Limits};
use crate::locks::lock;

/// The architecture that programs are compiled for, to run here.
pub const CAPABILITY: Capability = Capability::from_sm(80);

/// `cudaDeviceMapHost`, which is always on.
const MAP_HOST: u32 = 8;
const HEAP_LIMIT: usize = 2;
/// For a program with no device code to tell by.
const NEWEST_TOOLKIT: i32 = 13_000;

pub struct Settings {
    flags: u32,
    cache_preference: u32,
    /// By `cudaLimit`. Only the heap's has an effect, and the memory keeps that one.
    limits: [Option<u64>; 7],
}

impl Default for Settings {
    fn default() -> Self {
        let (stack, printf, launches, fetch) = (Some(1024), Some(1 << 20), Some(2048), Some(64));
        Self {
            flags: MAP_HOST,
            cache_preference: 0,
            limits: [stack, printf, None, None, launches, fetch, Some(0)],
        }
    }
}

pub fn limits() -> Limits {
    Limits::of(CAPABILITY).expect("a known architecture")
}

pub fn toolkit_version() -> i32 {
    let version = lock(&runtime().registry).toolkit_version();
    version.unwrap_or(NEWEST_TOOLKIT)
}

pub fn version(out: Out<i32>) -> Outcome {
    out.set(toolkit_version())
}

pub fn check(device: i32) -> Outcome {
    match device {
        0 => Ok(()),
        _ => Err(Code::INVALID_DEVICE.because(format!(
            "there is no device {device}; the emulator has only device 0"
        ))),
    }
}

pub fn count(out: Out<i32>) -> Outcome {
    out.set(1)
}

pub fn current(out: Out<i32>) -> Outcome {
    out.set(0)
}

pub fn bus_id(out: Out<[c_char; 13]>, length: i32, device: i32) -> Outcome {
    check(device)?;
    if length < 13 {
        return Err(Failure::invalid("a bus id needs 13 bytes"));
    }
    out.set(b"0000:00:00.0\0".map(|byte| byte as c_char))
}

pub fn can_access_peer(out: Out<i32>, device: i32, peer: i32) -> Outcome {
    check(device).and(check(peer))?;
    out.set(0)
}

pub fn peer_access(peer: i32) -> Outcome {
    check(peer)?;
    Err(Code::NO_PEER_ACCESS.because("a device is not its own peer"))
}

pub fn flags(out: Out<u32>) -> Outcome {
    out.set(lock(&runtime().settings).flags)
}

pub fn set_flags(flags: u32) -> Outcome {
    lock(&runtime().settings).flags = known_flags(flags, 0xff)? | MAP_HOST;
    Ok(())
}

pub fn cache_preference(out: Out<u32>) -> Outcome {
    out.set(lock(&runtime().settings).cache_preference)
}

pub fn set_cache_preference(preference: u32) -> Outcome {
    lock(&runtime().settings).cache_preference = known_flags(preference, 3)?;
    Ok(())
}

/// `cudaSharedMemBankSizeFourByte`, as on every GPU since 2014.
pub fn bank_size(out: Out<u32>) -> Outcome {
    out.set(1)
}

fn stored_limit(state: &mut Settings, limit: u32) -> Result<&mut u64, Failure> {
    let slot = state.limits.get_mut(limit as usize);
    let slot = slot.ok_or_else(|| Failure::invalid("there is no such limit"))?;
    let unsupported = || Code::UNSUPPORTED_LIMIT.because("that limit no longer exists");
    slot.as_mut().ok_or_else(unsupported)
}

pub fn limit(out: Out<u64>, limit: u32) -> Outcome {
    out.set(match limit as usize {
        HEAP_LIMIT => runtime().memory.heap_limit(),
        _ => *stored_limit(&mut lock(&runtime().settings), limit)?,
    })
}

pub fn set_limit(limit: u32, value: u64) -> Outcome {
    work::wait_for_all()?;
    match limit as usize {
        HEAP_LIMIT => runtime().memory.set_heap_limit(value),
        _ => *stored_limit(&mut lock(&runtime().settings), limit)? = value,
    }
    Ok(())
}

/// Accepts a call that changes no result.
pub fn hint() -> Outcome {
    Ok(())
}
