//! The Learn pane: the course, one exercise's statement and hints, and the checker's verdict.

mod checking;
mod course;
mod failure;

use std::path::PathBuf;
use std::sync::Arc;

pub use checking::{CheckId, Failure, Order};
pub use course::{Course, Page, Passage};
pub use failure::Lead;

use super::commands::commands;
use super::picture::Move;
use super::traced::{DebugFocus, Status};
use super::{
    AfterCheck, Context, Feature, Intent, Origin, Pane, PaneInput, Signal, StatusItem, Workspace,
};
use crate::lessons::{Pack, Progress, Verdict};
use crate::theme::Role;

const LEARN: Pane = Pane::Learn;

commands! {
    Show => "learn", "Learn: a course of CUDA exercises", Global, ["alt+shift+l"], Palette;
    Check => "learn_check", "Learn: check my solution", Global, ["f2", "alt+shift+k"], Footer("Check", 98);
    Stop => "learn_stop", "Learn: stop checking", Global, ["shift+f2", "alt+shift+y"], Footer("Stop", 98);
    Hint => "learn_hint", "Learn: show a hint", Global, ["alt+y"], Footer("Hint", 87);
    Start => "learn_start", "Open this exercise", In(LEARN), ["enter"], Footer("Open", 97);
    Next => "learn_next", "Go on to the next exercise", In(LEARN), ["n"], Footer("Next", 88);
    List => "learn_list", "List the exercises", In(LEARN), ["l", "backspace"], Footer("List", 88);
    Picture => "learn_picture", "Show the picture of the last check", In(LEARN), ["p"], Footer("Picture", 88);
    Debug => "learn_debug", "Debug the thread that made the check fail", In(LEARN), ["d"], Footer("Debug", 99);
    TurnOver => "learn_numbers", "Show the failed case's numbers, or the task", In(LEARN), ["tab"], Palette;
    NextWrong => "learn_next_wrong", "Select the next wrong element", In(LEARN), ["e"], Palette;
    Left => "learn_left", "Select the element before", In(LEARN), ["left"], KeysOnly;
    Right => "learn_right", "Select the next element", In(LEARN), ["right"], KeysOnly;
    First => "learn_first", "Select the first element", In(LEARN), ["home"], KeysOnly;
    Last => "learn_last", "Select the last element", In(LEARN), ["end"], KeysOnly;
}

#[derive(Debug)]
pub enum Event {
    /// With the exercise that was asked for.
    Loaded(Result<Box<Course>, String>, Option<usize>),
    Chosen(usize),
    /// An element of the failed case.
    Selected(usize),
    /// The file to work in is there.
    HandedOut(PathBuf),
    Checked(CheckId, Result<Box<Verdict>, Failure>),
    Failed(String),
}

#[derive(Debug)]
pub enum Effect {
    /// With no pack, the built-in course.
    Load {
        pack: Option<PathBuf>,
        exercise: Option<usize>,
        here: PathBuf,
    },
    HandOut {
        pack: Arc<Pack>,
        exercise: usize,
        folder: PathBuf,
    },
    Record(Arc<Pack>, Progress),
    Check(Box<Order>),
    Stop,
}

#[derive(Default)]
pub struct Learn {
    pub course: Option<Course>,
    pub is_loading: bool,
    check: Option<checking::Check>,
    checks_started: u32,
    /// Where to open the debugger, once the failed case is being traced.
    awaiting_trace: Option<DebugFocus>,
}

impl Feature for Learn {
    type Command = Command;
    type Event = Event;

    fn command(&mut self, command: Command, cx: &mut Context) {
        match (command, &mut self.course) {
            (_, None) => self.load(None, None, cx),
            (Command::Show, _) => cx.layout.focus(LEARN),
            (Command::Check, _) => self.begin_check(AfterCheck::Judge, cx),
            (Command::Stop, _) => self.stop_check(cx),
            (Command::Hint, Some(course)) => course.show_hint(cx),
            (Command::Start, Some(course)) => match course.page {
                Page::List(selected) => course.open(selected, cx),
                Page::Lesson(_) | Page::Failure(_) => course.open(course.current, cx),
            },
            (Command::Next, Some(course)) => course.open(course.current + 1, cx),
            (Command::List, Some(course)) => course.page = Page::List(course.current),
            // The lines of the checked build would not be those on screen.
            (Command::Picture, Some(course)) if course.is_edited(cx) => {
                self.begin_check(AfterCheck::Trace, cx)
            }
            (Command::Debug, Some(course)) if course.is_edited(cx) => {
                self.begin_check(AfterCheck::Debug, cx)
            }
            (Command::Picture, Some(course)) => course.show_picture(cx),
            (Command::Debug, Some(course)) => self.awaiting_trace = course.trace_for_debugger(cx),
            (Command::TurnOver, Some(course)) => course.turn_over(),
            (Command::NextWrong, Some(course)) => course.go_to_next_wrong(),
            (Command::Left, Some(course)) => course.step(Move::Across(-1)),
            (Command::Right, Some(course)) => course.step(Move::Across(1)),
            (Command::First, Some(course)) => course.step(Move::First),
            (Command::Last, Some(course)) => course.step(Move::Last),
        }
    }

