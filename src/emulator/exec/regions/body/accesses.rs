//! Writes a region's loads and stores, for half a warp.

use iced_x86::Code::*;
use iced_x86::Register::{K0, RAX, XMM0, YMM0, ZMM0};

use super::{Body, Held, Side, Variant};
use crate::emulator::exec::code::Transfer;
use crate::emulator::exec::pattern::Pattern;
use crate::emulator::exec::regions::form::{Form, Run};
use crate::emulator::exec::regions::group::Member;
use crate::emulator::exec::regions::plan::Argument;
use crate::emulator::exec::regions::x86::Operand::{Changed, Memory, Merging, New, Read, Zeroing};
use crate::emulator::exec::regions::x86::{Address, Half, VECTOR, Value, gather, scatter, unpack};
use crate::emulator::ir::AccessKind;
use crate::emulator::ptx::Width;
use crate::emulator::simd::{CACHE_LINE, HALF, LANES, Mask};

/// What loads elements of this size side by side, and the register that they fill.
fn load_of(size: u32) -> (iced_x86::Code, iced_x86::Register) {
    match size {
        1 => (EVEX_Vmovdqu8_xmm_k1z_xmmm128, XMM0),
        2 => (EVEX_Vmovdqu16_ymm_k1z_ymmm256, YMM0),
        4 => (EVEX_Vmovdqu32_zmm_k1z_zmmm512, ZMM0),
        _ => (EVEX_Vmovdqu64_zmm_k1z_zmmm512, ZMM0),
    }
}

