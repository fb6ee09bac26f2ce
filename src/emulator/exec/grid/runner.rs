//! What lasts from one launch of a kernel to the next, so that a small launch starts at once.

use std::sync::Mutex;
use std::sync::atomic::AtomicBool;

use crate::emulator::exec::Launch;
use crate::emulator::exec::block::{Block, Turn, interpreter};
use crate::emulator::exec::code::Code;
use crate::emulator::exec::context::{Gang, Workspace};
use crate::emulator::exec::rows::MAX_THREADS;
use crate::emulator::ir::{Callee, DriverFunction, Instruction, Invariant, Operation, Query};
use crate::emulator::simd::{Compiled, LANES};
use crate::locks::lock;

/// A gang's shared memory should fit the cache.
const GANG_SHARED_BYTES: usize = 32 << 10;
/// A worker's state is kept only if it is smaller than this.
const KEPT_BYTES: usize = 1 << 20;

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
    /// Whether its last launch was long enough to be worth several threads from the start.
    pub was_slow: AtomicBool,
    idle: Mutex<Vec<Kept>>,
}

impl Runner {
    pub fn new(code: Code) -> Self {
        let form = code.form();
        let reads_multiprocessor = (form.routines.iter().flat_map(|it| &it.invariants))
            .any(|it| it.1 == Invariant::Multiprocessor);
        let ganging = match code.polls
            || code.names_barriers()
            || reads_multiprocessor
            || !code.prepared.options.optimise
        {
            true => None,
            false => form.instructions().map(ganging_of).min(),
        };
        Self {
            ganging: ganging.unwrap_or(Ganging::Never),
            interpreter: interpreter(code.prepared.options.vectors),
            code,
            was_slow: AtomicBool::new(false),
            idle: Mutex::default(),
        }
    }

    pub fn gang(&self, launch: &Launch, blocks_per_worker: u64, is_observed: bool) -> Gang {
        let threads = launch.threads_per_block() as usize;
        let shared = (launch.kernel.static_shared() + launch.dynamic_shared).max(1) as usize;
        let may = match self.ganging {
            _ if is_observed || launch.cooperative => false,
            Ganging::Never => false,
            Ganging::ByWarps => threads.is_multiple_of(LANES),
            Ganging::ByThreads => true,
        };
        let most = (MAX_THREADS / threads).min(GANG_SHARED_BYTES / shared);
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

    pub fn keep(&self, (space, block): Kept) {
        if space.patterns.bytes() + block.as_ref().map_or(0, |it| it.bytes()) < KEPT_BYTES {
            lock(&self.idle).push((space, block));
        }
    }
}

fn ganging_of(instruction: &Instruction) -> Ganging {
    match &instruction.operation {
        // Lines are printed block by block.
        Operation::Call(call) if call.callee == Callee::Driver(DriverFunction::Print) => {
            Ganging::Never
        }
        Operation::Vote => Ganging::Never,
        Operation::Meet(_) | Operation::Query(Query::ActiveMask) => Ganging::ByWarps,
        _ => Ganging::ByThreads,
    }
}
