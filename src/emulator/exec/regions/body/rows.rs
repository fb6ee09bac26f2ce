//! Reads and writes the rows of a region's inputs and outputs.

use iced_x86::Code::*;
use iced_x86::Register::ZMM0;

use super::indexes::Indexed;
use super::masks::Set;
use super::{Body, Held, Side};
use crate::emulator::exec::pattern::PatternId;
use crate::emulator::exec::regions::piece::Others;
use crate::emulator::exec::regions::plan::Argument;
use crate::emulator::exec::regions::x86::Operand::{Memory, New, Read};
use crate::emulator::exec::regions::x86::{Address, Strip, Value};
use crate::emulator::ptx::Width;
use crate::emulator::simd::Mask;

impl Body<'_> {
    pub(super) fn broadcast_of(&self, width: Width) -> iced_x86::Code {
        match width {
            Width::Wide => EVEX_Vpbroadcastq_zmm_k1z_xmmm64,
            _ => EVEX_Vpbroadcastd_zmm_k1z_xmmm32,
        }
    }

    /// Where a value's first or second vector is.
    pub(super) fn part_of(&self, start: Address, part: usize) -> Address {
        start.plus((part * self.to.tier.bytes()) as i32)
    }

    /// A word in every lane.
    pub(super) fn broadcast(&mut self, place: Address, width: Width) -> Value {
        self.to
            .pure(self.broadcast_of(width), &[New(ZMM0), Memory(place)])
    }

    /// Where a side starts in the row that a pointer in the frame leads to.
    pub(super) fn in_row(&mut self, pointer: Address, width: Width, side: Side) -> Address {
        let (index, scale, bytes) = match width {
            Width::Predicate => (side.warp, size_of::<Mask>() as u32, side.lane / 8),
            Width::Narrow => (side.start, 1, 4 * side.lane),
            Width::Wide => (side.start, 2, 8 * side.lane),
        };
        Address::at(self.pointer(pointer))
            .indexed(index, scale)
            .plus(bytes as i32)
    }

    pub(super) fn read(
        &mut self,
        register: u32,
        side: Side,
        held: &mut Held,
    ) -> Option<(Strip, Option<Indexed>)> {
        if let Some(&value) = held.registers.get(&register) {
            return Some(value);
        }
        let mut inputs = self.plan.inputs.iter().enumerate();
        let (index, input) = inputs.find(|(_, it)| it.register == register)?;
        let base = self.broadcast(self.place_of(Argument::InputBase(index)), input.width);
        let pointer = self.place_of(Argument::InputWords(index));
        let words = self.in_row(pointer, input.width, side);
        let value = Strip::of(input.width, |part| {
            let words = self.part_of(words, part);
            let add = match input.width {
                _ if input.wants == Some(PatternId::UNIFORM) => return base,
                Width::Predicate => return self.predicate_at(words),
                _ if !input.has_base => {
                    return self
                        .to
                        .load(EVEX_Vmovdqu32_zmm_k1z_zmmm512, &[New(ZMM0), Memory(words)]);
                }
                Width::Narrow => EVEX_Vpaddd_zmm_k1z_zmm_zmmm512b32,
                Width::Wide => EVEX_Vpaddq_zmm_k1z_zmm_zmmm512b64,
            };
            self.to.load(add, &[New(ZMM0), Read(base), Memory(words)])
        });
        if input.wants == Some(PatternId::UNIFORM) && !self.uniforms.contains(&base) {
            self.uniforms.push(base);
        }
        held.registers.insert(register, (value, None));
        Some((value, None))
    }

    pub(super) fn write(&mut self, output: usize, value: Strip, side: Side) {
        let pointer = self.place_of(Argument::OutputWords(output));
        let row = self.in_row(pointer, value.width(), side);
        let is_protected = self.plan.outputs[output].is_protected;
        let lanes = self.active(side).filter(|_| is_protected);
        if let Strip::Predicate(truth) = value {
            return self.store_predicate(truth, row, lanes);
        }
        let size = 4 * value.parts().len() as u32;
        self.store_words(
            (value, size),
            (row, Others::Rewritten),
            lanes.map(Set::Bits).as_slice(),
        );
    }
}
