//! The observer behind an estimate. It counts every block's instructions, and follows the
//! addresses of a sample of the blocks.

use std::collections::HashMap;

use foldhash::fast::FixedState;

use super::cache::Cache;
use super::requests::{Addresses, SECTOR, SLICE, turns};
use crate::emulator::exec::{
    Access, AccessKind, At, Lanes, LocalAccess, Observer, Ordering, Space, Steps, Values,
};
use crate::emulator::observing::PerBlock;

/// A launch with more blocks is cut into this many runs of them, and one of each is followed.
const SAMPLED_BLOCKS: u64 = 48;
/// The requests of one instruction that are followed, which the sampled blocks share equally.
const SAMPLED_REQUESTS: u64 = 1 << 15;

/// What all workers are told.
pub struct Plan {
    pub blocks: u64,
    /// A block's share of the L1 cache.
    pub cache_lines: usize,
    /// By site.
    pub atomics: Vec<AtomicForm>,
}

/// What ptxas makes of an atomic.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum AtomicForm {
    #[default]
    Plain,
    /// A warp's lanes are known to have one address, so they are combined first.
    Combined,
    /// In shared memory, lanes that add 1 to one word are counted in one pass.
    Increment,
    /// In shared memory, these two are loops round a compare-and-swap.
    Real,
    Wide,
}

impl AtomicForm {
    pub fn loops(self) -> bool {
        matches!(self, Self::Real | Self::Wide)
    }
}

/// How often some instructions ran.
#[derive(Clone, Copy, Default)]
pub struct Runs {
    /// The site after the last.
    pub end: usize,
    /// By any warps of a block together.
    pub turns: u64,
    pub warps: u64,
    pub lanes: u64,
}

/// One memory instruction. All but `requests` count only the requests that were followed.
#[derive(Clone, Copy, Default)]
pub struct Seen {
    pub kind: Option<(Space, AccessKind)>,
    pub allocation: u64,
    /// Whether it uses other allocations too.
    pub is_mixed: bool,
    pub requests: u64,
    pub followed: u64,
    pub scattered: u64,
    pub wavefronts: u64,
    /// Requests that wait for the L2 cache, if only because another warp's has just missed.
    pub misses: u64,
    /// What goes on to the L2 cache.
    pub lines: u64,
    pub sectors: u64,
    pub partial_sectors: u64,
    pub rivalry: u64,
}

/// The addresses seen in an allocation.
#[derive(Clone, Copy)]
pub struct Span {
    pub low: u64,
    pub high: u64,
}

/// The turns that atomics took at a slice or a sector.
#[derive(Clone, Copy)]
pub struct Heat {
    pub turns: u64,
    /// None if several blocks took them.
    pub only_block: Option<u64>,
}

#[derive(Default)]
pub struct Sample {
    /// By the first site.
    pub runs: Vec<Runs>,
    pub seen: Vec<Seen>,
    pub spans: HashMap<u64, Span, FixedState>,
    /// By the size of the piece, and its number.
    pub heat: HashMap<(u64, u64), Heat, FixedState>,
    /// Of any block, in instructions of warps and of the block as a whole.
    pub heaviest: u64,
    pub longest: u64,
}

#[derive(Default)]
struct Block {
    /// By site.
    requests_left: Vec<u64>,
    is_sampled: bool,
    weight: u64,
    length: u64,
    cache: Cache,
}

pub struct Sampler<'a> {
    plan: &'a Plan,
    blocks: PerBlock<Block>,
    pub(super) sample: Sample,
}

impl Plan {
    pub fn sampled_blocks(&self) -> u64 {
        self.blocks.min(SAMPLED_BLOCKS)
    }

    /// The first and last blocks always are, since they show how far the addresses reach.
    fn is_sampled(&self, block: u64) -> bool {
        let (blocks, runs) = (u128::from(self.blocks), u128::from(self.sampled_blocks()));
        let run = u128::from(block) * runs / blocks;
        let [start, end] = [run, run + 1].map(|it| (it * blocks).div_ceil(runs));
        let chosen = match run {
            0 => start,
            _ if run == runs - 1 => end - 1,
            _ => start + (run.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 24) % (end - start),
        };
        u128::from(block) == chosen
    }
}

impl Block {
    fn follows(&mut self, site: usize, requests: u64) -> bool {
        let left = self
            .requests_left
            .get_mut(site)
            .filter(|it| self.is_sampled && **it > 0);
        left.map(|it| *it = it.saturating_sub(requests)).is_some()
    }
}

