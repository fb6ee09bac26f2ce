//! The observer that covers the whole launch: counts by line, and who touched which element.

use std::collections::BTreeMap;
use std::ops::AddAssign;
use std::sync::Arc;

use super::elements::Table;
use super::recording::Recording;
use super::sites::Sites;
use crate::emulator::exec::{
    Access, AccessKind, At, FaultKind, LANES, Lanes, Mask, Observer, Ordering, Space, Steps,
    lanes_of,
};
use crate::emulator::findings::SourceLine;
use crate::emulator::observing::{WarpRequest, warp_lanes};
use crate::emulator::trace::{BANK_BYTES, Line, Operation, Request, SECTOR_BYTES, Traffic};

const RECENT: usize = 16;

#[derive(Clone, Copy, Default)]
struct Tally {
    executions: u64,
    active_lanes: u64,
    divergent: u64,
    /// Global and then shared, by [`Operation`].
    traffic: [[Traffic; 3]; 2],
}

pub struct Counter<'a> {
    recording: &'a Recording<'a>,
    threads: u32,
    sites: Sites,
    /// By the number of the site.
    tallies: Vec<Tally>,
    latest: Vec<Option<CostedRequest>>,
    /// By allocation id. None is for one that is not listed.
    recent: [Option<(u64, Option<Arc<Table>>)>; RECENT],
    /// Those of the fault that is about to be heard.
    refused: [u64; LANES],
    /// Whether a block may have learned something from another by an atomic or volatile read.
    pub polled: bool,
}

impl<'a> Counter<'a> {
    pub fn new(recording: &'a Recording<'a>) -> Self {
        Self {
            recording,
            threads: recording.launch.threads_per_block(),
            sites: Sites::new(recording.circumstances.launched_at.as_ref()),
            tallies: Vec::new(),
            latest: Vec::new(),
            recent: Default::default(),
            refused: [0; LANES],
            polled: false,
        }
    }

    #[inline]
    fn tally(&mut self, at: At) -> &mut Tally {
        let number = self.sites.number(at);
        if self.tallies.len() <= number {
            self.tallies.resize(number + 1, Tally::default());
        }
        &mut self.tallies[number]
    }

    fn first_thread(&self, at: At, warp: usize) -> u64 {
        at.block * u64::from(self.threads) + (warp * LANES) as u64
    }

    fn count(&mut self, at: At, access: &WarpRequest) {
        let number = self.sites.number(at);
        if self.latest.len() <= number {
            self.latest.resize_with(number + 1, || None);
        }
        let latest = &mut self.latest[number];
        latest.take_if(|it| !it.is_like(access));
        let cost = latest
            .get_or_insert_with(|| CostedRequest::new(access))
            .cost;
        let (space, operation) = (access.space == Space::Shared, Operation::from(access.kind));
        self.tally(at).traffic[usize::from(space)][operation as usize] += Traffic {
            requests: (!access.continues >> access.warp & 1).into(),
            worst_block: at.block,
            ..cost
        };
    }
}

/// An instruction's latest request. Its next is mostly the same but further along, at the same cost.
struct CostedRequest {
    space: Space,
    lanes: Mask,
    addresses: [u64; LANES],
    cost: Traffic,
}

impl CostedRequest {
    fn new(access: &WarpRequest) -> Self {
        let request = Request {
            operation: Operation::from(access.kind),
            lanes: access.lanes,
            size: access.size,
            addresses: &access.addresses,
        };
        let bytes = request.bytes();
        let (transactions, ideal) = match access.space {
            Space::Shared => (request.wavefronts(), request.ideal_wavefronts()),
            _ => (request.sectors(), bytes.div_ceil(SECTOR_BYTES as u32)),
        };
        Self {
            space: access.space,
            lanes: access.lanes,
            addresses: access.addresses,
            cost: Traffic {
                transactions: transactions.into(),
                ideal: ideal.into(),
                bytes: bytes.into(),
                worst: transactions,
                worst_ideal: ideal,
                ..Traffic::default()
            },
        }
    }

    fn is_like(&self, access: &WarpRequest) -> bool {
        let moved = |lane: usize| access.addresses[lane].wrapping_sub(self.addresses[lane]);
        let shift = moved(access.lanes.trailing_zeros() as usize);
        let unit = match access.space {
            Space::Shared => BANK_BYTES.max(access.size.into()),
            _ => SECTOR_BYTES,
        };
        (self.space, self.lanes) == (access.space, access.lanes)
            && shift & (unit - 1) == 0
            && (0..LANES).fold(0, |others, lane| others | (moved(lane) ^ shift)) == 0
    }
}

