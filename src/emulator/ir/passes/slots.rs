//! Renumbers registers so that those whose lives do not overlap share a number.
//!
//! A life is one stretch of the code with no holes. Threads that wait further on then keep their
//! values, in the form that they have, while others run the code between.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::liveness::Liveness;
use crate::emulator::ir::{Register, Routine};

/// The first and last moments of each register. An instruction reads at one, and writes at the next.
fn lives(routine: &Routine) -> Vec<Option<(usize, usize)>> {
    let liveness = Liveness::of(routine);
    let mut lives = vec![None; routine.registers.len()];
    let mut touch = |register: usize, now: usize| lives[register].get_or_insert((now, now)).1 = now;
    let mut now = 0;
    for (number, block) in routine.blocks.iter().enumerate() {
        (liveness.at_start[number].numbers()).for_each(|it| touch(it, now));
        for instruction in &block.instructions {
            let last_read = now + usize::from(!instruction.operation.is_pure());
            (instruction.uses()).for_each(|it| touch(it.number(), last_read));
            (instruction.results.iter()).for_each(|it| touch(it.number(), now + 1));
            now += 2;
        }
        (liveness.at_end[number].numbers()).for_each(|it| touch(it, now));
    }
    routine.fixed().for_each(|it| lives[it.number()] = None);
    lives
}

pub fn allocate(routine: &mut Routine) {
    let lives = lives(routine).into_iter().enumerate();
    let mut lives: Vec<_> = lives.filter_map(|(it, life)| Some((life?, it))).collect();
    lives.sort_unstable();
    let widths = std::mem::take(&mut routine.registers);
    let mut slots = vec![0; widths.len()];
    let mut unused: [Vec<u32>; 3] = Default::default();
    let mut in_use = BinaryHeap::new();
    for ((first, last), register) in lives {
        while let Some(&Reverse((until, slot))) = in_use.peek()
            && until < first
        {
            in_use.pop();
            unused[routine.registers[slot as usize] as usize].push(slot);
        }
        let width = widths[register];
        let slot = unused[width as usize].pop();
        slots[register] = slot.unwrap_or_else(|| routine.add_register(width).index);
        in_use.push(Reverse((last, slots[register])));
    }
    for register in routine.fixed().collect::<Vec<_>>() {
        slots[register.number()] = routine.add_register(register.width).index;
    }
    let rename = |register: &mut Register| register.index = slots[register.number()];
    routine
        .invariants
        .iter_mut()
        .for_each(|it| rename(&mut it.0));
    let body = routine
        .blocks
        .iter_mut()
        .flat_map(|it| &mut it.instructions);
    for instruction in body.chain(&mut routine.prologue) {
        instruction.uses_mut().for_each(rename);
        instruction.results.iter_mut().for_each(rename);
    }
}
