//! Which thread reaches which element of an array.
//!
//! No thread is run. The launch is cut into a few boxes in which the index moves by fixed steps,
//! so the work depends on the form of the index and not on the size of the grid. Single elements,
//! threads and blocks are then looked up only when they are drawn.

mod patch;
mod runs;
mod search;

use std::ops::Range;

use patch::{Patch, Solver};
pub use patch::{Visit, Visits};
pub use runs::{Cover, Coverage};

use super::expr::affine::{Affine, BLOCKS, LOOPS, Region, SIDES, point};
use super::expr::{Context, Fault, Moment};
use super::launch::Access;
use super::{Dim3, Shape, ThreadId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effort {
    /// Little enough to do between a key and its echo.
    Quick,
    Thorough,
}

impl Effort {
    /// How many nodes of expressions may be evaluated.
    fn nodes(self) -> usize {
        match self {
            Self::Quick => 20_000,
            Self::Thorough => 2_000_000,
        }
    }

    fn runs(self) -> usize {
        self.nodes() / 8
    }
}

/// Why some threads were not followed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Uncertainty {
    Fault(Fault),
    /// The index takes more boxes than the effort allows.
    TooIrregular,
}

/// What a thread, or a block, does with the array.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activity {
    Idle,
    /// Of a block: some of its threads are idle.
    Partial,
    Busy,
    OutOfRange,
    Unknown,
}

