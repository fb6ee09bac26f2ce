//! The observer that one worker runs.

use std::sync::Arc;

use super::LaunchChecks;
use super::barriers::Barriers;
use super::evidence::{Evidence, Spot};
use super::global::Shadow;
use super::history::{Moment, Record, WarpAccess};
use super::order::Clocks;
use super::piece::each_piece;
use super::shared::SharedShadow;
use crate::emulator::exec::{
    Access, AccessKind, At, FaultKind, Lanes, Mask, Observer, Ordering, Scope, Space, lanes_of,
};
use crate::emulator::memory::{Allocation, Kind};
use crate::emulator::observing::{PerBlock, WarpRequest};

/// The barrier of `__syncthreads()`. Others are meant for only some of a block's threads.
const WHOLE_BLOCK: u32 = 0;
/// The bit of its counter that the last block to reach `grid.sync()` flips.
const GRID_OPEN: u64 = 1 << 31;
const RECENT: usize = 16;

#[derive(Default)]
struct Block {
    clocks: Clocks,
    shared: SharedShadow,
    barriers: Barriers,
}

pub struct Checker<'a> {
    launch_checks: &'a LaunchChecks<'a>,
    blocks: PerBlock<Block>,
    /// By allocation id, so that the shared table is seldom locked.
    recent: [Option<Arc<Shadow>>; RECENT],
    pub(super) evidence: Evidence,
    pub(super) touched: std::collections::HashMap<u64, super::Touched>,
    pub(super) talks_with_host: bool,
    pub(super) has_wide_fence: bool,
}

impl<'a> Checker<'a> {
    pub(super) fn new(launch_checks: &'a LaunchChecks<'a>) -> Self {
        Self {
            launch_checks,
            blocks: PerBlock::default(),
            recent: Default::default(),
            evidence: Evidence::default(),
            touched: Default::default(),
            talks_with_host: false,
            has_wide_fence: false,
        }
    }

    fn global(&mut self, at: At, deed: WarpAccess, access: &WarpRequest, allocation: &Allocation) {
        let recent = &mut self.recent[allocation.id as usize % RECENT];
        recent.take_if(|shadow| shadow.allocation.id != allocation.id);
        let shadow = recent.get_or_insert_with(|| self.launch_checks.shadow(allocation));
        let moment = Moment {
            era: self.launch_checks.number,
            clocks: &self.blocks.get(at.block).clocks,
            room: &self.launch_checks.room,
        };
        let may_be_unwritten = access.kind != AccessKind::Store && !shadow.is_all_written();
        let evidence = &mut self.evidence;
        each_piece(
            (access.kind, access.size, access.lanes),
            &access.addresses,
            |piece| {
                let record = Record::new(deed, piece, piece.fingerprint(access));
                let mut line = shadow.line(piece.address);
                if may_be_unwritten
                    && piece.bytes() & !line.written != 0
                    && let Some((lane, address)) = piece.first_outside(line.written)
                {
                    evidence.unwritten(deed, lane, || Spot::new(Some(allocation), address));
                }
                if access.kind != AccessKind::Load {
                    line.written |= piece.bytes();
                }
                let seen = |seen| evidence.sighted(seen, Some(allocation), piece.address);
                line.history.add(record, &moment, seen);
            },
        );
    }

    fn request(&mut self, at: At, access: &WarpRequest) {
        // The toolkit's headers keep their own barriers in a corner of shared memory.
        let first = access.addresses[access.lanes.trailing_zeros() as usize];
        let is_toolkits =
            access.space == Space::Shared && self.launch_checks.reserved.contains(&first);
        let strong = access.ordering != Ordering::Weak || access.kind == AccessKind::Atomic;
        if strong {
            self.synchronise(at, access, is_toolkits);
        }
        let block = self.blocks.get(at.block);
        block.barriers.access(at);
        let deed = WarpAccess {
            time: block.clocks.now,
            block: at.block as u32,
            site: at.site as u32,
            warp: access.warp as u8,
            kind: access.kind,
            strong,
        };
        if let Some(allocation) = access.allocation {
            self.global(at, deed, access, allocation);
        } else if !is_toolkits && !block.barriers.has_faulted() {
            let circumstances = (&block.clocks, &self.launch_checks.room);
            (block.shared).access(deed, access, circumstances, &mut self.evidence);
        }
    }

