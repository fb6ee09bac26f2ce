//! Checks what the engine and the passes take for granted.

use super::{AccessKind, Addressing, Callee, Exchange, Instruction, Kernel, Operation, Query};
use super::{Register, Routine};
use crate::emulator::ptx::Width::{self, Narrow, Predicate, Wide};

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("in {routine}: {problem}")]
pub struct Malformed {
    pub routine: String,
    pub problem: String,
}

impl Kernel {
    pub fn verify(&self) -> Result<(), Malformed> {
        self.routines.iter().try_for_each(|routine| {
            self.verify_routine(routine).map_err(|problem| Malformed {
                routine: routine.name.clone(),
                problem,
            })
        })
    }

    fn verify_routine(&self, routine: &Routine) -> Result<(), String> {
        let mut is_fixed = vec![false; routine.registers.len()];
        for register in routine.fixed() {
            if !is_declared(routine, register) || is_fixed[register.number()] {
                return Err(format!("{register} is fixed twice, or is not declared"));
            }
            is_fixed[register.number()] = true;
        }
        for instruction in &routine.prologue {
            self.verify_instruction(routine, instruction)?;
            let is_fixed = instruction.uses().all(|it| is_fixed[it.number()]);
            if !is_fixed || !matches!(instruction.operation, Operation::Compute(_)) {
                return Err("the prologue holds more than arithmetic on fixed values".into());
            }
        }
        for (number, block) in routine.blocks.iter().enumerate() {
            for (place, instruction) in block.instructions.iter().enumerate() {
                self.verify_instruction(routine, instruction)?;
                if let Some(result) = instruction.results.iter().find(|it| is_fixed[it.number()]) {
                    return Err(format!("block {number} changes {result}, which is fixed"));
                }
                if instruction.operation.ends_block() && place + 1 < block.instructions.len() {
                    return Err(format!("block {number} goes on after its end"));
                }
            }
            if (routine.successors(number)).any(|next| next >= routine.blocks.len()) {
                return Err(format!("block {number} leads to no block"));
            }
        }
        Ok(())
    }

    fn verify_instruction(&self, routine: &Routine, it: &Instruction) -> Result<(), String> {
        let site = (self.sites.get(it.site)).ok_or("an instruction has no site")?;
        let mut registers = it.uses().chain(it.results.iter().copied());
        let widths = |all: &[Register]| all.iter().map(|it| it.width).collect::<Vec<_>>();
        let problem = if !registers.all(|it| is_declared(routine, it)) {
            "names a register that is not declared so"
        } else if it.guard.is_some_and(|it| it.register.width != Predicate) {
            "is guarded by what is no predicate"
        } else if !self.fits(&it.operation, &widths(&it.results), &widths(&it.inputs)) {
            "has the wrong operands"
        } else if !it.operation.is_pure() && it.results.iter().any(|r| it.inputs.contains(r)) {
            "overwrites its own input"
        } else {
            return Ok(());
        };
        Err(format!("{} {problem}", site.name))
    }

    fn fits(&self, operation: &Operation, results: &[Width], inputs: &[Width]) -> bool {
        match (operation, results, inputs) {
            (Operation::Copy, [to], [from]) => to == from,
            (Operation::Compute(function), [_], _) => {
                *function.signature == [results, inputs].concat()
            }
            (Operation::Transfer(transfer), _, [address, values @ ..]) => {
                let counts = match transfer.kind {
                    AccessKind::Load => (transfer.elements, 0),
                    AccessKind::Store => (0, transfer.elements),
                    AccessKind::Atomic => (1, 2),
                };
                let is_generic = transfer.addressing == Addressing::Generic;
                *address == if is_generic { Wide } else { Narrow }
                    && counts == (results.len(), values.len())
                    && (results.iter().chain(values)).all(|it| *it == transfer.element.width())
                    && transfer.update.is_some() == (transfer.kind == AccessKind::Atomic)
            }
            (Operation::Query(Query::InSpace(_)), [Predicate], [Wide]) => true,
            (Operation::Query(Query::InSpace(_)), ..) => false,
            (Operation::Call(call), [], _) => match call.callee {
                Callee::Routine(routine) => routine < self.routines.len() && inputs.is_empty(),
                Callee::Pointer => inputs == [Wide],
                Callee::Driver(_) => inputs.is_empty(),
            },
            (Operation::Meet(Some(Exchange::Shuffle(_))), ..) => {
                results == [Narrow] && inputs == [Narrow; 3]
            }
            (Operation::Sample(lookup), [Narrow, Narrow, Narrow, Narrow], [Wide, rest @ ..]) => {
                rest.len() == lookup.operands() && rest.iter().all(|it| *it == Narrow)
            }
            (Operation::Collective(_), ..)
            | (Operation::Locate(_), [Wide, Predicate], [Wide, Narrow, Narrow, Narrow])
            | (Operation::Query(_), [_], [])
            | (Operation::Alloca(_), [_], [Wide])
            | (Operation::WholeWarp(None), [], [])
            | (Operation::WholeWarp(Some(_)), [], [_, Narrow])
            | (Operation::Vote, [], [Predicate])
            | (Operation::Barrier { .. }, [], [Narrow] | [Narrow, Narrow])
            | (Operation::Meet(None) | Operation::Switch(_), [], [Narrow])
            | (Operation::Meet(Some(_)), [Narrow], [Narrow, _])
            | (Operation::Copies(_), [], [] | [_])
            | (Operation::Fence(..) | Operation::Sleep | Operation::Jump(_), [], [])
            | (Operation::Return | Operation::Exit | Operation::Stop(_), [], []) => true,
            _ => false,
        }
    }
}

fn is_declared(routine: &Routine, register: Register) -> bool {
    routine.registers.get(register.number()) == Some(&register.width)
}
