//! The steps from the Trace key to the program's end.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::{
    Code, Effect, Event, InputUse, PictureFocus, Program, Recorded, Request, Scene, Trace, View,
};
use crate::app::{AfterCheck, BufferId, Context, Location, Notice, Origin, Pane, Signal, Timer};
use crate::compile::{Build, Target, is_source};
use crate::emulator::trace::{self, Detail, TraceOptions};
use crate::emulator::{CheckLevel, EmulatorSettings, Report};
use crate::host::{Environment, Exit, TimeLimit};
use crate::run::execution;

const PAUSE_TIMER: Timer = Timer("live trace");
/// Shorter than the pause before a check, whose work this build does too.
const PAUSE: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RunId(u32);

#[derive(Debug)]
pub struct Order {
    pub id: RunId,
    pub artifact: PathBuf,
    pub arguments: Vec<String>,
    pub input: String,
    pub folder: PathBuf,
    pub environment: Environment,
    pub emulator: EmulatorSettings,
    pub options: TraceOptions,
    pub time_limit: Option<TimeLimit>,
    pub code: Arc<Code>,
}

#[derive(Debug)]
pub struct Outcome {
    pub exit: Exit,
    pub report: Report,
    /// All of them, listed or not.
    pub launches: u64,
    pub was_stopped: bool,
    /// The end of what the program printed.
    pub printed: String,
    pub fed: InputUse,
}

impl Outcome {
    pub fn new(outcome: trace::Outcome, printed: String) -> Self {
        Self {
            exit: outcome.status.into(),
            report: outcome.report,
            launches: outcome.launches,
            was_stopped: outcome.stopped,
            printed,
            fed: InputUse::Unasked,
        }
    }
}

#[derive(Debug, Default)]
pub enum Phase {
    #[default]
    Idle,
    Opening(PathBuf),
    Building,
    Running,
    Over(Outcome),
    /// With the reason.
    Failed(String),
}

#[derive(Default)]
pub struct Run {
    pub phase: Phase,
    /// The launch to stop the program after.
    pub last_launch: Option<u64>,
    pub(super) id: RunId,
    pub(super) code: Arc<Code>,
    request: Request,
    /// It was started by a pause in typing.
    is_quiet: bool,
}

impl Run {
    pub fn caption(&self) -> Option<&Notice> {
        self.request.caption.as_ref()
    }
}

impl Trace {
    pub(super) fn begin(&mut self, mut request: Request, cx: &mut Context) {
        if request.program == Program::OnScreen && cx.is_in_exercise() {
            return cx.signal(Signal::ExerciseRun(AfterCheck::Trace));
        }
        if request.aim != PictureFocus::default() {
            self.aim = Some(std::mem::take(&mut request.aim));
        } else if self.aim.is_some() {
            // The aim is a finding's, and only the checks can tell which launch had it.
            request.check_level = CheckLevel::Full;
        }
        (self.run.request, self.run.is_quiet) = (request, false);
        cx.layout.show(Pane::Trace);
        self.restart(cx);
    }

    fn restart(&mut self, cx: &mut Context) {
        self.abandon(cx);
        match self.run.request.program.clone() {
            Program::OnScreen => self.build(cx),
            Program::Built(artifact) => {
                self.read_code(cx);
                self.start(artifact, cx);
            }
            Program::File(path) => {
                self.run.phase = Phase::Opening(path.clone());
                cx.signal(Signal::Open(Location {
                    path,
                    position: None,
                }));
                self.build_if_opened(cx);
            }
        }
    }

    /// Leaves the picture up, and stops whatever was to replace it.
    fn abandon(&mut self, cx: &mut Context) {
        cx.stop_timer(PAUSE_TIMER);
        match std::mem::take(&mut self.run.phase) {
            Phase::Building => cx.signal(Signal::BuildUnwanted(Origin::Trace)),
            Phase::Running => {
                self.run.id.0 += 1;
                cx.effect(Effect::Stop);
            }
            _ => {}
        }
    }

    pub(super) fn stop(&mut self, cx: &mut Context) {
        match self.run.phase {
            Phase::Running => cx.effect(Effect::Stop),
            _ => self.abandon(cx),
        }
    }

    pub(super) fn build_if_opened(&mut self, cx: &mut Context) {
        let active = cx.buffers.active().and_then(|it| it.path.as_ref());
        if matches!(&self.run.phase, Phase::Opening(path) if Some(path) == active) {
            self.build(cx);
        }
    }

    fn build(&mut self, cx: &mut Context) {
        self.read_code(cx);
        self.run.phase = Phase::Building;
        cx.signal(Signal::BuildWanted(Origin::Trace, Target::Emulator));
    }

    fn read_code(&mut self, cx: &mut Context) {
        let code = Arc::new(Code::now(cx));
        let is_another = self
            .run
            .code
            .main()
            .is_some_and(|old| Some(old) != code.main());
        if is_another && !self.run.is_quiet {
            (self.scene, self.run.last_launch) = (None, None);
            self.launches.clear();
            self.annotate(cx);
        }
        self.run.code = code;
    }

    pub(super) fn built(&mut self, build: Option<&Build>, cx: &mut Context) {
        match build.map(|it| it.artifact.clone()) {
            Some(Some(artifact)) => self.start(artifact, cx),
            Some(None) => {
                self.run.phase =
                    Phase::Failed("it did not build, and Problems lists why".to_owned());
                match self.run.is_quiet {
                    true => cx.layout.show(Pane::Trace),
                    false => cx.layout.focus(Pane::Editor),
                }
            }
            None => self.run.phase = Phase::Idle,
        }
    }

