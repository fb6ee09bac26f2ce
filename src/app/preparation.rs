//! The IDE's way through the pipeline, from a key to a program that is ready to start: it waits for
//! modules, a reading of the GPUs, a held allocation and the build, and asks if every GPU is full.

use std::time::Duration;

use super::dialog::Choice;
use super::{Context, Event, Holding, Origin, Signal, Timer, Tools};
use crate::gpu::Unavailable;
use crate::host::On;
use crate::host::scheduler::JobMode;
use crate::run::{Place, Placement, RunContext, RunRequest, UserCommand};

const NO_ROOM: &str = "No GPU has room for your program";
const LOOK_AGAIN: Timer = Timer("waiting for a GPU");
const SAVES: Timer = Timer("saves before a command");
const SAVE_PATIENCE: Duration = Duration::from_secs(10);
const LOOK_EVERY: Duration = Duration::from_secs(3);

/// Where the user asked for the program to run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Where {
    AsSet,
    /// This machine's or, if the settings name a scheduler, a job's.
    Gpu,
    Cpu,
    Batch,
}

/// What to do when every GPU is full.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IfFull {
    Wait,
    UseCpu,
    TryAnyway,
    GiveUp,
}

#[derive(Clone, Copy)]
pub struct Goal {
    pub wanted: Where,
    /// Whose build it is. With none the feature has its own programs, and [`Step::Placed`] is the end.
    pub build_for: Option<Origin>,
    /// The feature's event that leads to [`Preparation::answer`].
    pub if_full: fn(IfFull) -> Event,
}

pub enum Step {
    /// With a line on who holds each GPU.
    WaitingForRoom(Vec<String>),
    /// With why no GPU is usable, if the CPU stands in for one.
    Placed(Place, Option<Unavailable>),
    Built(Box<RunRequest>),
    NoGpu(Unavailable),
    /// Problems lists them.
    HasErrors,
    /// The user gave up, or the build was refused or replaced. They have been told.
    Abandoned,
}

#[derive(Default)]
pub struct Preparation(Phase, Option<UserCommand>);

