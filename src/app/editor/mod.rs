//! The editor: keys and mouse into the active buffer, and what of it is on screen.

mod commands;
mod completion;
mod editing;
mod find;
mod go_to;
mod highlighting;
mod mouse;
mod pace;
mod popup;
mod regions;
mod splits;
pub mod vim;

pub use commands::{COMMANDS, Command};
pub use find::{Bar, Search};
pub use popup::Popup;
pub use regions::{Region, Regions};

use self::completion::Completions;
use self::highlighting::Highlighting;
use super::buffers::SplitId;
use super::viewport::{Frame, View};
use super::{Buffer, BufferId, Context, Feature, Pane, PaneInput, Signal, StatusItem, Workspace};
use crate::settings::{Change, Layer};
use crate::text::{
    Clip, Direction, Document, Grammar, Language, LineEnding, Position, Revision, Selection,
    Snapshot, is_word,
};
use crate::theme::Role;

#[derive(Debug)]
pub enum Event {
    GrammarLoaded(Box<Grammar>),
    /// Typing has paused inside a word.
    Paused,
    /// Typing has stopped for long enough to parse the line that was typed in.
    Rested,
    FieldClicked(Bar),
    /// The name and line of each kernel.
    KernelsListed(Vec<(String, usize)>),
    GoTo(Position),
    FileClicked(BufferId),
    Vim(vim::Event),
}

#[derive(Debug, PartialEq)]
pub enum Effect {
    LoadGrammar(Language),
    ListKernels(Snapshot),
    Vim(vim::Effect),
}

/// A buffer's text and selection at one moment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct EditState(BufferId, Revision, Selection);

impl EditState {
    fn of(buffer: &Buffer) -> Self {
        Self(buffer.id, buffer.document.revision(), buffer.selection())
    }
}

#[derive(Default)]
pub struct Editor {
    pub search: Search,
    pub vim: vim::VimKeys,
    highlighting: Highlighting,
    pace: pace::Pace,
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
            GoBack => go_to::retrace(Backward, cx),
            GoForward => go_to::retrace(Forward, cx),
            SelectAllMatches if self.search.bar().is_some() => self.search.select_all(cx),
            ScrollUp => return self.scroll(cx.buffers.focused_split(), -1, 0, cx),
            ScrollDown => return self.scroll(cx.buffers.focused_split(), 1, 0, cx),
            ToggleWrap => toggle_wrap(cx),
            ToggleVim => vim::toggle(cx),
            SplitRight | SplitDown | CloseSplit | OnlySplit | NextSplit | PreviousSplit
            | FocusLeft | FocusRight | FocusUp | FocusDown | SplitWider | SplitNarrower
            | SplitTaller | SplitShorter | EvenSplits => {
                self.dismiss();
                self.split_command(command, cx);
            }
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
            return command == ToggleVim;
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
            ToggleVim => true,
            GoBack | GoForward | ToggleWrap | SelectAllMatches | SplitRight | SplitDown => true,
            CloseSplit | OnlySplit | NextSplit | PreviousSplit | FocusLeft | FocusRight
            | FocusUp | FocusDown | SplitWider | SplitNarrower | SplitTaller | SplitShorter
            | EvenSplits => workspace.buffers.splits().are_many(),
            OneCursor => cursor_count(buffer) > 1,
            Deselect => !buffer.selection().is_empty(),
            // The rest leave their keys to the find bar's fields.
            _ => bar.is_none(),
        }
    }

    fn event(&mut self, event: Event, cx: &mut Context) {
        match event {
            Event::GrammarLoaded(grammar) => self.highlighting.loaded(grammar),
            Event::Rested => self.highlighting.rest(),
            Event::Paused if self.search.bar().is_none() => self.completions.paused(cx),
            Event::Paused => {}
            Event::Vim(event) => self.vim_event(event, cx),
            Event::FieldClicked(field) => self.search.focus(field),
            Event::KernelsListed(kernels) => go_to::offer_kernels(kernels, cx),
            Event::GoTo(position) => {
                self.dismiss();
                cx.buffers.mark_jump();
                editing::with_document(cx, |document, _| document.set_cursor(position));
                self.reveal_cursor(cx);
            }
            Event::FileClicked(id) => {
                cx.buffers.activate(id);
                cx.signal(Signal::BroughtUp(id));
            }
        }
        self.catch_up(cx);
    }

    fn input(&mut self, _pane: Pane, input: &PaneInput, cx: &mut Context) {
        if matches!(input, PaneInput::Key(key) if key.typed().is_some_and(is_word)) {
            self.highlighting.letter_typed(cx);
        }
        if self.vim_input(input, cx) {
            return;
        }
        match input {
            PaneInput::Mouse(mouse) => return self.mouse(*mouse, cx),
            _ if self.search.bar().is_some() => self.search.input(input, cx),
            PaneInput::Paste(text) => {
                editing::edit(cx, |document, _| document.paste(&Clip::from_terminal(text)));
            }
            PaneInput::Key(key) => {
                let Some(character) = key.typed() else { return };
                let (now, language) = (cx.now, editing::language(cx));
                editing::edit(cx, |document, settings| {
                    self.pace.note_key(now, document);
                    document.type_character(character, settings, language);
                });
                self.completions.typed(cx);
            }
        }
        self.reveal_cursor(cx);
    }

    fn signal(&mut self, signal: &Signal, cx: &mut Context) {
        self.vim_signal(signal, cx);
        match signal {
            Signal::Activated => {
                self.dismiss();
                self.highlighting.want(cx);
                self.reveal_cursor(cx);
            }
            Signal::CursorMoved | Signal::LayoutChanged | Signal::SettingsChanged => {
                self.reveal_cursor(cx);
            }
            Signal::Edited(_) | Signal::Annotated => self.catch_up(cx),
            Signal::Saved(_) => {
                self.highlighting.want(cx);
                self.catch_up(cx);
            }
            Signal::CompletionsFound(found) => self.completions.offer(found, cx),
            Signal::Reveal(lines) => {
                self.with_view(cx.buffers.focused_split(), cx, |view, document, frame| {
                    view.viewport.centre(lines, document, frame);
                });
            }
            _ => {}
        }
    }

    fn status(&self, workspace: &Workspace) -> Vec<StatusItem> {
        let Some(buffer) = workspace.buffers.active() else {
            return Vec::new();
        };
        let Position { line, column } = buffer.cursor();
        // Padded, so that the rest of the footer stays put as the cursor moves along a line.
        let place = format!("{}:{:<2}", line + 1, column + 1);
        let mut items = vec![StatusItem::new(place, Role::Muted, 80)];
        items.extend(self.vim.status(workspace));
        if let (count @ 2.., false) = (cursor_count(buffer), self.vim.is_selecting()) {
            items.push(StatusItem::new(
                format!("{count} cursors"),
                Role::Accent,
                95,
            ));
        }
        if buffer.document.line_ending() == LineEnding::CrLf {
            items.push(StatusItem::new("CRLF", Role::Muted, 20));
        }
        items
    }
}

