//! The observer that writes down everything that some blocks do.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::budget::{self, Budget};
use super::sites::Sites;
use crate::emulator::exec::{
    self, AccessKind, At, FaultKind, LANES, Lanes, Mask, Observer, Problem, Space, Steps, lanes_of,
};
use crate::emulator::findings::SourceLine;
use crate::emulator::observing::{PerBlock, WarpRequest, warp_lanes};
use crate::emulator::trace::wire::Numbering;
use crate::emulator::trace::{
    Access, BlockTrace, Event, LineThreads, Operation, Place, Provenance, Step,
};

/// Which blocks to write down.
#[derive(Clone, Copy)]
pub struct Wanted<'a> {
    /// This one is kept even if its budget cuts it short.
    pub chief: (u64, &'a Budget),
    /// Others are kept while they fit whole.
    pub others: &'a Budget,
    /// Set when the chief has ended.
    pub done: &'a AtomicBool,
}

/// How often a warp's lanes ran one instruction.
#[derive(Clone, Default)]
struct Runs {
    reached: Mask,
    whole: u32,
    partial: Option<Box<[u32; LANES]>>,
}

#[derive(Default)]
struct Draft {
    /// Until the end a step's line is the worker's own number, and a buffer is named by its address.
    steps: Vec<Step>,
    /// By site, and then by warp.
    runs: Vec<Runs>,
    cut_short: bool,
    /// The line and the lanes of each warp's latest step since the last barrier.
    latest: [(usize, Mask); LANES],
}

pub struct DetailRecorder<'a> {
    wanted: Wanted<'a>,
    threads: u32,
    shared: Vec<exec::SharedArray>,
    sites: Sites,
    drafts: PerBlock<Option<Draft>>,
    written: Vec<BlockTrace>,
    refused: [u64; LANES],
    /// The line of the latest arrival at a barrier, and its warp.
    arrival: (usize, u32),
}

impl<'a> DetailRecorder<'a> {
    pub fn new(
        launch: &exec::Launch,
        launched_at: Option<&SourceLine>,
        wanted: Wanted<'a>,
    ) -> Self {
        Self {
            wanted,
            threads: launch.threads_per_block(),
            shared: launch.shared_arrays(),
            sites: Sites::new(launched_at),
            drafts: PerBlock::default(),
            written: Vec::new(),
            refused: [0; LANES],
            arrival: (0, 0),
        }
    }

    fn warps(&self) -> usize {
        (self.threads as usize).div_ceil(LANES)
    }

