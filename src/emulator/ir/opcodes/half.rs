//! `f16` and `bf16` arithmetic, on one value or on a packed pair.

use super::real::{Extreme, correctly_rounded, with_inputs};
use crate::emulator::ir::float::{Format, Rounding, sum_and_error};
use crate::emulator::ir::lower::{Decoded, Decoder, Unsupported};
use crate::emulator::ptx::Type;

type Operation = Box<dyn Fn([u64; 3]) -> u64 + Send + Sync>;

/// Applies `compute` to each 16-bit value that the type holds.
pub fn each_half<const N: usize>(
    ty: Type,
    inputs: [u64; N],
    compute: impl Fn([u64; N]) -> u64,
) -> u64 {
    let shifts = (0..ty.bits()).step_by(16);
    shifts
        .map(|shift| compute(inputs.map(|bits| bits >> shift & 0xffff)) << shift)
        .sum()
}

pub fn arithmetic(d: &mut Decoder, ty: Type) -> Decoded {
    let format = Format::of(ty).ok_or(Unsupported::Instruction)?;
    d.one_of(&["rn", "approx"]);
    let (flushes, saturates, rectifies) = (d.flag("ftz"), d.flag("sat"), d.flag("relu"));
    let is_plain = !(flushes || saturates || rectifies);
    if is_plain && matches!(d.opcode(), "add" | "sub" | "mul" | "fma") {
        return as_fma(d, ty, format);
    }
    if is_plain && matches!(d.opcode(), "min" | "max") {
        let (extreme, kept) = (Extreme::decode(d), u32::MAX >> (32 - ty.bits()));
        return d.binary(
            #[inline(always)]
            move |a: u32, b: u32| {
                let low = extreme.choose(format, a & 0xffff, b & 0xffff);
                (extreme.choose(format, a >> 16, b >> 16) << 16 | low) & kept
            },
        );
    }
    let (inputs, operation) = operation(d, format, flushes)?;
    let flush = move |bits| if flushes { format.flush(bits) } else { bits };
    let compute = move |inputs: [u64; 3]| match flush(operation(inputs.map(flush))) {
        result if saturates => format.saturate(result),
        result if rectifies => format.rectify(result),
        result => result,
    };
    with_inputs(d, ty, inputs, move |inputs| each_half(ty, inputs, &compute))
}

/// The common operations, in a form that vectorises.
fn as_fma(d: &mut Decoder, ty: Type, format: Format) -> Decoded {
    let (a, b) = (d.input(1)?, d.input(2)?);
    let both = |d: &mut Decoder, bits: u64| d.constant(bits as u32 * 0x1_0001);
    let inputs = match d.opcode() {
        "add" => (b, both(d, format.one()), a),
        "sub" => (b, both(d, format.one() | format.sign()), a),
        "mul" => (a, b, both(d, format.sign())),
        _ => (a, b, d.input(3)?),
    };
    let result = d.output()?;
    if ty.bits() == 16 {
        d.map3(
            result,
            inputs,
            #[inline(always)]
            move |a, b, c| fma(format, a, b, c),
        );
    } else {
        d.map3(
            result,
            inputs,
            #[inline(always)]
            move |a: u32, b, c| fma(format, a, b, c) | fma(format, a >> 16, b >> 16, c >> 16) << 16,
        );
    }
    Ok(())
}

#[inline(always)]
fn fma(format: Format, a: u32, b: u32, c: u32) -> u32 {
    let product = format.widen(a.into()) * format.widen(b.into());
    let (sum, lost) = sum_and_error(product, format.widen(c.into()));
    // What was lost can only break a tie, and a step of one bit towards it does the same.
    let lost = if sum < 0.0 { -lost } else { lost };
    let step = i64::from(lost > 0.0) - i64::from(lost < 0.0);
    let bits = sum.to_bits();
    let odd = if bits & 1 == 0 {
        bits.wrapping_add_signed(step)
    } else {
        bits
    };
    format.nearest(f64::from_bits(odd)) as u32
}

fn operation(d: &mut Decoder, format: Format, flushes: bool) -> Decoded<(usize, Operation)> {
    let function = |compute: fn(f64) -> f64| -> (usize, Operation) {
        (
            1,
            Box::new(move |[a, ..]| format.nearest(compute(format.widen(a)))),
        )
    };
    Ok(match d.opcode() {
        "abs" => function(f64::abs),
        "neg" => function(|a| -a),
        "ex2" => function(f64::exp2),
        "tanh" => function(f64::tanh),
        "min" | "max" => {
            let extreme = Extreme::decode(d);
            (
                2,
                Box::new(move |[a, b, _]| extreme.choose_wide(format, a, b)),
            )
        }
        opcode => {
            let (inputs, compute) = correctly_rounded(opcode, format, Rounding::Nearest, flushes)?;
            (inputs, Box::new(compute))
        }
    })
}
