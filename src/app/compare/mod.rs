//! The Compare pane: whether two kernels agree, and which is faster.

use std::path::PathBuf;

use super::commands::commands;
use super::dialog::{Item, Picker};
use super::preparation::{Goal, IfFull, Preparation, Step, Where};
use super::{Buffer, Context, Feature, Pane, PaneInput, Scroll, Signal, Workspace};
use crate::compile::BuildRequest;
use crate::emulator::estimate::Card;
use crate::launch::headings::Headings;
use crate::launch::is_launch_file;
use crate::run::compare::{Contender, Report, Stage};
use crate::run::{Place, RunContext};
use crate::text::{Language, Snapshot};

commands! {
    Compare => "compare", "Compare: which of two kernels is faster, and do they agree", Global, ["alt+shift+m"], Palette;
    Show => "show_compare", "Show Compare", Global, [], Palette;
    Stop => "stop_compare", "Stop comparing", In(Pane::Compare), ["k", "ctrl+c"], Footer("Stop", 88);
    Again => "compare_again", "Compare the same two again", In(Pane::Compare), ["enter", "r"], Footer("Again", 88);
    Other => "compare_others", "Compare two others", In(Pane::Compare), ["c"], Footer("Choose", 87);
    Gpu => "compare_for", "Compare: estimate for another GPU", In(Pane::Compare), ["g"], Footer("GPU", 86);
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RunId(u32);

#[derive(Debug)]
pub enum Event {
    FirstChosen(Contender),
    Chosen(Box<[Contender; 2]>),
    /// With none, a real GPU is used if there is one.
    GpuChosen(Option<Card>),
    IfFull(IfFull),
    Progressed(RunId, Stage),
    Ended(RunId, Result<Box<Report>, String>),
}

#[derive(Debug)]
pub struct Order {
    pub id: RunId,
    pub contenders: [Contender; 2],
    pub build: BuildRequest,
    pub unsaved: Vec<(PathBuf, Snapshot)>,
    pub place: Place,
    pub context: RunContext,
    pub gpu: Card,
}

#[derive(Debug)]
pub enum Effect {
    /// Replaces the comparison that is running, if there is one.
    Start(Box<Order>),
    Stop,
}

#[derive(Default)]
pub struct Comparer {
    pub report: Option<Box<Report>>,
    pub trouble: Option<String>,
    pub stage: Stage,
    /// Whether code has been edited since the comparison began.
    pub is_old: bool,
    pub top: Scroll,
    pub preparation: Preparation,
    contenders: Option<[Contender; 2]>,
    gpu: Option<Card>,
    is_running: bool,
    id: RunId,
}

impl Feature for Comparer {
    type Command = Command;
    type Event = Event;

    fn command(&mut self, command: Command, cx: &mut Context) {
        match command {
            Command::Compare | Command::Other => {
                let picker = first(cx).map_or_else(|| firsts(cx), |it| second(&it, cx));
                cx.ask(picker);
            }
            Command::Show => cx.layout.focus(Pane::Compare),
            Command::Stop => self.stop(Some("Stopped.".into()), cx),
            Command::Again => self.begin(cx),
            Command::Gpu => cx.ask(gpus()),
        }
    }

    fn enabled(&self, command: Command, workspace: &Workspace) -> bool {
        match command {
            Command::Compare | Command::Other => workspace.buffers.iter().any(can_contend),
            Command::Show => true,
            Command::Stop => self.is_running,
            Command::Again | Command::Gpu => self.contenders.is_some() && !self.is_running,
        }
    }

    fn event(&mut self, event: Event, cx: &mut Context) {
        match event {
            Event::FirstChosen(first) => {
                let picker = second(&first, cx);
                cx.ask(picker);
            }
            Event::Chosen(contenders) => {
                self.contenders = Some(*contenders);
                self.begin(cx);
            }
            Event::GpuChosen(gpu) => {
                self.gpu = gpu;
                self.begin(cx);
            }
            Event::IfFull(answer) => {
                let step = self.preparation.answer(answer, cx);
                self.advance(step, cx);
            }
            Event::Progressed(id, _) | Event::Ended(id, _) if id != self.id => {}
            Event::Progressed(_, stage) => self.stage = stage,
            Event::Ended(_, ended) => {
                self.trouble = ended
                    .as_ref()
                    .err()
                    .map(|why| format!("Not compared. {why}"));
                (self.report, self.is_running) = (ended.ok(), false);
            }
        }
    }

    fn input(&mut self, pane: Pane, input: &PaneInput, cx: &mut Context) {
        self.top.scroll(cx.rows_moved(pane, input));
    }

    fn signal(&mut self, signal: &Signal, cx: &mut Context) {
        if let Signal::Edited(id) = signal {
            self.is_old |= cx.buffers.get(*id).is_some_and(can_contend);
        }
        let step = self.preparation.signal(signal, cx);
        self.advance(step, cx);
    }

    fn is_busy(&self) -> bool {
        self.is_running
    }
}

impl Comparer {
    pub fn is_running(&self) -> bool {
        self.is_running
    }

    fn stop(&mut self, trouble: Option<String>, cx: &mut Context) {
        self.id.0 += 1;
        (self.is_running, self.report, self.trouble) = (false, None, trouble);
        self.preparation.abandon(cx);
        cx.effect(Effect::Stop);
    }

    fn begin(&mut self, cx: &mut Context) {
        self.stop(None, cx);
        (self.is_running, self.is_old) = (true, false);
        (self.stage, self.top) = Default::default();
        cx.layout.focus(Pane::Compare);
        let goal = Goal {
            wanted: self.gpu.map_or(Where::AsSet, |_| Where::Cpu),
            build_for: None,
            if_full: |answer| Event::IfFull(answer).into(),
        };
        let step = self.preparation.begin(goal, cx);
        self.advance(step, cx);
    }

    fn advance(&mut self, step: Option<Step>, cx: &mut Context) {
        match (step, self.contenders.clone()) {
            (Some(Step::Placed(place, _)), Some(contenders)) => {
                let mut build = BuildRequest::new(&contenders[0].file, place.target());
                build.folder.clone_from(&cx.folder);
                let order = Order {
                    id: self.id,
                    contenders,
                    build,
                    unsaved: cx.unsaved().rev().collect(),
                    place,
                    context: cx.run_context(),
                    gpu: self
                        .gpu
                        .or(cx.settings.trace.estimate_for)
                        .unwrap_or_default(),
                };
                cx.effect(Effect::Start(order.into()));
            }
            (Some(Step::NoGpu(why)), _) => self.stop(Some(format!("No GPU is usable: {why}.")), cx),
            (Some(Step::Abandoned), _) => self.stop(None, cx),
            _ => {}
        }
    }
}

fn is_launch(buffer: &Buffer) -> bool {
    buffer.path.as_deref().is_some_and(is_launch_file)
}

fn can_contend(buffer: &Buffer) -> bool {
    is_launch(buffer) || Language::of(buffer.path.as_deref()) == Language::Cuda
}

/// Each open launch file and kernel, with whether the cursor is in it.
fn candidates(workspace: &Workspace) -> Vec<(Contender, bool)> {
    let mut all = Vec::new();
    for (index, buffer) in workspace
        .buffers
        .iter()
        .filter(|it| can_contend(it))
        .enumerate()
    {
        let file = Contender::of(workspace.path_of(buffer));
        if is_launch(buffer) {
            all.push((file, index == 0));
            continue;
        }
        let headings = Headings::of(&buffer.document.text().to_string());
        all.extend(headings.kernels().map(|it| {
            let kernel = Contender {
                kernel: Some(it.path()),
                ..file.clone()
            };
            (
                kernel,
                index == 0 && it.lines.contains(&buffer.cursor().line),
            )
        }));
    }
    all.dedup_by(|a, b| a.0 == b.0);
    all
}

fn first(workspace: &Workspace) -> Option<Contender> {
    match &candidates(workspace)[..] {
        [(only, _)] => Some(only.clone()),
        all => all.iter().find(|it| it.1).map(|it| it.0.clone()),
    }
}

fn item(contender: &Contender, event: Event) -> Item {
    let file = Contender::of(&contender.file).to_string();
    match &contender.kernel {
        Some(kernel) => Item::new(kernel, file, event),
        None => Item::new(file, "launch file", event),
    }
}

fn firsts(workspace: &Workspace) -> Picker {
    let items = candidates(workspace).into_iter();
    let mut picker = Picker::new(
        "Compare",
        items
            .map(|(it, _)| item(&it, Event::FirstChosen(it.clone())))
            .collect(),
    );
    picker.empty = "No open file has such a kernel.".into();
    picker
}

fn second(first: &Contender, workspace: &Workspace) -> Picker {
    let others = candidates(workspace)
        .into_iter()
        .map(|it| it.0)
        .filter(|it| it != first);
    let mut items = Vec::from_iter(others.map(|mut other| {
        let shown = other.clone();
        // Another kernel of a launch file's source is given that very launch.
        if is_launch_file(&first.file) && other.kernel.is_some() {
            other.file.clone_from(&first.file);
        }
        item(&shown, Event::Chosen([first.clone(), other].into()))
    }));
    let now = first.clone();
    let at = move |revision: &str| {
        let then = Contender {
            revision: Some(revision.trim().into()),
            ..now.clone()
        };
        Event::Chosen([then, now.clone()].into())
    };
    items.push(Item::new(
        "its last commit",
        "or type a git revision",
        at("HEAD"),
    ));
    let name = first.kernel.clone().unwrap_or_else(|| first.to_string());
    Picker::new(format!("Compare {name} with"), items)
        .or_typed("Enter compares it with this git revision.", at)
}

fn gpus() -> Picker {
    let card = |it: Card| {
        let detail = if it.is_validated() {
            "estimate"
        } else {
            "estimate, not validated"
        };
        Item::new(it.sheet().name, detail, Event::GpuChosen(Some(it)))
    };
    let real = Item::new(
        "A real GPU, if there is one",
        "measured",
        Event::GpuChosen(None),
    );
    Picker::new(
        "Compare on",
        std::iter::once(real).chain(Card::all().map(card)).collect(),
    )
}
