//! Follows the values that a shuffle took from lanes that were not there, for an observer.
//!
//! Much correct code takes such a value and drops it. So it is told of only when one reaches memory
//! or a branch. Until a shuffle makes one, this costs nothing.

use std::ops::Range;

use super::Block;
use crate::emulator::exec::code::{Compute, Op, Transfer};
use crate::emulator::exec::context::Context;
use crate::emulator::exec::lanes::Lanes;
use crate::emulator::exec::observer::{Absence, Stray};
use crate::emulator::ir::{AccessKind, Addressing, Callee, DriverFunction, Exchange, Instruction};
use crate::emulator::ir::{LOCAL_BASE, Law, Operation};
use crate::emulator::ptx::Width;
use crate::emulator::simd::{LANES, Mask, lanes_of};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Register {
        frame: usize,
        number: u32,
    },
    /// An address of the thread's local memory.
    Local(u32),
}

/// A thread's value that was worked out from a stray one.
#[derive(Clone, Copy)]
pub struct Taint {
    place: Place,
    thread: usize,
    origin: Stray,
}

impl Block {
    fn register(&self, number: u32) -> Place {
        let frame = self.path.frame;
        Place::Register { frame, number }
    }

    /// Taints a shuffle's result. `mask_of` gives the lanes that a thread named.
    pub(super) fn follow_shuffle(
        &mut self,
        shuffle: &Instruction,
        present: &Lanes,
        mask_of: impl Fn(usize) -> Mask,
        cx: &Context,
    ) {
        let [offer, result] =
            [shuffle.inputs[1], shuffle.results[0]].map(|it| self.register(it.index));
        let offers: Vec<_> = self
            .taints
            .iter()
            .filter(|it| it.place == offer && self.path.lanes.has(it.thread))
            .copied()
            .collect();
        let sources = *self.registers.of(shuffle.inputs[2]);
        let is_one_mask =
            self.registers.of(shuffle.inputs[0]).is_uniform() && self.path.lanes == *present;
        for (warp, lanes) in self.path.lanes.by_warp() {
            if offers.is_empty() && is_one_mask && lanes & mask_of(warp * LANES) == Mask::MAX {
                continue;
            }
            for thread in lanes_of(lanes).map(|lane| warp * LANES + lane) {
                // A lane with no source reads its own value.
                let lane = sources.get(thread) as usize % LANES;
                let source = warp * LANES + lane;
                let absence = match mask_of(thread) >> lane & 1 == 1 {
                    _ if source == thread => None,
                    _ if source >= cx.space.gang.threads() => Some(Absence::BeyondBlock),
                    false => Some(Absence::OutsideMask),
                    true => (!present.has(source)).then_some(Absence::Exited),
                };
                let stray = absence.map(|absence| Stray {
                    site: shuffle.site,
                    thread,
                    lane,
                    absence,
                });
                let origin =
                    stray.or_else(|| Some(offers.iter().find(|it| it.thread == source)?.origin));
                self.taints.extend(origin.map(|origin| Taint {
                    place: result,
                    thread,
                    origin,
                }));
            }
        }
    }

    /// Follows bytes of local memory that a call passes on.
    pub(super) fn follow_argument(&mut self, lanes: &Lanes, from: Range<u32>, to: u32) {
        let within = |it: &Taint, start: u32| match it.place {
            Place::Local(address) if lanes.has(it.thread) => address
                .checked_sub(start)
                .filter(|&it| it < from.len() as u32),
            _ => None,
        };
        let moved = self.taints.iter().filter_map(|it| {
            Some(Taint {
                place: Place::Local(to + within(it, from.start)?),
                ..*it
            })
        });
        let moved: Vec<_> = moved.collect();
        self.taints.retain(|it| within(it, to).is_none());
        self.taints.extend(moved);
    }

    /// Carries the running path's taints through an op that is about to run.
    #[inline(never)]
    pub(super) fn follow_taints(&mut self, pc: usize, cx: &mut Context) {
        let (op, lanes, live) = (
            &cx.grid.code.ops[pc],
            self.path.lanes,
            cx.grid.code.live_before(pc),
        );
        if matches!(op, Op::Steps(_) | Op::Probe(_)) {
            return;
        }
        let (mut own, mut used) = (Vec::new(), Vec::new());
        for taint in self
            .taints
            .extract_if(.., |it| lanes.has(it.thread))
            .collect::<Vec<_>>()
        {
            let is_dead = matches!(taint.place, Place::Register { frame, number }
                if frame == self.path.frame && live.get(number as usize / 64).is_none_or(|it| it >> (number % 64) & 1 == 0));
            if !is_dead {
                let is_used =
                    self.carry(op, taint, &mut |place| own.push(Taint { place, ..taint }));
                used.extend(is_used.then_some(taint));
            }
        }
        // A stable sort keeps a value's oldest origin.
        own.sort_by_key(|it| it.thread);
        for same in own.chunk_by(|a, b| a.thread == b.thread) {
            let firsts = same
                .iter()
                .enumerate()
                .filter(|&(index, it)| same[..index].iter().all(|old| old.place != it.place));
            self.taints.extend(firsts.map(|it| *it.1));
        }
        if let Some(taint) = used.iter().min_by_key(|it| it.thread) {
            let at = self.at(self.path.frame, pc, cx);
            cx.tell(|observer| observer.stray_used(at, taint.thread, taint.origin));
        }
    }

