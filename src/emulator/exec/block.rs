//! Runs one block: its warps in turn, and the barriers between them.

use std::hash::Hasher;

use super::context::{Context, Tally};
use super::registers::{LANES, first_lane, lanes_of};
use super::warp::{Pause, Progress, Warp};
use super::{FaultKind, Wait, coordinates};

/// A set of a block's warps, of which there are at most 32.
type Warps = u32;

#[derive(Clone, Copy, Default)]
struct Barrier {
    arrived: Warps,
    waiting: Warps,
    arrivals: u32,
    /// None waits for every warp that has not exited.
    threads: Option<u32>,
    tally: Tally,
}

/// One is reused for block after block.
pub struct Block {
    index: u64,
    coordinates: [u32; 3],
    warps: Vec<Warp>,
    shared: Vec<u8>,
    barriers: [Barrier; 16],
    /// The barriers at which some warp has arrived.
    open: u32,
    live: Warps,
    ready: Warps,
    yielded: Warps,
}

impl Block {
    pub fn new(context: &mut Context) -> Self {
        let grid = context.grid;
        let ends = grid.shared.iter().map(|array| array.offset + array.size);
        let warps = 0..grid.threads_per_block.div_ceil(LANES as u32);
        Self {
            index: 0,
            coordinates: [0; 3],
            warps: warps.map(|index| Warp::new(index, context)).collect(),
            shared: vec![0; ends.max().unwrap_or(0) as usize],
            barriers: Default::default(),
            open: 0,
            live: 0,
            ready: 0,
            yielded: 0,
        }
    }

    pub fn start(&mut self, index: u64, context: &mut Context) {
        self.index = index;
        self.coordinates = coordinates(index, context.grid.launch.grid);
        self.shared.fill(0);
        for barrier in lanes_of(std::mem::take(&mut self.open)) {
            self.barriers[barrier] = Barrier::default();
        }
        self.live = Warps::MAX >> (Warps::BITS as usize - self.warps.len());
        self.ready = self.live;
        self.enter(context);
        self.warps.iter_mut().for_each(|warp| warp.start(context));
        context.tell(|observer| observer.block_start(index));
    }

    fn enter(&mut self, context: &mut Context) {
        (context.block, context.block_coordinates) = (self.index, self.coordinates);
        context.shared = self.shared.as_mut_ptr();
        context.forget_freed();
    }

    /// Runs until each warp has finished, yielded or waits for one that has. None means finished.
    #[inline(never)]
    pub fn run<const OBSERVED: bool>(&mut self, context: &mut Context) -> Option<Progress> {
        self.enter(context);
        for index in lanes_of(self.yielded) {
            self.warps[index].resume();
        }
        self.ready |= std::mem::take(&mut self.yielded);
        let mut progress = Progress::Stuck;
        while self.ready != 0 {
            let index = first_lane(self.ready);
            self.ready &= self.ready - 1;
            match self.warps[index].run::<OBSERVED>(context) {
                Pause::Barrier => self.arrive(index, context),
                Pause::Finished => {
                    self.live &= !(1 << index);
                    lanes_of(self.open).for_each(|barrier| self.release_if_full(barrier, context));
                }
                Pause::Yielded(made) => {
                    self.yielded |= 1 << index;
                    progress = progress.max(made);
                }
                Pause::Deadlocked => {}
            }
        }
        if self.live == 0 {
            context.tell(|observer| observer.block_end(self.index));
            return None;
        }
        if self.yielded == 0 {
            self.report_deadlock(context);
        }
        Some(progress)
    }

    #[inline(always)]
    fn arrive(&mut self, warp: usize, context: &mut Context) {
        let arrival = self.warps[warp].arrival;
        let votes = std::mem::take(&mut self.warps[warp].lanes.votes);
        let barrier = &mut self.barriers[arrival.barrier as usize];
        self.open |= 1 << arrival.barrier;
        barrier.arrived |= 1 << warp;
        barrier.arrivals += 1;
        barrier.threads = arrival.threads;
        barrier.tally.yes += votes.yes;
        barrier.tally.all += votes.all;
        if arrival.waits {
            barrier.waiting |= 1 << warp;
        } else {
            self.ready |= 1 << warp;
        }
        self.release_if_full(arrival.barrier as usize, context);
    }

    #[inline(always)]
    fn release_if_full(&mut self, index: usize, context: &mut Context) {
        let barrier = &mut self.barriers[index];
        let is_full = match barrier.threads {
            Some(threads) => barrier.arrivals * LANES as u32 >= threads,
            None => self.live & !barrier.arrived == 0,
        };
        if !is_full {
            return;
        }
        let barrier = std::mem::take(barrier);
        self.open &= !(1 << index);
        self.ready |= barrier.waiting;
        if barrier.tally.all != 0 {
            for warp in lanes_of(barrier.waiting) {
                self.warps[warp].lanes.tally = barrier.tally;
            }
        }
        context
            .tell(|observer| observer.barrier_release(self.index, index as u32, barrier.arrived));
    }

    #[cold]
    fn report_deadlock(&self, context: &mut Context) {
        let live = || lanes_of(self.live).map(|index| &self.warps[index]);
        let in_warp = live().any(Warp::waits_for_own_lanes);
        let kind = FaultKind::Deadlock(if in_warp {
            Wait::WarpSync
        } else {
            Wait::Barrier
        });
        for warp in live().filter(|warp| warp.waits_for_own_lanes() == in_warp) {
            warp.report_position(&kind, context);
        }
    }

    /// Reports where the warps that yielded are.
    pub fn report_position(&mut self, kind: &FaultKind, context: &mut Context) {
        self.enter(context);
        for index in lanes_of(self.yielded) {
            self.warps[index].report_position(kind, context);
        }
    }

    pub fn hash(&self, hasher: &mut impl Hasher) {
        lanes_of(self.yielded).for_each(|index| self.warps[index].hash(hasher));
    }
}
