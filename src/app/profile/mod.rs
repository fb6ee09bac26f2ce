//! The Profile pane: Nsight Compute's figures, or what stands in for them.

use std::num::NonZeroU32;
use std::path::PathBuf;

use super::commands::commands;
use super::dialog::{Field, Prompt};
use super::{Context, Feature, Origin, Pane, PaneInput, Scroll, Signal, Workspace};
use crate::compile::{Build, BuildSettings};
use crate::emulator::{EmulatorSettings, Report};
use crate::host::Exit;
use crate::run::execution::{self, Place, RunRequest};
use crate::run::profile::{Choice, Compared, Counts, NoCounters, Profiled, Timings};

commands! {
    Profile => "profile", "Profile: what limits each kernel", Global, ["f11", "alt+i"], Footer("Profile", 15);
    Show => "show_profile", "Show Profile", Global, ["alt+8"], Palette;
    Stop => "stop_profile", "Stop profiling", Global, ["shift+f11", "alt+shift+i"], Footer("Stop", 88);
    Again => "profile_again", "Profile again", In(Pane::Profile), ["enter"], Footer("Again", 82);
    Choose => "profile_choose", "Choose the kernel and the launch to profile", In(Pane::Profile), ["k"], Footer("Kernel", 81);
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RunId(u32);

#[derive(Debug)]
pub enum Event {
    Chose(Choice),
    Measured(RunId, Result<(Box<Profiled>, Vec<Compared>), String>),
    Counted(RunId, Result<Box<Counts>, String>),
}

#[derive(Debug)]
pub enum Effect {
    Measure {
        id: RunId,
        request: Box<RunRequest>,
        settings: BuildSettings,
        choice: Choice,
        /// The file whose last profile this one is compared with.
        source: PathBuf,
    },
    Count(RunId, Box<RunRequest>, EmulatorSettings),
    Stop,
}

#[derive(Default, PartialEq)]
enum Phase {
    #[default]
    Idle,
    Placing,
    Building(Place),
    Measuring,
    Counting,
}

#[derive(Default)]
pub struct Shown {
    pub troubles: Vec<String>,
    pub profiles: Vec<Compared>,
    pub no_counters: Option<NoCounters>,
    pub timings: Option<Timings>,
    pub counts: Option<Counts>,
}

#[derive(Default)]
pub struct Profiler {
    pub shown: Shown,
    pub choice: Choice,
    pub top: Scroll,
    phase: Phase,
    id: RunId,
    source: PathBuf,
}

impl Feature for Profiler {
    type Command = Command;
    type Event = Event;

    fn command(&mut self, command: Command, cx: &mut Context) {
        match command {
            Command::Profile | Command::Again => self.begin(cx),
            Command::Show => cx.layout.focus(Pane::Profile),
            Command::Stop => self.stop(cx),
            Command::Choose => cx.ask(prompt(&self.choice)),
        }
    }

    fn enabled(&self, command: Command, workspace: &Workspace) -> bool {
        match command {
            Command::Show => true,
            Command::Stop => self.is_busy(),
            Command::Profile | Command::Again | Command::Choose => {
                workspace.buffers.active().is_some()
            }
        }
    }

    fn event(&mut self, event: Event, cx: &mut Context) {
        match event {
            Event::Chose(choice) => {
                self.begin(cx);
                self.choice = choice;
            }
            Event::Measured(id, _) | Event::Counted(id, _) if id != self.id => {}
            Event::Measured(_, Ok((profiled, compared))) => self.measured(*profiled, compared, cx),
            Event::Counted(_, Ok(counts)) => {
                self.found(&counts.report, cx);
                (self.shown.counts, self.phase) = (Some(*counts), Phase::Idle);
            }
            Event::Measured(_, Err(why)) | Event::Counted(_, Err(why)) => self.give_up(why),
        }
    }

    fn input(&mut self, pane: Pane, input: &PaneInput, cx: &mut Context) {
        self.top.scroll(cx.rows_moved(pane, input));
    }

    fn signal(&mut self, signal: &Signal, cx: &mut Context) {
        match signal {
            Signal::ProfileWanted(choice) => self.event(Event::Chose(choice.clone()), cx),
            Signal::GpusRead if self.phase == Phase::Placing => self.place(cx),
            Signal::Built(Origin::Profile, build) => self.built(build.as_ref(), cx),
            _ => {}
        }
    }

    fn is_busy(&self) -> bool {
        self.phase != Phase::Idle
    }
}

impl Profiler {
    pub fn activity(&self) -> Option<&'static str> {
        match self.phase {
            Phase::Idle => None,
            Phase::Placing | Phase::Building(_) => Some("Building…"),
            Phase::Measuring => Some("Measuring…"),
            Phase::Counting => Some("Counting on the CPU…"),
        }
    }

    fn begin(&mut self, cx: &mut Context) {
        self.stop(cx);
        let source = cx.source().unwrap_or(&cx.folder).to_owned();
        // Another file has other kernels.
        if std::mem::replace(&mut self.source, source) != self.source {
            self.choice = Choice::default();
        }
        (self.shown, self.top, self.phase) = (Shown::default(), Scroll::default(), Phase::Placing);
        cx.layout.show(Pane::Profile);
        cx.signal(Signal::Found(Origin::Profile, Vec::new()));
        cx.signal(Signal::SaveAll);
        cx.signal(Signal::GpusWanted);
    }

    fn stop(&mut self, cx: &mut Context) {
        self.id.0 += 1;
        match std::mem::take(&mut self.phase) {
            Phase::Building(_) => cx.signal(Signal::BuildUnwanted(Origin::Profile)),
            Phase::Measuring | Phase::Counting => cx.effect(Effect::Stop),
            Phase::Idle | Phase::Placing => {}
        }
    }

    fn place(&mut self, cx: &mut Context) {
        match cx.gpu_place() {
            Some(Ok(place)) => self.build(place, cx),
            Some(Err(why)) => {
                self.shown.troubles.push(format!("No GPU is usable: {why}"));
                self.build(cx.cpu_place(), cx);
            }
            None => {}
        }
    }

    fn build(&mut self, place: Place, cx: &mut Context) {
        cx.signal(Signal::BuildWanted(Origin::Profile, place.target()));
        self.phase = Phase::Building(place);
    }

    fn built(&mut self, build: Option<&Build>, cx: &mut Context) {
        let Phase::Building(place) = &self.phase else {
            return;
        };
        let Some(artifact) = build.and_then(|build| build.artifact.clone()) else {
            return self.give_up("The program was not built".to_owned());
        };
        let mut request = Box::new(cx.run_request(place.clone(), artifact));
        if let Some(project) = build.and_then(|build| build.project.clone()) {
            request.folder = project;
        }
        let id = self.id;
        let (effect, phase) = match place {
            Place::Cpu(settings, _) => (
                Effect::Count(id, request, settings.clone()),
                Phase::Counting,
            ),
            Place::Gpu(_) | Place::Job(_) => {
                let (settings, choice, source) = (
                    cx.settings.build.clone(),
                    self.choice.clone(),
                    self.source.clone(),
                );
                (
                    Effect::Measure {
                        id,
                        request,
                        settings,
                        choice,
                        source,
                    },
                    Phase::Measuring,
                )
            }
        };
        cx.effect(effect);
        self.phase = phase;
    }

    fn measured(&mut self, profiled: Profiled, compared: Vec<Compared>, cx: &mut Context) {
        self.phase = Phase::Idle;
        if profiled.exit != Exit::SUCCESS {
            self.shown
                .troubles
                .push(format!("The program ended with {}", profiled.exit));
        }
        self.shown
            .troubles
            .extend(profiled.no_gpu.map(|it| format!("No GPU: {it}")));
        self.found(&profiled.report, cx);
        (self.shown.profiles, self.shown.timings) = (compared, profiled.timings);
        self.shown.no_counters = profiled.counters.err();
        if self
            .shown
            .no_counters
            .as_ref()
            .is_some_and(NoCounters::has_stand_ins)
        {
            self.build(cx.cpu_place(), cx);
        }
    }

    fn found(&mut self, report: &Report, cx: &mut Context) {
        if let Some(first) = report.findings.first() {
            let words = first.message.trim_end_matches('.').to_owned();
            if !self.shown.troubles.contains(&words) {
                self.shown.troubles.push(words);
            }
            cx.signal(Signal::Found(Origin::Profile, execution::rows(report)));
        }
    }

    fn give_up(&mut self, why: String) {
        self.shown.troubles.push(why);
        self.phase = Phase::Idle;
    }
}

fn prompt(current: &Choice) -> Prompt {
    let accept = |text: &str| {
        let mut choice = Choice::default();
        for word in text.split_whitespace() {
            match word.starts_with(|c: char| c.is_ascii_digit()) {
                true => choice.launch = word.parse().map_err(|_| "Launches are counted from 1.")?,
                false if choice.kernel.is_none() => choice.kernel = Some(word.to_owned()),
                false => return Err("Name one kernel.".to_owned()),
            }
        }
        Ok(Event::Chose(choice))
    };
    let launch = (current.launch > NonZeroU32::MIN).then(|| current.launch.to_string());
    let words: Vec<_> = current.kernel.iter().cloned().chain(launch).collect();
    Prompt::new("The kernel to profile", accept)
        .with_field(Field::new(&words.join(" ")))
        .with_hint("`add 3` is the third launch of add. Nothing is the first of each kernel.")
}
