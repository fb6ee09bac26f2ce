//! The editor pane: gutter, code, notes on lines, completions and the find bar.

mod annotations;
mod code;
mod completion;
mod find_bar;

use std::ops::RangeInclusive;

use ratatui::layout::{Position, Rect};

use self::code::Code;
use super::{Canvas, present};
use crate::app::Workspace;
use crate::app::editor::Editor;
use crate::app::layout::{split_columns, split_rows};
use crate::app::viewport::{Frame, Viewport};
use crate::text::{Annotation, AnnotationKind, Document, EditorSettings, Matches};
use crate::theme::Role;

/// What stands out from the rest of the code.
pub(super) struct Emphasis<'a> {
    pub matches: Option<&'a Matches>,
    pub spotlight: Option<RangeInclusive<usize>>,
}

pub fn draw(
    editor: &Editor,
    spotlight: Option<RangeInclusive<usize>>,
    workspace: &Workspace,
    area: Rect,
    canvas: &mut Canvas,
) {
    let Some((buffer, frame)) = workspace.buffers.active().zip(editor.frame(workspace)) else {
        return;
    };
    let Some(viewport) = editor.viewport(buffer.id) else {
        return;
    };
    let (document, settings) = (&buffer.document, &workspace.settings.editor);
    let matches = editor.search.matches().and_then(Result::ok);
    let emphasis = Emphasis { matches, spotlight };
    draw_text(document, viewport, frame, settings, emphasis, area, canvas);
    if let Some((popup, place)) = editor.popup().zip(editor.popup_area(workspace)) {
        let place = Rect {
            x: area.x + place.x,
            y: area.y + place.y,
            ..place
        };
        completion::draw(popup, place, canvas);
    }
    let bar = split_rows(area, frame.text.height).1;
    find_bar::draw(&editor.search, document, workspace, bar, canvas);
}

/// The gutter, the code and the notes on its lines.
pub(super) fn draw_text(
    document: &Document,
    viewport: &Viewport,
    frame: Frame,
    settings: &EditorSettings,
    Emphasis { matches, spotlight }: Emphasis,
    area: Rect,
    canvas: &mut Canvas,
) {
    let body = split_rows(area, frame.text.height).0;
    let code = Code::new(document, viewport, settings, matches);
    let annotations = document.annotations(viewport.lines(frame));
    let cursor_line = document.cursor().line;
    let (mut cursor, mut cut_short) = (None, None);
    for (row, line) in body.rows().zip(viewport.top..document.line_count()) {
        if !canvas.reaches(row) {
            continue;
        }
        let (gutter, text) = split_columns(row, frame.gutter);
        let mut here: Vec<&Annotation> = annotations
            .iter()
            .copied()
            .filter(|it| it.line == line)
            .collect();
        let role = if line == cursor_line {
            Role::Strong
        } else {
            Role::LineNumber
        };
        draw_gutter(
            settings.line_numbers.then_some((line + 1, role)),
            &here,
            gutter,
            canvas,
        );
        here.retain(|it| !it.message.is_empty());
        let drawn = canvas.clipped(text, |canvas| code.draw(line, &here, text, canvas));
        let whole = annotations::draw_beside(&here, text, drawn.columns, canvas);
        if line == cursor_line {
            cursor = drawn.cursor.map(|x| Position::new(x, row.y));
            cut_short = (!whole).then_some((here, row.y));
        }
    }
    if let Some(lines) = spotlight {
        present::draw_spotlight(&lines, viewport.top, body, canvas);
    }
    canvas.cursor = cursor;
    if let Some((here, y)) = cut_short {
        annotations::draw_in_full(&here, body, y, canvas);
    }
}

fn draw_gutter(
    number: Option<(usize, Role)>,
    annotations: &[&Annotation],
    area: Rect,
    canvas: &mut Canvas,
) {
    let Some(digits) = usize::from(area.width).checked_sub(2) else {
        return;
    };
    // The most pressing is drawn last, over the others.
    for kind in annotations.iter().rev().map(|it| it.kind) {
        let x = match kind {
            AnnotationKind::Value => continue,
            _ if kind.is_change() => area.right() - 1,
            _ => area.x,
        };
        let (sign, role) = annotations::look(kind);
        canvas.clear(Rect::new(x, area.y, 1, 1), role);
        canvas.text(x, area.y, sign, canvas.style(role));
    }
    if let Some((number, role)) = number {
        canvas.text(
            area.x + 1,
            area.y,
            &format!("{number:>digits$}"),
            canvas.style(role),
        );
    }
}
