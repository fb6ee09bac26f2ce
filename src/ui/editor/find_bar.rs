//! The find bar: its fields, the count of matches, and its switches.

use ratatui::layout::Rect;
use ratatui::text::Span;

use crate::app::dialog::Field;
use crate::app::editor::{Bar, Command, Event, Search};
use crate::app::layout::{split_columns, split_rows};
use crate::app::{Buffer, Workspace};
use crate::theme::Role;
use crate::ui::{Canvas, text};

const LABEL_COLUMNS: u16 = 9;

pub(super) fn draw(
    search: &Search,
    buffer: &Buffer,
    workspace: &Workspace,
    area: Rect,
    canvas: &mut Canvas,
) {
    let Some(bar) = search.bar() else { return };
    canvas.clear(area, Role::Panel);
    let (fields, switches) = split_rows(area, bar.rows() - 1);
    let (pattern, replacement) = split_rows(fields, 1);
    let tally = [tally(search, buffer, canvas)];
    let tally_columns = (text::spans_width(&tally) + 1).min((pattern.width / 2).into()) as u16;
    let (pattern, rest) = split_columns(pattern, pattern.width - tally_columns);
    canvas.line(rest, &tally);
    let rows = [
        ("Find", &search.pattern, pattern, Bar::Pattern),
        (
            "Replace",
            &search.replacement,
            replacement,
            Bar::Replacement,
        ),
    ];
    for (label, field, row, form) in rows {
        let focused = (form == Bar::Replacement) == (bar == Bar::Replacement);
        draw_field(label, field, row, focused, canvas);
        if bar != Bar::Find {
            canvas.on_click(row, move || Event::FieldClicked(form));
        }
    }
    draw_switches(search, workspace, switches, canvas);
}

fn draw_field(label: &str, field: &Field, row: Rect, focused: bool, canvas: &mut Canvas) {
    let (left, right) = split_columns(row, LABEL_COLUMNS.min(row.width / 2));
    let role = if focused { Role::Accent } else { Role::Muted };
    canvas.line(left, &[canvas.span(format!(" {label}"), role)]);
    if focused {
        canvas.cursor = canvas.field(right, field);
    } else {
        canvas.line(right, &[Span::raw(field.text())]);
    }
}

fn tally(search: &Search, buffer: &Buffer, canvas: &Canvas) -> Span<'static> {
    match search.matches() {
        None => Span::default(),
        Some(Err(error)) => canvas.span(format!("✗ {error}"), Role::Error),
        Some(Ok(matches)) => match (
            matches.selected(&buffer.document, buffer.selection()),
            matches.count(),
        ) {
            (_, 0) => canvas.span("no match", Role::Warning),
            (Some(index), count) => Span::raw(format!("{} of {count}", index + 1)),
            (None, count) => Span::raw(format!("{count} found")),
        },
    }
}

fn draw_switches(search: &Search, workspace: &Workspace, row: Rect, canvas: &mut Canvas) {
    let switches = [
        (Command::MatchCase, "case", search.options.match_case),
        (Command::WholeWord, "word", search.options.whole_word),
        (Command::Regex, "regex", search.options.regex),
    ];
    let mut x = row.x + 1;
    for (command, label, on) in switches {
        let (mark, role) = if on {
            ('x', Role::Strong)
        } else {
            (' ', Role::Muted)
        };
        let key = workspace
            .keymap
            .keys(command.into())
            .next()
            .map(|key| key.short());
        let spans = [
            canvas.span(format!("[{mark}] {label} "), role),
            canvas.span(key.unwrap_or_default(), Role::Key),
        ];
        let end = canvas.clipped(row, |canvas| canvas.spans(x, row.y, &spans));
        canvas.on_click(Rect::new(x, row.y, end - x, row.height), move || command);
        x = end.saturating_add(3);
    }
}
