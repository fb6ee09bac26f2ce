//! Places in a text.

use std::ops::Range;

use ropey::Rope;
use serde::{Deserialize, Serialize};

/// A line and a column, both counted from 0. The column counts characters, not cells or bytes.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

impl Position {
    pub const fn new(line: usize, column: usize) -> Self {
        Self { line, column }
    }

    pub(super) fn at(text: &Rope, offset: usize) -> Self {
        let offset = offset.min(text.len_chars());
        let line = text.char_to_line(offset);
        Self::new(line, offset - text.line_to_char(line))
    }
}

/// Two character offsets. The cursor is at `head`; nothing is selected when they are equal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Selection {
    pub anchor: usize,
    pub head: usize,
}

impl Selection {
    pub const fn new(anchor: usize, head: usize) -> Self {
        Self { anchor, head }
    }

    pub const fn caret(offset: usize) -> Self {
        Self::new(offset, offset)
    }

    pub fn range(self) -> Range<usize> {
        self.anchor.min(self.head)..self.anchor.max(self.head)
    }

    pub(super) fn map(self, end: impl Fn(usize) -> usize) -> Self {
        let head = end(self.head);
        Self::new(
            if self.is_empty() {
                head
            } else {
                end(self.anchor)
            },
            head,
        )
    }

    pub fn is_empty(self) -> bool {
        self.anchor == self.head
    }
}

impl From<Range<usize>> for Selection {
    fn from(range: Range<usize>) -> Self {
        Self::new(range.start, range.end)
    }
}
