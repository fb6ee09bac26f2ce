//! The Trace pane: runs the program in the emulator, and shows what each launch's threads did.

mod analysis;
mod choosing;
mod commands;
mod following;
mod input;
mod layout;
mod live;
mod questions;
mod running;
mod scene;
mod step;
mod subject;
mod timeline;

use std::path::PathBuf;
use std::sync::{Arc, Weak};
use std::time::Duration;

pub use super::picture::{PictureFocus, Program, Request, View, Which};
pub use super::traced::{Code, Recorded, Stretches, Usage};
pub use analysis::{BlockAnalysis, LoggedAccess, Memory, Part};
pub use choosing::COLUMNS_FOR_TWO;
pub use commands::{COMMANDS, Command};
pub use layout::Evidence;
pub use live::{Edit, EditId, Live, Replayed};
use ratatui::layout::Size;
pub use running::{InputUse, Order, Outcome, Phase, Run, RunId};
use scene::Move;
pub use scene::{Paint, Scene, Scope, Zoom};
pub use subject::{Detail, Subject, buffer_of};
pub use timeline::Moment;

use super::traced::{Replayer, Spot, Status, Traced};
use super::{
    BufferId, Context, Feature, Origin, Pane, PaneInput, Signal, StatusItem, Timer, Workspace,
};
use crate::geometry::ThreadId;
use crate::run::Execution;
use crate::theme::{Role, Theme};

const PLAY_TIMER: Timer = Timer("trace playback");
const PLAY_STEP: Duration = Duration::from_millis(600);
/// A picture for a slide is at least this large, whatever the pane's size.
const LEAST_EXPORT: Size = Size::new(100, 30);

/// Something in a launch that can be selected.
#[derive(Clone, Copy, Debug)]
pub enum Target {
    Launch,
    Thread(ThreadId),
    /// A buffer's index, and an element.
    Element(usize, u64),
    Line(usize),
    Moment(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Svg,
    Text,
}

#[derive(Debug)]
pub struct Export {
    pub scene: Scene,
    pub size: Size,
    pub theme: Theme,
    pub path: PathBuf,
    pub format: Format,
}

#[derive(Debug)]
pub enum Event {
    Started(RunId, Weak<Execution>),
    Launched(RunId, Arc<Recorded>),
    Ended(RunId, Result<Outcome, String>),
    /// A launch's block.
    Studied(Arc<Recorded>, u64, Result<Arc<BlockAnalysis>, String>),
    Paused,
    /// With nothing, the edit needs the whole program.
    Replayed(EditId, Option<Replayed>),
    Settled,
    Tick,
    /// In the launch with this number.
    Picked(u64, Target),
    RivalChosen(Option<u64>),
    LastLaunchChosen(Option<u64>),
    InputGiven(String),
    WidthChosen(String, Option<u64>),
    ExportChosen(PathBuf, Format),
    Exported(PathBuf, Result<(), String>),
}

#[derive(Debug)]
pub enum Effect {
    /// Ends the trace before, and frees what it kept.
    Start(Box<Order>),
    Stop,
    /// Fetches or replays these blocks, in place of any that were asked for before.
    Analyse(Vec<(Arc<Recorded>, u64)>),
    /// The same for a launch that can no longer be replayed.
    AnalyseKept(Arc<Recorded>, u64),
    /// Replays a launch with edited kernels. Either way, it ends any such replay that is under way.
    Replay(Option<Box<Edit>>),
    /// Gets ready for edits of these launches' kernels. With none, frees what that took.
    WarmUp(Option<Vec<Arc<Recorded>>>),
    Export(Box<Export>),
}

#[derive(Default)]
pub struct Trace {
    pub run: Run,
    pub launches: Vec<Arc<Recorded>>,
    pub scene: Option<Scene>,
    /// What to select once there is a trace.
    pub aim: Option<PictureFocus>,
    pub live: Live,
    pub is_playing: bool,
    /// What was last typed to the program in this buffer.
    input: Option<(BufferId, String)>,
    followed: Option<Spot>,
    /// What a demo asks for, until the blocks' detail is there.
    step: Option<crate::demo::Screen>,
    /// What the other features last heard.
    announced: Traced,
}

impl Feature for Trace {
    type Command = Command;
    type Event = Event;

    fn command(&mut self, command: Command, cx: &mut Context) {
        self.run(command, cx);
        self.fetch_detail(cx);
        self.announce(cx);
    }

