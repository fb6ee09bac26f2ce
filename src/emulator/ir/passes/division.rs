//! Turns the products and shifts that nvcc makes of a division by a constant back into one.
//!
//! A quotient has a law, so `(x + 1) % WIDTH` keeps its pattern. The steps alone have none.

use std::collections::HashMap;

use super::variation::{Shape, Variations};
use super::{constants, law_of};
use crate::emulator::ir::opcodes::narrow_division;
use crate::emulator::ir::{Instruction, Invariant, Law, Operation, Register, Routine, Sign};
use crate::emulator::ptx::Width;
use crate::emulator::simd::Vectors;

/// The dividend times a factor, shifted right.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Product {
    dividend: Register,
    factor: u32,
    shift: u32,
}

/// What a register holds on the way to a quotient.
#[derive(Clone, Copy)]
enum Part {
    Unsigned(Product),
    Signed(Product),
    /// The same less the dividend, since the factor was taken for negative.
    Short(Product),
    /// 1 if it is negative.
    SignBit(Product),
}

type Parts = HashMap<Register, Part>;

pub fn restore(routine: &mut Routine, vectors: Vectors) {
    let constants = constants(routine);
    let mut found = Vec::new();
    for (number, block) in routine.blocks.iter().enumerate() {
        let mut parts = Parts::new();
        for (place, instruction) in block.instructions.iter().enumerate() {
            found.extend(quotient(instruction, &parts).map(|it| (number, place, it)));
            let part = part(instruction, &parts, &constants);
            for &result in &instruction.results {
                parts.extend(part.map(|it| (result, it)));
                let is_stale = |register| register == result && part.is_none();
                parts
                    .retain(|&register, it| !is_stale(register) && it.product().dividend != result);
            }
        }
    }
    let Some(variations) = (!found.is_empty()).then(|| Variations::of(routine)) else {
        return;
    };
    for (block, place, (product, sign)) in found {
        // On rows the steps are quicker.
        if variations.get(product.dividend).shape == Shape::Patterned
            && let Some(divisor) = product.divisor(sign)
        {
            let register = routine.add_register(Width::Narrow);
            (routine.invariants).push((register, Invariant::Constant(divisor.into())));
            let instruction = &mut routine.blocks[block].instructions[place];
            instruction.operation = Operation::Compute(narrow_division(vectors, sign));
            instruction.inputs = vec![product.dividend, register];
        }
    }
}

fn part(it: &Instruction, parts: &Parts, constants: &HashMap<Register, u32>) -> Option<Part> {
    let (law, &[a, b]) = (law_of(it)?, &it.inputs[..]) else {
        return None;
    };
    let constant = constants.get(&b).copied();
    let product = |shift| {
        Some(Product {
            dividend: a,
            factor: constant?,
            shift,
        })
    };
    let shifted = |it: Product| {
        let shift = it.shift.saturating_add(constant?);
        Some(Product { shift, ..it })
    };
    match (law, parts.get(&a)) {
        (Law::Multiply(Some(Sign::Unsigned)), _) => product(0).map(Part::Unsigned),
        (Law::UpperProduct, _) if constant?.cast_signed() < 0 => product(32).map(Part::Short),
        (Law::UpperProduct, _) => product(32).map(Part::Signed),
        (Law::Add, Some(&Part::Short(it))) if b == it.dividend => Some(Part::Signed(it)),
        (Law::ShiftRight(Sign::Signed), Some(&Part::Signed(it))) => shifted(it).map(Part::Signed),
        (Law::ShiftRight(Sign::Unsigned), Some(&Part::Signed(it))) if constant == Some(31) => {
            Some(Part::SignBit(it))
        }
        (Law::ShiftRight(Sign::Unsigned), Some(&Part::Unsigned(it))) => {
            shifted(it).map(Part::Unsigned)
        }
        _ => None,
    }
}

/// For the last step of what may be a division.
fn quotient(it: &Instruction, parts: &Parts) -> Option<(Product, Sign)> {
    let input = |place: usize| parts.get(it.inputs.get(place)?).copied();
    match (law_of(it)?, input(0)?, input(1)) {
        (Law::Truncate, Part::Unsigned(it), _) => Some((it, Sign::Unsigned)),
        (Law::Add, Part::Signed(it), Some(Part::SignBit(other)))
            if (it.dividend, it.factor) == (other.dividend, other.factor) =>
        {
            Some((it, Sign::Signed))
        }
        _ => None,
    }
}

impl Part {
    fn product(self) -> Product {
        let (Self::Unsigned(it) | Self::Signed(it) | Self::Short(it) | Self::SignBit(it)) = self;
        it
    }
}

impl Product {
    /// None unless the factor is near enough to a reciprocal for every dividend, by the bounds of
    /// Granlund and Montgomery.
    fn divisor(self, sign: Sign) -> Option<u32> {
        let bits = if sign == Sign::Signed { 31 } else { 32 };
        let (whole, factor) = (1_u64.checked_shl(self.shift)?, u64::from(self.factor));
        let divisor = whole.checked_div(factor)? + 1;
        let is_near = divisor * factor - whole <= whole >> bits;
        (is_near && divisor >> bits == 0).then_some(divisor as u32)
    }
}