    fn budget(&self, block: u64) -> &'a Budget {
        match self.wanted.chief {
            (chief, budget) if chief == block => budget,
            _ => self.wanted.others,
        }
    }

    #[inline]
    fn is_writing(&mut self, block: u64) -> bool {
        self.drafts
            .get(block)
            .as_ref()
            .is_some_and(|it| !it.cut_short)
    }

    fn push(&mut self, block: u64, step: Step) {
        let fits = self.budget(block).take(step.bytes());
        match self.drafts.get(block) {
            Some(draft) if fits => {
                draft.latest[step.warp as usize] = (step.line, step.lanes);
                if matches!(step.event, Event::Release { .. }) {
                    draft.latest = Default::default();
                }
                draft.steps.push(step);
            }
            Some(draft) if block == self.wanted.chief.0 => draft.cut_short = true,
            draft => *draft = None,
        }
    }

    #[inline]
    fn note(&mut self, at: At, (warp, lanes): (usize, Mask), event: impl FnOnce() -> Event) {
        if self.is_writing(at.block) {
            let (warp, line, event) = (warp as u32, self.sites.line(at), event());
            self.push(
                at.block,
                Step {
                    warp,
                    lanes,
                    line,
                    event,
                },
            );
        }
    }

    fn count(&mut self, at: At, (warp, lanes): (usize, Mask)) {
        let (site, warps) = (self.sites.number(at), self.warps());
        let (line, whole) = (
            self.sites.sites[site].line,
            warp_lanes(self.threads, warp as u32),
        );
        let Some(draft) = self.drafts.get(at.block) else {
            return;
        };
        if draft.runs.len() < (site + 1) * warps {
            draft.runs.resize((site + 1) * warps, Runs::default());
        }
        let runs = &mut draft.runs[site * warps + warp];
        runs.reached |= lanes;
        if lanes == whole {
            runs.whole = runs.whole.saturating_add(1);
        } else {
            let counts = runs.partial.get_or_insert_default();
            lanes_of(lanes).for_each(|lane| counts[lane] = counts[lane].saturating_add(1));
        }
        let latest = draft.latest.get(warp).copied();
        if at.location.is_some() && latest != Some((line, lanes)) {
            self.note(at, (warp, lanes), || Event::Enter);
        }
    }

    fn line_threads(&self, runs: &[Runs]) -> Vec<Option<LineThreads>> {
        let mut by_line = vec![Vec::new(); self.sites.lines.len()];
        for (site, warps) in self.sites.sites.iter().zip(runs.chunks(self.warps())) {
            if warps.iter().any(|it| it.reached != 0) {
                by_line[site.line].push(warps);
            }
        }
        by_line.iter().map(|sites| self.threads_of(sites)).collect()
    }

    fn threads_of(&self, sites: &[&[Runs]]) -> Option<LineThreads> {
        let narrowest = sites.iter().min_by_key(|warps| {
            let threads: u32 = warps.iter().map(|it| it.reached.count_ones()).sum();
            let most = |it: &Runs| it.count(it.reached.trailing_zeros() as usize % LANES);
            (threads, Reverse(warps.iter().map(most).max()))
        })?;
        let of_warp = |warp: usize| sites.iter().map(move |warps| &warps[warp]);
        let diverged =
            (0..self.warps()).filter(|&warp| of_warp(warp).any(|it| it.partial.is_some()));
        Some(LineThreads {
            runs: (0..self.threads as usize)
                .map(|it| narrowest[it / LANES].count(it % LANES))
                .collect(),
            reached: (0..self.warps())
                .map(|warp| of_warp(warp).fold(0, |all, it| all | it.reached))
                .collect(),
            divergent: diverged.fold(0, |warps, warp| warps | 1 << warp),
        })
    }

    /// The blocks that were kept, with their lines and buffers numbered as the launch has them.
    pub fn finish(mut self, numbering: &Numbering, provenance: Provenance) -> Vec<BlockTrace> {
        for block in self.drafts.unfinished() {
            self.block_end(block);
        }
        let lines = self.sites.lines.iter();
        let lines: Vec<_> = lines
            .map(|it| numbering.lines.binary_search(it).ok())
            .collect();
        for block in &mut self.written {
            block.provenance = provenance;
            // A replay among other blocks may run a line that the launch did not.
            block.steps.retain_mut(|step| {
                if let Event::Access(access) = &mut step.event
                    && let Place::Global(buffer) | Place::Constant(buffer) = &mut access.place
                {
                    *buffer = numbering
                        .buffers
                        .iter()
                        .position(|&it| Some(it as usize) == *buffer);
                }
                lines[step.line].map(|line| step.line = line).is_some()
            });
            let own = std::mem::replace(&mut block.lines, vec![None; numbering.lines.len()]);
            for (threads, line) in own.into_iter().zip(&lines) {
                if let Some(line) = line {
                    block.lines[*line] = threads;
                }
            }
        }
        self.written
    }
}

impl Runs {
    fn count(&self, lane: usize) -> u32 {
        self.whole
            .saturating_add(self.partial.as_ref().map_or(0, |counts| counts[lane]))
    }
}

fn place(space: Space, buffer: Option<u64>) -> Option<Place> {
    let buffer = buffer.map(|address| address as usize);
    match space {
        Space::Global => Some(Place::Global(buffer)),
        Space::Constant => Some(Place::Constant(buffer)),
        Space::Shared => Some(Place::Shared),
        Space::Local | Space::Param => None,
    }
}

fn copy_of(access: &WarpRequest, place: Place) -> Access {
    let (size, each) = (access.size as usize, access.size as usize / access.elements);
    let pack = |value: &dyn Fn(usize, usize) -> u64| {
        let mut bytes = vec![0; size * LANES];
        for lane in lanes_of(access.lanes) {
            for (element, part) in bytes[lane * size..][..size].chunks_mut(each).enumerate() {
                part.copy_from_slice(&value(lane, element).to_le_bytes()[..each]);
            }
        }
        bytes
    };
    let moved = pack(&|lane, element| access.value(lane, element));
    let (values, previous) = match access.kind {
        AccessKind::Atomic => (pack(&|lane, _| access.updated(lane)), moved),
        _ => (moved, Vec::new()),
    };
    Access {
        operation: Operation::from(access.kind),
        place,
        lanes: access.lanes,
        size: access.size,
        addresses: of_lanes(access.lanes, |lane| access.addresses[lane]),
        refused: false,
        values,
        previous,
    }
}

