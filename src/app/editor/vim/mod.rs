//! Joins the Vim engine to the editor: keys and the view go in, selections and requests come out.

mod keys;
mod requests;

use std::collections::HashMap;
use std::ops::Range;
use std::path::PathBuf;
use std::time::Duration;

use crossterm::event::KeyCode;

use super::{Editor, Effect as EditorEffect, Event as EditorEvent};
use crate::app::{
    Access, Buffer, BufferId, Context, Input, Key, Pane, PaneInput, Signal, StatusItem, Timer,
    Workspace,
};
use crate::host::Environment;
use crate::settings::{Change, Layer};
use crate::text::vim::{Engine, Extent, FileId, Habits, Mode, Output, Vim, Window, key};
use crate::text::{Document, KeyStyle, Language, Matches, Revision, Selection, Selections};
use crate::theme::Role;
use crate::words::with_line_feeds;

/// How long keys wait for the file that `:e` asked for.
const OPENING: (Timer, Duration) = (Timer("keys after :e"), Duration::from_secs(1));

#[derive(Debug)]
pub enum Event {
    /// The editor has carried out what the last keys asked for.
    Resume,
    Opened,
    ShellEnded(Box<ShellCommand>, Result<String, String>),
}

#[derive(Debug, PartialEq)]
pub enum Effect {
    Run(Box<ShellCommand>),
    Stop,
}

#[derive(Debug, PartialEq)]
pub struct ShellCommand {
    pub text: String,
    /// A filter's, along with the text that its output is meant for.
    pub input: Option<(String, BufferId, Revision)>,
    pub folder: PathBuf,
    pub environment: Environment,
}

impl From<Event> for crate::app::Event {
    fn from(event: Event) -> Self {
        EditorEvent::Vim(event).into()
    }
}

/// A buffer's text, cursor and selection at one moment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Sight(BufferId, Revision, usize, Selection);

impl Sight {
    fn of(buffer: &Buffer) -> Self {
        let (document, cursors) = (&buffer.document, &buffer.view.cursors);
        Self(
            buffer.id,
            document.revision(),
            cursors.offset(document),
            buffer.selection(),
        )
    }
}

#[derive(Default)]
pub struct VimKeys {
    vim: Vim,
    /// As the engine left it. Any difference is the doing of the mouse or of a command.
    left: Option<Sight>,
    /// Kept, so that editing a file does not change how it is indented.
    habits: HashMap<BufferId, Habits>,
    /// The `vim_options` that have been applied.
    applied: String,
    is_running_shell: bool,
    /// No key has been pressed since the shell's command began.
    awaits_shell: bool,
    is_opening: bool,
}

fn is_on(workspace: &Workspace) -> bool {
    workspace.settings.editor.keymap == KeyStyle::Vim
}

impl VimKeys {
    /// The `:` or `/` line, and the byte of it at which the cursor is.
    pub fn prompt(&self, workspace: &Workspace) -> Option<(String, usize)> {
        let has_keys = workspace.layout.focused() == Pane::Editor && workspace.dialogs.is_empty();
        self.vim.prompt().filter(|_| has_keys)
    }

    /// The matches of the last search in some lines.
    pub fn matches(&self, document: &Document, lines: Range<usize>) -> Matches {
        let in_line = |line| {
            let start = document.text().line_to_byte(line);
            let found = self.vim.matches_in(document, line).into_iter();
            found.map(move |bytes| start + bytes.start..start + bytes.end)
        };
        (lines.start..lines.end.min(document.line_count()))
            .flat_map(in_line)
            .collect()
    }

    pub(super) fn is_selecting(&self) -> bool {
        matches!(self.vim.mode(), Mode::Visual(_))
    }

    pub(super) fn status(&self, workspace: &Workspace) -> Vec<StatusItem> {
        if !is_on(workspace) {
            return Vec::new();
        }
        let (mode, role) = match self.vim.mode() {
            Mode::Normal if self.vim.is_suspended() => ("(insert)", Role::Success),
            Mode::Normal | Mode::Prompt => ("NORMAL", Role::Accent),
            Mode::Insert => ("INSERT", Role::Success),
            Mode::Replace => ("REPLACE", Role::Error),
            Mode::Visual(Extent::Characters) => ("VISUAL", Role::Warning),
            Mode::Visual(Extent::Lines) => ("VISUAL LINE", Role::Warning),
            Mode::Visual(Extent::Block) => ("VISUAL BLOCK", Role::Warning),
        };
        let notes = [
            self.vim
                .recording()
                .map(|name| format!("recording @{name}")),
            self.is_running_shell
                .then(|| "running… Ctrl+C stops it".into()),
            Some(self.vim.pending()).filter(|keys| !keys.is_empty()),
        ];
        let notes = notes
            .into_iter()
            .flatten()
            .map(|note| StatusItem::new(note, Role::Strong, 101));
        [StatusItem::new(mode, role, 102)]
            .into_iter()
            .chain(notes)
            .collect()
    }
}

