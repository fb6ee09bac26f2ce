//! The pictures of a grid's blocks, a block's threads and a warp's lanes.

use ratatui::layout::{Margin, Rect, Size};
use ratatui::style::Style;

use super::{View, counted, grouped};
use crate::app::grid::{BLOCKS_A_ROW, Event, LANES_A_ROW, Level, Target};
use crate::app::layout::split_rows;
use crate::geometry::ownership::Activity;
use crate::geometry::{Dim3, ThreadId, WARP_SIZE};
use crate::theme::Role;
use crate::ui::lattice::{CellSize, Lattice, Spot, Tile, Viewport};
use crate::ui::{Canvas, text};

/// Neighbouring warps, or blocks, take these in turn so that they differ without colour.
pub(super) const SHAPES: [&str; 2] = ["■", "●"];
pub(super) const NOTHING: &str = "·";
pub(super) const OUTSIDE: &str = "✗";
pub(super) const UNKNOWN: &str = "?";
const PARTLY: &str = "▪";

/// An extent as a lattice. One of rank 1 is folded into rows.
#[derive(Clone, Copy)]
struct Folded {
    extent: Dim3,
    columns: u64,
}

impl Folded {
    fn new(extent: Dim3, fold_at: u64) -> Self {
        let columns = match extent.rank() {
            1 => fold_at.min(extent.x.into()),
            _ => extent.x.into(),
        };
        Self { extent, columns }
    }

    fn spot(self, at: Dim3) -> Spot {
        let number = self.extent.linear(Dim3 { z: 0, ..at });
        [number % self.columns, number / self.columns, at.z.into()]
    }

    fn lattice<'a>(self, focus: Dim3, row_label: &'a dyn Fn(u64) -> String) -> Lattice<'a> {
        let rows = Dim3 {
            z: 1,
            ..self.extent
        }
        .count()
        .div_ceil(self.columns);
        Lattice {
            extent: [self.columns, rows, self.extent.z.into()],
            focus: self.spot(focus),
            row_label,
            numbers_columns: true,
        }
    }

    fn at(self, [column, row, layer]: Spot) -> Option<Dim3> {
        let (plane, number) = (
            Dim3 {
                z: 1,
                ..self.extent
            },
            row * self.columns + column,
        );
        (number < plane.count()).then(|| Dim3 {
            z: layer as u32,
            ..plane.at(number)
        })
    }
}

fn look(activity: Activity, turn: u64, canvas: &Canvas) -> (&'static str, Style) {
    match activity {
        Activity::Busy => (SHAPES[turn as usize % 2], canvas.theme.series(turn)),
        Activity::Partial => (PARTLY, canvas.theme.series(turn)),
        Activity::Idle => (NOTHING, canvas.style(Role::Muted)),
        Activity::OutOfRange => (OUTSIDE, canvas.style(Role::Error)),
        Activity::Unknown => (UNKNOWN, canvas.style(Role::Muted)),
    }
}

fn widest<'a>(texts: impl Iterator<Item = &'a String>) -> u16 {
    texts.map(|it| text::width(it) as u16).max().unwrap_or(1)
}

