//! The GPU pane: live figures, their history, and the peak of the last run.

mod history;
mod peak;
mod sharing;

use std::collections::BTreeMap;
use std::time::Duration;

pub use history::{History, Sample};
pub use peak::Peak;

use super::commands::commands;
use super::{Context, Feature, Pane, PaneInput, Signal, StatusItem, Workspace};
use crate::gpu::{Gpu, Reading, Snapshot, Source, Unavailable};
use crate::theme::Role;

const PAGE: isize = 8;

commands! {
    Details => "gpu_details", "Show one GPU in full, or all of them", In(Pane::Gpus), ["enter"], Footer("Details", 65);
    Pin => "gpu_pin", "Pin: always run on this GPU, or on the freest again", In(Pane::Gpus), ["p"], Footer("Pin", 70);
    EndProcess => "gpu_end_process", "End one of your own GPU processes", In(Pane::Gpus), ["k"], Footer("End process", 68);
    Refresh => "gpu_refresh", "Ask the driver again", In(Pane::Gpus), ["r"], Footer("Refresh", 50);
}

#[derive(Debug)]
pub enum Event {
    Read(Box<Reading>),
    Select(usize),
    ProcessPicked(u32, String),
    EndConfirmed(u32),
    Ended(u32, Result<(), String>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Ends the process with this id, if it is the user's own.
    End(u32),
    /// Takes one reading now, and then one at each interval, if there is one.
    Poll(Option<Duration>),
    /// Opens the driver again, and asks even what takes a context to ask.
    Refresh,
}

#[derive(Default)]
pub struct Gpus {
    /// A position in the snapshot's list.
    pub selected: usize,
    /// Whether the selected GPU has the pane to itself.
    pub is_detailed: bool,
    pub last_run: Option<Peak>,
    histories: BTreeMap<u32, History>,
    run: Option<peak::Tracker>,
    interval: Option<Duration>,
    shows_job: bool,
    /// Whether a later login has attached, whose `CUDA_VISIBLE_DEVICES` the driver does not know.
    is_rejoined: bool,
}

impl Gpus {
    pub fn history(&self, gpu: &Gpu) -> Option<&History> {
        self.histories.get(&gpu.index)
    }

    fn record(&mut self, snapshot: &Snapshot, now: Duration) {
        for gpu in &snapshot.gpus {
            let history = self.histories.entry(gpu.index).or_default();
            history.record(gpu, now, idle_interval(snapshot));
        }
    }

    /// The histories are of one machine at a time.
    fn follow_job(&mut self, cx: &mut Context) {
        let in_job = cx.job_gpus.is_some();
        if std::mem::replace(&mut self.shows_job, in_job) != in_job {
            (self.histories, self.selected) = Default::default();
        }
        if let Some(Ok(snapshot)) = cx.job_gpus.as_ref().map(|job| &job.reading) {
            self.record(snapshot, cx.now);
        }
    }

    /// Chooses the GPU to run on. During a run the choice stands, or the run itself would change it.
    fn interpret(&self, snapshot: &mut Snapshot, workspace: &Workspace) {
        if self.is_rejoined {
            let visible = workspace.login.environment.get("CUDA_VISIBLE_DEVICES");
            snapshot.restrict_to(visible.map(|value| value.to_string_lossy().into_owned()));
        }
        match self::snapshot(workspace).filter(|_| self.run.is_some()) {
            Some(before) => snapshot.choice.clone_from(&before.choice),
            None => snapshot.choose(&workspace.settings.gpu),
        }
    }

    /// The GPU that the pin command is about, where there is a choice to make.
    fn pinnable<'a>(&self, workspace: &'a Workspace) -> Option<&'a Gpu> {
        let snapshot = snapshot(workspace)
            .filter(|it| it.gpus.len() > 1 && it.visible_devices.is_none() && !self.shows_job)?;
        snapshot
            .gpus
            .get(self.selected)
            .filter(|gpu| gpu.ordinal.is_some())
    }

    fn read(&mut self, mut reading: Reading, cx: &mut Context) {
        if let Ok(snapshot) = &mut reading {
            self.interpret(snapshot, cx);
            if cx.presenting {
                snapshot.hide_others();
            }
            if cx.job_gpus.is_none() {
                self.record(snapshot, cx.now);
            }
            if let Some(run) = &mut self.run {
                run.observe(snapshot);
            }
            if self::snapshot(cx).is_none() {
                let in_use = snapshot
                    .gpus
                    .iter()
                    .position(|gpu| Ok(gpu) == snapshot.in_use());
                self.selected = in_use.unwrap_or(0);
            }
        }
        cx.gpus = Some(reading);
        cx.signal(Signal::GpusRead);
    }

    /// Polls only while the figures are on screen or a run's peak is wanted.
    fn wanted_interval(&self, workspace: &Workspace) -> Option<Duration> {
        let is_seen = workspace.attached
            && workspace
                .layout
                .area(Pane::Gpus)
                .is_some_and(|it| !it.is_empty());
        let snapshot = snapshot(workspace).filter(|it| it.source == Source::Nvml);
        match (snapshot, &self.run) {
            (Some(snapshot), Some(run)) => {
                Some(run.interval(workspace.now).min(idle_interval(snapshot)))
            }
            (Some(snapshot), None) => is_seen.then(|| idle_interval(snapshot)),
            (None, _) => None,
        }
    }

    fn keep_pace(&mut self, cx: &mut Context) {
        let wanted = self.wanted_interval(cx);
        if std::mem::replace(&mut self.interval, wanted) != wanted {
            cx.effect(Effect::Poll(wanted));
        }
    }

    fn end_run(&mut self, cx: &mut Context) {
        let Some(run) = self.run.take() else { return };
        self.last_run = run.peak();
        if let Some(peak) = &self.last_run {
            cx.signal(Signal::RunRemark(format!("Peak {peak}")));
        }
    }
}

