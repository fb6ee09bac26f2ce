//! Sets of a side's lanes, which memory has as bits. In a register they are a mask, or with AVX2 a vector
//! that is all ones in those lanes.

use iced_x86::Code::*;
use iced_x86::Register::{AL, EAX, K0, XMM0, YMM0};

use super::{Body, Side, Variant};
use crate::emulator::exec::regions::piece::Others;
use crate::emulator::exec::regions::plan::Argument;
use crate::emulator::exec::regions::x86::Operand::{
    Byte, Changed, Memory, Merging, New, Part, Read,
};
use crate::emulator::exec::regions::x86::{Address, Strip, Value, store_masked};
use crate::emulator::ptx::Width;
use crate::emulator::simd::Tier;

/// For each eight bits, a byte of all ones or none for each.
static SPREAD: [[i8; 8]; 256] = {
    let (mut all, mut bit) = ([[0; 8]; 256], 0);
    while bit < 8 * all.len() {
        all[bit / 8][bit % 8] = -(((bit / 8) >> (bit % 8) & 1) as i8);
        bit += 1;
    }
    all
};

#[derive(Clone, Copy)]
pub(super) enum Set {
    /// These stay as they are while the routine runs.
    Bits(Address),
    /// For a narrow vector.
    Held(Value),
}

