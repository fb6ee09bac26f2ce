//! Asks for the cache lines that accesses are likely to use next, a few at a time.
//!
//! Asking for all of a block's at once stalls the processor until most have come. Spread between
//! the other instructions, they arrive while those run.

use crate::emulator::simd::{CACHE_LINE, prefetch};

/// How many accesses may be waiting.
const ROOM: usize = 8;
/// How many lines a loop over rows gives time for. A step on scalars gives time for half.
pub const LINES_PER_LOOP: usize = 16;

#[derive(Clone, Copy, Default)]
struct Request {
    base: *const u8,
    offsets: *const i32,
    count: usize,
}

#[derive(Default)]
pub struct Prefetcher {
    requests: [Request; ROOM],
    first: usize,
    end: usize,
    /// How many of the first request's lines have been asked for.
    asked: usize,
}

impl Prefetcher {
    /// # Safety
    /// The offsets must outlive this prefetcher.
    #[inline(always)]
    pub unsafe fn want(&mut self, base: *const u8, offsets: &[i32]) {
        let (count, offsets) = (offsets.len(), offsets.as_ptr());
        // Neighbours in a stencil, and the fields of a structure, share their lines.
        let is_alike = |back: usize| {
            let other = &self.requests[self.end.wrapping_sub(back) % ROOM];
            other.offsets == offsets && other.base.addr().abs_diff(base.addr()) < CACHE_LINE
        };
        if is_alike(1) || is_alike(2) || is_alike(3) {
            return;
        }
        if self.end - self.first == ROOM {
            self.ask(usize::MAX);
        }
        self.requests[self.end % ROOM] = Request {
            base,
            offsets,
            count,
        };
        self.end += 1;
    }

    /// Asks for so many lines, or twice that if it has fallen behind.
    #[inline(always)]
    pub fn advance(&mut self, lines: usize) {
        if self.first != self.end {
            self.ask(lines * (self.end - self.first).min(2));
        }
    }

    #[inline(always)]
    fn ask(&mut self, most: usize) {
        let Request {
            base,
            offsets,
            count,
        } = self.requests[self.first % ROOM];
        // SAFETY: the promise to `want`.
        let rest = unsafe { &std::slice::from_raw_parts(offsets, count)[self.asked..] };
        for &offset in &rest[..most.min(rest.len())] {
            prefetch(base.wrapping_offset(offset as isize));
        }
        match most < rest.len() {
            true => self.asked += most,
            false => (self.first, self.asked) = (self.first + 1, 0),
        }
    }
}
