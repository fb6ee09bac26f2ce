//! A launch with every value worked out and checked, but for the addresses of its buffers.

use std::path::PathBuf;

use super::types::Type;
use crate::arrays::{Header, Number};
use crate::geometry::Shape;

#[derive(Clone, Debug)]
pub struct Setup {
    pub shape: Shape,
    pub shared_bytes: u32,
    pub is_cooperative: bool,
    pub arguments: Vec<Argument>,
    pub buffers: Vec<Buffer>,
}

#[derive(Clone, Debug)]
pub struct Argument {
    pub name: String,
    /// In C++, as well as is known.
    pub type_name: String,
    pub value: Packed,
}

/// Bytes with gaps for addresses.
#[derive(Clone, Debug, Default)]
pub struct Packed {
    pub bytes: Vec<u8>,
    pub pointers: Vec<Pointer>,
    /// Stretches in which a capture's addresses may stand.
    pub relocated: Vec<std::ops::Range<usize>>,
}

#[derive(Clone, Debug)]
pub struct Pointer {
    /// Its own place among the bytes.
    pub at: usize,
    pub buffer: String,
    /// In bytes.
    pub offset: i64,
}

#[derive(Clone, Debug)]
pub struct Buffer {
    /// Such as `out`, or `params.weights` for a pointer in a structure.
    pub name: String,
    pub line: u32,
    pub element: Type,
    /// Its extents, in elements.
    pub shape: Vec<u64>,
    pub fill: Fill,
    /// The symbol of the variable that it is.
    pub variable: Option<String>,
    /// Where it lay when it was captured.
    pub address: Option<u64>,
    /// Whether its files hold such addresses.
    pub is_relocated: bool,
    pub expect: Option<Expected>,
    pub tolerance: Option<f64>,
    pub save: Option<PathBuf>,
}

#[derive(Clone, Debug)]
pub enum Fill {
    /// A variable's own first value.
    Initial,
    Zeros,
    Range {
        start: Number,
        step: Number,
    },
    /// From `low` up to `high`, which an integer may equal.
    Random {
        seed: u64,
        low: Option<Number>,
        high: Option<Number>,
    },
    File(ArrayFile),
    Values(Packed),
}

#[derive(Clone, Debug)]
pub struct ArrayFile {
    pub path: PathBuf,
    /// What an image is converted to.
    pub channels: Option<u8>,
}

#[derive(Clone, Debug)]
pub enum Expected {
    File(ArrayFile),
    Values(Packed),
    /// A buffer of one of the plan's references, by their places.
    Reference {
        plan: usize,
        buffer: usize,
    },
}

impl Buffer {
    pub fn count(&self) -> u64 {
        (self.shape.iter()).fold(1, |count, extent| count.saturating_mul(*extent))
    }

    pub fn bytes(&self) -> u64 {
        self.count().saturating_mul(self.element.bytes())
    }

    /// As an array of numbers, in which the parts of a vector or a structure are one more axis.
    pub fn header(&self) -> Header {
        let element = self.element.element();
        let parts = self.element.bytes() / element.map_or(1, |it| it.bytes() as u64);
        let parts = Some(parts).filter(|parts| *parts > 1);
        let shape = self.shape.iter().copied().chain(parts).collect();
        Header { element, shape }
    }

    /// Such as `out[3][7]`, for the element of this number.
    pub fn element_name(&self, mut index: u64) -> String {
        let mut subscripts = String::new();
        for extent in self.shape.iter().rev() {
            subscripts = format!("[{}]{subscripts}", index % extent.max(&1));
            index /= extent.max(&1);
        }
        self.name.clone() + &subscripts
    }
}
