//! The Output pane: builds and runs the program, and shows what it prints.

mod job;
mod keyboard;
mod remarks;
mod run;
mod step;

use std::path::PathBuf;
use std::time::Duration;

use regex::Regex;
pub use run::{JobRun, Phase, Run, RunId};

use super::commands::commands;
use super::dialog::{Field, Prompt};
use super::preparation::{IfFull, Where};
use super::scrollback::{Direction, Scrollback};
use super::{Context, Feature, Origin, Pane, PaneInput, Signal, StatusItem, Workspace, workbench};
use crate::emulator::Progress;
use crate::host::scheduler::JobUpdate;
use crate::host::transcript::Transcript;
use crate::run::launches::Depth;
use crate::run::{Ended, Instrument, RunRequest};
use crate::settings::{Change, Layer};
use crate::theme::Role;
use crate::words::counted;

commands! {
    Run => "run", "Run: save, build and start the program", Global, ["f5", "ctrl+r"], Footer("Run", 85);
    Stop => "stop", "Stop the program", Global, ["ctrl+k", "shift+f5"], Footer("Stop", 89);
    Check => "check", "Check for races and memory faults, on the CPU", Global, ["f4", "alt+c"], Footer("Check", 32);
    CheckOnGpu => "check_on_gpu", "Check on the GPU, with Compute Sanitizer", Global, ["shift+f4", "alt+shift+c"], Palette;
    RunOnCpu => "run_on_cpu", "Run on the CPU", Global, [], Palette;
    Submit => "submit", "Submit as a batch job, which outlives the IDE", Global, [], Palette;
    Arguments => "arguments", "Set the program's arguments", Global, ["alt+a"], Palette;
    SetCommand => "set_command", "Set the command to run, such as pytest", Global, [], Palette;
    Interrupt => "output_interrupt", "Interrupt the program", In(Pane::Output), ["ctrl+c"], KeysOnly;
    Copy => "output_copy", "Copy the selected lines, or all", In(Pane::Output), ["ctrl+c"], Footer("Copy", 55);
    OpenLink => "output_open", "Open a file:line that the output names", In(Pane::Output), ["enter"], Footer("Open", 54);
    Find => "output_find", "Find in the output", In(Pane::Output), ["ctrl+f"], Footer("Find", 58);
    FindEarlier => "output_find_earlier", "Find the match before", In(Pane::Output), ["f3", "alt+up"], Footer("Earlier", 78);
    FindLater => "output_find_later", "Find the match after", In(Pane::Output), ["shift+f3", "alt+down"], Palette;
    SelectUp => "output_select_up", "Select a line more, upwards", In(Pane::Output), ["shift+up"], KeysOnly;
    SelectDown => "output_select_down", "Select a line more, downwards", In(Pane::Output), ["shift+down"], KeysOnly;
    Top => "output_top", "Go to the first line", In(Pane::Output), ["home", "ctrl+home"], KeysOnly;
    Follow => "output_follow", "Go to the end, and follow new lines", In(Pane::Output), ["end", "ctrl+end"], Footer("Follow", 76);
}

#[derive(Debug)]
pub enum Event {
    /// With the program's process id.
    Started(RunId, u32),
    Printed(RunId, Transcript),
    Ended(RunId, Result<Box<Ended>, String>),
    /// A second of the run has passed.
    Tick,
    LookDue,
    /// Whether the program is waiting for input.
    Looked(RunId, bool),
    JobUpdated(RunId, JobUpdate),
    ArgumentsSet(String),
    CommandSet(String),
    Searched(Regex),
    IfFull(IfFull),
}

#[derive(Debug, PartialEq)]
pub enum Effect {
    /// Stops the run before, if it is still going, and starts this one.
    Start {
        id: RunId,
        request: Box<RunRequest>,
        size: (u16, u16),
        scrollback: usize,
    },
    Stop,
    Type(String),
    /// `Looked` answers.
    Look(RunId),
    Resize((u16, u16)),
    /// In these lines, or only at this byte of the first. Paths start from one of the folders.
    FindLinks(Vec<String>, Option<usize>, Vec<PathBuf>),
}

#[derive(Default)]
pub struct Output {
    pub run: Run,
    pub scrollback: Scrollback,
    /// As the user typed them, to be split as a shell would.
    pub arguments: String,
    progress: Option<Progress>,
}

impl Feature for Output {
    type Command = Command;
    type Event = Event;