impl<'a> Sampler<'a> {
    pub(super) fn new(plan: &'a Plan) -> Self {
        let sites = plan.atomics.len();
        Self {
            plan,
            blocks: PerBlock::default(),
            sample: Sample {
                runs: vec![Runs::default(); sites],
                seen: vec![Seen::default(); sites],
                ..Sample::default()
            },
        }
    }
}

impl Observer for Sampler<'_> {
    fn wants_values(&self, _: u64) -> Values {
        Values::None
    }

    fn wants_order(&self) -> bool {
        false
    }

    fn wants_steps(&self) -> bool {
        true
    }

    fn block_start(&mut self, number: u64) {
        let block = self.blocks.start(number, Block::default);
        (block.weight, block.length) = (0, 0);
        block.is_sampled = self.plan.is_sampled(number);
        if block.is_sampled {
            let share = SAMPLED_REQUESTS / self.plan.sampled_blocks();
            block.requests_left.clear();
            block.requests_left.resize(self.plan.atomics.len(), share);
            block.cache.reset(self.plan.cache_lines);
        }
    }

    fn block_end(&mut self, number: u64) {
        let (block, sample) = (self.blocks.end(number), &mut self.sample);
        sample.heaviest = sample.heaviest.max(block.weight);
        sample.longest = sample.longest.max(block.length);
    }

    fn steps(&mut self, steps: &Steps, lanes: &Lanes) {
        let Some(runs) = self.sample.runs.get_mut(steps.sites.start) else {
            return;
        };
        let warps = u64::from(lanes.warps().count_ones());
        let length = steps.sites.len() as u64;
        runs.end = runs.end.max(steps.sites.end);
        runs.turns += u64::from(length > 0);
        runs.warps += warps * length.min(1);
        runs.lanes += u64::from(lanes.count()) * length.min(1);
        let block = self.blocks.get(steps.block);
        block.weight += warps * length;
        block.length += length;
    }

    fn local_access(&mut self, at: At, access: &LocalAccess) {
        if (access.offset)(access.lanes.lowest()).is_none() {
            return;
        }
        let words = access.size.div_ceil(4);
        let requests = u64::from(access.lanes.warps().count_ones() * words);
        let (block, seen) = (self.blocks.get(at.block), &mut self.sample.seen[at.site]);
        seen.requests += requests;
        seen.kind = Some((Space::Local, access.kind));
        if !block.follows(at.site, requests) {
            return;
        }
        seen.followed += requests;
        let before = seen.sectors;
        for (warp, lanes) in access.lanes.by_warp() {
            for word in 0..words {
                let addresses = Addresses::in_frames(access, warp, lanes, word);
                plain(
                    seen,
                    (access.kind, Ordering::Weak),
                    &addresses,
                    &mut block.cache,
                );
            }
        }
        seen.misses += requests * u64::from(seen.sectors > before);
    }

    fn access(&mut self, at: At, access: &Access) {
        let requests = u64::from(
            (access.lanes.warps() & !access.earlier.map_or(0, Lanes::warps)).count_ones(),
        );
        let (block, sample) = (self.blocks.get(at.block), &mut self.sample);
        let seen = &mut sample.seen[at.site];
        seen.requests += requests;
        seen.kind = Some((access.space, access.kind));
        let is_atomic = access.kind == AccessKind::Atomic;
        if !block.is_sampled || (access.space == Space::Shared && !is_atomic) {
            return;
        }
        if let Some(allocation) = access.allocation {
            seen.is_mixed |= seen.followed > 0 && seen.allocation != allocation.id;
            seen.allocation = seen.allocation.max(allocation.id);
            let ends = [access.lanes.lowest(), access.lanes.highest()].map(|it| access.address(it));
            ends.into_iter()
                .for_each(|it| sample.reach(allocation.id, it));
        }
        if !block.follows(at.site, requests) {
            return;
        }
        let seen = &mut sample.seen[at.site];
        seen.followed += requests;
        let form = self.plan.atomics[at.site];
        if access.space == Space::Shared {
            return shared_atomic(seen, access, form);
        }
        let before = seen.sectors;
        for (warp, lanes) in access.lanes.by_warp() {
            let addresses = Addresses::of(access, warp, lanes);
            let seen = &mut sample.seen[at.site];
            match (access.space, access.kind) {
                (Space::Global, AccessKind::Atomic) => sample.atomic(at, &addresses, form),
                (Space::Global, kind) => {
                    plain(seen, (kind, access.ordering), &addresses, &mut block.cache)
                }
                _ => seen.wavefronts += addresses.pieces(1).count() as u64,
            }
        }
        let seen = &mut sample.seen[at.site];
        seen.misses += requests * u64::from(seen.sectors > before);
        seen.scattered += requests * u64::from(access.pattern.is_none());
    }
}

