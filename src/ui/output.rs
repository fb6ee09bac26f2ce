//! The Output pane.

use ratatui::layout::{Position, Rect};
use ratatui::style::{Color, Modifier, Style};
use unicode_segmentation::UnicodeSegmentation;

use super::{Canvas, Header, text};
use crate::app::layout::split_rows;
use crate::app::output::{Command, Output, Phase};
use crate::app::scrollback::{Row, Scrollback, text_area};
use crate::app::{Pane, Workspace, workbench};
use crate::host::transcript::{Colour, Pen};
use crate::theme::Role;

pub fn draw(output: &Output, workspace: &Workspace, area: Rect, canvas: &mut Canvas) {
    let Output {
        run, scrollback, ..
    } = output;
    let is_live = run.is_running() && scrollback.is_following();
    let call = (output.how_to_answer(workspace))
        .filter(|_| is_live && workspace.layout.focused() != Pane::Output)
        .map(|how| format!("‹ The program waits for input: {how}"));
    let is_beside = call
        .as_ref()
        .is_none_or(|it| fits_beside(it, scrollback, area));
    let lines = split_rows(area, area.height.saturating_sub((!is_beside).into())).0;
    let end = draw_scrollback(scrollback, lines, canvas);
    match (call, end) {
        (Some(call), Some(end)) if is_beside => {
            canvas.text(end.x + 1, end.y, &call, canvas.style(Role::Warning));
        }
        (Some(call), _) => {
            let y = end.map_or(area.y, |end| end.y + 1);
            canvas.text(text_area(area).x, y, &call, canvas.style(Role::Warning));
        }
        (None, None) => canvas.hint(area, &hint(output, workspace)),
        (None, Some(end)) if is_live && area.contains(end) => canvas.cursor = Some(end),
        (None, Some(_)) => {}
    }
}

/// Whether the last row is the program's, with room for this after it.
fn fits_beside(words: &str, scrollback: &Scrollback, area: Rect) -> bool {
    scrollback.rows(area).pop().is_some_and(|row| {
        let (line, ours) = scrollback.line(row.number);
        let used = text::width(&line.text[row.bytes]) + text::width(words);
        ours.is_none() && used < usize::from(text_area(area).width)
    })
}

/// Returns the position after the last row, if there is one.
pub(super) fn draw_scrollback(
    scrollback: &Scrollback,
    area: Rect,
    canvas: &mut Canvas,
) -> Option<Position> {
    let rows = text_area(area).rows().zip(scrollback.rows(area));
    rows.fold(None, |_, (place, row)| {
        Some(draw_row(scrollback, &row, place, canvas))
    })
}

fn hint(output: &Output, workspace: &Workspace) -> String {
    let key = |command| workspace.keymap.hint(command);
    if let Some(state) = output.queue_state(workspace) {
        return format!("Waiting: {state}.\n{} cancels.", key(Command::Stop));
    }
    match output.run.phase {
        Phase::Idle | Phase::Over(..) => format!(
            "{} builds and runs the program. {} sets its arguments.\n{} checks it for races and memory faults.",
            key(Command::Run),
            key(Command::Arguments),
            key(Command::Check),
        ),
        Phase::Preparing => {
            format!("Building… {} stops.", key(Command::Stop))
        }
        _ => format!(
            "The program has printed nothing yet. {} stops it.",
            key(Command::Stop)
        ),
    }
}

/// Returns the position after the text.
fn draw_row(scrollback: &Scrollback, row: &Row, place: Rect, canvas: &mut Canvas) -> Position {
    let (line, role) = scrollback.line(row.number);
    let found: Vec<_> = scrollback
        .search
        .iter()
        .flat_map(|search| search.find_iter(line.text))
        .collect();
    let selected = scrollback
        .selection()
        .is_some_and(|lines| lines.contains(&row.number));
    if selected {
        canvas.restyle(place, canvas.style(Role::Selection));
    }
    let mut x = place.x;
    for (offset, grapheme) in line.text[row.bytes.clone()].grapheme_indices(true) {
        let byte = row.bytes.start + offset;
        let style = match role {
            _ if found.iter().any(|hit| hit.range().contains(&byte)) => canvas.style(Role::Match),
            Some(role) => canvas.style(role),
            None => style_of(line.pen_at(byte)),
        };
        x = canvas.text(x, place.y, grapheme, style);
    }
    Position::new(x, place.y)
}

fn style_of(pen: Pen) -> Style {
    let colour = |colour| match colour {
        Colour::Palette(index) => Color::Indexed(index),
        Colour::Rgb([r, g, b]) => Color::Rgb(r, g, b),
    };
    let mut style = Style {
        fg: pen.foreground.map(colour),
        bg: pen.background.map(colour),
        ..Style::new()
    };
    style.add_modifier.set(Modifier::BOLD, pen.bold);
    style.add_modifier.set(Modifier::UNDERLINED, pen.underlined);
    style.add_modifier.set(Modifier::REVERSED, pen.reversed);
    style
}

pub fn header(output: &Output, workspace: &Workspace) -> Header {
    let Output {
        run,
        scrollback,
        arguments,
        ..
    } = output;
    let muted = |text: String| (text, Role::Muted);
    let place = muted(format!("on {}", run.place_name));
    let queued = output.queue_state(workspace);
    let (badge, mut detail) = match &run.phase {
        _ if queued.is_some() => (
            Some(("…", Role::Warning)),
            vec![("queued".to_owned(), Role::Warning)],
        ),
        Phase::Idle => (None, Vec::new()),
        Phase::Preparing if run.preparation.waits_for_room() => (
            Some(("…", Role::Warning)),
            vec![muted("waiting for a GPU".to_owned())],
        ),
        Phase::Preparing | Phase::Starting => {
            (Some(("…", Role::Muted)), vec![muted("building".to_owned())])
        }
        Phase::Stopping => (
            Some(("…", Role::Warning)),
            vec![muted("stopping".to_owned())],
        ),
        Phase::Running(since) => {
            let seconds = workspace.now.saturating_sub(*since).as_secs();
            let mut detail = vec![(format!("running {seconds} s"), Role::Accent), place];
            if workspace.layout.focused() != Pane::Output {
                detail.push(muted(format!(
                    "· {} to type",
                    workspace.keymap.hint(workbench::Command::ShowOutput)
                )));
            }
            (Some(("▶", Role::Accent)), detail)
        }
        Phase::Over(role, verdict) => (
            verdict.split(' ').next().map(|sign| (sign, *role)),
            vec![(verdict.clone(), *role), place],
        ),
    };
    match scrollback.transcript.numbers().start {
        _ if scrollback.is_following() => {}
        0 => detail = vec![("scrolled back".to_owned(), Role::Warning)],
        dropped => {
            detail = vec![(
                format!("scrolled back; first {dropped} lines dropped"),
                Role::Warning,
            )]
        }
    }
    if !arguments.is_empty() {
        detail.push(muted(format!("· args: {arguments}")));
    }
    Header {
        badge: badge.map(|(sign, role)| (sign.to_owned(), role)),
        detail,
    }
}
