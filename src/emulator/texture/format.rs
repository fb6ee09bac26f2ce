//! What one texel is made of.

use std::fmt;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Number {
    Signed,
    Unsigned,
    Float,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Format {
    pub number: Number,
    /// Of one channel. Each of these two is 1, 2 or 4.
    pub bytes: u8,
    pub channels: u8,
    /// Whether its integers stand for fractions, however it is read.
    pub is_normalized: bool,
}

impl Format {
    /// In bytes.
    #[inline(always)]
    pub fn size(self) -> u32 {
        u32::from(self.bytes * self.channels)
    }

    /// A channel of a texel, with its sign extended if it is a signed integer.
    #[inline(always)]
    pub fn channel(self, texel: u128, channel: usize) -> u32 {
        let bits = u32::from(self.bytes) * 8;
        let high = ((texel >> (channel as u32 * bits)) as u32) << (32 - bits);
        match self.number {
            Number::Signed => (high.cast_signed() >> (32 - bits)).cast_unsigned(),
            _ => high >> (32 - bits),
        }
    }
}

/// Its type in CUDA C++.
impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let name = match (self.number, self.bytes) {
            (Number::Float, 2) => "half",
            (Number::Float, _) => "float",
            (_, 1) => "char",
            (_, 2) => "short",
            _ => "int",
        };
        match (self.number, self.channels) {
            (Number::Unsigned, 1) => write!(f, "unsigned {name}"),
            (Number::Unsigned, count) => write!(f, "u{name}{count}"),
            (_, 1) => f.write_str(name),
            (_, count) => write!(f, "{name}{count}"),
        }
    }
}
