//! Drops arithmetic whose result nothing uses, and invariants that nothing uses.

use super::liveness::{Liveness, RegisterSet};
use crate::emulator::ir::{Instruction, Routine};

pub fn remove(routine: &mut Routine) {
    // What one block no longer uses may leave more dead in another.
    let mut changed = true;
    while std::mem::take(&mut changed) {
        let liveness = Liveness::of(routine);
        for (block, live) in routine.blocks.iter_mut().zip(liveness.at_end) {
            changed |= sweep(&mut block.instructions, live);
        }
    }
    let mut used = RegisterSet::new(routine);
    let uses = routine.instructions().flat_map(Instruction::uses);
    uses.for_each(|it| used.insert(it));
    sweep(&mut routine.prologue, used.clone());
    let uses = routine.prologue.iter().flat_map(Instruction::uses);
    uses.for_each(|it| used.insert(it));
    routine.invariants.retain(|it| used.contains(it.0));
}

/// Returns whether it dropped any.
fn sweep(instructions: &mut Vec<Instruction>, mut live: RegisterSet) -> bool {
    let before = instructions.len();
    instructions.reverse();
    instructions.retain(|it| {
        let is_needed = !it.operation.is_pure() || live.contains(it.results[0]);
        if is_needed {
            live.step_back(it);
        }
        is_needed
    });
    instructions.reverse();
    instructions.len() < before
}
