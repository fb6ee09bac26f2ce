//! The steps from the Run key to the program's end.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::crowding::Crowding;
use super::{Effect, Event, JobRun, Output, elapsed_text, keyboard};
use crate::app::scrollback::{Scrollback, text_area};
use crate::app::{BufferId, Context, Origin, Pane, Signal, Timer, Workspace};
use crate::compile::Build;
use crate::emulator::{CheckLevel, EMULATION_NOTICE};
use crate::host::scheduler::gpu_advice;
use crate::host::{Exit, On};
use crate::run::execution::{self, Place, RunRequest};
use crate::run::instrument::{Instrument, Observed};
use crate::run::launches::Depth;
use crate::text::Snapshot;
use crate::theme::Role;

const LIMIT: Timer = Timer("run time limit");
const CLOCK: Timer = Timer("output clock");

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RunId(u32);

/// Where the user asked for the program to run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Where {
    /// On a GPU, or on the CPU where none is usable.
    Best,
    Gpu,
    Cpu(CheckLevel),
    /// In a job, or in the allocation that is held.
    Job,
    Batch,
}

impl Where {
    pub(super) fn as_set(workspace: &Workspace) -> Self {
        match workspace.settings.run.on(&workspace.login.environment) {
            On::Auto => Self::Best,
            On::Gpu => Self::Gpu,
            On::Cpu => Self::Cpu(CheckLevel::Basic),
            On::Slurm | On::Sge => Self::Job,
        }
    }
}

#[derive(Debug)]
pub struct Outcome {
    pub exit: Exit,
    pub elapsed: Duration,
    pub observed: Box<Observed>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Phase {
    #[default]
    Idle,
    Placing(Where),
    Building(Place),
    Starting,
    /// Since this time.
    Running(Duration),
    Stopping,
    /// With a few words on how it ended.
    Over(Role, String),
}

#[derive(Default)]
pub struct Run {
    pub id: RunId,
    pub phase: Phase,
    /// Where it runs, in a word or two.
    pub place_name: String,
    /// Until the job has ended.
    pub job: Option<JobRun>,
    pub crowding: Crowding,
    pub(super) check_level: Option<CheckLevel>,
    /// The code that was on screen, or last had been.
    pub(super) program: Option<BufferId>,
    /// What has been typed to it so far.
    pub(super) input: String,
    pub(super) is_reading: bool,
    unsaved: Vec<(PathBuf, Snapshot)>,
    folder: PathBuf,
    /// Whether the other features have heard of a start, and not yet of its end.
    announced: bool,
}

impl Run {
    pub fn is_running(&self) -> bool {
        matches!(self.phase, Phase::Running(_))
    }

    /// Redraws the elapsed time each second, while someone is there to see it.
    pub(super) fn keep_time(&self, cx: &mut Context) {
        if self.is_running() && cx.attached {
            cx.after(CLOCK, Duration::from_secs(1), Event::Tick);
        }
    }

    /// Starts the clock, and the time limit.
    pub(super) fn start_clock(&mut self, cx: &mut Context) {
        if matches!(self.phase, Phase::Starting | Phase::Running(_)) {
            self.phase = Phase::Running(cx.now);
        }
        if let Some(limit) = cx.settings.run.time_limit {
            cx.after(LIMIT, limit.duration(), Event::TimeUp(self.id));
        }
    }

    fn announce_end(&mut self, cx: &mut Context) {
        if std::mem::take(&mut self.announced) {
            cx.signal(Signal::RunEnded);
        }
    }
}

impl Output {
    pub(super) fn begin(&mut self, wanted: Where, cx: &mut Context) {
        self.stop(cx);
        self.end_job(cx);
        let code = cx.code().next();
        let file = code.and_then(|buffer| buffer.path.as_deref());
        let folder = file.and_then(Path::parent).unwrap_or(&cx.folder).to_owned();
        let announced = self.run.announced;
        self.run = Run {
            id: RunId(self.run.id.0 + 1),
            phase: Phase::Placing(wanted),
            program: code.map(|buffer| buffer.id),
            unsaved: cx.unsaved().collect(),
            folder,
            announced,
            ..Run::default()
        };
        self.run.announce_end(cx);
        self.scrollback = Scrollback::default();
        cx.layout.show(Pane::Output);
        cx.signal(Signal::Found(Origin::Run, Vec::new()));
        cx.signal(Signal::SaveAll);
        match wanted {
            // Who is using the GPUs may have changed since the pane last looked.
            Where::Best | Where::Gpu => cx.signal(Signal::GpusWanted),
            Where::Cpu(_) | Where::Job | Where::Batch => self.choose_place(cx),
        }
    }

