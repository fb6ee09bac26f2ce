//! `cvt` to and from pairs of 8-bit floats.

use crate::emulator::ir::float::Format;
use crate::emulator::ir::lower::{Decoded, Decoder};
use crate::emulator::ptx::Type;

const SIGN: u64 = 0x80;
const NAN: u64 = 0x7f;

#[derive(Clone, Copy, PartialEq, Eq, strum::EnumString)]
pub enum Pair {
    /// It has no infinity, and one NaN of each sign.
    #[strum(serialize = "e4m3x2")]
    E4m3,
    /// The high byte of a half.
    #[strum(serialize = "e5m2x2")]
    E5m2,
}

impl Pair {
    /// The bits of its fraction, the exponent of its least normal number, and its greatest number.
    fn layout(self) -> (i32, i32, f64) {
        match self {
            Self::E4m3 => (3, -6, 448.0),
            Self::E5m2 => (2, -14, 57344.0),
        }
    }

    fn nearest_finite(self, value: f64) -> u64 {
        if value.is_nan() {
            return NAN;
        }
        let (fraction, least, greatest) = self.layout();
        let size = value.abs().min(greatest);
        let exponent = ((size.to_bits() >> 52) as i32 - 1023).max(least);
        let steps = (size / 2f64.powi(exponent - fraction)).round_ties_even() as i32;
        let sign = if value.is_sign_negative() { SIGN } else { 0 };
        sign | (((exponent - least) << fraction) + steps) as u64
    }

    fn widen(self, bits: u64) -> f64 {
        let (fraction, least, _) = self.layout();
        let size = (bits & !SIGN & 0xff) as i32;
        let doublings = ((size >> fraction) - 1).max(0);
        let value =
            f64::from(size - (doublings << fraction)) * 2f64.powi(least + doublings - fraction);
        match self {
            Self::E5m2 => Format::HALF.widen((bits & 0xff) << 8),
            Self::E4m3 if size == NAN as i32 => f64::NAN,
            Self::E4m3 if bits & SIGN != 0 => -value,
            Self::E4m3 => value,
        }
    }
}

pub fn convert(d: &mut Decoder, pair: Pair) -> Decoded {
    d.flag("rn");
    // Only the way to 8 bits can overflow, and it must say what then.
    let (narrows, rectifies) = (d.flag("satfinite"), d.flag("relu"));
    let rectify = move |it: f64| if rectifies && it <= 0.0 { 0.0 } else { it };
    let narrow = move |format: Format, high, low| {
        let [high, low] = [high, low].map(|it| pair.nearest_finite(rectify(format.widen(it))));
        high << 8 | low
    };
    match (narrows, d.required()?) {
        (true, Type::F32) => d.lanewise(Type::U16, [Type::F32; 2], move |[a, b]| {
            narrow(Format::SINGLE, a, b)
        }),
        (true, Type::F16x2) => d.lanewise(Type::U16, [Type::U32], move |[a]| {
            narrow(Format::HALF, a >> 16, a & 0xffff)
        }),
        (false, Type::F16x2) => d.lanewise(Type::U32, [Type::U16], move |[a]| {
            let [high, low] = [a >> 8, a].map(|it| Format::HALF.nearest(rectify(pair.widen(it))));
            high << 16 | low
        }),
        _ => d.require(false),
    }
}
