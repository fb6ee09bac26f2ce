//! Tries breakpoints at a halt, and looks for a hit in many blocks.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::ops::Range;

use super::expression::{Expression, Labels, Scope, View, compile};
use super::kernel::Mark;
use super::log::{Event, Log, Logger};
use super::model::{Breakpoint, DebugError, Direction, Moment, Position};
use super::replay::{self, Replay};
use super::state::State;
use super::tracker::{Halt, Tracker};
use crate::emulator::exec::{Access, At, Observer, Probe, Space};

/// The breakpoints that a kernel has code for.
pub struct Breakpoints<'a> {
    replay: &'a Replay<'a>,
    marks: Vec<(Mark, &'a Breakpoint)>,
    /// By place in `marks`, and by site.
    conditions: HashMap<(usize, usize), Expression>,
}

impl<'a> Breakpoints<'a> {
    pub fn new(replay: &'a Replay<'a>, all: &'a [Breakpoint]) -> Self {
        let marked = all
            .iter()
            .filter_map(|it| Some((replay.kernel.mark_at(&it.at)?, it)));
        Self {
            replay,
            marks: marked.collect(),
            conditions: HashMap::new(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.marks.is_empty()
    }

    /// A thread that hits one here: `preferred` if it does, and else the lowest.
    pub fn hit(
        &mut self,
        (block, halt, state): (u64, &Halt, &State),
        preferred: usize,
    ) -> Result<Option<usize>, DebugError> {
        let (replay, frame) = (self.replay, halt.frames[0]);
        let scope = Scope {
            kernel: &replay.kernel,
            site: frame.site,
        };
        for (place, (_, breakpoint)) in self
            .marks
            .iter()
            .enumerate()
            .filter(|it| it.1.0 == halt.mark)
        {
            let own = Some(preferred).filter(|&it| halt.lanes.has(it));
            let mut threads = own.into_iter().chain(halt.lanes.threads());
            let Some(text) = &breakpoint.condition else {
                return Ok(threads.next());
            };
            let key = (place, frame.site);
            if let Entry::Vacant(entry) = self.conditions.entry(key) {
                let condition =
                    compile(text, scope).and_then(|it| match it.is_number(scope.types()) {
                        true => Ok(it),
                        false => {
                            Err("it is not a number or a comparison, such as `i == 999`".into())
                        }
                    });
                entry.insert(condition.map_err(|why| {
                    DebugError::Refused(format!(
                        "the condition `{text}` at {}: {why}",
                        breakpoint.at
                    ))
                })?);
            }
            let view = View {
                replay,
                state,
                types: scope.types(),
                labels: &Labels::default(),
                block,
                frame_start: frame.start,
            };
            let condition = &self.conditions[&key];
            if let Some(thread) = threads.find(|&it| condition.holds(&view, it)) {
                return Ok(Some(thread));
            }
        }
        Ok(None)
    }
}

/// The first hit in these blocks, or the last.
pub fn search(
    replay: &Replay,
    breakpoints: &[Breakpoint],
    blocks: Range<u64>,
    direction: Direction,
) -> Result<Option<Position>, DebugError> {
    if Breakpoints::new(replay, breakpoints).is_empty() {
        return Ok(None);
    }
    // Blocks run only forwards, so a search back takes ever longer stretches of them.
    let (mut rest, mut stretch) = (blocks, 1u64);
    while !rest.is_empty() {
        let start = match direction {
            Direction::Forward => rest.start,
            Direction::Backward => rest.end.saturating_sub(stretch).max(rest.start),
        };
        let found = replay.apart(|| {
            let mut searcher = Searcher {
                replay,
                breakpoints: Breakpoints::new(replay, breakpoints),
                blocks: start..rest.end,
                direction,
                running: HashMap::new(),
                log: Log::default(),
                found: Ok(None),
            };
            replay.run(start..rest.end, &mut searcher);
            searcher.found
        })??;
        if found.is_some() {
            return Ok(found);
        }
        (rest.end, stretch) = (start, stretch.saturating_mul(4));
    }
    Ok(None)
}

/// It reads global memory as the engine leaves it, so each block's state has only its own memory.
struct Searcher<'a> {
    replay: &'a Replay<'a>,
    breakpoints: Breakpoints<'a>,
    blocks: Range<u64>,
    direction: Direction,
    running: HashMap<u64, (Logger<'a>, State)>,
    log: Log,
    found: Result<Option<Position>, DebugError>,
}

impl Searcher<'_> {
    fn apply(&mut self, block: u64) {
        let Some((_, state)) = self.running.get_mut(&block) else {
            return;
        };
        let needs_memory = self
            .breakpoints
            .marks
            .iter()
            .any(|it| it.1.condition.is_some());
        for event in self.log.events.drain(..) {
            let Event::Halt(halt) = &event else {
                if needs_memory {
                    state.apply(&event, &self.log.data);
                }
                continue;
            };
            state.apply(&event, &self.log.data);
            let is_superseded = matches!(self.found, Ok(Some(it)) if it.block > block);
            let position = |thread: usize| Position {
                launch: self.replay.number,
                block,
                thread: thread as u32,
                moment: Moment {
                    thread: thread as u32,
                    mark: halt.mark,
                    hit: state.hits(halt.mark, thread),
                },
            };
            let found = self.breakpoints.hit((block, halt, state), 0);
            if found != Ok(None) && !is_superseded && !replay::is_stopped() {
                self.found = found.map(|it| it.map(position));
                if self.found.is_err() || self.direction == Direction::Forward {
                    replay::stop();
                }
            }
        }
        self.log.data.clear();
    }
}

impl Observer for Searcher<'_> {
    fn wants_probes(&self) -> bool {
        true
    }

