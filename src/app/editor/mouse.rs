//! Clicks, drags and the wheel.

use std::ops::Range;
use std::time::Duration;

use crossterm::event::{KeyModifiers, MouseButton, MouseEventKind};
use ratatui::layout::Position;

use super::editing::with_document;
use super::{Editor, Region};
use crate::app::buffers::Edge;
use crate::app::{Context, Mouse, Pane, PaneInput, Signal, Workspace};
use crate::text::{Document, Selection};

/// The longest gap between the clicks of a double or triple click.
const REPEAT: Duration = Duration::from_millis(500);
const WHEEL_COLUMNS: isize = 8;

/// What a click selects, and a drag adds at a time.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Unit {
    Character,
    Word,
    Line,
}

impl Unit {
    fn at(self, document: &Document, offset: usize) -> Range<usize> {
        match self {
            Self::Character => offset..offset,
            Self::Word => document.word_at(offset),
            Self::Line => document.line_at(offset),
        }
    }
}

#[derive(Clone, Copy)]
struct Press {
    cell: (i32, i32),
    time: Duration,
    unit: Unit,
    /// The offset from which a drag selects.
    origin: usize,
}

/// What a drag does.
#[derive(Clone, Copy)]
enum Held {
    Text,
    /// Selects a column, from this line and display column.
    Column(usize, usize),
    Edge(Edge),
}

#[derive(Default)]
pub(super) struct Pointer {
    last: Option<Press>,
    held: Option<Held>,
}

/// The screen's cell under the pointer.
fn cell_of(mouse: Mouse) -> Position {
    Position::new(mouse.column.max(0) as u16, mouse.row.max(0) as u16)
}

impl Editor {
    pub(super) fn mouse(&mut self, mut mouse: Mouse, cx: &mut Context) {
        let pane = cx.layout.area(Pane::Editor).unwrap_or_default();
        mouse.column += i32::from(pane.x);
        mouse.row += i32::from(pane.y);
        let under = self.regions(cx).and_then(|it| it.at(cell_of(mouse)));
        let split = under.map_or(cx.buffers.focused_split(), |region| region.split);
        match mouse.kind {
            MouseEventKind::Down(MouseButton::Left) => self.pointer.held = self.press(mouse, cx),
            MouseEventKind::Up(MouseButton::Left) => self.pointer.held = None,
            MouseEventKind::Drag(MouseButton::Left) => _ = self.drag(mouse, cx),
            MouseEventKind::ScrollLeft => self.scroll(split, 0, -WHEEL_COLUMNS, cx),
            MouseEventKind::ScrollRight => self.scroll(split, 0, WHEEL_COLUMNS, cx),
            MouseEventKind::ScrollUp | MouseEventKind::ScrollDown => {
                self.scroll(split, PaneInput::Mouse(mouse).rows_moved(0), 0, cx);
            }
            _ => {}
        }
    }

