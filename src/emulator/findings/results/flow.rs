//! Follows a value through x86-64 code, along every path. Whatever is in doubt counts as a use.

use std::collections::{BTreeSet, HashSet};

use iced_x86::Register::{
    self, R8, R9, R12, R13, R14, R15, RAX, RBP, RBX, RCX, RDI, RDX, RSI, RSP,
};
use iced_x86::{FlowControl, Instruction, InstructionInfoFactory, Mnemonic, OpAccess, OpKind};

use crate::emulator::findings::binary::{Binary, Symbol};

const ARGUMENTS: [Register; 6] = [RDI, RSI, RDX, RCX, R8, R9];
const PRESERVED: [Register; 6] = [RBX, RBP, R12, R13, R14, R15];
const DEEPEST_CALL: usize = 6;
const MOST_STEPS: usize = 200_000;
/// Of a `cudaError_t`.
const BYTES: i64 = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flow {
    Dropped,
    Returned,
    Used,
}

/// Where copies of the value are.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Copies {
    registers: BTreeSet<Register>,
    /// Local variables, by their offset from the frame pointer.
    slots: BTreeSet<i64>,
}

pub struct Follower<'a> {
    binary: &'a Binary,
    effects: InstructionInfoFactory,
    steps: usize,
    /// Whether the value was put in a local variable.
    pub has_stored: bool,
}

impl<'a> Follower<'a> {
    pub fn new(binary: &'a Binary) -> Self {
        Self {
            binary,
            effects: InstructionInfoFactory::new(),
            steps: 0,
            has_stored: false,
        }
    }

    /// What becomes of the result of the call that returns to `address`. None if the code cannot be read.
    pub fn after_call(&mut self, address: u64) -> Option<Flow> {
        self.binary.function_at(address)?;
        self.instruction(address)?;
        Some(self.follow(address, [RAX].into(), 0).unwrap_or(Flow::Used))
    }

    fn instruction(&self, at: u64) -> Option<Instruction> {
        let decoded = self.binary.instructions(&(at..at + 1)).next();
        decoded.filter(|it| !it.is_invalid())
    }

    /// Here and below, None is a use.
    fn follow(&mut self, start: u64, registers: BTreeSet<Register>, depth: usize) -> Option<Flow> {
        let (mut flow, mut seen) = (Flow::Dropped, HashSet::new());
        let slots = BTreeSet::new();
        let mut paths = vec![(start, Copies { registers, slots })];
        while let Some((at, mut copies)) = paths.pop() {
            if copies == Copies::default() || !seen.insert((at, copies.clone())) {
                continue;
            }
            self.steps += 1;
            let it = self.instruction(at).filter(|_| self.steps < MOST_STEPS)?;
            let function = self.binary.function_at(at)?;
            self.step(&it, function, &mut copies)?;
            // Only a call that never returns is a function's last instruction.
            let mut next =
                Vec::from_iter(Some(it.next_ip()).filter(|it| function.addresses.contains(it)));
            match it.flow_control() {
                FlowControl::Call | FlowControl::IndirectCall => {
                    self.call(&it, &mut copies, depth)?
                }
                FlowControl::ConditionalBranch => next.push(it.near_branch_target()),
                FlowControl::UnconditionalBranch => {
                    next = vec![it.near_branch_target()];
                    // A tail call into another file.
                    if self.binary.function_at(next[0]).is_none() {
                        self.call(&it, &mut copies, depth)?;
                        next.clear();
                    }
                }
                // A `switch`, which may go to any instruction.
                FlowControl::IndirectBranch => {
                    copies.registers.is_empty().then_some(())?;
                    next = (self
                        .binary
                        .instructions(&function.addresses)
                        .map(|it| it.ip()))
                    .collect();
                }
                FlowControl::Return if copies.registers.contains(&RDX) => return None,
                FlowControl::Return => {
                    if copies.registers.contains(&RAX) && !self.ends_as_void(function, at) {
                        flow = Flow::Returned;
                    }
                    next.clear();
                }
                FlowControl::Exception | FlowControl::Interrupt => next.clear(),
                _ => {}
            }
            paths.extend(next.into_iter().map(|at| (at, copies.clone())));
        }
        Some(flow)
    }

