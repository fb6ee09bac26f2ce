//! Integer arithmetic.

use super::{with_constant, with_integer, with_word};
use crate::emulator::ir::float::low_bits;
use crate::emulator::ir::lower::{Decoded, Decoder, Unsupported};
use crate::emulator::ir::{Function, Law, Operation, Register, Sign};
use crate::emulator::ptx::{Type, Width};
use crate::emulator::simd::Vectors;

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
    if ty == Type::S32 && d.flag("relu") {
        return match opcode {
            "min" => d.binary(|a: i32, b: i32| a.min(b).max(0)),
            _ => d.binary(|a: i32, b: i32| a.max(b).max(0)),
        };
    }
    let sign = Sign::of(ty);
    d.extend_inputs = (!matches!(opcode, "add" | "sub" | "neg" | "mul" | "mad")).then_some(ty);
    let (emitted, law) = match opcode {
        "add" => (with_word!(ty, T => d.binary(T::wrapping_add)), Law::Add),
        "sub" => (
            with_word!(ty, T => d.binary(T::wrapping_sub)),
            Law::Subtract,
        ),
        "neg" => (with_word!(ty, T => d.unary(T::wrapping_neg)), Law::Linear),
        "min" => (
            with_integer!(ty, T => d.binary(<T as Ord>::min)),
            Law::Extreme(sign),
        ),
        "max" => (
            with_integer!(ty, T => d.binary(<T as Ord>::max)),
            Law::Extreme(sign),
        ),
        "div" => (
            with_integer!(ty, T => d.binary(T::quotient)),
            Law::Divide(sign),
        ),
        "rem" => (
            with_integer!(ty, T => d.binary(T::remainder)),
            Law::Remainder(sign),
        ),
        "abs" if ty == Type::S64 => return d.unary(i64::wrapping_abs),
        "abs" => return d.unary(i32::wrapping_abs),
        "mul" | "mad" => return multiply(d, ty),
        "mul24" | "mad24" => return multiply_24(d, ty, |sum| sum as u64),
        "sad" => {
            return with_integer!(ty, T => {
                d.ternary(|a: T, b, c: T| c.wrapping_add(a.abs_diff(b) as T))
            });
        }
        _ => return Err(Unsupported::Instruction),
    };
    emitted.map(|()| d.obeys(law))
}

/// Dividing by zero is not a fault on a GPU, and gives all ones.
trait Division {
    fn quotient(self, divisor: Self) -> Self;
    fn remainder(self, divisor: Self) -> Self;
}

macro_rules! division {
    ($($integer:ty),* => |$a:ident, $b:ident| $quotient:expr) => {$(
        impl Division for $integer {
            #[inline(always)]
            fn quotient(self, $b: Self) -> Self {
                let $a = self;
                let quotient: Self = $quotient;
                quotient | Self::from($b == 0).wrapping_neg()
            }

            #[inline(always)]
            fn remainder(self, b: Self) -> Self {
                let rest = self.wrapping_sub(self.quotient(b).wrapping_mul(b));
                rest | Self::from(b == 0).wrapping_neg()
            }
        }
    )*};
}
// Doubles divide 32 bits exactly enough, and in vectors.
division!(u32, i32 => |a, b| low_bits((f64::from(a) / f64::from(b)).trunc()) as _);
division!(u64 => |a, b| wide_quotient(a, b));
division!(i64 => |a, b| {
    let sign = (a ^ b) >> 63;
    (wide_quotient(a.unsigned_abs(), b.unsigned_abs()).cast_signed() ^ sign).wrapping_sub(sign)
});

/// For an instruction that a pass makes.
pub fn narrow_division(vectors: Vectors, sign: Sign) -> Function {
    let function = match sign {
        Sign::Signed => Function::vectorised(vectors, 2, |a: i32, b, (), ()| a.quotient(b)),
        Sign::Unsigned => Function::vectorised(vectors, 2, |a: u32, b, (), ()| a.quotient(b)),
    };
    Function {
        law: Law::Divide(sign),
        name: Some("divide"),
        ..function
    }
}

/// The same, where the low word of a law's result follows from those of its inputs.
pub fn narrow_arithmetic(vectors: Vectors, law: Law, arity: usize) -> Option<Function> {
    macro_rules! of {
        ($compute:expr) => {
            Function::vectorised(vectors, 2, |a, b, (), ()| $compute(a, b))
        };
    }
    let (name, function) = match (law, arity) {
        (Law::Add, 2) => ("add", of!(u32::wrapping_add)),
        (Law::Subtract, 2) => ("subtract", of!(u32::wrapping_sub)),
        (Law::ShiftLeft, 2) => ("shift", of!(u32::unbounded_shl)),
        (Law::Multiply(_), 2) => ("multiply", of!(u32::wrapping_mul)),
        _ => return None,
    };
    Some(Function {
        law: if let Law::Multiply(_) = law {
            Law::Multiply(None)
        } else {
            law
        },
        name: Some(name),
        ..function
    })
}

