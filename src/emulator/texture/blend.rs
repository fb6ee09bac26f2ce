//! Turns loaded texels into a read's result, with the hardware's precision.

use std::sync::LazyLock;

use half::f16;

use super::{Filter, Format, Lookup, Method, Number, Sampler, Tap, Texture};

/// The floats that the hardware blends.
#[derive(Clone, Copy)]
struct Precision {
    /// The leading one included.
    bits: i32,
    /// Of the least normal number, as [`exponent`] counts.
    least_exponent: i32,
    nan: u32,
}

const SINGLE: Precision = Precision {
    bits: 24,
    least_exponent: -125,
    nan: 0x7fff_ffff,
};
const HALF: Precision = Precision {
    bits: 11,
    least_exponent: -13,
    nan: 0x7fff_e000,
};

/// The least power of two that is greater than a normal number.
#[inline(always)]
fn exponent(value: f64) -> i32 {
    (value.to_bits() >> 52 & 0x7ff) as i32 - 1022
}

#[inline(always)]
fn power(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

/// To the nearest multiple of a power of two, with ties away from zero.
#[inline(always)]
fn rounded(value: f64, unit: i32) -> f64 {
    (((value.abs() * power(-unit) + 0.5) as i64) as f64 * power(unit)).copysign(value)
}

/// The hardware's table has eight significant bits.
static FROM_SRGB: LazyLock<[f32; 256]> = LazyLock::new(|| {
    std::array::from_fn(|byte| {
        let linear = match byte as f64 / 255.0 {
            dark @ ..=0.04045 => dark / 12.92,
            light => ((light + 0.055) / 1.055).powf(2.4),
        };
        rounded(linear, (exponent(linear) - 8).max(-14)) as f32
    })
});

impl Precision {
    /// Each square of taps is summed at the scale of its greatest, with four more bits.
    #[inline(always)]
    fn blend(self, taps: &[Tap], value: impl Fn(&Tap) -> f32) -> u32 {
        let (mut sums, mut count, mut highest) = ([0.0; 4], 0, self.least_exponent);
        let (mut special, mut is_negative) = (0.0, true);
        for square in taps.chunk_by(|_, next| !next.starts_square) {
            let (mut values, mut scale) = ([0.0; 4], self.least_exponent);
            for (kept, tap) in values.iter_mut().zip(square) {
                let value = value(tap);
                is_negative &= value.is_sign_negative();
                if !value.is_finite() {
                    special += value;
                } else if tap.weight != 0 && value.abs() >= f32::MIN_POSITIVE {
                    *kept = value.into();
                    scale = scale.max(exponent(*kept));
                }
            }
            let up = power(self.bits + 4 - scale);
            let parts = values
                .iter()
                .zip(square)
                .map(|(it, tap)| (it * up) as i64 * i64::from(tap.weight));
            sums[count % 4] = parts.sum::<i64>() as f64 * power(scale - self.bits - 12);
            (count, highest) = (count + 1, highest.max(scale));
        }
        if special != 0.0 {
            return if special.is_nan() {
                self.nan
            } else {
                special.to_bits()
            };
        }
        let mut sum = sums[0];
        if count > 1 {
            // The sum of the squares is aligned by four bits at a time.
            let unit = ((highest + 6) & !3) - self.bits - 18;
            sum = sums
                .iter()
                .map(|it| (it * power(-unit)).floor())
                .sum::<f64>()
                * power(unit);
        }
        let result = rounded(sum, exponent(sum).max(self.least_exponent) - self.bits) as f32;
        match result.abs() < f32::MIN_POSITIVE {
            true => u32::from(is_negative || sum < 0.0) << 31,
            false => result.to_bits(),
        }
    }
}

impl Sampler {
    /// The border's colour as a texel.
    pub(super) fn border_in(&self, format: Format) -> u128 {
        let bits = 8 * u32::from(format.bytes);
        let fraction = |value: f32, bits: u32| {
            let fixed = (value.abs().min(1.0) * (16 << bits) as f32) as u64;
            ((fixed * ((1 << bits) - 1) + (8 << bits) - 1) >> (bits + 4)) as u32
        };
        let channel = |value: f32| match format.number {
            Number::Float if bits == 16 => {
                let nearest = f16::from_f32(value);
                u32::from(nearest.to_bits()) - u32::from(nearest.to_f32().abs() > value.abs())
            }
            Number::Unsigned if self.reads_fractions => fraction(value.max(0.0), bits),
            Number::Signed if self.reads_fractions && value < 0.0 => {
                fraction(value, bits - 1).wrapping_neg()
            }
            Number::Signed if self.reads_fractions => fraction(value, bits - 1),
            _ => value.to_bits(),
        };
        let channels = self.border[..format.channels.into()].iter().rev();
        channels.fold(0, |texel, &it| {
            texel << bits | u128::from(channel(it) & u32::MAX >> (32 - bits))
        })
    }
}

impl Texture {
    #[inline(always)]
    fn format(&self) -> Format {
        self.levels[0].texels.format
    }

    pub(super) fn gives_floats(&self) -> bool {
        self.format().number == Number::Float || self.sampler.reads_fractions
    }

    #[inline(always)]
    pub fn blend(&self, lookup: Lookup, taps: &[Tap]) -> [u32; 4] {
        let (mut result, format) = ([0; 4], self.format());
        let channels = usize::from(format.channels);
        let is_filtered = lookup.method != Method::Fetch && self.sampler.filter == Filter::Linear;
        match (lookup.method, taps) {
            (Method::Gather(channel), _) if usize::from(channel) >= channels => {}
            (Method::Gather(channel), _) => {
                for (result, tap) in result.iter_mut().zip(taps) {
                    // A signed byte goes through the filter's 16 bits, which do not hold it exactly.
                    *result = match self.sampler.reads_fractions && format.number == Number::Signed
                    {
                        true => self.filtered(format, std::slice::from_ref(tap), channel.into()),
                        false => self.unfiltered(format, tap, channel.into()),
                    };
                }
            }
            (_, [only]) if !is_filtered => {
                for (channel, result) in result[..channels].iter_mut().enumerate() {
                    *result = self.unfiltered(format, only, channel);
                }
            }
            _ => {
                for (channel, result) in result[..channels].iter_mut().enumerate() {
                    *result = self.filtered(format, taps, channel);
                }
            }
        }
        result
    }

    /// The last of several channels is alpha, which is linear.
    #[inline(always)]
    fn is_srgb(&self, format: Format, channel: usize) -> bool {
        self.sampler.is_srgb
            && (format.number, format.bytes) == (Number::Unsigned, 1)
            && (channel == 0 || channel + 1 < usize::from(format.channels))
    }

    #[inline(always)]
    fn unfiltered(&self, format: Format, tap: &Tap, channel: usize) -> u32 {
        let (bits, range) = (
            format.channel(tap.bits, channel),
            if format.bytes == 1 { 256.0 } else { 65536.0 },
        );
        let value = match format.number {
            Number::Float if format.bytes == 2 => return widened(bits as u16),
            _ if !self.sampler.reads_fractions => return bits,
            Number::Signed => (bits as i32 as f32 / (range / 2.0 - 1.0)).max(-1.0),
            _ if self.is_srgb(format, channel) => FROM_SRGB[bits as usize],
            _ => bits as f32 / (range - 1.0),
        };
        value.to_bits()
    }

    #[inline(always)]
    fn filtered(&self, format: Format, taps: &[Tap], channel: usize) -> u32 {
        if format.number == Number::Float || self.is_srgb(format, channel) {
            let precision = if format.bytes == 4 { SINGLE } else { HALF };
            return precision.blend(taps, |it| {
                f32::from_bits(self.unfiltered(format, it, channel))
            });
        }
        // Integers are blended into a fraction of 16 bits.
        let parts = taps
            .iter()
            .map(|it| format.channel(it.bits, channel) as i32 * it.weight);
        let sum: i32 = parts.sum();
        let (fraction, most) = match (format.number, format.bytes) {
            (Number::Signed, 1) => (sum + ((sum + (sum >> 12 << 4) + 64) >> 7), 32767.0),
            (Number::Signed, _) => ((sum + 128) >> 8, 32767.0),
            (_, 1) => ((sum * 257 + 128) >> 8, 65535.0),
            _ => ((sum + 128) >> 8, 65535.0),
        };
        (fraction as f32 / most).max(-1.0_f32).to_bits()
    }
}

/// Unlike a conversion, this leaves a signalling NaN as it is.
#[inline(always)]
fn widened(half: u16) -> u32 {
    let is_signalling = f16::from_bits(half).is_nan() && half & 0x200 == 0;
    f16::from_bits(half).to_f32().to_bits() & !(u32::from(is_signalling) << 22)
}
