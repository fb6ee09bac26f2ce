//! Telling typing from a paste that the terminal did not bracket.

use std::time::Duration;

use crate::text::Editing;

/// Nobody types two keys within this.
const PASTED_GAP: Duration = Duration::from_millis(4);
/// A slow link delivers a few typed keys at once, so it takes this many to mean a paste.
const PASTED_KEYS: usize = 6;
/// A paste is over after this.
const PAUSE: Duration = Duration::from_millis(400);

#[derive(Default)]
pub(super) struct Pace {
    last_key: Duration,
    keys_together: usize,
}

impl Pace {
    /// To be called before each key that goes into the text, but for Tab.
    pub fn note_key(&mut self, now: Duration, editing: &mut Editing) {
        self.note(now, false, editing);
    }

    pub fn note_tab(&mut self, now: Duration, editing: &mut Editing) {
        self.note(now, true, editing);
    }

    fn note(&mut self, now: Duration, is_tab: bool, editing: &mut Editing) {
        let gap = now.saturating_sub(std::mem::replace(&mut self.last_key, now));
        self.keys_together = if gap < PASTED_GAP {
            self.keys_together + 1
        } else {
            1
        };
        if gap >= PAUSE {
            editing.end_paste();
        } else if self.keys_together >= PASTED_KEYS {
            editing.suspect_paste(self.keys_together, is_tab);
        }
    }
}
