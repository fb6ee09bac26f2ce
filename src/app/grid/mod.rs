//! The Grid pane: the launch at the cursor, or a playground.

mod commands;
mod navigation;
mod questions;
mod reading;
mod scene;
mod step;

use std::collections::BTreeMap;
use std::path::PathBuf;

pub use commands::{COMMANDS, Command};
pub use navigation::{BLOCKS_A_ROW, LANES_A_ROW, Level, Target};
pub use reading::Absence;
use reading::{Reading, Version};
pub use scene::{Hardware, Obstacle, Scene, Subject};

use super::{Buffer, BufferId, Context, Feature, Pane, PaneInput, Signal, Workspace};
use crate::compile::KernelUsage;
use crate::geometry::expr::{Answer, Answers, Fault, Unknown};
use crate::geometry::ownership::{Effort, Ownership};
use crate::geometry::playground::Playground;
use crate::geometry::source::Outline;
use crate::geometry::{Limits, Resources, Shape};
use crate::lessons::KnownLaunch;
use crate::text::Language;
use crate::text::Snapshot;

#[derive(Debug)]
pub enum Event {
    Paused,
    CursorRested,
    Read(Version, Outline),
    Counted(u64, Box<Ownership>),
    Chose(Unknown),
    Answered(String, Answer),
    Reshaped(Shape),
    Played(Playground),
    Went(Target),
    /// In the picture of this level.
    Clicked(Level, Target),
    Zoomed(Level),
}

#[derive(Debug)]
pub enum Effect {
    /// Headers are looked for beside the path.
    /// With the cursor's line: of a long file, only what bears on that is read.
    Read(BufferId, Snapshot, Option<PathBuf>, usize),
    /// Works out, for the scene with this number, what was too much work to do at once.
    Count(u64, Box<Subject>, Shape),
}

#[derive(Default)]
pub struct Grid {
    pub level: Level,
    pub large_cells: bool,
    /// Whether the playground is shown: by choice, or for want of a launch.
    pub is_playing: bool,
    /// A shape that stands in for the source's.
    pub reshaped: Option<Shape>,
    pub subject: Option<Subject>,
    pub outcome: Option<Result<Scene, Obstacle>>,
    reading: Reading,
    playground: Playground,
    wants_playground: bool,
    /// By buffer. The playground's are under `None`.
    answers: BTreeMap<Option<BufferId>, Answers>,
    known: BTreeMap<BufferId, Vec<KnownLaunch>>,
    built: BTreeMap<PathBuf, Vec<KernelUsage>>,
    /// Until the user selects something, each scene selects for itself.
    has_selection: bool,
    scenes_made: u64,
    /// What a demo asks for, until the source has been read.
    step: Option<crate::demo::Screen>,
}

impl Feature for Grid {
    type Command = Command;
    type Event = Event;

    fn command(&mut self, command: Command, cx: &mut Context) {
        self.run(command, cx);
    }

    fn enabled(&self, command: Command, workspace: &Workspace) -> bool {
        self.can_run(command, workspace)
    }

    fn event(&mut self, event: Event, cx: &mut Context) {
        match event {
            Event::Paused => self.reading.request(cx),
            Event::CursorRested if self.follow_cursor(cx) => self.refresh(cx),
            Event::CursorRested => {}
            Event::Read(version, outline) => {
                self.reading.accept(version, outline);
                self.follow_cursor(cx);
                self.refresh(cx);
                self.finish_step(cx);
            }
            Event::Counted(scene, ownership) if scene == self.scenes_made => {
                self.complete(*ownership)
            }
            Event::Counted(..) => {}
            Event::Chose(unknown) => {
                let prompt = questions::value(&unknown, self.answers(cx));
                cx.ask(prompt);
            }
            Event::Answered(name, answer) => {
                self.answers(cx).insert(name, answer);
                self.refresh(cx);
                self.ask_for_missing(cx);
            }
            Event::Reshaped(shape) => self.reshape(shape, cx),
            Event::Played(playground) => {
                (self.playground, self.wants_playground) = (playground, true);
                self.has_selection = false;
                self.refresh(cx);
                self.ask_for_missing(cx);
            }
            Event::Went(target) => self.change_selection(|scene| scene.go_to(target)),
            Event::Clicked(level, target) => self.click(level, target),
            Event::Zoomed(level) => self.set_level(level),
        }
    }

    fn input(&mut self, _pane: Pane, input: &PaneInput, _cx: &mut Context) {
        if let PaneInput::Mouse(_) = input
            && let rows @ (-1 | 1) = input.rows_moved(0).signum()
        {
            self.step(navigation::Move::Down(rows as i128));
        }
    }

