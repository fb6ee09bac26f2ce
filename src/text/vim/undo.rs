//! Undo. The document holds the text's history; this adds where Vim leaves the cursor and the marks.

use std::ops::Range;

use ropey::Rope;

use super::state::{Input, Span, Step};
use super::{Engine, Outcome, Place, Way, ensure};

impl Engine<'_> {
    /// Makes the next change a step of its own.
    pub(super) fn close_step(&mut self) {
        self.send_edits();
        self.local.step_is_open = false;
    }

    /// Says that a command is about to work on these lines. It is a step even if it changes nothing.
    pub(super) fn keep_for_undo(&mut self, lines: Range<usize>) {
        self.note_span(lines.clone(), lines.len());
        if lines.len() > 1 {
            self.batch = lines;
        }
    }

    pub(super) fn keep_own_line(&mut self) {
        self.keep_for_undo(self.cursor.line..self.cursor.line + 1);
    }

    pub(super) fn note_change(&mut self, old: Range<usize>, new: usize, byte: usize) {
        let is_first = !self.local.step_is_open || !self.step_has_edits();

        let place = match self.batch.contains(&old.start) {
            true => Place::new(self.batch.start, 0),
            false => Place::new(old.start, byte),
        };
        self.note_changed_place(place, is_first);
        self.note_span(old, new);
    }

    fn note_span(&mut self, old: Range<usize>, new: usize) {
        let (origin, marks) = (self.document.origin(), self.named_marks());
        let is_typing_on = matches!(self.vim.input, Input::Insert)
            && self.vim.memory.insertion.start.line < old.start;
        if old.len() == 1 && new > 0 && !self.batch.contains(&old.start) && !is_typing_on {
            self.keep_line(old.start);
        }
        let local = &mut self.local;
        if !std::mem::replace(&mut local.step_is_open, true) {
            local.undone.clear();
            local.done.push(Step {
                before: origin,
                after: origin,
                cursor: self.cursor,
                spans: Vec::new(),
                marks,
                selection: local.selection,
            });
        }
        let Some(step) = local.done.last_mut() else {
            return;
        };
        match step.spans.last_mut() {
            Some(last) if last.first <= old.start && old.end <= last.first + last.new => {
                last.new = last.new + new - old.len();
            }
            _ => step.spans.push(Span {
                first: old.start,
                old: old.len(),
                new,
            }),
        }
    }

    /// Keeps a line for `U`, unless it is the one that is kept already.
    fn keep_line(&mut self, line: usize) {
        if self
            .local
            .line_before
            .as_ref()
            .is_none_or(|(at, _)| at.line != line)
        {
            let byte = if self.cursor.line == line {
                self.cursor.byte
            } else {
                0
            };
            self.local.line_before = Some((Place::new(line, byte), self.line(line).to_string()));
        }
    }

    pub(super) fn step_has_edits(&self) -> bool {
        let last = self.local.done.last();
        !self.unsent.is_empty() || last.is_some_and(|step| step.before != step.after)
    }

    pub(super) fn note_edit(&mut self) {
        if let Some(step) = self.local.done.last_mut() {
            step.after = self.document.origin();
        }
    }

    fn named_marks(&self) -> Vec<(char, Place)> {
        let marks = self.local.marks.range('a'..='z');
        marks.map(|(&name, &place)| (name, place)).collect()
    }

    /// Undoes backward, and redoes forward.
    pub(super) fn travel(&mut self, way: Way, count: usize) -> Outcome {
        let count = if self.local.step_is_open { 1 } else { count };
        self.close_step();

        let taken = (0..count).take_while(|_| self.take_step(way)).count();
        self.forget_goal();
        if taken == 0 {
            self.inform(match way {
                Way::Backward => "Already at the oldest change.",
                Way::Forward => "Already at the newest change.",
            });
        }
        ensure(taken == count)
    }

    fn take_step(&mut self, way: Way) -> bool {
        let (origin, since) = (self.document.origin(), self.document.revision());
        let old = self.document.text().clone();
        let step = match way {
            Way::Backward => self.local.done.pop_if(|step| step.after == origin),
            Way::Forward => self.local.undone.pop_if(|step| step.before == origin),
        };
        let mut take = || match way {
            Way::Backward => self.document.undo(),
            Way::Forward => self.document.redo(),
        };
        let Some(mut step) = step else {
            // A change that was not made with these keys, such as formatting.
            let is_void = |step: &Step| (step.before, step.after) == (origin, origin);
            if self.local.done.last().is_some_and(is_void) || !take() {
                return false;
            }
            self.reload();
            self.follow_edits(since);
            if let Some(line) = self.document.first_changed_line(since) {
                self.cursor = self.within(Place::new(line, 0));
                self.go_to_text();
            }
            return true;
        };
        if step.before != step.after {
            take();
        }
        let goal = if way == Way::Backward {
            step.before
        } else {
            step.after
        };
        // Saving in the middle of an insertion cuts the document's step in two.
        while self.document.origin() != goal
            && match way {
                Way::Backward => self.document.undo(),
                Way::Forward => self.document.redo(),
            }
        {}
        self.reload();
        self.restore(&mut step, &old);
        match way {
            Way::Backward => self.local.undone.push(step),
            Way::Forward => self.local.done.push(step),
        }
        true
    }

    /// Puts back the marks and the cursor, and turns the step round for the way back.
    fn restore(&mut self, step: &mut Step, old: &Rope) {
        self.mark_jump();
        let (marks, selection) = (self.named_marks(), self.local.selection);
        step.spans.reverse();
        let (mut landing, mut changed): (Option<usize>, Option<Range<usize>>) = (None, None);
        let (last, mut has_cursor) = (step.spans.len().saturating_sub(1), false);
        for (index, span) in step.spans.iter_mut().enumerate() {
            std::mem::swap(&mut span.old, &mut span.new);
            let Span { first, new, .. } = *span;
            has_cursor |= (first..=first + new + 1).contains(&(step.cursor.line + 1));
            if landing.is_none_or(|line| first < line) {
                let text = self.document.text();
                let is_same = |&line: &usize| old.get_line(line) == text.get_line(line);
                let same = (first..first + new.min(span.old))
                    .take_while(is_same)
                    .count();
                if same < new {
                    landing = Some(first + same);
                } else if landing.is_none() && index == last {
                    landing = Some(first);
                }
            }
            if span.old != new {
                self.move_marks(first..first + span.old, new);
            }
            self.local.marks.insert('.', Place::new(first, 0));
            let all = changed.unwrap_or(first..first);
            changed = Some(all.start.min(first)..all.end.max(first + new.max(1) - 1));
        }
        if let Some(lines) = changed {
            let [start, end] = [lines.start, lines.end].map(|it| self.within(Place::new(it, 0)));
            self.mark_change(start, end);
        }
        self.local
            .marks
            .extend(std::mem::replace(&mut step.marks, marks));
        if step.selection.is_some() {
            self.local.selection = std::mem::replace(&mut step.selection, selection);
        }
        let landing = has_cursor.then_some(step.cursor.line).or(landing);
        let mut line = landing.unwrap_or(self.cursor.line).min(self.last_line());
        if line == step.cursor.line + 1 {
            line -= 1;
        }
        self.cursor = self.within(Place::new(line, 0));
        if line == step.cursor.line {
            self.cursor = self.within(step.cursor);
        } else {
            self.go_to_goal();
        }
    }

    /// `U`.
    pub(super) fn undo_line(&mut self) -> Outcome {
        self.forget_goal();
        let kept = self.local.line_before.clone();
        let (place, text) = kept.ok_or(super::Failed)?;
        ensure(place.line <= self.last_line())?;
        let now = self.line(place.line).to_string();
        self.set_line(place.line, &text);
        let own = self.cursor.line == place.line;
        let back = if own { self.cursor } else { place };
        self.local.line_before = Some((back, now));
        self.cursor = self.within(place);
        Ok(())
    }
}
