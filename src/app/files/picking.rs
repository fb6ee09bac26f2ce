//! The lists to pick from: files, open buffers, samples, drafts and encodings.

use std::path::{Path, PathBuf};

use encoding_rs as known;

use super::{Effect, Event, ReadReason, path_reader, shown};
use crate::app::dialog::{Dialog, Item, Picker, Prompt};
use crate::app::{self, BufferId, Context, Workspace};
use crate::samples;
use crate::text::storage::{DraftInfo, Encoding, Listing, MAX_LISTED, is_cuda};

const TITLE: &str = "Open a file";

const ENCODINGS: &[(&Encoding, &str)] = &[
    (known::WINDOWS_1252, "Western, Latin-1"),
    (known::GBK, "Simplified Chinese"),
    (known::GB18030, "Simplified Chinese"),
    (known::BIG5, "Traditional Chinese"),
    (known::SHIFT_JIS, "Japanese"),
    (known::EUC_JP, "Japanese"),
    (known::EUC_KR, "Korean"),
    (known::WINDOWS_1250, "Central European"),
    (known::WINDOWS_1251, "Cyrillic"),
    (known::KOI8_R, "Cyrillic"),
    (known::WINDOWS_1253, "Greek"),
    (known::WINDOWS_1254, "Turkish"),
    (known::WINDOWS_1255, "Hebrew"),
    (known::WINDOWS_1256, "Arabic"),
    (known::UTF_8, "Unicode"),
    (known::UTF_16LE, "Unicode"),
    (known::UTF_16BE, "Unicode"),
];

/// The file picker, which opens at once and is filled when the folder has been read.
#[derive(Default)]
pub(super) struct Browser {
    awaited: Option<PathBuf>,
    /// A query that was entered before the list came.
    typed_ahead: Option<String>,
}

impl Browser {
    pub(super) fn open(&mut self, folder: PathBuf, cx: &mut Context) {
        *self = Self {
            awaited: Some(folder.clone()),
            typed_ahead: None,
        };
        cx.effect(Effect::List(folder));
        cx.ask_as_requested(file_picker("Reading the folder..."));
    }

    pub(super) fn typed(&mut self, text: String, cx: &mut Context) {
        if self.awaited.is_some() && !text.starts_with(['/', '~']) {
            self.typed_ahead = Some(text);
        } else if let Ok(path) = path_reader(cx)(&text) {
            cx.send(Event::Open(path));
        }
    }

    pub(super) fn listed(&mut self, folder: &Path, listing: Listing, cx: &mut Context) {
        if self.awaited.take_if(|awaited| awaited == folder).is_none() {
            return;
        }
        if listing.is_cut_short {
            cx.warn(format!(
                "Only {MAX_LISTED} files are listed. Type a path to open any other."
            ));
        }
        let mut picker =
            file_picker("No file matches. Enter opens this path, or starts a file there.");
        let typed_ahead = self.typed_ahead.take();
        let position = cx
            .dialogs
            .iter()
            .position(|it| matches!(it, Dialog::Picker(it) if it.title == TITLE));
        match (position.and_then(|at| cx.dialogs.remove(at)), &typed_ahead) {
            (Some(Dialog::Picker(waiting)), _) => picker.query = waiting.query,
            (_, Some(text)) => picker.query.paste(text),
            _ if cx.pending_dialogs.has(TITLE) => {
                picker.set_items(file_items(folder, listing.files, cx));
                return cx.ask_in_footer(picker);
            }
            _ => return,
        }
        picker.set_items(file_items(folder, listing.files, cx));
        cx.dialogs.insert(position.unwrap_or(0), picker.into());
        if typed_ahead.is_some() {
            cx.send(app::Event::Picked(0));
        }
    }
}

fn file_picker(hint: &str) -> Picker {
    Picker::new(TITLE, Vec::new()).or_typed(hint, |text| Event::Typed(text.to_owned()))
}

fn file_items(folder: &Path, mut files: Vec<PathBuf>, workspace: &Workspace) -> Vec<Item> {
    files.sort_by_cached_key(|file| !is_cuda(file));
    let item = |file: PathBuf| {
        let path = folder.join(&file);
        let detail = if workspace.buffers.at(&path).is_some() {
            "open"
        } else {
            ""
        };
        Item::new(file.to_string_lossy(), detail, Event::Open(path))
    };
    files.into_iter().map(item).collect()
}

pub(super) fn ask_for_path(cx: &mut Context) {
    let read = path_reader(cx);
    let hint = format!("From {}", cx.folder.display());
    cx.ask(Prompt::new("Open a path", move |text| read(text).map(Event::Open)).with_hint(hint));
}

/// The buffer used before this one comes first, so that Enter goes back and forth.
pub(super) fn pick_buffer(cx: &mut Context) {
    let items = cx
        .buffers
        .iter()
        .skip(1)
        .chain(cx.buffers.active())
        .map(|buffer| {
            let label = buffer
                .path
                .as_ref()
                .map_or_else(|| buffer.name(), |path| shown(path, cx));
            let detail = if buffer.document.is_modified() {
                "● unsaved"
            } else {
                ""
            };
            Item::new(label, detail, Event::Show(buffer.id))
        });
    let picker = Picker::new("Open files", items.collect());
    cx.ask(picker);
}

pub(super) fn pick_sample(cx: &mut Context) {
    let items = samples::ALL
        .iter()
        .map(|it| Item::new(it.name, it.summary, Event::OpenSample(it)));
    cx.ask(Picker::new("Samples", items.collect()));
}

pub(super) fn pick_draft(leftovers: Vec<DraftInfo>, cx: &mut Context) {
    if leftovers.is_empty() {
        return cx.inform("No unsaved draft has been left behind.");
    }
    let items = leftovers.into_iter().map(|leftover| {
        let (label, detail) = describe_draft(&leftover, cx);
        Item::new(label, detail, Event::Recover(leftover.into()))
    });
    let picker = Picker::new("Unsaved drafts", items.collect());
    cx.ask_as_requested(picker);
}

pub(super) fn describe_draft(leftover: &DraftInfo, workspace: &Workspace) -> (String, String) {
    let label = leftover
        .path
        .as_ref()
        .map_or_else(|| leftover.name.clone(), |it| shown(it, workspace));
    let host = leftover.other_host.as_ref();
    (
        label,
        host.map(|host| format!("from {host}")).unwrap_or_default(),
    )
}

pub(super) fn pick_encoding(id: BufferId, cx: &mut Context) {
    if cx
        .buffers
        .get(id)
        .is_some_and(|it| it.document.is_modified() && it.access == app::Access::Writable)
    {
        return cx.warn("Reopening would drop your unsaved edits. Save or undo them first.");
    }
    let items = ENCODINGS.iter().map(|&(encoding, script)| {
        let label = format!("{} ({script})", encoding.name());
        Item::new(label, "", Event::Reread(id, ReadReason::As(encoding)))
    });
    cx.ask(Picker::new("Reopen with encoding", items.collect()));
}
