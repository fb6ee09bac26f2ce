//! The GPU pane: live figures, their history, and the peak of the last run.

mod history;
mod peak;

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
    Refresh => "gpu_refresh", "Ask the driver again", In(Pane::Gpus), ["r"], Footer("Refresh", 50);
}

#[derive(Debug)]
pub enum Event {
    Read(Box<Reading>),
    Select(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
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

    fn read(&mut self, reading: Reading, cx: &mut Context) {
        if let Ok(snapshot) = &reading {
            if cx.job_gpus.is_none() {
                self.record(snapshot, cx.now);
            }
            if let Some(run) = &mut self.run {
                run.observe(snapshot);
            }
            if self::snapshot(cx).is_none() {
                let in_use = snapshot.gpus.iter().position(|gpu| gpu.ordinal == Some(0));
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
        }
    }

    fn enabled(&self, command: Command, workspace: &Workspace) -> bool {
        command == Command::Refresh || snapshot(workspace).is_some_and(|it| it.gpus.len() > 1)
    }

    fn event(&mut self, event: Event, cx: &mut Context) {
        match event {
            Event::Read(reading) => self.read(*reading, cx),
            Event::Select(position) => self.selected = position,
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
            Signal::Attached(_) | Signal::Detached | Signal::LayoutChanged => {}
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
