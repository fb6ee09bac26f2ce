//! Dialogs that no key has just asked for. The next keys may be meant for the text, and may even
//! have been typed already, so these take none until they are opened.

use std::collections::VecDeque;
use std::time::Duration;

use super::Dialog;

/// Long enough for a frame to cross a slow link, be noticed, and for a key typed just before
/// that to come back.
pub const PREVIEW_TIME: Duration = Duration::from_millis(1500);

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Stage {
    /// The footer names it.
    #[default]
    Listed,
    /// As `Previewed`, but its timer has yet to start.
    Arrived,
    /// It is on screen with no answers, and opens by itself if no key comes first.
    Previewed,
}

#[derive(Default)]
pub struct PendingDialogs {
    queue: VecDeque<Dialog>,
    /// Of the first one.
    stage: Stage,
}

impl PendingDialogs {
    pub fn first(&self) -> Option<&Dialog> {
        self.queue.front()
    }

    pub fn previewed(&self) -> Option<&Dialog> {
        self.first().filter(|_| self.stage != Stage::Listed)
    }

    pub fn has(&self, title: &str) -> bool {
        self.queue.iter().any(|dialog| dialog.title() == title)
    }

    /// Drops a question that no longer needs an answer.
    pub fn withdraw(&mut self, title: &str) {
        if self.first().is_some_and(|first| first.title() == title) {
            self.end_preview();
        }
        self.queue.retain(|dialog| dialog.title() != title);
    }

    /// Adds a dialog to the footer, in place of an older one with its title.
    pub(in crate::app) fn list(&mut self, dialog: Dialog) {
        let mut queued = self.queue.iter_mut();
        match queued.find(|old| old.title() == dialog.title()) {
            Some(old) => *old = dialog,
            None => self.queue.push_back(dialog),
        }
    }

    pub(in crate::app) fn preview(&mut self, dialog: Dialog) {
        self.withdraw(dialog.title());
        self.queue.push_front(dialog);
        self.stage = Stage::Arrived;
    }

    /// Whether a preview has begun since the last call.
    pub(in crate::app) fn take_arrival(&mut self) -> bool {
        let has_arrived = self.stage == Stage::Arrived;
        if has_arrived {
            self.stage = Stage::Previewed;
        }
        has_arrived
    }

    pub(in crate::app) fn end_preview(&mut self) {
        self.stage = Stage::Listed;
    }

    pub(in crate::app) fn take_first(&mut self) -> Option<Dialog> {
        self.end_preview();
        self.queue.pop_front()
    }
}
