//! The groups in which edits are undone.

use ropey::Rope;

use super::{Edit, Revision, Selection};

/// Decides which changes share an undo step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EditKind {
    /// Joins the typing just before it.
    Typing,
    /// Joins the deletions just before it.
    Deleting,
    /// Is a step of its own.
    Single,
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
    /// The selection once the step is taken.
    pub selection: Selection,
    /// The selection once the step is taken back.
    pub return_selection: Selection,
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
        self.redo.clear();
        match self.undo.last_mut() {
            Some(last) if self.open == Some(kind) => {
                last.changes.append(&mut step.changes);
                last.return_selection = step.return_selection;
            }
            _ => self.undo.push(step),
        }
        self.open = (kind != EditKind::Single).then_some(kind);
    }

    /// Makes the next change begin a new step.
    pub fn seal(&mut self) {
        self.open = None;
    }
}
