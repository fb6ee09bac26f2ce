//! The file tree. A folder is read only once it is opened.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::commands::commands;
use super::{Context, Feature, Location, Pane, PaneInput, Signal, Workspace};

commands! {
    Show => "show_files", "Show the file tree, or close it", Global, ["alt+9"], Palette;
    Open => "tree_open", "Open this file, or fold or unfold this folder", In(Pane::Files), ["enter"], Footer("Open", 80);
    Unfold => "tree_unfold", "Unfold this folder", In(Pane::Files), ["right"], KeysOnly;
    Fold => "tree_fold", "Fold this folder, or go to the one above", In(Pane::Files), ["left"], KeysOnly;
    First => "tree_first", "Go to the first row", In(Pane::Files), ["home"], KeysOnly;
    Last => "tree_last", "Go to the last row", In(Pane::Files), ["end"], KeysOnly;
    Refresh => "tree_refresh", "Read the folders again", In(Pane::Files), ["r"], Footer("Refresh", 50);
}

/// Folders come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Folder,
    File,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Entry {
    pub kind: Kind,
    pub path: PathBuf,
}

#[derive(Debug)]
pub enum Event {
    /// A folder's entries in order, or why it cannot be read.
    Listed(PathBuf, Result<Vec<Entry>, String>),
    Clicked(usize),
}

#[derive(Debug, PartialEq)]
pub enum Effect {
    List(Vec<PathBuf>),
}

pub struct Row {
    pub entry: Entry,
    pub depth: usize,
    pub is_unfolded: bool,
}

#[derive(Default)]
pub struct Tree {
    pub rows: Vec<Row>,
    pub selected: usize,
    listings: BTreeMap<PathBuf, Vec<Entry>>,
    unfolded: BTreeSet<PathBuf>,
    /// The file to select, once its folder has been read.
    sought: Option<PathBuf>,
    was_in_sight: bool,
}

impl Feature for Tree {
    type Command = Command;
    type Event = Event;

    fn command(&mut self, command: Command, cx: &mut Context) {
        match command {
            Command::Show if cx.layout.focused() == Pane::Files => cx.layout.hide(Pane::Files),
            Command::Show => {
                cx.layout.focus(Pane::Files);
                self.reveal_active(cx);
            }
            Command::Open => self.open(cx),
            Command::Unfold => self.unfold(cx),
            Command::Fold => self.fold(cx),
            Command::First => self.select(0),
            Command::Last => self.select(usize::MAX),
            Command::Refresh => self.refresh(cx),
        }
    }

    fn event(&mut self, event: Event, cx: &mut Context) {
        match event {
            Event::Listed(folder, listed) => {
                let entries = listed.unwrap_or_else(|why| {
                    self.unfolded.remove(&folder);
                    let message = format!("Cannot read {}: {why}.", folder.display());
                    cx.warn(message);
                    Vec::new()
                });
                self.listings.insert(folder, entries);
                self.lay_out(cx);
            }
            Event::Clicked(row) => {
                self.select(row);
                self.open(cx);
            }
        }
    }

    fn input(&mut self, pane: Pane, input: &PaneInput, cx: &mut Context) {
        let page = cx.layout.area(pane).map_or(1, |area| area.height.max(1));
        self.select(
            self.selected
                .saturating_add_signed(input.rows_moved(page as isize)),
        );
    }

    fn signal(&mut self, signal: &Signal, cx: &mut Context) {
        match signal {
            Signal::LayoutChanged => {
                let is_in_sight = cx.layout.area(Pane::Files).is_some();
                if !std::mem::replace(&mut self.was_in_sight, is_in_sight) && is_in_sight {
                    self.refresh(cx);
                }
            }
            Signal::Saved(_)
            | Signal::Attached(_)
            | Signal::RunEnded
            | Signal::KernelsBuilt(..)
                if self.was_in_sight =>
            {
                self.refresh(cx);
            }
            _ => {}
        }
    }
}

impl Tree {
    pub fn has_been_read(&self) -> bool {
        !self.listings.is_empty()
    }

    fn select(&mut self, row: usize) {
        self.selected = row.min(self.rows.len().saturating_sub(1));
    }

    fn refresh(&self, cx: &mut Context) {
        let folders = [&cx.folder].into_iter().chain(&self.unfolded).cloned();
        let effect = Effect::List(folders.collect());
        cx.effect(effect);
    }

    fn reveal_active(&mut self, cx: &mut Context) {
        self.sought = cx.buffers.active().and_then(|buffer| buffer.path.clone());
        let above = self.sought.iter().flat_map(|path| path.ancestors().skip(1));
        let is_inside = |folder: &&Path| folder.starts_with(&cx.folder) && *folder != cx.folder;
        self.unfolded
            .extend(above.filter(is_inside).map(Path::to_owned));
        if self.was_in_sight {
            self.refresh(cx);
        }
        self.lay_out(cx);
    }

    fn open(&mut self, cx: &mut Context) {
        match self.rows.get(self.selected) {
            Some(row) if row.entry.kind == Kind::File => cx.signal(Signal::Open(Location {
                path: row.entry.path.clone(),
                position: None,
            })),
            Some(row) if row.is_unfolded => self.fold(cx),
            _ => self.unfold(cx),
        }
    }

    fn unfold(&mut self, cx: &mut Context) {
        let entry = self.rows.get(self.selected).map(|row| &row.entry);
        if let Some(Entry { path, .. }) = entry.filter(|entry| entry.kind == Kind::Folder) {
            self.unfolded.insert(path.clone());
            cx.effect(Effect::List(vec![path.clone()]));
            self.lay_out(cx);
        }
    }

    fn fold(&mut self, cx: &mut Context) {
        let Some(row) = self.rows.get(self.selected) else {
            return;
        };
        if !self.unfolded.remove(&row.entry.path) && row.depth > 0 {
            self.sought = row.entry.path.parent().map(Path::to_owned);
        }
        self.lay_out(cx);
    }

    /// Makes the rows anew, and keeps the selection on its entry.
    fn lay_out(&mut self, workspace: &Workspace) {
        let selected = self
            .rows
            .get(self.selected)
            .map(|row| row.entry.path.clone());
        let mut rows = Vec::new();
        self.add_rows(&workspace.folder, 0, &mut rows);
        let place = |path: &PathBuf| rows.iter().position(|row| row.entry.path == *path);
        let found = self.sought.as_ref().and_then(place);
        if found.is_some() {
            self.sought = None;
        }
        let selected = found.or(selected.as_ref().and_then(place));
        self.rows = rows;
        self.select(selected.unwrap_or(self.selected));
    }

    fn add_rows(&self, folder: &Path, depth: usize, rows: &mut Vec<Row>) {
        for entry in self.listings.get(folder).into_iter().flatten() {
            let is_unfolded = self.unfolded.contains(&entry.path);
            rows.push(Row {
                entry: entry.clone(),
                depth,
                is_unfolded,
            });
            if is_unfolded {
                self.add_rows(&entry.path, depth + 1, rows);
            }
        }
    }
}
