//! What one device may do with another's memory, and the order of a copy between two.

use super::entry::Out;
use super::error::{Code, Failure, Outcome, known_flags};
use super::work::Queue;
use super::{device, repeats, runtime};
use crate::emulator::memory::{DeviceId, Owner};
use crate::emulator::streams::StreamId;

pub fn can_access(out: Out<i32>, device: i32, peer: i32) -> Outcome {
    out.set((device::numbered(device)? != device::numbered(peer)?).into())
}

pub fn attribute(out: Out<i32>, attribute: u32, from: i32, to: i32) -> Outcome {
    if device::numbered(from)? == device::numbered(to)? {
        return Err(Code::INVALID_DEVICE.because("a device is not its own peer"));
    }
    out.set(match attribute {
        // The link's rank, and "only some atomics".
        1 | 5 => 0,
        // Access, atomics and arrays.
        2..=4 => 1,
        _ => return Err(Failure::invalid("there is no such attribute")),
    })
}

pub fn enable(peer: i32, flags: u32) -> Outcome {
    let (own, peer) = (device::current(), device::numbered(peer)?);
    known_flags(flags, 0)?;
    if peer == own {
        return Err(Code::NO_PEER_ACCESS.because("a device is not its own peer"));
    }
    if device::memory().has_access(Owner::Device(peer)) {
        return Err(
            Code::PEER_ACCESS_ENABLED.because(format!("{own} has access to {peer} already"))
        );
    }
    set_access(own, Owner::Device(peer), true);
    Ok(())
}

pub fn disable(peer: i32) -> Outcome {
    let (own, peer) = (device::current(), device::numbered(peer)?);
    if !device::memory().has_access(Owner::Device(peer)) {
        return Err(Code::PEER_ACCESS_NOT_ENABLED.because(format!("{own} has no access to {peer}")));
    }
    set_access(own, Owner::Device(peer), false);
    Ok(())
}

pub fn set_access(device: DeviceId, owner: Owner, is_allowed: bool) {
    let runtime = runtime();
    // Queued work has the access that there was when it was given.
    (runtime.device).hurry(&runtime.device.end_of_devices(|it| it == device));
    runtime.memory_of(device).set_access(owner, is_allowed);
    repeats::forget();
}

/// A reset ends the access of the device, and to it.
pub fn disconnect(device: DeviceId) {
    for other in device::all().filter(|&it| it != device) {
        for (from, to) in [(device, other), (other, device)] {
            if runtime().memory_of(from).has_access(Owner::Device(to)) {
                set_access(from, Owner::Device(to), false);
            }
        }
    }
}

/// A copy between devices in the legacy stream stands in the legacy streams of both its `ends` too.
pub fn in_order<R>(queue: Queue, ends: Option<[DeviceId; 2]>, submit: impl FnOnce() -> R) -> R {
    let ends = ends.filter(|_| queue.is_legacy()).into_iter().flatten();
    let others = (ends.filter(|&it| it != queue.device)).map(StreamId::legacy);
    let streams = &runtime().device;
    (others.clone()).for_each(|other| streams.make_wait(queue.id, streams.record(other)));
    let submitted = submit();
    others.for_each(|other| streams.make_wait(other, streams.record(queue.id)));
    submitted
}