    fn press(&mut self, mouse: Mouse, cx: &mut Context) -> Option<Held> {
        let (regions, at) = (self.regions(cx)?, cell_of(mouse));
        if let Some(index) = self.completion_under(at, cx) {
            self.completions.accept_at(index, cx);
            return None;
        }
        let region = regions.at(at);
        if let Some(region) = region {
            cx.buffers.focus_split(region.split);
        }
        let Some(region) = region.filter(|region| region.body.contains(at)) else {
            self.catch_up(cx);
            let edge = regions
                .edges
                .into_iter()
                .find(|edge| edge.area.contains(at));
            return edge.map(Held::Edge);
        };
        let (offset, column) = (self.offset_under(mouse, cx)?, at.x - region.body.x);
        let buffer = cx.buffers.active()?;
        if column == 0 && region.frame.gutter > 0 {
            let line = buffer.document.position(offset).line;
            cx.signal(Signal::GutterClicked(line));
            return None;
        }
        if mouse
            .modifiers
            .intersects(KeyModifiers::ALT | KeyModifiers::CONTROL)
        {
            let (line, cell) = self.corner_under(mouse, cx)?;
            with_document(cx, |it, _| {
                it.select(it.selections().with(Selection::caret(offset)))
            });
            self.dismiss();
            return Some(Held::Column(line, cell));
        }
        let cell = (mouse.column, mouse.row);
        let again = self
            .pointer
            .last
            .filter(|last| last.cell == cell && cx.now.saturating_sub(last.time) <= REPEAT);
        let unit = match again.map(|last| last.unit) {
            _ if column < region.frame.gutter => Unit::Line,
            Some(Unit::Character) => Unit::Word,
            Some(Unit::Word) => Unit::Line,
            Some(Unit::Line) | None => Unit::Character,
        };
        let origin = match mouse.modifiers.contains(KeyModifiers::SHIFT) {
            true => buffer.selection().anchor,
            false => offset,
        };
        let press = Press {
            cell,
            time: cx.now,
            unit,
            origin,
        };
        self.pointer.last = Some(press);
        self.dismiss();
        self.select_to(press, offset, cx);
        Some(Held::Text)
    }

    fn completion_under(&self, at: Position, workspace: &Workspace) -> Option<usize> {
        let area = self.popup_area(workspace)?;
        let row = area.contains(at).then(|| usize::from(at.y - area.y))?;
        Some(self.popup()?.shown(area.height).start + row)
    }

    fn drag(&mut self, mut mouse: Mouse, cx: &mut Context) -> Option<()> {
        match self.pointer.held? {
            Held::Text => {
                let press = self.pointer.last?;
                // The pointer cannot go above the top row of the screen.
                if mouse.row == 0 && press.cell.1 > 0 {
                    mouse.row = -1;
                }
                self.select_to(press, self.offset_under(mouse, cx)?, cx);
            }
            Held::Column(line, cell) => {
                let to = self.corner_under(mouse, cx)?;
                with_document(cx, |it, settings| {
                    it.select_column((line, cell), to, settings.tab_width)
                });
            }
            Held::Edge(edge) => {
                let room = self.regions(cx)?.room;
                cx.buffers.splits_mut().drag(edge, cell_of(mouse), room);
            }
        }
        self.reveal_cursor(cx);
        Some(())
    }

    fn select_to(&mut self, press: Press, offset: usize, cx: &mut Context) {
        with_document(cx, |document, _| {
            // The text may have been reloaded under a held button.
            let origin = press.origin.min(document.text().len_chars());
            let [from, to] = [origin, offset].map(|at| press.unit.at(document, at));
            document.select(match offset < origin {
                true => Selection::new(from.end, to.start),
                false => Selection::new(from.start, to.end),
            });
        });
        self.reveal_cursor(cx);
    }

    fn offset_under(&self, mouse: Mouse, workspace: &Workspace) -> Option<usize> {
        let (buffer, Region { body, frame, .. }) =
            (workspace.buffers.active()?, self.region(workspace)?);
        let (column, row) = (
            mouse.column - i32::from(body.x + frame.gutter),
            mouse.row - i32::from(body.y),
        );
        Some(
            buffer
                .view
                .viewport
                .offset_at(column, row, &buffer.document, frame),
        )
    }

    /// The line under the pointer, and its display column, which may lie past the line's end.
    fn corner_under(&self, mouse: Mouse, workspace: &Workspace) -> Option<(usize, usize)> {
        let (buffer, Region { body, frame, .. }) =
            (workspace.buffers.active()?, self.region(workspace)?);
        let (document, column) = (
            &buffer.document,
            mouse.column - i32::from(body.x + frame.gutter),
        );
        let position = document.position(self.offset_under(mouse, workspace)?);
        let pointed = buffer.view.viewport.cell_at(column, document, frame);
        Some((
            position.line,
            document.cell(position, frame.wrap.tab_width).max(pointed),
        ))
    }
}
