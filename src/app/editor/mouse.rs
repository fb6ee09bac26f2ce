//! Clicks, drags and the wheel.

use std::ops::Range;
use std::time::Duration;

use crossterm::event::{KeyModifiers, MouseButton, MouseEventKind};
use ratatui::layout::Position;

use super::Editor;
use super::editing::with_document;
use crate::app::{Context, Mouse, PaneInput, Signal, Workspace};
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

#[derive(Default)]
pub(super) struct Pointer {
    last: Option<Press>,
    held: bool,
}

impl Editor {
    pub(super) fn mouse(&mut self, mouse: Mouse, cx: &mut Context) {
        match mouse.kind {
            MouseEventKind::Down(MouseButton::Left) => {
                self.pointer.held = self.press(mouse, cx).is_some()
            }
            MouseEventKind::Up(MouseButton::Left) => self.pointer.held = false,
            MouseEventKind::Drag(MouseButton::Left) if self.pointer.held => self.drag(mouse, cx),
            MouseEventKind::ScrollLeft => self.scroll(0, -WHEEL_COLUMNS, cx),
            MouseEventKind::ScrollRight => self.scroll(0, WHEEL_COLUMNS, cx),
            MouseEventKind::ScrollUp | MouseEventKind::ScrollDown => {
                self.scroll(PaneInput::Mouse(mouse).rows_moved(0), 0, cx);
            }
            _ => {}
        }
    }

    /// Nothing, unless the press is on the text or the gutter.
    fn press(&mut self, mouse: Mouse, cx: &mut Context) -> Option<()> {
        let frame = self
            .frame(cx)
            .filter(|frame| mouse.row < frame.text.height.into())?;
        if let Some(index) = self.completion_under(mouse, cx) {
            self.completions.accept_at(index, cx);
            return None;
        }
        if mouse.column == 0 && frame.gutter > 0 {
            let offset = self.offset_under(mouse, cx)?;
            let line = cx.buffers.active()?.document.position(offset).line;
            cx.signal(Signal::GutterClicked(line));
            return None;
        }
        let cell = (mouse.column, mouse.row);
        let again = self
            .pointer
            .last
            .filter(|last| last.cell == cell && cx.now.saturating_sub(last.time) <= REPEAT);
        let unit = match again.map(|last| last.unit) {
            _ if mouse.column < frame.gutter.into() => Unit::Line,
            Some(Unit::Character) => Unit::Word,
            Some(Unit::Word) => Unit::Line,
            Some(Unit::Line) | None => Unit::Character,
        };
        let offset = self.offset_under(mouse, cx)?;
        let origin = match mouse.modifiers.contains(KeyModifiers::SHIFT) {
            true => cx.buffers.active()?.document.selection().anchor,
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
        Some(())
    }

    fn completion_under(&self, mouse: Mouse, workspace: &Workspace) -> Option<usize> {
        let area = self.popup_area(workspace)?;
        let at = Position::new(mouse.column.try_into().ok()?, mouse.row.try_into().ok()?);
        let row = area.contains(at).then(|| usize::from(at.y - area.y))?;
        Some(self.popup()?.shown(area.height).start + row)
    }

    fn drag(&mut self, mut mouse: Mouse, cx: &mut Context) {
        let Some(press) = self.pointer.last else {
            return;
        };
        // The pane starts on the top row of the screen, so the pointer cannot go above it.
        if mouse.row == 0 && press.cell.1 > 0 {
            mouse.row = -1;
        }
        if let Some(offset) = self.offset_under(mouse, cx) {
            self.select_to(press, offset, cx);
        }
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

    /// Outside the pane it reaches one cell past the edge, so that a drag scrolls gently.
    fn offset_under(&self, mouse: Mouse, workspace: &Workspace) -> Option<usize> {
        let (buffer, frame) = (workspace.buffers.active()?, self.frame(workspace)?);
        let viewport = self.viewport(buffer.id)?;
        let from = |start: usize, cells: i32, size: u16| {
            start.saturating_add_signed(cells.clamp(-1, size.into()) as isize)
        };
        let line = from(viewport.top, mouse.row, frame.text.height);
        let cell = from(
            viewport.left,
            mouse.column - i32::from(frame.gutter),
            frame.text.width,
        );
        Some(
            buffer
                .document
                .offset_at_cell(line, cell, workspace.settings.editor.tab_width),
        )
    }
}
