//! A plane fitted to an area: its title, its rulers and its cells, for one layer or for all.

use std::collections::BTreeSet;
use std::ops::Range;

use ratatui::layout::{Position, Rect, Size};

use super::bands::{Bands, Ruler};
use super::looks::{Look, MARKED, Mark, SELECTED, draw_selected};
use super::plane::Plane;
use super::{GAP, words};
use crate::geometry::layout::Spot;
use crate::theme::Role;
use crate::ui::notes::{Piece, put};
use crate::ui::{Canvas, text};

/// The title and the ruler.
const HEADING: u16 = 2;
/// Layers stand side by side only if each gets this much, or a cell for each place.
const LEAST_LAYER: Size = Size::new(12, 4);
const MOST_LAYERS: u64 = 32;
/// How many columns a place may get for each row that it gets. At 2 it is square.
const WIDEST: f64 = 4.0;

pub struct Panel<'a> {
    plane: &'a Plane<'a>,
    /// What it takes.
    pub area: Rect,
    rulers: [Ruler; 2],
    bands: [Bands; 2],
    layers: Range<u64>,
    layers_across: u16,
    gutter: u16,
    /// The width of a cell with its index in it.
    label: u16,
}

fn digits(number: impl ToString) -> u16 {
    number.to_string().len() as u16
}

impl<'a> Panel<'a> {
    pub fn new(plane: &'a Plane<'a>, room: Rect) -> Self {
        let depth = plane.rulers[2].len();
        let layer = plane.anchor[2];
        let one = Self::of_layers(plane, layer..layer + 1, 1, room);
        if depth == 1 || depth > MOST_LAYERS || plane.picture.is_close {
            return one;
        }
        let all = (1..=depth as u16).map(|across| Self::of_layers(plane, 0..depth, across, room));
        let is_legible = |it: &Self| {
            let least = [LEAST_LAYER.width, LEAST_LAYER.height].map(u64::from);
            let mut sides = it.bands.iter().zip(&it.rulers).zip(least);
            sides.all(|((bands, ruler), least)| u64::from(bands.cells()) >= least.min(ruler.len()))
                && it.area.union(room) == room
        };
        let best = all.filter(is_legible).max_by_key(Self::merit);
        best.unwrap_or(one)
    }

    fn of_layers(plane: &'a Plane<'a>, layers: Range<u64>, across: u16, room: Rect) -> Self {
        let names = words::down_label(plane);
        let name = names.iter().map(|it| text::width(it)).max().unwrap_or(1) as u16;
        let gutter = name + 1 + digits(plane.rulers[1].span.end - 1) + 1;
        let down = ((layers.end - layers.start) as u16).div_ceil(across);
        // In a volume each row of layers has a row that names them.
        let naming = u16::from(plane.rulers[2].len() > 1);
        let width = ((room.width + GAP).saturating_sub(gutter) / across).saturating_sub(GAP);
        let height = (room.height.saturating_sub(HEADING) / down).saturating_sub(naming);
        let label = digits((plane.picture.length - 1).max(0)) + 1;
        let mut rulers = [0, 1].map(|side| plane.rulers[side].clone());
        if plane.picture.is_close {
            let counts = [width / label, height].map(|it| u64::from(it.max(1)));
            for (side, ruler) in rulers.iter_mut().enumerate() {
                let count = counts[side].min(ruler.len());
                let at = plane.anchor[side];
                let first = (at / count * count).min(ruler.len() - count);
                ruler.span = first..first + count;
            }
        }
        let bands = fit(&rulers, [width, height], label);
        let size = Size::new(
            (gutter + across * (bands[0].cells() + GAP) - GAP)
                .max(words::least_title(plane).min(room.width)),
            HEADING + down * (bands[1].cells() + naming),
        );
        Self {
            plane,
            area: Rect::from((room.as_position(), size)),
            rulers,
            bands,
            layers,
            layers_across: across,
            gutter,
            label,
        }
    }

