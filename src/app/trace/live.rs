//! Live: after an edit of device code alone, one kept launch is replayed and no host code runs.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use super::{
    Code, Command, Effect, Event, Outcome, Phase, Program, Recorded, Request, Subject, Trace,
};
use crate::app::traced::{Replayer, cursor};
use crate::app::{BufferId, Context, Pane, Timer, Workspace};
use crate::compile::is_source;
use crate::compile::kernels::Recompile;
use crate::emulator::Report;
use crate::host::Exit;
use crate::run::RunContext;

const PAUSE_TIMER: Timer = Timer("live trace");
/// Before the whole program runs. Shorter than the pause before a check, whose work that build does too.
const PAUSE: Duration = Duration::from_millis(500);
const LIMIT_TIMER: Timer = Timer("live replay");
const SETTLE_TIMER: Timer = Timer("live picture stands");
/// A picture that stands for less than this is a step on the way, and is not kept as "before".
const SETTLE: Duration = Duration::from_secs(2);
/// The kernels whose launches from before an edit are kept.
const KEPT_KERNELS: usize = 8;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct EditId(u32);

/// What the worker needs to replay a launch with the code as it is now.
#[derive(Debug)]
pub struct Edit {
    pub id: EditId,
    pub code: Arc<Code>,
    pub context: RunContext,
    /// Those of the whole run.
    pub launches: Vec<Arc<Recorded>>,
    /// The last launch that is on screen.
    pub shown: u64,
    /// The debugger is on screen, and will want this code too.
    pub is_debugged: bool,
}

#[derive(Debug)]
pub struct Replayed {
    pub recorded: Box<Recorded>,
    pub recompile: Arc<Recompile>,
    /// Whether any kernel differs from the whole run's, so that what follows the launch may too.
    pub is_changed: bool,
}

/// The last run of the whole program, while its launches can be replayed.
struct WholeRun {
    launches: Vec<Arc<Recorded>>,
    outcome: Outcome,
    context: RunContext,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Attempt {
    #[default]
    None,
    Trying,
    /// The pause is over too, so the whole program runs as soon as this fails.
    Overdue,
}

#[derive(Default)]
pub struct Live {
    pub is_on: bool,
    /// The launch that was replayed with edited code since the whole run.
    pub replayed: Option<u64>,
    whole: Option<WholeRun>,
    id: EditId,
    attempt: Attempt,
    before: Vec<Arc<Recorded>>,
    is_settled: bool,
}

impl Edit {
    /// The launch to replay, given the bare names of the kernels that differ from the whole run's.
    /// None if the one on screen, or its inputs, may depend on an edited kernel before it.
    /// `replayed` is the launch whose kept copy has had an earlier edit.
    pub fn target(
        &self,
        edited: &BTreeSet<String>,
        replayed: Option<u64>,
    ) -> Option<&Arc<Recorded>> {
        let is_edited = |it: &&Arc<Recorded>| {
            let name = it
                .launch
                .kernel
                .split('<')
                .next()
                .and_then(|it| it.rsplit(':').next());
            name.is_some_and(|it| edited.contains(it)) || Some(it.launch.number) == replayed
        };
        let shown = || {
            self.launches
                .iter()
                .find(|it| it.launch.number == self.shown)
        };
        let first = self.launches.iter().find(is_edited).or_else(shown)?;
        let number = first.launch.number;
        (self.shown <= number && replayed.is_none_or(|it| it == number)).then_some(first)
    }
}

impl Live {
    /// What a launch was before the last edit.
    pub fn before(&self, now: &Recorded) -> Option<&Arc<Recorded>> {
        let twins = self
            .before
            .iter()
            .filter(|it| it.launch.kernel == now.launch.kernel);
        let twin = twins.min_by_key(|it| it.launch.number.abs_diff(now.launch.number));
        twin.filter(|it| !Arc::ptr_eq(&it.code, &now.code))
    }

    /// The whole run's launches after the one that was replayed, which may no longer be as they were.
    pub fn not_run(&self, listed: usize) -> &[Arc<Recorded>] {
        let all = self.whole.as_ref().filter(|_| self.replayed.is_some());
        all.and_then(|it| it.launches.get(listed..))
            .unwrap_or_default()
    }

    /// Whether a replay has outlasted the pause.
    pub(super) fn is_slow(&self) -> bool {
        self.attempt == Attempt::Overdue
    }

    /// Another program is traced.
    pub(super) fn forget(&mut self) {
        self.before.clear();
    }

    pub(super) fn settle(&mut self) {
        self.is_settled = true;
    }

    /// A live trace must not displace a build that the user asked for.
    pub(super) fn yield_to_build(cx: &mut Context) {
        cx.stop_timer(PAUSE_TIMER);
    }

