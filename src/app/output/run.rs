//! The steps from the Run key to the program's end.

use std::path::PathBuf;
use std::time::Duration;

use super::{Command, Effect, Event, Output, elapsed_text, keyboard};
use crate::app::preparation::{Goal, Preparation, Step, Where};
use crate::app::scrollback::{Scrollback, text_area};
use crate::app::{BufferId, Context, Holding, Origin, Pane, Signal, Timer, Workspace};
use crate::emulator::EMULATION_NOTICE;
use crate::gpu::Unavailable;
use crate::host::Exit;
use crate::host::scheduler::{JobMode, QueueState, gpu_advice};
use crate::run::{
    self, Ended, Ending, Executable, Instrument, Measured, NOT_EMULATED, Place, RunRequest,
};
use crate::theme::Role;

const CLOCK: Timer = Timer("output clock");

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RunId(u32);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Phase {
    #[default]
    Idle,
    Preparing,
    Starting,
    /// Since this time.
    Running(Duration),
    Stopping,
    /// With a few words on how it ended.
    Over(Role, String),
}

pub struct JobRun {
    pub state: QueueState,
    pub(super) mode: JobMode,
}

#[derive(Default)]
pub struct Run {
    pub id: RunId,
    pub phase: Phase,
    /// Where it runs, in a word or two.
    pub place_name: String,
    /// Until the job has ended.
    pub job: Option<JobRun>,
    pub preparation: Preparation,
    pub(super) instrument: Instrument,
    pub(super) place: Option<Place>,
    pub(super) folder: Option<PathBuf>,
    /// The code that was on screen, or last had been.
    pub(super) program: Option<BufferId>,
    /// What has been typed to it so far.
    pub(super) input: String,
    pub(super) is_reading: bool,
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

    fn announce_end(&mut self, cx: &mut Context) {
        if std::mem::take(&mut self.announced) {
            cx.signal(Signal::RunEnded);
        }
    }
}

impl Output {
    /// Ends the last run, and forgets what it printed and found.
    pub(super) fn clear(&mut self, cx: &mut Context) {
        self.stop(cx);
        self.end_job(cx);
        self.run.announce_end(cx);
        self.run = Run {
            id: RunId(self.run.id.0 + 1),
            ..Run::default()
        };
        self.scrollback = Scrollback::default();
        cx.signal(Signal::Found(Origin::Run, Vec::new()));
    }

    pub(super) fn begin(&mut self, wanted: Where, instrument: Instrument, cx: &mut Context) {
        self.clear(cx);
        cx.signal(Signal::SaveAll);
        self.prepare(wanted, instrument, cx);
    }

    pub(super) fn prepare(&mut self, wanted: Where, instrument: Instrument, cx: &mut Context) {
        (self.run.phase, self.run.instrument) = (Phase::Preparing, instrument);
        cx.layout.show(Pane::Output);
        let goal = Goal {
            wanted,
            build_for: Some(Origin::Run),
            if_full: |answer| Event::IfFull(answer).into(),
        };
        let step = self.run.preparation.begin(goal, cx);
        self.advance(step, cx);
    }

    pub(super) fn advance(&mut self, step: Option<Step>, cx: &mut Context) {
        let Some(step) = step else { return };
        if !matches!(step, Step::Built(_)) {
            self.scrollback = Scrollback::default();
        }
        match step {
            Step::WaitingForRoom(holders) => {
                for line in holders {
                    self.scrollback.remark(Role::Muted, line);
                }
                let stop = cx.keymap.hint(Command::Stop);
                let text = format!("Waiting for a GPU with room. {stop} stops waiting.");
                self.scrollback.remark(Role::Warning, text);
            }
            Step::Placed(place, no_gpu) => self.placed(place, no_gpu, cx),
            Step::Built(request) => self.start(*request, cx),
            Step::NoGpu(why) => {
                let advice = gpu_advice(&why, &cx.login.environment);
                let offer = match self.run.instrument {
                    Instrument::Checks => {
                        format!(" {} checks on the CPU.", cx.keymap.hint(Command::Check))
                    }
                    _ => String::new(),
                };
                self.ended(Err(format!("No GPU is usable: {why}. {advice}{offer}")), cx);
            }
            Step::HasErrors => {
                let text = "✗ The program did not build. Problems lists why.";
                self.scrollback.remark(Role::Error, text.to_owned());
                cx.layout.show(Pane::Problems);
                self.run.phase = Phase::Idle;
            }
            Step::Abandoned => self.run.phase = Phase::Idle,
        }
    }