    /// The cells that it fills. Rows count for more, and cells that add no detail for less.
    pub fn merit(&self) -> u64 {
        let side = |it: &Bands| u64::from(it.cells()) + it.ranges.len() as u64;
        let [columns, rows] = self.bands.each_ref().map(side);
        let exactness = 1 + u64::from(self.bands.iter().all(Bands::is_one_each));
        exactness * columns * (rows * rows * rows).isqrt() * (self.layers.end - self.layers.start)
    }

    /// Gives what its title had no room for.
    pub fn draw(&self, canvas: &mut Canvas) -> Vec<Piece> {
        let mut marks = BTreeSet::new();
        let is_volume = self.plane.rulers[2].len() > 1;
        let [columns, rows] = self.bands.each_ref().map(Bands::cells);
        let is_alone = self.layers.end - self.layers.start == 1;
        for (number, layer) in (0..).zip(self.layers.clone()) {
            let (across, down) = (number % self.layers_across, number / self.layers_across);
            let naming = u16::from(is_volume);
            let corner = Position::new(
                self.area.x + self.gutter + across * (columns + GAP),
                self.area.y + HEADING + down * (rows + naming),
            );
            if down == 0 {
                self.draw_top_ruler(layer, corner, canvas);
            }
            if across == 0 {
                self.draw_left_ruler(down, corner, canvas);
            }
            self.draw_cells(layer, corner, &mut marks, canvas);
            let under = Rect::new(corner.x, corner.y + rows, columns + GAP - 1, 1);
            match (is_volume, is_alone) {
                (false, _) => {}
                (true, true) => self.draw_depth(under, canvas),
                (true, false) => self.draw_layer_name(layer, under, canvas),
            }
        }
        let [title, rest] = words::title(self.plane, &marks, self.area.width);
        put(&title, self.area, canvas);
        rest
    }

    fn selected_in(&self, layer: u64) -> Option<Spot> {
        self.plane.selected.filter(|it| it[2] == layer)
    }

    fn draw_layer_name(&self, layer: u64, row: Rect, canvas: &mut Canvas) {
        let name = words::side_name(self.plane, 2);
        let (mark, role) = match self.selected_in(layer) {
            Some(_) => ("↑ ", self.plane.role(2)),
            None => ("", Role::Muted),
        };
        let mut text = format!("{mark}{name} = {layer}");
        if text::width(&text) > usize::from(row.width) {
            text.retain(|it| it != ' ');
        }
        put(&[(text, role)], row, canvas);
    }

    /// With one layer in view, a row that says where it lies among the rest.
    fn draw_depth(&self, row: Rect, canvas: &mut Canvas) {
        let (ruler, layer) = (&self.plane.rulers[2], self.layers.start);
        let name = format!("{} = {layer} ", words::side_name(self.plane, 2));
        let x = canvas.text(self.area.x, row.y, &name, canvas.style(self.plane.role(2)));
        let count = format!(" of {}", ruler.len());
        let room = self.area.right().saturating_sub(x + digits(&count));
        let mut bands = ruler.bands(room);
        bands.pitch = bands.pitch.min(2);
        for (number, band) in (0..).zip(&bands.ranges) {
            let cell = Rect::new(x + number * bands.pitch, row.y, bands.pitch, 1);
            let mut look = self.plane.look_of_layer(band.end - 1);
            look.block = look.block.filter(|_| !bands.joins_blocks);
            look.draw(None, cell, canvas);
            if band.contains(&layer) {
                draw_selected(SELECTED, None, cell, canvas);
            }
            let [across, down, _] = self.plane.anchor;
            self.on_click([across, down, band.start], cell, canvas);
        }
        canvas.text(x + bands.cells(), row.y, &count, canvas.style(Role::Muted));
    }

