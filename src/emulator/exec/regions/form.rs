//! How the lanes of an access with a pattern lie in memory, which decides the code for it.

use std::sync::Arc;

use super::piece::{Cover, Others, Pieces};
use crate::emulator::exec::code::Transfer;
use crate::emulator::exec::grain::runs_of;
use crate::emulator::exec::pattern::Patterns;
use crate::emulator::exec::window::Route;
use crate::emulator::ir::{AccessKind, Space};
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
    /// One or more words of local memory, which are so many bytes from each other.
    Words(i32),
    /// Any other, where lanes are moved one by one.
    Apart,
}

#[derive(Clone)]
pub struct Forms {
    /// For warps whose threads have all entered the region. A last warp that is short is never one.
    pub whole: Arc<Form>,
    pub masked: Arc<Form>,
}

impl Forms {
    /// None where the interpreter does better.
    pub fn of(
        (op, route): (&Transfer, &Route),
        is_guarded: bool,
        patterns: &Patterns,
        tier: Tier,
    ) -> Option<Self> {
        let (pattern, threads) = (patterns.get(route.placed), patterns.threads());
        let (is_store, others) = (
            op.access.kind == AccessKind::Store,
            Others::of(route.window.space),
        );
        let can_part = tier == Tier::Avx2 || !is_store || op.element_bytes >= 4;
        let form = |offsets: &[i32]| match route.window.space {
            Space::Local if op.element_bytes >= 4 => Some(Form::Words(route.window.pitch as i32)),
            Space::Local if op.size > 4 => None,
            _ => Form::of((op, others), offsets, threads.min(offsets.len()), tier)
                .or(can_part.then_some(Form::Apart)),
        };
        let maskable = |it: &Arc<Form>| match is_store && !it.can_mask(others, tier) {
            true => Arc::new(Form::Apart),
            false => Arc::clone(it),
        };
        let all = Arc::new(form(pattern.offsets())?);
        let whole = match threads > LANES && !threads.is_multiple_of(LANES) {
            true => Arc::new(form(pattern.of_whole_warps(threads))?),
            false => Arc::clone(&all),
        };
        // With AVX-512 the interpreter picks lanes that are near each other more quickly.
        let is_near = pattern.grain().near[usize::from(op.element_bytes >= 4)] == u64::MAX;
        let is_slower = tier == Tier::Avx512 && is_near && matches!(*whole, Form::Apart);
        (!is_slower).then(|| Self {
            whole: if is_guarded { maskable(&whole) } else { whole },
            masked: maskable(&all),
        })
    }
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
    /// Of the lanes that have these offsets, so many are threads.
    fn of(
        (op, others): (&Transfer, Others),
        offsets: &[i32],
        threads: usize,
        tier: Tier,
    ) -> Option<Self> {
        let (size, is_load) = (op.size as i32, op.access.kind == AccessKind::Load);
        let (has_words, is_single) = (op.element_bytes >= 4, op.access.elements == 1);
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
        // Lanes past the last thread have its address, and a piece could store only one lane's value.
        (is_load || threads == offsets.len())
            .then(|| Pieces::of(offsets, Cover::of(op.access.kind, others), op.size, tier))
            .flatten()
            .map(Self::Pieces)
            .or_else(|| runs().map(Self::Runs))
    }

    /// Whether a store of this form can leave idle lanes out.
    pub fn can_mask(&self, others: Others, tier: Tier) -> bool {
        tier == Tier::Avx512 || others == Others::Rewritten || !matches!(self, Self::Pieces(_))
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
