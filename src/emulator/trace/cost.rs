//! What a warp's request costs: sectors of global memory, or passes through the shared banks.

use std::array::from_fn;

use super::{Lanes, Operation, Traffic, each_lane};
use crate::emulator::simd::{LANES, by_lane, mask_where};

pub const SECTOR_BYTES: u64 = 32;
/// A line of the cache, which is four sectors.
pub const LINE_BYTES: u64 = 128;
pub const BANKS: u64 = 32;
pub const BANK_BYTES: u64 = 4;

/// For each lane, a row that has all bits in that lane and in those before it.
static UP_TO: [[u32; LANES]; LANES] = {
    let (mut rows, mut cell) = ([[0; LANES]; LANES], 0);
    while cell < LANES * LANES {
        if cell % LANES <= cell / LANES {
            rows[cell / LANES][cell % LANES] = u32::MAX;
        }
        cell += 1;
    }
    rows
};

/// One memory instruction of one warp.
#[derive(Clone, Copy)]
pub struct Request {
    pub operation: Operation,
    pub lanes: Lanes,
    /// The bytes that each lane moves: a power of two, to which its address is aligned.
    pub size: u32,
    /// The low half of each, which is enough to tell a buffer's apart.
    pub addresses: [u32; LANES],
}

/// By lane: the least exclusive-or of its address with an earlier lane's, and 0 if it is idle.
/// A lane is the first in its aligned piece of memory if this is at least the size of the piece.
struct Gaps([u32; LANES]);

impl Gaps {
    #[inline(always)]
    fn pieces(&self, bytes: u64) -> u32 {
        (self.0.iter()).fold(0, |count, &gap| count + u32::from(gap >= bytes as u32))
    }
}

/// How many runs of lanes have an active one. `ends` has the last lane of each but the last run.
#[inline(always)]
fn count_runs(active: Lanes, ends: Lanes) -> u32 {
    let within = !ends & Lanes::MAX >> 1;
    // An active lane's carry stops at the end of its run.
    ((((active & within) + within) | active) & !within).count_ones()
}

// These are inlined so that they take on the vector width of the recorder's loop.
impl Request {
    /// What it costs in global memory.
    #[inline(always)]
    pub fn in_sectors(&self) -> Traffic {
        let ([elements, sectors, lines], own) = (
            [self.size, SECTOR_BYTES as u32, LINE_BYTES as u32],
            &self.addresses,
        );
        let [elements, sectors, lines] = if self.lanes != Lanes::MAX && self.rises() {
            let changes = by_lane(|lane| own[lane] ^ own[(lane + 1).min(LANES - 1)]);
            let pieces = |bytes| count_runs(self.lanes, mask_where(|lane| changes[lane] >= bytes));
            [pieces(elements), pieces(sectors), pieces(lines)]
        } else {
            let gaps = self.gaps(self.lanes);
            [
                gaps.pieces(elements.into()),
                gaps.pieces(SECTOR_BYTES),
                gaps.pieces(LINE_BYTES),
            ]
        };
        let bytes = elements * self.size;
        let ideal = bytes.div_ceil(SECTOR_BYTES as u32);
        Traffic {
            cache_lines: lines.into(),
            bytes: bytes.into(),
            ..Traffic::of_request(sectors, ideal)
        }
    }

    /// What it costs in shared memory. With no conflict, each phase takes one wavefront.
    #[inline(always)]
    pub fn in_wavefronts(&self) -> Traffic {
        let (word, slots) = self.word();
        let (mut wavefronts, mut ideal) = (0, 0);
        for phase in self.phases() {
            let gaps = self.gaps(phase);
            ideal += 1;
            if gaps.pieces(BANKS * BANK_BYTES) == 1 {
                wavefronts += 1;
                continue;
            }
            let mut queues = [0u8; BANKS as usize];
            for (address, gap) in self.addresses.iter().zip(gaps.0) {
                let slot = (address >> word & (slots - 1)) as usize % BANKS as usize;
                queues[slot] += u8::from(gap >> word != 0);
            }
            wavefronts += u32::from(queues.into_iter().fold(0, u8::max));
        }
        Traffic::of_request(wavefronts, ideal)
    }

