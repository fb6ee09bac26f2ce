//! Keeps a draft of each buffer for exactly as long as it has unsaved edits.

use std::time::Duration;

use super::outside::withdraw_question;
use super::{DraftChange, Effect, Event, Files, Record};
use crate::app::{Buffer, BufferId, Context, Timer, Workspace};
use crate::text::storage::{Draft, SaveError};

const TIMER: Timer = Timer("files.drafts");
/// From the first edit, not the last, so that steady typing does not put it off.
const DELAY: Duration = Duration::from_millis(400);
/// A large file is written less often: a millisecond later for each kilobyte, up to this.
const LONGEST_DELAY: Duration = Duration::from_secs(3);
const RETRY: Timer = Timer("files.drafts.retry");
/// Doubles with each failure in a row, up to a minute or so.
const FIRST_RETRY: Duration = Duration::from_secs(1);
const MOST_DOUBLINGS: u32 = 6;

#[derive(Default)]
pub(super) struct Schedule {
    is_timed: bool,
    /// Batches that the worker has not finished. A slow disk gets fewer drafts, not a backlog.
    under_way: usize,
    /// How many batches in a row have failed.
    failures: u32,
}

impl Files {
    /// Whether some unsaved text is not known to be in a draft in the user's home.
    pub fn holds_unstored_text(&self, workspace: &Workspace) -> bool {
        workspace.buffers.iter().any(|buffer| {
            let is_stored = |record: &Record| {
                self.drafts.under_way == 0 && !record.must_redraft && !record.is_behind(buffer)
            };
            buffer.has_unsaved_edits() && !self.records.get(&buffer.id).is_some_and(is_stored)
        })
    }

    pub fn are_drafts_failing(&self) -> bool {
        self.drafts.failures > 0
    }

    pub(super) fn renew_drafts(&mut self, cx: &mut Context) {
        self.distrust_drafts();
        self.write_drafts(cx);
    }

    fn distrust_drafts(&mut self) {
        for record in self.records.values_mut() {
            record.must_redraft |= record.drafted.is_some();
        }
    }

    pub(super) fn edited(&mut self, id: BufferId, cx: &mut Context) {
        self.records.entry(id).or_default();
        self.schedule_drafts(cx);
    }

    fn schedule_drafts(&mut self, cx: &mut Context) {
        let is_behind = |buffer: &Buffer| {
            self.records
                .get(&buffer.id)
                .is_some_and(|it| it.is_behind(buffer))
        };
        let sizes = cx
            .buffers
            .iter()
            .filter(|it| is_behind(it))
            .map(|it| it.document.text().len_bytes());
        if let Some(bytes) = sizes.min().filter(|_| !self.drafts.is_timed) {
            self.drafts.is_timed = true;
            let delay = Duration::from_micros(bytes as u64).clamp(DELAY, LONGEST_DELAY);
            cx.after(TIMER, delay, Event::DraftsDue);
        }
    }

    pub(super) fn drafts_due(&mut self, cx: &mut Context) {
        self.drafts.is_timed = false;
        if self.drafts.under_way == 0 {
            self.write_drafts(cx);
        }
        self.refresh_questions(cx);
    }

    pub(super) fn write_drafts(&mut self, cx: &mut Context) {
        let changes = cx.buffers.iter().filter_map(|buffer| {
            let record = self.records.get_mut(&buffer.id)?;
            (record.must_redraft || record.is_behind(buffer)).then(|| record.catch_up(buffer))
        });
        let changes = changes.collect();
        self.send_drafts(changes, cx);
    }

    /// Brings a draft up to date at once, after its buffer's file or name has changed.
    pub(super) fn redraft(&mut self, id: BufferId, cx: &mut Context) {
        if let (Some(buffer), Some(record)) = (cx.buffers.get(id), self.records.get_mut(&id)) {
            let contents = record.catch_up(buffer);
            self.send_drafts(vec![contents], cx);
        }
    }

    /// Closes a buffer, and gives up its unsaved edits.
    pub(super) fn forget(&mut self, id: BufferId, cx: &mut Context) {
        withdraw_question(id, cx);
        cx.buffers.close(id);
        let replaces = self.records.remove(&id).and_then(|record| record.inherited);
        self.send_drafts(
            vec![DraftChange {
                id,
                draft: None,
                replaces,
            }],
            cx,
        );
        self.watch(cx);
    }

    fn send_drafts(&mut self, changes: Vec<DraftChange>, cx: &mut Context) {
        if !changes.is_empty() {
            self.drafts.under_way += 1;
            cx.effect(Effect::Drafts(changes));
        }
    }

    pub(super) fn drafted(&mut self, result: Result<(), SaveError>, cx: &mut Context) {
        self.drafts.under_way = self.drafts.under_way.saturating_sub(1);
        match result {
            Ok(()) if self.holds_unstored_text(cx) => {}
            Ok(()) => self.drafts.failures = 0,
            Err(error) => {
                if !self.are_drafts_failing() {
                    cx.warn(format!(
                        "No draft of your edits can be kept in your home: {error}. Save often."
                    ));
                }
                let delay = FIRST_RETRY * (1 << self.drafts.failures.min(MOST_DOUBLINGS));
                self.drafts.failures = self.drafts.failures.saturating_add(1);
                self.distrust_drafts();
                cx.after(RETRY, delay, Event::RetryDrafts);
            }
        }
        self.schedule_drafts(cx);
    }
}

impl Record {
    fn is_behind(&self, buffer: &Buffer) -> bool {
        let wanted = buffer
            .has_unsaved_edits()
            .then(|| buffer.document.revision());
        self.drafted != wanted || self.inherited.is_some()
    }

    fn catch_up(&mut self, buffer: &Buffer) -> DraftChange {
        let document = &buffer.document;
        self.must_redraft = false;
        self.drafted = buffer.has_unsaved_edits().then(|| document.revision());
        let draft = self.drafted.map(|_| Draft {
            path: buffer.path.clone(),
            name: buffer.name(),
            base: self.base,
            format: self.format,
            text: match buffer.own_text() {
                own if own.is_whole => own.text,
                _ => document.text().clone(),
            },
        });
        DraftChange {
            id: buffer.id,
            draft,
            replaces: self.inherited.take(),
        }
    }
}
