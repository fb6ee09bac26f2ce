//! Blocks: the same display columns of several lines.

use std::ops::Range;

use super::key::{self, Key};
use super::state::{BlockInsertion, Region};
use super::{Engine, Extent, Place, Way, line};

/// A line cut in three. A tab or a wide character that a cut goes through has become spaces.
#[derive(Debug, Default)]
pub(super) struct Cut {
    pub before: String,
    pub inside: String,
    pub after: String,
    /// Of the whole line.
    pub width: usize,
}

impl Engine<'_> {
    pub(super) fn cut(&self, number: usize, block: &Range<usize>) -> Cut {
        let (text, mut cut) = (self.line(number), Cut::default());
        for (bytes, cells) in line::layout(&text, self.tab()) {
            cut.width = cells.end;
            let parts = [
                (&mut cut.before, 0..block.start),
                (&mut cut.inside, block.clone()),
                (&mut cut.after, block.end..usize::MAX),
            ];
            for (part, span) in parts {
                match span
                    .end
                    .min(cells.end)
                    .saturating_sub(span.start.max(cells.start))
                {
                    shared if shared == cells.len() => *part += &text[bytes.clone()],
                    shared => *part += &line::spaces(shared),
                }
            }
        }
        cut
    }

    pub(super) fn block_text(&self, region: &Region) -> Vec<String> {
        let row = |number| match self.cut(number, &region.cells) {
            cut if cut.width < region.cells.start => line::spaces(region.cells.len()),
            cut => cut.inside,
        };
        region.lines().map(row).collect()
    }

    pub(super) fn delete_block(&mut self, region: &Region) {
        self.keep_for_undo(region.lines());
        for number in region.lines() {
            let cut = self.cut(number, &region.cells);
            if number == region.start.line {
                self.cursor.byte = cut.before.len();
            }
            if !cut.inside.is_empty() {
                self.set_line(number, &(cut.before + &cut.after));
            }
        }
    }

    pub(super) fn fill_block(&mut self, region: &Region, with: Key) {
        let width = line::width(&with.to_string(), 1);
        for number in region.lines().rev() {
            let cut = self.cut(number, &region.cells);
            let cells = cut
                .width
                .min(region.cells.end)
                .saturating_sub(region.cells.start);
            if cells > 0 && with == key::ENTER {
                self.set_line(number, &cut.before);
                self.insert_lines(number + 1, &[cut.after]);
            } else if cells > 0 {
                let padding = if cut.after.is_empty() {
                    0
                } else {
                    cells % width
                };
                let filling = with.to_string().repeat(cells / width) + &line::spaces(padding);
                self.set_line(number, &[cut.before, filling, cut.after].concat());
            }
        }
    }

    /// Widens or narrows the blanks at the block's left edge.
    pub(super) fn shift_block(&mut self, number: usize, region: &Region, way: Way, cells: usize) {
        let (text, tab, edge) = (self.line(number), self.tab(), region.cells.start);
        if line::width(&text, tab) < edge || text.is_empty() {
            return;
        }
        let at = line::byte_at_cell(&text, edge, tab);
        let end = at + line::margin(&text[at..]);
        let column = |byte| line::cells(&text, byte, tab).start;
        let (start, blanks) = match way {
            Way::Forward => {
                let start = text[..at].trim_end_matches(line::BLANKS).len();
                (
                    start,
                    self.vim.options.blanks(column(start), column(end) + cells),
                )
            }
            Way::Backward => {
                let target = column(end).saturating_sub(cells).max(edge.min(column(end)));
                let start = line::byte_at_cell(&text, target, tab);
                (start, line::spaces(target - column(start)))
            }
        };
        self.splice_line(number, start..end, &blanks);
    }

    /// `I` and `A` on a selection.
    pub(super) fn insert_beside(&mut self, region: &Region, appends: bool, count: usize) {
        let (first, home) = (region.start.line, Some(region.start));
        let mut cell = if appends {
            region.cells.end
        } else {
            region.cells.start
        };
        match (region.extent, appends) {
            (Extent::Block, true) if region.to_line_ends => {
                (self.cursor, cell) = (self.end_of(first), usize::MAX);
            }
            (Extent::Block, true) => {
                let (text, tab) = (self.own_line(), self.tab());
                self.cursor.byte = line::next(&text, line::byte_at_cell(&text, cell - 1, tab));
                let missing = cell.saturating_sub(line::width(&text, tab));
                if missing > 0 {
                    self.cursor = self.splice(self.cursor..self.cursor, &line::spaces(missing));
                }
            }
            (_, false) => {}
            (_, true) => {
                let (end, text) = (region.end, self.line(region.end.line));

                self.cursor = Place::new(end.line, end.byte.min(line::last(&text)));
                if !region.to_line_ends && self.cells(end).end > 1 {
                    self.cursor.byte = line::next(&text, self.cursor.byte);
                }
            }
        }
        self.begin_insert();
        self.vim.memory.insertion.repeats = count - 1;
        if region.extent == Extent::Block {
            self.spread_insertion(region.lines(), cell, appends, home);
        }
    }

    /// Arranges for what is typed at the cursor to be copied to the other lines.
    pub(super) fn spread_insertion(
        &mut self,
        lines: Range<usize>,
        cell: usize,
        pads: bool,
        home: Option<Place>,
    ) {
        self.vim.memory.insertion.block = Some(BlockInsertion {
            lines,
            cell,
            pads,
            start: self.cursor,
            length_before: self.own_line().len(),
            home,
        });
    }

    pub(super) fn finish_block_insertion(&mut self, block: BlockInsertion) {
        let first = self.line(block.start.line);
        let added = first.len().saturating_sub(block.length_before);
        let typed = first.get(block.start.byte..block.start.byte + added);
        let Some(typed) = typed.filter(|it| !it.is_empty() && self.cursor.line == block.start.line)
        else {
            return;
        };
        let others = block.lines.start + 1..block.lines.end.min(self.line_count());
        if !others.is_empty() {
            self.keep_for_undo(others.clone());
        }
        for number in others {
            let mut cut = self.cut(number, &(block.cell..block.cell));
            if cut.width < block.cell && block.cell != usize::MAX {
                if !block.pads {
                    continue;
                }
                cut.before += &line::spaces(block.cell - cut.width);
            }
            self.set_line(number, &[&cut.before, typed, &cut.after].concat());
        }
        self.cursor = block.home.unwrap_or(self.cursor);
    }
}