    fn start(&mut self, artifact: PathBuf, cx: &mut Context) {
        let input = self.typed_input(cx).to_owned();
        let run = &mut self.run;
        (run.id, run.phase) = (RunId(run.id.0 + 1), Phase::Running);
        let users = || shlex::split(&self.arguments).unwrap_or_default();
        let order = Order {
            id: run.id,
            artifact,
            arguments: run.request.arguments.clone().unwrap_or_else(users),
            input,
            folder: run
                .code
                .main()
                .and_then(Path::parent)
                .unwrap_or(&cx.folder)
                .to_owned(),
            environment: cx.environment().clone(),
            emulator: cx.settings.emulator.clone(),
            options: TraceOptions {
                settings: cx.settings.trace,
                check_level: run.request.check_level,
                stop_after: run.last_launch,
                detail: Detail::Blocks,
            },
            time_limit: cx.settings.run.time_limit,
            code: Arc::clone(&run.code),
        };
        self.launches.clear();
        cx.signal(Signal::Found(Origin::Trace, Vec::new()));
        cx.effect(Effect::Start(order.into()));
    }

    /// The old picture stays until the launch that takes its place arrives.
    pub(super) fn launched(&mut self, recorded: Arc<Recorded>, cx: &mut Context) {
        let is_new_kernel = !self
            .launches
            .iter()
            .any(|it| it.launch.kernel == recorded.launch.kernel);
        let scene = self
            .scene
            .get_or_insert_with(|| Scene::new(Arc::clone(&recorded)));
        let mut is_carried = false;
        for subject in scene.subjects_mut() {
            let (old, new) = (subject.launch(), &recorded.launch);
            if (old.number, &old.kernel) == (new.number, &new.kernel) {
                *subject = subject.carried_to(Arc::clone(&recorded));
                is_carried = true;
            }
        }
        self.launches.push(recorded);
        if is_carried || is_new_kernel {
            self.follow_cursor(cx);
        }
    }

    pub(super) fn ended(&mut self, outcome: Result<Outcome, String>, cx: &mut Context) {
        self.run.phase = outcome.map_or_else(Phase::Failed, Phase::Over);
        match (&mut self.scene, self.launches.first()) {
            (Some(scene), Some(first)) => {
                let is_stale = |it: &Recorded| !Arc::ptr_eq(&it.code, &first.code);
                scene.rival.take_if(|it| is_stale(&it.recorded));
                if is_stale(&scene.subject.recorded) {
                    let kernel = &scene.subject.launch().kernel;
                    let same = self.launches.iter().find(|it| it.launch.kernel == *kernel);
                    scene.show(same.unwrap_or(first));
                    self.follow_cursor(cx);
                }
            }
            _ => self.scene = None,
        }
        self.take_aim(cx);
        self.annotate(cx);
        self.report(cx);
    }

    /// Lists the findings. Where the program got no input, that is their likeliest cause.
    fn report(&self, cx: &mut Context) {
        let Phase::Over(outcome) = &self.run.phase else {
            return;
        };
        let mut rows = execution::rows(&outcome.report);
        if let Some(Notice { text, .. }) = self.run.input_remark(cx)
            && outcome.fed == InputUse::Nothing
        {
            for row in &mut rows {
                row.message.insert_str(0, "with no input, ");
            }
            // The list of launches says it by itself.
            let is_unsaid = self
                .scene
                .as_ref()
                .is_some_and(|it| it.view != View::Launches);
            if is_unsaid && !self.run.is_quiet {
                cx.warn(text);
            }
        }
        cx.signal(Signal::Found(Origin::Trace, rows));
    }

    pub(super) fn toggle_live(&mut self, cx: &mut Context) {
        self.is_live = !self.is_live;
        cx.stop_timer(PAUSE_TIMER);
        cx.inform(match self.is_live {
            true => "Live: the program runs again after each pause in typing.",
            false => "Live tracing is off.",
        });
        if self.is_live && !self.is_current(cx) {
            self.begin(Request::default(), cx);
        }
    }

    /// Only the traced program runs by itself, and only while its picture is in sight.
    pub(super) fn edited(&mut self, id: BufferId, cx: &mut Context) {
        let is_part = cx.buffers.get(id).is_some_and(|buffer| {
            let path = cx.path_of(buffer);
            self.run.code.main() == Some(&path) || !is_source(&path)
        });
        let is_ours = !matches!(self.run.request.program, Program::Built(_));
        if self.is_live && is_part && is_ours && self.run.code.is_edited(cx) {
            cx.after(PAUSE_TIMER, PAUSE, Event::Paused);
        }
    }

    pub(super) fn paused(&mut self, cx: &mut Context) {
        let code = Code::now(cx);
        let is_same = code
            .main()
            .is_some_and(|it| Some(it) == self.run.code.main() || !is_source(it));
        if is_same && cx.layout.area(Pane::Trace).is_some() {
            (self.run.request.program, self.run.is_quiet) = (Program::OnScreen, true);
            self.restart(cx);
        }
    }

    /// A live trace must not displace a build that the user asked for.
    pub(super) fn yield_to_build(cx: &mut Context) {
        cx.stop_timer(PAUSE_TIMER);
    }
}
