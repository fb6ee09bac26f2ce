//! A picture of cells in columns, rows and layers: blocks, threads, elements, banks.
//!
//! Only the cells around the focus are asked for, so a lattice can be of any size.

use std::ops::Range;

use ratatui::layout::{Position, Rect, Size};
use ratatui::style::Style;

use super::{Canvas, text};
use crate::theme::Role;

const LAYER_GAP: u16 = 2;
/// Columns of single glyphs are set in groups of this many, to be countable.
const GROUP: u64 = 8;

/// A column, a row and a layer.
pub type Spot = [u64; 3];

/// What a cell holds. Its size decides how much of that shows.
#[derive(Clone, Default)]
pub struct Tile {
    pub glyph: &'static str,
    pub label: String,
    pub caption: String,
    pub style: Style,
    pub is_selected: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CellSize {
    Glyph,
    SpacedGlyph,
    /// With room for a label this wide.
    Label(u16),
    /// A frame around this much room.
    Framed(Size),
}

impl CellSize {
    pub fn framed(width: u16) -> Self {
        Self::Framed(Size::new(width + 2, 1))
    }

    fn pitch(self) -> Size {
        match self {
            Self::Glyph => Size::new(1, 1),
            Self::SpacedGlyph => Size::new(2, 1),
            Self::Label(width) => Size::new(width + 1, 1),
            Self::Framed(inner) => Size::new(inner.width + 2, inner.height + 2),
        }
    }
}

pub struct Lattice<'a> {
    pub extent: Spot,
    pub focus: Spot,
    pub row_label: &'a dyn Fn(u64) -> String,
    /// Whether columns are numbered, where there is a row to spare.
    pub numbers_columns: bool,
}

/// The part of a lattice that fits an area.
pub struct Viewport {
    pub size: CellSize,
    pub columns: Range<u64>,
    pub rows: Range<u64>,
    layers: Range<u64>,
    layers_across: u64,
    gutter: u16,
    has_ruler: bool,
    has_layer_titles: bool,
}

impl Viewport {
    fn x(&self, column: u64) -> u16 {
        let gaps = match self.size {
            CellSize::Glyph => column / GROUP - self.columns.start / GROUP,
            _ => 0,
        };
        ((column - self.columns.start) * u64::from(self.size.pitch().width) + gaps) as u16
    }

    fn heading_rows(&self) -> u16 {
        u16::from(self.has_ruler) + u16::from(self.has_layer_titles)
    }

    fn layer_size(&self) -> Size {
        let (pitch, rows) = (self.size.pitch(), self.rows.end - self.rows.start);
        let width = self.x(self.columns.end - 1) + pitch.width;
        Size::new(
            width + LAYER_GAP,
            self.heading_rows() + rows as u16 * pitch.height,
        )
    }

    fn cells(&self) -> u64 {
        let ranges = [&self.columns, &self.rows, &self.layers];
        ranges.iter().map(|range| range.end - range.start).product()
    }

    pub fn height(&self) -> u16 {
        let bands = (self.layers.end - self.layers.start).div_ceil(self.layers_across);
        bands as u16 * self.layer_size().height
    }
}

/// The page of `room` things, out of `count`, that holds `focus`.
fn page(count: u64, room: u64, focus: u64) -> Range<u64> {
    let room = room.clamp(1, count.max(1));
    let first = (focus / room * room).min(count.saturating_sub(room));
    first..first + room
}