    fn enabled(&self, command: Command, workspace: &Workspace) -> bool {
        self.can_run(command, workspace)
    }

    fn event(&mut self, event: Event, cx: &mut Context) {
        match event {
            Event::Started(id, execution) if id == self.run.id => self.run.started(execution),
            Event::Launched(id, recorded) if id == self.run.id => self.launched(recorded, cx),
            Event::Ended(id, outcome) if id == self.run.id => self.ended(outcome, cx),
            Event::Started(..) | Event::Launched(..) | Event::Ended(..) => {}
            Event::Studied(recorded, block, analysis) => {
                self.set_analysis(&recorded, block, &analysis);
                self.finish_step(cx);
            }
            Event::Paused => self.paused(cx),
            Event::Replayed(id, replayed) => self.replayed(id, replayed, cx),
            Event::Settled => self.live.settle(),
            Event::Tick => self.play_on(cx),
            Event::Picked(launch, target) => self.pick(launch, target, cx),
            Event::RivalChosen(launch) => self.compare(launch, cx),
            Event::LastLaunchChosen(launch) => {
                self.run.last_launch = launch;
                let mut request = Request::default();
                request.aim.launch = launch.map(Which::Number);
                self.begin(request, cx);
            }
            Event::InputGiven(input) => {
                self.input = cx.code().next().map(|buffer| (buffer.id, input));
                self.begin(Request::default(), cx);
            }
            Event::WidthChosen(name, width) => {
                for subject in self.scene.iter_mut().flat_map(Scene::subjects_mut) {
                    subject.widths.insert(name.clone(), width);
                }
            }
            Event::ExportChosen(path, format) => self.export(path, format, cx),
            Event::Exported(path, result) => {
                let name = cx.shorten(&path).display().to_string();
                match result {
                    Ok(()) => cx.inform(format!("Exported to {name}.")),
                    Err(why) => cx.error(format!("Cannot export to {name}: {why}.")),
                }
            }
        }
        self.fetch_detail(cx);
        self.announce(cx);
    }

    fn input(&mut self, _pane: Pane, input: &PaneInput, cx: &mut Context) {
        match input.rows_moved(0) {
            0 => {}
            ..0 => cx.send(Command::Up),
            _ => cx.send(Command::Down),
        }
    }

    fn signal(&mut self, signal: &Signal, cx: &mut Context) {
        if let Signal::Built(Origin::Trace, build) = signal {
            self.run.build = build.clone().map(Arc::new);
        }
        let step = self.run.preparation.signal(signal, cx);
        self.advance(step, cx);
        match signal {
            Signal::TraceWanted(request) => self.begin(request.clone(), cx),
            Signal::PictureWanted(aim) => self.request_focus(aim.clone(), cx),
            Signal::ScreenChosen(screen) => self.show_step(screen, cx),
            Signal::ScreenWanted(Pane::Trace) => self.describe(cx),
            Signal::RunInput(program, input) => self.note_input(*program, input.clone(), cx),
            Signal::BuildWanted(..) => Live::yield_to_build(cx),
            Signal::Activated => self.build_if_opened(cx),
            Signal::Edited(id) => {
                self.edited(*id, cx);
                if self.scene.is_some() {
                    self.annotate(cx);
                }
            }
            Signal::CursorMoved => self.cursor_moved(cx),
            Signal::LayoutChanged if self.scene.is_some() => self.annotate(cx),
            Signal::Detached => self.is_playing = false,
            _ => {}
        }
        self.fetch_detail(cx);
        self.announce(cx);
    }

    fn status(&self, _workspace: &Workspace) -> Vec<StatusItem> {
        let running = (matches!(self.run.phase, Phase::Running) || self.live.is_slow())
            .then_some(("tracing…", 85));
        let live = self.live.is_on.then_some(("live trace", 50));
        let item = |(text, rank)| StatusItem::new(text, Role::Accent, rank);
        running.or(live).map(item).into_iter().collect()
    }

