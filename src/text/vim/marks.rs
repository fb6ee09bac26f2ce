//! Marks, the list of jumps and the list of changes.

use std::collections::HashSet;
use std::ops::Range;

use super::state::PastSelection;
use super::{Engine, Extent, Failed, FileId, Outcome, Place, Request, Way, ensure};
use crate::text::{Position, Revision};

const LONGEST_LIST: usize = 100;
/// Changes in one line that are nearer than this are one entry.
const NEAR: usize = 79;

impl Engine<'_> {
    pub(super) fn set_mark(&mut self, name: char, place: Place) -> Outcome {
        match (name, &mut self.local.selection) {
            ('\'' | '`', _) => {
                self.mark_jump();
                self.local.previous_context = None;
            }
            ('<' | '>', None) => {
                self.local.selection = Some(PastSelection {
                    extent: Extent::Characters,
                    anchor: place,
                    cursor: place,
                    goal: 0,
                });
            }
            ('<', Some(selection)) => selection.anchor = place,
            ('>', Some(selection)) => selection.cursor = place,
            _ => {
                ensure(name.is_ascii_alphabetic() || "[]".contains(name))?;
                if name.is_uppercase() {
                    for other in self.vim.files.values_mut() {
                        other.marks.remove(&name);
                    }
                }
                self.local.marks.insert(name, place);
            }
        }
        Ok(())
    }

    pub(super) fn mark(&mut self, name: char) -> Outcome<Place> {
        let found = match name {
            '\'' | '`' => Some(self.local.marks.get(&'\'').copied().unwrap_or_default()),
            '<' | '>' => self.local.selection.map(|it| {
                let (start, end) = (it.anchor.min(it.cursor), it.anchor.max(it.cursor));
                match (name, it.extent) {
                    ('<', Extent::Lines) => Place::new(start.line, 0),
                    (_, Extent::Lines) => self.end_of(end.line),
                    ('<', _) => start,
                    _ => end,
                }
            }),
            _ => self.local.marks.get(&name).copied(),
        };
        match found {
            Some(place) if place.line <= self.last_line() => Ok(place),
            Some(_) => self.complain(format!("The line of mark {name} is gone.")),
            None => self.complain(format!("Mark {name} is not set.")),
        }
    }

    /// Goes to a capital mark that is in another file, if it is.
    pub(super) fn leave_for_mark(&mut self, name: char) -> bool {
        let mut files = self.vim.files.iter().filter(|_| name.is_uppercase());
        let found = files.find_map(|(&file, it)| Some((file, *it.marks.get(&name)?)));
        if let Some((file, place)) = found {
            self.mark_jump();
            self.leave_for(file, place);
        }
        found.is_some()
    }

    fn leave_for(&mut self, file: FileId, place: Place) {
        self.vim.memory.arrival = Some((file, place));
        self.requests.push(Request::Show(file));
    }

    /// Sets `'[` and `']`.
    pub(super) fn mark_change(&mut self, start: Place, end: Place) {
        self.local.marks.extend([('[', start), (']', end)]);
    }

    /// Notes that the cursor is about to jump away.
    pub(super) fn mark_jump(&mut self) {
        if self.visiting.is_none() {
            let before = self.local.marks.insert('\'', self.cursor);
            self.local.previous_context = Some(before.unwrap_or_default());
            self.push_jump(self.file, self.cursor);
        }
    }

    pub(super) fn push_jump(&mut self, file: FileId, place: Place) {
        let memory = &mut self.vim.memory;
        if memory.jumps.len() == LONGEST_LIST {
            memory.jumps.remove(0);
        }
        memory.jumps.push((file, place));
        memory.jump = memory.jumps.len();
    }

    /// A jump that went nowhere leaves the `'` mark as it was.
    pub(super) fn settle_context(&mut self) {
        if let Some(before) = self.local.previous_context.take()
            && self
                .local
                .marks
                .get(&'\'')
                .is_none_or(|it| *it == self.cursor)
        {
            self.local.marks.insert('\'', before);
        }
    }

    pub(super) fn jump(&mut self, way: Way, count: usize) -> Outcome {
        self.tidy_jumps();
        let target = |from: usize| match way {
            Way::Forward => Some(from + count),
            Way::Backward => from.checked_sub(count),
        };
        let (at, length) = (self.vim.memory.jump, self.vim.memory.jumps.len());
        let index = target(at).filter(|&index| index < length).ok_or(Failed)?;
        if at == length {
            self.mark_jump();
        }
        self.vim.memory.jump = index;
        self.go_back_to(self.vim.memory.jumps.get(index).copied())
    }

    pub(super) fn return_from_definition(&mut self) -> Outcome {
        let from = self.vim.memory.tags.pop();
        self.go_back_to(from)
    }

    fn go_back_to(&mut self, remembered: Option<(FileId, Place)>) -> Outcome {
        match remembered.ok_or(Failed)? {
            (file, place) if file != self.file => self.leave_for(file, place),
            (_, place) if place.line > self.last_line() => {
                return self.complain("That line is gone.");
            }
            (_, place) => self.cursor = self.within(place),
        }
        self.forget_goal();
        Ok(())
    }

    /// Keeps only the latest jump from each line.
    pub(super) fn tidy_jumps(&mut self) {
        let memory = &mut self.vim.memory;
        let mut seen = HashSet::new();
        for index in (0..memory.jumps.len()).rev() {
            let (file, place) = memory.jumps[index];
            if !seen.insert((file, place.line)) {
                memory.jumps.remove(index);
                memory.jump -= usize::from(index < memory.jump);
            }
        }
        let is_here = |it: &mut (FileId, Place)| (it.0, it.1.line) == (self.file, self.cursor.line);
        if memory.jump == memory.jumps.len() && memory.jumps.pop_if(is_here).is_some() {
            memory.jump -= 1;
        }
    }

    pub(super) fn note_changed_place(&mut self, place: Place, starts_step: bool) {
        let local = &mut self.local;
        local.marks.insert('.', place);
        let is_near = |it: &Place| it.line == place.line && it.byte.abs_diff(place.byte) <= NEAR;
        if !starts_step || local.changes.last().is_some_and(is_near) {
            local.changes.pop();
        } else if local.changes.len() == LONGEST_LIST {
            local.changes.remove(0);
        }
        local.changes.push(place);
        local.change = local.changes.len();
    }

    /// `g;` and `g,`.
    pub(super) fn go_to_change(&mut self, way: Way, count: usize) -> Outcome {
        let (at, length) = (self.local.change, self.local.changes.len());
        let index = match way {
            Way::Backward if at > 0 => at.saturating_sub(count),
            Way::Forward if length > 0 && at + 1 != length => (at + count).min(length - 1),
            _ => return self.complain("There are no more changes that way."),
        };
        self.local.change = index;
        self.cursor = self.within(self.local.changes[index]);
        self.forget_goal();
        Ok(())
    }

    /// Every place that is remembered in this file, but for the marks that have names.
    fn other_places(&mut self) -> impl Iterator<Item = &mut Place> {
        let file = self.file;
        let jumps = self.vim.memory.jumps.iter_mut();
        let jumps = jumps.filter_map(move |(it, place)| (*it == file).then_some(place));
        let selection = self.local.selection.iter_mut();
        let ends = selection.flat_map(|it| [&mut it.anchor, &mut it.cursor]);
        jumps.chain(ends).chain(&mut self.local.changes)
    }

    /// Follows the replacement of some lines by `new` others. A mark goes with its line.
    pub(super) fn move_marks(&mut self, old: Range<usize>, new: usize) {
        let moved = |line: usize| match line {
            _ if line < old.start => Some(line),
            _ if line < old.end => None,
            _ => Some(line + new - old.len()),
        };
        let follow = |line: &mut usize| moved(*line).map(|to| *line = to).is_some();
        self.local.marks.retain(|&name, place| {
            if name.is_uppercase() && old.contains(&place.line) {
                place.line = old.start;
                return true;
            }
            matches!(name, '[' | ']' | '.') || follow(&mut place.line)
        });
        self.local
            .previous_context
            .take_if(|it| !follow(&mut it.line));
        for place in self.other_places() {
            place.line = moved(place.line).unwrap_or(old.start);
        }
        if let Some(change) = self
            .local
            .marks
            .get(&'.')
            .zip(self.local.changes.last_mut())
        {
            *change.1 = *change.0;
        }
        if let Some(visits) = &mut self.visiting {
            visits.follow(&old, new);
        }
    }

    /// Follows the joining of the next line at a place, less `dropped` bytes at its start.
    pub(super) fn join_marks(&mut self, at: Place, dropped: usize) {
        self.map_marks(|place| match place.line == at.line + 1 {
            true => Place::new(at.line, at.byte + place.byte.saturating_sub(dropped)),
            false => place,
        });
        self.move_marks(at.line + 1..at.line + 2, 0);
    }

    pub(super) fn map_marks(&mut self, map: impl Fn(Place) -> Place) {
        self.other_places().for_each(|place| *place = map(*place));
        let marks = self.local.marks.values_mut();
        marks
            .chain(&mut self.local.previous_context)
            .for_each(|place| *place = map(*place));
    }

    /// Follows edits that were made by other means than these keys.
    pub(super) fn follow_edits(&mut self, since: Revision) {
        let mut places: Vec<Place> = self.other_places().map(|place| *place).collect();
        places.extend(
            self.local
                .marks
                .values()
                .chain(&self.local.previous_context),
        );
        let moved = |place: Place| {
            let position = Position::new(place.line, place.byte);
            let to = self.document.map_position(position, since);
            (place, Place::new(to.line, to.column))
        };
        let moves: std::collections::BTreeMap<_, _> = places.into_iter().map(moved).collect();
        self.map_marks(|place| moves.get(&place).copied().unwrap_or(place));
        self.local.line_before = None;
        self.close_step();
    }
}
