//! The registers of one call, for all of a block's threads.
//!
//! A register is uniform, a base plus a pattern, or a row of its own, and which it is changes as
//! the kernel runs. The first two cost the same whatever the size of the block.

use std::hash::{Hash, Hasher};

use super::lanes::Lanes;
use super::pattern::{PatternId, Patterns};
use super::rows::{self, Buffer, row_bytes};
use crate::emulator::ir::{Register, Routine, Row};
use crate::emulator::ptx::Width;

#[derive(Clone, Copy)]
#[repr(C, align(32))]
pub struct Slot {
    /// Always valid for every warp. With a pattern, its base is the value of thread 0.
    pub row: Row,
    /// Its own words, which an invariant lacks.
    pub own: *mut u8,
    pub pattern: PatternId,
    pub width: Width,
}

impl Slot {
    #[inline(always)]
    pub fn is_uniform(&self) -> bool {
        self.pattern == PatternId::UNIFORM
    }

    #[inline(always)]
    pub fn set_uniform(&mut self, value: u64) {
        (self.row, self.pattern) = (rows::uniform(self.width, value), PatternId::UNIFORM);
    }

    #[inline(always)]
    pub fn set(&mut self, base: u64, pattern: PatternId, patterns: &Patterns) {
        match pattern {
            PatternId::UNIFORM => self.set_uniform(base),
            _ => (self.row, self.pattern) = (patterns.get(pattern).row(self.width, base), pattern),
        }
    }

    /// Its own words have been written.
    #[inline(always)]
    pub fn set_own(&mut self) {
        let words = self.own;
        (self.row, self.pattern) = (Row { base: 0, words }, PatternId::NONE);
    }

    /// `thread` must be in one of the block's warps.
    #[inline(always)]
    pub fn get(&self, thread: usize) -> u64 {
        // SAFETY: the row is valid for every warp.
        unsafe { self.row.get(self.width, thread) }
    }
}

#[derive(Default)]
pub struct Registers {
    slots: Vec<Slot>,
    words: Buffer,
}

impl Registers {
    pub fn new(routine: &Routine, warps: usize) -> Self {
        // The extra line keeps a lane's words in different rows from all sharing a set of the cache.
        let mut sizes: Vec<_> = (routine
            .registers
            .iter()
            .map(|&it| row_bytes(it, warps) + 64))
        .collect();
        (routine.invariants.iter()).for_each(|(register, _)| sizes[register.number()] = 0);
        let words = Buffer::new(sizes.iter().sum());
        let mut next = words.start::<u8>();
        let slots = routine.registers.iter().zip(sizes).map(|(&width, size)| {
            let own = next;
            next = next.wrapping_add(size);
            Slot {
                row: rows::uniform(width, 0),
                own,
                pattern: PatternId::UNIFORM,
                width,
            }
        });
        Self {
            slots: slots.collect(),
            words,
        }
    }

    pub fn bytes(&self) -> usize {
        self.words.bytes() + size_of_val(&self.slots[..])
    }

    /// `number` must be one of the routine's, as each in a verified form is.
    #[inline(always)]
    pub fn at(&self, number: u32) -> &Slot {
        debug_assert!((number as usize) < self.slots.len());
        // SAFETY: ops run only with the registers of their own routine.
        unsafe { &*self.slots.as_ptr().add(number as usize) }
    }

    /// As `at`, for a loop that also stores through pointers.
    #[inline(always)]
    pub fn slots<'a>(&'a self) -> impl Fn(u32) -> &'a Slot {
        let first = self.slots.as_ptr();
        // SAFETY: as above.
        move |number| unsafe { &*first.add(number as usize) }
    }

    #[inline(always)]
    pub fn at_mut(&mut self, number: u32) -> &mut Slot {
        debug_assert!((number as usize) < self.slots.len());
        // SAFETY: as above.
        unsafe { &mut *self.slots.as_mut_ptr().add(number as usize) }
    }

    #[inline(always)]
    pub fn of(&self, register: Register) -> &Slot {
        self.at(register.index)
    }

    pub fn hash(&self, lanes: &Lanes, hasher: &mut impl Hasher) {
        for slot in &self.slots {
            match slot.pattern {
                PatternId::NONE => lanes.threads().for_each(|it| slot.get(it).hash(hasher)),
                pattern => (pattern, slot.row.base).hash(hasher),
            }
        }
    }
}
