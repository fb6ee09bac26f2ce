//! Neighbouring words that each thread loads or stores one after another, and a region moves at once.
//!
//! Such are the fields of a structure, and the elements of a thread's own row.

use std::sync::Arc;

use super::form::Form;
use super::group::{Bundle, Group, Member};
use super::piece::Pieces;
use super::x86::XMM_BYTES;
use crate::emulator::exec::pattern::Pattern;
use crate::emulator::ir::AccessKind;
use crate::emulator::simd::{LANES, Tier};

/// For a group that only loads or only stores.
pub fn bundle(group: &mut Group, pattern: &Pattern, threads: usize, tier: Tier) {
    let mut first = 0;
    while first < group.members.len() {
        let (rest, size) = (&group.members[first..], group.members[first].size as usize);
        let lengths = (2..=rest.len().min(XMM_BYTES / size)).rev();
        let found = (lengths
            .map(|it| &rest[..it])
            .filter(|it| are_neighbours(it)))
        .find_map(|it| Some((it.len(), form_of(it, pattern, threads, tier)?)));
        let Some((length, form)) = found else {
            first += 1;
            continue;
        };
        let members = first..first + length;
        let own = group.members[members.clone()].iter_mut();
        let lowest = own.min_by_key(|it| it.displacement).expect("it has two");
        lowest.streams = group.route.may_stream
            && pattern.starts_lines()
            && matches!(&form, Form::Pieces(strips) if strips.iter().flat_map(|it| &it.all).all(|it| it.can_stream));
        let start = lowest.displacement;
        first = members.end;
        group.bundles.push(Bundle {
            members,
            start,
            can_mask: matches!(form, Form::Apart)
                || form.can_mask(tier) && threads.is_multiple_of(LANES),
            form: Arc::new(form),
        });
    }
}

/// Whether they are single elements that lie side by side, in any order.
fn are_neighbours(members: &[Member]) -> bool {
    let size = members[0].size;
    let mut starts = Vec::from_iter(members.iter().map(|it| it.displacement));
    starts.sort_unstable();
    let is_skipped = |it: &Member| it.is_guarded && it.kind == AccessKind::Store;
    (members.iter()).all(|it| it.is_single && it.size == size && !is_skipped(it))
        && starts.array_windows().all(|[a, b]| a.abs_diff(*b) == size)
}

/// None where nothing is gained.
fn form_of(members: &[Member], pattern: &Pattern, threads: usize, tier: Tier) -> Option<Form> {
    let (first, count) = (&members[0], members.len() as u32);
    let is_apart =
        matches!(*first.forms.whole, Form::Apart) && first.size >= 4 && count.is_power_of_two();
    let offsets = Some(pattern.of_whole_warps(threads)).filter(|_| first.kind == AccessKind::Store);
    let pieces = offsets.and_then(|it| Pieces::of(it, first.kind, count * first.size, tier));
    pieces.map(Form::Pieces).or(is_apart.then_some(Form::Apart))
}
