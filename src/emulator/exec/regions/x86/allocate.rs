//! Gives each value a register. When none is free, the value whose next use is furthest leaves.

use iced_x86::{Code, IcedError, Instruction, MemoryOperand, Register};

use super::assembly::{Assembly, FRAME, Traits};
use super::step::{Bank, MOST_BINDINGS, Place, Step, Value};
use super::{VECTOR, vex};
use crate::emulator::simd::{Tier, lanes_of};

/// By bank, a bit for each register that values may have. `k0` cannot mask, and the routine has
/// `rsp`, `rsi` and `rdi`.
const USABLE: [u32; 3] = [u32::MAX, 0b1111_1110, 0b1111_1111_0010_1111];
/// The vector registers that every encoding can name.
const LOW: u32 = 0xffff;

/// How a value that is in no register gets into one.
#[derive(Clone, Copy, Default)]
enum Home<'a> {
    /// It has not left yet, or else any content will do.
    #[default]
    Nowhere,
    /// This step makes it from nothing but the frame.
    Step(&'a Step),
    Spilled(usize),
}

#[derive(Clone, Default)]
struct Life<'a> {
    /// Its next use, as an index into the allocator's.
    next: Option<u32>,
    register: Option<u32>,
    home: Home<'a>,
}

struct Allocator<'a> {
    tier: Tier,
    values: &'a [Traits],
    lives: Vec<Life<'a>>,
    /// Every reading of a value, last first, with the one that follows it for the same value.
    uses: Vec<Option<u32>>,
    /// By bank and number.
    holders: [[Value; 32]; 3],
    /// By bank, the registers that have holders.
    held: [u32; 3],
    /// By bank, the registers that the current step needs.
    pinned: [u32; 3],
    frame_bytes: usize,
    unused_spills: Vec<usize>,
    code: Vec<Instruction>,
}

/// Returns the instructions, and the bytes of a frame of this size with what is spilled added.
pub fn allocate(
    (assembly, steps): (&Assembly, &[Step]),
    frame_bytes: usize,
) -> Result<(Vec<Instruction>, usize), IcedError> {
    let (mut lives, mut needed) = (vec![Life::default(); assembly.values.len()], Vec::new());
    let mut uses = Vec::new();
    for step in steps.iter().rev() {
        if step.is_pure && step.results().all(|it| lives[it.0 as usize].next.is_none()) {
            continue;
        }
        match step.results().next() {
            Some(result) if step.is_constant() => {
                lives[result.0 as usize].home = Home::Step(step);
            }
            _ => needed.push(step),
        }
        for value in step.reads() {
            let later = lives[value.0 as usize].next.replace(uses.len() as u32);
            uses.push(later);
        }
    }
    let mut allocator = Allocator {
        tier: assembly.tier,
        values: &assembly.values,
        lives,
        uses,
        holders: [[Value(0); 32]; 3],
        held: [0; 3],
        pinned: [0; 3],
        frame_bytes: frame_bytes.next_multiple_of(VECTOR),
        unused_spills: Vec::new(),
        code: Vec::new(),
    };
    for step in needed.into_iter().rev() {
        allocator.place(step)?;
    }
    Ok((allocator.code, allocator.frame_bytes))
}

impl<'a> Allocator<'a> {
    fn bank(&self, value: Value) -> Bank {
        self.values[value.0 as usize].bank
    }

