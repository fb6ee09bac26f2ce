//! `f32` and `f64` arithmetic. An `.approx` form gets the correctly rounded result, or nearly so.

use std::sync::Arc;

use super::with_constant;
use crate::emulator::ir::elementary::{exp2, inverse_root, log2};
use crate::emulator::ir::float::{Exact, Format, Rounding};
use crate::emulator::ir::lower::{Decoded, Decoder, Pure, Unsupported};
use crate::emulator::ir::value::Reg;
use crate::emulator::ir::{Function, Law, Nans};
use crate::emulator::ptx::Type;
use crate::emulator::simd::Vectors;

/// A GPU makes only one `f32` NaN, and it prints as `nan` where the host's prints as `-nan`.
#[inline(always)]
pub fn canonical(value: f32) -> f32 {
    if value.is_nan() {
        f32::from_bits(0x7fff_ffff)
    } else {
        value
    }
}

/// Emits a function of up to three `f32`s whose result is made canonical, where anything can tell.
pub fn with_canonical(
    d: &mut Decoder,
    arity: usize,
    compute: impl Fn(f32, f32, f32) -> f32 + Pure,
) -> Decoded {
    d.require(d.operands().len() == arity + 1)?;
    let inputs = (1..=arity).map(|it| d.input::<f32>(it).map(Reg::register));
    let (inputs, result) = (inputs.collect::<Decoded<Vec<_>>>()?, d.output::<f32>()?);
    let any = Function::vectorised(
        d.vectors(),
        arity,
        #[inline(always)]
        move |a, b, c, ()| compute(a, b, c),
    );
    let one = Function::vectorised(
        d.vectors(),
        arity,
        #[inline(always)]
        move |a, b, c, ()| canonical(compute(a, b, c)),
    );
    d.compute(one, result.register(), &inputs);
    d.treats(Nans::Canonical(Arc::new(any)));
    Ok(())
}

fn least(a: f32, b: f32) -> f32 {
    // Equal numbers differ only if they are zeros, and -0 is the lesser.
    let tie = if a == b { a.to_bits() } else { 0 };
    let chosen = if (a < b) | b.is_nan() { a } else { b };
    f32::from_bits(chosen.to_bits() | tie)
}

fn greatest(a: f32, b: f32) -> f32 {
    let tie = if a == b { a.to_bits() } else { u32::MAX };
    let chosen = if (a > b) | b.is_nan() { a } else { b };
    f32::from_bits(chosen.to_bits() & tie)
}

