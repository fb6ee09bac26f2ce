//! A block's steps as moments: all of its warps going through the source together.
//!
//! The emulator runs one warp at a time as far as each barrier. Between barriers warps may run in
//! any order, so setting them side by side is as true a picture, and far easier to follow.

use std::collections::{BTreeSet, VecDeque};

use crate::emulator::trace::{Event, Lanes, Step};

#[derive(Debug)]
pub struct Moment {
    /// An index into the launch's lines.
    pub line: usize,
    /// Its accesses, as indices into the block's steps.
    pub accesses: Vec<usize>,
    /// By warp: the lanes that used memory or, if none did, that ran the line.
    pub lanes: Vec<Lanes>,
    pub is_barrier: bool,
    /// How many barriers came before it.
    pub round: usize,
}

/// One warp's stay on one line.
#[derive(Default)]
struct Visit {
    line: usize,
    entered: Lanes,
    accessed: Lanes,
    accesses: Vec<usize>,
    waits: bool,
}

impl Visit {
    fn is_eventful(&self) -> bool {
        self.waits || !self.accesses.is_empty()
    }
}

pub(super) fn moments(steps: &[Step], warps: usize) -> Vec<Moment> {
    let (mut moments, mut first) = (Vec::new(), 0);
    let rounds = steps.split_inclusive(|step| matches!(step.event, Event::Release { .. }));
    for (round, steps) in rounds.enumerate() {
        let mut queues: Vec<_> = visits(steps, first, warps)
            .into_iter()
            .map(without_shuffled_visits)
            .collect();
        moments.extend(std::iter::from_fn(|| next_moment(&mut queues, round)));
        first += steps.len();
    }
    moments
}

fn visits(steps: &[Step], first: usize, warps: usize) -> Vec<Vec<Visit>> {
    let mut all: Vec<Vec<Visit>> = (0..warps).map(|_| Vec::new()).collect();
    for (index, step) in (first..).zip(steps) {
        let visits = &mut all[step.warp as usize];
        if matches!(step.event, Event::Release { .. }) {
            continue;
        }
        let mut visit = visits.pop_if(|it| it.line == step.line).unwrap_or_default();
        visit.line = step.line;
        visit.entered |= step.lanes;
        visit.waits |= step.event == Event::Arrive;
        if let Some(access) = step.access() {
            visit.accessed |= access.lanes;
            visit.accesses.push(index);
        }
        visits.push(visit);
    }
    all
}

/// The compiler shuffles the arithmetic of neighbouring lines. Drops the visits that only show that.
fn without_shuffled_visits(visits: Vec<Visit>) -> VecDeque<Visit> {
    let eventful = visits.iter().filter(|it| it.is_eventful());
    let eventful: BTreeSet<usize> = eventful.map(|it| it.line).collect();
    let (mut kept, mut seen) = (VecDeque::new(), BTreeSet::new());
    for visit in visits {
        if visit.is_eventful() {
            seen.clear();
        } else if eventful.contains(&visit.line) || !seen.insert(visit.line) {
            continue;
        }
        kept.push_back(visit);
    }
    kept
}

/// Takes the earliest line that any warp is at. A barrier comes last, once all have come to it.
fn next_moment(queues: &mut [VecDeque<Visit>], round: usize) -> Option<Moment> {
    let rank = |visit: &Visit| (visit.waits, visit.line);
    let next @ (is_barrier, line) = queues.iter().filter_map(VecDeque::front).map(rank).min()?;
    let visits: Vec<Visit> = (queues.iter_mut())
        .map(|queue| {
            queue
                .pop_front_if(|it| rank(it) == next)
                .unwrap_or_default()
        })
        .collect();
    let accesses: Vec<usize> = visits.iter().flat_map(|it| &it.accesses).copied().collect();
    let lanes = |visit: &Visit| match accesses.is_empty() {
        true => visit.entered,
        false => visit.accessed,
    };
    Some(Moment {
        line,
        lanes: visits.iter().map(lanes).collect(),
        accesses,
        is_barrier,
        round,
    })
}
