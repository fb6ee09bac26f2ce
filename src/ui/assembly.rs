//! The Assembly pane.

use ratatui::layout::{Margin, Rect};
use ratatui::text::Span;

use super::{Canvas, Header, text};
use crate::app::Workspace;
use crate::app::assembly::{Assembly, Command, Event, HEADING_ROWS};
use crate::app::layout::split_rows;
use crate::compile::assembly::{Change, Module, NO_CODE, Row, usage_text};
use crate::emulator::findings::demangle;
use crate::text::TokenKind;
use crate::theme::Role;

pub fn header(assembly: &Assembly, workspace: &Workspace) -> Header {
    let detail = match (&assembly.building, &assembly.compiled) {
        (Some(subject), _) => Some((format!("compiling for {}", subject.isa), Role::Accent)),
        (None, Some(_)) if assembly.is_stale(workspace) => Some((
            format!("old: {} renews", workspace.keymap.hint(Command::Show)),
            Role::Warning,
        )),
        (None, Some(compiled)) => Some((
            format!("{} {}", assembly.language, compiled.subject.isa),
            Role::Strong,
        )),
        (None, None) => None,
    };
    let found = assembly.search.as_ref().map(|_| {
        let matches = || (0..assembly.rows.len()).filter(|it| assembly.matched(*it).is_some());
        match (
            matches().filter(|it| *it <= assembly.selected).count(),
            matches().count(),
        ) {
            (_, 0) => ("no match".to_owned(), Role::Warning),
            (nth, all) => (format!("{nth} of {all}"), Role::Accent),
        }
    });
    Header {
        badge: None,
        detail: found.into_iter().chain(detail).collect(),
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
    draw_heading(
        assembly,
        &compiled.module,
        heading.inner(Margin::new(1, 0)),
        canvas,
    );
    let rows = assembly.rows.iter().enumerate().skip(assembly.top);
    for (place, (index, (row, change))) in body.rows().zip(rows) {
        let marker = match index {
            _ if index == assembly.selected => "▸",
            _ if assembly.is_linked(index) => "▌",
            _ => " ",
        };
        let line = (row.place()).map(|at| assembly.line_now(at, workspace).unwrap_or(at.line) + 1);
        let number = format!("{:>4}", line.map(|it| it.to_string()).unwrap_or_default());
        let (sign, role) = match change {
            Change::Same => (" ", Role::Text),
            Change::Added => ("+", Role::Success),
            Change::Removed => ("-", Role::Error),
        };
        let mut spans = vec![
            canvas.span(marker, Role::Key),
            canvas.span(number, Role::LineNumber),
            canvas.span(sign, role),
        ];
        let margin = text::spans_width(&spans);
        spans.extend(code(row, canvas).into_iter().map(|span| match change {
            Change::Same => span,
            Change::Added | Change::Removed => span.style(canvas.style(role)),
        }));
        canvas.line(place, &spans);
        if assembly.is_linked(index) {
            canvas.restyle(place, canvas.style(Role::Panel));
        }
        if let Some(bytes) = assembly.matched(index) {
            let x = place.x.saturating_add((margin + bytes.start) as u16);
            let cells = Rect::new(x, place.y, bytes.len() as u16, 1);
            canvas.restyle(cells, canvas.style(Role::Match));
        }
        canvas.on_click(place, move || Event::RowClicked(index));
    }
}

/// The selected function's file and name, then what it takes, and what it took before.
fn draw_heading(assembly: &Assembly, module: &Module, area: Rect, canvas: &mut Canvas) {
    let rows = &assembly.rows[assembly.function()];
    let Some((Row::Function(symbol), _)) = rows.first() else {
        return;
    };
    let (first, second) = split_rows(area, 1);
    let mut name = vec![canvas.span(demangle(symbol), Role::Accent)];
    let selected = assembly.rows.get(assembly.selected).into_iter();
    let place = selected.chain(rows).find_map(|(row, _)| row.place());
    if let Some(file) = place
        .filter(|at| at.file > 0)
        .and_then(|at| module.files[at.file].file_name())
    {
        name.insert(0, canvas.span(format!("{}: ", file.display()), Role::Muted));
    }
    canvas.line(first, &name);
    let takes = usage_text(symbol, &module.kernels);
    let mut facts = Vec::new();
    if let Some(older) = assembly.previous.as_ref().filter(|_| assembly.is_comparing) {
        let count = |wanted| rows.iter().filter(|(_, it)| *it == wanted).count();
        facts.push(match [Change::Added, Change::Removed].map(count) {
            [0, 0] => canvas.span("no change  ", Role::Strong),
            [added, removed] => canvas.span(format!("+{added} -{removed}  "), Role::Strong),
        });
        let took = usage_text(symbol, &older.kernels).filter(|it| Some(it) != takes.as_ref());
        facts.extend(took.map(|it| canvas.span(format!("  was {it}"), Role::Warning)));
    }
    let takes = takes.unwrap_or_else(|| "a device function".to_owned());
    facts.insert(facts.len().min(1), canvas.span(takes, Role::Muted));
    canvas.line(second, &facts);
}

fn hint(assembly: &Assembly, workspace: &Workspace) -> String {
    match (&assembly.building, &assembly.trouble, &assembly.compiled) {
        (Some(_), ..) => "Compiling…".to_owned(),
        (None, Some(trouble), _) => trouble.clone(),
        (None, None, Some(_)) => format!(
            "{NO_CODE} {} here compiles a template kernel.",
            workspace.keymap.hint(Command::Instance)
        ),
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
