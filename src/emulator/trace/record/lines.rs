//! Sums up the counts of instructions as those of the source's lines.

use std::collections::BTreeMap;
use std::ops::AddAssign;

use super::sites::Sites;
use crate::emulator::findings::SourceLine;
use crate::emulator::trace::describe::Unrolling;
use crate::emulator::trace::{Line, Operation, Traffic};

/// How warps came to some code, as in [`Line`].
#[derive(Clone, Copy, Default)]
pub struct Reached {
    pub executions: u64,
    pub active_lanes: u64,
    pub divergent: u64,
}

#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub reached: Reached,
    /// Global and then shared, by [`Operation`].
    traffic: [[Traffic; 3]; 2],
}

/// By line, and then by instruction.
#[derive(Default)]
pub struct Tallies(BTreeMap<Option<SourceLine>, BTreeMap<usize, Tally>>);

impl AddAssign for Reached {
    fn add_assign(&mut self, other: Self) {
        self.executions += other.executions;
        self.active_lanes += other.active_lanes;
        self.divergent += other.divergent;
    }
}

impl Tally {
    pub fn add_traffic(&mut self, traffic: &[[Traffic; 3]; 2]) {
        let sums = self.traffic.as_flattened_mut().iter_mut();
        (sums.zip(traffic.as_flattened())).for_each(|(sum, more)| *sum += *more);
    }

    fn does(&self, operation: Operation) -> bool {
        (self.traffic.iter()).any(|space| space[operation as usize].requests > 0)
    }
}

impl Tallies {
    /// That of a site, by one worker's number for it.
    pub fn of(&mut self, sites: &Sites, number: usize) -> &mut Tally {
        let site = sites.sites[number];
        let line = self.0.entry(sites.lines[site.line].clone()).or_default();
        line.entry(site.instruction).or_default()
    }

    /// Every line that any worker met, in order.
    pub fn into_lines(self, unrolling: &Unrolling) -> Vec<Line> {
        let lines = self.0.into_iter();
        (lines.map(|(at, tallies)| line(at, &tallies, unrolling))).collect()
    }
}

/// The instruction that stands for a line: a write, or else a divergent load, or else any.
fn representative(tallies: &BTreeMap<usize, Tally>) -> Option<usize> {
    let rank = |(_, it): &(&usize, &Tally)| {
        let writes = it.does(Operation::Store) || it.does(Operation::Atomic);
        let divergent = if writes { 0 } else { it.reached.divergent };
        let loads = it.does(Operation::Load) && divergent > 0;
        (writes, loads, divergent, it.reached.executions)
    };
    tallies.iter().max_by_key(rank).map(|(&site, _)| site)
}

fn line(at: Option<SourceLine>, tallies: &BTreeMap<usize, Tally>, unrolling: &Unrolling) -> Line {
    let mut all = Tally::default();
    for tally in tallies.values() {
        all.reached += tally.reached;
        all.add_traffic(&tally.traffic);
    }
    let [
        [global_loads, global_stores, global_atomics],
        [shared_loads, shared_stores, shared_atomics],
    ] = all.traffic;
    let reached = |site: usize| {
        tallies
            .get(&site)
            .map_or_else(Reached::default, |it| it.reached)
    };
    let site = representative(tallies).unwrap_or_default();
    let copies = unrolling.copies(site, |it| reached(it).executions);
    Line {
        at,
        executions: copies.runs(|it| reached(it).executions),
        active_lanes: copies.runs(|it| reached(it).active_lanes),
        divergent: copies.runs(|it| reached(it).divergent),
        instructions: all.reached.executions,
        global_loads,
        global_stores,
        global_atomics,
        shared_loads,
        shared_stores,
        shared_atomics,
    }
}
