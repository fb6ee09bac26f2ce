//! Spreads a launch's blocks over worker threads.
//!
//! A worker holds one block at a time, so memory does not grow with the grid. Only when all that it
//! holds are spinning does it take on more, up to its share of what a GPU keeps resident.

use std::hash::{DefaultHasher, Hasher};
use std::ops::Range;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use super::block::Block;
use super::code::Code;
use super::context::Context;
use super::fault::FaultLog;
use super::invariant::Invariant;
use super::registers::Slot;
use super::warp::Progress;
use super::{
    BLOCKS_PER_MULTIPROCESSOR, Fault, FaultKind, Launch, MULTIPROCESSORS, Observer, SharedArray,
    THREADS_PER_MULTIPROCESSOR, Wait,
};
use crate::emulator::memory::Kind;

/// How long the other threads run on after a fault, to be counted.
const GRACE: Duration = Duration::from_secs(2);
/// How long blocks may be stuck before more are started, and how long if they also do some work.
const STUCK_PATIENCE: Duration = Duration::from_micros(300);
const WAITING_PATIENCE: Duration = Duration::from_millis(50);
/// How long they may work with none finishing. A wait on plain loads looks like work.
const WORKING_PATIENCE: Duration = Duration::from_secs(2);
/// A stuck worker looks at its threads this many times before it calls a deadlock.
const DEADLOCK_LOOKS: u32 = 8;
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
    std::thread::scope(|scope| {
        let mut workers = workers.into_iter();
        let (own, grid) = (workers.next().flatten(), &grid);
        for observer in workers {
            let thread = std::thread::Builder::new();
            if thread
                .spawn_scoped(scope, move || work(grid, observer))
                .is_err()
            {
                // At a limit on threads, those that did start do all of the work.
                grid.tallies.moving.fetch_sub(1, SeqCst);
            }
        }
        work(grid, own);
    });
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
                moving: AtomicUsize::new(workers),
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
        let faults = self.tallies.faults.lock();
        faults.unwrap_or_else(PoisonError::into_inner).add(fault);
    }

    /// Counts a failed assertion, and says whether its line is still worth printing.
    pub fn prints_assertion(&self) -> bool {
        self.tallies.failed_assertions.fetch_add(1, Relaxed) < PRINTED_ASSERTIONS
    }

    /// Held while an access that other workers can synchronise with is run and reported.
    pub fn order_events(&self) -> MutexGuard<'_, ()> {
        (self.tallies.event_order.lock()).unwrap_or_else(PoisonError::into_inner)
    }

    fn claim(&self) -> Range<u64> {
        let start = self.tallies.claimed.fetch_add(self.batch, Relaxed);
        start..(start + self.batch).min(self.blocks.end)
    }
}

fn work<'a, 'o: 'a>(grid: &'a Grid<'a>, observer: Option<&'a mut (dyn Observer + 'o)>) {
    let mut worker = Worker {
        context: Context::new(grid, observer.map(|observer| observer as _)),
        claimed: 0..0,
        resident: Vec::new(),
        spare: Vec::new(),
        stall: None,
        working_since: None,
    };
    worker.run();
    worker.end_stall();
    grid.tallies.moving.fetch_sub(1, SeqCst);
}

struct Worker<'a> {
    context: Context<'a>,
    claimed: Range<u64>,
    #[expect(
        clippy::vec_box,
        reason = "blocks move between the two lists all the time"
    )]
    resident: Vec<Box<Block>>,
    #[expect(clippy::vec_box, reason = "as above")]
    spare: Vec<Box<Block>>,
    stall: Option<Stall>,
    working_since: Option<Instant>,
}

/// A time in which no block of a worker's has finished, and all have been spinning.
struct Stall {
    since: Instant,
    stuck_since: Instant,
    looked: Instant,
    state: u64,
    /// For how many looks the state has been the same, and for how many no worker has moved.
    frozen_looks: u32,
    all_frozen_looks: u32,
}