impl Lattice<'_> {
    /// The first of `sizes` that shows every cell; failing that, the first that shows `enough`
    /// or as many as the last does.
    pub fn fit(&self, room: Size, sizes: &[CellSize], enough: u64) -> Viewport {
        let smallest = self.viewport(room, sizes.last().copied().unwrap_or(CellSize::Glyph));
        let enough = enough.min(smallest.cells());
        let viewports = || sizes.iter().map(|&size| self.viewport(room, size));
        let fits = |it: &Viewport| {
            it.height() <= room.height
                && it.gutter + it.x(it.columns.start) + it.size.pitch().width <= room.width
        };
        let whole_rows = |it: &Viewport| it.columns.end - it.columns.start == self.extent[0];
        let is_enough =
            |it: &Viewport| it.cells() >= enough && (whole_rows(it) || self.extent[0] > 32);
        (viewports().filter(fits).find(|it| self.is_whole(it)))
            .or_else(|| viewports().filter(fits).find(is_enough))
            .unwrap_or(smallest)
    }

    pub fn is_whole(&self, viewport: &Viewport) -> bool {
        viewport.cells() == self.extent.into_iter().fold(1, u64::saturating_mul)
    }

    fn viewport(&self, room: Size, size: CellSize) -> Viewport {
        let ([columns, rows, layers], pitch) = (self.extent, size.pitch());
        let labels = [0, rows.saturating_sub(1)].map(|row| text::width(&(self.row_label)(row)));
        let gutter = match (labels[0].max(labels[1]) as u16, size) {
            (0, _) | (_, CellSize::Framed(_)) => 0,
            (width, CellSize::Label(_)) => width,
            (width, _) => width + 1,
        };
        // One column is kept for the marks that say that there is more.
        let width = u64::from(room.width.saturating_sub(gutter + 1));
        let across = match size {
            CellSize::Glyph if columns + columns.saturating_sub(1) / GROUP <= width => columns,
            CellSize::Glyph => ((width + 1) / (GROUP + 1) * GROUP).max(width.min(GROUP)),
            _ => width / u64::from(pitch.width),
        };
        let has_layer_titles = layers > 1 && room.height > 1;
        let height = room.height - u16::from(has_layer_titles);
        let has_ruler = self.numbers_columns
            && !matches!(size, CellSize::Framed(_))
            && (u64::from(height) > rows * layers.min(2) || height > 8);
        let down = (height - u16::from(has_ruler)) / pitch.height;
        let mut viewport = Viewport {
            size,
            columns: page(columns, across, self.focus[0]),
            rows: page(rows, down.into(), self.focus[1]),
            layers: 0..1,
            layers_across: 1,
            gutter,
            has_ruler,
            has_layer_titles,
        };
        let layer = viewport.layer_size();
        viewport.layers_across = ((width + u64::from(LAYER_GAP)) / u64::from(layer.width)).max(1);
        let bands = u64::from(room.height / layer.height).max(1);
        viewport.layers = page(layers, viewport.layers_across * bands, self.focus[2]);
        viewport
    }

    /// Draws the labels, and calls `cell` with each visible cell's place.
    pub fn draw(
        &self,
        viewport: &Viewport,
        area: Rect,
        canvas: &mut Canvas,
        mut cell: impl FnMut(Spot, Rect, &mut Canvas),
    ) {
        let (muted, layer_size, pitch) = (
            canvas.style(Role::Muted),
            viewport.layer_size(),
            viewport.size.pitch(),
        );
        for (number, layer) in (0..).zip(viewport.layers.clone()) {
            let (band, place) = (
                number / viewport.layers_across,
                number % viewport.layers_across,
            );
            let left = area.x + viewport.gutter + place as u16 * layer_size.width;
            let top = area.y + band as u16 * layer_size.height;
            self.draw_heading(viewport, layer, Position::new(left, top), canvas);
            for (down, row) in (0..).zip(viewport.rows.clone()) {
                let y = top + viewport.heading_rows() + down * pitch.height;
                if place == 0 && viewport.gutter > 0 {
                    let pad = usize::from(!matches!(viewport.size, CellSize::Label(_)));
                    let width = usize::from(viewport.gutter) - pad;
                    canvas.text(
                        area.x,
                        y,
                        &format!("{:>width$}", (self.row_label)(row)),
                        muted,
                    );
                }
                for column in viewport.columns.clone() {
                    let at = Position::new(left + viewport.x(column), y);
                    cell([column, row, layer], Rect::from((at, pitch)), canvas);
                }
            }
        }
        self.draw_more_marks(viewport, area, canvas);
    }

    fn draw_heading(&self, viewport: &Viewport, layer: u64, at: Position, canvas: &mut Canvas) {
        let muted = canvas.style(Role::Muted);
        if viewport.has_layer_titles {
            canvas.text(at.x, at.y, &format!("z={layer}"), muted);
        }
        let (y, mut free) = (at.y + u16::from(viewport.has_layer_titles), at.x);
        for column in viewport.columns.clone().filter(|_| viewport.has_ruler) {
            let (x, number) = (at.x + viewport.x(column), column.to_string());
            let x = match viewport.size {
                CellSize::Label(width) => x + (width + 1).saturating_sub(number.len() as u16),
                CellSize::SpacedGlyph if viewport.columns.end <= 10 => x,
                _ if column % GROUP == 0 => x,
                _ => continue,
            };
            if x >= free {
                free = canvas.text(x, y, &number, muted) + 1;
            }
        }
    }

    fn draw_more_marks(&self, viewport: &Viewport, area: Rect, canvas: &mut Canvas) {
        let across = viewport
            .layers_across
            .min(viewport.layers.end - viewport.layers.start);
        let x = area.x + viewport.gutter + across as u16 * viewport.layer_size().width - 1;
        let (top, bottom) = (
            area.y + viewport.heading_rows(),
            area.y + viewport.height() - 1,
        );
        let has_more =
            |shown: &Range<u64>, axis: usize| shown.end - shown.start < self.extent[axis];
        let marks = [
            (
                "…",
                (top + bottom) / 2,
                has_more(&viewport.columns, 0) || has_more(&viewport.layers, 2),
            ),
            ("↑", top, viewport.rows.start > 0),
            ("↓", bottom, viewport.rows.end < self.extent[1]),
        ];
        for (mark, y, _) in marks.into_iter().filter(|(.., is_shown)| *is_shown) {
            canvas.text(
                x.min(area.right().saturating_sub(1)),
                y,
                mark,
                canvas.style(Role::Muted),
            );
        }
    }
}

