//! What an instruction works on: its warp's own state, and its worker's view of the launch.

use std::ops::Range;

use super::Observer;
use super::address::{LocalMemory, RECENT_SPANS, Recent};
use super::grid::Grid;
use super::registers::{LANES, Mask, Registers};
use crate::emulator::memory::Allocation;

/// The state of a warp's 32 threads, but for where each is in the code.
#[derive(Default)]
pub struct Lanes {
    /// Those of the function that is running.
    pub registers: Registers,
    /// That function's bytes of each thread's local memory.
    pub frame: Range<u32>,
    pub local: LocalMemory,
    pub warp: u32,
    /// What each lane offers to a shuffle or a vote, or what its atomic left in memory.
    pub exchange: [u64; LANES],
    /// The mask that each lane gave to its latest `_sync` instruction.
    pub members: [Mask; LANES],
    /// The lanes that are taking part in that instruction.
    pub present: Mask,
    /// This warp's votes for its next barrier.
    pub votes: Tally,
    /// Everyone's votes at its last one.
    pub tally: Tally,
    pub polls: Polls,
}

impl Lanes {
    pub fn thread(&self, lane: usize) -> u64 {
        u64::from(self.warp) * LANES as u64 + lane as u64
    }
}

#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub yes: u32,
    pub all: u32,
}

/// Signs, since the last turn of a loop, that the warp may be waiting for another thread.
#[derive(Clone, Copy, Default)]
pub struct Polls {
    pub any: bool,
    /// A hash of what its atomic and volatile reads saw, or 0 if there were none.
    pub seen: u64,
}

impl Polls {
    pub fn note(&mut self, address: u64, value: u64) {
        let mixed = self.seen.rotate_left(23) ^ address.rotate_left(32) ^ value;
        self.seen = mixed.wrapping_mul(0x9e37_79b9_7f4a_7c15) | 1;
        self.any = true;
    }
}

pub struct Context<'a> {
    pub grid: &'a Grid<'a>,
    pub block: u64,
    pub block_coordinates: [u32; 3],
    /// The running block's shared memory.
    pub shared: *mut u8,
    /// The allocation that each instruction used last, by its hint.
    pub recent: [Recent; RECENT_SPANS],
    /// The generation of memory that `recent` is true for.
    pub generation: u64,
    pub observer: Option<&'a mut dyn Observer>,
}

impl<'a> Context<'a> {
    pub fn new(grid: &'a Grid<'a>, observer: Option<&'a mut dyn Observer>) -> Self {
        Self {
            grid,
            block: 0,
            block_coordinates: [0; 3],
            shared: std::ptr::null_mut(),
            recent: std::array::from_fn(|_| Recent::default()),
            generation: grid.launch.memory.generation(),
            observer,
        }
    }

    #[inline]
    pub fn tell(&mut self, event: impl FnOnce(&mut dyn Observer)) {
        if let Some(observer) = &mut self.observer {
            event(*observer);
        }
    }

    pub fn observer_and_allocation(
        &mut self,
        hint: u8,
    ) -> (Option<&mut (dyn Observer + 'a)>, Option<&Allocation>) {
        let recent = &self.recent[usize::from(hint) % RECENT_SPANS];
        (self.observer.as_deref_mut(), recent.allocation())
    }
}
