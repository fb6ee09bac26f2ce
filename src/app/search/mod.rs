//! Searching every file of the open folder, and replacing in them.

mod replacing;

use std::ops::Range;
use std::path::PathBuf;
use std::time::Duration;

pub use replacing::{FileChange, Report};

use super::commands::commands;
use super::dialog::Field;
use super::{Context, Feature, Location, Pane, PaneInput, Signal, Timer, Workspace};
use crate::text::{PatternError, Position, Query, SearchOptions, Snapshot};

const TIMER: Timer = Timer("pause in the search's text");
const PAUSE: Duration = Duration::from_millis(200);
pub const MOST_HITS: usize = 1000;

commands! {
    Show => "search_project", "Search every file of the project", Global, [], Palette;
    Replace => "replace_project", "Replace in every file of the project", Global, [], Palette;
    UndoReplace => "undo_replace_project", "Undo the last replace in every file", Global, [], Palette;
    ReplaceAll => "search_replace_all", "Search: replace in all the lines listed", In(Pane::Search), ["enter"], Footer("Replace all", 98);
    OtherField => "search_other_field", "Search: switch between find and replace", In(Pane::Search), ["tab", "shift+tab"], Footer("Find/Replace", 79);
    LeaveOut => "search_leave_out", "Search: leave this line out of the replace", In(Pane::Search), ["ctrl+x"], Footer("Leave out", 97);
    Visit => "search_visit", "Go to this match", In(Pane::Search), ["enter"], Footer("Go to", 80);
    MatchCase => "search_match_case", "Search: match case", In(Pane::Search), ["alt+c"], Footer("Case", 62);
    WholeWord => "search_whole_word", "Search: whole words only", In(Pane::Search), ["alt+w"], Footer("Word", 61);
    Regex => "search_regex", "Search: regular expression", In(Pane::Search), ["alt+x"], Footer("Regex", 60);
}

/// A line with a match.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hit {
    pub path: PathBuf,
    pub position: Position,
    pub line: String,
}

#[derive(Debug, Default)]
pub struct Results {
    pub hits: Vec<Hit>,
    /// A limit ended the search before its last file.
    pub is_cut_short: bool,
    /// Files that were too large to search.
    pub skipped: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SearchId(u64);

#[derive(Debug)]
pub struct Order {
    pub id: SearchId,
    pub query: Query,
    pub folder: PathBuf,
    /// These are searched in place of their files.
    pub unsaved: Vec<(PathBuf, Snapshot)>,
}

#[derive(Debug)]
pub enum Event {
    Paused,
    Finished(SearchId, Results),
    Clicked(usize),
    Confirmed(Vec<FileChange>),
    Replaced(Report),
}

#[derive(Debug)]
pub enum Effect {
    /// Replaces the search that is running, if there is one.
    Search(Box<Order>),
    Stop,
    /// Changes and saves files that are not open, and adds them to the report.
    Replace(Vec<FileChange>, Report),
}

#[derive(Debug, Default, PartialEq, Eq)]
pub enum Progress {
    #[default]
    Empty,
    Searching,
    Done,
    Refused(PatternError),
}

#[derive(Default)]
pub struct Search {
    pub pattern: Field,
    pub options: SearchOptions,
    pub progress: Progress,
    pub results: Results,
    pub selected: usize,
    /// Once it has been asked for.
    pub replacement: Option<Field>,
    pub is_in_replacement: bool,
    /// What the results are for.
    query: Option<Query>,
    id: SearchId,
    is_replacing: bool,
    /// The last replace, to take back.
    replaced: Vec<FileChange>,
}

impl Feature for Search {
    type Command = Command;
    type Event = Event;

    fn command(&mut self, command: Command, cx: &mut Context) {
        match command {
            Command::Visit => return self.visit(cx),
            Command::ReplaceAll => return self.ask_to_replace(cx),
            Command::UndoReplace => return self.undo_replacing(cx),
            Command::OtherField => {
                self.replacement.get_or_insert_default();
                return self.is_in_replacement ^= true;
            }
            Command::LeaveOut => {
                self.results.hits.remove(self.selected);
                return self.select(self.selected);
            }
            Command::Show | Command::Replace => {
                self.replacement = (command == Command::Replace).then(Field::default);
                self.is_in_replacement = false;
                let selected = selected_text(cx).filter(|_| cx.layout.focused() == Pane::Editor);
                self.pattern =
                    Field::suggesting(selected.as_deref().unwrap_or(self.pattern.text()));
                cx.layout.focus(Pane::Search);
            }
            Command::MatchCase => self.options.match_case ^= true,
            Command::WholeWord => self.options.whole_word ^= true,
            Command::Regex => self.options.regex ^= true,
        }
        self.start(cx);
    }

