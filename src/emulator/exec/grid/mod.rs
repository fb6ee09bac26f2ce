//! Spreads a launch's blocks over worker threads.

mod worker;

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use super::code::Code;
use super::fault::FaultLog;
use super::invariant::Invariant;
use super::registers::Slot;
use super::{
    BLOCKS_PER_MULTIPROCESSOR, Fault, Launch, MULTIPROCESSORS, Observer, SharedArray,
    THREADS_PER_MULTIPROCESSOR,
};
use crate::emulator::memory::Kind;
use crate::locks::lock;
use worker::work;

/// How long the calling thread works before it starts others, which costs more than a small launch.
const ALONE: Duration = Duration::from_micros(250);
/// A launch this small that prints runs on one worker, so that its lines come in order.
const ORDERLY_PRINTING_THREADS: u64 = 16_384;
const PRINTED_ASSERTIONS: u64 = 256;

/// What the workers of one launch share.
pub struct Grid<'a> {
    pub launch: &'a Launch<'a>,
    pub code: &'a Code,
    pub shared: Vec<SharedArray>,
    pub threads_per_block: u32,
    /// The kernel's invariants that must be filled again for each block.
    pub block_invariants: Vec<(Slot, Invariant)>,
    /// The address of a cooperative grid's barrier, or 0.
    pub workspace: u64,
    blocks: Range<u64>,
    /// How many blocks a worker claims at once, and how many it may hold.
    batch: u64,
    resident_limit: usize,
    halted: AtomicBool,
    cut_short: AtomicBool,
    first_fault: OnceLock<Instant>,
    /// Boxed to keep what workers write off the cache lines that they read.
    tallies: Box<Tallies>,
}

#[derive(Default)]
#[repr(align(128))]
struct Tallies {
    claimed: AtomicU64,
    /// The workers that have neither finished nor found all of their threads frozen.
    moving: AtomicUsize,
    faults: Mutex<FaultLog>,
    failed_assertions: AtomicU64,
    event_order: Mutex<()>,
}

pub fn run(
    launch: &Launch,
    code: &Code,
    mut workers: Vec<Option<&mut dyn Observer>>,
) -> Vec<Fault> {
    let [x, y, z] = launch.grid.map(u64::from);
    let blocks = match launch.only_block.map(|block| block.map(u64::from)) {
        Some([bx, by, bz]) => (bz * y + by) * x + bx..(bz * y + by) * x + bx + 1,
        None => 0..x * y * z,
    };
    let (count, threads) = (blocks.end - blocks.start, launch.threads_per_block());
    let in_order = code.prints && count.saturating_mul(threads.into()) <= ORDERLY_PRINTING_THREADS;
    workers.truncate(if in_order { 1 } else { count as usize });
    if workers.is_empty() || threads == 0 {
        return Vec::new();
    }
    let workspace = launch
        .cooperative
        .then(|| launch.memory.allocate(Kind::Variable, 8).ok());
    let workspace = workspace
        .flatten()
        .map_or(0, |allocation| allocation.address);
    let grid = Grid::new(launch, code, blocks, workers.len(), workspace);
    let started = Instant::now();
    std::thread::scope(|scope| {
        let mut workers = workers.into_iter();
        let (own, grid) = (workers.next().flatten(), &grid);
        work(grid, own, &mut || {
            if workers.len() > 0 && (code.was_slow.load(Relaxed) || started.elapsed() > ALONE) {
                for observer in workers.by_ref() {
                    // At a limit on threads, those that did start do all of the work.
                    let helper = move || work(grid, observer, &mut || ());
                    std::thread::Builder::new().spawn_scoped(scope, helper).ok();
                }
            }
        });
    });
    code.was_slow.store(started.elapsed() > 20 * ALONE, Relaxed);
    // There is nothing to free unless the launch was cooperative.
    launch.memory.free(workspace).ok();
    let faults = grid.tallies.faults.into_inner();
    (faults.unwrap_or_else(PoisonError::into_inner)).finish(!grid.cut_short.into_inner())
}

impl<'a> Grid<'a> {
    fn new(
        launch: &'a Launch,
        code: &'a Code,
        blocks: Range<u64>,
        workers: usize,
        workspace: u64,
    ) -> Self {
        let threads = launch.threads_per_block();
        let each = (THREADS_PER_MULTIPROCESSOR / threads).min(BLOCKS_PER_MULTIPROCESSOR);
        let resident = (each * MULTIPROCESSORS) as usize;
        let invariants = code.routines[0].invariants.iter().copied();
        let per_worker = (blocks.end - blocks.start) / workers as u64;
        Self {
            launch,
            code,
            shared: code.shared.for_launch(launch.dynamic_shared),
            threads_per_block: threads,
            block_invariants: invariants
                .filter(|(_, value)| value.varies_by_block())
                .collect(),
            workspace,
            batch: (per_worker / 256).clamp(1, 16),
            resident_limit: if launch.cooperative {
                usize::MAX
            } else {
                resident.div_ceil(workers)
            },
            halted: AtomicBool::new(false),
            cut_short: AtomicBool::new(false),
            first_fault: OnceLock::new(),
            tallies: Box::new(Tallies {
                claimed: AtomicU64::new(blocks.start),
                ..Tallies::default()
            }),
            blocks,
        }
    }

    #[inline(always)]
    pub fn must_stop(&self) -> bool {
        self.halted.load(Relaxed) || self.launch.cancel.load(Relaxed)
    }

    pub fn record(&self, fault: Fault) {
        self.first_fault.get_or_init(Instant::now);
        if !fault.kind.stops_only_its_thread() {
            self.halted.store(true, Relaxed);
        }
        lock(&self.tallies.faults).add(fault);
    }

    /// Counts a failed assertion, and says whether its line is still worth printing.
    pub fn prints_assertion(&self) -> bool {
        self.tallies.failed_assertions.fetch_add(1, Relaxed) < PRINTED_ASSERTIONS
    }

    /// Held while an access that other workers can synchronise with is run and reported.
    pub fn order_events(&self) -> MutexGuard<'_, ()> {
        lock(&self.tallies.event_order)
    }

    fn claim(&self) -> Range<u64> {
        let start = self.tallies.claimed.fetch_add(self.batch, Relaxed);
        start..(start + self.batch).min(self.blocks.end)
    }
}
