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
    /// Counted from the pane's corner: under the word or else over it, and lined up with it.
    pub fn popup_area(&self, workspace: &Workspace) -> Option<Rect> {
        let (popup, frame, buffer) = (
            self.popup()?,
            self.frame(workspace)?,
            workspace.buffers.active()?,
        );
        let (viewport, document) = (self.viewport(buffer.id)?, &buffer.document);
        let word = document.position(document.completion_prefix().start);
        let above = u16::try_from(word.line.checked_sub(viewport.top)?).ok()?;
        let below = frame.text.height.checked_sub(above)?.checked_sub(1)?;
        let height = (popup.items.len().min(MOST_ROWS) as u16).min(above.max(below));
        let y = if height <= below {
            above + 1
        } else {
            above - height
        };
        let pane = usize::from(frame.gutter + frame.text.width);
        let width = popup.columns(height).min(pane);
        let cell = document.cell(word, workspace.settings.editor.tab_width);
        let x = (usize::from(frame.gutter) + cell).saturating_sub(viewport.left + MARKER_COLUMNS);
        Some(Rect::new(
            x.min(pane - width) as u16,
            y,
            width as u16,
            height,
        ))
    }
}