    /// The places worth a number, the selected one first.
    fn ticks(&self, side: usize, selected: Option<u64>) -> Vec<(u64, u16, Role)> {
        let (ruler, bands) = (&self.rulers[side], &self.bands[side]);
        let tiles = ruler.tiles().take(if bands.joins_blocks { 0 } else { 256 });
        let is_roomy = bands.pitch > [digits(ruler.span.end), 0][side];
        let rest = bands.ranges.iter().map(|it| it.start);
        let rest = rest.filter(|_| is_roomy && bands.is_one_each());
        let plain = [ruler.span.start].into_iter().chain(ruler.edges.clone());
        let last = bands.joins_blocks.then_some(ruler.span.end - 1);
        let plain = plain.chain(tiles).chain(rest).chain(last);
        let all = selected.map(|it| (it, self.plane.role(side))).into_iter();
        all.chain(plain.map(|it| (it, Role::Muted)))
            .filter_map(|(place, role)| Some((place, bands.offset(place)?, role)))
            .collect()
    }

    fn draw_top_ruler(&self, layer: u64, corner: Position, canvas: &mut Canvas) {
        let (cells, pitch) = (self.bands[0].cells(), self.bands[0].pitch);
        let is_over = |it: &Spot| {
            let place = |layer: u64| (layer - self.layers.start) % u64::from(self.layers_across);
            place(it[2]) == place(layer)
        };
        let selected = self.plane.selected.filter(is_over).map(|it| it[0]);
        let mut taken: Vec<Range<u16>> = Vec::new();
        for (place, offset, role) in self.ticks(0, selected) {
            let width = digits(place);
            let middle = offset + pitch.saturating_sub(width + 1).div_ceil(2);
            let (start, label) = match role {
                Role::Muted => (middle.min(cells.saturating_sub(width)), place.to_string()),
                _ if pitch > width => (middle, place.to_string()),
                _ if offset + width >= cells && offset >= width => {
                    (offset - width, format!("{place}▼"))
                }
                _ => (offset, format!("▼{place}")),
            };
            let end = start + text::width(&label) as u16;
            if taken.iter().all(|it| end < it.start || it.end < start) {
                canvas.text(corner.x + start, corner.y - 1, &label, canvas.style(role));
                taken.push(start..end);
            }
        }
    }

    fn draw_left_ruler(&self, down: u16, corner: Position, canvas: &mut Canvas) {
        let names = words::down_label(self.plane).into_iter();
        let rows = self.bands[1].cells();
        for (y, name) in (corner.y..corner.y + rows).zip(names.filter(|_| down == 0)) {
            canvas.text(self.area.x, y, &name, canvas.style(self.plane.role(1)));
        }
        let is_beside = |it: &Spot| {
            (it[2] - self.layers.start) / u64::from(self.layers_across) == u64::from(down)
        };
        let selected = self.plane.selected.filter(is_beside).map(|it| it[1]);
        let mut taken = BTreeSet::new();
        for (place, offset, role) in self.ticks(1, selected) {
            let y = corner.y + offset + (self.bands[1].pitch - 1) / 2;
            if taken.insert(y) {
                let label = format!("{place}{}", if role == Role::Muted { "" } else { "▶" });
                canvas.text(corner.x - 1 - digits(place), y, &label, canvas.style(role));
            }
        }
    }

    /// A cell for several places goes by its first, its second and its last, across and down.
    fn row_of_looks(&self, band: &Range<u64>, layer: u64) -> Vec<Look> {
        let is_exact = self.bands.iter().all(Bands::is_one_each);
        let samples = [0, 1, u64::MAX].into_iter();
        let rows = samples.take(if is_exact { 1 } else { 3 }).map(|far| {
            let at = |band: &Range<u64>| band.start.saturating_add(far).min(band.end - 1);
            let spots = self.bands[0].ranges.iter();
            let spots: Vec<_> = spots.map(|it| [at(it), at(band), layer]).collect();
            self.plane.looks(&spots)
        });
        let worse = |(a, b): (Look, Look)| if b.mark > a.mark { b } else { a };
        let worst = rows.reduce(|a, b| a.into_iter().zip(b).map(worse).collect());
        worst.unwrap_or_default()
    }

