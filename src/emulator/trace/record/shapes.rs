//! Remembers what a block's access costs, since it mostly comes again with only its base changed.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use foldhash::fast::FixedState;

use super::footprint::Footprint;
use super::warps::Warps;
use crate::emulator::exec::{Access, AccessKind, LANES, Lanes, Space};
use crate::emulator::simd::{Compiled, Isa, Loop, Vectors, by_lane};
use crate::emulator::trace::{BANK_BYTES, Issue, LINE_BYTES, Operation, Request, Traffic};

/// What one worker may spend on shapes before it forgets them all.
const BUDGET_BYTES: usize = 4 << 20;
/// A site whose shapes are new this much oftener than known has lanes that follow the data.
const MOST_MISSES: u32 = 256;

/// Accesses with equal keys differ only in their bases.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Key {
    form: Form,
    lanes: Lanes,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Form {
    pattern: Option<usize>,
    space: Space,
    kind: AccessKind,
    size: u32,
}

pub struct Shape {
    key: Key,
    /// The number of the shape that came after it last time, as in the next turn of a loop.
    next: usize,
    /// How often it has come.
    pub uses: u64,
    /// By the base's alignment.
    costs: Vec<Option<Traffic>>,
    pub footprints: Vec<Arc<Footprint>>,
}

/// What is remembered of one site.
#[derive(Clone, Copy, Default)]
struct History {
    /// The number of its latest shape.
    latest: usize,
    /// It rises with each new shape, and falls with each that was known.
    misses: u32,
}

pub struct Shapes {
    all: Vec<Shape>,
    numbers: HashMap<Key, usize, FixedState>,
    sites: Vec<History>,
    pub warps: Warps,
    /// Roughly the memory that they take.
    pub bytes: usize,
    costing: Compiled<Costing>,
}

/// A block's access as it is issued, and its cost once that is worked out.
struct Costing {
    form: Form,
    base: u32,
    lanes: *const Lanes,
    warps: *const Warps,
    offsets: *const [i32],
    cost: Traffic,
}

struct EachWarp;

impl Loop<Costing> for EachWarp {
    #[inline(always)]
    unsafe fn run<I: Isa>(&self, work: &mut Costing) {
        let (form, base, mut cost) = (work.form, work.base, Traffic::default());
        // SAFETY: they are from references that outlive the call.
        let (lanes, warps, offsets) = unsafe { (&*work.lanes, &*work.warps, &*work.offsets) };
        warps.each(
            lanes,
            #[inline(always)]
            |warp, lanes| {
                let offsets = warp.offsets(offsets);
                let request = Request {
                    operation: Operation::from(form.kind),
                    lanes,
                    size: form.size,
                    addresses: by_lane(|lane| base.wrapping_add_signed(offsets[lane])),
                };
                cost += match form.space {
                    Space::Shared => request.in_wavefronts(),
                    _ => request.in_sectors(),
                };
            },
        );
        work.cost = cost;
    }
}

/// Quicker than `==`, which calls the C library to compare all 32 warps.
#[inline(always)]
pub fn are_same(a: &Lanes, b: &Lanes) -> bool {
    let differ = |warps: Range<usize>| warps.fold(0, |all, it| all | a.mask(it) ^ b.mask(it)) != 0;
    a.warps() == b.warps() && !differ(0..8) && (a.warps() >> 8 == 0 || !differ(8..LANES))
}

impl Shapes {
    pub fn new(warps: Warps) -> Self {
        Self {
            all: Vec::new(),
            numbers: HashMap::default(),
            sites: Vec::new(),
            warps,
            bytes: 0,
            costing: Vectors::widest().compile(EachWarp),
        }
    }

    /// Adds what the access costs as it is issued, and returns its shape if that is remembered.
    #[inline(always)]
    pub fn add_cost(
        &mut self,
        sum: &mut Traffic,
        (site, block): (usize, u64),
        access: &Access,
        issue: Issue,
    ) -> Option<&mut Shape> {
        let (before, size) = issue.reach(access.size);
        let base = (access.base as u32).wrapping_sub(before);
        let form = Form {
            pattern: access.pattern.map(|it| it.number),
            space: access.space,
            kind: access.kind,
            size,
        };
        let Some(number) = self.find(site, form, access.lanes) else {
            sum.add_in_block(&self.cost_of_rare(site, form, base, access), block);
            return None;
        };
        sum.add_in_block(self.cost_of(number, base, access.offsets), block);
        self.all[number].uses += 1;
        Some(&mut self.all[number])
    }

