//! A view of a document: its cursors, its scroll position, and the rows on screen.

mod rows;

use std::borrow::Cow;
use std::ops::{Range, RangeInclusive};

use ratatui::layout::Size;
pub use rows::{Message, Piece, Row, SIGN_COLUMNS};

use self::rows::{RowId, RowMap};
use crate::text::{Cursors, Document, EditorSettings, Highlighter, Position, Revision, Wrap};

/// The fewest columns of text that are worth a gutter beside them.
const NARROWEST_TEXT: u16 = 8;
/// A cursor that leaves the screen by more rows than this has jumped, and is centred.
const JUMP: isize = 3;

/// A view's room: the gutter, and the text at its right.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frame {
    pub gutter: u16,
    pub text: Size,
    pub wrap: Wrap,
}

impl Frame {
    pub fn new(pane: Size, document: &Document, settings: &EditorSettings) -> Self {
        let digits = match settings.line_numbers {
            true => (document.line_count().ilog10() as u16 + 1).max(3),
            false => 0,
        };
        // A mark, the number, and a space or a change.
        let gutter = Some(1 + digits + 1).filter(|gutter| gutter + NARROWEST_TEXT <= pane.width);
        let gutter = gutter.unwrap_or(0);
        let text = Size::new(pane.width - gutter, pane.height);
        let wrap = Wrap {
            tab_width: settings.tab_width,
            // The last column is kept for the cursor.
            columns: settings.wrap.then_some(usize::from(text.width).max(2) - 1),
        };
        Self { gutter, text, wrap }
    }

    fn rows(self) -> isize {
        self.text.height.max(1) as isize
    }
}

#[derive(Clone, Debug, Default)]
pub struct View {
    pub cursors: Cursors,
    pub viewport: Viewport,
}

impl View {
    /// Takes in edits made elsewhere. A cursor that was in sight stays so when the room or the
    /// notes change.
    pub fn catch_up(&mut self, document: &Document, frame: Frame) {
        self.cursors.catch_up(document);
        let viewport = &mut self.viewport;
        let is_reshaped = |it: Inputs| {
            (it.revision, it.top) == (document.revision(), viewport.top)
                && (it.frame, it.times_annotated) != (frame, document.times_annotated())
        };
        if viewport.laid_for.is_some_and(is_reshaped) {
            let cursor = self.cursors.position(document);
            if viewport.rows.iter().any(|row| row.holds(cursor)) {
                viewport.reveal(document, cursor, frame);
            }
        }
    }

    pub fn reveal_cursor(&mut self, document: &Document, frame: Frame) {
        let cursor = self.cursors.position(document);
        self.viewport.reveal(document, cursor, frame);
    }
}

/// All that the rows on screen depend on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Inputs {
    revision: Revision,
    times_annotated: usize,
    frame: Frame,
    top: RowId,
    left: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Viewport {
    /// The first row shown.
    top: RowId,
    /// The first display column shown, where lines do not wrap.
    pub left: usize,
    pub highlighter: Highlighter,
    rows: Vec<Row>,
    laid_for: Option<Inputs>,
}

impl Viewport {
    /// The line of the first row shown.
    pub fn top(&self) -> usize {
        self.top.line
    }

    pub fn set_top(&mut self, line: usize, document: &Document) {
        // `line` is of today's text, so no earlier edit may move it.
        if let Some(laid) = (self.laid_for.as_mut()).filter(|it| it.revision != document.revision())
        {
            (laid.revision, laid.top.line) = (document.revision(), usize::MAX);
        }
        self.top = RowId { line, row: 0 };
    }

    pub fn has_been_shown(&self) -> bool {
        self.laid_for.is_some()
    }

    fn inputs(&self, document: &Document, frame: Frame) -> Inputs {
        Inputs {
            revision: document.revision(),
            times_annotated: document.times_annotated(),
            frame,
            top: self.top,
            left: if frame.wrap.columns.is_some() {
                0
            } else {
                self.left
            },
        }
    }

