//! The rules that a warp must keep at an instruction of the tensor cores.

use super::Block;
use crate::emulator::exec::{FaultKind, TensorMisuse};
use crate::emulator::ir::{Instruction, Tile};
use crate::emulator::simd::{LANES, Mask, lanes_of};

impl Block {
    pub(super) fn require_whole_warps(&mut self, tile: Option<Tile>, instruction: &Instruction) {
        for (warp, present) in { self.path.lanes }.by_warp() {
            let misuse = match present {
                Mask::MAX => tile.and_then(|it| self.tile_misuse(it, instruction, warp * LANES)),
                _ => Some(TensorMisuse::Lanes(present.count_ones())),
            };
            let Some(misuse) = misuse else { continue };
            for lane in lanes_of(present) {
                self.trap(warp * LANES + lane, |_| FaultKind::Tensor(misuse));
            }
        }
    }

    /// `first` is the warp's first thread.
    fn tile_misuse(
        &self,
        tile: Tile,
        instruction: &Instruction,
        first: usize,
    ) -> Option<TensorMisuse> {
        let agreed = |input: usize| {
            let slot = self.registers.of(instruction.inputs[input]);
            let value = slot.get(first);
            let mut others = 1..if slot.is_uniform() { 1 } else { LANES };
            others
                .find(|lane| slot.get(first + lane) != value)
                .map_or(Ok(value), Err)
        };
        let (address, stride) = match (agreed(0), agreed(1)) {
            (Err(lane), _) => return Some(TensorMisuse::Pointer(lane)),
            (_, Err(lane)) => return Some(TensorMisuse::Stride(lane)),
            (Ok(address), Ok(stride)) => (address.wrapping_add_signed(tile.offset), stride as u32),
        };
        let (alignment, multiple) = (tile.alignment, tile.alignment / tile.element_bytes);
        match address as u32 % alignment {
            _ if !stride.is_multiple_of(multiple) => {
                Some(TensorMisuse::Padding { stride, multiple })
            }
            0 => None,
            excess => Some(TensorMisuse::Start { excess, alignment }),
        }
    }
}
