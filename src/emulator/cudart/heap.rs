//! Under a check, stands between the program and `malloc`, to learn the size of each block.
//!
//! A program that calls `cudaHostRegister` gets blocks in pages of their own, which can be guarded whole.

use std::ffi::{c_int, c_void};
use std::fs;
use std::sync::Once;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};

use super::imports::{self, PAGE};
use super::{blocks, guards, runtime, stack};
use crate::emulator::checks::Use;

/// Each wastes up to two pages.
const MOST_SMALL_BLOCKS_ALONE: u32 = 10_000;

static MAY_REGISTER: AtomicBool = AtomicBool::new(false);
static SMALL_BLOCKS_ALONE: AtomicU32 = AtomicU32::new(0);

/// The size in whole pages, if this block is to have pages of its own.
fn paged(size: usize) -> Option<usize> {
    let count = |count| (count < MOST_SMALL_BLOCKS_ALONE).then_some(count + 1);
    let is_alone = MAY_REGISTER.load(Relaxed)
        && (size as u64 >= *PAGE
            || (SMALL_BLOCKS_ALONE.fetch_update(Relaxed, Relaxed, count)).is_ok());
    (size.checked_next_multiple_of(*PAGE as usize)).filter(|_| is_alone)
}

/// Giving a block back writes to it, and the allocator must meet no guard.
fn release(block: *mut c_void) {
    let (start, size) = (block as u64, blocks::remove(block));
    if let Some(size) = size.filter(|_| MAY_REGISTER.load(Relaxed)) {
        guards::check(start..start + size, Use::Write);
    }
}

unsafe extern "C" fn malloc(size: usize) -> *mut c_void {
    // SAFETY: the caller's own call, passed on.
    let block = unsafe {
        match paged(size) {
            Some(room) => libc::memalign(*PAGE as usize, room),
            None => libc::malloc(size),
        }
    };
    blocks::add(block, size)
}

unsafe extern "C" fn calloc(count: usize, each: usize) -> *mut c_void {
    let size = count.saturating_mul(each);
    // SAFETY: as above. A block that is not null has that size.
    unsafe {
        if !MAY_REGISTER.load(Relaxed) {
            return blocks::add(libc::calloc(count, each), size);
        }
        let block = malloc(size);
        if !block.is_null() {
            block.write_bytes(0, size);
        }
        block
    }
}

unsafe extern "C" fn realloc(block: *mut c_void, size: usize) -> *mut c_void {
    release(block);
    // SAFETY: as above.
    blocks::add(unsafe { libc::realloc(block, size) }, size)
}

/// The alignment and the size to ask for.
fn aligned(alignment: usize, size: usize) -> (usize, usize) {
    match paged(size).filter(|_| alignment.is_power_of_two()) {
        Some(room) => (alignment.max(*PAGE as usize), room),
        None => (alignment, size),
    }
}

unsafe extern "C" fn aligned_alloc(alignment: usize, size: usize) -> *mut c_void {
    let (alignment, room) = aligned(alignment, size);
    // SAFETY: as above.
    blocks::add(unsafe { libc::memalign(alignment, room) }, size)
}

unsafe extern "C" fn posix_memalign(out: *mut *mut c_void, alignment: usize, size: usize) -> c_int {
    let (alignment, room) = aligned(alignment, size);
    // SAFETY: as above.
    unsafe {
        let error = libc::posix_memalign(out, alignment, room);
        if error == 0 {
            blocks::add(*out, size);
        }
        error
    }
}

unsafe extern "C" fn free(block: *mut c_void) {
    release(block);
    // SAFETY: as above.
    unsafe { libc::free(block) }
}

fn ours(name: &str) -> Option<usize> {
    MAY_REGISTER.fetch_or(name == "cudaHostRegister", Relaxed);
    let function = match name {
        "malloc" => malloc as *const (),
        "calloc" => calloc as _,
        "realloc" => realloc as _,
        "aligned_alloc" => aligned_alloc as _,
        "posix_memalign" => posix_memalign as _,
        "free" => free as _,
        _ => return None,
    };
    Some(function as usize)
}

/// Starts to watch, once the program is loaded. `new` and `delete` call `malloc` and `free`.
pub fn watch() {
    static STARTED: Once = Once::new();
    if runtime().checks.is_some() {
        STARTED.call_once(|| {
            let mut inside = Vec::from_iter(stack::program_address());
            if let Ok(maps) = fs::read_to_string("/proc/self/maps") {
                let is_runtime = |line: &&str| {
                    ["/libstdc++.so", "/libc.so", "/libc-2"]
                        .iter()
                        .any(|it| line.contains(it))
                };
                let starts = maps
                    .lines()
                    .filter(is_runtime)
                    .filter_map(|it| it.split_once('-'));
                inside
                    .extend(starts.filter_map(|(start, _)| usize::from_str_radix(start, 16).ok()));
            }
            let mut files = Vec::from_iter(inside.into_iter().filter_map(stack::object_at));
            files.dedup();
            for (path, base) in files {
                // SAFETY: that is where this file is loaded, and ours have the types of C's.
                if unsafe { imports::redirect(path, base, |name, _| ours(name)) }.is_none() {
                    blocks::lose_track();
                }
            }
        });
    }
}
