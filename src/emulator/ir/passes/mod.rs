//! Named passes over the typed form, and the analyses that they and others use.

mod copies;
mod dead;
mod dependence;
mod division;
mod hoist;
mod liveness;
mod nans;
mod narrow;
mod schedule;
mod shorten;
mod slots;
mod speculate;
mod variation;

use std::collections::HashMap;

pub use dependence::Dependence;
pub use liveness::{Liveness, RegisterSet};
pub use variation::{Shape, Variation, Variations};

use super::{Instruction, Invariant, Kernel, Law, Operation, Register, Routine};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Pass {
    /// Makes the uses of a copy read its source.
    PropagateCopies,
    /// Makes one instruction again of an index's division by a constant.
    RestoreDivisions,
    /// Gives arithmetic a quicker function where its inputs are known to suit one.
    Shorten,
    /// Works in 32 bits where only the low word is read, as of an address in local memory.
    Narrow,
    /// Moves arithmetic that is the same in every block to the kernel's prologue.
    Hoist,
    /// Drops arithmetic whose result nothing uses.
    RemoveDeadCode,
    /// Lets arithmetic give any NaN, and not only the GPU's, where nothing can tell them apart.
    RelaxNans,
    /// Moves the arithmetic of addresses ahead of short branches, so that a region can take those in.
    Speculate,
    /// Moves arithmetic on indexes away from that on rows, so that regions are long.
    /// Only the kernel's own: it takes more registers, which would shorten a recursion.
    Schedule,
    /// Lets registers whose lives do not overlap share a number, so that they stay in the cache.
    AllocateSlots,
}

impl Pass {
    /// Hoisting leaves copies behind, and with them gone more can be hoisted.
    pub const ALL: [Self; 13] = [
        Self::PropagateCopies,
        Self::RestoreDivisions,
        Self::Shorten,
        Self::Narrow,
        Self::Hoist,
        Self::PropagateCopies,
        Self::Hoist,
        Self::PropagateCopies,
        Self::RemoveDeadCode,
        Self::RelaxNans,
        Self::Speculate,
        Self::Schedule,
        Self::AllocateSlots,
    ];

    pub fn run(self, kernel: &mut Kernel) {
        let routines = &mut kernel.routines;
        match self {
            Self::PropagateCopies => routines.iter_mut().for_each(copies::propagate),
            Self::RestoreDivisions => {
                (routines.iter_mut()).for_each(|it| division::restore(it, kernel.vectors))
            }
            Self::Shorten => {
                (routines.iter_mut()).for_each(|it| shorten::shorten(it, kernel.vectors))
            }
            Self::Narrow => (routines.iter_mut()).for_each(|it| narrow::narrow(it, kernel.vectors)),
            Self::Hoist => hoist::hoist(&mut routines[0]),
            Self::RemoveDeadCode => routines.iter_mut().for_each(dead::remove),
            Self::RelaxNans => routines.iter_mut().for_each(nans::relax),
            Self::Speculate => speculate::speculate(&mut routines[0]),
            Self::Schedule => schedule::schedule(&mut routines[0]),
            Self::AllocateSlots => routines.iter_mut().for_each(slots::allocate),
        }
        debug_assert_eq!(kernel.verify(), Ok(()), "after {self:?}");
    }
}

/// How many instructions define each register.
fn definitions(routine: &Routine) -> Vec<u32> {
    let mut counts = vec![0; routine.registers.len()];
    for result in routine.instructions().flat_map(|it| &it.results) {
        counts[result.number()] += 1;
    }
    counts
}

/// The low word of each register that holds a constant.
fn constants(routine: &Routine) -> HashMap<Register, u32> {
    let constant = |&(register, it): &(Register, Invariant)| match it {
        Invariant::Constant(value) => Some((register, value as u32)),
        _ => None,
    };
    routine.invariants.iter().filter_map(constant).collect()
}

/// None unless it is arithmetic that every thread does.
fn law_of(instruction: &Instruction) -> Option<Law> {
    match (&instruction.operation, instruction.guard) {
        (Operation::Compute(function), None) => Some(function.law),
        _ => None,
    }
}
