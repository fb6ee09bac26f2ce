//! Going through a demo. A step opens its source, makes its edits, points at its lines, runs
//! whatever its view needs, and then sets the view. It does all that wherever it was reached from.

use std::ffi::OsString;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use super::Event;
use super::sources::{self, Lines, Sources};
use crate::app::picture::{PictureFocus, Request};
use crate::app::screen::pane_of;
use crate::app::traced::{Status, Traced};
use crate::app::{Buffer, BufferId, Context, Location, Origin, Pane, Signal, Workspace};
use crate::demo::{Demo, Run, Step, View};
use crate::text::{Position, Revision};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Awaited {
    Nothing,
    /// This many files that earlier steps edit.
    Others(usize),
    Source,
    /// The other features have to hear of the step's text and cursor first.
    Placing(Code),
    Trace(Code),
    Run,
}

/// Which text of the program is on screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Code {
    /// For a comparison with it.
    BeforeEdit,
    Own,
}

/// What a step ran.
#[derive(PartialEq)]
struct Program {
    source: PathBuf,
    arguments: Vec<OsString>,
    revisions: Vec<(BufferId, Revision)>,
}

impl Program {
    fn of(step: &Step, workspace: &Workspace) -> Self {
        let all = workspace.buffers.iter();
        let edited = all.filter(|it| it.document.revision() != Revision::default());
        let mut revisions = Vec::from_iter(edited.map(|it| (it.id, it.document.revision())));
        revisions.sort_unstable();
        Self {
            source: step.source.clone(),
            arguments: workspace.arguments.clone(),
            revisions,
        }
    }
}

pub(super) struct Progress {
    pub demo: Demo,
    pub at: usize,
    pub sources: Sources,
    awaited: Awaited,
    /// It follows the step before it, and leaves that one's panes alone.
    keeps_panes: bool,
    spotlight: Option<Lines>,
    ran: Option<(Run, Program)>,
    traced: Option<Program>,
    /// The trace is of the step's code, and the one before it was of the code before the edit.
    has_before: bool,
    /// The presenter's own, for when the demo ends.
    arguments: Vec<OsString>,
}

impl Progress {
    pub fn new(demo: Demo, workspace: &Workspace) -> Self {
        Self {
            demo,
            at: 0,
            sources: Sources::default(),
            awaited: Awaited::Nothing,
            keeps_panes: false,
            spotlight: None,
            ran: None,
            traced: None,
            has_before: false,
            arguments: workspace.arguments.clone(),
        }
    }

    pub fn end(self, cx: &mut Context) {
        sources::unstage_all(cx);
        if self.current().arguments.is_some() {
            cx.arguments = self.arguments;
        }
    }

    fn current(&self) -> &Step {
        &self.demo.steps[self.at]
    }

    pub fn is_ready(&self) -> bool {
        self.awaited == Awaited::Nothing
    }

    pub fn caption(&self) -> String {
        let (count, caption) = (self.demo.steps.len(), &self.current().caption);
        format!("{}/{count}  {caption}", self.at + 1)
    }

    pub fn lines_in(&self, buffer: &Buffer) -> Option<RangeInclusive<usize>> {
        self.spotlight.as_ref()?.in_buffer(buffer)
    }

    pub fn go_to(&mut self, to: usize, cx: &mut Context) {
        let to = to.min(self.demo.steps.len() - 1);
        let step = &self.demo.steps[to];
        self.keeps_panes = step.keeps_panes && to == self.at + 1 && self.is_ready();
        self.has_before &= self.current().screen.is_versus_before();
        if step.source != self.current().source {
            forget_results(cx);
        }
        (self.at, self.spotlight) = (to, None);
        cx.layout.set_caption(&self.caption());
        if let Some(arguments) = &step.arguments {
            cx.arguments = arguments.iter().map(Into::into).collect();
        }
        let closed = sources::closed(&self.demo, to, cx);
        self.awaited = Awaited::Others(closed.len());
        for path in closed {
            cx.signal(Signal::OpenBehind(path.to_owned()));
        }
        self.open_if_due(cx);
    }