    fn life(&mut self, value: Value) -> &mut Life<'a> {
        &mut self.lives[value.0 as usize]
    }

    fn allowed(&self, value: Value) -> u32 {
        match self.bank(value) {
            Bank::Vector if self.values[value.0 as usize].is_low => LOW,
            bank => USABLE[bank as usize],
        }
    }

    fn place(&mut self, step: &Step) -> Result<(), IcedError> {
        self.pinned = [0; 3];
        let mut numbers = [0; MOST_BINDINGS];
        for value in step.reads() {
            if let Some(number) = self.life(value).register {
                self.pinned[self.bank(value) as usize] |= 1 << number;
            }
        }
        for (binding, number) in step.bindings.iter().zip(&mut numbers) {
            if let Some(value) = binding.read {
                *number = self.fetch(value)?;
                let later = self.life(value).next.and_then(|it| self.uses[it as usize]);
                self.life(value).next = later;
            }
        }
        for (binding, number) in step.bindings.iter().zip(&mut numbers) {
            let (Some(old), Some(new)) = (binding.read, binding.write) else {
                continue;
            };
            let is_spent =
                self.life(old).next.is_none() && step.reads().filter(|&it| it == old).count() == 1;
            if is_spent && self.allowed(new) >> *number & 1 == 1 {
                self.release(old);
                self.assign(new, *number);
            } else {
                let (bank, to) = (self.bank(new), self.take(new)?);
                let (to, from) = (
                    bank.first(self.tier) + to,
                    bank.first(self.tier) + std::mem::replace(number, to),
                );
                (self.code).push(Instruction::with2(moves(bank, self.tier)[0], to, from)?);
            }
        }
        step.reads().for_each(|it| self.release_if_spent(it));
        for (binding, number) in step.bindings.iter().zip(&mut numbers) {
            if let (None, Some(new)) = (binding.read, binding.write) {
                *number = self.take(new)?;
            }
        }
        self.code.push(renamed(step, numbers));
        step.results().for_each(|it| self.release_if_spent(it));
        Ok(())
    }

    fn fetch(&mut self, value: Value) -> Result<u32, IcedError> {
        if let Some(number) = self.life(value).register {
            return Ok(number);
        }
        let (bank, number) = (self.bank(value), self.take(value)?);
        match self.life(value).home {
            Home::Nowhere => {}
            Home::Step(step) => self.code.push(renamed(step, [number; MOST_BINDINGS])),
            Home::Spilled(offset) => {
                let (to, from) = (bank.first(self.tier) + number, in_frame(offset));
                (self.code).push(Instruction::with2(moves(bank, self.tier)[1], to, from)?);
            }
        }
        Ok(number)
    }

    /// Gives a value a register that the current step does not need.
    fn take(&mut self, value: Value) -> Result<u32, IcedError> {
        let bank = self.bank(value);
        let choices = self.allowed(value) & !self.pinned[bank as usize];
        let free = choices & !self.held[bank as usize];
        if free != 0 {
            // The highest, which leaves the low ones for what needs them.
            self.assign(value, free.ilog2());
            return Ok(free.ilog2());
        }
        let holders = &self.holders[bank as usize];
        let next_use = |number: u32| self.lives[holders[number as usize].0 as usize].next;
        let numbers = lanes_of(choices).map(|it| it as u32);
        let number = (numbers.min_by_key(|&it| next_use(it))).expect("a step has few operands");
        let holder = holders[number as usize];
        self.life(holder).register = None;
        if let Home::Nowhere = self.life(holder).home {
            let offset = self.unused_spills.pop().unwrap_or(self.frame_bytes);
            self.frame_bytes = self.frame_bytes.max(offset + self.tier.bytes());
            self.life(holder).home = Home::Spilled(offset);
            let (to, from) = (in_frame(offset), bank.first(self.tier) + number);
            (self.code).push(Instruction::with2(moves(bank, self.tier)[2], to, from)?);
        }
        self.assign(value, number);
        Ok(number)
    }

    fn assign(&mut self, value: Value, number: u32) {
        let bank = self.bank(value) as usize;
        self.life(value).register = Some(number);
        self.holders[bank][number as usize] = value;
        self.held[bank] |= 1 << number;
        self.pinned[bank] |= 1 << number;
    }

    fn release_if_spent(&mut self, value: Value) {
        if self.life(value).next.is_none() {
            self.release(value);
        }
    }

    fn release(&mut self, value: Value) {
        let (bank, life) = (self.bank(value) as usize, std::mem::take(self.life(value)));
        if let Some(number) = life.register {
            self.held[bank] &= !(1 << number);
            self.pinned[bank] &= !(1 << number);
        }
        if let Home::Spilled(offset) = life.home {
            self.unused_spills.push(offset);
        }
    }
}

/// What copies, loads and stores a register. None changes the flags.
fn moves(bank: Bank, tier: Tier) -> [Code; 3] {
    use Code::*;
    match bank {
        Bank::Vector => [
            EVEX_Vmovaps_zmm_k1z_zmmm512,
            EVEX_Vmovaps_zmm_k1z_zmmm512,
            EVEX_Vmovaps_zmmm512_k1z_zmm,
        ]
        .map(|it| tier.pick(vex::narrowed(it), it)),
        Bank::Mask => [VEX_Kmovq_kr_km64, VEX_Kmovq_kr_km64, VEX_Kmovq_m64_kr],
        Bank::General => [Mov_r64_rm64, Mov_r64_rm64, Mov_rm64_r64],
    }
}

fn in_frame(offset: usize) -> MemoryOperand {
    MemoryOperand::with_base_displ(FRAME, offset as i64)
}

/// The step's instruction with the register of each binding's number.
fn renamed(step: &Step, numbers: [u32; MOST_BINDINGS]) -> Instruction {
    let mut instruction = step.instruction;
    for (binding, mut number) in step.bindings.iter().zip(numbers) {
        // As in `xor a, a`, where the operands need only be the same.
        if (binding.read, binding.write) == (None, None) {
            number = numbers[0];
        }
        let like = |register: Register| match register.is_gpr8() && number >= 4 {
            // The second bytes of the first four come between.
            true => Register::SPL + (number - 4),
            false => register.base() + number,
        };
        match binding.place {
            Place::Operand(it) => {
                instruction.set_op_register(it, like(instruction.op_register(it)))
            }
            Place::Opmask => instruction.set_op_mask(like(Register::K0)),
            Place::Base => instruction.set_memory_base(like(Register::RAX)),
            Place::Index => instruction.set_memory_index(like(Register::RAX)),
        }
    }
    instruction
}
