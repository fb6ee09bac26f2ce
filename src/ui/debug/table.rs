//! The values as a table of rows by threads, or one row's in the block's shape.

use ratatui::layout::Rect;

use super::heat::{Map, Paint};
use super::numbers::{self, Grid, around, draw_cell};
use super::page::Page;
use crate::app::debug::contents::{Raster, Tally};
use crate::app::debug::{Event, Row, RowKind, Shown, Target};
use crate::app::layout::{split_columns, split_rows};
use crate::emulator::debug::{Column, Value};
use crate::theme::Role;
use crate::ui::notes::{Piece, put};
use crate::ui::{Canvas, text};

/// The most columns for a value in the table, and in the block's shape.
const WIDEST_IN_TABLE: usize = 8;
const WIDEST_IN_BLOCK: usize = 14;

fn exact(value: Option<&Value>) -> Piece {
    match value {
        None => ("·".to_owned(), Role::Muted),
        Some(Value::Bool(true)) => ("yes".to_owned(), Role::Success),
        Some(Value::Bool(false)) => ("no".to_owned(), Role::Muted),
        Some(Value::Unwritten) => ("?".to_owned(), Role::Warning),
        Some(Value::Unreadable(_)) => ("✗".to_owned(), Role::Error),
        Some(Value::Fields(fields)) => (
            format!("{{{}}}", joined(fields.iter().map(|it| &it.1))),
            Role::Text,
        ),
        Some(Value::Elements(first, count)) => {
            let more = if *count > first.len() as u64 {
                " …"
            } else {
                ""
            };
            (format!("[{}{more}]", joined(first.iter())), Role::Text)
        }
        Some(value) => (value.to_string(), numbers::role(value.number())),
    }
}

fn joined<'a>(values: impl Iterator<Item = &'a Value>) -> String {
    Vec::from_iter(values.map(|it| exact(Some(it)).0)).join(" ")
}

fn cell(value: Option<&Value>, width: usize) -> Piece {
    let (text, role) = exact(value);
    (
        numbers::shortened(&text, value.and_then(Value::number), width),
        role,
    )
}

pub(super) fn tally(value: Option<&Value>) -> Tally {
    match value {
        Some(Value::Unwritten) => Tally::of_unwritten(1),
        _ => Tally::of(value.and_then(Value::number).as_slice(), 0, 1),
    }
}

/// The one value that several threads have, unless any has another.
fn common(column: &Column) -> Option<&Value> {
    let mut all = column.each().flatten();
    let first = all.next().filter(|it| !matches!(it, Value::Bool(_)))?;
    (column.is_uniform() && all.next().is_some()).then_some(first)
}

