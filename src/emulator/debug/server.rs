//! The copy of the program that answers the debugger's questions about one launch.

use std::os::unix::net::UnixStream;

use super::expression::{Labels, Scope, View, compile};
use super::kernel::DebugKernel;
use super::model::{Call, Column, DebugError, Go, Moment, Position, Query, Reason, Stop};
use super::motion::{Moved, Mover};
use super::replay::Replay;
use super::search::search;
use super::state::State;
use super::table::table;
use super::timeline::{Time, Timeline};
use super::tracker::{Frame, Halt};
use super::types::Type;
use super::value::Value;
use super::wire::{Answer, Cell, Opening, Question, Reply, Request};
use super::{origin, writer};
use crate::emulator::exec::Launch;
use crate::emulator::trace::{Scalar, wire};
use crate::geometry::expr::Type as Number;

/// How many numbers of a variable's arrays are read for a stop.
const GLIMPSE: usize = 8;

/// Returns once the debugger has closed the socket.
pub fn serve(launch: &Launch, socket: &UnixStream) {
    let Some(opening) = wire::receive::<Opening>(socket) else {
        return;
    };
    let replay = DebugKernel::load(launch, opening.code).map(|kernel| Replay {
        number: opening.number,
        launch,
        kernel,
        company: opening.company,
        parent: socket,
    });
    let mut server = replay.as_ref().map(|replay| Server {
        replay,
        labels: Labels::of(&replay.kernel, launch),
        room: opening.log_bytes as usize,
        timeline: None,
    });
    while let Some(request) = wire::receive(socket) {
        let reply: Reply = match (request, &mut server) {
            (Request::Ask(number, question), Ok(server)) => (number, server.answer(question)),
            (Request::Ask(number, _), Err(error)) => (number, Err(error.clone())),
            (Request::Rest, Ok(server)) => {
                server.timeline = None;
                continue;
            }
            _ => continue,
        };
        // Nobody would read it, and a long one would fill the socket.
        if !wire::is_readable(socket, 0) {
            wire::send(socket, &reply).ok();
        }
    }
}

struct Server<'a> {
    replay: &'a Replay<'a>,
    labels: Labels,
    room: usize,
    timeline: Option<Timeline<'a>>,
}

/// A halt, as one of its calls sees it.
struct Scene {
    halt: Halt,
    state: State,
    block: u64,
    frame: Frame,
}

fn refuse<T>(why: String) -> Result<T, DebugError> {
    Err(DebugError::Refused(why))
}

impl<'a> Server<'a> {
    fn answer(&mut self, question: Question) -> Result<Answer, DebugError> {
        let (replay, labels) = (self.replay, &self.labels);
        Ok(match question {
            Question::Stop(query) => Answer::Stop(Box::new(self.stop(query)?)),
            Question::HasLines(lines) => {
                Answer::HasLines(lines.iter().any(|it| replay.kernel.mark_at(it).is_some()))
            }
            Question::Hit(breakpoints, direction) => {
                let blocks = 0..replay.shape().grid.count();
                Answer::Hit(search(replay, &breakpoints, blocks, direction)?)
            }
            Question::Table(query) => Answer::Table(table(replay, labels, self.room, &query)?),
            Question::Cell(at, frame, text) => Answer::Cell(self.cell(at, frame, text)?),
            Question::Element(address, scalar) => Answer::Cell(Cell {
                name: labels
                    .element(address)
                    .unwrap_or_else(|| "the element".into()),
                address,
                bytes: scalar.bytes() as u32,
                scalar: Some(scalar),
                thread: 0,
                value: None,
            }),
            Question::Writer(inquiry) => Answer::History(writer::history(replay, inquiry)?),
            Question::Origin(inquiry) => Answer::History(origin::history(replay, labels, inquiry)?),
        })
    }

