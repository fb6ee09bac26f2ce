//! Local memory. As on a GPU, the threads' copies of each word lie side by side.
//!
//! So threads at the same address are adjacent, and an access of more than a word is made by words.

use std::ops::Range;

use super::lanes::Lanes;
use super::movers::{Move, Spread, plain_mover};
use super::pattern::{PatternId, Patterns};
use super::rows::{Buffer, OwnBytes, row_bytes};
use crate::emulator::ir::{AccessKind, Row, Space};
use crate::emulator::ptx::Width;
use crate::emulator::simd::{Compiled, LANES, Vectors};

#[derive(Default)]
pub struct LocalMemory {
    bytes: OwnBytes,
    /// The bytes from one word of a thread's to its next.
    pub pitch: usize,
    pub copies: PatternId,
}

impl LocalMemory {
    /// Call it whenever a frame grows.
    #[inline]
    pub fn reserve(&mut self, bytes_each: u32, warps: usize, patterns: &mut Patterns) {
        if self.pitch == 0 {
            // The extra line spreads a thread's words over the cache.
            self.pitch = row_bytes(Width::Narrow, warps) + 64;
            self.copies = patterns.of(|thread| 4 * thread as i32);
        }
        let needed = bytes_each.div_ceil(4) as usize * self.pitch;
        self.bytes.resize(needed.max(self.bytes.len()));
    }

    pub fn start(&mut self) -> *mut u8 {
        self.bytes.as_mut_ptr()
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.bytes.is_empty()
    }

    pub fn bytes(&self) -> usize {
        self.bytes.len()
    }

    #[inline]
    pub fn byte(&mut self, thread: usize, address: u32) -> &mut u8 {
        &mut self.bytes[address as usize / 4 * self.pitch + 4 * thread + address as usize % 4]
    }

    /// Copies a range of each of these threads' memory to another place in it.
    pub fn copy(&mut self, lanes: &Lanes, from: Range<u32>, to: u32) {
        if !(from.start | from.end | to).is_multiple_of(4) {
            for thread in lanes.threads() {
                for (from, to) in from.clone().zip(to..) {
                    *self.byte(thread, to) = *self.byte(thread, from);
                }
            }
            return;
        }
        for (from, to) in (from.start / 4..from.end / 4).zip(to / 4..) {
            for (warp, mut mask) in lanes.by_warp() {
                let [from, to] =
                    [from, to].map(|word| word as usize * self.pitch + 4 * LANES * warp);
                while mask != 0 {
                    let first = mask.trailing_zeros() as usize;
                    let end = first + (mask >> first).trailing_ones() as usize;
                    (self.bytes).copy_within(from + 4 * first..from + 4 * end, to + 4 * first);
                    mask &= u32::MAX.unbounded_shl(end as u32);
                }
            }
        }
    }
}

/// Where each thread's words are put together, for an access of 8 or 16 bytes.
pub struct Stage {
    bytes: Buffer,
    words: [Buffer; 4],
    /// For each of those sizes.
    patterns: [PatternId; 2],
    /// A load and a store, of 1, 2 and 4 words.
    movers: [[Compiled<Move>; 2]; 3],
}

impl Stage {
    pub fn new(vectors: Vectors, warps: usize, patterns: &mut Patterns) -> Self {
        let kinds = [AccessKind::Load, AccessKind::Store];
        Self {
            bytes: Buffer::new(4 * row_bytes(Width::Narrow, warps)),
            words: [(); 4].map(|()| Buffer::new(row_bytes(Width::Narrow, warps))),
            patterns: [8, 16].map(|size| patterns.of(|thread| size * thread as i32)),
            movers: [1, 2, 4].map(|words| kinds.map(|kind| plain_mover(vectors, kind, 4, words))),
        }
    }

    pub fn spread(&self, size: u32, patterns: &Patterns) -> Spread {
        let pattern = patterns.get(self.patterns[size as usize / 16]);
        Spread::of(pattern, self.bytes.start(), size)
    }

    /// Loads the stage from local memory, or stores it there.
    ///
    /// # Safety
    /// `local` must be a checked spread of the first words, and the others must be good too.
    pub unsafe fn exchange(
        &self,
        kind: AccessKind,
        (local, pitch): (Spread, usize),
        (staged, size): (Spread, u32),
        lanes: &Lanes,
    ) {
        let words = self.words.each_ref().map(Buffer::start::<u8>);
        let rows = words.map(|words| Row { base: 0, words });
        let run = |mover: &Compiled<Move>, spread, first: usize| {
            let order = [0, 1, 2, 3].map(|it| (first + it) % 4);
            let mut work = Move {
                spread,
                lanes,
                sources: order.map(|it| &raw const rows[it]),
                results: order.map(|it| words[it]),
                space: Space::Local,
            };
            // SAFETY: the caller's promise, and the stage has room for every thread.
            unsafe { mover.run(&mut work) };
        };
        let ([load_word, store_word], [load, store]) =
            (&self.movers[0], &self.movers[size as usize / 8]);
        if kind == AccessKind::Store {
            run(load, staged, 0);
        }
        for word in 0..size as usize / 4 {
            let host = local.host.wrapping_add(word * pitch);
            let mover = if kind == AccessKind::Store {
                store_word
            } else {
                load_word
            };
            run(mover, Spread { host, ..local }, word);
        }
        if kind != AccessKind::Store {
            run(store, staged, 0);
        }
    }
}