impl Worker<'_> {
    fn run(&mut self) {
        let grid = self.context.grid;
        while !self.resident.is_empty() || self.admit() {
            let progress = self.round();
            let out_of_grace = (grid.first_fault.get()).is_some_and(|at| at.elapsed() > GRACE);
            if grid.must_stop() || out_of_grace {
                return self.stop();
            }
            match progress {
                None => {
                    self.working_since = None;
                    self.end_stall();
                }
                Some(Progress::Working) => self.keep_working(),
                Some(progress) => self.wait(progress),
            }
        }
    }

    fn admit(&mut self) -> bool {
        if self.claimed.is_empty() {
            self.claimed = self.context.grid.claim();
        }
        let Some(index) = self.claimed.next() else {
            return false;
        };
        let spare = self.spare.pop();
        let mut block = spare.unwrap_or_else(|| Box::new(Block::new(&mut self.context)));
        block.start(index, &mut self.context);
        self.resident.push(block);
        true
    }

    /// Gives each resident block a turn. None means that one finished.
    fn round(&mut self) -> Option<Progress> {
        let context = &mut self.context;
        let mut best = Some(Progress::Stuck);
        let finished = self.resident.extract_if(.., |block| {
            let progress = match context.observer {
                Some(_) => block.run::<true>(context),
                None => block.run::<false>(context),
            };
            best = best
                .zip(progress)
                .map(|(best, progress)| best.max(progress));
            progress.is_none()
        });
        self.spare.extend(finished);
        best
    }

    fn keep_working(&mut self) {
        self.end_stall();
        if self
            .working_since
            .get_or_insert_with(Instant::now)
            .elapsed()
            > WORKING_PATIENCE
        {
            self.working_since = None;
            self.admit_more();
        }
    }

    fn stop(&mut self) {
        let grid = self.context.grid;
        if self.resident.is_empty() && !self.admit() {
            return;
        }
        grid.cut_short.store(true, Relaxed);
        if !grid.launch.cancel.load(Relaxed) {
            return;
        }
        // A block that has not run yet is nowhere. One turn takes it to a loop, or to its end.
        self.round();
        match self.resident.first_mut() {
            Some(block) => block.report_position(&FaultKind::Cancelled, &mut self.context),
            None => grid.record(Fault {
                kind: FaultKind::Cancelled,
                kernel: grid.launch.kernel.name().into(),
                location: grid.launch.kernel.location(),
                block: self.context.block_coordinates,
                thread: [0; 3],
                threads: grid.threads_per_block.into(),
                counted_all: false,
            }),
        }
    }

    fn end_stall(&mut self) {
        if self
            .stall
            .take()
            .is_some_and(|stall| stall.frozen_looks > 0)
        {
            self.context.grid.tallies.moving.fetch_add(1, SeqCst);
        }
    }

    /// Decides what to do when every resident block is spinning.
    fn wait(&mut self, progress: Progress) {
        let now = Instant::now();
        let stall = self.stall.get_or_insert(Stall {
            since: now,
            stuck_since: now,
            looked: now,
            state: 0,
            frozen_looks: 0,
            all_frozen_looks: 0,
        });
        if progress != Progress::Stuck {
            stall.stuck_since = now;
        }
        let (waited, stuck) = (now - stall.since, now - stall.stuck_since);
        let launch = self.context.grid.launch;
        let look_again = now - stall.looked > launch.deadlock_after / DEADLOCK_LOOKS;
        let impatient = launch.cooperative || stuck > STUCK_PATIENCE || waited > WAITING_PATIENCE;
        if impatient && self.admit_more() {
            return self.end_stall();
        }
        if look_again {
            self.look_for_deadlock(now);
        }
        if stuck > WAITING_PATIENCE {
            std::thread::sleep(STUCK_PATIENCE);
        } else if stuck > STUCK_PATIENCE {
            std::thread::yield_now();
        }
    }

    /// Doubles the resident blocks, so that a barrier across thousands fills in a few rounds.
    fn admit_more(&mut self) -> bool {
        let before = self.resident.len();
        let wanted = (2 * before).min(self.context.grid.resident_limit);
        while (self.resident.len() < wanted || !self.claimed.is_empty()) && self.admit() {}
        self.resident.len() > before
    }

    /// A deadlock is when no register of any spinning thread changes, on any worker.
    fn look_for_deadlock(&mut self, now: Instant) {
        let Some(stall) = &mut self.stall else { return };
        let moving = &self.context.grid.tallies.moving;
        let mut hasher = DefaultHasher::new();
        self.resident
            .iter()
            .for_each(|block| block.hash(&mut hasher));
        stall.looked = now;
        if std::mem::replace(&mut stall.state, hasher.finish()) != hasher.finish() {
            if std::mem::take(&mut stall.frozen_looks) > 0 {
                moving.fetch_add(1, SeqCst);
            }
            stall.all_frozen_looks = 0;
            return;
        }
        if stall.frozen_looks == 0 {
            moving.fetch_sub(1, SeqCst);
        }
        stall.frozen_looks += 1;
        let all_frozen = moving.load(SeqCst) == 0;
        stall.all_frozen_looks = if all_frozen {
            stall.all_frozen_looks + 1
        } else {
            0
        };
        if stall.all_frozen_looks >= DEADLOCK_LOOKS {
            for block in &mut self.resident {
                block.report_position(&FaultKind::Deadlock(Wait::Spin), &mut self.context);
            }
        }
    }
}
