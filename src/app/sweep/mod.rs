//! The Sweep pane: times the program for each value of a macro or an argument.

use std::path::PathBuf;
use std::sync::LazyLock;

use regex::Regex;

use super::commands::commands;
use super::dialog::{Field, Prompt};
use super::preparation::{Goal, IfFull, Preparation, Step, Where};
use super::{Context, Feature, Pane, PaneInput, Scroll, Signal, Workspace};
use crate::compile::BuildRequest;
use crate::run::sweep::{Plan, Results};
use crate::run::{Place, RunContext};
use crate::text::Snapshot;

/// A macro that can be swept is looked for this far into the file.
const SEARCHED_LINES: usize = 200;

commands! {
    Sweep => "sweep", "Sweep: time each value of a macro or an argument", Global, ["f12", "alt+e"], Footer("Sweep", 14);
    Show => "show_sweep", "Show Sweep", Global, [], Palette;
    Stop => "stop_sweep", "Stop the sweep", Global, ["shift+f12", "alt+shift+e"], Footer("Stop", 88);
    Copy => "sweep_copy", "Copy the sweep as CSV", In(Pane::Sweep), ["c", "ctrl+c"], Footer("Copy CSV", 81);
    Save => "sweep_save", "Save the sweep as CSV", In(Pane::Sweep), ["s"], Footer("Save CSV", 82);
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RunId(u32);

#[derive(Debug)]
pub enum Event {
    /// With the words that it was typed as.
    Planned(String, Plan),
    IfFull(IfFull),
    Progressed(RunId, Box<Results>),
    Ended(RunId, Result<Box<Results>, String>),
    Named(PathBuf),
    Saved(PathBuf, Result<(), String>),
}

#[derive(Debug)]
pub struct Order {
    pub id: RunId,
    pub plan: Plan,
    pub build: BuildRequest,
    /// The cursor's, which chooses among kernels that have no program.
    pub line: usize,
    pub unsaved: Vec<(PathBuf, Snapshot)>,
    pub place: Place,
    pub context: RunContext,
}

#[derive(Debug)]
pub enum Effect {
    /// Replaces the sweep that is running, if there is one.
    Start(Box<Order>),
    Stop,
    /// Never over a file that exists.
    Save(PathBuf, String),
}

#[derive(Default)]
enum Phase {
    #[default]
    Idle,
    Placing(Plan),
    Running,
}

#[derive(Default)]
pub struct Sweeper {
    pub results: Option<Results>,
    pub trouble: Option<String>,
    pub top: Scroll,
    pub preparation: Preparation,
    phase: Phase,
    id: RunId,
    typed: Option<String>,
}

impl Feature for Sweeper {
    type Command = Command;
    type Event = Event;

    fn command(&mut self, command: Command, cx: &mut Context) {
        match command {
            Command::Sweep => {
                let words = self.typed.clone().or_else(|| suggestion(cx));
                cx.ask(plan_prompt(&words.unwrap_or_default()));
            }
            Command::Show => cx.layout.focus(Pane::Sweep),
            Command::Stop => {
                (self.phase, self.trouble) =
                    (Phase::Idle, Some("Stopped, so nothing has won".to_owned()));
                self.id.0 += 1;
                self.preparation.abandon(cx);
                cx.effect(Effect::Stop);
            }
            Command::Copy => {
                cx.copy(self.csv());
                cx.inform("Copied the sweep as CSV.");
            }
            Command::Save => cx.ask(file_prompt()),
        }
    }

    fn enabled(&self, command: Command, workspace: &Workspace) -> bool {
        match command {
            Command::Sweep => workspace
                .code()
                .next()
                .or(workspace.launch_to_run())
                .is_some(),
            Command::Show => true,
            Command::Stop => self.is_running(),
            Command::Copy | Command::Save => self.results.is_some() && !self.is_running(),
        }
    }

    fn event(&mut self, event: Event, cx: &mut Context) {
        match event {
            Event::Planned(typed, plan) => {
                self.id.0 += 1;
                (self.results, self.trouble) = (Some(Results::new(plan.clone(), false)), None);
                (self.typed, self.phase, self.top) =
                    (Some(typed), Phase::Placing(plan), Scroll::default());
                cx.layout.focus(Pane::Sweep);
                cx.signal(Signal::SaveAll);
                // The sweep before must not count as someone else's use of the GPU.
                cx.effect(Effect::Stop);
                let goal = Goal {
                    wanted: Where::AsSet,
                    build_for: None,
                    if_full: |answer| Event::IfFull(answer).into(),
                };
                let step = self.preparation.begin(goal, cx);
                self.advance(step, cx);
            }
            Event::IfFull(answer) => {
                let step = self.preparation.answer(answer, cx);
                self.advance(step, cx);
            }
            Event::Progressed(id, _) | Event::Ended(id, _) if id != self.id => {}
            Event::Progressed(_, results) => self.results = Some(*results),
            Event::Ended(_, ended) => {
                self.trouble = ended.as_ref().err().map(|why| format!("No sweep: {why}"));
                (self.results, self.phase) = (ended.ok().map(|results| *results), Phase::Idle);
            }
            Event::Named(name) => cx.effect(Effect::Save(cx.folder.join(name), self.csv())),
            Event::Saved(path, saved) => {
                let name = cx.shorten(&path).display().to_string();
                match saved {
                    Ok(()) => cx.inform(format!("Saved {name}.")),
                    Err(why) => cx.error(format!("Cannot save {name}: {why}.")),
                }
            }
        }
    }

    fn input(&mut self, pane: Pane, input: &PaneInput, cx: &mut Context) {
        self.top.scroll(cx.rows_moved(pane, input));
    }

    fn signal(&mut self, signal: &Signal, cx: &mut Context) {
        let step = self.preparation.signal(signal, cx);
        self.advance(step, cx);
    }

    fn is_busy(&self) -> bool {
        self.is_running()
    }
}

impl Sweeper {
    pub fn is_running(&self) -> bool {
        !matches!(self.phase, Phase::Idle)
    }

    fn advance(&mut self, step: Option<Step>, cx: &mut Context) {
        let trouble = match (step, &self.phase) {
            (Some(Step::Placed(place, _)), Phase::Placing(plan)) => {
                cx.effect(Effect::Start(self.order(plan.clone(), place, cx).into()));
                self.phase = Phase::Running;
                return;
            }
            (Some(Step::NoGpu(why)), _) => Some(format!("No GPU is usable: {why}")),
            (Some(Step::Abandoned), _) => None,
            _ => return,
        };
        (self.phase, self.results, self.trouble) = (Phase::Idle, None, trouble);
    }

    fn order(&self, plan: Plan, place: Place, workspace: &Workspace) -> Order {
        let mut build = BuildRequest::new(workspace.path_to_run(), place.target());
        build.folder.clone_from(&workspace.folder);
        Order {
            id: self.id,
            plan,
            build,
            line: workspace.code().next().map_or(0, |it| it.cursor().line),
            // Saving them may not have finished.
            unsaved: workspace.unsaved().rev().collect(),
            place,
            context: workspace.run_context(),
        }
    }

    fn csv(&self) -> String {
        let mut bytes = Vec::new();
        if let Some(results) = &self.results {
            results
                .write_csv(&mut bytes)
                .expect("a vector takes any bytes");
        }
        String::from_utf8_lossy(&bytes).into_owned()
    }
}

/// Block sizes for the first macro that the file on screen leaves open to the command line.
fn suggestion(workspace: &Workspace) -> Option<String> {
    static OPEN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"#\s*ifndef\s+(\w+)\s+#\s*define\s+\w+[ \t]+\d").expect("a valid pattern")
    });
    let lines = workspace
        .buffers
        .active()?
        .document
        .text()
        .lines()
        .take(SEARCHED_LINES);
    let start: String = lines
        .flat_map(|line| line.chars().take(SEARCHED_LINES))
        .collect();
    Some(format!(
        "{}=32,64,128,256,512,1024",
        &OPEN.captures(&start)?[1]
    ))
}

fn plan_prompt(words: &str) -> Prompt {
    let accept = |text: &str| match Plan::parse(text) {
        Ok(plan) => Ok(Event::Planned(text.to_owned(), plan)),
        Err(why) => Err(format!("Cannot sweep: {why}.")),
    };
    Prompt::new("What to sweep", accept)
        .with_field(Field::new(words))
        .with_hint("BLOCK=64,128,256 sets a macro. 1000,2000 sets the program's last argument.")
}

fn file_prompt() -> Prompt {
    let accept = |text: &str| match text.trim() {
        "" => Err("Type a name.".to_owned()),
        name => Ok(Event::Named(name.into())),
    };
    Prompt::new("Save the sweep as", accept).with_field(Field::new("sweep.csv"))
}