    fn placed(&mut self, place: Place, no_gpu: Option<Unavailable>, workspace: &Workspace) {
        let mut introduce = |role, text| self.scrollback.introduce(role, text);
        if let Some(why) = no_gpu {
            introduce(Role::Muted, format!("No GPU is usable: {why}."));
        }
        match &place {
            Place::Cpu(_) if self.run.preparation.command().is_some() => {
                if !self.run.instrument.needs_kernels() {
                    introduce(Role::Warning, format!("{NOT_EMULATED}."))
                }
            }
            Place::Cpu(_) => introduce(Role::Warning, format!("{EMULATION_NOTICE}.")),
            Place::Job(job)
                if job.mode == JobMode::Batch && workspace.holding != Holding::Nothing =>
            {
                let text = "▲ You hold a GPU, and this job may wait until that is released.";
                introduce(Role::Warning, text.to_owned());
            }
            Place::Gpu(_) | Place::Job(_) => {}
        }
        self.run.program = workspace.code().next().map(|buffer| buffer.id);
        (self.run.place_name, self.run.place) = (place.to_string(), Some(place));
    }

    fn start(&mut self, request: RunRequest, cx: &mut Context) {
        match &request.executable {
            Executable::Built(artifact) => self.name_program(artifact, cx),
            Executable::Command(command) => self.name_command(command, cx),
        }
        self.begin_job(&request.place, cx);
        self.run.phase = Phase::Starting;
        self.run.folder = Some(request.folder.clone());
        cx.layout.show(Pane::Output);
        let (size, scrollback) = (terminal_size(cx), cx.settings.output.scrollback);
        cx.effect(Effect::Start {
            id: self.run.id,
            request: request.watched_by(self.run.instrument.clone()).into(),
            size,
            scrollback,
        });
    }

    pub(super) fn started(&mut self, pid: u32, cx: &mut Context) {
        if self.run.phase == Phase::Starting {
            self.run.phase = Phase::Running(cx.now);
        }
        self.run.keep_time(cx);
        // A job's processes are not here.
        if self.run.job.is_none() {
            // "Saved" and the like would cover the pane's last line.
            cx.notices.retain(|notice| notice.role != Role::Info);
            keyboard::look_soon(cx);
            self.run.announced = true;
            cx.signal(Signal::RunStarted(pid));
        }
    }

    pub(super) fn stop(&mut self, cx: &mut Context) {
        match self.run.phase {
            Phase::Preparing => {
                self.run.phase = Phase::Idle;
                self.scrollback = Scrollback::default();
                self.run.preparation.abandon(cx);
            }
            Phase::Starting | Phase::Running(_) => {
                self.run.phase = Phase::Stopping;
                cx.effect(Effect::Stop);
            }
            Phase::Idle | Phase::Stopping | Phase::Over(..) => {}
        }
    }

    pub(super) fn ended(&mut self, ended: Result<Box<Ended>, String>, cx: &mut Context) {
        cx.stop_timer(CLOCK);
        let job = self.end_job(cx);
        self.run.announce_end(cx);
        let ended = match ended {
            Ok(ended) => *ended,
            Err(why) => {
                let (verdict, text) = match self.run.phase {
                    Phase::Running(_) => ("✗ failed", format!("✗ failed: {why}.")),
                    _ => ("✗ did not run", format!("✗ {why}")),
                };
                self.scrollback.remark(Role::Error, text);
                self.run.phase = Phase::Over(Role::Error, verdict.to_owned());
                return;
            }
        };
        if let Ending::TimeUp(limit) = ended.ending {
            self.scrollback
                .remark(Role::Warning, format!("▲ {}", limit.reached()));
        }
        if job
            .as_ref()
            .is_some_and(|job| self.conclude_job(job, &ended))
        {
            return;
        }
        let report = &ended.observed.report;
        let (role, verdict) = match ended.exit {
            _ if ended.ending != Ending::ByItself => (Role::Warning, "■ stopped".to_owned()),
            exit @ Exit::SUCCESS if report.findings.is_empty() => {
                (Role::Success, format!("✓ {exit}"))
            }
            exit => (Role::Error, format!("✗ {exit}")),
        };
        let verdict = match job {
            // It would be mostly the scheduler's time, not the program's.
            Some(_) => verdict,
            None => format!("{verdict} after {}", elapsed_text(ended.elapsed)),
        };
        self.scrollback.remark(role, verdict.clone());
        self.explain(&ended, cx);
        if let Some(why) = &ended.observed.no_gpu {
            self.scrollback
                .remark(Role::Warning, format!("▲ No GPU: {why}."));
        }
        self.run.phase = Phase::Over(role, verdict);
        let rows = [run::rows(report), ended.observed.printed].concat();
        cx.signal(Signal::Found(Origin::Run, rows));
        match ended.observed.measured {
            Measured::Schedule(schedule) => cx.signal(Signal::Scheduled(schedule.into())),
            other => cx.signal(Signal::Recorded(
                other.launches().map(|it| it.map(Into::into)),
            )),
        }
    }
}

pub(super) fn terminal_size(workspace: &Workspace) -> (u16, u16) {
    let area = text_area(workspace.layout.area(Pane::Output).unwrap_or_default());
    (area.width, area.height)
}
