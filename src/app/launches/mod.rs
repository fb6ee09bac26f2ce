//! The Launches pane: what the last run did on the GPU, or in the emulator's streams.

use std::convert::Infallible;
use std::num::NonZeroU32;
use std::sync::Arc;

use crossterm::event::KeyCode;

use super::commands::commands;
use super::{Context, Feature, Location, Pane, PaneInput, Scroll, Signal, Workspace};
use crate::compile::Component;
use crate::emulator::findings::{SourceLine, bare_name};
use crate::emulator::streams::{Entry, Operation, Schedule};
use crate::geometry::Shape;
use crate::host::On;
use crate::run::launches::{Recording, Refused, Unrecorded, Work, units};
use crate::run::ncu::Choice;
use crate::settings::{Change, Layer};
use crate::text::Position;

commands! {
    Show => "show_launches", "Show Launches: the last run's kernels and copies", Global, ["alt+7"], Palette;
    Visit => "launches_visit", "Go to this launch's line, and show its shape", In(Pane::Launches), ["enter"], Footer("Go to", 82);
    Switch => "launches_view", "Show the timeline and totals, or the list", In(Pane::Launches), ["t"], Footer("Timeline", 81);
    Profile => "launches_profile", "Profile this launch", In(Pane::Launches), ["p"], Footer("Profile", 66);
    Capture => "launches_capture", "Save this launch as a launch file, and debug it", In(Pane::Launches), ["c"], Footer("Capture", 80);
    Record => "launches_record", "Turn the recording of launches on or off", In(Pane::Launches), ["r"], Palette;
    Install => "launches_install", "Install CUPTI, which records launches", In(Pane::Launches), ["i"], Footer("Install", 82);
}

#[derive(Debug)]
pub enum Event {
    Clicked(usize),
}

#[derive(Debug)]
pub struct Effect(pub Infallible);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum View {
    #[default]
    List,
    Overview,
}

/// Launches that never ran come first.
#[derive(Clone, Copy)]
pub enum Row<'a> {
    Refused(&'a Refused),
    Work(usize, &'a Work),
    Emulated(usize, &'a Entry),
}

pub fn rows(recording: &Recording) -> usize {
    recording.refused.len() + recording.work.len()
}

impl<'a> Row<'a> {
    pub fn at(recording: &'a Recording, index: usize) -> Option<Self> {
        match index.checked_sub(recording.refused.len()) {
            Some(index) => Some(Self::Work(index, recording.work.get(index)?)),
            None => Some(Self::Refused(&recording.refused[index])),
        }
    }

    pub fn at_line(self) -> Option<&'a SourceLine> {
        match self {
            Self::Refused(launch) => launch.at.as_ref(),
            Self::Work(_, work) => work.at.as_deref(),
            Self::Emulated(_, entry) => entry.at.as_ref(),
        }
    }

    /// That of a launch that ran.
    fn symbol(self) -> Option<&'a str> {
        match self {
            Self::Refused(_) => None,
            Self::Work(_, work) => {
                let kernel = &work.launch.as_ref()?.0;
                Some(kernel.symbol.as_ref().unwrap_or(&kernel.label))
            }
            Self::Emulated(_, entry) => match &entry.operation {
                Operation::Launch(symbol, _) => Some(symbol),
                _ => None,
            },
        }
    }

    /// With its kernel's bare name.
    fn launch(self) -> Option<(String, Shape)> {
        match self {
            Self::Refused(launch) => Some((launch.kernel.name.clone(), launch.shape)),
            Self::Work(_, work) => {
                (work.launch.as_ref()).map(|(kernel, shape)| (kernel.name.clone(), *shape))
            }
            Self::Emulated(_, entry) => match &entry.operation {
                Operation::Launch(symbol, shape) => Some((bare_name(symbol), *shape)),
                _ => None,
            },
        }
    }
}

