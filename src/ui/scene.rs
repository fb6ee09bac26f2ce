//! What viewers get of the instructor's state: only what is on screen, and comes from files that
//! the instructor has brought up while sharing.

use ratatui::layout::{Position, Rect, Size};

use super::{Canvas, Header};
use crate::app::scene::{Drawing, LARGEST_CODE, Part, Picture, Problem, Stage, viewers_layout};
use crate::app::scrollback::Excerpt;
use crate::app::{Buffer, Dock, Origin, Pane, State};
use crate::text::{Annotation, AnnotationKind};
use crate::theme::{Look, Theme};

/// A picture is drawn to fill its pane on each of these terminals, and on the instructor's.
const TERMINALS: [Size; 4] = [
    Size::new(80, 24),
    Size::new(100, 30),
    Size::new(120, 40),
    Size::new(160, 50),
];
/// And to fill these, for viewers who zoom it.
const ZOOMED_TERMINALS: [Size; 2] = [TERMINALS[0], TERMINALS[2]];
const LARGEST_TERMINAL: Size = Size::new(240, 70);
const MOST_PROBLEMS: usize = 100;
const MOST_OUTPUT_LINES: usize = 200;

/// Viewers keep the last code that they saw. Output and pictures go when they leave the screen,
/// since nothing would then keep them true.
pub fn compose(state: &State) -> Vec<Part> {
    let (layout, share) = (&state.workspace.layout, &state.features.share);
    if share.is_paused() {
        return vec![Part::Paused];
    }
    let active = state.workspace.buffers.active();
    let is_shared = active.is_none_or(|buffer| share.covers_buffer(buffer.id));
    // A step that zooms its picture may have come to other code.
    let is_shown = layout.area(Pane::Editor).is_some() || state.workspace.in_demo;
    let buffer = active.filter(|_| is_shared && is_shown);
    let mut panes = layout.slots().into_iter().map(|slot| slot.pane);
    let picture = panes
        .find(|pane| pane.home() == Dock::Side || *pane == Pane::Launches)
        .filter(|pane| is_shared && is_of_shared_code(*pane, state));
    let picture = share.shows_shell.then_some(Pane::Shell).or(picture);
    let output = layout
        .area(Pane::Output)
        .filter(|_| share.covers_build(Origin::Run))
        .map(|area| output(state, area));
    let parts = [
        buffer.map(code),
        is_shared.then(|| Part::Stage(stage(state, picture))),
        (is_shared && (buffer.is_some() || layout.area(Pane::Problems).is_some()))
            .then(|| Part::Problems(problems(state))),
        Some(Part::Output(output.unwrap_or_default())),
        Some(Part::Picture(picture.map(|pane| draw_picture(pane, state)))),
    ];
    parts.into_iter().flatten().collect()
}

/// The Grid draws the active buffer. These keep their picture when another comes up.
fn is_of_shared_code(
    pane: Pane,
    State {
        workspace,
        features,
        ..
    }: &State,
) -> bool {
    let share = &features.share;
    match pane {
        Pane::Trace => {
            let scene = features.trace.scene.as_ref();
            let drawn = scene.and_then(|scene| scene.subject.recorded.code.main());
            share.covers_build(Origin::Trace)
                && drawn.is_none_or(|path| share.covers_file(path, workspace))
        }
        Pane::Debug => {
            let debug = &features.debug;
            let drawn = (debug.selection.as_ref()).and_then(|it| it.recorded.code.main());
            let stopped = debug.values.shown.as_ref().map(|it| it.at().file.as_path());
            share.covers_build(Origin::Trace)
                && (drawn.into_iter().chain(stopped)).all(|path| share.covers_file(path, workspace))
        }
        Pane::Launches => share.covers_build(Origin::Run),
        Pane::Assembly | Pane::Fragments => {
            let assembly = &features.assembly;
            share.covers_build(Origin::Assembly)
                && (assembly.compiled.is_none() || assembly.is_of_active(workspace))
        }
        _ => true,
    }
}

