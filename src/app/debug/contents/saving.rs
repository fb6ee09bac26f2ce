//! Writes a buffer as it is shown, in its type and shape.

use std::io::{self, Read, Write};

use super::{Overview, Reader, Source, Stage, Thoroughness};
use crate::arrays::{self, Element};
use crate::emulator::trace::Pieces;

const CHUNK: u64 = 1 << 18;
/// A PNG is made in memory.
const MOST_LEVELS: u64 = 1 << 27;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SavedAs {
    Npy,
    Png,
}

/// Chunks of bytes as one stream.
struct Joined<I>(I, io::Cursor<Vec<u8>>);

impl<I: Iterator<Item = io::Result<Vec<u8>>>> Read for Joined<I> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        if self.1.position() == self.1.get_ref().len() as u64 {
            self.1 = io::Cursor::new(self.0.next().transpose()?.unwrap_or_default());
        }
        self.1.read(into)
    }
}

pub fn save(source: &Source, format: SavedAs, out: impl Write, read: Reader) -> io::Result<()> {
    let layout = source.layout;
    let starts = (0..layout.count).step_by(CHUNK as usize);
    let chunks = starts.map(|start| Pieces::one(start, CHUNK.min(layout.count - start)));
    let numbers = |pieces| source.numbers(pieces, read).map_err(io::Error::other);
    if format == SavedAs::Npy {
        let bytes = |pieces| match source.stage {
            Stage::Difference => Ok(numbers(pieces)?
                .into_iter()
                .flat_map(f64::to_le_bytes)
                .collect()),
            stage => source
                .bytes(stage.when(), pieces, read)
                .map_err(io::Error::other),
        };
        let element = match source.stage {
            Stage::Difference => Element::F64,
            _ => layout.element,
        };
        let data = Joined(chunks.map(bytes), io::Cursor::default());
        return arrays::write_npy(out, element, &layout.extents(), data);
    }
    let (columns, rows) = (layout.folded(), layout.rows());
    if layout.count > MOST_LEVELS {
        return Err(io::Error::other(
            "it is too large for a PNG, and .npy takes any size",
        ));
    }
    let overview = Overview::read(source, Thoroughness::Exact, read).map_err(io::Error::other)?;
    let mut levels = Vec::new();
    for pieces in chunks {
        let level = |number| overview.total.level(number, layout.element.is_real());
        levels.extend(numbers(pieces)?.into_iter().map(level));
    }
    levels.resize((rows * columns * layout.channels) as usize, 0);
    arrays::write_png(
        out,
        columns as u32,
        rows as u32,
        layout.channels as u8,
        &levels,
    )
}