#[derive(Default)]
pub struct Launches {
    pub last: Option<Result<Arc<Recording>, Unrecorded>>,
    /// In place of `last`, after a run on the CPU.
    pub schedule: Option<Arc<Schedule>>,
    pub view: View,
    pub selected: usize,
    /// The overview's first line in view.
    pub top: Scroll,
}

impl Feature for Launches {
    type Command = Command;
    type Event = Event;

    fn command(&mut self, command: Command, cx: &mut Context) {
        match command {
            Command::Show => cx.layout.focus(Pane::Launches),
            Command::Visit => self.visit(cx),
            Command::Switch if self.view == View::List => {
                (self.view, self.top) = (View::Overview, Scroll::default())
            }
            Command::Switch => self.view = View::List,
            Command::Profile => self
                .choice()
                .into_iter()
                .for_each(|it| cx.signal(Signal::ProfileWanted(it))),
            Command::Capture => self.capture().into_iter().for_each(|it| cx.signal(it)),
            Command::Record => toggle_recording(cx),
            Command::Install => cx.signal(Signal::InstallWanted(Component::Cupti)),
        }
    }

    fn enabled(&self, command: Command, _workspace: &Workspace) -> bool {
        let in_list = self.view == View::List;
        match command {
            Command::Show | Command::Record => true,
            Command::Visit => in_list && self.row().is_some(),
            Command::Switch => self.row().is_some(),
            Command::Profile => {
                in_list && self.selected_work().is_some_and(|it| it.launch.is_some())
            }
            Command::Capture => in_list && self.row().and_then(Row::symbol).is_some(),
            Command::Install => matches!(self.last, Some(Err(Unrecorded::NoCupti))),
        }
    }

    fn event(&mut self, Event::Clicked(index): Event, cx: &mut Context) {
        match index == self.selected {
            true => self.visit(cx),
            false => self.select(index, cx),
        }
    }

    fn input(&mut self, pane: Pane, input: &PaneInput, cx: &mut Context) {
        let all = self.row_count() as isize;
        let moved = match input {
            PaneInput::Key(key) if key.code == KeyCode::Home => -all,
            PaneInput::Key(key) if key.code == KeyCode::End => all,
            _ => cx.rows_moved(pane, input),
        };
        match self.view {
            View::List if moved != 0 => {
                // A move stops at the last of the user's own, with thousands of others after it.
                let ends = [self.own_rows(), self.row_count()].map(|it| it.saturating_sub(1));
                let last = ends.into_iter().find(|it| *it > self.selected);
                let last = last.unwrap_or(self.selected);
                self.select(self.selected.saturating_add_signed(moved).min(last), cx);
            }
            View::List => {}
            View::Overview => self.top.scroll(moved),
        }
    }

    fn signal(&mut self, signal: &Signal, cx: &mut Context) {
        let launches = match signal {
            Signal::Recorded(launches) => launches,
            Signal::StepRun(_) => return *self = Self::default(),
            Signal::Scheduled(schedule) => return self.scheduled(schedule, cx),
            _ => return,
        };
        self.schedule = None;
        let was_unrecorded = matches!(self.last, Some(Err(_)));
        (self.last, self.selected, self.top) = (launches.clone(), 0, Scroll::default());
        let key = cx.keymap.hint(Command::Show);
        let remark = match launches {
            Some(Ok(recording)) if rows(recording) > 0 => {
                let time = units::time(recording.duration_ns());
                format!("{time} on the GPU. {key} lists the launches and copies.")
            }
            Some(Err(Unrecorded::NoGpu)) => return,
            Some(Err(why)) if !was_unrecorded => {
                format!("A failed launch would go unnoticed: {why}.")
            }
            _ => return,
        };
        cx.signal(Signal::RunRemark(remark));
    }
}

impl Launches {
    pub fn recording(&self) -> Option<&Recording> {
        self.last.as_ref()?.as_deref().ok()
    }

    pub fn row_count(&self) -> usize {
        let emulated = self.schedule.as_ref().map(|it| it.entries.len());
        emulated.or(self.recording().map(rows)).unwrap_or(0)
    }

