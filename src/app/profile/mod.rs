//! The Profile pane: Nsight Compute's figures, or what stands in for them.

use std::num::NonZeroU32;
use std::path::PathBuf;

use super::commands::commands;
use super::dialog::{Field, Prompt};
use super::preparation::{Goal, IfFull, Preparation, Step, Where};
use super::{Context, Feature, Origin, Pane, PaneInput, Scroll, Signal, Workspace};
use crate::emulator::Report;
use crate::host::Exit;
use crate::run::ncu::{Choice, NoCounters};
use crate::run::profile::{Compared, Counts, Extent, Profiled, Timings};
use crate::run::{self, Executable, NEEDS_GPU, RunRequest};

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
    IfFull(IfFull),
    Measured(RunId, Result<(Box<Profiled>, Vec<Compared>), String>),
    Counted(RunId, Result<Box<Counts>, String>),
}

#[derive(Debug)]
pub enum Effect {
    Measure {
        id: RunId,
        request: Box<RunRequest>,
        choice: Choice,
        /// The file whose last profile this one is compared with.
        source: PathBuf,
    },
    Count(RunId, Box<RunRequest>, Extent),
    Stop,
}

#[derive(Default, PartialEq)]
enum Phase {
    #[default]
    Idle,
    Preparing,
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
    preparation: Preparation,
    id: RunId,
    source: PathBuf,
    /// The emulator cannot stand in for the profiler then.
    is_command: bool,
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
            Event::IfFull(answer) => {
                let step = self.preparation.answer(answer, cx);
                self.advance(step, cx);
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
        let step = self.preparation.signal(signal, cx);
        self.advance(step, cx);
        if let Signal::ProfileWanted(choice) = signal {
            self.event(Event::Chose(choice.clone()), cx);
        }
    }

    fn is_busy(&self) -> bool {
        self.phase != Phase::Idle
    }
}

impl Profiler {
    pub fn activity(&self, workspace: &Workspace) -> Option<&'static str> {
        match self.phase {
            Phase::Idle => None,
            Phase::Preparing if workspace.waits_for_gpu(&self.preparation) => {
                Some("Waiting for a GPU…")
            }
            Phase::Preparing => Some("Building…"),
            Phase::Measuring => Some("Measuring…"),
            Phase::Counting => Some("Counting on the CPU…"),
        }
    }

    fn begin(&mut self, cx: &mut Context) {
        self.stop(cx);
        let command = cx.command_to_run().map(Executable::Command);
        self.is_command = command.is_some();
        let source = command.as_ref().map(Executable::path).or(cx.source());
        let source = source.unwrap_or(&cx.folder).to_owned();
        // Another file has other kernels.
        if std::mem::replace(&mut self.source, source) != self.source {
            self.choice = Choice::default();
        }
        (self.shown, self.top) = Default::default();
        cx.layout.show(Pane::Profile);
        cx.signal(Signal::Found(Origin::Profile, Vec::new()));
        cx.signal(Signal::SaveAll);
        self.prepare(Where::AsSet, cx);
    }

    fn stop(&mut self, cx: &mut Context) {
        self.id.0 += 1;
        match std::mem::take(&mut self.phase) {
            Phase::Preparing => self.preparation.abandon(cx),
            Phase::Measuring | Phase::Counting => cx.effect(Effect::Stop),
            Phase::Idle => {}
        }
    }

    fn prepare(&mut self, wanted: Where, cx: &mut Context) {
        self.phase = Phase::Preparing;
        let goal = Goal {
            wanted,
            build_for: Some(Origin::Profile),
            if_full: |answer| Event::IfFull(answer).into(),
        };
        let step = self.preparation.begin(goal, cx);
        self.advance(step, cx);
    }

    fn advance(&mut self, step: Option<Step>, cx: &mut Context) {
        match step {
            None | Some(Step::WaitingForRoom(_) | Step::Placed(_, None)) => {}
            Some(Step::Placed(_, Some(why))) => {
                self.shown.troubles.push(format!("No GPU is usable: {why}"))
            }
            Some(Step::NoGpu(why)) => self.give_up(format!("No GPU is usable: {why}")),
            Some(Step::HasErrors | Step::Abandoned) => {
                self.give_up("The program was not built".to_owned())
            }
            Some(Step::Built(request)) if request.place.is_cpu() && self.is_command => {
                self.give_up(format!("Not profiled: {NEEDS_GPU}"))
            }
            Some(Step::Built(request)) if request.place.is_cpu() => {
                let extent = match self.shown.no_counters {
                    Some(_) => Extent::CountedLaunches,
                    None => Extent::Whole,
                };
                cx.effect(Effect::Count(self.id, request, extent));
                self.phase = Phase::Counting;
            }
            Some(Step::Built(request)) => {
                cx.effect(Effect::Measure {
                    id: self.id,
                    request,
                    choice: self.choice.clone(),
                    source: self.source.clone(),
                });
                self.phase = Phase::Measuring;
            }
        }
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
        if !profiled.printed.is_empty() {
            cx.signal(Signal::Found(Origin::Profile, profiled.printed));
        }
        self.found(&profiled.report, cx);
        (self.shown.profiles, self.shown.timings) = (compared, profiled.timings);
        self.shown.no_counters = profiled.counters.err();
        if self
            .shown
            .no_counters
            .as_ref()
            .is_some_and(NoCounters::has_stand_ins)
            && !self.is_command
        {
            self.prepare(Where::Cpu, cx);
        }
    }

    fn found(&mut self, report: &Report, cx: &mut Context) {
        if let Some(first) = report.findings.first() {
            let words = first.message.trim_end_matches('.').to_owned();
            if !self.shown.troubles.contains(&words) {
                self.shown.troubles.push(words);
            }
            cx.signal(Signal::Found(Origin::Profile, run::rows(report)));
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
