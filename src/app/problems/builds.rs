//! One compile runs at a time. Work that the user asked for displaces work that they did not.

use std::path::PathBuf;

use super::list::Revisions;
use super::{Effect, PAUSE_TIMER, Problems, Report, Verdict, View};
use crate::app::{Context, Origin, Pane, Signal, Tools, Workspace};
use crate::compile::setup::Plan;
use crate::compile::{
    Arch, Build, BuildSettings, Component, KernelUsage, Outcome, Target, is_source,
    without_architectures,
};
use crate::host::scheduler::JobMode;
use crate::host::{Environment, On, Priority};
use crate::launch::{Draft, is_launch_file};
use crate::run::Place;
use crate::text::{Language, Snapshot};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BuildId(u64);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// After a pause in typing.
    Check,
    /// After a clean check, so that the next run finds its program in the cache.
    Ahead,
    /// The Build command.
    Build,
    /// Another feature waits for the result.
    For(Origin),
}

impl Purpose {
    fn is_run(self) -> bool {
        matches!(self, Self::For(origin) if !matches!(origin, Origin::Assembly | Origin::Learn))
    }

    pub fn was_asked_for(self) -> bool {
        matches!(self, Self::Build | Self::For(_))
    }
}

/// A build, as far as it is known without reading the disk.
#[derive(Debug)]
pub struct Order {
    pub id: BuildId,
    /// The file on screen, or the folder. A header stands for the sources that include it.
    pub file: PathBuf,
    /// The open sources, the most recently used first.
    pub open_sources: Vec<PathBuf>,
    /// For a run, the cursor's line. If no program has the file, the kernel there is launched alone.
    pub kernel_line: Option<usize>,
    pub unsaved: Vec<(PathBuf, Snapshot)>,
    pub project: PathBuf,
    pub target: Target,
    pub priority: Priority,
    pub settings: BuildSettings,
    pub environment: Environment,
}

#[derive(Debug)]
pub enum Failure {
    Missing(Component, Box<Plan>),
    Cancelled,
    WhichProgram(Vec<String>),
    Unsaved(PathBuf),
    /// The kernel has neither a program nor a launch file.
    NoLaunch(Box<Draft>),
    Other(String),
}

pub(super) struct PendingBuild {
    id: BuildId,
    pub purpose: Purpose,
    pub target: Target,
    pub file: PathBuf,
    revisions: Revisions,
    /// It is of a file with no `main`, for which a run may need a launch file.
    may_lack_program: bool,
}

impl Problems {
    pub(super) fn build_on_request(&mut self, cx: &mut Context) {
        // Whatever calls this code builds it too.
        if cx.command_to_run().is_some() && cx.code().next().is_some() {
            return self.request(Purpose::Build, Target::Check(run_arch(cx)), cx);
        }
        self.request(
            Purpose::Build,
            job_target(cx).unwrap_or(Target::Gpu(arch(cx))),
            cx,
        );
    }

    pub(super) fn request(&mut self, purpose: Purpose, target: Target, cx: &mut Context) {
        let file = match target {
            Target::Assembly(_) => file_to_build(cx).unwrap_or_else(|| cx.path_to_run()),
            _ => cx.path_to_run(),
        };
        if let Target::Gpu(_) | Target::Emulator = target {
            self.watching.last_target = Some(target);
        }
        cx.stop_timer(PAUSE_TIMER);
        self.check_is_due = false;
        let revisions = Revisions::now(cx);
        match &mut self.running {
            // That very build is under way, so take it over rather than start again.
            Some(pending)
                if !pending.may_lack_program
                    && (pending.target, &pending.file, &pending.revisions)
                        == (target, &file, &revisions) =>
            {
                if purpose != Purpose::Build || !pending.purpose.was_asked_for() {
                    answer(std::mem::replace(&mut pending.purpose, purpose), None, cx);
                }
            }
            _ => self.start(purpose, target, file, cx),
        }
    }

