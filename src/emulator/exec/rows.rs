//! The memory that rows lie in.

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
