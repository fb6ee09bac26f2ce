//! Where a view is in its document, and what it remembers of the typing there.

use std::borrow::Cow;

use super::{Document, Position, Revision, Selection, Selections, lines};

/// A bracket or quote, and the closing one that was typed for the user.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Pair {
    pub open: usize,
    pub close: usize,
}

/// Who indents new lines, as the typing since the last cursor move shows.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) enum Indenter {
    #[default]
    Editor,
    /// The user lined up a line by hand, and the next goes back to this margin.
    Aligned(String),
    User,
    /// The keys are pasted text, to which nothing is added.
    Paste,
}

/// How the indentation before the cursors came there.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Margin {
    #[default]
    Old,
    /// Enter has just made it, and nothing has been typed since.
    Offered,
    Typed,
    /// Tab was pressed so many times at the start of the line, and typed levels of spaces.
    Tabbed(usize),
}

/// They follow edits made elsewhere, so they are always read together with their document.
/// No selection ends inside a CRLF or a grapheme.
#[derive(Clone, Debug, Default)]
pub struct Cursors {
    /// The one that the offsets are for.
    revision: Revision,
    pub(super) selections: Selections,
    /// Where the cursor shows, if not at the primary selection's head.
    pub(super) shown_at: Option<usize>,
    /// The columns that vertical moves aim for: one for each selection, or none.
    pub(super) goals: Vec<usize>,
    /// Those that a cursor is still inside, in the order of their closers.
    pub(super) pairs: Vec<Pair>,
    pub(super) indenter: Indenter,
    pub(super) margin: Margin,
}

impl Cursors {
    pub fn selections(&self, document: &Document) -> Cow<'_, Selections> {
        if self.revision == document.revision() {
            return Cow::Borrowed(&self.selections);
        }
        let follow = |it: Selection| it.map(|end| self.follow(end, document));
        Cow::Owned(self.selections.map(follow))
    }

    pub fn primary(&self, document: &Document) -> Selection {
        self.selections(document).primary()
    }

    /// The offset at which the terminal's cursor shows.
    pub fn offset(&self, document: &Document) -> usize {
        match self.shown_at {
            Some(offset) => self.follow(offset, document),
            None => self.primary(document).head,
        }
    }

    pub fn position(&self, document: &Document) -> Position {
        document.position(self.offset(document))
    }

    fn follow(&self, offset: usize, document: &Document) -> usize {
        lines::floor_boundary(document.text(), document.map_offset(offset, self.revision))
    }

    /// Takes in the edits made elsewhere, so that reading is quick again.
    pub fn catch_up(&mut self, document: &Document) {
        if self.revision != document.revision() {
            let shown_at = self.shown_at.map(|offset| self.follow(offset, document));
            let selections = self.selections(document).into_owned();
            self.place(&selections, document);
            (self.shown_at, self.margin) = (shown_at, Margin::Old);
        }
    }

    /// Takes selections in the document as it now is.
    pub(super) fn place(&mut self, selections: &Selections, document: &Document) {
        let text = document.text();
        self.selections = selections.map(|it| it.map(|end| lines::floor_boundary(text, end)));
        let since = std::mem::replace(&mut self.revision, document.revision());
        self.pairs.retain_mut(|Pair { open, close }| {
            [*open, *close] = [*open, *close].map(|at| document.map_offset(at, since));
            let closer = text.get_char(*open).and_then(closing);
            open < close
                && closer.is_some_and(|closer| text.get_char(*close) == Some(closer))
                && !self.selections.touching(*open + 1, *close).is_empty()
        });
        self.shown_at = None;
        self.goals.clear();
    }

    /// The innermost pair that `offset` is inside.
    pub(super) fn pair_around(&self, offset: usize) -> Option<Pair> {
        let next = self.pairs.partition_point(|pair| pair.close < offset);
        let pair = self.pairs.get(next).copied();
        pair.filter(|pair| pair.open < offset)
    }
}

/// What closes a bracket or a quote.
pub(super) fn closing(opener: char) -> Option<char> {
    super::brackets::closer(opener).or(matches!(opener, '"' | '\'').then_some(opener))
}
