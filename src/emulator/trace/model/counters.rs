//! What is counted over a whole launch.

use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

use crate::emulator::findings::SourceLine;

/// The counters that Nsight Compute also has. Atomics are in none of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counters {
    pub global_load_requests: u64,
    pub global_load_sectors: u64,
    pub global_store_requests: u64,
    pub global_store_sectors: u64,
    pub shared_load_requests: u64,
    pub shared_load_wavefronts: u64,
    pub shared_store_requests: u64,
    pub shared_store_wavefronts: u64,
    /// The 128-byte lines that each request touched, summed.
    pub global_load_lines: u64,
    pub global_store_lines: u64,
}

/// Requests of one kind. A transaction is a sector of global memory or a wavefront of shared.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Traffic {
    pub requests: u64,
    pub transactions: u64,
    /// The transactions that the same bytes would take if they lay side by side.
    pub ideal: u64,
    /// In global memory, the 128-byte lines that each request touched.
    pub cache_lines: u64,
    /// In global memory, the bytes asked for. Those that several lanes of a request share count once.
    pub bytes: u64,
    /// The transactions of the most wasteful request, and its ideal.
    pub worst: u32,
    pub worst_ideal: u32,
    /// The block in which that request was made.
    pub worst_block: u64,
}

/// One line of the source, over the whole launch.
///
/// A line is several instructions. `executions`, `active_lanes` and `divergent` count a write of
/// it or, failing that, a divergent load, or else the instruction that diverged or ran most. Each
/// copy that unrolling made of the line counts too.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Line {
    /// None for code that the compiler gave no line.
    pub at: Option<SourceLine>,
    /// How many times a warp ran it.
    pub executions: u64,
    /// Summed over those executions.
    pub active_lanes: u64,
    /// The executions in which some of the warp's threads took no part.
    pub divergent: u64,
    /// The PTX instructions that warps ran for it.
    pub instructions: u64,
    pub global_loads: Traffic,
    pub global_stores: Traffic,
    pub global_atomics: Traffic,
    pub shared_loads: Traffic,
    pub shared_stores: Traffic,
    pub shared_atomics: Traffic,
}

impl Counters {
    pub fn of<'a>(lines: impl IntoIterator<Item = &'a Line>) -> Self {
        let mut sum = Self::default();
        for line in lines {
            sum.global_load_requests += line.global_loads.requests;
            sum.global_load_sectors += line.global_loads.transactions;
            sum.global_store_requests += line.global_stores.requests;
            sum.global_store_sectors += line.global_stores.transactions;
            sum.global_load_lines += line.global_loads.cache_lines;
            sum.global_store_lines += line.global_stores.cache_lines;
            sum.shared_load_requests += line.shared_loads.requests;
            sum.shared_load_wavefronts += line.shared_loads.transactions;
            sum.shared_store_requests += line.shared_stores.requests;
            sum.shared_store_wavefronts += line.shared_stores.transactions;
        }
        sum
    }
}

impl Line {
    pub fn counters(&self) -> Counters {
        Counters::of([self])
    }
}

impl Traffic {
    #[inline(always)]
    pub fn of_request(transactions: u32, ideal: u32) -> Self {
        Self {
            requests: 1,
            transactions: transactions.into(),
            ideal: ideal.into(),
            worst: transactions,
            worst_ideal: ideal,
            ..Self::default()
        }
    }

    /// Adds requests whose worst was made in this block.
    #[inline(always)]
    pub fn add_in_block(&mut self, other: &Self, block: u64) {
        // Of equals the lowest block wins, so that the answer does not depend on the workers.
        let rank = |it: &Self, block: u64| (it.worst - it.worst_ideal, it.worst, !block);
        if rank(other, block) > rank(self, self.worst_block) {
            (self.worst, self.worst_ideal) = (other.worst, other.worst_ideal);
            self.worst_block = block;
        }
        self.requests += other.requests;
        self.transactions += other.transactions;
        self.ideal += other.ideal;
        self.cache_lines += other.cache_lines;
        self.bytes += other.bytes;
    }
}

impl AddAssign for Traffic {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        self.add_in_block(&other, other.worst_block);
    }
}
