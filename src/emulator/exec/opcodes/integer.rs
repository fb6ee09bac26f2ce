//! Integer arithmetic.

use super::{with_integer, with_word};
use crate::emulator::exec::lower::{Decoded, Decoder, Unsupported};
use crate::emulator::exec::registers::{Predicate, lanes_of};
use crate::emulator::ptx::Type;

#[derive(Clone, Copy, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
enum Part {
    Lo,
    Hi,
    Wide,
}

pub fn arithmetic(d: &mut Decoder, ty: Type) -> Decoded {
    let opcode = d.opcode();
    let sets_carry = d.flag("cc");
    if sets_carry || matches!(opcode, "addc" | "subc" | "madc") {
        return with_carry(d, ty, sets_carry);
    }
    if d.flag("sat") {
        return saturating(d, ty);
    }
    match opcode {
        "add" => return with_word!(ty, T => d.binary(T::wrapping_add)),
        "sub" => return with_word!(ty, T => d.binary(T::wrapping_sub)),
        "neg" => return with_word!(ty, T => d.unary(T::wrapping_neg)),
        "mul" | "mad" => return multiply(d, ty),
        "mul24" | "mad24" => return multiply_24(d, ty, |sum| sum as u64),
        _ => d.extend_inputs = Some(ty),
    }
    match opcode {
        "min" => with_integer!(ty, T => d.binary(<T as Ord>::min)),
        "max" => with_integer!(ty, T => d.binary(<T as Ord>::max)),
        "abs" if ty == Type::S64 => d.unary(i64::wrapping_abs),
        "abs" => d.unary(i32::wrapping_abs),
        // Dividing by zero is not a fault on a GPU.
        "div" => {
            with_integer!(ty, T => d.binary(|a: T, b: T| if b == 0 { !0 } else { a.wrapping_div(b) }))
        }
        "rem" => {
            with_integer!(ty, T => d.binary(|a: T, b: T| if b == 0 { !0 } else { a.wrapping_rem(b) }))
        }
        "sad" => d.lanewise(ty, [ty; 3], move |[a, b, c]| {
            c.wrapping_add(ty.value(a).abs_diff(ty.value(b)) as u64)
        }),
        _ => Err(Unsupported::Instruction),
    }
}

/// The low or the high half of a product.
fn product(ty: Type, part: Part, a: u64, b: u64) -> u64 {
    let whole = ty.value(a).wrapping_mul(ty.value(b));
    (whole >> if part == Part::Hi { ty.bits() } else { 0 }) as u64
}

fn multiply(d: &mut Decoder, ty: Type) -> Decoded {
    let (part, adds) = (d.required()?, d.opcode() == "mad");
    match (part, ty, adds) {
        (Part::Lo, _, false) => with_word!(ty, T => d.binary(T::wrapping_mul)),
        (Part::Lo, _, true) => {
            with_word!(ty, T => d.ternary(|a: T, b, c| a.wrapping_mul(b).wrapping_add(c)))
        }
        (Part::Hi, Type::U32, false) => d.binary(|a, b| (unsigned_product(a, b) >> 32) as u32),
        (Part::Hi, Type::S32, false) => d.binary(|a, b| (signed_product(a, b) >> 32) as u32),
        (Part::Hi, _, false) => d.lanewise(ty, [ty; 2], move |[a, b]| product(ty, part, a, b)),
        (Part::Hi, _, true) => d.lanewise(ty, [ty; 3], move |[a, b, c]| {
            product(ty, part, a, b).wrapping_add(c)
        }),
        (Part::Wide, Type::U32, false) => d.binary(unsigned_product),
        (Part::Wide, Type::S32, false) => d.binary(signed_product),
        (Part::Wide, Type::U32, true) => {
            d.ternary(|a, b, c| unsigned_product(a, b).wrapping_add(c))
        }
        (Part::Wide, Type::S32, true) => d.ternary(|a, b, c| signed_product(a, b).wrapping_add(c)),
        (Part::Wide, Type::U16 | Type::S16, false) => {
            d.extend_inputs = Some(ty);
            d.binary(u32::wrapping_mul)
        }
        (Part::Wide, Type::U16 | Type::S16, true) => {
            d.lanewise(Type::U32, [ty, ty, Type::U32], |[a, b, c]| {
                a.wrapping_mul(b).wrapping_add(c)
            })
        }
        (Part::Wide, ..) => Err(Unsupported::Instruction),
    }
}

fn unsigned_product(a: u32, b: u32) -> u64 {
    u64::from(a) * u64::from(b)
}

fn signed_product(a: i32, b: i32) -> i64 {
    i64::from(a) * i64::from(b)
}

fn multiply_24(d: &mut Decoder, ty: Type, finish: fn(i128) -> u64) -> Decoded {
    let shift = if d.required::<Part>()? == Part::Hi {
        16
    } else {
        0
    };
    let factor = move |raw: u64| ty.value(raw << 8) >> 8;
    let product = move |a, b| ty.value(((factor(a) * factor(b)) >> shift) as u64);
    match d.opcode() {
        "mul24" => d.lanewise(ty, [ty; 2], move |[a, b]| product(a, b) as u64),
        _ => d.lanewise(ty, [ty; 3], move |[a, b, c]| {
            finish(product(a, b) + ty.value(c))
        }),
    }
}

fn saturating(d: &mut Decoder, ty: Type) -> Decoded {
    d.require(ty == Type::S32)?;
    match d.opcode() {
        "add" => d.binary(i32::saturating_add),
        "sub" => d.binary(i32::saturating_sub),
        "mad" if d.flag("hi") => {
            d.ternary(|a, b, c| ((signed_product(a, b) >> 32) as i32).saturating_add(c))
        }
        "mad24" => multiply_24(d, ty, |sum| Type::S32.saturate(sum)),
        _ => Err(Unsupported::Instruction),
    }
}

/// The steps of long arithmetic. As in the hardware, a subtraction adds the complement.
fn with_carry(d: &mut Decoder, ty: Type, sets_carry: bool) -> Decoded {
    let opcode = d.opcode();
    let (takes_carry, subtracts) = (opcode.ends_with('c'), opcode.starts_with("sub"));
    let part = opcode
        .starts_with("mad")
        .then(|| d.required::<Part>())
        .transpose()?;
    let mut source = |index| d.source(d.operand(index)?, ty.width());
    let [a, b, addend] = [
        source(1)?,
        source(2)?,
        source(2 + usize::from(part.is_some()))?,
    ];
    let result = d.destination(d.operand(0)?, ty)?;
    let low = move |value: u64| u128::from(value & u64::MAX >> (64 - ty.bits()));
    d.emit(Box::new(move |lanes, _, mask| {
        let registers = &mut lanes.registers;
        for lane in lanes_of(mask) {
            let [a, b, addend] = [a, b, addend].map(|slot| registers.get(slot, lane));
            let carry = if takes_carry {
                registers.test(Predicate::CARRY) >> lane & 1
            } else {
                subtracts.into()
            };
            let first = part.map_or(a, |part| product(ty, part, a, b));
            let sum =
                low(first) + low(if subtracts { !addend } else { addend }) + u128::from(carry);
            registers.set(result, lane, sum as u64);
            if sets_carry {
                registers.assign(
                    Predicate::CARRY,
                    1 << lane,
                    ((sum >> ty.bits()) as u32) << lane,
                );
            }
        }
        Ok(())
    }));
    Ok(())
}
