//! `cudaDeviceReset`, of the current device.

use super::error::{self, Code, Outcome};
use super::{allocate, device, peers, runtime, textures};
use crate::locks::lock;

pub fn device() -> Outcome {
    let current = device::current();
    let has_faulted = device::synchronize().is_err();
    // Another device may have been given work on its memory.
    runtime().device.hurry(&runtime().device.end_of_all());
    peers::disconnect(current);
    textures::destroy_all(current);
    allocate::free_all(current);
    device::reset_settings();
    lock(&runtime().handles).clear(current);
    lock(&runtime().registry).reload();
    if has_faulted {
        error::stick(Code::DEVICE_UNAVAILABLE);
    }
    Ok(())
}
