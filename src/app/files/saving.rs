//! Saving, closing and quitting.

use std::path::{Path, PathBuf};

use super::outside::withdraw_question;
use super::{
    AfterSave, Command, Effect, Event, Files, OnDisk, ReadReason, Save, path_reader, shown,
};
use crate::app::dialog::{Choice, Field, Prompt};
use crate::app::{self, Access, Buffer, BufferId, Context, Pane, Signal};
use crate::text::storage::{Digest, Expect, SaveError};

/// Files that have no ending by custom.
const BARE_NAMES: [&str; 6] = [
    "makefile",
    "gnumakefile",
    "dockerfile",
    "readme",
    "license",
    "licence",
];

impl Files {
    pub(super) fn save(&mut self, id: BufferId, then: AfterSave, cx: &mut Context) {
        let (Some(buffer), Some(record)) = (cx.buffers.get(id), self.records.get_mut(&id)) else {
            return;
        };
        // What to expect on disk is known only when the save before this one has ended.
        if let Some(waiting) = &mut record.saving {
            return waiting.push(Event::Save(id, then));
        }
        let expect = record.base.map_or(Expect::NoFile, Expect::Content);
        match buffer.path.clone() {
            Some(path) => self.save_to(id, path, expect, then, cx),
            None => ask_for_name(id, then, cx),
        }
    }

    pub(super) fn save_all(&mut self, is_wanted: fn(&Buffer) -> bool, cx: &mut Context) {
        let named = unsaved(cx).filter(|buffer| buffer.path.is_some() && is_wanted(buffer));
        for id in named.map(|buffer| buffer.id).collect::<Vec<_>>() {
            self.save(id, AfterSave::Stay, cx);
        }
    }

    pub(super) fn save_to(
        &mut self,
        id: BufferId,
        path: PathBuf,
        expect: Expect,
        then: AfterSave,
        cx: &mut Context,
    ) {
        let (Some(buffer), Some(record)) = (cx.buffers.get(id), self.records.get_mut(&id)) else {
            return;
        };
        if let Access::ReadOnly(reason) = buffer.access.clone() {
            return cx.error(reason);
        }
        if buffer.has_demo_edits() && buffer.path.as_ref() == Some(&path) {
            let (name, key) = (buffer.name(), cx.keymap.hint(Command::SaveAs));
            return cx.warn(format!(
                "{name} was not saved, since it shows a demo's edit. End the demo first, or {key} saves it elsewhere."
            ));
        }
        if let Some(waiting) = &mut record.saving {
            return waiting.push(Event::SaveTo(id, path, expect, then));
        }
        record.saving = Some(Vec::new());
        let (snapshot, format) = (buffer.document.snapshot(), record.format);
        cx.effect(Effect::Save(Box::new(Save {
            id,
            path,
            snapshot,
            format,
            expect,
            then,
        })));
    }

    pub(super) fn saved(
        &mut self,
        save: Save,
        result: Result<Digest, SaveError>,
        cx: &mut Context,
    ) {
        let (Some(buffer), Some(record)) =
            (cx.buffers.get(save.id), self.records.get_mut(&save.id))
        else {
            return;
        };
        let waiting = record.saving.take().unwrap_or_default();
        let is_own_file = buffer.path.as_ref() == Some(&save.path);
        match result {
            Ok(_) if save.then == AfterSave::KeepName && !is_own_file => {
                let message = format!("Wrote a copy to {}.", shown(&save.path, cx));
                cx.inform(message);
            }
            Ok(digest) => self.accept(save, digest, cx),
            Err(SaveError::Unexpected) if is_own_file && record.base.is_some() => {
                return self.reread(save.id, ReadReason::SaveRefused(save.then), cx);
            }
            Err(SaveError::Unexpected) => return ask_to_replace(save, cx),
            Err(error) => {
                let (name, key) = (shown(&save.path, cx), cx.keymap.hint(Command::SaveAs));
                cx.error(format!("{name} was not saved: {error}. Your text is still here; {key} saves it elsewhere."));
            }
        }
        waiting.into_iter().for_each(|event| cx.send(event));
    }

    fn accept(
        &mut self,
        Save {
            id,
            path,
            snapshot,
            then,
            ..
        }: Save,
        digest: Digest,
        cx: &mut Context,
    ) {
        self.displace(id, &path, cx);
        withdraw_question(id, cx);
        let (Some(buffer), Some(record)) = (cx.buffers.get_mut(id), self.records.get_mut(&id))
        else {
            return;
        };
        let is_new = record.base.is_none() || buffer.path.as_ref() != Some(&path);
        (record.base, record.disk) = (Some(digest), OnDisk::AsRead);
        buffer.document.mark_saved(snapshot.revision);
        if buffer.path.replace(path.clone()).as_ref() != Some(&path) {
            buffer.adopt_demo_edits();
        }
        let message = format!("Saved {}.", shown(&path, cx));
        cx.inform(message);
        if is_new {
            cx.effect(Effect::Remember(path));
        }
        self.redraft(id, cx);
        cx.signal(Signal::Saved(id));
        match then {
            AfterSave::Stay | AfterSave::KeepName => {}
            AfterSave::Close => self.close(id, cx),
            AfterSave::Quit => self.save_all_and_quit(cx),
        }
    }