    pub(super) fn check(&mut self, cx: &mut Context) {
        let on_code = cx
            .buffers
            .active()
            .is_some_and(|buffer| Language::of(buffer.path.as_deref()) == Language::Cuda);
        let shown = cx.buffers.active().and_then(|it| it.path.clone());
        let launch = shown.filter(|it| is_launch_file(it));
        let wanted =
            cx.settings.build.auto_check && (on_code || launch.is_some()) && self.waiting.is_none();
        self.check_is_due = wanted
            && self
                .running
                .as_ref()
                .is_some_and(|pending| pending.purpose.was_asked_for());
        if let Some(file) = launch
            .or_else(|| file_to_build(cx))
            .filter(|_| wanted && !self.check_is_due)
        {
            self.start(Purpose::Check, Target::Check(run_arch(cx)), file, cx);
        }
    }

    pub(super) fn start(
        &mut self,
        purpose: Purpose,
        target: Target,
        file: PathBuf,
        cx: &mut Context,
    ) {
        for replaced in [self.running.take(), self.waiting.take()]
            .into_iter()
            .flatten()
        {
            answer(replaced.purpose, None, cx);
        }
        self.awaited_save = None;
        self.builds_started += 1;
        let pending = PendingBuild {
            id: BuildId(self.builds_started),
            purpose,
            target,
            may_lack_program: !purpose.is_run()
                && cx
                    .code()
                    .next()
                    .is_some_and(|it| !it.document.lines_from(0).any(|line| line.contains("main"))),
            file,
            revisions: Revisions::now(cx),
        };
        if cx.tools != Tools::Loading {
            let order = pending.order(cx);
            cx.effect(Effect::Build(order.into()));
        }
        self.running = Some(pending);
    }

    /// Starts what waited for the modules, or was being built with others.
    pub(super) fn tools_ready(&mut self, cx: &mut Context) {
        match self.running.take() {
            Some(pending) => self.start(pending.purpose, pending.target, pending.file, cx),
            None => self.check(cx),
        }
    }

    pub(super) fn stop(&mut self, cx: &mut Context) {
        self.stop_running_if(|_| true, cx);
        if self.installing.is_some() {
            cx.effect(Effect::StopInstall);
        }
    }

    pub(super) fn stop_background(&mut self, cx: &mut Context) {
        self.stop_running_if(|purpose| !purpose.was_asked_for(), cx);
    }

    /// The flags may have changed, or checking may now be off.
    pub(super) fn restart_background(&mut self, cx: &mut Context) {
        if self
            .running
            .as_ref()
            .is_some_and(|pending| !pending.purpose.was_asked_for())
        {
            self.stop_background(cx);
            self.check(cx);
        }
    }

    /// This gets no answer, which the feature could mistake for that of its next request.
    pub(super) fn withdraw(&mut self, origin: Origin, cx: &mut Context) {
        let is_theirs = |pending: &mut PendingBuild| pending.purpose == Purpose::For(origin);
        if self.waiting.take_if(is_theirs).is_some() {
            cx.pending_dialogs.withdraw(super::WHICH_PROGRAM);
        }
        if self.running.take_if(is_theirs).is_some() {
            cx.effect(Effect::StopBuild);
        }
    }

    fn stop_running_if(&mut self, condition: impl Fn(Purpose) -> bool, cx: &mut Context) {
        if let Some(pending) = self.running.take_if(|pending| condition(pending.purpose)) {
            cx.effect(Effect::StopBuild);
            answer(pending.purpose, None, cx);
        }
    }

    pub(super) fn finished(
        &mut self,
        id: BuildId,
        result: Result<Build, Failure>,
        cx: &mut Context,
    ) {
        let Some(pending) = self.running.take_if(|pending| pending.id == id) else {
            return;
        };
        match result {
            Ok(build) => self.built(pending, build, cx),
            Err(failure) => self.failed(pending, failure, cx),
        }
        if self.check_is_due {
            self.check(cx);
        }
    }

    fn built(&mut self, pending: PendingBuild, build: Build, cx: &mut Context) {
        // Nobody asked to link a file that has no `main` yet, or that is one of several.
        if pending.purpose == Purpose::Ahead && build.lacks_definitions() {
            return;
        }
        if let Target::Gpu(_) | Target::Assembly(_) = pending.target {
            let kernels = KernelUsage::read(&build.log);
            cx.signal(Signal::KernelsBuilt(pending.file.clone(), kernels));
        }
        let report = Report::of_build(pending.target, &build);
        let failed = build.outcome == Outcome::Failed;
        if pending.purpose == Purpose::Build || failed && pending.purpose.was_asked_for() {
            self.view = View::List;
            cx.layout.show(Pane::Problems);
        }
        if let Purpose::For(origin) = pending.purpose {
            self.list.note_build(origin, pending.revisions.clone());
        }
        self.list
            .replace_compiled(build.diagnostics.clone(), pending.revisions, cx);
        if pending.purpose != Purpose::Ahead || failed {
            self.report = Some(report);
        }
        // Only the user starts a build system.
        let is_loose = build.project.is_none() && !build.command.contains("-DTORCH_");
        if pending.purpose == Purpose::Check && !failed && is_loose && cx.settings.build.build_ahead
        {
            self.start(Purpose::Ahead, run_target(cx), pending.file, cx);
        }
        answer(pending.purpose, Some(build), cx);
    }

