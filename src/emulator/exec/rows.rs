//! The memory that rows, and a block's shared and local bytes, lie in.

use std::ops::{Deref, DerefMut};

use crate::emulator::ir::Row;
use crate::emulator::ptx::Width;
use crate::emulator::simd::{LANES, Mask};

pub const MAX_THREADS: usize = LANES * LANES;

#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Line([u8; 64]);

/// Zeroed bytes that start on a cache line, and never move.
#[derive(Default)]
pub struct Buffer(Vec<Line>, usize);

impl Buffer {
    pub fn new(bytes: usize) -> Self {
        let mut lines = vec![Line([0; 64]); bytes.div_ceil(64)];
        let start = lines.as_mut_ptr().expose_provenance();
        Self(lines, start)
    }

    #[inline(always)]
    pub fn start<T>(&self) -> *mut T {
        std::ptr::with_exposed_provenance_mut(self.1)
    }

    pub fn bytes(&self) -> usize {
        self.0.len() * 64
    }
}

/// Bytes that start on a cache line, and that only one worker uses.
#[derive(Default)]
pub struct OwnBytes {
    buffer: Buffer,
    len: usize,
}

impl OwnBytes {
    /// How far outside them an idle lane may point.
    pub const REACH: usize = 256;
    /// So many more bytes on each side may be read and written back, as by vectors that are blended.
    const MARGIN: usize = Self::REACH + 256;

    /// New bytes are zero.
    pub fn resize(&mut self, len: usize) {
        let (kept, needed) = (len.min(self.len), len + 2 * Self::MARGIN);
        if len > 0 && needed > self.buffer.bytes() {
            let buffer = Buffer::new(needed.max(self.buffer.bytes() * 5 / 4));
            let old = std::mem::replace(self, Self { buffer, len });
            self[..kept].copy_from_slice(&old[..kept]);
        } else {
            self.len = len;
            self[kept..].fill(0);
        }
    }

    #[inline(always)]
    fn start(&self) -> *mut u8 {
        self.buffer.start::<u8>().wrapping_add(Self::MARGIN)
    }
}

impl Deref for OwnBytes {
    type Target = [u8];

    #[inline(always)]
    fn deref(&self) -> &[u8] {
        // SAFETY: the buffer has them, or they are none.
        unsafe { std::slice::from_raw_parts(self.start(), self.len) }
    }
}

impl DerefMut for OwnBytes {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [u8] {
        // SAFETY: as above.
        unsafe { std::slice::from_raw_parts_mut(self.start(), self.len) }
    }
}

/// The bytes of a row for so many warps, in whole cache lines.
pub fn row_bytes(width: Width, warps: usize) -> usize {
    match width {
        Width::Predicate => size_of::<[Mask; LANES]>(),
        Width::Narrow => warps * size_of::<[u32; LANES]>(),
        Width::Wide => warps * size_of::<[u64; LANES]>(),
    }
}

/// The row that has this value in every lane.
#[inline(always)]
pub fn uniform(width: Width, base: u64) -> Row {
    static ZEROS: [Line; MAX_THREADS / 8] = [Line([0; 64]); _];
    static ONES: [Line; 2] = [Line([0xff; 64]); _];
    let words = match width == Width::Predicate && base != 0 {
        true => ONES.as_ptr().cast(),
        false => ZEROS.as_ptr().cast(),
    };
    Row { base, words }
}
