//! The steps from the Trace key to the program's end.

use std::path::PathBuf;
use std::sync::{Arc, Weak};

use super::{Code, Command, Effect, PictureFocus, Program, Recorded, Request, Scene, Trace, View};
use crate::app::preparation::{Goal, Preparation, Step, Where};
use crate::app::traced::Replayer;
use crate::app::{AfterCheck, Context, Location, Notice, Origin, Pane, Signal};
use crate::compile::{Build, BuildRequest};
use crate::emulator::trace::{Detail, Listed, TraceOptions};
use crate::emulator::{CheckLevel, Report};
use crate::host::Exit;
use crate::run::{self, Ended, Ending, Execution, Instrument, RunRequest};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RunId(u32);

#[derive(Debug)]
pub struct Order {
    pub id: RunId,
    pub request: RunRequest,
    pub input: String,
    pub code: Arc<Code>,
    /// How each of its sources was compiled.
    pub units: Vec<BuildRequest>,
}

/// What the program got from standard input.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum InputUse {
    /// It never read.
    Unasked,
    Nothing,
    With(String),
}

#[derive(Clone, Debug)]
pub struct Outcome {
    pub exit: Exit,
    pub report: Box<Report>,
    /// All of them, listed or not.
    pub launches: u64,
    pub was_stopped: bool,
    /// The end of what the program printed.
    pub printed: String,
    pub fed: InputUse,
}

impl Outcome {
    pub fn new(ended: Ended, printed: String) -> Self {
        let traced = ended.observed.measured.trace();
        Self {
            exit: ended.exit,
            report: Box::new(ended.observed.report),
            launches: traced.launches,
            was_stopped: traced.stopped || ended.ending != Ending::ByItself,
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
    pub(super) preparation: Preparation,
    pub(super) replayer: Option<Arc<Replayer>>,
    /// That of the program that runs, or is about to.
    pub(super) build: Option<Arc<Build>>,
    pub(super) request: Request,
    /// It was started by a pause in typing.
    pub(super) is_quiet: bool,
}

impl Run {
    pub(super) fn started(&mut self, execution: Weak<Execution>) {
        if let Some(old) = &self.replayer {
            self.replayer = Some(Arc::new(Replayer {
                execution,
                ..Replayer::clone(old)
            }));
        }
    }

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

    pub(super) fn restart(&mut self, cx: &mut Context) {
        self.abandon(cx);
        match self.run.request.program.clone() {
            Program::OnScreen | Program::Built(_) => self.build(cx),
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
    pub(super) fn abandon(&mut self, cx: &mut Context) {
        self.live.abandon(cx);
        match std::mem::take(&mut self.run.phase) {
            Phase::Building => self.run.preparation.abandon(cx),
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
        self.run.phase = Phase::Building;
        let is_built = matches!(self.run.request.program, Program::Built(_));
        let goal = Goal {
            wanted: Where::Cpu,
            build_for: (!is_built).then_some(Origin::Trace),
            // The CPU is never full.
            if_full: |_| Command::Stop.into(),
        };
        let step = self.run.preparation.begin(goal, cx);
        self.advance(step, cx);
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
            self.live.forget();
            self.annotate(cx);
        }
        self.run.code = code;
    }

    pub(super) fn advance(&mut self, step: Option<Step>, cx: &mut Context) {
        match step {
            Some(Step::Placed(place, _)) => {
                self.read_code(cx);
                if let Program::Built(build) = self.run.request.program.clone()
                    && let Some(artifact) = build.artifact.clone()
                {
                    self.run.build = Some(build);
                    // An exercise never runs in Output, so what is there is of another program.
                    cx.signal(Signal::RunOutdated);
                    self.start(cx.run_context().request(place, artifact, None), cx);
                }
            }
            Some(Step::Built(request)) => self.start(*request, cx),
            Some(Step::HasErrors) => {
                self.run.phase =
                    Phase::Failed("it did not build, and Problems lists why".to_owned());
                match self.run.is_quiet {
                    true if cx.layout.area(Pane::Debug).is_some() => {}
                    true => cx.layout.show(Pane::Trace),
                    false => cx.layout.focus(Pane::Editor),
                }
            }
            Some(Step::Abandoned | Step::NoGpu(_)) => self.run.phase = Phase::Idle,
            Some(Step::WaitingForRoom(_)) | None => {}
        }
    }

    fn start(&mut self, mut request: RunRequest, cx: &mut Context) {
        let input = self.typed_input(cx).to_owned();
        let run = &mut self.run;
        (run.id, run.phase) = (RunId(run.id.0 + 1), Phase::Running);
        if let Some(arguments) = &run.request.arguments {
            request.context.arguments = arguments.iter().map(Into::into).collect();
        }
        let order = Order {
            id: run.id,
            request: request.watched_by(Instrument::Trace(TraceOptions {
                settings: cx.settings.trace,
                check_level: run.request.check_level,
                stop_after: run.last_launch,
                detail: Detail::Blocks,
                listed: match run.request.program {
                    // An exercise's checker names a launch by its place among the kernels.
                    Program::Built(_) => Listed::Kernels,
                    _ => Listed::KernelsAndLibraryCalls,
                },
            })),
            input,
            code: Arc::clone(&run.code),
            units: run.build.iter().flat_map(|it| it.units.clone()).collect(),
        };
        run.replayer = run.build.clone().map(|build| {
            Arc::new(Replayer {
                execution: Weak::new(),
                build,
                request: order.request.clone(),
                input: order.input.clone(),
                edited: None,
            })
        });
        self.whole_run_begins();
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
        let is_carried = self.carry_over(&recorded);
        self.launches.push(recorded);
        if is_carried || is_new_kernel {
            self.follow_cursor(cx);
        }
    }

    /// Whether it took the place of a launch on screen.
    pub(super) fn carry_over(&mut self, recorded: &Arc<Recorded>) -> bool {
        let scene = self
            .scene
            .get_or_insert_with(|| Scene::new(Arc::clone(recorded)));
        let mut is_carried = false;
        for subject in scene.subjects_mut().filter(|it| !it.is_before) {
            let (old, new) = (subject.launch(), &recorded.launch);
            if (old.number, &old.kernel) == (new.number, &new.kernel) {
                *subject = subject.in_launch(Arc::clone(recorded));
                is_carried = true;
            }
        }
        is_carried
    }

    pub(super) fn ended(&mut self, outcome: Result<Outcome, String>, cx: &mut Context) {
        self.run.phase = outcome.map_or_else(Phase::Failed, Phase::Over);
        match (&mut self.scene, self.launches.first()) {
            (Some(scene), Some(first)) => {
                let is_stale = |it: &Recorded| !Arc::ptr_eq(&it.code, &first.code);
                scene.select_after();
                scene
                    .compared
                    .take_if(|it| is_stale(&it.recorded) && !it.is_before);
                if is_stale(&scene.subject.recorded) {
                    let kernel = &scene.subject.launch().kernel;
                    let same = self.launches.iter().find(|it| it.launch.kernel == *kernel);
                    scene.show(same.unwrap_or(first));
                    self.follow_cursor(cx);
                }
            }
            _ => self.scene = None,
        }
        self.whole_run_ended(self.run.is_quiet, cx);
        self.apply_wanted_focus(cx);
        self.annotate(cx);
        self.report(cx);
    }

    /// Lists the findings. Where the program got no input, that is their likeliest cause.
    pub(super) fn report(&self, cx: &mut Context) {
        let Phase::Over(outcome) = &self.run.phase else {
            return;
        };
        let mut rows = run::rows(&outcome.report);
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
}
