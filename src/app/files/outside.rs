//! Files that change while they are open.

use std::path::{Path, PathBuf};

use similar::ChangeTag;

use super::opening::set_access;
use super::{AfterSave, DiffLine, Effect, Event, Files, OnDisk, ReadReason, shown};
use crate::app::dialog::Choice;
use crate::app::{Access, BufferId, Context, Workspace};
use crate::text::storage::{Digest, Expect, LoadError, Loaded};
use crate::theme::Role;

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
        if let Some(buffer) = cx.buffers.at(path) {
            self.reread(buffer.id, ReadReason::Touched, cx);
        }
    }

    /// The difference in a question that waits must be of the text as it is now.
    pub(super) fn refresh_questions(&mut self, cx: &mut Context) {
        for id in self.records.keys().copied().collect::<Vec<_>>() {
            if question_title(id, cx).is_some_and(|title| cx.pending_dialogs.has(&title)) {
                self.reread(id, ReadReason::Touched, cx);
            }
        }
    }

    pub(super) fn reread(&mut self, id: BufferId, why: ReadReason, cx: &mut Context) {
        let path = cx.buffers.get(id).and_then(|buffer| buffer.path.clone());
        let (Some(path), Some(record)) = (path, self.records.get_mut(&id)) else {
            return;
        };
        let encoding = match why {
            ReadReason::As(encoding) => Some(encoding),
            _ => record.format.chosen_encoding(),
        };
        cx.effect(Effect::Read(id, why, path, encoding));
    }

    pub(super) fn read(
        &mut self,
        id: BufferId,
        why: ReadReason,
        result: Result<Loaded, LoadError>,
        cx: &mut Context,
    ) {
        let (Some(buffer), Some(record)) = (cx.buffers.get(id), self.records.get_mut(&id)) else {
            return;
        };
        let (name, document) = (buffer.name(), &buffer.document);
        let loaded = match (result, why) {
            (Ok(loaded), _) => loaded,
            (Err(LoadError::Missing), ReadReason::Touched) => return self.deleted(id, cx),
            (Err(error), _) => return cx.warn(format!("Cannot read {name} again: {error}.")),
        };
        let is_clean =
            !document.is_modified() || record.disk == OnDisk::Deleted(Some(document.revision()));
        let is_as_read = record.base == Some(loaded.digest);
        match why {
            ReadReason::Touched if is_as_read && (record.disk == OnDisk::AsRead || !is_clean) => {
                record.disk = OnDisk::AsRead;
                withdraw_question(id, cx);
            }
            ReadReason::Reload | ReadReason::As(_) => self.reload(id, loaded, cx),
            ReadReason::Touched | ReadReason::Compare
                if is_clean || *document.text() == loaded.text =>
            {
                self.reload(id, loaded, cx)
            }
            _ => {
                record.disk = if is_as_read {
                    OnDisk::AsRead
                } else {
                    OnDisk::Changed
                };
                let mine = document.text().clone();
                cx.effect(Effect::Compare(id, Box::new(loaded), mine, why));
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
        withdraw_question(id, cx);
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
        withdraw_question(id, cx);
        self.redraft(id, cx);
    }
}

fn question_title(id: BufferId, workspace: &Workspace) -> Option<String> {
    let name = shown(workspace.buffers.get(id)?.path.as_ref()?, workspace);
    Some(format!("{name} on disk differs from your unsaved text"))
}

pub(super) fn withdraw_question(id: BufferId, workspace: &mut Workspace) {
    if let Some(title) = question_title(id, workspace) {
        workspace.pending_dialogs.withdraw(&title);
    }
}

pub(super) fn ask(
    id: BufferId,
    digest: Digest,
    why: ReadReason,
    diff: Vec<DiffLine>,
    cx: &mut Context,
) {
    let unsaved = cx.buffers.get(id).filter(|it| it.document.is_modified());
    let Some((path, title)) = unsaved
        .and_then(|it| it.path.clone())
        .zip(question_title(id, cx))
    else {
        return;
    };
    let then = match why {
        ReadReason::SaveRefused(then) => then,
        _ => AfterSave::Stay,
    };
    let overwrite = Event::SaveTo(id, path, Expect::Content(digest), then);
    let question = Choice::new(title)
        .styled(Role::Muted, "- only on disk   + only in yours")
        .answer(
            'r',
            "Reload from disk",
            Event::Reread(id, ReadReason::Reload),
        )
        .answer('o', "Overwrite with yours", overwrite);
    let question = diff
        .into_iter()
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
        });
    match why {
        ReadReason::Touched => cx.ask_in_footer(question),
        _ => cx.ask(question),
    }
}