#[derive(Default)]
enum Phase {
    #[default]
    Idle,
    Placing(Goal, Crowding),
    Building(Origin, Place, Box<RunContext>),
    /// A command is not built, and reads its files from the disk.
    Saving(Box<RunRequest>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Crowding {
    /// Who is using the GPUs may have changed since the pane last looked.
    Unread,
    Unmet,
    Asking,
    Waiting,
    Ignored,
}

impl Preparation {
    pub fn is_busy(&self) -> bool {
        !matches!(self.0, Phase::Idle)
    }

    pub fn is_placing(&self) -> bool {
        matches!(self.0, Phase::Placing(..))
    }

    pub fn waits_for_room(&self) -> bool {
        matches!(
            self.0,
            Phase::Placing(_, Crowding::Asking | Crowding::Waiting)
        )
    }

    pub fn begin(&mut self, goal: Goal, cx: &mut Context) -> Option<Step> {
        self.abandon(cx);
        self.0 = Phase::Placing(goal, Crowding::Unread);
        // The emulator takes the code on screen, whatever command would call it.
        let is_for_emulator = goal.wanted == Where::Cpu && cx.script_on_screen().is_none();
        self.1 = (cx.command_to_run()).filter(|_| goal.build_for.is_some() && !is_for_emulator);
        self.place(cx)
    }

    /// What is being prepared, or was last, if that is not a program to build.
    pub fn command(&self) -> Option<&UserCommand> {
        self.1.as_ref()
    }

    pub fn abandon(&mut self, cx: &mut Context) {
        match std::mem::take(&mut self.0) {
            Phase::Building(origin, ..) => cx.signal(Signal::BuildUnwanted(origin)),
            Phase::Placing(_, Crowding::Asking) => cx.pending_dialogs.withdraw(NO_ROOM),
            Phase::Placing(..) | Phase::Saving(_) | Phase::Idle => {}
        }
    }

    pub fn signal(&mut self, signal: &Signal, cx: &mut Context) -> Option<Step> {
        match (signal, &mut self.0) {
            (Signal::GpusRead, Phase::Placing(_, crowding @ Crowding::Unread)) => {
                *crowding = Crowding::Unmet;
                self.place(cx)
            }
            (Signal::GpusRead | Signal::HoldChanged | Signal::ToolsReady, _) => self.place(cx),
            (Signal::Built(whose, build), Phase::Building(origin, place, context))
                if whose == origin =>
            {
                let step = match build.as_ref().map(|it| (&it.artifact, &it.folder)) {
                    Some((Some(artifact), folder)) => {
                        // A module may have been loaded meanwhile, to give the build its compiler.
                        let context = RunContext {
                            environment: cx.environment().clone(),
                            ..RunContext::clone(context)
                        };
                        let place = place.clone();
                        Step::Built(
                            context
                                .request(place, artifact.clone(), folder.clone())
                                .into(),
                        )
                    }
                    Some((None, _)) => Step::HasErrors,
                    None => Step::Abandoned,
                };
                self.finish(step)
            }
            (Signal::SaveAll | Signal::Saved(_) | Signal::SavesOverdue, Phase::Saving(request)) => {
                let mut changed = cx.buffers.iter().filter(|it| it.document.is_modified());
                let step = match changed.find(|it| it.path.is_some()).map(|it| it.name()) {
                    None => Step::Built(request.clone()),
                    Some(name) if matches!(signal, Signal::SavesOverdue) => {
                        cx.error(format!("Nothing was run, because {name} is not saved."));
                        Step::Abandoned
                    }
                    Some(_) => return None,
                };
                cx.stop_timer(SAVES);
                self.finish(step)
            }
            _ => None,
        }
    }

    pub fn answer(&mut self, answer: IfFull, cx: &mut Context) -> Option<Step> {
        let Phase::Placing(goal, crowding) = &mut self.0 else {
            return None;
        };
        match answer {
            IfFull::Wait => *crowding = Crowding::Waiting,
            IfFull::TryAnyway => *crowding = Crowding::Ignored,
            IfFull::UseCpu => goal.wanted = Where::Cpu,
            IfFull::GiveUp => return self.finish(Step::Abandoned),
        }
        self.place(cx)
    }

    fn place(&mut self, cx: &mut Context) -> Option<Step> {
        let Phase::Placing(goal, crowding) = &mut self.0 else {
            return None;
        };
        let (on, mode) = match goal.wanted {
            _ if cx.tools == Tools::Loading => return None,
            Where::Cpu => (On::Cpu, JobMode::Interactive),
            Where::Batch => (On::Auto, JobMode::Batch),
            Where::Gpu if cx.scheduler().is_none() => (On::Gpu, JobMode::Interactive),
            // A second job would only queue behind the allocation that is on its way.
            _ if cx.scheduler().is_some() && matches!(cx.holding, Holding::Waiting(_)) => {
                return None;
            }
            Where::AsSet | Where::Gpu => (On::Auto, cx.job_mode()),
        };
        let context = cx.run_context();
        let gpus = cx.gpus.as_ref().filter(|_| *crowding != Crowding::Unread);
        let (place, no_gpu) = match (context.place(on, mode, gpus), *crowding) {
            (Placement::At(place), _) | (Placement::Full(place, _), Crowding::Ignored) => {
                (place, None)
            }
            (Placement::CpuInstead(why), _) => (context.cpu(), Some(why)),
            (Placement::NoGpu(why), _) => return self.finish(Step::NoGpu(why)),
            (Placement::NeedsReading, _) => {
                cx.signal(Signal::GpusWanted);
                return None;
            }
            (Placement::Full(..), Crowding::Asking) => return None,
            (Placement::Full(_, holders), Crowding::Waiting) => {
                cx.after(LOOK_AGAIN, LOOK_EVERY, Signal::GpusWanted);
                return Some(Step::WaitingForRoom(holders));
            }
            (Placement::Full(_, holders), Crowding::Unread | Crowding::Unmet) => {
                *crowding = Crowding::Asking;
                cx.ask(question(holders, goal.if_full));
                return None;
            }
        };
        if *crowding == Crowding::Asking {
            // A GPU has come free by itself.
            cx.pending_dialogs.withdraw(NO_ROOM);
        }
        self.0 = match (goal.build_for, self.1.clone()) {
            (_, Some(command)) => {
                cx.signal(Signal::SaveAll);
                cx.after(SAVES, SAVE_PATIENCE, Signal::SavesOverdue);
                Phase::Saving(context.command(place.clone(), command).into())
            }
            (Some(origin), None) => {
                let target = match origin {
                    Origin::Gdb => place.target().for_cuda_gdb(),
                    _ => place.target(),
                };
                cx.signal(Signal::BuildWanted(origin, target));
                Phase::Building(origin, place.clone(), context.into())
            }
            (None, None) => Phase::Idle,
        };
        Some(Step::Placed(place, no_gpu))
    }

    fn finish(&mut self, step: Step) -> Option<Step> {
        self.0 = Phase::Idle;
        Some(step)
    }
}

fn question(holders: Vec<String>, answer: fn(IfFull) -> Event) -> Choice {
    let title = Choice::new(NO_ROOM);
    (holders.into_iter().fold(title, Choice::text))
        .answer('w', "Wait for one", answer(IfFull::Wait))
        .answer('c', "Run on the CPU", answer(IfFull::UseCpu))
        .answer('t', "Try anyway", answer(IfFull::TryAnyway))
        .on_cancel(answer(IfFull::GiveUp))
}
