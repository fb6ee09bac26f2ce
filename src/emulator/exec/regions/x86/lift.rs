//! Copies a stencil's instructions, with values in place of its registers.

use std::collections::HashMap;
use std::sync::Arc;

use arrayvec::ArrayVec;
use foldhash::fast::FixedState;
use iced_x86::{Decoder, DecoderOptions, FlowControl, Instruction, InstructionInfo};
use iced_x86::{InstructionInfoFactory, Mnemonic, OpAccess, OpKind, Register};

use super::assembly::Assembly;
use super::step::{Bank, Binding, MOST_BINDINGS, Place, Step, Value};
use crate::emulator::ir::Stencil;
use crate::emulator::ptx::Width;
use crate::emulator::simd::Tier;

/// A longer one gains too little from a region, and has probably not been vectorised.
const MOST_INSTRUCTIONS: usize = 100;
const LONGEST_INSTRUCTION: usize = 15;
/// It points to what the function has captured.
const CAPTURES: Register = Register::RDI;

/// A register's value for the lanes that fill a narrow vector: half a warp, or with AVX2 a quarter.
#[derive(Clone, Copy)]
pub enum Strip {
    Predicate(Value),
    Narrow(Value),
    Wide([Value; 2]),
}

impl Strip {
    pub fn of(width: Width, mut part: impl FnMut(usize) -> Value) -> Self {
        match width {
            Width::Predicate => Self::Predicate(part(0)),
            Width::Narrow => Self::Narrow(part(0)),
            Width::Wide => Self::Wide([part(0), part(1)]),
        }
    }

    pub fn width(&self) -> Width {
        match self {
            Self::Predicate(_) => Width::Predicate,
            Self::Narrow(_) => Width::Narrow,
            Self::Wide(_) => Width::Wide,
        }
    }

    pub fn parts(&self) -> &[Value] {
        match self {
            Self::Predicate(it) | Self::Narrow(it) => std::slice::from_ref(it),
            Self::Wide(both) => both,
        }
    }
}

/// None unless the code goes straight to its end, and reads no memory but its constants.
/// Unoptimised code never does.
pub fn lift(
    to: &mut Assembly,
    stencil: &Stencil,
    inputs: &[Strip],
    result: Width,
) -> Option<Strip> {
    // SAFETY: it is this program's code, and the decoder stops at the function's first jump or end.
    let bytes = unsafe { bytes_at(stencil.code, MOST_INSTRUCTIONS * LONGEST_INSTRUCTION) };
    let decoder = Decoder::with_ip(64, bytes, stencil.code as u64, DecoderOptions::NONE);
    let mut lifter = Lifter {
        to,
        stencil,
        held: HashMap::default(),
        has_lost_captures: false,
    };
    let mut factory = InstructionInfoFactory::new();
    for instruction in decoder.into_iter().take(MOST_INSTRUCTIONS) {
        match instruction.mnemonic() {
            Mnemonic::Nop if instruction.len() == 1 => lifter.define(inputs),
            Mnemonic::Int3 => return lifter.result(result),
            // It only aligns the stack, and any use of that is refused.
            Mnemonic::Push => {}
            _ => lifter.copy(instruction, factory.info(&instruction))?,
        }
    }
    None
}

/// # Safety
/// As many of them as are read must be readable, and never change.
unsafe fn bytes_at<'a>(address: usize, count: usize) -> &'a [u8] {
    // SAFETY: the caller's promise.
    unsafe { std::slice::from_raw_parts(std::ptr::with_exposed_provenance(address), count) }
}

struct Lifter<'a> {
    to: &'a mut Assembly,
    stencil: &'a Stencil,
    /// By each register's widest name.
    held: HashMap<Register, Value, FixedState>,
    has_lost_captures: bool,
}

