//! A block's barriers. A warp arrives at one when all of its threads that are left have.

use super::Block;
use super::paths::{Arrival, State};
use crate::emulator::exec::context::Context;
use crate::emulator::exec::lanes::Lanes;
use crate::emulator::ir::Register;
use crate::emulator::simd::{LANES, Mask, first_lane, lanes_of, mask_where};

const BARRIERS: usize = 16;

const SYNC_THREADS: Arrival = Arrival {
    barrier: 0,
    threads: None,
    waits: true,
};

#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub ayes: u32,
    pub voters: u32,
}

#[derive(Clone, Copy, Default)]
struct Barrier {
    arrived: Mask,
    waiting: Mask,
    arrivals: u32,
    threads: Option<u32>,
    tally: Tally,
}

#[derive(Default)]
pub struct Barriers {
    all: [Barrier; BARRIERS],
    /// Those at which some warp has arrived.
    open: Mask,
    /// The warps that have voted for their next barrier, and their votes.
    voted: Mask,
    votes: [Tally; LANES],
    /// For each warp, everyone's votes at its last barrier.
    tallies: [Tally; LANES],
}

impl Barriers {
    #[inline]
    pub fn reset(&mut self) {
        for barrier in lanes_of(std::mem::take(&mut self.open)) {
            self.all[barrier] = Barrier::default();
        }
        for warp in lanes_of(std::mem::take(&mut self.voted)) {
            self.votes[warp] = Tally::default();
        }
    }

    #[inline]
    pub fn are_closed(&self) -> bool {
        self.open | self.voted == 0
    }

    pub fn tally(&self, warp: usize) -> Tally {
        self.tallies[warp]
    }
}

impl Block {
    /// Returns whether the whole block came together, and so may go straight on.
    #[inline(always)]
    pub(super) fn sync_threads(&mut self, cx: &mut Context) -> bool {
        if !self.parked.is_empty() || !self.barriers.are_closed() {
            let lanes = std::mem::take(&mut self.path.lanes);
            self.arrive(&lanes, SYNC_THREADS, cx);
            return false;
        }
        if cx.observer.is_some() {
            let (at, lanes) = (self.here(cx), &self.path.lanes);
            cx.tell(|observer| observer.barrier_arrive(at, lanes, 0));
            cx.tell(|observer| observer.barrier_release(at.block, 0, lanes.warps()));
        }
        true
    }

    pub(super) fn vote(&mut self, vote: Register) {
        let vote = self.registers.of(vote);
        for (warp, mask) in self.path.lanes.by_warp() {
            let ayes = mask & mask_where(|lane| vote.get(warp * LANES + lane) != 0);
            self.barriers.votes[warp].ayes += ayes.count_ones();
            self.barriers.votes[warp].voters += mask.count_ones();
        }
        self.barriers.voted |= self.path.lanes.warps();
    }

    /// Each warp may name another barrier.
    pub(super) fn barrier(&mut self, inputs: &[Register], waits: bool, cx: &mut Context) {
        for (warp, mask) in std::mem::take(&mut self.path.lanes).by_warp() {
            let value =
                |it: &Register| self.registers.of(*it).get(warp * LANES + first_lane(mask)) as u32;
            let arrival = Arrival {
                barrier: value(&inputs[0]) % BARRIERS as u32,
                threads: inputs.get(1).map(value),
                waits,
            };
            self.arrive(&Lanes::of_warp(warp, mask), arrival, cx);
        }
    }

    #[inline(never)]
    fn arrive(&mut self, lanes: &Lanes, arrival: Arrival, cx: &mut Context) {
        let at = self.here(cx);
        cx.tell(|observer| observer.barrier_arrive(at, lanes, arrival.barrier));
        self.send(
            lanes,
            self.path.frame,
            self.path.pc,
            State::Arrived(arrival),
        );
    }

    /// With no path ready, counts the warps that have arrived. Returns whether any may go on.
    pub(super) fn settle_barriers(&mut self, cx: &mut Context) -> bool {
        let open = lanes_of(self.barriers.open);
        let counted = open
            .clone()
            .fold(0, |warps, it| warps | self.barriers.all[it].waiting);
        // A barrier may have been waiting only for warps that have now exited.
        let mut released = open.fold(0, |warps, it| warps | self.release_if_full(it, cx));
        for warp in lanes_of(self.live.warps() & !counted) {
            let own = self.parked.iter().filter(|it| it.lanes.mask(warp) != 0);
            let mut states = own.map(|path| path.state);
            if let Some(State::Arrived(arrival)) = states.next()
                && states.all(|state| state == State::Arrived(arrival))
            {
                self.count(warp, arrival);
                released |= Mask::from(!arrival.waits) << warp;
                released |= self.release_if_full(arrival.barrier as usize, cx);
            }
        }
        for mut path in std::mem::take(&mut self.parked) {
            let going = (path.lanes).take(|warp| (released >> warp & 1).wrapping_neg());
            (self.path.seen, self.path.repeats) = (path.seen, path.repeats);
            self.send(&path.lanes, path.frame, path.pc, path.state);
            self.send(&going, path.frame, path.pc + 1, State::Ready);
        }
        released != 0
    }

    fn count(&mut self, warp: usize, arrival: Arrival) {
        let barriers = &mut self.barriers;
        let votes = std::mem::take(&mut barriers.votes[warp]);
        barriers.voted &= !(1 << warp);
        barriers.open |= 1 << arrival.barrier;
        let barrier = &mut barriers.all[arrival.barrier as usize];
        barrier.arrived |= 1 << warp;
        barrier.waiting |= Mask::from(arrival.waits) << warp;
        barrier.arrivals += 1;
        barrier.threads = arrival.threads;
        barrier.tally.ayes += votes.ayes;
        barrier.tally.voters += votes.voters;
    }

    /// Returns the warps that may go on.
    fn release_if_full(&mut self, index: usize, cx: &mut Context) -> Mask {
        let barrier = &mut self.barriers.all[index];
        let is_full = match barrier.threads {
            Some(threads) => barrier.arrivals * LANES as u32 >= threads,
            None => self.live.warps() & !barrier.arrived == 0,
        };
        if !is_full {
            return 0;
        }
        let barrier = std::mem::take(barrier);
        self.barriers.open &= !(1 << index);
        lanes_of(barrier.waiting).for_each(|warp| self.barriers.tallies[warp] = barrier.tally);
        let block = self.numbers.start;
        cx.tell(|observer| observer.barrier_release(block, index as u32, barrier.arrived));
        barrier.waiting
    }
}
