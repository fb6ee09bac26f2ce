//! `cvt`, between any two types.

use super::real::{canonical, with_canonical};
use super::{eight_bit, with_constant, with_float, with_integer};
use crate::emulator::ir::float::{Exact, Format, Rounding};
use crate::emulator::ir::lower::{Decoded, Decoder, Unsupported};
use crate::emulator::ir::value::Reg;
use crate::emulator::ir::{Law, Nans, Register, Sign};
use crate::emulator::ptx::Type::{self, Bf16, F16, F32, F64};
use crate::emulator::ptx::Width;

/// A rounding to a whole number.
#[derive(Clone, Copy, PartialEq, Eq, strum::EnumString)]
enum Whole {
    #[strum(serialize = "rni")]
    Nearest,
    #[strum(serialize = "rzi")]
    Zero,
    #[strum(serialize = "rmi")]
    Down,
    #[strum(serialize = "rpi")]
    Up,
}

impl Whole {
    #[inline(always)]
    fn round(self, value: f64) -> f64 {
        match self {
            Self::Nearest => value.round_ties_even(),
            Self::Zero => value.trunc(),
            Self::Down => value.floor(),
            Self::Up => value.ceil(),
        }
    }
}

/// Rounds a float to a whole number of its own type.
fn round(d: &mut Decoder, whole: Whole, result: Register, source: Register) -> Decoded {
    with_constant!(WAY: Whole = whole, [Whole::Nearest, Whole::Zero, Whole::Down, Whole::Up] => {
        match source.width {
            Width::Wide => d.map1(Reg::new(result), Reg::new(source), |a| WAY.round(a)),
            _ => d.map1(Reg::new(result), Reg::new(source), |a: f32| {
                canonical(WAY.round(a.into()) as f32)
            }),
        }
        Ok(())
    }, else Err(Unsupported::Instruction))
}

pub fn convert(d: &mut Decoder) -> Decoded {
    if d.flag("pack") {
        return pack(d);
    }
    if let Some(pair) = d.choice() {
        return eight_bit::convert(d, pair);
    }
    let (to, from): (Type, Type) = (d.required()?, d.required()?);
    let (flushes, saturates) = (d.flag("ftz"), d.flag("sat"));
    d.flush_inputs = flushes && from == F32 && to != F16;
    d.flush_output = flushes && to == F32;
    match (Format::of(to), Format::of(from)) {
        (None, None) if saturates => d.lanewise(to, [from], move |[a]| to.saturate(from.value(a))),
        (None, None) => resize(d, to, from),
        (None, Some(format)) => to_integer(d, to, from, format),
        (Some(format), _) => {
            d.saturate_output = saturates && to == F32;
            let finish = Finish {
                format,
                rounding: d.choice().unwrap_or_default(),
                saturates: saturates && to != F32,
                rectifies: d.flag("relu"),
                stays_finite: d.flag("satfinite"),
            };
            to_float(d, to, from, finish)
        }
    }
}

fn resize(d: &mut Decoder, to: Type, from: Type) -> Decoded {
    d.require(to.is_integer() && from.is_integer())?;
    d.extend_inputs = Some(from);
    if to.width() == Width::Wide {
        with_integer!(from, T => d.unary(|a: T| i128::from(a) as u64))?;
        d.obeys(match from.width() {
            Width::Wide => Law::Linear,
            _ => Law::Extend(Sign::of(from)),
        });
        return Ok(());
    }
    let result = Reg::new(d.destination(d.operand(0)?, to)?);
    if from.width() == Width::Wide && to.bits() == 32 {
        let source = d.input(1)?;
        d.map1(result, source, |a: u64| a as u32);
        d.obeys(Law::Truncate);
    } else {
        // One extension is enough where the shorter type's also holds for the longer.
        let is_plain = to.bits() <= from.bits() || to.bits() == 32;
        d.extend_inputs = (!is_plain).then_some(from);
        let source = d.input(1)?;
        d.extend(
            result,
            source,
            if is_plain && from.bits() < to.bits() {
                from
            } else {
                to
            },
        );
    }
    Ok(())
}

/// The integer that a NaN becomes, by the bits of the two types.
#[inline(always)]
const fn for_nan(to: u32, from: u32) -> u64 {
    if from == 64 || to == 64 {
        1 << (to - 1)
    } else {
        0
    }
}

trait Truncate<Integer> {
    fn truncate(self) -> Integer;
}

macro_rules! conversions {
    ($float:ty: $($integer:ty),*) => {$(
        impl Truncate<$integer> for $float {
            /// The same as `as`, but in steps that vectorise.
            #[inline(always)]
            fn truncate(self) -> $integer {
                let (least, greatest) = (<$integer>::MIN as Self, (<$integer>::MAX as Self).next_down());
                let above = if self > least { self } else { least };
                let inside = if above < greatest { above } else { greatest };
                // SAFETY: it is a number between the type's least and greatest.
                let whole = unsafe { inside.to_int_unchecked() };
                let clamped = if self > greatest { <$integer>::MAX } else { whole };
                let nan = for_nan(<$integer>::BITS, 8 * size_of::<Self>() as u32);
                if self.is_nan() { nan as $integer } else { clamped }
            }
        }
    )*};
}
conversions!(f32: u32, i32, u64, i64);
conversions!(f64: u32, i32, u64, i64);

