//! The start page: what to open, while nothing is.

use ratatui::layout::{Margin, Rect};

use super::{Canvas, text};
use crate::app::files::{Command, Entry, Files, Section, StartPage};
use crate::app::layout::split_rows;
use crate::app::{Pane, Workspace};
use crate::text::KeyStyle;
use crate::theme::Role;

const LABEL_WIDTH: usize = 16;

enum Row<'a> {
    Blank,
    Heading(Section),
    Entry(usize, &'a Entry),
}

pub fn draw(files: &Files, workspace: &Workspace, area: Rect, canvas: &mut Canvas) {
    if files.is_opening() {
        return canvas.hint(area, "Opening...");
    }
    let (top, list) = split_rows(area.inner(Margin::new(1, 0)), 2);
    let (title, keys) = split_rows(top, 1);
    let folder = format!("  {}", workspace.folder.display());
    canvas.line(
        title,
        &[
            canvas.span("warpdeck", Role::Accent),
            canvas.span(folder, Role::Muted),
        ],
    );
    let offers = [
        ("Enter".to_owned(), " opens   "),
        (workspace.keymap.hint(Command::Open), " finds a file   "),
        (workspace.keymap.hint(Command::New), " starts one   "),
        match workspace.settings.editor.keymap {
            KeyStyle::Standard => ("V".to_owned(), " Vim keys"),
            KeyStyle::Vim => ("V".to_owned(), " no Vim keys"),
        },
    ];
    let offers =
        offers.map(|(key, what)| [canvas.span(key, Role::Key), canvas.span(what, Role::Muted)]);
    canvas.line(keys, offers.as_flattened());
    draw_list(
        &files.start,
        workspace.layout.focused() == Pane::Editor,
        list,
        canvas,
    );
}

fn rows(page: &StartPage) -> Vec<Row<'_>> {
    let mut rows = Vec::new();
    let mut section = None;
    for (position, entry) in page.entries.iter().enumerate() {
        if section.replace(entry.section) != Some(entry.section) {
            rows.extend([Row::Blank, Row::Heading(entry.section)]);
        }
        rows.push(Row::Entry(position, entry));
    }
    rows
}

fn draw_list(page: &StartPage, has_focus: bool, area: Rect, canvas: &mut Canvas) {
    let rows = rows(page);
    let selected = rows
        .iter()
        .position(|row| matches!(row, Row::Entry(at, _) if *at == page.selected));
    // One row past the selection stays in view, for the count of what is below.
    let last_wanted = selected.map_or(0, |at| {
        (at + usize::from(area.height > 1)).min(rows.len() - 1)
    });
    let first = text::first_visible(last_wanted, area.height);
    for (at, line) in (first..rows.len()).zip(area.rows()) {
        if line.bottom() == area.bottom() && at + 1 < rows.len() && Some(at) != selected {
            let below = rows[at..]
                .iter()
                .filter(|row| matches!(row, Row::Entry(..)))
                .count();
            return canvas.line(
                line,
                &[canvas.span(format!("  ↓ {below} more"), Role::Muted)],
            );
        }
        match rows[at] {
            Row::Blank => {}
            Row::Heading(section) => {
                let unlisted =
                    (section == Section::Nearby && page.unlisted > 0).then_some(page.unlisted);
                let note = unlisted
                    .map(|count| format!("  ({count} more are not listed)"))
                    .unwrap_or_default();
                canvas.line(
                    line,
                    &[
                        canvas.span(section.to_string(), Role::Strong),
                        canvas.span(note, Role::Muted),
                    ],
                );
            }
            Row::Entry(_, entry) => {
                draw_entry(entry, has_focus && Some(at) == selected, line, canvas)
            }
        }
    }
}

fn draw_entry(entry: &Entry, is_selected: bool, line: Rect, canvas: &mut Canvas) {
    let padding = " ".repeat(LABEL_WIDTH.saturating_sub(text::width(&entry.label)));
    let spans = [
        canvas.span(if is_selected { "▸ " } else { "  " }, Role::Accent),
        canvas.span(&entry.label, Role::Text),
        canvas.span(
            format!("{padding} {}", entry.detail).trim_end(),
            Role::Muted,
        ),
    ];
    canvas.line(line, &spans);
    if is_selected {
        canvas.restyle(line, canvas.style(Role::Selection));
    }
    let target = entry.target.clone();
    canvas.on_click(line, move || target.event());
}
