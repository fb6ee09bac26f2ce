//! Values that cannot change while a function runs. Each gets a register, filled on entry.

use super::shared::RESERVED_SHARED_BYTES;
use super::{MULTIPROCESSORS, THREADS_PER_MULTIPROCESSOR};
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
    Warp,
    Multiprocessor,
    DynamicShared,
    TotalShared,
    /// Half of the address of a cooperative grid's barrier, from this bit up.
    GridWorkspace(u32),
}

impl Invariant {
    /// For one that is wide.
    pub fn may_be_address(self) -> bool {
        matches!(
            self,
            Self::Argument { .. } | Self::Constant(0x1_0000_0000..0x1_0000_0000_0000)
        )
    }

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
            "%warpid" => Self::Warp,
            "%nwarpid" => Self::Constant(u64::from(THREADS_PER_MULTIPROCESSOR) / 32),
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

    pub fn varies_by_thread(self) -> bool {
        matches!(self, Self::Thread(_) | Self::Lane | Self::Warp)
    }
}
