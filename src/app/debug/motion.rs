//! From a motion to the engine's queries, one at a time, and from its answers to the screen.

use std::sync::Arc;

use super::question::{Answer, Attempt, Question, QuestionId, Search};
use super::values::{Motion, Shown};
use super::{Debugger, Effect, Selection, View};
use crate::app::picture::Which;
use crate::app::traced::{self, Code, cursor};
use crate::app::{Context, Notice, Pane, Workspace};
use crate::emulator::debug::{Direction, Go, Position, Stride, Subject};
use crate::emulator::findings::SourceLine;
use crate::theme::Role;

const MOST_JUMPS: usize = 100;
const NO_HIT: &str = "No thread of any launch stops at a breakpoint.";
const NO_EARLIER_HIT: &str = "No thread stops at a breakpoint before this.";
const WENT_ROUND: &str = "No thread stops later, so this is the program's first stop.";
const NO_LATER_RUN: &str = "This thread does not run that line again.";
const NO_EARLIER_RUN: &str = "This thread did not run that line before.";

fn start(selection: &Selection) -> Position {
    Position::start(selection.launch().number, selection.block, selection.thread)
}

impl Debugger {
    /// The cursor's line, as the selection's trace numbers it.
    pub(super) fn line_at_cursor(&self, workspace: &Workspace) -> Option<SourceLine> {
        let code = &self.selection.as_ref()?.recorded.code;
        code.line_at(cursor(workspace)?, workspace)
    }

    /// A launch whose kernel has this line: the selected one, or else the first.
    pub(super) fn selection_for(&self, at: &SourceLine) -> Option<Selection> {
        let own = self.current()?;
        let all = || std::iter::once(&own.recorded).chain(&self.traced.launches);
        let ran = all().find(|it| it.launch.line_at(&at.file, at.line).is_some());
        let recorded = ran.or_else(|| all().find(|it| it.surrounds(at)))?;
        Some(match Arc::ptr_eq(recorded, &own.recorded) {
            true => own.clone(),
            false => Selection::new(recorded, own.id()),
        })
    }

    /// Starts a motion that will move the cursor, wherever that is now.
    pub(super) fn go(&mut self, motion: Motion, workspace: &Workspace) {
        self.values.followed = cursor(workspace);
        self.values.push(motion);
    }

    pub(super) fn fetch_values(&mut self, selection: &Selection, cx: &mut Context) {
        let is_moved = std::mem::replace(&mut self.values.followed, cursor(cx)) != cursor(cx);
        if let Some(at) = self.line_at_cursor(cx).filter(|_| is_moved) {
            let is_host_code = self.selection_for(&at).is_none() && self.values.shown.is_none();
            if matches!(self.values.pending, Some(Motion::Peek(_))) {
                self.values.pending = None;
            }
            self.values.push(if is_host_code {
                Motion::Refresh
            } else {
                Motion::Peek(at)
            });
        }
        if self.values.asked.as_ref() != Some(selection) {
            self.values.push(Motion::Refresh);
        }
        let is_free = |_: &Arc<_>| self.values.pending.is_none();
        let Some(replayer) = self.traced.replayer.clone().filter(is_free) else {
            return;
        };
        let Some(motion) = self.values.queue.pop_front() else {
            return;
        };
        let search = self.search(&motion, selection, cx);
        let values = &mut self.values;
        if !matches!(motion, Motion::Refresh) {
            values.frame = 0;
        }
        let question = Question {
            search,
            frame: values.frame,
            watches: values.watches.clone(),
            opened: values.opened.clone(),
            code: [Arc::clone(&selection.recorded.code), Code::now(cx).into()],
        };
        values.question = QuestionId(values.question.0 + 1);
        (values.pending, values.asked) = (Some(motion), Some(selection.clone()));
        cx.effect(Effect::Ask(values.question, question.into(), replayer));
    }

