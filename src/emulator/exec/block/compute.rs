//! Arithmetic, and the ways in which a result gets into its register.
//!
//! A register that no parked thread will read is simply replaced, idle lanes and all. So a value
//! stays uniform, or keeps its pattern, inside divergent code too.

use super::Block;
use crate::emulator::exec::code::Compute;
use crate::emulator::exec::context::Context;
use crate::emulator::exec::lanes::Lanes;
use crate::emulator::exec::laws::{self, Derived, Key};
use crate::emulator::exec::pattern::PatternId;
use crate::emulator::exec::prefetcher::LINES_PER_LOOP;
use crate::emulator::ir::{Law, Operands, Register, Row};
use crate::emulator::ptx::Width;
use crate::emulator::simd::{Compiled, LANES, Mask};

/// With fewer blocks than this, looking for patterns in the prologue's rows costs more than it saves.
const MANY_BLOCKS: u64 = 16;

pub(super) enum Worked {
    OnScalars,
    OnRows,
}

impl Block {
    #[inline(always)]
    pub(super) fn is_protected(&self, register: u32) -> bool {
        let word = self.protected.get(register as usize / 64);
        word.is_some_and(|word| word >> (register % 64) & 1 == 1)
    }

    #[inline(always)]
    pub(super) fn compute(&mut self, op: &Compute, cx: &mut Context) -> Worked {
        let registers = &self.registers;
        let [a, b, c, d] = op.inputs;
        let [a, b, c, d] = [
            registers.at(a),
            registers.at(b),
            registers.at(c),
            registers.at(d),
        ];
        let mut pattern = PatternId(a.pattern.0 | b.pattern.0 | c.pattern.0 | d.pattern.0);
        if pattern != PatternId::UNIFORM {
            if op.function.law == Law::Select && a.is_uniform() {
                self.copy(op.result, op.inputs[2 - a.row.base as usize], cx);
                return Worked::OnScalars;
            }
            if pattern != PatternId::NONE {
                pattern = self.pattern_of(op, cx);
            } else if let Some(addend) = op.addend
                && self.registers.at(addend).is_uniform()
                && !self.is_protected(op.result)
            {
                let base = (op.function.scalar)(a.row.base, b.row.base, 0, 0);
                self.registers.at_mut(op.result).row.base = base;
                return Worked::OnScalars;
            }
            if pattern == PatternId::NONE {
                let inputs = [
                    &raw const a.row,
                    &raw const b.row,
                    &raw const c.row,
                    &raw const d.row,
                ];
                if self.recorder.is_on() {
                    self.recorder.computes_rows(op);
                }
                self.write_rows(op.result, &op.function.rows, inputs, cx);
                return Worked::OnRows;
            }
        }
        let base = (op.function.scalar)(a.row.base, b.row.base, c.row.base, d.row.base);
        self.prefetcher.advance(LINES_PER_LOOP / 2);
        self.write(op.result, base, pattern, cx);
        Worked::OnScalars
    }

    /// The pattern of the result, when no input has a row of its own.
    #[inline(always)]
    fn pattern_of(&self, op: &Compute, cx: &mut Context) -> PatternId {
        if !op.follows_patterns {
            return PatternId::NONE;
        }
        let (registers, [a, b, c, d]) = (&self.registers, op.inputs);
        let inputs = [
            registers.at(a),
            registers.at(b),
            registers.at(c),
            registers.at(d),
        ];
        let key = match laws::derive(op, inputs, &cx.space.patterns) {
            Derived::Pattern(pattern) => return pattern,
            Derived::By(numbers) => Key::new(inputs, numbers),
        };
        match cx.space.memos.recall(op.memo, key) {
            Some(pattern) => pattern,
            None => self.find_pattern(op, key, cx),
        }
    }

    #[cold]
    fn find_pattern(&self, op: &Compute, key: Key, cx: &mut Context) -> PatternId {
        let space = &mut cx.space;
        let (everyone, words) = (&space.everyone, space.results[0].start::<u8>());
        space
            .memos
            .learn((op.memo, key), &mut space.patterns, |patterns| {
                let mut operands = Operands {
                    result: words,
                    inputs: op.inputs.map(|it| &raw const self.registers.at(it).row),
                    warps: everyone.warps(),
                    lanes: everyone.masks(),
                };
                // SAFETY: the form was verified, and the spare row is wide.
                unsafe {
                    op.function.rows.run(&mut operands);
                    patterns.of_row(Row { base: 0, words }, op.width)
                }
            })
    }

    pub(super) fn run_prologue(&mut self, cx: &mut Context) {
        for op in &cx.grid.code.prologue {
            self.compute(op, cx);
            let (slot, patterns) = (self.registers.at_mut(op.result), &mut cx.space.patterns);
            if slot.pattern == PatternId::NONE
                && slot.width != Width::Predicate
                && cx.grid.block_count() >= MANY_BLOCKS
                && patterns.spend(0)
            {
                // SAFETY: a register's row has every thread.
                match unsafe { patterns.of_row(slot.row, slot.width) } {
                    PatternId::NONE => {}
                    pattern => slot.set(slot.get(0), pattern, patterns),
                }
            }
        }
    }

