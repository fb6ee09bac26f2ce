//! Reads and writes the rows of a region's inputs and outputs.

use iced_x86::Code::*;
use iced_x86::Register::{EAX, K0, XMM0, YMM0, ZMM0};

use super::indexes::Indexed;
use super::{Body, Held, Side, Variant};
use crate::emulator::exec::pattern::PatternId;
use crate::emulator::exec::regions::plan::Argument;
use crate::emulator::exec::regions::x86::Operand::{Byte, Memory, Merging, New, Part, Read};
use crate::emulator::exec::regions::x86::{Address, Strip, Value};
use crate::emulator::ptx::Width;
use crate::emulator::simd::{Mask, Tier};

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
        let (words, tier) = (self.pointer(pointer), self.to.tier);
        let (index, scale, bytes) = match width {
            Width::Predicate => (side.warp, size_of::<Mask>() as u32, tier.lanes() / 8),
            Width::Narrow => (side.start, 1, tier.bytes()),
            Width::Wide => (side.start, 2, 2 * tier.bytes()),
        };
        Address::at(words)
            .indexed(index, scale)
            .plus(side.number * bytes as i32)
    }

    /// The active lanes of a side's first or second vector. None if all may be taken for active.
    pub(super) fn lanes(&mut self, side: Side, part: (Width, usize)) -> Option<Value> {
        (self.variant == Variant::Masked).then(|| {
            let masks = self.in_row(self.place_of(Argument::Lanes), Width::Predicate, side);
            self.mask_at(masks, part)
        })
    }

    /// The lanes of a side's first or second vector whose bits are set.
    pub(super) fn mask_at(&mut self, bits: Address, (width, part): (Width, usize)) -> Value {
        match self.to.tier {
            Tier::Avx2 => self.spread(bits, width, part),
            Tier::Avx512 => self.load_mask(bits, part),
        }
    }

    /// Loading a mask for each use is quicker than keeping it, since there are only seven registers.
    fn load_mask(&mut self, bits: Address, part: usize) -> Value {
        let code = [VEX_Kmovw_kr_km16, VEX_Kmovb_kr_km8][part];
        self.to
            .load(code, &[New(K0), Memory(bits.plus(part as i32))])
    }

    /// For AVX2: all ones in the lanes of a vector whose bits are set in a byte.
    fn spread(&mut self, byte: Address, width: Width, part: usize) -> Value {
        let words = if width == Width::Wide { 2 } else { 1 };
        let bits = (0..8).flat_map(|word| (1_u32 << ((8 * part + word) / words)).to_le_bytes());
        let bits = Memory(self.to.constant(&Vec::from_iter(bits)));
        let all = self
            .to
            .load(VEX_Vpbroadcastb_ymm_xmmm8, &[New(YMM0), Memory(byte)]);
        let own = self
            .to
            .pure(VEX_Vpand_ymm_ymm_ymmm256, &[New(YMM0), Read(all), bits]);
        self.to
            .pure(VEX_Vpcmpeqd_ymm_ymm_ymmm256, &[New(YMM0), Read(own), bits])
    }

    /// Stores so many bytes of each word side by side, in the lanes that `mask` gives for each vector.
    pub(super) fn store_words(
        &mut self,
        (value, size): (Strip, u32),
        to: Address,
        mask: impl Fn(&mut Self, usize) -> Option<Value>,
    ) {
        let code = match size {
            1 => EVEX_Vpmovdb_xmmm128_k1z_zmm,
            2 => EVEX_Vpmovdw_ymmm256_k1z_zmm,
            4 => EVEX_Vmovdqu32_zmmm512_k1z_zmm,
            _ => EVEX_Vmovdqu64_zmmm512_k1z_zmm,
        };
        for (part, &vector) in value.parts().iter().enumerate() {
            let (to, vector) = (Memory(self.part_of(to, part)), Read(vector));
            match (mask(self, part), self.to.tier) {
                (Some(it), Tier::Avx2) => self
                    .to
                    .effect(VEX_Vpmaskmovd_m256_ymm_ymm, &[to, Read(it), vector]),
                (None, _) => self.to.effect(code, &[to, vector]),
                (Some(it), Tier::Avx512) => self.to.effect(code, &[to, vector, Merging(it)]),
            }
        }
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
                Width::Predicate => return self.mask_at(words, (input.width, 0)),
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
        let lanes = |body: &mut Self, part| {
            is_protected.then(|| body.lanes(side, (value.width(), part)))?
        };
        if self.to.tier == Tier::Avx2 {
            return self.blend_into(row, value, lanes);
        }
        let Strip::Predicate(mut truth) = value else {
            return self.store_words((value, 4 * value.parts().len() as u32), row, lanes);
        };
        if let Some(lanes) = lanes(self, 0) {
            let old = self.load_mask(row, 0);
            let mut combine = |code, a, b| self.to.pure(code, &[New(K0), Read(a), Read(b)]);
            let kept = combine(VEX_Kandnw_kr_kr_kr, lanes, old);
            let new = combine(VEX_Kandw_kr_kr_kr, lanes, truth);
            truth = combine(VEX_Korw_kr_kr_kr, kept, new);
        }
        self.to
            .effect(VEX_Kmovw_m16_kr, &[Memory(row), Read(truth)]);
    }

    /// For AVX2, whose masked stores can be slow.
    fn blend_into(
        &mut self,
        row: Address,
        value: Strip,
        lanes: impl Fn(&mut Self, usize) -> Option<Value>,
    ) {
        for (part, &new) in value.parts().iter().enumerate() {
            let place = Memory(self.part_of(row, part));
            let vector = lanes(self, part).map_or(new, |lanes| {
                let old = match value {
                    Strip::Predicate(_) => self.spread(row, Width::Predicate, 0),
                    _ => self.to.load(VEX_Vmovups_ymm_ymmm256, &[New(YMM0), place]),
                };
                self.to.pure(
                    VEX_Vblendvps_ymm_ymm_ymmm256_ymm,
                    &[New(YMM0), Read(old), Read(new), Read(lanes)],
                )
            });
            if let Strip::Predicate(_) = value {
                let bits = self
                    .to
                    .pure(VEX_Vmovmskps_r32_ymm, &[New(EAX), Read(vector)]);
                let bits = self
                    .to
                    .pure(VEX_Vmovd_xmm_rm32, &[New(XMM0), Part(bits, EAX)]);
                self.to.effect(
                    VEX_Vpextrb_r32m8_xmm_imm8,
                    &[place, Part(bits, XMM0), Byte(0)],
                );
            } else {
                self.to
                    .effect(VEX_Vmovups_ymmm256_ymm, &[place, Read(vector)]);
            }
        }
    }
}
