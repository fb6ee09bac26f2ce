//! Which part of a buffer is on screen, and how the pane is divided.

use std::ops::{Range, RangeInclusive};

use ratatui::layout::Size;

use crate::text::{Document, EditorSettings, Highlighter};

/// The fewest columns of text that are worth a gutter beside them.
const NARROWEST_TEXT: u16 = 8;
/// A cursor that leaves the screen by more lines than this has jumped, and is centred.
const JUMP: usize = 3;

/// The pane's parts: the gutter at the left of the text, and the find bar under both.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frame {
    pub gutter: u16,
    pub text: Size,
}

impl Frame {
    pub fn new(pane: Size, document: &Document, settings: &EditorSettings, bar_rows: u16) -> Self {
        let digits = match settings.line_numbers {
            true => (document.line_count().ilog10() as u16 + 1).max(3),
            false => 0,
        };
        // A mark, the number, and a space.
        let gutter = Some(1 + digits + 1).filter(|gutter| gutter + NARROWEST_TEXT <= pane.width);
        let gutter = gutter.unwrap_or(0);
        let rows = pane.height.saturating_sub(bar_rows);
        Self {
            gutter,
            text: Size::new(pane.width - gutter, rows),
        }
    }
}

#[derive(Debug, Default)]
pub struct Viewport {
    /// The first line shown.
    pub top: usize,
    /// The first display column shown.
    pub left: usize,
    pub highlighter: Highlighter,
    /// The width for which `left` was chosen.
    columns: usize,
}

impl Viewport {
    pub fn lines(&self, frame: Frame) -> Range<usize> {
        self.top..self.top + usize::from(frame.text.height)
    }

    /// Scrolls back from past the end of the text, and returns the lines shown.
    pub fn fit(&mut self, document: &Document, frame: Frame) -> Range<usize> {
        let rows = usize::from(frame.text.height).max(1);
        self.top = self.top.min(document.line_count().saturating_sub(rows));
        self.lines(frame)
    }

    /// Puts `lines` in the middle, or their first at the top if they do not fit.
    pub fn centre(&mut self, lines: &RangeInclusive<usize>, frame: Frame) {
        let spare = usize::from(frame.text.height)
            .saturating_sub(lines.end().saturating_sub(*lines.start()).saturating_add(1));
        self.top = lines.start().saturating_sub(spare / 2);
    }

    pub fn reveal(&mut self, document: &Document, frame: Frame, settings: &EditorSettings) {
        let [rows, columns] = [frame.text.height, frame.text.width].map(|n| usize::from(n).max(1));
        let cursor = document.cursor();
        let nearest = self
            .top
            .clamp((cursor.line + 1).saturating_sub(rows), cursor.line);
        self.top = match nearest.abs_diff(self.top) {
            ..=JUMP => nearest,
            _ => cursor.line.saturating_sub(rows / 2),
        };
        // Sideways it goes in large steps, since each one redraws every line.
        let cell = document.cell(cursor, settings.tab_width);
        let resized = std::mem::replace(&mut self.columns, columns) != columns;
        if resized || !(self.left..self.left + columns).contains(&cell) {
            self.left = if cell < columns {
                0
            } else {
                cell - columns * 2 / 3
            };
        }
    }
}
