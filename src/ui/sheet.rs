//! Lines of styled text, which a pane draws and a subcommand prints.

use std::fmt;

use ratatui::layout::{Margin, Rect};

use super::{Canvas, text};
use crate::app::Scroll;
use crate::theme::Role;

pub type Line = Vec<(String, Role)>;

pub struct Sheet {
    pub width: u16,
    pub lines: Vec<Line>,
}

impl Sheet {
    pub fn new(width: u16) -> Self {
        Self {
            width,
            lines: Vec::new(),
        }
    }

    /// One that fits a pane, less a margin on each side.
    pub fn inside(area: Rect) -> Self {
        Self::new(area.width.saturating_sub(2))
    }

    pub fn paragraph(&mut self, words: impl AsRef<str>, role: Role) {
        let lines = text::wrap(words.as_ref(), self.width).into_iter();
        self.lines
            .extend(lines.map(|line| vec![(line.to_owned(), role)]));
    }

    /// An empty line between what is there and what follows.
    pub fn gap(&mut self) {
        if self.lines.last().is_some_and(|line| !line.is_empty()) {
            self.lines.push(Line::new());
        }
    }

    pub fn draw(&self, area: Rect, canvas: &mut Canvas) {
        self.draw_from(0, area, canvas);
    }

    /// Draws the part that `scroll` has in view, and marks the corner if more follows.
    pub fn draw_scrolled(&self, scroll: &Scroll, area: Rect, canvas: &mut Canvas) {
        let last = self.lines.len().saturating_sub(area.height.into());
        let top = scroll.within(last);
        self.draw_from(top, area, canvas);
        if top < last && !area.is_empty() {
            canvas.text(
                area.right() - 1,
                area.bottom() - 1,
                "↓",
                canvas.style(Role::Accent),
            );
        }
    }

    fn draw_from(&self, top: usize, area: Rect, canvas: &mut Canvas) {
        for (row, line) in area.inner(Margin::new(1, 0)).rows().zip(&self.lines[top..]) {
            let spans: Vec<_> = line
                .iter()
                .map(|(text, role)| canvas.span(text, *role))
                .collect();
            canvas.line(row, &spans);
        }
    }
}

impl fmt::Display for Sheet {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.lines.iter().try_for_each(|line| {
            let text: String = line.iter().map(|(text, _)| text.as_str()).collect();
            writeln!(out, "{}", text.trim_end())
        })
    }
}

/// `words` padded or cut to `width` cells, and two spaces after.
pub fn column(words: &str, width: usize) -> String {
    let room = width - usize::from(text::width(words) > width && width > 0);
    let (mut cell, mut used) = (String::new(), 0);
    for (glyph, cells) in text::glyphs(words) {
        if used + usize::from(cells) > room {
            cell.push('…');
            used += 1;
            break;
        }
        cell.push_str(glyph);
        used += usize::from(cells);
    }
    cell + &" ".repeat(width.saturating_sub(used) + 2)
}

pub fn widest(cells: impl IntoIterator<Item = impl AsRef<str>>) -> usize {
    cells
        .into_iter()
        .map(|cell| text::width(cell.as_ref()))
        .max()
        .unwrap_or(0)
}

/// The filled and the empty part of a bar.
pub fn bar(share: f64, width: usize, role: Role) -> [(String, Role); 2] {
    let filled = (share.clamp(0.0, 1.0) * width as f64).round() as usize;
    [
        ("█".repeat(filled), role),
        ("░".repeat(width - filled), Role::Border),
    ]
}
