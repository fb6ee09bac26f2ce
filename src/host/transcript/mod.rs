//! A program's output as lines of styled text, with no escape sequence left in them.

mod live;
mod recorder;
mod sgr;

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

pub use recorder::Recorder;

pub use sgr::{Colour, Pen};

const CHUNK_LINES: usize = 256;

/// Lines packed into a few allocations, so that a flood of output costs little to keep or drop.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct Chunk {
    text: String,
    /// For each line, where its text and its pen changes end.
    ends: Vec<(u32, u32)>,
    changes: Vec<PenChange>,
}

/// From this byte of its line on, text is in this pen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct PenChange(u32, Pen);

#[derive(Clone, Copy, Debug)]
pub struct Line<'a> {
    pub text: &'a str,
    changes: &'a [PenChange],
}

impl<'a> Line<'a> {
    pub fn plain(text: &'a str) -> Self {
        Self { text, changes: &[] }
    }

    /// The text, in pieces of one pen each.
    pub fn runs(&self) -> Vec<(String, Pen)> {
        let starts =
            || std::iter::once(0).chain(self.changes.iter().map(|change| change.0 as usize));
        let bounds = starts().zip(starts().skip(1).chain([self.text.len()]));
        bounds
            .map(|(start, end)| (self.text[start..end].to_owned(), self.pen_at(start)))
            .collect()
    }

    pub fn pen_at(&self, byte: usize) -> Pen {
        let past = self
            .changes
            .partition_point(|change| change.0 as usize <= byte);
        past.checked_sub(1)
            .map_or_else(Pen::default, |last| self.changes[last].1)
    }
}

impl Chunk {
    /// Adds one line: text in the default pen, and then cells.
    fn push(&mut self, plain: &str, cells: &[(char, Pen)]) {
        let start = self.text.len();
        self.text.push_str(plain);
        let mut current = Pen::default();
        for &(character, pen) in cells {
            if pen != current {
                self.changes
                    .push(PenChange((self.text.len() - start) as u32, pen));
                current = pen;
            }
            self.text.push(character);
        }
        self.ends
            .push((self.text.len() as u32, self.changes.len() as u32));
    }

    fn line(&self, index: usize) -> Option<Line<'_>> {
        let end = self.ends.get(index)?;
        let start = index
            .checked_sub(1)
            .map_or((0, 0), |before| self.ends[before]);
        Some(Line {
            text: &self.text[start.0 as usize..end.0 as usize],
            changes: &self.changes[start.1 as usize..end.1 as usize],
        })
    }

    fn bytes(&self) -> usize {
        self.text.len() + size_of_val(self.changes.as_slice())
    }
}

/// The output so far. Lines keep their numbers as old ones are dropped. Cloning is cheap.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Transcript {
    dropped: usize,
    /// Each holds `CHUNK_LINES` lines.
    full: VecDeque<Arc<Chunk>>,
    tail: Arc<Chunk>,
}

impl Transcript {
    /// The transcript of output that is already whole, such as a batch job's file.
    pub fn of(bytes: &[u8], scrollback: usize) -> Self {
        let mut recorder = Recorder::new(scrollback);
        recorder.feed(bytes);
        recorder.transcript()
    }

    /// The transcript of lines that [`Line::runs`] gave.
    pub fn of_runs(lines: &[Vec<(String, Pen)>]) -> Self {
        let mut tail = Chunk::default();
        for runs in lines {
            let cells = runs
                .iter()
                .flat_map(|(text, pen)| text.chars().map(|character| (character, *pen)));
            tail.push("", &cells.collect::<Vec<_>>());
        }
        Self {
            tail: tail.into(),
            ..Self::default()
        }
    }

    /// The numbers of the lines that are kept.
    pub fn numbers(&self) -> Range<usize> {
        self.dropped..self.dropped + self.full.len() * CHUNK_LINES + self.tail.ends.len()
    }

    pub fn line(&self, number: usize) -> Option<Line<'_>> {
        let index = number.checked_sub(self.dropped)?;
        match self.full.get(index / CHUNK_LINES) {
            Some(chunk) => chunk.line(index % CHUNK_LINES),
            None => self.tail.line(index - self.full.len() * CHUNK_LINES),
        }
    }

    pub fn lines(&self) -> impl DoubleEndedIterator<Item = Line<'_>> {
        self.numbers().filter_map(|number| self.line(number))
    }
}
