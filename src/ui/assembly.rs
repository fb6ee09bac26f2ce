//! The Assembly pane.

use ratatui::layout::{Margin, Rect};
use ratatui::text::Span;

use super::{Canvas, Header};
use crate::app::Workspace;
use crate::app::assembly::{Assembly, Command, Event, HEADING_ROWS};
use crate::app::layout::split_rows;
use crate::compile::assembly::{NO_CODE, Row, usage_text};
use crate::emulator::findings::demangle;
use crate::text::TokenKind;
use crate::theme::Role;

pub fn header(assembly: &Assembly, workspace: &Workspace) -> Header {
    let detail = match (&assembly.building, &assembly.compiled) {
        (Some(subject), _) => Some((format!("compiling for sm_{}", subject.sm), Role::Accent)),
        (None, Some(_)) if assembly.is_stale(workspace) => Some((
            format!("old: {} renews", workspace.keymap.hint(Command::Show)),
            Role::Warning,
        )),
        (None, Some(compiled)) => Some((
            format!("{} sm_{}", assembly.language, compiled.subject.sm),
            Role::Strong,
        )),
        (None, None) => None,
    };
    Header {
        badge: None,
        detail: detail.into_iter().collect(),
    }
}

pub fn draw(assembly: &Assembly, workspace: &Workspace, area: Rect, canvas: &mut Canvas) {
    let Some(compiled) = assembly
        .compiled
        .as_ref()
        .filter(|_| !assembly.rows.is_empty())
    else {
        return canvas.hint(area, &hint(assembly, workspace));
    };
    let (heading, body) = split_rows(area, HEADING_ROWS);
    let function = assembly
        .rows
        .iter()
        .take(assembly.selected + 1)
        .rev()
        .find_map(|row| match row {
            Row::Function(symbol) => Some(symbol),
            _ => None,
        });
    if let Some(symbol) = function {
        let (name, usage) = split_rows(heading.inner(Margin::new(1, 0)), 1);
        canvas.line(name, &[canvas.span(demangle(symbol), Role::Accent)]);
        let takes =
            usage_text(symbol, &compiled.kernels).unwrap_or_else(|| "a device function".to_owned());
        canvas.line(usage, &[canvas.span(takes, Role::Muted)]);
    }
    for (place, (index, row)) in body
        .rows()
        .zip(assembly.rows.iter().enumerate().skip(assembly.top))
    {
        let marker = match index {
            _ if index == assembly.selected => "▸",
            _ if assembly.is_linked(index) => "▌",
            _ => " ",
        };
        let line = row
            .line()
            .map(|line| assembly.line_now(line, workspace).unwrap_or(line) + 1);
        let number = format!(
            "{:>4} ",
            line.map(|line| line.to_string()).unwrap_or_default()
        );
        let mut spans = vec![
            canvas.span(marker, Role::Key),
            canvas.span(number, Role::LineNumber),
        ];
        spans.extend(code(row, canvas));
        canvas.line(place, &spans);
        if assembly.is_linked(index) {
            canvas.restyle(place, canvas.style(Role::Panel));
        }
        canvas.on_click(place, move || Event::RowClicked(index));
    }
}

fn hint(assembly: &Assembly, workspace: &Workspace) -> String {
    match (&assembly.building, &assembly.trouble, &assembly.compiled) {
        (Some(_), ..) => "Compiling…".to_owned(),
        (None, Some(trouble), _) => trouble.clone(),
        (None, None, Some(_)) => NO_CODE.to_owned(),
        (None, None, None) => format!(
            "{} compiles this file, and shows its PTX and SASS. It needs no GPU.",
            workspace.keymap.hint(Command::Show)
        ),
    }
}

fn code<'a>(row: &'a Row, canvas: &Canvas) -> Vec<Span<'a>> {
    match row {
        Row::Function(symbol) => {
            vec![canvas.span(format!("── {}", demangle(symbol)), Role::Accent)]
        }
        Row::Label(label) => vec![canvas.span(label, Role::Muted)],
        Row::Instruction(text, _) => {
            let guard = if text.starts_with('@') {
                text.find(' ').map_or(0, |space| space + 1)
            } else {
                0
            };
            let end = text[guard..]
                .find(' ')
                .map_or(text.len(), |space| guard + space);
            let token = |kind| canvas.theme.token(kind);
            vec![
                Span::styled(&text[..guard], token(TokenKind::Builtin)),
                Span::styled(&text[guard..end], token(TokenKind::Keyword)),
                Span::raw(&text[end..]),
            ]
        }
    }
}