impl Body<'_> {
    /// Where the bits of a side's active lanes are. None if all may be taken for active.
    pub(super) fn active(&mut self, side: Side) -> Option<Address> {
        (self.variant == Variant::Masked)
            .then(|| self.in_row(self.place_of(Argument::Lanes), Width::Predicate, side))
    }

    /// The lanes that run an op are in all of these.
    pub(super) fn sets(&mut self, side: Side) -> Vec<Set> {
        let active = self.active(side).map(Set::Bits);
        active
            .into_iter()
            .chain(side.guard.map(Set::Held))
            .collect()
    }

    /// Those lanes, for a narrow vector. None is all.
    pub(super) fn lanes(&mut self, side: Side) -> Option<Value> {
        let sets = self.sets(side);
        self.mask_of(&sets, (Width::Narrow, 0))
    }

    /// The lanes that are in all of some sets, for a value's first or second vector.
    pub(super) fn mask_of(&mut self, sets: &[Set], (width, part): (Width, usize)) -> Option<Value> {
        let masks = Vec::from_iter(sets.iter().map(|&set| {
            match (set, width, self.to.tier) {
                (Set::Bits(bits), ..) => self.mask_at(bits, (width, part)),
                (Set::Held(it), Width::Wide, Tier::Avx2) => {
                    let operands = [New(XMM0), Read(it), Byte(1)];
                    let half = [
                        it,
                        self.to.pure(VEX_Vextracti128_xmmm128_ymm_imm8, &operands),
                    ][part];
                    self.to
                        .pure(VEX_Vpmovsxdq_ymm_xmmm128, &[New(YMM0), Part(half, XMM0)])
                }
                (Set::Held(it), Width::Wide, Tier::Avx512) if part == 1 => self
                    .to
                    .pure(VEX_Kshiftrw_kr_kr_imm8, &[New(K0), Read(it), Byte(8)]),
                (Set::Held(it), ..) => it,
            }
        }));
        masks.into_iter().reduce(|a, b| self.both(a, b))
    }

    /// For a value's first or second vector, from bits that stay as they are while the routine runs.
    pub(super) fn mask_at(&mut self, bits: Address, (width, part): (Width, usize)) -> Value {
        if self.to.tier == Tier::Avx512 {
            return self.load_mask(bits, part);
        }
        let byte = self.to.pure(Movzx_r32_rm8, &[New(EAX), Memory(bits)]);
        self.spread(byte, (width, part))
    }

    pub(super) fn predicate_at(&mut self, bits: Address) -> Value {
        if self.to.tier == Tier::Avx512 {
            return self.load_mask(bits, 0);
        }
        let byte = self.to.load(Movzx_r32_rm8, &[New(EAX), Memory(bits)]);
        self.spread(byte, (Width::Narrow, 0))
    }

    /// Loading a mask for each use is quicker than keeping it, since there are only seven registers.
    fn load_mask(&mut self, bits: Address, part: usize) -> Value {
        let code = [VEX_Kmovw_kr_km16, VEX_Kmovb_kr_km8][part];
        self.to
            .load(code, &[New(K0), Memory(bits.plus(part as i32))])
    }

    fn spread(&mut self, byte: Value, (width, part): (Width, usize)) -> Value {
        let table = self
            .to
            .constant(&SPREAD.as_ptr().expose_provenance().to_le_bytes());
        let bytes = Address::at(self.pointer(table)).indexed(byte, 8);
        let code = match width {
            Width::Wide => VEX_Vpmovsxbq_ymm_xmmm32,
            _ => VEX_Vpmovsxbd_ymm_xmmm64,
        };
        self.to
            .pure(code, &[New(YMM0), Memory(bytes.plus(4 * part as i32))])
    }

    /// Stores so many bytes of each word side by side, in the lanes that are in all of some sets.
    pub(super) fn store_words(
        &mut self,
        (value, size): (Strip, u32),
        (to, others): (Address, Others),
        sets: &[Set],
    ) {
        let code = match size {
            1 => EVEX_Vpmovdb_xmmm128_k1z_zmm,
            2 => EVEX_Vpmovdw_ymmm256_k1z_zmm,
            4 => EVEX_Vmovdqu32_zmmm512_k1z_zmm,
            _ => EVEX_Vmovdqu64_zmmm512_k1z_zmm,
        };
        let tier = self.to.tier;
        for (part, &vector) in value.parts().iter().enumerate() {
            let (to, mask) = (
                self.part_of(to, part),
                self.mask_of(sets, (value.width(), part)),
            );
            match (mask, tier, others) {
                (None, ..) => self.to.effect(code, &[Memory(to), Read(vector)]),
                (Some(it), Tier::Avx512, _) => self
                    .to
                    .effect(code, &[Memory(to), Read(vector), Merging(it)]),
                (Some(it), Tier::Avx2, Others::Untouched) => {
                    store_masked(&mut self.to, to, vector, it)
                }
                (Some(it), Tier::Avx2, Others::Rewritten) => {
                    let old = self
                        .to
                        .load(VEX_Vmovdqu_ymm_ymmm256, &[New(YMM0), Memory(to)]);
                    let operands = [New(YMM0), Read(old), Read(vector), Read(it)];
                    let both = self.to.pure(VEX_Vblendvps_ymm_ymm_ymmm256_ymm, &operands);
                    self.to.effect(code, &[Memory(to), Read(both)]);
                }
            }
        }
    }

    /// Only the bits of a set's lanes change, if there is one.
    pub(super) fn store_predicate(
        &mut self,
        mut truth: Value,
        bits: Address,
        set: Option<Address>,
    ) {
        let to = &mut self.to;
        if to.tier == Tier::Avx2 {
            let mut new = to.pure(VEX_Vmovmskps_r32_ymm, &[New(EAX), Read(truth)]);
            let Some(set) = set else {
                return to.effect(Mov_rm8_r8, &[Memory(bits), Part(new, AL)]);
            };
            for (code, place) in [(Xor_r8_rm8, bits), (And_r8_rm8, set)] {
                new = to.load(code, &[Changed(new, AL), Memory(place)]);
            }
            return to.effect(Xor_rm8_r8, &[Memory(bits), Part(new, AL)]);
        }
        if let Some(set) = set {
            let (lanes, old) = (self.load_mask(set, 0), self.load_mask(bits, 0));
            let mut combine = |code, a, b| self.to.pure(code, &[New(K0), Read(a), Read(b)]);
            let kept = combine(VEX_Kandnw_kr_kr_kr, lanes, old);
            let new = combine(VEX_Kandw_kr_kr_kr, lanes, truth);
            truth = combine(VEX_Korw_kr_kr_kr, kept, new);
        }
        self.to
            .effect(VEX_Kmovw_m16_kr, &[Memory(bits), Read(truth)]);
    }
}
