//! How the lanes of an access with a pattern lie in memory, which decides the code for it.

use super::x86::VECTOR;
use crate::emulator::exec::code::Transfer;
use crate::emulator::exec::grain::runs_of;
use crate::emulator::exec::pattern::Pattern;
use crate::emulator::ir::AccessKind;
use crate::emulator::simd::{HALF, LANES};

/// With more pieces than this in a half, its lanes are moved one by one.
const MOST_PIECES: usize = 4;

pub enum Form {
    /// Each half loads from one address.
    Same,
    /// Each half has one word after another.
    Adjacent,
    /// Each half is the first one moved along, and lies anywhere in a few pieces.
    Pieces(Vec<Piece>),
    /// Each half has a few runs of adjacent elements, as where a block's width does not divide it.
    Runs(Vec<Run>),
    /// Any other, where lanes are moved one by one.
    Apart,
}

/// Bytes that one vector can hold.
pub struct Piece {
    /// From the bytes of the half's first lane.
    pub start: i32,
    /// A bit for each that some lane has.
    pub used: u64,
    /// How many from its start on are known to be in bounds.
    pub room: i32,
}

/// The first run of every half, or the second, and so on.
pub struct Run {
    /// By half, the offset that lane 0 would have.
    pub origins: Vec<i32>,
    pub lanes: Vec<u16>,
    /// Whether its lanes load one word, as where a half has threads of two blocks.
    pub is_one_element: bool,
}

impl Form {
    pub fn of(op: &Transfer, pattern: &Pattern, threads: usize) -> Option<Self> {
        let (grain, is_load) = (pattern.grain(), op.access.kind == AccessKind::Load);
        let (has_words, is_single) = (op.element_bytes >= 4, op.access.elements == 1);
        if has_words && is_load && grain.same == u64::MAX {
            return Some(Self::Same);
        }
        if has_words && is_single && grain.adjacent[op.size.ilog2() as usize] == u64::MAX {
            return Some(Self::Adjacent);
        }
        let (offsets, size) = (pattern.offsets(), op.size as i32);
        // Lanes past the last thread have its address, and a piece could store only one lane's value.
        let is_whole = is_load || threads.is_multiple_of(LANES);
        let pieces =
            (grain.is_periodic && is_whole).then(|| pieces(offsets[..HALF].to_vec(), size));
        let steps = [size, 0]
            .into_iter()
            .take(1 + usize::from(has_words && is_load));
        let runs = || {
            steps
                .filter(|_| is_single)
                .find_map(|step| runs(offsets, threads, step))
        };
        // The interpreter picks lanes that are near each other more quickly.
        let is_near = grain.near[usize::from(has_words)] == u64::MAX;
        (pieces
            .filter(|it| it.len() <= MOST_PIECES)
            .map(Self::Pieces))
        .or_else(|| runs().map(Self::Runs))
        .or((!is_near).then_some(Self::Apart))
    }
}

/// For the offsets of all that a half moves.
pub fn pieces(mut offsets: Vec<i32>, size: i32) -> Vec<Piece> {
    offsets.sort_unstable();
    let (mut pieces, end, bytes) = (
        Vec::<Piece>::new(),
        offsets[offsets.len() - 1] + size,
        (1 << size) - 1,
    );
    for start in offsets {
        match pieces.last_mut() {
            Some(it) if start - it.start < VECTOR as i32 => it.used |= bytes << (start - it.start),
            _ => pieces.push(Piece {
                start,
                used: bytes,
                room: end - start,
            }),
        }
    }
    pieces
}

/// Lanes past the last thread are in none.
fn runs(offsets: &[i32], threads: usize, step: i32) -> Option<Vec<Run>> {
    let firsts = Vec::from_iter(offsets.iter().step_by(HALF).copied());
    let mut runs = Vec::new();
    for (half, offsets) in offsets[..threads].chunks(HALF).enumerate() {
        let found = runs_of(offsets, step)?;
        for (number, run) in found.iter().take_while(|it| it.lanes != 0).enumerate() {
            if number == runs.len() {
                runs.push(Run {
                    origins: firsts.clone(),
                    lanes: vec![0; firsts.len()],
                    is_one_element: step == 0,
                });
            }
            (runs[number].origins[half], runs[number].lanes[half]) = (run.origin, run.lanes);
        }
    }
    Some(runs)
}

impl Piece {
    /// The index of the smallest of a quarter, a half and a whole vector that holds it.
    pub fn class(&self) -> usize {
        (self.used.ilog2() as usize / 16).min(2)
    }

    pub fn bytes(&self) -> i32 {
        16 << self.class()
    }
}
