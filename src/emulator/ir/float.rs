//! IEEE arithmetic in any format and rounding mode, done exactly in integers and rounded once.

use crate::emulator::ptx::Type;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, strum::EnumString)]
pub enum Rounding {
    #[default]
    #[strum(serialize = "rn")]
    Nearest,
    #[strum(serialize = "rna")]
    NearestAway,
    #[strum(serialize = "rz")]
    Zero,
    #[strum(serialize = "rm")]
    Down,
    #[strum(serialize = "rp")]
    Up,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Format {
    exponent_bits: u32,
    fraction_bits: u32,
}

impl Format {
    pub const HALF: Self = Self::new(5, 10);
    pub const BFLOAT: Self = Self::new(8, 7);
    pub const TENSOR: Self = Self::new(8, 10);
    pub const SINGLE: Self = Self::new(8, 23);
    pub const DOUBLE: Self = Self::new(11, 52);

    const fn new(exponent_bits: u32, fraction_bits: u32) -> Self {
        Self {
            exponent_bits,
            fraction_bits,
        }
    }

    /// The format of a type, or of each half of a packed one.
    pub fn of(ty: Type) -> Option<Self> {
        match ty {
            Type::F16 | Type::F16x2 => Some(Self::HALF),
            Type::Bf16 | Type::Bf16x2 => Some(Self::BFLOAT),
            Type::Tf32 => Some(Self::TENSOR),
            Type::F32 => Some(Self::SINGLE),
            Type::F64 => Some(Self::DOUBLE),
            _ => None,
        }
    }

    pub fn sign(self) -> u64 {
        1 << (self.exponent_bits + self.fraction_bits)
    }

    pub fn infinity(self) -> u64 {
        self.sign() - (1 << self.fraction_bits)
    }

    pub fn one(self) -> u64 {
        (self.bias() as u64) << self.fraction_bits
    }

    /// The NaN that the hardware makes.
    pub fn nan(self) -> u64 {
        if self == Self::DOUBLE {
            0xfff8 << 48
        } else {
            self.sign() - 1
        }
    }

    pub fn is_nan(self, bits: u64) -> bool {
        bits & (self.sign() - 1) > self.infinity()
    }

    /// Turns a subnormal into a zero of its sign.
    pub fn flush(self, bits: u64) -> u64 {
        if bits & self.infinity() == 0 {
            bits & self.sign()
        } else {
            bits
        }
    }

    /// Clamps between 0 and 1. A NaN becomes 0.
    pub fn saturate(self, bits: u64) -> u64 {
        if bits > self.infinity() {
            0
        } else {
            bits.min(self.one())
        }
    }

    /// Turns anything negative into 0.
    pub fn rectify(self, bits: u64) -> u64 {
        if bits & self.sign() != 0 && !self.is_nan(bits) {
            0
        } else {
            bits
        }
    }

    fn bias(self) -> i32 {
        (1 << (self.exponent_bits - 1)) - 1
    }

    /// The weight of a subnormal's last bit.
    fn least_exponent(self) -> i32 {
        1 - self.bias() - self.fraction_bits as i32
    }

    pub fn decode(self, bits: u64) -> Exact {
        let negative = bits & self.sign() != 0;
        let magnitude = bits & (self.sign() - 1);
        if magnitude >= self.infinity() {
            return if self.is_nan(bits) {
                Exact::Nan
            } else {
                Exact::Infinite { negative }
            };
        }
        let steps = (magnitude >> self.fraction_bits).saturating_sub(1);
        Exact::Finite(Finite {
            negative,
            digits: (magnitude - (steps << self.fraction_bits)).into(),
            exponent: self.least_exponent() + steps as i32,
        })
    }

    pub fn encode(self, value: Exact, rounding: Rounding) -> u64 {
        let (negative, magnitude) = match value {
            Exact::Nan => return self.nan(),
            Exact::Infinite { negative } => (negative, self.infinity()),
            Exact::Finite(value) if value.digits == 0 => (value.negative, 0),
            Exact::Finite(value) => (value.negative, self.round(value, rounding)),
        };
        magnitude | if negative { self.sign() } else { 0 }
    }

