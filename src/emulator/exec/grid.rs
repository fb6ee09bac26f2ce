//! A launch while it runs.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::Instant;

use super::code::Code;
use super::fault::FaultLog;
use super::{
    BLOCKS_PER_MULTIPROCESSOR, Fault, Launch, MULTIPROCESSORS, SHARED_ALIGNMENT, SharedArray,
    THREADS_PER_MULTIPROCESSOR,
};
use crate::emulator::ir::{Invariant, Register};
use crate::emulator::simd::LANES;
use crate::locks::lock;

const PRINTED_ASSERTIONS: u64 = 256;

/// The threads that run together: so many blocks of this shape, one after another.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Gang {
    pub block: [u32; 3],
    pub blocks: usize,
}

impl Gang {
    pub fn threads_per_block(&self) -> usize {
        self.block.iter().product::<u32>() as usize
    }

    pub fn threads(&self) -> usize {
        self.blocks * self.threads_per_block()
    }

    pub fn warps(&self) -> usize {
        self.threads().div_ceil(LANES)
    }
}

/// What the workers of one launch share.
pub struct Grid<'a> {
    pub launch: &'a Launch<'a>,
    pub code: &'a Code,
    pub shared: Vec<SharedArray>,
    /// Those of one block, rounded up to keep the next aligned.
    pub shared_bytes: usize,
    pub gang: Gang,
    /// The kernel's invariants that must be filled again for each block.
    pub block_invariants: Vec<(Register, Invariant)>,
    /// The address of a cooperative grid's barrier, or 0.
    pub workspace: u64,
    blocks: Range<u64>,
    /// How many blocks a worker claims at once, and how many it may hold.
    batch: u64,
    pub resident_limit: usize,
    halted: AtomicBool,
    pub cut_short: AtomicBool,
    pub first_fault: OnceLock<Instant>,
    /// Boxed to keep what workers write off the cache lines that they read.
    pub tallies: Box<Tallies>,
}

#[derive(Default)]
#[repr(align(128))]
pub struct Tallies {
    claimed: AtomicU64,
    /// The workers that have neither finished nor found all of their threads frozen.
    pub moving: AtomicUsize,
    /// The workers that have started, and have not left the remaining blocks to the others.
    claiming: AtomicUsize,
    faults: Mutex<FaultLog>,
    failed_assertions: AtomicU64,
}

impl<'a> Grid<'a> {
    pub fn new(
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
            shared_bytes: (ends.max().unwrap_or(0) as usize).next_multiple_of(SHARED_ALIGNMENT),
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

    pub fn halt(&self) {
        self.halted.store(true, Relaxed);
    }

    pub fn record(&self, fault: Fault) {
        self.first_fault.get_or_init(Instant::now);
        if !fault.kind.stops_only_its_thread() {
            self.halt();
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

    pub fn into_faults(self) -> Vec<Fault> {
        let faults = self.tallies.faults.into_inner();
        (faults.unwrap_or_else(PoisonError::into_inner)).finish(!self.cut_short.into_inner())
    }

    pub fn join(&self) {
        self.tallies.claiming.fetch_add(1, Relaxed);
    }

    /// Returns whether a worker may claim no more. Blocks that wait for each other need every worker.
    pub fn leave(&self) -> bool {
        let fewer = |count: usize| (count > 1).then(|| count - 1);
        !self.launch.cooperative
            && !self.code.may_spin()
            && (self.tallies.claiming.fetch_update(Relaxed, Relaxed, fewer)).is_ok()
    }

    pub fn claim(&self) -> Range<u64> {
        let start = self.tallies.claimed.fetch_add(self.batch, Relaxed);
        start..(start + self.batch).min(self.blocks.end)
    }
}
