//! Hears what a gang does, keeps its calls, and finds for how many later gangs they hold.

use super::calls::{Call, Calls, Operand};
use super::drift::{self, ALWAYS, Drifting, Horizon, stays_within};
use crate::emulator::exec::code::{Compute, Transfer};
use crate::emulator::exec::grid::Grid;
use crate::emulator::exec::lanes::Lanes;
use crate::emulator::exec::movers::Move;
use crate::emulator::exec::pattern::{PatternId, Patterns};
use crate::emulator::exec::regions::{Argument, Entry, Plan, Scattered, Variant};
use crate::emulator::exec::registers::Registers;
use crate::emulator::exec::window::Route;
use crate::emulator::ir::{Invariant, Operands, Row, Space};
use crate::emulator::simd::{CACHE_LINE, Compiled, Mask};

/// How a register differs in the next gang.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Change {
    /// For a row of its own this is always 0.
    Step(i64),
    /// It is a row of its own, with other words.
    Words,
}

const FIXED: Change = Change::Step(0);

impl Change {
    fn of_row(is_fixed: bool) -> Self {
        if is_fixed { FIXED } else { Self::Words }
    }

    fn step(self) -> i64 {
        match self {
            Self::Step(step) => step,
            Self::Words => 0,
        }
    }
}

/// Arithmetic or a copy that is being interpreted. How it is done shows only as it runs.
struct Pending {
    result: u32,
    is_protected: bool,
    /// Whether all that it reads or keeps is the same in every gang.
    is_fixed: bool,
    /// Those of its value, if that turns out to be an index.
    step: i64,
    horizon: Horizon,
}

#[derive(Default)]
pub struct Recorder {
    /// 0 unless it is recording.
    horizon: Horizon,
    calls: Calls,
    /// By register.
    changes: Vec<Change>,
    pending: Option<Pending>,
    /// Those of the inputs of the next loop over rows.
    steps: [i64; 4],
    /// How far ahead of the next move to ask for lines.
    ahead: i64,
}

impl Recorder {
    /// The next gang's blocks are so much further along an axis.
    pub(super) fn start(
        &mut self,
        calls: Calls,
        (axis, step): (usize, u32),
        horizon: Horizon,
        grid: &Grid,
    ) {
        (self.calls, self.horizon) = (calls, horizon);
        (self.pending, self.steps) = (None, [0; 4]);
        self.calls.clear();
        self.changes.clear();
        (self.changes).resize(grid.code.form().routines[0].registers.len(), FIXED);
        for &(register, invariant) in &grid.block_invariants {
            match invariant {
                Invariant::Block(it) if it == axis => {
                    self.changes[register.number()] = Change::Step(step.into())
                }
                Invariant::Block(_) => {}
                _ => self.give_up(),
            }
        }
    }

    pub(super) fn finish(&mut self, has_finished: bool) -> (Calls, Horizon) {
        let horizon = std::mem::take(&mut self.horizon) * Horizon::from(has_finished);
        if horizon > 0 {
            self.calls.prune();
        }
        (std::mem::take(&mut self.calls), horizon)
    }

    #[inline(always)]
    pub fn is_on(&self) -> bool {
        self.horizon != 0
    }

    /// At most so many gangs will replay this one.
    #[inline(always)]
    pub fn horizon(&self) -> Horizon {
        self.horizon
    }

    #[inline(always)]
    pub fn give_up(&mut self) {
        self.horizon = 0;
    }

    fn require(&mut self, holds: bool) {
        self.horizon *= Horizon::from(holds);
    }

    fn change(&self, register: u32) -> Change {
        self.changes[register as usize]
    }

    /// Must come before each op or region, and notes what the last op has left in its result.
    #[inline(never)]
    pub fn settle(&mut self, registers: &Registers) {
        let Some(op) = self.pending.take() else {
            return;
        };
        self.horizon = self.horizon.min(op.horizon);
        self.changes[op.result as usize] = if registers.at(op.result).pattern == PatternId::NONE {
            // Else it has been added to a row's base.
            self.require(op.step == 0);
            Change::of_row(op.is_fixed)
        } else {
            // The waiting threads had the same value, which only holds for as long as it moves alike.
            self.require(!op.is_protected || self.change(op.result) == Change::Step(op.step));
            Change::Step(op.step)
        };
    }

