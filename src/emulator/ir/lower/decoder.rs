//! One instruction on its way to the typed form: its modifiers, and what it has become so far.

use std::str::FromStr;

use super::{Scope, Unit};
use crate::emulator::ir::{Callee, Instruction, Operation, Predicate, Register, Site};
use crate::emulator::ir::{Stop, Symbol};
use crate::emulator::ptx::{self, Operand, Type, Width};
use crate::emulator::simd::Vectors;

/// Why an instruction cannot be run.
#[derive(Debug)]
pub enum Unsupported {
    Instruction,
    /// It names a function, a variable or a special register that is not there.
    Name(String),
}

pub type Decoded<T = ()> = Result<T, Unsupported>;

pub struct Decoder<'d, 'u, 's> {
    pub(super) unit: &'d mut Unit<'u>,
    pub(super) scope: &'d mut Scope<'s>,
    instruction: &'s ptx::Instruction,
    /// Those not yet taken. One that is left over makes the instruction unsupported.
    modifiers: Vec<&'s str>,
    guard: Option<Predicate>,
    emitted: Vec<Instruction>,
    /// Registers from this one on are this instruction's own.
    first_scratch: usize,
    /// Extends narrow inputs from this type to 32 bits.
    pub extend_inputs: Option<Type>,
    /// Flush subnormal `f32` values to zero, and clamp the result between 0 and 1.
    pub flush_inputs: bool,
    pub flush_output: bool,
    pub saturate_output: bool,
    /// The steps that finish off its results, after its own.
    pub(super) afterwards: Vec<(Operation, Register, Register)>,
}

pub(super) fn lower_instruction<'s>(
    unit: &mut Unit,
    scope: &mut Scope<'s>,
    instruction: &'s ptx::Instruction,
) -> Vec<Instruction> {
    let sources = &unit.symbols.modules[scope.module].sources;
    let mut decoder = Decoder {
        first_scratch: scope.routine.registers.len(),
        unit,
        scope,
        instruction,
        modifiers: instruction.name.split('.').skip(1).collect(),
        guard: None,
        emitted: Vec::new(),
        extend_inputs: None,
        flush_inputs: false,
        flush_output: false,
        saturate_output: false,
        afterwards: Vec::new(),
    };
    if let Err(unsupported) = decoder.decode() {
        decoder.emitted.clear();
        let name = match unsupported {
            Unsupported::Instruction => instruction.name.clone(),
            Unsupported::Name(name) => name,
        };
        decoder.emit(Operation::Stop(Stop::Unsupported(name)), &[], &[]);
    }
    let emitted = decoder.emitted;
    unit.kernel.sites.push(Site {
        name: instruction.name.as_str().into(),
        location: (instruction.position).and_then(|position| sources.locate(position)),
        // nvcc leaves a pointer's conversion on an earlier line, which would then seem to diverge.
        is_step: !emitted.is_empty() && !instruction.name.starts_with("cvta.to.global"),
    });
    emitted
}

impl<'s> Decoder<'_, '_, 's> {
    fn decode(&mut self) -> Decoded {
        if let Some(guard) = &self.instruction.guard {
            self.guard = Some(self.predicate_of(guard)?);
        }
        (self.unit.opcodes)(self)?;
        for (operation, result, input) in std::mem::take(&mut self.afterwards) {
            self.emit(operation, &[result], &[input]);
        }
        self.require(self.modifiers.is_empty())
    }

    pub fn vectors(&self) -> Vectors {
        self.unit.kernel.vectors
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

    pub fn emit(&mut self, operation: Operation, results: &[Register], inputs: &[Register]) {
        let mut results = results.to_vec();
        // Only arithmetic reads all of its inputs before it writes a result.
        for result in results.iter_mut().filter(|_| !operation.is_pure()) {
            if inputs.contains(result) {
                let stand_in = self.scratch(result.width);
                (self.afterwards).insert(0, (Operation::Copy, *result, stand_in));
                *result = stand_in;
            }
        }
        let is_private = |it: &Register| it.number() >= self.first_scratch && !self.is_carry(*it);
        let is_harmless = operation.is_pure() && results.iter().all(is_private);
        self.emitted.push(Instruction {
            guard: self.guard.filter(|_| !is_harmless),
            operation,
            results,
            inputs: inputs.to_vec(),
            site: self.unit.kernel.sites.len(),
        });
    }

    fn is_carry(&self, register: Register) -> bool {
        self.scope.carry == Some(register)
    }

    pub(super) fn latest(&mut self) -> Option<&mut Operation> {
        self.emitted.last_mut().map(|last| &mut last.operation)
    }

    /// Runs `emit` with a further guard on what it emits.
    pub fn guarded(&mut self, guard: Predicate, emit: impl FnOnce(&mut Self)) {
        let (both, outer) = (Predicate::new(self.scratch(Width::Predicate)), self.guard);
        self.map_predicates(both, [outer.unwrap_or(guard), guard], |a, b| a & b);
        self.guard = Some(both);
        emit(self);
        self.guard = outer;
    }

    /// What a call names, and its pointer if it has one. None is a function that no module defines.
    pub fn callee(&mut self, operand: &Operand) -> Decoded<Option<(Callee, Option<Register>)>> {
        let Operand::Symbol(name) = operand else {
            if !std::mem::replace(&mut self.unit.has_pointer_targets, true) {
                self.unit.include_pointer_targets();
            }
            let pointer = self.source(operand, Width::Wide)?;
            return Ok(Some((Callee::Pointer, Some(pointer))));
        };
        Ok(match self.unit.symbols.find(self.scope.module, name) {
            Some(&Symbol::Function(id)) => Some((Callee::Routine(self.unit.routine_for(id)), None)),
            _ => None,
        })
    }
}