    fn is_busy(&self) -> bool {
        matches!(self.run.phase, Phase::Building | Phase::Running) || self.live.is_slow()
    }
}

impl Trace {
    /// Tells the other features of any change in the trace.
    fn announce(&mut self, cx: &mut Context) {
        let status = match &self.run.phase {
            Phase::Idle => Status::Idle,
            Phase::Opening(_) | Phase::Building => Status::Building,
            Phase::Running => Status::Running,
            Phase::Over(outcome) => Status::Over(outcome.printed.clone()),
            Phase::Failed(why) => Status::Failed(why.clone()),
        };
        let (old, replayer) = (&self.announced, &self.run.replayer);
        let pointer = |it: &Option<Arc<Replayer>>| it.as_ref().map(Arc::as_ptr);
        let is_same = old.status == status
            && pointer(&old.replayer) == pointer(replayer)
            && (old.launches.iter().map(Arc::as_ptr)).eq(self.launches.iter().map(Arc::as_ptr));
        if !is_same {
            let (launches, replayer) = (self.launches.clone(), replayer.clone());
            self.announced = Traced {
                status,
                launches,
                replayer,
            };
            cx.signal(Signal::Traced(self.announced.clone()));
        }
    }

    /// Asks for the selected blocks' detail, once someone can see it.
    fn fetch_detail(&mut self, cx: &mut Context) {
        let Some(scene) = &mut self.scene else { return };
        // A picture from the trace before waits for its successor, which has a process to replay in.
        let is_listed =
            |subject: &Subject| (self.launches.iter()).any(|it| Arc::ptr_eq(it, &subject.recorded));
        for before in scene
            .subjects_mut()
            .filter(|it| it.is_before && matches!(it.detail, Detail::Wanted))
        {
            before.detail = Detail::Coming;
            cx.effect(Effect::AnalyseKept(
                Arc::clone(&before.recorded),
                before.block,
            ));
        }
        let is_wanted = |it: &mut Subject| matches!(it.detail, Detail::Wanted) && is_listed(it);
        if !scene.subjects_mut().any(is_wanted) || cx.layout.area(Pane::Trace).is_none() {
            return;
        }
        let mut blocks = Vec::new();
        for subject in scene.subjects_mut() {
            if matches!(subject.detail, Detail::Wanted | Detail::Coming) && is_listed(subject) {
                subject.detail = Detail::Coming;
                blocks.push((Arc::clone(&subject.recorded), subject.block));
            }
        }
        cx.effect(Effect::Analyse(blocks));
    }

    fn set_analysis(
        &mut self,
        recorded: &Arc<Recorded>,
        block: u64,
        analysis: &Result<Arc<BlockAnalysis>, String>,
    ) {
        let subjects = self.scene.iter_mut().flat_map(Scene::subjects_mut);
        for subject in
            subjects.filter(|it| Arc::ptr_eq(&it.recorded, recorded) && it.block == block)
        {
            match analysis {
                Ok(analysis) => subject.set_analysis(Arc::clone(analysis)),
                Err(why) => subject.detail = Detail::Missing(why.clone()),
            }
        }
    }

    fn is_at_end(scene: &Scene) -> bool {
        let is_done = |it: &Subject| {
            it.analysis()
                .is_none_or(|analysis| it.moment + 1 >= analysis.moments.len())
        };
        is_done(&scene.subject) && scene.compared.as_ref().is_none_or(is_done)
    }

    fn toggle_play(&mut self, cx: &mut Context) {
        self.is_playing = !self.is_playing;
        if let Some(scene) = self.scene.as_mut().filter(|_| self.is_playing) {
            if Self::is_at_end(scene) {
                scene.step(Move::First);
                scene.move_cursor_in_time(cx);
            }
            cx.after(PLAY_TIMER, PLAY_STEP, Event::Tick);
        }
    }

    /// Playing moves the editor's cursor, so it ends when the user leaves the pane.
    fn play_on(&mut self, cx: &mut Context) {
        self.is_playing &= cx.layout.focused() == Pane::Trace;
        let playing = |scene: &&mut Scene| self.is_playing && scene.view == View::Time;
        let Some(scene) = self.scene.as_mut().filter(playing) else {
            return;
        };
        scene.step(Move::Across(1));
        scene.move_cursor_in_time(cx);
        self.is_playing = !Self::is_at_end(scene);
        if self.is_playing {
            cx.after(PLAY_TIMER, PLAY_STEP, Event::Tick);
        }
    }

    fn export(&self, path: PathBuf, format: Format, cx: &mut Context) {
        let Some(scene) = self.scene.clone() else {
            return;
        };
        let pane = cx.layout.area(Pane::Trace).unwrap_or_default();
        let export = Export {
            scene,
            size: Size::new(
                pane.width.max(LEAST_EXPORT.width),
                pane.height.max(LEAST_EXPORT.height),
            ),
            theme: cx.theme.clone(),
            path: cx.folder.join(path),
            format,
        };
        cx.effect(Effect::Export(export.into()));
    }
}