impl Feature for Gpus {
    type Command = Command;
    type Event = Event;

    fn command(&mut self, command: Command, cx: &mut Context) {
        match command {
            Command::Details => self.is_detailed = !self.is_detailed,
            Command::Refresh => cx.effect(Effect::Refresh),
            Command::Pin => {
                if let Some(gpu) = self.pinnable(cx) {
                    sharing::toggle_pin(gpu.uuid.clone(), cx);
                }
            }
            Command::EndProcess => {
                if let Some(picker) = snapshot(cx).map(sharing::process_picker) {
                    cx.ask(picker);
                }
            }
        }
    }

    fn enabled(&self, command: Command, workspace: &Workspace) -> bool {
        match command {
            Command::Refresh => true,
            Command::Details => snapshot(workspace).is_some_and(|it| it.gpus.len() > 1),
            Command::Pin => self.pinnable(workspace).is_some(),
            Command::EndProcess => {
                snapshot(workspace).is_some_and(|it| sharing::own_processes(it).next().is_some())
            }
        }
    }

    fn event(&mut self, event: Event, cx: &mut Context) {
        match event {
            Event::Read(reading) => self.read(*reading, cx),
            Event::Select(position) => self.selected = position,
            Event::ProcessPicked(pid, name) => cx.ask(sharing::confirmation(pid, &name)),
            Event::EndConfirmed(pid) => cx.effect(Effect::End(pid)),
            Event::Ended(pid, Ok(())) => cx.inform(format!("Ended process {pid}.")),
            Event::Ended(pid, Err(why)) => cx.error(format!("Cannot end process {pid}: {why}.")),
        }
        self.keep_pace(cx);
    }

    fn input(&mut self, _pane: Pane, input: &PaneInput, cx: &mut Context) {
        let last = snapshot(cx).map_or(0, |it| it.gpus.len().saturating_sub(1));
        self.selected = self
            .selected
            .saturating_add_signed(input.rows_moved(PAGE))
            .min(last);
    }

    fn signal(&mut self, signal: &Signal, cx: &mut Context) {
        match signal {
            Signal::Attached(_) if cx.gpus.is_none() => cx.effect(Effect::Poll(None)),
            Signal::GpusWanted => cx.effect(Effect::Poll(self.interval)),
            Signal::RunStarted(group) => self.run = Some(peak::Tracker::new(*group, cx.now)),
            Signal::JobGpusRead | Signal::JobEnded => self.follow_job(cx),
            Signal::RunEnded => self.end_run(cx),
            Signal::SettingsChanged if snapshot(cx).is_some() => {
                // The room must not see other users for even one frame.
                if let (true, Some(Ok(snapshot))) = (cx.presenting, &mut cx.gpus) {
                    snapshot.hide_others();
                }
                cx.effect(Effect::Poll(self.interval));
            }
            Signal::Attached(_) => self.is_rejoined = true,
            Signal::Detached | Signal::LayoutChanged => {}
            _ => return,
        }
        self.keep_pace(cx);
    }

    fn status(&self, workspace: &Workspace) -> Vec<StatusItem> {
        let item = |reading| match gpu_in_use(reading) {
            Ok(index) => StatusItem::new(format!("GPU {index}"), Role::Muted, 28),
            Err(Unavailable::Hung) => StatusItem::new("GPU not answering", Role::Warning, 70),
            Err(_) => StatusItem::new("no GPU", Role::Muted, 28),
        };
        let reading = workspace
            .gpus
            .iter()
            .filter(|_| workspace.scheduler().is_none());
        reading.map(item).collect()
    }
}

fn snapshot(workspace: &Workspace) -> Option<&Snapshot> {
    workspace.gpus.as_ref()?.as_ref().ok()
}

fn gpu_in_use(reading: &Reading) -> Result<u32, Unavailable> {
    Ok(reading.as_ref().map_err(Clone::clone)?.in_use()?.index)
}

/// Each GPU costs a millisecond or two to read, so more of them are read less often.
fn idle_interval(snapshot: &Snapshot) -> Duration {
    Duration::from_millis(400 * snapshot.gpus.len() as u64)
        .clamp(Duration::from_secs(1), Duration::from_secs(3))
}
