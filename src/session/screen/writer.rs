//! Writes changed cells, and tracks the terminal's cursor and pen so as not to repeat them.

use std::fmt::Write;

use ratatui::buffer::{Buffer, Cell};
use ratatui::layout::Position;
use unicode_width::UnicodeWidthStr;

use super::pen::Pen;
use super::scroll::{self, Scroll};
use crate::session::terminal::{Erase, Terminal};

/// Fewer blanks than this are cheaper as spaces than as an erase and a move.
const SHORTEST_ERASE: usize = 9;
/// An update longer than this may arrive in pieces, with the cursor seen darting about.
const HIDE_CURSOR_BYTES: usize = 1000;

/// What is known of the terminal. `None` is unknown.
#[derive(Clone, Copy, Default)]
pub(super) struct TerminalState {
    at: Option<Position>,
    pen: Option<Pen>,
    cursor_shown: Option<bool>,
}

pub(super) struct Writer {
    out: String,
    terminal: Terminal,
    known: TerminalState,
    /// Where the cursor must end.
    cursor: Option<Position>,
    /// What the terminal saved when it last left that place.
    saved: Option<TerminalState>,
}

/// Each cell that starts a glyph, with its column and width.
pub(super) fn glyphs(row: &[Cell]) -> impl Iterator<Item = (usize, &Cell, usize)> {
    let mut x = 0;
    std::iter::from_fn(move || {
        let cell = row.get(x)?;
        let width = if cell.symbol().len() == 1 {
            1
        } else {
            cell.symbol().width().clamp(1, 2)
        };
        x += width;
        Some((x - width, cell, width))
    })
}

impl Writer {
    pub(super) fn new(terminal: Terminal, known: TerminalState, cursor: Option<Position>) -> Self {
        Self {
            out: String::new(),
            terminal,
            known,
            cursor,
            saved: None,
        }
    }

    pub(super) fn len(&self) -> usize {
        self.out.len()
    }

    pub(super) fn finish(self) -> (String, TerminalState) {
        (self.out, self.known)
    }

    pub(super) fn raw(&mut self, sequence: &str) {
        self.out.push_str(sequence);
    }

    pub(super) fn scroll(&mut self, Scroll { area, by }: &Scroll, screen_width: u16) {
        let direction = if *by > 0 { 'S' } else { 'T' };
        let (top, bottom, count) = (area.top() + 1, area.bottom(), by.abs());
        let _ = write!(self.out, "\x1b[{top};{bottom}r");
        let _ = match (area.left() + 1, area.right()) {
            _ if area.width == screen_width => write!(self.out, "\x1b[{count}{direction}"),
            (left, right) => write!(
                self.out,
                "\x1b[?69h\x1b[{left};{right}s\x1b[{count}{direction}\x1b[s\x1b[?69l"
            ),
        };
        self.raw("\x1b[r");
        self.known.at = None;
    }

