//! A worker's view of the launch, and what it keeps from one launch of a kernel to the next.

use std::cell::Cell;
use std::sync::MutexGuard;
use std::time::{Duration, Instant};

use super::code::Code;
use super::grid::{Gang, Grid};
use super::lanes::Lanes;
use super::laws::Memos;
use super::local::Stage;
use super::pattern::{PatternId, Patterns};
use super::regions::Regions;
use super::rows::{Buffer, row_bytes};
use super::sections::Sections;
use super::window::{Recent, Route};
use super::{Observer, coordinates};
use crate::emulator::ir::Invariant;
use crate::emulator::ptx::Width;
use crate::emulator::simd::LANES;

/// How often a worker has spared itself work.
#[derive(Debug, Clone, Copy, Default)]
pub struct Shortcuts {
    pub packed_paths: u64,
    pub replayed_gangs: u64,
}

/// What suits any launch of one kernel with one gang.
pub struct Workspace {
    pub gang: Gang,
    pub everyone: Lanes,
    pub patterns: Patterns,
    pub memos: Memos,
    pub regions: Regions,
    pub sections: Sections,
    pub shortcuts: Shortcuts,
    /// By transfer.
    pub routes: Vec<Route>,
    /// Changes whenever memory may have moved, which makes every route stale.
    pub epoch: u64,
    specials: Vec<(Invariant, PatternId)>,
    /// Wide rows for results that must not yet overwrite a register.
    pub results: [Buffer; 4],
    /// Narrow rows for the offsets of an access.
    pub offsets: [Buffer; 2],
    /// Made when it is first needed.
    pub stage: Option<Stage>,
}

impl Workspace {
    pub fn new(gang: Gang, code: &Code) -> Self {
        let row = |width| Buffer::new(row_bytes(width, gang.warps()));
        Self {
            gang,
            everyone: Lanes::first(gang.threads()),
            patterns: Patterns::new(gang.threads()),
            memos: Memos::new(&code.allowances),
            regions: Regions::new(code),
            sections: Sections::new(code),
            shortcuts: Shortcuts::default(),
            routes: vec![Route::default(); code.transfers],
            epoch: 0,
            stage: None,
            specials: Vec::new(),
            results: [Width::Wide; 4].map(row),
            offsets: [Width::Narrow; 2].map(row),
        }
    }

    /// The pattern of a special register. That of a block's number counts from the gang's first.
    pub fn pattern_of(&mut self, invariant: Invariant) -> PatternId {
        if let Some(known) = self.specials.iter().find(|it| it.0 == invariant) {
            return known.1;
        }
        let (block, each) = (self.gang.block, self.gang.threads_per_block());
        let value = |number: usize| match (invariant, number % each) {
            (Invariant::Thread(axis), thread) => coordinates(thread as u64, block)[axis],
            (Invariant::Lane, thread) => (thread % LANES) as u32,
            (Invariant::Warp, thread) => (thread / LANES) as u32,
            _ => (number / each) as u32,
        };
        let found = self.patterns.of(|number| value(number) as i32);
        self.specials.push((invariant, found));
        found
    }
}

// SAFETY: a stale route is never followed, and each launch starts a new epoch.
unsafe impl Send for Workspace {}

pub struct Context<'a> {
    pub grid: &'a Grid<'a>,
    pub space: Workspace,
    /// Where each thread's block has its shared memory, from the first block's.
    pub shared_copies: PatternId,
    pub recent: Recent,
    /// The shared and the local memory that routes lead to.
    pub own: [*const u8; 2],
    /// The generation of memory that `recent` is true for.
    pub generation: u64,
    pub observer: Option<&'a mut dyn Observer>,
    /// How long it has waited for other workers' atomics, since this was last taken.
    pub waited: Cell<Duration>,
}

impl<'a> Context<'a> {
    pub fn new(
        grid: &'a Grid<'a>,
        mut space: Workspace,
        observer: Option<&'a mut dyn Observer>,
    ) -> Self {
        let each = space.gang.threads_per_block();
        let shared_copies = match space.gang.blocks {
            1 => PatternId::UNIFORM,
            _ => (space.patterns).of(|thread| (thread / each * grid.shared_bytes) as i32),
        };
        space.epoch += 1;
        Self {
            grid,
            space,
            shared_copies,
            recent: Recent::default(),
            own: [std::ptr::null(); 2],
            generation: grid.launch.memory.generation(),
            observer,
            waited: Cell::default(),
        }
    }

    #[inline]
    pub fn halt_if_heard_enough(&self) -> bool {
        let is_over = self
            .observer
            .as_ref()
            .is_some_and(|it| it.has_heard_enough());
        if is_over {
            self.grid.halt();
        }
        is_over
    }

    /// Keeps other workers' fences, and their atomic and volatile accesses, out.
    pub fn order(&self) -> MutexGuard<'a, ()> {
        let memory = self.grid.launch.memory;
        memory.try_order().unwrap_or_else(|| {
            let (started, guard) = (Instant::now(), memory.order());
            self.waited.update(|it| it + started.elapsed());
            guard
        })
    }

    #[inline]
    pub fn is_heard_in_order(&self) -> bool {
        self.observer.as_ref().is_some_and(|it| it.wants_order())
    }

    #[inline]
    pub fn tell(&mut self, event: impl FnOnce(&mut dyn Observer)) {
        if let Some(observer) = &mut self.observer {
            event(*observer);
        }
    }
}
