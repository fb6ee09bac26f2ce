//! Tests words, to find the active lanes that a region must leave to the interpreter.
//!
//! Each test gives a mask, or with AVX2 a vector that is zero in the other lanes.

use iced_x86::Code::*;
use iced_x86::Register::{K0, ZMM0};

use super::Body;
use crate::emulator::exec::regions::x86::Operand::{self, Byte, Merging, New, Read};
use crate::emulator::exec::regions::x86::Value;
use crate::emulator::simd::Tier;

impl Body<'_> {
    pub(super) fn is_not_zero(&mut self, words: Value, lanes: Option<Value>) -> Value {
        match self.to.tier {
            Tier::Avx2 => lanes.map_or(words, |it| {
                self.combine(VEX_Vpand_ymm_ymm_ymmm256, words, it)
            }),
            Tier::Avx512 => self.test(EVEX_Vptestmd_kr_k1_zmm_zmmm512b32, &[Read(words); 2], lanes),
        }
    }

    pub(super) fn exceeds(&mut self, words: Value, last: Value, lanes: Option<Value>) -> Value {
        const GREATER: u8 = 6;
        if self.to.tier == Tier::Avx512 {
            let operands = [Read(words), Read(last), Byte(GREATER)];
            return self.test(EVEX_Vpcmpud_kr_k1_zmm_zmmm512b32_imm8, &operands, lanes);
        }
        let greater = self.combine(VEX_Vpmaxud_ymm_ymm_ymmm256, words, last);
        let excess = self.combine(VEX_Vpxor_ymm_ymm_ymmm256, greater, last);
        self.is_not_zero(excess, lanes)
    }

    pub(super) fn reaches(&mut self, words: Value, limit: Value, lanes: Option<Value>) -> Value {
        const AT_LEAST: u8 = 5;
        if self.to.tier == Tier::Avx512 {
            let operands = [Read(words), Read(limit), Byte(AT_LEAST)];
            return self.test(EVEX_Vpcmpud_kr_k1_zmm_zmmm512b32_imm8, &operands, lanes);
        }
        let greater = self.combine(VEX_Vpmaxud_ymm_ymm_ymmm256, words, limit);
        let is_own = self.combine(VEX_Vpcmpeqd_ymm_ymm_ymmm256, greater, words);
        self.is_not_zero(is_own, lanes)
    }

    /// Offsets in elements of a size. The bits of one that is misaligned come round to the top.
    pub(super) fn elements(&mut self, offsets: Value, size: u32) -> Value {
        let (bits, tier) = (size.ilog2() as u8, self.to.tier);
        let mut shift = |code, bits| self.to.pure(code, &[New(ZMM0), Read(offsets), Byte(bits)]);
        if tier == Tier::Avx512 {
            return shift(EVEX_Vprord_zmm_k1z_zmmm512b32_imm8, bits);
        }
        let (low, high) = (
            shift(VEX_Vpsrld_ymm_ymm_imm8, bits),
            shift(VEX_Vpslld_ymm_ymm_imm8, 32 - bits),
        );
        self.combine(VEX_Vpor_ymm_ymm_ymmm256, low, high)
    }

    fn test(&mut self, code: iced_x86::Code, operands: &[Operand], lanes: Option<Value>) -> Value {
        let operands = [&[New(K0)], operands, lanes.map(Merging).as_slice()].concat();
        self.to.pure(code, &operands)
    }
}
