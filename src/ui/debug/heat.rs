//! A raster as a heat map or an image, with two pixels in each cell of the terminal.

use std::ops::Range;

use ratatui::layout::{Position, Rect};
use ratatui::style::{Color, Style};

use super::numbers::brief;
use crate::app::debug::contents::{Raster, Tally};
use crate::app::debug::{Event, Target};
use crate::theme::{Role, exact_colour};
use crate::ui::Canvas;

/// Ever lighter, so that it reads without its hues too.
const RAMP: [[f64; 3]; 5] = [
    [40.0, 20.0, 110.0],
    [50.0, 90.0, 160.0],
    [30.0, 155.0, 145.0],
    [120.0, 205.0, 85.0],
    [250.0, 235.0, 60.0],
];
const SHADES: [&str; 5] = ["▁", "░", "▒", "▓", "█"];
/// The most columns that one cell of a heat map is stretched to.
const WIDEST: usize = 4;
const SCALE_STEPS: u16 = 12;

#[derive(Clone, Copy)]
pub(super) enum Paint {
    Heat,
    Image {
        channels: u64,
        is_real: bool,
        /// How much wider than high a cell of the raster is.
        aspect: f64,
    },
}

pub(super) struct Map<'a> {
    pub raster: &'a Raster,
    /// Of everything that the colours must cover.
    pub total: &'a Tally,
    pub paint: Paint,
    pub has_colours: bool,
    /// A row and a column of the raster.
    pub selected: (usize, usize),
    /// For a cell with no number.
    pub nothing: &'a str,
    pub target: &'a dyn Fn(usize, usize) -> Target,
}

fn heat(share: f64) -> Color {
    let place = share * (RAMP.len() - 1) as f64;
    let (low, high) = (RAMP[place.floor() as usize], RAMP[place.ceil() as usize]);
    let [red, green, blue] =
        [0, 1, 2].map(|it| (low[it] + (high[it] - low[it]) * place.fract()) as u8);
    Color::Rgb(red, green, blue)
}

fn shade(share: f64) -> &'static str {
    SHADES[(share * (SHADES.len() - 1) as f64).round() as usize]
}

/// The sign of the worst thing among some numbers.
pub(super) fn flaw(tally: &Tally) -> Option<(&'static str, Role)> {
    match tally {
        Tally { nans: 1.., .. } => Some(("✗", Role::Error)),
        Tally {
            infinities: 1.., ..
        } => Some(("∞", Role::Warning)),
        Tally { unwritten: 1.., .. } => Some(("?", Role::Warning)),
        _ => None,
    }
}

/// The cells of `all` that the `index`th of `shown` pixels stands for.
pub(super) fn covered(index: usize, shown: usize, all: usize) -> Range<usize> {
    let start = (index * all / shown).min(all);
    start..((index + 1) * all / shown).max(start + 1).min(all)
}

