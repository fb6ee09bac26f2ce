//! Moves each lane of a half by itself. On many processors the instructions for that are slower.

use iced_x86::Code::*;
use iced_x86::Register::{EAX, RAX, XMM0, ZMM0};

use super::Operand::{Byte, Changed, Memory, New, Part, Read};
use super::{Address, Assembly, VECTOR, Value};
use crate::emulator::simd::HALF;

/// The bytes of the register that lanes can be loaded into, and so the most that each can have.
pub const QUARTER: usize = 16;

/// Reads a list of words in order. Loads are what limits a gather, so it loads two at a time.
struct Words {
    next: Address,
    pair: Option<Value>,
}

impl Words {
    fn at(next: Address) -> Self {
        Self { next, pair: None }
    }

    fn next(&mut self, to: &mut Assembly) -> Value {
        if let Some(both) = self.pair.take() {
            return to.pure(Sar_rm64_imm8, &[Changed(both, RAX), Byte(32)]);
        }
        let both = to.load(Mov_r64_rm64, &[New(RAX), Memory(self.next)]);
        (self.next, self.pair) = (self.next.plus(8), Some(both));
        to.pure(Movsxd_r64_rm32, &[New(RAX), Part(both, EAX)])
    }
}

/// Loads a power of two of bytes from `host` plus each of some offsets. Returns them side by side.
pub fn gather(to: &mut Assembly, host: Address, offsets: Address, bytes: u32) -> Vec<Value> {
    let (mut offsets, each) = (Words::at(offsets), QUARTER as u32 / bytes);
    let quarters = Vec::from_iter((0..bytes).map(|_| {
        (0..each as u8).fold(to.zeros(), |earlier, place| {
            let from = Memory(host.indexed(offsets.next(to), 1));
            let (insert, place) = match (bytes, place) {
                (1, _) => (EVEX_Vpinsrb_xmm_xmm_r32m8_imm8, place),
                (2, _) => (EVEX_Vpinsrw_xmm_xmm_r32m16_imm8, place),
                (4, 0) => return to.load(EVEX_Vmovd_xmm_rm32, &[New(XMM0), from]),
                (4, _) => (EVEX_Vinsertps_xmm_xmm_xmmm32_imm8, place << 4),
                (8, 0) => return to.load(EVEX_Vmovq_xmm_rm64, &[New(XMM0), from]),
                (8, _) => (EVEX_Vpinsrq_xmm_xmm_rm64_imm8, place),
                _ => return to.load(EVEX_Vmovups_xmm_k1z_xmmm128, &[New(XMM0), from]),
            };
            to.load(insert, &[New(XMM0), Part(earlier, XMM0), from, Byte(place)])
        })
    }));
    let joined = |quarters: &[Value]| {
        (1..)
            .zip(&quarters[1..])
            .fold(quarters[0], |earlier, (place, &next)| {
                let operands = [New(ZMM0), Read(earlier), Part(next, XMM0), Byte(place)];
                to.pure(EVEX_Vinserti32x4_zmm_k1z_zmm_xmmm128_imm8, &operands)
            })
    };
    quarters.chunks(VECTOR / QUARTER).map(joined).collect()
}

/// Stores each lane's share of the vectors at `host` plus its offset, the lowest lane first.
pub fn scatter(to: &mut Assembly, host: Address, offsets: Address, packed: &[Value]) {
    let (mut offsets, lanes) = (Words::at(offsets), HALF / packed.len());
    for &part in packed {
        let list = to.listed(part);
        let mut words = Words::at(list);
        for lane in 0..lanes as i32 {
            let place = Memory(host.indexed(offsets.next(to), 1));
            match VECTOR / lanes {
                QUARTER => {
                    let quarter = to.load(
                        EVEX_Vmovups_xmm_k1z_xmmm128,
                        &[New(XMM0), Memory(list.plus(16 * lane))],
                    );
                    to.effect(EVEX_Vmovups_xmmm128_k1z_xmm, &[place, Part(quarter, XMM0)]);
                }
                8 => {
                    let word = to.load(Mov_r64_rm64, &[New(RAX), Memory(list.plus(8 * lane))]);
                    to.effect(Mov_rm64_r64, &[place, Read(word)]);
                }
                _ => {
                    let word = words.next(to);
                    to.effect(Mov_rm32_r32, &[place, Part(word, EAX)]);
                }
            }
        }
    }
}
