//! Neighbouring words that each thread loads or stores one after another, and a region moves at once.
//!
//! Such are the fields of a structure, and the elements of a thread's own row.

use std::sync::Arc;

use super::form::Form;
use super::group::{Bundle, Group, Member};
use super::piece::{Cover, Others, Pieces};
use super::x86::XMM_BYTES;
use crate::emulator::exec::pattern::Pattern;
use crate::emulator::ir::AccessKind;
use crate::emulator::simd::{LANES, Tier};

/// No other group may use its bytes, unless both only load.
pub fn bundle(group: &mut Group, pattern: &Pattern, threads: usize, tier: Tier) {
    let mut first = 0;
    while first < group.members.len() {
        let (rest, size) = (&group.members[first..], group.members[first].size as usize);
        let mut lengths = (2..=rest.len().min(XMM_BYTES / size)).rev();
        let others = Others::of(group.route.window.space);
        let found = lengths.find_map(|length| {
            let members = Some(&rest[..length]).filter(|it| are_neighbours(it))?;
            Some((length, form_of(members, others, (pattern, threads), tier)?))
        });
        let Some((length, form)) = found else {
            first += 1;
            continue;
        };
        let members = first..first + length;
        let own = group.members[members.clone()].iter_mut();
        let lowest = own.min_by_key(|it| it.displacement).expect("it has two");
        // A store that passes the caches by leaves no lane out.
        lowest.streams = group.route.may_stream
            && lowest.guard.is_none()
            && pattern.starts_lines()
            && matches!(&form, Form::Pieces(strips) if strips.iter().flat_map(|it| &it.all).all(|it| it.can_stream));
        let start = lowest.displacement;
        first = members.end;
        group.bundles.push(Bundle {
            members,
            start,
            can_mask: matches!(form, Form::Apart)
                || form.can_mask(others, tier) && threads.is_multiple_of(LANES),
            form: Arc::new(form),
        });
    }
}

/// Whether they are single elements that lie side by side, in any order.
fn are_neighbours(members: &[Member]) -> bool {
    let Member {
        size, kind, guard, ..
    } = members[0];
    let mut starts = Vec::from_iter(members.iter().map(|it| it.displacement));
    starts.sort_unstable();
    let is_alike = |it: &Member| {
        (it.size, it.kind) == (size, kind) && (kind == AccessKind::Load || it.guard == guard)
    };
    members.iter().all(|it| it.is_single && is_alike(it))
        && starts.array_windows().all(|[a, b]| a.abs_diff(*b) == size)
}

/// None where nothing is gained.
fn form_of(
    members: &[Member],
    others: Others,
    (pattern, threads): (&Pattern, usize),
    tier: Tier,
) -> Option<Form> {
    let (first, count) = (&members[0], members.len() as u32);
    let is_apart =
        matches!(*first.forms.whole, Form::Apart) && first.size >= 4 && count.is_power_of_two();
    let offsets = Some(pattern.of_whole_warps(threads)).filter(|_| first.kind == AccessKind::Store);
    let pieces = offsets
        .and_then(|it| Pieces::of(it, Cover::of(first.kind, others), count * first.size, tier));
    let can_mask = |it: &Form| first.guard.is_none() || it.can_mask(others, tier);
    pieces
        .map(Form::Pieces)
        .filter(can_mask)
        .or(is_apart.then_some(Form::Apart))
}
