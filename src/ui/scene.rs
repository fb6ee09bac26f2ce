//! What viewers get of the instructor's state: only what is on screen.

use ratatui::layout::{Position, Rect, Size};

use super::Canvas;
use crate::app::scene::{Drawing, LARGEST_CODE, Part, Picture, Problem, Stage};
use crate::app::{Buffer, Dock, Pane, State};
use crate::theme::{Look, Theme};

/// What a viewer's side pane, lower pane and zoomed pane hold at 80×24, 100×30, 120×40 and 160×50.
const PICTURE_SIZES: [(u16, u16); 7] = [
    (80, 9),
    (80, 12),
    (80, 20),
    (39, 26),
    (47, 36),
    (63, 46),
    (120, 36),
];
const MOST_PROBLEMS: usize = 100;
const MOST_OUTPUT_LINES: usize = 200;

/// A part that is not on screen is left out, so viewers keep the last that they saw of it.
pub fn compose(state: &State) -> Vec<Part> {
    let State {
        workspace,
        features,
        ..
    } = state;
    let layout = &workspace.layout;
    let buffer = workspace
        .buffers
        .active()
        .filter(|_| layout.area(Pane::Editor).is_some());
    let picture = layout
        .slots()
        .into_iter()
        .map(|slot| slot.pane)
        .find(|pane| pane.home() == Dock::Side);
    let output = layout.area(Pane::Output).map(|area| {
        let in_view = features.output.scrollback.rows(area);
        let end = in_view.last().map_or(0, |row| row.number + 1);
        // What scrolled by before sharing began was never shown to the class.
        let start = match features.share.saw_run_start {
            true => end.saturating_sub(MOST_OUTPUT_LINES),
            false => in_view.first().map_or(0, |row| row.number),
        };
        Part::Output(features.output.scrollback.excerpt(start..end))
    });
    let parts = [
        buffer.map(code),
        Some(Part::Stage(stage(state, picture))),
        (buffer.is_some() || layout.area(Pane::Problems).is_some())
            .then(|| Part::Problems(problems(state))),
        output,
        picture.map(|pane| Part::Picture(draw_picture(pane, state))),
    ];
    parts.into_iter().flatten().collect()
}

fn code(buffer: &Buffer) -> Part {
    let text = match buffer.document.text() {
        text if text.len_bytes() <= LARGEST_CODE => text.to_string(),
        _ => format!(
            "// This file is over {} kB, which is too large to share.\n",
            LARGEST_CODE >> 10
        ),
    };
    Part::Code {
        name: buffer.name(),
        text,
    }
}

fn stage(
    State {
        workspace,
        features,
        ..
    }: &State,
    picture: Option<Pane>,
) -> Stage {
    let document = workspace.buffers.active().map(|buffer| &buffer.document);
    Stage {
        anchor: document
            .map(|document| document.position(document.selection().anchor))
            .unwrap_or_default(),
        cursor: document
            .map(|document| document.cursor())
            .unwrap_or_default(),
        spotlight: features
            .present
            .spotlight(workspace)
            .map(std::ops::RangeInclusive::into_inner),
        caption: features.present.caption().unwrap_or_default(),
        pane: workspace.layout.companion().map(|pane| {
            if Some(pane) == picture {
                Pane::Grid
            } else {
                pane
            }
        }),
    }
}

fn problems(
    State {
        workspace,
        features,
        ..
    }: &State,
) -> Vec<Problem> {
    let active = workspace.buffers.active().map(|buffer| buffer.id);
    let listed = workspace.layout.area(Pane::Problems).is_some();
    let rows = features.problems.list.rows().iter().filter_map(|row| {
        let line = row.position(workspace).map(|position| position.line);
        let in_code = row
            .buffer(workspace)
            .is_some_and(|buffer| Some(buffer.id) == active);
        let name = row
            .diagnostic
            .file
            .as_ref()
            .and_then(|file| file.file_name())
            .unwrap_or_default();
        (listed || in_code).then(|| Problem {
            severity: row.diagnostic.severity,
            place: format!(
                "{}{}",
                name.display(),
                line.map(|line| format!(":{}", line + 1))
                    .unwrap_or_default()
            ),
            line: line.filter(|_| in_code),
            message: row.diagnostic.message.clone(),
        })
    });
    rows.take(MOST_PROBLEMS).collect()
}

fn draw_picture(pane: Pane, state: &State) -> Picture {
    let theme = Theme::portable();
    let drawing = |(width, height)| {
        let mut canvas = Canvas::new(Size::new(width, height), &theme);
        super::draw_pane(pane, state, Rect::new(0, 0, width, height), &mut canvas);
        let cells = canvas.finish().cells;
        let row = |y| {
            let mut runs: Vec<(String, Look)> = Vec::new();
            let mut x = 0;
            while let Some(cell) = cells.cell(Position::new(x, y)) {
                match runs.last_mut() {
                    Some((text, look)) if *look == Look::of(cell) => text.push_str(cell.symbol()),
                    _ => runs.push((cell.symbol().to_owned(), Look::of(cell))),
                }
                x += if cell.symbol().len() == 1 {
                    1
                } else {
                    super::text::width(cell.symbol()).max(1) as u16
                };
            }
            runs
        };
        Drawing {
            width,
            rows: (0..height).map(row).collect(),
        }
    };
    Picture {
        title: pane.title().to_owned(),
        drawings: PICTURE_SIZES.map(drawing).into(),
    }
}
