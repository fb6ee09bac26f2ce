//! What a launch asks of each part of a GPU.

use serde::{Deserialize, Serialize};

/// A load that the L2 cache serves, while others are under way.
pub const MISS_CYCLES: f64 = 310.;

/// Counts are for the whole launch, and instructions are those of warps.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Work {
    pub blocks: u64,
    pub warps_per_block: u32,
    /// How many blocks fit on a multiprocessor.
    pub resident_blocks: u32,
    /// The busiest block's instructions, over the mean.
    pub heaviest_block: f64,
    /// The longest block's chain of dependences, over the mean.
    pub longest_block: f64,
    pub instructions: Pipes,
    /// Of the mean block.
    pub chain: Chain,
    /// Passes through the L1 cache for global and local memory.
    pub l1_wavefronts: f64,
    pub shared_wavefronts: f64,
    /// Those of them that conflicts added.
    pub conflict_wavefronts: f64,
    /// The different addresses that warps ask of constant memory, past one a request.
    pub constant_replays: f64,
    pub l2_reads: Transfers,
    pub l2_writes: Transfers,
    /// Sectors that are written only in part.
    pub partial_writes: f64,
    pub atomics: Atomics,
    /// The bytes of global memory that are read, and that are written.
    pub read_bytes: f64,
    pub written_bytes: f64,
    /// Those that are either.
    pub footprint: f64,
    /// Whether it reads an allocation that it also writes.
    pub reads_own_writes: bool,
    /// Sectors that leave a multiprocessor for addresses that data chose.
    pub scattered_sectors: f64,
    /// Arithmetic of threads on `float` and on `double`. A multiply-add counts twice.
    pub float_operations: f64,
    pub double_operations: f64,
}

/// Machine instructions, in all and by the unit that runs them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Pipes {
    pub issued: f64,
    pub float: f64,
    pub integer: f64,
    pub double: f64,
    pub special: f64,
    /// Not instructions but multiply-adds of halves, or as many as would take as long.
    pub tensor: f64,
    pub shuffles: f64,
    pub barriers: f64,
}

/// What a warp waits for, one thing after another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Chain {
    pub arithmetic_cycles: f64,
    pub shared_loads: f64,
    pub l1_hits: f64,
    pub l1_misses: f64,
    pub barriers: f64,
    pub branches: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Transfers {
    pub lines: f64,
    pub sectors: f64,
}

/// Lanes that want one address take a turn each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Atomics {
    /// In global memory, summed over the sectors of each request.
    pub turns: f64,
    /// Those at the busiest 512 bytes, which one slice of the L2 cache serves.
    pub hottest_slice: f64,
    /// Those on floating point at the busiest sector, where each waits for the last one's sum.
    pub hottest_sum: f64,
    /// Passes through shared memory.
    pub shared_turns: f64,
    /// Types that shared memory has no atomic for go round a compare-and-swap loop.
    pub looped_turns: f64,
    /// Those turns, each times the warps of its block that wanted the same address at that point.
    pub looped_rivalry: f64,
}

impl Pipes {
    pub fn add(&mut self, other: &Self, times: f64) {
        self.issued += other.issued * times;
        self.float += other.float * times;
        self.integer += other.integer * times;
        self.double += other.double * times;
        self.special += other.special * times;
        self.tensor += other.tensor * times;
        self.shuffles += other.shuffles * times;
        self.barriers += other.barriers * times;
    }
}

impl Chain {
    pub fn add(&mut self, other: &Self, times: f64) {
        self.arithmetic_cycles += other.arithmetic_cycles * times;
        self.shared_loads += other.shared_loads * times;
        self.l1_hits += other.l1_hits * times;
        self.l1_misses += other.l1_misses * times;
        self.barriers += other.barriers * times;
        self.branches += other.branches * times;
    }

    /// For a small block, if every miss finds its data in the L2 cache.
    pub fn cycles(&self) -> f64 {
        self.cycles_with(MISS_CYCLES, 3.)
    }

    pub fn cycles_with(&self, miss: f64, warps: f64) -> f64 {
        self.arithmetic_cycles
            + 23. * self.shared_loads
            + 34. * self.l1_hits
            + miss * self.l1_misses
            + (14. + 2. * warps) * self.barriers
            + 16. * self.branches
    }
}