pub(super) fn toggle(cx: &mut Context) {
    let (style, said) = match is_on(cx) {
        true => (KeyStyle::Standard, "Vim keys are off."),
        false => (KeyStyle::Vim, "Vim keys are on. \\ opens the menu."),
    };
    cx.settings.editor.keymap = style;
    cx.signal(Signal::SettingsChanged);
    cx.signal(Signal::ChangeSettings(
        Change::new(Layer::User, "editor").set("keymap", style.to_string()),
    ));
    cx.inform(said);
}

impl Editor {
    fn has_vim_keys(&self, workspace: &Workspace) -> bool {
        is_on(workspace) && workspace.buffers.active().is_some() && self.search.bar().is_none()
    }

    /// Whether a key is Vim's, and so runs no command of the table.
    pub fn takes_for_vim(&self, key: Key, workspace: &Workspace) -> bool {
        let is_for_popup = matches!(
            key.code,
            KeyCode::Tab | KeyCode::Enter | KeyCode::Up | KeyCode::Down
        );
        self.has_vim_keys(workspace)
            && workspace.layout.focused() == Pane::Editor
            && (keys::after_escape(key).is_some()
                || keys::translate(key, self.vim.vim.mode()).is_some()
                    && !(is_for_popup && self.popup().is_some()))
    }

    /// Returns whether the input was Vim's.
    pub(super) fn vim_input(&mut self, input: &PaneInput, cx: &mut Context) -> bool {
        match input {
            _ if !self.has_vim_keys(cx) => return false,
            PaneInput::Mouse(_) => return false,
            PaneInput::Paste(text) => self.drive(cx, |engine| engine.paste(&with_line_feeds(text))),
            PaneInput::Key(key) => {
                if let Some(next) = keys::after_escape(*key) {
                    self.vim_key(key::ESC, cx);
                    cx.send(crate::app::Event::Input(Input::Key(next)));
                } else if let Some(key) = keys::translate(*key, self.vim.vim.mode()) {
                    self.vim_key(key, cx);
                }
            }
        }
        true
    }

    fn vim_key(&mut self, key: key::Key, cx: &mut Context) {
        if self.vim.is_running_shell && key == key::control('c') {
            return cx.effect(EditorEffect::Vim(Effect::Stop));
        }
        self.vim.awaits_shell = false;
        if self.vim.is_opening {
            return self.vim.vim.hold(key);
        }
        self.drive(cx, |engine| engine.press(key));
        match self.vim.vim.mode() {
            Mode::Insert => self.completions.refresh(cx),
            _ => self.completions.close(),
        }
    }

    pub(super) fn vim_event(&mut self, event: Event, cx: &mut Context) {
        match event {
            Event::Resume if self.vim.is_opening => {}
            Event::Resume | Event::Opened => {
                self.vim.is_opening = false;
                self.drive(cx, |engine| engine.resume());
            }
            Event::ShellEnded(command, output) => self.shell_ended(*command, output, cx),
        }
    }

    pub(super) fn vim_signal(&mut self, signal: &Signal, cx: &mut Context) {
        let keys = &mut self.vim;
        match signal {
            Signal::SettingsChanged if !is_on(cx) => {
                *keys = VimKeys::default();
                cx.keymap.is_taken = |_| false;
            }
            _ if !is_on(cx) => {}
            Signal::SettingsChanged => {
                keys.habits.clear();
                cx.keymap.is_taken = keys::is_taken;
            }
            Signal::Saved(id) => drop(keys.habits.remove(id)),
            Signal::BroughtUp(_) if keys.is_opening => {
                cx.stop_timer(OPENING.0);
                cx.send(Event::Opened);
            }
            Signal::Activated => {
                keys.habits.retain(|id, _| cx.buffers.get(*id).is_some());
                keys.vim
                    .keep_files(|file| cx.buffers.iter().any(|it| it.id.number() == file.0));
            }
            // The footer is to show the mode that a selection by mouse has begun.
            Signal::CursorMoved
                if !keys.is_opening
                    && cx.buffers.active().map(Sight::of) != keys.left
                    && self.has_vim_keys(cx)
                    && !cx.buffers.active().is_some_and(has_many_cursors) =>
            {
                self.drive(cx, |_| {});
            }
            _ => {}
        }
    }

