//! How the lanes of an access with a pattern lie in memory, which decides the code for it.

use super::piece::Pieces;
use crate::emulator::exec::code::Transfer;
use crate::emulator::exec::grain::runs_of;
use crate::emulator::exec::pattern::Pattern;
use crate::emulator::ir::AccessKind;
use crate::emulator::simd::{LANES, Tier};

pub enum Form {
    /// Each strip loads from one address.
    Same,
    /// Each strip has one word after another.
    Adjacent,
    /// The strips repeat, and each lies anywhere in a few pieces.
    Pieces(Vec<Pieces>),
    /// Each strip has a few runs of adjacent elements, as where a block's width does not divide it.
    Runs(Vec<Run>),
    /// Any other, where lanes are moved one by one.
    Apart,
}

/// The first run of every strip, or the second, and so on.
pub struct Run {
    /// By strip, the offset that its first lane would have, and a bit for each of its lanes in the run.
    pub origins: Vec<i32>,
    pub lanes: Vec<i32>,
    /// Whether its lanes load one word, as where a strip has threads of two blocks.
    pub is_one_element: bool,
}

impl Form {
    pub fn of(op: &Transfer, pattern: &Pattern, threads: usize, tier: Tier) -> Option<Self> {
        let (grain, is_load) = (pattern.grain(), op.access.kind == AccessKind::Load);
        let (has_words, is_single) = (op.element_bytes >= 4, op.access.elements == 1);
        let (offsets, size) = (pattern.offsets(), op.size as i32);
        let go_by = |step| {
            let mut strips = offsets.chunks(tier.lanes());
            strips.all(|it| it.array_windows().all(|[a, b]| b - a == step))
        };
        if has_words && is_load && go_by(0) {
            return Some(Self::Same);
        }
        if has_words && is_single && go_by(size) {
            return Some(Self::Adjacent);
        }
        let steps = [size, 0]
            .into_iter()
            .take(1 + usize::from(has_words && is_load));
        let runs = || {
            steps
                .filter(|_| is_single && (has_words || tier == Tier::Avx512))
                .filter_map(|step| runs(offsets, threads, step, tier))
                .min_by_key(Vec::len)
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
fn runs(offsets: &[i32], threads: usize, step: i32, tier: Tier) -> Option<Vec<Run>> {
    let firsts = Vec::from_iter(offsets.iter().step_by(tier.lanes()).copied());
    let mut runs = Vec::new();
    for (strip, offsets) in offsets[..threads].chunks(tier.lanes()).enumerate() {
        let found = runs_of(offsets, step)?;
        for (number, run) in found.iter().take_while(|it| it.lanes != 0).enumerate() {
            if number == runs.len() {
                runs.push(Run {
                    origins: firsts.clone(),
                    lanes: vec![0; firsts.len()],
                    is_one_element: step == 0,
                });
            }
            (runs[number].origins[strip], runs[number].lanes[strip]) =
                (run.origin, run.lanes.into());
        }
    }
    Some(runs)
}