    fn enabled(&self, command: Command, _workspace: &Workspace) -> bool {
        let has_hits = !self.results.hits.is_empty();
        match command {
            Command::Visit => has_hits && !self.is_in_replacement,
            Command::LeaveOut => has_hits && self.replacement.is_some(),
            Command::ReplaceAll => {
                has_hits
                    && self.is_in_replacement
                    && self.progress == Progress::Done
                    && !self.is_replacing
            }
            Command::UndoReplace => !self.replaced.is_empty() && !self.is_replacing,
            _ => true,
        }
    }

    fn is_busy(&self) -> bool {
        self.is_replacing
    }

    fn event(&mut self, event: Event, cx: &mut Context) {
        match event {
            Event::Paused => self.start(cx),
            Event::Finished(id, results) if id == self.id => {
                (self.results, self.progress) = (results, Progress::Done);
                self.select(self.selected);
            }
            Event::Finished(..) => {}
            Event::Confirmed(plan) => self.replace(plan, false, cx),
            Event::Replaced(report) => self.replaced(report, cx),
            Event::Clicked(hit) => {
                self.select(hit);
                self.visit(cx);
            }
        }
    }

    fn input(&mut self, pane: Pane, input: &PaneInput, cx: &mut Context) {
        let page = cx
            .layout
            .area(pane)
            .map_or(1, |area| area.height.max(2) - 1);
        let moved = input.rows_moved(page as isize);
        self.select(self.selected.saturating_add_signed(moved));
        let replacement = self.replacement.as_mut().filter(|_| self.is_in_replacement);
        let field = replacement.unwrap_or(&mut self.pattern);
        match input {
            PaneInput::Key(key) if moved == 0 && field.key(*key) => {}
            PaneInput::Paste(text) => field.paste(text),
            _ => return,
        }
        if !self.is_in_replacement {
            self.selected = 0;
            self.search_soon(cx);
        }
    }

    fn signal(&mut self, signal: &Signal, cx: &mut Context) {
        let is_in_sight = || cx.layout.area(Pane::Search).is_some();
        if let Signal::Edited(_) = signal
            && self.progress != Progress::Empty
            && is_in_sight()
            && cx.layout.focused() != Pane::Search
        {
            // The matches have moved. Only a longer pause is worth reading every file again.
            cx.after(TIMER, PAUSE * 10, Event::Paused);
        }
    }
}

impl Search {
    /// The bytes of each match in a line, and what they would become.
    pub fn replacements(&self, hit: &Hit) -> impl Iterator<Item = (Range<usize>, String)> {
        let replacement = self.replacement.as_ref().map_or("", Field::text);
        self.query
            .iter()
            .flat_map(|query| query.replacements_in(&hit.line, replacement))
    }

    fn select(&mut self, hit: usize) {
        self.selected = hit.min(self.results.hits.len().saturating_sub(1));
    }

    fn search_soon(&mut self, cx: &mut Context) {
        self.id.0 += 1;
        self.progress = Progress::Searching;
        cx.after(TIMER, PAUSE, Event::Paused);
    }

    fn start(&mut self, cx: &mut Context) {
        self.id.0 += 1;
        let query = match Query::new(self.pattern.text(), self.options) {
            Ok(query) if !self.pattern.text().is_empty() => query,
            other => {
                self.progress = other.err().map_or(Progress::Empty, Progress::Refused);
                self.results = Results::default();
                return cx.effect(Effect::Stop);
            }
        };
        let changed = cx
            .buffers
            .iter()
            .filter(|buffer| buffer.document.is_modified());
        let unsaved = changed.map(|buffer| (cx.path_of(buffer), buffer.document.snapshot()));
        self.query = Some(query.clone());
        let order = Order {
            id: self.id,
            query,
            folder: cx.folder.clone(),
            unsaved: unsaved.collect(),
        };
        self.progress = Progress::Searching;
        cx.effect(Effect::Search(order.into()));
    }

    fn visit(&self, cx: &mut Context) {
        let Some(Hit { path, position, .. }) = self.results.hits.get(self.selected) else {
            return;
        };
        let mut untitled = cx.buffers.iter().filter(|buffer| buffer.path.is_none());
        let Some(id) = untitled.find(|it| cx.path_of(it) == *path).map(|it| it.id) else {
            return cx.signal(Signal::Open(Location {
                path: path.clone(),
                position: Some(*position),
            }));
        };
        cx.buffers.jump_to(id, *position);
        cx.signal(Signal::BroughtUp(id));
        cx.layout.focus(Pane::Editor);
    }
}

fn selected_text(workspace: &Workspace) -> Option<String> {
    const LONGEST: usize = 200;
    let buffer = workspace.buffers.active()?;
    let range = buffer.selection().range();
    (1..=LONGEST)
        .contains(&range.len())
        .then(|| buffer.document.text().slice(range).to_string())
}
