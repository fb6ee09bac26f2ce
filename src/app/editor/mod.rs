//! The editor: keys and mouse into the active buffer, and what of it is on screen.

mod commands;
mod completion;
mod editing;
mod find;
mod go_to;
mod mouse;
mod popup;

use std::collections::HashMap;

pub use commands::{COMMANDS, Command};
pub use find::{Bar, Search};
pub use popup::Popup;

use self::completion::Completions;
use super::viewport::{Frame, Viewport};
use super::{Buffer, BufferId, Context, Feature, Pane, PaneInput, Signal, StatusItem, Workspace};
use crate::text::{
    Clip, Direction, Grammar, Language, LineEnding, Position, Revision, Selection, Snapshot,
};
use crate::theme::Role;

#[derive(Debug)]
pub enum Event {
    GrammarLoaded(Box<Grammar>),
    /// Typing has paused inside a word.
    Paused,
    FieldClicked(Bar),
    /// The name and line of each kernel.
    KernelsListed(Vec<(String, usize)>),
    GoTo(Position),
}

#[derive(Debug, PartialEq)]
pub enum Effect {
    LoadGrammar,
    ListKernels(Snapshot),
}

/// The grammar loads beside the first frame, which does not wait for it.
#[derive(Default)]
enum GrammarState {
    #[default]
    Unwanted,
    Loading,
    Ready(Box<Grammar>),
}

/// A buffer's text and selection at one moment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct EditState(BufferId, Revision, Selection);

impl EditState {
    fn of(buffer: &Buffer) -> Self {
        let document = &buffer.document;
        Self(buffer.id, document.revision(), document.selection())
    }
}

#[derive(Default)]
pub struct Editor {
    pub search: Search,
    viewports: HashMap<BufferId, Viewport>,
    grammar: GrammarState,
    completions: Completions,
    pointer: mouse::Pointer,
    /// What this pane last copied. The shared clipboard does not know a whole line from a span.
    copied: Option<Clip>,
}

impl Feature for Editor {
    type Command = Command;
    type Event = Event;

    fn command(&mut self, command: Command, cx: &mut Context) {
        use Command::*;
        use Direction::{Backward, Forward};
        match command {
            AcceptCompletion | AcceptChosenCompletion => self.completions.accept(cx),
            NextCompletion => self.completions.step(1),
            PreviousCompletion => self.completions.step(-1),
            Complete => {
                self.completions.ask(cx);
                cx.signal(Signal::CompletionsWanted);
            }
            Dismiss => self.dismiss(),
            Find => self.search.open(Bar::Find, cx),
            Replace => self.search.open(Bar::Pattern, cx),
            OtherField => self.search.switch_field(),
            FindNext | MatchBelow => self.search.step(Forward, cx),
            FindPrevious | MatchAbove => self.search.step(Backward, cx),
            ReplaceMatch => self.search.replace(cx),
            ReplaceAll => self.search.replace_all(cx),
            MatchCase => self.search.toggle(|options| &mut options.match_case, cx),
            WholeWord => self.search.toggle(|options| &mut options.whole_word, cx),
            Regex => self.search.toggle(|options| &mut options.regex, cx),
            GoToLine => go_to::ask_for_line(cx),
            GoToKernel => go_to::ask_for_kernel(cx),
            GoToBracket => go_to::bracket(cx),
            ScrollUp => return self.scroll(-1, 0, cx),
            ScrollDown => return self.scroll(1, 0, cx),
            _ => self.text_command(command, cx),
        }
        if command == DeleteLeft {
            self.completions.refresh(cx);
        }
        self.reveal_cursor(cx);
    }

    fn enabled(&self, command: Command, workspace: &Workspace) -> bool {
        use Command::*;
        let Some(buffer) = workspace.buffers.active() else {
            return false;
        };
        let (bar, popup) = (self.search.bar(), self.popup());
        match command {
            AcceptCompletion | NextCompletion | PreviousCompletion => popup.is_some(),
            AcceptChosenCompletion => popup.is_some_and(|popup| popup.chosen),
            Dismiss => popup.is_some() || bar.is_some(),
            ReplaceMatch => bar == Some(Bar::Replacement),
            ReplaceAll => matches!(bar, Some(Bar::Pattern | Bar::Replacement)),
            MatchBelow | MatchAbove | OtherField | MatchCase | WholeWord | Regex => bar.is_some(),
            Find | Replace | FindNext | FindPrevious | GoToLine | GoToKernel => true,
            Undo | Redo | Copy | Paste | PageUp | PageDown | ScrollUp | ScrollDown => true,
            Deselect => !buffer.document.selection().is_empty(),
            // The rest leave their keys to the find bar's fields.
            _ => bar.is_none(),
        }
    }

