//! The list of completions.

use ratatui::layout::Rect;
use ratatui::text::Span;

use crate::app::editor::Popup;
use crate::theme::Role;
use crate::ui::{Canvas, text};

pub(super) fn draw(popup: &Popup, area: Rect, canvas: &mut Canvas) {
    canvas.clear(area, Role::Panel);
    let words = popup.word_columns(area.height);
    for (row, index) in area.rows().zip(popup.shown(area.height)) {
        let (item, selected) = (&popup.items[index], index == popup.selected);
        let marker = if selected { "▸" } else { " " };
        let padding = " ".repeat(words.saturating_sub(text::width(&item.word)));
        let word = Span::raw(format!("{marker} {}{padding} ", item.word));
        let detail = if selected {
            Span::raw(&item.detail)
        } else {
            canvas.span(&item.detail, Role::Muted)
        };
        canvas.line(row, &[word, detail]);
        if selected {
            canvas.restyle(row, canvas.style(Role::Selection));
        }
    }
}
