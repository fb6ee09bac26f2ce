//! Whether a kernel may get at memory that the host can use too.
//!
//! A check runs such a kernel at once, since only running it tells which bytes the host must leave alone.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::{guards, runtime};
use crate::locks::lock;

/// Whether such an address has been given to the device, where any later kernel may find it.
static IS_ON_DEVICE: AtomicBool = AtomicBool::new(false);

pub fn reaches_host(params: &[u8]) -> bool {
    note(params);
    IS_ON_DEVICE.load(Relaxed) || lock(&runtime().registry).has_managed()
}

/// Takes the first row of a copy from the host to the device.
pub fn note_upload(row: *const u8, width: u64) {
    if runtime().checks.is_some() {
        let _lifted = guards::lift_at(row as u64..row as u64 + width);
        // SAFETY: the copy is about to read these bytes.
        note(unsafe { std::slice::from_raw_parts(row, width as usize) });
    }
}

fn note(bytes: &[u8]) {
    let memory = &runtime().memory;
    let span = memory.host_span();
    let mut words = bytes.as_chunks().0.iter().map(|it| u64::from_ne_bytes(*it));
    if !IS_ON_DEVICE.load(Relaxed)
        && !span.is_empty()
        && words.any(|word| span.contains(&word) && memory.find(word).is_some())
    {
        IS_ON_DEVICE.store(true, Relaxed);
    }
}