impl Tile {
    pub fn draw(&self, size: CellSize, cell: Rect, canvas: &mut Canvas) {
        let strong = canvas.style(Role::Strong);
        match size {
            CellSize::Glyph | CellSize::SpacedGlyph if self.is_selected => {
                canvas.text(
                    cell.x,
                    cell.y,
                    "▣",
                    strong.patch(canvas.style(Role::Selection)),
                );
            }
            CellSize::Glyph | CellSize::SpacedGlyph => {
                canvas.text(cell.x, cell.y, self.glyph, self.style);
            }
            CellSize::Label(_) => {
                let x = cell
                    .right()
                    .saturating_sub(text::width(&self.label) as u16)
                    .max(cell.x + 1);
                canvas.text(x, cell.y, &self.label, self.style);
                // The brackets stand in the gaps between cells.
                if self.is_selected {
                    canvas.text(x - 1, cell.y, "[", strong);
                    canvas.text(cell.right(), cell.y, "]", strong);
                    let marked = Rect::new(x - 1, cell.y, cell.right() + 2 - x, 1);
                    canvas.restyle(marked, strong.patch(canvas.style(Role::Selection)));
                }
            }
            CellSize::Framed(_) if self.glyph.is_empty() => {}
            CellSize::Framed(_) => {
                self.draw_frame(cell, canvas);
                let spare = cell.width.saturating_sub(text::width(&self.label) as u16);
                canvas.text(
                    cell.x + spare / 2,
                    cell.y + cell.height / 2,
                    &self.label,
                    self.style,
                );
            }
        }
    }

    /// The selected frame is heavy, and its caption is in brackets for ASCII's sake.
    fn draw_frame(&self, cell: Rect, canvas: &mut Canvas) {
        let (style, [rule, side, a, b, c, d]) = match self.is_selected {
            true => (canvas.style(Role::Strong), ["━", "┃", "┏", "┓", "┗", "┛"]),
            false => (canvas.style(Role::Border), ["─", "│", "╭", "╮", "╰", "╯"]),
        };
        let rule = rule.repeat(usize::from(cell.width) - 2);
        canvas.text(cell.x, cell.y, &format!("{a}{rule}{b}"), style);
        canvas.text(cell.x, cell.bottom() - 1, &format!("{c}{rule}{d}"), style);
        for y in cell.y + 1..cell.bottom() - 1 {
            canvas.text(cell.x, y, side, style);
            canvas.text(cell.right() - 1, y, side, style);
        }
        match self.is_selected {
            true => canvas.text(cell.x + 1, cell.y, &format!("[{}]", self.caption), style),
            false => canvas.text(cell.x + 2, cell.y, &self.caption, canvas.style(Role::Muted)),
        };
    }
}
