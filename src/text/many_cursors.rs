//! Ways to more cursors: the next match, all matches, and a column.

use std::num::NonZeroU8;
use std::ops::Range;

use super::motion::is_word;
use super::{Direction, Editing, Selection, Selections, Wrap};

/// More cursors than this would make each key slow.
pub const MOST_CURSORS: usize = 10_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NoCursor {
    #[error("Select some text, or put the cursor in a word.")]
    NothingToMatch,
    #[error("Every match has a cursor.")]
    NoMoreMatches,
    #[error("That would be over {MOST_CURSORS} cursors. Use find and replace.")]
    TooMany,
}

impl Editing<'_> {
    /// The primary selection, or else the word at its cursor.
    fn sought(&self) -> Result<Range<usize>, NoCursor> {
        let Selection { head, .. } = self.selection();
        let range = match self.selection().is_empty() {
            true => {
                let after = self.text().chars_at(head).take_while(|&c| is_word(c));
                self.completion_prefix(head).start..head + after.count()
            }
            false => self.selection().range(),
        };
        Some(range)
            .filter(|it| !it.is_empty())
            .ok_or(NoCursor::NothingToMatch)
    }

    fn is_whole_word(&self, range: &Range<usize>) -> bool {
        let text = self.text();
        let sides = [text.chars_at(range.start).prev(), text.get_char(range.end)];
        !sides.into_iter().flatten().any(is_word) && text.slice(range.clone()).chars().all(is_word)
    }

    /// Where the text of `sought` stands. A whole word matches only whole words: `i` is not in `if`.
    fn occurrences(&self, sought: Range<usize>) -> Vec<Selection> {
        let (rope, is_word) = (self.text(), self.is_whole_word(&sought));
        let (text, wanted) = (rope.to_string(), rope.slice(sought.clone()).to_string());
        let starts = text
            .match_indices(&wanted)
            .map(|(byte, _)| rope.byte_to_char(byte));
        let found = starts.map(|start| start..start + sought.len());
        found
            .filter(|it| !is_word || self.is_whole_word(it))
            .map(Selection::from)
            .collect()
    }

    /// Selects the word at the cursor, and from then on adds the next match, going round the end.
    pub fn add_next_match(&mut self) -> Result<(), NoCursor> {
        let sought = self.sought()?;
        let next = if self.selection().is_empty() {
            sought.into()
        } else {
            let mut found = self.occurrences(sought.clone());
            let passed = found.partition_point(|it| it.anchor < sought.end);
            found.rotate_left(passed);
            let is_free = |it: &Selection| {
                let near = self.selections().touching(it.anchor, it.head).iter();
                near.map(|near| near.range())
                    .all(|near| near.end <= it.anchor || near.start >= it.head)
            };
            found
                .into_iter()
                .find(is_free)
                .ok_or(NoCursor::NoMoreMatches)?
        };
        self.select(self.selections().with(next));
        Ok(())
    }

    pub fn select_all_matches(&mut self) -> Result<(), NoCursor> {
        self.select_many(self.occurrences(self.sought()?))
    }

    /// Selects ranges that are in order. The one at the cursor, or else the next, is the primary.
    pub fn select_many(&mut self, ranges: Vec<Selection>) -> Result<(), NoCursor> {
        let here = self.selection().head;
        let primary = ranges.partition_point(|it| it.range().end < here);
        match ranges.len() {
            0 => return Err(NoCursor::NothingToMatch),
            count if count > MOST_CURSORS => return Err(NoCursor::TooMany),
            count => self.select(Selections::new(ranges, primary.min(count - 1))),
        }
        Ok(())
    }

    /// Grows a column of cursors by a line, or takes back the last one if it grew the other way.
    pub fn add_cursor(&mut self, direction: Direction, tab_width: NonZeroU8) {
        let (mut all, primary) = (
            self.selections().all().to_vec(),
            self.selections().primary_index(),
        );
        let goal = self.goal(primary, Wrap::off(tab_width));
        let Some(line) = (match direction {
            Direction::Backward => self.cursor().line.checked_sub(1),
            Direction::Forward => Some(self.cursor().line + 1).filter(|&it| it < self.line_count()),
        }) else {
            return;
        };
        let next = Selection::caret(self.offset_at_cell(line, goal, tab_width));
        if all.contains(&next) {
            all.remove(primary);
        }
        let added = all.len();
        all.push(next);
        self.select(Selections::new(all, added));
        self.cursors.goals = vec![goal; self.selections().all().len()];
    }

    /// Selects the same display columns of each line, from one corner to the other.
    pub fn select_column(
        &mut self,
        from: (usize, usize),
        to: (usize, usize),
        tab_width: NonZeroU8,
    ) {
        let last = self.line_count() - 1;
        let (first, current) = (from.0.min(last), to.0.min(last));
        let lines = first.min(current)..=first.max(current);
        let primary = current - lines.start();
        let across = |line| {
            let [anchor, head] =
                [from.1, to.1].map(|cell| self.offset_at_cell(line, cell, tab_width));
            Selection::new(anchor, head)
        };
        self.select(Selections::new(
            lines.take(MOST_CURSORS).map(across).collect(),
            primary,
        ));
    }
}
