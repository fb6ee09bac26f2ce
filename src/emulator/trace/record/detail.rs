//! The observer that writes down everything that some blocks do.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use foldhash::fast::FixedState;

use super::budget::{self, Budget};
use super::sites::Sites;
use super::threads::ThreadCounts;
use crate::emulator::exec::{
    self, AccessKind, At, FaultKind, LANES, Lanes, Mask, Observer, Problem, Space, Steps, Values,
    lanes_of,
};
use crate::emulator::findings::SourceLine;
use crate::emulator::trace::wire::Numbering;
use crate::emulator::trace::{
    Access, BlockTrace, Description, Event, Issue, Operation, Place, Provenance, Step,
};

/// Which blocks to write down.
#[derive(Clone, Copy)]
pub struct Wanted<'a> {
    /// This one is kept even if its budget cuts it short.
    pub focus: (u64, &'a Budget),
    /// Others are kept while they fit whole.
    pub others: &'a Budget,
    /// Set when the focus has ended.
    pub done: &'a AtomicBool,
}

#[derive(Default)]
struct Draft {
    /// Until the end a step's line is the worker's own number, and a buffer is named by its address.
    steps: Vec<Step>,
    counts: ThreadCounts,
    cut_short: bool,
    /// The line and the lanes of each warp's latest step since the last barrier.
    latest: [(usize, Mask); LANES],
}

pub struct DetailRecorder<'a> {
    wanted: Wanted<'a>,
    description: &'a Description,
    all_lanes: Lanes,
    shared: Vec<exec::SharedArray>,
    sites: Sites,
    /// By block, for those that are being written down.
    drafts: HashMap<u64, Draft, FixedState>,
    written: Vec<BlockTrace>,
    refused: [u64; LANES],
    /// The line of the latest arrival at a barrier, and its warp.
    arrival: (usize, u32),
}

impl<'a> DetailRecorder<'a> {
    pub fn new(
        launch: &exec::Launch,
        description: &'a Description,
        launched_at: Option<&SourceLine>,
        wanted: Wanted<'a>,
    ) -> Self {
        Self {
            wanted,
            description,
            all_lanes: Lanes::first(launch.threads_per_block() as usize),
            shared: launch.shared_arrays(),
            sites: Sites::new(launched_at),
            drafts: HashMap::default(),
            written: Vec::new(),
            refused: [0; LANES],
            arrival: (0, 0),
        }
    }

