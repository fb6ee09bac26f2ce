//! What lasts from one launch of a kernel to the next, so that a small launch starts at once.

use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;

use crate::emulator::exec::Launch;
use crate::emulator::exec::block::{Block, Turn, interpreter};
use crate::emulator::exec::code::Code;
use crate::emulator::exec::context::{Shortcuts, Workspace};
use crate::emulator::exec::grid::Gang;
use crate::emulator::exec::rows::MAX_THREADS;
use crate::emulator::ir::{self, Callee, DriverFunction, Instruction, Invariant, Operation, Query};
use crate::emulator::simd::{Compiled, LANES};
use crate::locks::lock;

/// A gang's shared memory should fit the cache, and so should its rows and its local memory.
const CACHED_BYTES: usize = 32 << 10;
/// A worker's state is kept only if it is smaller than this.
const KEPT_BYTES: usize = 4 << 20;

/// Whether blocks can run together, as the warps of one larger block, with none the wiser.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Ganging {
    Never,
    /// If each is a whole number of warps.
    ByWarps,
    /// Even several to a warp.
    ByThreads,
}

/// A worker's workspace, and a finished block that points into it.
pub type Kept = (Workspace, Option<Box<Block>>);

pub struct Runner {
    pub code: Code,
    pub interpreter: Compiled<Turn>,
    ganging: Ganging,
    /// How many threads should share the cost of starting each instruction.
    gang_threads: usize,
    /// False if its last launch was too short to be worth several threads from the start.
    pub was_slow: AtomicBool,
    idle: Mutex<Vec<Kept>>,
}

impl Runner {
    pub fn new(code: Code) -> Self {
        let form = code.form();
        let reads_multiprocessor = (form.routines.iter().flat_map(|it| &it.invariants))
            .any(|it| it.1 == Invariant::Multiprocessor);
        let ganging = match code.may_spin()
            || code.names_barriers()
            || reads_multiprocessor
            || code.calls_runtime
            || !code.prepared.options.optimise
        {
            true => None,
            false => form.instructions().map(ganging_of).min(),
        };
        Self {
            gang_threads: gang_threads(form),
            ganging: ganging.unwrap_or(Ganging::Never),
            interpreter: interpreter(code.prepared.options.vectors),
            code,
            was_slow: AtomicBool::new(true),
            idle: Mutex::default(),
        }
    }

    pub fn gang(&self, launch: &Launch, blocks_per_worker: u64, is_apart: bool) -> Gang {
        let threads = launch.threads_per_block() as usize;
        let shared = (launch.kernel.static_shared() + launch.dynamic_shared).max(1) as usize;
        let may = match self.ganging {
            _ if is_apart || launch.cooperative => false,
            Ganging::Never => false,
            Ganging::ByWarps => threads.is_multiple_of(LANES),
            Ganging::ByThreads => true,
        };
        let most = (self.gang_threads / threads).min(CACHED_BYTES / shared);
        let most = (most as u64)
            .min(launch.grid[0].into())
            .min(blocks_per_worker);
        Gang {
            block: launch.block,
            blocks: if may { most.max(1) as usize } else { 1 },
        }
    }

    pub fn take(&self, gang: Gang) -> Kept {
        let mut idle = lock(&self.idle);
        match idle.iter().position(|(space, _)| space.gang == gang) {
            Some(index) => idle.swap_remove(index),
            None => {
                idle.clear();
                (Workspace::new(gang, &self.code), None)
            }
        }
    }

    /// The ops of each region that an idle worker has run.
    pub fn regions(&self) -> Vec<Range<usize>> {
        lock(&self.idle)
            .iter()
            .flat_map(|it| it.0.regions.used())
            .collect()
    }

    /// Those of each idle worker.
    pub fn shortcuts(&self) -> Vec<Shortcuts> {
        lock(&self.idle).iter().map(|it| it.0.shortcuts).collect()
    }

    pub fn keep(&self, (space, block): Kept) {
        if space.patterns.bytes()
            + space.regions.bytes()
            + block.as_ref().map_or(0, |it| it.bytes())
            < KEPT_BYTES
        {
            lock(&self.idle).push((space, block));
        }
    }
}

/// Fewer where each thread has much memory, or may recurse.
fn gang_threads(form: &ir::Kernel) -> usize {
    let kernel = &form.routines[0];
    let rows = kernel.registers.len() - kernel.fixed().count();
    // What is fetched ahead for wide elements would push the rows out of the cache.
    let is_wide =
        |it: &Instruction| matches!(&it.operation, Operation::Transfer(it) if it.size() >= 8);
    let streams_wide_elements = kernel.blocks.len() <= 3 && kernel.instructions().any(is_wide);
    match 4 * rows + kernel.frame_bytes as usize {
        bytes if bytes > 4096 => LANES,
        _ if form.routines.len() > 1 => MAX_THREADS / 4,
        bytes if bytes * MAX_THREADS > 4 * CACHED_BYTES || streams_wide_elements => MAX_THREADS / 2,
        _ => MAX_THREADS,
    }
}

fn ganging_of(instruction: &Instruction) -> Ganging {
    match &instruction.operation {
        // Lines are printed block by block.
        Operation::Call(call) if call.callee == Callee::Driver(DriverFunction::Print) => {
            Ganging::Never
        }
        Operation::Vote => Ganging::Never,
        Operation::Transfer(it) if it.is_async => Ganging::Never,
        Operation::Meet(_) | Operation::Collective(_) | Operation::Query(Query::ActiveMask) => {
            Ganging::ByWarps
        }
        _ => Ganging::ByThreads,
    }
}