/// Long division in steps that vectorise. Each guess is a little low, and is good to 49 bits.
#[inline(always)]
fn wide_quotient(a: u64, b: u64) -> u64 {
    let reciprocal = (1.0 - 4.0 * f64::EPSILON) / b.max(1) as f64;
    // AVX2 cannot convert a double to 64 bits, but it can shift its digits into place.
    let guess = |it: u64| {
        let bits = (it as f64 * reciprocal).to_bits();
        let (digits, excess) = (bits << 11 | 1 << 63, 1023 + 63 - (bits >> 52));
        if excess < 64 { digits >> excess } else { 0 }
    };
    let first = guess(a);
    let rest = a.wrapping_sub(first.wrapping_mul(b));
    let second = guess(rest);
    let is_short = rest.wrapping_sub(second.wrapping_mul(b)) >= b;
    first.wrapping_add(second).wrapping_add(is_short.into())
}

/// The upper half of a product, in steps that vectorise.
#[inline(always)]
fn upper_product(a: u64, b: u64) -> u64 {
    let ([a0, a1], [b0, b1]) = ([a as u32, (a >> 32) as u32], [b as u32, (b >> 32) as u32]);
    let middle = unsigned_product(a1, b0) + (unsigned_product(a0, b0) >> 32);
    let other = unsigned_product(a0, b1);
    // Its carry is found without a sum, or the compiler would make this one scalar multiplication.
    let carry = (middle & other) + ((middle ^ other) >> 1);
    unsigned_product(a1, b1) + (carry >> 31)
}

/// The low or the high half of a product.
#[inline(always)]
fn product(ty: Type, part: Part, a: u64, b: u64) -> u64 {
    let whole = ty.value(a).wrapping_mul(ty.value(b));
    (whole >> if part == Part::Hi { ty.bits() } else { 0 }) as u64
}

fn multiply(d: &mut Decoder, ty: Type) -> Decoded {
    let (part, adds) = (d.required()?, d.opcode() == "mad");
    let emitted = match (part, ty, adds) {
        (Part::Lo, _, false) => with_word!(ty, T => d.binary(T::wrapping_mul)),
        (Part::Lo, _, true) => {
            with_word!(ty, T => d.ternary(|a: T, b, c| a.wrapping_mul(b).wrapping_add(c)))
        }
        (Part::Hi, Type::U32, false) => d.binary(|a, b| (unsigned_product(a, b) >> 32) as u32),
        (Part::Hi, Type::S32, false) => d.binary(|a, b| (signed_product(a, b) >> 32) as u32),
        (Part::Hi, Type::U64, false) => d.binary(upper_product),
        (Part::Hi, Type::S64, false) => d.binary(|a: i64, b: i64| {
            let unsigned = upper_product(a.cast_unsigned(), b.cast_unsigned()).cast_signed();
            unsigned.wrapping_sub(a >> 63 & b).wrapping_sub(b >> 63 & a)
        }),
        (Part::Hi, _, false) => with_constant!(
            TY: Type = ty, [Type::U16, Type::S16] => {
                d.binary(|a: u32, b: u32| product(TY, Part::Hi, a.into(), b.into()) as u32)
            },
            else Err(Unsupported::Instruction)
        ),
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
    };
    emitted.map(|()| match (part, ty.bits()) {
        (Part::Lo, _) => d.obeys(Law::Multiply(None)),
        (Part::Hi, 32) if ty.is_signed() && !adds => d.obeys(Law::UpperProduct),
        (Part::Wide, 32) => d.obeys(Law::Multiply(Some(Sign::of(ty)))),
        _ => {}
    })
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
    let (result, flag) = (d.destination(d.operand(0)?, ty)?, d.carry());
    let low = move |value: u64| u128::from(value & u64::MAX >> (64 - ty.bits()));
    let sum = move |[a, b, addend, carry]: [u64; 4]| {
        let carry = if takes_carry { carry } else { subtracts.into() };
        let first = part.map_or(a, |part| product(ty, part, a, b));
        low(first) + low(if subtracts { !addend } else { addend }) + u128::from(carry)
    };
    let count = 3 + usize::from(takes_carry);
    let (inputs, types) = ([a, b, addend, flag], [ty, ty, ty, Type::Pred]);
    let step = |d: &mut Decoder, result: Register, shift: u32| {
        let compute = move |values| (sum(values) >> shift) as u64;
        let function = Function::lanewise(d.vectors(), (result.width, &types[..count]), compute);
        d.compute(function, result, &inputs[..count]);
    };
    // The result may be one of the inputs.
    let carried = d.scratch(Width::Predicate);
    step(d, carried, ty.bits());
    step(d, result, 0);
    if sets_carry {
        d.emit(Operation::Copy, &[flag], &[carried]);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    #[test]
    fn wide_quotients_and_products_are_exact() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut number = || match (rng.u8(..4), rng.u32(..64)) {
            (0, by) => u64::MAX >> by,
            (1, by) => 1 << by,
            (_, by) => (rng.u64(..) >> by).max(1),
        };
        for _ in 0..100_000 {
            let (a, b) = (number(), number());
            // A guess is most likely to be wrong beside a multiple.
            for a in [a, a - a % b, (a - a % b).wrapping_sub(1)] {
                assert_eq!(super::wide_quotient(a, b), a / b, "{a} / {b}");
            }
            let upper = (u128::from(a) * u128::from(b)) >> 64;
            assert_eq!(u128::from(super::upper_product(a, b)), upper, "{a} * {b}");
        }
    }
}
