//! How the lanes of an access with a pattern lie in memory, which decides the code for it.

use super::piece::Pieces;
use crate::emulator::exec::code::Transfer;
use crate::emulator::exec::grain::runs_of;
use crate::emulator::exec::pattern::Pattern;
use crate::emulator::ir::AccessKind;
use crate::emulator::simd::{HALF, LANES, Tier};

pub enum Form {
    /// Each half loads from one address.
    Same,
    /// Each half has one word after another.
    Adjacent,
    /// Each half is the first one moved along, and lies anywhere in a few pieces for each strip.
    Pieces(Vec<Pieces>),
    /// Each half has a few runs of adjacent elements, as where a block's width does not divide it.
    Runs(Vec<Run>),
    /// Any other, where lanes are moved one by one.
    Apart,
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
    pub fn of(op: &Transfer, pattern: &Pattern, threads: usize, tier: Tier) -> Option<Self> {
        let (grain, is_load) = (pattern.grain(), op.access.kind == AccessKind::Load);
        let (has_words, is_single) = (op.element_bytes >= 4, op.access.elements == 1);
        if has_words && is_load && grain.same == u64::MAX {
            return Some(Self::Same);
        }
        if has_words && is_single && grain.adjacent[op.size.ilog2() as usize] == u64::MAX {
            return Some(Self::Adjacent);
        }
        let (offsets, size) = (pattern.offsets(), op.size as i32);
        let steps = [size, 0]
            .into_iter()
            .take(1 + usize::from(has_words && is_load));
        let runs = || {
            steps
                .filter(|_| is_single && (has_words || tier == Tier::Avx512))
                .find_map(|step| runs(offsets, threads, step))
        };
        // With AVX-512 the interpreter picks lanes that are near each other more quickly.
        let is_near = grain.near[usize::from(has_words)] == u64::MAX && tier == Tier::Avx512;
        Self::in_pieces((op.access.kind, op.size), pattern, threads, tier)
            .or_else(|| runs().map(Self::Runs))
            .or((!is_near).then_some(Self::Apart))
    }

    pub fn in_pieces(
        (kind, size): (AccessKind, u32),
        pattern: &Pattern,
        threads: usize,
        tier: Tier,
    ) -> Option<Self> {
        // Lanes past the last thread have its address, and a piece could store only one lane's value.
        let is_whole = kind == AccessKind::Load || threads.is_multiple_of(LANES);
        is_whole
            .then(|| Pieces::of(pattern, kind, size, tier))?
            .map(Self::Pieces)
    }

    /// Whether a store of this form can leave idle lanes out.
    pub fn can_mask(&self, tier: Tier) -> bool {
        match self {
            Self::Pieces(_) => tier == Tier::Avx512,
            Self::Apart => false,
            Self::Same | Self::Adjacent | Self::Runs(_) => true,
        }
    }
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