impl Page<'_> {
    /// Gives the rows that it took.
    pub(super) fn draw_table(self, shown: &Shown, area: Rect, canvas: &mut Canvas) -> u16 {
        let (values, selected) = (&self.debugger.values, self.selection.thread);
        let visible = around(
            values.selected() as u64,
            shown.rows.len() as u64,
            area.height.saturating_sub(1).into(),
        );
        let rows = &shown.rows[visible.start as usize..visible.end as usize];
        let name = |row: &Row| {
            let has_members = row.column.as_ref().is_ok_and(|it| !it.members.is_empty());
            let sign = match (has_members, values.is_opened(row)) {
                (false, _) => "",
                (true, false) => " ▸",
                (true, true) => " ▾",
            };
            format!("{}{}{sign}", " ".repeat(row.depth()), row.name)
        };
        let names = shown
            .rows
            .iter()
            .map(|it| text::width(&name(it)))
            .max()
            .unwrap_or(0);
        let names = (names.max("thread".len()) as u16 + 1).min(area.width * 2 / 5);

        // Sized for the whole block, so that the columns stand still as the selection moves.
        let shape = shown.selection.launch().shape.block;
        let label = |thread: u64| shape.at(thread).label(shape.rank()).replace(['(', ')'], "");
        let varying = shown
            .rows
            .iter()
            .filter_map(|it| it.column.as_ref().ok())
            .filter(|it| common(it).is_none());
        let widths = varying
            .flat_map(Column::each)
            .map(|it| text::width(&exact(it).0));
        let widest =
            { widths }.try_fold(0, |most, it| (it < WIDEST_IN_TABLE).then_some(it.max(most)));
        let width = widest
            .unwrap_or(WIDEST_IN_TABLE)
            .max(label(shape.count() - 1).len());
        let (heading, body) = split_rows(area, 1);
        let (corner, top) = split_columns(heading, names);
        let threads = around(
            selected.into(),
            shape.count(),
            (top.width / (width as u16 + 1)).into(),
        );
        let places = |y: u16| {
            let xs = (top.x..).step_by(width + 1);
            threads
                .clone()
                .zip(xs)
                .map(move |(thread, x)| (thread as u32, Rect::new(x, y, width as u16 + 1, 1)))
        };
        let more = match (visible.start > 0, visible.end < shown.rows.len() as u64) {
            (false, false) => "",
            (true, false) => " ↑",
            (false, true) => " ↓",
            (true, true) => " ↑↓",
        };
        put(
            &[
                ("thread".to_owned(), Role::Muted),
                (more.to_owned(), Role::Accent),
            ],
            corner,
            canvas,
        );
        for (thread, place) in places(top.y) {
            let role = if thread == selected {
                Role::Accent
            } else {
                Role::Muted
            };
            draw_cell(
                &(label(thread.into()), role),
                thread == selected,
                place,
                canvas,
            );
        }
        for ((index, row), line) in (visible.start as usize..).zip(rows).zip(body.rows()) {
            let (left, right) = split_columns(line, names);
            let role = match row.kind {
                RowKind::Watch | RowKind::OfLine => Role::Accent,
                RowKind::Variable | RowKind::Member(_) => Role::Text,
            };
            put(&[(name(row), role)], left, canvas);
            if index == values.selected() {
                canvas.restyle(left, canvas.style(Role::Selection).bold());
            }
            on_click(row, None, line, canvas);
            match row.column.as_ref().map(|it| (it, common(it))) {
                Err(why) => _ = put(&[(format!(" ✗ {why}"), Role::Muted)], right, canvas),
                Ok((_, Some(value))) => {
                    let (text, role) = match (value, exact(Some(value))) {
                        (Value::Unwritten | Value::Unreadable(_), (_, role)) => {
                            (value.to_string(), role)
                        }
                        (_, piece) => piece,
                    };
                    put(
                        &[
                            (format!(" {text:>width$}"), role),
                            (" in all".to_owned(), Role::Muted),
                        ],
                        right,
                        canvas,
                    );
                }
                Ok((column, None)) => {
                    for (thread, place) in places(line.y) {
                        draw_cell(
                            &cell(column.get(thread as usize), width),
                            thread == selected,
                            place,
                            canvas,
                        );
                        on_click(row, Some(thread), place, canvas);
                    }
                }
            }
        }
        1 + rows.len() as u16
    }

    pub(super) fn draw_block_numbers(
        self,
        shown: &Shown,
        column: &Column,
        area: Rect,
        canvas: &mut Canvas,
    ) -> u16 {
        let block = shown.selection.launch().shape.block;
        let widest = column
            .each()
            .map(|it| text::width(&exact(it).0))
            .max()
            .unwrap_or(1);
        let is_number = column.each().flatten().all(|it| it.number().is_some());
        let width = widest.clamp(
            3,
            if is_number {
                WIDEST_IN_TABLE
            } else {
                WIDEST_IN_BLOCK
            },
        ) as u16
            + 1;
        let columns = u64::from(self.debugger.values.across(&shown.selection));
        let grid = Grid {
            count: block.count(),
            columns,
            selected: self.selection.thread.into(),
            cell_width: width,
            row_label: &|row| match (block.rank(), block.at(row * columns)) {
                (1, at) => at.x.to_string(),
                (2, at) => format!("y={}", at.y),
                (_, at) => format!("z={} y={}", at.z, at.y),
            },
            column_label: &|x| format!("{}{x}", if block.rank() == 1 { "+" } else { "" }),
            cell: &|thread, width| cell(column.get(thread as usize), width),
            target: &|thread| Target::Value(column.name.clone(), Some(thread as u32)),
        };
        grid.draw(area, canvas)
    }

    pub(super) fn draw_block_heat(
        self,
        shown: &Shown,
        column: &Column,
        area: Rect,
        canvas: &mut Canvas,
    ) -> u16 {
        let (length, selected) = (
            shown.selection.row_length() as usize,
            self.selection.thread as usize,
        );
        let rows = (shown.selection.threads() as usize).div_ceil(length);
        let raster = Raster::from_fn(rows, length, |row, x| tally(column.get(row * length + x)));
        let map = Map {
            raster: &raster,
            total: &raster.total(),
            paint: Paint::Heat,
            has_colours: self.has_colours(),
            selected: (selected / length, selected % length),
            nothing: "·",
            target: &|row, x| Target::Value(column.name.clone(), Some((row * length + x) as u32)),
        };
        map.draw_with_scale(area, canvas)
    }
}

fn on_click(row: &Row, thread: Option<u32>, area: Rect, canvas: &mut Canvas) {
    let name = row.name.clone();
    canvas.on_click(area, move || {
        Event::Picked(Target::Value(name.clone(), thread))
    });
}
