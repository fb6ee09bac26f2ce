//! The leader's menu: columns of letters across the bottom of the screen.

use ratatui::layout::{Margin, Rect};
use ratatui::text::Span;

use super::{Canvas, text};
use crate::app::commands::{Continuation, Next};
use crate::app::dialog::Menu;
use crate::app::layout::split_rows;
use crate::app::{Event, Input};
use crate::theme::Role;

const GAP: usize = 2;
/// Short menus stay in one column, which is quicker to read.
const LEAST_ROWS: usize = 6;

pub(super) fn draw(menu: &Menu, screen: Rect, canvas: &mut Canvas) {
    let entries = &menu.shown.entries;
    let room = usize::from(screen.width.saturating_sub(2));
    let fits = |rows: &usize| {
        let widths = entries.chunks(*rows).map(|it| column(it, canvas).1);
        widths.sum::<usize>() <= room + GAP
    };
    let most = usize::from(screen.height.saturating_sub(1)).max(1);
    let least = LEAST_ROWS.min(entries.len()).clamp(1, most);
    let rows = (least..most).find(fits).unwrap_or(most);
    let area = split_rows(screen, screen.height.saturating_sub(rows as u16 + 1)).1;
    canvas.clear(area, Role::Panel);
    let (top, body) = split_rows(area, 1);
    draw_title(menu, top, canvas);
    let body = body.inner(Margin::new(1, 0));
    let mut x = body.x;
    for entries in entries.chunks(rows) {
        let (lines, width) = column(entries, canvas);
        for ((row, line), entry) in body.rows().zip(lines).zip(entries) {
            let cell = Rect::new(x, row.y, width as u16, 1).intersection(body);
            canvas.line(cell, &line);
            let key = entry.key;
            canvas.on_click(cell, move || Event::Input(Input::Key(key)));
        }
        x = x.saturating_add(width as u16);
    }
}

fn draw_title(menu: &Menu, row: Rect, canvas: &mut Canvas) {
    for at in row.positions() {
        canvas.glyph(at, "─", 1, canvas.style(Role::Muted));
    }
    let note = match &menu.refusal {
        Some(refusal) => canvas.span(format!("▲ {refusal}. Esc closes "), Role::Warning),
        None => canvas.span("Press a letter. Esc closes ", Role::Muted),
    };
    let title = canvas.span(format!(" {}  ", menu.shown.title), Role::Strong);
    canvas.line(row.inner(Margin::new(1, 0)), &[title, note]);
}

/// The lines of one column, and its width.
fn column(entries: &[Continuation], canvas: &Canvas) -> (Vec<[Span<'static>; 2]>, usize) {
    let keys = entries.iter().map(|entry| entry.key.short().len());
    let key_width = keys.max().unwrap_or(0);
    let line = |entry: &Continuation| {
        let (key, role, more) = match entry.next {
            _ if !entry.is_enabled => (Role::Muted, Role::Muted, ""),
            Next::More(_) => (Role::Key, Role::Accent, " ▸"),
            Next::Command(_) => (Role::Key, Role::Text, ""),
        };
        [
            canvas.span(format!("{:>key_width$} ", entry.key.short()), key),
            canvas.span(format!("{}{more}", entry.label), role),
        ]
    };
    let lines: Vec<_> = entries.iter().map(line).collect();
    let widest = lines.iter().map(|line| text::spans_width(line)).max();
    (lines, widest.unwrap_or(0) + GAP)
}