    /// Lets the engine act on the active buffer, and carries out what comes of it.
    fn drive(&mut self, cx: &mut Context, act: impl FnOnce(&mut Engine)) {
        self.vim.apply_settings(cx);
        let Some((frame, buffer)) = self.frame(cx).zip(cx.buffers.active()) else {
            return self.vim.vim.reset();
        };
        let name = cx
            .shorten(&cx.path_of(buffer))
            .to_string_lossy()
            .into_owned();
        let window = Window {
            top: buffer.view.viewport.top(),
            height: frame.text.height.into(),
            wrap: frame.wrap.columns,
        };
        let Some(buffer) = cx.buffers.active_mut() else {
            return;
        };
        let now @ Sight(id, revision, cursor, selection) = Sight::of(buffer);
        // Edits to a copy of a read-only text do no harm.
        let mut copy = (buffer.access != Access::Writable).then(|| buffer.document.clone());
        let document = copy.as_mut().unwrap_or(&mut buffer.document);
        let mut engine = self
            .vim
            .vim
            .on((FileId(id.number()), &name), document, cursor, window);
        if self.vim.left != Some(now) && !selection.is_empty() {
            engine.select(selection.anchor, selection.head);
        }
        act(&mut engine);
        let output = engine.finish();
        if let (Some(copy), Access::ReadOnly(reason)) = (copy, buffer.access.clone())
            && (copy.revision() != revision
                || matches!(self.vim.vim.mode(), Mode::Insert | Mode::Replace))
        {
            self.vim.vim.reset();
            self.vim.vim.keep_files(|file| file.0 != id.number());
            return cx.warn(reason);
        }
        show(&output, window, buffer);
        self.vim.left = Some(Sight::of(buffer));
        match self.vim.vim.prompt() {
            Some(_) if output.cursor == cursor => self.catch_up(cx),
            _ => self.reveal_cursor(cx),
        }
        for request in output.requests {
            self.carry_out(request, cx);
        }
        if output.has_more {
            cx.send(Event::Resume);
        }
    }
}

impl VimKeys {
    fn apply_settings(&mut self, workspace: &mut Workspace) {
        if self.applied != workspace.settings.editor.vim_options {
            self.applied
                .clone_from(&workspace.settings.editor.vim_options);
            for word in self.applied.split_whitespace() {
                if !self.vim.options.set(word) {
                    workspace.warn(format!("In vim_options, {word} is not an option here."));
                }
            }
        }
        self.vim.offer_clipboard(&workspace.clipboard);
        if let Some(Buffer {
            id, path, document, ..
        }) = workspace.buffers.active()
        {
            let read = || {
                Habits::of(
                    document,
                    &workspace.settings.editor,
                    Language::of(path.as_deref()),
                )
            };
            self.vim
                .options
                .follow(*self.habits.entry(*id).or_insert_with(read));
        }
    }
}

fn has_many_cursors(buffer: &Buffer) -> bool {
    buffer.view.cursors.selections(&buffer.document).are_many()
}

fn show(output: &Output, window: Window, buffer: &mut Buffer) {
    let ranges = output.selected.iter().filter(|range| !range.is_empty());
    // The head is at the cursor's end, so that Shift with an arrow goes on from there.
    let selection = |range: &Range<usize>| match output.cursor > range.start {
        true => Selection::new(range.start, range.end),
        false => Selection::new(range.end, range.start),
    };
    let mut selections: Vec<_> = ranges.map(selection).collect();
    if selections.is_empty() {
        selections.push(Selection::caret(output.cursor));
    }
    let mut editing = buffer.edit();
    editing.select(Selections::new(selections, 0));
    editing.show_cursor_at(output.cursor);
    if output.top != window.top {
        buffer.view.viewport.set_top(output.top, &buffer.document);
    }
}
