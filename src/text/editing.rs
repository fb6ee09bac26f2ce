//! A document as one view edits it. Every edit maps over all of the view's selections.

use std::ops::Deref;

use super::cursors::{Indenter, Margin};
use super::history::Step;
use super::{Cursors, Document, Edit, EditKind, Position, Selection, Selections};

pub struct Editing<'a> {
    pub(super) document: &'a mut Document,
    pub(super) cursors: &'a mut Cursors,
}

/// An edit for one selection, and how many characters of its text come after the cursor.
pub(super) struct Replacement {
    pub edit: Edit,
    pub after_cursor: usize,
}

impl From<Edit> for Replacement {
    fn from(edit: Edit) -> Self {
        let after_cursor = 0;
        Self { edit, after_cursor }
    }
}

impl Deref for Editing<'_> {
    type Target = Document;

    fn deref(&self) -> &Document {
        self.document
    }
}

impl<'a> Editing<'a> {
    pub fn new(document: &'a mut Document, cursors: &'a mut Cursors) -> Self {
        cursors.catch_up(document);
        Self { document, cursors }
    }

    pub fn selections(&self) -> &Selections {
        &self.cursors.selections
    }

    /// The primary one.
    pub fn selection(&self) -> Selection {
        self.selections().primary()
    }

    pub fn selected_text(&self) -> String {
        self.text().slice(self.selection().range()).to_string()
    }

    pub fn cursor(&self) -> Position {
        self.cursors.position(self)
    }

    pub fn set_cursor(&mut self, position: Position) {
        self.select(Selection::caret(self.offset(position)));
    }

    /// Takes one selection or many, and ends the undo step that typing may have begun.
    pub fn select(&mut self, selections: impl Into<Selections>) {
        self.document.history.seal();
        self.cursors.place(&selections.into(), self.document);
        self.cursors.indenter = Indenter::Editor;
        self.cursors.margin = Margin::Old;
    }

    /// Shows the cursor apart from the selection's head, until the next move or edit.
    pub fn show_cursor_at(&mut self, offset: usize) {
        self.cursors.shown_at = Some(offset);
    }

    /// Puts `text`, just as it is, in place of each selection.
    pub fn insert(&mut self, text: &str) {
        self.replace_each(EditKind::Single, |_, it| Edit::new(it.range(), text).into());
    }

    /// Makes one edit and leaves one cursor, after it.
    pub fn replace(&mut self, edit: Edit, kind: EditKind) {
        let end = edit.range.start + edit.text.chars().count();
        self.change(vec![edit], kind, |_| Selection::caret(end).into());
    }

    /// Makes edits, which are in order and do not overlap, as one step. The selections follow them.
    pub fn apply(&mut self, edits: Vec<Edit>) {
        self.change_and_follow(edits, EditKind::Single);
    }

    pub(super) fn change_and_follow(&mut self, edits: Vec<Edit>, kind: EditKind) {
        self.change(edits, kind, |it| it.cursors.selections(it).into_owned());
    }

    /// Makes an edit for each selection, and leaves a cursor at each.
    pub(super) fn replace_each(
        &mut self,
        kind: EditKind,
        mut replacement: impl FnMut(&Self, Selection) -> Replacement,
    ) {
        let (mut edits, mut carets) = (Vec::new(), Vec::new());
        // Where the last edit ends, in the old text and in the new.
        let (mut old_end, mut new_end) = (0, 0);
        for &selection in self.selections().all() {
            let Replacement {
                mut edit,
                after_cursor,
            } = replacement(self, selection);
            // Two cursors in one word both reach for its start.
            edit.range = edit.range.start.max(old_end)..edit.range.end.max(old_end);
            new_end += edit.range.start - old_end + edit.text.chars().count();
            old_end = edit.range.end;
            carets.push(Selection::caret(new_end - after_cursor));
            edits.push(edit);
        }
        let carets = Selections::new(carets, self.selections().primary_index());
        self.change(edits, kind, |_| carets);
    }

    /// Makes edits, and then selects what `select` finds in the changed document.
    pub(super) fn change(
        &mut self,
        edits: Vec<Edit>,
        kind: EditKind,
        select: impl FnOnce(&Self) -> Selections,
    ) {
        let before = Some(self.selections().clone());
        let has_changed = self.document.change_from(before, edits, kind);
        self.cursors.place(&select(self), self.document);
        if has_changed {
            let after = self.selections().clone();
            self.document.history.conclude(after);
        }
        if matches!(kind, EditKind::Single | EditKind::Deleting) {
            self.cursors.margin = Margin::Old;
        }
    }

    /// Returns whether there was anything to undo.
    pub fn undo(&mut self) -> bool {
        let selections = selections_after(&self.history.undo);
        self.document.undo() && self.return_to(selections)
    }

    /// Returns whether there was anything to redo.
    pub fn redo(&mut self) -> bool {
        let selections = selections_after(&self.history.redo);
        self.document.redo() && self.return_to(selections)
    }

    fn return_to(&mut self, selections: Option<Selections>) -> bool {
        self.cursors.pairs.clear();
        self.select(selections.unwrap_or_else(|| self.cursors.selections(self).into_owned()));
        true
    }
}

fn selections_after(steps: &[Step]) -> Option<Selections> {
    steps.last()?.selections.clone()
}
