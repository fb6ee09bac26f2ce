//! Makes a vector from the bytes of others.

use iced_x86::Code::*;
use iced_x86::Register::ZMM0;

use super::Operand::{Changed, Merging, New, Read, Zeroing};
use super::{Assembly, Half, VECTOR, Value};
use crate::emulator::ptx::Type;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Pick {
    pub source: usize,
    pub byte: usize,
}

impl Pick {
    /// A byte of the sources, laid end to end.
    pub fn at(byte: usize) -> Self {
        let (source, byte) = (byte / VECTOR, byte % VECTOR);
        Self { source, byte }
    }
}

/// An element of each lane, from vectors in which each lane has `stride` bytes.
pub fn unpack(
    to: &mut Assembly,
    packed: &[Value],
    (start, stride): (u32, u32),
    element: Type,
) -> Half {
    let (bytes, word) = (element.bytes() as usize, element.bytes().max(4) as usize);
    Half::of(element.width(), |part| {
        let pick = |byte: usize| {
            let (lane, byte) = ((part * VECTOR + byte) / word, byte % word);
            (byte < bytes).then(|| Pick::at(lane * stride as usize + start as usize + byte))
        };
        shuffle(to, packed, &std::array::from_fn(pick))
    })
}

/// Vectors in which each lane has its word of each of these, one after another.
pub fn pack(to: &mut Assembly, words: &[Half]) -> Vec<Value> {
    let sources = Vec::from_iter(words.iter().flat_map(Half::parts).copied());
    let (parts, size) = (words[0].parts().len(), 4 * words[0].parts().len());
    let pick = |byte: usize| {
        let (lane, word) = (byte / size / words.len(), byte / size % words.len());
        Some(Pick::at(word * parts * VECTOR + lane * size + byte % size))
    };
    let vector = |it| {
        shuffle(
            to,
            &sources,
            &std::array::from_fn(|byte| pick(it * VECTOR + byte)),
        )
    };
    (0..sources.len()).map(vector).collect()
}

/// `picks` says where each byte comes from. One with no pick is zero.
pub fn shuffle(to: &mut Assembly, sources: &[Value], picks: &[Option<Pick>; VECTOR]) -> Value {
    let follows = |first: Option<Pick>, (step, &pick): (usize, &Option<Pick>)| {
        pick == first.map(|it| Pick {
            byte: it.byte + step,
            ..it
        })
    };
    let is_run = |run: &[Option<Pick>]| {
        run[0].is_none_or(|it| it.byte % run.len() == 0)
            && run.iter().enumerate().all(|it| follows(run[0], it))
    };
    if let Some(first) = picks[0].filter(|_| is_run(picks)) {
        return sources[first.source];
    }
    let (unit, [of_one, of_two, merge]) = match picks.chunks(4).all(is_run) {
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
    let mut used: Vec<_> = picks.iter().flatten().map(|it| it.source).collect();
    used.sort_unstable();
    used.dedup();
    let mut result = None;
    for pair in used.chunks(2) {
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
