//! Logic, shifts and bit fields.

use super::{with_integer, with_word};
use crate::emulator::ir::lower::{Decoded, Decoder, Unsupported};
use crate::emulator::ir::value::Reg;
use crate::emulator::ir::{Function, Law, Predicate, Sign};
use crate::emulator::ptx::Type::{self, U32};
use crate::emulator::ptx::Width;

pub fn combine_predicates(
    d: &mut Decoder,
    opcode: &str,
    result: Predicate,
    inputs: [Predicate; 2],
) {
    match opcode {
        "and" => d.map_predicates(result, inputs, |a, b| a & b),
        "or" => d.map_predicates(result, inputs, |a, b| a | b),
        "xor" => d.map_predicates(result, inputs, |a, b| a ^ b),
        _ => d.map_predicates(result, inputs, |a, _| !a),
    }
}

pub fn logic(d: &mut Decoder) -> Decoded {
    let ty: Type = d.required()?;
    if ty == Type::Pred {
        let inputs = [d.predicate(1)?, d.predicate(d.operands().len() - 1)?];
        let result = d.predicate_destination(d.operand(0)?)?;
        combine_predicates(d, d.opcode(), result, inputs);
        return Ok(());
    }
    with_word!(ty, T => match d.opcode() {
        "and" => d.binary(|a: T, b: T| a & b),
        "or" => d.binary(|a: T, b: T| a | b),
        "xor" => d.binary(|a: T, b: T| a ^ b),
        _ => return d.unary(|a: T| !a).map(|()| d.obeys(Law::Linear)),
    })?;
    d.obeys(Law::Bitwise);
    Ok(())
}

/// A shift by the width or more shifts every bit out.
pub fn shift(d: &mut Decoder) -> Decoded {
    let ty: Type = d.required()?;
    let amount: Reg<u32> = d.input(2)?;
    let is_left = d.opcode() == "shl";
    d.extend_inputs = (!is_left).then_some(ty);
    // An amount that is written out need not be read and compared in each lane.
    let written = d.operand(2)?.bits(Width::Narrow).map(|it| it as u32);
    macro_rules! shift_by {
        ($shift:expr) => {{
            let (inputs, result) = ((d.input::<T>(1)?, amount), d.output::<T>()?);
            match written.filter(|&by| by < T::BITS) {
                Some(by) => d.map2(result, inputs, move |a, _| $shift(a, by % T::BITS)),
                None => d.map2(result, inputs, $shift),
            }
        }};
    }
    match is_left {
        true => with_word!(ty, T => shift_by!(T::unbounded_shl)),
        false => with_integer!(ty, T => shift_by!(T::unbounded_shr)),
    }
    d.obeys(match is_left {
        true => Law::ShiftLeft,
        false => Law::ShiftRight(Sign::of(ty)),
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

#[inline(always)]
fn ones(count: u64) -> u64 {
    !u64::MAX.unbounded_shl(count.min(64) as u32)
}

pub fn field(d: &mut Decoder) -> Decoded {
    let ty: Type = d.required()?;
    let clamps = d.one_of(&["clamp", "wrap"]) == Some("clamp");
    let limited = move |amount: u64| if clamps { amount.min(32) } else { amount & 31 };
    match d.opcode() {
        "bfe" => with_word!(ty, T => {
            let is_signed = ty.is_signed();
            let extract = move |a: T, start: u32, length: u32, ()| {
                let (start, length) = (start & 255, length & 255);
                let top = (start + length).wrapping_sub(1).min(T::BITS - 1);
                let negative = is_signed && length > 0 && a >> top & 1 == 1;
                let kept = !T::MAX.unbounded_shl(length) & T::MAX.unbounded_shr(start);
                a.unbounded_shr(start) & kept | if negative { !kept } else { 0 }
            };
            let [start, length] = [d.input::<u32>(2)?, d.input(3)?].map(Reg::register);
            let inputs = [d.input::<T>(1)?.register(), start, length];
            let result = d.destination(d.operand(0)?, ty)?;
            d.compute(Function::vectorised(d.vectors(), 3, extract), result, &inputs);
            Ok(())
        }),
        "bfi" => with_word!(ty, T => d.quaternary(|field: T, into: T, start: u32, length: u32| {
            let mask = (!T::MAX.unbounded_shl(length & 255)).unbounded_shl(start & 255);
            into & !mask | field.unbounded_shl(start & 255) & mask
        })),
        "bmsk" => d.lanewise(U32, [U32; 2], move |[start, length]| {
            ones(limited(length)) << limited(start)
        }),
        "szext" => d.lanewise(ty, [ty, U32], move |[a, length]| {
            let unused = 32 - limited(length);
            (ty.value(a << unused) >> unused) as u64
        }),
        _ => {
            let is_left = d.one_of(&["l", "r"]).ok_or(Unsupported::Instruction)? == "l";
            let kept = if clamps { u32::MAX } else { 31 };
            // `32 - amount` for the left, with no branch in the way of vectors.
            let flip = u32::from(is_left).wrapping_neg();
            let rightwards =
                move |amount: u32| ((amount & kept).min(32) ^ flip).wrapping_add(flip & 33);
            let (low, high) = (d.input::<u32>(1)?, d.input::<u32>(2)?);
            match d.operand(3)?.bits(Width::Narrow) {
                Some(amount) if low.register() == high.register() => {
                    let (by, result) = (d.constant(rightwards(amount as u32)), d.output()?);
                    d.map2(result, (low, by), u32::rotate_right);
                    Ok(())
                }
                _ => d.ternary(move |low: u32, high: u32, amount| {
                    let by = rightwards(amount);
                    low.unbounded_shr(by) | high.unbounded_shl(32 - by)
                }),
            }
        }
    }
}

/// Any function of three bits, given by its truth table.
pub fn lookup(d: &mut Decoder) -> Decoded {
    d.require(d.operands().len() == 5)?;
    d.flag("b32");
    d.quaternary(
        #[inline(always)]
        |a: u32, b: u32, c: u32, table: u32| {
            let pick = |by: u32, set: u32, clear: u32| by & set | !by & clear;
            let row = |number: u32| (table >> number & 1).wrapping_neg();
            let pair = |first: u32| pick(c, row(first + 1), row(first));
            pick(a, pick(b, pair(6), pair(4)), pick(b, pair(2), pair(0)))
        },
    )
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
    let (low, high, mut selector) = (d.input(1)?, d.input(2)?, d.input(3)?);
    if let Some(selectors) = selectors {
        let choice = std::mem::replace(&mut selector, d.temporary());
        d.map1(selector, choice, move |it: u32| selectors[it as usize & 3]);
    }
    let result = d.output()?;
    d.map3(
        result,
        (low, high, selector),
        #[inline(always)]
        |low: u32, high: u32, selector: u32| {
            let (mut bytes, mut signed) = (0, 0);
            for place in 0..4 {
                let choice = selector >> (4 * place);
                let word = if choice & 4 == 0 { low } else { high };
                bytes |= (word >> ((choice & 3) * 8) & 255) << (8 * place);
                signed |= ((choice >> 3 & 1) * 255) << (8 * place);
            }
            bytes & !signed | (((bytes & signed & 0x8080_8080) >> 7) * 255)
        },
    );
    Ok(())
}