    /// Names each place that has a taint after the op. Returns whether the op acts on its value.
    fn carry(&self, op: &Op, taint: Taint, reaches: &mut dyn FnMut(Place)) -> bool {
        let is = |number: u32| taint.place == self.register(number);
        let mut define = |result: u32, is_tainted: bool| {
            if is_tainted {
                reaches(self.register(result));
            }
            is(result)
        };
        let (is_replaced, is_used) = match op {
            Op::Compute(op) => (
                define(
                    op.result,
                    op.inputs.into_iter().any(is) && self.depends(op, taint),
                ),
                false,
            ),
            &Op::Copy { result, source } => (define(result, is(source)), false),
            &Op::Branch { test, .. } => (false, is(test)),
            Op::Transfer(op) => return self.carry_through_memory(op, taint, reaches),
            Op::Exit => (true, false),
            Op::Jump(_) | Op::SyncThreads | Op::Steps(_) | Op::Probe(_) => (false, false),
            Op::Other(it) => {
                let is_input = it.inputs.iter().any(|it| is(it.index));
                let (flows, is_used) = match &it.operation {
                    Operation::Meet(Some(Exchange::Shuffle(_))) => (false, is(it.inputs[0].index)),
                    Operation::Call(call)
                        if call.callee == Callee::Driver(DriverFunction::Print) =>
                    {
                        (false, matches!(taint.place, Place::Local(_)))
                    }
                    Operation::Vote => (false, is_input),
                    _ => (is_input, it.steering().any(|it| is(it.index))),
                };
                let is_gone = match (&it.operation, taint.place) {
                    (Operation::Return, Place::Register { frame, .. }) => frame == self.path.frame,
                    _ => false,
                };
                (
                    it.results.first().is_some_and(|it| define(it.index, flows)) || is_gone,
                    is_used,
                )
            }
        };
        if !is_replaced {
            reaches(taint.place);
        }
        is_used
    }

    fn carry_through_memory(
        &self,
        op: &Transfer,
        taint: Taint,
        reaches: &mut dyn FnMut(Place),
    ) -> bool {
        let is = |&number: &u32| taint.place == self.register(number);
        let (results, sources) = op.values[..op.value_count].split_at(op.result_count);
        let address = op.address(self.registers.at(op.address).get(taint.thread));
        let is_local =
            op.access.addressing == Addressing::Local || address >> 32 == LOCAL_BASE >> 32;
        let mut is_replaced = results.iter().any(is);
        for element in (0..op.access.elements).filter(|_| is_local) {
            let start = (address as u32).wrapping_add(element as u32 * op.element_bytes);
            let is_there = matches!(taint.place, Place::Local(it) if it.wrapping_sub(start) < op.element_bytes);
            match op.access.kind {
                AccessKind::Load if is_there => reaches(self.register(results[element])),
                AccessKind::Store if is(&sources[element]) => reaches(Place::Local(start)),
                AccessKind::Store => is_replaced |= is_there,
                _ => {}
            }
        }
        if !is_replaced {
            reaches(taint.place);
        }
        is(&op.address) || !is_local && sources.iter().any(is)
    }

    /// False if the other inputs choose, mask or multiply the tainted one away.
    fn depends(&self, op: &Compute, taint: Taint) -> bool {
        let is_logic = op
            .function
            .signature
            .iter()
            .all(|&it| it == Width::Predicate);
        if !is_logic
            && !matches!(
                op.function.law,
                Law::Select | Law::Bitwise | Law::Multiply(_)
            )
        {
            return true;
        }
        let outcome = |probe: u64| {
            let [a, b, c, d] = op.inputs.map(|number| match self.registers.at(number) {
                slot if taint.place != self.register(number) => slot.get(taint.thread),
                slot if slot.width == Width::Predicate => probe & 1,
                _ => probe,
            });
            (op.function.scalar)(a, b, c, d)
        };
        outcome(0) != outcome(u64::MAX)
    }
}
