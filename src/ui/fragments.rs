//! The Fragments pane: a tensor core's matrices, with the lane that holds each element.

use ratatui::layout::{Margin, Rect};

use super::{Canvas, Header};
use crate::app::Workspace;
use crate::app::assembly::{Assembly, Command, Event, Fragments, short_name};
use crate::app::layout::split_rows;
use crate::emulator::ir::{Holder, MatrixLayout};
use crate::theme::Role;

/// A mark and two digits.
const CELL: u16 = 3;
/// Over a matrix are its name and the numbers of its columns.
const HEADING: u16 = 2;
const GAP: u16 = 3;

pub fn header(assembly: &Assembly, workspace: &Workspace) -> Header {
    let Fragments { own, chosen, .. } = assembly.fragments;
    let renews = || workspace.keymap.hint(Command::RenewFragments);
    let detail = match &assembly.building {
        Some(subject) => (format!("compiling for {}", subject.isa), Role::Accent),
        None if assembly.has_failed => ("the file did not compile".to_owned(), Role::Warning),
        None if assembly.is_stale(workspace) => {
            (format!("old: {} renews", renews()), Role::Warning)
        }
        None if chosen < own => (format!("{} of {own}", chosen + 1), Role::Strong),
        None if own == 0 && assembly.compiled.is_some() => {
            ("this file has none".to_owned(), Role::Muted)
        }
        None => return Header::default(),
    };
    Header {
        badge: None,
        detail: vec![detail],
    }
}

pub fn draw(assembly: &Assembly, workspace: &Workspace, area: Rect, canvas: &mut Canvas) {
    let fragments = &assembly.fragments;
    let is_awaited = assembly.building.is_some() && fragments.own == 0;
    let Some(instruction) = fragments.instruction().filter(|_| !is_awaited) else {
        let key = workspace.keymap.hint(Command::RenewFragments);
        let idle = format!("{key} compiles this file, and shows its tensor cores' matrices.");
        return canvas.hint(area, if is_awaited { "Compiling…" } else { &idle });
    };
    let (title, body) = split_rows(area.inner(Margin::new(1, 0)), 1);
    let place = assembly.place_words(fragments.chosen, workspace);
    let spans = [
        canvas.span(format!("{place}: "), Role::Muted),
        canvas.span(short_name(&instruction.name), Role::Accent),
    ];
    canvas.line(title, &spans);
    let Some((matrix, holder)) = fragments.selected() else {
        let key = workspace.keymap.hint(Command::Instruction);
        let text = format!("The layout of this instruction is not known. {key} lists others.");
        canvas.paragraph(body, &text, canvas.style(Role::Muted));
        return;
    };
    let (pictures, _) = split_rows(body, body.height.saturating_sub(2));
    let used = draw_matrices(fragments, pictures, canvas);
    let spare = u16::from(used < pictures.height);
    let (first, second) = split_rows(split_rows(body, used + spare).1, 1);
    let is_wmma = instruction.name.starts_with("wmma");
    let words = selection_words(matrix, fragments.cell, holder, is_wmma);
    canvas.line(
        first,
        &[
            canvas.span("▸ ", Role::Key),
            canvas.span(words, Role::Strong),
        ],
    );
    let words = lane_words(matrix, fragments.cell, holder);
    canvas.line(
        second,
        &[
            canvas.span("• ", Role::Key),
            canvas.span(words, Role::Muted),
        ],
    );
}

fn selection_words(
    matrix: &MatrixLayout,
    [row, column]: [usize; 2],
    holder: Holder,
    is_wmma: bool,
) -> String {
    let Holder {
        lane,
        register,
        element,
    } = holder;
    let part = match (matrix.per_register, element % matrix.per_register) {
        (1, _) => String::new(),
        (2, 0) => "the low half of ".to_owned(),
        (2, _) => "the high half of ".to_owned(),
        (_, byte) => format!("byte {byte} of "),
    };
    let called = match is_wmma {
        true => format!("x[{element}], "),
        false if matrix.first_address.is_some() => String::new(),
        false => format!("{}{element}, ", matrix.name.to_lowercase()),
    };
    let name = &matrix.name;
    format!("{name}[{row}][{column}] is in lane {lane}: {called}{part}register {register}")
}

fn lane_words(matrix: &MatrixLayout, [row, _]: [usize; 2], Holder { lane, .. }: Holder) -> String {
    let share = matrix.share();
    let more = match (matrix.first_address, matrix.copies) {
        (Some(first), _) => format!("; lane {} gives row {row}'s address", first + row),
        (None, 1) => String::new(),
        (None, copies) => format!(", which repeat up to x[{}]", share * copies - 1),
    };
    format!(
        "Lane {lane} holds {share} of {}'s elements{more}",
        matrix.name
    )
}

/// With the numbers of its rows.
fn size(matrix: &MatrixLayout) -> [u16; 2] {
    const LEAST_WIDTH: u16 = 26;
    let width = (matrix.columns as u16 + 1) * CELL - 1;
    [width.max(LEAST_WIDTH), matrix.rows as u16 + HEADING]
}

