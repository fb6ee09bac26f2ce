//! A failed case: moving among its numbers, and the way from there into the debugger.

use super::{Course, Page};
use crate::app::picture::{Move, PictureFocus, Program, Request, Which};
use crate::app::traced::{DebugFocus, DebugTarget};
use crate::app::{Context, Origin, Signal};
use crate::emulator::CheckLevel;
use crate::geometry::{Shape, ThreadId};
use crate::lessons::{Focus, Results};

/// Where the debugger would open.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lead {
    /// At the thread that wrote this element.
    Writer(usize),
    /// No thread wrote this element.
    NoWriter(usize),
    /// The solution's host code filled the array.
    Copy,
    /// At the thread that raced or faulted.
    Finding(ThreadId),
}

impl Course {
    pub fn results(&self) -> Option<&Results> {
        self.verdict()?.results.as_deref()
    }

    /// The selected element, or else the first wrong one.
    pub fn element(&self) -> Option<usize> {
        match self.page {
            Page::Failure(element) => Some(element),
            _ => self.results()?.wrong.first().copied(),
        }
    }

    /// A finding comes before the first wrong element, since it is usually the cause.
    pub fn lead(&self) -> Option<Lead> {
        let focus = &self.verdict()?.picture.as_ref()?.focus;
        let element = self.results().zip(self.element());
        let is_first = element.is_none_or(|(all, it)| all.wrong.first() == Some(&it));
        if let (Focus::Finding(Some(thread)), true) = (focus, is_first) {
            return Some(Lead::Finding(*thread));
        }
        // A missing wait is no thread's doing.
        let (results, element) = element.filter(|_| *focus != Focus::Whole)?;
        let first = results.wrong.first();
        let is_copied = matches!(focus, Focus::Element(..))
            && results.writer.is_none()
            && results.unwritten.first() != first;
        Some(match results.unwritten.binary_search(&element) {
            Ok(_) => Lead::NoWriter(element),
            Err(_) if is_copied => Lead::Copy,
            Err(_) => Lead::Writer(element),
        })
    }

    /// Turns to the numbers, if there are any, or back from them to the task.
    pub(super) fn turn_over(&mut self) {
        self.page = match (self.page, self.element()) {
            (Page::Lesson(_), Some(first)) => Page::Failure(first),
            _ => Page::Lesson(0),
        };
    }

    pub(super) fn select(&mut self, element: usize) {
        if self
            .results()
            .is_some_and(|it| element < it.wanted.values.len())
        {
            self.page = Page::Failure(element);
        }
    }

    pub(super) fn step(&mut self, step: Move) {
        let Some((results, from)) = self.results().zip(self.element()) else {
            return;
        };
        let row = results.wanted.columns.unwrap_or(1) as i64;
        let to = match step {
            Move::Across(by) | Move::LeapAcross(by) => from.checked_add_signed(by as isize),
            Move::Down(by) | Move::LeapDown(by) => from.checked_add_signed((by * row) as isize),
            Move::First => Some(0),
            Move::Last => results.wanted.values.len().checked_sub(1),
        };
        self.select(to.unwrap_or(from));
    }

    pub(super) fn go_to_next_wrong(&mut self) {
        if let Some((results, from)) = self.results().zip(self.element()) {
            let later = results.wrong.partition_point(|it| *it <= from);
            let next = results.wrong.get(later).or(results.wrong.first());
            self.select(next.copied().unwrap_or(from));
        }
    }

    /// Traces the case again, and gives the place to open the debugger at once that has begun.
    pub(super) fn trace_for_debugger(&self, cx: &mut Context) -> Option<DebugFocus> {
        let (verdict, lead) = (self.verdict()?, self.lead()?);
        let (picture, results) = (verdict.picture.clone()?, self.results());
        let name = match &picture.focus {
            Focus::Element(name, _) => name.clone(),
            _ => results.map(|it| it.wanted.name.clone()).unwrap_or_default(),
        };
        let (thread, target, check_level) = match lead {
            Lead::Finding(thread) => {
                // The trace lists its own findings.
                cx.signal(Signal::Found(Origin::Learn, Vec::new()));
                (Some(thread), DebugTarget::Finding, CheckLevel::Full)
            }
            Lead::Writer(element) => {
                let target = DebugTarget::Writer(name, element as u64);
                (None, target, CheckLevel::Basic)
            }
            Lead::Copy => {
                cx.inform(format!(
                    "A copy fills {name}, and no thread does. This is the start of a launch."
                ));
                (None, DebugTarget::Start, CheckLevel::Basic)
            }
            Lead::NoWriter(element) => {
                let shape = verdict.launches.first()?.shape;
                let (thread, which) = nearest_thread(shape, results?.wanted.columns, element);
                cx.inform(format!(
                    "No thread wrote {name}[{element}]. This is {which}."
                ));
                (Some(thread), DebugTarget::Start, CheckLevel::Basic)
            }
        };
        let launch = Some(Which::Number(picture.launch));
        cx.signal(Signal::TraceWanted(Request {
            program: Program::Built(picture.build),
            arguments: Some(picture.arguments),
            check_level,
            aim: PictureFocus {
                launch: launch.clone(),
                ..PictureFocus::default()
            },
            caption: None,
        }));
        Some(DebugFocus {
            launch,
            thread,
            target,
            watches: Vec::new(),
        })
    }
}

/// The thread that stands where an element does, if the grid reaches so far, with words for it.
fn nearest_thread(
    shape: Shape,
    columns: Option<usize>,
    element: usize,
) -> (ThreadId, &'static str) {
    let place = match (columns, shape.rank()) {
        (_, 1) => Some([element, 0, 0]),
        (Some(width @ 1..), 2) => Some([element % width, element / width, 0]),
        _ => None,
    };
    match place.map(|it| shape.thread_at(it.map(|at| at as u64))) {
        Some(Some(thread)) => (thread, "the thread at its place in the grid"),
        Some(None) => (shape.last_thread(), "the grid's last thread"),
        None => (ThreadId::default(), "the grid's first thread"),
    }
}
