//! The observer that covers the whole launch: counts by instruction, and who touched which element.

use std::collections::BTreeMap;

use super::buffers::Buffers;
use super::lines::{Reached, Tallies};
use super::marks::Marks;
use super::printing::Printing;
use super::shapes::{Shapes, are_same};
use super::sites::Sites;
use super::warps::Warps;
use crate::emulator::exec::{
    Access, AccessKind, At, FaultKind, LANES, Lanes, Mask, Observer, Ordering, Space, Steps,
    Values, lanes_of,
};
use crate::emulator::findings::SourceLine;
use crate::emulator::memory::Allocation;
use crate::emulator::trace::{Detail, Issue, Merges, Operation, Traffic};

/// A shape that has come this often is worth the making of its footprint.
const OFTEN: u64 = 16;

pub struct Counter<'a> {
    buffers: &'a Buffers<'a>,
    merges: &'a Merges,
    threads: u32,
    sites: Sites,
    /// By the number of the stretch.
    reached: Vec<Reached>,
    /// By the number of the site: global and then shared, by [`Operation`].
    traffic: Vec<[[Traffic; 3]; 2]>,
    shapes: Shapes,
    /// With the id of each allocation. None is for one that is not listed.
    marks: Vec<(u64, Option<Marks>)>,
    /// Those of the fault that is about to be heard.
    refused: [u64; LANES],
    printing: Printing,
    unfinished_blocks: usize,
    polled: bool,
}

/// What all of a launch's workers counted.
#[derive(Default)]
pub struct Counted {
    pub tallies: Tallies,
    /// Each worker's, by the id of the allocation.
    pub marks: BTreeMap<u64, Vec<Marks>>,
    /// Whether a block may have learned something from another by an atomic or volatile read.
    pub polled: bool,
    /// Each worker's, with its lines.
    pub printing: Vec<(Printing, Vec<Option<SourceLine>>)>,
}

impl<'a> Counter<'a> {
    pub fn new(
        buffers: &'a Buffers<'a>,
        merges: &'a Merges,
        threads: u32,
        launched_at: Option<&SourceLine>,
        printing: Printing,
    ) -> Self {
        Self {
            buffers,
            merges,
            threads,
            sites: Sites::new(launched_at),
            reached: Vec::new(),
            traffic: Vec::new(),
            shapes: Shapes::new(Warps::new(threads as usize, threads as usize)),
            marks: Vec::new(),
            refused: [0; LANES],
            printing,
            unfinished_blocks: 0,
            polled: false,
        }
    }

    fn first_thread(&self, at: At) -> u64 {
        at.block * u64::from(self.threads)
    }

    /// An index into `marks`.
    #[inline]
    fn marks_of(&mut self, allocation: &Allocation, access: &Access) -> usize {
        let found = self.marks.binary_search_by_key(&allocation.id, |it| it.0);
        found.unwrap_or_else(|place| {
            let table = self.buffers.table(allocation, Some(access));
            let marks = table.map(|it| Marks::new(it.extent, self.buffers.detail));
            self.marks.insert(place, (allocation.id, marks));
            place
        })
    }

    pub fn add_to(self, all: &mut Counted) {
        let sites = &self.sites;
        for (stretch, &reached) in sites.stretches.iter().zip(&self.reached) {
            for &site in stretch {
                all.tallies.of(sites, site).reached += reached;
            }
        }
        for (site, traffic) in self.traffic.iter().enumerate() {
            all.tallies.of(sites, site).add_traffic(traffic);
        }
        for (id, marks) in self.marks {
            all.marks.entry(id).or_default().extend(marks);
        }
        all.polled |= self.polled;
        all.printing.push((self.printing, self.sites.lines));
    }
}

impl Observer for Counter<'_> {
    fn wants_values(&self, _: u64) -> Values {
        Values::None
    }

    fn wants_order(&self) -> bool {
        false
    }

    fn wants_steps(&self) -> bool {
        true
    }

    /// The pictures go to the very block that made the worst request.
    fn takes_gangs(&self) -> bool {
        self.buffers.detail == Detail::Counters
    }

    fn gang_size(&mut self, threads: usize) {
        self.shapes = Shapes::new(Warps::new(self.threads as usize, threads));
    }

    fn block_start(&mut self, _: u64) {
        self.unfinished_blocks += 1;
    }

    fn block_end(&mut self, _: u64) {
        self.unfinished_blocks -= 1;
        if self.unfinished_blocks == 0 {
            let all = self.marks.iter_mut().filter_map(|it| it.1.as_mut());
            all.for_each(Marks::end_blocks);
        }
    }

    fn steps(&mut self, steps: &Steps, lanes: &Lanes) {
        let stretch = self.sites.stretch(steps);
        if self.reached.len() <= stretch {
            self.reached.resize(stretch + 1, Reached::default());
        }
        let (reached, warps) = (&mut self.reached[stretch], &self.shapes.warps);
        if are_same(lanes, &warps.everyone) {
            reached.executions += warps.all.len() as u64;
            reached.active_lanes += lanes.highest() as u64 + 1;
            return;
        }
        warps.each(lanes, |warp, mask| {
            reached.executions += 1;
            reached.active_lanes += match mask {
                Mask::MAX => LANES as u64,
                _ => mask.count_ones().into(),
            };
            reached.divergent += u64::from(mask != warp.all);
        });
    }

    fn access(&mut self, at: At, access: &Access) {
        let issue = self.merges.at(at.site);
        if issue == Issue::Absorbed {
            return;
        }
        let (site, first_thread) = (self.sites.number(at), self.first_thread(at) as u32);
        let marks = access.allocation.map(|it| self.marks_of(it, access));
        if self.traffic.len() <= site {
            self.traffic.resize(site + 1, Default::default());
        }
        let space = usize::from(access.space == Space::Shared);
        let sum = match access.space {
            Space::Constant => &mut Traffic::default(),
            _ if access.is_to_array() => &mut Traffic::default(),
            _ => &mut self.traffic[site][space][Operation::from(access.kind) as usize],
        };
        let repeated =
            (access.earlier).map_or(0, |it| self.shapes.warps.count_in_both(it, access.lanes));
        let shape = self.shapes.add_cost(sum, (site, at.block), access, issue);
        sum.requests -= repeated;
        let Some(marks) = marks else { return };
        self.polled |= access.kind != AccessKind::Store && access.ordering != Ordering::Weak;
        match (&mut self.marks[marks].1, shape) {
            (None, _) => {}
            (Some(marks), Some(shape)) if shape.uses >= OFTEN => {
                self.shapes.bytes +=
                    marks.mark_footprint(access, first_thread, &mut shape.footprints);
            }
            (Some(marks), _) => marks.mark(access, first_thread),
        }
    }

    fn printed(&mut self, at: At, thread: usize, text: &[u8]) {
        let (thread, line) = (self.first_thread(at) + thread as u64, self.sites.line(at));
        self.printing.add(thread, line, text);
    }

    fn refused(&mut self, addresses: &[u64; LANES]) {
        self.refused = *addresses;
    }

    fn fault(&mut self, at: At, warp: usize, lanes: Mask, kind: &FaultKind) {
        let FaultKind::Memory(bad) = kind else { return };
        let allocation = bad.region.as_ref().and_then(|it| it.allocation.as_ref());
        let Some(table) = allocation.and_then(|it| self.buffers.table(it, None)) else {
            return;
        };
        let line = self.sites.line(at);
        for lane in lanes_of(lanes) {
            let thread = self.first_thread(at) + (warp * LANES + lane) as u64;
            table.stray(self.refused[lane], bad, (thread, &self.sites.lines[line]));
        }
    }
}