/// Places whole matrices from the first, like words on lines, for as long as they fit.
fn arrange(matrices: &[MatrixLayout], area: Rect) -> Vec<Rect> {
    let (mut places, mut x, mut y, mut below) = (Vec::new(), area.x, area.y, area.y);
    for [width, height] in matrices.iter().map(size) {
        if x > area.x && x + width > area.right() {
            (x, y) = (area.x, below + 1);
        }
        if y > area.y && y + height > area.bottom() {
            break;
        }
        places.push(Rect::new(x, y, width, height).intersection(area));
        (x, below) = (x + width + GAP, below.max(y + height));
    }
    places
}

/// Draws the page of matrices that has the selected one, and returns the rows that it took.
fn draw_matrices(fragments: &Fragments, area: Rect, canvas: &mut Canvas) -> u16 {
    let mut first = 0;
    let places = loop {
        let places = arrange(&fragments.matrices[first..], area);
        if first + places.len() > fragments.matrix {
            break places;
        }
        first += places.len();
    };
    let shown = first..first + places.len();
    for (index, &place) in shown.clone().zip(&places) {
        canvas.clipped(place, |canvas| draw_matrix(fragments, index, place, canvas));
    }
    let others = (0..fragments.matrices.len()).filter(|it| !shown.contains(it));
    let others = Vec::from_iter(others.map(|it| fragments.matrices[it].name.as_str()));
    let note = format!("also {}", others.join(", "));
    let x = area.right().saturating_sub(note.len() as u16);
    let is_free = (x.saturating_sub(2)..area.right()).all(|x| canvas.is_blank((x, area.y).into()));
    if !others.is_empty() && !area.is_empty() && is_free {
        canvas.text(x, area.y, &note, canvas.style(Role::Muted));
    }
    let bottom = places.iter().map(|it| it.bottom()).max();
    bottom.unwrap_or(area.y).saturating_sub(area.y)
}

/// So many of `count` lines as there is room for, around the one at `selected`.
fn window(count: usize, room: u16, selected: usize) -> std::ops::Range<usize> {
    let shown = count.min(room.into());
    let first = selected.saturating_sub(shown / 2).min(count - shown);
    first..first + shown
}

fn draw_matrix(fragments: &Fragments, index: usize, area: Rect, canvas: &mut Canvas) {
    let (matrix, is_selected) = (&fragments.matrices[index], index == fragments.matrix);
    let lane = fragments.selected().map(|it| it.1.lane);
    let cell = if is_selected { fragments.cell } else { [0, 0] };
    let rows = window(matrix.rows, area.height.saturating_sub(HEADING), cell[0]);
    let columns = window(
        matrix.columns,
        area.width.saturating_sub(CELL - 1) / CELL,
        cell[1],
    );
    let numbers = if fragments.shows_elements {
        "elements"
    } else {
        "lanes"
    };
    let facts = format!(
        " {}×{} {}: {numbers}",
        matrix.rows, matrix.columns, matrix.type_name
    );
    let role = if is_selected {
        Role::Accent
    } else {
        Role::Strong
    };
    let heading = [
        canvas.span(&matrix.name, role),
        canvas.span(facts, Role::Muted),
    ];
    canvas.spans(area.x, area.y, &heading);

    let ruler = canvas.style(Role::LineNumber);
    let xs = || (area.x + CELL - 1..).step_by(CELL.into());
    // An ellipsis stands for the number of a first or last line that has more beyond it.
    let label = |at: usize, shown: &std::ops::Range<usize>, count: usize| match (at == shown.start
        && at > 0)
        || (at + 1 == shown.end && shown.end < count)
    {
        true => " …".to_owned(),
        false => format!("{at:>2}"),
    };
    for (column, x) in columns.clone().zip(xs()) {
        canvas.text(
            x + 1,
            area.y + 1,
            &label(column, &columns, matrix.columns),
            ruler,
        );
    }
    for (row, y) in rows.clone().zip(area.y + HEADING..) {
        canvas.text(area.x, y, &label(row, &rows, matrix.rows), ruler);
        for (column, x) in columns.clone().zip(xs()) {
            let holder = matrix.holder([row, column]);
            let number = if fragments.shows_elements {
                holder.element
            } else {
                holder.lane
            };
            let colour = canvas.theme.series(number.into());
            let (mark, style) = match Some(holder.lane) == lane {
                true if is_selected && [row, column] == cell => {
                    ("▸", canvas.style(Role::FocusedTab))
                }
                true => (
                    "•",
                    canvas
                        .style(Role::Strong)
                        .patch(canvas.style(Role::Selection)),
                ),
                false => ("", colour),
            };
            canvas.text(x, y, &format!("{:>3}", format!("{mark}{number}")), style);
            canvas.on_click(Rect::new(x, y, CELL, 1), move || {
                Event::ElementClicked(index, [row, column])
            });
        }
    }
}
