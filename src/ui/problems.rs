//! The Problems pane: the list with its selected row opened out, the raw log, or an installation.

use std::path::Path;

use ratatui::layout::{Margin, Rect};
use ratatui::text::Span;

use super::{Canvas, Header, text};
use crate::app::layout::{split_columns, split_rows};
use crate::app::problems::{Command, Event, Installing, Problems, Row, Verdict, View};
use crate::app::severity::appearance;
use crate::app::{Location, Pane, Workspace, files, workbench};
use crate::compile::setup::Progress;
use crate::compile::{Coverage, Severity};
use crate::text::Position;
use crate::theme::Role;
use crate::words::counted;

/// How far a row's further lines are indented.
const INDENT: u16 = 2;
const BAR_COLUMNS: u16 = 40;

pub fn header(problems: &Problems, _workspace: &Workspace) -> Header {
    let rows = problems.list.rows();
    let badge = rows.first().map(|worst| {
        (
            rows.len().to_string(),
            appearance(worst.diagnostic.severity).1,
        )
    });
    let verdict = problems
        .report
        .as_ref()
        .and_then(|report| match report.verdict {
            _ if problems.view != View::List => Some(("raw log".to_owned(), Role::Muted)),
            Verdict::Checked(Coverage::Whole) => Some(("✓ checked".to_owned(), Role::Success)),
            Verdict::Checked(_) => Some(("▲ partly checked".to_owned(), Role::Warning)),
            Verdict::Built(took) => Some((
                format!("✓ built in {:.1} s", took.as_secs_f32()),
                Role::Success,
            )),
            Verdict::UpToDate => Some(("✓ up to date".to_owned(), Role::Success)),
            Verdict::Failed => {
                let errors = problems.list.count(Severity::Error);
                Some((format!("✗ {}", counted(errors, "error")), Role::Error))
            }
            Verdict::Missing(_) | Verdict::Refused(_) => None,
        });
    let activity = problems.activity().map(|text| (text, Role::Accent));
    Header {
        badge,
        detail: activity.or(verdict).into_iter().collect(),
    }
}

pub fn draw(problems: &Problems, workspace: &Workspace, area: Rect, canvas: &mut Canvas) {
    let area = area.inner(Margin::new(1, 0));
    match (&problems.installing, problems.view) {
        (Some(installing), _) => draw_installing(installing, area, canvas),
        (_, View::Log(top)) => draw_log(problems, top, area, canvas),
        _ if problems.list.rows().is_empty() => draw_empty(problems, workspace, area, canvas),
        _ => draw_list(problems, workspace, area, canvas),
    }
}

fn draw_empty(problems: &Problems, workspace: &Workspace, area: Rect, canvas: &mut Canvas) {
    let [build, log] = [Command::Build, Command::Log].map(|command| workspace.keymap.hint(command));
    let (role, words) = match problems.report.as_ref().map(|report| &report.verdict) {
        Some(Verdict::Missing(component)) => (
            Role::Warning,
            format!(
                "▲ {} is not installed. {build} offers to install it.",
                component.title()
            ),
        ),
        Some(Verdict::Refused(why)) => (Role::Error, format!("✗ {why}\n{build} tries again.")),
        Some(Verdict::Checked(Coverage::HeaderAlone)) => (
            Role::Muted,
            "No source includes this header, so it was compiled alone. Its templates are checked \
             only once a source uses them."
                .to_owned(),
        ),
        Some(Verdict::Checked(Coverage::SomeIncluders { checked, all })) => (
            Role::Muted,
            format!(
                "No problems in the nearest {checked} of the {all} sources that include this file."
            ),
        ),
        Some(Verdict::Checked(Coverage::Whole)) => (
            Role::Muted,
            format!("No problems. {build} builds the whole program."),
        ),
        Some(_) => (
            Role::Muted,
            format!("No problems. {log} shows the build's log."),
        ),
        None if !workspace.layout.has_editor() => (
            Role::Muted,
            format!(
                "Save a file in your editor, and its errors are listed here. {build} builds. {} brings back the editor.",
                workspace.keymap.hint(workbench::Command::ShowEditor)
            ),
        ),
        None if workspace.buffers.active().is_none() => (
            Role::Muted,
            format!(
                "{} opens a file, and its errors are listed here.",
                workspace.keymap.hint(files::Command::Open)
            ),
        ),
        None => (
            Role::Muted,
            format!("{build} builds the file on screen, and lists its errors here."),
        ),
    };
    canvas.paragraph(area, &words, canvas.style(role));
}

fn draw_installing(installing: &Installing, area: Rect, canvas: &mut Canvas) {
    let title = format!(
        "Installing {}. You can keep editing.",
        installing.component.title()
    );
    let rest = canvas.paragraph(area, &title, canvas.style(Role::Text));
    if installing.progress == Some(Progress::Waiting) {
        canvas.paragraph(
            rest,
            "Waiting for another warpdeck that is installing.",
            canvas.style(Role::Muted),
        );
        return;
    }
    let columns = usize::from(rest.width.saturating_sub(5).min(BAR_COLUMNS));
    let done = (columns * installing.percent() as usize / 100).min(columns);
    let bar = [
        canvas.span("█".repeat(done), Role::Accent),
        canvas.span("░".repeat(columns - done), Role::Border),
        canvas.span(format!(" {}%", installing.percent()), Role::Text),
    ];
    canvas.line(split_rows(rest, 1).0, &bar);
}