    fn failed(&mut self, pending: PendingBuild, failure: Failure, cx: &mut Context) {
        let verdict = match failure {
            Failure::Missing(component, plan) if pending.purpose.was_asked_for() => {
                return self.offer(component, &plan, pending, cx);
            }
            _ if pending.purpose == Purpose::Ahead => return,
            Failure::WhichProgram(names) => return self.ask_which(names, pending, cx),
            Failure::Unsaved(file) => return self.save_first(file, pending, cx),
            Failure::NoLaunch(draft) => {
                self.waiting = Some(pending);
                return cx.signal(Signal::LaunchWanted(draft));
            }
            Failure::Cancelled => return answer(pending.purpose, None, cx),
            Failure::Missing(component, _) => Verdict::Missing(component),
            Failure::Other(why) => {
                if pending.purpose.was_asked_for() {
                    cx.error(format!("Cannot build: {why}"));
                }
                Verdict::Refused(why)
            }
        };
        self.list
            .replace_compiled(Vec::new(), pending.revisions, cx);
        self.report = Some(Report::without_build(verdict));
        self.view = View::List;
        answer(pending.purpose, None, cx);
    }
}

impl PendingBuild {
    fn order(&self, workspace: &Workspace) -> Order {
        let mut settings = workspace.settings.build.clone();
        // A build for the emulator leaves these out, so its check has to.
        if matches!(self.target, Target::Check(_)) && run_target(workspace) == Target::Emulator {
            settings.flags = without_architectures(&settings.flags);
        }
        Order {
            id: self.id,
            file: self.file.clone(),
            open_sources: (workspace.buffers.iter())
                .map(|buffer| workspace.path_of(buffer))
                .filter(|path| is_source(path))
                .collect(),
            kernel_line: (workspace.code().next().filter(|_| self.purpose.is_run()))
                .map(|it| it.cursor().line),
            // Of those that share a name, the last is the one compiled.
            unsaved: workspace.unsaved().rev().collect(),
            project: workspace.folder.clone(),
            target: self.target,
            priority: if self.purpose.was_asked_for() {
                Priority::Normal
            } else {
                Priority::Background
            },
            settings,
            environment: workspace.environment().clone(),
        }
    }
}

pub(super) fn answer(purpose: Purpose, build: Option<Build>, cx: &mut Context) {
    if let Purpose::For(origin) = purpose {
        cx.signal(Signal::Built(origin, build));
    }
}

/// The code that is on screen or, from behind a settings or data file, was last.
fn file_to_build(workspace: &Workspace) -> Option<PathBuf> {
    Some(workspace.path_of(workspace.code().next()?))
}

fn arch(workspace: &Workspace) -> Arch {
    Arch::for_gpus(
        workspace
            .gpus
            .as_ref()
            .and_then(|reading| reading.as_ref().ok()),
    )
}

/// What running the program would ask for.
fn run_target(workspace: &Workspace) -> Target {
    let on = workspace.settings.run.on(&workspace.login.environment);
    job_target(workspace).unwrap_or(match (on, arch(workspace)) {
        (On::Cpu, _) | (On::Auto, Arch::Portable) => Target::Emulator,
        (_, arch) => Target::Gpu(arch),
    })
}

/// A check is for the architecture that will run, since each has intrinsics of its own.
fn run_arch(workspace: &Workspace) -> Arch {
    match run_target(workspace) {
        Target::Gpu(arch) => arch,
        _ => Arch::Sm(workspace.settings.emulator.arch.sm()),
    }
}

fn job_target(workspace: &Workspace) -> Option<Target> {
    Some(Place::Job(workspace.job_request(JobMode::Interactive)?).target())
}
