//! The place in a text whose length only its view knows, since the view wraps it.

use std::cell::Cell;

#[derive(Default)]
pub struct Scroll {
    top: usize,
    /// The furthest that the last frame could be scrolled.
    last: Cell<usize>,
}

impl Scroll {
    pub fn scroll(&mut self, rows: isize) {
        let last = self.last.get();
        self.top = self.top.min(last).saturating_add_signed(rows).min(last);
    }

    /// The first line to draw, of a text that can be scrolled as far as line `last`.
    pub fn within(&self, last: usize) -> usize {
        self.last.set(last);
        self.top.min(last)
    }
}
