//! Makes a plan, op by op, from the state that a block is in.

use std::collections::BTreeMap;

use super::Region;
use super::bundle::bundle;
use super::forks::Forks;
use super::form::Forms;
use super::group::{Group, Member};
use super::plan::{Input, Output, Plan, Scattered, Speculation};
use super::x86::{Assembly, Strip, XMM_BYTES, lift};
use crate::emulator::exec::code::{Code, Compute, Op, Transfer};
use crate::emulator::exec::observer::Values;
use crate::emulator::exec::pattern::{PatternId, Patterns};
use crate::emulator::exec::registers::Registers;
use crate::emulator::exec::window::{Route, Surveyed};
use crate::emulator::ir::{AccessKind, Ordering, Space};
use crate::emulator::ptx::Width;
use crate::emulator::simd::Tier;

/// Each takes much code, and several warps' should fit a turn.
const MOST_SCATTERED: usize = 5;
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

    /// For an op whose route holds.
    pub fn access(
        &mut self,
        (op, route): (&Transfer, &Route),
        patterns: &Patterns,
        registers: &Registers,
    ) -> bool {
        let threads = patterns.threads();
        let pattern = patterns.get(route.placed);
        let base = registers.at(op.address).row.base;
        let is_allowed = match self.plan.observed {
            None | Some(Values::None) => true,
            Some(Values::Stored) => op.access.kind == AccessKind::Load,
            Some(Values::All) => false,
        };
        if !is_plain(op) || !is_allowed {
            return false;
        }
        let guard = self.forks.is_open().then(|| self.forks.latest_change());
        let Some(forms) = Forms::of((op, route), guard.is_some(), patterns, self.tier) else {
            return false;
        };
        let is_store = op.access.kind == AccessKind::Store;
        let streams = is_store && guard.is_none() && route.spread.streams && pattern.starts_lines();
        let (groups, before) = (&mut self.plan.groups, self.plan.storing.len());
        let distance =
            |it: &Group| i32::try_from(route.host(base).addr().wrapping_sub(it.host.addr()) as i64);
        let joins = |it: &Group| {
            (it.address, it.route.placed, it.route.window.host)
                == (op.address, route.placed, route.window.host)
                && distance(it).is_ok_and(|it| it.unsigned_abs() < 1 << 30)
        };
        let kept = groups.clone();
        let index = groups.iter().position(joins).unwrap_or(groups.len());
        if index == groups.len() {
            groups.push(Group::new((op.address, base), *route, pattern));
        }
        let member = Member {
            pc: self.plan.ops.end,
            kind: op.access.kind,
            size: op.size,
            is_single: op.access.elements == 1,
            displacement: distance(&groups[index]).unwrap_or(0),
            forms,
            guard,
            streams,
        };
        let is_apart = groups[index].add(member, &pattern.offsets()[..threads]);
        if is_store && !self.plan.storing.contains(&index) {
            self.plan.storing.push(index);
        }
        if !is_apart || !self.plan.are_stores_apart() {
            self.plan.groups = kept;
            self.plan.storing.truncate(before);
            return false;
        }
        let (results, sources) = op.results_and_sources();
        self.add(sources, results, route.is_scalar, registers);
        true
    }

    /// For an op whose addresses have no pattern.
    pub fn scattered(&mut self, op: &Transfer, surveyed: &Surveyed, registers: &Registers) -> bool {
        let (pc, is_load) = (self.end(), op.access.kind == AccessKind::Load);
        let (is_local, is_single) = (
            surveyed.window.space == Space::Local,
            op.access.elements == 1,
        );
        let is_local_store = |it: &Scattered| it.is_local() && it.kind == AccessKind::Store;
        if !is_plain(op)
            || self.plan.observed.is_some()
            || !self.plan.storing.is_empty()
            || self.plan.scattered.last().is_some_and(is_local_store)
            || is_local && (op.size != 4 || surveyed.epoch == 0)
            || !(is_load || is_single && (op.size >= 4 || self.tier == Tier::Avx2))
        {
            return false;
        }
        let bytes = op.access.offset..op.access.offset + i64::from(op.size);
        let written = self.defined.get(&op.address).map(|it| it.pc);
        let address = (op.address, written, self.forks.latest_change());
        let joined = |it: &Scattered| it.bytes.start.min(bytes.start)..it.bytes.end.max(bytes.end);
        let is_neighbour = |(it, its_address): &(&mut Scattered, &_)| {
            let both = joined(it);
            (**its_address, it.kind, it.size) == (address, AccessKind::Load, op.size)
                && (it.bytes.start - bytes.start) % i64::from(op.size) == 0
                && both.end - both.start <= XMM_BYTES as i64
                && is_load
                && !it.is_close
                && !is_local
        };
        let mut earlier = self.plan.scattered.iter_mut().zip(&self.addresses);
        if let Some((earlier, _)) = earlier.find(is_neighbour) {
            earlier.bytes = joined(earlier);
            earlier.pcs.push(pc);
        } else {
            let mut access = Scattered {
                pcs: vec![pc],
                given_address: (!self.defines(op.address)).then_some(op.address),
                kind: op.access.kind,
                size: op.size,
                bytes,
                window: surveyed.window,
                is_close: surveyed.is_close
                    && self.tier == Tier::Avx512
                    && self.plan.speculation == Speculation::Allowed
                    && is_load
                    && !is_local
                    && op.size == 4,
            };
            if self.plan.scattered.len() == MOST_SCATTERED || !access.follow(surveyed) {
                return false;
            }
            self.plan.scattered.push(access);
            if !self.plan.are_stores_apart() {
                self.plan.scattered.pop();
                return false;
            }
            self.addresses.push(address);
        }
        let (results, sources) = op.results_and_sources();
        let reads = [&[op.address], sources].concat();
        self.add(&reads, results, false, registers);
        true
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

    /// Only where no other access can tell that theirs have moved.
    fn make_bundles(&mut self, patterns: &Patterns) {
        for index in 0..self.plan.groups.len() {
            let (groups, own) = (&self.plan.groups, &self.plan.groups[index]);
            let mut sharing = groups
                .iter()
                .filter(|it| it.route.window.host == own.route.window.host);
            let is_free = match own.stores() {
                true => sharing.count() == 1,
                false => !sharing.any(Group::stores),
            };
            if is_free && own.route.window.space != Space::Local {
                let pattern = patterns.get(own.route.placed);
                bundle(
                    &mut self.plan.groups[index],
                    pattern,
                    patterns.threads(),
                    self.tier,
                );
            }
        }
    }
}

fn is_plain(op: &Transfer) -> bool {
    op.access.ordering == Ordering::Weak && op.access.update.is_none() && !op.access.is_async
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
