//! The observer that one worker runs.

use super::barriers::{BarrierMismatch, Barriers};
use super::cells::{Echoes, Judge};
use super::evidence::{Deed, Evidence, StrayUse};
use super::footprint::Use;
use super::global::Buffers;
use super::locals::Locals;
use super::order::{Clocks, GridClock};
use super::shape::Shapes;
use super::shared::SharedShadow;
use super::verdicts::Verdicts;
use super::{LaunchChecks, Rigour};
use crate::emulator::exec::{
    Access, AccessKind, At, EarlyRead, FaultKind, Glance, LANES, Lanes, LocalAccess, Mask,
    Observer, Ordering, Scope, Space, Stray, Values,
};
use crate::emulator::memory::Kind;
use crate::emulator::observing::PerBlock;

/// The barrier of `__syncthreads()`. Others are meant for only some of a block's threads.
const WHOLE_BLOCK: u32 = 0;
/// The bit of its counter that the last block to reach `grid.sync()` flips.
const GRID_OPEN: u64 = 1 << 31;

/// What an instruction's last plain load was, so that the next can be skimmed.
#[derive(Clone, Copy)]
struct Load {
    space: Space,
    size: u32,
    line: u32,
}

struct Block {
    clocks: Clocks,
    shared: SharedShadow,
    barriers: Barriers,
    echoes: Echoes,
    locals: Locals,
}

impl Block {
    /// Its shared memory, and the judge of that.
    #[inline(always)]
    fn shared<'a>(
        &'a mut self,
        grid: &'a GridClock,
        evidence: &'a mut Evidence,
    ) -> (&'a mut SharedShadow, Judge<'a>) {
        let judge = Judge {
            clocks: &self.clocks,
            grid,
            echoes: &mut self.echoes,
            evidence,
            allocation: None,
            since: self.clocks.last_barrier(),
        };
        (&mut self.shared, judge)
    }
}

pub struct Checker<'a> {
    launch: &'a LaunchChecks<'a>,
    blocks: PerBlock<Block>,
    /// The threads of a whole gang.
    everyone: Lanes,
    shapes: Shapes,
    /// By site.
    loads: Vec<Option<Load>>,
    verdicts: Verdicts,
    pub(super) buffers: Buffers,
    pub(super) evidence: Evidence,
    pub(super) talks_with_host: bool,
    /// Whether a barrier or shared memory has left a doubt that is in no evidence.
    is_unsure: bool,
}

impl<'a> Checker<'a> {
    pub(super) fn new(launch: &'a LaunchChecks<'a>) -> Self {
        let sites = launch.launch.kernel.form().sites.len();
        Self {
            launch,
            blocks: PerBlock::default(),
            everyone: Lanes::first(launch.launch.threads_per_block() as usize),
            shapes: Shapes::new(sites),
            loads: vec![None; sites],
            verdicts: Verdicts::new(launch.shared_bytes, &launch.arrays, 1),
            buffers: Buffers::new(sites),
            evidence: Evidence::new(sites),
            talks_with_host: false,
            is_unsure: false,
        }
    }

    /// Whether a screening can no longer prove the launch clean.
    pub(super) fn has_doubt(&self) -> bool {
        self.buffers.has_doubt || self.is_unsure || !self.evidence.is_empty()
    }

    pub(super) fn finish(mut self) -> Evidence {
        self.blocks
            .unfinished()
            .into_iter()
            .for_each(|block| self.catch_up(block));
        self.evidence
    }

    #[inline(never)]
    fn catch_up(&mut self, block: u64) {
        let (shared, mut judge) = self
            .blocks
            .get(block)
            .shared(&self.launch.clock, &mut self.evidence);
        shared.catch_up(&self.shapes, &mut judge);
    }

    #[inline(never)]
    fn make_room(&mut self, block: u64) {
        let (shared, mut judge) =
            (self.blocks.get(block)).shared(&self.launch.clock, &mut self.evidence);
        shared.make_room(&self.shapes, &mut judge);
    }

    #[inline(always)]
    fn settle(&mut self, block: u64) {
        let (shared, mut judge) = self
            .blocks
            .get(block)
            .shared(&self.launch.clock, &mut self.evidence);
        self.is_unsure |= shared.has_doubt();
        shared.settle(&self.shapes, &mut self.verdicts, &mut judge);
    }

    /// The toolkit's headers keep their own barriers in a corner of shared memory.
    #[inline(always)]
    fn is_toolkits(&self, access: &Access) -> bool {
        let reserved = &self.launch.reserved;
        !reserved.is_empty()
            && access.space == Space::Shared
            && reserved.contains(&access.address(access.lanes.lowest()))
    }