impl Observer for Counter<'_> {
    fn wants_steps(&self) -> bool {
        true
    }

    fn steps(&mut self, steps: &Steps, lanes: &Lanes) {
        let is_divergent =
            |&(warp, mask): &(usize, Mask)| mask != warp_lanes(self.threads, warp as u32);
        let (divergent, active) = (lanes.by_warp().filter(is_divergent).count(), lanes.count());
        for at in steps.each() {
            let tally = self.tally(at);
            tally.executions += u64::from(lanes.warps().count_ones());
            tally.active_lanes += u64::from(active);
            tally.divergent += divergent as u64;
        }
    }

    fn access(&mut self, at: At, access: &Access) {
        if matches!(access.space, Space::Global | Space::Shared) {
            WarpRequest::each(access).for_each(|request| self.count(at, &request));
        }
        let Some(allocation) = access.allocation else {
            return;
        };
        self.polled |= access.kind != AccessKind::Store && access.ordering != Ordering::Weak;
        let first_thread = self.first_thread(at, 0);
        let recent = &mut self.recent[allocation.id as usize % RECENT];
        recent.take_if(|(id, _)| *id != allocation.id);
        let look_up = || {
            (
                allocation.id,
                self.recording.table(allocation, Some(access)),
            )
        };
        if let (_, Some(table)) = recent.get_or_insert_with(look_up) {
            for request in WarpRequest::each(access) {
                table.touch(first_thread + (request.warp * LANES) as u64, &request);
            }
        }
    }

    fn refused(&mut self, addresses: &[u64; LANES]) {
        self.refused = *addresses;
    }

    fn fault(&mut self, at: At, warp: usize, lanes: Mask, kind: &FaultKind) {
        let FaultKind::Memory(bad) = kind else { return };
        let allocation = bad.region.as_ref().and_then(|it| it.allocation.as_ref());
        let Some(table) = allocation.and_then(|it| self.recording.table(it, None)) else {
            return;
        };
        let line = self.sites.line(at);
        for lane in lanes_of(lanes) {
            let by = (
                self.first_thread(at, warp) + lane as u64,
                &self.sites.lines[line],
            );
            table.stray(self.refused[lane], bad, by);
        }
    }
}

/// Every line that any worker met, in order.
pub fn lines(counters: &[Counter]) -> Vec<Line> {
    let mut by_line: BTreeMap<&Option<SourceLine>, BTreeMap<usize, Tally>> = BTreeMap::new();
    for counter in counters {
        for (site, tally) in counter.sites.sites.iter().zip(&counter.tallies) {
            let line = by_line.entry(&counter.sites.lines[site.line]).or_default();
            *line.entry(site.instruction).or_default() += tally;
        }
    }
    let lines = by_line.into_iter();
    lines
        .map(|(at, tallies)| line(at.clone(), &tallies))
        .collect()
}

impl AddAssign<&Tally> for Tally {
    fn add_assign(&mut self, other: &Self) {
        self.executions += other.executions;
        self.active_lanes += other.active_lanes;
        self.divergent += other.divergent;
        for (sum, more) in
            (self.traffic.as_flattened_mut().iter_mut()).zip(other.traffic.as_flattened())
        {
            *sum += *more;
        }
    }
}

fn total<'a>(tallies: impl Iterator<Item = &'a Tally>) -> Tally {
    let mut sum = Tally::default();
    tallies.for_each(|tally| sum += tally);
    sum
}

/// The instructions that stand for a line. Its accesses cover every copy of an unrolled loop.
fn telling(tallies: &BTreeMap<usize, Tally>) -> Tally {
    let doing = |operations: &[Operation]| {
        let does =
            |space: &[Traffic; 3]| operations.iter().any(|&it| space[it as usize].requests > 0);
        total(tallies.values().filter(|it| it.traffic.iter().any(does)))
    };
    let (writes, loads) = (
        doing(&[Operation::Store, Operation::Atomic]),
        doing(&[Operation::Load]),
    );
    if writes.executions > 0 {
        return writes;
    }
    if loads.divergent > 0 {
        return loads;
    }
    let instructions = tallies.values().copied();
    instructions
        .max_by_key(|it| (it.divergent, it.executions))
        .unwrap_or_default()
}

fn line(at: Option<SourceLine>, tallies: &BTreeMap<usize, Tally>) -> Line {
    let all = total(tallies.values());
    let [
        [global_loads, global_stores, global_atomics],
        [shared_loads, shared_stores, shared_atomics],
    ] = all.traffic;
    let telling = telling(tallies);
    Line {
        at,
        executions: telling.executions,
        active_lanes: telling.active_lanes,
        divergent: telling.divergent,
        instructions: all.executions,
        global_loads,
        global_stores,
        global_atomics,
        shared_loads,
        shared_stores,
        shared_atomics,
    }
}