    fn block_start(&mut self, block: u64) {
        let (kernel, threads) = (&self.replay.kernel, self.replay.threads());
        if self.blocks.contains(&block) {
            let state = State::new(kernel.marks(), threads);
            self.running
                .insert(block, (Logger::new(kernel, threads), state));
        }
    }

    fn block_end(&mut self, block: u64) {
        self.running.remove(&block);
        if self.running.is_empty() && block + 1 >= self.blocks.end {
            replay::stop();
        }
    }

    fn probe(&mut self, probe: &Probe) {
        if let Some((logger, _)) = self.running.get_mut(&probe.block) {
            logger.probe(probe, &mut self.log);
            if !self.log.events.is_empty() {
                self.apply(probe.block);
            }
        }
    }

    fn access(&mut self, at: At, access: &Access) {
        if access.space == Space::Shared && self.running.contains_key(&at.block) {
            self.log.add_access(access);
            self.apply(at.block);
        }
    }
}

/// When a thread calls `printf` for the time with this number, from 0.
pub fn printed(replay: &Replay, at: Position, number: u32) -> Result<Option<Moment>, DebugError> {
    struct Listener<'a> {
        at: Position,
        tracker: Tracker<'a>,
        moments: Vec<Moment>,
        wanted: usize,
    }
    impl Observer for Listener<'_> {
        fn wants_probes(&self) -> bool {
            true
        }

        fn probe(&mut self, probe: &Probe) {
            if probe.block == self.at.block {
                self.tracker.probe(probe);
            }
        }

        fn printed(&mut self, at: At, thread: usize, _: &[u8]) {
            if (at.block, thread as u32) == (self.at.block, self.at.thread) {
                self.moments.push(self.tracker.statement(thread));
                (self.moments.len() > self.wanted).then(replay::stop);
            }
        }

        fn block_end(&mut self, block: u64) {
            (block == self.at.block).then(replay::stop);
        }
    }
    replay.apart(|| {
        let mut listener = Listener {
            at,
            tracker: Tracker::new(&replay.kernel, replay.threads()),
            moments: Vec::new(),
            wanted: number as usize,
        };
        replay.run(at.block..at.block + 1, &mut listener);
        listener.moments.get(number as usize).copied()
    })
}
