//! Stops the threads that an instruction has trapped, and reports them.

use super::paths::State;
use super::{Block, Trap};
use crate::emulator::exec::context::Context;
use crate::emulator::exec::lanes::Lanes;
use crate::emulator::exec::observer::At;
use crate::emulator::exec::{Fault, FaultKind, coordinates};
use crate::emulator::simd::{LANES, Mask, first_lane};

impl Block {
    pub(super) fn trap_all(&mut self, lanes: &Lanes, kind: &FaultKind) {
        self.traps.extend(lanes.by_warp().map(|(warp, lanes)| Trap {
            warp,
            lanes,
            kind: kind.clone(),
            addresses: None,
        }));
    }

    /// Stops a thread. Those of an instruction must come in order.
    pub(super) fn trap(
        &mut self,
        thread: usize,
        kind: impl FnOnce(&Self) -> FaultKind,
    ) -> &mut Trap {
        let warp = thread / LANES;
        if self.traps.last().is_none_or(|trap| trap.warp != warp) {
            self.traps.push(Trap {
                warp,
                lanes: 0,
                kind: kind(self),
                addresses: None,
            });
        }
        let last = self.traps.len() - 1;
        self.traps[last].lanes |= 1 << (thread % LANES);
        &mut self.traps[last]
    }

    /// Stops the threads that the current op trapped, and parks what is left of the path at the next.
    #[inline(never)]
    pub(super) fn finish_op(&mut self, cx: &mut Context) {
        self.recorder.give_up();
        if self.packings.end().is_some() {
            return self.unpack_trapped(cx);
        }
        if !self.traps.is_empty() {
            let mut stopped = Lanes::default();
            for trap in std::mem::take(&mut self.traps) {
                if let Some(addresses) = &trap.addresses {
                    cx.tell(|observer| observer.refused(addresses));
                }
                self.report(self.here(cx), (trap.warp, trap.lanes), trap.kind, cx);
                stopped.add(&Lanes::of_warp(trap.warp, trap.lanes));
            }
            self.retire(&stopped, cx);
        }
        self.park_all(self.path.pc + 1, State::Ready);
    }

    /// The block and the thread that a lane of the gang is.
    pub(super) fn identify(&self, lane: usize, cx: &Context) -> [[u32; 3]; 2] {
        let ([x, y, z], gang) = (self.coordinates, cx.space.gang);
        let (block, thread) = (
            lane / gang.threads_per_block(),
            lane % gang.threads_per_block(),
        );
        [
            [x + block as u32, y, z],
            coordinates(thread as u64, gang.block),
        ]
    }

    pub(super) fn report(
        &self,
        at: At,
        (warp, lanes): (usize, Mask),
        kind: FaultKind,
        cx: &mut Context,
    ) {
        cx.tell(|observer| observer.fault(at, warp, lanes, &kind));
        let [block, thread] = self.identify(warp * LANES + first_lane(lanes), cx);
        cx.grid.record(Fault {
            kind,
            kernel: cx.grid.launch.kernel.name().into(),
            location: at.location.cloned(),
            block,
            thread,
            threads: lanes.count_ones().into(),
            counted_all: false,
        });
    }
}