fn to_integer(d: &mut Decoder, to: Type, from: Type, format: Format) -> Decoded {
    let whole: Whole = d.required()?;
    if !matches!(from, F32 | F64) || to.bits() < 32 {
        return d.lanewise(to, [from], move |[a]| match whole.round(format.widen(a)) {
            value if value.is_nan() => to.extend(for_nan(to.bits(), from.bits())),
            value => to.saturate(value as i128),
        });
    }
    let mut source = d.adjusted(d.operand(1)?, from.width())?;
    if whole != Whole::Zero {
        let rounded = d.scratch(from.width());
        round(d, whole, rounded, std::mem::replace(&mut source, rounded))?;
    }
    let result = d.destination(d.operand(0)?, to)?;
    with_float!(from, F => with_integer!(to, T => {
        d.map1(Reg::new(result), Reg::new(source), <F as Truncate<T>>::truncate)
    }));
    d.treats(Nans::Alike);
    Ok(())
}

/// How an exact value becomes a float.
#[derive(Clone, Copy)]
struct Finish {
    format: Format,
    rounding: Rounding,
    saturates: bool,
    rectifies: bool,
    stays_finite: bool,
}

impl Finish {
    fn is_plain(self) -> bool {
        self.rounding == Rounding::Nearest
            && !(self.saturates || self.rectifies || self.stays_finite)
    }

    fn apply(self, value: Exact) -> u64 {
        let format = self.format;
        let mut bits = format.encode(value, self.rounding);
        if self.stays_finite && bits & !format.sign() == format.infinity() {
            bits -= 1;
        }
        match bits {
            _ if self.saturates => format.saturate(bits),
            _ if self.rectifies => format.rectify(bits),
            _ => bits,
        }
    }
}

fn to_float(d: &mut Decoder, to: Type, from: Type, finish: Finish) -> Decoded {
    let whole: Option<Whole> = d.choice();
    match whole {
        _ if !finish.is_plain() => {}
        Some(whole) if to == from && matches!(to, F32 | F64) => {
            let source = d.adjusted(d.operand(1)?, from.width())?;
            let result = d.adjusted_output(to.width())?;
            return round(d, whole, result, source);
        }
        None if let Some(emitted) = common(d, to, from) => return emitted,
        _ => {}
    }
    let exact = move |bits| match (Format::of(from), whole) {
        (None, _) => Exact::integer(from.value(bits)),
        (Some(format), None) => format.decode(bits),
        (Some(format), Some(whole)) => {
            Format::DOUBLE.decode(whole.round(format.widen(bits)).to_bits())
        }
    };
    match to {
        Type::F16x2 | Type::Bf16x2 => d.lanewise(to, [from; 2], move |[high, low]| {
            finish.apply(exact(high)) << 16 | finish.apply(exact(low))
        }),
        Type::Tf32 => d.lanewise(to, [from], move |[a]| finish.apply(exact(a)) << 13),
        _ => d.lanewise(to, [from], move |[a]| finish.apply(exact(a))),
    }
}

/// The conversions that deserve a form that vectorises.
fn common(d: &mut Decoder, to: Type, from: Type) -> Option<Decoded> {
    Some(match (to, from) {
        (F32, F32) => with_canonical(d, 1, |a, _, _| a),
        (F32, F64) => d.unary(|a: f64| a as f32),
        (F64, F32) => d.unary(|a: f32| f64::from(a)),
        (F32, F16) => d.unary(
            #[inline(always)]
            |a: u32| canonical(Format::HALF.widen(a.into()) as f32),
        ),
        (F32, Bf16) => d.unary(|a: u32| a << 16),
        (F16, F32) => d.unary(
            #[inline(always)]
            |a: f32| Format::HALF.nearest(a.into()) as u32,
        ),
        (Bf16, F32) => d.unary(
            #[inline(always)]
            |a: f32| Format::BFLOAT.nearest(a.into()) as u32,
        ),
        (Type::F16x2, F32) => d.binary(
            #[inline(always)]
            |a: f32, b: f32| {
                (Format::HALF.nearest(a.into()) << 16 | Format::HALF.nearest(b.into())) as u32
            },
        ),
        (F32 | F64, _) if from.is_integer() && from.bits() < 32 => {
            let unused = 32 - from.bits();
            let kept = if from.is_signed() {
                -1
            } else {
                (1 << from.bits()) - 1
            };
            with_float!(to, F => d.unary(move |a: i32| (a << unused >> unused & kept) as F))
        }
        (F32 | F64, _) if from.is_integer() => {
            with_float!(to, F => with_integer!(from, T => d.unary(|a: T| a as F)))
        }
        _ => return None,
    })
}

/// Saturates two integers, and packs them below what is left of a third.
fn pack(d: &mut Decoder) -> Decoded {
    let saturates = d.flag("sat");
    let (to, from): (Type, Type) = (d.required()?, d.required()?);
    d.require(saturates && from == Type::S32)?;
    let field = move |raw| to.saturate(from.value(raw)) & ((1 << to.bits()) - 1);
    match to.bits() {
        16 => d.lanewise(Type::U32, [from; 2], move |[a, b]| {
            field(a) << 16 | field(b)
        }),
        8 if d.flag("b32") => d.lanewise(Type::U32, [from; 3], move |[a, b, c]| {
            c << 16 | field(a) << 8 | field(b)
        }),
        _ => Err(Unsupported::Instruction),
    }
}
