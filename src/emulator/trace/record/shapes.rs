//! Remembers what a block's access costs, since it mostly comes again with only its base changed.

use std::collections::HashMap;

use foldhash::fast::FixedState;

use super::marks::Footprint;
use crate::emulator::exec::{Access, AccessKind, LANES, Lanes, Space};
use crate::emulator::simd::{Compiled, Isa, Loop, Vectors, by_lane};
use crate::emulator::trace::{BANK_BYTES, Issue, LINE_BYTES, Operation, Request, Traffic};

/// What one worker may spend on shapes before it forgets them all.
const BUDGET_BYTES: usize = 4 << 20;

/// Accesses with equal keys differ only in their bases.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Key {
    form: Form,
    lanes: Lanes,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Form {
    pattern: usize,
    space: Space,
    kind: AccessKind,
    size: u32,
}

pub struct Shape {
    key: Key,
    /// How often it has come.
    pub uses: u64,
    /// By the base's alignment.
    costs: Vec<Option<Traffic>>,
    pub footprints: Vec<Footprint>,
}

pub struct Shapes {
    all: Vec<Shape>,
    numbers: HashMap<Key, usize, FixedState>,
    /// By site: a guess at the number of its next shape.
    latest: Vec<usize>,
    /// Roughly the memory that they take.
    pub bytes: usize,
    costing: Compiled<Costing>,
}

/// A request, whether it is for shared memory, and the sum to add its cost to.
struct Costing(Request, bool, Traffic);

struct AddCost;

impl Loop<Costing> for AddCost {
    #[inline(always)]
    unsafe fn run<I: Isa>(&self, Costing(request, is_shared, sum): &mut Costing) {
        *sum += match is_shared {
            true => request.in_wavefronts(),
            false => request.in_sectors(),
        };
    }
}

impl Shapes {
    pub fn new() -> Self {
        Self {
            all: Vec::new(),
            numbers: HashMap::default(),
            latest: Vec::new(),
            bytes: 0,
            costing: Vectors::widest().compile(AddCost),
        }
    }

    /// What the access costs as it is issued, and its shape if it has a pattern.
    #[inline]
    pub fn cost(
        &mut self,
        site: usize,
        access: &Access,
        issue: Issue,
    ) -> (Traffic, Option<&mut Shape>) {
        let (before, size) = issue.reach(access.size);
        let base = (access.base as u32).wrapping_sub(before);
        let Some(pattern) = access.pattern else {
            return (each_warp(&self.costing, access, base, size), None);
        };
        let form = Form {
            pattern: pattern.number,
            space: access.space,
            kind: access.kind,
            size,
        };
        let is_it = |it: &Shape| it.key.form == form && it.key.lanes == *access.lanes;
        let number = match self.latest.get(site) {
            Some(&number) if self.all.get(number).is_some_and(is_it) => number,
            _ => self.look_up(site, form, access.lanes),
        };
        // Moving every lane by a word only turns the banks round.
        let period = match access.space {
            Space::Shared => BANK_BYTES,
            _ => LINE_BYTES,
        };
        let alignment = ((base & (period as u32 - 1)) >> size.trailing_zeros()) as usize;
        let shape = &mut self.all[number];
        if shape.costs.len() <= alignment {
            self.bytes += (alignment + 1 - shape.costs.len()) * size_of::<Option<Traffic>>();
            shape.costs.resize(alignment + 1, None);
        }
        shape.uses += 1;
        let work_out = || each_warp(&self.costing, access, base, size);
        (
            *shape.costs[alignment].get_or_insert_with(work_out),
            Some(shape),
        )
    }

    #[inline(never)]
    fn look_up(&mut self, site: usize, form: Form, &lanes: &Lanes) -> usize {
        if self.bytes > BUDGET_BYTES {
            self.all.clear();
            self.numbers.clear();
            self.bytes = 0;
        }
        let number = *(self.numbers.entry(Key { form, lanes })).or_insert_with_key(|key| {
            self.bytes += 2 * size_of::<Shape>();
            self.all.push(Shape {
                key: key.clone(),
                uses: 0,
                costs: Vec::new(),
                footprints: Vec::new(),
            });
            self.all.len() - 1
        });
        self.latest.resize(self.latest.len().max(site + 1), 0);
        self.latest[site] = number;
        number
    }
}

#[inline(never)]
fn each_warp(costing: &Compiled<Costing>, access: &Access, base: u32, size: u32) -> Traffic {
    let request = Request {
        operation: Operation::from(access.kind),
        lanes: 0,
        size,
        addresses: [0; LANES],
    };
    let mut work = Costing(request, access.space == Space::Shared, Traffic::default());
    let (rows, _) = access.offsets.as_chunks::<LANES>();
    for (warp, lanes) in access.lanes.by_warp() {
        work.0.lanes = lanes;
        work.0.addresses = by_lane(|lane| base.wrapping_add_signed(rows[warp][lane]));
        // SAFETY: the loop asks nothing of its arguments.
        unsafe { costing.run(&mut work) };
    }
    work.2
}
