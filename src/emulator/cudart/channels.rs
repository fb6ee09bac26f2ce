//! `cudaChannelFormatDesc`.

use super::error::{Code, Failure};
use super::unsupported;
use crate::emulator::texture::{Format, Number};

const NUMBERS: [Number; 3] = [Number::Signed, Number::Unsigned, Number::Float];
/// From this kind on come the normalized ones: unsigned and signed, of 8 and 16 bits, by 1, 2 and 4.
const FIRST_NORMALIZED: u32 = 5;
const KINDS: u32 = 32;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Channels {
    bits: [i32; 4],
    kind: u32,
}

pub extern "C" fn create(x: i32, y: i32, z: i32, w: i32, kind: u32) -> Channels {
    let bits = [x, y, z, w];
    Channels { bits, kind }
}

fn normalized(kind: u32) -> Option<Format> {
    let index = kind.checked_sub(FIRST_NORMALIZED).filter(|&it| it < 12)? as u8;
    Some(Format {
        number: if index < 6 {
            Number::Unsigned
        } else {
            Number::Signed
        },
        bytes: 1 << (index / 3 % 2),
        channels: 1 << (index % 3),
        is_normalized: true,
    })
}

impl Channels {
    pub fn of(format: Format) -> Self {
        let plain = NUMBERS.iter().position(|&it| it == format.number);
        let kind = (0..KINDS).find(|&it| normalized(it) == Some(format));
        Self {
            bits: [0, 1, 2, 3]
                .map(|it| i32::from(format.bytes) * if it < format.channels { 8 } else { 0 }),
            kind: kind.or(plain.map(|it| it as u32)).unwrap_or_default(),
        }
    }

    pub fn format(self) -> Result<Format, Failure> {
        let [x, y, z, w] = self.bits;
        let plain = |&number| Format {
            number,
            bytes: (x / 8) as u8,
            channels: self.bits.iter().filter(|&&it| it != 0).count() as u8,
            is_normalized: false,
        };
        let format = NUMBERS
            .get(self.kind as usize)
            .map(plain)
            .or(normalized(self.kind));
        let rule = match format {
            _ if self.bits == [0; 4] => {
                "cudaCreateChannelDesc gives that for a type such as float3 or double, so use float4 or int2"
            }
            None if self.kind == 3 || self.kind >= KINDS => {
                "its kind must be signed, unsigned or float"
            }
            None => unsupported("compressed, packed and planar texture formats"),
            Some(it) if it.channels == 3 => "a texel has 1, 2 or 4 channels, so pad it to 4",
            Some(_) if x == 64 => "a channel has at most 32 bits, so keep a double as an int2",
            Some(it) if it.number == Number::Float && x == 8 => "a float has 16 or 32 bits",
            Some(it) if [8, 16, 32].contains(&x) && Self::of(it).bits == self.bits => {
                return Ok(it);
            }
            Some(_) => "its channels must all have 8, 16 or 32 bits",
        };
        Err(Code::INVALID_CHANNELS.because(format!(
            "the format has channels of {x}, {y}, {z} and {w} bits: {rule}"
        )))
    }
}