fn plain(
    seen: &mut Seen,
    (kind, ordering): (AccessKind, Ordering),
    addresses: &Addresses,
    cache: &mut Cache,
) {
    let is_store = kind == AccessKind::Store;
    // Stores always go through, as do loads that must see what other blocks wrote.
    let goes_through = is_store || ordering != Ordering::Weak;

    for (line, wanted) in addresses.lines() {
        let missing = cache.touch(line, wanted);
        let sectors = if goes_through { wanted } else { missing };
        seen.lines += u64::from(sectors != 0);
        seen.sectors += u64::from(sectors.count_ones());
    }

    seen.wavefronts += u64::from(addresses.wavefronts());
    if is_store {
        seen.partial_sectors += addresses.partial_sectors() as u64;
    }
}

fn shared_atomic(seen: &mut Seen, access: &Access, form: AtomicForm) {
    let mut all = Vec::new();
    for (warp, lanes) in access.lanes.by_warp() {
        let addresses = Addresses::of(access, warp, lanes);
        seen.wavefronts += u64::from(match form {
            AtomicForm::Combined | AtomicForm::Increment => addresses.wavefronts_in_banks(),
            _ => addresses.atomic_wavefronts(),
        });
        if form.loops() {
            all.extend_from_slice(addresses.all());
        }
    }
    all.sort_unstable();
    seen.rivalry += u64::from(turns(&all) * access.lanes.warps().count_ones());
}

impl Sample {
    fn reach(&mut self, allocation: u64, address: u64) {
        let (low, high) = (address, address);
        let span = self.spans.entry(allocation).or_insert(Span { low, high });
        (span.low, span.high) = (span.low.min(low), span.high.max(high));
    }

    fn warm(&mut self, piece: (u64, u64), more: Heat) {
        let heat = self.heat.entry(piece).or_insert(Heat { turns: 0, ..more });
        heat.turns += more.turns;
        heat.only_block = heat
            .only_block
            .filter(|_| heat.only_block == more.only_block);
    }

    fn atomic(&mut self, at: At, addresses: &Addresses, form: AtomicForm) {
        for sector in addresses.pieces(SECTOR) {
            let heat = Heat {
                turns: if form == AtomicForm::Combined {
                    1
                } else {
                    turns(sector).into()
                },
                only_block: Some(at.block),
            };
            self.warm((SLICE, sector[0] / SLICE), heat);
            if form == AtomicForm::Real {
                self.warm((SECTOR, sector[0] / SECTOR), heat);
            }
            self.seen[at.site].sectors += heat.turns;
        }
    }

    /// Adds another worker's.
    pub fn join(mut self, other: Self) -> Self {
        for (sum, more) in self.runs.iter_mut().zip(other.runs) {
            sum.end = sum.end.max(more.end);
            sum.turns += more.turns;
            sum.warps += more.warps;
            sum.lanes += more.lanes;
        }
        for (sum, more) in self.seen.iter_mut().zip(other.seen) {
            sum.kind = sum.kind.or(more.kind);
            let are_both_seen = sum.followed > 0 && more.followed > 0;
            sum.is_mixed |= more.is_mixed || (are_both_seen && sum.allocation != more.allocation);
            sum.allocation = sum.allocation.max(more.allocation);
            sum.requests += more.requests;
            sum.followed += more.followed;
            sum.scattered += more.scattered;
            sum.wavefronts += more.wavefronts;
            sum.misses += more.misses;
            sum.lines += more.lines;
            sum.sectors += more.sectors;
            sum.partial_sectors += more.partial_sectors;
            sum.rivalry += more.rivalry;
        }
        for (allocation, span) in other.spans {
            self.reach(allocation, span.low);
            self.reach(allocation, span.high);
        }
        (other.heat.into_iter()).for_each(|(piece, heat)| self.warm(piece, heat));
        self.heaviest = self.heaviest.max(other.heaviest);
        self.longest = self.longest.max(other.longest);
        self
    }
}
