//! Buffers and their files: opening, saving, drafts, outside changes and the start page.

mod drafting;
mod ex;
mod messages;
mod opening;
mod outside;
mod picking;
mod saving;
mod start;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub use messages::{
    AfterSave, DiffLine, DraftChange, Effect, Event, Opened, Placement, ReadReason, Save,
    StartFiles,
};
pub use start::{Entry, Section, StartPage};

use super::commands::commands;
use super::{Access, BufferId, Context, Feature, Pane, Signal, StatusItem, Workspace};
use crate::text::storage::{Digest, DraftId, Format};
use crate::text::{Document, Revision};
use crate::theme::Role;

commands! {
    Save => "save", "Save", Global, ["ctrl+s"], Footer("Save", 72);
    SaveAs => "save_as", "Save as another file", Global, ["alt+s"], Palette;
    SaveAll => "save_all", "Save all files", Global, [], Palette;
    Open => "open", "Open a file", Global, ["ctrl+o"], Footer("Open", 30);
    OpenPath => "open_path", "Open or start a file by its path", Global, [], Palette;
    OpenSample => "open_sample", "Open a sample", Global, [], Palette;
    New => "new_file", "New file", Global, ["ctrl+n"], Palette;
    Close => "close_file", "Close this file", Global, ["ctrl+w"], Palette;
    Switch => "switch_file", "Switch to another open file", Global, ["ctrl+e"], Palette;
    Next => "next_file", "Go to the next open file", Global, ["alt+.", "ctrl+pagedown"], Palette;
    Previous => "previous_file", "Go to the previous open file", Global, ["alt+,", "ctrl+pageup"], Palette;
    Compare => "compare_with_disk", "Compare with the file on disk, or reload it", Global, [], Palette;
    Reopen => "reopen_with_encoding", "Reopen with encoding", Global, [], Palette;
    Recover => "recover_draft", "Recover an unsaved draft", Global, [], Palette;
    Quit => "quit", "Quit", Global, ["ctrl+q"], Footer("Quit", 55);
}

#[derive(Default)]
pub struct Files {
    pub start: StartPage,
    records: BTreeMap<BufferId, Record>,
    drafts: drafting::Schedule,
    browser: picking::Browser,
    /// How many files are on their way from the disk.
    opening: usize,
    watched: Vec<PathBuf>,
}

/// What is known of a buffer's file.
#[derive(Default)]
struct Record {
    format: Format,
    /// The content that the buffer was read from or last saved as; `None` before there is a file.
    base: Option<Digest>,
    disk: OnDisk,
    /// While a save is under way: the events that wait for its end.
    saving: Option<Vec<Event>>,
    /// The revision that our draft holds, if there is one.
    drafted: Option<Revision>,
    /// A write of drafts has failed since, so ours may be missing.
    must_redraft: bool,
    /// The draft that this text was restored from, to remove once ours has replaced it.
    inherited: Option<DraftId>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum OnDisk {
    #[default]
    AsRead,
    Changed,
    /// With the revision that had no unsaved edits then, in case the file comes back.
    Deleted(Option<Revision>),
}

impl Feature for Files {
    type Command = Command;
    type Event = Event;

    fn command(&mut self, command: Command, cx: &mut Context) {
        let active = cx.buffers.active().map(|buffer| buffer.id);
        match (command, active) {
            (Command::Open, _) => self.browser.open(cx.folder.clone(), cx),
            (Command::OpenPath, _) => picking::ask_for_path(cx),
            (Command::OpenSample, _) => picking::pick_sample(cx),
            (Command::Switch, _) => picking::pick_buffer(cx),
            (Command::Recover, _) => cx.effect(Effect::ListDrafts),
            (Command::New, _) => {
                show(
                    self.add(None, Document::default(), Record::default(), cx),
                    cx,
                );
            }
            (Command::SaveAll, _) => self.save_all(|_| true, cx),
            (Command::Quit, _) => self.quit(cx),
            (_, None) => {}
            (Command::Save, Some(id)) => self.save(id, AfterSave::Stay, cx),
            (Command::SaveAs, Some(id)) => saving::ask_for_name(id, AfterSave::Stay, cx),
            (Command::Close, Some(id)) => self.close(id, cx),
            (Command::Next, Some(id)) => self.cycle(id, 1, cx),
            (Command::Previous, Some(id)) => self.cycle(id, -1, cx),
            (Command::Compare, Some(id)) => self.reread(id, ReadReason::Compare, cx),
            (Command::Reopen, Some(id)) => picking::pick_encoding(id, cx),
        }
    }

    fn enabled(&self, command: Command, workspace: &Workspace) -> bool {
        let active = workspace.buffers.active();
        match command {
            Command::Save => active.is_some_and(|buffer| {
                buffer.document.is_modified()
                    || self
                        .records
                        .get(&buffer.id)
                        .is_some_and(|it| it.base.is_none())
            }),
            Command::SaveAs | Command::SaveAll | Command::Close => active.is_some(),
            Command::Switch | Command::Next | Command::Previous => self.records.len() > 1,
            Command::Compare | Command::Reopen => active.is_some_and(|it| it.path.is_some()),
            _ => true,
        }
    }

