//! One buffer on one side of a launch.

use std::ops::Range;
use std::sync::Arc;

use super::Layout;
use crate::app::traced::Recorded;
use crate::arrays::Element;
use crate::emulator::trace::{Buffer, Pieces, When};
use crate::emulator::tracing::ReplayError;

pub type Reader<'a> = &'a dyn Fn(&Buffer, When, Pieces) -> Result<Vec<u8>, ReplayError>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display, strum::EnumIter)]
#[strum(serialize_all = "lowercase")]
pub enum Stage {
    Before,
    #[default]
    After,
    /// After, less before.
    Difference,
}

#[derive(Clone, Debug)]
pub struct Source {
    pub recorded: Arc<Recorded>,
    /// An index into the launch's buffers.
    pub index: usize,
    pub stage: Stage,
    pub layout: Layout,
}

impl PartialEq for Source {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.recorded, &other.recorded)
            && (self.index, self.stage, self.layout) == (other.index, other.stage, other.layout)
    }
}

impl Stage {
    pub fn when(self) -> When {
        match self {
            Self::Before => When::Before,
            Self::After | Self::Difference => When::After,
        }
    }
}

impl Source {
    pub fn buffer(&self) -> &Buffer {
        &self.recorded.launch.buffers[self.index]
    }

    pub fn size(&self) -> u64 {
        self.layout.element.bytes() as u64
    }

    /// A number as the kernel writes it, such as `out[126]` or `points[3].y`.
    pub fn label(&self, number: u64) -> String {
        let (buffer, size) = (self.buffer(), self.size());
        let (whole, byte) = (u64::from(buffer.element.bytes), number * size);
        let own = buffer.label((byte / whole).cast_signed());
        let is_vector = buffer.element.name.ends_with(['2', '3', '4']) && whole <= 4 * size;
        match (byte % whole / size) as usize {
            _ if buffer.element.scalar.bytes() as u64 != size => {
                format!("(({}*){})[{number}]", self.layout.element, buffer.name)
            }
            _ if whole == size => own,
            part if is_vector => format!("{own}.{}", ["x", "y", "z", "w"][part]),
            part => format!("{own}, field {}", part + 1),
        }
    }

    /// The first stretch of unwritten numbers that ends after this one.
    pub fn unwritten_from(&self, number: u64, when: When) -> Option<Range<u64>> {
        let (all, size) = (
            &self.buffer().contents.unwritten[when as usize],
            self.size(),
        );
        let next = all.get(all.partition_point(|it| it.end.div_ceil(size) <= number))?;
        Some(next.start / size..next.end.div_ceil(size))
    }

    /// `pieces` counts in numbers.
    pub fn bytes(&self, when: When, pieces: Pieces, read: Reader) -> Result<Vec<u8>, ReplayError> {
        let in_bytes = Pieces {
            start: pieces.start * self.size(),
            length: pieces.length * self.size(),
            stride: pieces.stride * self.size(),
            ..pieces
        };
        read(self.buffer(), when, in_bytes)
    }

    pub fn numbers(&self, pieces: Pieces, read: Reader) -> Result<Vec<f64>, ReplayError> {
        let (element, bytes) = (
            self.layout.element,
            self.bytes(self.stage.when(), pieces, read)?,
        );
        if self.stage == Stage::Difference {
            let before = self.bytes(When::Before, pieces, read)?;
            let pairs = before
                .chunks(element.bytes())
                .zip(bytes.chunks(element.bytes()));
            return Ok(match before == bytes {
                true => vec![0.0; pairs.len()],
                false => pairs
                    .map(|(old, new)| difference(element, old, new))
                    .collect(),
            });
        }
        Ok(match element {
            // The commonest get loops of their own.
            Element::F32 => (bytes.as_chunks().0.iter())
                .map(|it| f32::from_le_bytes(*it).into())
                .collect(),
            Element::U8 => bytes.into_iter().map(f64::from).collect(),
            _ => bytes
                .chunks(element.bytes())
                .map(|it| element.get(it).real())
                .collect(),
        })
    }
}

/// A NaN that stayed as it was has not changed.
pub(super) fn difference(element: Element, old: &[u8], new: &[u8]) -> f64 {
    let (before, after) = (element.get(old), element.get(new));
    match element.is_real() {
        true if before.real().to_bits() == after.real().to_bits() => 0.0,
        true => after.real() - before.real(),
        false => (after.whole() - before.whole()) as f64,
    }
}
