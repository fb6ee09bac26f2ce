//! Follows each NaN and infinity of one block from where it was made.
//!
//! A register or some bytes of memory may carry a birth. Arithmetic gives or clears one by the
//! value that it makes. Anything else only passes one on, since it does not say what its bits mean.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use super::arithmetic::{Arithmetic, Birth, Deed, Real, looks_spoiled};
use super::kernel::DebugKernel;
use super::log::{address_of, is_local};
use super::tracker::Tracker;
use crate::emulator::exec::{Access, AccessKind, LANES, Probe, Space};
use crate::emulator::ir::{
    Call, Callee, Collective, Exchange, Function, LOCAL_BASE, Law, Operation, Register, Transfer,
};
use crate::emulator::ptx::Width;
use crate::emulator::simd::{by_lane, lanes_of};

type Taint = Option<Arc<Birth>>;
type Map<K, V> = HashMap<K, V, foldhash::fast::FixedState>;
/// Memory carries births in pieces of this many bytes.
const PIECE: usize = 2;

/// A call of a library's function from the user's code, which counts as one operation.
#[derive(Clone, Default)]
struct LibraryCall {
    routine: Option<usize>,
    arguments: Vec<f64>,
    parent: Taint,
}

pub struct Taints<'a> {
    kernel: &'a DebugKernel,
    pub tracker: Tracker<'a>,
    /// By site.
    arithmetic: Vec<Arithmetic>,
    has_halves: bool,
    /// By depth and register, and then by thread.
    registers: Map<(usize, u32), Vec<Taint>>,
    /// By address and, in local memory, by thread.
    memory: Map<(u64, usize), Arc<Birth>>,
    /// For each thread: the call that it is preparing or making, and where its calls' results go.
    calls: Vec<LibraryCall>,
    returns: Vec<Vec<Vec<Range<u32>>>>,
    /// The transfer whose access is heard next: its depth, its results, and each thread's address.
    transfer: (usize, Vec<Register>, Vec<(u64, Taint)>),
}

fn pieces(address: u64, bytes: usize, thread: usize) -> impl Iterator<Item = (u64, usize)> {
    let owner = if is_local(address) { thread } else { 0 };
    let all = (address & !1..address.saturating_add(bytes as u64)).step_by(PIECE);
    all.map(move |it| (it, owner))
}

impl<'a> Taints<'a> {
    pub fn new(kernel: &'a DebugKernel, threads: usize) -> Self {
        let sites = &kernel.kernel.form().sites;
        Self {
            kernel,
            tracker: Tracker::new(kernel, threads),
            arithmetic: sites.iter().map(|it| Arithmetic::of(&it.name)).collect(),
            has_halves: sites.iter().any(|it| it.name.contains("f16")),
            registers: Map::default(),
            memory: Map::default(),
            calls: vec![LibraryCall::default(); threads],
            returns: vec![Vec::new(); threads],
            transfer: (0, Vec::new(), vec![(0, None); threads]),
        }
    }

    pub fn in_memory(&self, address: u64, bytes: usize, thread: usize) -> Taint {
        let all = pieces(address, bytes, thread).filter(|_| !self.memory.is_empty());
        all.into_iter().find_map(|it| self.memory.get(&it).cloned())
    }

    fn set_memory(&mut self, address: u64, bytes: usize, thread: usize, taint: &Taint) {
        for piece in pieces(address, bytes, thread) {
            match taint {
                Some(birth) => drop(self.memory.insert(piece, Arc::clone(birth))),
                None if self.memory.is_empty() => return,
                None => drop(self.memory.remove(&piece)),
            }
        }
    }

    fn input(&self, probe: &Probe, index: usize, thread: usize) -> Taint {
        let row = self
            .registers
            .get(&(probe.depth, probe.instruction.inputs[index].index))?;
        row.get(thread)?.clone()
    }

    fn set(&mut self, (depth, register): (usize, Register), thread: usize, taint: Taint) {
        let (key, threads) = ((depth, register.index), self.calls.len());
        match (self.registers.get_mut(&key), taint) {
            (Some(row), taint) => row[thread] = taint,
            (None, None) => {}
            (None, taint) => {
                self.registers.entry(key).or_insert(vec![None; threads])[thread] = taint
            }
        }
    }

