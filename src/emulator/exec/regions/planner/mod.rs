//! Makes a plan, op by op, from the state that a block is in.

mod accesses;
mod forks;

use std::collections::BTreeMap;

use super::Region;
use super::plan::{Input, Output, Plan, Speculation};
use super::x86::{Assembly, Strip, lift};
use crate::emulator::exec::code::{Code, Compute, Op};
use crate::emulator::exec::observer::Values;
use crate::emulator::exec::pattern::{PatternId, Patterns};
use crate::emulator::exec::registers::Registers;
use crate::emulator::ptx::Width;
use crate::emulator::simd::Tier;
use forks::Forks;

/// So many ops inside a branch cost little, even if another branch mostly skips them.
const SHORT_SIDE: usize = 12;

#[derive(Clone, Copy)]
struct Definition {
    pc: usize,
    is_uniform: bool,
}

/// Each method adds an op to the region, or else returns false and changes nothing.
pub struct Planner<'a> {
    code: &'a Code,
    plan: Plan,
    forks: Forks,
    defined: BTreeMap<u32, Definition>,
    /// For each scattered access: its address register, the op of the region that wrote that, and the
    /// op from which on the same threads have run.
    addresses: Vec<(u32, Option<usize>, usize)>,
    /// Whether every input may have a base.
    has_bases: bool,
    tier: Tier,
}

