//! The commands that know what is on screen.

use super::command::{Height, Scroll};
use super::state::Reach;
use super::{Engine, LINE_END, Outcome, Way, ensure, line};

/// The lines of one page that the next still shows.
const OVERLAP: usize = 2;

impl Engine<'_> {
    fn height(&self) -> usize {
        self.window.height.max(1)
    }

    fn rows_of(&self, number: usize) -> usize {
        let rows = |cells: usize| line::width(&self.line(number), self.tab()).div_ceil(cells);
        self.window.wrap.map_or(1, rows).max(1)
    }

    /// The furthest of some lines that `rows` still hold whole, or else the first.
    fn fitting(&self, mut lines: impl Iterator<Item = usize>, rows: usize) -> usize {
        let first = lines.next().unwrap_or(0);
        let mut used = self.rows_of(first);
        let fit = lines.take_while(|&line| {
            used += self.rows_of(line);
            used <= rows
        });
        fit.last().unwrap_or(first)
    }

    fn bottom(&self) -> usize {
        self.fitting(
            self.window.top.min(self.last_line())..self.line_count(),
            self.height(),
        )
    }

    /// The top line that puts `line` so many rows down.
    fn top_for(&self, line: usize, rows: usize) -> usize {
        self.fitting((0..=line).rev(), rows)
    }

    /// Scrolls as little as shows a line, or centres it if it is far off.
    pub(super) fn show_line(&mut self, line: usize) {
        let (top, height) = (self.window.top, self.height());
        let centred = |rows| {
            self.top_for(line, rows)
                .min(self.top_for(self.last_line(), height))
        };
        self.window.top = match line.checked_sub(top) {
            None if top - line >= (height / 2).saturating_sub(1).max(2) => {
                centred(height.div_ceil(2))
            }
            None => line,
            Some(below) if below == 0 || line <= self.bottom() => top,
            Some(below) if below > height + height / 2 => centred(height / 2 + 1),
            Some(_) => self.top_for(line, height),
        };
    }

    /// Where `H`, `M` and `L` go.
    pub(super) fn line_at(&self, height: Height, count: usize) -> usize {
        let (top, bottom) = (self.window.top.min(self.last_line()), self.bottom());
        match height {
            Height::Top => bottom.min(top + count - 1),
            Height::Middle => top + (bottom - top) / 2,
            Height::Bottom => bottom.saturating_sub(count - 1).max(top),
        }
    }

    pub(super) fn scroll(&mut self, scroll: Scroll, count: Option<usize>) -> Outcome {
        let (top, height, last) = (self.window.top, self.height(), self.last_line());
        let (times, line) = (count.unwrap_or(1), self.cursor.line);
        let moved = |from: usize, way, lines: usize| match way {
            Way::Forward => last.min(from + lines),
            Way::Backward => from.saturating_sub(lines),
        };
        let target = match scroll {
            Scroll::Line(way) => {
                self.window.top = moved(top, way, times);
                line.clamp(self.window.top, self.bottom())
            }
            Scroll::Half(way) => {
                let kept = &mut self.vim.memory.half_page;
                *kept = count.or(*kept);
                let lines = kept.unwrap_or(height / 2).clamp(1, height);
                self.window.top = moved(top, way, lines).min(self.top_for(last, height).max(top));
                ensure(self.window.top != top || moved(line, way, lines) != line)?;
                moved(line, way, lines).clamp(self.window.top, self.bottom())
            }
            Scroll::Page(way) => {
                let shows_end = if way == Way::Forward {
                    self.bottom() == last
                } else {
                    top == last
                };
                let shown = if self.bottom() == last {
                    height
                } else {
                    self.bottom() + 1 - top
                };
                let page = if shows_end {
                    height
                } else {
                    shown.saturating_sub(OVERLAP).max(1)
                };
                self.window.top = moved(top, way, times * page);
                ensure(self.window.top != top)?;
                if way == Way::Forward {
                    self.window.top
                } else {
                    self.bottom()
                }
            }
            Scroll::Cursor { to, to_text } => {
                if let Some(number) = count.filter(|number| number - 1 != line) {
                    self.mark_jump();
                    self.cursor.line = last.min(number - 1);
                }
                if to_text {
                    self.go_to_text();
                }
                self.window.top = match to {
                    Height::Top => self.cursor.line,
                    Height::Middle => self.top_for(self.cursor.line, height.div_ceil(2)),
                    Height::Bottom => self.top_for(self.cursor.line, height),
                };
                return Ok(());
            }
        };
        if target != line {
            self.go_to_line(target);
        }
        Ok(())
    }

    /// `gj` and `gk`.
    pub(super) fn go_rows(&mut self, way: Way, count: usize) -> Outcome {
        let Some(width) = self.window.wrap else {
            return self.go_lines(way, count);
        };
        let (goal, own) = (self.local.goal, self.cells(self.cursor).start);
        let column = if goal == LINE_END {
            width - 1
        } else {
            goal % width
        };
        let (mut line, mut row) = (
            self.cursor.line,
            (own / width).min(self.rows_of(self.cursor.line) - 1),
        );
        let arrived = (0..count).all(|_| {
            (line, row) = match way {
                Way::Forward if row + 1 < self.rows_of(line) => (line, row + 1),
                Way::Forward if line < self.last_line() => (line + 1, 0),
                Way::Backward if row > 0 => (line, row - 1),
                Way::Backward if line > 0 => (line - 1, self.rows_of(line - 1) - 1),
                _ => return false,
            };
            true
        });
        self.cursor.line = line;
        self.go_to_cell(row * width + column);
        self.aim(if goal == LINE_END {
            goal
        } else {
            row * width + column
        });
        ensure(arrived)
    }

    /// `g0` and `g$`.
    pub(super) fn go_along_row(&mut self, to_end: bool) -> Reach {
        let width = self.window.wrap.unwrap_or(LINE_END);
        let start = self.cells(self.cursor).start / width * width;
        self.go_to_cell(if to_end { start + width - 1 } else { start });
        if to_end {
            Reach::Inclusive
        } else {
            Reach::Exclusive
        }
    }
}