    fn map<'a>(&self, document: &'a Document, frame: Frame) -> RowMap<'a> {
        RowMap::new(document, frame, self.inputs(document, frame).left)
    }

    pub fn rows(&self, document: &Document, frame: Frame) -> Cow<'_, [Row]> {
        match self.laid_for == Some(self.inputs(document, frame)) {
            true => Cow::Borrowed(&self.rows),
            false => Cow::Owned(self.map(document, frame).rows_from(self.top)),
        }
    }

    /// The lines that have a row on screen.
    pub fn lines(&self, document: &Document, frame: Frame) -> Range<usize> {
        let last = self.rows(document, frame).last().map(|row| row.line);
        self.top.line..last.map_or(self.top.line, |last| last + 1)
    }

    /// Keeps the same code on screen when lines come or go above it.
    fn follow_edits(&mut self, document: &Document) {
        let Some(laid) = &mut self.laid_for else {
            return;
        };
        if document
            .first_changed_line(laid.revision)
            .is_some_and(|line| line < self.top.line)
        {
            let top = Position::new(self.top.line, 0);
            self.top.line = document.map_position(top, laid.revision).line;
            // Followed once. No text has a row there, so the rows are laid out anew.
            (laid.revision, laid.top.line) = (document.revision(), usize::MAX);
        }
    }

    /// Lays the rows out, and scrolls back from past the end of the text.
    pub fn fit(&mut self, document: &Document, frame: Frame) {
        self.follow_edits(document);
        if self.laid_for == Some(self.inputs(document, frame)) {
            return;
        }
        let map = self.map(document, frame);
        self.top.line = self.top.line.min(document.line_count() - 1);
        if self.lay_typed_row(&map, document, frame).is_none() {
            self.rows = map.rows_from(self.top);
        }
        debug_assert_eq!(self.rows, map.rows_from(self.top));
        let spare = frame.text.height as isize - self.rows.len() as isize;
        if spare > 0 && self.top != RowId::default() {
            self.top = map.step(self.top, -spare);
            self.rows = map.rows_from(self.top);
        }
        self.top.row = self.rows.first().map_or(0, |row| row.index);
        self.laid_for = Some(self.inputs(document, frame));
    }

    /// Lays out one row alone, if all that is new is a character in a line that keeps to that row.
    fn lay_typed_row(&mut self, map: &RowMap, document: &Document, frame: Frame) -> Option<()> {
        let (laid, now) = (self.laid_for?, self.inputs(document, frame));
        let line = document.one_insertion(laid.revision)?.line;
        let index = self.rows.iter().position(|row| row.line == line)?;
        let is_alone = |rows: &[Row]| match rows {
            [own, rest @ ..] => own.index == 0 && rest.first().is_none_or(|it| it.line != line),
            [] => false,
        };
        let mut rows = map.some_rows(RowId { line, row: 0 }, 2);
        let revision = now.revision;
        (Inputs { revision, ..laid } == now && is_alone(&self.rows[index..]) && is_alone(&rows))
            .then(|| self.rows[index] = rows.swap_remove(0))
    }

    pub fn scroll(&mut self, rows: isize, columns: isize, document: &Document, frame: Frame) {
        self.follow_edits(document);
        self.top = self.map(document, frame).step(self.top, rows);
        self.left = self
            .inputs(document, frame)
            .left
            .saturating_add_signed(columns);
        self.fit(document, frame);
    }

    /// Puts `lines` in the middle, or their first at the top if they do not fit.
    pub fn centre(&mut self, lines: &RangeInclusive<usize>, document: &Document, frame: Frame) {
        self.set_top(*lines.start(), document);
        let map = self.map(document, frame);
        let heights = lines
            .clone()
            .take(frame.text.height.into())
            .map(|line| map.height(line));
        let spare = usize::from(frame.text.height).saturating_sub(heights.sum());
        self.scroll(-((spare / 2) as isize), 0, document, frame);
    }

    pub fn reveal(&mut self, document: &Document, cursor: Position, frame: Frame) {
        if frame.wrap.columns.is_none() {
            // Sideways it goes in large steps, since each one redraws every line.
            let cell = document.cell(cursor, frame.wrap.tab_width);
            let columns = usize::from(frame.text.width).max(1);
            let resized = self
                .laid_for
                .is_none_or(|it| it.frame.text.width != frame.text.width);
            if resized || !(self.left..self.left + columns).contains(&cell) {
                self.left = if cell < columns {
                    0
                } else {
                    cell - columns * 2 / 3
                };
            }
        }
        self.fit(document, frame);
        let is_last = self.rows.last().is_some_and(|row| row.line == cursor.line);
        if !is_last && self.rows.iter().any(|row| row.holds(cursor)) {
            return;
        }
        let map = self.map(document, frame);
        let target = map.row_of(cursor);
        // The notes under the cursor's line come into sight with it.
        let lowest = map.last_note_row(cursor.line).unwrap_or(target);
        let nearest = self
            .top
            .clamp(map.step(lowest, 1 - frame.rows()).min(target), target);
        self.top = match (map.step(self.top, -JUMP)..=map.step(self.top, JUMP)).contains(&nearest) {
            true => nearest,
            false => map.step(target, -frame.rows() / 2),
        };
        self.fit(document, frame);
    }

    /// The offset of what shows at a cell, counted from the text's corner. Outside the view it
    /// reaches one cell past the edge, so that a drag scrolls gently.
    pub fn offset_at(&self, column: i32, row: i32, document: &Document, frame: Frame) -> usize {
        let map = self.map(document, frame);
        let row = row.clamp(-1, frame.text.height.into()) as isize;
        let RowId { line, row: index } = map.step(self.top, row);
        let text = document.line(line);
        let breaks = frame.wrap.breaks(&text);
        let is_below = index >= breaks.rows()
            || row > self.rows(document, frame).len() as isize - 1 && self.ends(document, frame);
        let cell = match is_below {
            true => usize::MAX,
            false => self.cell_at(column, document, frame),
        };
        let column = breaks.character_at(&text, index.min(breaks.rows() - 1), cell, frame.wrap);
        document.offset(Position::new(line, column))
    }

    /// Whether the text ends above the last row.
    fn ends(&self, document: &Document, frame: Frame) -> bool {
        self.rows(document, frame).len() < usize::from(frame.text.height)
    }

    /// A screen column of the text, plus what is scrolled away at its left.
    pub fn cell_at(&self, column: i32, document: &Document, frame: Frame) -> usize {
        let column = column.clamp(-1, frame.text.width.into()) as isize;
        self.inputs(document, frame)
            .left
            .saturating_add_signed(column)
    }

    /// The row and column on screen, counted from the text's corner, of a position that shows.
    pub fn locate(
        &self,
        position: Position,
        document: &Document,
        frame: Frame,
    ) -> Option<(usize, usize)> {
        let rows = self.rows(document, frame);
        let row = rows.iter().position(|row| row.holds(position))?;
        let Piece { margin, origin, .. } = rows[row].code.as_ref()?;
        let cell = document.cell(position, frame.wrap.tab_width);
        Some((row, (margin + cell).saturating_sub(*origin)))
    }
}