    fn expect(
        &mut self,
        (result, is_protected): (u32, bool),
        inputs: &[u32],
        (step, horizon): (i64, Horizon),
    ) {
        let mut used = inputs.iter().copied().chain(is_protected.then_some(result));
        let is_fixed = used.all(|it| self.change(it) == FIXED);
        self.pending = Some(Pending {
            result,
            is_protected,
            is_fixed,
            step,
            horizon,
        });
    }

    pub fn compute(
        &mut self,
        op: &Compute,
        is_protected: bool,
        registers: &Registers,
        patterns: &Patterns,
    ) {
        let inputs = op.inputs.map(|it| Drifting {
            slot: registers.at(it),
            step: self.change(it).step(),
        });
        let drift = drift::follow(op, inputs, patterns);
        self.expect((op.result, is_protected), op.inputs(), drift);
    }

    pub fn copy(&mut self, (result, is_protected): (u32, bool), source: u32) {
        self.expect(
            (result, is_protected),
            &[source],
            (self.change(source).step(), ALWAYS),
        );
    }

    pub fn branch(&mut self, test: u32) {
        self.require(self.change(test) == FIXED);
    }

    /// The op is about to call its function for each thread, so its law does not matter.
    #[inline(never)]
    pub fn computes_rows(&mut self, op: &Compute) {
        self.steps = op.inputs.map(|it| self.change(it).step());
        if let Some(pending) = &mut self.pending {
            (pending.step, pending.horizon) = (0, ALWAYS);
        }
    }

    /// The op's value is about to be merged with its result's old one.
    #[inline(never)]
    pub fn merges(&mut self, result: u32) {
        let step = self
            .pending
            .as_mut()
            .map_or(0, |it| std::mem::take(&mut it.step));
        self.steps = [0, step, self.change(result).step(), 0];
    }

    /// A register is about to be copied to its own words.
    #[inline(never)]
    pub fn makes_row(&mut self, register: u32) {
        self.steps = [self.change(register).step(); 4];
        self.changes[register as usize] = Change::of_row(self.change(register) == FIXED);
    }

    /// # Safety
    /// The operands must be valid, and have the masks of these lanes. The loop must be one of the code's.
    #[inline(never)]
    pub unsafe fn loop_over_rows(
        &mut self,
        rows: &Compiled<Operands>,
        operands: &Operands,
        lanes: &Lanes,
    ) {
        let steps = std::mem::take(&mut self.steps);
        let Some(kept) = self.calls.make_room(lanes) else {
            return self.give_up();
        };
        let inputs = std::array::from_fn(|index| {
            // SAFETY: the caller's promise, and the copy has just been made.
            let (row, masks) = unsafe { (*operands.inputs[index], (*kept).masks()) };
            let is_lanes = std::ptr::addr_eq(row.words, lanes.masks());
            let words = if is_lanes {
                masks.as_ptr().cast()
            } else {
                row.words
            };
            Operand(Row { words, ..row }, steps[index])
        });
        self.calls.push(Call::Arithmetic {
            rows,
            result: operands.result,
            inputs,
            warps: operands.warps,
            lanes: kept,
        });
    }

    /// For a load or a store of one element. With no route, its addresses must stay as they are.
    pub fn transfer(&mut self, op: &Transfer, route: Option<&Route>, registers: &Registers) {
        let (base, step) = (
            registers.at(op.address).row.base,
            self.change(op.address).step(),
        );
        match route {
            Some(route) => {
                self.require(!route.is_scalar);
                self.keep_to(route, (base, step), (op.size, route.spread.streams));
            }
            None => self.require(self.change(op.address) == FIXED),
        }
        self.ahead = route.map_or(0, |it| lead(it, step));
        self.pending = (op.result_count > 0).then_some(Pending {
            result: op.values[0],
            is_protected: false,
            is_fixed: false,
            step: 0,
            horizon: ALWAYS,
        });
    }

