//! Whether all of a block's threads come to the same `__syncthreads()`.

use crate::emulator::exec::{At, Lanes, Mask};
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
    everyone: Lanes,
    /// The threads that have not ended.
    live: Lanes,
    has_ended: bool,
    /// A thread that faults is excused, and so are those that it may have misled.
    faulted: bool,
    /// The lowest arrival at the open barrier: its site, and its thread.
    first: Option<(usize, u32)>,
    elsewhere: Option<(usize, u32)>,
    /// The last line at which memory was used, until the block's first barrier.
    furthest_line: Option<u32>,
}

impl Barriers {
    #[inline]
    pub fn start(&mut self, everyone: &Lanes) {
        (self.everyone, self.live) = (*everyone, *everyone);
        (self.has_ended, self.faulted) = (false, false);
        (self.first, self.elsewhere, self.furthest_line) = (None, None, Some(0));
    }

    #[inline]
    pub fn access(&mut self, line: u32) {
        if let Some(furthest) = &mut self.furthest_line {
            *furthest = line.max(*furthest);
        }
    }

    #[inline]
    pub fn exit(&mut self, lanes: &Lanes) {
        self.live.remove(lanes);
        self.has_ended = true;
    }

    pub fn fault(&mut self, warp: usize, lanes: Mask) {
        self.faulted = true;
        self.exit(&Lanes::of_warp(warp, lanes));
    }

    #[inline]
    pub fn has_faulted(&self) -> bool {
        self.faulted
    }

    #[inline]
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
    #[inline]
    pub fn are_everyone(&self, warps: u32) -> bool {
        self.live.warps() & !warps == 0
    }

    /// Closes the barrier. Returns its site and what was wrong, if anything.
    #[inline]
    pub fn release(
        &mut self,
        (block, warps): (u64, u32),
        locate: impl Fn(usize) -> Option<Location>,
    ) -> Option<(usize, Divergence)> {
        let (first, elsewhere) = (self.first.take(), self.elsewhere.take());
        let furthest_line = self.furthest_line.take();
        let (site, thread) = first?;
        if self.faulted || elsewhere.is_none() && !self.has_ended || !self.are_everyone(warps) {
            return None;
        }
        let (location, mut ended) = (locate(site), self.everyone);
        ended.remove(&self.live);
        // The compiler may have made two copies of one barrier.
        let other = elsewhere.map(|(site, thread)| (locate(site), thread));
        let dissent = match other.filter(|(other, _)| *other != location) {
            Some((location, thread)) => BarrierMismatch::Elsewhere(Waiter { thread, location }),
            None => (!ended.is_empty()).then(|| BarrierMismatch::Absent {
                first: ended.lowest() as u32,
                count: ended.count(),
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
