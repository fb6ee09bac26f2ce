//! An open course: which page shows, and what it says.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use super::Effect;
use crate::app::picture::Move;
use crate::app::{Context, Origin, Pane, PaneInput, Signal, Workspace};
use crate::lessons::{Exercise, Pack, Progress, Verdict};
use crate::text::Revision;

/// About how many rows a passage takes.
const PASSAGE_ROWS: u16 = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Page {
    /// With the selected exercise.
    List(usize),
    /// With the first passage in view.
    Lesson(usize),
    /// The numbers of the failed case, with the selected element.
    Failure(usize),
}

/// A piece of a lesson's page.
#[derive(Debug)]
pub enum Passage<'a> {
    Verdict(&'a Verdict),
    Printed(&'a str),
    Prose(&'a str),
    /// Lines to show as they are written.
    Figure(&'a str),
    /// With its number, from 1.
    Hint(usize, &'a str),
}

#[derive(Debug)]
pub struct Course {
    pub pack: Arc<Pack>,
    pub progress: Progress,
    /// Where the solutions are.
    pub folder: PathBuf,
    pub page: Page,
    /// The exercise that the lesson page is about.
    pub current: usize,
    /// Each with the revision of the text that was checked.
    pub(super) verdicts: BTreeMap<usize, (Verdict, Revision)>,
}

impl Course {
    pub fn new(pack: Pack, progress: Progress, folder: PathBuf) -> Self {
        let (pack, page, verdicts) = (pack.into(), Page::List(0), BTreeMap::new());
        Self {
            pack,
            progress,
            folder,
            page,
            current: 0,
            verdicts,
        }
    }

    pub fn exercise(&self) -> &Exercise {
        &self.pack.exercises[self.current]
    }

    pub fn verdict(&self) -> Option<&Verdict> {
        Some(&self.verdicts.get(&self.current)?.0)
    }

    /// Whether the solution on screen has changed since its verdict.
    pub(super) fn is_edited(&self, workspace: &Workspace) -> bool {
        let now = workspace.buffers.active().map(|it| it.document.revision());
        self.on_screen(workspace).is_some()
            && self.verdicts.get(&self.current).map(|it| it.1) != now
    }

    pub fn has_next(&self) -> bool {
        self.current + 1 < self.pack.exercises.len()
    }

    pub fn is_passed(&self, exercise: &Exercise) -> bool {
        self.progress.passed.contains(&exercise.name)
    }

    pub fn passages(&self) -> Vec<Passage<'_>> {
        let (exercise, verdict) = (self.exercise(), self.verdict());
        let printed = verdict
            .map(|it| it.printed.as_str())
            .filter(|it| !it.is_empty());
        let paragraphs = exercise
            .statement
            .split("\n\n")
            .filter(|it| !it.trim().is_empty());
        let statement = paragraphs.map(|it| match it.trim_matches('\n') {
            figure if figure.starts_with([' ', '\t']) => Passage::Figure(figure),
            prose => Passage::Prose(prose),
        });
        let shown = self
            .progress
            .hints
            .get(&exercise.name)
            .copied()
            .unwrap_or(0);
        let hints = (1..=shown)
            .zip(&exercise.hints)
            .map(|(number, hint)| Passage::Hint(number, hint));
        let results = verdict
            .map(Passage::Verdict)
            .into_iter()
            .chain(printed.map(Passage::Printed));
        results.chain(statement).chain(hints).collect()
    }

    /// The exercise whose solution is in the editor.
    pub fn on_screen(&self, workspace: &Workspace) -> Option<usize> {
        let path = workspace.buffers.active()?.path.as_ref()?;
        self.pack
            .solved_by(path)
            .filter(|it| self.pack.exercises[*it].file_in(&self.folder) == *path)
    }

    /// Opens the exercise that is wanted, on screen or half done. Otherwise the list offers the next.
    pub(super) fn resume(&mut self, wanted: Option<usize>, cx: &mut Context) {
        let exercises = &self.pack.exercises;
        cx.exercises = exercises
            .iter()
            .map(|it| it.file_in(&self.folder))
            .collect();
        let last = exercises
            .iter()
            .position(|it| Some(&it.name) == self.progress.current.as_ref());
        let unfinished = last.filter(|it| !self.is_passed(&exercises[*it]));
        let next = exercises.iter().position(|it| !self.is_passed(it));
        self.page = Page::List(next.unwrap_or(0));
        if let Some(index) = wanted.or(self.on_screen(cx)).or(unfinished) {
            self.open(index, cx);
        }
    }

    pub(super) fn open(&mut self, exercise: usize, cx: &mut Context) {
        if exercise < self.pack.exercises.len() {
            let (pack, folder) = (Arc::clone(&self.pack), self.folder.clone());
            cx.effect(Effect::HandOut {
                pack,
                exercise,
                folder,
            });
            self.turn_to(exercise, cx);
        }
    }

    pub(super) fn follow_editor(&mut self, cx: &mut Context) {
        if let Some(exercise) = self.on_screen(cx).filter(|it| *it != self.current) {
            self.turn_to(exercise, cx);
        }
    }

    fn turn_to(&mut self, exercise: usize, cx: &mut Context) {
        if exercise != self.current {
            cx.signal(Signal::Found(Origin::Learn, Vec::new()));
        }
        (self.current, self.page) = (exercise, Page::Lesson(0));
        self.progress.current = Some(self.exercise().name.clone());
        self.progress.folder = Some(self.folder.clone());
        self.record(cx);
    }

    pub(super) fn show_hint(&mut self, cx: &mut Context) {
        let exercise = &self.pack.exercises[self.current];
        let shown = self
            .progress
            .hints
            .entry(exercise.name.clone())
            .or_default();
        *shown = exercise.hints.len().min(shown.saturating_add(1));
        self.page = Page::Lesson(self.passages().len().saturating_sub(1));
        cx.layout.show(Pane::Learn);
        self.record(cx);
    }

    pub(super) fn scroll(&mut self, input: &PaneInput, rows: u16) {
        let (page, count) = match self.page {
            Page::List(_) => (rows, self.pack.exercises.len()),
            Page::Lesson(_) => (rows / PASSAGE_ROWS, self.passages().len()),
            Page::Failure(_) => return self.step(Move::Down(input.rows_moved(1).signum() as i64)),
        };
        let (Page::List(at) | Page::Lesson(at) | Page::Failure(at)) = &mut self.page;
        let moved = at.saturating_add_signed(input.rows_moved(page.max(1) as isize));
        *at = moved.min(count.saturating_sub(1));
    }

    pub(super) fn record(&self, cx: &mut Context) {
        cx.effect(Effect::Record(
            Arc::clone(&self.pack),
            self.progress.clone(),
        ));
    }
}
