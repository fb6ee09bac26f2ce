//! One block's halts in order, each with the memory as it was then.
//!
//! A copy of the process runs the block and sends its log in parts, no sooner than they are read.
//! Each part keeps the state at its start, so a step in either direction applies one part at most.
//! When the parts outgrow their room the oldest go, and a step back into those runs the block again.

use std::collections::VecDeque;
use std::io::{Read, Write};
use std::os::unix::net::UnixStream;

use super::kernel::Mark;
use super::log::{Event, Log, Logger};
use super::model::{DebugError, Direction, Moment};
use super::replay::{self, Forked, Replay};
use super::state::State;
use super::tracker::Halt;
use crate::emulator::exec::{Access, At, FaultKind, Lanes, Mask, Observer, Probe, Space};
use crate::emulator::trace::wire;

/// The [`Log::work`] of a part.
const PART_WORK: usize = 1 << 17;

/// A halt's number in its block's run.
pub type Time = u64;
type Found<T> = Result<Option<T>, DebugError>;

struct Part {
    start: State,
    times: std::ops::Range<Time>,
    log: Log,
    bytes: usize,
}

pub struct Timeline<'a> {
    replay: &'a Replay<'a>,
    pub block: u64,
    room: usize,
    /// Each has a halt.
    parts: VecDeque<Part>,
    bytes: usize,
    /// The state after the last part, and the time of the next halt.
    head: State,
    next: Time,
    /// None once the block has ended.
    engine: Option<Forked>,
    /// The state at its end, once that has been seen.
    last: Option<State>,
}

impl<'a> Timeline<'a> {
    pub fn start(replay: &'a Replay<'a>, block: u64, room: usize) -> Result<Self, DebugError> {
        Ok(Self {
            replay,
            block,
            room,
            parts: VecDeque::new(),
            bytes: 0,
            head: State::new(replay.kernel.marks(), replay.threads()),
            next: 0,
            engine: Some(replay.fork(|socket| record(replay, block, socket))?),
            last: None,
        })
    }

    fn restart(&mut self) -> Result<(), DebugError> {
        let last = self.last.take();
        *self = Self::start(self.replay, self.block, self.room)?;
        self.last = last;
        Ok(())
    }

    /// Returns false at the block's end.
    fn extend(&mut self) -> Result<bool, DebugError> {
        let Some(engine) = &mut self.engine else {
            return Ok(false);
        };
        self.replay.wait(engine)?;
        let sent: Option<(Log, usize)> = wire::receive(&engine.socket).ok_or(DebugError::Lost)?;
        let Some((mut log, length)) = sent else {
            (self.engine, self.last) = (None, Some(self.head.clone()));
            return Ok(false);
        };
        log.data = vec![0; length];
        (engine.socket.read_exact(&mut log.data)).map_err(|_| DebugError::Lost)?;
        let halts = log.halts().count() as Time;
        let start = (halts > 0).then(|| self.head.clone());
        log.events
            .iter()
            .for_each(|it| self.head.apply(it, &log.data));
        if let Some(start) = start {
            let (times, bytes) = (
                self.next..self.next + halts,
                log.bytes() + start.own_bytes(),
            );
            (self.next, self.bytes) = (times.end, self.bytes + bytes);
            self.parts.push_back(Part {
                start,
                times,
                log,
                bytes,
            });
        }
        while self.bytes > self.room && self.parts.len() > 2 {
            self.bytes -= self.parts.pop_front().map_or(0, |it| it.bytes);
        }
        Ok(true)
    }

    fn part(&mut self, time: Time) -> Found<&Part> {
        if self.parts.front().is_some_and(|it| time < it.times.start) {
            self.restart()?;
        }
        while time >= self.next && self.extend()? {}
        let place = self.parts.partition_point(|it| it.times.end <= time);
        Ok(self.parts.get(place))
    }

    /// Runs the block to its end, and returns how many halts it has.
    pub fn end(&mut self) -> Result<Time, DebugError> {
        while self.extend()? {}
        Ok(self.next)
    }

    /// How often a thread comes to a mark in all, if that is known by now or soon.
    pub fn total(&mut self, mark: Mark, thread: usize) -> Option<u32> {
        if self.parts.len() == 1 {
            self.extend().ok();
        }
        self.last.as_ref().map(|it| it.hits(mark, thread))
    }

    pub fn halt(&mut self, time: Time) -> Found<Halt> {
        let own = |part: &Part| {
            part.log
                .halts()
                .nth((time - part.times.start) as usize)
                .cloned()
        };
        Ok(self.part(time)?.and_then(own))
    }

    /// A halt, and the state just after it has been counted.
    pub fn at(&mut self, time: Time) -> Found<(Halt, State)> {
        let visit = |_, halt: &Halt, state: &State| Ok(Some((halt.clone(), state.clone())));
        self.scan(time, Direction::Forward, visit)
    }

    /// The nearest halt that passes a test, from this time on or from this time back.
    pub fn find(
        &mut self,
        from: Time,
        direction: Direction,
        test: impl Fn(&Halt) -> bool,
    ) -> Found<Time> {
        self.each_part(from, direction, |part, from| {
            let halts = part.times.clone().zip(part.log.halts());
            let mut passed = halts.filter(|it| test(it.1)).map(|it| it.0);
            Ok(match direction {
                Direction::Forward => passed.find(|&it| it >= from),
                Direction::Backward => passed.take_while(|&it| it <= from).last(),
            })
        })
    }