    /// None if it has no pattern, or if the site's lanes seem never to come again.
    #[inline(always)]
    fn find(&mut self, site: usize, form: Form, lanes: &Lanes) -> Option<usize> {
        form.pattern?;
        let is_it = |it: &Shape| it.key.form == form && are_same(&it.key.lanes, lanes);
        if let Some(history) = self.sites.get_mut(site)
            && let Some(latest) = self.all.get(history.latest)
        {
            if is_it(latest) {
                return Some(history.latest);
            }
            if history.misses > MOST_MISSES && !are_same(lanes, &self.warps.everyone) {
                return None;
            }
            if is_it(&self.all[latest.next]) {
                history.latest = latest.next;
                return Some(history.latest);
            }
        }
        Some(self.look_up(site, form, lanes))
    }

    #[inline(never)]
    fn look_up(&mut self, site: usize, form: Form, &lanes: &Lanes) -> usize {
        if self.bytes > BUDGET_BYTES {
            self.all.clear();
            self.numbers.clear();
            self.bytes = 0;
        }
        (self.sites).resize(self.sites.len().max(site + 1), History::default());
        let history = &mut self.sites[site];
        if history.misses <= MOST_MISSES {
            history.misses = history.misses.saturating_sub(1);
        }
        let number = *(self.numbers.entry(Key { form, lanes })).or_insert_with_key(|key| {
            history.misses = history.misses.saturating_add(2);
            self.bytes += 2 * size_of::<Shape>();
            self.all.push(Shape {
                key: key.clone(),
                next: 0,
                uses: 0,
                costs: Vec::new(),
                footprints: Vec::new(),
            });
            self.all.len() - 1
        });
        if let Some(previous) = self.all.get_mut(history.latest) {
            previous.next = number;
        }
        history.latest = number;
        number
    }

    #[inline(always)]
    fn cost_of(&mut self, number: usize, base: u32, offsets: &[i32]) -> &Traffic {
        let Shape { key, costs, .. } = &mut self.all[number];
        // Moving every lane by a word only turns the banks round.
        let period = match key.form.space {
            Space::Shared => BANK_BYTES,
            _ => LINE_BYTES,
        };
        let alignment = ((base & (period as u32 - 1)) >> key.form.size.trailing_zeros()) as usize;
        if costs.len() <= alignment {
            self.bytes += (alignment + 1 - costs.len()) * size_of::<Option<Traffic>>();
            costs.resize(alignment + 1, None);
        }
        let work_out = || {
            each_warp(
                &self.costing,
                key.form,
                base,
                (&key.lanes, &self.warps),
                offsets,
            )
        };
        costs[alignment].get_or_insert_with(work_out)
    }

    #[inline(never)]
    fn cost_of_rare(&mut self, site: usize, form: Form, base: u32, access: &Access) -> Traffic {
        let all_lanes = self.warps.everyone;
        if form.space == Space::Shared
            && let Some(number) = self.find(site, form, &all_lanes)
            // If every whole warp takes one wavefront, so does any part of one.
            && self.cost_of(number, base, access.offsets).worst == 1
        {
            let warps = self.warps.count_in_both(access.lanes, &all_lanes);
            return Traffic {
                requests: warps,
                transactions: warps,
                ideal: warps,
                ..Traffic::of_request(1, 1)
            };
        }
        each_warp(
            &self.costing,
            form,
            base,
            (access.lanes, &self.warps),
            access.offsets,
        )
    }
}

#[inline(never)]
fn each_warp(
    costing: &Compiled<Costing>,
    form: Form,
    base: u32,
    (lanes, warps): (&Lanes, &Warps),
    offsets: &[i32],
) -> Traffic {
    let mut work = Costing {
        form,
        base,
        lanes,
        warps,
        offsets,
        cost: Traffic::default(),
    };
    // SAFETY: its pointers are from these references.
    unsafe { costing.run(&mut work) };
    work.cost
}