    fn enabled(&self, command: Command, workspace: &Workspace) -> bool {
        let Some(course) = &self.course else {
            return command == Command::Show;
        };
        let in_lesson = !matches!(course.page, Page::List(_));
        let at_work = in_lesson && course.on_screen(workspace).is_some();
        match command {
            Command::Show => true,
            Command::Check => course.on_screen(workspace).is_some() && !self.is_busy(),
            Command::Stop => self.is_busy(),
            Command::Hint => at_work && !course.exercise().hints.is_empty(),
            Command::Start => !at_work,
            Command::Next => in_lesson && course.has_next(),
            Command::List => in_lesson,
            Command::Picture => {
                in_lesson && course.verdict().is_some_and(|it| it.picture.is_some())
            }
            Command::Debug => at_work && course.lead().is_some(),
            Command::TurnOver => in_lesson && course.results().is_some(),
            Command::NextWrong
            | Command::Left
            | Command::Right
            | Command::First
            | Command::Last => {
                matches!(course.page, Page::Failure(_))
            }
        }
    }

    fn event(&mut self, event: Event, cx: &mut Context) {
        match event {
            Event::Loaded(course, wanted) => {
                self.is_loading = false;
                match course {
                    Ok(course) => self.course.insert(*course).resume(wanted, cx),
                    Err(why) => cx.error(why),
                }
            }
            Event::Chosen(index) => self.course.iter_mut().for_each(|it| it.open(index, cx)),
            Event::Selected(element) => self.course.iter_mut().for_each(|it| it.select(element)),
            Event::HandedOut(path) => {
                cx.signal(Signal::Open(super::Location {
                    path,
                    position: None,
                }));
                cx.layout.focus(Pane::Editor);
            }
            Event::Checked(id, result) => self.checked(id, result, cx),
            Event::Failed(why) => cx.error(why),
        }
    }

    fn input(&mut self, pane: Pane, input: &PaneInput, cx: &mut Context) {
        let rows = cx.layout.area(pane).map_or(1, |area| area.height);
        self.course
            .iter_mut()
            .for_each(|course| course.scroll(input, rows));
    }

    fn signal(&mut self, signal: &Signal, cx: &mut Context) {
        match signal {
            Signal::Intended(Intent::Learn { pack, exercise }) => {
                self.load(pack.clone().map(Into::into), *exercise, cx);
            }
            Signal::Activated => self.course.iter_mut().for_each(|it| it.follow_editor(cx)),
            Signal::Built(Origin::Learn, build) => self.compiler_answered(build.is_some(), cx),
            Signal::ExerciseRun(after) => self.begin_check(*after, cx),
            Signal::Traced(traced) if traced.status != Status::Building => {
                if let (Some(aim), Status::Running) = (self.awaiting_trace.take(), &traced.status) {
                    cx.signal(Signal::DebugWanted(aim));
                }
            }
            Signal::ToolsReady => self.tools_ready(cx),
            Signal::BuildWanted(Origin::Profile, _) if cx.is_in_exercise() => {
                let key = cx.keymap.hint(Command::Check);
                cx.inform(format!(
                    "An exercise has no main of its own: {key} runs and checks it."
                ));
            }
            _ => {}
        }
    }

    fn status(&self, _workspace: &Workspace) -> Vec<StatusItem> {
        let item = self
            .is_busy()
            .then(|| StatusItem::new("checking…", Role::Accent, 96));
        item.into_iter().collect()
    }

    fn is_busy(&self) -> bool {
        self.check.is_some()
    }

    fn is_settling(&self) -> bool {
        self.is_loading
    }
}

impl Learn {
    fn load(&mut self, pack: Option<PathBuf>, exercise: Option<usize>, cx: &mut Context) {
        self.stop_check(cx);
        (self.course, self.is_loading) = (None, true);
        cx.exercises.clear();
        let here = cx.folder.clone();
        cx.effect(Effect::Load {
            pack,
            exercise,
            here,
        });
        cx.layout.focus(LEARN);
    }
}
