//! `cudaDeviceReset`.

use super::error::{self, Code, Outcome};
use super::{allocate, runtime, work};
use crate::locks::lock;

pub fn device() -> Outcome {
    let has_faulted = work::wait_for_all().is_err();
    allocate::free_all();
    *lock(&runtime().settings) = Default::default();
    lock(&runtime().handles).clear();
    lock(&runtime().registry).reload();
    if has_faulted {
        error::stick(Code::DEVICE_UNAVAILABLE);
    }
    Ok(())
}