impl<'a> Planner<'a> {
    /// `others` are the regions that start at the same op.
    pub fn new(
        start: usize,
        observed: Option<Values>,
        others: &[Region],
        (code, tier): (&'a Code, Tier),
    ) -> Self {
        let speculation = match others.iter().any(Region::is_spent) {
            true => Speculation::Barred,
            false => Speculation::Allowed,
        };
        Self {
            // Else there could be a plan for each mix of bases.
            has_bases: !others.is_empty(),
            plan: Plan {
                ops: start..start,
                observed,
                speculation,
                ..Plan::default()
            },
            addresses: Vec::new(),
            code,
            forks: Forks::default(),
            tier,
            defined: BTreeMap::new(),
        }
    }

    /// Whether a register has a row of its own here.
    pub fn has_row(&self, register: u32, registers: &Registers) -> bool {
        match self.defined.get(&register) {
            Some(definition) => !definition.is_uniform,
            None => registers.at(register).pattern == PatternId::NONE,
        }
    }

    pub fn defines(&self, register: u32) -> bool {
        self.defined.contains_key(&register)
    }

    /// Whether threads that have jumped past this op will read a register, so that it must keep their values.
    fn merges(&self, register: u32) -> bool {
        (self.forks.targets()).any(|it| self.code.is_live_before(it, register))
    }

    fn add(&mut self, reads: &[u32], results: &[u32], is_uniform: bool, registers: &Registers) {
        let merged = Vec::from_iter(results.iter().copied().filter(|&it| self.merges(it)));
        for &register in reads.iter().chain(&merged) {
            let slot = registers.at(register);
            if !self.defines(register) && self.plan.input(register).is_none() {
                self.plan.inputs.push(Input {
                    register,
                    width: slot.width,
                    has_base: self.has_bases
                        || slot.pattern != PatternId::NONE
                        || slot.row.base != 0
                        || slot.width == Width::Predicate,
                    wants: Some(slot.pattern)
                        .filter(|_| slot.is_uniform() && slot.width != Width::Predicate)
                        .filter(|_| !merged.contains(&register)),
                });
            }
        }
        let pc = self.plan.ops.end;
        for &result in results {
            let is_uniform = is_uniform && !merged.contains(&result);
            self.defined.insert(result, Definition { pc, is_uniform });
        }
        self.plan.ops.end += 1;
        self.forks.arrive(pc + 1);
    }

    pub fn steps(&mut self) -> bool {
        self.plan.steps += 1;
        self.plan.ops.end += 1;
        true
    }

    /// `is_busy` says that it parts the lanes of many warps.
    pub fn branch(
        &mut self,
        (test, target): (u32, usize),
        is_busy: bool,
        registers: &Registers,
    ) -> bool {
        let pc = self.end();
        let Some(skipped) = self.code.ops.get(pc + 1..target) else {
            return false;
        };
        let is_arithmetic = |it: &Op| matches!(it, Op::Compute(_) | Op::Copy { .. });
        let is_cheap = match self.forks.is_open() {
            true => skipped.len() < SHORT_SIDE,
            // As where `logf` looks for an infinity.
            false => {
                self.defines(test)
                    && skipped.len() < SHORT_SIDE / 3
                    && skipped.iter().all(is_arithmetic)
            }
        };
        let fits = (is_busy || is_cheap) && self.plan.observed.is_none();
        if fits {
            self.forks.branch(pc, target);
            self.plan.branches = true;
            self.add(&[test], &[], false, registers);
        }
        fits
    }

    pub fn jump(&mut self, target: usize, registers: &Registers) -> bool {
        let fits = self.forks.is_open() && target > self.end();
        if fits {
            self.forks.jump(target);
            self.add(&[], &[], false, registers);
        }
        fits
    }

    /// `is_protected` says that parked threads need the result's old value, so that it is a row anyway.
    pub fn copy(
        &mut self,
        (result, source): (u32, u32),
        is_protected: bool,
        registers: &Registers,
    ) -> bool {
        if is_protected || self.forks.is_open() {
            self.add(&[source], &[result], false, registers);
        } else if self.has_row(source, registers) {
            self.add_arithmetic(&[source], result, false, registers);
        } else {
            // One side of a branch may yet replace it.
            self.add(&[source], &[result], true, registers);
        }
        true
    }

    /// `is_busy` says that it makes a row even from inputs that have none.
    pub fn compute(&mut self, op: &Compute, is_busy: bool, registers: &Registers) -> bool {
        let (inputs, is_busy) = (op.inputs(), is_busy || self.forks.is_open());
        let fits =
            (is_busy || inputs.iter().any(|&it| self.has_row(it, registers))) && can_lift(op);
        if fits {
            self.add_arithmetic(inputs, op.result, is_busy, registers);
        }
        fits
    }

    fn add_arithmetic(&mut self, reads: &[u32], result: u32, is_busy: bool, registers: &Registers) {
        let is_fed = (reads.iter()).any(|&it| self.defines(it) && self.has_row(it, registers));
        let reason = reads.iter().find(|&&it| self.has_row(it, registers));
        self.add(reads, &[result], false, registers);
        // What is mostly uniform must not become a row because it was one when this was planned.
        if !is_busy
            && !is_fed
            && let Some(input) = reason.and_then(|&it| self.plan.input(it))
        {
            input.wants = Some(PatternId::NONE);
        }
    }

    /// False after a jump, until threads arrive by another.
    pub fn is_reached(&self) -> bool {
        self.forks.is_reached()
    }

    /// The op after the last that was added.
    pub fn end(&self) -> usize {
        self.plan.ops.end
    }

    /// If the region cannot end here, this returns an op at which to try. Its threads may not have met
    /// again, or a register that is read later may be uniform, and should not become a row.
    pub fn finish(
        mut self,
        patterns: &Patterns,
        is_protected: impl Fn(u32) -> bool,
    ) -> Result<Plan, usize> {
        if let Some(branch) = self.forks.opened() {
            return Err(branch);
        }
        for (&register, &Definition { pc, is_uniform }) in &self.defined {
            if !self.code.is_live_before(self.plan.ops.end, register) {
                continue;
            }
            if is_uniform {
                return Err(pc);
            }
            self.plan.outputs.push(Output {
                register,
                pc,
                is_protected: is_protected(register),
            });
            // A sum that starts at zero is uniform only in a loop's first turn.
            if let Some(input) = self.plan.input(register) {
                input.wants.take_if(|it| *it == PatternId::UNIFORM);
            }
        }
        self.make_bundles(patterns);
        let mut members = self.plan.groups.iter().flat_map(|it| &it.members);
        self.plan.streams = members.any(|it| it.streams);
        Ok(self.plan)
    }
}

fn can_lift(op: &Compute) -> bool {
    let Some(stencil) = &op.function.stencil else {
        return false;
    };
    let (mut trial, widths) = (Assembly::new(stencil.tier, 0), &op.function.signature[1..]);
    let anything = |&width: &Width| Strip::of(width, |_| trial.anything(width));
    let inputs: Vec<_> = widths.iter().map(anything).collect();
    lift(&mut trial, stencil, &inputs, op.width).is_some()
}
