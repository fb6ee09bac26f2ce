//! The types of elements, and their values as text.

use serde::{Deserialize, Serialize};

use crate::emulator::texture::{Format, Number};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ElementType {
    /// Such as `float4`. A type of unknown size is cut into pieces: `4-byte part of Particle`.
    pub name: String,
    pub bytes: u32,
    pub scalar: Scalar,
}

/// What an element is made of, with its size in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Scalar {
    Signed(u8),
    Unsigned(u8),
    Float(u8),
    BFloat,
    /// Shown in hexadecimal.
    Bits(u8),
}

impl From<Format> for ElementType {
    fn from(format: Format) -> Self {
        Self {
            name: format.to_string(),
            bytes: format.size(),
            scalar: match format.number {
                Number::Signed => Scalar::Signed(format.bytes),
                Number::Unsigned => Scalar::Unsigned(format.bytes),
                Number::Float => Scalar::Float(format.bytes),
            },
        }
    }
}

impl Scalar {
    pub fn bytes(self) -> usize {
        match self {
            Self::Signed(n) | Self::Unsigned(n) | Self::Float(n) | Self::Bits(n) => n.into(),
            Self::BFloat => 2,
        }
    }

    /// One value as a number, for shading. None for bits, or for the wrong number of bytes.
    pub fn number(self, bytes: &[u8]) -> Option<f64> {
        let bits = (bytes.len() == self.bytes()).then(|| widen(bytes))?;
        Some(match self {
            Self::Signed(_) => sign_extend(bytes) as f64,
            Self::Unsigned(_) => bits as f64,
            Self::Float(2) => half::f16::from_bits(bits as u16).into(),
            Self::Float(4) => f32::from_bits(bits as u32).into(),
            Self::Float(_) => f64::from_bits(bits),
            Self::BFloat => half::bf16::from_bits(bits as u16).into(),
            Self::Bits(_) => return None,
        })
    }

    /// `2.5`, or `(1, 2, 3, 4)` if the bytes hold several values.
    pub fn show(self, bytes: &[u8]) -> String {
        let parts: Vec<_> = bytes.chunks(self.bytes()).map(|it| self.one(it)).collect();
        match &parts[..] {
            [only] => only.clone(),
            _ => format!("({})", parts.join(", ")),
        }
    }

    fn one(self, bytes: &[u8]) -> String {
        let text = match (self, self.number(bytes)) {
            (_, None) => return format!("{:#x}", widen(bytes)),
            (Self::Signed(_), _) => return sign_extend(bytes).to_string(),
            (Self::Unsigned(_), _) => return widen(bytes).to_string(),
            (Self::Float(8), Some(number)) => format!("{number:?}"),
            (_, Some(number)) => format!("{:?}", number as f32),
        };
        text.trim_end_matches(".0").to_owned()
    }
}

fn widen(bytes: &[u8]) -> u64 {
    (bytes.iter().rev()).fold(0, |bits, &byte| bits << 8 | u64::from(byte))
}

fn sign_extend(bytes: &[u8]) -> i64 {
    let unused = 64 - 8 * bytes.len();
    (widen(bytes) << unused).cast_signed() >> unused
}
