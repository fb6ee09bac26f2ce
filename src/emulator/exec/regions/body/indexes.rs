//! Follows an address back to the narrow index that it is made from.
//!
//! A scattered access can then be checked and made with narrow words, and the steps that make its wide
//! address are dropped as unused.

use iced_x86::Code::*;
use iced_x86::Register::{EAX, K0, XMM0, ZMM0};

use super::Body;
use crate::emulator::exec::code::Compute;
use crate::emulator::exec::regions::x86::Operand::{Byte, New, Part, Read};
use crate::emulator::exec::regions::x86::{Strip, Value};
use crate::emulator::ir::Law;
use crate::emulator::simd::Tier;

/// An index times its scale, and the rest of an address, may each be this far from the window.
const REACH: u32 = 1 << 30;

/// `index * scale + base`, if neither factor has its top bit set. All but the index are uniform.
#[derive(Clone, Copy)]
pub(super) struct Indexed {
    index: Value,
    /// None is 1.
    scale: Option<Value>,
    /// None is 0.
    base: Option<Value>,
}

impl Body<'_> {
    /// What an op's result is, by its law. `known` is the same for each input.
    pub(super) fn follow_index(
        &mut self,
        op: &Compute,
        inputs: &[Strip],
        known: &[Option<Indexed>],
    ) -> Option<Indexed> {
        let uniform = |place: usize| {
            let value = inputs.get(place)?.parts()[0];
            self.uniforms.contains(&value).then_some(value)
        };
        // For a function that treats its first two inputs alike.
        let (varied, other) = if uniform(0).is_some() { (1, 0) } else { (0, 1) };
        match (op.function.law, inputs[0]) {
            (Law::Extend(_), Strip::Narrow(index)) => Some(Indexed {
                index,
                scale: None,
                base: None,
            }),
            (Law::Multiply(Some(_)), _) => Some(Indexed {
                index: inputs[varied].parts()[0],
                scale: Some(uniform(other)?),
                base: if inputs.len() == 3 {
                    Some(uniform(2)?)
                } else {
                    None
                },
            }),
            (Law::ShiftLeft, Strip::Wide(_)) => {
                let plain = known[0].filter(|it| it.scale.is_none() && it.base.is_none())?;
                let (by, [top, one]) = (uniform(1)?, [31, 1].map(|it| self.word(it)));
                let by = self.combine(EVEX_Vpminud_zmm_k1z_zmm_zmmm512b32, by, top);
                let scale = Some(self.combine(EVEX_Vpsllvd_zmm_k1z_zmm_zmmm512b32, one, by));
                Some(Indexed { scale, ..plain })
            }
            (Law::Add, Strip::Wide(_)) => {
                let (indexed, more) = (known[varied]?, uniform(other)?);
                let sum = |it| self.combine(EVEX_Vpaddq_zmm_k1z_zmm_zmmm512b64, it, more);
                let base = Some(indexed.base.map_or(more, sum));
                Some(Indexed { base, ..indexed })
            }
            _ => None,
        }
    }

    /// The addresses' distances from a wide origin, and the lanes for which narrow words may be wrong.
    pub(super) fn indexed_offsets(
        &mut self,
        indexed: Indexed,
        origin: Value,
        lanes: Option<Value>,
    ) -> (Value, Value) {
        let scale = indexed.scale.unwrap_or_else(|| self.word(1));
        let base = indexed.base.unwrap_or_else(|| self.to.zeros());
        let start = self.combine(EVEX_Vpsubq_zmm_k1z_zmm_zmmm512b64, base, origin);
        // The limit on an index is 0 unless the base is within reach, and the scale is too.
        let (is_near, zeros) = (self.is_within_reach(start), self.leading_zeros(scale));
        let [one, spare] = [1, u32::BITS - REACH.ilog2()].map(|it| self.word(it));
        let bits = self.combine(EVEX_Vpsubd_zmm_k1z_zmm_zmmm512b32, zeros, spare);
        let limit = self.combine(EVEX_Vpsllvd_zmm_k1z_zmm_zmmm512b32, one, bits);
        let limit = self.combine(EVEX_Vpandd_zmm_k1z_zmm_zmmm512b32, limit, is_near);
        let is_unsure = self.reaches(indexed.index, limit, lanes);
        let start = self
            .to
            .pure(EVEX_Vmovsldup_zmm_k1z_zmmm512, &[New(ZMM0), Read(start)]);
        let scaled = self.combine(EVEX_Vpmulld_zmm_k1z_zmm_zmmm512b32, indexed.index, scale);
        (
            self.combine(EVEX_Vpaddd_zmm_k1z_zmm_zmmm512b32, scaled, start),
            is_unsure,
        )
    }

    /// All ones if a uniform wide value is within reach of 0, and else zeros.
    fn is_within_reach(&mut self, start: Value) -> Value {
        const LESS: u8 = 1;
        let reach = u64::from(REACH)
            .to_le_bytes()
            .repeat(self.to.tier.lanes() / 2);
        if self.to.tier == Tier::Avx2 {
            let (reach, zeros) = (self.to.vector(&reach), self.to.zeros());
            let moved = self.combine(VEX_Vpaddq_ymm_ymm_ymmm256, start, reach);
            let operands = [New(ZMM0), Read(moved), Byte(REACH.ilog2() as u8 + 1)];
            let excess = self.to.pure(VEX_Vpsrlq_ymm_ymm_imm8, &operands);
            return self.combine(VEX_Vpcmpeqq_ymm_ymm_ymmm256, excess, zeros);
        }
        let distance = self
            .to
            .pure(EVEX_Vpabsq_zmm_k1z_zmmm512b64, &[New(ZMM0), Read(start)]);
        let operands = [
            New(K0),
            Read(distance),
            Read(self.to.vector(&reach)),
            Byte(LESS),
        ];
        let is_near = self
            .to
            .pure(EVEX_Vpcmpuq_kr_k1_zmm_zmmm512b64_imm8, &operands);
        self.to
            .pure(EVEX_Vpmovm2q_zmm_kr, &[New(ZMM0), Read(is_near)])
    }

    /// For a uniform value.
    fn leading_zeros(&mut self, words: Value) -> Value {
        let to = &mut self.to;
        if to.tier == Tier::Avx512 {
            return to.pure(EVEX_Vplzcntd_zmm_k1z_zmmm512b32, &[New(ZMM0), Read(words)]);
        }
        let word = to.pure(VEX_Vmovd_rm32_xmm, &[New(EAX), Part(words, XMM0)]);
        let count = to.pure(Lzcnt_r32_rm32, &[New(EAX), Part(word, EAX)]);
        let count = to.pure(VEX_Vmovd_xmm_rm32, &[New(XMM0), Part(count, EAX)]);
        to.pure(VEX_Vpbroadcastd_ymm_xmmm32, &[New(ZMM0), Part(count, XMM0)])
    }
}