    /// As [`Self::find`], for a test that reads memory.
    pub fn scan<T>(
        &mut self,
        from: Time,
        direction: Direction,
        mut visit: impl FnMut(Time, &Halt, &State) -> Found<T>,
    ) -> Found<T> {
        self.each_part(from, direction, |part, from| {
            let (mut state, mut times, mut found) = (part.start.clone(), part.times.clone(), None);
            for event in &part.log.events {
                state.apply(event, &part.log.data);
                let Event::Halt(halt) = event else { continue };
                let time = times.next().unwrap_or_default();
                match direction {
                    Direction::Forward if time < from => {}
                    Direction::Backward if time > from => break,
                    _ => found = visit(time, halt, &state)?.or(found),
                }
                if found.is_some() && direction == Direction::Forward {
                    break;
                }
            }
            Ok(found)
        })
    }

    fn each_part<T>(
        &mut self,
        mut time: Time,
        direction: Direction,
        mut look: impl FnMut(&Part, Time) -> Found<T>,
    ) -> Found<T> {
        while let Some(part) = self.part(time)? {
            if let Some(found) = look(part, time)? {
                return Ok(Some(found));
            }
            time = match (direction, part.times.start) {
                (Direction::Forward, _) => part.times.end,
                (Direction::Backward, 0) => break,
                (Direction::Backward, start) => start - 1,
            };
            self.replay.go_on()?;
        }
        Ok(None)
    }

    /// None if the block never comes to that moment.
    pub fn time_of(&mut self, moment: Moment) -> Found<Time> {
        let Moment { mark, hit, .. } = moment;
        let thread = moment.thread as usize;
        if hit == 0 {
            return Ok(self.part(0)?.map(|_| 0));
        }
        let is_past = |state: &State| state.hits(mark, thread) >= hit;
        if self.parts.front().is_some_and(|it| is_past(&it.start)) {
            self.restart()?;
        }
        while !is_past(&self.head) && self.extend()? {}
        let place = self.parts.partition_point(|it| !is_past(&it.start));
        let Some(part) = place.checked_sub(1).map(|it| &self.parts[it]) else {
            return Ok(None);
        };
        let halts = part.times.clone().zip(part.log.halts());
        let mut own = halts.filter(|(_, it)| it.mark == mark && it.lanes.has(thread));
        let skipped = hit - 1 - part.start.hits(mark, thread);
        Ok(own.nth(skipped as usize).map(|it| it.0))
    }
}

/// Sends the log of one block, with the other blocks' stores to global memory.
struct Recorder<'a> {
    replay: &'a Replay<'a>,
    block: u64,
    logger: Logger<'a>,
    log: Log,
    /// The engine tells of a fault warp by warp.
    fault: Option<(usize, Lanes, String)>,
    socket: &'a UnixStream,
}

fn record(replay: &Replay, block: u64, socket: &UnixStream) {
    let mut recorder = Recorder {
        replay,
        block,
        logger: Logger::new(&replay.kernel, replay.threads()),
        log: Log::default(),
        fault: None,
        socket,
    };
    replay.run(block..block + 1, &mut recorder);
    recorder.end_fault();
    recorder.send();
    wire::send(socket, &None::<(Log, usize)>).ok();
}

impl Recorder<'_> {
    fn send(&mut self) {
        let log = std::mem::take(&mut self.log);
        let sent = wire::send(self.socket, &Some((&log, log.data.len())));
        if sent
            .and_then(|()| self.socket.write_all(&log.data))
            .is_err()
        {
            replay::stop();
        }
    }

    fn send_if_full(&mut self) {
        if self.log.work >= PART_WORK {
            self.send();
        }
    }

    fn end_fault(&mut self) {
        let fault = self.fault.take();
        let halt =
            fault.and_then(|(site, lanes, words)| self.logger.tracker.fault(site, lanes, words));
        halt.into_iter().for_each(|it| self.log.add_halt(it));
    }
}

impl Observer for Recorder<'_> {
    fn wants_probes(&self) -> bool {
        true
    }

    fn probe(&mut self, probe: &Probe) {
        if probe.block == self.block {
            self.end_fault();
            self.logger.probe(probe, &mut self.log);
            self.send_if_full();
        }
    }

    fn access(&mut self, at: At, access: &Access) {
        if (at.block == self.block || access.space == Space::Global) && !replay::is_stopped() {
            self.log.add_access(access);
            self.send_if_full();
        }
    }

    fn fault(&mut self, at: At, warp: usize, lanes: Mask, kind: &FaultKind) {
        if at.block != self.block || *kind == FaultKind::Cancelled {
            return;
        }
        let lanes = Lanes::of_warp(warp, lanes);
        match &mut self.fault {
            Some((site, all, _)) if *site == at.site => all.add(&lanes),
            _ => {
                self.end_fault();
                self.fault = Some((at.site, lanes, self.replay.explain(at, &lanes, kind)));
            }
        }
    }

    fn block_end(&mut self, block: u64) {
        if block == self.block {
            replay::stop();
        }
    }
}