    pub(super) fn check_on_gpu(&mut self, cx: &mut Context) {
        let in_job = Where::as_set(cx) == Where::Job;
        self.begin(if in_job { Where::Job } else { Where::Gpu }, cx);
        self.run.check_level = Some(CheckLevel::Full);
    }

    pub(super) fn choose_place(&mut self, cx: &mut Context) {
        let Phase::Placing(wanted) = self.run.phase else {
            return;
        };
        let usable = cx.gpus.as_ref().map(|reading| {
            let gpus = reading.as_ref().map_err(Clone::clone)?;
            gpus.in_use()
                .map(|gpu| (gpu.index, Place::gpu_of(Some(gpus)), gpus.holders()))
        });
        let on_cpu = |check_level| {
            (
                "CPU".to_owned(),
                Place::Cpu(cx.settings.emulator.clone(), check_level),
            )
        };
        let (name, place) = match (wanted, usable) {
            (Where::Job | Where::Batch, _) => return self.place_job(wanted, cx),
            (Where::Best | Where::Gpu, None) => return,
            (Where::Gpu, Some(Err(why))) => {
                let check = cx.keymap.hint(super::Command::Check);
                let offer = self
                    .run
                    .check_level
                    .map(|_| format!(" {check} checks on the CPU."));
                let (advice, offer) = (
                    gpu_advice(&why, &cx.login.environment),
                    offer.unwrap_or_default(),
                );
                return self.ended(Err(format!("No GPU is usable: {why}. {advice}{offer}")), cx);
            }
            (Where::Best | Where::Gpu, Some(Ok((_, _, Some(holders)))))
                if self.run.crowding != Crowding::Ignored =>
            {
                return self.meet_crowd(holders, cx);
            }
            (Where::Best | Where::Gpu, Some(Ok((index, place, _)))) => {
                self.scrollback = Scrollback::default();
                (format!("GPU {index}"), place)
            }
            (Where::Best, Some(Err(why))) => {
                self.scrollback
                    .introduce(Role::Muted, format!("No GPU is usable: {why}."));
                on_cpu(CheckLevel::Basic)
            }
            (Where::Cpu(check_level), _) => on_cpu(check_level),
        };
        if let Place::Cpu(_, check_level) = place {
            self.scrollback
                .introduce(Role::Warning, format!("{EMULATION_NOTICE}."));
            self.run.check_level = Some(check_level);
        }
        cx.signal(Signal::BuildWanted(Origin::Run, place.target()));
        (self.run.place_name, self.run.phase) = (name, Phase::Building(place));
    }

    pub(super) fn built(&mut self, build: Option<&Build>, cx: &mut Context) {
        let Phase::Building(place) = self.run.phase.clone() else {
            return;
        };
        let Some(artifact) = build.and_then(|build| build.artifact.clone()) else {
            self.scrollback = Scrollback::default();
            if build.is_some() {
                self.scrollback.remark(
                    Role::Error,
                    "✗ The program did not build. Problems lists why.".to_owned(),
                );
                cx.layout.show(Pane::Problems);
            }
            self.run.phase = Phase::Idle;
            return;
        };
        self.name_program(&artifact, cx);
        self.begin_job(&place, cx);
        // A project's program looks for its data from the project's folder.
        let project = build.and_then(|build| build.project.as_ref());
        let request = RunRequest {
            place,
            artifact,
            arguments: cx.arguments.clone(),
            instrument: match self.run.check_level {
                Some(CheckLevel::Full) => Instrument::Sanitizer(cx.settings.build.clone()),
                _ => Instrument::usual(&cx.settings.launches, &cx.settings.build, Depth::List),
            },
            folder: project.unwrap_or(&self.run.folder).clone(),
            environment: cx.environment().clone(),
            time_limit: cx.settings.run.time_limit,
        };
        self.run.phase = Phase::Starting;
        cx.layout.show(Pane::Output);
        let (size, scrollback) = (terminal_size(cx), cx.settings.output.scrollback);
        cx.effect(Effect::Start {
            id: self.run.id,
            request: request.into(),
            size,
            scrollback,
            unsaved: std::mem::take(&mut self.run.unsaved),
        });
    }

