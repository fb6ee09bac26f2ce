//! Help with the code at the cursor: from clangd where there is one, and from our own glossary.

mod answers;
mod rename;

use std::path::PathBuf;
use std::time::Duration;

use super::commands::commands;
use super::dialog::{Field, Prompt};
use super::{
    Access, Buffer, BufferId, Context, Feature, Location, Pane, Signal, StatusItem, Timer,
    Workspace,
};
use crate::clangd::{Answer, Failure, Query, Question};
use crate::compile::BuildSettings;
use crate::host::Environment;
use crate::text::{KeyStyle, Language, Position, Revision, Snapshot};
use crate::theme::Role;

const PAUSE: (Timer, Duration) = (Timer("clangd pause"), Duration::from_millis(300));
/// clangd holds a few hundred megabytes, which a shared machine should get back.
const IDLE: (Timer, Duration) = (Timer("clangd idle"), Duration::from_secs(10 * 60));

commands! {
    Explain => "explain", "Explain the word at the cursor", In(Pane::Editor), ["ctrl+t"], Footer("Explain", 18);
    Signature => "signature", "Show the parameters of this call", In(Pane::Editor), ["alt+shift+s"], Palette;
    Definition => "go_to_definition", "Go to the definition", In(Pane::Editor), ["alt+shift+d"], Palette;
    References => "find_references", "List the uses of this name", In(Pane::Editor), ["alt+shift+r"], Palette;
    Rename => "rename", "Rename this name", In(Pane::Editor), ["alt+shift+n"], Palette;
    Format => "format", "Format the file with clang-format", In(Pane::Editor), ["alt+shift+f"], Palette;
}

#[derive(Debug)]
pub enum Event {
    Answered(u64, Result<Answer, Failure>),
    Formatted(BufferId, Revision, Result<String, String>),
    NameChosen(String),
    Paused,
    Idle,
    Picked(Location),
}

#[derive(Debug)]
pub enum Effect {
    Ask(u64, Box<Query>, BuildSettings, Environment),
    Format(BufferId, PathBuf, Snapshot, Environment),
    Shutdown,
}

/// Whether the user is waiting for the answer, and so should hear of a failure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum AskedBy {
    User,
    Ide,
}

struct Pending {
    question: Question,
    asked_by: AskedBy,
    /// Every buffer that clangd was shown, the active one first.
    revisions: Vec<(BufferId, Revision)>,
    cursor: Position,
}

#[derive(Default)]
pub struct Assist {
    asked: u64,
    pending: Option<Pending>,
    rename: Option<rename::PendingRename>,
    /// Once the user has asked for clangd, it also helps unasked.
    is_in_use: bool,
}

fn is_code(buffer: &&Buffer) -> bool {
    Language::of(buffer.path.as_deref()) == Language::Cuda
}

impl Feature for Assist {
    type Command = Command;
    type Event = Event;

    fn command(&mut self, command: Command, cx: &mut Context) {
        let Some(buffer) = cx.buffers.active() else {
            return;
        };
        let (document, head) = (&buffer.document, buffer.selection().head);
        match command {
            Command::Explain => match document.explanation(head) {
                Some(ours) => cx.inform(ours),
                None => self.ask(Question::Hover, AskedBy::User, cx),
            },
            Command::Signature => self.ask(Question::Signature, AskedBy::User, cx),
            Command::Definition => self.ask(Question::Definition, AskedBy::User, cx),
            Command::References => self.ask(Question::References, AskedBy::User, cx),
            Command::Rename => {
                let field = Field::suggesting(&document.name_at(head));
                cx.ask(
                    Prompt::new("The new name", |name| {
                        Ok(Event::NameChosen(name.trim().to_owned()))
                    })
                    .with_field(field),
                );
            }
            Command::Format => {
                let effect = Effect::Format(
                    buffer.id,
                    cx.path_of(buffer),
                    document.snapshot(),
                    cx.environment().clone(),
                );
                cx.effect(effect);
            }
        }
    }