impl Activity {
    pub fn of_block(threads: &[Self]) -> Self {
        let has = |activity| threads.contains(&activity);
        match (has(Self::Busy), has(Self::Idle)) {
            _ if has(Self::OutOfRange) => Self::OutOfRange,
            _ if has(Self::Unknown) => Self::Unknown,
            (true, true) => Self::Partial,
            (true, false) => Self::Busy,
            (false, _) => Self::Idle,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Ownership {
    shape: Shape,
    length: Option<i128>,
    inside: Vec<Patch>,
    outside: Vec<Patch>,
    unresolved: Vec<Region>,
    doubt: Option<Uncertainty>,
    assumed: bool,
    coverage: Option<Coverage>,
    idle: Option<u128>,
}

impl Ownership {
    /// The context's shape must be a legal one.
    pub fn of(access: &Access, context: Context, effort: Effort) -> Self {
        let mut ownership = Self {
            shape: context.shape,
            length: context.uniform(&access.length).ok().map(|it| it.max(0)),
            inside: Vec::new(),
            outside: Vec::new(),
            unresolved: Vec::new(),
            doubt: None,
            assumed: false,
            coverage: None,
            idle: None,
        };
        ownership.search(&access.sites, context, effort);
        if ownership.doubt.is_none() {
            let elements = 0..ownership.extent();
            ownership.coverage = Coverage::of(ownership.inside.iter(), elements, effort.runs());
            ownership.idle = ownership.count_idle(access, effort);
        }
        ownership
    }

    pub fn length(&self) -> Option<i128> {
        self.length
    }

    /// The length, or where that is unknown, just past the last element that is reached.
    pub fn extent(&self) -> i128 {
        let reached = || self.inside.iter().map(|patch| patch.span.end).max();
        self.length.or_else(reached).unwrap_or_default()
    }

    pub fn doubt(&self) -> Option<&Uncertainty> {
        self.doubt.as_ref()
    }

    /// Whether a condition that depends on data was taken to hold.
    pub fn is_assumed(&self) -> bool {
        self.assumed
    }

    /// Whether more effort could tell more.
    pub fn is_cut_short(&self) -> bool {
        match &self.doubt {
            Some(doubt) => *doubt == Uncertainty::TooIrregular,
            None => self.coverage.is_none() || self.idle.is_none(),
        }
    }

    /// Of the whole array; exact, or absent.
    pub fn coverage(&self) -> Option<&Coverage> {
        self.coverage.as_ref()
    }

    /// Threads that reach no element; exact, or absent.
    pub fn idle_threads(&self) -> Option<u128> {
        self.idle
    }

    /// Visits outside the array, among the threads that were followed.
    pub fn out_of_range(&self) -> u128 {
        let volumes = self.outside.iter().map(|patch| patch.region.volume());
        volumes.fold(0, u128::saturating_add)
    }

    /// The array's elements and the indices outside it that are reached.
    pub fn span(&self) -> Range<i128> {
        self.outside.iter().fold(0..self.extent(), |all, patch| {
            all.start.min(patch.span.start)..all.end.max(patch.span.end)
        })
    }

    /// The out-of-range indices nearest to the array: below it, and above it.
    pub fn nearest_outside(&self) -> [Option<i128>; 2] {
        let spans = || self.outside.iter().map(|patch| &patch.span);
        let below = spans().map(|span| span.end - 1).filter(|&last| last < 0);
        let above = spans().map(|span| span.start).filter(|&first| first >= 0);
        [below.max(), above.min()]
    }

    fn patches(&self) -> impl Iterator<Item = &Patch> {
        self.inside.iter().chain(&self.outside)
    }

    /// For asking about elements within `range`.
    pub fn window(&self, range: Range<i128>) -> Window {
        let overlaps =
            |patch: &&Patch| patch.span.start < range.end && range.start < patch.span.end;
        Window {
            patches: self.patches().filter(overlaps).cloned().collect(),
            doubtful: self.doubt.is_some(),
        }
    }

    /// For asking about one thread's elements.
    pub fn of_thread(&self, thread: ThreadId) -> Window {
        let at = point(Moment::of(thread));
        let own = self.patches().filter_map(|patch| patch.of_thread(thread));
        Window {
            patches: own.collect(),
            doubtful: self.unresolved.iter().any(|it| it.spans(&at, 0..LOOPS)),
        }
    }

    /// The element of a visit, if the visit happens.
    pub fn element(&self, visit: Visit) -> Option<i128> {
        let at = point(visit.moment);
        let holds = |patch: &&Patch| patch.site == visit.site && patch.region.spans(&at, 0..SIDES);
        Some(self.patches().find(holds)?.index_at(&at))
    }

    /// Whether no thread could be followed at all.
    pub fn is_blank(&self) -> bool {
        self.doubt.is_some() && self.patches().next().is_none()
    }

    /// What each thread of a block does, in the order of their warps and lanes.
    pub fn threads(&self, block: Dim3) -> Vec<Activity> {
        let mut threads = vec![Activity::Idle; self.shape.block.count() as usize];
        for (region, activity) in self.regions_in(block) {
            for row in self.rows(region) {
                threads[row].fill(activity);
            }
        }
        threads
    }

    /// What each of these threads does. They must differ only along x.
    pub fn along_x(&self, threads: &[ThreadId]) -> Vec<Activity> {
        let points: Vec<_> = threads.iter().map(|it| point(Moment::of(*it))).collect();
        let mut activities = vec![Activity::Idle; threads.len()];
        let is_in_row = |region: &Region| {
            let spans = |at| region.spans(at, 1..BLOCKS) && region.spans(at, BLOCKS + 1..LOOPS);
            points.first().is_some_and(spans)
        };
        for (region, activity) in self.regions().filter(|it| is_in_row(it.0)) {
            let all = activities.iter_mut().zip(&points);
            all.filter(|(_, at)| region.spans(at, 0..LOOPS))
                .for_each(|(own, _)| *own = activity);
        }
        activities
    }

    /// For each thread of a block, its first element, or its first index that is out of range.
    pub fn first_elements(&self, block: Dim3) -> Vec<Option<i128>> {
        let mut firsts = vec![None; self.shape.block.count() as usize];
        let place = |thread| point(Moment::of(ThreadId { block, thread }));
        let inside = self.inside.iter().map(|patch| (patch, true));
        let all = inside.chain(self.outside.iter().map(|patch| (patch, false)));
        for (patch, is_inside) in
            all.filter(|(it, _)| it.region.spans(&place(Dim3::ZERO), BLOCKS..LOOPS))
        {
            for number in self.rows(&patch.region).flatten() {
                let mut at = place(self.shape.block.at(number as u64));
                at[LOOPS..].copy_from_slice(&patch.region.start[LOOPS..]);
                let candidate = ((is_inside, patch.order()), patch.index_at(&at));
                firsts[number] = Some(firsts[number].map_or(candidate, |it| candidate.min(it)));
            }
        }
        firsts.into_iter().map(|first| Some(first?.1)).collect()
    }

    /// The numbers within a block of a box's threads, a row at a time.
    fn rows(&self, region: &Region) -> impl Iterator<Item = Range<usize>> {
        let [xs, ys, zs] = [0, 1, 2].map(|side| {
            let start = region.start[side] as u32;
            start..start + region.count[side] as u32
        });
        let rows = zs.flat_map(move |z| ys.clone().map(move |y| (y, z)));
        rows.map(move |(y, z)| {
            let first = self.shape.block.linear(Dim3::new(xs.start, y, z)) as usize;
            first..first + xs.len()
        })
    }

    /// Every box. A later one overrules an earlier one.
    fn regions(&self) -> impl Iterator<Item = (&Region, Activity)> {
        let unresolved = self.unresolved.iter().map(|it| (it, Activity::Unknown));
        let inside = self.inside.iter().map(|it| (&it.region, Activity::Busy));
        let outside = self.outside.iter();
        unresolved
            .chain(inside)
            .chain(outside.map(|it| (&it.region, Activity::OutOfRange)))
    }

    fn regions_in(&self, block: Dim3) -> impl Iterator<Item = (&Region, Activity)> {
        let thread = Dim3::ZERO;
        let at = point(Moment::of(ThreadId { block, thread }));
        (self.regions()).filter(move |(region, _)| region.spans(&at, BLOCKS..LOOPS))
    }

    fn count_idle(&self, access: &Access, effort: Effort) -> Option<u128> {
        let threads = self.shape.threads();
        if matches!(&access.sites[..], [site] if site.loops.is_empty()) {
            // No thread is in two patches.
            let busy: u128 = self.patches().map(|patch| patch.region.volume()).sum();
            return Some(threads - busy);
        }
        let numbered: Vec<_> = self.patches().map(|it| self.numbered(it)).collect();
        let coverage = Coverage::of(numbered.iter(), 0..threads as i128, effort.runs())?;
        Some(coverage.count(Cover::Missed))
    }

    /// The patch with its threads' numbers in place of their indices. They are numbered along x
    /// through the whole grid first, which makes the runs long.
    fn numbered(&self, patch: &Patch) -> Patch {
        let extents = [self.shape.block, self.shape.grid].map(<[u32; 3]>::from);
        let (mut number, mut step) = (Affine::constant(0), 1);
        for side in (0..3).flat_map(|axis| [axis, BLOCKS + axis]) {
            number = number.plus(&Affine::coordinate(&patch.region, side).times(step));
            step *= i128::from(extents[side / 3][side % 3]);
        }
        Patch::new(patch.region, number, patch.site)
    }
}

/// A part of an [`Ownership`], to look elements up in.
pub struct Window {
    patches: Vec<Patch>,
    doubtful: bool,
}

impl Window {
    /// Up to `wanted` visits to an element.
    pub fn visits(&self, element: i128, wanted: usize) -> Visits {
        let mut solver = Solver::new(wanted);
        for patch in &self.patches {
            if solver.is_done() {
                break;
            }
            solver.solve(patch, element);
        }
        solver.visits.doubtful |= self.doubtful;
        solver.visits
    }

    /// Whether there may be visits that are not known.
    pub fn is_doubtful(&self) -> bool {
        self.doubtful
    }

    /// The earliest visit, and its element.
    pub fn first(&self) -> Option<(Visit, i128)> {
        let patch = self.patches.iter().min_by_key(|patch| patch.order())?;
        Some((patch.first_visit(), patch.index.base))
    }

    /// The element of each visit.
    pub fn elements(&self) -> impl Iterator<Item = i128> {
        self.patches.iter().flat_map(Patch::elements)
    }

    pub fn count(&self) -> u128 {
        let volumes = self.patches.iter().map(|patch| patch.region.volume());
        volumes.fold(0, u128::saturating_add)
    }
}
