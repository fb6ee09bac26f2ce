//! A failed case's arrays: the inputs, what was wanted and what came out, around the selected element.

use std::ops::Range;

use ratatui::layout::Rect;
use ratatui::style::Modifier;

use crate::app::layout::{split_columns, split_rows};
use crate::app::learn::Event;
use crate::lessons::{CaseArray, Results};
use crate::theme::Role;
use crate::ui::{Canvas, text};

pub const WRONG: &str = "✗";
pub const UNWRITTEN: &str = "?";
const GAP: u16 = 2;
/// A cell is as wide as the longest of this many numbers around the selection.
const MEASURED: usize = 4096;
/// With this many rows for each, the inputs may stand over the outputs and not beside them.
const LEAST_BAND: u16 = 7;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    Input,
    Wanted,
    Actual,
}

#[derive(Clone, Copy)]
struct Shown<'a> {
    results: &'a Results,
    array: &'a CaseArray,
    part: Part,
    /// Of the output.
    selected: usize,
}

/// Whole numbers in full, and others as short as a `float` allows.
pub fn number(value: f64) -> String {
    match value {
        _ if value.is_nan() => "nan".to_owned(),
        _ if value.fract() == 0.0 && value.abs() < 1e15 => value.to_string(),
        _ if f64::from(value as f32) == value => format!("{:?}", value as f32),
        _ => format!("{value:?}"),
    }
}

/// As many of `count` things as there is room for, with the focus in the middle.
fn around(focus: usize, room: usize, count: usize) -> Range<usize> {
    let room = room.max(1).min(count);
    let first = focus.saturating_sub(room / 2).min(count - room);
    first..first + room
}

fn digits(number: usize) -> u16 {
    number.to_string().len() as u16
}

/// Gives the rows that it took.
pub fn draw(results: &Results, selected: usize, area: Rect, canvas: &mut Canvas) -> u16 {
    let inputs = results.inputs.iter().map(|it| (it, Part::Input));
    let outputs = [
        (&results.wanted, Part::Wanted),
        (&results.actual, Part::Actual),
    ];
    let all = inputs.chain(outputs).map(|(array, part)| Shown {
        results,
        array,
        part,
        selected,
    });
    let all: Vec<_> = all.filter(|it| it.len() > 0).collect();
    let used = canvas.clipped(area, |canvas| {
        match all.iter().any(|it| it.array.columns.is_some()) {
            true => draw_matrices(&all, area, canvas),
            false => draw_strips(&all, area, canvas),
        }
    });
    used.min(area.height)
}

/// Arrays of the output's length stand index under index, in as many bands as there is room for.
fn draw_strips(all: &[Shown], area: Rect, canvas: &mut Canvas) -> u16 {
    let names = all.iter().map(|it| text::width(&it.name()));
    let gutter = names.max().unwrap_or(0).max("index".len()) as u16;
    let (aligned, others): (Vec<_>, Vec<_>) = all.iter().partition(|it| it.is_aligned());
    let band = aligned.len() as u16 + 1;
    let mut rest = area;
    for other in others {
        let spare = rest.height.saturating_sub(band);
        let used = draw_bands(&[other], gutter, split_rows(rest, spare.min(2)).0, canvas);
        rest = split_rows(rest, used + u16::from(spare > 2)).1;
    }
    rest.y - area.y + draw_bands(&aligned, gutter, rest, canvas)
}

fn draw_bands(arrays: &[Shown], gutter: u16, area: Rect, canvas: &mut Canvas) -> u16 {
    let (Some(first), false) = (arrays.first(), area.height < 2) else {
        return 0;
    };
    let widths = arrays.iter().map(Shown::cell_width);
    let width = widths.max().unwrap_or(1).max(digits(first.len() - 1) + 1);
    let across = usize::from(area.width.saturating_sub(gutter + 2) / width).max(1);
    let height = arrays.len() as u16 + 2;
    let bands = usize::from((area.height + 1) / height).max(1);
    let shown = around(first.focus(), across * bands, first.len());
    let mut top = area.y;
    for start in shown.clone().step_by(across) {
        let elements = start..shown.end.min(start + across);
        let cell =
            |at: usize, y| Rect::new(area.x + gutter + (at - start) as u16 * width, y, width, 1);
        canvas.text(area.x, top, "index", canvas.style(Role::Muted));
        for at in elements.clone() {
            draw_index(
                at,
                first.is_aligned() && at == first.selected,
                cell(at, top),
                canvas,
            );
        }
        for (y, array) in (top + 1..).zip(arrays) {
            canvas.text(area.x, y, &array.name(), canvas.style(Role::Strong));
            (elements.clone()).for_each(|at| array.draw_cell(at, cell(at, y), canvas));
            if elements.end == shown.end && shown.end < first.len() {
                canvas.text(cell(elements.end, y).x, y, " …", canvas.style(Role::Muted));
            }
        }
        top += height;
    }
    top - area.y - 1
}

