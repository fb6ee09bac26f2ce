//! The lines that differ from git's last commit: marked in the gutter, shown and reverted.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::commands::commands;
use super::dialog::Choice;
use super::{Access, Buffer, BufferId, Context, Feature, Pane, Signal, Timer, Workspace};
use crate::host::Environment;
use crate::text::{
    Annotation, AnnotationKind, Hunk, Layer, Position, Revision, Snapshot, printable,
};
use crate::theme::Role;

const LAYER: Layer = Layer("git");
const PAUSE: (Timer, Duration) = (
    Timer("pause before comparing with git"),
    Duration::from_millis(300),
);
/// Nothing watches the repository. A commit is noticed when the user next works, at most this often.
const FRESH: Duration = Duration::from_secs(5);

commands! {
    Next => "next_change", "Git: go to the next change", In(Pane::Editor), [], Palette;
    Previous => "previous_change", "Git: go to the previous change", In(Pane::Editor), [], Palette;
    Show => "show_change", "Git: show this change", In(Pane::Editor), [], Palette;
    Revert => "revert_change", "Git: revert this change", In(Pane::Editor), [], Palette;
}

#[derive(Debug)]
pub enum Event {
    Paused,
    /// With no text for a file that the last commit does not have.
    Compared(BufferId, Revision, Option<Arc<str>>, Vec<Hunk>),
}

#[derive(Debug)]
pub enum Effect {
    Compare(BufferId, Snapshot, Committed),
}

#[derive(Debug)]
pub enum Committed {
    Known(Arc<str>),
    ToRead(PathBuf, Environment),
}

#[derive(Default)]
struct Record {
    committed: Option<Arc<str>>,
    read_at: Duration,
    /// The last that was sent to be compared.
    revision: Option<Revision>,
}

#[derive(Default)]
pub struct Git {
    records: HashMap<BufferId, Record>,
}

impl Feature for Git {
    type Command = Command;
    type Event = Event;

    fn command(&mut self, command: Command, cx: &mut Context) {
        let Some((buffer, committed)) = self.tracked(cx) else {
            return;
        };
        let (id, line) = (buffer.id, buffer.cursor().line);
        let hunks = Hunk::between(committed, &buffer.document.text().to_string());
        let found = match command {
            Command::Next => hunks
                .iter()
                .find(|it| it.marked().start > line)
                .or(hunks.first()),
            Command::Previous => hunks
                .iter()
                .rfind(|it| it.marked().end <= line)
                .or(hunks.last()),
            Command::Show | Command::Revert => hunks.iter().find(|it| it.marked().contains(&line)),
        };
        let Some(hunk) = found else {
            let next = cx.keymap.hint(Command::Next);
            return cx.inform(match hunks.is_empty() {
                true => "This file is as it was last committed.".into(),
                false => format!("This line has not changed. {next} goes to one that has."),
            });
        };
        let start = Position::new(hunk.marked().start, 0);
        match command {
            Command::Next | Command::Previous => {
                let number = hunks.iter().take_while(|it| *it != hunk).count() + 1;
                cx.buffers.jump_to(id, start);
                cx.inform(format!("Change {number} of {}", hunks.len()));
            }
            Command::Show => {
                let change = describe(hunk, committed, buffer);
                cx.ask(change);
            }
            Command::Revert => {
                let edit = hunk.reversal(committed, buffer.document.text());
                if let Some(buffer) = cx.buffers.get_mut(id) {
                    buffer.edit().apply(vec![edit]);
                    buffer.set_cursor(start);
                }
                cx.inform("Reverted to the last commit. Undo brings the change back.");
            }
        }
    }

    fn enabled(&self, command: Command, workspace: &Workspace) -> bool {
        let tracked = self.tracked(workspace);
        tracked.is_some_and(|(it, _)| command != Command::Revert || it.access == Access::Writable)
    }

