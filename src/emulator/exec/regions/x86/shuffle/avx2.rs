//! Shuffles with AVX2. It moves a vector's words anywhere, but its bytes only within each 128 bits.

use std::collections::VecDeque;

use iced_x86::Code::*;
use iced_x86::Register::YMM0;

use super::{Pick, sources_of};
use crate::emulator::exec::regions::x86::Operand::{Byte, Memory, New, Read};
use crate::emulator::exec::regions::x86::{Assembly, Value, XMM_BYTES};

const WORDS: usize = 8;
/// How many words 128 bits have.
const NEAR: usize = XMM_BYTES / 4;

/// For each word of a vector, the word of another that it takes. With None, any will do.
type Places = [Option<usize>; WORDS];

pub fn shuffle(
    to: &mut Assembly,
    sources: &[Value],
    picks: &[Option<Pick>],
    moves_words: bool,
) -> Value {
    let (used, zeros) = (sources_of(picks), to.zeros());
    if !moves_words {
        let each = used
            .iter()
            .flat_map(|&it| pick_bytes(to, (it, sources[it]), picks));
        let all = Vec::from_iter(each).into_iter();
        let or = |a, b| to.pure(VEX_Vpor_ymm_ymm_ymmm256, &[New(YMM0), Read(a), Read(b)]);
        return all.reduce(or).unwrap_or(zeros);
    }
    let group = |&source: &usize| {
        let own = |word: usize| picks[4 * word].filter(|it| it.source == source);
        let places = std::array::from_fn(|word| own(word).map(|it| it.byte / 4));
        Group {
            vector: sources[source],
            places,
        }
    };
    let (mut rest, mut groups) = (VecDeque::from_iter(used.iter().map(group)), Vec::new());
    while let Some(group) = rest.pop_front() {
        let mut others = rest.iter().enumerate();
        match others.find_map(|(index, it)| Some((index, group.joined(to, it)?))) {
            Some((index, both)) => {
                rest.remove(index);
                rest.push_back(both);
            }
            None => groups.push(group),
        }
    }
    let first = picks.contains(&None).then_some(zeros);
    let result = groups.iter().fold(first, |earlier, group| {
        let (moved, filled) = (permute(to, group.vector, group.places), group.filled());
        Some(earlier.map_or(moved, |it| blend(to, it, moved, filled)))
    });
    result.unwrap_or(zeros)
}

/// Words that one permutation puts in their places. Joining sources first is cheaper than one for each.
struct Group {
    vector: Value,
    places: Places,
}

impl Group {
    /// A bit for each word of the vector that is needed.
    fn taken(&self) -> u8 {
        self.places
            .iter()
            .flatten()
            .fold(0, |all, it| all | 1 << it)
    }

    /// A bit for each word of the result that it gives.
    fn filled(&self) -> u8 {
        (self.places.iter().rev()).fold(0, |all, it| all << 1 | u8::from(it.is_some()))
    }

    /// None unless one instruction can put the words of both in one vector.
    fn joined(&self, to: &mut Assembly, other: &Self) -> Option<Self> {
        if self.taken() & other.taken() == 0 {
            return Some(Self {
                vector: blend(to, self.vector, other.vector, other.taken()),
                places: std::array::from_fn(|it| self.places[it].or(other.places[it])),
            });
        }
        let ([a, b], [c, d]) = (self.pair()?, other.pair()?);
        let choice = Byte((a | b << 2 | c << 4 | d << 6) as u8);
        let operands = [New(YMM0), Read(self.vector), Read(other.vector), choice];
        let moved = |word: usize, first| word / NEAR * NEAR + usize::from(word % NEAR != first);
        Some(Self {
            vector: to.pure(VEX_Vshufps_ymm_ymm_ymmm256_imm8, &operands),
            places: std::array::from_fn(|it| {
                let others = other.places[it].map(|word| 2 + moved(word, c));
                self.places[it].map(|word| moved(word, a)).or(others)
            }),
        })
    }

    /// The places within 128 bits that its words have, if those are no more than two.
    fn pair(&self) -> Option<[usize; 2]> {
        let places = self.taken() & 0xf | self.taken() >> NEAR;
        (places.count_ones() <= 2)
            .then(|| [places.trailing_zeros(), places.ilog2()].map(|it| it as usize))
    }
}

fn blend(to: &mut Assembly, kept: Value, new: Value, words: u8) -> Value {
    let operands = [New(YMM0), Read(kept), Read(new), Byte(words)];
    to.pure(VEX_Vpblendd_ymm_ymm_ymmm256_imm8, &operands)
}

fn permute(to: &mut Assembly, vector: Value, places: Places) -> Value {
    let places = Vec::from_iter((0..WORDS).map(|it| places[it].unwrap_or(it)));
    let stays_within = |words| (0..WORDS).all(|it| places[it] / words == it / words);
    if stays_within(1) {
        return vector;
    }
    let bytes = Vec::from_iter(places.iter().flat_map(|&it| (it as u32).to_le_bytes()));
    if stays_within(NEAR) {
        let operands = [New(YMM0), Read(vector), Memory(to.constant(&bytes))];
        return to.pure(VEX_Vpermilps_ymm_ymm_ymmm256, &operands);
    }
    let operands = [New(YMM0), Read(to.vector(&bytes)), Read(vector)];
    to.pure(VEX_Vpermps_ymm_ymm_ymmm256, &operands)
}

/// Vectors that between them have the bytes that come from one source, and else zeros.
fn pick_bytes(
    to: &mut Assembly,
    (source, vector): (usize, Value),
    picks: &[Option<Pick>],
) -> Vec<Value> {
    const ZERO: u8 = 0x80;
    let mut rounds: Vec<(Places, [u8; 4 * WORDS])> = Vec::new();
    for (byte, pick) in picks.iter().enumerate() {
        let Some(pick) = pick.filter(|it| it.source == source) else {
            continue;
        };
        // A word keeps its place within 128 bits, so there are at most two rounds.
        let (word, place) = (
            pick.byte / 4,
            byte / XMM_BYTES * NEAR + pick.byte / 4 % NEAR,
        );
        let fits = |(places, _): &(Places, _)| places[place].is_none_or(|it| it == word);
        let round = rounds.iter().position(fits).unwrap_or(rounds.len());
        if round == rounds.len() {
            rounds.push(([None; WORDS], [ZERO; 4 * WORDS]));
        }
        (rounds[round].0[place], rounds[round].1[byte]) =
            (Some(word), (pick.byte % XMM_BYTES) as u8);
    }
    let pick = |(places, bytes): (Places, [u8; 4 * WORDS])| {
        let operands = [
            New(YMM0),
            Read(permute(to, vector, places)),
            Memory(to.constant(&bytes)),
        ];
        to.pure(VEX_Vpshufb_ymm_ymm_ymmm256, &operands)
    };
    rounds.into_iter().map(pick).collect()
}
