//! Dot products and the video instructions, which work on the bytes or halves of a word.

use super::with_constant;
use crate::emulator::ir::lower::{Decoded, Decoder, Unsupported};
use crate::emulator::ptx::Type;

/// The type of each of `count` equal parts of a word.
fn part_type(word: Type, count: u32) -> Type {
    match (count, word.is_signed()) {
        (4, false) => Type::U8,
        (4, true) => Type::S8,
        (2, false) => Type::U16,
        (2, true) => Type::S16,
        _ => word,
    }
}

fn part(ty: Type, word: u64, index: u32) -> i128 {
    ty.value(word >> (index * ty.bits()))
}

pub fn dot_product(d: &mut Decoder) -> Decoded {
    let count = if d.opcode() == "dp4a" { 4 } else { 2 };
    let skipped_bits = if d.one_of(&["lo", "hi"]) == Some("hi") {
        16
    } else {
        0
    };
    let (a_type, b_type) = (part_type(d.required()?, count), part_type(d.required()?, 4));
    let sign = |ty: Type| u32::from(ty.is_signed()) << (ty.bits() - 1);
    let (a_sign, b_sign) = (sign(a_type), sign(b_type));
    let field = |word: u32, bits: u32, index: u32, sign: u32| {
        (word >> (index * bits) & ((1 << bits) - 1) ^ sign).wrapping_sub(sign)
    };
    with_constant!(COUNT: u32 = count, [2, 4] => d.ternary(#[inline(always)] move |a, b: u32, mut sum: u32| {
        let b = if COUNT == 2 { b >> skipped_bits } else { b };
        for index in 0..COUNT {
            let factor = field(b, 8, index, b_sign);
            sum = sum.wrapping_add(field(a, 32 / COUNT, index, a_sign).wrapping_mul(factor));
        }
        sum
    }), else Err(Unsupported::Instruction))
}

fn operation(d: &mut Decoder, name: &str) -> Option<fn(i128, i128) -> i128> {
    let mode = match name {
        "vset" => d.one_of(&["eq", "ne", "lt", "le", "gt", "ge"])?,
        _ => d.one_of(&["clamp", "wrap"]).unwrap_or_default(),
    };
    Some(match (name, mode) {
        ("vadd", _) => |a, b| a + b,
        ("vsub", _) => |a, b| a - b,
        ("vabsdiff", _) => |a, b| (a - b).abs(),
        ("vmin", _) => i128::min,
        ("vmax", _) => i128::max,
        ("vavrg", _) => |a, b| (a + b + i128::from(a + b >= 0)) >> 1,
        ("vshl", "clamp") => |a, b| a << b.clamp(0, 32),
        ("vshl", _) => |a, b| a << (b & 31),
        ("vshr", "clamp") => |a, b| a >> b.clamp(0, 32),
        ("vshr", _) => |a, b| a >> (b & 31),
        (_, "eq") => |a, b| (a == b).into(),
        (_, "ne") => |a, b| (a != b).into(),
        (_, "lt") => |a, b| (a < b).into(),
        (_, "le") => |a, b| (a <= b).into(),
        (_, "gt") => |a, b| (a > b).into(),
        (_, "ge") => |a, b| (a >= b).into(),
        _ => return None,
    })
}

/// The forms that the `__v...` intrinsics use: those with no selectors on their operands.
pub fn video(d: &mut Decoder) -> Decoded {
    let name = d.opcode().trim_end_matches(['2', '4']);
    let count = d.opcode()[name.len()..].parse().unwrap_or(1);
    let operation = operation(d, name).ok_or(Unsupported::Instruction)?;
    let output = if name == "vset" {
        Type::U32
    } else {
        d.required()?
    };
    let [output, a_type, b_type] =
        [output, d.required()?, d.required()?].map(|ty| part_type(ty, count));
    let (saturates, accumulates) = (d.flag("sat"), d.flag("add"));
    // A GPU does not clamp a whole unsigned word as the manual says.
    d.require(!(saturates && output == Type::U32))?;
    let results = move |a, b| {
        (0..count).map(move |index| {
            match operation(part(a_type, a, index), part(b_type, b, index)) {
                result if saturates => output.saturate(result),
                result => result as u64,
            }
        })
    };
    if accumulates {
        return d.lanewise(Type::U32, [Type::U32; 3], move |[a, b, c]| {
            results(a, b).fold(c, u64::wrapping_add)
        });
    }
    d.lanewise(Type::U32, [Type::U32; 2], move |[a, b]| {
        let bits = output.bits();
        results(a, b)
            .rev()
            .fold(0, |word, result| word << bits | result & ((1 << bits) - 1))
    })
}