    #[inline(always)]
    fn hear(&mut self, at: At, access: &Access) {
        self.evidence.visit(at);
        let how = Use::of(access.kind, access.ordering);
        if how.is_strong() {
            self.synchronise(at, access);
        }
        if self.is_toolkits(access) {
            return;
        }
        let block = self.blocks.get(at.block);
        let deed = Deed {
            time: block.clocks.now,
            block: at.block as u32,
            site: at.site as u32,
            how,
            kind: access.kind,
            size: access.size as u8,
        };
        let line = at
            .location
            .filter(|_| access.space != Space::Constant)
            .map_or(0, |it| it.line);
        block.barriers.access(line);
        if how == Use::Read {
            let may_be_toolkits = access.space == Space::Shared && !self.launch.reserved.is_empty();
            self.loads[at.site] = (!may_be_toolkits).then_some(Load {
                space: access.space,
                size: access.size,
                line,
            });
        }
        if access.space == Space::Shared {
            if !block.barriers.has_faulted() && block.shared.add(deed, access, &mut self.shapes) {
                self.make_room(at.block);
            }
            return;
        }
        if (access.allocation).is_some_and(|it| self.buffers.ignores(at.site, how, it.address)) {
            return;
        }
        let shaped = (
            access,
            self.shapes
                .of(at.site, access)
                .map(|it| self.shapes.get(it)),
        );
        if let Some(buffer) =
            self.buffers
                .note((at, &deed), shaped, self.launch, &mut self.evidence)
        {
            let judge = block.shared(&self.launch.clock, &mut self.evidence).1;
            let mut judge = Judge {
                allocation: access.allocation,
                since: 1,
                ..judge
            };
            self.buffers.judge(buffer, deed, shaped, &mut judge);
        }
    }

    /// What an atomic or volatile access tells its threads, and those that later read it.
    #[inline(never)]
    fn synchronise(&mut self, at: At, access: &Access) {
        let is_visible = access.allocation.is_some_and(|it| it.kind.host_visible());
        self.talks_with_host |= is_visible && access.scope == Scope::System;
        let (reads, writes) = (
            access.kind != AccessKind::Store,
            access.kind != AccessKind::Load,
        );
        self.evidence.has_strong_write |= writes && access.space == Space::Global;
        if writes && matches!(access.ordering, Ordering::Release | Ordering::AcqRel) {
            self.fence(at, access.lanes, access.ordering, access.scope);
        } else if writes && self.is_toolkits(access) {
            self.fence(at, access.lanes, access.ordering, Scope::Block);
        }
        let grid = &self.launch.clock;
        if !self.blocks.get(at.block).clocks.has_fences(grid) {
            return;
        }
        if reads {
            self.catch_up(at.block);
        }
        let clocks = &mut self.blocks.get(at.block).clocks;
        if writes {
            clocks.release(access.lanes.warps(), grid);
        }
        for thread in access.lanes.threads() {
            let global = (access.space == Space::Global).then(|| access.address(thread));
            if reads {
                clocks.acquire(thread, global, grid);
            }
            match global.filter(|_| writes) {
                Some(address) if !is_grid_barrier(access) => clocks.publish(address, grid),
                Some(address)
                    if (access.value(thread, 0) ^ access.updated(thread)) & GRID_OPEN != 0 =>
                {
                    grid.open_barrier(address);
                }
                _ => {}
            }
        }
    }
}

/// A block that is slow to leave `grid.sync()` must not learn from those already at the next.
fn is_grid_barrier(access: &Access) -> bool {
    (access.allocation).is_some_and(|it| it.kind == Kind::Variable && it.name.is_none())
}

