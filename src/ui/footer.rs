//! The bottom row: where the user is, and the keys that work now. Notices stand just above it,
//! and over the panes the preview of a question that it has the key for.

use ratatui::layout::{Margin, Position, Rect};
use ratatui::text::Span;

use super::{Canvas, dialog, text};
use crate::app::commands::{Listing, Scope, table};
use crate::app::layout::split_rows;
use crate::app::{Command, Event, Key, Notice, State, workbench};
use crate::text::printable;
use crate::theme::Role;

const GAP: usize = 2;

struct Piece {
    spans: Vec<Span<'static>>,
    rank: u8,
    /// What a click runs. Status items have none.
    command: Option<Command>,
}

impl Piece {
    fn width(&self) -> usize {
        text::spans_width(&self.spans) + GAP
    }
}

pub(super) fn draw(state: &State, canvas: &mut Canvas) {
    let workspace = &state.workspace;
    let row = workspace.layout.footer();
    canvas.clear(row, Role::Panel);
    if let Some((text, cursor)) = state.features.editor.vim.prompt(workspace) {
        draw_notices(&workspace.notices, workspace.layout.notices(), canvas);
        return draw_prompt(&text, cursor, row, canvas);
    }
    let (status, keys) = fitting(pieces(state, canvas), row.width)
        .into_iter()
        .partition::<Vec<_>, _>(|piece| piece.command.is_none());
    status.iter().fold(1, |x, piece| {
        canvas
            .spans(x, row.y, &piece.spans)
            .saturating_add(GAP as u16)
    });
    let keys_width: usize = keys.iter().map(Piece::width).sum();
    let mut x = (usize::from(row.width) + 1).saturating_sub(keys_width) as u16;
    for Piece { spans, command, .. } in keys {
        let end = canvas.spans(x, row.y, &spans);
        if let Some(command) = command {
            canvas.on_click(Rect::new(x, row.y, end - x, 1), move || {
                Event::Command(command)
            });
        }
        x = end.saturating_add(GAP as u16);
    }
    draw_notices(&workspace.notices, workspace.layout.notices(), canvas);
    dialog::draw_preview(workspace, canvas);
}

/// Vim's `:` line. It scrolls so that the cursor, which is at a byte of it, stays in sight.
fn draw_prompt(line: &str, cursor: usize, row: Rect, canvas: &mut Canvas) {
    let before = printable(&line[..cursor]);
    let mut starts = before.char_indices().map(|(start, _)| &before[start..]);
    let shown = starts
        .find(|it| text::width(it) < usize::from(row.width))
        .unwrap_or_default();
    let spans = [shown, &printable(&line[cursor..])].map(|it| canvas.span(it, Role::Text));
    let x = canvas.spans(row.x, row.y, &spans[..1]);
    canvas.spans(x, row.y, &spans[1..]);
    canvas.cursor = Some(Position::new(x, row.y));
}

fn pieces(state: &State, canvas: &Canvas) -> Vec<Piece> {
    let status = state
        .features
        .status(&state.workspace)
        .into_iter()
        .map(|item| Piece {
            spans: vec![canvas.span(item.text, item.role)],
            rank: item.rank,
            command: None,
        });
    // A dialog takes every key, and shows its own.
    let here = Scope::In(state.workspace.layout.focused());
    let rows = table().iter().filter(|(_, spec)| {
        state.workspace.dialogs.is_empty() && [Scope::Global, here].contains(&spec.scope)
    });
    let mut keys: Vec<Piece> = rows
        .filter_map(|&(command, spec)| {
            let Listing::Footer(label, rank) = spec.listing else {
                return None;
            };
            if command == workbench::Command::InFull.into() && canvas.cut.is_empty() {
                return None;
            }
            let keys: Vec<_> = state
                .working_keys(command)?
                .into_iter()
                .map(Key::short)
                .collect();
            let key = canvas.span(keys.join(" "), Role::Key);
            Some(Piece {
                spans: vec![key, Span::raw(format!(" {label}"))],
                rank,
                command: Some(command),
            })
        })
        .collect();
    // The workbench's keys are always there, so they keep the right edge; the others lead, best first.
    keys.sort_by_key(|piece| match piece.command {
        Some(Command::Workbench(_)) => (1, piece.rank),
        _ => (0, u8::MAX - piece.rank),
    });
    status.chain(keys).collect()
}

fn fitting(mut pieces: Vec<Piece>, columns: u16) -> Vec<Piece> {
    while pieces.len() > 1 && pieces.iter().map(Piece::width).sum::<usize>() > usize::from(columns)
    {
        let least = (0..pieces.len())
            .rev()
            .min_by_key(|index| pieces[*index].rank);
        pieces.remove(least.unwrap_or(0));
    }
    pieces
}

fn draw_notices(notices: &[Notice], above: Rect, canvas: &mut Canvas) {
    let mut lines = Vec::new();
    for notice in notices {
        let (sign, role) = match notice.role {
            Role::Error => ("✗ ", Role::Error),
            Role::Warning => ("▲ ", Role::Warning),
            _ => ("› ", Role::Text),
        };
        let signs = std::iter::once(sign).chain(std::iter::repeat("  "));
        for (line, sign) in text::wrap(&notice.text, above.width.saturating_sub(4))
            .into_iter()
            .zip(signs)
        {
            lines.push([canvas.span(sign, notice.role), canvas.span(line, role)]);
        }
    }
    let rows = lines.len().min(usize::from(above.height)) as u16;
    let area = split_rows(above, above.height.saturating_sub(rows)).1;
    canvas.clear(area, Role::Panel);
    canvas.cursor = canvas.cursor.filter(|cursor| !area.contains(*cursor));
    for (row, line) in area.inner(Margin::new(1, 0)).rows().zip(&lines) {
        canvas.line(row, line);
    }
}
