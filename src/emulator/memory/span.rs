//! A checked range of an allocation.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::Allocation;
use super::backing::Backing;

#[derive(Debug)]
pub(super) struct Live {
    pub allocation: Allocation,
    pub backing: Backing,
    pub version: AtomicU64,
}

/// Keeps its bytes alive, even if the allocation is freed meanwhile.
#[derive(Debug, Clone)]
pub struct Span {
    pub(super) live: Arc<Live>,
    offset: usize,
    len: usize,
}

impl Span {
    pub(super) fn new(live: &Arc<Live>, address: u64, len: u64) -> Option<Self> {
        let offset = address.checked_sub(live.allocation.address)?;
        (offset.checked_add(len)? <= live.allocation.size).then(|| Self {
            live: Arc::clone(live),
            offset: offset as usize,
            len: len as usize,
        })
    }

    /// The span of all of the allocation.
    pub fn whole(self) -> Self {
        Self {
            offset: 0,
            len: self.live.allocation.size as usize,
            live: self.live,
        }
    }

    pub fn allocation(&self) -> &Allocation {
        &self.live.allocation
    }

    /// Changes whenever a kernel or a copy writes the allocation. Host code that can see it is not seen.
    pub fn version(&self) -> u64 {
        self.live.version.load(Relaxed)
    }

    /// Whoever writes through [`Self::as_ptr`] must say so.
    pub fn note_write(&self) {
        self.live.version.fetch_add(1, Relaxed);
    }

    pub fn holds_same(&self, bytes: &[u8]) -> bool {
        // SAFETY: both ranges hold `len` bytes.
        bytes.len() == self.len
            && unsafe { libc::memcmp(self.as_ptr().cast(), bytes.as_ptr().cast(), self.len) } == 0
    }

    pub fn as_ptr(&self) -> *mut u8 {
        self.live.backing.start().wrapping_add(self.offset)
    }

    /// Copies out as many bytes as both hold.
    pub fn read(&self, into: &mut [u8]) {
        let len = into.len().min(self.len);
        // SAFETY: both ranges hold `len` bytes.
        unsafe { std::ptr::copy(self.as_ptr(), into.as_mut_ptr(), len) }
    }

    /// Copies in as many bytes as both hold.
    pub fn write(&self, from: &[u8]) {
        self.note_write();
        // SAFETY: both ranges hold that many bytes.
        unsafe { std::ptr::copy(from.as_ptr(), self.as_ptr(), from.len().min(self.len)) }
    }

    pub fn fill(&self, byte: u8) {
        self.note_write();
        // SAFETY: `new` checked the range.
        unsafe { self.as_ptr().write_bytes(byte, self.len) }
    }
}
