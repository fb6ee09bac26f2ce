//! Moves each lane of a strip by itself. On many processors the instructions for that are slower.

use iced_x86::Code::*;
use iced_x86::Register::{EAX, RAX, XMM0, ZMM0};

use super::Operand::{Byte, Changed, Memory, Merging, New, Part, Read};
use super::{Address, Assembly, VECTOR, Value, XMM_BYTES};
use crate::emulator::simd::{HALF, Tier};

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

/// Where each lane of a strip stores.
pub struct Places {
    /// None if the list has addresses, and not offsets from this.
    host: Option<Address>,
    list: Words,
}

impl Places {
    pub fn of_all(host: Address, offsets: Address) -> Self {
        Self {
            host: Some(host),
            list: Words::at(offsets),
        }
    }

    /// The lanes outside the masks, which are for a wide value, store to spare bytes instead. That is
    /// quicker than a branch for each.
    pub fn of_some(
        to: &mut Assembly,
        (host, offsets): (Address, Address),
        masks: [Value; 2],
    ) -> Self {
        let (spare, list) = (to.room(XMM_BYTES), to.room(2 * to.tier.bytes()));
        let [host, spare] = [host, spare].map(|place| {
            let address = to.pure(Lea_r64_m, &[New(RAX), Memory(place)]);
            let address = to.pure(VEX_Vmovq_xmm_rm64, &[New(XMM0), Read(address)]);
            to.pure(
                EVEX_Vpbroadcastq_zmm_k1z_xmmm64,
                &[New(ZMM0), Part(address, XMM0)],
            )
        });
        for (part, mask) in (0..).zip(masks) {
            let start = part * to.tier.bytes() as i32;
            let own = [New(ZMM0), Memory(offsets.plus(start / 2))];
            let own = to.load(EVEX_Vpmovsxdq_zmm_k1z_ymmm256, &own);
            let own = to.pure(
                EVEX_Vpaddq_zmm_k1z_zmm_zmmm512b64,
                &[New(ZMM0), Read(own), Read(host)],
            );
            let (blend, mask) = to.tier.pick(
                (VEX_Vblendvpd_ymm_ymm_ymmm256_ymm, Read(mask)),
                (EVEX_Vpblendmq_zmm_k1z_zmm_zmmm512b64, Merging(mask)),
            );
            let all = to.pure(blend, &[New(ZMM0), Read(spare), Read(own), mask]);
            to.effect(
                EVEX_Vmovaps_zmmm512_k1z_zmm,
                &[Memory(list.plus(start)), Read(all)],
            );
        }
        Self {
            host: None,
            list: Words::at(list),
        }
    }

    fn next(&mut self, to: &mut Assembly) -> Address {
        if let Some(host) = self.host {
            return host.indexed(self.list.next(to), 1);
        }
        let entry = self.list.next;
        self.list.next = entry.plus(size_of::<u64>() as i32);
        Address::at(to.load(Mov_r64_rm64, &[New(RAX), Memory(entry)]))
    }
}

/// Loads a power of two of bytes from `host` plus each of some offsets. Returns them side by side.
pub fn gather(to: &mut Assembly, host: Address, offsets: Address, bytes: u32) -> Vec<Value> {
    let (mut offsets, each) = (Words::at(offsets), XMM_BYTES as u32 / bytes);
    let (lanes, joins) = (to.tier.lanes() as u32, to.tier.bytes() / XMM_BYTES);
    let loaded = Vec::from_iter((0..lanes.div_ceil(each)).map(|_| {
        (0..each.min(lanes) as u8).fold(to.zeros(), |earlier, place| {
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
    let joined = |loaded: &[Value]| {
        (1..)
            .zip(&loaded[1..])
            .fold(loaded[0], |earlier, (place, &next)| {
                let operands = [New(ZMM0), Read(earlier), Part(next, XMM0), Byte(place)];
                to.pure(EVEX_Vinserti32x4_zmm_k1z_zmm_xmmm128_imm8, &operands)
            })
    };
    loaded.chunks(joins).map(joined).collect()
}

/// Stores `size` bytes of each lane's share of the vectors at its place, the lowest lane
/// first. With AVX-512 that must be all of its share.
pub fn scatter(to: &mut Assembly, mut places: Places, packed: &[Value], size: u32) {
    if to.tier == Tier::Avx2 {
        for &part in packed {
            let operands = [New(XMM0), Read(part), Byte(1)];
            for bits in [part, to.pure(VEX_Vextracti128_xmmm128_ymm_imm8, &operands)] {
                for start in (0..XMM_BYTES as u32).step_by(4 * packed.len()) {
                    let place = places.next(to);
                    store_part(to, place, bits, (start, size));
                }
            }
        }
        return;
    }
    let lanes = HALF / packed.len();
    for &part in packed {
        let list = to.listed(part);
        let mut words = Words::at(list);
        for lane in 0..lanes as i32 {
            let place = Memory(places.next(to));
            match VECTOR / lanes {
                XMM_BYTES => {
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

/// Stores a power of two of a vector's first bytes, with AVX2.
pub fn store_first(to: &mut Assembly, place: Address, vector: Value, size: u32) {
    match size as usize {
        ..=XMM_BYTES => store_part(to, place, vector, (0, size)),
        _ => to.effect(VEX_Vmovdqu_ymmm256_ymm, &[Memory(place), Read(vector)]),
    }
}

/// For bytes among a vector's first 16, that start at a multiple of their number.
fn store_part(to: &mut Assembly, place: Address, vector: Value, (start, size): (u32, u32)) {
    let operands = [
        Memory(place),
        Part(vector, XMM0),
        Byte((start / size) as u8),
    ];
    match (size, start) {
        (1, _) => to.effect(VEX_Vpextrb_r32m8_xmm_imm8, &operands),
        (2, _) => to.effect(VEX_Vpextrw_r32m16_xmm_imm8, &operands),
        (4, 0) => to.effect(VEX_Vmovd_rm32_xmm, &operands[..2]),
        (4, _) => to.effect(VEX_Vpextrd_rm32_xmm_imm8, &operands),
        (8, 0) => to.effect(VEX_Vmovq_xmmm64_xmm, &operands[..2]),
        (8, _) => to.effect(VEX_Vmovhps_m64_xmm, &operands[..2]),
        _ => to.effect(VEX_Vmovdqu_xmmm128_xmm, &operands[..2]),
    }
}