    fn signal(&mut self, signal: &Signal, cx: &mut Context) {
        match signal {
            Signal::Edited(_) => Reading::after_pause(cx),
            Signal::Saved(_) => self.reading.expire(),
            Signal::Activated => {
                self.wants_playground = false;
                self.start_afresh();
                self.reading.request(cx);
                self.follow_cursor(cx);
                self.refresh(cx);
            }
            Signal::LayoutChanged => {
                self.reading.request(cx);
                if self.subject.is_none() {
                    self.refresh(cx);
                }
            }
            Signal::CursorMoved if self.reading.is_out_of_reach(cx) => Reading::after_pause(cx),
            Signal::CursorMoved => self.reading.await_rest(cx),
            Signal::KernelsBuilt(file, kernels) if !kernels.is_empty() => {
                self.built.insert(file.clone(), kernels.clone());
                self.refresh(cx);
            }
            Signal::GpusRead
                if self
                    .subject
                    .as_ref()
                    .is_some_and(|it| it.hardware.limits != limits(cx)) =>
            {
                self.refresh(cx);
            }
            Signal::LaunchesKnown(buffer, launches) => {
                self.known.insert(*buffer, launches.clone());
                self.refresh(cx);
            }
            Signal::ScreenChosen(screen) => self.show_step(screen, cx),
            Signal::ScreenWanted(Pane::Grid) => self.describe(cx),
            Signal::ShowLaunch(kernel, shape) => self.show(kernel, *shape, cx),
            _ => {}
        }
    }
}

impl Grid {
    pub fn scene(&self) -> Option<&Scene> {
        self.outcome.as_ref()?.as_ref().ok()
    }

    pub fn shape(&self) -> Option<Shape> {
        self.subject.as_ref()?.shape().ok()
    }

    /// A hidden pane does not follow the edits, and so cannot know once there has been one.
    pub fn is_illegal(&self, workspace: &Workspace) -> bool {
        matches!(self.outcome, Some(Err(Obstacle::Illegal(_))))
            && (workspace.layout.area(Pane::Grid).is_some()
                || self.reading.up_to_date(workspace).is_some())
    }

    /// Whether it has no launch to draw, and nobody has asked for the playground.
    pub fn is_empty(&self, workspace: &Workspace) -> bool {
        let is_code = |buffer: &Buffer| Language::of(buffer.path.as_deref()) == Language::Cuda;
        match self.absence(workspace) {
            _ if self.wants_playground => false,
            Some(Absence::Unread) => !workspace.buffers.active().is_some_and(is_code),
            absence => absence.is_some(),
        }
    }

    pub fn absence(&self, workspace: &Workspace) -> Option<Absence> {
        self.reading.current(workspace).err()
    }

    /// The value that the picture is waiting for.
    fn missing(&self) -> Option<&Unknown> {
        match self.outcome.as_ref()? {
            Ok(scene) => scene.missing(),
            Err(Obstacle::Fault(Fault::Unknown(unknown))) => Some(unknown),
            Err(_) => None,
        }
    }

    fn ask_for_missing(&self, cx: &mut Context) {
        if let Some(unknown) = self.missing() {
            cx.ask(questions::value(unknown, &Answers::new()));
        }
    }

    fn answers(&mut self, workspace: &Workspace) -> &mut Answers {
        let buffer = workspace.buffers.active().filter(|_| !self.is_playing);
        self.answers.entry(buffer.map(|it| it.id)).or_default()
    }

    /// True if that changed the launch or the array.
    fn follow_cursor(&mut self, workspace: &Workspace) -> bool {
        let (launch, access) = (self.reading.launch, self.reading.access);
        self.reading.follow_cursor(workspace);
        if launch != self.reading.launch {
            self.start_afresh();
        }
        (launch, access) != (self.reading.launch, self.reading.access)
    }

    fn start_afresh(&mut self) {
        (self.reshaped, self.has_selection) = (None, false);
    }

    fn reshape(&mut self, shape: Shape, cx: &mut Context) {
        match self.is_playing {
            true => self.playground.shape = shape,
            false => self.reshaped = Some(shape),
        }
        self.refresh(cx);
    }

    /// Shows a shape on the file's kernel of that name, or else in the playground.
    fn show(&mut self, kernel: &str, shape: Shape, cx: &mut Context) {
        let launches = self.reading.launches(cx).unwrap_or_default();
        let found = launches.iter().position(|launch| launch.kernel == kernel);
        (self.reading.launch, self.reading.access) = (found.unwrap_or(self.reading.launch), 0);
        (self.wants_playground, self.is_playing) = (found.is_none(), found.is_none());
        if self.is_playing {
            self.playground = Playground::covering(shape);
        }
        self.start_afresh();
        self.reshape(shape, cx);
        cx.layout.show(Pane::Grid);
    }

