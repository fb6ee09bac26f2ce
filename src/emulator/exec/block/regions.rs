//! Finds a region that was planned for the state that the block is in, and runs it.

use super::Block;
use crate::emulator::exec::code::{Op, Transfer};
use crate::emulator::exec::context::Context;
use crate::emulator::exec::lanes::Lanes;
use crate::emulator::exec::pattern::PatternId;
use crate::emulator::exec::prefetcher::LINES_PER_LOOP;
use crate::emulator::exec::regions::{Argument, Entry, Output, Plan, Region, Variant};
use crate::emulator::ir::Operands;
use crate::emulator::simd::{Isa, Mask};

fn transfer_at<'a>(pc: usize, cx: &Context<'a>) -> &'a Transfer {
    match &cx.grid.code.ops[pc] {
        Op::Transfer(op) => op,
        _ => unreachable!("a plan's accesses are transfers"),
    }
}

impl Block {
    /// An op has been interpreted on rows. Its replays count too, or it might never get a region.
    #[inline(always)]
    pub(super) fn warm(&self, pc: usize, cx: &mut Context) {
        let warps = u64::from(self.path.lanes.warps().count_ones());
        cx.space
            .regions
            .warm(pc, warps * (1 + self.recorder.horizon()));
    }

    /// Returns the op after a region that starts at this one, or None if this is to be interpreted.
    #[inline(always)]
    pub(super) fn run_region<I: Isa>(&mut self, pc: usize, cx: &mut Context) -> Option<usize> {
        if !self.taints.is_empty() {
            return None;
        }
        let mut regions = cx.space.regions.take(pc);
        let mut chosen = self.first_fitting(&mut regions, cx);
        if cx.space.regions.is_due(pc, chosen.map(|it| &regions[it]))
            && let Some(plan) = self.plan_region(pc, &regions, cx)
        {
            cx.space.regions.offer(plan, &mut regions, chosen);
            chosen = self.first_fitting(&mut regions, cx);
        }
        let next = match chosen {
            Some(index) => self.enter_region::<I>(&mut regions[index], cx),
            None => None,
        };
        cx.space.regions.put_back(pc, regions);
        next
    }

    #[inline(always)]
    fn first_fitting(&mut self, regions: &mut [Region], cx: &mut Context) -> Option<usize> {
        for (index, region) in regions.iter_mut().enumerate() {
            if self.fits(region, cx) {
                return Some(index);
            }
        }
        None
    }

    /// Whether the block is as the region was planned for.
    #[inline(always)]
    fn fits(&mut self, region: &mut Region, cx: &mut Context) -> bool {
        let (is_spent, plan) = (region.is_spent(), &mut region.plan);
        let has = |register, pattern| self.registers.at(register).pattern == pattern;
        !is_spent
            && plan.ops.end <= self.limit
            && plan.observed == self.observed(cx)
            && (plan.groups.iter()).all(|it| has(it.address, it.pattern))
            && (plan.inputs.iter()).all(|it| it.wants.is_none_or(|wanted| has(it.register, wanted)))
            && (plan.inputs.iter())
                .all(|it| it.has_base || self.registers.at(it.register).row.base == 0)
            && (plan.outputs.iter()).all(|it| it.is_protected || !self.is_protected(it.register))
            && self.check_accesses(plan, cx)
    }

    /// Returns the op after the region, if it has run for all of the path.
    #[inline(always)]
    fn enter_region<I: Isa>(&mut self, region: &mut Region, cx: &mut Context) -> Option<usize> {
        let (shares, space) = (self.shares::<I>(&region.plan), &mut cx.space);
        let sources = (cx.grid.code, &space.patterns);
        for (variant, warps) in shares {
            if warps != 0 && !region.compile(variant, sources, &mut space.regions) {
                return None;
            }
        }
        let plan = &region.plan;
        if plan.observed.is_some() && !self.tell_region(plan.ops.clone(), cx) {
            return None;
        }
        if self.recorder.is_on() {
            self.recorder.settle(&self.registers);
        }
        for output in &plan.outputs {
            if self.is_protected(output.register) {
                self.make_own(output.register, self.live.warps(), cx);
            }
        }
        for access in plan.scattered.iter().filter(|it| !it.is_close) {
            if let Some(address) = access.given_address {
                self.fetch_stretches(address, &access.window, &mut cx.recent);
            }
        }
        self.prefetcher.advance(2 * LINES_PER_LOOP);
        if self.recorder.is_on() && !cx.space.regions.is_settled(region) {
            self.recorder.give_up();
        }
        let mut undone = 0;
        for (variant, warps) in shares {
            if let Some((plan, routine)) = region.compiled(variant).filter(|_| warps != 0) {
                self.give_arguments(plan, routine);
                if self.recorder.is_on() {
                    let state = (&self.registers, &self.path.lanes);
                    self.recorder
                        .region((plan, variant), (routine, warps), state);
                }
                // SAFETY: the accesses were checked, each row has every warp, and the workspace has the code.
                undone |= unsafe { routine.run(warps) };
            }
        }
        let plan = &region.plan;
        if undone != 0 {
            self.recorder.give_up();
            self.leave_region(plan, undone, cx);
            region.has_stopped_short();
            return None;
        }
        (plan.outputs.iter()).for_each(|it| self.registers.at_mut(it.register).set_own());
        if self.recorder.is_on() {
            self.recorder.outputs(plan);
        }
        region.has_run();
        Some(region.plan.ops.end)
    }

