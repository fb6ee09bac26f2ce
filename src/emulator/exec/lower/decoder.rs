//! One instruction on its way to becoming ops: its modifiers, and the place where its ops go.

use std::str::FromStr;

use super::{Purpose, Scope, Unit};
use crate::emulator::exec::code::{Action, Callee, Control, Effect, Event, Op, Site};
use crate::emulator::exec::fault::Trap;
use crate::emulator::exec::program::Symbol;
use crate::emulator::exec::registers::{Predicate, Slot};
use crate::emulator::exec::{FaultKind, opcodes};
use crate::emulator::ptx::{Instruction, Location, Operand, Type, Width};

/// Why an instruction cannot be run.
pub enum Unsupported {
    Instruction,
    /// It names a function, a variable or a special register that is not there.
    Name(String),
}

pub type Decoded<T = ()> = Result<T, Unsupported>;

pub struct Decoder<'d, 'u, 's> {
    pub(super) unit: &'d mut Unit<'u>,
    pub(super) scope: &'d mut Scope<'s>,
    instruction: &'s Instruction,
    /// Those not yet taken. One that is left over makes the instruction unsupported.
    modifiers: Vec<&'s str>,
    guard: Option<Predicate>,
    location: Option<Location>,
    /// The blocks that it branches to.
    pub targets: &'d [usize],
    /// Extends narrow inputs from this type to 32 bits.
    pub extend_inputs: Option<Type>,
    /// Flush subnormal `f32` values to zero, and clamp the result between 0 and 1.
    pub flush_inputs: bool,
    pub flush_output: bool,
    pub saturate_output: bool,
    /// Ops that finish off its results, after its own.
    pub(super) afterwards: Vec<Action>,
}

pub(super) fn lower_instruction(
    unit: &mut Unit,
    scope: &mut Scope,
    index: usize,
    targets: &[usize],
) {
    let instruction = &scope.function.body[index];
    let sources = &unit.symbols.modules[scope.module].sources;
    let first = unit.code.ops.len();
    let hoists = unit.purpose == Purpose::Speed
        && scope.function.is_kernel
        && is_hoistable(instruction)
        && scope.registers.fix_results(instruction);
    let mut decoder = Decoder {
        unit,
        scope,
        instruction,
        modifiers: instruction.name.split('.').skip(1).collect(),
        guard: None,
        location: instruction
            .position
            .and_then(|position| sources.locate(position)),
        targets,
        extend_inputs: None,
        flush_inputs: false,
        flush_output: false,
        saturate_output: false,
        afterwards: Vec::new(),
    };
    if let Err(unsupported) = decoder.decode() {
        decoder.unit.code.ops.truncate(first);
        decoder.unit.code.sites.truncate(first);
        let name = match unsupported {
            Unsupported::Instruction => instruction.name.clone(),
            Unsupported::Name(name) => name,
        };
        decoder.emit_fault(FaultKind::Unsupported { name });
    } else if hoists {
        unit.code.sites.truncate(first);
        let actions = unit
            .code
            .ops
            .drain(first..)
            .filter_map(|op| match op.effect {
                Effect::Run(action) => Some(action),
                _ => None,
            });
        unit.code.prologue.extend(actions);
    }
    if let Some(site) = unit.code.sites.get_mut(first) {
        // nvcc leaves a pointer's conversion on an earlier line, which would then seem to diverge.
        site.starts_instruction = !instruction.name.starts_with("cvta.to.global");
    }
    scope.registers.end_instruction(instruction, index);
}

/// Whether this is cheap arithmetic on registers and literals, of the kind that indexes are made of.
fn is_hoistable(instruction: &Instruction) -> bool {
    const OPCODES: [&str; 17] = [
        "add", "sub", "mul", "mad", "div", "rem", "neg", "min", "max", "and", "or", "xor", "not",
        "shl", "shr", "setp", "cvt",
    ];
    let is_plain = |operand: &Operand| {
        matches!(operand, Operand::Register(_)) || operand.bits(Width::Wide).is_some()
    };
    instruction.guard.is_none()
        && OPCODES.contains(&instruction.opcode())
        && !instruction.name.contains(".cc")
        && instruction.operands.iter().all(is_plain)
}

impl<'s> Decoder<'_, '_, 's> {
    fn decode(&mut self) -> Decoded {
        if let Some(guard) = &self.instruction.guard {
            self.guard = Some(self.predicate_of(guard)?);
        }
        opcodes::decode(self)?;
        for action in std::mem::take(&mut self.afterwards) {
            self.emit(action);
        }
        self.require(self.modifiers.is_empty())
    }

