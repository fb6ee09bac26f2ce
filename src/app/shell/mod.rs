//! The Shell pane: the user's shell, and over it cuda-gdb while that runs.

mod gdb;

use std::path::PathBuf;

use ratatui::layout::{Rect, Size};

use super::commands::commands;
use super::dialog::Choice;
use super::preparation::IfFull;
use super::{Context, Feature, Pane, PaneInput, Signal, StatusItem, Tools, Workspace};
use crate::app;
use crate::compile::BuildSettings;
use crate::host::console::{Mouse, Order, Picture, Report};
use crate::host::{Environment, Exit};
use crate::run::RunRequest;
use crate::theme::Role;
use crate::words::counted;

commands! {
    Show => "shell", "Shell: go to it, or back to the editor", Global, [], Footer("Shell", 40);
    Gdb => "cuda_gdb", "Start cuda-gdb in the shell's pane, stopped at this line", Global, [], Palette;
    Browse => "shell_browse", "Shell: scroll back and copy, by keys", In(Pane::Shell), [], Footer("Scroll", 94);
    Select => "shell_select", "Shell: start selecting, or stop", In(Pane::Shell), ["space", "v"], Footer("Select", 97);
    Copy => "shell_copy", "Shell: copy the selection or the line", In(Pane::Shell), ["enter", "y"], Footer("Copy", 98);
    Return => "shell_return", "Shell: go back to the prompt", In(Pane::Shell), ["esc", "q", "ctrl+c"], Footer("Prompt", 99);
    Paste => "shell_paste", "Shell: paste what was last copied here", In(Pane::Shell), [], Palette;
    SendLeader => "shell_send_leader", "Shell: send the leader's own key", In(Pane::Shell), [], Palette;
    PageUp => "shell_page_up", "Shell: scroll a page up", In(Pane::Shell), ["shift+pageup"], KeysOnly;
    PageDown => "shell_page_down", "Shell: scroll a page down", In(Pane::Shell), ["shift+pagedown"], KeysOnly;
    End => "shell_end", "Shell: end it, and all that runs in it", In(Pane::Shell), [], Palette;
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ConsoleId(u32);

#[derive(Debug)]
pub enum Event {
    Reported(ConsoleId, Report),
    Ended(ConsoleId, Result<Exit, String>),
    EndConfirmed,
    IfFull(IfFull),
}

#[derive(Debug)]
pub enum Effect {
    /// With the folders that a printed path may start from.
    Start(ConsoleId, Program, Size, Vec<PathBuf>),
    Order(ConsoleId, Order),
    HangUp(ConsoleId),
}

#[derive(Debug)]
pub enum Program {
    Shell {
        environment: Environment,
        folder: PathBuf,
        /// These lead to the toolkit.
        build: Box<BuildSettings>,
    },
    Gdb(Box<RunRequest>),
}

#[derive(Default)]
pub struct Console {
    id: ConsoleId,
    pub picture: Picture,
    pub jobs: Vec<String>,
    /// Where its programs run, if that was chosen for them.
    pub place: Option<String>,
    /// How it ended, if it did so before the user had a word with it.
    pub ending: Option<String>,
    is_gdb: bool,
    is_browsing: bool,
    has_had_input: bool,
    size: Option<Size>,
}

#[derive(Default)]
pub struct Shell {
    /// The last is on screen.
    consoles: Vec<Console>,
    last_id: ConsoleId,
    gdb: gdb::Start,
    /// What was typed while the modules were loading.
    typed_ahead: Vec<Order>,
}

impl Feature for Shell {
    type Command = Command;
    type Event = Event;

    fn command(&mut self, command: Command, cx: &mut Context) {
        match command {
            Command::Show if cx.layout.focused() == Pane::Shell => cx.layout.focus(Pane::Editor),
            Command::Show => cx.layout.focus(Pane::Shell),
            Command::Gdb => self.prepare_gdb(cx),
            Command::Browse => self.browse(true, cx),
            Command::Select => self.order(Order::Select, cx),
            Command::Copy => {
                self.order(Order::Copy, cx);
                self.browse(false, cx);
            }
            Command::Return => self.browse(false, cx),
            Command::Paste => self.input(Pane::Shell, &PaneInput::Paste(cx.clipboard.clone()), cx),
            Command::SendLeader => {
                if let Some(leader) = cx.keymap.leader() {
                    self.order(Order::Key(leader.into()), cx);
                }
            }
            Command::PageUp => self.order(Order::ScrollPages(-1), cx),
            Command::PageDown => self.order(Order::ScrollPages(1), cx),
            Command::End => {
                match self.question("End the shell?", "End it", Event::EndConfirmed.into()) {
                    Some(question) => cx.ask(question),
                    None => self.close_front(cx),
                }
            }
        }
    }

    fn enabled(&self, command: Command, workspace: &Workspace) -> bool {
        let live = self.front().filter(|it| it.ending.is_none());
        match command {
            Command::Show => true,
            Command::Gdb => workspace.buffers.active().is_some(),
            Command::Select | Command::Copy | Command::Return => {
                live.is_some_and(|it| it.is_browsing)
            }
            Command::End => self.front().is_some(),
            Command::Browse | Command::Paste | Command::PageUp | Command::PageDown => {
                live.is_some_and(|it| !it.is_browsing)
            }
            Command::SendLeader => live.is_some() && workspace.layout.focused() == Pane::Shell,
        }
    }

    fn event(&mut self, event: Event, cx: &mut Context) {
        match event {
            Event::Reported(id, report) => {
                if let Some(console) = self.consoles.iter_mut().find(|it| it.id == id) {
                    console.hear(report, cx);
                }
            }
            Event::Ended(id, outcome) => self.ended(id, outcome, cx),
            Event::EndConfirmed => self.close_front(cx),
            Event::IfFull(answer) => self.answer_for_gdb(answer, cx),
        }
    }

    fn input(&mut self, _pane: Pane, input: &PaneInput, cx: &mut Context) {
        let order = match input {
            PaneInput::Key(key) => Order::Key((*key).into()),
            PaneInput::Paste(text) => Order::Paste(text.clone()),
            PaneInput::Mouse(mouse) => Order::Mouse(Mouse {
                kind: mouse.kind,
                column: mouse.column,
                row: mouse.row,
                modifiers: mouse.modifiers,
            }),
        };
        match self.consoles.last_mut() {
            _ if matches!(order, Order::Mouse(_)) => self.order(order, cx),
            None => self.typed_ahead.push(order),
            Some(console) if console.ending.is_some() => self.close_front(cx),
            Some(console) => {
                console.has_had_input = true;
                self.order(order, cx);
            }
        }
    }

    fn signal(&mut self, signal: &Signal, cx: &mut Context) {
        self.signal_gdb(signal, cx);
        match signal {
            Signal::LayoutChanged | Signal::ToolsReady | Signal::Attached(_) | Signal::Detached => {
                self.start_if_wanted(cx);
                self.fit(cx);
            }
            Signal::LinksWanted(Pane::Shell) => self.order(Order::ListLinks, cx),
            _ => {}
        }
    }

    fn status(&self, workspace: &Workspace) -> Vec<StatusItem> {
        let preparing = self
            .gdb
            .is_busy()
            .then(|| "building for cuda-gdb".to_owned());
        let way_out = (workspace.layout.focused() == Pane::Shell).then(|| {
            format!(
                "{} leaves the shell",
                workspace.keymap.menu_hint(Command::Show)
            )
        });
        let item = |text| StatusItem::new(text, Role::Accent, 250);
        preparing.into_iter().chain(way_out).map(item).collect()
    }

    fn is_busy(&self) -> bool {
        self.jobs().next().is_some()
    }
}

impl Shell {
    pub fn front(&self) -> Option<&Console> {
        self.consoles.last()
    }

    pub fn jobs(&self) -> impl Iterator<Item = &str> {
        let live = self.consoles.iter().rev().filter(|it| it.ending.is_none());
        live.flat_map(|console| match console.is_gdb {
            true => vec![gdb::NAME],
            false => console.jobs.iter().map(String::as_str).collect(),
        })
    }

    /// What to ask before `quit`, if that would end something.
    pub fn question_before(&self, quit: app::Event) -> Option<Choice> {
        self.question(
            "Quit, and end what runs in the shell?",
            "End it and quit",
            quit,
        )
    }

    fn question(&self, title: &str, yes: &str, event: app::Event) -> Option<Choice> {
        let jobs = Vec::from_iter(self.jobs()).join(", ");
        let question = Choice::new(title)
            .text(format!("Still running: {jobs}"))
            .answer('y', yes, event)
            .dismiss('n', "Stay");
        (!jobs.is_empty()).then_some(question)
    }

    fn order(&self, order: Order, cx: &mut Context) {
        if let Some(console) = self.front() {
            cx.effect(Effect::Order(console.id, order));
        }
    }

    fn browse(&mut self, is_browsing: bool, cx: &mut Context) {
        self.order(Order::Browse(is_browsing), cx);
        if let Some(console) = self.consoles.last_mut() {
            console.is_browsing = is_browsing;
        }
    }

    /// The shell starts when its pane first has the focus, with the project's modules.
    fn start_if_wanted(&mut self, cx: &mut Context) {
        if !self.consoles.is_empty()
            || cx.layout.focused() != Pane::Shell
            || cx.tools == Tools::Loading
        {
            return;
        }
        let gpus = cx.gpus.as_ref().and_then(|reading| reading.as_ref().ok());
        let chosen =
            gpus.and_then(|gpus| Some((gpus.in_use().ok()?.index, gpus.device_to_name()?)));
        let environment = cx.environment().clone();
        let program = Program::Shell {
            environment: match &chosen {
                Some((_, uuid)) => environment.with("CUDA_VISIBLE_DEVICES", uuid),
                None => environment,
            },
            folder: cx.folder.clone(),
            build: cx.settings.build.clone().into(),
        };
        self.start(program, chosen.map(|(index, _)| format!("GPU {index}")), cx);
        for order in std::mem::take(&mut self.typed_ahead) {
            self.order(order, cx);
        }
    }

    fn start(&mut self, program: Program, place: Option<String>, cx: &mut Context) {
        self.last_id.0 += 1;
        let size = cx.layout.area(Pane::Shell).unwrap_or_default().as_size();
        self.consoles.push(Console {
            id: self.last_id,
            place,
            is_gdb: matches!(program, Program::Gdb(_)),
            size: Some(size),
            ..Console::default()
        });
        let folders = cx.folders_in_use();
        cx.effect(Effect::Start(self.last_id, program, size, folders));
        self.fit(cx);
    }

    /// Tells each console whether it is seen, and at what size.
    fn fit(&mut self, cx: &mut Context) {
        let area = cx.layout.area(Pane::Shell);
        let mut size = area
            .filter(|it| cx.attached && !it.is_empty())
            .map(Rect::as_size);
        for console in self.consoles.iter_mut().rev() {
            let size = size.take();
            if std::mem::replace(&mut console.size, size) != size {
                cx.effect(Effect::Order(console.id, Order::Show(size)));
            }
        }
    }

    fn ended(&mut self, id: ConsoleId, outcome: Result<Exit, String>, cx: &mut Context) {
        let Some(at) = self.consoles.iter().position(|it| it.id == id) else {
            return;
        };
        match outcome {
            // Its last words say why.
            Ok(exit) if !self.consoles[at].has_had_input => {
                return self.consoles[at].ending = Some(exit.to_string());
            }
            Ok(_) => {}
            Err(why) => cx.error(why),
        }
        self.close(at, cx);
    }

    fn close_front(&mut self, cx: &mut Context) {
        if let Some(last) = self.consoles.len().checked_sub(1) {
            self.close(last, cx);
        }
    }

    fn close(&mut self, at: usize, cx: &mut Context) {
        cx.effect(Effect::HangUp(self.consoles.remove(at).id));
        match self.consoles.is_empty() {
            true => cx.layout.hide(Pane::Shell),
            false => self.fit(cx),
        }
    }
}

impl Console {
    fn hear(&mut self, report: Report, cx: &mut Context) {
        match report {
            Report::Picture(picture) => self.picture = picture,
            Report::Jobs(jobs) => self.jobs = jobs,
            Report::Copied(text) => {
                cx.inform(format!("Copied {}.", counted(text.lines().count(), "line")));
                cx.copy(text);
            }
            Report::Links(links) => cx.signal(Signal::LinksFound(links)),
            Report::Clicked(link) => cx.signal(Signal::LinksFound(vec![link])),
        }
    }
}
