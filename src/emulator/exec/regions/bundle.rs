//! Neighbouring words that each thread loads or stores one after another, and a region moves at once.
//!
//! Such are the fields of a structure, and the elements of a thread's own row.

use std::sync::Arc;

use super::form::{Form, pieces};
use super::group::{Bundle, Group, Member};
use super::x86::QUARTER;
use crate::emulator::exec::pattern::Pattern;
use crate::emulator::ir::AccessKind;
use crate::emulator::simd::HALF;

/// For a group that only loads or only stores.
pub fn bundle(group: &mut Group, pattern: &Pattern) {
    let mut first = 0;
    while first < group.members.len() {
        let (rest, size) = (&group.members[first..], group.members[first].size as usize);
        let lengths = (2..=rest.len().min(QUARTER / size)).rev();
        let found = (lengths
            .map(|it| &rest[..it])
            .filter(|it| are_neighbours(it)))
        .find_map(|it| Some((it.len(), form_of(it, pattern)?)));
        let Some((length, form)) = found else {
            first += 1;
            continue;
        };
        let members = first..first + length;
        let own = group.members[members.clone()].iter_mut();
        let lowest = own.min_by_key(|it| it.displacement).expect("it has two");
        lowest.streams = group.route.may_stream
            && pattern.starts_lines()
            && matches!(&form, Form::Pieces(all) if all.iter().all(|it| it.used == u64::MAX));
        let start = lowest.displacement;
        first = members.end;
        group.bundles.push(Bundle {
            members,
            start,
            form: Arc::new(form),
        });
    }
}

/// Whether they are single words that lie side by side, in any order.
fn are_neighbours(members: &[Member]) -> bool {
    let size = members[0].size;
    let mut starts = Vec::from_iter(members.iter().map(|it| it.displacement));
    starts.sort_unstable();
    members.iter().all(|it| it.is_word && it.size == size)
        && starts.array_windows().all(|[a, b]| a.abs_diff(*b) == size)
}

/// None where nothing is gained.
fn form_of(members: &[Member], pattern: &Pattern) -> Option<Form> {
    let (first, size) = (&members[0], members[0].size as i32);
    match (&*first.form, first.kind) {
        (Form::Apart, _) => members.len().is_power_of_two().then_some(Form::Apart),
        (Form::Pieces(_), AccessKind::Store) => {
            let words = |&offset| (0..members.len() as i32).map(move |it| offset + it * size);
            let offsets = pattern.offsets()[..HALF].iter().flat_map(words);
            Some(Form::Pieces(pieces(offsets.collect(), size)))
        }
        _ => None,
    }
}
