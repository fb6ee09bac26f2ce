//! What an observer may see of a block just before an instruction.

use std::ops::Range;

use super::lanes::Lanes;
use super::registers::Registers;
use crate::emulator::ir::{Instruction, Register};
use crate::emulator::simd::{LANES, mask_where};

pub struct Probe<'a> {
    pub block: u64,
    /// Its jumps name basic blocks.
    pub instruction: &'a Instruction,
    /// The threads that have come to it, whether or not its guard lets them run it.
    pub lanes: &'a Lanes,
    /// The running call's bytes of each thread's local memory.
    pub frame: Range<u32>,
    /// How many calls led here.
    pub depth: usize,
    /// Those calls, the innermost first.
    pub callers: &'a dyn Fn() -> Vec<Caller>,
    pub(super) registers: &'a Registers,
}

#[derive(Clone, Copy, Debug)]
pub struct Caller {
    pub site: usize,
    pub frame_start: u32,
}

impl Probe<'_> {
    /// One of the instruction's inputs, in one of these threads.
    #[inline]
    pub fn input(&self, index: usize, thread: usize) -> u64 {
        assert!(self.lanes.has(thread) && thread < LANES * LANES);
        self.get(self.instruction.inputs[index], thread)
    }

    /// True only if all threads have one value for this input. They may have, even if it is false.
    pub fn is_uniform(&self, index: usize) -> bool {
        (self.registers.of(self.instruction.inputs[index])).is_uniform()
    }

    /// The threads that run the instruction.
    pub fn active(&self) -> Lanes {
        let mut lanes = *self.lanes;
        match self.instruction.guard {
            None => lanes,
            Some(guard) => lanes.take(|warp| {
                let test = |lane| self.get(guard.register, warp * LANES + lane) & 1 == 1;
                mask_where(test) ^ guard.flip()
            }),
        }
    }

    #[inline]
    fn get(&self, register: Register, thread: usize) -> u64 {
        self.registers.of(register).get(thread)
    }
}