impl Map<'_> {
    /// Its width and height in pixels. An image keeps its proportions, and a heat map fills rows.
    fn size(&self, area: Rect) -> (usize, usize) {
        let Raster { rows, columns, .. } = *self.raster;
        let (width, height) = (usize::from(area.width), 2 * usize::from(area.height));
        let fitted = |count: usize, room: usize, most: usize| match room / count {
            0 => room,
            times => count * times.min(most),
        };
        match self.paint {
            Paint::Heat => (fitted(columns, width, WIDEST), fitted(rows, height, 2)),
            Paint::Image { aspect, .. } => {
                let (columns, rows) = (columns as f64 * aspect, rows as f64);
                let scale = (width as f64 / columns).min(height as f64 / rows);
                let scale = if scale > 1.0 { scale.floor() } else { scale };
                [columns, rows]
                    .map(|it| ((it * scale).round() as usize).max(1))
                    .into()
            }
        }
    }

    /// A colour, and how light it is.
    fn pixel(&self, tally: &Tally) -> Option<(Color, f64)> {
        let mean = tally.mean()?;
        let Paint::Image {
            channels, is_real, ..
        } = self.paint
        else {
            let share = self.total.share(mean);
            return Some((heat(share), share));
        };
        let pixels = tally.finite as f64 / channels as f64;
        let levels = tally
            .sums
            .map(|sum| f64::from(self.total.level(sum / pixels, is_real)));
        let (colour, opacity) = match channels {
            1 => ([levels[0]; 3], 1.0),
            2 => ([levels[0]; 3], levels[1] / 255.0),
            3 => ([levels[0], levels[1], levels[2]], 1.0),
            _ => ([levels[0], levels[1], levels[2]], levels[3] / 255.0),
        };
        // What is transparent shows a dark grey.
        let [red, green, blue] = colour.map(|it| it * opacity + 64.0 * (1.0 - opacity));
        let light = (0.3 * red + 0.59 * green + 0.11 * blue) / 255.0;
        Some((exact_colour([red, green, blue].map(|it| it as u8)), light))
    }

    /// Gives the rows that it took.
    pub fn draw(&self, area: Rect, canvas: &mut Canvas) -> u16 {
        let raster = self.raster;
        if raster.cells.is_empty() || area.is_empty() {
            return 0;
        }
        let (width, height) = self.size(area);
        let first =
            |cell, shown, all| (0..shown).find(|&it| covered(it, shown, all).contains(&cell));
        let marked = first(self.selected.0, height, raster.rows).map(|it| it / 2);
        let marked = marked.zip(first(self.selected.1, width, raster.columns));
        for (y, top) in (area.y..).zip((0..height).step_by(2)) {
            let halves = [top, top + 1].map(|it| covered(it, height, raster.rows));
            for (x, column) in (area.x..).zip(0..width) {
                let (at, columns) = (Position::new(x, y), covered(column, width, raster.columns));
                let tallies = halves
                    .clone()
                    .map(|rows| raster.within(rows, columns.clone()));
                let is_selected = Some((top / 2, column)) == marked;
                let (symbol, style) = self.look(tallies, is_selected, canvas);
                canvas.glyph(at, symbol, 1, style);
                let target = (self.target)(halves[0].start, columns.start);
                canvas.on_click(Rect::new(x, y, 1, 1), move || Event::Picked(target.clone()));
            }
        }
        height.div_ceil(2) as u16
    }

    fn look(
        &self,
        [upper, lower]: [Tally; 2],
        is_selected: bool,
        canvas: &Canvas,
    ) -> (&str, Style) {
        let mut both = upper;
        both.add(&lower);
        let pixel = self.pixel(&both);
        if let Some((sign, role)) = flaw(&both) {
            let style = canvas.style(role);
            return (sign, if is_selected { style.reversed() } else { style });
        }
        match (pixel, self.pixel(&upper), self.pixel(&lower)) {
            (Some((colour, light)), ..) if is_selected && self.has_colours => {
                let ink = exact_colour([if light > 0.5 { 0 } else { 255 }; 3]);
                ("◆", Style::new().fg(ink).bg(colour))
            }
            _ if is_selected => ("◆", canvas.style(Role::Strong)),
            (None, ..) => (self.nothing, canvas.style(Role::Muted)),
            (Some((_, light)), ..) if !self.has_colours => (shade(light), canvas.style(Role::Text)),
            (_, Some((upper, _)), Some((lower, _))) if upper == lower => {
                (" ", Style::new().bg(upper))
            }
            (_, Some((upper, _)), Some((lower, _))) => ("▄", Style::new().fg(lower).bg(upper)),
            (Some((colour, _)), Some(_), None) => ("▀", Style::new().fg(colour)),
            (Some((colour, _)), None, _) => ("▄", Style::new().fg(colour)),
        }
    }

    /// The map and, under a heat map, which colour is which number. Gives the rows that they took.
    pub fn draw_with_scale(&self, area: Rect, canvas: &mut Canvas) -> u16 {
        let has_scale = matches!(self.paint, Paint::Heat)
            && self.total.least < self.total.greatest
            && area.height > 2;
        let used = self.draw(
            Rect {
                height: area.height - u16::from(has_scale),
                ..area
            },
            canvas,
        );
        if has_scale {
            let (y, muted) = (area.y + used, canvas.style(Role::Muted));
            let start = canvas.text(area.x, y, &format!("{} ", brief(self.total.least)), muted);
            for step in 0..SCALE_STEPS {
                let share = f64::from(step) / f64::from(SCALE_STEPS - 1);
                let (symbol, style) = match self.has_colours {
                    true => ("■", Style::new().fg(heat(share))),
                    false => (shade(share), canvas.style(Role::Text)),
                };
                canvas.glyph(Position::new(start + step, y), symbol, 1, style);
            }
            canvas.text(
                start + SCALE_STEPS + 1,
                y,
                &brief(self.total.greatest),
                muted,
            );
        }
        used + u16::from(has_scale)
    }
}
