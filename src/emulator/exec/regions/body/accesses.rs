//! Writes a region's loads and stores, for one side.

use iced_x86::Code::*;
use iced_x86::Register::{RAX, ZMM0};

use super::{Body, Held, Side, Variant, load_of};
use crate::emulator::exec::code::Transfer;
use crate::emulator::exec::pattern::Pattern;
use crate::emulator::exec::regions::form::Form;
use crate::emulator::exec::regions::group::Member;
use crate::emulator::exec::regions::piece::Others;
use crate::emulator::exec::regions::plan::Argument;
use crate::emulator::exec::regions::x86::Operand::{Memory, New, Read};
use crate::emulator::exec::regions::x86::{Address, Strip, Value, gather, unpack};
use crate::emulator::ir::AccessKind;
use crate::emulator::ptx::Width;
use crate::emulator::simd::{CACHE_LINE, HALF, LANES};

impl Body<'_> {
    /// Returns the elements that it loads.
    pub(super) fn access(
        &mut self,
        pc: usize,
        op: &Transfer,
        mut stored: Vec<Strip>,
        (mut side, held): (Side, &mut Held),
    ) -> Option<Vec<Strip>> {
        let mut groups = self.plan.groups.iter().enumerate();
        let (index, group, number) = groups.find_map(|(index, group)| {
            let number = group.members.iter().position(|it| it.pc == pc)?;
            Some((index, group, number))
        })?;
        let member = &group.members[number];
        let pattern = self.patterns.get(group.route.placed);
        let streams = member.streams && self.variant == Variant::Streaming;
        let is_near = |it: i32| it.abs_diff(member.displacement) < CACHE_LINE as u32;
        let is_first = !group.members[..number]
            .iter()
            .any(|it| is_near(it.displacement));
        let is_streamed = self.variant == Variant::Streaming
            && group
                .members
                .iter()
                .any(|it| it.streams && is_near(it.displacement));
        let starts_half = side.lane.is_multiple_of(HALF);
        if group.route.window.is_large() && is_first && starts_half && !is_streamed {
            self.prefetch(index, member, side);
        }
        if let Some((lanes, value)) = held.postponed.remove(&index) {
            stored[0] = self.select(lanes, value, stored[0])?;
            side.guard = Some(self.either(lanes, side.guard?));
        }
        if self.can_postpone(group, number) {
            held.postponed.insert(index, (side.guard?, stored[0]));
            return Some(Vec::new());
        }
        let (stored, is_masked) = (&stored[..], self.variant == Variant::Masked);
        let mut bundles = group.bundles.iter().filter(|it| it.can_mask || !is_masked);
        if let Some(bundle) = bundles.find(|it| it.members.contains(&number)) {
            let words = held.bundled.entry(index).or_default();
            return Some(self.bundled((index, bundle, number), (op, stored), words, side));
        }
        let host = self.pointer(self.place_of(Argument::GroupHost(index)));
        let host = Address::at(host).plus(member.displacement);
        let at = self.first_lane(Argument::GroupHost(index), pattern, side);
        let at = at.plus(member.displacement);
        let is_load = op.access.kind == AccessKind::Load;
        let others = Others::of(group.route.window.space);
        match self.form_of(member) {
            &Form::Words(pitch) => {
                let row = self.in_row(
                    self.place_of(Argument::GroupHost(index)),
                    Width::Narrow,
                    side,
                );
                let words = (row.plus(member.displacement), pitch);
                if is_load {
                    return Some(self.load_local(op, words));
                }
                self.store_local(stored, words, side);
            }
            Form::Same => return Some(self.load_same(op, at)),
            Form::Adjacent if is_load => {
                let code = load_of(op.size).0;
                let load = |part| {
                    self.to
                        .load(code, &[New(ZMM0), Memory(self.part_of(at, part))])
                };
                return Some(vec![Strip::of(op.access.element.width(), load)]);
            }
            Form::Runs(runs) if is_load => {
                return self.load_runs(op, runs, host, side);
            }
            Form::Pieces(pieces) if is_load => {
                return Some(self.load_pieces(op, (at, pieces), side));
            }
            Form::Apart => {
                let offsets = self.in_pattern(pattern, side);
                if is_load {
                    let packed = gather(&mut self.to, host, offsets, op.size);
                    return Some(self.elements_of(op, &packed, (0, op.size)));
                }
                // Only words can be put side by side.
                let together = if op.element_bytes < 4 {
                    1
                } else {
                    stored.len()
                };
                let size = op.element_bytes * together as u32;
                for (number, values) in (0..).zip(stored.chunks(together)) {
                    self.store_apart(
                        (host.plus(number * size as i32), offsets),
                        (values, size),
                        side,
                    );
                }
            }
            Form::Adjacent if streams => {
                for (part, &vector) in stored[0].parts().iter().enumerate() {
                    self.stream(vector, self.part_of(at, part));
                }
            }
            Form::Adjacent => {
                let sets = self.sets(side);
                self.store_words((stored[0], op.size), (at, others), &sets);
            }
            Form::Runs(runs) => runs
                .iter()
                .for_each(|it| self.store_run(it, (host, others), (stored[0], op.size), side)),
            Form::Pieces(pieces) => {
                self.store_pieces(op.element_bytes, (at, pieces), stored, (side, streams))
            }
        }
        Some(Vec::new())
    }

    pub(super) fn form_of<'m>(&self, member: &'m Member) -> &'m Form {
        match self.variant {
            Variant::Masked => &member.forms.masked,
            Variant::Whole | Variant::Streaming => &member.forms.whole,
        }
    }

    /// Where the side's first lane has its bytes.
    pub(super) fn first_lane(&mut self, host: Argument, pattern: &Pattern, side: Side) -> Address {
        let host = self.pointer(self.place_of(host));
        if (pattern.least, pattern.greatest) == (0, 0) {
            return Address::at(host);
        }
        // If all warps are alike, one look at the pattern serves all sides.
        let (offsets, lane) = (pattern.offsets(), side.lane);
        let used = match self.variant {
            Variant::Masked => offsets,
            _ => pattern.of_whole_warps(self.patterns.threads()),
        };
        let is_even = (used.chunks(LANES)).all(|it| it[lane] - it[0] == offsets[lane]);
        let (lane, more) = if is_even {
            (0, offsets[lane])
        } else {
            (lane, 0)
        };
        let entry = self.in_pattern(pattern, Side { lane, ..side });
        let offset = self.offset_at(entry);
        Address::at(host).indexed(offset, 1).plus(more)
    }

    /// A worker's patterns last as long as its regions, so the code may point to them.
    pub(super) fn in_pattern(&mut self, pattern: &Pattern, side: Side) -> Address {
        let address = pattern.offsets().as_ptr().expose_provenance();
        let pointer = self.to.constant(&address.to_le_bytes());
        self.in_row(pointer, Width::Narrow, side)
    }

    /// Where a side's entry is, of a table with an entry for each of so many lanes.
    pub(super) fn entry(&mut self, table: &[i32], lanes: usize, side: Side) -> Address {
        let own = table.iter().skip(side.lane / lanes).step_by(LANES / lanes);
        let bytes = Vec::from_iter(own.flat_map(|it| it.to_le_bytes()));
        self.to.constant(&bytes).indexed(side.warp, 4)
    }

    pub(super) fn offset_at(&mut self, entry: Address) -> Value {
        self.to.pure(Movsxd_r64_rm32, &[New(RAX), Memory(entry)])
    }

    pub(super) fn stream(&mut self, vector: Value, to: Address) {
        self.to
            .effect(EVEX_Vmovntdq_m512_zmm, &[Memory(to), Read(vector)]);
    }

    /// What an op loads, from vectors in which each lane has `stride` bytes.
    pub(super) fn elements_of(
        &mut self,
        op: &Transfer,
        packed: &[Value],
        (start, stride): (u32, u32),
    ) -> Vec<Strip> {
        let starts = (0..op.access.elements as u32).map(|it| start + it * op.element_bytes);
        starts
            .map(|it| unpack(&mut self.to, packed, (it, stride), op.access.element))
            .collect()
    }

    fn load_same(&mut self, op: &Transfer, at: Address) -> Vec<Strip> {
        let width = op.access.element.width();
        let element = |element: usize| {
            let from = Memory(at.plus(element as i32 * op.element_bytes as i32));
            let all = self.to.load(self.broadcast_of(width), &[New(ZMM0), from]);
            Strip::of(width, |_| all)
        };
        (0..op.access.elements).map(element).collect()
    }
}
