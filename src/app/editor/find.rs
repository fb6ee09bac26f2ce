//! The find and replace bar.

use super::editing::{add_cursors, edit, with_document};
use crate::app::buffers::Place;
use crate::app::dialog::Field;
use crate::app::{Buffer, BufferId, PaneInput, Workspace};
use crate::text::{Direction, Matches, PatternError, Query, Revision, SearchOptions, Selection};

/// A longer selection is not taken as the text to find.
const LONGEST_SUGGESTION: usize = 200;

/// The bar's form, and the field that has the keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bar {
    /// With no replacement field.
    Find,
    Pattern,
    Replacement,
}

impl Bar {
    /// One for each field, and one for the switches.
    pub fn rows(self) -> u16 {
        if self == Self::Find { 2 } else { 3 }
    }
}

/// The last search, which outlives the bar so that it can be repeated.
#[derive(Default)]
pub struct Search {
    pub pattern: Field,
    pub replacement: Field,
    pub options: SearchOptions,
    bar: Option<Bar>,
    /// None while the pattern is empty.
    query: Option<Result<Query, PatternError>>,
    matches: Matches,
    searched: Option<(BufferId, Revision)>,
    /// The offset from which typing in the pattern searches.
    origin: usize,
    /// Where the bar was opened, until the search first leaves it.
    opened_at: Option<Place>,
}

impl Search {
    pub fn bar(&self) -> Option<Bar> {
        self.bar
    }

    /// The matches to show: none unless the bar is open on a pattern.
    pub fn matches(&self) -> Option<Result<&Matches, &PatternError>> {
        let query = self.bar.and(self.query.as_ref())?;
        Some(query.as_ref().map(|_| &self.matches))
    }

    pub(super) fn open(&mut self, bar: Bar, workspace: &Workspace) {
        let Some(buffer) = workspace.buffers.active() else {
            return;
        };
        if self.bar.is_none() {
            self.opened_at = Some(buffer.place());
        }
        let selection = buffer.selection().range();
        let short = (1..=LONGEST_SUGGESTION).contains(&selection.len());
        let selected = (short && self.bar.is_none())
            .then(|| buffer.document.text().slice(selection.clone()).to_string());
        let pattern = match selected.filter(|text| !text.contains(char::is_control)) {
            // What the last search found is still selected: its pattern says more.
            _ if self.is_on_match(workspace) => self.pattern.text().to_owned(),
            Some(text) if self.options.regex => regex::escape(&text),
            Some(text) => text,
            None => self.pattern.text().to_owned(),
        };
        self.pattern = Field::suggesting(&pattern);
        self.replacement = Field::suggesting(self.replacement.text());
        self.origin = selection.start;
        self.bar = Some(bar);
        self.compile();
    }

    fn is_on_match(&self, workspace: &Workspace) -> bool {
        workspace.buffers.active().is_some_and(|buffer| {
            self.searched == Some((buffer.id, buffer.document.revision()))
                && self
                    .matches
                    .selected(&buffer.document, buffer.selection())
                    .is_some()
        })
    }

    pub(super) fn close(&mut self) {
        self.bar = None;
    }

    pub(super) fn focus(&mut self, field: Bar) {
        self.bar = self.bar.and(Some(field));
    }

    pub(super) fn switch_field(&mut self) {
        self.bar = self.bar.map(|bar| match bar {
            Bar::Find | Bar::Pattern => Bar::Replacement,
            Bar::Replacement => Bar::Pattern,
        });
    }

    pub(super) fn input(&mut self, input: &PaneInput, workspace: &mut Workspace) {
        let before = self.pattern.text().to_owned();
        let field = match self.bar {
            Some(Bar::Replacement) => &mut self.replacement,
            _ => &mut self.pattern,
        };
        match input {
            PaneInput::Key(key) => _ = field.key(*key),
            PaneInput::Paste(text) => field.paste(text),
            PaneInput::Mouse(_) => {}
        }
        if self.pattern.text() != before {
            self.restart(workspace);
        }
    }