    fn draw_cells(
        &self,
        layer: u64,
        corner: Position,
        marks: &mut BTreeSet<Mark>,
        canvas: &mut Canvas,
    ) {
        let [columns, rows] = &self.bands;
        let grid = self.plane.picture.shape.grid;
        let are_blocks_apart = !columns.joins_blocks
            && !rows.joins_blocks
            && (self.rulers.iter().all(|it| it.tile.is_some())
                || self.bands.iter().all(Bands::is_one_each)
                || u64::from(grid.x) * u64::from(grid.y)
                    <= (columns.ranges.len() * rows.ranges.len()) as u64);
        let is_exact = self.bands.iter().all(Bands::is_one_each);
        let has_labels = columns.pitch >= self.label && is_exact;
        let selected = self.selected_in(layer);
        let marked = self.plane.marked.filter(|it| it[2] == layer);
        let cell_of = |spot: Spot| columns.find(spot[0]).zip(rows.find(spot[1]));
        let mut own: BTreeSet<_> = self.plane.own_spots(layer).filter_map(cell_of).collect();
        own.retain(|it| Some(*it) != selected.and_then(cell_of));
        for (down, row) in (0..).zip(&rows.ranges) {
            let looks = self.row_of_looks(row, layer);
            for ((across, column), mut look) in (0..).zip(&columns.ranges).zip(looks) {
                let at = Position::new(
                    corner.x + across * columns.pitch,
                    corner.y + down * rows.pitch,
                );
                let cell = Rect::from((at, Size::new(columns.pitch, rows.pitch)));
                let spot = [column.start, row.start, layer];
                let label = has_labels.then(|| self.plane.index(spot)).flatten();
                let label = label.map(|it| it.to_string());
                look.block = look.block.filter(|_| are_blocks_apart);
                if look.mark == Mark::Busy && own.contains(&(across, down)) {
                    look.mark = Mark::Own;
                }
                match is_exact {
                    true => look.draw(label.as_deref(), cell, canvas),
                    false => look.draw_joined(cell, canvas),
                }
                marks.insert(look.mark);
                let meets = |it: Spot| (column.contains(&it[0]), row.contains(&it[1]));
                match selected.map(|it| (meets(it), it)) {
                    Some(((true, true), _)) => {
                        draw_selected(SELECTED, label.as_deref(), cell, canvas)
                    }
                    _ if marked.is_some_and(|it| meets(it) == (true, true)) => {
                        draw_selected(MARKED, label.as_deref(), cell, canvas)
                    }
                    _ if columns.pitch > 1 && is_exact => {}
                    Some(((true, _), it)) if row.end <= it[1] => {
                        look.draw_rule("│", Rect { width: 1, ..cell }, canvas)
                    }
                    Some(((_, true), it)) if column.end <= it[0] && rows.pitch == 1 => {
                        look.draw_rule("─", cell, canvas)
                    }
                    _ => {}
                }
                let is_selected = |it: &Spot| meets(*it) == (true, true);
                self.on_click(selected.filter(is_selected).unwrap_or(spot), cell, canvas);
            }
        }
    }

    fn on_click(&self, spot: Spot, cell: Rect, canvas: &mut Canvas) {
        if let Some(pick) = self.plane.pick(spot) {
            canvas.on_click(cell, self.plane.picture.knowledge.click(pick));
        }
    }
}

/// Fills the room as far as a place stays roughly square. Neither side shrinks below half of it.
fn fit(rulers: &[Ruler; 2], room: [u16; 2], label: u16) -> [Bands; 2] {
    let lengths = rulers.each_ref().map(|it| it.len() as f64);
    let [across, down] = [0, 1].map(|side| f64::from(room[side]) / lengths[side]);
    let whole = |scale: f64| if scale < 1.0 { scale } else { scale.floor() };
    let has_labels = across >= label.into() && down >= 1.0;
    let widest = (WIDEST * whole(down)).max(if has_labels {
        f64::from(label + 3)
    } else {
        0.0
    });
    let across = whole(across).min(widest);
    let tallest = if across > 1.0 {
        (across / 2.0).floor().max(1.0)
    } else {
        across
    };
    let scales = [across, whole(down).min(tallest)];
    [0, 1].map(|side| {
        let least = lengths[side].min((room[side] / 2).into());
        let cells = (scales[side] * lengths[side]).round().max(least);
        rulers[side].bands(cells as u16)
    })
}
