//! The file tree.

use ratatui::layout::Rect;

use super::{Canvas, text};
use crate::app::tree::{Event, Kind, Row, Tree};
use crate::app::{Pane, Workspace, files};
use crate::theme::Role;

pub fn draw(tree: &Tree, workspace: &Workspace, area: Rect, canvas: &mut Canvas) {
    if tree.rows.is_empty() && tree.has_been_read() {
        let key = workspace.keymap.hint(files::Command::New);
        return canvas.hint(area, &format!("No files here. {key} starts one."));
    }
    let first = text::first_visible(tree.selected, area.height);
    for (line, (index, row)) in area.rows().zip(tree.rows.iter().enumerate().skip(first)) {
        draw_row(row, workspace, line, canvas);
        if index == tree.selected && workspace.layout.focused() == Pane::Files {
            canvas.restyle(line, canvas.style(Role::Selection));
            canvas.cursor = Some(line.as_position());
        }
        canvas.on_click(line, move || Event::Clicked(index));
    }
}

fn draw_row(row: &Row, workspace: &Workspace, line: Rect, canvas: &mut Canvas) {
    let path = &row.entry.path;
    let buffer = workspace.buffers.at(path);
    let is_active =
        buffer.is_some_and(|it| Some(it.id) == workspace.buffers.active().map(|it| it.id));
    let (sign, role) = match row.entry.kind {
        Kind::Folder if row.is_unfolded => ("▾", Role::Accent),
        Kind::Folder => ("▸", Role::Accent),
        Kind::File if buffer.is_some_and(|it| it.document.is_modified()) => ("●", Role::Strong),
        Kind::File if is_active => ("·", Role::Strong),
        Kind::File => (" ", Role::Text),
    };
    let name = path.file_name().unwrap_or_default().display();
    let words = format!("{}{sign} {name}", "  ".repeat(row.depth));
    canvas.line(line, &[canvas.span(words, role)]);
}