    fn own_rows(&self) -> usize {
        let own = |it: &Recording| (it.refused.len(), it.work.partition_point(Work::is_own));
        match self.recording().map(own) {
            Some((refused, own @ 1..)) => refused + own,
            _ => 0,
        }
    }

    pub fn row_at(&self, index: usize) -> Option<Row<'_>> {
        match &self.schedule {
            Some(schedule) => Some(Row::Emulated(index, schedule.entries.get(index)?)),
            None => Row::at(self.recording()?, index),
        }
    }

    fn row(&self) -> Option<Row<'_>> {
        self.row_at(self.selected)
    }

    fn scheduled(&mut self, schedule: &Arc<Schedule>, cx: &mut Context) {
        (self.last, self.schedule) = (None, Some(Arc::clone(schedule)));
        (self.selected, self.top) = Default::default();
        let (entries, key) = (&schedule.entries, cx.keymap.hint(Command::Show));
        let shown = if entries.iter().any(|it| it.lane != entries[0].lane) {
            "its streams, and the waits between them"
        } else if entries.iter().any(|it| it.descent.is_some()) {
            "what its kernels launched"
        } else {
            return;
        };
        cx.signal(Signal::RunRemark(format!("{key} shows {shown}.")));
    }

    pub fn selected_work(&self) -> Option<&Work> {
        match self.row()? {
            Row::Work(_, work) => Some(work),
            Row::Refused(_) | Row::Emulated(..) => None,
        }
    }

    /// The Grid pane follows the selection while both are in sight.
    fn select(&mut self, index: usize, cx: &mut Context) {
        self.selected = index;
        if cx.layout.area(Pane::Grid).is_some() {
            self.show_shape(cx);
        }
    }

    fn show_shape(&self, cx: &mut Context) {
        if let Some((kernel, shape)) = self.row().and_then(Row::launch) {
            cx.signal(Signal::ShowLaunch(kernel, shape));
        }
    }

    fn visit(&self, cx: &mut Context) {
        if let Some(at) = self.row().and_then(Row::at_line) {
            let position = Some(Position::new(at.line.saturating_sub(1) as usize, 0));
            cx.signal(Signal::Open(Location {
                path: at.file.clone(),
                position,
            }));
        }
        self.show_shape(cx);
    }

    fn capture(&self) -> Option<Signal> {
        let (row, symbol) = (self.row()?, self.row()?.symbol()?);
        let is_same = |row: &Row| row.symbol() == Some(symbol);
        let (nth, place) = match row {
            Row::Work(index, _) => {
                let all = self.recording()?.work[..=index].iter();
                (
                    all.map(|it| Row::Work(0, it)).filter(is_same).count(),
                    On::Gpu,
                )
            }
            Row::Emulated(_, entry) => (entry.nth as usize, On::Cpu),
            Row::Refused(_) => return None,
        };
        Some(Signal::CaptureWanted(symbol.into(), nth as u64, place))
    }

    /// The selected launch, counted among those of its kernel.
    fn choice(&self) -> Option<Choice> {
        let Row::Work(index, work) = self.row()? else {
            return None;
        };
        let kernel = &work.launch.as_ref()?.0;
        let is_same = |work: &&Work| work.launch.as_ref().is_some_and(|(it, _)| it == kernel);
        let launch = self.recording()?.work[..=index]
            .iter()
            .filter(is_same)
            .count();
        Some(Choice {
            kernel: Some(kernel.name.clone()),
            launch: NonZeroU32::new(launch.try_into().ok()?)?,
        })
    }
}

fn toggle_recording(cx: &mut Context) {
    let on = !cx.settings.launches.record;
    cx.settings.launches.record = on;
    cx.signal(Signal::ChangeSettings(
        Change::new(Layer::User, "launches").set("record", on),
    ));
    cx.inform(format!(
        "The recording of launches is {}.",
        if on { "on" } else { "off" }
    ));
}
