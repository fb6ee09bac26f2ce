//! The record of what moved at each revision, by which marks follow edits.

use std::ops::Range;

use ropey::Rope;

use super::{Edit, Position};

/// Counts the changes to one document's text. Undo and redo count too, so it never goes back.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Revision(usize);

/// Where one edit's text stood before and after it.
#[derive(Clone, Debug)]
struct Shift {
    old: Range<Position>,
    new: Range<Position>,
    old_offsets: Range<usize>,
    new_offsets: Range<usize>,
}

impl Shift {
    /// Maps a position that is not before the edit.
    fn map(&self, position: Position) -> Position {
        let carry = |from: Position, to: Position| match position.line - from.line {
            0 => Position::new(
                to.line,
                to.column.saturating_add(position.column - from.column),
            ),
            below => Position::new(to.line.saturating_add(below), position.column),
        };
        if position >= self.old.end {
            carry(self.old.end, self.new.end)
        } else {
            carry(self.old.start, self.new.start).min(self.new.end)
        }
    }

    fn map_offset(&self, offset: usize) -> usize {
        let (old, new) = (&self.old_offsets, &self.new_offsets);
        match offset.checked_sub(old.end) {
            Some(beyond) => new.end + beyond,
            None => (new.start + offset - old.start).min(new.end),
        }
    }
}

#[derive(Clone, Debug)]
struct Entry {
    shifts: Box<[Shift]>,
    /// The revision that first had this text: an earlier one, after an undo or a redo.
    origin: Revision,
}

/// Entry `n` leads from revision `n` to the next.
#[derive(Clone, Debug, Default)]
pub(super) struct Log(Vec<Entry>);

impl Log {
    pub fn current(&self) -> Revision {
        Revision(self.0.len())
    }

    /// The revision that first had the text of `revision`.
    pub fn origin(&self, revision: Revision) -> Revision {
        let entry = revision.0.checked_sub(1).and_then(|n| self.0.get(n));
        entry.map_or(revision, |entry| entry.origin)
    }

    /// Records a change, from the texts on each side of it and the edits that lead to the other.
    pub fn push(&mut self, old: (&Rope, &[Edit]), new: (&Rope, &[Edit])) {
        let span = |text, edit: &Edit| {
            Position::at(text, edit.range.start)..Position::at(text, edit.range.end)
        };
        let shifts = old.1.iter().zip(new.1).map(|(forward, back)| Shift {
            old: span(old.0, forward),
            new: span(new.0, back),
            old_offsets: forward.range.clone(),
            new_offsets: back.range.clone(),
        });
        self.0.push(Entry {
            shifts: shifts.collect(),
            origin: Revision(self.0.len() + 1),
        });
    }

    /// Notes that the text is now the same as at `origin`.
    pub fn returned_to(&mut self, origin: Revision) {
        if let Some(entry) = self.0.last_mut() {
            entry.origin = origin;
        }
    }

    pub fn map(&self, position: Position, since: Revision) -> Position {
        self.0.iter().skip(since.0).fold(position, |at, entry| {
            let passed = entry.shifts.partition_point(|shift| shift.old.start <= at);
            entry.shifts[..passed].last().map_or(at, |s| s.map(at))
        })
    }

    pub fn map_offset(&self, offset: usize, since: Revision) -> usize {
        self.0
            .iter()
            .skip(since.0)
            .fold(offset, |at, Entry { shifts, .. }| {
                let passed = shifts.partition_point(|shift| shift.old_offsets.start <= at);
                shifts[..passed].last().map_or(at, |s| s.map_offset(at))
            })
    }

    /// Where it is, if all that has changed is that one character was put into a line.
    pub fn one_insertion(&self, since: Revision) -> Option<Position> {
        let [Entry { shifts, .. }] = self.0.get(since.0..)? else {
            return None;
        };
        match &shifts[..] {
            [it] if it.old_offsets.is_empty() && it.new_offsets.len() == 1 => {
                Some(it.new.start).filter(|start| start.line == it.new.end.line)
            }
            _ => None,
        }
    }

    pub fn first_changed_line(&self, since: Revision) -> Option<usize> {
        let entries = self.0.iter().skip(since.0);
        let firsts = entries.filter_map(|entry| entry.shifts.first());
        firsts.map(|shift| shift.old.start.line).min()
    }
}
