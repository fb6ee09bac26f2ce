//! What one warp's addresses cost in the caches and in the atomic units.

use crate::emulator::exec::{Access, LANES, LocalAccess, Mask, lanes_of};

pub const SECTOR: u64 = 32;
pub const LINE: u64 = 128;
/// What lies together in one slice of the L2 cache.
pub const SLICE: u64 = 512;
const BANKS: usize = 32;
/// The L1 cache looks up this many lines in a cycle.
const TAGS_PER_CYCLE: u32 = 4;

/// The active lanes' addresses, in order.
pub struct Addresses {
    sorted: [u64; LANES],
    count: usize,
    size: u64,
}

impl Addresses {
    pub fn of(access: &Access, warp: usize, lanes: Mask) -> Self {
        Self::new(
            lanes_of(lanes).map(|lane| access.address(warp * LANES + lane)),
            access.size,
        )
    }

    /// One word of each lane's. A warp's frames are interleaved word by word.
    pub fn in_frames(access: &LocalAccess, warp: usize, lanes: Mask, word: u32) -> Self {
        let address = |lane: usize| {
            let row = (access.offset)(warp * LANES + lane)? / 4 + word;
            Some((1 << 60) + ((warp as u64) << 32) + u64::from(row) * LINE + lane as u64 * 4)
        };
        Self::new(lanes_of(lanes).filter_map(address), 4)
    }

    fn new(addresses: impl Iterator<Item = u64>, size: u32) -> Self {
        let (mut sorted, mut count) = ([0; LANES], 0);
        for address in addresses {
            sorted[count] = address;
            count += 1;
        }
        sorted[..count].sort_unstable();
        Self {
            sorted,
            count,
            size: size.into(),
        }
    }

    pub fn all(&self) -> &[u64] {
        &self.sorted[..self.count]
    }

    /// The addresses in each aligned piece of memory of this size.
    pub fn pieces(&self, bytes: u64) -> impl Iterator<Item = &[u64]> {
        self.all().chunk_by(move |a, b| a ^ b < bytes)
    }

    /// Each line's number, with a bit for each of its sectors that is wanted.
    pub fn lines(&self) -> impl Iterator<Item = (u64, u8)> {
        let bit = |address: &u64| 1 << (address % LINE / SECTOR);
        (self.pieces(LINE)).map(move |it| (it[0] / LINE, it.iter().map(bit).fold(0, |a, b| a | b)))
    }

    /// The L1 cache has the banks of shared memory, and a limit on its look-ups besides.
    pub fn wavefronts(&self) -> u32 {
        let lines = self.pieces(LINE).count() as u32;
        lines
            .div_ceil(TAGS_PER_CYCLE)
            .max(self.wavefronts_in_banks())
    }

    pub fn wavefronts_in_banks(&self) -> u32 {
        deepest_bank(self.pieces(self.size.max(4)).map(|it| it[0]))
    }

    /// In shared memory, where lanes that want one word cannot share a pass.
    pub fn atomic_wavefronts(&self) -> u32 {
        deepest_bank(self.all().iter().copied())
    }

    pub fn partial_sectors(&self) -> usize {
        let bytes = |it: &[u64]| it.chunk_by(u64::eq).count() as u64 * self.size;
        self.pieces(SECTOR).filter(|it| bytes(it) < SECTOR).count()
    }
}

/// The most lanes that want one of these addresses.
pub fn turns(sorted: &[u64]) -> u32 {
    let runs = sorted.chunk_by(u64::eq).map(|it| it.len() as u32);
    runs.max().unwrap_or(0)
}

fn deepest_bank(words: impl Iterator<Item = u64>) -> u32 {
    let mut queues = [0; BANKS];
    words.for_each(|address| queues[(address / 4) as usize % BANKS] += 1);
    queues.into_iter().fold(0, u32::max)
}
