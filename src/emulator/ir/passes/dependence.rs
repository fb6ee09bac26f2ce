//! What a launch of a kernel depends on, besides its shape and its arguments.

use super::liveness::RegisterSet;
use super::variation::Variations;
use crate::emulator::ir::{AccessKind, Addressing, Callee, DriverFunction, Instruction, Kernel};
use crate::emulator::ir::{Operation, Ordering, Query};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Dependence {
    /// A branch or an address may follow from what memory holds.
    pub is_steered_by_data: bool,
    /// It has an atomic that may be on global memory, and so reads what it writes.
    pub updates_memory: bool,
    /// It prints, allocates, reads a clock, or listens to other blocks or the host.
    pub is_open: bool,
}

impl Dependence {
    /// `variations` has those of each routine.
    pub fn of(kernel: &Kernel, variations: &[Variations]) -> Self {
        let mut found = Self::default();
        for (routine, variations) in kernel.routines.iter().zip(variations) {
            let mut used = RegisterSet::new(routine);
            let uses = routine.instructions().flat_map(Instruction::uses);
            uses.for_each(|it| used.insert(it));
            for instruction in routine.instructions() {
                let mut steering = instruction.steering();
                found.is_steered_by_data |= steering.any(|it| variations.get(it).by_data);
                match &instruction.operation {
                    Operation::Transfer(it) if it.addressing == Addressing::Generic => {
                        let is_used = instruction.results.iter().any(|&it| used.contains(it));
                        found.updates_memory |= it.kind == AccessKind::Atomic;
                        found.is_open |= it.ordering != Ordering::Weak && is_used;
                    }
                    Operation::Call(call) if let Callee::Driver(function) = call.callee => {
                        found.is_open |= function != DriverFunction::FailAssertion;
                    }
                    Operation::Query(Query::Clock(..)) => found.is_open = true,
                    _ => {}
                }
            }
        }
        found
    }
}
