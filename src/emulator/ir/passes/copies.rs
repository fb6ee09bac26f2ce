//! Makes the uses of a copy read its source. The copy itself is left for `dead` to drop.

use std::collections::HashMap;

use super::definitions;
use crate::emulator::ir::{Operation, Register, Routine};

pub fn propagate(routine: &mut Routine) {
    of_fixed_values(routine);
    along_straight_code(routine);
}

/// A register whose one definition copies a fixed one can never hold anything else.
fn of_fixed_values(routine: &mut Routine) {
    let counts = definitions(routine);
    let mut same = vec![None; routine.registers.len()];
    routine.fixed().for_each(|it| same[it.number()] = Some(it));
    for instruction in routine.instructions() {
        if let (Operation::Copy, None) = (&instruction.operation, instruction.guard)
            && counts[instruction.results[0].number()] == 1
        {
            same[instruction.results[0].number()] = same[instruction.inputs[0].number()];
        }
    }
    let instructions = routine
        .blocks
        .iter_mut()
        .flat_map(|it| &mut it.instructions);
    for register in instructions.flat_map(|it| it.uses_mut()) {
        *register = same[register.number()].unwrap_or(*register);
    }
}

/// Any other copy holds until its source or its result changes, or a jump lands.
fn along_straight_code(routine: &mut Routine) {
    let mut is_target = vec![false; routine.blocks.len()];
    for &target in routine.instructions().flat_map(|it| it.operation.targets()) {
        is_target[target] = true;
    }
    // A source is known with how often it had been defined by then.
    let mut sources: HashMap<Register, (Register, u32)> = HashMap::new();
    let mut versions = vec![0; routine.registers.len()];
    for (block, is_target) in routine.blocks.iter_mut().zip(is_target) {
        if is_target {
            sources.clear();
        }
        for instruction in &mut block.instructions {
            // Only arithmetic may have a result among its inputs.
            let mut barred = instruction.results.clone();
            barred.retain(|_| !instruction.operation.is_pure());
            for register in instruction.uses_mut() {
                if let Some(&(source, version)) = sources.get(register)
                    && versions[source.number()] == version
                    && !barred.contains(&source)
                {
                    *register = source;
                }
            }
            for result in &instruction.results {
                versions[result.number()] += 1;
                sources.remove(result);
            }
            if let (Operation::Copy, None) = (&instruction.operation, instruction.guard) {
                let source = instruction.inputs[0];
                sources.insert(instruction.results[0], (source, versions[source.number()]));
            }
        }
    }
}