impl Editor {
    pub fn popup(&self) -> Option<&Popup> {
        self.completions.popup()
    }

    fn dismiss(&mut self) {
        self.completions.close();
        self.search.close();
    }

    fn scroll(&mut self, split: SplitId, rows: isize, columns: isize, workspace: &mut Workspace) {
        self.with_view(split, workspace, |view, document, frame| {
            view.viewport.scroll(rows, columns, document, frame);
        });
    }

    fn reveal_cursor(&mut self, workspace: &mut Workspace) {
        self.with_view(
            workspace.buffers.focused_split(),
            workspace,
            View::reveal_cursor,
        );
    }

    fn catch_up(&mut self, workspace: &mut Workspace) {
        self.with_view(workspace.buffers.focused_split(), workspace, |_, _, _| {});
    }

    /// Acts on one split's view, and brings all that is drawn into line with the buffers.
    fn with_view(
        &mut self,
        target: SplitId,
        workspace: &mut Workspace,
        act: impl Fn(&mut View, &Document, Frame),
    ) {
        let Some((buffer, regions)) = workspace.buffers.active().zip(self.regions(workspace))
        else {
            return;
        };
        self.completions.close_if_stale(buffer, workspace);
        self.search.catch_up(buffer);
        for Region { split, frame, .. } in regions.splits {
            let Some(buffer) = workspace.buffers.in_split_mut(split) else {
                continue;
            };
            let language = Language::of(buffer.path.as_deref());
            let (document, view) = buffer.view_in_mut(split);
            view.catch_up(document, frame);
            if split == target {
                act(view, document, frame);
            }
            let viewport = &mut view.viewport;
            viewport.fit(document, frame);
            // As many lines as could show, since notes under them may go at any time.
            let lines = viewport.top()..viewport.top() + usize::from(frame.text.height);
            self.highlighting
                .update(&mut viewport.highlighter, document, language, lines);
        }
    }
}

fn cursor_count(buffer: &Buffer) -> usize {
    buffer.view.cursors.selections(&buffer.document).all().len()
}

fn toggle_wrap(cx: &mut Context) {
    let on = !cx.settings.editor.wrap;
    cx.settings.editor.wrap = on;
    cx.signal(Signal::ChangeSettings(
        Change::new(Layer::User, "editor").set("wrap", on),
    ));
    cx.inform(if on {
        "Long lines wrap."
    } else {
        "Long lines scroll sideways."
    });
}