fn draw_matrices(all: &[Shown], area: Rect, canvas: &mut Canvas) -> u16 {
    let wanted = all.iter().map(|it| u32::from(it.natural_width() + GAP));
    let is_crowded = wanted.sum::<u32>() > u32::from(area.width + GAP);
    let (inputs, outputs) = all.split_at(all.len().saturating_sub(2));
    let tallest = all.iter().map(|it| it.rows() + 2).max().unwrap_or(0);
    let band = LEAST_BAND.min(tallest.try_into().unwrap_or(u16::MAX));
    if !is_crowded || inputs.is_empty() || area.height < 2 * band {
        return draw_side_by_side(all, area, canvas);
    }
    let used = draw_side_by_side(inputs, split_rows(area, area.height / 2).0, canvas);
    let used = used + u16::from(2 * used < area.height);
    used + draw_side_by_side(outputs, split_rows(area, used).1, canvas)
}

/// A narrow matrix takes what it needs, and the wide ones share the rest.
fn draw_side_by_side(all: &[Shown], area: Rect, canvas: &mut Canvas) -> u16 {
    let total = |most: u16| {
        let widths = all.iter().map(|it| it.natural_width().min(most) + GAP);
        widths.map(u32::from).sum::<u32>()
    };
    let most = (0..=area.width).rfind(|it| total(*it) <= u32::from(area.width + GAP));
    let (mut rest, mut used) = (area, 0);
    for matrix in all {
        let width = matrix.natural_width().min(most.unwrap_or(0));
        let own = split_columns(rest, width).0;
        used = used.max(canvas.clipped(own, |canvas| matrix.draw_matrix(own, canvas)));
        rest = split_columns(rest, width + GAP).1;
    }
    used
}

fn draw_index(index: usize, is_selected: bool, cell: Rect, canvas: &mut Canvas) {
    let role = if is_selected {
        Role::Accent
    } else {
        Role::Muted
    };
    let x = cell.right().saturating_sub(digits(index));
    canvas.text(x, cell.y, &index.to_string(), canvas.style(role));
}