impl Observer for Checker<'_> {
    fn wants_values(&self, _: u64) -> Values {
        match self.launch.rigour {
            Rigour::Screening => Values::None,
            Rigour::Exact => Values::Stored,
        }
    }

    /// Where nothing orders two warps, it makes no odds whether they are of one block.
    fn takes_gangs(&self) -> bool {
        let (launch, intentions) = (self.launch, &self.launch.intentions);
        launch.rigour == Rigour::Screening
            || launch.shared_bytes == 0 && !intentions.has_barrier && !intentions.has_fence
    }

    fn gang_size(&mut self, threads: usize) {
        let launch = self.launch;
        let blocks = threads / launch.launch.threads_per_block() as usize;
        self.everyone = Lanes::first(threads);
        self.verdicts = Verdicts::new(launch.shared_bytes, &launch.arrays, blocks);
    }

    fn short_gang(&mut self, block: u64, lanes: &Lanes) {
        self.blocks.get(block).barriers.start(lanes);
    }

    fn has_heard_enough(&self) -> bool {
        self.launch.rigour == Rigour::Screening && self.has_doubt()
    }

    fn block_start(&mut self, block: u64) {
        let threads = self.launch.launch.threads_per_block();
        let state = self.blocks.start(block, || Block {
            clocks: Clocks::default(),
            shared: SharedShadow::new(&self.verdicts, self.launch.rigour),
            barriers: Barriers::default(),
            echoes: Echoes::default(),
            locals: Locals::default(),
        });
        state.clocks.start(
            block as u32,
            (threads as usize).div_ceil(LANES),
            &self.launch.clock,
        );
        state.shared.start(&self.verdicts);
        state.barriers.start(&self.everyone);
        state.echoes.clear();
        state.locals.clear();
    }

    fn block_end(&mut self, block: u64) {
        self.settle(block);
        self.blocks.end(block);
    }

    #[inline]
    fn skim(&mut self, load: &Glance) -> bool {
        let Some(Load { size, line, .. }) =
            self.loads[load.site].filter(|it| it.space == load.space)
        else {
            return false;
        };
        let block = self.blocks.get(load.block);
        block.barriers.access(line);
        if load.space != Space::Shared && self.buffers.ignores(load.site, Use::Read, load.origin) {
            return true;
        }
        let Some(shape) = self
            .shapes
            .expected(load.site, (load.pattern, size, load.lanes))
        else {
            return false;
        };
        if load.space != Space::Shared {
            return self.buffers.skim(load, self.shapes.get(shape));
        }
        let deed = Deed {
            time: block.clocks.now,
            block: load.block as u32,
            site: load.site as u32,
            how: Use::Read,
            kind: AccessKind::Load,
            size: size as u8,
        };
        if !block.barriers.has_faulted() && block.shared.add_load(deed, shape, load.base) {
            self.make_room(load.block);
        }
        true
    }

    fn before_store(&mut self, at: At, access: &Access) {
        self.hear(at, access);
    }

    fn access(&mut self, at: At, access: &Access) {
        if access.kind != AccessKind::Store || access.space != Space::Global {
            self.hear(at, access);
        }
    }

    fn local_access(&mut self, at: At, access: &LocalAccess) {
        if let Some(thread) = self.blocks.get(at.block).locals.note(access) {
            self.evidence.visit(at);
            (self.evidence.unwritten_locals.entry(at.site)).or_insert((at.block, thread as u32));
        }
    }

    fn copy_completes(&mut self, at: At, access: &Access) {
        self.hear(at, access);
    }

    fn early_read(&mut self, at: At, read: EarlyRead) {
        self.evidence
            .early_reads
            .entry(at.site as u32)
            .or_insert((at.block, read));
    }

    fn stray_used(&mut self, at: At, thread: usize, stray: Stray) {
        // Threads that a fault has stopped are missing through no mistake of the shuffle's.
        if !self.blocks.get(at.block).barriers.has_faulted() {
            self.evidence.visit(at);
            let (block, site) = (at.block, at.site);
            self.evidence.strays.entry(stray.site).or_insert(StrayUse {
                block,
                thread,
                site,
                stray,
            });
        }
    }

    fn barrier_arrive(&mut self, at: At, lanes: &Lanes, barrier: u32) {
        if barrier == WHOLE_BLOCK {
            self.evidence.visit(at);
            self.blocks.get(at.block).barriers.arrive(at, lanes);
        }
    }

    fn barrier_release(&mut self, block: u64, barrier: u32, warps: u32) {
        if self.blocks.get(block).barriers.are_everyone(warps) {
            self.settle(block);
            self.blocks.get(block).clocks.block_barrier();
        } else {
            self.catch_up(block);
            self.blocks.get(block).clocks.barrier_among(warps);
        }
        let locate = |site| self.evidence.location(site).cloned();
        if barrier == WHOLE_BLOCK
            && let Some((site, divergence)) = self
                .blocks
                .get(block)
                .barriers
                .release((block, warps), locate)
        {
            // Whether threads that simply returned may skip it depends on the barrier alone.
            let has_returned = matches!(
                divergence.dissent,
                BarrierMismatch::Absent { went_on: false, .. }
            );
            self.is_unsure |= !has_returned;
            self.evidence.divergences.entry(site).or_insert(divergence);
        }
    }

    fn warp_sync(&mut self, at: At, lanes: &Lanes) {
        self.evidence.visit(at);
        if self.blocks.get(at.block).clocks.is_about_to_change() {
            self.catch_up(at.block);
        }
        let block = self.blocks.get(at.block);
        block.clocks.warp_sync(lanes);
        block.shared.warp_sync(lanes);
    }

    fn fence(&mut self, at: At, _: &Lanes, _: Ordering, scope: Scope) {
        self.evidence.has_wide_fence |= scope != Scope::Block;
        (self.blocks.get(at.block).clocks).fence(scope, &self.launch.clock);
    }

    fn exit(&mut self, at: At, lanes: &Lanes) {
        self.blocks.get(at.block).barriers.exit(lanes);
    }

    fn fault(&mut self, at: At, warp: usize, lanes: Mask, _: &FaultKind) {
        self.blocks.get(at.block).barriers.fault(warp, lanes);
    }
}