    fn budget(&self, block: u64) -> &'a Budget {
        match self.wanted.focus {
            (focus, budget) if focus == block => budget,
            _ => self.wanted.others,
        }
    }

    #[inline]
    fn is_writing(&self, block: u64) -> bool {
        self.drafts.get(&block).is_some_and(|it| !it.cut_short)
    }

    fn push(&mut self, block: u64, step: Step) {
        let fits = self.budget(block).take(step.bytes());
        match self.drafts.get_mut(&block) {
            Some(draft) if fits => {
                draft.latest[step.warp as usize] = (step.line, step.lanes);
                if matches!(step.event, Event::Release { .. }) {
                    draft.latest = Default::default();
                }
                draft.steps.push(step);
            }
            Some(draft) if block == self.wanted.focus.0 => draft.cut_short = true,
            _ => drop(self.drafts.remove(&block)),
        }
    }

    /// Writes a step for each of these warps, for as long as there is room.
    #[inline]
    fn note(
        &mut self,
        at: At,
        warps: impl IntoIterator<Item = (usize, Mask)>,
        event: impl Fn(usize, Mask) -> Event,
    ) {
        for (warp, lanes) in warps {
            if !self.is_writing(at.block) {
                return;
            }
            let step = Step {
                warp: warp as u32,
                lanes,
                line: self.sites.line(at),
                event: event(warp, lanes),
            };
            self.push(at.block, step);
        }
    }

    /// Notes each warp that comes to a new line, or whose lanes have changed.
    fn note_entries(&mut self, steps: &Steps, lanes: &Lanes) {
        let mut previous = None;
        for at in steps.each().filter(|it| it.location.is_some()) {
            let line = self.sites.line(at);
            if previous.replace(line) != Some(line)
                && let Some(draft) = self.drafts.get(&at.block)
            {
                let mut new = *lanes;
                let new = new.take(
                    |warp| match draft.latest[warp] == (line, lanes.mask(warp)) {
                        true => 0,
                        false => Mask::MAX,
                    },
                );
                self.note(at, new.by_warp(), |_, _| Event::Enter);
            }
        }
    }

    /// The blocks that were kept, with their lines and buffers numbered as the launch has them.
    pub fn finish(mut self, numbering: &Numbering, provenance: Provenance) -> Vec<BlockTrace> {
        for block in Vec::from_iter(self.drafts.keys().copied()) {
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

fn place(space: Space, buffer: Option<u64>) -> Option<Place> {
    let buffer = buffer.map(|address| address as usize);
    match space {
        Space::Global => Some(Place::Global(buffer)),
        Space::Constant => Some(Place::Constant(buffer)),
        Space::Shared => Some(Place::Shared),
        Space::Local | Space::Param => None,
    }
}

fn copy_of(
    access: &exec::Access,
    (warp, lanes): (usize, Mask),
    place: Place,
    issue: Issue,
) -> Access {
    let thread = |lane: usize| warp * LANES + lane;
    let (size, each) = (access.size as usize, access.size as usize / access.elements);
    let pack = |value: &dyn Fn(usize, usize) -> u64| {
        let mut bytes = vec![0; size * LANES];
        for lane in lanes_of(lanes) {
            for (element, part) in bytes[lane * size..][..size].chunks_mut(each).enumerate() {
                part.copy_from_slice(&value(lane, element).to_le_bytes()[..each]);
            }
        }
        bytes
    };
    let moved = pack(&|lane, element| access.value(thread(lane), element));
    let (values, previous) = match access.kind {
        AccessKind::Atomic => (pack(&|lane, _| access.updated(thread(lane))), moved),
        _ => (moved, Vec::new()),
    };
    Access {
        operation: Operation::from(access.kind),
        place,
        lanes,
        size: access.size,
        addresses: of_lanes(lanes, |lane| access.address(thread(lane))),
        issue,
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
    fn wants_values(&self, block: u64) -> Values {
        if self.is_writing(block) {
            Values::All
        } else {
            Values::None
        }
    }

    fn block_start(&mut self, block: u64) {
        if !self.budget(block).is_spent() {
            self.drafts.insert(block, Draft::default());
        }
    }

    fn block_end(&mut self, block: u64) {
        let Some(mut draft) = self.drafts.remove(&block) else {
            return;
        };
        let lines =
            (draft.counts).by_line(&self.sites, &self.description.unrolling, &self.all_lanes);
        let is_focus = block == self.wanted.focus.0;
        self.wanted.done.fetch_or(is_focus, Relaxed);
        if is_focus || self.wanted.others.take(budget::of_lines(&lines)) {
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

    fn wants_order(&self) -> bool {
        false
    }

    fn wants_steps(&self) -> bool {
        true
    }

    fn steps(&mut self, steps: &Steps, lanes: &Lanes) {
        if let Some(draft) = self.drafts.get_mut(&steps.block) {
            (draft.counts).add(self.sites.stretch(steps), lanes, &self.all_lanes);
            if !draft.cut_short {
                self.note_entries(steps, lanes);
            }
        }
    }

    fn access(&mut self, at: At, access: &exec::Access) {
        if self.is_writing(at.block)
            && let Some(place) = place(access.space, access.allocation.map(|it| it.address))
        {
            let issue = match access.is_to_array() {
                true => Issue::Tiled,
                false => self.description.merges.at(at.site),
            };
            self.note(at, access.lanes.by_warp(), |warp, lanes| {
                Event::Access(Box::new(copy_of(access, (warp, lanes), place, issue)))
            });
        }
    }

    fn barrier_arrive(&mut self, at: At, lanes: &Lanes, _: u32) {
        if self.is_writing(at.block) {
            self.arrival = (self.sites.line(at), lanes.warps().ilog2());
            self.note(at, lanes.by_warp(), |_, _| Event::Arrive);
        }
    }

    fn barrier_release(&mut self, block: u64, _: u32, warps: u32) {
        if self.is_writing(block) {
            let (line, warp) = self.arrival;
            let (lanes, event) = (self.all_lanes.mask(warp as usize), Event::Release { warps });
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
        self.note(at, lanes.by_warp(), |_, _| Event::WarpSync);
    }

    fn exit(&mut self, at: At, lanes: &Lanes) {
        self.note(at, lanes.by_warp(), |_, _| Event::Exit);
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
                issue: Issue::AsWritten,
                refused: true,
                values: Vec::new(),
                previous: Vec::new(),
            };
            self.note(at, [(warp, lanes)], |_, _| {
                Event::Access(Box::new(access.clone()))
            });
        }
        self.note(at, [(warp, lanes)], |_, _| Event::Fault);
    }
}
