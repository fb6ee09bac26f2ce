//! What a warp's request costs: sectors of global memory, or passes through the shared banks.

use super::{Lanes, Operation, each_lane};

pub const SECTOR_BYTES: u64 = 32;
pub const BANKS: u64 = 32;
pub const BANK_BYTES: u64 = 4;

/// One memory instruction of one warp.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub operation: Operation,
    pub lanes: Lanes,
    /// The bytes that each lane moves: a power of two, to which its address is aligned.
    pub size: u32,
    pub addresses: &'a [u64; 32],
}

impl Request<'_> {
    /// The bytes asked for. Those that several lanes share count once.
    pub fn bytes(&self) -> u32 {
        self.distinct(self.size.into()) * self.size
    }

    pub fn sectors(&self) -> u32 {
        self.distinct(SECTOR_BYTES)
    }

    /// How many aligned pieces of this size hold the start of a lane's access.
    fn distinct(&self, piece: u64) -> u32 {
        let (mut seen, mut count, mut highest) = ([0; 32], 0, None);
        for lane in each_lane(self.lanes) {
            let number = self.addresses[lane] >> piece.trailing_zeros();
            if Some(number) > highest || Some(number) < highest && !seen[..count].contains(&number)
            {
                seen[count] = number;
                count += 1;
                highest = highest.max(Some(number));
            }
        }
        count as u32
    }

    pub fn wavefronts(&self) -> u32 {
        self.schedule().1
    }

    /// The wavefronts that the same lanes would take with no bank conflict.
    pub fn ideal_wavefronts(&self) -> u32 {
        self.phases().count() as u32
    }

    /// The wavefront that serves each active lane, from 0, and how many there are.
    pub fn schedule(&self) -> ([u8; 32], u32) {
        let (mut served_in, mut total) = ([0; 32], 0);
        let width = BANK_BYTES.max(self.size.into()).trailing_zeros();
        let slots = (BANKS * BANK_BYTES) >> width;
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
    fn phases(&self) -> impl Iterator<Item = Lanes> {
        let mut group = (128 / self.size).min(32);
        if group < 32
            && self.operation == Operation::Load
            && [1, 2].map(|by| self.pairs_agree(by)).contains(&true)
        {
            group *= 2;
        }
        let (lanes, first) = (self.lanes, Lanes::MAX >> (32 - group));
        let groups = (0..32 / group).map(move |index| lanes & first << (index * group));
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
