//! Gives arithmetic a quicker function where its inputs are known to suit one.
//!
//! Such are a `min` or a `max` with a constant, and the rounded-down `fma` of `expf`, which scales a saturated value.

use std::collections::HashSet;

use super::{constants, law_of};
use crate::emulator::ir::opcodes::{bounded_by, fma_down_of_fraction};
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
            if let (Some(law @ (Law::Least | Law::Greatest)), &[a, b]) =
                (law, &instruction.inputs[..])
                && let [a, b] = if real(a).is_some() { [b, a] } else { [a, b] }
                && let Some(function) = real(b).and_then(|it| bounded_by(vectors, law, it))
            {
                (instruction.operation, instruction.inputs) =
                    (Operation::Compute(function), vec![a, b]);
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