    fn event(&mut self, event: Event, cx: &mut Context) {
        match event {
            Event::GrammarLoaded(grammar) => self.grammar = GrammarState::Ready(grammar),
            Event::Paused if self.search.bar().is_none() => {
                let viewport = cx
                    .buffers
                    .active()
                    .and_then(|it| self.viewports.get(&it.id));
                if let Some(viewport) = viewport {
                    self.completions.paused(&viewport.highlighter, cx);
                }
            }
            Event::Paused => {}
            Event::FieldClicked(field) => self.search.focus(field),
            Event::KernelsListed(kernels) => go_to::offer_kernels(kernels, cx),
            Event::GoTo(position) => {
                self.dismiss();
                editing::with_document(cx, |document, _| document.set_cursor(position));
                self.reveal_cursor(cx);
            }
        }
        self.catch_up(cx);
    }

    fn input(&mut self, _pane: Pane, input: &PaneInput, cx: &mut Context) {
        match input {
            PaneInput::Mouse(mouse) => return self.mouse(*mouse, cx),
            _ if self.search.bar().is_some() => self.search.input(input, cx),
            PaneInput::Paste(text) => {
                editing::edit(cx, |document, _| document.paste(&Clip::from_terminal(text)));
            }
            PaneInput::Key(key) => {
                let Some(character) = key.typed() else { return };
                editing::edit(cx, |document, _| document.type_character(character));
                self.completions.typed(cx);
            }
        }
        self.reveal_cursor(cx);
    }

    fn signal(&mut self, signal: &Signal, cx: &mut Context) {
        match signal {
            Signal::Activated => {
                self.dismiss();
                self.viewports.retain(|id, _| cx.buffers.get(*id).is_some());
                self.want_grammar(cx);
                self.reveal_cursor(cx);
            }
            Signal::CursorMoved | Signal::LayoutChanged | Signal::SettingsChanged => {
                self.reveal_cursor(cx);
            }
            Signal::Edited(_) | Signal::Saved(_) => self.catch_up(cx),
            Signal::CompletionsFound(found) => self.completions.offer(found, cx),
            Signal::Reveal(lines) => {
                if let Some((buffer, frame)) = cx.buffers.active().zip(self.frame(cx)) {
                    self.viewports
                        .entry(buffer.id)
                        .or_default()
                        .centre(lines, frame);
                }
                self.catch_up(cx);
            }
            _ => {}
        }
    }

    fn status(&self, workspace: &Workspace) -> Vec<StatusItem> {
        let Some(Buffer { document, .. }) = workspace.buffers.active() else {
            return Vec::new();
        };
        let Position { line, column } = document.cursor();
        // Padded, so that the rest of the footer stays put as the cursor moves along a line.
        let place = format!("{}:{:<2}", line + 1, column + 1);
        let mut items = vec![StatusItem::new(place, Role::Muted, 80)];
        if document.line_ending() == LineEnding::CrLf {
            items.push(StatusItem::new("CRLF", Role::Muted, 20));
        }
        items
    }
}

impl Editor {
    pub fn popup(&self) -> Option<&Popup> {
        self.completions.popup()
    }

    pub fn viewport(&self, buffer: BufferId) -> Option<&Viewport> {
        self.viewports.get(&buffer)
    }

    pub fn frame(&self, workspace: &Workspace) -> Option<Frame> {
        let size = workspace.layout.area(Pane::Editor)?.as_size();
        let document = &workspace.buffers.active()?.document;
        let settings = &workspace.settings.editor;
        Some(Frame::new(
            size,
            document,
            settings,
            self.search.bar().map_or(0, Bar::rows),
        ))
    }

    fn dismiss(&mut self) {
        self.completions.close();
        self.search.close();
    }

    fn want_grammar(&mut self, cx: &mut Context) {
        if matches!(self.grammar, GrammarState::Unwanted) && cx.buffers.active().is_some() {
            self.grammar = GrammarState::Loading;
            cx.effect(Effect::LoadGrammar);
        }
    }

    fn scroll(&mut self, rows: isize, columns: isize, workspace: &Workspace) {
        if let Some(buffer) = workspace.buffers.active() {
            let viewport = self.viewports.entry(buffer.id).or_default();
            viewport.top = viewport.top.saturating_add_signed(rows);
            viewport.left = viewport.left.saturating_add_signed(columns);
        }
        self.catch_up(workspace);
    }

    fn reveal_cursor(&mut self, workspace: &Workspace) {
        if let Some((buffer, frame)) = workspace.buffers.active().zip(self.frame(workspace)) {
            let viewport = self.viewports.entry(buffer.id).or_default();
            viewport.reveal(&buffer.document, frame, &workspace.settings.editor);
        }
        self.catch_up(workspace);
    }

    /// Brings all that the view reads into line with the active buffer.
    fn catch_up(&mut self, workspace: &Workspace) {
        let Some((buffer, frame)) = workspace.buffers.active().zip(self.frame(workspace)) else {
            return;
        };
        self.completions.close_if_stale(buffer, workspace);
        self.search.catch_up(buffer);
        let viewport = self.viewports.entry(buffer.id).or_default();
        let lines = viewport.fit(&buffer.document, frame);
        match (&self.grammar, Language::of(buffer.path.as_deref())) {
            (GrammarState::Ready(grammar), Language::Cuda) => {
                viewport
                    .highlighter
                    .update(grammar, &buffer.document, lines);
            }
            _ => viewport.highlighter = Default::default(),
        }
    }
}
