//! The whole state, and how an event finds the feature that it is for.

use std::time::Duration;

use crossterm::event::{MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::{Position, Rect};

use super::commands::{Scope, Stroke};
use super::dialog::{Dialog, Menu, Outcome, PREVIEW_TIME};
use super::empty::is_empty;
use super::layout::Layout;
use super::workspace::Attention;
use super::{
    AfterCheck, BufferId, Command, Context, Dock, Effect, Event, Features, Input, Key, Mouse, Pane,
    PaneInput, Signal, Timer, Workspace, assembly, debug, files, follow, output, problems, profile,
    shell, sweep, trace, workbench,
};
use crate::host::python::is_script;
use crate::text::{self, Revision};

const PREVIEW: Timer = Timer("dialog preview");

pub struct State {
    pub workspace: Workspace,
    pub features: Features,
    /// What the left mouse button went down on.
    grab: Option<Grab>,
    announced: Announced,
}

#[derive(Clone, Copy)]
enum Grab {
    Pane(Pane),
    Edge(Dock),
}

impl State {
    pub fn new(workspace: Workspace) -> Self {
        let announced = Announced::of(&workspace);
        Self {
            workspace,
            features: Features::default(),
            grab: None,
            announced,
        }
    }

    /// Handles one event at time `now`, and returns the work that it calls for.
    pub fn update(&mut self, event: Event, now: Duration) -> Vec<Effect> {
        self.workspace.now = now;
        self.workspace.is_busy = self.features.is_busy();
        let attention_after = attention_after(&event, &self.features, &self.workspace);
        if attention_after.is_some() {
            self.workspace.pending_dialogs.end_preview();
            self.workspace.attention = Attention::Acting;
        }
        let cx = Context::new(&mut self.workspace);
        let mut router = Router {
            features: &mut self.features,
            grab: &mut self.grab,
            cx,
        };
        router.cx.send(event);
        while let Some(event) = router.cx.queue.pop_front() {
            router.route(event);
            router.put_empty_panes_away();
            self.announced.catch_up(&mut router.cx);
        }
        let mut cx = router.cx;
        cx.attention = attention_after.unwrap_or(cx.attention);
        if cx.pending_dialogs.take_arrival() {
            cx.after(PREVIEW, PREVIEW_TIME, workbench::Event::PreviewEnded);
        }
        cx.effects
    }

    /// The first keys that would run `command` right now, of those that the terminal passes on.
    pub fn working_keys(&self, command: Command) -> Option<Vec<Key>> {
        let Self {
            features,
            workspace,
            ..
        } = self;
        if !is_enabled(command, features, workspace) {
            return None;
        }
        workspace
            .keymap
            .usable_ways(command)
            .find(|keys| match keys[..] {
                [key] => resolve(key, features, workspace) == Some(command),
                _ => true,
            })
    }
}

/// Where the user's attention is once this event is handled, if the event is their doing.
fn attention_after(event: &Event, features: &Features, workspace: &Workspace) -> Option<Attention> {
    let command = match event {
        Event::Input(Input::Resize(_)) => return None,
        Event::Input(Input::Mouse(mouse)) if !matches!(mouse.kind, MouseEventKind::Down(_)) => {
            return None;
        }
        Event::Input(_) | Event::Picked(_) if !workspace.dialogs.is_empty() => {
            return Some(Attention::Waiting);
        }
        Event::Input(Input::Key(key)) => resolve(*key, features, workspace),
        Event::Input(_) => None,
        Event::Command(command) => Some(*command),
        _ => return None,
    };
    Some(match command {
        None | Some(Command::Editor(_)) => Attention::Elsewhere,
        Some(_) => Attention::Waiting,
    })
}

fn resolve(key: Key, features: &Features, workspace: &Workspace) -> Option<Command> {
    if features.editor.takes_for_vim(key, workspace) {
        return None;
    }
    let focus = workspace.layout.focused();
    // The shell gets every key but the leader.
    let is_heard = |command: &Command| {
        focus != Pane::Shell
            || command.spec().scope != Scope::Global
            || *command == workbench::Command::Leader.into()
    };
    let mut candidates = workspace.keymap.candidates(key, focus).filter(is_heard);
    candidates.find(|command| is_enabled(*command, features, workspace))
}

fn is_enabled(command: Command, features: &Features, workspace: &Workspace) -> bool {
    needs_copy(command, workspace) || features.enabled(command, workspace)
}

/// Whether a command builds the code on screen.
fn builds(command: Command) -> bool {
    use output::Command::{Check, CheckOnGpu, Run, RunOnCpu, Submit};
    matches!(
        command,
        Command::Output(Run | RunOnCpu | Check | CheckOnGpu | Submit)
            | Command::Problems(problems::Command::Build)
            | Command::Trace(trace::Command::Trace)
            | Command::Debugger(
                debug::Command::Debug | debug::Command::OpenBuffers | debug::Command::OpenPrinted
            )
            | Command::Assembly(assembly::Command::Show)
            | Command::Shell(shell::Command::Gdb)
            | Command::Profiler(profile::Command::Profile | profile::Command::Again)
            | Command::Sweeper(sweep::Command::Sweep)
    )
}

/// Why a command that builds does nothing, with a program in another language on screen.
fn refusal(command: Command, workspace: &Workspace) -> Option<String> {
    let name = workspace.script_on_screen()?;
    let is_python = is_script(name.as_ref());
    let runs_commands = matches!(command, Command::Output(_) | Command::Profiler(_));
    match (
        is_python || workspace.settings.run.command.is_some(),
        runs_commands,
    ) {
        (true, true) => None,
        _ if is_python => Some(format!(
            "{name} is not CUDA or C++. Run it on a GPU, and capture a launch in Launches."
        )),
        _ => Some(format!(
            "{name} is not CUDA or C++, so nothing was built or run."
        )),
    }
}

/// Whether the code that a command would build is an instructor's.
fn needs_copy(command: Command, workspace: &Workspace) -> bool {
    workspace.layout.focused() == Pane::Class && builds(command)
}

struct Router<'a> {
    features: &'a mut Features,
    grab: &'a mut Option<Grab>,
    cx: Context<'a>,
}

