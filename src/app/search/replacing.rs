//! Replacing in every file: what the list shows is what is done, or the file is left alone.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::{Command, Effect, Event, Search};
use crate::app::dialog::Choice;
use crate::app::{Access, Context};
use crate::text::{Document, Edit, Position};
use crate::words::counted;

/// A line as the search saw it, and what it becomes. `\n` stands for either line ending.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LineChange {
    line: usize,
    old: String,
    new: String,
}

/// The changes to one file, in order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileChange {
    pub path: PathBuf,
    lines: Vec<LineChange>,
}

/// What came of some changes.
#[derive(Debug, Default)]
pub struct Report {
    pub is_undoing: bool,
    /// Those in open files, which are not saved.
    pub unsaved: usize,
    pub made: Vec<FileChange>,
    pub refused: Vec<(PathBuf, String)>,
}

impl FileChange {
    /// Makes them all as one step, or none if any of the lines is no longer as it was.
    pub fn make(&self, document: &mut Document) -> Result<(), String> {
        let edit = |LineChange { line, old, new }: &LineChange| {
            let last = line + old.matches('\n').count();
            let ends = [Position::new(*line, 0), Position::new(last, usize::MAX)];
            let [start, end] = ends.map(|it| document.offset(it));
            let is_there = document
                .text()
                .slice(start..end)
                .to_string()
                .replace("\r\n", "\n")
                == *old;
            is_there.then(|| {
                Edit::new(
                    start..end,
                    new.replace('\n', document.line_ending().as_str()),
                )
            })
        };
        let edits = self.lines.iter().map(edit).collect::<Option<_>>();
        document.apply(edits.ok_or("it has changed meanwhile")?);
        Ok(())
    }

    fn reversed(mut self) -> Self {
        let mut added = 0;
        for LineChange { line, old, new } in &mut self.lines {
            *line += added;
            added += new.matches('\n').count();
            std::mem::swap(old, new);
        }
        self
    }
}

impl Search {
    fn plan(&self) -> Vec<FileChange> {
        let mut files: BTreeMap<&PathBuf, Vec<LineChange>> = BTreeMap::new();
        for hit in &self.results.hits {
            let mut new = hit.line.clone();
            for (bytes, text) in self.replacements(hit).collect::<Vec<_>>().into_iter().rev() {
                new.replace_range(bytes, &text);
            }
            if new != hit.line {
                let (line, old) = (hit.position.line, hit.line.clone());
                files
                    .entry(&hit.path)
                    .or_default()
                    .push(LineChange { line, old, new });
            }
        }
        let file = |(path, lines): (&PathBuf, _)| FileChange {
            path: path.clone(),
            lines,
        };
        files.into_iter().map(file).collect()
    }

    pub(super) fn ask_to_replace(&self, cx: &mut Context) {
        let plan = self.plan();
        if plan.is_empty() {
            return cx.inform("That would change nothing.");
        }
        let mut question = Choice::new(format!("Change {}?", extent(&plan)));
        if self.results.is_cut_short {
            question =
                question.text("The search stopped early, and only the lines that it lists change.");
        }
        let question = question.text("Open files change in the editor, and are left for you to save. The others are saved at once.");
        cx.ask(
            question
                .answer('y', "Replace", Event::Confirmed(plan))
                .dismiss('n', "Leave them"),
        );
    }

    pub(super) fn undo_replacing(&mut self, cx: &mut Context) {
        let back = self.replaced.drain(..).map(FileChange::reversed).collect();
        self.replace(back, true, cx);
    }

    pub(super) fn replace(&mut self, plan: Vec<FileChange>, is_undoing: bool, cx: &mut Context) {
        let mut report = Report {
            is_undoing,
            ..Report::default()
        };
        let mut closed = Vec::new();
        for change in plan {
            let open = cx
                .buffers
                .iter()
                .find(|it| cx.path_of(it) == change.path)
                .map(|it| it.id);
            let Some(buffer) = open.and_then(|id| cx.buffers.get_mut(id)) else {
                closed.push(change);
                continue;
            };
            let made = match buffer.access {
                Access::Writable => change.make(&mut buffer.document),
                Access::ReadOnly(_) => Err("it is read-only".into()),
            };
            report.unsaved += usize::from(made.is_ok());
            report.note(change, made);
        }
        self.is_replacing = true;
        cx.effect(Effect::Replace(closed, report));
    }

    pub(super) fn replaced(&mut self, report: Report, cx: &mut Context) {
        let undo = cx.keymap.hint(Command::UndoReplace);
        let mut message = match report.is_undoing {
            true => format!("Put back {}.", extent(&report.made)),
            false => format!("Changed {}. {undo} takes that back.", extent(&report.made)),
        };
        if report.unsaved > 0 {
            message += &format!(" Not yet saved: {}.", counted(report.unsaved, "open file"));
        }
        if !report.made.is_empty() {
            cx.inform(message);
        }
        if !report.refused.is_empty() {
            let row =
                |(path, why): &(PathBuf, String)| format!("{}: {why}.", cx.shorten(path).display());
            let list = report
                .refused
                .iter()
                .map(row)
                .fold(Choice::new("These files were not changed"), Choice::text);
            cx.ask_as_requested(list);
        }
        self.is_replacing = false;
        if !report.is_undoing {
            self.replaced = report.made;
        }
        self.start(cx);
    }
}

impl Report {
    pub fn note(&mut self, change: FileChange, made: Result<(), String>) {
        match made {
            Ok(()) => self.made.push(change),
            Err(why) => self.refused.push((change.path, why)),
        }
    }
}

fn extent(changes: &[FileChange]) -> String {
    let lines: usize = changes.iter().map(|file| file.lines.len()).sum();
    format!(
        "{} in {}",
        counted(lines, "line"),
        counted(changes.len(), "file")
    )
}