    pub(super) fn abandon(&mut self, cx: &mut Context) {
        cx.stop_timer(PAUSE_TIMER);
        if std::mem::take(&mut self.attempt) != Attempt::None {
            self.id.0 += 1;
            cx.stop_timer(LIMIT_TIMER);
            cx.effect(Effect::Replay(None));
        }
    }
}

impl Trace {
    pub(super) fn toggle_live(&mut self, cx: &mut Context) {
        self.live.is_on = !self.live.is_on;
        self.live.abandon(cx);
        cx.inform(match self.live.is_on {
            true => "Live: the picture follows your edits.",
            false => "Live tracing is off.",
        });
        match self.live.is_on {
            true if !self.is_current(cx) => self.begin(Request::default(), cx),
            _ => self.warm_up(cx),
        }
    }

    fn warm_up(&self, cx: &mut Context) {
        let launches = self.live.whole.as_ref().filter(|_| self.live.is_on);
        cx.effect(Effect::WarmUp(launches.map(|it| it.launches.clone())));
    }

    /// The launches on screen are about to give way to those of other code.
    pub(super) fn keep_before(&mut self, code: &Code) {
        let shown = self
            .scene
            .iter()
            .flat_map(|it| it.subjects())
            .filter(|it| !it.is_before);
        let mut kernels = BTreeSet::new();
        let all = shown
            .map(|it| &it.recorded)
            .chain(&self.launches)
            .chain(self.live.not_run(self.launches.len()));
        let kept = all
            .filter(|it| kernels.insert(&it.launch.kernel))
            .take(KEPT_KERNELS);
        let kept: Vec<_> = kept.cloned().collect();
        if self.live.is_settled && kept.first().is_some_and(|it| !it.code.is_same(code)) {
            (self.live.before, self.live.is_settled) = (kept, false);
        }
    }

    pub(super) fn whole_run_begins(&mut self) {
        self.keep_before(&Arc::clone(&self.run.code));
        (self.live.whole, self.live.replayed) = (None, None);
    }

    pub(super) fn whole_run_ended(&mut self, is_quiet: bool, cx: &mut Context) {
        if let (Phase::Over(outcome), Some(replayer)) = (&self.run.phase, &self.run.replayer) {
            self.live.whole = Some(WholeRun {
                launches: self.launches.clone(),
                outcome: outcome.clone(),
                context: replayer.request.context.clone(),
            });
        }
        match is_quiet {
            true => cx.after(SETTLE_TIMER, SETTLE, Event::Settled),
            false => self.live.settle(),
        }
        self.follow_before();
        if self.live.is_on {
            self.warm_up(cx);
        }
    }

    /// Only the traced program runs by itself, and only while its picture is in sight.
    fn is_watched(&self, workspace: &Workspace) -> bool {
        let main = workspace.code().next().map(|it| workspace.path_of(it));
        let is_same = main.is_some_and(|it| Some(&*it) == self.run.code.main() || !is_source(&it));
        let is_shown = |pane| workspace.layout.area(pane).is_some();
        is_same && (is_shown(Pane::Trace) || is_shown(Pane::Debug))
    }

    pub(super) fn edited(&mut self, id: BufferId, cx: &mut Context) {
        let is_part = cx.buffers.get(id).is_some_and(|buffer| {
            let path = cx.path_of(buffer);
            self.run.code.main() == Some(&path) || !is_source(&path)
        });
        let is_ours = !matches!(self.run.request.program, Program::Built(_));
        if !(self.live.is_on && is_part && is_ours && self.run.code.is_edited(cx)) {
            return;
        }
        self.live.abandon(cx);
        cx.stop_timer(SETTLE_TIMER);
        cx.after(PAUSE_TIMER, PAUSE, Event::Paused);
        if let Some(edit) = self.edit(cx).filter(|_| self.is_watched(cx)) {
            self.live.attempt = Attempt::Trying;
            cx.effect(Effect::Replay(Some(edit.into())));
        }
    }

    /// None if the program would now be run in another way than it was.
    fn edit(&self, workspace: &Workspace) -> Option<Edit> {
        let (whole, mut context) = (self.live.whole.as_ref()?, workspace.run_context());
        context.texts.clone_from(&whole.context.texts);
        if self.run.request.arguments.is_some() {
            context.arguments.clone_from(&whole.context.arguments);
        }
        let subjects = self.scene.as_ref()?.subjects().filter(|it| !it.is_before);
        let debugged = workspace
            .debugged_launch
            .filter(|_| workspace.layout.area(Pane::Debug).is_some());
        let pictured = subjects.map(|it| it.launch().number).max();
        let is_pictured = debugged.is_none() || workspace.layout.area(Pane::Trace).is_some();
        (context == whole.context).then_some(Edit {
            id: self.live.id,
            code: Arc::new(Code::now(workspace)),
            context,
            launches: whole.launches.clone(),
            shown: pictured.filter(|_| is_pictured).max(debugged)?,
            is_debugged: debugged.is_some(),
        })
    }

