//! Plans a region from the state that the block is in.

use super::Block;
use crate::emulator::exec::code::Op;
use crate::emulator::exec::context::Context;
use crate::emulator::exec::observer::Values;
use crate::emulator::exec::regions::{Plan, Planner, Region};

/// A longer region would gain no more, and take longer to compile.
const MOST_OPS: usize = 400;

impl Block {
    #[inline(always)]
    pub(super) fn observed(&self, cx: &Context) -> Option<Values> {
        (cx.observer.as_ref()).map(|it| it.wants_values(self.numbers.start))
    }

    /// `others` are those that start at the same op.
    #[cold]
    pub(super) fn plan_region(
        &mut self,
        start: usize,
        others: &[Region],
        cx: &mut Context,
    ) -> Option<Plan> {
        let tier = cx.grid.code.form().vectors.tier()?;
        let mut limit = self.limit.min(start + MOST_OPS);
        loop {
            let mut planner = Planner::new(start, self.observed(cx), others, (cx.grid.code, tier));
            while planner.end() < limit && planner.is_reached() && self.plan_op(&mut planner, cx) {}
            match planner.finish(&cx.space.patterns, |it| self.is_protected(it)) {
                Ok(plan) => return Some(plan),
                Err(pc) => limit = pc,
            }
        }
    }

    /// Returns whether the next op has joined the plan.
    fn plan_op(&mut self, planner: &mut Planner, cx: &mut Context) -> bool {
        let pc = planner.end();
        match &cx.grid.code.ops[pc] {
            &Op::Copy { result, source } => {
                planner.copy((result, source), self.is_protected(result), &self.registers)
            }
            &Op::Branch { test, target, .. } => planner.branch(
                (test, target),
                cx.space.regions.is_busy(pc),
                &self.registers,
            ),
            &Op::Jump(target) => planner.jump(target, &self.registers),
            Op::Compute(op) => planner.compute(op, cx.space.regions.is_busy(pc), &self.registers),
            Op::Transfer(op) if planner.has_row(op.address, &self.registers) => {
                let surveyed = cx.space.routes[op.route].surveyed.as_ref();
                surveyed.is_some_and(|it| planner.scattered(op, it, &self.registers))
            }
            Op::Transfer(op) if !planner.defines(op.address) && self.has_route(op, cx) => {
                let (route, patterns) = (&cx.space.routes[op.route], &cx.space.patterns);
                planner.access((op, route), patterns, &self.registers)
            }
            Op::Steps(_) => planner.steps(),
            _ => false,
        }
    }
}