    /// As `encode`, but zero if the value, rounded to all of the format's digits, is not normal.
    pub fn encode_flushed(self, value: Exact, rounding: Rounding) -> u64 {
        let doubled = self.encode(value.times(Exact::integer(2)), rounding);
        match (doubled & self.infinity()) >> self.fraction_bits {
            0 | 1 => doubled & self.sign(),
            _ => self.encode(value, rounding),
        }
    }

    fn round(self, value: Finite, rounding: Rounding) -> u64 {
        let value = value.normalised();
        let exponent =
            (value.exponent + (TOP_BIT - self.fraction_bits) as i32).max(self.least_exponent());
        // Two bits more than are kept: the half, and whether anything follows it.
        let digits = shift_keeping_trace(value.digits, exponent - value.exponent - 2);
        let (kept, rest) = (digits >> 2, digits & 3);
        let outwards = match rounding {
            Rounding::Nearest | Rounding::NearestAway => true,
            Rounding::Zero => false,
            Rounding::Down => value.negative,
            Rounding::Up => !value.negative,
        };
        let rounds_up = match rounding {
            Rounding::Nearest => rest + (kept & 1) > 2,
            Rounding::NearestAway => rest >= 2,
            _ => outwards && rest != 0,
        };
        let steps = (exponent - self.least_exponent()) as u128;
        let magnitude = (steps << self.fraction_bits) + kept + u128::from(rounds_up);
        magnitude.min((self.infinity() - u64::from(!outwards)).into()) as u64
    }

    /// The value as an `f64`, which holds every format's exactly.
    #[inline(always)]
    pub fn widen(self, bits: u64) -> f64 {
        let magnitude = bits & (self.sign() - 1);
        let aligned = magnitude << (52 - self.fraction_bits);
        let value = match magnitude < self.infinity() {
            true => f64::from_bits(aligned) * power_of_two(1023 - self.bias()),
            false => f64::from_bits(aligned | f64::INFINITY.to_bits()),
        };
        if bits & self.sign() == 0 {
            value
        } else {
            -value
        }
    }

    /// Rounds to the nearest, for a format narrower than `f64`, in steps that vectorise.
    #[inline(always)]
    pub fn nearest(self, value: f64) -> u64 {
        let least_normal = power_of_two(1 - self.bias()).to_bits();
        let magnitude = value.abs().min(power_of_two(self.bias() + 1));
        let binade = (magnitude.to_bits() & f64::INFINITY.to_bits()).max(least_normal);
        // Adding a number this much larger makes the host round at the right digit.
        let shifter = binade + (u64::from(52 - self.fraction_bits) << 52);
        let digits = (magnitude + f64::from_bits(shifter)).to_bits() - shifter;
        let bits = ((binade - least_normal) >> (52 - self.fraction_bits)) + digits;
        let sign = if value.is_sign_negative() {
            self.sign()
        } else {
            0
        };
        if value.is_nan() {
            self.nan()
        } else {
            bits | sign
        }
    }
}

#[inline(always)]
pub fn power_of_two(power: i32) -> f64 {
    f64::from_bits(((power + 1023) as u64) << 52)
}

/// The low 32 bits of a whole number of less than 51 bits. Unlike `as`, this vectorises.
#[inline(always)]
pub fn low_bits(whole: f64) -> u32 {
    (whole + 1.5 * power_of_two(52)).to_bits() as u32
}

/// A sum, and exactly what rounding it lost.
#[inline(always)]
pub fn sum_and_error(a: f64, b: f64) -> (f64, f64) {
    let sum = a + b;
    let from_b = sum - a;
    (sum, (a - (sum - from_b)) + (b - from_b))
}

/// Where the leading digit of a normalised number is. It leaves room for a sum's carry.
const TOP_BIT: u32 = 125;

/// `digits * 2^exponent`. The last bit may stand for further bits that did not fit.
#[derive(Debug, Clone, Copy)]
pub struct Finite {
    negative: bool,
    digits: u128,
    exponent: i32,
}

impl Finite {
    fn normalised(self) -> Self {
        let shift = self.digits.leading_zeros() as i32 - (127 - TOP_BIT as i32);
        let digits = if shift >= 0 {
            self.digits << shift
        } else {
            shift_keeping_trace(self.digits, -shift)
        };
        Self {
            digits,
            exponent: self.exponent - shift,
            ..self
        }
    }

