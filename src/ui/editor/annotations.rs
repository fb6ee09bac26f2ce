//! The messages of problems and notes. They take no rows of their own, so the code never jumps.

use ratatui::layout::{Margin, Rect};
use ratatui::text::Span;

use crate::app::layout::{split_columns, split_rows};
use crate::text::{Annotation, AnnotationKind};
use crate::theme::Role;
use crate::ui::{Canvas, text};

/// A message starts at a multiple of this, so that it does not move at each typed character.
const ALIGNMENT: u16 = 8;
/// With less room than this beside the code, a message is left out.
const SHORTEST: u16 = 10;
const MOST_ROWS: usize = 4;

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

/// Draws a line's first message after its code. Returns whether that says all there is.
pub(super) fn draw_beside(
    annotations: &[&Annotation],
    row: Rect,
    code_columns: u16,
    canvas: &mut Canvas,
) -> bool {
    let [first, others @ ..] = annotations else {
        return true;
    };
    let (sign, role) = look(first.kind);
    let more = match others.len() {
        0 => String::new(),
        count => format!(" (+{count})"),
    };
    let message = [canvas.span(format!("{sign} {}{more}", first.message), role)];
    let start = code_columns.saturating_add(2 + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    let room = split_columns(row, start).1;
    let fits = text::spans_width(&message) <= room.width.into();
    if fits || room.width >= SHORTEST {
        canvas.line(room, &message);
    }
    fits && others.is_empty()
}

/// Draws the messages of the cursor's line whole, at an edge of the pane away from that line.
pub(super) fn draw_in_full(
    annotations: &[&Annotation],
    body: Rect,
    cursor_row: u16,
    canvas: &mut Canvas,
) {
    let mut lines = Vec::new();
    for annotation in annotations.iter().take(MOST_ROWS) {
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
