//! Spreads a launch's blocks over worker threads.

mod runner;
mod worker;

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use super::code::Code;
use super::context::Gang;
use super::fault::FaultLog;
use super::{
    BLOCKS_PER_MULTIPROCESSOR, Fault, Launch, MULTIPROCESSORS, Observer, SharedArray,
    THREADS_PER_MULTIPROCESSOR,
};
use crate::emulator::ir::{Invariant, Register};
use crate::emulator::memory::Kind;
use crate::locks::lock;
pub use runner::Runner;
use worker::work;

/// How long the calling thread works before it starts others, which costs more than a small launch.
const ALONE: Duration = Duration::from_micros(250);
/// A launch with this many threads starts them at once, unless the kernel has proved quick.
const MANY_THREADS: u64 = 2048;
/// A launch this small that prints runs on one worker, so that its lines come in order.
const ORDERLY_PRINTING_THREADS: u64 = 16_384;
const PRINTED_ASSERTIONS: u64 = 256;

/// What the workers of one launch share.
pub struct Grid<'a> {
    pub launch: &'a Launch<'a>,
    pub code: &'a Code,
    pub shared: Vec<SharedArray>,
    /// Those of one block, rounded up to keep the next aligned.
    pub shared_bytes: usize,
    gang: Gang,
    /// The kernel's invariants that must be filled again for each block.
    pub block_invariants: Vec<(Register, Invariant)>,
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
}

pub fn run(
    launch: &Launch,
    runner: &Runner,
    mut workers: Vec<Option<&mut dyn Observer>>,
) -> Vec<Fault> {
    let code = &runner.code;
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
    let gang = runner.gang(launch, count / workers.len() as u64, workers[0].is_some());
    let grid = Grid::new(launch, (code, gang), blocks, workers.len(), workspace);
    let started = Instant::now();
    let is_slow =
        runner.was_slow.load(Relaxed) && count.saturating_mul(threads.into()) >= MANY_THREADS;
    std::thread::scope(|scope| {
        let mut workers = workers.into_iter();
        let (own, grid) = (workers.next().flatten(), &grid);
        work(grid, runner, own, &mut || {
            if workers.len() > 0 && (is_slow || started.elapsed() > ALONE) {
                for observer in workers.by_ref() {
                    // At a limit on threads, those that did start do all of the work.
                    let helper = move || work(grid, runner, observer, &mut || ());
                    std::thread::Builder::new().spawn_scoped(scope, helper).ok();
                }
            }
        });
    });
    runner.was_slow.store(started.elapsed() > ALONE, Relaxed);
    if workspace != 0 {
        launch.memory.free(workspace).ok();
    }
    let faults = grid.tallies.faults.into_inner();
    (faults.unwrap_or_else(PoisonError::into_inner)).finish(!grid.cut_short.into_inner())
}

impl<'a> Grid<'a> {
    fn new(
        launch: &'a Launch,
        (code, gang): (&'a Code, Gang),
        blocks: Range<u64>,
        workers: usize,
        workspace: u64,
    ) -> Self {
        let threads = launch.threads_per_block();
        let each = (THREADS_PER_MULTIPROCESSOR / threads).min(BLOCKS_PER_MULTIPROCESSOR);
        let resident = (each * MULTIPROCESSORS) as usize;
        let invariants = code.form().routines[0].invariants.iter().copied();
        let per_worker = (blocks.end - blocks.start) / workers as u64;
        let shared = launch.shared_arrays();
        let ends = shared.iter().map(|array| array.offset + array.size);
        // A block that waits for the one before it must not find that far down another's batch.
        let longest_batch = if code.polls { 16 } else { 128 };
        let gangs_per_batch = (per_worker / gang.blocks as u64 / 64).clamp(1, longest_batch);
        Self {
            launch,
            code,
            shared_bytes: ends.max().unwrap_or(0).next_multiple_of(64) as usize,
            shared,
            gang,
            block_invariants: invariants
                .filter(|(_, value)| value.varies_by_block())
                .collect(),
            workspace,
            batch: gangs_per_batch * gang.blocks as u64,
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

    pub fn block_count(&self) -> u64 {
        self.blocks.end - self.blocks.start
    }

    fn claim(&self) -> Range<u64> {
        let start = self.tallies.claimed.fetch_add(self.batch, Relaxed);
        start..(start + self.batch).min(self.blocks.end)
    }
}