    fn plus(self, other: Self, rounding: Rounding) -> Self {
        let (mut large, mut small) = (self.normalised(), other.normalised());
        let size = |value: &Self| (value.digits != 0, value.exponent, value.digits);
        if size(&large) < size(&small) {
            std::mem::swap(&mut large, &mut small);
        }
        let aligned = shift_keeping_trace(small.digits, (large.exponent - small.exponent).max(0));
        if large.negative == small.negative {
            large.digits += aligned;
        } else {
            large.digits -= aligned;
            if large.digits == 0 {
                large.negative = rounding == Rounding::Down;
            }
        }
        large
    }
}

/// Shifts right, and sets the last bit if any bit that was set is lost.
fn shift_keeping_trace(digits: u128, by: i32) -> u128 {
    match digits.checked_shr(by as u32) {
        Some(kept) => kept | u128::from(kept << by != digits),
        None => u128::from(digits != 0),
    }
}

/// A result before it is rounded.
#[derive(Debug, Clone, Copy)]
pub enum Exact {
    Nan,
    Infinite { negative: bool },
    Finite(Finite),
}

impl Exact {
    pub fn integer(value: i128) -> Self {
        Self::finite(value < 0, value.unsigned_abs(), 0)
    }

    fn finite(negative: bool, digits: u128, exponent: i32) -> Self {
        Self::Finite(Finite {
            negative,
            digits,
            exponent,
        })
    }

    fn is_negative(self) -> bool {
        matches!(
            self,
            Self::Infinite { negative: true } | Self::Finite(Finite { negative: true, .. })
        )
    }

    fn is_zero(self) -> bool {
        matches!(self, Self::Finite(Finite { digits: 0, .. }))
    }

    /// The rounding decides only the sign of a zero.
    pub fn plus(self, other: Self, rounding: Rounding) -> Self {
        match (self, other) {
            (Self::Finite(a), Self::Finite(b)) => Self::Finite(a.plus(b, rounding)),
            (Self::Infinite { negative: a }, Self::Infinite { negative: b }) if a == b => self,
            (infinite @ Self::Infinite { .. }, Self::Finite(_))
            | (Self::Finite(_), infinite @ Self::Infinite { .. }) => infinite,
            _ => Self::Nan,
        }
    }

    pub fn times(self, other: Self) -> Self {
        let negative = self.is_negative() != other.is_negative();
        match (self, other) {
            (Self::Finite(a), Self::Finite(b)) => {
                Self::finite(negative, a.digits * b.digits, a.exponent + b.exponent)
            }
            (Self::Nan, _) | (_, Self::Nan) => Self::Nan,
            _ if self.is_zero() || other.is_zero() => Self::Nan,
            _ => Self::Infinite { negative },
        }
    }

    pub fn over(self, other: Self) -> Self {
        let negative = self.is_negative() != other.is_negative();
        match (self, other) {
            (Self::Finite(a), Self::Finite(b)) if b.digits != 0 => {
                let a = a.normalised();
                let digits = (a.digits / b.digits) | u128::from(a.digits % b.digits != 0);
                Self::finite(negative, digits, a.exponent - b.exponent)
            }
            (Self::Finite(_), Self::Infinite { .. }) => Self::finite(negative, 0, 0),
            (Self::Finite(_) | Self::Infinite { .. }, Self::Finite(_)) if !self.is_zero() => {
                Self::Infinite { negative }
            }
            _ => Self::Nan,
        }
    }

    pub fn root(self) -> Self {
        match self {
            _ if self.is_zero() => self,
            _ if self.is_negative() => Self::Nan,
            Self::Finite(value) => {
                let value = value.normalised();
                let digits = value.digits << (value.exponent & 1);
                let root = digits.isqrt();
                Self::finite(
                    false,
                    root | u128::from(root * root != digits),
                    value.exponent >> 1,
                )
            }
            _ => self,
        }
    }
}
