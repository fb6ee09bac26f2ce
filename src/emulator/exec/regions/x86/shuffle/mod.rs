//! Makes a vector from the bytes of others.

mod avx2;
mod avx512;

use super::{Assembly, Strip, Value};
use crate::emulator::ptx::Type;
use crate::emulator::simd::Tier;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Pick {
    pub source: usize,
    pub byte: usize,
}

impl Pick {
    /// A byte of the sources, laid end to end.
    pub fn at(byte: usize, tier: Tier) -> Self {
        let (source, byte) = (byte / tier.bytes(), byte % tier.bytes());
        Self { source, byte }
    }
}

/// An element of each lane, from vectors in which each lane has `stride` bytes.
pub fn unpack(
    to: &mut Assembly,
    packed: &[Value],
    (start, stride): (u32, u32),
    element: Type,
) -> Strip {
    let (bytes, word) = (element.bytes() as usize, element.bytes().max(4) as usize);
    let tier = to.tier;
    Strip::of(element.width(), |part| {
        let pick = |byte: usize| {
            let (lane, byte) = ((part * tier.bytes() + byte) / word, byte % word);
            (byte < bytes).then(|| Pick::at(lane * stride as usize + start as usize + byte, tier))
        };
        shuffle(to, packed, &Vec::from_iter((0..tier.bytes()).map(pick)))
    })
}

/// Vectors in which each lane has its word of each of these, one after another.
pub fn pack(to: &mut Assembly, words: &[Strip]) -> Vec<Value> {
    let sources = Vec::from_iter(words.iter().flat_map(Strip::parts).copied());
    let (size, tier) = (4 * words[0].parts().len(), to.tier);
    let pick = |byte: usize| {
        let (lane, word) = (byte / size / words.len(), byte / size % words.len());
        Some(Pick::at(
            (word * tier.lanes() + lane) * size + byte % size,
            tier,
        ))
    };
    let picks = Vec::from_iter((0..sources.len() * tier.bytes()).map(pick));
    let vectors = picks.chunks(tier.bytes());
    vectors.map(|it| shuffle(to, &sources, it)).collect()
}

/// `picks` says where each byte of a vector comes from. One with no pick is zero.
pub fn shuffle(to: &mut Assembly, sources: &[Value], picks: &[Option<Pick>]) -> Value {
    match picks[0] {
        Some(first) if is_run(picks) => sources[first.source],
        _ => {
            let moves_words = picks.chunks(4).all(is_run);
            match to.tier {
                Tier::Avx2 => avx2::shuffle(to, sources, picks, moves_words),
                Tier::Avx512 => avx512::shuffle(to, sources, picks, moves_words),
            }
        }
    }
}

/// Whether they are all zeros, or bytes in order from a multiple of their number.
fn is_run(picks: &[Option<Pick>]) -> bool {
    let nth = |step| {
        picks[0].map(|it| Pick {
            byte: it.byte + step,
            ..it
        })
    };
    picks[0].is_none_or(|it| it.byte % picks.len() == 0)
        && picks.iter().enumerate().all(|(step, &it)| it == nth(step))
}

fn sources_of(picks: &[Option<Pick>]) -> Vec<usize> {
    let mut used: Vec<_> = picks.iter().flatten().map(|it| it.source).collect();
    used.sort_unstable();
    used.dedup();
    used
}