    /// Draws `new` over a screen whose rows `old` gives, where it knows them.
    pub(super) fn paint<'a>(&mut self, new: &Buffer, old: impl Fn(u16) -> Option<&'a [Cell]>) {
        for y in 0..new.area.height {
            let (new, old) = (scroll::row(new, y), old(y));
            if old != Some(new) {
                self.paint_row(y, new, old);
            }
        }
    }

    pub(super) fn paint_row(&mut self, y: u16, new: &[Cell], old: Option<&[Cell]>) {
        let changed = |x: usize| {
            old.is_none_or(|old| !looks_same(&old[x], &new[x]) || x > 0 && is_wide(&old[x - 1]))
        };
        let mut done = 0;
        for (x, cell, width) in glyphs(new) {
            if x < done || !changed(x) {
                continue;
            }
            let at = Position::new(x as u16, y);
            self.bridge_to(at, new);
            let mut pen = Pen::of(cell, self.terminal.colours);
            if cell.symbol() == " " {
                pen = pen.for_space(self.known.pen);
            }
            pen.write_change(self.known.pen, &mut self.out);
            self.known.pen = Some(pen);
            // The last cell is written, not erased, or tmux leaves the row's end out of a capture.
            let blanks = new[x..new.len() - 1]
                .iter()
                .take_while(|next| is_blank(next) && next.bg == cell.bg)
                .count();
            let needed = (x..x + blanks)
                .rfind(|x| changed(*x))
                .map_or(0, |last| last + 1 - x);
            if needed >= SHORTEST_ERASE
                && (self.terminal.erase == Erase::CurrentBackground || !pen.has_background())
            {
                let _ = write!(self.out, "\x1b[{needed}X");
                done = x + needed;
                continue;
            }
            super::push_symbol(&mut self.out, cell.symbol(), width, self.terminal.glyphs);
            // Terminals disagree on the width of emoji and clusters, so trust no position after one.
            let is_certain = width == 1 && cell.symbol().len() <= 3 && x + 1 < new.len();
            self.known.at = is_certain.then(|| Position::new(at.x + 1, y));
        }
    }

    /// Gets to `to`, by rewriting a few unchanged cells where that is shorter than a move.
    fn bridge_to(&mut self, to: Position, row: &[Cell]) {
        if let (Some(at), Some(pen)) = (self.known.at, self.known.pen)
            && at.y == to.y
            && let Some(between) = row
                .get(usize::from(at.x)..usize::from(to.x))
                .filter(|cells| cells.len() < 4)
            && (between.is_empty() || at.x == 0 || !is_wide(&row[usize::from(at.x) - 1]))
            && between.iter().all(|cell| self.draws_as_is(cell, pen))
        {
            self.out.extend(between.iter().map(Cell::symbol));
            self.known.at = Some(to);
            return;
        }
        if self.known.at == self.cursor && self.cursor.is_some() && self.saved.is_none() {
            self.raw("\x1b7");
            self.saved = Some(self.known);
        }
        self.move_to(to);
    }

    fn draws_as_is(&self, cell: &Cell, pen: Pen) -> bool {
        let own = Pen::of(cell, self.terminal.colours);
        match cell.symbol().as_bytes() {
            b" " => own.for_space(Some(pen)) == pen,
            [byte] => byte.is_ascii_graphic() && own == pen,
            _ => false,
        }
    }

    fn move_to(&mut self, to: Position) {
        let _ = match self.known.at {
            Some(at) if at == to => Ok(()),
            Some(at) if at.y == to.y && at.x < to.x => write!(self.out, "\x1b[{}C", to.x - at.x),
            _ if to.x == 0 => write!(self.out, "\x1b[{}H", to.y + 1),
            _ => write!(self.out, "\x1b[{};{}H", to.y + 1, to.x + 1),
        };
        self.known.at = Some(to);
    }

    pub(super) fn place_cursor(&mut self) {
        let must_hide = self.cursor.is_none() || self.out.len() > HIDE_CURSOR_BYTES;
        if must_hide && self.known.cursor_shown != Some(false) {
            self.out.insert_str(0, "\x1b[?25l");
            self.known.cursor_shown = Some(false);
        }
        let Some(cursor) = self.cursor else { return };
        if let Some(saved) = self.saved {
            self.raw("\x1b8");
            self.known = TerminalState {
                cursor_shown: self.known.cursor_shown,
                ..saved
            };
        }
        self.move_to(cursor);
        if self.known.cursor_shown.replace(true) != Some(true) {
            self.raw("\x1b[?25h");
        }
    }
}

fn is_wide(cell: &Cell) -> bool {
    cell.symbol().len() > 1 && cell.symbol().width() > 1
}

fn is_blank(cell: &Cell) -> bool {
    use ratatui::style::Modifier;
    cell.symbol() == " "
        && !cell
            .modifier
            .intersects(Modifier::UNDERLINED | Modifier::REVERSED)
}

fn looks_same(old: &Cell, new: &Cell) -> bool {
    old == new || is_blank(old) && is_blank(new) && old.bg == new.bg
}
