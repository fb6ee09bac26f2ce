//! Files that change while they are open.

use std::path::{Path, PathBuf};
use std::time::Duration;

use similar::ChangeTag;

use super::opening::set_access;
use super::{DiffLine, Effect, Event, Files, OnDisk, Reread, Then};
use crate::app::dialog::Choice;
use crate::app::{Access, BufferId, Context, Timer};
use crate::text::storage::{Digest, Expect, LoadError, Loaded};
use crate::theme::Role;

const TIMER: Timer = Timer("files.outside");
/// A question that opened in the middle of a word would be answered by the next letter.
const PAUSE: Duration = Duration::from_secs(1);

impl Files {
    /// Watches the open files while somebody is there to be told.
    pub(super) fn watch(&mut self, cx: &mut Context) {
        let paths = cx.buffers.iter().filter_map(|buffer| buffer.path.clone());
        let mut paths: Vec<PathBuf> = paths.filter(|_| cx.attached).collect();
        paths.sort();
        if paths != self.watched {
            self.watched.clone_from(&paths);
            cx.effect(Effect::Watch(paths));
        }
    }

    pub(super) fn touched(&mut self, path: &Path, cx: &mut Context) {
        if let Some(record) = cx
            .buffers
            .at(path)
            .and_then(|it| self.records.get_mut(&it.id))
        {
            record.is_stale = true;
        }
        self.recheck(cx);
    }

    pub(super) fn recheck(&mut self, cx: &mut Context) {
        let stale = self
            .records
            .iter()
            .filter(|(_, record)| record.is_stale && !record.is_asking);
        for id in stale.map(|(id, _)| *id).collect::<Vec<_>>() {
            self.reread(id, Reread::Touched, cx);
        }
    }

    pub(super) fn reread(&mut self, id: BufferId, why: Reread, cx: &mut Context) {
        let path = cx.buffers.get(id).and_then(|buffer| buffer.path.clone());
        let (Some(path), Some(record)) = (path, self.records.get_mut(&id)) else {
            return;
        };
        record.is_stale = false;
        let encoding = match why {
            Reread::As(encoding) => Some(encoding),
            _ => record.format.chosen_encoding(),
        };
        cx.effect(Effect::Read(id, why, path, encoding));
    }

    pub(super) fn read(
        &mut self,
        id: BufferId,
        why: Reread,
        result: Result<Loaded, LoadError>,
        cx: &mut Context,
    ) {
        let (Some(buffer), Some(record)) = (cx.buffers.get(id), self.records.get_mut(&id)) else {
            return;
        };
        let (name, document) = (buffer.name(), &buffer.document);
        let loaded = match (result, why) {
            (Ok(loaded), _) => loaded,
            (Err(LoadError::Missing), Reread::Touched) => return self.deleted(id, cx),
            (Err(error), _) => return cx.warn(format!("Cannot read {name} again: {error}.")),
        };
        let is_clean =
            !document.is_modified() || record.disk == OnDisk::Deleted(Some(document.revision()));
        let is_as_read = record.base == Some(loaded.digest);
        match why {
            Reread::Touched if is_as_read && (record.disk == OnDisk::AsRead || !is_clean) => {
                record.disk = OnDisk::AsRead;
            }
            Reread::Reload | Reread::As(_) => self.reload(id, loaded, cx),
            Reread::Touched | Reread::Compare if is_clean || *document.text() == loaded.text => {
                self.reload(id, loaded, cx)
            }
            Reread::Touched if cx.now < record.last_edit + PAUSE => {
                (record.is_stale, record.disk) = (true, OnDisk::Changed);
                cx.after(TIMER, PAUSE, Event::Recheck);
            }
            _ if record.is_asking => record.is_stale = true,
            _ => {
                record.is_asking = true;
                record.disk = if is_as_read {
                    OnDisk::AsRead
                } else {
                    OnDisk::Changed
                };
                let then = if let Reread::SaveRefused(then) = why {
                    then
                } else {
                    Then::Stay
                };
                let mine = document.text().clone();
                cx.effect(Effect::Compare(id, Box::new(loaded), mine, then));
            }
        }
    }

