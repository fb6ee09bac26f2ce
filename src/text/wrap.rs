//! Breaking a line into screen rows.

use std::num::NonZeroU8;
use std::ops::Range;

use super::{Glyphs, Stop, lines};

/// How lines are laid out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Wrap {
    pub tab_width: NonZeroU8,
    /// The most cells of text in a row, where lines wrap. A space or the cursor may take one more.
    pub columns: Option<usize>,
}

/// The rows of one line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Breaks {
    /// Where each row starts, and where the last one ends.
    stops: Vec<Stop>,
    /// The blank cells before each row but the first.
    indent: usize,
}

impl Wrap {
    pub fn off(tab_width: NonZeroU8) -> Self {
        let columns = None;
        Self { tab_width, columns }
    }

    pub fn breaks(self, line: &str) -> Breaks {
        let columns = self.columns.unwrap_or(usize::MAX);
        let mut glyphs = Glyphs::new(line, self.tab_width);
        let code = glyphs.clone().seek_byte(lines::indentation(line).len());
        let mut breaks = Breaks {
            stops: vec![Stop::default()],
            indent: code.cell.min(columns / 2),
        };
        loop {
            let start = glyphs.stop();
            let room = columns - breaks.margin(breaks.stops.len() - 1);
            let mut ahead = glyphs.clone();
            let full = ahead.seek_cell(start.cell.saturating_add(room));
            if full.byte == line.len() {
                breaks.stops.push(full);
                return breaks;
            }
            // A row ends after a space or else a sign, unless that would leave most of it empty.
            let earliest = (start.byte + (full.byte - start.byte) / 3).max(code.byte);
            let after = |bytes: Range<usize>, ends: fn(&u8) -> bool| {
                let found = line.as_bytes().get(bytes)?.iter().rposition(ends)?;
                Some(earliest + found + 1)
            };
            let end = after(earliest..full.byte + 1, |&byte| byte == b' ')
                .or_else(|| after(earliest..full.byte, |byte| b",;([{/\t".contains(byte)));
            if glyphs.seek_byte(end.unwrap_or(full.byte)) == start {
                glyphs.next();
            }
            breaks.stops.push(glyphs.stop());
        }
    }
}

impl Breaks {
    pub fn rows(&self) -> usize {
        self.stops.len() - 1
    }

    pub fn span(&self, row: usize) -> Range<Stop> {
        self.stops[row]..self.stops[row + 1]
    }

    /// The blank cells before a row's text.
    pub fn margin(&self, row: usize) -> usize {
        if row == 0 { 0 } else { self.indent }
    }

    /// The row in which a cursor before this character shows.
    pub fn row_of(&self, character: usize) -> usize {
        self.stops[1..self.rows()].partition_point(|stop| stop.character <= character)
    }

    /// The screen column of a character of `line`.
    pub fn column_of(&self, line: &str, character: usize, wrap: Wrap) -> usize {
        let row = self.row_of(character);
        let start = self.stops[row];
        let stop =
            Glyphs::from_stop(&line[start.byte..], start, wrap.tab_width).seek_character(character);
        self.margin(row) + stop.cell - start.cell
    }

    /// The character of `line` that is nearest to a column of a row, and in that row.
    pub fn character_at(&self, line: &str, row: usize, column: usize, wrap: Wrap) -> usize {
        let Range { start, end } = self.span(row);
        let last = end.cell.saturating_sub(usize::from(row + 1 < self.rows()));
        let cell = start
            .cell
            .saturating_add(column.saturating_sub(self.margin(row)));
        let mut glyphs = Glyphs::from_stop(&line[start.byte..], start, wrap.tab_width);
        glyphs.seek_cell(cell.min(last)).character
    }
}