impl View<'_> {
    /// How many cells are worth more than seeing the rest in smaller ones.
    pub(super) fn enough_cells(&self) -> u64 {
        if self.large_cells { 1 } else { 256 }
    }

    fn activities(&self, block: Dim3) -> Vec<Activity> {
        match &self.scene.ownership {
            Some(ownership) if !ownership.is_blank() => ownership.threads(block),
            _ => vec![Activity::Busy; self.scene.shape.block.count() as usize],
        }
    }

    /// Each of these draws at the top of `area`, and gives the rows that it took.
    pub(super) fn draw_blocks(&self, area: Rect, canvas: &mut Canvas) -> u16 {
        let (shape, selected) = (self.scene.shape, self.scene.thread().block);
        let (folded, rank) = (Folded::new(shape.grid, BLOCKS_A_ROW), shape.grid.rank());
        let row_label = |row| match (rank, row) {
            (1, 0) => "blocks".to_owned(),
            _ => String::new(),
        };
        let mut lattice = folded.lattice(selected, &row_label);
        lattice.numbers_columns = false;
        let name = text::width(&shape.grid.at(shape.grid.count() - 1).label(rank)) as u16;
        let title = format!(
            "{} of {}",
            counted(shape.grid.count().into(), "block"),
            counted(shape.block.count().into(), "thread")
        );
        let legend = [
            (SHAPES[0], "busy"),
            (PARTLY, "partly"),
            (NOTHING, "idle"),
            (OUTSIDE, "out of range"),
        ];
        let body = self.draw_title(Level::Grid, &title, &legend, area, canvas);

        let nested = self.nested_sizes(name);
        let plain = [CellSize::framed(name.max(5)), CellSize::Label(name + 2)];
        let mut viewport = lattice.fit(body.as_size(), &[&nested[..], &plain].concat(), u64::MAX);
        let numbered = |row: u64| match rank {
            1 => format!("block {}", row * BLOCKS_A_ROW),
            _ => format!("y={row}"),
        };
        if !lattice.is_whole(&viewport) {
            lattice = folded.lattice(selected, &numbered);
            let sizes = [plain[0], CellSize::Label(2), CellSize::SpacedGlyph];
            viewport = lattice.fit(body.as_size(), &sizes, self.enough_cells().min(48));
        }
        lattice.draw(&viewport, body, canvas, |spot, cell, canvas| {
            if let Some(block) = folded.at(spot) {
                self.draw_block(block, viewport.size, cell, canvas);
            }
        });
        body.y - area.y + viewport.height()
    }

    /// The frames that have room for a whole block's threads, largest first.
    fn nested_sizes(&self, name: u16) -> [CellSize; 2] {
        let [columns, rows] = self.nested_spot(self.scene.shape.block.count() - 1);
        [2, 1].map(|pitch| {
            let width = (columns * pitch + 3).max(name + 3);
            CellSize::Framed(Size::new(width, rows + 1))
        })
    }

    /// Where a thread goes in its block's frame. Layers lie one under another.
    fn nested_spot(&self, number: u64) -> [u16; 2] {
        let block = self.scene.shape.block;
        let columns = match block.rank() {
            1 if block.x.is_multiple_of(16) => 16,
            1 => return [number as u16, 0],
            _ => u64::from(block.x),
        };
        let layer = u64::from(block.at(number).z);
        [(number % columns) as u16, (number / columns + layer) as u16]
    }

    fn draw_block(&self, block: Dim3, size: CellSize, cell: Rect, canvas: &mut Canvas) {
        let (shape, threads) = (self.scene.shape, self.activities(block));
        let (activity, number) = (Activity::of_block(&threads), shape.grid.linear(block));
        let (glyph, style) = look(activity, number, canvas);
        let glyph = if activity == Activity::Busy {
            SHAPES[0]
        } else {
            glyph
        };
        let caption = block.label(shape.grid.rank());
        let is_nested = self.nested_sizes(0).iter().any(|nested| {
            matches!((nested, size), (CellSize::Framed(least), CellSize::Framed(room))
                if least.height == room.height && least.width <= room.width)
        });
        let label = match size {
            _ if is_nested => String::new(),
            CellSize::Label(2) => glyph.to_owned(),
            CellSize::Label(_) => format!("{caption}{glyph}"),
            _ => bar(&threads),
        };
        let is_selected = block == self.scene.thread().block;
        Tile {
            glyph,
            label,
            caption,
            style,
            is_selected,
        }
        .draw(size, cell, canvas);
        canvas.on_click(cell, move || {
            Event::Clicked(Level::Grid, Target::Block(block))
        });
        if is_nested {
            self.draw_nested(block, &threads, cell.inner(Margin::new(2, 1)), canvas);
        }
    }

    fn draw_nested(&self, block: Dim3, threads: &[Activity], area: Rect, canvas: &mut Canvas) {
        let shape = self.scene.shape;
        let [last_column, _] = self.nested_spot(shape.block.count() - 1);
        let pitch = if last_column * 2 < area.width { 2 } else { 1 };
        for (number, &activity) in (0..).zip(threads) {
            let (glyph, style) = look(activity, shape.grid.linear(block), canvas);
            let id = ThreadId {
                block,
                thread: shape.block.at(number),
            };
            let tile = Tile {
                glyph: if activity == Activity::Busy {
                    SHAPES[0]
                } else {
                    glyph
                },
                style,
                is_selected: id == self.scene.thread(),
                ..Tile::default()
            };
            let [x, y] = self.nested_spot(number);
            let cell = Rect::new(area.x + x * pitch, area.y + y, pitch, 1);
            tile.draw(CellSize::Glyph, cell, canvas);
            canvas.on_click(cell, move || {
                Event::Clicked(Level::Grid, Target::Thread(id))
            });
        }
    }

    /// Tiles for some threads of the selected block, labelled with their elements.
    fn thread_tiles(&self, numbers: std::ops::Range<u64>, canvas: &Canvas) -> Vec<Tile> {
        let (shape, selected) = (self.scene.shape, self.scene.thread());
        let activities = self.activities(selected.block);
        let elements = self
            .scene
            .ownership
            .as_ref()
            .map(|it| it.first_elements(selected.block));
        let tile = |number: u64| {
            let (activity, thread) = (activities[number as usize], shape.block.at(number));
            let (glyph, style) = look(activity, shape.warp(thread).into(), canvas);
            let element = elements.as_ref().and_then(|all| all[number as usize]);
            Tile {
                label: match (activity, element) {
                    (Activity::OutOfRange, Some(element)) => format!("{OUTSIDE}{element}"),
                    (_, Some(element)) => element.to_string(),
                    (_, None) => glyph.to_owned(),
                },
                caption: thread.label(shape.block.rank()).replace(['(', ')'], ""),
                is_selected: thread == selected.thread,
                glyph,
                style,
            }
        };
        numbers.map(tile).collect()
    }

    fn tile_sizes(tiles: &[Tile]) -> [CellSize; 2] {
        let label = widest(tiles.iter().map(|tile| &tile.label));
        let caption = widest(tiles.iter().map(|tile| &tile.caption));
        [
            CellSize::framed(label.max(caption)),
            CellSize::Label(label.max(2)),
        ]
    }

    /// What the cells of a viewport show, for a title.
    fn cell_legend(&self, viewport: &Viewport) -> Vec<(&'static str, String)> {
        match (viewport.size, self.scene.subject.access()) {
            (CellSize::Label(_) | CellSize::Framed(_), Some(access)) => {
                vec![("", format!("each with its index in {}", access.array))]
            }
            _ => vec![
                ("■●", "busy, by warp".into()),
                (NOTHING, "idle".into()),
                (OUTSIDE, "out of range".into()),
            ],
        }
    }

    /// The rows of one layer of the picture of a block's threads.
    pub(super) fn thread_rows(&self) -> u16 {
        let block = self.scene.shape.block;
        let rows = if block.rank() == 1 {
            block.x.div_ceil(WARP_SIZE)
        } else {
            block.y
        };
        rows as u16 + u16::from(block.z > 1)
    }

    pub(super) fn draw_threads(&self, area: Rect, canvas: &mut Canvas) -> u16 {
        let (shape, selected) = (self.scene.shape, self.scene.thread());
        let folded = Folded::new(shape.block, WARP_SIZE.into());
        let row_label = |row| match shape.block.rank() {
            1 => format!("warp {row}"),
            _ => format!("y={row}"),
        };
        let lattice = folded.lattice(selected.thread, &row_label);
        let tiles = self.thread_tiles(0..shape.block.count(), canvas);
        let sizes = [
            &Self::tile_sizes(&tiles)[..],
            &[CellSize::SpacedGlyph, CellSize::Glyph],
        ]
        .concat();
        let body = self.under_title(area);
        let viewport = lattice.fit(body.as_size(), &sizes, self.enough_cells());
        let title = format!(
            "Block {}: {}",
            selected.block.label(shape.grid.rank()),
            counted(shape.warps_per_block().into(), "warp")
        );
        self.draw_title(
            Level::Block,
            &title,
            &self.cell_legend(&viewport),
            area,
            canvas,
        );
        lattice.draw(&viewport, body, canvas, |spot, cell, canvas| {
            if let Some(thread) = folded.at(spot) {
                tiles[shape.block.linear(thread) as usize].draw(viewport.size, cell, canvas);
                let target = Target::Thread(ThreadId { thread, ..selected });
                canvas.on_click(cell, move || Event::Clicked(Level::Block, target));
            }
        });
        body.y - area.y + viewport.height()
    }

    pub(super) fn draw_lanes(&self, area: Rect, canvas: &mut Canvas) -> u16 {
        let (shape, selected) = (self.scene.shape, self.scene.thread());
        let (warp, lane) = (shape.warp(selected.thread), shape.lane(selected.thread));
        let first = u64::from(warp * WARP_SIZE);
        let tiles = self.thread_tiles(
            first..(first + u64::from(WARP_SIZE)).min(shape.block.count()),
            canvas,
        );
        let folded = Folded::new(Dim3::line(tiles.len() as u32), LANES_A_ROW);
        let word = if area.width >= 60 { "lane " } else { "" };
        let row_label = |row| format!("{word}{}:", row * LANES_A_ROW);
        let mut lattice = folded.lattice(Dim3::new(lane, 0, 0), &row_label);
        lattice.numbers_columns = false;
        let body = self.under_title(area);
        let viewport = lattice.fit(
            body.as_size(),
            &Self::tile_sizes(&tiles),
            self.enough_cells(),
        );
        let title = match tiles.len() as u32 {
            WARP_SIZE => format!("Warp {warp}: {WARP_SIZE} threads in step"),
            used => format!(
                "Warp {warp}: {} of {WARP_SIZE} lanes in use",
                grouped(used.into())
            ),
        };
        self.draw_title(
            Level::Warp,
            &title,
            &self.cell_legend(&viewport),
            area,
            canvas,
        );
        lattice.draw(&viewport, body, canvas, |spot, cell, canvas| {
            if let Some(Dim3 { x: lane, .. }) = folded.at(spot) {
                tiles[lane as usize].draw(viewport.size, cell, canvas);
                let thread = shape.block.at(first + u64::from(lane));
                let target = Target::Thread(ThreadId { thread, ..selected });
                canvas.on_click(cell, move || Event::Clicked(Level::Warp, target));
            }
        });
        body.y - area.y + viewport.height()
    }

    pub(super) fn under_title(&self, area: Rect) -> Rect {
        split_rows(area, self.has_titles.into()).1
    }

    /// Draws a picture's title, with as much of its legend as fits, and gives the rows under it.
    pub(super) fn draw_title(
        &self,
        level: Level,
        title: &str,
        legend: &[(&str, impl AsRef<str>)],
        area: Rect,
        canvas: &mut Canvas,
    ) -> Rect {
        let role = if level == self.level {
            Role::Accent
        } else {
            Role::Strong
        };
        let mut spans = vec![canvas.span(title, role)];
        for (glyph, meaning) in legend {
            let entry = format!("  {}", format!("{glyph} {}", meaning.as_ref()).trim_start());
            if text::spans_width(&spans) + text::width(&entry) > usize::from(area.width) {
                break;
            }
            spans.push(canvas.span(entry, Role::Muted));
        }
        canvas.line(split_rows(area, self.has_titles.into()).0, &spans);
        self.under_title(area)
    }
}

/// A block's threads in five glyphs. Any at all of a kind take at least one.
fn bar(threads: &[Activity]) -> String {
    let share =
        |kind| (threads.iter().filter(|it| **it == kind).count() * 5).div_ceil(threads.len());
    let kinds = [
        (Activity::Idle, NOTHING),
        (Activity::Unknown, UNKNOWN),
        (Activity::OutOfRange, OUTSIDE),
    ];
    let rest = kinds
        .into_iter()
        .flat_map(|(kind, glyph)| std::iter::repeat_n(glyph, share(kind)));
    let rest: Vec<_> = rest.rev().take(5 - share(Activity::Busy).min(1)).collect();
    SHAPES[0].repeat(5 - rest.len()) + &rest.concat()
}