impl Lifter<'_> {
    fn define(&mut self, inputs: &[Strip]) {
        for (number, input) in (0..).zip(inputs) {
            let first = match input {
                Strip::Predicate(_) if self.to.tier == Tier::Avx512 => Register::K1 + number,
                _ => Register::ZMM0 + 2 * number,
            };
            for (part, &value) in (0..).zip(input.parts()) {
                self.held.insert(first + part as u32, value);
            }
        }
    }

    fn result(&self, width: Width) -> Option<Strip> {
        let held = |register| self.held.get(&register).copied();
        Some(match width {
            Width::Predicate => {
                Strip::Predicate(held(self.to.tier.pick(Register::ZMM0, Register::K1))?)
            }
            Width::Narrow => Strip::Narrow(held(Register::ZMM0)?),
            Width::Wide => Strip::Wide([held(Register::ZMM0)?, held(Register::ZMM1)?]),
        })
    }

    fn copy(&mut self, mut instruction: Instruction, info: &InstructionInfo) -> Option<()> {
        if instruction.flow_control() != FlowControl::Next || instruction.rflags_read() != 0 {
            return None;
        }
        let (mut bindings, mut named) = (ArrayVec::new(), ArrayVec::<_, MOST_BINDINGS>::new());
        for number in 0..instruction.op_count() {
            let access = info.op_access(number);
            match instruction.op_kind(number) {
                OpKind::Register => {
                    let register = instruction.op_register(number);
                    bindings.push(self.bind(Place::Operand(number), register, access)?);
                    named.push(register.full_register());
                }
                OpKind::Memory if matches!(access, OpAccess::Read | OpAccess::CondRead) => {
                    named.push(instruction.memory_base());
                    self.move_constant(&mut instruction)?;
                }
                OpKind::Memory => return None,
                _ => {}
            }
        }
        if instruction.has_op_mask() {
            bindings.push(self.bind(Place::Opmask, instruction.op_mask(), OpAccess::Read)?);
            named.push(instruction.op_mask());
        }
        let mut used = info.used_registers().iter();
        if !used.all(|it| named.contains(&it.register().full_register())) {
            return None;
        }
        let step = Step {
            instruction,
            bindings,
            is_pure: true,
        };
        let copied = moved(&step, self.to.tier);
        let bindings = match copied {
            Some(_) => step.bindings,
            None => self.to.push(step),
        };
        for binding in bindings {
            if let (Place::Operand(number), Some(value)) = (binding.place, binding.write) {
                let register = instruction.op_register(number).full_register();
                self.has_lost_captures |= register == CAPTURES;
                self.held.insert(register, copied.unwrap_or(value));
            }
        }
        Some(())
    }

    fn bind(&mut self, place: Place, register: Register, access: OpAccess) -> Option<Binding> {
        let bank = Bank::of(register)?;
        let (reads, writes) = match access {
            OpAccess::None => (false, false),
            OpAccess::Read | OpAccess::CondRead => (true, false),
            OpAccess::Write => (register.is_gpr16(), true),
            _ => (true, true),
        };
        let read = match self.held.get(&register.full_register()) {
            _ if !reads => None,
            Some(&value) => Some(value),
            // An address would mean nothing in the copy.
            None if bank == Bank::General => return None,
            // The compiler names any register where it makes no difference, as to make all ones.
            None => {
                let anything = self.to.value(bank);
                self.held.insert(register.full_register(), anything);
                Some(anything)
            }
        };
        let write = writes.then(|| self.to.value(bank));
        Some(Binding { place, read, write })
    }

    /// Makes the memory operand a constant in the frame.
    fn move_constant(&mut self, instruction: &mut Instruction) -> Option<()> {
        let start = match (instruction.memory_base(), instruction.memory_index()) {
            _ if instruction.segment_prefix() != Register::None => return None,
            (Register::RIP, Register::None) => 0,
            (CAPTURES, Register::None) if !self.has_lost_captures => {
                Arc::as_ptr(&self.stencil.captures).expose_provenance()
            }
            _ => return None,
        };
        let address = start.wrapping_add(instruction.memory_displacement64() as usize);
        // SAFETY: the function reads these bytes, and is pure.
        let bytes = unsafe { bytes_at(address, instruction.memory_size().size()) };
        self.to.constant(bytes).write_to(instruction);
        Some(())
    }
}

/// The value that a step only copies to another register.
fn moved(step: &Step, tier: Tier) -> Option<Value> {
    use Mnemonic::{Vmovapd, Vmovaps, Vmovdqa, Vmovdqa32, Vmovdqa64};
    let is_move = matches!(
        step.instruction.mnemonic(),
        Vmovaps | Vmovapd | Vmovdqa | Vmovdqa32 | Vmovdqa64
    );
    match step.bindings[..] {
        [_, from] if is_move && step.instruction.op1_register().size() == tier.bytes() => from.read,
        _ => None,
    }
}
