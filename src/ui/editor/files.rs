//! The line of open files, and each split's title.

use std::path::Path;

use ratatui::layout::Rect;

use crate::app::editor::Event;
use crate::app::{Buffer, Buffers};
use crate::theme::Role;
use crate::ui::{Canvas, text};

/// Room for the count of files out of sight, such as `‹12 `.
const MORE_COLUMNS: usize = 4;

/// Its name, after its folder's if another open file has the same, and a dot if it is unsaved.
fn label(buffer: &Buffer, buffers: &Buffers) -> String {
    let name = buffer.name();
    let has_twin = buffers
        .iter()
        .any(|it| it.id != buffer.id && it.name() == name);
    let folder = buffer
        .path
        .as_deref()
        .and_then(Path::parent)
        .and_then(Path::file_name);
    let folder = folder
        .filter(|_| has_twin)
        .map(|it| format!("{}/", it.display()));
    let dot = if buffer.has_unsaved_edits() {
        " ●"
    } else {
        ""
    };
    format!(" {}{name}{dot} ", folder.unwrap_or_default())
}

/// In the order in which they were opened, with the active one in sight.
pub(super) fn draw_line(buffers: &Buffers, area: Rect, canvas: &mut Canvas) {
    let Some(active) = buffers
        .active()
        .filter(|_| !area.is_empty() && canvas.reaches(area))
    else {
        return;
    };
    let mut files: Vec<_> = buffers
        .iter()
        .map(|it| (it.id, label(it, buffers)))
        .collect();
    files.sort_by_key(|(id, _)| *id);
    let width = |files: &[(_, String)]| files.iter().map(|(_, it)| text::width(it)).sum::<usize>();
    let room = match usize::from(area.width) {
        all if width(&files) <= all => all,
        some => some.saturating_sub(2 * MORE_COLUMNS),
    };
    let current = files.partition_point(|(id, _)| *id < active.id);
    let first = (0..current)
        .find(|&first| width(&files[first..=current]) <= room)
        .unwrap_or(current);
    let last = (current..files.len())
        .rfind(|&last| width(&files[first..=last]) <= room)
        .unwrap_or(current);
    let count =
        |count: usize, text: String, next: usize| (count > 0).then(|| (files[next].0, text));
    let after = files.len() - last - 1;
    let shown = (count(first, format!("‹{first} "), first.saturating_sub(1)).into_iter())
        .chain(files[first..=last].iter().cloned())
        .chain(count(after, format!(" {after}›"), last + 1));
    canvas.clear(area, Role::Panel);
    shown.fold(area.x, |x, (id, text)| {
        let role = if id == active.id {
            Role::FocusedTab
        } else {
            Role::Muted
        };
        let end = canvas.clipped(area, |canvas| {
            canvas.text(x, area.y, &text, canvas.style(role))
        });
        canvas.on_click(Rect::new(x, area.y, end - x, 1), move || {
            Event::FileClicked(id)
        });
        end
    });
}

pub(super) fn draw_title(
    buffer: &Buffer,
    is_focused: bool,
    buffers: &Buffers,
    area: Rect,
    canvas: &mut Canvas,
) {
    if area.is_empty() {
        return;
    }
    let (rule, roles) = match is_focused {
        true => ("━", [Role::Accent, Role::Strong]),
        false => ("─", [Role::Border, Role::Muted]),
    };
    for at in area.positions() {
        canvas.glyph(at, rule, 1, canvas.style(roles[0]));
    }
    let name = [
        canvas.span(rule, roles[0]),
        canvas.span(label(buffer, buffers), roles[1]),
    ];
    canvas.line(area, &name);
}
