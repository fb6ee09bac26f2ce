//! Hears a kernel that launches others, to tell which of its accesses come before each launch.

use std::collections::HashMap;
use std::ops::Range;

use super::footprint::Use;
use crate::emulator::exec::{Access, AccessKind, At, LANES, Lanes, Mask, Observer, Space, Values};
use crate::emulator::ptx::Location;

/// Later accesses go unheard, and their races with children unfound.
const MOST_RUNS: usize = 1 << 20;

/// Neighbouring threads of a warp that made one access, to one address or to neighbouring ones.
#[derive(Clone)]
pub(super) struct Run {
    pub bytes: Range<u64>,
    pub how: Use,
    pub site: usize,
    pub block: u64,
    pub threads: Range<u32>,
    /// From one thread's address to the next: the size of the access, or 0.
    step: u32,
    pub time: u64,
}

/// A thread's call of the runtime.
#[derive(Clone, Copy)]
pub(super) struct Moment {
    pub block: u64,
    pub thread: u32,
    pub time: u64,
    /// The times of its latest meetings, with its block and with its warp.
    barrier: u64,
    warp_sync: u64,
    /// That of its block's latest atomic or volatile read, by which it may have heard from others.
    listened: u64,
}

#[derive(Default)]
struct BlockTimes {
    barrier: u64,
    warp_syncs: [u64; LANES],
    listened: u64,
}

/// It must hear all of a launch, as its only worker. Its time counts events.
#[derive(Default)]
pub struct Lineage {
    time: u64,
    blocks: HashMap<u64, BlockTimes>,
    /// When each block made an atomic or volatile write.
    signals: HashMap<u64, Vec<u64>>,
    pub(super) runs: Vec<Run>,
    pub(super) calls: Vec<Moment>,
    pub(super) locations: HashMap<usize, Option<Location>>,
}

impl Run {
    pub fn address_of(&self, thread: u32) -> u64 {
        self.bytes.start + u64::from((thread - self.threads.start) * self.step)
    }

    /// Those that used some of these bytes of its own.
    pub fn threads_in(&self, bytes: &Range<u64>) -> Range<u32> {
        let number = |address: u64| {
            let steps = (address - self.bytes.start).checked_div(self.step.into())?;
            Some(self.threads.start + steps as u32)
        };
        let ends = number(bytes.start).zip(number(bytes.end - 1));
        ends.map_or(self.threads.clone(), |(first, last)| first..last + 1)
    }
}

impl Lineage {
    fn tick(&mut self, block: u64) -> (u64, &mut BlockTimes) {
        self.time += 1;
        (self.time, self.blocks.entry(block).or_default())
    }

    /// Whether a thread's part of a run is sure to come before a call. A flag is taken on trust.
    pub(super) fn is_before(&self, (run, thread): (&Run, u32), call: &Moment) -> bool {
        let warp = |thread: u32| thread as usize / LANES;
        let is_known_in_block = thread == call.thread
            || run.time < call.barrier
            || run.time < call.warp_sync && warp(thread) == warp(call.thread);
        let signals = self.signals.get(&run.block).map_or(&[][..], Vec::as_slice);
        let next_signal = signals.get(signals.partition_point(|&it| it < run.time));
        run.time < call.time
            && (run.block == call.block && is_known_in_block
                || next_signal.is_some_and(|&it| it <= call.listened))
    }
}

impl Observer for Lineage {
    fn wants_values(&self, _: u64) -> Values {
        Values::None
    }

    fn block_end(&mut self, block: u64) {
        self.blocks.remove(&block);
    }

    fn access(&mut self, at: At, access: &Access) {
        let how = Use::of(access.kind, access.ordering);
        if access.space != Space::Global && !how.is_strong() || self.runs.len() >= MOST_RUNS {
            return;
        }
        let (time, times) = self.tick(at.block);
        if how.is_strong() && access.kind != AccessKind::Store {
            times.listened = time;
        }
        if how == Use::StrongWrite {
            self.signals.entry(at.block).or_default().push(time);
        }
        if access.space != Space::Global {
            return;
        }
        (self.locations.entry(at.site)).or_insert_with(|| at.location.cloned());
        for number in access.lanes.threads() {
            let (address, thread) = (access.address(number), number as u32);
            let bytes = address..address + u64::from(access.size);
            let is_next =
                |it: &&mut Run| it.time == time && it.threads.end == thread && number % LANES != 0;
            match self.runs.last_mut().filter(is_next) {
                Some(run) if run.bytes == bytes => (run.step, run.threads.end) = (0, thread + 1),
                Some(run) if run.step > 0 && run.bytes.end == address => {
                    (run.bytes.end, run.threads.end) = (bytes.end, thread + 1);
                }
                _ => self.runs.push(Run {
                    bytes,
                    how,
                    site: at.site,
                    block: at.block,
                    threads: thread..thread + 1,
                    step: access.size,
                    time,
                }),
            }
        }
    }

    fn barrier_release(&mut self, block: u64, _barrier: u32, _warps: Mask) {
        let (time, times) = self.tick(block);
        times.barrier = time;
    }

    fn warp_sync(&mut self, at: At, lanes: &Lanes) {
        let (time, times) = self.tick(at.block);
        (lanes.by_warp()).for_each(|(warp, _)| times.warp_syncs[warp] = time);
    }

    fn runtime_call(&mut self, at: At, thread: usize) {
        let (time, times) = self.tick(at.block);
        let moment = Moment {
            block: at.block,
            thread: thread as u32,
            time,
            barrier: times.barrier,
            warp_sync: times.warp_syncs[thread / LANES],
            listened: times.listened,
        };
        self.calls.push(moment);
    }
}
