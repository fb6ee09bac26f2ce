//! Reorders a basic block so that arithmetic on indexes and work on rows each come in long runs.
//!
//! The engine gives the first no work for each thread, and compiles runs of the second. Accesses keep
//! their order, and no instruction passes one that is neither arithmetic nor an access.

use std::collections::{HashMap, HashSet};

use super::variation::{Shape, Variations};
use crate::emulator::ir::{Instruction, Operation, Register, Routine};

/// Each address that moves up takes a register, so only so many instructions are ordered together.
const WINDOW: usize = 160;

pub fn schedule(routine: &mut Routine) {
    let variations = Variations::of(routine);
    let can_move = |it: &Instruction| {
        let is_access = matches!(it.operation, Operation::Transfer(_));
        it.guard.is_none() && (it.operation.is_pure() || is_access)
    };
    for block in &mut routine.blocks {
        let runs = block.instructions.split_mut(|it| !can_move(it));
        for run in runs.flat_map(|it| it.chunks_mut(WINDOW)) {
            let mut phases = phases(run, &on_indexes(run, &variations)).into_iter();
            run.sort_by_cached_key(|_| phases.next());
        }
    }
}

/// By instruction, whether its result is likely to be uniform or to have a pattern.
fn on_indexes(run: &[Instruction], variations: &Variations) -> Vec<bool> {
    let (mut in_addresses, mut all) = (HashSet::new(), vec![false; run.len()]);
    for (instruction, is_index) in run.iter().zip(&mut all).rev() {
        if !instruction.operation.is_pure() {
            in_addresses.insert(instruction.inputs[0]);
            continue;
        }
        let result = instruction.results[0];
        let (variation, is_in_address) = (variations.get(result), in_addresses.remove(&result));
        *is_index = variation.shape != Shape::Varying || is_in_address && !variation.by_data;
        if is_in_address {
            in_addresses.extend(&instruction.inputs);
        }
    }
    all
}

/// The earliest phase for each instruction. Those on indexes have the even ones.
fn phases(run: &[Instruction], on_indexes: &[bool]) -> Vec<usize> {
    let (mut written, mut touched) = (HashMap::new(), HashMap::new());
    let latest = |phases: &HashMap<Register, usize>, registers: &[Register]| {
        let each = registers.iter().filter_map(|it| phases.get(it));
        each.copied().max().unwrap_or(0)
    };
    let mut of_rows = 0;
    let phase = |(it, &is_index): (&Instruction, &bool)| {
        let after = latest(&written, &it.inputs).max(latest(&touched, &it.results));
        let phase = match is_index {
            true => after.next_multiple_of(2),
            false => after.max(of_rows) | 1,
        };
        // Work on rows keeps its order too, which keeps few rows alive.
        of_rows = if is_index { of_rows } else { phase };
        for &register in it.inputs.iter().chain(&it.results) {
            touched.insert(register, phase.max(latest(&touched, &[register])));
        }
        written.extend(it.results.iter().map(|&it| (it, phase)));
        phase
    };
    run.iter().zip(on_indexes).map(phase).collect()
}