    fn is_at_source(&self, workspace: &Workspace) -> bool {
        let path = workspace.buffers.active().and_then(|it| it.path.as_ref());
        path == Some(&self.current().source)
    }

    fn open_if_due(&mut self, cx: &mut Context) {
        // Opening it again would take the keys and the zoom from a pane.
        if self.awaited == Awaited::Others(0) && self.keeps_panes && self.is_at_source(cx) {
            self.arrive(cx);
        } else if self.awaited == Awaited::Others(0) {
            self.awaited = Awaited::Source;
            cx.signal(Signal::Open(Location {
                path: self.current().source.clone(),
                position: None,
            }));
        }
    }

    pub fn signal(&mut self, signal: &Signal, cx: &mut Context) {
        match (signal, self.awaited) {
            (Signal::OpenedBehind, Awaited::Others(count)) => {
                self.awaited = Awaited::Others(count.saturating_sub(1));
                self.open_if_due(cx);
            }
            (Signal::BroughtUp(_), Awaited::Source) if self.is_at_source(cx) => self.arrive(cx),
            (Signal::Traced(traced), Awaited::Trace(code)) => match traced.status {
                Status::Over(_) => self.trace_ended(code, cx),
                Status::Idle | Status::Failed(_) => self.awaited = Awaited::Nothing,
                Status::Building | Status::Running => {}
            },
            // The presenter has gone on before a step's trace ended.
            (Signal::Traced(Traced { status, .. }), _) => {
                let is_unwanted = !self.current().screen.view.is_some_and(View::needs_trace);
                let is_ours = self.traced.is_some() && cx.layout.area(Pane::Trace).is_none();
                if is_unwanted && is_ours && matches!(status, Status::Over(_)) {
                    cx.signal(Signal::Found(Origin::Trace, Vec::new()));
                }
            }
            (Signal::Built(Origin::Run, build), Awaited::Run)
                if build.as_ref().is_some_and(|it| it.artifact.is_none()) =>
            {
                self.awaited = Awaited::Nothing
            }
            (Signal::Recorded(_) | Signal::Scheduled(_), Awaited::Run) => {
                self.awaited = Awaited::Nothing;
                self.restore_panes(cx);
            }
            _ => {}
        }
    }

    /// How many steps come before the last edit.
    fn before_edit(&self) -> usize {
        let mut steps = self.demo.steps[..=self.at].iter();
        steps.rposition(|it| !it.edits.is_empty()).unwrap_or(0)
    }

    fn arrive(&mut self, cx: &mut Context) {
        let step = self.current();
        let is_traced = self.traced == Some(Program::of(step, cx));
        let is_kept = self.keeps_panes || self.has_before && is_traced && step.edits.is_empty();
        match step.screen.is_versus_before() && !is_kept {
            true => self.place(Code::BeforeEdit, cx),
            false => self.place(Code::Own, cx),
        }
    }

    fn place(&mut self, code: Code, cx: &mut Context) {
        let steps = match code {
            Code::BeforeEdit => self.before_edit(),
            Code::Own => self.at + 1,
        };
        if let Some(buffer) = cx.buffers.active() {
            let source = self.current().source.clone();
            let original = self.demo.originals.entry(source);
            original.or_insert_with(|| buffer.own_text().text.to_string());
        }
        if self.sources.stage(&self.demo, steps, cx) {
            forget_results(cx);
        }
        let buffer = cx.buffers.active();
        self.spotlight = buffer.and_then(|it| Lines::of(&self.demo, self.at, it));
        if !self.keeps_panes {
            self.arrange(cx);
        }
        self.point(cx);
        self.awaited = Awaited::Placing(code);
        cx.send(Event::Placed);
    }

