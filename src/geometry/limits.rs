//! What each architecture allows of a launch.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Axis, Dim3, Shape, WARP_SIZE};

const KIB: u32 = 1024;
/// A warp's registers are handed out in multiples of this.
const REGISTER_UNIT: u32 = 256;
/// The hardware checks a block's registers as if its warps filled this many schedulers evenly.
const SCHEDULERS: u32 = 4;

/// Compute capability, threads an SM, blocks an SM, KiB of shared memory an SM.
const ARCHITECTURES: [(u32, u32, u32, u32); 22] = [
    (50, 2048, 32, 64),
    (52, 2048, 32, 96),
    (53, 2048, 32, 64),
    (60, 2048, 32, 64),
    (61, 2048, 32, 96),
    (62, 2048, 32, 64),
    (70, 2048, 32, 96),
    (72, 2048, 32, 96),
    (75, 1024, 16, 64),
    (80, 2048, 32, 164),
    (86, 1536, 16, 100),
    (87, 1536, 16, 164),
    (88, 1536, 16, 100),
    (89, 1536, 24, 100),
    (90, 2048, 32, 228),
    (100, 2048, 32, 228),
    (101, 1536, 24, 228),
    (103, 2048, 32, 228),
    (107, 1024, 16, 228),
    (110, 1536, 24, 228),
    (120, 1536, 24, 100),
    (121, 1536, 24, 100),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Capability {
    pub major: u32,
    pub minor: u32,
}

impl Capability {
    /// From the number in a name such as `sm_86`.
    pub const fn from_sm(sm: u32) -> Self {
        Self {
            major: sm / 10,
            minor: sm % 10,
        }
    }

    pub const fn sm(self) -> u32 {
        self.major * 10 + self.minor
    }
}

/// From `sm_90`, `compute_90`, `90` or `9.0`. The letter in `sm_90a` adds instructions, and changes no limit.
impl std::str::FromStr for Capability {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim().to_lowercase();
        let number = (["sm_", "sm", "compute_"].iter()).find_map(|it| text.strip_prefix(it));
        let number = number.unwrap_or(&text);
        let digits = number.strip_suffix(['a', 'f']).unwrap_or(number);
        let sm = digits
            .replacen('.', "", 1)
            .parse()
            .ok()
            .filter(|sm| *sm >= 10);
        (sm.map(Self::from_sm)).ok_or_else(|| "write it like sm_90".to_owned())
    }
}

impl fmt::Display for Capability {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "sm_{}", self.sm())
    }
}

/// What a compiled kernel needs, as ptxas reports it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Resources {
    pub registers: u32,
    pub static_shared: u32,
    pub barriers: u32,
    /// The kernel's `cudaFuncAttributeMaxDynamicSharedMemorySize`, where the program set it.
    pub dynamic_shared_opt_in: Option<u32>,
}

/// Shared memory is in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Limits {
    pub capability: Capability,
    pub threads_per_block: u32,
    pub block: Dim3,
    pub grid: Dim3,
    pub threads_per_sm: u32,
    pub blocks_per_sm: u32,
    pub registers_per_sm: u32,
    pub registers_per_block: u32,
    pub shared_per_block: u32,
    pub shared_per_block_opt_in: u32,
    pub shared_per_sm: u32,
    pub shared_reserved_per_block: u32,
}

/// The limit that a launch breaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Violation {
    #[error("gridDim.{0} is 0, and a launch needs at least 1 block")]
    EmptyGrid(Axis),
    #[error("blockDim.{0} is 0, and a block needs at least 1 thread")]
    EmptyBlock(Axis),
    #[error("{threads} threads a block is over the limit of {limit}")]
    Threads { threads: u64, limit: u32 },
    #[error("blockDim.{axis} = {size} is over the limit of {limit}")]
    Block { axis: Axis, size: u32, limit: u32 },
    #[error("gridDim.{axis} = {size} is over the limit of {limit}")]
    Grid { axis: Axis, size: u32, limit: u32 },
    #[error("{bytes} bytes of shared memory a block is over the limit of {limit}")]
    SharedMemory { bytes: u64, limit: u32 },
    #[error("{threads} threads a block is over the limit of {limit} at {registers} registers each")]
    Registers {
        threads: u64,
        limit: u32,
        registers: u32,
    },
}

