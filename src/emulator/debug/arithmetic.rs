//! What an instruction does with reals, and the birth of a NaN or an infinity.

use std::sync::Arc;

use super::model::Moment;
use super::value::Value;
use crate::emulator::ptx::Type;

pub struct Birth {
    pub deed: Deed,
    /// None if the instruction did not say what its bits mean.
    pub value: Option<f64>,
    pub thread: usize,
    pub moment: Moment,
    /// The infinity that a NaN was made from.
    pub parent: Option<Arc<Birth>>,
}

pub enum Deed {
    /// By the instruction at this site, from so many of these operands.
    Computed(usize, [f64; 4], usize),
    /// By a library's routine, from these of its arguments.
    Called(usize, Vec<f64>),
    Accumulated,
    /// By a tensor core.
    Multiplied,
    /// It is a constant, or an argument of the launch.
    Assigned,
    /// So many bytes of global memory had it before the block ran.
    Loaded(u64, usize),
}

#[derive(Clone, Copy)]
pub struct Real(Type);

pub struct Arithmetic {
    /// None unless it works out a real.
    pub result: Option<Real>,
    pub input: Option<Real>,
    /// Whether its result may be an input's bits, or a part of them.
    pub keeps_bits: bool,
}

impl Real {
    fn of(ty: Type) -> Option<Self> {
        (!ty.is_integer() && !matches!(ty, Type::Pred | Type::B128)).then_some(Self(ty))
    }

    /// What a tensor core's register holds of this type.
    pub fn packed(self) -> Self {
        match self.0 {
            Type::F16 => Self(Type::F16x2),
            _ => self,
        }
    }

    /// The number in these bits. Of a pair, it is the less finite.
    pub fn worst(self, bits: u64) -> f64 {
        let half = |shift: u32| match self.0 {
            Type::F16 | Type::F16x2 => f64::from(half::f16::from_bits((bits >> shift) as u16)),
            _ => half::bf16::from_bits((bits >> shift) as u16).into(),
        };
        match self.0 {
            Type::F64 => f64::from_bits(bits),
            Type::F16 | Type::Bf16 => half(0),
            Type::F16x2 | Type::Bf16x2 if half(0).is_nan() || half(16).is_finite() => half(0),
            Type::F16x2 | Type::Bf16x2 => half(16),
            _ => f32::from_bits(bits as u32).into(),
        }
    }
}

impl Arithmetic {
    /// `name` is an opcode with its modifiers.
    pub fn of(name: &str) -> Self {
        let types = Vec::from_iter(name.split('.').filter_map(|it| it.parse::<Type>().ok()));
        let opcode = name.split('.').next().unwrap_or_default();
        let only_moves = [
            "mov", "selp", "slct", "ld", "st", "shfl", "atom", "red", "setp", "set",
        ]
        .contains(&opcode);
        let input = types.last().copied().and_then(Real::of);
        Self {
            result: types
                .first()
                .copied()
                .and_then(Real::of)
                .filter(|_| !only_moves),
            input,
            keeps_bits: match opcode {
                "cvt" => input.is_none(),
                _ => [
                    "mov", "prmt", "and", "or", "xor", "shl", "shr", "lop3", "slct",
                ]
                .contains(&opcode),
            },
        }
    }
}

/// Whether some reading of so many bytes is a NaN or an infinity.
pub fn looks_spoiled(bits: u64, bytes: usize, as_halves: bool) -> bool {
    let has = |width: usize, exponent: u64| {
        (0..bytes / width).any(|part| bits >> (8 * width * part) & exponent == exponent)
    };
    has(8, 0x7ff << 52)
        || has(4, 0xff << 23)
        || as_halves && (has(2, 0x1f << 10) || has(2, 0xff << 7))
}

pub fn show(number: f64) -> String {
    let single = number as f32;
    match f64::from(single) == number {
        true => Value::Float(single.to_bits()).to_string(),
        false => Value::Double(number.to_bits()).to_string(),
    }
}

/// Such as `1 / 0`, for an opcode with its modifiers.
pub fn operation(name: &str, operands: &[f64]) -> String {
    let shown = Vec::from_iter(operands.iter().map(|&it| show(it)));
    match (name.split('.').next().unwrap_or_default(), &shown[..]) {
        ("add", [a, b]) => format!("{a} + {b}"),
        ("sub", [a, b]) => format!("{a} - {b}"),
        ("mul", [a, b]) => format!("{a} * {b}"),
        ("div", [a, b]) => format!("{a} / {b}"),
        ("rcp", [a]) => format!("1 / {a}"),
        ("fma" | "mad", [a, b, c]) => format!("{a} * {b} + {c}"),
        ("cvt", [a]) => format!("converting {a} to a narrower type"),
        (opcode, all) => format!("{opcode}({})", all.join(", ")),
    }
}