    pub fn require(&self, supported: bool) -> Decoded {
        supported.then_some(()).ok_or(Unsupported::Instruction)
    }

    pub fn opcode(&self) -> &'s str {
        self.instruction.opcode()
    }

    pub fn operands(&self) -> &'s [Operand] {
        &self.instruction.operands
    }

    pub fn operand(&self, index: usize) -> Decoded<&'s Operand> {
        self.operands().get(index).ok_or(Unsupported::Instruction)
    }

    pub fn in_kernel(&self) -> bool {
        self.scope.function.is_kernel
    }

    /// Takes a modifier, if the instruction has it.
    pub fn flag(&mut self, name: &str) -> bool {
        self.one_of(&[name]).is_some()
    }

    pub fn one_of(&mut self, names: &[&str]) -> Option<&'s str> {
        let index = self
            .modifiers
            .iter()
            .position(|modifier| names.contains(modifier))?;
        Some(self.modifiers.remove(index))
    }

    /// Takes the first modifier that names a `T`.
    pub fn choice<T: FromStr>(&mut self) -> Option<T> {
        let mut modifiers = self.modifiers.iter().enumerate();
        let (index, value) =
            modifiers.find_map(|(index, name)| Some((index, name.parse().ok()?)))?;
        self.modifiers.remove(index);
        Some(value)
    }

    pub fn required<T: FromStr>(&mut self) -> Decoded<T> {
        self.choice().ok_or(Unsupported::Instruction)
    }

    /// Takes modifiers that cannot change a result, such as hints to a cache.
    pub fn ignore(&mut self, is_hint: impl Fn(&str) -> bool) {
        self.modifiers.retain(|modifier| !is_hint(modifier));
    }

    fn push(&mut self, effect: Effect, event: Option<Event>) {
        let guard = self.guard;
        self.unit.code.ops.push(Op { guard, effect });
        self.unit.code.sites.push(Site {
            location: self.location.clone(),
            starts_instruction: false,
            event,
        });
    }

    pub fn emit(&mut self, action: Action) {
        self.push(Effect::Run(action), None);
    }

    pub fn emit_observable(&mut self, action: Action, event: Event) {
        self.push(Effect::Run(action), Some(event));
    }

    pub fn emit_effect(&mut self, effect: Effect) {
        self.push(effect, None);
    }

    pub fn emit_control(&mut self, control: Control) {
        self.push(Effect::Control(Box::new(control)), None);
    }

    pub fn emit_fault(&mut self, kind: FaultKind) {
        self.emit(Box::new(move |_, _, mask| Trap::raise(mask, kind.clone())));
    }

    /// Runs `emit` with a further guard on the ops that it emits.
    pub fn guarded(&mut self, guard: Predicate, emit: impl FnOnce(&mut Self)) {
        let both = Predicate::new(self.scratch(Width::Predicate));
        let outer = self.guard.take();
        let always = Predicate::FALSE.negated();
        self.map_predicates(both, [outer.unwrap_or(always), guard], |a, b| a & b);
        self.guard = Some(both);
        emit(self);
        self.guard = outer;
    }

    /// Leaves a copy out, by making its result another name for its source.
    pub fn try_alias(&mut self, result: &Operand, source: Slot) -> bool {
        let may = self.unit.purpose == Purpose::Speed && self.guard.is_none();
        matches!(result, &Operand::Register(number) if may && self.scope.registers.alias(number, source))
    }

    pub fn is_read(&self, operand: &Operand) -> bool {
        matches!(operand, &Operand::Register(number) if self.scope.registers.is_read(number))
    }

    /// A number that nearby memory instructions do not share.
    pub fn hint(&self) -> u8 {
        self.unit.code.ops.len() as u8
    }

    pub fn note_printing(&mut self) {
        self.unit.code.prints = true;
    }

    /// What a call names. None is a function that no module defines.
    pub fn callee(&mut self, operand: &Operand) -> Decoded<Option<Callee>> {
        let Operand::Symbol(name) = operand else {
            if !std::mem::replace(&mut self.unit.has_pointer_targets, true) {
                self.unit.include_pointer_targets();
            }
            return Ok(Some(Callee::Pointer(self.read(operand)?)));
        };
        Ok(match self.unit.symbols.find(self.scope.module, name) {
            Some(&Symbol::Function(id)) => Some(Callee::Routine(self.unit.routine_for(id))),
            _ => None,
        })
    }
}
