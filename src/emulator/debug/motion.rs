//! Moves the debugger within a launch.

use super::kernel::FAULT;
use super::model::{Breakpoint, DebugError, Direction, Go, Moment, Position, Reason, Stride};
use super::replay::Replay;
use super::search::{Breakpoints, printed, search};
use super::timeline::{Time, Timeline};
use super::tracker::Halt;
use crate::emulator::findings::{SourceLine, bare_name};

pub enum Moved {
    /// Within the block.
    To {
        time: Time,
        thread: usize,
        reason: Reason,
    },
    Elsewhere(Position, Reason),
}

pub struct Mover<'m, 'a> {
    pub replay: &'a Replay<'a>,
    pub timeline: &'m mut Timeline<'a>,
    pub from: Position,
}

type Outcome = Result<Moved, DebugError>;

impl Mover<'_, '_> {
    fn thread(&self) -> usize {
        self.from.thread as usize
    }

    fn to(&self, time: Time, reason: Reason) -> Outcome {
        let thread = self.thread();
        Ok(Moved::To {
            time,
            thread,
            reason,
        })
    }

    fn now(&mut self) -> Result<Time, DebugError> {
        if let Some(time) = self.timeline.time_of(self.from.moment)? {
            return Ok(time);
        }
        // After an edit, the old moment may never come.
        self.timeline.time_of(Moment::default())?.ok_or_else(|| {
            let kernel = bare_name(self.replay.launch.kernel.name());
            DebugError::Refused(format!(
                "this block of {kernel} runs no line of yours: it is a library's kernel, or the \
                 launch ends before the block runs"
            ))
        })
    }

    pub fn go(&mut self, go: &Go) -> Outcome {
        let thread = self.thread();
        match go {
            Go::Stay => self.now().and_then(|now| self.to(now, Reason::Arrived)),
            Go::Start => self.extreme(Direction::Backward, Reason::Arrived),
            Go::End => self.extreme(Direction::Forward, Reason::Arrived),
            Go::Line { at, hit } => self.line(at, *hit),
            Go::Step(direction, stride) => self.step(*direction, stride),
            &Go::Printed(number) => match printed(self.replay, self.from, number)? {
                Some(moment) => Ok(Moved::Elsewhere(
                    Position {
                        moment,
                        ..self.from
                    },
                    Reason::Arrived,
                )),
                None => Err(DebugError::Refused(
                    "the thread did not print that in the replay".into(),
                )),
            },
            Go::Finding(at) => {
                let faults = |it: &Halt| it.mark == FAULT && it.lanes.has(thread);
                match (self.timeline.find(0, Direction::Forward, faults)?, at) {
                    (Some(time), _) => self.to(time, Reason::Arrived),
                    (None, Some(at)) if self.replay.kernel.mark_at(at).is_some() => {
                        self.line(at, 1)
                    }
                    (None, _) => self.go(&Go::End),
                }
            }
        }
    }

    /// The thread's last halt, or its first.
    fn extreme(&mut self, direction: Direction, reason: Reason) -> Outcome {
        let thread = self.thread();
        let own = |it: &Halt| it.lanes.has(thread);
        let found = match direction {
            Direction::Backward => self.timeline.find(0, Direction::Forward, own)?,
            Direction::Forward => {
                let last = self.timeline.end()?.saturating_sub(1);
                self.timeline.find(last, Direction::Backward, own)?
            }
        };
        let time = found.map_or_else(|| self.now(), Ok)?;
        self.to(time, reason)
    }

