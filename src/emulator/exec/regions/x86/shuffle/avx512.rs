//! Shuffles with AVX-512, which picks from two vectors at once.

use iced_x86::Code::*;
use iced_x86::Register::ZMM0;

use super::{Pick, sources_of};
use crate::emulator::exec::regions::x86::Operand::{Changed, Merging, New, Read, Zeroing};
use crate::emulator::exec::regions::x86::{Assembly, VECTOR, Value};

pub fn shuffle(
    to: &mut Assembly,
    sources: &[Value],
    picks: &[Option<Pick>],
    moves_words: bool,
) -> Value {
    let (unit, [of_one, of_two, merge]) = match moves_words {
        true => (
            4,
            [
                EVEX_Vpermd_zmm_k1z_zmm_zmmm512b32,
                EVEX_Vpermt2d_zmm_k1z_zmm_zmmm512b32,
                EVEX_Vmovdqu32_zmm_k1z_zmmm512,
            ],
        ),
        false => (
            1,
            [
                EVEX_Vpermb_zmm_k1z_zmm_zmmm512,
                EVEX_Vpermt2b_zmm_k1z_zmm_zmmm512,
                EVEX_Vmovdqu8_zmm_k1z_zmmm512,
            ],
        ),
    };
    let mut result = None;
    for pair in sources_of(picks).chunks(2) {
        let (mut indexes, mut filled) = ([0; VECTOR], 0);
        for (place, pick) in picks.iter().step_by(unit).enumerate() {
            if let Some(pick) = pick
                && let Some(which) = pair.iter().position(|&it| it == pick.source)
            {
                indexes[place * unit] = ((which * VECTOR + pick.byte) / unit) as u8;
                filled |= 1 << place;
            }
        }
        let indexes = Read(to.vector(&indexes));
        let (code, mut operands) = match *pair {
            [a, b] => (
                of_two,
                vec![Changed(sources[a], ZMM0), indexes, Read(sources[b])],
            ),
            _ => (of_one, vec![New(ZMM0), indexes, Read(sources[pair[0]])]),
        };
        if result.is_none() && picks.contains(&None) {
            operands.push(Zeroing(to.mask(filled)));
        }
        let picked = to.pure(code, &operands);
        result = Some(result.map_or(picked, |earlier| {
            let filled = Merging(to.mask(filled));
            to.pure(merge, &[Changed(earlier, ZMM0), Read(picked), filled])
        }));
    }
    result.unwrap_or_else(|| to.zeros())
}
