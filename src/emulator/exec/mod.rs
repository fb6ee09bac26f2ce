//! The emulated GPU: runs a kernel's typed form a whole block at a time.
//!
//! `program` links, and `code` flattens the form. `workers` spread blocks over threads, and `block`
//! runs one. `registers` hold uniform values, `pattern`s or `rows`, and `laws` carry a pattern
//! through arithmetic. `address` checks accesses, and `movers` make them. `regions` turns
//! runs of busy ops into machine code, and `replay` calls them again for later blocks.
//! `sections` says where to pack sparse threads.

mod address;
mod block;
mod code;
mod context;
mod fault;
mod grain;
mod grid;
mod lanes;
mod laws;
mod local;
mod meter;
mod movers;
mod observer;
mod pattern;
mod prefetcher;
mod printf;
mod probe;
mod program;
mod regions;
mod registers;
mod replay;
mod rows;
mod runtime;
mod sections;
mod window;
mod workers;

use std::sync::atomic::AtomicBool;
use std::time::Duration;

use code::Stepping;
pub use code::{Options, Packing};
pub use context::Shortcuts;
pub use fault::{Fault, FaultKind, MemoryFault, ObjectFault, Problem, Region, TensorMisuse, Wait};
pub use lanes::Lanes;
pub use meter::{Meter, Touch};
pub use observer::{
    Absence, Access, At, EarlyRead, Glance, LocalAccess, Observer, Steps, Stray, Values,
};
pub use pattern::{Layout, Pattern};
pub use probe::{Caller, Probe};
pub use program::{Kernel, Program};
pub use runtime::{CallingThread, DeviceRuntime};

pub use super::ir::{AccessKind, LinkError, Ordering, Param, Scope, SharedArray, Space};
pub use super::ir::{MULTIPROCESSORS, THREADS_PER_MULTIPROCESSOR};
use super::memory::Memory;
pub use super::simd::{LANES, Mask, lanes_of};

pub const BLOCKS_PER_MULTIPROCESSOR: u32 = 32;
/// In a gang, each block's shared memory starts at the next multiple of this.
pub const SHARED_ALIGNMENT: usize = 64;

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
    /// Hears that threads spin for a while, and says whether something outside may yet end that.
    pub may_be_woken: &'a (dyn Fn() -> bool + Sync),
    pub meter: Option<&'a Meter<'a>>,
    pub print: &'a (dyn Fn(Stream, &[u8]) + Sync),
    /// Without one, a kernel's call of the CUDA runtime is unsupported.
    pub runtime: Option<&'a dyn DeviceRuntime>,
}

impl Launch<'_> {
    /// Runs to the end on at most `workers` threads. The faults are merged by line, earliest first.
    pub fn run(&self, workers: usize) -> Vec<Fault> {
        let unobserved = (0..workers.max(1)).map(|_| None);
        workers::run(
            self,
            self.kernel.runner(Stepping::Silent),
            unobserved.collect(),
        )
    }

    /// As [`Self::run`], with at most one thread for each observer.
    pub fn run_observed(&self, observers: &mut [impl Observer]) -> Vec<Fault> {
        let stepping = match observers.iter().any(Observer::wants_steps) {
            _ if observers.iter().any(Observer::wants_probes) => Stepping::Probed,
            true => Stepping::Announced,
            false => Stepping::Silent,
        };
        let observers = observers.iter_mut();
        let observers = observers.map(|observer| Some(observer as &mut dyn Observer));
        workers::run(self, self.kernel.runner(stepping), observers.collect())
    }

    /// The kernel's `__shared__` arrays as this launch lays them out, the dynamic one included.
    pub fn shared_arrays(&self) -> Vec<SharedArray> {
        self.kernel.form().shared.for_launch(self.dynamic_shared)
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
