//! The Debug pane: the values of a block's threads at any moment, buffers, and what kernels printed.
//!
//! It works on the last trace, and asks for one where there is none.

mod aiming;
mod breakpoints;
mod buffers;
mod commands;
pub mod contents;
mod marking;
mod motion;
mod printed;
mod prompts;
mod question;
mod reading;
mod selection;
mod step;
mod values;

use std::path::PathBuf;
use std::sync::Arc;

pub use buffers::{Buffers, Form, number_width, numbers_across};
pub use commands::{COMMANDS, Command};
use contents::{Overview, Region, SavedAs, Source, Stage, Window};
pub use printed::{Filter, Printed};
pub use question::{Answer, Question, QuestionId, Row, RowKind};
pub use selection::Selection;
pub use values::{Shown, Values, ValuesForm};

use super::picture::Move;
use super::traced::{DebugFocus, Replayer, Traced};
use super::{BufferId, Context, Feature, Pane, PaneInput, Signal, Workspace};
use crate::geometry::ThreadId;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display, strum::EnumIter)]
pub enum View {
    #[default]
    Values,
    Buffers,
    Printed,
}

/// Something that a click or a prompt selects.
#[derive(Clone, Debug)]
pub enum Target {
    Thread(ThreadId),
    /// A row of the values, by its name, and a thread of the block.
    Value(String, Option<u32>),
    Frame(usize),
    /// Of the buffer on screen.
    Number(u64),
    /// A parameter's name, and an index.
    Element(String, u64),
    Stage(Stage),
    Filter(Filter),
    Print(usize),
}

impl From<Target> for super::Event {
    fn from(target: Target) -> Self {
        Event::Picked(target).into()
    }
}

#[derive(Debug)]
pub enum Event {
    Answered(QuestionId, Result<Answer, String>),
    Surveyed(Arc<Overview>),
    WindowRead(Arc<Window>),
    Unreadable(Source, String),
    Picked(Target),
    WatchGiven(String),
    /// For a line of a buffer. An empty one is none.
    ConditionGiven(BufferId, usize, String),
    /// For the buffer of this name.
    LayoutGiven(String, String),
    SaveChosen(Source, PathBuf, SavedAs),
    Saved(PathBuf, Result<(), String>),
}

#[derive(Debug)]
pub enum Effect {
    /// Each of these three takes the place of the last of its kind.
    Ask(QuestionId, Box<Question>, Arc<Replayer>),
    ReadOverview(Source, Option<Arc<Replayer>>),
    ReadWindow(Source, Region, Option<Arc<Replayer>>),
    Cancel,
    /// Lets go of the last trace's processes.
    Release,
    Save(Source, PathBuf, SavedAs, Option<Arc<Replayer>>),
}

#[derive(Default)]
pub struct Debugger {
    pub view: View,
    pub traced: Traced,
    /// One from the trace before stays until its successor comes.
    pub selection: Option<Selection>,
    pub values: Values,
    pub buffers: Buffers,
    pub printed: Printed,
    /// Where to go once there is a trace.
    aim: Option<DebugFocus>,
}

impl Feature for Debugger {
    type Command = Command;
    type Event = Event;

    fn command(&mut self, command: Command, cx: &mut Context) {
        self.run(command, cx);
        self.fetch(cx);
    }

    fn enabled(&self, command: Command, workspace: &Workspace) -> bool {
        self.can_run(command, workspace)
    }

    fn event(&mut self, event: Event, cx: &mut Context) {
        match event {
            Event::Answered(id, answer) => self.answered(id, answer, cx),
            Event::Surveyed(overview) => self.buffers.set_overview(overview),
            Event::WindowRead(window) => self.buffers.set_window(window),
            Event::Unreadable(source, why) => self.buffers.set_failure(source, why),
            Event::Picked(target) => self.pick(target, cx),
            Event::WatchGiven(text) => self.values.watch(text),
            Event::ConditionGiven(id, line, text) => breakpoints::set(id, line, &text, cx),
            Event::LayoutGiven(name, text) => self.buffers.set_layout(name, text),
            Event::SaveChosen(source, path, format) => {
                let (path, replayer) = (cx.folder.join(path), self.traced.replayer.clone());
                cx.effect(Effect::Save(source, path, format, replayer));
            }
            Event::Saved(path, result) => {
                let name = cx.shorten(&path).display().to_string();
                match result {
                    Ok(()) => cx.inform(format!("Saved {name}.")),
                    Err(why) => cx.error(format!("Cannot save {name}: {why}.")),
                }
            }
        }
        self.fetch(cx);
    }

    fn input(&mut self, _pane: Pane, input: &PaneInput, cx: &mut Context) {
        match input.rows_moved(0) {
            0 => {}
            ..0 => cx.send(Command::Up),
            _ => cx.send(Command::Down),
        }
    }

    fn signal(&mut self, signal: &Signal, cx: &mut Context) {
        match signal {
            Signal::Traced(traced) => self.hear(traced.clone(), cx),
            Signal::DebugWanted(aim) => self.open(aim.clone(), cx),
            Signal::ScreenChosen(screen) => self.show_step(screen, cx),
            Signal::ScreenWanted(Pane::Debug) => self.describe(cx),
            Signal::GutterClicked(line) => breakpoints::toggle(*line, cx),
            Signal::OpenedBehind => self.file_opened(cx),
            Signal::Edited(_) | Signal::LayoutChanged if self.selection.is_some() => self.mark(cx),
            Signal::CursorMoved => {}
            _ => return,
        }
        self.fetch(cx);
    }
}

impl Debugger {
    /// The selection, if it is in the newest trace.
    fn current(&self) -> Option<&Selection> {
        let is_listed = |own: &&Selection| {
            let mut launches = self.traced.launches.iter();
            launches.any(|it| Arc::ptr_eq(it, &own.recorded))
        };
        self.selection.as_ref().filter(is_listed)
    }

    /// Whether the code has changed since what is on screen ran.
    pub fn is_old(&self, workspace: &Workspace) -> bool {
        self.current()
            .is_none_or(|it| it.recorded.is_edited(workspace))
    }

    pub fn source(&self) -> Option<Source> {
        self.buffers.source(&self.selection.as_ref()?.recorded)
    }

    /// Asks for what the view lacks, once someone can see it.
    fn fetch(&mut self, cx: &mut Context) {
        cx.debugged_launch = self.selection.as_ref().map(|it| it.launch().number);
        let is_seen = |_: &&Selection| cx.layout.area(Pane::Debug).is_some() && self.aim.is_none();
        let Some(selection) = self.current().filter(is_seen).cloned() else {
            return;
        };
        match (self.view, self.source()) {
            (View::Values, _) => self.fetch_values(&selection, cx),
            (View::Buffers, Some(source)) => {
                self.buffers
                    .fetch(source, self.traced.replayer.as_ref(), cx)
            }
            (View::Buffers, None) => {}
            (View::Printed, _) => self.printed.list(&self.traced.launches, &selection),
        }
    }
}
