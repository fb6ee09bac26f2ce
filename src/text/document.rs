//! A text with its undo history. It has no cursor and no path, and does no I/O.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use ropey::Rope;

use super::annotations::{Annotation, Layer, Layers};
use super::history::{self, Change, History, Step};
use super::revisions::Log;
use super::{Edit, EditKind, LineEnding, Position, Revision, Selections, diff, lines};

/// The text at one revision. Taking one costs nothing, whatever the size.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Snapshot {
    pub revision: Revision,
    pub text: Rope,
}

impl fmt::Display for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.text.fmt(f)
    }
}

/// The rope holds the file's own line endings, so saving is writing the rope.
#[derive(Clone, Debug)]
pub struct Document {
    text: Rope,
    line_ending: LineEnding,
    pub(super) history: History,
    log: Log,
    /// The origin of the text that is on disk.
    saved: Option<Revision>,
    annotations: Layers,
    /// Counts the changes to the layers.
    annotated: usize,
}

impl Default for Document {
    fn default() -> Self {
        Self::new("")
    }
}

impl Document {
    pub fn new(text: &str) -> Self {
        let text = Rope::from_str(text);
        Self {
            line_ending: LineEnding::prevailing(&text),
            text,
            history: History::default(),
            log: Log::default(),
            saved: Some(Revision::default()),
            annotations: Layers::new(),
            annotated: 0,
        }
    }

    pub fn text(&self) -> &Rope {
        &self.text
    }

    pub fn revision(&self) -> Revision {
        self.log.current()
    }

    pub fn snapshot(&self) -> Snapshot {
        Snapshot {
            revision: self.revision(),
            text: self.text.clone(),
        }
    }

    /// The ending that a new line gets.
    pub fn line_ending(&self) -> LineEnding {
        self.line_ending
    }

    /// Counts the empty line after a final newline, since the cursor can stand there.
    pub fn line_count(&self) -> usize {
        self.text.len_lines()
    }

