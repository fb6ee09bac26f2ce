//! The pictures of an array: which thread owns which element.

use std::ops::Range;

use ratatui::layout::Rect;
use ratatui::style::Style;

use super::pictures::{NOTHING, OUTSIDE, SHAPES, UNKNOWN};
use super::{View, counted, grouped};
use crate::app::grid::{Event, Level, Target};
use crate::geometry::launch::{Access, Mode};
use crate::geometry::ownership::{Cover, Ownership, Visits};
use crate::theme::Role;
use crate::ui::lattice::{CellSize, Lattice, Tile};
use crate::ui::{Canvas, text};

const SEVERAL: &str = "2";
/// Out-of-range indices further than this from the array are drawn only once selected.
const NEAR: i128 = 2048;

/// Missing or sharing an element is a mistake only where it is written.
pub(super) fn flaw_role(access: &Access) -> Role {
    match access.mode {
        Mode::Write => Role::Warning,
        Mode::Atomic | Mode::Read => Role::Muted,
    }
}

impl View<'_> {
    pub(super) fn draw_data(&self, area: Rect, canvas: &mut Canvas) -> u16 {
        let Some((access, ownership)) = self.scene.data() else {
            return 0;
        };
        let (columns, span) = (self.scene.data_columns(), self.shown_span(ownership));
        let first_row = span.start.div_euclid(columns.into());
        let element = |column: u64, row: u64| {
            (first_row + i128::from(row)) * i128::from(columns) + i128::from(column)
        };
        let spot = |at: i128| {
            [
                at.rem_euclid(columns.into()) as u64,
                (at.div_euclid(columns.into()) - first_row) as u64,
                0,
            ]
        };
        let row_label = |row| element(0, row).to_string();
        let lattice = Lattice {
            extent: [columns, spot(span.end - 1)[1] + 1, 1],
            focus: spot(
                self.scene
                    .element
                    .unwrap_or(ownership.extent() - 1)
                    .max(span.start),
            ),
            row_label: &row_label,
            numbers_columns: true,
        };
        let body = self.under_title(area);
        let (sizes, with_blocks) = self.data_sizes(&span);
        let viewport = lattice.fit(body.as_size(), &sizes, self.enough_cells());
        let names_blocks = !matches!(viewport.size, CellSize::Label(width) if width < with_blocks);
        self.draw_data_title(viewport.size, names_blocks, area, canvas);

        let own = ownership.of_thread(self.scene.thread());
        let row_window = |row| {
            ownership
                .window(element(viewport.columns.start, row)..element(viewport.columns.end, row))
        };
        let windows: Vec<_> = viewport.rows.clone().map(row_window).collect();
        lattice.draw(&viewport, body, canvas, |[column, row, _], cell, canvas| {
            let at = element(column, row);
            let visits = windows[(row - viewport.rows.start) as usize].visits(at, 2);
            let mut tile = self.element_tile(at, &visits, names_blocks, canvas);
            if visits.found.len() > 1 {
                tile.style = tile.style.patch(canvas.style(flaw_role(access)));
            }
            if !tile.is_selected && visits.found.len() == 1 && !own.visits(at, 1).found.is_empty() {
                (tile.glyph, tile.style) = ("□", tile.style.patch(canvas.style(Role::Selection)));
            }
            tile.draw(viewport.size, cell, canvas);
            canvas.on_click(cell, move || {
                Event::Clicked(Level::Data, Target::Element(at))
            });
        });
        body.y - area.y + viewport.height()
    }

    fn shown_span(&self, ownership: &Ownership) -> Range<i128> {
        let (whole, extent) = (ownership.span(), ownership.extent());
        let [below, above] = ownership.nearest_outside();
        let start = below
            .filter(|&it| it >= -NEAR)
            .map_or(0, |_| whole.start.max(-NEAR));
        let end = above
            .filter(|&it| it < extent + NEAR)
            .map_or(extent, |_| whole.end.min(extent + NEAR));
        let selected = self.scene.element.unwrap_or(0);
        start.min(selected)..end.max(selected + 1)
    }

    /// Also gives the width of a label that names the block as well as the thread.
    fn data_sizes(&self, span: &Range<i128>) -> ([CellSize; 5], u16) {
        let digits = |number: i128| number.to_string().len() as u16;
        let [block, thread] = [self.scene.shape.grid, self.scene.shape.block]
            .map(|it| digits(i128::from(it.count()) - 1));
        let both = block + 1 + thread;
        let sizes = [
            CellSize::framed(both.max(digits(span.start)).max(digits(span.end))),
            CellSize::Label(both),
            CellSize::Label(thread + 1),
            CellSize::SpacedGlyph,
            CellSize::Glyph,
        ];
        (sizes, both)
    }

    fn draw_data_title(&self, size: CellSize, names_blocks: bool, area: Rect, canvas: &mut Canvas) {
        let Some((access, ownership)) = self.scene.data() else {
            return;
        };
        let count = match (self.scene.row_width(), ownership.length()) {
            (_, None) => "length unknown".to_owned(),
            (Some(width), Some(length)) => {
                format!(
                    "{} of {}",
                    counted((length as u128).div_ceil(width.into()), "row"),
                    grouped(width.into())
                )
            }
            (None, Some(length)) => counted(length as u128, "element"),
        };
        let (owner, several) = match size {
            CellSize::Glyph | CellSize::SpacedGlyph => (("■●", "by block"), SEVERAL),
            _ if names_blocks => (("", "each with its block:thread"), "2+"),
            _ => (("■●", "by block, with its thread"), "2+"),
        };
        let legend = [
            owner,
            (NOTHING, "missed"),
            (several, "twice or more"),
            (OUTSIDE, "out of range"),
        ];
        self.draw_title(
            Level::Data,
            &format!("Array {}: {count}", access.array),
            &legend,
            area,
            canvas,
        );
    }

    fn element_tile(&self, at: i128, visits: &Visits, names_block: bool, canvas: &Canvas) -> Tile {
        let (shape, muted) = (self.scene.shape, canvas.style(Role::Muted));
        let is_inside = self
            .scene
            .ownership
            .as_ref()
            .is_some_and(|it| (0..it.extent()).contains(&at));
        let plain = |glyph: &'static str, style| (glyph, glyph.to_owned(), style);
        let (glyph, label, style) = match (&visits.found[..], is_inside) {
            ([], false) => plain("", Style::new()),
            (_, false) => plain(OUTSIDE, canvas.style(Role::Error)),
            ([_, _, ..], true) => (SEVERAL, "2+".to_owned(), muted),
            _ if visits.doubtful => plain(UNKNOWN, muted),
            ([], true) => plain(NOTHING, muted),
            ([visit], true) => {
                let id = visit.moment.thread;
                let (block, thread) = (shape.grid.linear(id.block), shape.block.linear(id.thread));
                let chequer = [id.block.x, id.block.y, id.block.z].map(|it| it as usize % 2);
                let glyph = SHAPES[chequer.iter().sum::<usize>() % 2];
                let label = match names_block {
                    true => format!("{block}:{thread}"),
                    false => format!("{glyph}{thread}"),
                };
                (glyph, label, canvas.theme.series(block))
            }
        };
        let is_selected = self.scene.element == Some(at);
        Tile {
            glyph,
            label,
            caption: at.to_string(),
            style,
            is_selected,
        }
    }

    /// The whole array on one row, with a mark at each end where an index is out of range.
    pub(super) fn draw_strip(&self, row: Rect, canvas: &mut Canvas) {
        let Some((access, ownership)) = self.scene.data() else {
            return;
        };
        let [below, above] = ownership.nearest_outside();
        let mut x = canvas.text(
            row.x,
            row.y,
            &format!("{} ", access.array),
            canvas.style(Role::Strong),
        );
        let room = usize::from(row.width).saturating_sub(text::width(&access.array) + 3) as i128;
        let (extent, cells) = (ownership.extent(), ownership.extent().min(room));
        let outside = |at: i128| (at, OUTSIDE, canvas.style(Role::Error));
        let inside = (0..cells).map(|cell| {
            let range = cell * extent / cells..(cell + 1) * extent / cells;
            let (glyph, style) = self.stretch(access, ownership, range.clone(), canvas);
            (range.start, glyph, style)
        });
        let marks: Vec<_> = below
            .map(outside)
            .into_iter()
            .chain(inside)
            .chain(above.map(outside))
            .collect();
        for (at, glyph, style) in marks {
            let cell = Rect::new(x, row.y, 1, 1);
            canvas.on_click(cell, move || {
                Event::Clicked(Level::Data, Target::Element(at))
            });
            x = canvas.text(x, row.y, glyph, style);
        }
    }

    fn stretch(
        &self,
        access: &Access,
        ownership: &Ownership,
        range: Range<i128>,
        canvas: &Canvas,
    ) -> (&'static str, Style) {
        let Some(coverage) = ownership.coverage() else {
            return (UNKNOWN, canvas.style(Role::Muted));
        };
        let has = |cover| coverage.within(range.clone()).any(|it| it == cover);
        let flaw = canvas.style(flaw_role(access));
        match (has(Cover::Several), has(Cover::Missed), has(Cover::Once)) {
            (true, ..) => (SEVERAL, flaw),
            (false, true, true) => ("░", flaw),
            (false, true, false) => (NOTHING, flaw),
            // Blocks that change within a cell would only make a pattern of their own.
            _ if self.scene.row_width().is_some()
                || range.end - range.start > self.scene.shape.block.count().into() =>
            {
                ("█", canvas.theme.series(0))
            }
            _ => {
                let middle = range.start.midpoint(range.end - 1);
                let owners = ownership.window(range).visits(middle, 1).found;
                let block = owners
                    .first()
                    .map_or(0, |it| self.scene.shape.grid.linear(it.moment.thread.block));
                (["█", "▓"][block as usize % 2], canvas.theme.series(block))
            }
        }
    }
}
