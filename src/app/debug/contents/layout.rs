//! The type and the shape that a buffer is shown in.

use std::fmt;

use crate::arrays::Element;
use crate::emulator::trace::{Buffer, Matrix, Scalar};
use crate::geometry::source::whole_number;

const MOST_CHANNELS: u64 = 4;

/// A buffer is numbers, `channels` of which make a pixel. The last row may be short.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    pub element: Element,
    /// The numbers in all.
    pub count: u64,
    /// The pixels in a row, unless it is a strip.
    pub columns: Option<u64>,
    pub channels: u64,
}

impl Layout {
    pub fn inferred(buffer: &Buffer, matrix: Option<Matrix>) -> Self {
        let scalar = buffer.element.scalar;
        let element = match scalar {
            Scalar::BFloat => Some(Element::Bf16),
            Scalar::Float(_) => Element::real(scalar.bytes()),
            _ => Element::integer(scalar.bytes(), matches!(scalar, Scalar::Signed(_))),
        };
        let element = element.unwrap_or(Element::U8);
        let parts = (u64::from(buffer.element.bytes) / element.bytes() as u64).max(1);
        let (columns, channels) = match matrix {
            Some(it) if parts * it.channels <= MOST_CHANNELS => {
                (Some(it.width / it.channels), parts * it.channels)
            }
            Some(it) => (Some(it.width * parts), 1),
            None if parts <= MOST_CHANNELS => (None, parts),
            None => (Some(parts), 1),
        };
        let count = buffer.bytes / element.bytes() as u64;
        Self {
            element,
            count,
            columns,
            channels,
        }
    }

    /// Reads `float 480x640x3`, or either half. `*` is as many rows as it takes.
    pub fn changed(self, text: &str, bytes: u64) -> Result<Self, String> {
        let starts_shape =
            |word: &str| word.starts_with(|it: char| it.is_ascii_digit() || it == '*');
        let words: Vec<&str> = text.split_whitespace().collect();
        let (name, shape) = words.split_at(
            words
                .iter()
                .position(|it| starts_shape(it))
                .unwrap_or(words.len()),
        );
        let element = match name.join(" ") {
            name if name.is_empty() => self.element,
            name => name.parse().map_err(|_| {
                format!("{name} is no type. Try float, double, half, bf16, int, unsigned or uint8.")
            })?,
        };
        let count = bytes / element.bytes() as u64;
        if count == 0 {
            return Err(format!("Its {bytes} bytes do not hold one {element}."));
        }
        let shape = shape.join(" ");
        let extents = shape
            .split(['x', 'X', '×', ',', ' '])
            .filter(|it| !it.is_empty());
        let extent = |(place, text): (usize, &str)| match whole_number(text) {
            _ if (place, text) == (0, "*") => Ok(None),
            Ok(number @ 1..) => Ok(Some(u64::try_from(number).unwrap_or(u64::MAX))),
            _ => Err(format!(
                "{text} is no size. A shape is like 480x640 or *x640x3."
            )),
        };
        let extents: Vec<Option<u64>> =
            extents.enumerate().map(extent).collect::<Result<_, _>>()?;
        let (columns, channels) = match extents[..] {
            [] | [_] => (None, 1),
            [_, columns] => (columns, 1),
            [_, columns, Some(channels @ ..=MOST_CHANNELS)] => (columns, channels),
            _ => return Err("Give rows, columns and at most 4 channels.".to_owned()),
        };
        let given = (extents.iter().flatten()).fold(1u64, |all, it| all.saturating_mul(*it));
        match extents.first() {
            _ if given > count => Err(format!("It holds only {count} of {element}.")),
            Some(Some(_)) => Ok(Self {
                element,
                count: given,
                columns,
                channels,
            }),
            _ => Ok(Self {
                element,
                count,
                columns,
                channels,
            }),
        }
    }

    pub fn pixels(self) -> u64 {
        self.count.div_ceil(self.channels)
    }

    /// The pixels in a row of a picture. A strip is folded to suit a pane.
    pub fn folded(self) -> u64 {
        let fold = || (self.pixels() * 4).isqrt().next_power_of_two().max(32);
        (self.columns.unwrap_or_else(fold).min(self.pixels())).max(1)
    }

    pub fn rows(self) -> u64 {
        self.pixels().div_ceil(self.folded())
    }

    /// As NumPy would give it. It is flat if the last row is short.
    pub fn extents(self) -> Vec<u64> {
        let inner = self
            .columns
            .into_iter()
            .chain(Some(self.channels).filter(|it| *it > 1));
        let row: u64 = inner.clone().product();
        match self.count.is_multiple_of(row) {
            true => std::iter::once(self.count / row).chain(inner).collect(),
            false => vec![self.count],
        }
    }
}

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} ", self.element)?;
        match (self.columns, self.extents()) {
            (Some(columns), flat) if flat.len() == 1 => match self.channels {
                1 => write!(f, "*×{columns}"),
                channels => write!(f, "*×{columns}×{channels}"),
            },
            (_, extents) => {
                f.write_str(&Vec::from_iter(extents.iter().map(u64::to_string)).join("×"))
            }
        }
    }
}