    fn search(&self, motion: &Motion, selection: &Selection, workspace: &Workspace) -> Search {
        let shown = self.values.shown.as_deref();
        let here = shown.filter(|it| it.selection.is_in_block_of(selection));
        let position = here.map(|it| Position {
            thread: selection.thread,
            ..it.stop.position
        });
        let from = position.unwrap_or(start(selection));
        let stay = Attempt::new(from, Go::Stay);
        let anchor = self.values.anchor.as_ref();
        let line = |selection: &Selection, at: &SourceLine, hit| {
            Attempt::new(
                start(selection),
                Go::Line {
                    at: at.clone(),
                    hit,
                },
            )
        };
        Search::Attempts(match motion {
            Motion::Writer(subject) => return Search::Writer(subject.clone()),
            Motion::Origin(subject) => return Search::Origin(subject.clone()),
            Motion::Return(to) => vec![Attempt::new(*to, Go::Stay)],
            Motion::Go(go) => vec![Attempt::new(from, go.clone())],
            Motion::Refresh if position.is_some() => vec![stay],
            Motion::Refresh => {
                let same = shown.and_then(|it| {
                    let (id, now) = it.selection.recorded.code.locate(&it.stop.at, workspace)?;
                    let at = selection.recorded.code.line_at((id, now.line), workspace)?;
                    Some(line(selection, &at, it.stop.hit.max(1)))
                });
                let same = same.filter(|_| {
                    shown
                        .is_some_and(|it| it.selection.launch().kernel == selection.launch().kernel)
                });
                same.into_iter()
                    .chain([Attempt::new(from, Go::Start)])
                    .collect()
            }
            Motion::Peek(at) => {
                let owner = self.selection_for(at).unwrap_or(selection.clone());
                let near = anchor
                    .filter(|it| (it.0.launch, it.0.block) == (owner.launch().number, owner.block));
                let near = near.map(|(anchor, own)| {
                    let step = |direction| Go::Step(direction, Stride::Line(at.clone()));
                    let go = match at.cmp(own) {
                        std::cmp::Ordering::Less => step(Direction::Backward),
                        std::cmp::Ordering::Equal => Go::Stay,
                        std::cmp::Ordering::Greater => step(Direction::Forward),
                    };
                    Attempt::new(
                        Position {
                            thread: owner.thread,
                            ..*anchor
                        },
                        go,
                    )
                });
                let has_run = owner.launch().line_at(&at.file, at.line).is_some();
                let first =
                    (shown.is_none() && !has_run).then(|| Attempt::new(start(&owner), Go::Start));
                near.into_iter()
                    .chain([line(&owner, at, 1)])
                    .chain(first)
                    .collect()
            }
            Motion::Run(direction, at) => {
                let step = Attempt::new(from, Go::Step(*direction, Stride::Line(at.clone())));
                vec![
                    step,
                    stay.saying(match direction {
                        Direction::Forward => NO_LATER_RUN,
                        Direction::Backward => NO_EARLIER_RUN,
                    }),
                ]
            }
            Motion::Continue(direction, all) => {
                let step = |from| {
                    Attempt::new(from, Go::Step(*direction, Stride::Breakpoints(all.clone())))
                };
                let first = self
                    .traced
                    .launches
                    .first()
                    .map_or(from, |it| start(&Selection::first(it)));
                match (direction, anchor) {
                    (Direction::Forward, None) => vec![step(first), stay.saying(NO_HIT)],
                    (Direction::Forward, Some(&(own, _))) => {
                        vec![
                            step(own),
                            step(first).saying(WENT_ROUND),
                            stay.saying(NO_HIT),
                        ]
                    }
                    (Direction::Backward, _) => vec![
                        step(anchor.map_or(from, |it| it.0)),
                        stay.saying(NO_EARLIER_HIT),
                    ],
                }
            }
        })
    }

    pub(super) fn answered(
        &mut self,
        id: QuestionId,
        answer: Result<Answer, String>,
        cx: &mut Context,
    ) {
        let Some(motion) = self.values.pending.take_if(|_| id == self.values.question) else {
            return;
        };
        let notice = |role| move |text| Notice { role, text };
        // A question about a buffer that leads to no line is answered beside that buffer.
        if let Motion::Writer(Subject::Element { .. }) | Motion::Origin(Subject::Element { .. }) =
            motion
            && !answer.as_ref().is_ok_and(|it| it.place.is_some())
        {
            match answer {
                Ok(answer) => cx.inform(answer.remarks.join(" ")),
                Err(why) => cx.warn(why),
            }
            self.values.asked = None;
            return self.show(View::Buffers, cx);
        }
        let Answer { place, remarks } = match answer {
            Ok(answer) => answer,
            // The cursor passes many lines that have no code.
            Err(_) if matches!(motion, Motion::Peek(_)) && self.values.shown.is_some() => return,
            Err(why) => {
                self.values.queue.clear();
                return self.values.remarks = vec![notice(Role::Error)(why)];
            }
        };
        if !matches!(motion, Motion::Refresh)
            || self.values.remarks.iter().any(|it| it.role == Role::Error)
        {
            self.values.remarks = remarks.into_iter().map(notice(Role::Info)).collect();
        }
        let Some((stop, rows)) = place else { return };
        let Position {
            launch,
            block,
            thread,
            ..
        } = stop.position;
        let Some(recorded) = traced::find(&self.traced.launches, &Which::Number(launch)).cloned()
        else {
            let text = format!(
                "That is in launch {}, past those that [trace] launches lists.",
                launch + 1
            );
            return self.values.remarks.push(notice(Role::Warning)(text));
        };
        let (selection, values) = (
            Selection {
                recorded,
                block,
                thread,
            },
            &mut self.values,
        );
        // The user may have picked another thread since.
        if !matches!(motion, Motion::Refresh) || values.asked == self.selection {
            self.selection = Some(selection.clone());
        }
        values.asked = Some(selection.clone());
        let old = values.shown.take();
        let is_elsewhere = old
            .as_ref()
            .is_none_or(|it| !it.selection.is_in_block_of(&selection));
        match motion {
            Motion::Peek(_) => {}
            Motion::Refresh if !is_elsewhere || values.anchor.is_none() => {}
            _ => values.anchor = Some((stop.position, stop.at.clone())),
        }
        if let Some(old) = old.as_ref().filter(|_| motion.is_search()) {
            values.history.push(old.stop.position);
            values
                .history
                .drain(..values.history.len().saturating_sub(MOST_JUMPS));
        }
        let shown = Shown {
            selection,
            frame: values.frame,
            stop,
            rows,
        };
        let leads_cursor = match motion {
            Motion::Peek(_) => old.is_none(),
            // Someone who is typing keeps their cursor.
            Motion::Refresh => {
                cx.layout.focused() == Pane::Debug && old.is_none_or(|it| it.at() != shown.at())
            }
            _ => true,
        };
        values.shown = Some(shown.into());
        if leads_cursor {
            self.move_cursor(cx);
        }
        self.mark(cx);
    }
}