impl Shown<'_> {
    fn len(&self) -> usize {
        self.array.values.len()
    }

    /// Among matrices, an array with no rows is one column.
    fn columns(&self) -> usize {
        self.array.columns.unwrap_or(1).max(1)
    }

    fn rows(&self) -> usize {
        self.len().div_ceil(self.columns())
    }

    fn is_aligned(&self) -> bool {
        let wanted = &self.results.wanted;
        (self.len(), self.array.columns) == (wanted.values.len(), wanted.columns)
    }

    /// An array that the kernel changes in place is an input too.
    fn is_also_input(&self) -> bool {
        (self.results.inputs.iter()).any(|it| it.name == self.results.wanted.name)
    }

    fn name(&self) -> String {
        let name = &self.array.name;
        match self.part {
            Part::Input if *name == self.results.wanted.name => format!("{name} before"),
            Part::Input => name.clone(),
            Part::Wanted => format!("{name} wanted"),
            Part::Actual => format!("{name} actual"),
        }
    }

    /// The element to keep in view: the selected one, or one as far along an array of another shape.
    fn focus(&self) -> usize {
        let wanted = &self.results.wanted;
        let width = wanted.columns.unwrap_or(1).max(1);
        let (row, column) = (self.selected / width, self.selected % width);
        let (row, column) = match self.array.columns {
            _ if self.is_aligned() => return self.selected,
            None => return self.selected * self.len() / wanted.values.len().max(1),
            Some(_) if self.len() == wanted.values.len() && self.rows() == width => (column, row),
            Some(_) => (row, column),
        };
        row.min(self.rows() - 1) * self.columns() + column.min(self.columns() - 1)
    }

    fn is_wrong(&self, element: usize) -> bool {
        self.part != Part::Input && self.results.wrong.binary_search(&element).is_ok()
    }

    fn text(&self, element: usize) -> String {
        let is_unwritten = self.results.unwritten.binary_search(&element).is_ok();
        let value = number(self.array.values[element]);
        match self.part == Part::Actual && self.is_wrong(element) {
            true if is_unwritten && !self.is_also_input() => format!("{WRONG}{UNWRITTEN}"),
            true => format!("{WRONG}{value}"),
            false => value,
        }
    }

    /// The two outputs have the same, so that they can be compared place by place.
    fn cell_width(&self) -> u16 {
        let widest = |own: Shown| {
            let near = around(own.focus(), MEASURED, own.len());
            near.map(|it| text::width(&own.text(it))).max().unwrap_or(1) as u16
        };
        let as_part = |array, part| {
            widest(Shown {
                array,
                part,
                ..*self
            })
        };
        let Results { wanted, actual, .. } = self.results;
        1 + match self.part {
            Part::Input => widest(*self),
            _ => as_part(wanted, Part::Wanted).max(as_part(actual, Part::Actual)),
        }
        .max(digits(self.columns() - 1))
    }

    fn natural_width(&self) -> u16 {
        let cells = self.columns().saturating_mul(self.cell_width().into());
        (cells.min(1000) as u16 + digits(self.rows() - 1)).max(text::width(&self.name()) as u16)
    }

    fn draw_cell(&self, element: usize, cell: Rect, canvas: &mut Canvas) {
        let text = self.text(element);
        let style = canvas.style(match (self.part, self.is_wrong(element)) {
            (Part::Actual, true) => Role::Error,
            (Part::Wanted, true) => Role::Success,
            _ => Role::Text,
        });
        let style = match self.part != Part::Input && element == self.selected {
            true => style.add_modifier(Modifier::REVERSED | Modifier::BOLD),
            false => style,
        };
        let x = cell.right().saturating_sub(text::width(&text) as u16);
        canvas.text(x.max(cell.x), cell.y, &text, style);
        if self.part != Part::Input {
            canvas.on_click(cell, move || Event::Selected(element));
        }
    }

    fn draw_matrix(&self, area: Rect, canvas: &mut Canvas) -> u16 {
        let (width, gutter, focus) = (self.cell_width(), digits(self.rows() - 1), self.focus());
        let room = usize::from(area.width.saturating_sub(gutter) / width);
        let columns = around(focus % self.columns(), room, self.columns());
        let room = usize::from(area.height.saturating_sub(2));
        let rows = around(focus / self.columns(), room, self.rows());
        let mut title = vec![canvas.span(self.name(), Role::Strong)];
        if columns.len() < self.columns() || rows.len() < self.rows() {
            let size = format!(" (part of {}×{})", self.rows(), self.columns());
            let fits = text::spans_width(&title) + text::width(&size) <= usize::from(area.width);
            title.push(canvas.span(if fits { &size } else { " …" }, Role::Muted));
        }
        canvas.spans(area.x, area.y, &title);
        let is_own = self.is_aligned();
        let x = |column: usize| area.x + gutter + (column - columns.start) as u16 * width;
        for column in columns.clone().filter(|_| self.array.columns.is_some()) {
            let cell = Rect::new(x(column), area.y + 1, width, 1);
            draw_index(
                column,
                is_own && column == focus % self.columns(),
                cell,
                canvas,
            );
        }
        for (y, row) in (area.y + 2..).zip(rows.clone()) {
            let is_selected = is_own && row == focus / self.columns();
            draw_index(row, is_selected, Rect::new(area.x, y, gutter, 1), canvas);
            for column in columns.clone() {
                let element = row * self.columns() + column;
                if element < self.len() {
                    self.draw_cell(element, Rect::new(x(column), y, width, 1), canvas);
                }
            }
        }
        2 + rows.len() as u16
    }
}
