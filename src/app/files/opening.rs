//! Opening files, and bringing back their drafts.

use std::path::PathBuf;

use super::{Command, Effect, Files, OnDisk, Opened, Placement, ReadReason, Record, show, shown};
use crate::app::{Access, BufferId, Context, Signal};
use crate::text::storage::{DraftInfo, Flaw, LoadError, Loaded, LoadedDraft};
use crate::text::{Document, Position};

impl Files {
    pub(super) fn attached(&mut self, paths: &[PathBuf], cx: &mut Context) {
        let folder = cx.folder.clone();
        // The last to be opened is the one on screen.
        for path in paths.iter().rev().filter(|path| **path != folder) {
            self.open(path.clone(), None, cx);
        }
        if self.records.is_empty() && !self.is_opening() {
            cx.effect(Effect::ListStartFiles(folder));
        }
    }

    pub(super) fn open(&mut self, path: PathBuf, position: Option<Position>, cx: &mut Context) {
        match cx.buffers.at(&path) {
            Some(buffer) => show_at(buffer.id, position, cx),
            None => self.request(Effect::Open(path, position, Placement::OnScreen), cx),
        }
    }

    pub(super) fn request(&mut self, effect: Effect, cx: &mut Context) {
        self.opening += 1;
        cx.effect(effect);
    }

    pub(super) fn opened(&mut self, opened: Opened, cx: &mut Context) {
        self.opening = self.opening.saturating_sub(1);
        let (path, position, placement) = (opened.path.clone(), opened.position, opened.placement);
        let on_screen = cx.buffers.active().map(|buffer| buffer.id);
        let id = match cx.buffers.at(&path) {
            Some(buffer) => Some(buffer.id),
            None => self.add_opened(opened, cx),
        };
        match placement {
            Placement::OnScreen => id.into_iter().for_each(|id| show_at(id, position, cx)),
            Placement::Behind => {
                on_screen.into_iter().for_each(|id| cx.buffers.activate(id));
                cx.signal(Signal::OpenedBehind);
            }
        }
    }

    fn add_opened(&mut self, opened: Opened, cx: &mut Context) -> Option<BufferId> {
        let Opened { path, loaded, .. } = opened;
        if self.records.is_empty() && opened.untitled_drafts > 0 && !self.start.is_filled() {
            let how = cx.keymap.hint(Command::Recover);
            cx.inform(format!(
                "An untitled file was left unsaved. To get it back: {how}."
            ));
        }
        let mut drafts = opened.drafts.into_iter();
        let newest = if matches!(loaded, Ok(_) | Err(LoadError::Missing)) {
            drafts.next()
        } else {
            None
        };
        for older in drafts {
            self.restore_untitled(older, cx);
        }
        let name = shown(&path, cx);
        if loaded == Err(LoadError::Missing) && newest.is_none() {
            let key = cx.keymap.hint(Command::Save);
            cx.inform(format!("{name} is a new file: {key} saves it."));
        }
        let id = match loaded {
            Ok(loaded) => self.add_loaded(path, loaded, cx),
            Err(LoadError::Missing) => self.add_new(path, opened.template, cx),
            Err(error) => {
                self.refuse(path, error, cx);
                return None;
            }
        };
        if let Some(found) = newest {
            self.restore(id, found, opened.is_torn, cx);
        }
        if let Some(pid) = opened.other_editor {
            cx.warn(format!(
                "Another warpdeck (process {pid}) has unsaved edits to {name}."
            ));
        }
        Some(id)
    }

    fn add_loaded(&mut self, path: PathBuf, loaded: Loaded, cx: &mut Context) -> BufferId {
        cx.effect(Effect::Remember(path.clone()));
        let record = Record {
            format: loaded.format,
            base: Some(loaded.digest),
            ..Record::default()
        };
        let id = self.add(Some(path), Document::new(&loaded.text), record, cx);
        set_access(id, loaded.flaw, cx);
        id
    }

    fn add_new(&mut self, path: PathBuf, template: &str, cx: &mut Context) -> BufferId {
        let mut document = Document::new(template);
        if !template.is_empty() {
            document.mark_modified();
        }
        self.add(Some(path), document, Record::default(), cx)
    }

