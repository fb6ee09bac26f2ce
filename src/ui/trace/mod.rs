//! The Trace pane: pictures of what a launch's threads did.

mod arrays;
mod banks;
mod call;
mod change;
mod coalescing;
mod data;
mod launches;
mod layout;
mod legend;
mod lines;
mod map;
mod request;
mod sheet;
mod threads;
mod time;
pub(super) mod words;

use legend::Drawn;
use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Rect, Size};
use sheet::Picture;
use strum::IntoEnumIterator;

use super::text::{self, counted};
use super::{Canvas, Header};
use crate::app::commands::Keymap;
use crate::app::layout::{split_columns, split_rows};
use crate::app::trace::{COLUMNS_FOR_TWO, Command, Outcome, Phase, Scene, Trace, View};
use crate::app::{Notice, Workspace, output};
use crate::host::Exit;
use crate::theme::{Role, Theme};

/// What a scene is drawn for.
#[derive(Clone, Copy)]
struct Audience<'a> {
    large_cells: bool,
    /// Absent where no key can be pressed.
    keymap: Option<&'a Keymap>,
    /// Whether notes say what keys do. In a demo, those who read them cannot press any.
    wants_advice: bool,
}

pub fn draw(trace: &Trace, workspace: &Workspace, area: Rect, canvas: &mut Canvas) {
    let is_waiting = trace.aim.is_some() && !trace.is_current(workspace);
    let Some(scene) = trace.scene.as_ref().filter(|_| !is_waiting) else {
        let rest = draw_caption(trace, area.inner(Margin::new(1, 0)), canvas);
        canvas.paragraph(
            rest,
            &why_no_picture(trace, workspace),
            canvas.style(Role::Muted),
        );
        return;
    };
    let (tabs, body) = split_rows(area.inner(Margin::new(1, 0)), 1);
    draw_tabs(scene.view, &workspace.keymap, tabs, canvas);
    let body = draw_caption(trace, body, canvas);
    let audience = Audience {
        large_cells: workspace.presenting,
        keymap: Some(&workspace.keymap),
        wants_advice: !workspace.in_demo,
    };
    let body = change::draw(trace, scene, workspace, body, canvas);
    let body = split_rows(body, (body.height > 26).into()).1;
    let body = match scene.view {
        View::Launches => launches::draw_list(trace, scene, workspace, body, canvas),
        _ => body,
    };
    draw_scene(scene, audience, body, canvas);
}

/// Gives the rows left.
fn draw_caption(trace: &Trace, area: Rect, canvas: &mut Canvas) -> Rect {
    match trace.run.caption() {
        Some(Notice { role, text }) => canvas.paragraph(area, text, canvas.style(*role)),
        None => area,
    }
}

/// A view by itself, under its launch's name and with no spare rows.
pub fn export(scene: &Scene, size: Size, theme: &Theme) -> Buffer {
    let mut canvas = Canvas::new(size, theme);
    let audience = Audience {
        large_cells: false,
        keymap: None,
        wants_advice: false,
    };
    draw_scene(
        scene,
        audience,
        Rect::new(0, 0, size.width, size.height),
        &mut canvas,
    );
    let mut cells = canvas.finish().cells;
    let last = cells.content.iter().rposition(|cell| cell.symbol() != " ");
    let rows = last.map_or(0, |last| cells.pos_of(last).1 + 1);
    cells.resize(Rect::new(0, 0, size.width, rows));
    cells
}

fn draw_scene(scene: &Scene, audience: Audience, area: Rect, canvas: &mut Canvas) {
    let drawn = [Drawn::default(), Drawn::default()];
    let Some(compared) = &scene.compared else {
        let picture = Picture::new(scene, &scene.subject, audience, &drawn[0]);
        let area = match audience.keymap {
            None => picture.draw_name(area, canvas),
            Some(_) => area,
        };
        return picture.draw(area, canvas);
    };
    let mut both = [&scene.subject, compared];
    both.sort_by_key(|it| (!it.is_before, it.launch().number));
    if scene.view == View::Launches {
        return launches::draw_comparison(both, area, canvas);
    }
    for ((subject, drawn), half) in both.into_iter().zip(&drawn).zip(halves(area, canvas)) {
        let picture = Picture::new(scene, subject, audience, drawn);
        picture.draw(picture.draw_name(half, canvas), canvas);
    }
}

fn halves(area: Rect, canvas: &mut Canvas) -> [Rect; 2] {
    if area.width + 2 < COLUMNS_FOR_TWO {
        return split_rows(area, area.height / 2).into();
    }
    let (left, right) = split_columns(area, (area.width - 2) / 2);
    for y in area.top()..area.bottom() {
        canvas.text(right.x, y, "│", canvas.style(Role::Border));
    }
    [left, split_columns(right, 2).1]
}