    /// A plain move makes a copy. Any other read is a use, and a write ends a copy.
    fn step(&mut self, it: &Instruction, function: &Symbol, copies: &mut Copies) -> Option<()> {
        let is_move = it.mnemonic() == Mnemonic::Mov;
        let register = |operand| {
            (is_move && it.op_kind(operand) == OpKind::Register)
                .then(|| it.op_register(operand).full_register())
        };
        let (target, source) = (register(0), register(1));
        let effects = self.effects.info(it);
        let mut is_copied = false;
        for used in effects.used_registers() {
            let full = used.register().full_register();
            if used.access() != OpAccess::Write && copies.registers.contains(&full) {
                is_copied |= source == Some(full);
                (source == Some(full)).then_some(())?;
            }
        }
        let slot = slot_of(it);
        for used in effects.used_memory() {
            let size = used.memory_size().size() as i64;
            let Some(slot) = slot.filter(|_| used.base() == RBP) else {
                continue;
            };
            let overlaps = |other: &i64| (slot - BYTES + 1..slot + size).contains(other);
            if used.access() == OpAccess::Write {
                copies.slots.retain(|other| !overlaps(other));
            } else if copies.slots.iter().any(overlaps) {
                is_copied = target.map(|_| true)?;
            }
        }
        for used in effects.used_registers() {
            if used.access() == OpAccess::Write {
                copies.registers.remove(&used.register().full_register());
            }
        }
        match target {
            _ if !is_copied => {}
            Some(target) => drop(copies.registers.insert(target)),
            None => {
                copies
                    .slots
                    .insert(slot.filter(|slot| self.is_private(function, *slot))?);
                self.has_stored = true;
            }
        }
        Some(())
    }

    fn call(&mut self, it: &Instruction, copies: &mut Copies, depth: usize) -> Option<()> {
        let callee = self.binary.function_at(it.near_branch_target());
        let given = copies.registers.iter().filter(|it| ARGUMENTS.contains(it));
        let given: BTreeSet<_> = given.copied().collect();
        (copies.registers).retain(|register| {
            PRESERVED.contains(register) || callee.is_some_and(|it| self.spares(it, *register, 0))
        });
        if !given.is_empty() {
            let callee = callee.filter(|_| depth < DEEPEST_CALL)?;
            if self.follow(callee.addresses.start, given, depth + 1)? == Flow::Returned {
                copies.registers.insert(RAX);
            }
        }
        Some(())
    }

    /// An optimiser keeps a value in any register that it knows a function to leave alone.
    fn spares(&mut self, function: &Symbol, register: Register, depth: usize) -> bool {
        let binary = self.binary;
        binary.instructions(&function.addresses).all(|it| {
            let target = it.near_branch_target();
            let leaves = it.is_call_near()
                || it.is_jmp_short_or_near() && !function.addresses.contains(&target);
            if leaves || it.is_call_near_indirect() {
                let callee = binary.function_at(target).filter(|_| depth < DEEPEST_CALL);
                return callee.is_some_and(|it| self.spares(it, register, depth + 1));
            }
            let used = self.effects.info(&it).used_registers();
            !(used.iter()).any(|it| {
                it.register().full_register() == register && it.access() != OpAccess::Read
            })
        })
    }

    /// Whether this is a local variable whose address is never taken.
    fn is_private(&self, function: &Symbol, slot: i64) -> bool {
        let code = || self.binary.instructions(&function.addresses);
        let sets_frame = |it: Instruction| {
            (it.mnemonic(), it.op0_register(), it.op1_register()) == (Mnemonic::Mov, RBP, RSP)
        };
        code().take(3).any(sets_frame)
            && !code().any(|it| it.mnemonic() == Mnemonic::Lea && slot_of(&it) == Some(slot))
    }

    /// Unoptimised, gcc ends a function that returns nothing with a `nop` and one other instruction.
    fn ends_as_void(&self, function: &Symbol, exit: u64) -> bool {
        let code: Vec<_> = (self.binary.instructions(&(function.addresses.start..exit))).collect();
        matches!(&code[..], [.., nop, last] if nop.mnemonic() == Mnemonic::Nop && nop.len() == 1
            && (last.mnemonic() == Mnemonic::Leave || last.op0_register() == RBP))
    }
}

fn slot_of(it: &Instruction) -> Option<i64> {
    let offset = it.memory_displacement64().cast_signed();
    (it.memory_base() == RBP && it.memory_index() == Register::None && offset < 0).then_some(offset)
}
