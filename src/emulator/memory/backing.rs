//! The host bytes behind an allocation.

use std::alloc::Layout;
use std::ptr::NonNull;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use crate::emulator::simd::CACHE_LINE;

const HUGE_PAGE: usize = 2 << 20;
/// The allocator starts each block of this size at the same place in a page.
const STAGGERED_BYTES: u64 = 128 << 10;

#[derive(Debug)]
pub struct Backing {
    start: *mut u8,
    owner: Owner,
}

#[derive(Debug)]
enum Owner {
    Allocator(NonNull<u8>, Layout),
    Mapping(*mut libc::c_void, usize),
    Program,
}

// SAFETY: the bytes belong to no thread, and are reached only through raw pointers.
unsafe impl Send for Backing {}
// SAFETY: as above.
unsafe impl Sync for Backing {}

impl Backing {
    /// Zeroed bytes, at an address that the program never sees.
    pub fn hidden(size: u64) -> Option<Self> {
        let lead = if size >= STAGGERED_BYTES {
            next_lead()
        } else {
            0
        };
        // Aligning by hand lets the allocator hand out untouched zero pages.
        let padded = usize::try_from(size).ok()?.checked_add(CACHE_LINE + lead)?;
        let layout = Layout::from_size_align(padded, 1).ok()?;
        // SAFETY: the layout's size is not zero.
        let block = NonNull::new(unsafe { std::alloc::alloc_zeroed(layout) })?;
        prefer_huge_pages(block.as_ptr(), padded);
        Some(Self {
            start: (block.as_ptr()).map_addr(|address| address.next_multiple_of(CACHE_LINE) + lead),
            owner: Owner::Allocator(block, layout),
        })
    }

    /// Zeroed pages for the program to use directly, with unused address space on each side.
    pub fn visible(size: u64, margin: u64) -> Option<Self> {
        let length = usize::try_from(size.checked_add(2 * margin)?).ok()?;
        let pages = map(
            std::ptr::null_mut(),
            length,
            libc::PROT_READ | libc::PROT_WRITE,
        )?;
        let start = pages.cast::<u8>().wrapping_add(margin as usize);
        prefer_huge_pages(start, size as usize);
        Some(Self {
            start,
            owner: Owner::Mapping(pages, length),
        })
    }

    pub fn borrowed(address: u64) -> Self {
        Self {
            start: std::ptr::with_exposed_provenance_mut(address as usize),
            owner: Owner::Program,
        }
    }

    pub fn start(&self) -> *mut u8 {
        self.start
    }

    /// Gives visible pages back but keeps their addresses, so that a later use of them faults.
    pub fn retire(self) -> Option<Self> {
        let Owner::Mapping(pages, length) = self.owner else {
            return None;
        };
        map(pages, length, libc::PROT_NONE).map(|_| self)
    }
}

/// Where arrays start alike in their pages, the processor takes a load of `a[i]` to depend on a store
/// to `c[i]`, and they crowd the same sets of its cache.
fn next_lead() -> usize {
    static COUNT: AtomicUsize = AtomicUsize::new(0);
    const STEP: usize = 20 * CACHE_LINE;
    COUNT.fetch_add(1, Relaxed).wrapping_mul(STEP) % 4096
}

/// A kernel that streams through small pages spends most of its time on their translation.
fn prefer_huge_pages(start: *mut u8, length: usize) {
    let skipped = start.align_offset(HUGE_PAGE);
    let whole = length.saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
    if whole > 0 {
        // SAFETY: the pages are ours, and this is only advice, which an old kernel refuses.
        unsafe { libc::madvise(start.add(skipped).cast(), whole, libc::MADV_HUGEPAGE) };
    }
}

/// Maps fresh pages: anywhere if `over` is null, and else in place of a mapping of ours.
fn map(over: *mut libc::c_void, length: usize, protection: i32) -> Option<*mut libc::c_void> {
    let fixed = if over.is_null() { 0 } else { libc::MAP_FIXED };
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE | fixed;
    // SAFETY: this replaces nothing, or a mapping whose only owner is the caller.
    let pages = unsafe { libc::mmap(over, length, protection, flags, -1, 0) };
    (pages != libc::MAP_FAILED).then_some(pages)
}

impl Drop for Backing {
    fn drop(&mut self) {
        match self.owner {
            // SAFETY: `hidden` allocated this block with this layout.
            Owner::Allocator(block, layout) => unsafe {
                std::alloc::dealloc(block.as_ptr(), layout);
            },
            // SAFETY: `visible` made this mapping, and no span of it is left.
            Owner::Mapping(pages, length) => unsafe {
                libc::munmap(pages, length);
            },
            Owner::Program => {}
        }
    }
}
