//! A text with its selection and undo history. It has no path and does no I/O.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use ropey::Rope;

use super::annotations::{Annotation, Layer, Layers};
use super::history::{self, Change, History, Step};
use super::revisions::Log;
use super::{Edit, EditKind, LineEnding, Position, Revision, Selection, diff, lines};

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
/// The selection never ends inside a CRLF or a grapheme.
#[derive(Clone, Debug)]
pub struct Document {
    text: Rope,
    line_ending: LineEnding,
    selection: Selection,
    /// The display column that vertical moves aim for.
    pub(super) goal_column: Option<usize>,
    pub(super) history: History,
    log: Log,
    /// The origin of the text that is on disk.
    saved: Option<Revision>,
    annotations: Layers,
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
            selection: Selection::default(),
            goal_column: None,
            history: History::default(),
            log: Log::default(),
            saved: Some(Revision::default()),
            annotations: Layers::new(),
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

    pub fn is_modified(&self) -> bool {
        self.saved != Some(self.log.origin(self.revision()))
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

    /// Every line above this one is as it was at revision `since`.
    pub fn first_changed_line(&self, since: Revision) -> Option<usize> {
        self.log.first_changed_line(since)
    }

    /// Replaces a layer with annotations that were made for revision `since`.
    pub fn annotate(&mut self, layer: Layer, since: Revision, mut annotations: Vec<Annotation>) {
        for annotation in &mut annotations {
            annotation.follow(|position| self.map_position(position, since));
        }
        self.annotations.insert(layer, annotations);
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

    pub fn selection(&self) -> Selection {
        self.selection
    }

    pub fn selected_text(&self) -> String {
        self.text.slice(self.selection.range()).to_string()
    }

    pub fn cursor(&self) -> Position {
        self.position(self.selection.head)
    }

    pub fn cursor_byte(&self) -> usize {
        self.text.char_to_byte(self.selection.head)
    }

    pub fn set_cursor(&mut self, position: Position) {
        self.select(Selection::caret(self.offset(position)));
    }

    pub fn select(&mut self, selection: Selection) {
        self.history.seal();
        self.place(selection);
    }

    fn place(&mut self, Selection { anchor, head }: Selection) {
        let snap = |offset| lines::floor_boundary(&self.text, offset);
        self.selection = Selection::new(snap(anchor), snap(head));
        self.goal_column = None;
    }

    /// Puts `text`, just as it is, in place of the selection.
    pub fn insert(&mut self, text: &str) {
        self.replace(Edit::new(self.selection.range(), text), EditKind::Single);
    }

    /// Makes one edit and leaves the cursor after it.
    pub fn replace(&mut self, edit: Edit, kind: EditKind) {
        let end = edit.range.start + edit.text.chars().count();
        self.change(vec![edit], kind, |_| Selection::caret(end));
    }

    /// Makes edits, which are in order and do not overlap, as one step. The selection follows them.
    pub fn apply(&mut self, edits: Vec<Edit>) {
        let since = self.revision();
        let ends = [self.selection.anchor, self.selection.head].map(|end| self.position(end));
        self.change(edits, EditKind::Single, |document| {
            let [anchor, head] = ends.map(|end| document.offset(document.map_position(end, since)));
            Selection::new(anchor, head)
        });
    }

    /// Replaces the whole text as one step. The cursor and marks stay with the lines that remain.
    pub fn replace_text(&mut self, text: &str) {
        self.apply(diff::edits(&self.text, text));
        self.line_ending = LineEnding::prevailing(&self.text);
    }

    /// Makes edits, and then selects what `select` finds in the changed document.
    pub(super) fn change(
        &mut self,
        mut edits: Change,
        kind: EditKind,
        select: impl FnOnce(&Self) -> Selection,
    ) {
        edits.retain(|edit| self.text.slice(edit.range.clone()) != edit.text);
        if edits.is_empty() {
            return self.select(select(self));
        }
        let (selection, origin) = (self.selection, self.log.origin(self.revision()));
        let changes = vec![self.make(&edits)];
        self.place(select(self));
        let step = Step {
            changes,
            selection,
            return_selection: self.selection,
            origin,
        };
        self.history.record(step, kind);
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
        let origin = self.log.origin(self.revision());
        let changes = step.changes.iter().rev().map(|c| self.make(c)).collect();
        self.log.returned_to(step.origin);
        self.line_ending = LineEnding::prevailing(&self.text);
        self.select(step.selection);
        Step {
            changes,
            selection: step.return_selection,
            return_selection: step.selection,
            origin,
        }
    }
}
