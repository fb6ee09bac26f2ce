//! Adds loads and stores to a plan.

use super::Planner;
use crate::emulator::exec::code::Transfer;
use crate::emulator::exec::observer::Values;
use crate::emulator::exec::pattern::Patterns;
use crate::emulator::exec::regions::bundle::bundle;
use crate::emulator::exec::regions::form::Forms;
use crate::emulator::exec::regions::group::{Group, Member};
use crate::emulator::exec::regions::plan::{Scattered, Speculation};
use crate::emulator::exec::regions::x86::XMM_BYTES;
use crate::emulator::exec::registers::Registers;
use crate::emulator::exec::window::{Route, Surveyed};
use crate::emulator::ir::{AccessKind, Ordering, Space};
use crate::emulator::simd::Tier;

/// Each takes much code, and several warps' should fit a turn.
const MOST_SCATTERED: usize = 5;

impl Planner<'_> {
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

    /// Only where no other access can tell that theirs have moved.
    pub(super) fn make_bundles(&mut self, patterns: &Patterns) {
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
