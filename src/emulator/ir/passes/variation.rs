//! How each register's value can differ: between threads, between blocks, and with loaded data.
//!
//! One answer covers all of a register's definitions, so ask before slots are allocated.

use std::ops::RangeInclusive;

use super::definitions;
use super::liveness::Liveness;
use crate::emulator::ir::{Instruction, Law, Operation, Query, Register, Routine};

/// Among the threads of a block that are at the same instruction.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shape {
    #[default]
    Uniform,
    /// A uniform base, plus a pattern over the threads that is the same in every block.
    /// An index is taken not to wrap when it is widened.
    Patterned,
    Varying,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Variation {
    pub shape: Shape,
    pub by_block: bool,
    /// Whether it may depend on what memory holds, or on a clock.
    pub by_data: bool,
}

impl Variation {
    fn join(self, other: Self) -> Self {
        Self {
            shape: self.shape.max(other.shape),
            by_block: self.by_block || other.by_block,
            by_data: self.by_data || other.by_data,
        }
    }

    /// Of any function of values that vary like this.
    fn mixed(self) -> Self {
        match self.shape {
            Shape::Patterned if self.by_block || self.by_data => self.scattered(),
            _ => self,
        }
    }

    /// Of a value that threads may each have taken from a different place.
    fn scattered(self) -> Self {
        let shape = match self.shape {
            Shape::Uniform => Shape::Uniform,
            _ => Shape::Varying,
        };
        Self { shape, ..self }
    }
}

/// By register.
pub struct Variations(Vec<Variation>);

impl Variations {
    pub fn of(routine: &Routine) -> Self {
        let mut all = Self(vec![Variation::default(); routine.registers.len()]);
        for &(register, invariant) in &routine.invariants {
            let variation = &mut all.0[register.number()];
            variation.by_block = invariant.varies_by_block();
            if invariant.varies_by_thread() {
                variation.shape = Shape::Patterned;
            }
        }
        let choices = choices(routine);
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for instruction in routine.prologue.iter().chain(routine.instructions()) {
                let found = all.result_of(instruction);
                for &result in &instruction.results {
                    changed |= all.widen(result, found);
                }
            }
            for &(condition, chosen) in &choices {
                changed |= all.widen(chosen, all.get(condition).scattered());
            }
        }
        all
    }

    pub fn get(&self, register: Register) -> Variation {
        self.0[register.number()]
    }

    fn widen(&mut self, register: Register, by: Variation) -> bool {
        let known = &mut self.0[register.number()];
        std::mem::replace(known, known.join(by)) != *known
    }

    fn joined(&self, registers: &[Register]) -> Variation {
        let each = registers.iter().map(|&it| self.get(it));
        each.fold(Variation::default(), Variation::join)
    }

    fn result_of(&self, instruction: &Instruction) -> Variation {
        let (inputs, all) = (&instruction.inputs, self.joined(&instruction.inputs));
        let varying = Variation {
            shape: Shape::Varying,
            ..all
        };
        let loaded = |variation| Variation {
            by_data: true,
            ..variation
        };
        let is_scale = |it: &Register| self.get(*it) == Variation::default();
        let unguarded = match &instruction.operation {
            Operation::Copy => all,
            Operation::Compute(function) => match function.law {
                Law::Add | Law::Subtract | Law::Linear | Law::Truncate | Law::Extend(_) => all,
                Law::Multiply(_) if inputs[..2].iter().any(is_scale) => all,
                Law::Multiply(_) => self.joined(&inputs[..2]).mixed().join(all),
                Law::ShiftLeft if is_scale(&inputs[1]) => all,
                _ => all.mixed(),
            },
            Operation::Transfer(transfer) if transfer.is_uniform_at_one_address() => {
                loaded(all.scattered())
            }
            Operation::Meet(_) => varying,
            Operation::Query(Query::Clock(..)) => loaded(all),
            _ => loaded(varying),
        };
        let guard = instruction.guard.map(|it| self.get(it.register));
        unguarded.join(guard.unwrap_or_default().scattered())
    }
}

/// Each branch's condition, with each register whose value may depend on which way it went.
fn choices(routine: &Routine) -> Vec<(Register, Register)> {
    let (counts, liveness) = (definitions(routine), Liveness::of(routine));
    let mut choices = Vec::new();
    for (number, block) in routine.blocks.iter().enumerate() {
        let Some(branch) = block.instructions.last() else {
            continue;
        };
        if branch.operation.targets().is_empty() || branch.uses().next().is_none() {
            continue;
        }
        let (apart, meetings) = divergence(routine, number);
        let instructions = routine.blocks[apart].iter().flat_map(|it| &it.instructions);
        for &result in instructions.flat_map(|it| &it.results) {
            let is_carried = |&at: &usize| liveness.at_start[at].contains(result);
            if counts[result.number()] > 1 && meetings.iter().any(is_carried) {
                choices.extend(branch.uses().map(|condition| (condition, result)));
            }
        }
    }
    choices
}

/// The blocks that threads may run apart after this one's branch, and those at which they may meet.
fn divergence(routine: &Routine, branch: usize) -> (RangeInclusive<usize>, Vec<usize>) {
    let (mut first, mut last, mut meetings) = (branch + 1, branch, vec![branch]);
    let mut furthest = branch;
    loop {
        for next in routine.successors(last) {
            first = first.min(next);
            if next > furthest {
                furthest = next;
                meetings.push(next);
            }
        }
        if last + 1 >= furthest {
            meetings.retain(|&it| it > branch + 1 || it == furthest);
            return (first..=last, meetings);
        }
        last += 1;
    }
}
