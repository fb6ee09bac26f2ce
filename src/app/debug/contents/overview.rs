//! All of a buffer in brief, from one pass over it.

use super::{Raster, Reader, Source, Tally};
use crate::emulator::trace::Pieces;
use crate::emulator::tracing::ReplayError;

/// The most cells along a side of the picture, and along the plot.
const MOST_SIDE: u64 = 192;
const MOST_POINTS: u64 = 1024;
/// The numbers that are read at once, and the pixels that a sample takes for each cell.
const CHUNK: u64 = 1 << 16;
const SAMPLE: u64 = 4;
const MOST_FLAWS: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Thoroughness {
    /// A few pixels of each cell, to show at once.
    Sampled,
    Exact,
}

#[derive(Debug)]
pub struct Overview {
    pub source: Source,
    pub thoroughness: Thoroughness,
    pub picture: Raster,
    /// The rows and the columns of pixels in one of its cells.
    pub cell: (u64, u64),
    /// One row, of the numbers in order.
    pub plot: Raster,
    /// The numbers in one of its cells.
    pub point: u64,
    pub total: Tally,
    /// Where the first stretches of NaNs, infinities and unwritten numbers start.
    pub flaws: Vec<u64>,
    pub first_non_finite: Option<u64>,
    /// Just after the last flawed number so far.
    flaw_end: Option<u64>,
}

impl Overview {
    /// With more numbers than this, a sample is worth showing first.
    pub const QUICK: u64 = 1 << 21;

    pub fn read(
        source: &Source,
        thoroughness: Thoroughness,
        read: Reader,
    ) -> Result<Self, ReplayError> {
        let layout = source.layout;
        let (rows, columns, channels) = (layout.rows(), layout.folded(), layout.channels);
        let cell = (rows.div_ceil(MOST_SIDE).max(1), columns.div_ceil(MOST_SIDE));
        let point = layout.count.div_ceil(MOST_POINTS).max(1);
        let empty = |rows: u64, columns: u64| {
            Raster::from_fn(rows as usize, columns as usize, |_, _| Tally::default())
        };
        let mut overview = Self {
            source: source.clone(),
            thoroughness,
            picture: empty(rows.div_ceil(cell.0), columns.div_ceil(cell.1)),
            cell,
            plot: empty(1, layout.count.div_ceil(point)),
            point,
            total: Tally::default(),
            flaws: Vec::new(),
            first_non_finite: None,
            flaw_end: None,
        };
        let sample = |row: u64| Pieces {
            start: row * cell.0 * columns * channels,
            length: SAMPLE.min(cell.1) * channels,
            stride: cell.1 * channels,
            count: columns.div_ceil(cell.1),
        };
        let all: Vec<Pieces> = match thoroughness {
            Thoroughness::Sampled => (0..rows.div_ceil(cell.0)).map(sample).collect(),
            Thoroughness::Exact => (0..layout.count.div_ceil(CHUNK))
                .map(|it| Pieces::one(it * CHUNK, CHUNK.min(layout.count - it * CHUNK)))
                .collect(),
        };
        for pieces in all {
            let numbers = source.numbers(pieces, read)?;
            for (piece, numbers) in (0..).zip(numbers.chunks(pieces.length as usize)) {
                overview.add(pieces.start + piece * pieces.stride, numbers);
            }
        }
        overview.total = overview.plot.total();
        Ok(overview)
    }

    /// The cell of the picture that holds a number.
    pub fn place(&self, number: u64) -> (usize, usize) {
        let (pixel, columns) = (
            number / self.source.layout.channels,
            self.source.layout.folded(),
        );
        (
            (pixel / columns / self.cell.0) as usize,
            (pixel % columns / self.cell.1) as usize,
        )
    }

    /// Cuts the numbers wherever a cell, a point or a stretch of unwritten ones ends.
    fn add(&mut self, first: u64, numbers: &[f64]) {
        let layout = self.source.layout;
        let (width, cell) = (
            layout.folded() * layout.channels,
            self.cell.1 * layout.channels,
        );
        let (mut start, last) = (first, layout.count.min(first + numbers.len() as u64));
        while start < last {
            let (row, column) = (start / width, start % width);
            let cell_end = row * width + width.min((column / cell + 1) * cell);
            let end = last
                .min(cell_end)
                .min((start / self.point + 1) * self.point);
            let (end, tally) = match self.source.unwritten_from(start, self.source.stage.when()) {
                Some(hole) if hole.start <= start => {
                    let end = end.min(hole.end);
                    self.note_flaw(start, end);
                    (end, Tally::of_unwritten(end - start))
                }
                hole => {
                    let end = hole.map_or(end, |it| end.min(it.start));
                    let own = &numbers[(start - first) as usize..(end - first) as usize];
                    (end, self.tally(start, own))
                }
            };
            let place =
                (row / self.cell.0) as usize * self.picture.columns + (column / cell) as usize;
            self.picture.cells[place].add(&tally);
            self.plot.cells[(start / self.point) as usize].add(&tally);
            start = end;
        }
    }

    fn tally(&mut self, first: u64, numbers: &[f64]) -> Tally {
        let channels = self.source.layout.channels;
        let tally = Tally::of(numbers, (first % channels) as usize, channels as usize);
        if tally.has_flaws() {
            for (number, _) in (first..).zip(numbers).filter(|it| !it.1.is_finite()) {
                self.first_non_finite.get_or_insert(number);
                self.note_flaw(number, number + 1);
            }
        }
        tally
    }

    fn note_flaw(&mut self, start: u64, end: u64) {
        if self.flaw_end.replace(end) != Some(start) && self.flaws.len() < MOST_FLAWS {
            self.flaws.push(start);
        }
    }
}
