//! The list of completions, and where it lies: the view and the mouse must agree on that.

use std::ops::Range;

use ratatui::layout::Rect;
use unicode_width::UnicodeWidthStr;

use super::Editor;
use crate::app::Workspace;
use crate::text::Completion;

const MOST_ROWS: usize = 6;
const MOST_DETAIL_COLUMNS: usize = 36;
/// The marker of the selected row, and a space.
const MARKER_COLUMNS: usize = 2;

#[derive(Debug)]
pub struct Popup {
    pub items: Vec<Completion>,
    pub selected: usize,
    /// The user asked for the list or moved in it. Until then, Enter is still a new line.
    pub(super) chosen: bool,
}

impl Popup {
    /// The items that show in so many rows.
    pub fn shown(&self, rows: u16) -> Range<usize> {
        let first = (self.selected + 1).saturating_sub(rows.into());
        first..(first + usize::from(rows)).min(self.items.len())
    }

    pub fn word_columns(&self, rows: u16) -> usize {
        let words = self.items[self.shown(rows)]
            .iter()
            .map(|item| item.word.width());
        words.max().unwrap_or(0)
    }

    fn columns(&self, rows: u16) -> usize {
        let details = self.items[self.shown(rows)]
            .iter()
            .map(|item| item.detail.len().min(MOST_DETAIL_COLUMNS));
        MARKER_COLUMNS + self.word_columns(rows) + 1 + details.max().unwrap_or(0) + 1
    }
}

impl Editor {
    /// Under the word or else over it, and lined up with it.
    pub fn popup_area(&self, workspace: &Workspace) -> Option<Rect> {
        let (popup, region) = (self.popup()?, self.region(workspace)?);
        let (buffer, room) = (workspace.buffers.active()?, self.regions(workspace)?.room);
        let (document, cursor) = (&buffer.document, buffer.cursor());
        let (row, column) = buffer
            .view
            .viewport
            .locate(cursor, document, region.frame)?;
        let word = document
            .text()
            .slice(document.completion_prefix(buffer.selection().head));
        let y = region.body.y + row as u16;
        let (above, below) = (y - room.y, room.bottom().checked_sub(y + 1)?);
        let height = (popup.items.len().min(MOST_ROWS) as u16).min(above.max(below));
        let y = if height <= below { y + 1 } else { y - height };
        let width = popup.columns(height).min(room.width.into()) as u16;
        let x = usize::from(region.body.x + region.frame.gutter) + column;
        let x = x.saturating_sub(word.to_string().width() + MARKER_COLUMNS) as u16;
        Some(Rect::new(
            x.clamp(room.x, room.right() - width),
            y,
            width,
            height,
        ))
    }
}
