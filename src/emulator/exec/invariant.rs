//! Values that cannot change while a function runs. Each gets a register, filled on entry.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use super::context::{Context, Lanes};
use super::registers::{LANES, Slot};
use super::shared::RESERVED_SHARED_BYTES;
use super::{MULTIPROCESSORS, coordinates};
use crate::emulator::ptx::Type;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Invariant {
    Constant(u64),
    /// Bytes of the kernel's arguments.
    Argument {
        offset: u32,
        ty: Type,
    },
    /// The local address of a byte of the function's frame.
    Frame(u32),
    Thread(usize),
    BlockSize(usize),
    Block(usize),
    GridSize(usize),
    Lane,
    /// The lanes whose numbers compare with this one's in any of these ways.
    LaneMask(&'static [Ordering]),
    Warp,
    Multiprocessor,
    DynamicShared,
    TotalShared,
    /// Half of the address of a cooperative grid's barrier, from this bit up.
    GridWorkspace(u32),
}

impl Invariant {
    /// The special register of this name, if it is one that holds still.
    pub fn special(name: &str) -> Option<Self> {
        if let Some((vector, axis)) = name.split_once('.') {
            let axis = ["x", "y", "z"].iter().position(|known| *known == axis)?;
            return match vector {
                "%tid" => Some(Self::Thread(axis)),
                "%ntid" => Some(Self::BlockSize(axis)),
                "%ctaid" => Some(Self::Block(axis)),
                "%nctaid" => Some(Self::GridSize(axis)),
                _ => None,
            };
        }
        Some(match name {
            "%laneid" => Self::Lane,
            "%lanemask_lt" => Self::LaneMask(&[Less]),
            "%lanemask_le" => Self::LaneMask(&[Less, Equal]),
            "%lanemask_eq" => Self::LaneMask(&[Equal]),
            "%lanemask_ge" => Self::LaneMask(&[Equal, Greater]),
            "%lanemask_gt" => Self::LaneMask(&[Greater]),
            "%warpid" => Self::Warp,
            "%nwarpid" => Self::Constant(u64::from(super::THREADS_PER_MULTIPROCESSOR) / 32),
            "%smid" => Self::Multiprocessor,
            "%nsmid" => Self::Constant(MULTIPROCESSORS.into()),
            "%dynamic_smem_size" => Self::DynamicShared,
            "%total_smem_size" => Self::TotalShared,
            "%reserved_smem_offset_cap" => Self::Constant(RESERVED_SHARED_BYTES.into()),
            "%envreg1" => Self::GridWorkspace(32),
            "%envreg2" => Self::GridWorkspace(0),
            _ => return None,
        })
    }

    pub fn varies_by_block(self) -> bool {
        matches!(self, Self::Block(_) | Self::Multiprocessor)
    }

    pub fn fill(self, slot: Slot, lanes: &mut Lanes, context: &Context) {
        if matches!(self, Self::Thread(_) | Self::Lane | Self::LaneMask(_)) {
            for lane in 0..LANES {
                let value = self.value(lane, lanes, context);
                lanes.registers.set(slot, lane, value);
            }
        } else {
            let value = self.value(0, lanes, context);
            lanes.registers.fill(slot, value);
        }
    }

    fn value(self, lane: usize, lanes: &Lanes, context: &Context) -> u64 {
        let launch = context.grid.launch;
        match self {
            Self::Constant(value) => value,
            Self::Argument { offset, ty } => {
                let bytes = launch.params.iter().skip(offset as usize);
                let bytes = bytes.take(ty.bytes() as usize).rev();
                ty.extend(bytes.fold(0, |value, &byte| value << 8 | u64::from(byte)))
            }
            Self::Frame(offset) => lanes.frame.start.wrapping_add(offset).into(),
            Self::Thread(axis) => coordinates(lanes.thread(lane), launch.block)[axis].into(),
            Self::BlockSize(axis) => launch.block[axis].into(),
            Self::Block(axis) => context.block_coordinates[axis].into(),
            Self::GridSize(axis) => launch.grid[axis].into(),
            Self::Lane => lane as u64,
            Self::LaneMask(ways) => {
                let lanes = |way: &Ordering| match way {
                    Less => (1 << lane) - 1,
                    Equal => 1 << lane,
                    Greater => u32::MAX << lane << 1,
                };
                ways.iter().map(lanes).sum::<u32>().into()
            }
            Self::Warp => lanes.warp.into(),
            Self::Multiprocessor => context.block % u64::from(MULTIPROCESSORS),
            Self::DynamicShared => launch.dynamic_shared.into(),
            Self::TotalShared => {
                u64::from(context.grid.code.shared.static_bytes() + launch.dynamic_shared)
            }
            Self::GridWorkspace(shift) => context.grid.workspace >> shift & 0xffff_ffff,
        }
    }
}