    /// The warps for each variant. A few with idle lanes, as at the end of an odd block, do not slow the rest.
    #[inline(always)]
    fn shares<I: Isa>(&self, plan: &Plan) -> [(Variant, Mask); 2] {
        let is_protected = |it: &Output| it.is_protected && self.is_protected(it.register);
        let keeps_idle_lanes = plan.has_accesses() || plan.outputs.iter().any(is_protected);
        let (all, whole) = (self.path.lanes.warps(), self.path.lanes.whole_warps::<I>());
        let masked = match all & !whole {
            others if others == 0 || !keeps_idle_lanes => 0,
            others if 4 * others.count_ones() <= all.count_ones() && !plan.orders_warps() => others,
            _ => all,
        };
        let streams = plan.streams && plan.storing.iter().all(|&it| plan.groups[it].can_stream());
        let variant = if streams {
            Variant::Streaming
        } else {
            Variant::Whole
        };
        [(variant, all & !masked), (Variant::Masked, masked)]
    }

    /// Whether each access is in bounds for all lanes, has its planned form, and meets no other's store.
    #[inline(always)]
    fn check_accesses(&mut self, plan: &mut Plan, cx: &mut Context) -> bool {
        let (epoch, warps) = (cx.space.epoch, self.path.lanes.warps());
        for group in &mut plan.groups {
            let slot = *self.registers.at(group.address);
            if !group.route.covers(&slot, group.size, (warps, epoch)) {
                for index in 0..group.members.len() {
                    let op = transfer_at(group.members[index].pc, cx);
                    if !self.has_route(op, cx)
                        || !group.narrow(index, &cx.space.routes[op.route], slot.row.base)
                    {
                        group.route.epoch = 0;
                        return false;
                    }
                }
            }
            group.host = group.route.host(slot.row.base);
        }
        for access in &mut plan.scattered {
            let surveyed = &cx.space.routes[transfer_at(access.pcs[0], cx).route].surveyed;
            if !matches!(surveyed, Some(it) if it.epoch == epoch && access.follow(it)) {
                return false;
            }
        }
        cx.space.epoch == epoch && plan.are_stores_apart()
    }

    #[inline(always)]
    fn give_arguments(&self, plan: &mut Plan, routine: Entry) {
        let (registers, layout, all) = (self.registers.slots(), plan.layout(), routine.arguments());
        // SAFETY: the routine was made from this plan, so it has room for its arguments. Volatile, or the
        // compiler would unroll these short loops.
        let give =
            |argument, value: u64| unsafe { all.add(layout.index(argument)).write_volatile(value) };
        let address = |pointer: *const u8| pointer.expose_provenance() as u64;
        let lanes = self.path.lanes.masks().as_ptr();
        give(Argument::Lanes, address(lanes.cast()));
        for (index, input) in plan.inputs.iter().enumerate() {
            let row = registers(input.register).row;
            give(Argument::InputWords(index), address(row.words));
            give(Argument::InputBase(index), row.base);
        }
        for (index, output) in plan.outputs.iter().enumerate() {
            give(
                Argument::OutputWords(index),
                address(registers(output.register).own),
            );
        }
        for (index, group) in plan.groups.iter_mut().enumerate() {
            let (host, base) = (group.host, registers(group.address).row.base);
            let ahead = group.route.guess(base).unwrap_or(host);
            give(Argument::GroupHost(index), address(host));
            give(Argument::GroupAhead(index), address(ahead));
        }
        for (index, access) in plan.scattered.iter().enumerate() {
            give(Argument::WindowOrigin(index), access.origin());
            give(Argument::WindowLast(index), access.last());
            give(Argument::WindowHost(index), address(access.window.host));
        }
    }

    /// For when a scattered access needs a closer look. The warps that are done wait for the others.
    #[cold]
    fn leave_region(&mut self, plan: &Plan, undone: Mask, cx: &Context) {
        let is_done = |warp: usize| Mask::from(undone >> warp & 1 == 0).wrapping_neg();
        let done: Lanes = self.path.lanes.take(is_done);
        if done.is_empty() {
            return;
        }
        for output in &plan.outputs {
            self.make_own(output.register, self.live.warps() & !done.warps(), cx);
        }
        self.wait_at(plan.ops.end, &done, cx);
    }

    /// Makes a register a row of its own with no base. It keeps its value in these warps.
    #[inline(always)]
    pub(super) fn make_own(&mut self, register: u32, warps: Mask, cx: &Context) {
        let slot = self.registers.at_mut(register);
        if slot.pattern != PatternId::NONE || slot.row.base != 0 {
            let mut operands = Operands {
                result: slot.own,
                inputs: [&raw const slot.row; 4],
                warps,
                lanes: self.live.masks(),
            };
            let copy = &cx.grid.code.copies[slot.width as usize];
            // SAFETY: both rows have every warp.
            unsafe {
                if self.recorder.is_on() {
                    self.recorder.makes_row(register);
                    self.recorder
                        .loop_over_rows(&copy.rows, &operands, &self.live);
                }
                copy.rows.run(&mut operands);
            }
            slot.set_own();
        }
    }
}
