//! A demo's edits, which lie over the user's own text and never reach its file or its draft.

use ropey::Rope;

use super::Buffer;
use crate::text::{Merged, Snapshot};

#[derive(Debug)]
pub(super) struct Staged {
    own: Snapshot,
    /// That text with the demo's edits, before the user typed on.
    shown: Rope,
}

impl Buffer {
    /// Whether a demo edits it, now or at some other step. A run does not save it then.
    pub fn is_staged(&self) -> bool {
        self.staged.is_some()
    }

    pub fn has_demo_edits(&self) -> bool {
        (self.staged.as_ref()).is_some_and(|it| it.own.text != it.shown)
    }

    /// Whether the user has made changes that the file lacks.
    pub fn has_unsaved_edits(&self) -> bool {
        let document = &self.document;
        let is_untouched =
            |it: &Staged| document.is_saved_at(it.own.revision) && *document.text() == it.shown;
        document.is_modified() && !self.staged.as_ref().is_some_and(is_untouched)
    }

    /// The text without a demo's edits. What was typed inside one of those goes with it.
    pub fn own_text(&self) -> Merged {
        let now = self.document.text();
        match &self.staged {
            Some(Staged { own, shown }) => Merged::of(shown, &own.text, now),
            None => Merged {
                text: now.clone(),
                is_whole: true,
            },
        }
    }

    /// Shows one text, and takes the other for the user's.
    pub fn stage(&mut self, own: &str, shown: &str) {
        self.take_back(own);
        let own = self.document.snapshot();
        self.document.replace_text(shown);
        let shown = self.document.text().clone();
        self.staged = Some(Staged { own, shown });
    }

    /// Takes a demo's edits out.
    pub fn unstage(&mut self) {
        if self.is_staged() {
            self.take_back(&self.own_text().text.to_string());
        }
    }

    /// Leaves a demo's edits in, as the user's own.
    pub fn adopt_demo_edits(&mut self) {
        self.staged = None;
    }

    fn take_back(&mut self, own: &str) {
        match self.staged.take() {
            Some(staged) if staged.own.text == own => self.document.return_to(&staged.own),
            _ => self.document.replace_text(own),
        }
    }
}