    fn line(&mut self, at: &SourceLine, hit: u32) -> Outcome {
        let kernel = bare_name(self.replay.launch.kernel.name());
        let Some(mark) = self.replay.kernel.mark_at(at) else {
            return Err(DebugError::Refused(format!(
                "{kernel} has no code at {at}. Choose a line in it, or in a function that it calls"
            )));
        };
        let (own, threads) = (self.thread(), self.replay.threads());
        let moment = |thread: usize, hit| Moment {
            thread: thread as u32,
            mark,
            hit,
        };
        if let Some(time) = self.timeline.time_of(moment(own, hit.max(1)))? {
            return self.to(time, Reason::Arrived);
        }
        self.timeline.end()?;
        let totals =
            Vec::from_iter((0..threads).map(|it| self.timeline.total(mark, it).unwrap_or(0)));
        let nearest = (0..threads)
            .filter(|&it| totals[it] > 0)
            .min_by_key(|it| it.abs_diff(own));
        if let Some(thread) = nearest
            && let Some(time) = self
                .timeline
                .time_of(moment(thread, hit.clamp(1, totals[thread])))?
        {
            let reason = Reason::Arrived;
            return Ok(Moved::To {
                time,
                thread,
                reason,
            });
        }
        let (at, condition) = (at.clone(), None);
        let wanted = [Breakpoint { at, condition }];
        for direction in [Direction::Backward, Direction::Forward] {
            if let Some(found) = self.in_other_blocks(&wanted, direction)? {
                let moment = Moment {
                    hit: 1,
                    ..found.moment
                };
                return Ok(Moved::Elsewhere(
                    Position { moment, ..found },
                    Reason::Arrived,
                ));
            }
        }
        let at = &wanted[0].at;
        Err(DebugError::Refused(format!(
            "no thread of this launch of {kernel} runs {at}"
        )))
    }

    fn in_other_blocks(
        &self,
        breakpoints: &[Breakpoint],
        direction: Direction,
    ) -> Result<Option<Position>, DebugError> {
        let blocks = match direction {
            Direction::Forward => self.from.block + 1..self.replay.shape().grid.count(),
            Direction::Backward => 0..self.from.block,
        };
        search(self.replay, breakpoints, blocks, direction)
    }

    fn step(&mut self, direction: Direction, stride: &Stride) -> Outcome {
        let (now, thread, kernel) = (self.now()?, self.thread(), &self.replay.kernel);
        let next = match direction {
            Direction::Forward => Some(now + 1),
            Direction::Backward => now.checked_sub(1),
        };
        let here = self.timeline.halt(now)?.filter(|it| it.lanes.has(thread));
        let depth = here.map_or(usize::MAX, |it| it.frames.len());
        let line = match stride {
            Stride::Breakpoints(all) => return self.run_to(all, direction, next),
            Stride::Line(at) => kernel.mark_at(at),
            _ => None,
        };
        let is_wanted = |halt: &Halt| match stride {
            _ if !halt.lanes.has(thread) => false,
            Stride::Line(_) => Some(halt.mark) == line,
            _ if halt.mark == FAULT => true,
            Stride::Over => halt.frames.len() <= depth,
            Stride::Out => halt.frames.len() < depth,
            Stride::Barrier => kernel.sites[halt.frames[0].site].has_barrier,
            Stride::Into | Stride::Breakpoints(_) => true,
        };
        let found = next.map(|next| self.timeline.find(next, direction, is_wanted));
        match (found.transpose()?.flatten(), stride, direction) {
            (Some(time), ..) => self.to(time, Reason::Arrived),
            (None, Stride::Line(_), _) => self.to(now, Reason::NoHit),
            (None, _, Direction::Forward) => self.extreme(direction, Reason::End),
            (None, _, Direction::Backward) => self.extreme(direction, Reason::Start),
        }
    }

    fn run_to(&mut self, all: &[Breakpoint], direction: Direction, next: Option<Time>) -> Outcome {
        let (mut breakpoints, block, own) = (
            Breakpoints::new(self.replay, all),
            self.from.block,
            self.thread(),
        );
        // Before the block's start, its first line is still to come.
        let is_before = direction == Direction::Forward && self.from.moment == Moment::default();
        if let Some(next) =
            if is_before { Some(0) } else { next }.filter(|_| !breakpoints.is_empty())
        {
            let visit = |time, halt: &Halt, state: &_| {
                Ok(breakpoints
                    .hit((block, halt, state), own)?
                    .map(|thread| (time, thread)))
            };
            if let Some((time, thread)) = self.timeline.scan(next, direction, visit)? {
                let reason = Reason::Breakpoint;
                return Ok(Moved::To {
                    time,
                    thread,
                    reason,
                });
            }
        }
        match self.in_other_blocks(all, direction)? {
            Some(position) => Ok(Moved::Elsewhere(position, Reason::Breakpoint)),
            None => self.now().and_then(|now| self.to(now, Reason::NoHit)),
        }
    }
}