    fn refuse(&mut self, path: PathBuf, error: LoadError, cx: &mut Context) {
        if self.records.is_empty() {
            cx.effect(Effect::ListStartFiles(cx.folder.clone()));
        }
        if error == LoadError::Folder {
            return self.browser.open(path, cx);
        }
        let message = format!("Cannot open {}: {error}.", shown(&path, cx));
        cx.error(message);
    }

    /// Lays a draft over its file as one edit, so that undo gives the file back.
    fn restore(
        &mut self,
        id: BufferId,
        LoadedDraft { leftover, draft }: LoadedDraft,
        is_torn: bool,
        cx: &mut Context,
    ) {
        let (Some(buffer), Some(record)) = (cx.buffers.get_mut(id), self.records.get_mut(&id))
        else {
            return;
        };
        record.inherited = Some(leftover.id.clone());
        if *buffer.document.text() == draft.text {
            return;
        }
        buffer.document.replace_text(&draft.text.to_string());
        let was_locked =
            std::mem::replace(&mut buffer.access, Access::Writable) != Access::Writable;
        if is_torn {
            // The torn text is worth nothing, so neither undo nor a question brings it back.
            record.format = draft.format;
            buffer.document.forget_history();
            buffer.document.mark_modified();
            let (name, key) = (buffer.name(), cx.keymap.hint(Command::Save));
            if was_locked {
                // The notice that it is read-only.
                cx.notices.pop();
            }
            return cx.warn(format!(
                "The last save of {name} was cut short, and left the file damaged. The whole text is back: {key} saves it."
            ));
        }
        let has_moved_on = record.base.is_some() && record.base != draft.base;
        if has_moved_on {
            (record.base, record.disk) = (draft.base, OnDisk::Changed);
            buffer.document.mark_modified();
        }
        let message = format!(
            "Restored unsaved edits to {}{}. Undo takes them back.",
            buffer.name(),
            origin(&leftover)
        );
        cx.inform(message);
        if has_moved_on {
            self.reread(id, ReadReason::Compare, cx);
        }
    }

    fn restore_untitled(
        &mut self,
        LoadedDraft { leftover, draft }: LoadedDraft,
        cx: &mut Context,
    ) -> BufferId {
        let mut document = Document::new(&draft.text.to_string());
        document.mark_modified();
        let origin = origin(&leftover);
        cx.inform(match draft.path {
            Some(_) => format!(
                "A further draft of {}{origin} is open as an untitled file.",
                draft.name
            ),
            None => format!("Restored an untitled file{origin}."),
        });
        let record = Record {
            format: draft.format,
            inherited: Some(leftover.id),
            ..Record::default()
        };
        self.add(None, document, record, cx)
    }

    pub(super) fn recover(&mut self, leftover: DraftInfo, cx: &mut Context) {
        match leftover.path {
            Some(path) if cx.buffers.at(&path).is_none() => self.open(path, None, cx),
            _ => cx.effect(Effect::Recover(leftover.id)),
        }
    }

    pub(super) fn recovered(&mut self, found: Option<LoadedDraft>, cx: &mut Context) {
        match found {
            Some(found) => show(self.restore_untitled(found, cx), cx),
            None => cx.warn("That draft is gone: another warpdeck has restored it."),
        }
    }
}

fn origin(leftover: &DraftInfo) -> String {
    let host = leftover.other_host.as_ref();
    host.map(|host| format!(" from {host}")).unwrap_or_default()
}

fn show_at(id: BufferId, position: Option<Position>, cx: &mut Context) {
    if let Some(position) = position {
        cx.buffers.jump_to(id, position);
    }
    show(id, cx);
}

/// Text with a flaw is locked, since saving it would destroy the bytes that could not be read.
pub(super) fn set_access(id: BufferId, flaw: Option<Flaw>, cx: &mut Context) {
    let how = cx.keymap.hint(Command::Reopen);
    let reason = flaw.map(|flaw| format!("Read-only: {flaw}. Use {how}."));
    if let Some(buffer) = cx.buffers.get_mut(id) {
        buffer.access = reason.clone().map_or(Access::Writable, Access::ReadOnly);
    }
    if let Some(reason) = reason {
        cx.warn(reason);
    }
}
