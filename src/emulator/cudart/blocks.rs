//! The blocks that the program has from `malloc` or `new`, as `heap` tells of them.

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard};
use std::thread;

use super::imports::PAGE;

/// A signal handler or a forked child may find the lock held for good.
const MOST_TRIES: usize = 100_000;

/// The size of each block, by its start.
static BLOCKS: Mutex<BTreeMap<u64, u64>> = Mutex::new(BTreeMap::new());
static HAS_LOST_TRACK: AtomicBool = AtomicBool::new(false);

fn blocks() -> Option<MutexGuard<'static, BTreeMap<u64, u64>>> {
    for _ in (0..MOST_TRIES).take_while(|_| !HAS_LOST_TRACK.load(Relaxed)) {
        match BLOCKS.try_lock() {
            Ok(blocks) => return Some(blocks),
            Err(_) => thread::yield_now(),
        }
    }
    HAS_LOST_TRACK.store(true, Relaxed);
    None
}

pub fn at(address: u64) -> Option<Range<u64>> {
    let (&start, &size) = blocks()?.range(..=address).next_back()?;
    Some(start..start + size).filter(|block| block.contains(&address))
}

pub fn add(block: *mut c_void, size: usize) -> *mut c_void {
    if let Some(mut blocks) = blocks().filter(|_| !block.is_null()) {
        let (start, end) = (block as u64, block as u64 + size as u64);
        // Another library may have freed what was here.
        while let Some((&old, &length)) = blocks.range(..end).next_back()
            && (old + length > start || old == start)
        {
            blocks.remove(&old);
        }
        blocks.insert(start, size as u64);
    }
    block
}

/// Returns its size.
pub fn remove(block: *mut c_void) -> Option<u64> {
    blocks()?.remove(&(block as u64))
}

pub fn lose_track() {
    HAS_LOST_TRACK.store(true, Relaxed);
}

/// Whether these bytes are a whole block, and nothing else lies in its pages.
pub fn is_alone(bytes: &Range<u64>) -> bool {
    // SAFETY: it is asked only about the start of a live block.
    let room = || unsafe { libc::malloc_usable_size(bytes.start as *mut c_void) } as u64;
    at(bytes.start).as_ref() == Some(bytes)
        && bytes.start.is_multiple_of(*PAGE)
        && bytes.start + room() >= bytes.end.next_multiple_of(*PAGE)
}
