//! Gives a rounded-down `fma` a quicker function where it scales a saturated value, as in `expf`.

use std::collections::HashSet;

use super::{constants, law_of};
use crate::emulator::ir::opcodes::fma_down_of_fraction;
use crate::emulator::ir::{Law, Operation, Routine};
use crate::emulator::simd::Vectors;

pub fn shorten(routine: &mut Routine, vectors: Vectors) {
    let constants = constants(routine);
    let real = |register| constants.get(&register).copied().map(f32::from_bits);
    for block in &mut routine.blocks {
        let mut fractions = HashSet::new();
        for instruction in &mut block.instructions {
            let law = law_of(instruction);
            if let (Some(Law::FusedDown), &[a, b, c]) = (law, &instruction.inputs[..])
                && fractions.contains(&a)
                && let Some((b, c)) = real(b).zip(real(c))
                && let Some(function) = fma_down_of_fraction(vectors, b, c)
            {
                instruction.operation = Operation::Compute(function);
            }
            for &result in &instruction.results {
                match law {
                    Some(Law::Saturate) => fractions.insert(result),
                    _ => fractions.remove(&result),
                };
            }
        }
    }
}