impl Router<'_> {
    fn route(&mut self, event: Event) {
        match event {
            Event::Input(input) => self.input(input),
            Event::Command(command) => self.command(command),
            Event::Signal(signal) => self.features.signal(&signal, &mut self.cx),
            Event::Picked(position) => self.answer(|dialog| match dialog {
                Dialog::Picker(picker) => picker.accept(position),
                Dialog::Form(form) => {
                    form.select(position);
                    Outcome::Open
                }
                _ => Outcome::Open,
            }),
            other => self.features.event(other, &mut self.cx),
        }
    }

    fn put_empty_panes_away(&mut self) {
        for pane in Pane::all() {
            let is_empty = is_empty(pane, self.features, &self.cx);
            self.cx.layout.set_empty(pane, is_empty);
        }
    }

    fn command(&mut self, command: Command) {
        if needs_copy(command, &self.cx) {
            return self.cx.send(follow::Event::CopyWanted(command));
        }
        if !self.features.enabled(command, &self.cx) {
            return;
        }
        if builds(command) {
            if let Some(why) = refusal(command, &self.cx) {
                return self.cx.warn(why);
            }
            // A picture and assembly are worth having even of an exercise, which has no `main`.
            let needs_main = !matches!(
                command,
                Command::Trace(_) | Command::Debugger(_) | Command::Assembly(_)
            );
            if needs_main && self.cx.is_in_exercise() {
                return self.cx.signal(Signal::ExerciseRun(AfterCheck::Judge));
            }
        }
        if command == files::Command::Quit.into()
            && let Some(question) = self
                .features
                .shell
                .question_before(files::Event::Quit.into())
        {
            return self.cx.ask(question);
        }
        let enabled = |command| self.features.enabled(command, &self.cx);
        let list: Option<Dialog> = match command {
            Command::Workbench(workbench::Command::Palette) => {
                Some(workbench::palette(&self.cx, enabled).into())
            }
            Command::Workbench(workbench::Command::Help) => {
                Some(workbench::help(&self.cx, enabled).into())
            }
            Command::Workbench(workbench::Command::Leader) => self.menu(Stroke::Leader),
            _ => None,
        };
        self.cx.dialogs.extend(list);
        if let Scope::In(pane) = command.spec().scope {
            self.cx.layout.focus(pane);
        }
        self.features.command(command, &mut self.cx);
    }

    fn input(&mut self, input: Input) {
        let input = match input {
            Input::Resize(size) => return self.cx.layout.set_size(size),
            Input::Mouse(mouse) if self.cx.dialogs.is_empty() => return self.mouse(mouse),
            Input::Mouse(mouse) => within(Rect::default(), mouse),
            Input::Key(key) => PaneInput::Key(key),
            Input::Paste(text) => PaneInput::Paste(text),
        };
        if !matches!(input, PaneInput::Mouse(_)) {
            self.cx.notices.clear();
        }
        if !self.cx.dialogs.is_empty() {
            self.answer(|dialog| dialog.input(&input));
        } else if let PaneInput::Key(key) = input
            && let Some(command) = resolve(key, self.features, &self.cx)
        {
            if self.cx.presenting {
                self.features
                    .signal(&Signal::Pressed(key, command), &mut self.cx);
            }
            self.command(command);
        } else if let PaneInput::Key(key) = input
            && self.cx.layout.focused() != Pane::Shell
            && let Some(menu) = self.menu(Stroke::Key(key))
        {
            self.cx.dialogs.push_back(menu);
        } else {
            self.pane_input(self.cx.layout.focused(), &input);
        }
    }

    /// The keys that may follow `first`, if it starts any sequence.
    fn menu(&self, first: Stroke) -> Option<Dialog> {
        let enabled = |command| is_enabled(command, self.features, &self.cx);
        let keys = self.cx.keymap.continuations(first, &enabled)?;
        Some(Dialog::Menu(Menu::new(keys)))
    }

    /// With no buffer open, the editor's pane shows the start page.
    fn pane_input(&mut self, pane: Pane, input: &PaneInput) {
        match (pane, self.cx.buffers.active()) {
            (Pane::Editor, None) => self.features.files.start.input(input, &mut self.cx),
            _ => self.features.input(pane, input, &mut self.cx),
        }
    }

    fn answer(&mut self, act: impl FnOnce(&mut Dialog) -> Outcome) {
        if let Some(Outcome::Closed(answer)) = self.cx.dialogs.front_mut().map(act) {
            self.cx.dialogs.pop_front();
            self.cx.queue.extend(answer);
        }
    }

    fn mouse(&mut self, mouse: MouseEvent) {
        let at = Position::new(mouse.column, mouse.row);
        let under = self
            .cx
            .layout
            .slots()
            .into_iter()
            .find_map(|slot| match slot.dock {
                _ if slot.body.contains(at) => Some(Grab::Pane(slot.pane)),
                Dock::Corner if slot.rule.contains(at) => Some(Grab::Edge(Dock::Side)),
                dock if slot.rule.contains(at) => Some(Grab::Edge(dock)),
                dock @ (Dock::Bottom | Dock::Corner) if slot.header.contains(at) => {
                    Some(Grab::Edge(dock))
                }
                _ => None,
            });
        let target = match mouse.kind {
            MouseEventKind::Down(MouseButton::Left) => {
                *self.grab = under;
                self.cx.notices.clear();
                if let Some(Grab::Pane(pane)) = under {
                    self.cx.layout.focus(pane);
                }
                under
            }
            MouseEventKind::Drag(MouseButton::Left) => *self.grab,
            MouseEventKind::Up(MouseButton::Left) => self.grab.take(),
            _ => under,
        };
        match (target, mouse.kind) {
            (Some(Grab::Edge(dock)), MouseEventKind::Drag(_)) => self.cx.layout.drag_edge(dock, at),
            (Some(Grab::Pane(pane)), _) => {
                let area = self.cx.layout.area(pane).unwrap_or_default();
                self.pane_input(pane, &within(area, mouse));
            }
            _ => {}
        }
    }
}

