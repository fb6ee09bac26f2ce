//! Writes the loads or the stores of a bundle, for one side.

use super::{Body, Side, Variant};
use crate::emulator::exec::code::Transfer;
use crate::emulator::exec::regions::form::Form;
use crate::emulator::exec::regions::group::Bundle;
use crate::emulator::exec::regions::plan::Argument;
use crate::emulator::exec::regions::x86::{Address, Strip, gather, unpack};

impl Body<'_> {
    /// For one of a group's members. `words` has those that the bundle has loaded, or is yet to store.
    pub(super) fn bundled(
        &mut self,
        (index, bundle, number): (usize, &Bundle, usize),
        (op, stored): (&Transfer, &[Strip]),
        words: &mut Vec<Strip>,
        side: Side,
    ) -> Vec<Strip> {
        let group = &self.plan.groups[index];
        let (members, pattern) = (
            &group.members[bundle.members.clone()],
            self.patterns.get(group.route.placed),
        );
        let host = self.pointer(self.place_of(Argument::GroupHost(index)));
        let (host, bytes) = (
            Address::at(host).plus(bundle.start),
            op.size * members.len() as u32,
        );
        let (offsets, place) = (
            self.in_pattern(pattern, side),
            number - bundle.members.start,
        );
        if place == 0 {
            words.clear();
        }
        if stored.is_empty() {
            if place == 0 {
                let packed = gather(&mut self.to, host, offsets, bytes);
                let starts = members
                    .iter()
                    .map(|it| it.displacement.abs_diff(bundle.start));
                words.extend(
                    starts.map(|it| unpack(&mut self.to, &packed, (it, bytes), op.access.element)),
                );
            }
            return vec![words[place]];
        }
        words.extend(stored);
        if words.len() == members.len() {
            let mut all = Vec::from_iter(members.iter().zip(words.iter().copied()));
            all.sort_by_key(|(member, _)| member.displacement);
            let words = Vec::from_iter(all.iter().map(|it| it.1));
            if let Form::Pieces(pieces) = &*bundle.form {
                let at = self
                    .first_lane(Argument::GroupHost(index), pattern, side)
                    .plus(bundle.start);
                let streams = all[0].0.streams && self.variant == Variant::Streaming;
                self.store_pieces(op.size, (at, pieces), &words, (side, streams));
            } else {
                self.store_apart((host, offsets), (&words, bytes), side);
            }
        }
        Vec::new()
    }
}