    pub(super) fn toggle(
        &mut self,
        option: fn(&mut SearchOptions) -> &mut bool,
        workspace: &mut Workspace,
    ) {
        *option(&mut self.options) ^= true;
        self.restart(workspace);
    }

    fn compile(&mut self) {
        let pattern = Some(self.pattern.text()).filter(|pattern| !pattern.is_empty());
        self.query = pattern.map(|pattern| Query::new(pattern, self.options));
        self.searched = None;
    }

    fn restart(&mut self, workspace: &mut Workspace) {
        self.compile();
        self.select_from(self.origin, workspace);
    }

    fn select_from(&mut self, offset: usize, workspace: &mut Workspace) {
        let Some(buffer) = workspace.buffers.active_mut() else {
            return;
        };
        self.search(buffer);
        let offset = offset.min(buffer.document.text().len_chars());
        if !self.matches.select_from(&mut buffer.edit(), offset) {
            buffer.edit().select(Selection::caret(offset));
        }
        self.note_jump(workspace);
    }

    /// All that is found while the bar is open counts as one jump.
    fn note_jump(&mut self, workspace: &mut Workspace) {
        if let Some(place) = self.opened_at.take() {
            workspace.buffers.note_jump_from(place);
        }
    }

    /// Closes the bar, and leaves a cursor at every match.
    pub(super) fn select_all(&mut self, workspace: &mut Workspace) {
        if self
            .matches()
            .is_some_and(|it| it.is_ok_and(|it| it.count() > 0))
        {
            add_cursors(workspace, |it| it.select_many(self.matches.selections(it)));
            self.close();
        }
    }

    pub(super) fn catch_up(&mut self, buffer: &Buffer) {
        if self.bar.is_some() {
            self.search(buffer);
        }
    }

    fn search(&mut self, buffer: &Buffer) {
        let now = Some((buffer.id, buffer.document.revision()));
        if std::mem::replace(&mut self.searched, now) != now {
            self.matches = self
                .query()
                .map(|query| query.find_all(&buffer.document))
                .unwrap_or_default();
        }
    }

    fn query(&self) -> Option<&Query> {
        self.query.as_ref()?.as_ref().ok()
    }

    pub(super) fn step(&mut self, direction: Direction, workspace: &mut Workspace) {
        if self.query().is_none() {
            return self.open(self.bar.unwrap_or(Bar::Find), workspace);
        }
        let Some(buffer) = workspace.buffers.active_mut() else {
            return;
        };
        self.search(buffer);
        if self.bar.is_none() {
            self.opened_at = Some(buffer.place());
        }
        let found = self.matches.select_next(&mut buffer.edit(), direction);
        self.origin = buffer.selection().range().start;
        self.note_jump(workspace);
        if !found && self.bar.is_none() {
            workspace.inform(format!("No match for \"{}\".", self.pattern.text()));
        }
    }

    /// Replaces the selected match and selects the next. With none selected it only does the latter.
    pub(super) fn replace(&mut self, workspace: &mut Workspace) {
        let Some(query) = self.query() else { return };
        let from = edit(workspace, |document, _| {
            let was_empty = document.selection().is_empty();
            let replaced = query.replace_selected(document, self.replacement.text());
            // An empty match, such as `$`, would be found again in the same place.
            document.selection().range().start + usize::from(replaced && was_empty)
        });
        if let Some(from) = from {
            self.origin = from;
            self.select_from(from, workspace);
        }
    }

    pub(super) fn replace_all(&mut self, workspace: &mut Workspace) {
        let Some(query) = self.query() else { return };
        let count = edit(workspace, |document, _| {
            query.replace_all(document, self.replacement.text())
        });
        match count {
            None => return,
            Some(0) => return workspace.inform("Nothing to replace."),
            Some(1) => workspace.inform("Replaced 1 match."),
            Some(count) => workspace.inform(format!("Replaced {count} matches.")),
        }
        with_document(workspace, |document, _| {
            document.select(Selection::caret(document.selection().head))
        });
        self.close();
    }
}