impl Body<'_> {
    /// Returns the elements that it loads.
    pub(super) fn access(
        &mut self,
        pc: usize,
        op: &Transfer,
        stored: &[Half],
        (side, held): (Side, &mut Held),
    ) -> Option<Vec<Half>> {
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
        let starts_half = (side.number as usize * self.to.tier.lanes()).is_multiple_of(HALF);
        if group.route.window.is_large() && is_first && starts_half && !is_streamed {
            self.prefetch(index, member, side);
        }
        if let Some(bundle) = group.bundles.iter().find(|it| it.members.contains(&number)) {
            let words = held.bundled.entry(index).or_default();
            return Some(self.bundled((index, bundle, number), (op, stored), words, side));
        }
        let host = self.pointer(self.place_of(Argument::GroupHost(index)));
        let host = Address::at(host).plus(member.displacement);
        let at = self.first_lane(Argument::GroupHost(index), pattern, side);
        let (at, offsets) = (at.plus(member.displacement), pattern.offsets());
        let is_load = op.access.kind == AccessKind::Load;
        match &*member.form {
            Form::Same => return Some(self.load_same(op, at)),
            Form::Adjacent if is_load => {
                let code = (self.to.tier).pick(VEX_Vmovups_ymm_ymmm256, load_of(op.size).0);
                let load = |part| {
                    self.to
                        .load(code, &[New(self.vector()), Memory(self.part_of(at, part))])
                };
                return Some(vec![Half::of(op.access.element.width(), load)]);
            }
            Form::Runs(runs) if is_load => {
                return self.load_runs(op, runs, host, side);
            }
            Form::Pieces(pieces) if is_load => {
                return Some(self.load_pieces(op, (at, pieces, offsets)));
            }
            Form::Apart => {
                let offsets = self.in_pattern(pattern, side);
                if is_load {
                    let packed = gather(&mut self.to, host, offsets, op.size);
                    return Some(self.elements_of(op, &packed, (0, op.size)));
                }
                scatter(&mut self.to, host, offsets, stored[0].parts());
            }
            Form::Adjacent if streams => {
                for (part, &vector) in stored[0].parts().iter().enumerate() {
                    self.stream(vector, self.part_of(at, part));
                }
            }
            Form::Adjacent => self.store_words((stored[0], op.size), at, |body, part| {
                body.lanes(side, (stored[0].width(), part))
            }),
            Form::Runs(runs) => runs
                .iter()
                .for_each(|it| self.store_run(it, host, (stored[0], op.size), side)),
            Form::Pieces(pieces) => self.store_pieces(
                op.element_bytes,
                (at, pieces, offsets),
                stored,
                (side, streams),
            ),
        }
        Some(Vec::new())
    }

    /// Where the half's first lane has its bytes.
    pub(super) fn first_lane(&mut self, host: Argument, pattern: &Pattern, side: Side) -> Address {
        let host = self.pointer(self.place_of(host));
        if (pattern.least, pattern.greatest) == (0, 0) {
            return Address::at(host);
        }
        // If all warps are alike, one look at the pattern serves all sides.
        let (offsets, lane) = (
            pattern.offsets(),
            side.number as usize * self.to.tier.lanes(),
        );
        let is_even = (offsets.chunks(LANES)).all(|it| it[lane] - it[0] == offsets[lane]);
        let (number, more) = if is_even {
            (0, offsets[lane])
        } else {
            (side.number, 0)
        };
        let entry = self.in_pattern(pattern, Side { number, ..side });
        let offset = self.to.pure(Movsxd_r64_rm32, &[New(RAX), Memory(entry)]);
        Address::at(host).indexed(offset, 1).plus(more)
    }

    /// A worker's patterns last as long as its regions, so the code may point to them.
    pub(super) fn in_pattern(&mut self, pattern: &Pattern, side: Side) -> Address {
        let address = pattern.offsets().as_ptr().expose_provenance();
        let pointer = self.to.constant(&address.to_le_bytes());
        self.in_row(pointer, Width::Narrow, side)
    }

    /// Looks a half up in a table.
    fn by_half(&mut self, table: &[i32], side: Side) -> Value {
        let bytes = Vec::from_iter(table.iter().flat_map(|it| it.to_le_bytes()));
        let pair = self
            .to
            .constant(&bytes)
            .indexed(side.warp, size_of::<[i32; 2]>() as u32);
        self.to.pure(
            Movsxd_r64_rm32,
            &[New(RAX), Memory(pair.plus(4 * side.number))],
        )
    }

    /// Asks for a half's share of the lines that a member is likely to use soon.
    fn prefetch(&mut self, group: usize, member: &Member, side: Side) {
        let (ahead, pattern) = (
            Argument::GroupAhead(group),
            self.patterns.get(self.plan.groups[group].route.placed),
        );
        let lines: Vec<_> = match &*member.form {
            Form::Same => Vec::new(),
            Form::Adjacent => {
                let first = self.first_lane(ahead, pattern, side);
                let offsets = (0..member.size as i32 * HALF as i32).step_by(CACHE_LINE);
                offsets.map(|it| first.plus(it)).collect()
            }
            Form::Pieces(pieces) => {
                let first = self.first_lane(ahead, pattern, side);
                pieces.iter().map(|it| first.plus(it.start)).collect()
            }
            Form::Runs(_) | Form::Apart => {
                let (all, halves) = (&pattern.grain().lines, pattern.offsets().len() / HALF);
                let (ahead, each) = (
                    Address::at(self.pointer(self.place_of(ahead))),
                    all.len().div_ceil(halves),
                );
                let line = |nth: usize| {
                    let table =
                        Vec::from_iter((0..halves).map(|it| all[(it * each + nth) % all.len()]));
                    ahead.indexed(self.by_half(&table, side), 1)
                };
                (0..each).map(line).collect()
            }
        };
        for line in lines {
            self.to
                .effect(Prefetcht0_m8, &[Memory(line.plus(member.displacement))]);
        }
    }

    pub(super) fn stream(&mut self, vector: Value, to: Address) {
        let code = (self.to.tier).pick(VEX_Vmovntdq_m256_ymm, EVEX_Vmovntdq_m512_zmm);
        self.to.effect(code, &[Memory(to), Read(vector)]);
    }

    /// What an op loads, from vectors in which each lane has `stride` bytes.
    pub(super) fn elements_of(
        &mut self,
        op: &Transfer,
        packed: &[Value],
        (start, stride): (u32, u32),
    ) -> Vec<Half> {
        let starts = (0..op.access.elements as u32).map(|it| start + it * op.element_bytes);
        starts
            .map(|it| unpack(&mut self.to, packed, (it, stride), op.access.element))
            .collect()
    }

    fn load_same(&mut self, op: &Transfer, at: Address) -> Vec<Half> {
        let width = op.access.element.width();
        let element = |element: usize| {
            let from = Memory(at.plus(element as i32 * op.element_bytes as i32));
            let all = self
                .to
                .load(self.broadcast_of(width), &[New(self.vector()), from]);
            Half::of(width, |_| all)
        };
        (0..op.access.elements).map(element).collect()
    }

    /// Where lane 0 of a half would be in a run, and where the run's lanes are listed.
    fn find_run(&mut self, run: &Run, host: Address, side: Side) -> (Address, Address) {
        let lanes = Vec::from_iter(run.lanes.iter().flat_map(|it| it.to_le_bytes()));
        let lanes = self
            .to
            .constant(&lanes)
            .indexed(side.warp, size_of::<Mask>() as u32);
        (
            host.indexed(self.by_half(&run.origins, side), 1),
            lanes.plus(2 * side.number),
        )
    }

    fn load_runs(
        &mut self,
        op: &Transfer,
        runs: &[Run],
        host: Address,
        side: Side,
    ) -> Option<Vec<Half>> {
        let width = op.access.element.width();
        let packed = runs.iter().fold(None, |earlier: Option<Half>, run| {
            let (origin, lanes) = self.find_run(run, host, side);
            let (code, register, stride) = match (run.is_one_element, load_of(op.size)) {
                (true, _) => (self.broadcast_of(width), ZMM0, 0),
                (false, (code, register)) => (code, register, VECTOR),
            };
            Some(Half::of(width, |part| {
                let (from, lanes) = (
                    Memory(origin.plus((part * stride) as i32)),
                    self.load_mask(lanes, part),
                );
                let operands = match earlier {
                    Some(it) => [Changed(it.parts()[part], register), from, Merging(lanes)],
                    None => [New(register), from, Zeroing(lanes)],
                };
                self.to.load(code, &operands)
            }))
        })?;
        Some(self.elements_of(op, packed.parts(), (0, op.size)))
    }

    fn store_run(&mut self, run: &Run, host: Address, value: (Half, u32), side: Side) {
        let (origin, lanes) = self.find_run(run, host, side);
        self.store_words(value, origin, |body, part| {
            let own = body.load_mask(lanes, part);
            Some(
                body.lanes(side, (value.0.width(), part))
                    .map_or(own, |active| {
                        body.to
                            .pure(VEX_Kandw_kr_kr_kr, &[New(K0), Read(own), Read(active)])
                    }),
            )
        });
    }
}
