//! Opening the debugger at a place, and keeping the place from one trace to the next.

use std::sync::Arc;

use super::contents::Stage;
use super::values::Motion;
use super::{Debugger, Effect, Selection, Target, View, breakpoints, buffers};
use crate::app::picture::Request;
use crate::app::traced::{self, DebugFocus, DebugTarget, Status, Traced};
use crate::app::{Context, Pane, Signal, Workspace};
use crate::emulator::CheckLevel;
use crate::emulator::debug::{Go, Subject};
use crate::emulator::findings::SourceLine;
use crate::emulator::trace::Launch;
use crate::geometry::ThreadId;

impl Debugger {
    /// Traces the program first, unless that has been done for this code.
    pub(super) fn open(&mut self, aim: DebugFocus, cx: &mut Context) {
        let is_under_way = matches!(self.traced.status, Status::Building | Status::Running);
        let program = cx.code().next().map(|it| cx.path_of(it));
        let is_of_it = |it: &Selection| {
            program
                .as_deref()
                .is_none_or(|path| it.recorded.is_of(path))
        };
        let launch = aim
            .launch
            .as_ref()
            .map(|it| traced::find(&self.traced.launches, it));
        // Only the checks can tell which launch had a finding.
        let is_unchecked = aim.target == DebugTarget::Finding
            && launch
                .flatten()
                .is_none_or(|it| it.launch.findings.is_empty());
        // A launch file on screen may not be the one that was traced, or as it was.
        let is_unseen = aim.launch.is_none() && !breakpoints::is_in_code(cx);
        let is_ready =
            !self.is_old(cx) && self.current().is_some_and(is_of_it) && !is_unchecked && !is_unseen;
        let check_level = match aim.target {
            DebugTarget::Finding => CheckLevel::Full,
            _ => CheckLevel::Basic,
        };
        self.aim = Some(aim);
        cx.layout.focus(Pane::Debug);
        if is_ready {
            self.apply_aim(cx);
        } else if !is_under_way {
            cx.signal(Signal::TraceWanted(Request {
                check_level,
                ..Request::default()
            }));
        }
    }

    /// Traces again, and comes back to the same place.
    pub(super) fn again(&mut self, cx: &mut Context) {
        self.aim = Some(DebugFocus {
            target: DebugTarget::Same,
            ..DebugFocus::default()
        });
        cx.signal(Signal::TraceWanted(Request::default()));
    }

    pub(super) fn hear(&mut self, traced: Traced, cx: &mut Context) {
        let pointer = |it: &Traced| it.replayer.as_ref().map(Arc::as_ptr);
        if pointer(&traced) != pointer(&self.traced) {
            self.values.abandon();
            self.values.history.clear();
            self.values.asked = None;
            self.buffers.forget_requests();
            cx.effect(Effect::Release);
        }
        self.traced = traced;
        // A trace brings up its own pane.
        if self.aim.is_some() && cx.layout.focused() == Pane::Trace {
            cx.layout.focus(Pane::Debug);
        }
        if self.current().is_none() {
            self.carry_selection();
        }
        match self.traced.status {
            Status::Over(_) => self.apply_aim(cx),
            Status::Idle | Status::Failed(_) => self.aim = None,
            Status::Running if self.has_reached_cursor(cx) => self.apply_aim(cx),
            Status::Building | Status::Running => {}
        }
        self.mark(cx);
    }

    /// Whether the launch that the user wants has come, so that the rest of a long program need not.
    fn has_reached_cursor(&self, workspace: &Workspace) -> bool {
        let is_wanted = |it: &DebugFocus| it.target == DebugTarget::Cursor && it.launch.is_none();
        let at = self.line_at_cursor(workspace);
        self.aim.as_ref().is_some_and(is_wanted)
            && at.is_some_and(|at| self.selection_for(&at).is_some())
    }

    /// Selects the same launch of the new trace or, once that is over, the most like it.
    fn carry_selection(&mut self) {
        let (all, old) = (&self.traced.launches, self.selection.as_ref());
        let is_over = matches!(self.traced.status, Status::Over(_));
        let alike = || {
            all.iter()
                .filter(|it| old.is_some_and(|old| old.launch().kernel == it.launch.kernel))
        };
        let same =
            alike().find(|it| old.is_some_and(|old| old.launch().number == it.launch.number));
        let kept = same.or(alike().next().filter(|_| is_over)).zip(old);
        if let Some((recorded, old)) = kept {
            self.selection = Some(Selection::new(recorded, old.id()));
        } else if is_over || old.is_none() {
            self.selection = all.first().map(Selection::first);
            (self.values.shown, self.values.anchor, self.values.followed) = (None, None, None);
            self.values.remarks.clear();
        }
    }

