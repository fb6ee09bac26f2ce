//! Births on their way to and from memory.

use std::sync::Arc;

use super::{Taint, Taints};
use crate::emulator::debug::arithmetic::{Deed, looks_spoiled};
use crate::emulator::debug::log::{address_of, is_local};
use crate::emulator::exec::{Access, AccessKind, Probe, Space};
use crate::emulator::ir::Transfer;

/// Memory carries births in pieces of this many bytes.
pub(super) const PIECE: usize = 2;

fn pieces(address: u64, bytes: usize, thread: usize) -> impl Iterator<Item = (u64, usize)> {
    let owner = if is_local(address) { thread } else { 0 };
    let all = (address & !1..address.saturating_add(bytes as u64)).step_by(PIECE);
    all.map(move |it| (it, owner))
}

impl Taints<'_> {
    pub fn in_memory(&self, address: u64, bytes: usize, thread: usize) -> Taint {
        let all = pieces(address, bytes, thread).filter(|_| !self.memory.is_empty());
        all.into_iter().find_map(|it| self.memory.get(&it).cloned())
    }

    pub(super) fn set_memory(&mut self, address: u64, bytes: usize, thread: usize, taint: &Taint) {
        for piece in pieces(address, bytes, thread) {
            match taint {
                Some(birth) => drop(self.memory.insert(piece, Arc::clone(birth))),
                None if self.memory.is_empty() => return,
                None => drop(self.memory.remove(&piece)),
            }
        }
    }

    pub(super) fn transfer(&mut self, probe: &Probe, transfer: &Transfer, thread: usize) {
        let (start, size) = (
            address_of(probe, transfer, thread),
            transfer.element.bytes() as usize,
        );
        for element in 0..transfer.elements {
            let address = start.wrapping_add((element * size) as u64);
            if let Some(&result) = probe.instruction.results.get(element) {
                self.set(
                    (probe.depth, result),
                    thread,
                    self.in_memory(address, size, thread),
                );
            }
            if transfer.kind == AccessKind::Load {
                continue;
            }
            let (bits, mut taint) = (
                probe.input(1 + element, thread),
                self.input(probe, 1 + element, thread),
            );
            if taint.is_none() && looks_spoiled(bits, size, self.has_halves) {
                taint = self.birth(thread, Deed::Assigned, None, None);
            }
            if transfer.kind == AccessKind::Atomic {
                self.transfer.2[thread].1 = taint;
                continue;
            }
            let real = self.arithmetic[probe.instruction.site].input;
            if let (Some(real), true, None) =
                (real, transfer.is_argument, self.calls[thread].routine)
            {
                let (call, value) = (&mut self.calls[thread], real.worst(bits));
                call.arguments.push(value);
                call.parent = call
                    .parent
                    .take()
                    .or(taint.clone().filter(|_| !value.is_finite()));
            }
            self.set_memory(address, size, thread, &taint);
        }
        self.transfer.2[thread].0 = start;
    }

    /// Only now is it known what a load from global memory found, or what an atomic left.
    pub fn access(&mut self, site: usize, access: &Access) {
        let (depth, results) = (self.transfer.0, self.transfer.1.clone());
        let size = access.size as usize / access.elements;
        let is_global = access.space != Space::Shared;
        for thread in access
            .lanes
            .threads()
            .filter(|_| access.kind != AccessKind::Store)
        {
            let (start, operand) = self.transfer.2[thread].clone();
            // A texture's texels are known only now.
            let start = if is_global {
                access.address(thread)
            } else {
                start
            };
            for element in 0..access.elements {
                let (address, found) = (
                    start + (element * size) as u64,
                    access.value(thread, element),
                );
                let is_new = is_global && looks_spoiled(found, size, self.has_halves);
                if is_new && self.in_memory(address, size, thread).is_none() {
                    let taint = self.birth(thread, Deed::Loaded(address, size), None, None);
                    self.set_memory(address, size, thread, &taint);
                }
                if is_new && let Some(&result) = results.get(element) {
                    self.set(
                        (depth, result),
                        thread,
                        self.in_memory(address, size, thread),
                    );
                }
            }
            if access.kind != AccessKind::Atomic {
                continue;
            }
            let (before, after) = (access.value(thread, 0), access.updated(thread));
            let taint = match self.arithmetic[site]
                .input
                .map(|it| [before, after].map(|bits| it.worst(bits)))
            {
                _ if before == after => continue,
                None => operand,
                Some([_, after]) if after.is_finite() => None,
                Some([before, after]) if before.classify() == after.classify() => continue,
                Some([before, _]) if before.is_finite() && operand.is_some() => operand,
                Some([_, after]) => self.birth(thread, Deed::Accumulated, Some(after), operand),
            };
            self.set_memory(start, size, thread, &taint);
        }
    }
}