    /// Takes the disk's text as one edit, so that undo gives back what was here.
    fn reload(&mut self, id: BufferId, loaded: Loaded, cx: &mut Context) {
        let (Some(buffer), Some(record)) = (cx.buffers.get_mut(id), self.records.get_mut(&id))
        else {
            return;
        };
        let message = if record.format.encoding != loaded.format.encoding {
            format!("Reopened {} as {}.", buffer.name(), loaded.format)
        } else if *buffer.document.text() == loaded.text {
            format!("{} is the same as on disk.", buffer.name())
        } else {
            format!(
                "Reloaded {} from disk. Undo brings back what was here.",
                buffer.name()
            )
        };
        buffer.document.replace_text(&loaded.text);
        if buffer.access != Access::Writable {
            // Undoing to text with unread bytes would let a save destroy them.
            buffer.document.forget_history();
        }
        buffer.document.mark_saved(buffer.document.revision());
        (record.format, record.base, record.disk) =
            (loaded.format, Some(loaded.digest), OnDisk::AsRead);
        cx.inform(message);
        set_access(id, loaded.flaw, cx);
        self.redraft(id, cx);
    }

    fn deleted(&mut self, id: BufferId, cx: &mut Context) {
        let (Some(buffer), Some(record)) = (cx.buffers.get_mut(id), self.records.get_mut(&id))
        else {
            return;
        };
        if record.base.is_none() || matches!(record.disk, OnDisk::Deleted(_)) {
            return;
        }
        let document = &mut buffer.document;
        record.disk = OnDisk::Deleted((!document.is_modified()).then(|| document.revision()));
        document.mark_modified();
        let message = format!(
            "{} was deleted or moved. Saving writes it again.",
            buffer.name()
        );
        cx.warn(message);
        self.redraft(id, cx);
    }

    pub(super) fn answered(&mut self, id: BufferId, answer: Option<Event>, cx: &mut Context) {
        if let Some(record) = self.records.get_mut(&id) {
            record.is_asking = false;
        }
        answer.into_iter().for_each(|event| cx.send(event));
        cx.send(Event::Recheck);
    }
}

pub(super) fn ask(id: BufferId, digest: Digest, then: Then, diff: Vec<DiffLine>, cx: &mut Context) {
    let Some((buffer, path)) = cx
        .buffers
        .get(id)
        .and_then(|it| Some((it, it.path.clone()?)))
    else {
        return;
    };
    let answer = |event| Event::Answered(id, Some(Box::new(event)));
    let question = Choice::new(format!(
        "{} on disk differs from your unsaved text",
        buffer.name()
    ))
    .styled(Role::Muted, "- only on disk   + only in yours")
    .answer(
        'r',
        "Reload from disk",
        answer(Event::Reread(id, Reread::Reload)),
    )
    .answer(
        'o',
        "Overwrite with yours",
        answer(Event::SaveTo(id, path, Expect::Content(digest), then)),
    )
    .on_cancel(Event::Answered(id, None));
    cx.ask(
        diff.into_iter()
            .fold(question, |question, line| match line {
                DiffLine::At(line) => question.styled(Role::Accent, format!("at line {line}")),
                DiffLine::Line(ChangeTag::Delete, text) => {
                    question.styled(Role::Error, format!("- {text}"))
                }
                DiffLine::Line(ChangeTag::Insert, text) => {
                    question.styled(Role::Success, format!("+ {text}"))
                }
                DiffLine::Line(ChangeTag::Equal, text) => question.text(format!("  {text}")),
                DiffLine::More(count) => {
                    question.styled(Role::Muted, format!("and {count} more lines"))
                }
            }),
    );
}
