//! Runs of ops that a worker has compiled to one loop, in which values stay in vector registers.
//!
//! The interpreter counts the warps for which it has run each op on rows. Where that is many, it makes
//! a `plan` from the state that it is in. `body` writes the plan's loop, and `x86` makes that into
//! machine code. In any other state the ops are interpreted, or get another plan.

mod body;
mod bundle;
mod form;
mod group;
mod piece;
mod plan;
mod planner;
mod unroll;
mod x86;

use std::ops::Range;

use super::code::Code;
use super::pattern::Patterns;
use crate::emulator::simd::Mask;
pub use body::Variant;
pub use plan::{Argument, Output, Plan, Scattered};
pub use planner::Planner;
pub use x86::Entry;
use x86::{Arena, Routine};

/// How many states may each have their own region from one op, such as the steps of a sort.
const MOST_PER_OP: usize = 12;
/// A region gains one by running, up to this, and loses two by stopping short. At 0 it is given up.
const CREDIT: i32 = 16;

/// After so many runs, a longer region is looked for.
const REVIEWS: [u64; 2] = [37, 1001];

pub struct Region {
    pub plan: Plan,
    /// By variant, each made when it is first needed.
    routines: [Option<Routine>; 3],
    credit: i32,
    runs: u64,
}

impl Region {
    /// Returns whether it has this variant's routine.
    #[inline(always)]
    pub fn compile(
        &mut self,
        variant: Variant,
        sources: (&Code, &Patterns),
        all: &mut Regions,
    ) -> bool {
        let routine = &mut self.routines[variant as usize];
        if routine.is_none() {
            *routine = unroll::compile(&self.plan, variant, sources, &mut all.arena);
            self.credit *= i32::from(routine.is_some());
        }
        routine.is_some()
    }

    #[inline(always)]
    pub fn compiled(&mut self, variant: Variant) -> Option<(&mut Plan, Entry)> {
        Some((
            &mut self.plan,
            self.routines[variant as usize].as_ref()?.entry(),
        ))
    }

    #[inline(always)]
    pub fn has_run(&mut self) {
        (self.runs, self.credit) = (self.runs + 1, CREDIT.min(self.credit + 1));
    }

    pub fn has_stopped_short(&mut self) {
        self.credit -= 2;
    }

    #[inline(always)]
    pub fn is_spent(&self) -> bool {
        self.credit <= 0
    }
}

#[derive(Default)]
struct Spot {
    /// For how many warps the op has been interpreted on rows.
    heat: u64,
    /// The heat at which to plan a region.
    due: u64,
    /// How much more often it has been interpreted on rows than on scalars. For a branch, positive if it
    /// parts the lanes of enough warps for both of its sides to be worth running for all.
    bias: i64,
    /// The longest first.
    regions: Vec<Region>,
}

/// One worker's regions.
pub struct Regions {
    /// By op.
    spots: Vec<Spot>,
    hot_after: u64,
    arena: Arena,
}

impl Regions {
    pub fn new(code: &Code) -> Self {
        let options = code.prepared.options;
        let due = match options.optimise && options.vectors.tier().is_some() {
            true => options.hot_after,
            false => u64::MAX,
        };
        let spot = |_| Spot {
            due,
            ..Spot::default()
        };
        Self {
            spots: code.ops.iter().map(spot).collect(),
            hot_after: due,
            arena: Arena::default(),
        }
    }

    pub fn bytes(&self) -> usize {
        self.arena.bytes()
    }

    pub fn used(&self) -> impl Iterator<Item = Range<usize>> {
        let all = self.spots.iter().flat_map(|it| &it.regions);
        all.filter(|it| it.runs > 0).map(|it| it.plan.ops.clone())
    }

    #[inline(always)]
    pub fn warm(&mut self, pc: usize, warps: u64) {
        let spot = &mut self.spots[pc];
        spot.heat += warps;
        spot.bias += 1;
    }

    #[inline(always)]
    pub fn cool(&mut self, pc: usize) {
        self.spots[pc].bias -= 1;
    }

    /// A branch is being interpreted for these warps.
    #[inline(always)]
    pub fn reach(&mut self, pc: usize, warps: Mask) {
        self.spots[pc].bias -= i64::from(warps.count_ones());
    }

    /// It has sent the lanes of each of these warps both ways.
    #[inline(always)]
    pub fn part(&mut self, pc: usize, warps: Mask) {
        let spot = &mut self.spots[pc];
        spot.heat += u64::from(warps.count_ones());
        spot.bias += 4 * i64::from(warps.count_ones());
    }

    /// Whether a region is unlikely to be replaced soon.
    pub fn is_settled(&self, region: &Region) -> bool {
        region.runs > REVIEWS[0].min(self.hot_after)
    }

    pub fn is_busy(&self, pc: usize) -> bool {
        self.spots[pc].bias > 0
    }

    #[inline(always)]
    pub fn may_start(&self, pc: usize) -> bool {
        let spot = &self.spots[pc];
        spot.heat >= spot.due || !spot.regions.is_empty()
    }

    /// Whether to plan. A region that fits may have been cut short by a rare state, such as an edge.
    #[inline(always)]
    pub fn is_due(&self, pc: usize, fitting: Option<&Region>) -> bool {
        match fitting {
            Some(region) => REVIEWS.contains(&region.runs),
            None => self.spots[pc].heat >= self.spots[pc].due,
        }
    }

    #[inline(always)]
    pub fn take(&mut self, pc: usize) -> Vec<Region> {
        std::mem::take(&mut self.spots[pc].regions)
    }

    #[inline(always)]
    pub fn put_back(&mut self, pc: usize, regions: Vec<Region>) {
        self.spots[pc].regions = regions;
    }

    /// Adds a plan to those taken from its op, if it is worth having beside the one that fits.
    pub fn offer(&mut self, plan: Plan, regions: &mut Vec<Region>, fitting: Option<usize>) {
        let (length, spot) = (plan.ops.len(), &mut self.spots[plan.ops.start]);
        // Starting a shorter one costs what it saves.
        let fewest = if plan.has_accesses() { 2 } else { 3 } + plan.steps;
        let shortest = fitting.map_or(fewest, |it| regions[it].plan.ops.len() + 1);
        if length < shortest || regions.len() == MOST_PER_OP {
            // Each wait is longer, so that planning in vain never costs much.
            spot.due = 2 * spot.heat + self.hot_after.max(1);
            return;
        }
        spot.due = spot.heat + self.hot_after;
        // The ops within it start their own only if they are still interpreted often.
        for spot in &mut self.spots[plan.ops.clone()][1..] {
            spot.due = spot.due.max(2 * spot.heat + self.hot_after);
        }
        let region = Region {
            plan,
            routines: Default::default(),
            credit: CREDIT,
            runs: 0,
        };
        let place = regions.partition_point(|it| it.plan.ops.len() >= length);
        regions.insert(place, region);
    }
}
