//! How many blocks of a kernel fit on one multiprocessor (SM) at once.

use super::limits::registers_per_warp;
use super::{Limits, Resources, WARP_SIZE};

/// What an SM runs out of first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum Limiter {
    #[strum(to_string = "warps per SM")]
    Warps,
    #[strum(to_string = "blocks per SM")]
    Blocks,
    #[strum(to_string = "registers")]
    Registers,
    #[strum(to_string = "shared memory")]
    SharedMemory,
    #[strum(to_string = "barriers")]
    Barriers,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Occupancy {
    /// What `cudaOccupancyMaxActiveBlocksPerMultiprocessor` returns.
    pub blocks: u32,
    pub warps: u32,
    pub max_warps: u32,
    /// Of several that allow the same number of blocks, the first that [`Limiter`] lists.
    pub limiter: Limiter,
}

impl Occupancy {
    pub fn of(limits: &Limits, kernel: &Resources, threads: u32, dynamic_shared: u64) -> Self {
        let warps = threads.div_ceil(WARP_SIZE).max(1);
        let max_warps = limits.threads_per_sm / WARP_SIZE;
        let legal = (1..=limits.threads_per_block).contains(&threads);
        let by_warps = (Limiter::Warps, if legal { max_warps / warps } else { 0 });
        let others = [
            (Limiter::Blocks, Some(limits.blocks_per_sm)),
            (Limiter::Registers, by_registers(limits, kernel, warps)),
            (
                Limiter::SharedMemory,
                by_shared_memory(limits, kernel, dynamic_shared),
            ),
            (Limiter::Barriers, by_barriers(limits, kernel)),
        ];
        let (limiter, blocks) = others
            .into_iter()
            .fold(by_warps, |least, other| match other {
                (limiter, Some(blocks)) if blocks < least.1 => (limiter, blocks),
                _ => least,
            });
        Self {
            blocks,
            warps: blocks * warps,
            max_warps,
            limiter,
        }
    }

    pub fn percent(&self) -> u32 {
        (self.warps * 100 + self.max_warps / 2) / self.max_warps
    }
}

/// Each scheduler has its own share of the registers, and a warp cannot straddle two.
fn by_registers(limits: &Limits, kernel: &Resources, warps: u32) -> Option<u32> {
    if warps > limits.max_block_threads(kernel.registers) / WARP_SIZE {
        return Some(0);
    }
    let schedulers = if limits.capability.sm() == 60 { 2 } else { 4 };
    let share = limits.registers_per_sm / schedulers;
    let warps_each = share.checked_div(registers_per_warp(kernel.registers))?;
    Some(warps_each * schedulers / warps)
}

fn by_shared_memory(limits: &Limits, kernel: &Resources, dynamic: u64) -> Option<u32> {
    let bytes = dynamic.saturating_add(kernel.static_shared.into());
    // The runtime's call lets an opt-in raise the limit, but not lower it.
    let limit = limits.max_block_shared(kernel).max(limits.shared_per_block);
    if bytes > limit.into() {
        return Some(0);
    }
    let unit = if limits.capability.major < 8 {
        256
    } else {
        128
    };
    let allocated = (bytes as u32 + limits.shared_reserved_per_block).next_multiple_of(unit);
    limits.shared_per_sm.checked_div(allocated)
}

/// From Hopper on, the blocks of an SM draw their barriers from one pool.
fn by_barriers(limits: &Limits, kernel: &Resources) -> Option<u32> {
    let pool = match limits.capability.sm() {
        ..90 => return None,
        90 | 100 => 2 * limits.blocks_per_sm,
        _ => limits.blocks_per_sm,
    };
    pool.checked_div(kernel.barriers)
}
