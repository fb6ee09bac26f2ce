//! The Values view: the moment on screen, its rows, and what is selected among them.

use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;

use super::Selection;
use super::question::{QuestionId, Row, RowKind};
use crate::app::Notice;
use crate::app::traced::Spot;
use crate::emulator::debug::{Breakpoint, Column, Direction, Go, Position, Stop, Subject, Value};
use crate::emulator::findings::SourceLine;

/// Keys that are held down go no further ahead of the engine than this.
const MOST_QUEUED: usize = 64;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ValuesForm {
    /// Every row, for the threads around the selected one.
    #[default]
    Table,
    /// One row, in the block's shape.
    Numbers,
    Heat,
}

#[derive(Debug)]
pub struct Shown {
    /// As the engine answered for it.
    pub selection: Selection,
    pub frame: usize,
    pub stop: Stop,
    pub rows: Vec<Row>,
}

#[derive(Clone, Debug)]
pub(super) enum Motion {
    /// Stays, or finds the same place for another selection.
    Refresh,
    /// Looks at the cursor's line, and keeps the anchor.
    Peek(SourceLine),
    /// From what is shown.
    Go(Go),
    /// To a run of this line, or nowhere.
    Run(Direction, SourceLine),
    /// From the anchor.
    Continue(Direction, Vec<Breakpoint>),
    Return(Position),
    Writer(Subject),
    Origin(Subject),
}

#[derive(Default)]
pub struct Values {
    pub shown: Option<Arc<Shown>>,
    pub form: ValuesForm,
    /// What the last motion had to say.
    pub remarks: Vec<Notice>,
    /// The selected row's name. With no such row, the first is selected.
    pub(super) row: String,
    pub(super) frame: usize,
    pub(super) watches: Vec<String>,
    pub(super) opened: BTreeSet<String>,
    /// Where the last step or jump ended, and the line there. Moving the cursor does not lose it.
    pub(super) anchor: Option<(Position, SourceLine)>,
    /// Where jumps began, the latest last.
    pub(super) history: Vec<Position>,
    pub(super) queue: VecDeque<Motion>,
    pub(super) pending: Option<Motion>,
    pub(super) question: QuestionId,
    /// The selection, and the cursor, that were last asked about.
    pub(super) asked: Option<Selection>,
    pub(super) followed: Option<Spot>,
    /// A file that is being opened for the line on screen.
    pub(super) is_opening: bool,
}

impl Shown {
    /// The line of the chosen call.
    pub fn at(&self) -> &SourceLine {
        self.stop
            .stack
            .get(self.frame)
            .map_or(&self.stop.at, |it| &it.at)
    }
}

impl Motion {
    /// Whether it may go through the whole program.
    pub fn is_search(&self) -> bool {
        matches!(self, Self::Writer(_) | Self::Origin(_) | Self::Continue(..))
    }
}

fn is_non_finite(value: Option<&Value>) -> bool {
    value
        .and_then(Value::number)
        .is_some_and(|it| !it.is_finite())
}

impl Values {
    /// An index into the rows.
    pub fn selected(&self) -> usize {
        let mut rows = self.shown.iter().flat_map(|it| &it.rows);
        rows.position(|it| it.name == self.row).unwrap_or(0)
    }

    pub fn selected_row(&self) -> Option<&Row> {
        self.shown.as_ref()?.rows.get(self.selected())
    }

    pub fn selected_column(&self) -> Option<&Column> {
        self.selected_row()?.column.as_ref().ok()
    }

    /// The threads in a row of the block's picture. Numbers leave no room for a whole warp.
    pub fn across(&self, selection: &Selection) -> u32 {
        let is_short = |it: &Value| matches!(it, Value::Bool(_)) || it.to_string().len() <= 3;
        let mut all = self
            .selected_column()
            .into_iter()
            .flat_map(Column::each)
            .flatten();
        match self.form == ValuesForm::Numbers && selection.launch().shape.block.rank() == 1 {
            true => selection
                .row_length()
                .min(if all.all(is_short) { 16 } else { 8 }),
            false => selection.row_length(),
        }
    }

    pub fn is_opened(&self, row: &Row) -> bool {
        self.opened.contains(&row.name)
    }

    pub fn is_searching(&self) -> bool {
        self.pending.as_ref().is_some_and(Motion::is_search)
    }

    pub fn is_waiting(&self) -> bool {
        self.pending.is_some()
    }

    pub(super) fn push(&mut self, motion: Motion) {
        match (self.queue.back(), &motion) {
            (Some(_), Motion::Refresh) => return,
            (Some(Motion::Refresh), _) | (Some(Motion::Peek(_)), Motion::Peek(_)) => {
                _ = self.queue.pop_back()
            }
            _ => {}
        }
        if self.queue.len() < MOST_QUEUED {
            self.queue.push_back(motion);
        }
    }

    /// Forgets what is under way. A late answer is dropped.
    pub(super) fn abandon(&mut self) {
        self.queue.clear();
        (self.pending, self.question) = (None, QuestionId(self.question.0 + 1));
    }

    pub(super) fn step_row(&mut self, by: i64) {
        let rows = self.shown.as_ref().map_or(&[][..], |it| &it.rows);
        let next = self.selected().saturating_add_signed(by as isize);
        if let Some(row) = rows
            .get(next)
            .or(rows.first().filter(|_| self.form != ValuesForm::Table))
        {
            self.row.clone_from(&row.name);
        }
    }

    pub(super) fn next_form(&mut self) {
        self.form = match self.form {
            ValuesForm::Table => ValuesForm::Numbers,
            ValuesForm::Numbers => ValuesForm::Heat,
            ValuesForm::Heat => ValuesForm::Table,
        };
    }

    pub(super) fn watch(&mut self, text: String) {
        self.watches.retain(|it| *it != text);
        self.watches.insert(0, text.clone());
        self.row = text;
        self.push(Motion::Refresh);
    }

    pub(super) fn selected_watch(&self) -> Option<&str> {
        let row = self.selected_row().filter(|it| it.kind == RowKind::Watch);
        row.map(|it| it.name.as_str())
    }

    pub(super) fn unwatch(&mut self) {
        let name = self.selected_watch().map(str::to_owned);
        self.watches.retain(|it| Some(it) != name.as_ref());
        self.push(Motion::Refresh);
    }

    pub(super) fn toggle_members(&mut self) {
        let Some(name) = self.selected_row().map(|it| it.name.clone()) else {
            return;
        };
        if !self.opened.remove(&name) {
            self.opened.insert(name);
        }
        self.push(Motion::Refresh);
    }

    /// A NaN or an infinity, as its row's name and its thread: the selected ones' if they have one.
    pub(super) fn non_finite(&self, thread: u32) -> Option<(&str, u32)> {
        let rows = self
            .selected_row()
            .into_iter()
            .chain(&self.shown.as_ref()?.rows);
        { rows }.find_map(|row| {
            let column = row.column.as_ref().ok()?;
            let first = || column.each().position(is_non_finite).map(|it| it as u32);
            let own = is_non_finite(column.get(thread as usize)).then_some(thread);
            Some((row.name.as_str(), own.or_else(first)?))
        })
    }

    /// An expression as a thread sees it at the moment on screen.
    pub(super) fn subject(&self, text: &str, thread: u32) -> Option<Subject> {
        let shown = self.shown.as_ref()?;
        Some(Subject::Expression {
            at: Position {
                thread,
                ..shown.stop.position
            },
            frame: shown.frame,
            text: text.to_owned(),
        })
    }
}