    /// Whether no lane, idle or not, has a lower address than the one before it.
    #[inline(always)]
    fn rises(&self) -> bool {
        let own = &self.addresses;
        let previous = by_lane(|lane| own[lane.saturating_sub(1)]);
        (0..LANES).fold(0, |falls, it| falls | u32::from(own[it] < previous[it])) == 0
    }

    #[inline(always)]
    fn gaps(&self, lanes: Lanes) -> Gaps {
        let own = &self.addresses;
        if lanes == Lanes::MAX && self.rises() {
            let previous = by_lane(|lane| own[lane.saturating_sub(1)]);
            return Gaps(by_lane(|it| own[it] ^ previous[it] | UP_TO[0][it]));
        }
        let mut gaps = by_lane(|lane| (lanes >> lane & 1).wrapping_neg());
        self.lower::<0>(&mut gaps, lanes);
        self.lower::<1>(&mut gaps, lanes);
        self.lower::<2>(&mut gaps, lanes);
        self.lower::<3>(&mut gaps, lanes);
        Gaps(gaps)
    }

    /// Takes in the lanes of one quarter, which concern only that quarter and the later ones.
    #[inline(always)]
    fn lower<const NTH: usize>(&self, gaps: &mut [u32; LANES], lanes: Lanes) {
        const QUARTER: usize = LANES / 4;
        let (own, all) = (
            self.addresses.as_chunks::<QUARTER>().0,
            gaps.as_chunks_mut::<QUARTER>().0,
        );
        for earlier in each_lane(lanes & ((1 << QUARTER) - 1) << (NTH * QUARTER)) {
            let address = self.addresses[earlier % LANES];
            let not_later = &UP_TO[earlier % LANES].as_chunks::<QUARTER>().0[NTH];
            all[NTH] = from_fn(|it| all[NTH][it].min(own[NTH][it] ^ address | not_later[it]));
            for later in NTH + 1..4 {
                all[later] = from_fn(|it| all[later][it].min(own[later][it] ^ address));
            }
        }
    }

    /// The logarithm of the bytes that a lane takes of the banks, and how many such fit in a pass.
    #[inline(always)]
    fn word(&self) -> (u32, u32) {
        let word = self.size.max(BANK_BYTES as u32).trailing_zeros();
        (word, (BANKS * BANK_BYTES) as u32 >> word)
    }

    /// The wavefront that serves each active lane, from 0, and how many there are.
    pub fn schedule(&self) -> ([u8; LANES], u32) {
        let (mut served_in, mut total) = ([0; LANES], 0);
        let (width, slots) = self.word();
        for phase in self.phases() {
            // The first lane to ask for each different word, by bank.
            let mut queues: [Lanes; BANKS as usize] = [0; _];
            let mut deepest = 0;
            for lane in each_lane(phase) {
                let word = self.addresses[lane] >> width;
                let queue = &mut queues[(word & (slots - 1)) as usize];
                let shares = |&other: &usize| self.addresses[other] >> width == word;
                served_in[lane] = match each_lane(*queue).find(shares) {
                    Some(other) => served_in[other],
                    None => {
                        *queue |= 1 << lane;
                        deepest = deepest.max(queue.count_ones());
                        (total + queue.count_ones() - 1) as u8
                    }
                };
            }
            total += deepest;
        }
        (served_in, total)
    }

    /// The groups of lanes that the banks take one after another: 128 bytes' worth each.
    #[inline(always)]
    fn phases(&self) -> impl Iterator<Item = Lanes> {
        let mut group = self.word().1;
        if group < 32
            && self.operation == Operation::Load
            && (self.pairs_agree(1) || self.pairs_agree(2))
        {
            group *= 2;
        }
        let (lanes, first) = (self.lanes, Lanes::MAX >> (32 - group));
        let groups = (0..32 >> group.ilog2()).map(move |index| lanes & first << (index * group));
        groups.filter(|&lanes| lanes != 0)
    }

    /// Whether each lane wants what its neighbour at this distance wants, which halves the data.
    fn pairs_agree(&self, distance: usize) -> bool {
        each_lane(self.lanes).all(|lane| {
            let other = lane ^ distance;
            self.lanes >> other & 1 == 0 || self.addresses[other] == self.addresses[lane]
        })
    }
}
