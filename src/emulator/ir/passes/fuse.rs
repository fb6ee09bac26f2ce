//! Joins arithmetic whose result only one later instruction uses into a chain with that one.
//!
//! Only values that will have a row of their own are joined, since no pattern survives a chain.

use std::collections::HashMap;

use super::definitions;
use super::variation::{Shape, Variations};
use crate::emulator::ir::chain::{self, Link, MOST_INPUTS, Operand};
use crate::emulator::ir::{Instruction, Invariant, Law, Operation, Register, Routine};
use crate::emulator::simd::Vectors;

type Constants = HashMap<Register, u64>;

pub fn fuse(routine: &mut Routine, vectors: Vectors) {
    let (has_row, counts) = (rows(routine), definitions(routine));
    let mut uses = vec![0; routine.registers.len()];
    for register in routine.instructions().flat_map(Instruction::uses) {
        uses[register.number()] += 1;
    }
    let constants = (routine.invariants.iter()).filter_map(|&(register, it)| match it {
        // The checks follow an address through the inputs of instructions.
        Invariant::Constant(value) if !it.may_be_address() => Some((register, value)),
        _ => None,
    });
    let constants: Constants = constants.collect();
    for block in &mut routine.blocks {
        let mut chains: Vec<Option<Chain>> = Vec::new();
        let mut defined_at = HashMap::new();
        for (index, instruction) in block.instructions.iter().enumerate() {
            let longer = instruction.inputs.iter().filter_map(|&input| {
                let earlier: usize = *defined_at.get(&input)?;
                let chain = chains[earlier].as_ref()?;
                let is_unchanged = |it| defined_at.get(it).is_none_or(|&at| at < earlier);
                let can_move = (counts[input.number()], uses[input.number()]) == (1, 1)
                    && chain.inputs.iter().all(is_unchanged);
                let chain = can_move.then(|| chain.clone())?;
                chain.then((index, instruction), input, &constants)
            });
            let new = || {
                let &first = instruction.inputs.iter().find(|it| has_row[it.number()])?;
                Chain::from(first).then((index, instruction), first, &constants)
            };
            chains.push(longer.max_by_key(|it| it.links.len()).or_else(new));
            defined_at.extend(instruction.results.iter().map(|&it| (it, index)));
        }
        let mut instructions: Vec<_> = block.instructions.drain(..).map(Some).collect();
        for (index, chain) in chains.into_iter().enumerate().rev() {
            if let Some(Chain {
                inputs,
                links,
                mut members,
            }) = chain
                && links.len() >= Chain::FEWEST_LINKS
                && let Some(last) = &mut instructions[index]
            {
                let function = chain::chain(vectors, inputs[0].width, inputs.len(), links);
                (last.operation, last.inputs) = (Operation::Compute(function), inputs);
                members.pop();
                members.iter().for_each(|&it| instructions[it] = None);
            }
        }
        block
            .instructions
            .extend(instructions.into_iter().flatten());
    }
}

#[derive(Clone)]
struct Chain {
    inputs: Vec<Register>,
    links: Vec<Link>,
    /// The instruction that each link was.
    members: Vec<usize>,
}

impl Chain {
    /// Starting and ending a strip costs what one link saves.
    const FEWEST_LINKS: usize = 3;
    /// A chain is copied at each link, and a longer one would save little more.
    const MOST_LINKS: usize = 32;

    fn from(first: Register) -> Self {
        Self {
            inputs: vec![first],
            links: Vec::new(),
            members: Vec::new(),
        }
    }

    /// With an instruction added, in which `previous` stands for the chain's result so far.
    fn then(
        mut self,
        (index, next): (usize, &Instruction),
        previous: Register,
        constants: &Constants,
    ) -> Option<Self> {
        let (Operation::Compute(function), None) = (&next.operation, next.guard) else {
            return None;
        };
        let place = next.inputs.iter().position(|&it| it == previous)?;
        let operands = next.inputs.iter().enumerate().map(|(index, input)| {
            match (
                constants.get(input),
                self.inputs.iter().position(|it| it == input),
            ) {
                _ if index == place => Operand::Previous,
                (Some(&value), _) => Operand::Constant(value),
                (None, Some(known)) => Operand::Input(known),
                (None, None) => {
                    self.inputs.push(*input);
                    Operand::Input(self.inputs.len() - 1)
                }
            }
        });
        let (function, operands) = (function.clone(), operands.collect());
        let fits = chain::can_link(&function)
            && self.inputs.len() <= MOST_INPUTS
            && self.links.len() < Self::MOST_LINKS
            && (self.inputs.iter()).all(|it| it.width == next.results[0].width);
        self.links.push(Link { function, operands });
        self.members.push(index);
        fits.then_some(self)
    }
}

/// By register, whether it is made from what threads loaded, or by a function with no law.
fn rows(routine: &Routine) -> Vec<bool> {
    let (variations, mut has_row) = (
        Variations::of(routine),
        vec![false; routine.registers.len()],
    );
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for instruction in routine.instructions() {
            let takes_row = instruction.inputs.iter().any(|it| has_row[it.number()]);
            let makes_row = match &instruction.operation {
                Operation::Copy => false,
                Operation::Compute(function) => function.law == Law::Unknown,
                _ => true,
            };
            for &result in &instruction.results {
                if takes_row || makes_row && variations.get(result).shape == Shape::Varying {
                    changed |= !std::mem::replace(&mut has_row[result.number()], true);
                }
            }
        }
    }
    has_row
}
