//! One block's detail, indexed for the questions that the views ask.

use std::sync::Arc;

use super::Recorded;
use super::timeline::{self, Moment};
use crate::emulator::trace::{
    Access, BlockTrace, Event, Issue, Line, Operation, Place, Traffic, each_lane,
};
use crate::geometry::WARP_SIZE;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Memory {
    Global,
    Shared,
}

impl Memory {
    /// A line's reads, writes and atomics.
    pub fn traffic(self, line: &Line) -> [Traffic; 3] {
        match self {
            Self::Global => [line.global_loads, line.global_stores, line.global_atomics],
            Self::Shared => [line.shared_loads, line.shared_stores, line.shared_atomics],
        }
    }

    /// Whether the hardware makes a request of this memory for an access.
    fn serves(self, access: &Access) -> bool {
        !matches!(access.issue, Issue::Absorbed | Issue::Tiled)
            && matches!(
                (self, access.place),
                (Self::Global, Place::Global(_)) | (Self::Shared, Place::Shared)
            )
    }

    /// What one request costs.
    pub fn cost(self, access: &Access) -> Traffic {
        match self {
            Self::Global => access.request().in_sectors(),
            Self::Shared => access.request().in_wavefronts(),
        }
    }
}

/// One request, with where and when it was made.
#[derive(Clone, Copy, Debug)]
pub struct LoggedAccess<'a> {
    pub access: &'a Access,
    pub warp: u32,
    pub line: usize,
    pub moment: usize,
    /// The sectors or wavefronts that it need not have taken.
    pub waste: u32,
}

impl LoggedAccess<'_> {
    /// The threads that took part, by number in the block, with their lanes.
    pub fn threads(&self) -> impl Iterator<Item = (u32, usize)> + use<> {
        let first = self.warp * WARP_SIZE;
        each_lane(self.access.lanes).map(move |lane| (first + lane as u32, lane))
    }
}

/// What a thread did at a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// So many times.
    Ran(u32),
    /// Others of its warp ran the line while it waited.
    MaskedOff,
    /// It had returned.
    Left,
    /// Its whole warp passed the line by.
    Skipped,
}

#[derive(Debug)]
pub struct BlockAnalysis {
    pub trace: Arc<BlockTrace>,
    pub moments: Vec<Moment>,
    /// By step: its moment, and its waste.
    facts: Vec<(u32, u32)>,
    /// By warp: the steps that are accesses.
    by_warp: Vec<Vec<usize>>,
    shared_writes: Vec<usize>,
    /// By line: its first moment.
    begins: Vec<Option<usize>>,
    /// By thread, if it exited: the last moment in which it did more than that.
    ends: Vec<Option<usize>>,
    /// By thread: the moment at which a fault stopped it.
    faults: Vec<Option<usize>>,
    /// By line. In PTX, skipping a kernel's last `if` looks just like returning.
    returns: Vec<bool>,
}

impl BlockAnalysis {
    pub fn new(recorded: &Recorded, trace: Arc<BlockTrace>) -> Self {
        let Recorded { launch, code, .. } = recorded;
        let may_return = |line: &Line| line.at.as_ref().is_none_or(|at| code.may_return(at));
        let warps = launch.shape.warps_per_block() as usize;
        let moments = timeline::moments(&trace.steps, warps);
        let mut analysis = Self {
            facts: vec![(0, 0); trace.steps.len()],
            by_warp: vec![Vec::new(); warps],
            shared_writes: Vec::new(),
            begins: vec![None; launch.lines.len()],
            ends: ends(&Event::Exit, &trace, &moments, warps),
            faults: ends(&Event::Fault, &trace, &moments, warps),
            returns: launch.lines.iter().map(may_return).collect(),
            moments,
            trace,
        };
        analysis.index();
        analysis
    }

    fn index(&mut self) {
        for (number, moment) in self.moments.iter().enumerate() {
            self.begins[moment.line].get_or_insert(number);
            for &step in &moment.accesses {
                self.facts[step].0 = number as u32;
            }
        }
        for (index, step) in self.trace.steps.iter().enumerate() {
            let Some(access) = step.access() else {
                continue;
            };
            let mut memories = [Memory::Global, Memory::Shared].into_iter();
            let cost = memories
                .find(|it| it.serves(access))
                .map(|it| it.cost(access));
            self.facts[index].1 = cost.map_or(0, |it| it.worst.saturating_sub(it.worst_ideal));
            self.by_warp[step.warp as usize].push(index);
            if access.place == Place::Shared && access.operation != Operation::Load {
                self.shared_writes.push(index);
            }
        }
    }