    /// Takes the cursor to the step's lines, or else to the last that were lit in its source.
    fn point(&self, cx: &mut Context) {
        let (steps, source) = (&self.demo.steps, &self.current().source);
        let Some(buffer) = cx
            .buffers
            .active_mut()
            .filter(|it| it.path.as_ref() == Some(source))
        else {
            return;
        };
        if self.keeps_panes && self.spotlight.is_none() {
            return;
        }
        let own = (0..=self.at)
            .rev()
            .filter(|it| steps[*it].source == *source);
        let lines = { own }.find_map(|it| Lines::of(&self.demo, it, buffer)?.in_buffer(buffer));
        let lines = lines.unwrap_or(0..=0);
        let first = buffer.document.line(*lines.start());
        let indent = first.chars().take_while(|c| c.is_whitespace()).count();
        buffer.set_cursor(Position::new(*lines.start(), indent));
        cx.signal(Signal::Reveal(lines));
    }

    pub fn restore_panes(&self, cx: &mut Context) {
        let before = cx.layout.clone();
        self.arrange(cx);
        let lines = cx.buffers.active().and_then(|it| self.lines_in(it));
        if let Some(lines) =
            lines.filter(|_| cx.layout.area(Pane::Editor) != before.area(Pane::Editor))
        {
            cx.signal(Signal::Reveal(lines));
        }
    }

    fn arrange(&self, cx: &mut Context) {
        let screen = &self.current().screen;
        let Some(view) = screen.view else { return };
        let is_zoomed = screen.zoom == Some(true);
        cx.layout.focus(Pane::Editor);
        match pane_of(view) {
            Pane::Editor => cx.layout.hide_companions(),
            // These two are for stepping through, so they take the keys.
            pane if is_zoomed || matches!(view, View::Time | View::Values) => cx.layout.focus(pane),
            pane => cx.layout.show(pane),
        }
        if cx.layout.is_zoomed() != is_zoomed {
            cx.layout.toggle_zoom();
        }
    }

    pub fn placed(&mut self, traced: &Traced, cx: &mut Context) {
        let Awaited::Placing(code) = self.awaited else {
            return;
        };
        self.awaited = Awaited::Nothing;
        if self.keeps_panes {
            return;
        }
        let screen = self.current().screen.clone();
        let program = || Program::of(self.current(), cx);
        let (run, program) = (screen.run_needed().map(|it| (it, program())), program());
        if run != self.ran {
            cx.signal(Signal::StepRun(screen.run_needed()));
            cx.send(Event::Displaced);
            self.awaited = if run.is_some() {
                Awaited::Run
            } else {
                Awaited::Nothing
            };
            self.ran = run;
        }
        if !screen.view.is_some_and(View::needs_trace) {
            if self.traced.is_some() {
                cx.signal(Signal::Found(Origin::Trace, Vec::new()));
            }
            return cx.signal(Signal::ScreenChosen(screen.into()));
        }
        let main = cx.code().next().map(|it| cx.path_of(it));
        let is_current = traced
            .launches
            .first()
            .is_some_and(|it| it.code.main() == main.as_deref() && !it.is_edited(cx));
        let is_same = self.traced.replace(program) == self.traced;
        self.awaited = Awaited::Trace(code);
        match traced.status {
            Status::Over(_) if is_same && is_current => self.trace_ended(code, cx),
            Status::Building | Status::Running if is_same => {}
            _ => {
                // An aim keeps the last program's picture off the screen.
                let aim = PictureFocus {
                    view: Some(Default::default()),
                    ..PictureFocus::default()
                };
                cx.signal(Signal::TraceWanted(Request {
                    aim,
                    ..Request::default()
                }));
                cx.send(Event::Displaced);
            }
        }
    }

    fn trace_ended(&mut self, code: Code, cx: &mut Context) {
        self.has_before |= code == Code::BeforeEdit;
        match code {
            Code::BeforeEdit => self.place(Code::Own, cx),
            Code::Own => {
                self.awaited = Awaited::Nothing;
                cx.signal(Signal::ScreenChosen(self.current().screen.clone().into()));
            }
        }
    }
}

/// What the program before printed and found would pass for the next one's.
pub(super) fn forget_results(cx: &mut Context) {
    cx.signal(Signal::RunOutdated);
    cx.signal(Signal::Found(Origin::Trace, Vec::new()));
}
