//! Tells the recorder of each op that is about to be interpreted.

use super::Block;
use crate::emulator::exec::code::{Op, Transfer};
use crate::emulator::exec::context::Context;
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
            Op::Transfer(op) if self.is_one_move(op, cx) => {
                let route = &cx.space.routes[op.route];
                (self.recorder).transfer(op, route, &self.registers, &self.path.lanes);
            }
            &Op::Branch { test, .. } => self.recorder.branch(test),
            Op::Jump(_) | Op::SyncThreads | Op::Exit => {}
            _ => self.recorder.give_up(),
        }
    }

    /// Whether it has a route, and its mover does all of its work.
    fn is_one_move(&mut self, op: &Transfer, cx: &mut Context) -> bool {
        let is_merged = op.result_count > 0 && self.is_protected(op.values[0]);
        op.is_simple && !is_merged && self.has_route(op, cx) && {
            let route = &cx.space.routes[op.route];
            !route.is_scalar && (route.window.space != Space::Local || op.size <= 4)
        }
    }
}