fn draw_log(problems: &Problems, top: usize, mut area: Rect, canvas: &mut Canvas) {
    let Some(report) = &problems.report else {
        return;
    };
    let command = format!("$ {}", problems.command_line().unwrap_or_default());
    let silence = report
        .log
        .is_empty()
        .then_some(("The compiler printed nothing.", Role::Muted));
    let output = report.log.iter().map(|line| (line.as_str(), Role::Text));
    for (line, role) in [(command.as_str(), Role::Accent)]
        .into_iter()
        .chain(output)
        .chain(silence)
        .skip(top)
    {
        if area.is_empty() {
            break;
        }
        area = canvas.paragraph(area, within(line, area), canvas.style(role));
    }
}

/// No more of `text` than could show, since one line of a log may hold megabytes.
fn within(text: &str, area: Rect) -> &str {
    let end = text.char_indices().nth(area.area() as usize);
    end.map_or(text, |(end, _)| &text[..end])
}

/// One line of the opened row, and the place that a click on it goes to.
struct Detail {
    span: Span<'static>,
    location: Option<Location>,
}

fn draw_list(problems: &Problems, workspace: &Workspace, area: Rect, canvas: &mut Canvas) {
    let (rows, selected) = (problems.list.rows(), problems.list.selected());
    let mut opened = Some(open_out(&rows[selected], workspace, area, canvas));
    let details = opened.as_ref().map_or(0, |(_, details)| details.len());
    let first = text::first_visible(selected + details, area.height).min(selected);
    let mut lines = area.rows();
    for (index, row) in rows.iter().enumerate().skip(first) {
        let Some(line) = lines.next() else { break };
        let (message, details) = opened.take_if(|_| index == selected).unwrap_or_else(|| {
            (
                within(&row.diagnostic.message, line.outer(Margin::new(1, 0))).to_owned(),
                Vec::new(),
            )
        });
        let mut spans = lead(row, workspace, canvas);
        spans.push(canvas.span(
            message,
            if index == selected {
                Role::Strong
            } else {
                Role::Text
            },
        ));
        canvas.line(line, &spans);
        canvas.on_click(line, move || Event::RowClicked(index));
        if index == selected {
            highlight(line, workspace, canvas);
        }
        for (Detail { span, location }, line) in details.into_iter().zip(&mut lines) {
            canvas.line(split_columns(line, INDENT).1, &[span]);
            if let Some(location) = location {
                canvas.on_click(line, move || Event::NoteClicked(location.clone()));
            }
        }
    }
}

fn highlight(line: Rect, workspace: &Workspace, canvas: &mut Canvas) {
    let focused = workspace.layout.focused() == Pane::Problems;
    canvas.restyle(
        line,
        canvas.style(if focused {
            Role::Selection
        } else {
            Role::CurrentLine
        }),
    );
}

/// What stands before a row's message: its sign, its place and its severity.
fn lead(row: &Row, workspace: &Workspace, canvas: &Canvas) -> Vec<Span<'static>> {
    let (sign, role) = appearance(row.diagnostic.severity);
    let position = row.position(workspace);
    let numbers = position.map(|Position { line, column }| match row.diagnostic.column {
        Some(_) => format!(":{}:{}", line + 1, column + 1),
        None => format!(":{}", line + 1),
    });
    let place = row.diagnostic.file.as_deref().map(|file| {
        format!(
            "{}{}  ",
            file_label(file, workspace),
            numbers.unwrap_or_default()
        )
    });
    vec![
        canvas.span(format!("{sign} "), role),
        canvas.span(place.unwrap_or_default(), Role::Accent),
        canvas.span(format!("{}  ", row.diagnostic.severity), role),
    ]
}

/// A file outside the project, such as a toolkit's header, goes by its name alone.
fn file_label(file: &Path, workspace: &Workspace) -> String {
    let short = workspace.shorten(file);
    let name = short.file_name().filter(|_| short.is_absolute());
    name.unwrap_or(short.as_os_str()).display().to_string()
}

/// The part of the message that fits on the row, then the rest, the explanation and the notes.
fn open_out(
    row: &Row,
    workspace: &Workspace,
    area: Rect,
    canvas: &Canvas,
) -> (String, Vec<Detail>) {
    let diagnostic = &row.diagnostic;
    let used = text::spans_width(&lead(row, workspace, canvas))
        .try_into()
        .unwrap_or(u16::MAX);
    let message = within(&diagnostic.message, area);
    let first = text::wrap(message, area.width.saturating_sub(used))[0];
    let rest = message[first.len()..].trim_start();

    let mut paragraphs = vec![(rest.to_owned(), Role::Strong, None)];
    paragraphs.extend(
        diagnostic
            .explanation
            .clone()
            .map(|words| (words, Role::Info, None)),
    );
    paragraphs.extend(diagnostic.fix.as_ref().map(|fix| {
        let key = workspace.keymap.hint(Command::Fix);
        (format!("{key} {}.", fix.promise()), Role::Accent, None)
    }));
    paragraphs.extend(
        diagnostic
            .notes
            .iter()
            .take(area.height.into())
            .map(|note| {
                let (Some(path), Some(line)) = (note.file.clone(), note.line) else {
                    return (note.message.clone(), Role::Muted, None);
                };
                let words = format!("{}:{line}  {}", file_label(&path, workspace), note.message);
                let position = Some(Position::new(line.saturating_sub(1) as usize, 0));
                (words, Role::Muted, Some(Location { path, position }))
            }),
    );
    let mut details = Vec::new();
    for (words, role, location) in paragraphs
        .into_iter()
        .filter(|(words, ..)| !words.is_empty())
    {
        for line in text::wrap(within(&words, area), area.width.saturating_sub(INDENT)) {
            details.push(Detail {
                span: canvas.span(line, role),
                location: location.clone(),
            });
        }
    }
    (first.to_owned(), details)
}
