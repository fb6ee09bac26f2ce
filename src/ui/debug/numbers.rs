//! Numbers in few columns, and a grid of them that scrolls with its selected cell.

use std::ops::Range;

use ratatui::layout::Rect;

use crate::app::debug::contents::Tally;
use crate::app::debug::{Event, Target};
use crate::theme::Role;
use crate::ui::Canvas;
use crate::ui::notes::Piece;
use crate::ui::text::{self, grouped};

/// The columns of a number in a sentence. A whole one may have a few more.
const BRIEF: usize = 7;

/// `exact` if that fits, and else the number with fewer digits.
pub(super) fn shortened(exact: &str, number: Option<f64>, width: usize) -> String {
    if text::width(exact) <= width {
        return exact.to_owned();
    }
    let rounded = number.and_then(|number| {
        let plain = (0..width).rev().map(|digits| format!("{number:.digits$}"));
        let plain = plain.filter(|_| number.abs() >= if width < 8 { 0.01 } else { 0.001 });
        let scaled = (0..width).rev().map(|digits| format!("{number:.digits$e}"));
        plain.chain(scaled).find(|it| it.len() <= width)
    });
    rounded.unwrap_or_else(|| {
        exact
            .chars()
            .take(width.saturating_sub(1))
            .chain(['…'])
            .collect()
    })
}

pub(super) fn brief(number: f64) -> String {
    let (wide, narrow) = (format!("{number:?}"), format!("{:?}", number as f32));
    let exact = if f64::from(number as f32) == number && number.fract() != 0.0 {
        narrow
    } else {
        wide
    };
    shortened(
        exact.trim_end_matches(".0"),
        Some(number),
        if number.fract() == 0.0 {
            BRIEF + 3
        } else {
            BRIEF
        },
    )
}

pub(super) fn role(number: Option<f64>) -> Role {
    match number {
        Some(number) if number.is_nan() => Role::Error,
        Some(number) if number.is_infinite() => Role::Warning,
        _ => Role::Text,
    }
}

/// How many are flawed, under the signs that pictures give them, and the range of the others.
pub(super) fn summary(all: &Tally) -> Vec<Piece> {
    let flaws = [
        (all.nans, "✗", "NaN", Role::Error),
        (all.infinities, "∞", "infinite", Role::Warning),
        (all.unwritten, "?", "unwritten", Role::Warning),
    ];
    let flaws = flaws.into_iter().filter(|it| it.0 > 0);
    let flaws = flaws.map(|(count, sign, word, role)| {
        (format!("{sign} {} {word}  ", grouped(count.into())), role)
    });
    let range = match all.mean() {
        None => Vec::new(),
        Some(_) if all.least == all.greatest => {
            vec![(if all.has_flaws() { "the rest" } else { "all" }, all.least)]
        }
        Some(mean) => vec![
            ("least", all.least),
            ("greatest", all.greatest),
            ("mean", mean),
        ],
    };
    let range = range
        .into_iter()
        .map(|(word, number)| (format!("{word} {}  ", brief(number)), Role::Text));
    flaws.chain(range).collect()
}

/// As many of `count` as there is room for, with the selected one near their middle.
pub(super) fn around(selected: u64, count: u64, room: u64) -> Range<u64> {
    let first = selected
        .saturating_sub(room / 2)
        .min(count.saturating_sub(room));
    first..count.min(first + room)
}

pub(super) struct Grid<'a> {
    /// Cells are numbered row by row, and the last row may be short.
    pub count: u64,
    pub columns: u64,
    pub selected: u64,
    /// With the space before each.
    pub cell_width: u16,
    pub row_label: &'a dyn Fn(u64) -> String,
    pub column_label: &'a dyn Fn(u64) -> String,
    /// Its text fits in so many columns.
    pub cell: &'a dyn Fn(u64, usize) -> Piece,
    pub target: &'a dyn Fn(u64) -> Target,
}

/// One cell, at the right of its room.
pub(super) fn draw_cell((text, role): &Piece, is_selected: bool, area: Rect, canvas: &mut Canvas) {
    let x = area
        .right()
        .saturating_sub(text::width(text) as u16)
        .max(area.x);
    // A faint colour cannot be read on the selection's.
    let is_faint = is_selected && matches!(role, Role::Muted | Role::Accent);
    canvas.text(
        x,
        area.y,
        text,
        canvas.style(if is_faint { Role::Text } else { *role }),
    );
    if is_selected {
        let own = Rect::new(area.x + 1, area.y, area.width.saturating_sub(1), 1);
        canvas.restyle(own, canvas.style(Role::Selection).bold());
    }
}

impl Grid<'_> {
    /// Gives the rows that it took.
    pub fn draw(&self, area: Rect, canvas: &mut Canvas) -> u16 {
        let (row, column) = (self.selected / self.columns, self.selected % self.columns);
        let all_rows = self.count.div_ceil(self.columns);
        let rows = around(row, all_rows, area.height.saturating_sub(1).into());
        let labels = (self.row_label)(all_rows.saturating_sub(1)).len() as u16;
        let room = area.width.saturating_sub(labels) / self.cell_width;
        let columns = around(column, self.columns, room.into());
        let place = |y: u16, own: u64| {
            let x = area.x + labels + (own - columns.start) as u16 * self.cell_width;
            Rect::new(x, y, self.cell_width, 1)
        };
        let label = |text, is_own| (text, if is_own { Role::Accent } else { Role::Muted });
        for own in columns.clone() {
            draw_cell(
                &label((self.column_label)(own), own == column),
                false,
                place(area.y, own),
                canvas,
            );
        }
        for (y, own) in (area.y + 1..).zip(rows.clone()) {
            draw_cell(
                &label((self.row_label)(own), own == row),
                false,
                Rect::new(area.x, y, labels, 1),
                canvas,
            );
            let cells = columns
                .clone()
                .map(|column| (place(y, column), own * self.columns + column));
            for (place, number) in cells.filter(|it| it.1 < self.count) {
                let piece = (self.cell)(number, usize::from(self.cell_width) - 1);
                draw_cell(&piece, number == self.selected, place, canvas);
                let target = (self.target)(number);
                canvas.on_click(place, move || Event::Picked(target.clone()));
            }
        }
        1 + (rows.end - rows.start) as u16
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shortened_number_keeps_its_size() {
        let short = |exact: &str| shortened(exact, exact.parse().ok(), 7);
        let all = [
            "1234567",
            "123456789",
            "0.123456789",
            "-0.000012345",
            "1.23456e30",
            "{x=1, y=2}",
        ];
        assert_eq!(
            all.map(short),
            [
                "1234567",
                "1.235e8",
                "0.12346",
                "-1.2e-5",
                "1.23e30",
                "{x=1, …"
            ]
        );
    }
}