/// From the most to the least roomy.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::EnumIter)]
enum Tabs {
    Numbered,
    Spaced,
    Close,
    Shortened,
}

fn draw_tabs(shown: View, keymap: &Keymap, row: Rect, canvas: &mut Canvas) {
    let label = |view: View, tabs: Tabs| {
        let name = match (keymap.keys(view.command().into()).next(), tabs, view) {
            (Some(key), Tabs::Numbered, _) => format!("{key} {view}"),
            (_, Tabs::Shortened, View::Launches) => "List".to_owned(),
            (_, Tabs::Shortened, View::Coalescing) => "Coal.".to_owned(),
            _ => view.to_string(),
        };
        match view == shown {
            true => format!("[{name}]"),
            false if tabs <= Tabs::Spaced => format!(" {name} "),
            false => name,
        }
    };
    let gap = |tabs| u16::from(tabs > Tabs::Spaced);
    let fits = |tabs: &Tabs| {
        let widths = View::iter().map(|it| text::width(&label(it, *tabs)) as u16 + gap(*tabs));
        widths.sum::<u16>() <= row.width + gap(*tabs)
    };
    let tabs = Tabs::iter().find(fits).unwrap_or(Tabs::Shortened);
    View::iter().fold(row.x, |x, view| {
        let role = if view == shown {
            Role::Accent
        } else {
            Role::Muted
        };
        let end = canvas.text(x, row.y, &label(view, tabs), canvas.style(role));
        canvas.on_click(Rect::new(x, row.y, end - x, 1), move || view.command());
        end + gap(tabs)
    });
}

pub fn header(trace: &Trace, workspace: &Workspace) -> Header {
    let badge = match &trace.run.phase {
        Phase::Opening(_) | Phase::Building => Some(("building…", Role::Accent)),
        Phase::Running => Some(("running…", Role::Accent)),
        _ if trace.scene.is_none() => None,
        Phase::Failed(_) => Some(("✗ old", Role::Error)),
        _ if !trace.is_current(workspace) => Some(("▲ old", Role::Warning)),
        _ => trace.live.is_on.then_some(("live", Role::Success)),
    };
    let name = trace.scene.iter().flat_map(|scene| {
        let launch = scene.subject.launch();
        let number =
            (trace.launches.len() > 1).then(|| (format!("#{}", launch.number + 1), Role::Muted));
        number
            .into_iter()
            .chain([(words::launch(launch), Role::Strong)])
    });
    Header {
        badge: badge.map(|(text, role)| (text.to_owned(), role)),
        detail: name.collect(),
    }
}

/// Why there is no picture, and what to press.
fn why_no_picture(trace: &Trace, workspace: &Workspace) -> String {
    let key = |command: Command| workspace.keymap.hint(command);
    let (start, stop) = (key(Command::Trace), key(Command::Stop));
    match (
        &trace.run.phase,
        trace.aim.as_ref().and_then(|it| it.thread),
    ) {
        (Phase::Opening(_) | Phase::Building, _) => {
            format!("Building for the CPU. {stop} stops it.")
        }
        (Phase::Running, _) => format!(
            "Running on the CPU: {} so far. {stop} stops it, and keeps what it did.",
            counted(trace.launches.len() as u128, "kernel")
        ),
        (Phase::Failed(why), _) => format!("There is no trace: {why}. {start} tries again."),
        (_, Some(id)) => format!(
            "Press {start} to run the program on the CPU, and see what thread {} of block {} did.",
            id.thread, id.block
        ),
        (Phase::Over(outcome), None) => no_launch(outcome, trace, workspace),
        (Phase::Idle, None) => format!(
            "Press {start} to run the program on the CPU, and see what each thread did. It needs no GPU."
        ),
    }
}

/// Why a program that ran has no launch to show.
fn no_launch(outcome: &Outcome, trace: &Trace, workspace: &Workspace) -> String {
    let again = workspace.keymap.hint(Command::Trace);
    let input = trace.run.input_remark(workspace).map(|it| it.text);
    let report = &outcome.report;
    let ending = match outcome.exit {
        Exit::SUCCESS => String::new(),
        exit => format!(", and ended with {exit}"),
    };
    let why = match report.findings.iter().chain(&report.noticed).next() {
        Some(finding) => format!("No kernel ran.\n✗ {}", finding.text_with_line()),
        None if input.is_some() => format!("The program launched no kernel{ending}."),
        None => format!(
            "The program launched no kernel{ending}. {} sets its arguments, and {again} traces it again.",
            workspace.keymap.hint(output::Command::Arguments),
        ),
    };
    let lines = input
        .into_iter()
        .chain([why, String::new(), outcome.printed.clone()]);
    lines.collect::<Vec<_>>().join("\n")
}
