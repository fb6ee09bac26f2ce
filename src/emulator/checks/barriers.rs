//! Whether all of a block's threads come to the same `__syncthreads()`.

use crate::emulator::exec::{At, Lanes, Mask};
use crate::emulator::observing::warp_lanes;
use crate::emulator::ptx::Location;

/// A thread at a barrier.
#[derive(Clone)]
pub struct Waiter {
    pub thread: u32,
    pub location: Option<Location>,
}

#[derive(Clone)]
pub enum BarrierMismatch {
    /// It waits at another barrier.
    Elsewhere(Waiter),
    /// These threads ended without coming.
    Absent {
        first: u32,
        count: u32,
        /// Whether they used memory further down the source, and so did not simply return.
        went_on: bool,
    },
}

#[derive(Clone)]
pub struct Divergence {
    pub block: u64,
    pub waiter: Waiter,
    pub dissent: BarrierMismatch,
}

#[derive(Default)]
pub struct Barriers {
    /// For each warp, the lanes that have not ended.
    live: Vec<Mask>,
    threads: u32,
    /// The lowest thread that has ended, and how many have.
    ended: Option<(u32, u32)>,
    /// A thread that faults is excused, and so are those that it may have misled.
    faulted: bool,
    /// The lowest arrival at the open barrier: its site, and its thread.
    first: Option<(usize, u32)>,
    elsewhere: Option<(usize, u32)>,
    /// The last line at which memory was used, until the block's first barrier.
    furthest_line: Option<u32>,
}

impl Barriers {
    pub fn start(&mut self, threads: u32) {
        let mut live = std::mem::take(&mut self.live);
        live.clear();
        live.extend((0..threads.div_ceil(32)).map(|warp| warp_lanes(threads, warp)));
        *self = Self {
            live,
            threads,
            furthest_line: Some(0),
            ..Self::default()
        };
    }

    #[inline]
    pub fn access(&mut self, at: At) {
        if let (Some(furthest), Some(location)) = (&mut self.furthest_line, at.location) {
            *furthest = location.line.max(*furthest);
        }
    }

    pub fn exit(&mut self, warp: usize, lanes: Mask) {
        self.live[warp] &= !lanes;
        let (first, count) = self.ended.get_or_insert((self.threads, 0));
        *first = (32 * warp as u32 + lanes.trailing_zeros()).min(*first);
        *count += lanes.count_ones();
    }

    pub fn fault(&mut self, warp: usize, lanes: Mask) {
        self.faulted = true;
        self.exit(warp, lanes);
    }

    pub fn has_faulted(&self) -> bool {
        self.faulted
    }

    pub fn arrive(&mut self, at: At, lanes: &Lanes) {
        let arrival = (at.site, lanes.lowest() as u32);
        let first = self.first.get_or_insert(arrival);
        let other = match arrival.1 < first.1 {
            true => std::mem::replace(first, arrival),
            false => arrival,
        };
        if other.0 != first.0 {
            self.elsewhere.get_or_insert(other);
        }
    }

    /// Whether these warps are all that are left.
    pub fn are_everyone(&self, warps: u32) -> bool {
        (self.live.iter().enumerate()).all(|(warp, &lanes)| lanes == 0 || warps >> warp & 1 == 1)
    }

    /// Closes the barrier. Returns its site and what was wrong, if anything.
    pub fn release(
        &mut self,
        (block, warps): (u64, u32),
        locate: impl Fn(usize) -> Option<Location>,
    ) -> Option<(usize, Divergence)> {
        let (first, elsewhere) = (self.first.take(), self.elsewhere.take());
        let furthest_line = self.furthest_line.take();
        let (site, thread) = first?;
        if self.faulted || elsewhere.is_none() && self.ended.is_none() || !self.are_everyone(warps)
        {
            return None;
        }
        let location = locate(site);
        // The compiler may have made two copies of one barrier.
        let other = elsewhere.map(|(site, thread)| (locate(site), thread));
        let dissent = match other.filter(|(other, _)| *other != location) {
            Some((location, thread)) => BarrierMismatch::Elsewhere(Waiter { thread, location }),
            None => self.ended.map(|(first, count)| BarrierMismatch::Absent {
                first,
                count,
                went_on: location
                    .as_ref()
                    .is_some_and(|it| furthest_line > Some(it.line)),
            })?,
        };
        let waiter = Waiter { thread, location };
        Some((
            site,
            Divergence {
                block,
                waiter,
                dissent,
            },
        ))
    }
}