impl Default for Limits {
    /// An H100's.
    fn default() -> Self {
        Self::of(Capability::from_sm(90)).expect("sm_90 is in the table")
    }
}

impl Limits {
    pub fn of(capability: Capability) -> Option<Self> {
        Self::all().find(|limits| limits.capability == capability)
    }

    /// Every known architecture, oldest first.
    pub fn all() -> impl Iterator<Item = Self> {
        ARCHITECTURES.into_iter().map(Self::from_row)
    }

    fn from_row((sm, threads_per_sm, blocks_per_sm, shared_kib): (u32, u32, u32, u32)) -> Self {
        let shared_per_sm = shared_kib * KIB;
        let shared_per_block = 48 * KIB;
        let reserved = if sm >= 80 { KIB } else { 0 };
        Self {
            capability: Capability::from_sm(sm),
            threads_per_block: 1024,
            block: Dim3::new(1024, 1024, 64),
            grid: Dim3::new(i32::MAX as u32, 65_535, 65_535),
            threads_per_sm,
            blocks_per_sm,
            registers_per_sm: 64 * KIB,
            registers_per_block: if matches!(sm, 53 | 62) { 32 } else { 64 } * KIB,
            shared_per_block,
            shared_per_block_opt_in: match sm {
                ..70 => shared_per_block,
                _ => shared_per_sm - reserved,
            },
            shared_per_sm,
            shared_reserved_per_block: reserved,
        }
    }

    pub fn check_shape(&self, Shape { grid, block }: Shape) -> Result<(), Violation> {
        let (threads, limit) = (block.count(), self.threads_per_block);
        if threads > limit.into() {
            return Err(Violation::Threads { threads, limit });
        }
        for axis in Axis::ALL {
            match (block[axis], self.block[axis]) {
                (0, _) => return Err(Violation::EmptyBlock(axis)),
                (size, limit) if size > limit => {
                    return Err(Violation::Block { axis, size, limit });
                }
                _ => {}
            }
            match (grid[axis], self.grid[axis]) {
                (0, _) => return Err(Violation::EmptyGrid(axis)),
                (size, limit) if size > limit => return Err(Violation::Grid { axis, size, limit }),
                _ => {}
            }
        }
        Ok(())
    }

    pub fn check_launch(
        &self,
        shape: Shape,
        kernel: &Resources,
        dynamic_shared: u64,
    ) -> Result<(), Violation> {
        self.check_shape(shape)?;
        let bytes = dynamic_shared.saturating_add(kernel.static_shared.into());
        let limit = self.max_block_shared(kernel);
        if bytes > limit.into() {
            return Err(Violation::SharedMemory { bytes, limit });
        }
        let threads = shape.block.count();
        let limit = self.max_block_threads(kernel.registers);
        if threads > limit.into() {
            return Err(Violation::Registers {
                threads,
                limit,
                registers: kernel.registers,
            });
        }
        Ok(())
    }

    /// The largest block that a kernel with this many registers a thread can be launched with.
    pub fn max_block_threads(&self, registers: u32) -> u32 {
        let warps = self.registers_per_block / registers_per_warp(registers).max(1);
        (warps / SCHEDULERS * SCHEDULERS * WARP_SIZE).min(self.threads_per_block)
    }

    /// The most shared memory, static and dynamic together, that a block of this kernel may have.
    pub fn max_block_shared(&self, kernel: &Resources) -> u32 {
        match kernel.dynamic_shared_opt_in {
            Some(dynamic) => dynamic
                .saturating_add(kernel.static_shared)
                .min(self.shared_per_block_opt_in),
            None => self.shared_per_block,
        }
    }
}

pub(super) fn registers_per_warp(registers: u32) -> u32 {
    let units = registers.saturating_mul(WARP_SIZE).div_ceil(REGISTER_UNIT);
    units.saturating_mul(REGISTER_UNIT)
}