    /// What an atomic or volatile access tells its threads, and those that later read it.
    fn synchronise(&mut self, at: At, access: &WarpRequest, is_toolkits: bool) {
        let (clocks, grid) = (
            &mut self.blocks.get(at.block).clocks,
            &self.launch_checks.clock,
        );
        let writes = access.kind != AccessKind::Load;
        if writes && matches!(access.ordering, Ordering::Release | Ordering::AcqRel) {
            self.evidence.has_fences = true;
            clocks.fence(access.scope, grid);
        } else if writes && is_toolkits {
            clocks.fence(Scope::Block, grid);
        }
        for lane in lanes_of(access.lanes) {
            let global = (access.space == Space::Global).then_some(access.addresses[lane]);
            if access.kind != AccessKind::Store {
                clocks.acquire(access.warp, lane, global, grid);
            }
            if !is_grid_barrier(access) && writes {
                clocks.publish(global, grid);
            } else if writes && (access.value(lane, 0) ^ access.updated(lane)) & GRID_OPEN != 0 {
                grid.open_barrier(access.addresses[lane]);
            }
        }
    }
}

/// A block that is slow to leave `grid.sync()` must not learn from those already at the next.
fn is_grid_barrier(access: &Access) -> bool {
    (access.allocation).is_some_and(|it| it.kind == Kind::Variable && it.name.is_none())
}

impl Observer for Checker<'_> {
    fn block_start(&mut self, block: u64) {
        let state = self.blocks.start(block, Block::default);
        let threads = self.launch_checks.launch.threads_per_block();
        (state.clocks).start(threads.div_ceil(32) as usize, &self.launch_checks.clock);
        state.shared.start(self.launch_checks.shared_bytes);
        state.barriers.start(threads);
    }

    fn block_end(&mut self, block: u64) {
        self.blocks.end(block);
    }

    fn access(&mut self, at: At, access: &Access) {
        if !matches!(access.space, Space::Global | Space::Shared) {
            return;
        }
        self.evidence.visit(at);
        let strong = access.ordering != Ordering::Weak || access.kind == AccessKind::Atomic;
        let releases = matches!(access.ordering, Ordering::Release | Ordering::AcqRel);
        self.has_wide_fence |= releases && access.scope != Scope::Block;
        if let Some(allocation) = access.allocation {
            use super::Use;
            self.talks_with_host |=
                strong && access.scope == Scope::System && allocation.kind.host_visible();
            let how = match (strong, access.kind == AccessKind::Load) {
                (false, true) => Use::Read,
                (false, false) => Use::Write,
                (true, true) => Use::StrongRead,
                (true, false) => Use::StrongWrite,
            };
            let touched = (self.touched.entry(allocation.id))
                .or_insert_with(|| super::Touched::new(allocation));
            if !touched.reaches.iter().any(|it| it.how == how) {
                let bytes = allocation.address..allocation.address + allocation.size;
                let (size, location) = (access.size, at.location.cloned());
                touched.reaches.push(super::footprint::Reach {
                    how,
                    bytes,
                    size,
                    location,
                });
            }
            for address in access.lanes.threads().map(|it| access.address(it)) {
                touched.sets[how as usize].add(address..address + u64::from(access.size));
            }
        }
        WarpRequest::each(access).for_each(|request| self.request(at, &request));
    }

    fn barrier_arrive(&mut self, at: At, lanes: &Lanes, barrier: u32) {
        if barrier == WHOLE_BLOCK {
            self.evidence.visit(at);
            self.blocks.get(at.block).barriers.arrive(at, lanes);
        }
    }

    fn barrier_release(&mut self, block: u64, barrier: u32, warps: u32) {
        let state = self.blocks.get(block);
        if state.barriers.are_everyone(warps) {
            state.clocks.block_barrier();
            state.shared.block_barrier();
        } else {
            state.clocks.barrier_among(warps);
        }
        let locate = |site| self.evidence.location(site).cloned();
        if barrier == WHOLE_BLOCK
            && let Some((site, divergence)) = state.barriers.release((block, warps), locate)
        {
            self.evidence.divergences.entry(site).or_insert(divergence);
        }
    }

    fn warp_sync(&mut self, at: At, lanes: &Lanes) {
        for (warp, lanes) in lanes.by_warp() {
            self.blocks.get(at.block).clocks.warp_sync(warp, lanes);
        }
    }

    fn fence(&mut self, at: At, _: &Lanes, _: Ordering, scope: Scope) {
        self.has_wide_fence |= scope != Scope::Block;
        self.evidence.has_fences = true;
        (self.blocks.get(at.block).clocks).fence(scope, &self.launch_checks.clock);
    }

    fn exit(&mut self, at: At, lanes: &Lanes) {
        for (warp, lanes) in lanes.by_warp() {
            self.blocks.get(at.block).barriers.exit(warp, lanes);
        }
    }

    fn fault(&mut self, at: At, warp: usize, lanes: Mask, _: &FaultKind) {
        self.blocks.get(at.block).barriers.fault(warp, lanes);
    }
}