    fn event(&mut self, event: Event, cx: &mut Context) {
        match event {
            Event::Show(id) => show(id, cx),
            Event::Open(path) => self.open(path, None, cx),
            Event::OpenSample(sample) => {
                self.request(Effect::OpenSample(cx.folder.clone(), sample), cx)
            }
            Event::Recover(leftover) => self.recover(*leftover, cx),
            Event::Opened(opened) => self.opened(*opened, cx),
            Event::Recovered(found) => self.recovered(found.map(|it| *it), cx),
            Event::Typed(text) => self.browser.typed(text, cx),
            Event::Listed(folder, listing) => self.browser.listed(&folder, listing, cx),
            Event::StartFilesListed(start_files) => self.start.fill(*start_files, cx),
            Event::DraftsListed(leftovers) => picking::pick_draft(leftovers, cx),
            Event::Save(id, then) => self.save(id, then, cx),
            Event::SaveTo(id, path, expect, then) => self.save_to(id, path, expect, then, cx),
            Event::Saved(save, result) => self.saved(*save, result, cx),
            Event::Quit => self.quit(cx),
            Event::SaveAllAndQuit => self.save_all_and_quit(cx),
            Event::Close(id) => self.close(id, cx),
            Event::Discard(id) => self.forget(id, cx),
            Event::DiscardAllAndQuit => self.discard_all_and_quit(cx),
            Event::DraftsDue => self.drafts_due(cx),
            Event::RetryDrafts => self.write_drafts(cx),
            Event::RenewDrafts => self.renew_drafts(cx),
            Event::Drafted(result) => self.drafted(result, cx),
            Event::Touched(path) => self.touched(&path, cx),
            Event::Reread(id, why) => self.reread(id, why, cx),
            Event::Read(id, why, result) => self.read(id, why, *result, cx),
            Event::Compared(id, digest, why, diff) => outside::ask(id, digest, why, diff, cx),
        }
        self.watch(cx);
    }

    fn signal(&mut self, signal: &Signal, cx: &mut Context) {
        match signal {
            Signal::Attached(paths) => self.attached(paths, cx),
            Signal::Detached | Signal::Closing => self.write_drafts(cx),
            Signal::Edited(id) => self.edited(*id, cx),
            Signal::Open(location) => self.open(location.path.clone(), location.position, cx),
            Signal::OpenBehind(path) => {
                self.request(Effect::Open(path.clone(), None, Placement::Behind), cx)
            }
            Signal::SaveAll => self.save_all(|buffer| !buffer.is_staged(), cx),
            Signal::Save(id) => self.save(*id, AfterSave::Stay, cx),
            Signal::Ex(request) => self.ex(request, cx),
            // The last to be opened is the one on screen.
            Signal::Intended(crate::app::Intent::GoTo(places)) => {
                for (path, position) in places.iter().rev() {
                    self.open(path.into(), *position, cx);
                }
            }
            Signal::SaveAsUtf8(id) => {
                if let Some(record) = self.records.get_mut(id) {
                    record.format = Format::default();
                }
                self.save(*id, AfterSave::Stay, cx);
            }
            Signal::Activated if self.records.is_empty() => {
                cx.effect(Effect::ListStartFiles(cx.folder.clone()))
            }
            _ => return,
        }
        self.watch(cx);
    }

    fn status(&self, workspace: &Workspace) -> Vec<StatusItem> {
        let Some(buffer) = workspace.buffers.active() else {
            return Vec::new();
        };
        let dot = if buffer.has_unsaved_edits() {
            " ●"
        } else {
            ""
        };
        let mut items = vec![StatusItem::new(buffer.name() + dot, Role::Strong, 100)];
        let mut warn = |text| items.push(StatusItem::new(text, Role::Warning, 92));
        let Some(record) = self.records.get(&buffer.id) else {
            return items;
        };
        match record.disk {
            _ if buffer.access != Access::Writable => warn("read-only"),
            OnDisk::Changed => warn("changed on disk"),
            OnDisk::Deleted(_) => warn("deleted on disk"),
            OnDisk::AsRead => {}
        }
        if record.format != Format::default() {
            items.push(StatusItem::new(record.format.to_string(), Role::Muted, 20));
        }
        items
    }

    fn is_settling(&self) -> bool {
        self.is_opening()
    }

    fn is_busy(&self) -> bool {
        self.records.values().any(|record| record.saving.is_some())
    }
}

impl Files {
    pub fn is_opening(&self) -> bool {
        self.opening > 0
    }

    fn add(
        &mut self,
        path: Option<PathBuf>,
        document: Document,
        record: Record,
        cx: &mut Context,
    ) -> BufferId {
        let id = cx.buffers.open(path, document).id;
        self.records.insert(id, record);
        id
    }

    /// Goes through the buffers in the order that they were opened.
    fn cycle(&self, from: BufferId, step: isize, cx: &mut Context) {
        let ids: Vec<BufferId> = self.records.keys().copied().collect();
        if let Ok(at) = ids.binary_search(&from) {
            show(
                ids[(at as isize + step).rem_euclid(ids.len() as isize) as usize],
                cx,
            );
        }
    }
}

fn show(id: BufferId, cx: &mut Context) {
    cx.buffers.activate(id);
    cx.layout.focus(Pane::Editor);
    cx.signal(Signal::BroughtUp(id));
}

fn home(workspace: &Workspace) -> Option<PathBuf> {
    workspace.login.environment.get("HOME").map(PathBuf::from)
}

/// A path as the user would type it.
fn shown(path: &Path, workspace: &Workspace) -> String {
    let short = workspace.shorten(path);
    match home(workspace).and_then(|home| short.strip_prefix(home).ok()) {
        Some(rest) => format!("~/{}", rest.display()),
        None => short.display().to_string(),
    }
}

/// Turns what the user types into a path: from the open folder, or from `~`.
fn path_reader(workspace: &Workspace) -> impl Fn(&str) -> Result<PathBuf, String> + use<> {
    let (folder, home) = (workspace.folder.clone(), home(workspace));
    move |text| match (Path::new(text.trim()), &home) {
        (path, _) if path.as_os_str().is_empty() => Err("Type a file's name.".to_owned()),
        (path, Some(home)) if let Ok(rest) = path.strip_prefix("~") => Ok(home.join(rest)),
        (path, _) => Ok(folder.join(path)),
    }
}
