//! `f16` and `bf16` arithmetic, on one value or on a packed pair.

use super::real::{Extreme, correctly_rounded, with_inputs};
use crate::emulator::exec::float::{Format, Rounding};
use crate::emulator::exec::lower::{Decoded, Decoder, Unsupported};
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
    let (inputs, operation) = operation(d, format, flushes)?;
    let flush = move |bits| if flushes { format.flush(bits) } else { bits };
    let compute = move |inputs: [u64; 3]| match flush(operation(inputs.map(flush))) {
        result if saturates => format.saturate(result),
        result if rectifies => format.rectify(result),
        result => result,
    };
    with_inputs(d, ty, inputs, move |inputs| each_half(ty, inputs, &compute))
}

fn operation(d: &mut Decoder, format: Format, flushes: bool) -> Decoded<(usize, Operation)> {
    let function = |compute: fn(f64) -> f64| -> (usize, Operation) {
        (
            1,
            Box::new(move |[a, ..]| format.narrow(compute(format.widen(a)), Rounding::Nearest)),
        )
    };
    Ok(match d.opcode() {
        "abs" => function(f64::abs),
        "neg" => function(|a| -a),
        "ex2" => function(f64::exp2),
        "tanh" => function(f64::tanh),
        "min" | "max" => {
            let extreme = Extreme::decode(d);
            (2, Box::new(move |[a, b, _]| extreme.choose(format, a, b)))
        }
        opcode => {
            let (inputs, compute) = correctly_rounded(opcode, format, Rounding::Nearest, flushes)?;
            (inputs, Box::new(compute))
        }
    })
}