    fn subject(&mut self, workspace: &Workspace) -> Option<Subject> {
        let launch = match self.reading.current(workspace) {
            Ok(launch) if !self.wants_playground => Some(launch.clone()),
            Err(Absence::Unread) if !self.wants_playground => return None,
            _ => None,
        };
        self.is_playing = launch.is_none();
        let limits = limits(workspace);
        let builds = launch.as_ref().map(|it| self.builds(&it.kernel, workspace));
        let known = launch
            .as_ref()
            .and_then(|it| self.known(&it.kernel, workspace));
        let mut answers = known.unwrap_or_default();
        answers.extend(self.answers(workspace).clone());
        Some(Subject {
            shape: self.reshaped.filter(|_| !self.is_playing),
            access: if self.is_playing {
                0
            } else {
                self.reading.access
            },
            launch: launch.or_else(|| self.playground.launch())?,
            answers,
            hardware: Hardware {
                limits,
                builds: builds.unwrap_or_default(),
            },
        })
    }

    /// What an exercise's checker gave a kernel of the active file.
    fn known(&self, kernel: &str, workspace: &Workspace) -> Option<Answers> {
        let launches = self.known.get(&workspace.buffers.active()?.id)?;
        let launch = launches.iter().find(|it| it.kernel == kernel)?;
        let extents = [("grid", launch.shape.grid), ("block", launch.shape.block)];
        let extents = extents.map(|(name, extent)| (name.to_owned(), Answer::Extent(extent)));
        let numbers = launch.integers.iter();
        let numbers = numbers.map(|(name, value)| (name.clone(), Answer::Number((*value).into())));
        Some(numbers.chain(extents).collect())
    }

    /// What ptxas last said of a kernel of the active file, for the architecture that is drawn.
    fn builds(&self, kernel: &str, workspace: &Workspace) -> Vec<Resources> {
        let capability = limits(workspace).unwrap_or_default().capability;
        let file = workspace.buffers.active().and_then(|it| it.path.as_ref());
        let all = file
            .and_then(|file| self.built.get(file))
            .into_iter()
            .flatten();
        let own = all.filter(|it| it.name == kernel && it.capability == capability);
        own.map(|it| it.resources).collect()
    }

    fn refresh(&mut self, cx: &mut Context) {
        let selected = self
            .scene()
            .map(Scene::thread)
            .filter(|_| self.has_selection);
        self.scenes_made += 1;
        self.subject = self.subject(cx);
        self.outcome = self
            .subject
            .as_ref()
            .map(|it| Scene::new(it, Effort::Quick));
        let Some(Ok(scene)) = &mut self.outcome else {
            return;
        };
        if let Some(thread) = selected {
            scene.select(thread);
        }
        match &scene.ownership {
            Some(ownership) if ownership.is_cut_short() => {
                cx.effect(Effect::Count(
                    self.scenes_made,
                    scene.subject.clone().into(),
                    scene.shape,
                ));
            }
            None if self.level == Level::Data => self.level = Level::Grid,
            _ => {}
        }
    }

    fn complete(&mut self, ownership: Ownership) {
        if let Some(Ok(scene)) = &mut self.outcome {
            scene.ownership = Some(ownership);
            match self.has_selection {
                true => scene.select(scene.thread()),
                false => scene.select_last(),
            }
        }
    }

    fn change_selection(&mut self, change: impl FnOnce(&mut Scene)) {
        if let Some(Ok(scene)) = &mut self.outcome {
            change(scene);
            self.has_selection = true;
        }
    }

    fn set_level(&mut self, level: Level) {
        self.level = level;
        // Only the data view can show an element that is not the selected thread's.
        if let Some(Ok(scene)) = &mut self.outcome {
            scene.element = scene.own_element();
        }
    }

    /// A click selects, and a click on the selection zooms in.
    fn click(&mut self, level: Level, target: Target) {
        if self.scene().is_some_and(|scene| scene.is_at(target)) {
            return self.set_level(level.inner());
        }
        if level == Level::Data {
            self.level = level;
        }
        self.change_selection(|scene| scene.go_to(target));
    }
}

fn limits(workspace: &Workspace) -> Option<Limits> {
    let gpu = workspace.gpus.as_ref()?.as_ref().ok()?.in_use().ok()?;
    Limits::of(gpu.capability?)
}
