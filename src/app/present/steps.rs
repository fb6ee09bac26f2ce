//! Going through a demo. A step opens its source, points at its lines, and then shows its view.

use std::ops::RangeInclusive;

use super::Event;
use crate::app::picture::{self, PictureFocus, Request};
use crate::app::{Buffer, Context, Location, Origin, Pane, Signal};
use crate::demo::{Demo, Step, View};
use crate::text::{Position, Revision};

pub(super) struct Progress {
    demo: Demo,
    at: usize,
    /// The step's source is still on its way from the disk.
    opening: bool,
}

impl Progress {
    pub(super) fn start(demo: Demo, cx: &mut Context) -> Self {
        let mut progress = Self {
            demo,
            at: 0,
            opening: false,
        };
        forget_results(cx);
        progress.step(0, cx);
        progress
    }

    fn current(&self) -> &Step {
        &self.demo.steps[self.at]
    }

    pub(super) fn caption(&self) -> String {
        format!(
            "{}/{}  {}",
            self.at + 1,
            self.demo.steps.len(),
            self.current().caption
        )
    }

    /// The step's lines, wherever the edits since the file was opened have moved them.
    pub(super) fn lines_in(&self, buffer: &Buffer) -> Option<RangeInclusive<usize>> {
        let step = self.current();
        let lines = step
            .lines
            .as_ref()
            .filter(|_| buffer.path.as_ref() == Some(&step.source))?;
        let now = |line: &usize| {
            buffer
                .document
                .map_position(Position::new(*line, 0), Revision::default())
                .line
        };
        Some(now(lines.start())..=now(lines.end()))
    }

    pub(super) fn step(&mut self, by: isize, cx: &mut Context) {
        let to = self
            .at
            .saturating_add_signed(by)
            .min(self.demo.steps.len() - 1);
        if self.demo.steps[to].source != self.current().source {
            forget_results(cx);
        }
        self.at = to;
        self.opening = true;
        cx.signal(Signal::Open(Location {
            path: self.current().source.clone(),
            position: None,
        }));
        self.arrive(cx);
    }

    pub(super) fn arrive(&mut self, cx: &mut Context) {
        let buffer = cx
            .buffers
            .active()
            .filter(|buffer| buffer.path.as_ref() == Some(&self.current().source));
        let Some(lines) = buffer
            .filter(|_| self.opening)
            .map(|buffer| self.lines_in(buffer))
        else {
            return;
        };
        self.opening = false;
        if let Some(pane) = self.current().view.and_then(pane_of) {
            cx.layout.show(pane);
        }
        if let Some(lines) = lines {
            cx.send(Event::PictureFocus(*lines.start()));
            cx.signal(Signal::Reveal(lines));
        }
        cx.send(Event::Aimed);
    }

    pub(super) fn show_view(&self, cx: &mut Context) {
        cx.layout.focus(Pane::Editor);
        let step = self.current();
        let view = match step.view {
            Some(View::Code) => return cx.layout.hide_companions(),
            Some(View::Threads) => picture::View::Threads,
            Some(View::Data) => picture::View::Data,
            Some(View::Coalescing) => picture::View::Coalescing,
            Some(View::Banks) => picture::View::Shared,
            Some(View::Time) => picture::View::Time,
            _ => return,
        };
        // This view is for stepping through, so it takes the keys.
        if step.view == Some(View::Time) {
            cx.layout.focus(Pane::Trace);
        }
        // The picture finds its line from the cursor. One given here would pull the cursor back if
        // the trace ended after the next step.
        let aim = PictureFocus {
            view: Some(view),
            ..PictureFocus::default()
        };
        cx.signal(Signal::TraceWanted(Request {
            aim,
            ..Request::default()
        }));
    }
}

/// What the program before printed and found would pass for the next one's.
fn forget_results(cx: &mut Context) {
    cx.signal(Signal::RunOutdated);
    cx.signal(Signal::Found(Origin::Trace, Vec::new()));
}

fn pane_of(view: View) -> Option<Pane> {
    match view {
        View::Problems => Some(Pane::Problems),
        View::Output => Some(Pane::Output),
        View::Grid => Some(Pane::Grid),
        View::Gpus => Some(Pane::Gpus),
        View::Threads | View::Data | View::Coalescing | View::Banks | View::Time => {
            Some(Pane::Trace)
        }
        View::Code => None,
    }
}

pub(super) fn aim(line: usize, cx: &mut Context) {
    if let Some(buffer) = cx.buffers.active_mut() {
        let indent = buffer
            .document
            .line(line)
            .chars()
            .take_while(|c| c.is_whitespace())
            .count();
        buffer.set_cursor(Position::new(line, indent));
    }
}
