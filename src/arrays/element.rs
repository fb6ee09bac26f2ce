//! The types of number that an array can hold.

use std::fmt;

use half::{bf16, f16};
use serde::{Deserialize, Serialize};

/// Each shows as NumPy names it, and is also read by its names in C and Rust.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::EnumIter,
)]
#[strum(ascii_case_insensitive)]
pub enum Element {
    #[strum(to_string = "bool")]
    Bool,
    #[strum(to_string = "int8", serialize = "i8", serialize = "char")]
    I8,
    #[strum(to_string = "uint8", serialize = "u8", serialize = "unsigned char")]
    U8,
    #[strum(to_string = "int16", serialize = "i16", serialize = "short")]
    I16,
    #[strum(to_string = "uint16", serialize = "u16", serialize = "unsigned short")]
    U16,
    #[strum(to_string = "int32", serialize = "i32", serialize = "int")]
    I32,
    #[strum(to_string = "uint32", serialize = "u32", serialize = "unsigned")]
    U32,
    #[strum(to_string = "int64", serialize = "i64", serialize = "long")]
    I64,
    #[strum(to_string = "uint64", serialize = "u64", serialize = "size_t")]
    U64,
    #[strum(to_string = "float16", serialize = "f16", serialize = "half")]
    F16,
    #[strum(to_string = "bfloat16", serialize = "bf16")]
    Bf16,
    #[strum(to_string = "float32", serialize = "f32", serialize = "float")]
    F32,
    #[strum(to_string = "float64", serialize = "f64", serialize = "double")]
    F64,
}

/// Any element's value, exactly.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Number {
    Whole(i128),
    Real(f64),
}

impl Number {
    pub fn real(self) -> f64 {
        match self {
            Self::Whole(whole) => whole as f64,
            Self::Real(real) => real,
        }
    }

    /// Rounded toward zero.
    pub fn whole(self) -> i128 {
        match self {
            Self::Whole(whole) => whole,
            Self::Real(real) => real as i128,
        }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Whole(whole) => write!(f, "{whole}"),
            Self::Real(real) => write!(f, "{real:?}"),
        }
    }
}

impl Element {
    pub fn bytes(self) -> usize {
        match self {
            Self::Bool | Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 | Self::F16 | Self::Bf16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }

    pub fn is_real(self) -> bool {
        matches!(self, Self::F16 | Self::Bf16 | Self::F32 | Self::F64)
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64)
    }

    pub fn integer(bytes: usize, is_signed: bool) -> Option<Self> {
        let all = match is_signed {
            true => [Self::I8, Self::I16, Self::I32, Self::I64],
            false => [Self::U8, Self::U16, Self::U32, Self::U64],
        };
        all.into_iter().find(|it| it.bytes() == bytes)
    }

    pub fn real(bytes: usize) -> Option<Self> {
        let all = [Self::F16, Self::F32, Self::F64];
        all.into_iter().find(|it| it.bytes() == bytes)
    }

    /// The values that an integer type holds.
    pub fn limits(self) -> std::ops::RangeInclusive<i128> {
        let count = 1i128 << (8 * self.bytes());
        match self {
            Self::Bool => 0..=1,
            _ if self.is_signed() => -count / 2..=count / 2 - 1,
            _ => 0..=count - 1,
        }
    }

    /// The number at the start of `bytes`, which must hold one.
    pub fn get(self, bytes: &[u8]) -> Number {
        let mut word = [0; 8];
        word[..self.bytes()].copy_from_slice(&bytes[..self.bytes()]);
        let (bits, unused) = (u64::from_le_bytes(word), 64 - 8 * self.bytes());
        match self {
            Self::F16 => Number::Real(f16::from_bits(bits as u16).into()),
            Self::Bf16 => Number::Real(bf16::from_bits(bits as u16).into()),
            Self::F32 => Number::Real(f32::from_bits(bits as u32).into()),
            Self::F64 => Number::Real(f64::from_bits(bits)),
            _ if self.is_signed() => Number::Whole(((bits << unused) as i64 >> unused).into()),
            _ => Number::Whole(bits.into()),
        }
    }

    /// Writes it at the start of `bytes`, rounded or wrapped as a cast in C would.
    pub fn put(self, number: Number, bytes: &mut [u8]) {
        let bits = match self {
            Self::F16 => f16::from_f64(number.real()).to_bits().into(),
            Self::Bf16 => bf16::from_f64(number.real()).to_bits().into(),
            Self::F32 => (number.real() as f32).to_bits().into(),
            Self::F64 => number.real().to_bits(),
            Self::Bool => (number.real() != 0.0).into(),
            _ => number.whole() as u64,
        };
        bytes[..self.bytes()].copy_from_slice(&bits.to_le_bytes()[..self.bytes()]);
    }

    /// With no more digits than tell it from its neighbours.
    pub fn show(self, bytes: &[u8]) -> String {
        match (self, self.get(bytes)) {
            (Self::F16 | Self::Bf16 | Self::F32, Number::Real(real)) => {
                format!("{:?}", real as f32)
            }
            (_, number) => number.to_string(),
        }
    }

    /// Each number of `bytes` as one of type `to`, after `change`.
    pub fn convert(self, bytes: &[u8], to: Self, change: impl Fn(Number) -> Number) -> Vec<u8> {
        let mut converted = vec![0; bytes.len() / self.bytes() * to.bytes()];
        let places = converted.chunks_exact_mut(to.bytes());
        for (from, place) in bytes.chunks_exact(self.bytes()).zip(places) {
            to.put(change(self.get(from)), place);
        }
        converted
    }
}