    fn timeline(&mut self, block: u64) -> Result<&mut Timeline<'a>, DebugError> {
        let timeline = match self.timeline.take().filter(|it| it.block == block) {
            Some(timeline) => timeline,
            None => Timeline::start(self.replay, block, self.room)?,
        };
        Ok(self.timeline.insert(timeline))
    }

    /// Returns the position's time, and why it is there.
    fn go(&mut self, mut from: Position, go: &Go) -> Result<(Position, Time, Reason), DebugError> {
        let (replay, shape) = (self.replay, self.replay.shape());
        if from.block >= shape.grid.count() || u64::from(from.thread) >= shape.block.count() {
            return refuse(format!(
                "this launch has {} blocks of {} threads",
                shape.grid.count(),
                shape.block.count()
            ));
        }
        let timeline = self.timeline(from.block)?;
        match (Mover {
            replay,
            timeline,
            from,
        })
        .go(go)?
        {
            Moved::To {
                time,
                thread,
                reason,
            } => {
                from.thread = thread as u32;
                Ok((from, time, reason))
            }
            Moved::Elsewhere(position, reason) => {
                self.go(position, &Go::Stay).map(|it| (it.0, it.1, reason))
            }
        }
    }

    /// Also returns the user's calls.
    fn scene(
        &mut self,
        block: u64,
        time: Time,
        frame: usize,
    ) -> Result<(Scene, Vec<Call>), DebugError> {
        let (halt, state) = self.timeline(block)?.at(time)?.ok_or(DebugError::Lost)?;
        let kernel = &self.replay.kernel;
        let call = |frame: &Frame| {
            let site = &kernel.sites[frame.site];
            let (function, at) = (kernel.function_name(site.routine), site.role.at.clone()?);
            Some((*frame, Call { function, at }))
        };
        let (frames, stack): (Vec<_>, _) = halt.frames.iter().filter_map(call).unzip();
        let frame = *frames
            .get(frame)
            .or(frames.last())
            .ok_or(DebugError::Lost)?;
        Ok((
            Scene {
                halt,
                state,
                block,
                frame,
            },
            stack,
        ))
    }

    fn scope(&self, frame: Frame) -> Scope<'a> {
        Scope {
            kernel: &self.replay.kernel,
            site: frame.site,
        }
    }

    fn view<'v>(&'v self, block: u64, frame: Frame, state: &'v State) -> View<'v> {
        View {
            replay: self.replay,
            state,
            types: self.scope(frame).types(),
            labels: &self.labels,
            block,
            frame_start: frame.start,
        }
    }

    fn column(&self, scene: &Scene, text: &str) -> Result<Column, String> {
        let expression = compile(text, self.scope(scene.frame))?;
        let (view, mut column) = (
            self.view(scene.block, scene.frame, &scene.state),
            Column::empty(text, self.replay.threads()),
        );
        column.type_name = expression.type_name(view.types);
        column.members = expression.members(text, view.types);
        for thread in scene.halt.lanes.threads() {
            column.set(thread, expression.value(&view, thread, GLIMPSE));
        }
        Ok(column)
    }

    fn stop(&mut self, query: Query) -> Result<Stop, DebugError> {
        let (mut position, time, reason) = self.go(query.from, &query.go)?;
        let (scene, stack) = self.scene(position.block, time, query.frame)?;
        let (halt, own) = (&scene.halt, position.thread as usize);
        let thread = if halt.lanes.has(own) {
            own
        } else {
            halt.lanes.lowest()
        };
        position.moment = Moment {
            thread: thread as u32,
            mark: halt.mark,
            hit: scene.state.hits(halt.mark, thread),
        };
        // A fault or the kernel's end is a part of its line's run.
        let line = self
            .replay
            .kernel
            .mark_at(&stack[0].at)
            .unwrap_or(halt.mark);
        let names = self.scope(scene.frame).names().into_iter();
        Ok(Stop {
            position,
            reason: halt.fault.clone().map_or(reason, Reason::Fault),
            at: stack[0].at.clone(),
            present: (0..self.replay.threads())
                .map(|it| halt.lanes.has(it))
                .collect(),
            hit: if thread == own {
                scene.state.hits(line, own).max(1)
            } else {
                0
            },
            stack,
            variables: names
                .filter_map(|it| self.column(&scene, it).ok())
                .collect(),
            expressions: query
                .expressions
                .iter()
                .map(|it| self.column(&scene, it))
                .collect(),
            hits: self.timeline(position.block)?.total(line, own),
        })
    }

    fn cell(&mut self, at: Position, frame: usize, text: String) -> Result<Cell, DebugError> {
        let (_, time, _) = self.go(at, &Go::Stay)?;
        let ((scene, _), thread) = (self.scene(at.block, time, frame)?, at.thread as usize);
        if !scene.halt.lanes.has(thread) {
            return refuse("this thread is not at this line: choose one that is".into());
        }
        let expression = compile(&text, self.scope(scene.frame)).map_err(DebugError::Refused)?;
        let view = self.view(at.block, scene.frame, &scene.state);
        let address = match (
            expression.address(&view, thread),
            expression.value(&view, thread, 1),
        ) {
            (None, _) => {
                return refuse(format!(
                    "`{text}` is worked out, not stored: ask of a variable or an element in it"
                ));
            }
            (Some(Err(why)), _) | (_, why @ Value::Unreadable(_)) => {
                return refuse(format!("`{text}` has no value here: {why}"));
            }
            (Some(Ok(address)), _) => address,
        };
        let bytes = view.types.bytes(&expression.ty).min(u32::MAX.into());
        let scalar = match (&expression.ty, view.types.number(&expression.ty)) {
            (Type::BFloat, _) => Some(Scalar::BFloat),
            (Type::Pointer(_), _) => Some(Scalar::Bits(8)),
            (_, Some(Number::Float | Number::Double)) => Some(Scalar::Float(bytes as u8)),
            (_, Some(number)) if number.holds(-1) => Some(Scalar::Signed(bytes as u8)),
            (_, number) => number.map(|_| Scalar::Unsigned(bytes as u8)),
        };
        let is_element = text.trim_end().ends_with(']') && scalar.is_some();
        Ok(Cell {
            name: self
                .labels
                .element(address)
                .filter(|_| is_element)
                .unwrap_or(text),
            address,
            bytes: bytes as u32,
            scalar,
            thread: at.thread,
            value: expression.value(&view, thread, 1).number(),
        })
    }
}
