//! Whether a kernel may get at memory that the host can use too.
//!
//! A check runs such a kernel at once, since only running it tells which bytes the host must leave alone.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::{guards, runtime};
use crate::emulator::memory::is_device_address;
use crate::locks::lock;

/// A table of pointers shows what it is this early.
const SEARCHED_BYTES: usize = 4096;

/// Whether such an address has been copied to the device, where any kernel may find it.
static IS_ON_DEVICE: AtomicBool = AtomicBool::new(false);

pub fn reaches_host(params: &[u8]) -> bool {
    IS_ON_DEVICE.load(Relaxed) || has_pointer(params) || lock(&runtime().registry).has_managed()
}

/// Takes the first row of a copy from the host to the device.
pub fn note_upload(row: *const u8, width: u64) {
    if runtime().checks.is_some() && !IS_ON_DEVICE.load(Relaxed) {
        let _lifted = guards::may_cover(row as u64).then(guards::lift);
        // SAFETY: the copy is about to read these bytes.
        let start = unsafe { std::slice::from_raw_parts(row, SEARCHED_BYTES.min(width as usize)) };
        IS_ON_DEVICE.fetch_or(has_pointer(start), Relaxed);
    }
}

fn has_pointer(bytes: &[u8]) -> bool {
    const LIKELY: std::ops::Range<u64> = 1 << 32..1 << 48;
    let mut words = bytes.as_chunks().0.iter().map(|it| u64::from_ne_bytes(*it));
    words.any(|word| {
        LIKELY.contains(&word) && !is_device_address(word) && runtime().memory.find(word).is_some()
    })
}