    /// A line without its ending; empty past the last line.
    pub fn line(&self, line: usize) -> Cow<'_, str> {
        self.text.slice(lines::content(&self.text, line)).into()
    }

    /// The lines from `line` on, without their endings.
    pub fn lines_from(&self, line: usize) -> impl Iterator<Item = Cow<'_, str>> {
        self.text.lines_at(line.min(self.line_count())).map(|line| {
            let length = |text: &str| match text.strip_suffix('\n') {
                Some(text) => text.strip_suffix('\r').unwrap_or(text).len(),
                None => text.len(),
            };
            match line.as_str() {
                Some(text) => Cow::Borrowed(&text[..length(text)]),
                None => lines::without_ending(line).into(),
            }
        })
    }

    /// The revision that first had the present text: an earlier one, after an undo or a redo.
    pub fn origin(&self) -> Revision {
        self.log.origin(self.revision())
    }

    pub fn is_modified(&self) -> bool {
        !self.is_saved_at(self.revision())
    }

    /// Whether the text of `revision` is what the file holds.
    pub fn is_saved_at(&self, revision: Revision) -> bool {
        self.saved == Some(self.log.origin(revision))
    }

    /// Notes that the text of `revision` is what the file now holds.
    pub fn mark_saved(&mut self, revision: Revision) {
        self.saved = Some(self.log.origin(revision));
        self.history.seal();
    }

    /// Makes the present text the earliest that undo can reach.
    pub fn forget_history(&mut self) {
        self.history = History::default();
    }

    /// Notes that no revision of this text is on disk.
    pub fn mark_modified(&mut self) {
        self.saved = None;
    }

    /// The character offset of the nearest place to `position` that is in the text.
    pub fn offset(&self, position: Position) -> usize {
        let line = lines::content(&self.text, position.line);
        line.start + position.column.min(line.len())
    }

    pub fn position(&self, offset: usize) -> Position {
        Position::at(&self.text, offset)
    }

    /// Where the character that was at `position` in revision `since` is now.
    pub fn map_position(&self, position: Position, since: Revision) -> Position {
        self.log.map(position, since)
    }

    pub fn map_offset(&self, offset: usize, since: Revision) -> usize {
        self.log.map_offset(offset, since)
    }

    /// Every line above this one is as it was at revision `since`.
    pub fn first_changed_line(&self, since: Revision) -> Option<usize> {
        self.log.first_changed_line(since)
    }

    pub fn one_insertion(&self, since: Revision) -> Option<Position> {
        self.log.one_insertion(since)
    }

    /// Replaces a layer with annotations that were made for revision `since`.
    pub fn annotate(&mut self, layer: Layer, since: Revision, mut annotations: Vec<Annotation>) {
        for annotation in &mut annotations {
            annotation.follow(|position| self.map_position(position, since));
        }
        if self.layer(layer) != annotations {
            self.annotations.insert(layer, annotations);
            self.annotated += 1;
        }
    }

    /// Grows whenever a layer is replaced by a different one.
    pub fn times_annotated(&self) -> usize {
        self.annotated
    }

    /// A layer as it was given, in the same order, on the lines where its text now is.
    pub fn layer(&self, layer: Layer) -> &[Annotation] {
        self.annotations.get(&layer).map_or(&[], Vec::as_slice)
    }

    /// Those on some lines, by line and then the most pressing first.
    pub fn annotations(&self, lines: Range<usize>) -> Vec<&Annotation> {
        let all = self.annotations.values().flatten();
        let mut found: Vec<_> = all.filter(|it| lines.contains(&it.line)).collect();
        found.sort_by_key(|it| (it.line, it.kind));
        found
    }

    /// Makes edits, which are in order and do not overlap, as one step. Every view follows them.
    pub fn apply(&mut self, edits: Vec<Edit>) {
        self.change(edits, EditKind::Single);
    }

    /// Replaces the whole text as one step. Cursors and marks stay with the lines that remain.
    pub fn replace_text(&mut self, text: &str) {
        self.apply(diff::edits(&self.text, text));
        self.line_ending = LineEnding::prevailing(&self.text);
    }

    /// Brings back an earlier text as one more step. If the file holds that, it is unmodified again.
    pub fn return_to(&mut self, earlier: &Snapshot) {
        self.replace_text(&earlier.to_string());
        self.log.returned_to(self.log.origin(earlier.revision));
    }

    /// Makes edits, in the undo step that `kind` chooses. Returns whether they changed anything.
    pub fn change(&mut self, edits: Vec<Edit>, kind: EditKind) -> bool {
        self.change_from(None, edits, kind)
    }

    /// Undoing the change brings back `selections`.
    pub(super) fn change_from(
        &mut self,
        selections: Option<Selections>,
        mut edits: Change,
        kind: EditKind,
    ) -> bool {
        edits.retain(|edit| self.text.slice(edit.range.clone()) != edit.text);
        if edits.is_empty() {
            return false;
        }
        let origin = self.origin();
        let step = Step {
            changes: vec![self.make(&edits)],
            selections,
            return_selections: None,
            origin,
        };
        self.history.record(step, kind);
        true
    }

    fn make(&mut self, change: &[Edit]) -> Change {
        let (old, since) = (self.text.clone(), self.revision());
        let inverse = history::apply(&mut self.text, change);
        self.log.push((&old, change), (&self.text, &inverse));
        for annotation in self.annotations.values_mut().flatten() {
            annotation.follow(|position| self.log.map(position, since));
        }
        inverse
    }

    /// Returns whether there was anything to undo.
    pub fn undo(&mut self) -> bool {
        let back = self.history.undo.pop().map(|step| self.take(step));
        back.map(|step| self.history.redo.push(step)).is_some()
    }

    /// Returns whether there was anything to redo.
    pub fn redo(&mut self) -> bool {
        let back = self.history.redo.pop().map(|step| self.take(step));
        back.map(|step| self.history.undo.push(step)).is_some()
    }

    /// Takes a step and returns the step back.
    fn take(&mut self, step: Step) -> Step {
        let origin = self.origin();
        let changes = step.changes.iter().rev().map(|c| self.make(c)).collect();
        self.log.returned_to(step.origin);
        self.line_ending = LineEnding::prevailing(&self.text);
        self.history.seal();
        Step {
            changes,
            selections: step.return_selections,
            return_selections: step.selections,
            origin,
        }
    }
}