    pub(super) fn paused(&mut self, cx: &mut Context) {
        if self.live.attempt != Attempt::None {
            self.live.attempt = Attempt::Overdue;
            if let Some(limit) = cx.settings.run.time_limit {
                cx.after(LIMIT_TIMER, limit.duration(), Command::Stop);
            }
        } else if self.is_watched(cx) {
            (self.run.request.program, self.run.is_quiet) = (Program::OnScreen, true);
            self.restart(cx);
        }
    }

    /// With nothing, the edit needs the whole program.
    pub(super) fn replayed(&mut self, id: EditId, replayed: Option<Replayed>, cx: &mut Context) {
        if id != self.live.id {
            return;
        }
        let attempt = std::mem::take(&mut self.live.attempt);
        cx.stop_timer(LIMIT_TIMER);
        match replayed.filter(|_| self.live.whole.is_some()) {
            Some(replayed) => self.show_replay(replayed, cx),
            None if attempt == Attempt::Overdue => self.paused(cx),
            None => {}
        }
    }

    fn show_replay(&mut self, replayed: Replayed, cx: &mut Context) {
        let Replayed {
            mut recorded,
            recompile,
            is_changed,
        } = replayed;
        self.abandon(cx);
        self.keep_before(&recorded.code);
        let Some(whole) = &self.live.whole else {
            return;
        };
        let number = recorded.launch.number;
        // The host's code has not been compiled again, and its lines may have moved.
        if let (Some(first), Some(at)) = (whole.launches.first(), &mut recorded.launch.launched_at)
            && let Some((_, position)) = first.code.locate(at, cx)
        {
            at.line = position.line as u32 + 1;
        }
        let recorded = Arc::<Recorded>::from(recorded);
        let kept = whole
            .launches
            .iter()
            .filter(|it| it.launch.number <= number || !is_changed);
        let new = |it: &Arc<Recorded>| {
            Arc::clone(if it.launch.number == number {
                &recorded
            } else {
                it
            })
        };
        self.launches = kept.map(new).collect();
        let findings = self
            .launches
            .iter()
            .flat_map(|it| it.launch.findings.clone());
        let outcome = Outcome {
            exit: Exit::SUCCESS,
            report: Box::new(Report {
                findings: findings.collect(),
                ..Report::default()
            }),
            launches: self.launches.len() as u64,
            was_stopped: false,
            printed: String::new(),
            fed: whole.outcome.fed.clone(),
        };
        self.run.phase = Phase::Over(if is_changed {
            outcome
        } else {
            whole.outcome.clone()
        });
        (self.run.code, self.live.replayed) = (Arc::clone(&recorded.code), Some(number));
        self.run.replayer = self.run.replayer.take().map(|old| {
            Arc::new(Replayer {
                edited: Some(recompile),
                ..Replayer::clone(&old)
            })
        });
        if !self.carry_over(&recorded)
            && let Some(scene) = &mut self.scene
        {
            scene.show(&recorded);
        }
        self.follow_cursor(cx);
        self.follow_before();
        self.report(cx);
        cx.after(SETTLE_TIMER, SETTLE, Event::Settled);
    }

    /// A launch that has not run since an edit gets its picture from the whole program.
    pub(super) fn reach_for_later_launch(&self, cx: &mut Context) {
        let Some(spot) = cursor(cx).filter(|_| self.live.is_on && self.is_current(cx)) else {
            return;
        };
        let is_listed = |kernel: &str| self.launches.iter().any(|it| it.launch.kernel == kernel);
        let mut kernels = BTreeSet::new();
        let mut later = (self.live.not_run(self.launches.len()).iter())
            .filter(|it| kernels.insert(&it.launch.kernel));
        if later.any(|it| !is_listed(&it.launch.kernel) && it.covers(spot, cx)) {
            cx.after(PAUSE_TIMER, PAUSE, Event::Paused);
        }
    }

    /// Puts the launch on screen beside what it was before the last edit.
    pub(super) fn compare_with_before(&mut self) {
        let Some(scene) = &mut self.scene else { return };
        let before = self.live.before(&scene.subject.recorded).cloned();
        scene.compared = before.map(|it| Subject {
            is_before: true,
            ..scene.subject.in_launch(it)
        });
        let (line, launch) = (scene.subject.line, &scene.subject.recorded.launch);
        if let (Some(before), Some(at)) = (
            &mut scene.compared,
            line.and_then(|it| launch.lines[it].at.as_ref()),
        ) {
            before.line = before.launch().line_at(&at.file, at.line);
        }
    }

    /// If "before" is on screen, it stays that of the launch beside it.
    fn follow_before(&mut self) {
        let Some(scene) = &mut self.scene else { return };
        scene.select_after();
        if scene.compared.as_ref().is_some_and(|it| it.is_before) {
            self.compare_with_before();
        }
    }
}
