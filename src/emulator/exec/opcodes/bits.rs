//! Logic, shifts and bit fields.

use super::with_word;
use crate::emulator::exec::lower::{Decoded, Decoder, Unsupported};
use crate::emulator::exec::registers::Reg;
use crate::emulator::ptx::Type::{self, U32};

pub fn logic(d: &mut Decoder) -> Decoded {
    let ty: Type = d.required()?;
    if ty == Type::Pred {
        let inputs = [d.predicate(1)?, d.predicate(d.operands().len() - 1)?];
        let result = d.predicate_destination(d.operand(0)?)?;
        match d.opcode() {
            "and" => d.map_predicates(result, inputs, |a, b| a & b),
            "or" => d.map_predicates(result, inputs, |a, b| a | b),
            "xor" => d.map_predicates(result, inputs, |a, b| a ^ b),
            _ => d.map_predicates(result, inputs, |a, _| !a),
        }
        return Ok(());
    }
    with_word!(ty, T => match d.opcode() {
        "and" => d.binary(|a: T, b: T| a & b),
        "or" => d.binary(|a: T, b: T| a | b),
        "xor" => d.binary(|a: T, b: T| a ^ b),
        _ => d.unary(|a: T| !a),
    })
}

/// A shift by the width or more shifts every bit out.
pub fn shift(d: &mut Decoder) -> Decoded {
    let ty: Type = d.required()?;
    let amount: Reg<u32> = d.input(2)?;
    let is_left = d.opcode() == "shl";
    d.extend_inputs = (!is_left).then_some(ty);
    with_word!(ty, T => {
        let (inputs, result) = ((d.input::<T>(1)?, amount), d.output::<T>()?);
        if is_left {
            d.map2(result, inputs, T::unbounded_shl);
        } else if ty.is_signed() {
            d.map2(result, inputs, |a, by| (a.cast_signed() >> by.min(T::BITS - 1)) as T);
        } else {
            d.map2(result, inputs, T::unbounded_shr);
        }
    });
    Ok(())
}

pub fn scan(d: &mut Decoder) -> Decoded {
    let ty: Type = d.required()?;
    match d.opcode() {
        "popc" => with_word!(ty, T => d.unary(T::count_ones)),
        "clz" => with_word!(ty, T => d.unary(T::leading_zeros)),
        "brev" => with_word!(ty, T => d.unary(T::reverse_bits)),
        "cnot" => d.lanewise(ty, [ty], |[a]| u64::from(a == 0)),
        "fns" => d.lanewise(U32, [U32, U32, Type::S32], nth_set_bit),
        _ => {
            let as_shift = d.flag("shiftamt");
            d.lanewise(U32, [ty], move |[a]| {
                let significant = if ty.value(a) < 0 { !a } else { a };
                let top = significant.checked_ilog2();
                top.map_or(
                    u32::MAX,
                    |top| if as_shift { ty.bits() - 1 - top } else { top },
                )
                .into()
            })
        }
    }
}

fn nth_set_bit([mask, base, offset]: [u64; 3]) -> u64 {
    let is_set = |bit: &u64| *bit < 32 && mask >> bit & 1 == 1;
    let skipped = ((offset as i64).unsigned_abs() as usize).saturating_sub(1);
    let found = match offset as i64 {
        _ if base > 31 => None,
        0 => Some(base).filter(is_set),
        1.. => (base..32).filter(is_set).nth(skipped),
        _ => (0..=base).rev().filter(is_set).nth(skipped),
    };
    found.unwrap_or(u32::MAX.into())
}

fn ones(count: u64) -> u64 {
    !u64::MAX.unbounded_shl(count.min(64) as u32)
}

pub fn field(d: &mut Decoder) -> Decoded {
    let ty: Type = d.required()?;
    let clamps = d.one_of(&["clamp", "wrap"]) == Some("clamp");
    let limited = move |amount: u64| if clamps { amount.min(32) } else { amount & 31 };
    match d.opcode() {
        "bfe" => d.lanewise(ty, [ty, U32, U32], move |[a, start, length]| {
            let (field, length) = (ty.value(a) >> (start & 255).min(64), length & 255);
            let negative = ty.is_signed() && length > 0 && field >> (length.min(64) - 1) & 1 == 1;
            field as u64 & ones(length) | if negative { !ones(length) } else { 0 }
        }),
        "bfi" => d.lanewise(ty, [ty, ty, U32, U32], |[field, into, start, length]| {
            let [field, mask] =
                [field, ones(length & 255)].map(|bits| bits.unbounded_shl(start as u32 & 255));
            into & !mask | field & mask
        }),
        "bmsk" => d.lanewise(U32, [U32; 2], move |[start, length]| {
            ones(limited(length)) << limited(start)
        }),
        "szext" => d.lanewise(ty, [ty, U32], move |[a, length]| {
            let unused = 32 - limited(length);
            (ty.value(a << unused) >> unused) as u64
        }),
        _ => {
            let is_left = d.one_of(&["l", "r"]).ok_or(Unsupported::Instruction)? == "l";
            d.ternary(move |low: u32, high: u32, amount: u32| {
                let (both, amount) = (
                    u64::from(high) << 32 | u64::from(low),
                    limited(amount.into()),
                );
                (both >> if is_left { 32 - amount } else { amount }) as u32
            })
        }
    }
}

/// Any function of three bits, given by its truth table.
pub fn lookup(d: &mut Decoder) -> Decoded {
    d.require(d.operands().len() == 5)?;
    d.flag("b32");
    d.lanewise(U32, [U32; 4], |[a, b, c, table]| {
        let term = |row: u64| {
            let side = |bits: u64, place: u64| if row & place == 0 { !bits } else { bits };
            side(a, 4) & side(b, 2) & side(c, 1)
        };
        (0..8)
            .filter(|row| table >> row & 1 == 1)
            .fold(0, |bits, row| bits | term(row))
    })
}

pub fn permute(d: &mut Decoder) -> Decoded {
    d.flag("b32");
    // A mode is four ready-made selectors.
    let selectors: Option<[u32; 4]> = match d.one_of(&["f4e", "b4e", "rc8", "ecl", "ecr", "rc16"]) {
        None => None,
        Some("f4e") => Some([0x3210, 0x4321, 0x5432, 0x6543]),
        Some("b4e") => Some([0x5670, 0x6701, 0x7012, 0x0123]),
        Some("rc8") => Some([0x0000, 0x1111, 0x2222, 0x3333]),
        Some("ecl") => Some([0x3210, 0x3211, 0x3222, 0x3333]),
        Some("ecr") => Some([0x0000, 0x1110, 0x2210, 0x3210]),
        Some(_) => Some([0x1010, 0x3232, 0x1010, 0x3232]),
    };
    d.ternary(move |low: u32, high: u32, choice: u32| {
        let selector = selectors.map_or(choice, |selectors| selectors[choice as usize & 3]);
        let bytes = u64::from(high) << 32 | u64::from(low);
        u32::from_le_bytes([0, 4, 8, 12].map(|shift| {
            let byte = (bytes >> ((selector >> shift & 7) * 8)) as i8;
            (if selector >> shift & 8 == 0 {
                byte
            } else {
                byte >> 7
            }) as u8
        }))
    })
}
