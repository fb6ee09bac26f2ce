//! Works in 32 bits where only the low word of a result is ever read.
//!
//! nvcc makes the address of a local array's element in 64, and each of a row's lanes would pay for that.

use crate::emulator::ir::opcodes::narrow_arithmetic;
use crate::emulator::ir::{Function, Instruction, Law, Operation, Register, Routine};
use crate::emulator::ptx::Width;
use crate::emulator::simd::Vectors;

pub fn narrow(routine: &mut Routine, vectors: Vectors) {
    let chosen = choose(routine, vectors);
    let is_chosen = |it: &Register| chosen[it.number()];
    let mut blocks = std::mem::take(&mut routine.blocks);
    for block in &mut blocks {
        for mut instruction in std::mem::take(&mut block.instructions) {
            let registers = instruction.results.iter().chain(&instruction.inputs);
            if registers.clone().any(is_chosen) {
                let operation = in_low_words(&instruction, vectors);
                instruction.operation = operation.expect("only those are chosen");
                for register in instruction
                    .results
                    .iter_mut()
                    .chain(&mut instruction.inputs)
                {
                    if is_chosen(register) {
                        register.width = Width::Narrow;
                        routine.registers[register.number()] = Width::Narrow;
                    } else if register.width == Width::Wide {
                        let low = routine.add_register(Width::Narrow);
                        block.instructions.push(Instruction {
                            guard: None,
                            operation: Operation::Compute(Function::truncate(vectors)),
                            results: vec![low],
                            inputs: vec![std::mem::replace(register, low)],
                            site: instruction.site,
                        });
                    }
                }
            }
            block.instructions.push(instruction);
        }
    }
    routine.blocks = blocks;
}

/// By register, whether it is wide and need not be. One that would have to truncate a row stays.
fn choose(routine: &Routine, vectors: Vectors) -> Vec<bool> {
    let mut is_fixed = vec![false; routine.registers.len()];
    routine.fixed().for_each(|it| is_fixed[it.number()] = true);
    let each = routine.registers.iter().zip(&is_fixed);
    let mut chosen = Vec::from_iter(each.map(|(&it, is_fixed)| it == Width::Wide && !is_fixed));
    let wide = |instruction: &Instruction| {
        let all = instruction.results.iter().chain(&instruction.inputs);
        let own = all.filter(|it| it.width == Width::Wide && !is_fixed[it.number()]);
        let numbers = Vec::from_iter(own.map(|it| it.number()));
        (!numbers.is_empty()).then(|| (numbers, in_low_words(instruction, vectors).is_some()))
    };
    // An instruction's registers are narrowed together, or not at all.
    let (all, mut changed) = (
        Vec::from_iter(routine.instructions().filter_map(wide)),
        true,
    );
    while std::mem::take(&mut changed) {
        for (numbers, can_narrow) in all.iter().chain(all.iter().rev()) {
            if !(*can_narrow && numbers.iter().all(|&it| chosen[it])) {
                numbers
                    .iter()
                    .for_each(|&it| changed |= std::mem::take(&mut chosen[it]));
            }
        }
    }
    chosen
}

/// What gives the low word of an instruction's result from those of its inputs.
fn in_low_words(instruction: &Instruction, vectors: Vectors) -> Option<Operation> {
    let law = match &instruction.operation {
        Operation::Copy => return Some(Operation::Copy),
        Operation::Compute(function) => function.law,
        _ => return None,
    };
    match law {
        Law::Truncate | Law::Extend(_) => Some(Operation::Copy),
        Law::Select => Some(Operation::Compute(Function::select(vectors, Width::Narrow))),
        _ => narrow_arithmetic(vectors, law, instruction.inputs.len()).map(Operation::Compute),
    }
}