    pub(super) fn started(&mut self, pid: u32, cx: &mut Context) {
        if self.run.phase == Phase::Starting {
            self.run.phase = Phase::Running(cx.now);
        }
        self.run.keep_time(cx);
        // A job's clock starts when it leaves the queue, and its processes are not here.
        if self.run.job.is_none() {
            self.run.start_clock(cx);
            // "Saved" and the like would cover the pane's last line.
            cx.notices.retain(|notice| notice.role != Role::Info);
            keyboard::look_soon(cx);
            self.run.announced = true;
            cx.signal(Signal::RunStarted(pid));
        }
    }

    pub(super) fn time_up(&mut self, cx: &mut Context) {
        if let Some(limit) = cx.settings.run.time_limit.filter(|_| self.run.is_running()) {
            self.scrollback
                .remark(Role::Warning, format!("▲ {}", limit.reached()));
            self.stop(cx);
        }
    }

    pub(super) fn stop(&mut self, cx: &mut Context) {
        match self.run.phase {
            Phase::Placing(_) | Phase::Building(_) => {
                self.run.phase = Phase::Idle;
                self.scrollback = Scrollback::default();
                cx.signal(Signal::BuildUnwanted(Origin::Run));
            }
            Phase::Starting | Phase::Running(_) => {
                self.run.phase = Phase::Stopping;
                cx.effect(Effect::Stop);
            }
            Phase::Idle | Phase::Stopping | Phase::Over(..) => {}
        }
    }

    pub(super) fn ended(&mut self, outcome: Result<Outcome, String>, cx: &mut Context) {
        cx.stop_timer(CLOCK);
        cx.stop_timer(LIMIT);
        let job = self.end_job(cx);
        let in_job = job.is_some();
        self.run.announce_end(cx);
        let Outcome {
            exit,
            elapsed,
            observed,
        } = match outcome {
            Ok(outcome) => outcome,
            Err(why) => {
                self.scrollback.remark(Role::Error, format!("✗ {why}"));
                self.run.phase = Phase::Over(Role::Error, "✗ did not run".to_owned());
                return;
            }
        };
        let Observed {
            report,
            measured,
            no_gpu,
        } = *observed;
        if job.is_some_and(|job| self.conclude_job(job, exit)) {
            return;
        }
        let (role, verdict) = match exit {
            _ if self.run.phase == Phase::Stopping => (Role::Warning, "■ stopped".to_owned()),
            Exit::SUCCESS if report.findings.is_empty() => (Role::Success, format!("✓ {exit}")),
            _ => (Role::Error, format!("✗ {exit}")),
        };
        // For a job it would be mostly the scheduler's time, not the program's.
        let verdict = if in_job {
            verdict
        } else {
            format!("{verdict} after {}", elapsed_text(elapsed))
        };
        self.scrollback.remark(role, verdict.clone());
        self.explain(&report, exit, cx);
        if let Some(why) = no_gpu {
            self.scrollback
                .remark(Role::Warning, format!("▲ No GPU: {why}."));
        }
        self.run.phase = Phase::Over(role, verdict);
        cx.signal(Signal::Found(Origin::Run, execution::rows(&report)));
        cx.signal(Signal::Recorded(
            measured.launches().map(|it| it.map(Into::into)),
        ));
    }
}

pub(super) fn terminal_size(workspace: &Workspace) -> (u16, u16) {
    let area = text_area(workspace.layout.area(Pane::Output).unwrap_or_default());
    (area.width, area.height)
}