    #[inline(always)]
    pub(super) fn copy(&mut self, result: u32, source: u32, cx: &mut Context) {
        let from = self.registers.at(source);
        if from.pattern != PatternId::NONE {
            self.write(result, from.row.base, from.pattern, cx);
        } else if result != source {
            self.write_row(result, from.row, cx);
        }
    }

    /// Gives the running path's threads a value that is uniform or has a pattern.
    #[inline(always)]
    pub(super) fn write(&mut self, result: u32, base: u64, pattern: PatternId, cx: &Context) {
        if self.is_protected(result) {
            return self.write_among_others(result, base, pattern, cx);
        }
        (self.registers.at_mut(result)).set(base, pattern, &cx.space.patterns);
    }

    #[inline(never)]
    fn write_among_others(&mut self, result: u32, base: u64, pattern: PatternId, cx: &Context) {
        let mut slot = *self.registers.at(result);
        if (slot.row.base, slot.pattern) != (base, pattern) {
            slot.set(base, pattern, &cx.space.patterns);
            self.merge(result, slot.row, &raw const self.path.lanes, cx);
        }
    }

    /// Copies a row of the register's width into it, for the running path.
    pub(super) fn write_row(&mut self, result: u32, row: Row, cx: &Context) {
        if self.is_protected(result) {
            return self.merge(result, row, &raw const self.path.lanes, cx);
        }
        let copy = &cx.grid.code.copies[self.registers.at(result).width as usize];
        self.write_rows(result, &copy.rows, [&raw const row; 4], cx);
    }

    /// Runs a loop over the running path's warps, whose inputs and result have the widths it wants.
    #[inline(always)]
    pub(super) fn write_rows(
        &mut self,
        result: u32,
        rows: &Compiled<Operands>,
        inputs: [*const Row; 4],
        cx: &Context,
    ) {
        self.prefetcher.advance(LINES_PER_LOOP);
        let is_protected = self.is_protected(result);
        let mut operands = Operands {
            result: match is_protected {
                true => cx.space.results[0].start(),
                false => self.registers.at(result).own,
            },
            inputs,
            warps: self.path.lanes.warps(),
            lanes: self.path.lanes.masks(),
        };
        // SAFETY: the form was verified, and every row has every warp.
        unsafe {
            if self.recorder.is_on() {
                self.recorder
                    .loop_over_rows(rows, &operands, &self.path.lanes);
            }
            rows.run(&mut operands);
        }
        if is_protected {
            let words = operands.result;
            self.merge(
                result,
                Row { base: 0, words },
                &raw const self.path.lanes,
                cx,
            );
        } else {
            self.registers.at_mut(result).set_own();
        }
    }

    /// Copies a row of the register's width into it for exactly these threads, and keeps the rest.
    #[inline(never)]
    pub(super) fn merge(&mut self, result: u32, row: Row, lanes: *const Lanes, cx: &Context) {
        let slot = self.registers.at_mut(result);
        // SAFETY: the set outlives this call, and every row has every warp.
        unsafe {
            let masks = (*lanes).masks();
            let chosen = Row {
                base: 0,
                words: masks.as_ptr().cast(),
            };
            let mut operands = Operands {
                result: slot.own,
                inputs: [&chosen, &row, &slot.row, &chosen],
                warps: match slot.pattern {
                    PatternId::NONE if slot.row.base == 0 => (*lanes).warps(),
                    _ => self.live.warps(),
                },
                lanes: masks,
            };
            let select = &cx.grid.code.selects[slot.width as usize].rows;
            if self.recorder.is_on() {
                self.recorder.merges(result);
                self.recorder.loop_over_rows(select, &operands, &*lanes);
            }
            select.run(&mut operands);
        }
        slot.set_own();
    }

    /// Gives each thread of the running path a value of its own, by a slow way that suits rare ops.
    pub(super) fn write_each(
        &mut self,
        result: Register,
        cx: &Context,
        mut value: impl FnMut(&Self, usize) -> u64,
    ) {
        let words = cx.space.results[0].start::<u8>();
        for thread in self.path.lanes.threads() {
            let value = value(self, thread);
            // SAFETY: the spare row is wide, and has every thread.
            unsafe {
                match result.width {
                    Width::Predicate => {
                        let (mask, lane) =
                            (words.cast::<Mask>().add(thread / LANES), thread % LANES);
                        *mask = *mask & !(1 << lane) | Mask::from(value != 0) << lane;
                    }
                    Width::Narrow => *words.cast::<u32>().add(thread) = value as u32,
                    Width::Wide => *words.cast::<u64>().add(thread) = value,
                }
            }
        }
        self.write_row(result.index, Row { base: 0, words }, cx);
    }
}