fn within(area: Rect, mouse: MouseEvent) -> PaneInput {
    PaneInput::Mouse(Mouse {
        kind: mouse.kind,
        column: i32::from(mouse.column) - i32::from(area.x),
        row: i32::from(mouse.row) - i32::from(area.y),
        modifiers: mouse.modifiers,
    })
}

/// The workspace as the features last heard of it. Comparing with it turns any change into a
/// signal, so that no feature has to remember to send one.
struct Announced {
    revisions: Vec<(BufferId, Revision)>,
    times_annotated: usize,
    cursor: Option<(BufferId, text::Position)>,
    layout: Layout,
}

impl Announced {
    fn of(workspace: &Workspace) -> Self {
        let buffers = &workspace.buffers;
        Self {
            revisions: buffers
                .iter()
                .map(|buffer| (buffer.id, buffer.document.revision()))
                .collect(),
            times_annotated: buffers.iter().map(|it| it.document.times_annotated()).sum(),
            cursor: buffers.active().map(|buffer| (buffer.id, buffer.cursor())),
            layout: workspace.layout.clone(),
        }
    }

    fn catch_up(&mut self, cx: &mut Context) {
        let now = Self::of(cx);
        for (id, _) in now
            .revisions
            .iter()
            .filter(|revision| !self.revisions.contains(revision))
        {
            cx.signal(Signal::Edited(*id));
        }
        if now.cursor.map(|(id, _)| id) != self.cursor.map(|(id, _)| id) {
            cx.signal(Signal::Activated);
        }
        if now.cursor != self.cursor {
            cx.signal(Signal::CursorMoved);
        }
        if now.times_annotated != self.times_annotated {
            cx.signal(Signal::Annotated);
        }
        if now.layout != self.layout {
            cx.signal(Signal::LayoutChanged);
        }
        *self = now;
    }
}
