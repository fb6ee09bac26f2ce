//! A guess at a kernel's machine code, from its PTX.

use std::collections::HashMap;

use super::classes::{self, Cost, UNROLLING};
use super::sampler::AtomicForm;

use crate::emulator::exec::{self, AccessKind};
use crate::emulator::ir::passes::{Liveness, Pass, Shape, Variations};
use crate::emulator::ir::{Instruction, Invariant, Kernel, Operation, Routine};
use crate::emulator::ptx::Width;

/// ptxas leaves a loop with more instructions as it is.
const LONGEST_UNROLLED: usize = 64;

pub struct MachineCode {
    pub(super) kernel: Kernel,
    /// By site.
    pub(super) costs: Vec<Cost>,
    pub(super) atomics: Vec<AtomicForm>,
    pub(super) registers: u32,
}

impl MachineCode {
    pub fn guess(kernel: &exec::Kernel) -> Self {
        let mut kernel = kernel.lower();
        Pass::PropagateCopies.run(&mut kernel);
        Pass::RemoveDeadCode.run(&mut kernel);
        let mut costs = vec![Cost::default(); kernel.sites.len()];
        let mut atomics = vec![AtomicForm::Plain; kernel.sites.len()];
        for routine in &kernel.routines {
            classify(&kernel, routine, &mut costs, &mut atomics);
        }
        Self {
            registers: registers(&kernel),
            kernel,
            costs,
            atomics,
        }
    }
}

fn classify(kernel: &Kernel, routine: &Routine, costs: &mut [Cost], atomics: &mut [AtomicForm]) {
    let invariants = routine.invariants.iter();
    let constants: HashMap<_, _> = invariants
        .filter_map(|&(register, invariant)| match invariant {
            Invariant::Constant(value) => Some((register.index, value)),
            _ => None,
        })
        .collect();
    let constant =
        |it: &Instruction, input: usize| constants.get(&it.inputs.get(input)?.index).copied();
    let variations = Variations::of(routine);
    for instruction in routine.instructions() {
        let (site, name) = (instruction.site, &*kernel.sites[instruction.site].name);
        costs[site] = classes::cost(name, constant(instruction, 1).is_some());
        let Operation::Transfer(transfer) = &instruction.operation else {
            continue;
        };
        let is_uniform = variations.get(instruction.inputs[0]).shape == Shape::Uniform;
        if transfer.kind != AccessKind::Atomic {
            continue;
        }
        let is_real = ["f16", "f32", "f64"].iter().any(|it| name.contains(it));
        let swaps = name.contains(".cas") || name.contains(".exch");
        let is_wide = transfer.size() > 4;
        atomics[site] = match () {
            () if swaps => AtomicForm::Plain,
            () if is_real => AtomicForm::Real,
            () if is_uniform
                && (!is_wide || constant(instruction, 1).is_some())
                && !name.contains(".inc")
                && !name.contains(".dec") =>
            {
                AtomicForm::Combined
            }
            () if is_wide => AtomicForm::Wide,
            () if name.contains(".add") && constant(instruction, 1) == Some(1) => {
                AtomicForm::Increment
            }
            () => AtomicForm::Plain,
        };
    }
    // It unrolls a loop of one block that counts an `int` by a constant, which saves the counting.
    for (number, block) in routine.blocks.iter().enumerate() {
        let [.., count, test, jump] = &block.instructions[..] else {
            continue;
        };
        let is_counted = &*kernel.sites[count.site].name == "add.s32"
            && count.results.first() == count.inputs.first()
            && constant(count, 1).is_some_and(|step| (step as i32).unsigned_abs() > 1)
            && count.results.iter().all(|it| test.inputs.contains(it));
        if is_counted
            && jump.operation.targets() == [number]
            && block.sites.len() <= LONGEST_UNROLLED
        {
            costs[jump.site].is_unrolled = true;
            for instruction in [count, test, jump] {
                let cost = &mut costs[instruction.site];
                let each = std::mem::take(&mut cost.pipes);
                cost.pipes.add(&each, 1. / UNROLLING as f64);
            }
        }
    }
}

/// A guess at what ptxas would allocate: the most words that are live at once, and a few more.
fn registers(kernel: &Kernel) -> u32 {
    let routine = &kernel.routines[0];
    let mut words: Vec<u32> = (routine.registers.iter())
        .map(|width| match width {
            Width::Predicate => 0,
            Width::Narrow => 1,
            Width::Wide => 2,
        })
        .collect();
    routine.fixed().for_each(|it| words[it.number()] = 0);
    let mut most = 0;
    for (block, mut live) in routine.blocks.iter().zip(Liveness::of(routine).at_end) {
        for instruction in block.instructions.iter().rev() {
            live.step_back(instruction);
            most = most.max(live.numbers().map(|it| words[it]).sum());
        }
    }
    most + 4
}