pub fn arithmetic(d: &mut Decoder, ty: Type) -> Decoded {
    let format = Format::of(ty).ok_or(Unsupported::Instruction)?;
    let (rounding, flushes) = (d.choice().unwrap_or_default(), d.flag("ftz"));
    let approximate = d.one_of(&["approx", "full"]);
    if ty == Type::F32 {
        (d.flush_inputs, d.flush_output, d.saturate_output) = (flushes, flushes, d.flag("sat"));
    }
    match (d.opcode(), ty) {
        ("min" | "max", _) => extreme(d, ty),
        ("rcp" | "rsqrt", Type::F64) if flushes => coarse_double(d),
        ("div", Type::F32) if approximate == Some("approx") => d.binary(|a: f32, b: f32| {
            // It multiplies by a reciprocal, which is flushed to zero if it is subnormal.
            canonical(if b.abs() > 1.0 / f32::MIN_POSITIVE {
                a * (0.0 * b.signum())
            } else {
                a / b
            })
        }),
        ("mul" | "div" | "fma" | "mad", Type::F32) if flushes => match rounding {
            Rounding::Nearest => single_flushed(d),
            _ => exactly(d, ty, format, rounding, flushes),
        },
        (_, Type::F32) if rounding == Rounding::Nearest => single(d),
        (_, Type::F64) if rounding == Rounding::Nearest => double(d),
        ("fma" | "mad" | "add", Type::F32) => with_constant!(
            WAY: Rounding = rounding, [Rounding::Zero, Rounding::Down, Rounding::Up] => {
                match d.opcode() {
                    "add" => d.binary(#[inline(always)] |a, b| directed_fma(a, 1.0, b, WAY)),
                    _ => d.ternary(#[inline(always)] |a, b, c| directed_fma(a, b, c, WAY))
                        .map(|()| if WAY == Rounding::Down { d.obeys(Law::FusedDown) }),
                }
            },
            else Err(Unsupported::Instruction)
        ),
        _ => exactly(d, ty, format, rounding, flushes),
    }
}

fn single(d: &mut Decoder) -> Decoded {
    let opcode = d.opcode();
    let mut function = |compute: fn(f32) -> f32| d.unary(move |a| canonical(compute(a)));
    match opcode {
        "sin" => function(f32::sin),
        "cos" => function(f32::cos),
        "tanh" => function(f32::tanh),
        "lg2" => {
            return with_canonical(
                d,
                1,
                #[inline(always)]
                |a, _, _| log2(a),
            );
        }
        "ex2" => {
            // A subnormal gives 1, as zero does.
            d.flush_inputs = false;
            return with_canonical(
                d,
                1,
                #[inline(always)]
                |a, _, _| exp2(a),
            );
        }
        "rsqrt" => {
            return with_canonical(
                d,
                1,
                #[inline(always)]
                |a, _, _| inverse_root(a),
            );
        }
        "add" => return with_canonical(d, 2, |a, b, _| a + b),
        "sub" => return with_canonical(d, 2, |a, b, _| a - b),
        "mul" => return with_canonical(d, 2, |a, b, _| a * b),
        "div" => return with_canonical(d, 2, |a, b, _| a / b),
        "fma" | "mad" => return with_canonical(d, 3, f32::mul_add),
        "rcp" => return with_canonical(d, 1, |a, _, _| a.recip()),
        "sqrt" => return with_canonical(d, 1, |a, _, _| a.sqrt()),
        "abs" => return with_canonical(d, 1, |a, _, _| a.abs()),
        "neg" => return with_canonical(d, 1, |a, _, _| -a),
        "copysign" => return d.binary(|sign: f32, a: f32| a.copysign(sign)),
        _ => Err(Unsupported::Instruction),
    }?;
    d.treats(Nans::Alike);
    Ok(())
}

/// A result that only the coarse steps of subnormals would round up to a normal is flushed too.
fn single_flushed(d: &mut Decoder) -> Decoded {
    const LEAST: f64 = f32::MIN_POSITIVE as f64 * (1.0 - f32::EPSILON as f64 / 4.0);
    let flushed = |result: f32, exact: f64| {
        canonical(if exact.abs() < LEAST {
            0f32.copysign(result)
        } else {
            result
        })
    };
    let wide = f64::from;
    match d.opcode() {
        "mul" => d.binary(move |a: f32, b: f32| flushed(a * b, wide(a) * wide(b))),
        "div" => d.binary(move |a: f32, b: f32| flushed(a / b, wide(a) / wide(b))),
        _ => d.ternary(move |a: f32, b, c| flushed(a.mul_add(b, c), wide(a) * wide(b) + wide(c))),
    }
}

fn double(d: &mut Decoder) -> Decoded {
    match d.opcode() {
        "add" => d.binary(|a: f64, b: f64| a + b),
        "sub" => d.binary(|a: f64, b: f64| a - b),
        "mul" => d.binary(|a: f64, b: f64| a * b),
        "div" => d.binary(|a: f64, b: f64| a / b),
        "fma" | "mad" => d.ternary(f64::mul_add),
        "rcp" => d.unary(f64::recip),
        "sqrt" => d.unary(f64::sqrt),
        "rsqrt" => d.unary(|a: f64| a.sqrt().recip()),
        "abs" => d.unary(f64::abs),
        "neg" => d.unary(|a: f64| -a),
        "copysign" => d.binary(|sign: f64, a: f64| a.copysign(sign)),
        _ => Err(Unsupported::Instruction),
    }
}

/// The first guess of a division or a root, which reads and writes only the upper word.
fn coarse_double(d: &mut Decoder) -> Decoded {
    let takes_root = d.opcode() == "rsqrt";
    let coarse = |bits: u64| Format::DOUBLE.flush(bits & !0xffff_ffff);
    d.unary(move |a: f64| {
        let upper = f64::from_bits(coarse(a.to_bits()));
        let result = if takes_root { upper.sqrt() } else { upper }.recip();
        if result.is_nan() {
            0x7fff_ffff << 32
        } else {
            coarse(result.to_bits())
        }
    })
}

/// `expf` and `logf` round this way, so it has a form that vectorises.
#[inline(always)]
fn directed_fma(a: f32, b: f32, c: f32, rounding: Rounding) -> f32 {
    // Only rounding down makes -0 of numbers that cancel.
    let nearest = match rounding {
        Rounding::Down => -(-a).mul_add(b, -c),
        _ => a.mul_add(b, c),
    };
    let (product, c, sum) = (
        f64::from(a) * f64::from(b),
        f64::from(c),
        f64::from(nearest),
    );
    // What is left of the sum without its larger term is exact, and the other test cannot contradict it.
    let is_above = (sum - c > product) | (sum - product > c);
    let is_below = (sum - c < product) | (sum - product < c);
    let (is_off, outwards) = match (rounding, nearest.is_sign_negative()) {
        (Rounding::Down, negative) => (is_above, negative),
        (Rounding::Up, negative) => (is_below, !negative),
        (_, negative) => (if negative { is_below } else { is_above }, false),
    };
    let step = i32::from(is_off) * if outwards { 1 } else { -1 };
    canonical(f32::from_bits(nearest.to_bits().wrapping_add_signed(step)))
}

/// A quicker `fma.rm.f32` for an `a` from 0 to 1. None unless the other inputs suit it.
pub fn fma_down_of_fraction(vectors: Vectors, b: f32, c: f32) -> Option<Function> {
    let suits = b.abs() >= 1.0 && 2.0 * b.abs() <= c && c < f32::MAX / 2.0;
    suits.then(|| Function {
        name: Some("fraction.fma.rm"),
        ..Function::vectorised(vectors, 3, |a, b, c, ()| near_fma_down(a, b, c))
    })
}

/// The sum is within half of `c`, so taking `c` from it is exact, and leaves the sign of the error.
#[inline(always)]
fn near_fma_down(a: f32, b: f32, c: f32) -> f32 {
    let nearest = a.mul_add(b, c);
    let is_above = a.mul_add(b, c - nearest) < 0.0;
    f32::from_bits(nearest.to_bits().wrapping_sub(is_above.into()))
}

fn exactly(
    d: &mut Decoder,
    ty: Type,
    format: Format,
    rounding: Rounding,
    flushes: bool,
) -> Decoded {
    let (inputs, compute) = correctly_rounded(d.opcode(), format, rounding, flushes)?;
    with_inputs(d, ty, inputs, compute)
}

/// Emits an op of one, two or three inputs. The inputs that it lacks are zero.
pub fn with_inputs(
    d: &mut Decoder,
    ty: Type,
    inputs: usize,
    compute: impl Fn([u64; 3]) -> u64 + Send + Sync + 'static,
) -> Decoded {
    d.require(d.operands().len() == inputs + 1)?;
    match inputs {
        1 => d.lanewise(ty, [ty], move |[a]| compute([a, 0, 0])),
        2 => d.lanewise(ty, [ty; 2], move |[a, b]| compute([a, b, 0])),
        _ => d.lanewise(ty, [ty; 3], compute),
    }
}

/// How many inputs an opcode has, and the function from their bits to its result's.
pub fn correctly_rounded(
    opcode: &str,
    format: Format,
    rounding: Rounding,
    flushes: bool,
) -> Decoded<(usize, impl Fn([u64; 3]) -> u64 + use<>)> {
    let (inputs, operation) = exact_operation(opcode).ok_or(Unsupported::Instruction)?;
    let encode = if flushes {
        Format::encode_flushed
    } else {
        Format::encode
    };
    Ok((inputs, move |bits: [u64; 3]| {
        let exact = operation(bits.map(|bits| format.decode(bits)), rounding);
        encode(format, exact, rounding)
    }))
}

type ExactOperation = fn([Exact; 3], Rounding) -> Exact;

fn exact_operation(opcode: &str) -> Option<(usize, ExactOperation)> {
    Some(match opcode {
        "add" => (2, |[a, b, _], rounding| a.plus(b, rounding)),
        "sub" => (2, |[a, b, _], rounding| {
            a.plus(b.times(Exact::integer(-1)), rounding)
        }),
        "mul" => (2, |[a, b, _], _| a.times(b)),
        "div" => (2, |[a, b, _], _| a.over(b)),
        "fma" | "mad" => (3, |[a, b, c], rounding| a.times(b).plus(c, rounding)),
        "rcp" => (1, |[a, ..], _| Exact::integer(1).over(a)),
        "sqrt" => (1, |[a, ..], _| a.root()),
        _ => return None,
    })
}

/// How `min` and `max` choose, in any format.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Extreme {
    wants_larger: bool,
    keeps_nan: bool,
    /// Compares magnitudes, and gives the result the product of the signs.
    by_magnitude: bool,
}

impl Extreme {
    pub fn decode(d: &mut Decoder) -> Self {
        Self {
            wants_larger: d.opcode() == "max",
            keeps_nan: d.flag("NaN"),
            by_magnitude: d.flag("xorsign") && d.flag("abs"),
        }
    }

    const MIN: Self = Self {
        wants_larger: false,
        keeps_nan: false,
        by_magnitude: false,
    };
    const MAX: Self = Self {
        wants_larger: true,
        ..Self::MIN
    };
}

macro_rules! choose {
    ($($name:ident: $word:ty),*) => {impl Extreme {$(
        /// A number beats a NaN, and +0 is above -0.
        #[inline(always)]
        pub fn $name(self, format: Format, a: $word, b: $word) -> $word {
            let (sign, infinity) = (format.sign() as $word, format.infinity() as $word);
            let dropped = if self.by_magnitude { sign } else { 0 };
            let (result_sign, a, b) = ((a ^ b) & dropped, a & !dropped, b & !dropped);
            let rank = |bits: $word| if bits & sign == 0 { bits } else { !(bits ^ sign) }.cast_signed();
            let (a_is_nan, b_is_nan) = (a & (sign - 1) > infinity, b & (sign - 1) > infinity);
            let is_nan = a_is_nan & b_is_nan | self.keeps_nan & (a_is_nan | b_is_nan);
            let takes_a = b_is_nan | !a_is_nan & ((rank(a) > rank(b)) == self.wants_larger);
            let chosen = result_sign | if takes_a { a } else { b };
            if is_nan { format.nan() as $word } else { chosen }
        }
    )*}};
}
choose!(choose: u32, choose_wide: u64);

fn extreme(d: &mut Decoder, ty: Type) -> Decoded {
    let extreme = Extreme::decode(d);
    if ty == Type::F64 {
        return d.binary(
            #[inline(always)]
            move |a, b| extreme.choose_wide(Format::DOUBLE, a, b),
        );
    }
    match extreme {
        Extreme::MIN => with_canonical(d, 2, |a, b, _| least(a, b)).map(|()| d.obeys(Law::Least)),
        Extreme::MAX => {
            with_canonical(d, 2, |a, b, _| greatest(a, b)).map(|()| d.obeys(Law::Greatest))
        }
        _ => d.binary(move |a, b| extreme.choose(Format::SINGLE, a, b)),
    }
}

/// A quicker `min.f32` or `max.f32` for a second input that is known, as in a ReLU.
pub fn bounded_by(vectors: Vectors, law: Law, bound: f32) -> Option<Function> {
    macro_rules! by {
        ($wins:tt) => {
            Function::vectorised(vectors, 2, |a: f32, b: f32, (), ()| if a $wins b { a } else { b })
        };
    }
    let (is_zero, is_normal) = (bound.to_bits() == 0, bound.is_normal());
    let (name, function) = match law {
        // -0 is the lesser.
        Law::Least if is_zero => ("at.most", by!(<=)),
        Law::Least if is_normal => ("at.most", by!(<)),
        Law::Greatest if is_zero || is_normal => ("at.least", by!(>)),
        _ => return None,
    };
    Some(Function {
        name: Some(name),
        nans: Nans::Alike,
        ..function
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_directed_fma_is_the_exact_one() {
        let mut seed = 13_u64;
        let mut next = || {
            seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            (seed >> 32) as u32
        };
        for rounding in [Rounding::Zero, Rounding::Down, Rounding::Up] {
            let (_, exact) = correctly_rounded("fma", Format::SINGLE, rounding, false).unwrap();
            for turn in 0..100_000 {
                // Few digits make exact sums, zeros and infinities likely.
                let mut number = || f32::from_bits(next() & u32::MAX << (next() % 31));
                let (a, b) = (number(), number());
                let c = match turn % 3 {
                    0 => number(),
                    1 => -a * b,
                    _ => a * b * 2f32.powi((next() % 140) as i32 - 70),
                };
                let wanted = exact([a, b, c].map(|it| it.to_bits().into())) as u32;
                let found = directed_fma(a, b, c, rounding).to_bits();
                assert_eq!(found, wanted, "{a:e} * {b:e} + {c:e}, {rounding:?}");
            }
        }
    }

    #[test]
    fn a_fractions_fma_is_the_directed_one() {
        let others = [
            (252.0, 12_582_913.0),
            (-1.0, 2.0),
            (1.5, 3.0),
            (-7e20, 1.5e38),
            (1e30, 3e30),
        ];
        let fractions = (0..1f32.to_bits()).step_by(20_011).map(f32::from_bits);
        for a in fractions.chain([f32::from_bits(1), 0.5, 1.0]) {
            for (b, c) in others {
                assert_eq!(
                    near_fma_down(a, b, c),
                    directed_fma(a, b, c, Rounding::Down),
                    "{a:e} * {b} + {c}"
                );
            }
        }
    }
}
