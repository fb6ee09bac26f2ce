//! The groups in which edits are undone.

use ropey::Rope;

use super::{Edit, Revision, Selections};

/// Decides which changes share an undo step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EditKind {
    /// Joins the typing just before it.
    Typing,
    /// Joins the deletions just before it.
    Deleting,
    /// Is a step of its own.
    Single,
    /// Joins the last step, whatever that was.
    Joined,
}

/// Edits made at once: in order, not overlapping, and all in the offsets of the text before them.
pub(super) type Change = Vec<Edit>;

/// Makes `change` and returns the change that takes it back.
pub(super) fn apply(text: &mut Rope, change: &[Edit]) -> Change {
    let (mut added, mut removed) = (0, 0);
    let apply_one = |edit: &Edit| {
        let start = edit.range.start + added - removed;
        let old = start..start + edit.range.len();
        let old_text = text.slice(old.clone()).to_string();
        let length = edit.text.chars().count();
        text.remove(old);
        text.insert(start, &edit.text);
        added += length;
        removed += edit.range.len();
        Edit::new(start..start + length, old_text)
    };
    change.iter().map(apply_one).collect()
}

/// The way back to an earlier state of the document, or forward to an undone one.
#[derive(Clone, Debug)]
pub(super) struct Step {
    /// To be made last first.
    pub changes: Vec<Change>,
    /// The selections once the step is taken. None for a change that no view made.
    pub selections: Option<Selections>,
    /// The selections once the step is taken back.
    pub return_selections: Option<Selections>,
    /// The revision that first had the text to which the step leads.
    pub origin: Revision,
}

#[derive(Clone, Debug, Default)]
pub(super) struct History {
    pub undo: Vec<Step>,
    pub redo: Vec<Step>,
    /// The kind of change that may still join the last step.
    open: Option<EditKind>,
}

impl History {
    pub fn record(&mut self, mut step: Step, kind: EditKind) {
        let joins = self.open == Some(kind) || kind == EditKind::Joined && self.redo.is_empty();
        self.redo.clear();
        match self.undo.last_mut() {
            Some(last) if joins => {
                last.changes.append(&mut step.changes);
                last.return_selections = None;
            }
            _ => self.undo.push(step),
        }
        self.open = (kind != EditKind::Single).then_some(kind);
    }

    /// Notes where the last change left the selections.
    pub fn conclude(&mut self, selections: Selections) {
        if let Some(last) = self.undo.last_mut() {
            last.return_selections = Some(selections);
        }
    }

    /// Makes the next change begin a new step.
    pub fn seal(&mut self) {
        self.open = None;
    }
}
