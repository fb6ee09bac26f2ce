//! What a worker remembers of the lists of shared accesses that it has judged.

use std::collections::HashMap;
use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::Arc;

use foldhash::fast::FixedState;

use super::bytes::{WORD, words_of};
use super::evidence::Deed;
use crate::emulator::exec::{Lanes, SHARED_ALIGNMENT};

/// What a worker may spend on verdicts.
const VERDICT_BYTES: usize = 4 << 20;

#[inline(always)]
fn mix(key: u64, more: u64) -> u64 {
    let product = u128::from(key ^ more) * 0x9e37_79b9_7f4a_7c15;
    (product as u64 ^ (product >> 64) as u64).wrapping_add(key.rotate_left(23))
        ^ 0x243f_6a88_85a3_08d3
}

pub fn mix_lanes(key: u64, lanes: &Lanes) -> u64 {
    let pairs = lanes.masks()[..=(lanes.warps().ilog2() | 1) as usize]
        .as_chunks::<2>()
        .0;
    pairs.iter().fold(key, |key, &[low, high]| {
        mix(key, u64::from(high) << 32 | u64::from(low))
    })
}

/// A bit for each byte that has been written, or that is in no array.
#[derive(Clone, Default)]
pub struct Written {
    pub words: Arc<[u64]>,
    pub digest: u64,
    pub is_whole: bool,
}

impl Written {
    pub fn new(words: &[u64]) -> Self {
        Self {
            words: words.into(),
            digest: FixedState::default().hash_one(words),
            is_whole: words.iter().all(|&it| it == u64::MAX),
        }
    }
}

/// The lists that a worker has judged, by their keys.
pub struct Verdicts {
    pub bytes: usize,
    /// Each state that a block has been seen in. It starts in the first.
    pub states: Vec<Written>,
    numbers: HashMap<u64, usize, FixedState>,
    /// The state that each leads to.
    pub judged: HashMap<u64, usize, FixedState>,
    /// Whether a list is free of races even with its stores widened.
    pub widened: HashMap<u64, bool, FixedState>,
}

impl Verdicts {
    /// For a gang of so many blocks, each with these bytes, of which `arrays` start unwritten.
    pub fn new(bytes: usize, arrays: &[Range<u64>], blocks: usize) -> Self {
        let mut words = vec![u64::MAX; bytes.next_multiple_of(SHARED_ALIGNMENT) / WORD as usize];
        (arrays.iter().cloned().flat_map(words_of))
            .for_each(|(word, mask)| words[word as usize] &= !mask);
        let words = words.repeat(blocks);
        Self {
            bytes: words.len() * WORD as usize,
            states: vec![Written::new(&words)],
            numbers: HashMap::default(),
            judged: HashMap::default(),
            widened: HashMap::default(),
        }
    }

    pub fn has_room(&self) -> bool {
        let states = self.states.len() * (self.bytes / 8 + 64);
        states + 32 * (self.judged.len() + self.widened.len()) < VERDICT_BYTES
    }

    pub fn number(&mut self, written: &Written) -> Option<usize> {
        if !self.numbers.contains_key(&written.digest) && self.has_room() {
            self.numbers.insert(written.digest, self.states.len());
            self.states.push(written.clone());
        }
        self.numbers.get(&written.digest).copied()
    }
}

/// They stand for the accesses and meetings since the last barrier, and the state before them.
#[derive(Default)]
pub struct Keys {
    /// As if each store that some of a load's threads made had been made by all of them.
    pub wide: u64,
    /// Which threads did make such stores. Zero if there were none.
    pub narrowing: u64,
}

impl Keys {
    #[inline(always)]
    pub fn add(&mut self, event: u64) {
        self.wide = mix(self.wide, event);
    }

    #[inline(always)]
    pub fn exact(&self) -> u64 {
        self.wide ^ self.narrowing
    }
}

#[inline(always)]
pub fn summary(deed: &Deed, shape: usize, base: u64) -> u64 {
    u64::from(deed.site) << 44 ^ (shape as u64) << 22 ^ base & 0x3f_ffff
}