fn output(State { features, .. }: &State, area: Rect) -> Excerpt {
    let in_view = features.output.scrollback.rows(area);
    let end = in_view.last().map_or(0, |row| row.number + 1);
    // What scrolled by before sharing began was never shown to the class.
    let start = match features.share.saw_run_start {
        true => end.saturating_sub(MOST_OUTPUT_LINES),
        false => in_view.first().map_or(0, |row| row.number),
    };
    features.output.scrollback.excerpt(start..end)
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
    let buffer = workspace.buffers.active();
    Stage {
        anchor: buffer
            .map(|it| it.document.position(it.selection().anchor))
            .unwrap_or_default(),
        cursor: buffer.map(Buffer::cursor).unwrap_or_default(),
        spotlight: features
            .present
            .spotlight(workspace)
            .map(std::ops::RangeInclusive::into_inner),
        caption: features.present.caption().unwrap_or_default(),
        marks: buffer
            .filter(|_| matches!(picture, Some(Pane::Trace | Pane::Debug)))
            .map_or_else(Vec::new, marks),
        is_zoomed: workspace.layout.is_zoomed() && workspace.layout.focused() != Pane::Editor,
        pane: workspace.layout.companion().map(|pane| {
            if Some(pane) == picture {
                Pane::Grid
            } else {
                pane
            }
        }),
    }
}

fn marks(Buffer { document, .. }: &Buffer) -> Vec<(usize, AnnotationKind, String)> {
    let all = document.annotations(0..document.line_count()).into_iter();
    let own = all.filter(|it| !it.kind.is_problem() && !it.kind.is_change());
    let mark = |it: &Annotation| (it.line, it.kind, it.message.clone());
    own.take(MOST_PROBLEMS).map(mark).collect()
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
        // A row with no file, such as the linker's, can name anything that was built.
        let is_shared = match &row.diagnostic.file {
            Some(file) => features.share.covers_file(file, workspace),
            None => features.share.covers_builds(workspace),
        };
        (in_code || listed && is_shared).then(|| Problem {
            severity: row.diagnostic.severity,
            place: format!(
                "{}{}",
                name.display(),
                line.map(|line| format!(":{}", line + 1))
                    .unwrap_or_default()
            ),
            line: line.filter(|_| in_code),
            message: row.diagnostic.message.clone(),
            explanation: row.diagnostic.explanation.clone(),
        })
    });
    rows.take(MOST_PROBLEMS).collect()
}

fn draw_picture(pane: Pane, state: &State) -> Picture {
    let theme = Theme::portable();
    let drawing = |size: Size| {
        let mut canvas = Canvas::new(size, &theme);
        super::draw_pane(pane, state, (Position::ORIGIN, size).into(), &mut canvas);
        let cells = canvas.finish().cells;
        Drawing {
            width: size.width,
            rows: (0..size.height).map(|y| runs(&cells, y)).collect(),
        }
    };
    let Header { badge, detail } = super::header(pane, state);
    Picture {
        title: pane.title().to_owned(),
        badge,
        detail,
        drawings: picture_sizes(state).into_iter().map(drawing).collect(),
    }
}

/// The room that viewers have for a picture, under the present caption.
fn picture_sizes(state: &State) -> Vec<Size> {
    let mut layout = viewers_layout();
    layout.set_caption(&state.features.present.caption().unwrap_or_default());
    layout.focus(Pane::Grid);
    let own = state.workspace.layout.size();
    let own = Size::new(
        own.width.min(LARGEST_TERMINAL.width),
        own.height.min(LARGEST_TERMINAL.height),
    );
    let mut sizes = Vec::new();
    for terminals in [&[&TERMINALS[..], &[own]].concat(), &ZOOMED_TERMINALS[..]] {
        for terminal in terminals {
            layout.set_size(*terminal);
            let size = layout.area(Pane::Grid).map(Rect::as_size);
            sizes.extend(size.filter(|size| size.width * size.height > 0 && !sizes.contains(size)));
        }
        layout.toggle_zoom();
    }
    sizes
}

fn runs(cells: &ratatui::buffer::Buffer, y: u16) -> Vec<(String, Look)> {
    let mut runs: Vec<(String, Look)> = Vec::new();
    let mut x = 0;
    while let Some(cell) = cells.cell(Position::new(x, y)) {
        match runs.last_mut() {
            Some((text, look)) if *look == Look::of(cell) => text.push_str(cell.symbol()),
            _ => runs.push((cell.symbol().to_owned(), Look::of(cell))),
        }
        x += match cell.symbol().len() {
            1 => 1,
            _ => super::text::width(cell.symbol()).max(1) as u16,
        };
    }
    runs
}