    fn event(&mut self, event: Event, cx: &mut Context) {
        match event {
            Event::Paused => {
                for id in self.records.keys().copied().collect::<Vec<_>>() {
                    self.compare(id, cx);
                }
            }
            Event::Compared(id, revision, committed, hunks) => {
                if let Some((buffer, record)) =
                    cx.buffers.get_mut(id).zip(self.records.get_mut(&id))
                {
                    record.committed = committed;
                    buffer.document.annotate(
                        LAYER,
                        revision,
                        hunks.iter().flat_map(marks).collect(),
                    );
                }
            }
        }
    }

    fn signal(&mut self, signal: &Signal, cx: &mut Context) {
        let active = cx.buffers.active().map(|buffer| buffer.id);
        match (signal, active) {
            (Signal::Edited(id), _) if self.committed(*id).is_some() => {
                cx.after(PAUSE.0, PAUSE.1, Event::Paused)
            }
            (Signal::Saved(id), _) => self.read(*id, cx),
            (Signal::Activated | Signal::Attached(_), Some(id)) => {
                self.records.retain(|id, _| cx.buffers.get(*id).is_some());
                self.read(id, cx);
            }
            (Signal::CursorMoved | Signal::LayoutChanged, Some(id)) => {
                let is_old = |it: &Record| it.committed.is_some() && cx.now >= it.read_at + FRESH;
                if self.records.get(&id).is_some_and(is_old) {
                    self.read(id, cx);
                }
            }
            _ => {}
        }
    }
}

impl Git {
    fn committed(&self, id: BufferId) -> Option<&Arc<str>> {
        self.records.get(&id)?.committed.as_ref()
    }

    fn tracked<'a>(&self, workspace: &'a Workspace) -> Option<(&'a Buffer, &str)> {
        let buffer = workspace.buffers.active()?;
        Some((buffer, self.committed(buffer.id)?))
    }

    /// Asks git for the committed text again, and compares with that.
    fn read(&mut self, id: BufferId, cx: &mut Context) {
        if let Some(Buffer {
            path: Some(path),
            document,
            ..
        }) = cx.buffers.get(id)
        {
            let record = self.records.entry(id).or_default();
            (record.read_at, record.revision) = (cx.now, Some(document.revision()));
            let committed = Committed::ToRead(path.clone(), cx.environment().clone());
            cx.effect(Effect::Compare(id, document.snapshot(), committed));
        }
    }

    fn compare(&mut self, id: BufferId, cx: &mut Context) {
        let Some((buffer, record)) = cx.buffers.get(id).zip(self.records.get_mut(&id)) else {
            return;
        };
        let snapshot = buffer.document.snapshot();
        match record.committed.clone() {
            _ if record.revision.replace(snapshot.revision) == Some(snapshot.revision) => {}
            // A text that has changed and is not modified came from the disk, as after a checkout.
            Some(_) if !buffer.document.is_modified() => self.read(id, cx),
            Some(text) => cx.effect(Effect::Compare(id, snapshot, Committed::Known(text))),
            None => {}
        }
    }
}

fn marks(hunk: &Hunk) -> impl Iterator<Item = Annotation> {
    let kind = match (hunk.old.is_empty(), hunk.new.is_empty()) {
        (true, _) => AnnotationKind::Added,
        (_, true) => AnnotationKind::Removed,
        _ => AnnotationKind::Changed,
    };
    hunk.marked().map(move |line| Annotation::mark(line, kind))
}

fn describe(hunk: &Hunk, committed: &str, buffer: &Buffer) -> Choice {
    let shown = |sign, line: &str| format!("{sign} {}", printable(&line.replace('\t', "    ")));
    let old = committed.lines().skip(hunk.old.start).take(hunk.old.len());
    let old = old.map(|line| (Role::Error, shown('-', line)));
    let new = hunk
        .new
        .clone()
        .map(|line| (Role::Success, shown('+', &buffer.document.line(line))));
    let title = format!("Line {}, against the last commit", hunk.marked().start + 1);
    let question = old
        .chain(new)
        .fold(Choice::new(title), |it, (role, line)| it.styled(role, line));
    question
        .answer('r', "Revert", Command::Revert)
        .answer('n', "Next change", Command::Next)
}
