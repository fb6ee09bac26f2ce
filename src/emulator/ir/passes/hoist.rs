//! Moves arithmetic that is the same in every block to the prologue, and leaves a copy in its place.

use std::collections::HashMap;

use super::definitions;
use crate::emulator::ir::{Instruction, Law, Operation, Routine};

pub fn hoist(kernel: &mut Routine) {
    let counts = definitions(kernel);
    // For each register, one that the prologue can read and that holds the same.
    let mut early = vec![None; kernel.registers.len()];
    kernel.fixed().for_each(|it| early[it.number()] = Some(it));
    for (register, invariant) in &kernel.invariants {
        if invariant.varies_by_block() {
            early[register.number()] = None;
        }
    }
    let mut truncations = HashMap::new();
    let mut blocks = std::mem::take(&mut kernel.blocks);
    for instruction in blocks.iter_mut().flat_map(|it| &mut it.instructions) {
        if !instruction.operation.is_pure() {
            continue;
        }
        let inputs = instruction.inputs.iter().map(|it| early[it.number()]);
        let Some(inputs) = inputs.collect::<Option<Vec<_>>>() else {
            continue;
        };
        let (result, mut hoisted) = (instruction.results[0], inputs[0]);
        if let Operation::Compute(function) = &instruction.operation {
            // Each access to a local array truncates its address, and a region checks each register once.
            let truncated = (function.law == Law::Truncate).then_some(inputs[0]);
            let operation = std::mem::replace(&mut instruction.operation, Operation::Copy);
            let hoist = || {
                let hoisted = kernel.add_register(result.width);
                kernel.prologue.push(Instruction {
                    guard: None,
                    operation,
                    results: vec![hoisted],
                    inputs,
                    site: instruction.site,
                });
                hoisted
            };
            hoisted = match truncated {
                Some(source) => *truncations.entry(source).or_insert_with(hoist),
                None => hoist(),
            };
            instruction.inputs = vec![hoisted];
        }
        if counts[result.number()] == 1 && instruction.guard.is_none() {
            early[result.number()] = Some(hoisted);
        }
    }
    kernel.blocks = blocks;
}
