//! The emulated GPU: links PTX modules, lowers a kernel once, and runs it a whole warp at a time.
//!
//! `program` links, and `lower` turns each instruction into closures from `opcodes`. `grid` spreads
//! blocks over threads, `block` runs barriers, and `warp` runs divergence and calls. All pointer
//! arithmetic on the host is in `address`, `transfer` and `cell`.

mod address;
mod block;
mod cell;
mod code;
mod context;
mod fault;
mod float;
mod frames;
mod grid;
mod invariant;
mod lower;
mod observer;
mod opcodes;
mod printf;
mod program;
mod registers;
mod shared;
mod transfer;
mod warp;

use std::sync::atomic::AtomicBool;
use std::time::Duration;

pub use fault::{AccessKind, Fault, FaultKind, MemoryFault, Problem, Region, Space, Wait};
pub use observer::{Access, At, Observer, Ordering, Scope};
pub use program::{Kernel, LinkError, Param, Program};
pub use registers::{LANES, Mask, lanes_of};
pub use shared::SharedArray;

use super::memory::Memory;

/// With [`THREADS_PER_MULTIPROCESSOR`], how many threads can wait for each other, as on an H100.
pub const MULTIPROCESSORS: u32 = 132;
pub const THREADS_PER_MULTIPROCESSOR: u32 = 2048;
pub const BLOCKS_PER_MULTIPROCESSOR: u32 = 32;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stream {
    /// What a kernel prints.
    Stdout,
    /// CUDA's line for a failed assertion.
    Stderr,
}

/// One launch of a kernel. The caller has checked its shape against the device's limits.
#[derive(Clone, Copy)]
pub struct Launch<'a> {
    pub kernel: &'a Kernel,
    pub memory: &'a Memory,
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub dynamic_shared: u32,
    /// The arguments, laid out as [`Kernel::params`] says.
    pub params: &'a [u8],
    /// Whether the grid may synchronise as a whole.
    pub cooperative: bool,
    /// Runs this block of the grid and no other.
    pub only_block: Option<[u32; 3]>,
    pub cancel: &'a AtomicBool,
    /// How long every thread must spin with nothing changing to count as a deadlock.
    pub deadlock_after: Duration,
    pub print: &'a (dyn Fn(Stream, &[u8]) + Sync),
}

impl Launch<'_> {
    /// Runs to the end on at most `workers` threads. The faults are merged by line, earliest first.
    pub fn run(&self, workers: usize) -> Vec<Fault> {
        let unobserved = (0..workers.max(1)).map(|_| None);
        grid::run(self, self.kernel.code(), unobserved.collect())
    }

    /// As [`Self::run`], with at most one thread for each observer.
    pub fn run_observed(&self, observers: &mut [impl Observer]) -> Vec<Fault> {
        let observers = observers.iter_mut();
        let observers = observers.map(|observer| Some(observer as &mut dyn Observer));
        grid::run(self, self.kernel.observable_code(), observers.collect())
    }

    /// The kernel's `__shared__` arrays as this launch lays them out, the dynamic one included.
    pub fn shared_arrays(&self) -> Vec<SharedArray> {
        (self.kernel.observable_code().shared).for_launch(self.dynamic_shared)
    }

    pub fn threads_per_block(&self) -> u32 {
        self.block.iter().product()
    }
}

/// The coordinates of the `index`th thread of a block, or block of a grid. `x` counts fastest.
pub fn coordinates(index: u64, [x, y, _]: [u32; 3]) -> [u32; 3] {
    let (x, y) = (u64::from(x), u64::from(y));
    [index % x, index / x % y, index / (x * y)].map(|part| part as u32)
}