    /// In a library's function it is that call's doing, whatever the instruction.
    fn birth(&self, thread: usize, deed: Deed, value: Option<f64>, mut parent: Taint) -> Taint {
        let (call, moment) = (&self.calls[thread], self.tracker.statement(thread));
        let deed = match (call.routine, deed) {
            (Some(routine), deed) if !matches!(deed, Deed::Loaded(..) | Deed::Multiplied) => {
                let is_own =
                    |it: &Arc<Birth>| it.moment == moment && matches!(it.deed, Deed::Called(..));
                parent = parent.filter(|it| !is_own(it)).or(call.parent.clone());
                Deed::Called(routine, call.arguments.clone())
            }
            (_, deed) => deed,
        };
        Some(Arc::new(Birth {
            deed,
            value,
            thread,
            moment,
            parent,
        }))
    }

    pub fn probe(&mut self, probe: &Probe) {
        let (instruction, lanes) = (probe.instruction, probe.active());
        let result = instruction.results.first().map(|&it| (probe.depth, it));
        let is_clean = |it: &Register| !self.registers.contains_key(&(probe.depth, it.index));
        let is_clean = instruction
            .inputs
            .iter()
            .chain(&instruction.results)
            .all(is_clean);
        let is_real = self.arithmetic[instruction.site].result.is_some();
        match (&instruction.operation, result) {
            (Operation::Transfer(transfer), _) => {
                lanes
                    .threads()
                    .for_each(|it| self.transfer(probe, transfer, it));
                (self.transfer.0, self.transfer.1) = (probe.depth, instruction.results.clone());
            }
            (Operation::Sample(_), _) => {
                for &result in &instruction.results {
                    lanes
                        .threads()
                        .for_each(|it| self.set((probe.depth, result), it, None));
                }
                (self.transfer.0, self.transfer.1) = (probe.depth, instruction.results.clone());
            }
            (Operation::Call(call), _) => lanes.threads().for_each(|it| self.call(probe, call, it)),
            (Operation::Return, _) => lanes.threads().for_each(|it| self.leave(probe, it)),
            (Operation::Collective(work), _) => {
                lanes_of(lanes.warps()).for_each(|it| self.collective(probe, work, it * LANES))
            }
            (_, Some((_, it))) if it.width == Width::Predicate || is_clean && !is_real => {}
            (operation, Some(result)) => {
                let each = lanes.threads().map(|thread| {
                    let taint = match operation {
                        Operation::Copy => self.input(probe, 0, thread),
                        Operation::Compute(function) => self.compute(probe, function, thread),
                        Operation::Meet(Some(Exchange::Shuffle(_))) => {
                            let lane = probe.input(2, thread) as usize % LANES;
                            self.input(probe, 1, thread / LANES * LANES + lane)
                        }
                        _ => None,
                    };
                    (thread, taint)
                });
                for (thread, taint) in each.collect::<Vec<_>>() {
                    self.set(result, thread, taint);
                }
            }
            _ => {}
        }
    }

    fn compute(&self, probe: &Probe, function: &Function, thread: usize) -> Taint {
        let (site, count) = (probe.instruction.site, probe.instruction.inputs.len());
        let taint = |index| self.input(probe, index, thread);
        let arithmetic = &self.arithmetic[site];
        if function.law == Law::Select {
            return taint(2 - (probe.input(0, thread) & 1) as usize);
        }
        let Some(real) = arithmetic.result.filter(|_| function.name.is_none()) else {
            return (0..count)
                .filter(|_| arithmetic.keeps_bits || function.name.is_some())
                .find_map(taint);
        };
        let inputs: [u64; 4] = std::array::from_fn(|it| {
            if it < count {
                probe.input(it, thread)
            } else {
                0
            }
        });
        let value = real.worst((function.scalar)(
            inputs[0], inputs[1], inputs[2], inputs[3],
        ));
        if value.is_finite() {
            return None;
        }
        let operands = inputs.map(|bits| {
            arithmetic
                .input
                .map_or(bits as i32 as f64, |it: Real| it.worst(bits))
        });
        let spoiled = (0..count).filter(|&it| !operands[it].is_finite());
        let parents = spoiled.filter_map(|it| Some((operands[it].is_nan(), taint(it)?)));
        self.descend(
            thread,
            Deed::Computed(site, operands, count),
            value,
            parents,
        )
    }

