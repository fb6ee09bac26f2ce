//! Spares arithmetic the making of a GPU's one NaN, where its result only goes into more arithmetic.

use super::liveness::{Liveness, RegisterSet};
use crate::emulator::ir::{Function, Instruction, Law, Nans, Operation, Routine};

pub fn relax(routine: &mut Routine) {
    let at_end = Liveness::by(routine, step_back).at_end;
    for (block, mut seen) in routine.blocks.iter_mut().zip(at_end) {
        for instruction in block.instructions.iter_mut().rev() {
            if let Operation::Compute(function) = &mut instruction.operation
                && let Nans::Canonical(any) = &function.nans
                && !seen.contains(instruction.results[0])
            {
                *function = Function {
                    nans: Nans::Relaxed,
                    ..Function::clone(any)
                };
            }
            step_back(&mut seen, instruction);
        }
    }
}

/// For the set of registers whose bits may yet be seen, even if they are a NaN's.
fn step_back(seen: &mut RegisterSet, instruction: &Instruction) {
    let is_seen = instruction.results.iter().any(|&it| seen.contains(it));
    let shows_inputs = match &instruction.operation {
        Operation::Copy => is_seen,
        Operation::Compute(function)
            if function.law == Law::Select || matches!(function.nans, Nans::Kept) =>
        {
            is_seen
        }
        Operation::Compute(function) => matches!(function.nans, Nans::Seen),
        _ => true,
    };
    if shows_inputs {
        seen.step_back(instruction);
    } else if instruction.guard.is_none() {
        seen.remove(instruction.results[0]);
    }
}
