//! Tells the recorder of each op that is about to be interpreted.

use super::Block;
use crate::emulator::exec::code::{Op, Transfer};
use crate::emulator::exec::context::Context;
use crate::emulator::exec::movers::Move;
use crate::emulator::ir::Space;

impl Block {
    #[inline(never)]
    pub(super) fn record(&mut self, op: &Op, cx: &mut Context) {
        self.recorder.settle(&self.registers);
        match op {
            Op::Compute(op) => {
                let is_protected = self.is_protected(op.result);
                (self.recorder).compute(op, is_protected, &self.registers, &cx.space.patterns);
            }
            &Op::Copy { result, source } => {
                let is_protected = self.is_protected(result);
                self.recorder.copy((result, is_protected), source);
            }
            Op::Transfer(op) if op.is_simple => {
                let route = self.has_route(op, cx).then(|| &cx.space.routes[op.route]);
                self.recorder.transfer(op, route, &self.registers);
            }
            &Op::Branch { test, .. } => self.recorder.branch(test),
            Op::Jump(_) | Op::SyncThreads | Op::Exit => {}
            _ => self.recorder.give_up(),
        }
    }

    /// For a load or a store of one element that has been checked, and is about to be made.
    #[inline(never)]
    pub(super) fn record_move(&mut self, op: &Transfer, work: &Move, cx: &Context) {
        let is_whole = std::ptr::eq(work.lanes, &self.path.lanes);
        if !is_whole || work.space == Space::Local && op.size > 4 {
            return self.recorder.give_up();
        }
        let value = self.registers.at(op.values[0]);
        let result = match self.is_protected(op.values[0]) {
            true => cx.space.results[0].start(),
            false => value.own,
        };
        // SAFETY: the spread was checked for these lanes.
        unsafe { (self.recorder).moves(op, work, (value.row, result), &self.path.lanes) };
    }
}
