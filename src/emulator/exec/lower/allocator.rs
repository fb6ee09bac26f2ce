//! Gives PTX's endless registers rows, and reuses those of short-lived ones to stay in the cache.

use std::collections::HashMap;

use super::layout::Layout;
use crate::emulator::exec::invariant::Invariant;
use crate::emulator::exec::registers::{Predicate, RegisterCounts, Slot};
use crate::emulator::ptx::{Function, Instruction, Operand, Width};

#[derive(Clone, Copy)]
struct Register {
    width: Width,
    slot: Option<Slot>,
    writes: u32,
    is_read: bool,
    /// The block that it first appears in, and the last instruction that it appears in.
    block: Option<usize>,
    last: usize,
    /// Written before it is read, and never seen outside that block.
    is_temporary: bool,
}

pub struct Allocator {
    registers: Vec<Register>,
    counts: RegisterCounts,
    unused: [Vec<u32>; 3],
    /// In use until the current instruction ends.
    scratch: Vec<Slot>,
    invariants: HashMap<(Width, Invariant), Slot>,
    /// The slots that never change, and whether each is also the same in every block.
    fixed: HashMap<Slot, bool>,
}

/// Whether the first operand is a result. No other operand ever is.
fn has_result(instruction: &Instruction) -> bool {
    match instruction.opcode() {
        "bar" | "barrier" => instruction.name.contains(".red"),
        "brx" | "call" | "nanosleep" | "stackrestore" => false,
        _ => !matches!(instruction.operands.first(), Some(Operand::Offset(..))),
    }
}

fn each_register<'a>(
    operands: impl IntoIterator<Item = &'a Operand>,
    mut visit: impl FnMut(usize),
) {
    for operand in operands {
        operand.walk(&mut |part| {
            if let Operand::Register(register) = part {
                visit(*register);
            }
        });
    }
}

impl Allocator {
    pub fn new(function: &Function, layout: &Layout) -> Self {
        let registers = function.registers.iter().map(|&width| Register {
            width,
            slot: None,
            writes: 0,
            is_read: false,
            block: None,
            last: 0,
            is_temporary: false,
        });
        let mut allocator = Self {
            registers: registers.collect(),
            counts: [Predicate::RESERVED, 0, 0],
            unused: Default::default(),
            scratch: Vec::new(),
            invariants: HashMap::new(),
            fixed: HashMap::new(),
        };
        for (number, block) in layout.blocks.iter().enumerate() {
            for index in block.instructions.clone() {
                allocator.survey(&function.body[index], index, number);
            }
        }
        allocator
    }

    fn survey(&mut self, instruction: &Instruction, index: usize, block: usize) {
        let result_count = usize::from(has_result(instruction)).min(instruction.operands.len());
        let (results, inputs) = instruction.operands.split_at(result_count);
        let mut note = |register: usize, is_write: bool| {
            let register = &mut self.registers[register];
            match register.block {
                None => register.is_temporary = is_write && instruction.guard.is_none(),
                Some(first) => register.is_temporary &= first == block,
            }
            register.block.get_or_insert(block);
            register.last = index;
            register.writes += u32::from(is_write);
            register.is_read |= !is_write;
        };
        each_register(inputs.iter().chain(&instruction.guard), |input| {
            note(input, false)
        });
        each_register(results, |result| note(result, true));
    }

    fn fresh(&mut self, width: Width) -> Slot {
        let index = self.counts[width as usize];
        self.counts[width as usize] += 1;
        Slot { width, index }
    }

    fn reused(&mut self, width: Width) -> Slot {
        match self.unused[width as usize].pop() {
            Some(index) => Slot { width, index },
            None => self.fresh(width),
        }
    }

    pub fn slot(&mut self, number: usize) -> Slot {
        let register = self.registers[number];
        let slot = register
            .slot
            .unwrap_or_else(|| match register.is_temporary {
                true => self.reused(register.width),
                false => self.fresh(register.width),
            });
        self.registers[number].slot = Some(slot);
        slot
    }

    pub fn is_read(&self, register: usize) -> bool {
        self.registers[register].is_read
    }

    pub fn scratch(&mut self, width: Width) -> Slot {
        let slot = self.reused(width);
        self.scratch.push(slot);
        slot
    }

    pub fn invariant(&mut self, width: Width, value: Invariant) -> Slot {
        let known = self.invariants.get(&(width, value)).copied();
        known.unwrap_or_else(|| {
            let slot = self.fresh(width);
            self.invariants.insert((width, value), slot);
            self.fixed.insert(slot, !value.varies_by_block());
            slot
        })
    }

    /// Makes a register another name for `source`, if neither can ever hold anything else.
    pub fn alias(&mut self, register: usize, source: Slot) -> bool {
        let register = &mut self.registers[register];
        let is_fixed = register.writes == 1 && self.fixed.contains_key(&source);
        let can_alias = is_fixed && register.slot.is_none() && register.width == source.width;
        if can_alias {
            (register.slot, register.is_temporary) = (Some(source), false);
        }
        can_alias
    }

    /// Gives an instruction's results lasting slots, if its registers are the same in every block.
    pub fn fix_results(&mut self, instruction: &Instruction) -> bool {
        let Some((results, inputs)) = instruction.operands.split_first() else {
            return false;
        };
        let mut is_fixed = true;
        each_register(inputs, |input| {
            let slot = self.registers[input].slot;
            is_fixed &= slot.is_some_and(|slot| self.fixed.get(&slot) == Some(&true));
        });
        each_register([results], |result| {
            is_fixed &= self.registers[result].writes == 1 && self.registers[result].slot.is_none();
        });
        if is_fixed {
            each_register([results], |result| {
                let slot = self.fresh(self.registers[result].width);
                self.fixed.insert(slot, true);
                let register = &mut self.registers[result];
                (register.slot, register.is_temporary) = (Some(slot), false);
            });
        }
        is_fixed
    }

    pub fn end_instruction(&mut self, instruction: &Instruction, index: usize) {
        each_register(
            instruction.operands.iter().chain(&instruction.guard),
            |register| {
                let register = &mut self.registers[register];
                if register.is_temporary && register.last == index {
                    self.scratch.extend(register.slot.take());
                }
            },
        );
        for slot in self.scratch.drain(..) {
            self.unused[slot.width as usize].push(slot.index);
        }
    }

    pub fn finish(self) -> (RegisterCounts, Vec<(Slot, Invariant)>) {
        let invariants = self
            .invariants
            .into_iter()
            .map(|((_, value), slot)| (slot, value));
        (self.counts, invariants.collect())
    }
}