    fn logged(&self, index: usize) -> Option<LoggedAccess<'_>> {
        let (step, (moment, waste)) = (&self.trace.steps[index], self.facts[index]);
        Some(LoggedAccess {
            access: step.access()?,
            warp: step.warp,
            line: step.line,
            moment: moment as usize,
            waste,
        })
    }

    fn each<'a>(
        &'a self,
        steps: &'a [usize],
    ) -> impl DoubleEndedIterator<Item = LoggedAccess<'a>> + Clone {
        steps.iter().filter_map(|&step| self.logged(step))
    }

    /// Every request at a line, or in the whole kernel.
    pub fn all(&self, line: Option<usize>) -> impl Iterator<Item = LoggedAccess<'_>> + Clone {
        let steps = self.trace.steps.iter().enumerate();
        let steps = steps.filter(move |(_, step)| line.is_none_or(|line| step.line == line));
        steps.filter_map(|(index, _)| self.logged(index))
    }

    pub fn during(&self, moment: usize) -> impl Iterator<Item = LoggedAccess<'_>> + Clone {
        self.each(self.moments.get(moment).map_or(&[], |it| &it.accesses))
    }

    pub fn shared_writes(&self) -> impl DoubleEndedIterator<Item = LoggedAccess<'_>> {
        self.each(&self.shared_writes)
    }

    fn of_warp(
        &self,
        warp: u32,
        line: Option<usize>,
    ) -> impl Iterator<Item = LoggedAccess<'_>> + Clone {
        let own = self.each(&self.by_warp[warp as usize]);
        own.filter(move |it| line.is_none_or(|line| it.line == line))
    }

    pub fn of_thread(
        &self,
        thread: u32,
        line: Option<usize>,
    ) -> impl Iterator<Item = LoggedAccess<'_>> + Clone {
        let own = self.of_warp(thread / WARP_SIZE, line);
        own.filter(move |it| it.access.lanes >> (thread % WARP_SIZE) & 1 == 1)
    }

    pub fn requests(
        &self,
        memory: Memory,
        warp: u32,
        line: Option<usize>,
    ) -> Vec<LoggedAccess<'_>> {
        let own = self.of_warp(warp, line);
        own.filter(|it| memory.serves(it.access)).collect()
    }

    /// The warp that made the most wasteful request.
    pub fn worst_warp(&self, memory: Memory, line: Option<usize>) -> Option<u32> {
        let all = self.all(line).filter(|it| memory.serves(it.access));
        all.min_by_key(|it| !it.waste).map(|it| it.warp)
    }

    /// The first `bytes` of shared memory after a moment. None is unwritten.
    pub fn shared_after(&self, moment: usize, bytes: usize) -> Vec<Option<u8>> {
        let mut shared = vec![None; bytes];
        let writes = self.shared_writes().filter(|it| it.moment <= moment);
        writes.for_each(|it| it.access.apply(&mut shared));
        shared
    }

    /// What each thread of a warp did at a line. `threads` is the size of the block.
    pub fn parts(&self, line: usize, warp: u32, threads: u32) -> Vec<Part> {
        let own = (warp * WARP_SIZE) as usize..((warp + 1) * WARP_SIZE).min(threads) as usize;
        let counts = self.trace.lines.get(line).and_then(Option::as_ref);
        // Where the source did not tell the copies of an unrolled line apart, barriers may.
        let rounds = self.rounds_at(line, warp);
        let runs = |thread: usize| {
            counts
                .map_or(0, |it| it.runs[thread])
                .max(rounds[thread % 32])
        };
        let reached = counts.map_or(0, |it| it.reached[warp as usize]);
        let any_ran = own.clone().any(|thread| runs(thread) > 0);
        let has_left = |thread: usize| {
            // In a block where nobody came to the line, go by the order of the source.
            let ends_before = |end: usize| match self.begins[line] {
                Some(begin) => end < begin,
                None => self.moments[end].line < line,
            };
            let end = self.ends[thread].filter(|end| self.returns[self.moments[*end].line]);
            let end = self.faults[thread].or(end);
            reached >> (thread % 32) & 1 == 0 && end.is_some_and(ends_before)
        };
        let part = |thread| match runs(thread) {
            0 if has_left(thread) => Part::Left,
            0 if any_ran => Part::MaskedOff,
            0 => Part::Skipped,
            times => Part::Ran(times),
        };
        own.map(part).collect()
    }

    /// By lane: between how many pairs of barriers it used memory at a line.
    fn rounds_at(&self, line: usize, warp: u32) -> [u32; 32] {
        let (mut rounds, mut counted) = ([0; 32], (0, 0));
        for request in self.of_warp(warp, Some(line)) {
            let round = self.moments[request.moment].round;
            let seen = if counted.0 == round { counted.1 } else { 0 };
            each_lane(request.access.lanes & !seen).for_each(|lane| rounds[lane] += 1);
            counted = (round, seen | request.access.lanes);
        }
        rounds
    }

    pub fn diverged(&self, line: usize, warp: u32) -> bool {
        let counts = self.trace.lines.get(line).and_then(Option::as_ref);
        counts.is_some_and(|it| it.divergent >> warp & 1 == 1)
    }
}

/// By thread: its last moment, if it ended in this way. The line of an exit itself does not count.
fn ends(way: &Event, trace: &BlockTrace, moments: &[Moment], warps: usize) -> Vec<Option<usize>> {
    let mut ends = vec![None; warps * WARP_SIZE as usize];
    for exit in trace.steps.iter().filter(|step| step.event == *way) {
        let (warp, mut lanes) = (exit.warp as usize, exit.lanes);
        let earlier = moments.iter().enumerate().rev();
        for (number, moment) in
            earlier.filter(|(_, it)| *way == Event::Fault || it.line != exit.line)
        {
            for lane in each_lane(lanes & moment.lanes[warp]) {
                ends[warp * WARP_SIZE as usize + lane] = Some(number);
            }
            lanes &= !moment.lanes[warp];
            if lanes == 0 {
                break;
            }
        }
    }
    ends
}