    fn command(&mut self, command: Command, cx: &mut Context) {
        let area = cx.layout.area(Pane::Output).unwrap_or_default();
        match command {
            Command::Run => self.begin(Where::AsSet, usual(cx), cx),
            Command::Submit if cx.scheduler().is_none() => cx.warn(
                "A batch job needs a scheduler. \"Cluster\", among the commands, chooses one.",
            ),
            Command::Submit => self.begin(Where::Batch, usual(cx), cx),
            Command::RunOnCpu => self.begin(Where::Cpu, usual(cx), cx),
            Command::Check if cx.script_on_screen().is_some() => {
                self.begin(Where::Gpu, Instrument::Checks, cx)
            }
            Command::Check => self.begin(Where::Cpu, Instrument::Checks, cx),
            Command::CheckOnGpu => self.begin(Where::Gpu, Instrument::Checks, cx),
            Command::Stop => self.stop(cx),
            Command::Arguments => cx.ask(arguments_prompt(&self.arguments)),
            Command::SetCommand => {
                let prompt = command_prompt(cx.settings.run.command.as_deref());
                cx.ask(prompt)
            }
            Command::Interrupt => cx.effect(Effect::Type("\x03".to_owned())),
            Command::Copy => {
                let text = self.scrollback.take_selected_text();
                cx.inform(format!("Copied {}.", counted(text.lines().count(), "line")));
                cx.copy(text);
            }
            Command::OpenLink => self.find_links(cx),
            Command::Find => cx.ask(find_prompt()),
            Command::FindEarlier => self.find(Direction::Up, cx),
            Command::FindLater => self.find(Direction::Down, cx),
            Command::SelectUp => self.scrollback.extend_selection(Direction::Up, area),
            Command::SelectDown => self.scrollback.extend_selection(Direction::Down, area),
            Command::Top => self.scrollback.scroll_to_top(area),
            Command::Follow => self.scrollback.follow(),
        }
    }

    fn enabled(&self, command: Command, _workspace: &Workspace) -> bool {
        match command {
            Command::Run
            | Command::Submit
            | Command::RunOnCpu
            | Command::Check
            | Command::CheckOnGpu
            | Command::SetCommand
            | Command::Arguments => true,
            Command::Stop => self.is_busy(),
            Command::Interrupt => self.run.is_running() && self.scrollback.selection().is_none(),
            Command::FindEarlier | Command::FindLater => self.scrollback.search.is_some(),
            Command::OpenLink => !self.run.is_running() && !self.scrollback.numbers().is_empty(),
            Command::Follow => !self.scrollback.is_following(),
            Command::Copy
            | Command::Find
            | Command::SelectUp
            | Command::SelectDown
            | Command::Top => !self.scrollback.numbers().is_empty(),
        }
    }

    fn event(&mut self, event: Event, cx: &mut Context) {
        match event {
            Event::Started(id, pid) if id == self.run.id => self.started(pid, cx),
            Event::Printed(id, transcript) if id == self.run.id => {
                self.scrollback.transcript = transcript;
                keyboard::look_soon(cx);
            }
            Event::Ended(id, outcome) if id == self.run.id => self.ended(outcome, cx),
            Event::JobUpdated(id, update) if id == self.run.id => self.job_updated(update, cx),
            Event::Looked(id, is_reading) if id == self.run.id => self.run.is_reading = is_reading,
            Event::Started(..)
            | Event::Looked(..)
            | Event::Printed(..)
            | Event::Ended(..)
            | Event::JobUpdated(..) => {}
            Event::Tick => {
                self.run.keep_time(cx);
                self.look(cx);
            }
            Event::LookDue => self.look(cx),
            Event::IfFull(answer) => {
                let step = self.run.preparation.answer(answer, cx);
                self.advance(step, cx);
            }
            Event::ArgumentsSet(arguments) => {
                let words = shlex::split(&arguments).unwrap_or_default();
                cx.arguments = words.into_iter().map(Into::into).collect();
                self.arguments = arguments;
                let run = cx.keymap.hint(Command::Run);
                cx.inform(format!("{run} now runs the program with these arguments."));
            }
            Event::CommandSet(text) => {
                let (change, text) = (Change::new(Layer::Project, "run"), text.trim());
                cx.settings.run.command = Some(text.to_owned()).filter(|it| !it.is_empty());
                cx.signal(Signal::ChangeSettings(match text {
                    "" => change.unset("command"),
                    text => change.set("command", text),
                }));
            }
            Event::Searched(pattern) => {
                self.scrollback.follow();
                self.scrollback.search = Some(pattern);
                self.find(Direction::Up, cx);
            }
        }
    }

    fn input(&mut self, _pane: Pane, input: &PaneInput, cx: &mut Context) {
        match keyboard::typed(input).filter(|_| self.run.is_running()) {
            Some(text) => self.type_in(text, cx),
            None => {
                let area = cx.layout.area(Pane::Output).unwrap_or_default();
                if let Some((line, byte)) = self.scrollback.clicked(input, area) {
                    let folders = self.folders(cx);
                    cx.effect(Effect::FindLinks(vec![line], Some(byte), folders));
                }
                self.scrollback.input(input, area)
            }
        }
    }

