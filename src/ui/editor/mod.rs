//! The editor pane: open files, splits, gutter, code, notes on lines, completions and the find bar.

mod annotations;
mod code;
mod completion;
mod files;
mod find_bar;

use std::ops::RangeInclusive;

use ratatui::layout::{Position, Rect};

use self::code::Code;
use super::{Canvas, present};
use crate::app::editor::Editor;
use crate::app::layout::split_columns;
use crate::app::viewport::{Frame, Row, View};
use crate::app::{Pane, Workspace};
use crate::text::{Annotation, AnnotationKind, Document, EditorSettings, Matches};
use crate::theme::Role;

/// What stands out from the rest of the code.
pub(super) struct Emphasis<'a> {
    pub matches: Option<&'a Matches>,
    pub spotlight: Option<RangeInclusive<usize>>,
    /// Whether the view has the cursor.
    pub is_focused: bool,
    /// Which of the cursor's line's messages show whole where they are cut.
    pub shows_whole: fn(AnnotationKind) -> bool,
}

pub fn draw(
    editor: &Editor,
    spotlight: Option<RangeInclusive<usize>>,
    workspace: &Workspace,
    canvas: &mut Canvas,
) {
    let Some((active, regions)) = workspace.buffers.active().zip(editor.regions(workspace)) else {
        return;
    };
    files::draw_line(&workspace.buffers, regions.files, canvas);
    for at in regions.rules().flat_map(Rect::positions) {
        canvas.glyph(at, "│", 1, canvas.style(Role::Border));
    }
    for region in &regions.splits {
        let Some(buffer) = workspace.buffers.in_split(region.split) else {
            continue;
        };
        let is_focused = region.split == workspace.buffers.focused_split();
        files::draw_title(buffer, is_focused, &workspace.buffers, region.title, canvas);
        let matches = editor.search.matches().and_then(Result::ok);
        let top = buffer.view_in(region.split).viewport.top();
        let searched =
            (editor.vim).matches(&buffer.document, top..top + usize::from(region.body.height));
        let emphasis = Emphasis {
            matches: (matches.filter(|_| buffer.id == active.id))
                .or(Some(&searched).filter(|it| it.count() > 0)),
            spotlight: spotlight.clone().filter(|_| is_focused),
            is_focused,
            // Another pane that has the keys tells of a problem itself.
            shows_whole: match workspace.layout.focused() {
                Pane::Editor => |_| true,
                _ => |kind| kind == AnnotationKind::Value,
            },
        };
        let (view, settings) = (buffer.view_in(region.split), &workspace.settings.editor);
        draw_text(
            &buffer.document,
            view,
            region.frame,
            settings,
            emphasis,
            region.body,
            canvas,
        );
    }
    if let Some((popup, place)) = editor.popup().zip(editor.popup_area(workspace)) {
        completion::draw(popup, place, canvas);
    }
    find_bar::draw(&editor.search, active, workspace, regions.bar, canvas);
}

/// The gutter, the code and the notes on its lines.
pub(super) fn draw_text(
    document: &Document,
    view: &View,
    frame: Frame,
    settings: &EditorSettings,
    emphasis: Emphasis,
    area: Rect,
    canvas: &mut Canvas,
) {
    if !canvas.reaches(area) {
        return;
    }
    let rows = view.viewport.rows(document, frame);
    let code = Code::new(document, view, frame, emphasis.matches, emphasis.is_focused);
    let annotations = document.annotations(view.viewport.lines(document, frame));
    let on = |line: usize| {
        let rest = &annotations[annotations.partition_point(|it| it.line < line)..];
        &rest[..rest.partition_point(|it| it.line == line)]
    };
    let cursor_line = view.cursors.position(document).line;
    let (mut cursor, mut is_cut) = (None, false);
    for (place, row) in area.rows().zip(rows.iter()) {
        is_cut |= row.line == cursor_line && row.message.as_ref().is_some_and(|it| it.is_cut);
        if !canvas.reaches(place) {
            continue;
        }
        let (gutter, text) = split_columns(place, frame.gutter);
        let role = match row.line == cursor_line && emphasis.is_focused {
            true => Role::Strong,
            false => Role::LineNumber,
        };
        draw_gutter(
            row,
            settings.line_numbers.then_some(role),
            on(row.line),
            gutter,
            canvas,
        );
        let x = canvas.clipped(text, |canvas| code.draw(row, on(row.line), text, canvas));
        cursor = cursor.or(x.map(|x| Position::new(x, place.y)));
        if let Some(message) = &row.message {
            annotations::draw_message(message, text, canvas);
            if message.is_cut {
                for annotation in on(row.line).iter().filter(|it| !it.message.is_empty()) {
                    canvas.note_cut(
                        text,
                        format!("Line {}: {}", row.line + 1, annotation.message),
                    );
                }
            }
        }
    }
    if let Some(lines) = emphasis.spotlight {
        present::draw_spotlight(&lines, rows.iter().map(|row| row.line), area, canvas);
    }
    if emphasis.is_focused {
        canvas.cursor = cursor;
        if let Some(cursor) = cursor.filter(|_| is_cut) {
            let mut whole = on(cursor_line).to_vec();
            whole.retain(|it| (emphasis.shows_whole)(it.kind));
            annotations::draw_in_full(&whole, area, cursor.y, canvas);
        }
    }
}

/// `number` is the role of the line's number, where that shows.
fn draw_gutter(
    row: &Row,
    number: Option<Role>,
    annotations: &[&Annotation],
    area: Rect,
    canvas: &mut Canvas,
) {
    let Some(digits) = area.width.checked_sub(2).filter(|_| row.code.is_some()) else {
        return;
    };
    let (mut sign, mut change) = (None, None);
    // The most pressing comes last, and stays.
    for kind in annotations.iter().rev().map(|it| it.kind) {
        match kind {
            AnnotationKind::Value => {}
            AnnotationKind::Added | AnnotationKind::Changed => change = Some(kind),
            _ if row.index > 0 => {}
            AnnotationKind::Removed => change = Some(kind),
            _ => sign = Some(kind),
        }
    }
    for (kind, x) in [(sign, area.x), (change, area.right() - 1)] {
        if let Some((sign, role)) = kind.map(annotations::look) {
            canvas.text(x, area.y, sign, canvas.style(role));
        }
    }
    if let Some(role) = number.filter(|_| row.index == 0) {
        let (mut rest, style) = (row.line + 1, canvas.style(role));
        for x in (area.x + 1..=area.x + digits).rev() {
            let digit = if rest == 0 {
                " "
            } else {
                &"0123456789"[rest % 10..][..1]
            };
            canvas.glyph(Position::new(x, area.y), digit, 1, style);
            rest /= 10;
        }
    }
}