    /// That transfer's mover is about to be called, with a row to store or a place to load to.
    ///
    /// # Safety
    /// The spread must have offsets for these lanes.
    pub unsafe fn moves(
        &mut self,
        op: &Transfer,
        work: &Move,
        (source, result): (Row, *mut u8),
        lanes: &Lanes,
    ) {
        let Some(kept) = self.calls.make_room(lanes) else {
            return self.give_up();
        };
        let mut spread = work.spread;
        if spread.grain.is_null() {
            // SAFETY: the caller's promise.
            spread.offsets = unsafe { self.calls.keep_offsets(spread.offsets, lanes) };
        }
        self.calls.push(Call::Transfer {
            mover: &op.mover,
            spread,
            step: self.change(op.address).step(),
            ahead: self.ahead as isize,
            source: Operand(source, self.change(op.values[0]).step()),
            result,
            lanes: kept,
            space: work.space,
        });
    }

    /// Limits the horizon to the bases that a route holds for accesses of a size.
    fn keep_to(&mut self, route: &Route, (base, step): (u64, i64), (size, streams): (u32, bool)) {
        let alignment = if streams {
            CACHE_LINE as i64
        } else {
            size.into()
        };
        self.require(step % alignment == 0 && (step == 0 || route.window.space != Space::Local));
        let distance = base.wrapping_sub(route.low);
        self.horizon = (self.horizon).min(stays_within(
            distance.into(),
            step.into(),
            route.span.into(),
        ));
    }

    /// For a routine that has been given its arguments.
    #[inline(never)]
    pub fn region(
        &mut self,
        (plan, variant): (&Plan, Variant),
        (entry, warps): (Entry, Mask),
        (registers, lanes): (&Registers, &Lanes),
    ) {
        let Some(lanes) = self.calls.make_room(lanes) else {
            return self.give_up();
        };
        let (layout, start) = (plan.layout(), self.calls.arguments.len());
        let place = |argument| start + layout.index(argument);
        // SAFETY: the routine was made from this plan, and the lanes have just been copied.
        unsafe {
            let given = std::slice::from_raw_parts(entry.arguments(), layout.index(Argument::End));
            self.calls.arguments.extend(given.iter().map(|&it| (it, 0)));
            self.calls.arguments[place(Argument::Lanes)].0 =
                (*lanes).masks().as_ptr().expose_provenance() as u64;
        }
        for (index, input) in plan.inputs.iter().enumerate() {
            let step = self.change(input.register).step();
            self.calls.arguments[place(Argument::InputBase(index))].1 = step;
        }
        // Then each lane's check comes out as it does now.
        let is_fixed = |it: &Scattered| it.given_address.is_some_and(|it| self.change(it) == FIXED);
        self.require(
            plan.scattered
                .iter()
                .all(|it| is_fixed(it) && !plan.branches),
        );
        let is_in_loop = self.calls.has_called(entry);
        for (index, group) in plan.groups.iter().enumerate() {
            let (route, step) = (&group.route, self.change(group.address).step());
            let (host, ahead) = (
                place(Argument::GroupHost(index)),
                place(Argument::GroupAhead(index)),
            );
            let all = &mut self.calls.arguments;
            (all[host].1, all[ahead].1) = (step, step);
            if !is_in_loop {
                all[ahead].0 = all[host].0.wrapping_add_signed(lead(route, step));
            }
            let streams = variant == Variant::Streaming && group.stores();
            self.keep_to(
                route,
                (registers.at(group.address).row.base, step),
                (group.size, streams),
            );
            // Stores that are apart stay so only if all in their window move alike.
            self.require(
                !group.stores()
                    || plan.groups.iter().all(|other| {
                        other.route.window.host != route.window.host
                            || self.change(other.address).step() == step
                    }),
            );
        }
        let arguments = start..self.calls.arguments.len();
        self.calls.push(Call::Region {
            entry,
            warps,
            arguments,
        });
    }

    /// A region has run.
    #[inline(never)]
    pub fn outputs(&mut self, plan: &Plan) {
        let kept = plan
            .outputs
            .iter()
            .filter(|it| it.is_protected)
            .map(|it| it.register);
        let mut used = plan.inputs.iter().map(|it| it.register).chain(kept);
        let change =
            Change::of_row(!plan.has_accesses() && used.all(|it| self.change(it) == FIXED));
        (plan.outputs.iter()).for_each(|it| self.changes[it.register as usize] = change);
    }
}

/// How far on an access is in the gang after the next, if its lines are worth asking for.
fn lead(route: &Route, step: i64) -> i64 {
    step.wrapping_mul(2) & route.guesses as i64
}