    fn signal(&mut self, signal: &Signal, cx: &mut Context) {
        let step = self.run.preparation.signal(signal, cx);
        self.advance(step, cx);
        match signal {
            Signal::RunRemark(remark) => self.scrollback.remark(Role::Muted, remark.clone()),
            Signal::RunOutdated if !self.is_busy() => {
                (self.run.phase, self.scrollback) = Default::default();
                cx.signal(Signal::Found(Origin::Run, Vec::new()));
            }
            Signal::StepRun(run) => self.run_for_step(*run, cx),
            Signal::ScreenWanted(pane) => self.describe(*pane, cx),
            Signal::LinksWanted(Pane::Output) => self.find_links(cx),
            Signal::Emulating(progress) => self.progress.clone_from(progress),
            Signal::Attached(_) => self.run.keep_time(cx),
            Signal::LayoutChanged
                if self.run.is_running() && cx.layout.area(Pane::Output).is_some() =>
            {
                let size = run::terminal_size(cx);
                cx.effect(Effect::Resize(size));
            }
            _ => {}
        }
    }

    fn status(&self, workspace: &Workspace) -> Vec<StatusItem> {
        let item = |how| StatusItem::new(format!("input wanted: {how}"), Role::Warning, 97);
        let kernel = |it: &Progress| StatusItem::new(it.kernel.to_string(), Role::Accent, 80);
        let progress = |it: &Progress| StatusItem::new(it.brief(), Role::Accent, 96);
        let items = [
            self.how_to_answer(workspace).map(item),
            self.progress.as_ref().map(kernel),
            self.progress.as_ref().map(progress),
        ];
        items.into_iter().flatten().collect()
    }

    fn is_busy(&self) -> bool {
        !matches!(self.run.phase, Phase::Idle | Phase::Over(..))
    }
}

impl Output {
    /// What to press, while the program waits for input.
    pub fn how_to_answer(&self, workspace: &Workspace) -> Option<String> {
        let how = || match workspace.layout.focused() {
            Pane::Output => "type, then Enter".to_owned(),
            _ => format!(
                "{} to type",
                workspace.keymap.hint(workbench::Command::ShowOutput)
            ),
        };
        (self.run.is_running() && self.run.is_reading).then(how)
    }

    fn folders(&self, workspace: &Workspace) -> Vec<PathBuf> {
        let own = self.run.folder.iter().cloned();
        own.chain(workspace.folders_in_use()).collect()
    }

    fn find_links(&self, cx: &mut Context) {
        let area = cx.layout.area(Pane::Output).unwrap_or_default();
        let (lines, folders) = (self.scrollback.lines_up(area), self.folders(cx));
        cx.effect(Effect::FindLinks(lines, None, folders));
    }

    fn find(&mut self, direction: Direction, cx: &mut Context) {
        if !self
            .scrollback
            .find(direction, cx.layout.area(Pane::Output).unwrap_or_default())
        {
            cx.inform("The output has no such text.");
        }
    }
}

fn usual(workspace: &Workspace) -> Instrument {
    Instrument::usual(&workspace.settings.launches, Depth::List)
}

fn arguments_prompt(current: &str) -> Prompt {
    let accept = |text: &str| match shlex::split(text) {
        Some(_) => Ok(Event::ArgumentsSet(text.trim().to_owned())),
        None => Err("A quote is not closed.".to_owned()),
    };
    Prompt::new("The program's arguments", accept)
        .with_field(Field::new(current))
        .with_hint("Quote words as in a shell. Nothing is expanded.")
}

fn command_prompt(current: Option<&str>) -> Prompt {
    let accept = |text: &str| Ok(Event::CommandSet(text.to_owned()));
    Prompt::new("The command to run", accept)
        .with_field(Field::new(current.unwrap_or_default()))
        .with_hint("For sh, in the project's folder. With none, Run goes by the file on screen.")
}

fn find_prompt() -> Prompt {
    Prompt::new("Find in the output", |text: &str| {
        match Regex::new(&format!("(?i){}", regex::escape(text))) {
            Ok(pattern) if !text.is_empty() => Ok(Event::Searched(pattern)),
            _ => Err("Type the text to find.".to_owned()),
        }
    })
}

/// A duration to about three figures.
pub fn elapsed_text(elapsed: Duration) -> String {
    match elapsed.as_secs() {
        ..10 => format!("{:.2} s", elapsed.as_secs_f64()),
        10..60 => format!("{:.1} s", elapsed.as_secs_f64()),
        seconds => format!("{} min {} s", seconds / 60, seconds % 60),
    }
}
