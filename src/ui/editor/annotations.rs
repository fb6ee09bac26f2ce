//! The messages of problems and notes.

use ratatui::layout::{Margin, Rect};
use ratatui::text::Span;

use crate::app::layout::{split_columns, split_rows};
use crate::app::viewport::{Message, SIGN_COLUMNS};
use crate::text::{Annotation, AnnotationKind};
use crate::theme::Role;
use crate::ui::{Canvas, text};

/// With less room than this beside the code, a message that does not fit is left out.
const SHORTEST: u16 = 10;
const MOST_ROWS: usize = 6;

pub(super) fn look(kind: AnnotationKind) -> (&'static str, Role) {
    match kind {
        AnnotationKind::Error => ("✗", Role::Error),
        AnnotationKind::Warning => ("▲", Role::Warning),
        AnnotationKind::Note => ("›", Role::Info),
        AnnotationKind::Stopped => ("▶", Role::Key),
        AnnotationKind::Breakpoint => ("●", Role::Error),
        AnnotationKind::Value => ("·", Role::Accent),
        AnnotationKind::Added => ("+", Role::Success),
        AnnotationKind::Changed => ("~", Role::Warning),
        AnnotationKind::Removed => ("▁", Role::Error),
    }
}

/// One that does not fit ends after a whole word.
pub(super) fn draw_message(message: &Message, row: Rect, canvas: &mut Canvas) {
    let (sign, role) = look(message.kind);
    let sign = if message.has_sign { sign } else { " " };
    let room = split_columns(row, message.column.try_into().unwrap_or(u16::MAX)).1;
    let columns = room.width.saturating_sub(SIGN_COLUMNS as u16);
    let text = match text::width(&message.text) <= usize::from(columns) {
        true => format!("{sign} {}", message.text),
        false if room.width < SHORTEST => return,
        false => format!("{sign} {}…", text::wrap(&message.text, columns - 1)[0]),
    };
    canvas.line(room, &[canvas.span(text, role)]);
}

/// Draws the messages of the cursor's line whole, at an edge of the pane away from that line.
pub(super) fn draw_in_full(
    annotations: &[&Annotation],
    body: Rect,
    cursor_row: u16,
    canvas: &mut Canvas,
) {
    let mut lines = Vec::new();
    for annotation in annotations.iter().filter(|it| !it.message.is_empty()) {
        let (sign, role) = look(annotation.kind);
        let signs = std::iter::once(sign).chain(std::iter::repeat(" "));
        for (line, sign) in text::wrap(&annotation.message, body.width.saturating_sub(4))
            .into_iter()
            .zip(signs)
        {
            lines.push([canvas.span(format!("{sign} "), role), Span::raw(line)]);
        }
    }
    let rows = (lines.len().min(MOST_ROWS) as u16).min(body.height.saturating_sub(1) / 2);
    if let Some([_, last]) = lines
        .get_mut(usize::from(rows).saturating_sub(1)..)
        .filter(|it| it.len() > 1)
        .map(|it| &mut it[0])
    {
        last.content.to_mut().push('…');
    }
    let bottom = split_rows(body, body.height - rows).1;
    let area = if cursor_row < bottom.y {
        bottom
    } else {
        split_rows(body, rows).0
    };
    canvas.clear(area, Role::Panel);
    for (row, line) in area.inner(Margin::new(1, 0)).rows().zip(&lines) {
        canvas.line(row, line);
    }
}