    /// A value has the birth of an operand of its own kind, or else a new one. Each parent comes
    /// with whether it is a NaN.
    fn descend(
        &self,
        thread: usize,
        deed: Deed,
        value: f64,
        parents: impl Iterator<Item = (bool, Arc<Birth>)>,
    ) -> Taint {
        match parents.min_by_key(|it| !it.0) {
            Some((was_nan, parent)) if was_nan == value.is_nan() => Some(parent),
            parent => self.birth(thread, deed, Some(value), parent.map(|it| it.1)),
        }
    }

    /// For the warp that starts at thread `first`.
    fn collective(&mut self, probe: &Probe, work: &Collective, first: usize) {
        let instruction = probe.instruction;
        let bits = |index, thread| match probe.lanes.has(thread) {
            true => probe.input(index, thread),
            false => 0,
        };
        let inputs = (0..instruction.inputs.len()).map(|it| by_lane(|lane| bits(it, first + lane)));
        let mut results = vec![[0; LANES]; instruction.results.len()];
        work.run(&Vec::from_iter(inputs), &mut results);
        let real = self.arithmetic[instruction.site].result.map(Real::packed);
        let taint = |index: usize, lane: usize| {
            let value = real.map(|it| it.worst(results[index][lane]));
            if value.is_some_and(f64::is_finite) {
                return None;
            }
            let sources = work.sources((index, lane)).into_iter();
            let mut parents =
                sources.filter_map(|(input, lane)| self.input(probe, input, first + lane));
            let Some(value) = value else {
                return parents.next();
            };
            // A birth with no value of its own may be of either kind.
            let parents = parents.map(|it| (it.value.unwrap_or(value).is_nan(), it));
            self.descend(first + lane, Deed::Multiplied, value, parents)
        };
        let threads = (0..LANES).filter(|lane| probe.lanes.has(first + lane));
        let each = threads.flat_map(|lane| (0..results.len()).map(move |index| (index, lane)));
        for (index, lane, taint) in
            Vec::from_iter(each.map(|(index, lane)| (index, lane, taint(index, lane))))
        {
            self.set(
                (probe.depth, instruction.results[index]),
                first + lane,
                taint,
            );
        }
    }

    fn transfer(&mut self, probe: &Probe, transfer: &Transfer, thread: usize) {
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

    fn copy(&mut self, thread: usize, from: (u32, &[Range<u32>]), to: (u32, &[Range<u32>])) {
        for (source, target) in from.1.iter().zip(to.1) {
            for offset in (0..source.len().min(target.len()) as u32).step_by(PIECE) {
                let address = |start: u32| LOCAL_BASE + u64::from(start + offset);
                let taint = self.in_memory(address(from.0 + source.start), PIECE, thread);
                self.set_memory(address(to.0 + target.start), PIECE, thread, &taint);
            }
        }
    }

    fn call(&mut self, probe: &Probe, call: &Call, thread: usize) {
        let (kernel, form) = (self.kernel, self.kernel.kernel.form());
        let routine = match call.callee {
            Callee::Routine(routine) => Some(routine),
            Callee::Pointer => form
                .routines_by_address
                .get(&probe.input(0, thread))
                .copied(),
            Callee::Driver(_) => None,
        };
        let is_library = |it: usize| kernel.routines[it].lines.is_none();
        if !routine.is_some_and(is_library) {
            self.calls[thread] = LibraryCall::default();
        } else if !is_library(kernel.sites[probe.instruction.site].routine) {
            self.calls[thread].routine = routine;
        }
        if let Some(callee) = routine.map(|it| &form.routines[it]) {
            let (own, start) = (
                probe.frame.start,
                probe.frame.end.next_multiple_of(callee.frame_align),
            );
            self.copy(thread, (own, &call.arguments), (start, &callee.params));
            let results = call.results.iter().map(|it| own + it.start..own + it.end);
            self.returns[thread].push(results.collect());
        }
    }

    fn leave(&mut self, probe: &Probe, thread: usize) {
        let (kernel, routine) = (
            self.kernel,
            self.kernel.sites[probe.instruction.site].routine,
        );
        let (own, theirs) = (
            &kernel.kernel.form().routines[routine].results,
            self.returns[thread].pop(),
        );
        self.copy(
            thread,
            (probe.frame.start, own),
            (0, &theirs.unwrap_or_default()),
        );
        if self.calls[thread].routine.is_none_or(|it| it == routine) {
            self.calls[thread] = LibraryCall::default();
        }
    }
}
