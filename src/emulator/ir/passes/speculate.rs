//! Moves the arithmetic of addresses ahead of short branches, so that a region can take those in.
//!
//! A region finds its accesses before it starts, so it must end at an instruction that makes an index.

use std::collections::HashSet;
use std::ops::Range;

use super::definitions;
use super::liveness::Liveness;
use super::variation::{Shape, Variations};
use crate::emulator::ir::{Instruction, Operation, Register, Routine};

/// Each address that moves up takes a register, and is made for threads that may not need it.
const LONGEST_SPAN: usize = 64;

pub fn speculate(routine: &mut Routine) {
    let (counts, variations) = (definitions(routine), Variations::of(routine));
    let liveness = Liveness::of(routine);
    let mut predecessors = vec![Vec::new(); routine.blocks.len() + 1];
    for block in 0..routine.blocks.len() {
        (routine.successors(block)).for_each(|it| predecessors[it].push(block));
    }
    let mut first = 0;
    while first < routine.blocks.len() {
        let span = span_from(first, routine, &predecessors, &variations);
        let is_free =
            |it: Register| counts[it.number()] == 1 && !liveness.at_start[first].contains(it);
        move_up(routine, span.clone(), is_free);
        first = span.end;
    }
}

/// This block and those that follow, up to a place at which threads that part have met again.
/// No jump leads into them, out of them or back.
fn span_from(
    first: usize,
    routine: &Routine,
    predecessors: &[Vec<usize>],
    variations: &Variations,
) -> Range<usize> {
    let may_part = |it: Register| variations.get(it).shape == Shape::Varying;
    let (mut end, mut furthest, mut length) = (first + 1, first, 0);
    for (number, block) in routine.blocks.iter().enumerate().skip(first) {
        if number > first {
            length += block.instructions.len();
            let is_entered = predecessors[number]
                .iter()
                .any(|it| !(first..number).contains(it));
            if is_entered || length > LONGEST_SPAN {
                return first..if number == furthest { number } else { end };
            }
        }
        if number == furthest {
            end = number + 1;
        }
        for instruction in &block.instructions {
            match (&instruction.operation, instruction.guard) {
                (&Operation::Jump(target), guard)
                    if target > number
                        && guard.map_or(furthest > number, |it| may_part(it.register)) =>
                {
                    furthest = furthest.max(target)
                }
                (Operation::Copy | Operation::Compute(_) | Operation::Transfer(_), _) => {}
                _ if number == first && !instruction.operation.ends_block() => {}
                _ => return first..end,
            }
        }
        if furthest <= number {
            break;
        }
    }
    first..end
}

fn move_up(routine: &mut Routine, span: Range<usize>, is_free: impl Fn(Register) -> bool) {
    let [first, rest @ ..] = &mut routine.blocks[span] else {
        return;
    };
    let mut in_addresses = HashSet::<Register>::new();
    for instruction in rest.iter().flat_map(|it| &it.instructions).rev() {
        match instruction.operation {
            Operation::Transfer(_) => in_addresses.extend(&instruction.inputs[..1]),
            _ if instruction
                .results
                .iter()
                .any(|it| in_addresses.contains(it)) =>
            {
                in_addresses.extend(&instruction.inputs)
            }
            _ => {}
        }
    }
    // What the instructions that have stayed so far write.
    let mut written = HashSet::<Register>::new();
    for block in rest {
        let moves = |it: &mut Instruction| {
            let can_move = it.operation.is_pure()
                && it.guard.is_none()
                && in_addresses.contains(&it.results[0])
                && is_free(it.results[0])
                && !it.inputs.iter().any(|it| written.contains(it));
            written.extend(it.results.iter().filter(|_| !can_move));
            can_move
        };
        for instruction in block.instructions.extract_if(.., moves) {
            let feeds =
                |it: &Instruction| it.results.iter().any(|it| instruction.inputs.contains(it));
            let place = first
                .instructions
                .iter()
                .rposition(feeds)
                .map_or(0, |it| it + 1);
            first.instructions.insert(place, instruction);
        }
    }
}