    fn enabled(&self, command: Command, workspace: &Workspace) -> bool {
        let edits = matches!(command, Command::Rename | Command::Format);
        workspace
            .buffers
            .active()
            .filter(is_code)
            .is_some_and(|buffer| !edits || buffer.access == Access::Writable)
    }

    fn event(&mut self, event: Event, cx: &mut Context) {
        match event {
            Event::Answered(number, answer) => {
                self.is_in_use = !matches!(
                    answer,
                    Err(Failure::Missing | Failure::Crashed | Failure::Hung)
                );
                if let Some(pending) = self.pending.take_if(|_| number == self.asked) {
                    self.rename = pending.answered(answer, cx).or(self.rename.take());
                }
            }
            Event::Formatted(_, _, Err(why)) => cx.error(format!("Cannot format: {why}")),
            Event::Formatted(id, revision, Ok(text)) => match cx
                .buffers
                .get_mut(id)
                .filter(|buffer| buffer.document.revision() == revision)
            {
                Some(buffer) => buffer.document.replace_text(&text),
                None => cx.warn("Not formatted: the text changed meanwhile."),
            },
            Event::NameChosen(name) => self.ask(Question::Rename(name), AskedBy::User, cx),
            Event::Paused => self.help_unasked(cx),
            Event::Idle => {
                self.is_in_use = false;
                cx.effect(Effect::Shutdown);
            }
            Event::Picked(location) => cx.signal(Signal::Open(location)),
        }
    }

    fn signal(&mut self, signal: &Signal, cx: &mut Context) {
        match signal {
            Signal::CompletionsWanted => self.ask(Question::Complete, AskedBy::Ide, cx),
            Signal::OpenedBehind => {
                self.rename = self.rename.take().and_then(|it| it.file_opened(cx))
            }
            Signal::Edited(_) if self.is_in_use => cx.after(PAUSE.0, PAUSE.1, Event::Paused),
            _ => {}
        }
    }

    fn status(&self, _workspace: &Workspace) -> Vec<StatusItem> {
        let waiting = self
            .pending
            .iter()
            .filter(|pending| pending.asked_by == AskedBy::User);
        waiting
            .map(|_| StatusItem::new("asking clangd…", Role::Accent, 82))
            .collect()
    }
}

impl Assist {
    fn ask(&mut self, question: Question, asked_by: AskedBy, cx: &mut Context) {
        let Some(active) = cx.buffers.active().filter(is_code) else {
            return;
        };
        let buffers = || cx.buffers.iter().filter(is_code);
        let cursor = active.cursor();
        let query = Query {
            question: question.clone(),
            at: cursor,
            word: active.document.name_at(active.selection().head),
            files: buffers()
                .map(|buffer| (cx.path_of(buffer), buffer.document.snapshot()))
                .collect(),
            folder: cx.folder.clone(),
            settings: cx.settings.clangd.clone(),
        };
        let revisions = buffers()
            .map(|buffer| (buffer.id, buffer.document.revision()))
            .collect();
        self.pending = Some(Pending {
            question,
            asked_by,
            revisions,
            cursor,
        });
        self.asked += 1;
        let effect = Effect::Ask(
            self.asked,
            query.into(),
            cx.settings.build.clone(),
            cx.environment().clone(),
        );
        cx.effect(effect);
        cx.after(IDLE.0, IDLE.1, Event::Idle);
    }

    fn help_unasked(&mut self, cx: &mut Context) {
        let Some(buffer) = cx.buffers.active().filter(|_| self.pending.is_none()) else {
            return;
        };
        let before: String = buffer
            .document
            .line(buffer.cursor().line)
            .chars()
            .take(buffer.cursor().column)
            .collect();
        let member = before
            .strip_suffix('.')
            .or(before.strip_suffix("->"))
            .or(before.strip_suffix("::"));
        if before.trim_end().ends_with(['(', ',']) {
            self.ask(Question::Signature, AskedBy::Ide, cx);
        } else if member.is_some_and(|owner| !owner.ends_with(|c: char| c.is_ascii_digit()))
            && cx.settings.editor.auto_complete
            && cx.settings.editor.keymap != KeyStyle::Vim
        {
            self.ask(Question::Complete, AskedBy::Ide, cx);
        }
    }
}
