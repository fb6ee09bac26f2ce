//! Follows each NaN and infinity of one block from where it was made.
//!
//! A register or some bytes of memory may carry a birth. Arithmetic gives or clears one by the
//! value that it makes. Anything else only passes one on, since it does not say what its bits mean.

mod calls;
mod memory;
mod values;

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use super::arithmetic::{Arithmetic, Birth, Deed};
use super::kernel::DebugKernel;
use super::tracker::Tracker;
use crate::emulator::exec::{LANES, Probe};
use crate::emulator::ir::{Exchange, Operation, Register};
use crate::emulator::ptx::Width;
use crate::emulator::simd::lanes_of;
use calls::LibraryCall;

type Taint = Option<Arc<Birth>>;
type Map<K, V> = HashMap<K, V, foldhash::fast::FixedState>;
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
}