/// An idle lane's register holds whatever it held before, so its address is given as 0.
fn of_lanes(lanes: Mask, address: impl Fn(usize) -> u64) -> [u64; LANES] {
    std::array::from_fn(|lane| {
        if lanes >> lane & 1 == 1 {
            address(lane)
        } else {
            0
        }
    })
}

impl Observer for DetailRecorder<'_> {
    fn block_start(&mut self, block: u64) {
        let draft = (!self.budget(block).is_spent()).then(Draft::default);
        *self.drafts.start(block, || None) = draft;
    }

    fn block_end(&mut self, block: u64) {
        let Some(mut draft) = self.drafts.end(block).take() else {
            return;
        };
        let (lines, is_chief) = (self.line_threads(&draft.runs), block == self.wanted.chief.0);
        self.wanted.done.fetch_or(is_chief, Relaxed);
        if is_chief || self.wanted.others.take(budget::of_lines(&lines)) {
            // Between barriers, a reader follows one warp after another.
            let ends_phase = |step: &Step| matches!(step.event, Event::Release { .. });
            for phase in draft.steps.split_mut(ends_phase) {
                phase.sort_by_key(|step| step.warp);
            }
            draft.steps.shrink_to_fit();
            self.written.push(BlockTrace {
                block,
                steps: draft.steps,
                lines,
                cut_short: draft.cut_short,
                provenance: Provenance::Recorded,
            });
        }
    }

    fn wants_steps(&self) -> bool {
        true
    }

    fn steps(&mut self, steps: &Steps, lanes: &Lanes) {
        if self.drafts.get(steps.block).is_some() {
            for at in steps.each() {
                lanes.by_warp().for_each(|warp| self.count(at, warp));
            }
        }
    }

    fn access(&mut self, at: At, access: &exec::Access) {
        if self.is_writing(at.block)
            && let Some(place) = place(access.space, access.allocation.map(|it| it.address))
        {
            for request in WarpRequest::each(access) {
                self.note(at, (request.warp, request.lanes), || {
                    Event::Access(Box::new(copy_of(&request, place)))
                });
            }
        }
    }

    fn barrier_arrive(&mut self, at: At, lanes: &Lanes, _: u32) {
        self.arrival = (self.sites.line(at), lanes.warps().ilog2());
        (lanes.by_warp()).for_each(|warp| self.note(at, warp, || Event::Arrive));
    }

    fn barrier_release(&mut self, block: u64, _: u32, warps: u32) {
        if self.is_writing(block) {
            let (line, warp) = self.arrival;
            let (lanes, event) = (warp_lanes(self.threads, warp), Event::Release { warps });
            self.push(
                block,
                Step {
                    warp,
                    lanes,
                    line,
                    event,
                },
            );
        }
    }

    fn warp_sync(&mut self, at: At, lanes: &Lanes) {
        (lanes.by_warp()).for_each(|warp| self.note(at, warp, || Event::WarpSync));
    }

    fn exit(&mut self, at: At, lanes: &Lanes) {
        (lanes.by_warp()).for_each(|warp| self.note(at, warp, || Event::Exit));
    }

    fn refused(&mut self, addresses: &[u64; LANES]) {
        self.refused = *addresses;
    }

    fn fault(&mut self, at: At, warp: usize, lanes: Mask, kind: &FaultKind) {
        if let FaultKind::Memory(bad) = kind
            && let Some(region) = bad
                .region
                .as_ref()
                .filter(|_| bad.problem == Problem::OutOfBounds)
            && let Some(place) = place(bad.space, Some(region.address))
        {
            let mut arrays = self.shared.iter().filter(|_| place == Place::Shared);
            let array = arrays.find(|it| it.address == region.address as u32);
            let shift = array.map_or(0, |it| u64::from(it.offset).wrapping_sub(region.address));
            let access = Access {
                operation: Operation::from(bad.access),
                place,
                lanes,
                size: bad.size,
                addresses: of_lanes(lanes, |lane| self.refused[lane].wrapping_add(shift)),
                refused: true,
                values: Vec::new(),
                previous: Vec::new(),
            };
            self.note(at, (warp, lanes), || Event::Access(Box::new(access)));
        }
        self.note(at, (warp, lanes), || Event::Fault);
    }
}
