//! Numbers in order as a line, in Braille dots. Where a dot's column has many, it spans them all.

use ratatui::layout::{Position, Rect};

use super::heat::{covered, flaw};
use super::numbers::{brief, draw_cell};
use crate::app::debug::contents::Raster;
use crate::app::debug::{Event, Target};
use crate::app::layout::{split_columns, split_rows};
use crate::theme::Role;
use crate::ui::Canvas;

/// By column and row in a cell, each dot's bit.
const DOTS: [[u32; 4]; 2] = [[1, 2, 4, 64], [8, 16, 32, 128]];
const NO_DOTS: u32 = 0x2800;
const TALLEST: u16 = 20;

pub(super) struct Plot<'a> {
    /// One row.
    pub points: &'a Raster,
    pub selected: usize,
    /// The number of the buffer at which a point starts.
    pub start: &'a dyn Fn(usize) -> u64,
    pub last: u64,
}

impl Plot<'_> {
    /// Gives the rows that it took.
    pub fn draw(&self, area: Rect, canvas: &mut Canvas) -> u16 {
        let (total, count) = (self.points.total(), self.points.columns);
        let ends = [total.greatest, total.least].map(|it| {
            if it.is_finite() {
                brief(it)
            } else {
                String::new()
            }
        });
        let (upper, rest) = split_rows(area, area.height.min(TALLEST).saturating_sub(1));
        let (labels, field) = split_columns(upper, ends[0].len().max(ends[1].len()) as u16 + 1);
        if field.is_empty() || count == 0 {
            return 0;
        }
        for (text, y) in ends.into_iter().zip([labels.y, labels.bottom() - 1]) {
            draw_cell(
                &(text, Role::Muted),
                false,
                Rect::new(labels.x, y, labels.width - 1, 1),
                canvas,
            );
        }
        let (width, height) = (usize::from(field.width), usize::from(field.height));
        let depth =
            |number| ((1.0 - total.share(number)) * (4 * height - 1) as f64).round() as usize;
        let mut before: Option<(usize, usize)> = None;
        for (x, column) in (field.x..).zip(0..width) {
            let (mut cells, points) = (vec![0; height], covered(column, width, count));
            for (side, bits) in DOTS.iter().enumerate() {
                let own = self
                    .points
                    .within(0..1, covered(2 * column + side, 2 * width, count));
                let span = (own.finite > 0).then(|| (depth(own.greatest), depth(own.least)));
                if let Some((top, bottom)) = span {
                    // It reaches to the column before, so that the line is whole.
                    let (high, low) = before.unwrap_or((top, bottom));
                    (top.min(low + 1)..=bottom.max(high.saturating_sub(1)))
                        .for_each(|dot| cells[dot / 4] |= bits[dot % 4]);
                }
                before = span;
            }
            for (y, bits) in (field.y..).zip(cells).filter(|it| it.1 != 0) {
                let symbol = char::from_u32(NO_DOTS | bits).unwrap_or(' ').to_string();
                canvas.glyph(Position::new(x, y), &symbol, 1, canvas.style(Role::Accent));
            }
            let strip = Rect::new(x, field.y, 1, field.height);
            if let Some((sign, role)) = flaw(&self.points.within(0..1, points.clone())) {
                canvas.glyph(strip.as_position(), sign, 1, canvas.style(role));
            }
            if points.contains(&self.selected) {
                canvas.restyle(strip, canvas.style(Role::Selection));
            }
            let first = (self.start)(points.start);
            canvas.on_click(strip, move || Event::Picked(Target::Number(first)));
        }
        let axis = Rect::new(field.x, rest.y, field.width, 1);
        canvas.text(
            axis.x,
            axis.y,
            &(self.start)(0).to_string(),
            canvas.style(Role::Muted),
        );
        draw_cell(&(self.last.to_string(), Role::Muted), false, axis, canvas);
        field.height + 1
    }
}