    fn apply_aim(&mut self, cx: &mut Context) {
        let (Some(aim), Some(now)) = (self.aim.take(), self.current().cloned()) else {
            return;
        };
        let recorded = match aim
            .launch
            .map(|it| traced::find(&self.traced.launches, &it))
        {
            Some(None) => return cx.warn("The trace did not reach that launch."),
            found => found.flatten().unwrap_or(&now.recorded).clone(),
        };
        let selection = Selection::new(&recorded, aim.thread.unwrap_or(now.id()));
        if selection != now || aim.target == DebugTarget::Finding {
            self.values.anchor = None;
        }
        self.selection = Some(selection);
        aim.watches
            .into_iter()
            .rev()
            .for_each(|it| self.values.watch(it));
        match aim.target {
            DebugTarget::Same => {}
            DebugTarget::Cursor => (self.view, self.values.followed) = (View::Values, None),
            DebugTarget::Buffers => self.view = View::Buffers,
            DebugTarget::Printed => self.view = View::Printed,
            DebugTarget::Start => {
                self.view = View::Values;
                self.go(Motion::Go(Go::Start), cx);
            }
            DebugTarget::Finding => {
                self.view = View::Values;
                let at = line_of_finding(&recorded.launch, aim.thread, self.line_at_cursor(cx));
                self.go(Motion::Go(Go::Finding(at)), cx);
            }
            DebugTarget::Element(name, index) => self.pick(Target::Element(name, index), cx),
            DebugTarget::Writer(name, index) => {
                self.buffers.set_stage(Stage::After);
                if self.buffers.select_element(&recorded, &name, index) {
                    self.view = View::Buffers;
                    self.find_writer(cx);
                }
            }
        }
        self.mark(cx);
    }

    pub(super) fn pick(&mut self, target: Target, cx: &mut Context) {
        let Some(selection) = &mut self.selection else {
            return;
        };
        match target {
            Target::Thread(id) => *selection = Selection::new(&selection.recorded, id),
            Target::Value(name, thread) => {
                selection.thread = thread
                    .unwrap_or(selection.thread)
                    .min(selection.threads() - 1);
                self.values.row = name;
            }
            Target::Frame(frame) => {
                self.values.frame = frame;
                self.values.push(Motion::Refresh);
            }
            Target::Number(number) => {
                if let Some(source) = self.source() {
                    self.buffers.select(&source.buffer().name, number);
                }
            }
            Target::Element(name, index) => {
                self.buffers
                    .select_element(&selection.recorded, &name, index);
                self.show(View::Buffers, cx);
            }
            Target::Stage(stage) => self.buffers.set_stage(stage),
            Target::Filter(filter) => self.printed.filter = filter,
            Target::Print(row) if row == self.printed.selected => self.go_to_print(cx),
            Target::Print(row) => self.printed.selected = row,
        }
    }

    pub(super) fn step_launch(&mut self, by: isize) {
        let (Some(now), all) = (self.current(), &self.traced.launches) else {
            return;
        };
        let place = all.partition_point(|it| it.launch.number < now.launch().number);
        if let Some(next) = place.checked_add_signed(by).and_then(|it| all.get(it)) {
            self.selection = Some(Selection::new(next, now.id()));
        }
    }

    pub(super) fn go_to_print(&mut self, cx: &mut Context) {
        if let Some((selection, number)) = self.printed.author() {
            self.selection = Some(selection);
            self.go(Motion::Go(Go::Printed(number)), cx);
            self.show(View::Values, cx);
        }
    }

    pub(super) fn find_writer(&mut self, cx: &mut Context) {
        let subject = match (self.view, self.source(), &self.selection) {
            (View::Buffers, Some(source), _) => Some(buffers::subject(
                &source,
                self.buffers.selected(source.layout),
            )),
            (_, _, Some(selection)) => (self.values.selected_row())
                .and_then(|row| self.values.subject(&row.name, selection.thread)),
            _ => None,
        };
        if let Some(subject) = subject {
            self.go(Motion::Writer(subject), cx);
            self.show(View::Values, cx);
        }
    }

    /// A NaN or an infinity in the view.
    pub(super) fn non_finite(&self) -> Option<Subject> {
        match self.view {
            View::Values => {
                let (name, thread) = self.values.non_finite(self.selection.as_ref()?.thread)?;
                self.values.subject(name, thread)
            }
            View::Buffers => {
                let source = self.source()?;
                Some(buffers::subject(&source, self.buffers.non_finite(&source)?))
            }
            View::Printed => None,
        }
    }
}

/// The cursor's line, unless the thread's findings are all elsewhere.
fn line_of_finding(
    launch: &Launch,
    thread: Option<ThreadId>,
    cursor: Option<SourceLine>,
) -> Option<SourceLine> {
    let own = launch.findings.iter().filter_map(|it| {
        let id = ThreadId {
            block: it.block?.into(),
            thread: it.thread?.into(),
        };
        let (file, line) = (it.file.clone()?, it.line?);
        (Some(id) == thread).then_some(SourceLine { file, line })
    });
    own.min_by_key(|it| Some(it) != cursor.as_ref()).or(cursor)
}