    /// Another buffer whose file has just been replaced goes, or keeps its edits with no name.
    fn displace(&mut self, saved: BufferId, path: &Path, cx: &mut Context) {
        let is_other =
            |buffer: &&mut Buffer| buffer.id != saved && buffer.path.as_deref() == Some(path);
        let Some(other) = cx.buffers.iter_mut().find(is_other) else {
            return;
        };
        other.path = None;
        match (other.id, other.document.is_modified()) {
            (id, true) => self.redraft(id, cx),
            (id, false) => self.forget(id, cx),
        }
    }

    pub(super) fn close(&mut self, id: BufferId, cx: &mut Context) {
        if let Some(waiting) = self.records.get_mut(&id).and_then(|it| it.saving.as_mut()) {
            return waiting.push(Event::Close(id));
        }
        cx.buffers
            .get_mut(id)
            .into_iter()
            .for_each(unstage_for_saving);
        let Some(name) = unsaved(cx).find(|buffer| buffer.id == id).map(Buffer::name) else {
            return self.forget(id, cx);
        };
        let question = Choice::new(format!("Save {name} before closing it?"))
            .answer('y', "Save", Event::Save(id, AfterSave::Close))
            .answer('n', "Discard the edits", Event::Discard(id));
        cx.ask(question);
    }

    pub(super) fn quit(&mut self, cx: &mut Context) {
        if self.quit_after_save() {
            return;
        }
        let names: Vec<String> = unsaved(cx).map(Buffer::name).collect();
        if names.is_empty() {
            return cx.effect(app::Effect::Exit);
        }
        let question = Choice::new("Save before quitting?")
            .text(format!("Not saved: {}", names.join(", ")))
            .answer('y', "Save and quit", Event::SaveAllAndQuit)
            .answer('n', "Discard and quit", Event::DiscardAllAndQuit);
        cx.ask(question);
    }

    /// Spares a question that a save under way is about to settle. Asking twice does not wait.
    fn quit_after_save(&mut self) -> bool {
        let waiting = self
            .records
            .values_mut()
            .find_map(|record| record.saving.as_mut());
        let waiting = waiting.filter(|waiting| !waiting.iter().any(|it| matches!(it, Event::Quit)));
        waiting.map(|waiting| waiting.push(Event::Quit)).is_some()
    }

    /// Saves one buffer; the end of that save comes back here for the next.
    pub(super) fn save_all_and_quit(&mut self, cx: &mut Context) {
        cx.buffers.iter_mut().for_each(unstage_for_saving);
        let Some(id) = unsaved(cx).next().map(|buffer| buffer.id) else {
            return cx.effect(app::Effect::Exit);
        };
        cx.buffers.activate(id);
        cx.layout.focus(Pane::Editor);
        self.save(id, AfterSave::Quit, cx);
    }

    pub(super) fn discard_all_and_quit(&mut self, cx: &mut Context) {
        for id in self.records.keys().copied().collect::<Vec<_>>() {
            self.forget(id, cx);
        }
        cx.effect(app::Effect::Exit);
    }
}

fn unsaved<'a>(cx: &'a Context) -> impl Iterator<Item = &'a Buffer> {
    (cx.buffers.iter()).filter(|buffer| buffer.has_unsaved_edits())
}

/// Takes a demo's edits out, unless some of the user's own would go with them.
fn unstage_for_saving(buffer: &mut Buffer) {
    if buffer.own_text().is_whole {
        buffer.unstage();
    }
}

pub(super) fn ask_for_name(id: BufferId, then: AfterSave, cx: &mut Context) {
    let Some(buffer) = cx.buffers.get(id) else {
        return;
    };
    let name = buffer
        .path
        .as_ref()
        .map_or_else(|| buffer.name(), |path| shown(path, cx));
    let (read, is_untitled) = (path_reader(cx), buffer.path.is_none());
    let accept = move |text: &str| match text.trim_end().ends_with('/') {
        true => Err("That is a folder. Add the file's name.".to_owned()),
        false => {
            let mut path = read(text)?;
            // With no ending it would stop being a program.
            if is_untitled && lacks_ending(&path) {
                path.set_extension("cu");
            }
            Ok(Event::SaveTo(id, path, Expect::NoFile, then))
        }
    };
    let hint = format!("In {}", cx.folder.display());
    cx.ask(
        Prompt::new("Save as", accept)
            .with_field(Field::suggesting(&name))
            .with_hint(hint),
    );
}

fn lacks_ending(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    !name.contains('.') && !BARE_NAMES.contains(&name.to_lowercase().as_str())
}

fn ask_to_replace(Save { id, path, then, .. }: Save, cx: &mut Context) {
    let question = Choice::new(format!("{} already exists. Replace it?", shown(&path, cx)))
        .answer(
            'y',
            "Replace",
            Event::SaveTo(id, path, Expect::Anything, then),
        )
        .dismiss('n', "Do not save");
    cx.ask(question);
}
