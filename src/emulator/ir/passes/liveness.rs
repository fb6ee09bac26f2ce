//! Which registers hold a value that a thread may still use.

use crate::emulator::ir::{Instruction, Register, Routine};

#[derive(Clone, PartialEq, Eq)]
pub struct RegisterSet(Vec<u64>);

impl RegisterSet {
    pub fn new(routine: &Routine) -> Self {
        Self(vec![0; routine.registers.len().div_ceil(64)])
    }

    pub fn contains(&self, register: Register) -> bool {
        self.0[register.number() / 64] >> (register.index % 64) & 1 == 1
    }

    pub fn insert(&mut self, register: Register) {
        self.0[register.number() / 64] |= 1 << (register.index % 64);
    }

    pub fn remove(&mut self, register: Register) {
        self.0[register.number() / 64] &= !(1 << (register.index % 64));
    }

    /// A bit for each register.
    pub fn words(&self) -> &[u64] {
        &self.0
    }

    pub fn numbers(&self) -> impl Iterator<Item = usize> {
        let words = self.0.iter().enumerate().filter(|(_, word)| **word != 0);
        words.flat_map(|(index, &word)| {
            let bits = (0..64).filter(move |bit| word >> bit & 1 == 1);
            bits.map(move |bit| index * 64 + bit)
        })
    }

    /// From what is live after an instruction to what is live before it.
    pub fn step_back(&mut self, instruction: &Instruction) {
        for &result in (instruction.results.iter()).filter(|_| instruction.guard.is_none()) {
            self.remove(result);
        }
        instruction.uses().for_each(|it| self.insert(it));
    }
}

/// By basic block.
pub struct Liveness {
    pub at_start: Vec<RegisterSet>,
    pub at_end: Vec<RegisterSet>,
}

impl Liveness {
    pub fn of(routine: &Routine) -> Self {
        Self::by(routine, RegisterSet::step_back)
    }

    /// Where only some uses count.
    pub fn by(routine: &Routine, step_back: fn(&mut RegisterSet, &Instruction)) -> Self {
        let mut at_start = vec![RegisterSet::new(routine); routine.blocks.len()];
        let mut at_end = at_start.clone();
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for (number, block) in routine.blocks.iter().enumerate().rev() {
                for next in routine.successors(number) {
                    for (word, more) in at_end[number].0.iter_mut().zip(&at_start[next].0) {
                        *word |= more;
                    }
                }
                let mut live = at_end[number].clone();
                (block.instructions.iter().rev()).for_each(|it| step_back(&mut live, it));
                changed |= live != at_start[number];
                at_start[number] = live;
            }
        }
        Self { at_start, at_end }
    }
}
