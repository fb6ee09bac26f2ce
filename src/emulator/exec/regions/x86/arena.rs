//! The memory that one worker's code lies in.

use std::num::NonZero;
use std::ptr::NonNull;

use nix::sys::mman::{MapFlags, ProtFlags, mmap_anonymous, munmap};

use crate::emulator::simd::CACHE_LINE;

/// What a worker may spend on one kernel's code and frames. It is less than a huge page, so only what
/// is filled takes memory.
const BYTES: NonZero<usize> = NonZero::new(1 << 20).unwrap();

#[derive(Default)]
pub struct Arena {
    pages: Option<NonNull<libc::c_void>>,
    code_bytes: usize,
    frame_bytes: usize,
}

impl Arena {
    pub fn bytes(&self) -> usize {
        self.code_bytes + self.frame_bytes
    }

    /// None if there is no room, or the system lets no process make code.
    pub fn add(&mut self, code: &[u8], frame_bytes: usize) -> Option<*const u8> {
        let length = code.len().next_multiple_of(CACHE_LINE);
        if self.bytes() + length + frame_bytes > BYTES.get() {
            return None;
        }
        if self.pages.is_none() {
            // Changing the protection would interrupt every worker, and guard nothing: the program's
            // own code runs in this process.
            let access = ProtFlags::PROT_READ | ProtFlags::PROT_WRITE | ProtFlags::PROT_EXEC;
            // SAFETY: the mapping is new.
            self.pages = unsafe { mmap_anonymous(None, BYTES, access, MapFlags::MAP_PRIVATE) }.ok();
        }
        let start = self
            .pages?
            .as_ptr()
            .cast::<u8>()
            .wrapping_add(self.code_bytes);
        // SAFETY: there is room, as was checked.
        unsafe { start.copy_from(code.as_ptr(), code.len()) };
        self.code_bytes += length;
        self.frame_bytes += frame_bytes;
        Some(start)
    }
}

impl Drop for Arena {
    fn drop(&mut self) {
        if let Some(pages) = self.pages {
            // SAFETY: they are its own, and no routine runs without its arena.
            let _ = unsafe { munmap(pages, BYTES.get()) };
        }
    }
}
