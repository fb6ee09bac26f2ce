//! What a pattern and a set of threads come to, worked out once for all the bases that they come with.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use foldhash::fast::FixedState;

use super::bytes::{ByteSet, WORD};
use crate::emulator::exec::{Access, LANES, Lanes, Layout, lanes_of};

/// How many shapes one instruction may have. One whose threads depend on data would never stop.
const EACH_SITE: u8 = 96;
/// What a worker may spend on shapes.
const BUDGET_BYTES: usize = 8 << 20;
/// Elements further apart than this are runs of their own.
const LONGEST_STEP: i32 = 256;

/// A thread and its offset.
pub type Place = (u16, i32);

/// Evenly spaced elements that evenly spaced threads use.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Run {
    pub offset: i32,
    /// In bytes, and above zero.
    pub step: u16,
    pub count: u16,
    pub thread: u16,
    pub thread_step: i16,
    /// A bit for each of the first 32 elements whose thread is idle.
    pub holes: u32,
}

impl Run {
    fn single((thread, offset): Place, size: u32) -> Self {
        Self {
            offset,
            step: size as u16,
            count: 1,
            thread,
            thread_step: 0,
            holes: 0,
        }
    }

    /// Takes in one more element if it is next in line.
    #[inline(always)]
    pub fn extend(&mut self, (thread, offset): Place, size: u32) -> bool {
        let apart = offset.wrapping_sub(self.offset);
        if self.count == 1 && (size as i32..=LONGEST_STEP).contains(&apart) {
            (self.step, self.thread_step) = (apart as u16, thread as i16 - self.thread as i16);
        }
        let is_next = self.place(self.count) == (thread, offset);
        self.count += u16::from(is_next);
        is_next
    }

    #[inline(always)]
    pub fn place(&self, index: u16) -> Place {
        let thread = self
            .thread
            .wrapping_add(index.wrapping_mul(self.thread_step as u16));
        (
            thread,
            self.offset + i32::from(index) * i32::from(self.step),
        )
    }

    #[inline(always)]
    pub fn places(self) -> impl Iterator<Item = Place> {
        let early = !self.holes & !u32::MAX.unbounded_shl(self.count.into());
        let used = lanes_of(early).map(|it| it as u16).chain(32..self.count);
        used.map(move |index| self.place(index))
    }

    /// Takes off its first so many elements.
    #[inline(always)]
    pub fn split_off_front(&mut self, count: u16) -> Self {
        let holes = self.holes & !u32::MAX.unbounded_shl(count.into());
        let front = Self {
            count,
            holes,
            ..*self
        };
        (self.thread, self.offset) = self.place(count);
        (self.count, self.holes) = (self.count - count, self.holes.unbounded_shr(count.into()));
        front
    }
}

fn join(places: impl Iterator<Item = Place>, size: u32, runs: &mut Vec<Run>) {
    for place in places {
        if !runs
            .last_mut()
            .is_some_and(|run| run.holes == 0 && run.extend(place, size))
        {
            runs.push(Run::single(place, size));
        }
    }
}

/// Cuts up an access that has no shape. Idle threads do not break a warp's run.
pub fn runs_of(access: &Access, runs: &mut Vec<Run>) {
    runs.clear();
    let is_linear = access
        .pattern
        .is_some_and(|it| matches!(it.layout, Layout::Linear { .. }));
    for (warp, mask) in access.lanes.by_warp() {
        let (first, last) = (mask.trailing_zeros() as usize, mask.ilog2() as usize);
        let offsets = &access.offsets[warp * LANES..][..LANES];
        let place = |lane: usize| ((warp * LANES + lane) as u16, offsets[lane]);
        let step = offsets[last].wrapping_sub(offsets[first]) / (last - first).max(1) as i32;
        let is_in_line =
            |lane: usize| offsets[lane] == offsets[first] + (lane - first) as i32 * step;
        if (access.size as i32..=LONGEST_STEP).contains(&step)
            && (is_linear || lanes_of(mask).all(is_in_line))
        {
            runs.push(Run {
                step: step as u16,
                count: (last - first + 1) as u16,
                thread_step: 1,
                holes: (!mask & u32::MAX >> (31 - last)) >> first,
                ..Run::single(place(first), access.size)
            });
        } else {
            join(lanes_of(mask).map(place), access.size, runs);
        }
    }
}

/// Words of a bitmap of bytes, counted from that of a base, each with its mask.
type Words = Box<[(i32, u64)]>;

pub struct Shape {
    pub pattern: usize,
    pub size: u32,
    pub lanes: Lanes,
    /// The offsets of the bytes that it uses lie in this.
    reach: Range<i32>,
    /// In the order of the threads.
    pub places: Vec<Place>,
    /// The same, but of threads with one address, only the first two and the last two.
    pub witnesses: Vec<Place>,
    /// Every place, unless two are at one address.
    pub runs: Option<Vec<Run>>,
    /// The stretches of bytes that it uses, unless they are too short to be worth it.
    spans: Option<Vec<Range<i32>>>,
    /// By the base's place in a word.
    words: [OnceLock<Words>; WORD as usize],
}

impl Shape {
    fn new(pattern: usize, access: &Access) -> Self {
        let places: Vec<_> = (access.lanes.threads())
            .map(|it| (it as u16, access.offsets[it]))
            .collect();
        let mut sorted = places.clone();
        sorted.sort_by_key(|it| it.1);
        let mut witnesses = Vec::new();
        for crowd in sorted.chunk_by(|a, b| a.1 == b.1) {
            let (first, rest) = crowd.split_at(crowd.len().min(2));
            witnesses.extend(first.iter().chain(&rest[rest.len().saturating_sub(2)..]));
        }
        witnesses.sort_unstable();
        let runs = sorted.windows(2).all(|it| it[0].1 != it[1].1).then(|| {
            let mut runs = Vec::new();
            join(sorted.iter().copied(), access.size, &mut runs);
            runs
        });
        let touching = sorted.chunk_by(|a, b| b.1 - a.1 <= access.size as i32);
        let spans: Vec<_> = touching
            .map(|it| it[0].1..it[it.len() - 1].1 + access.size as i32)
            .collect();
        let are_apart = spans
            .windows(2)
            .filter(|it| it[1].start - it[0].start >= WORD as i32)
            .count();
        Self {
            spans: (2 * are_apart + 1 >= spans.len()).then_some(spans),
            pattern,
            size: access.size,
            lanes: *access.lanes,
            reach: sorted[0].1..sorted[sorted.len() - 1].1 + access.size as i32,
            places,
            witnesses,
            runs,
            words: std::array::from_fn(|_| OnceLock::new()),
        }
    }

    #[inline(always)]
    pub fn reach(&self, base: u64) -> Range<u64> {
        let at = |offset: i32| base.wrapping_add_signed(offset.into());
        at(self.reach.start)..at(self.reach.end)
    }

    /// Adds the bytes that it uses from this base. Returns whether one was there, or came twice.
    #[inline(always)]
    pub fn add_to(&self, set: &mut ByteSet, base: u64) -> bool {
        set.surely_has(&self.reach(base)) || self.add_each_to(set, base) || self.runs.is_none()
    }

    #[inline(never)]
    fn add_each_to(&self, set: &mut ByteSet, base: u64) -> bool {
        let at = |offset: i32| base.wrapping_add_signed(offset.into());
        let mut had = false;
        if let Some(spans) = &self.spans {
            for span in spans {
                had |= set.add_inside(at(span.start)..at(span.end));
            }
        } else {
            for (word, mask) in self.words(base) {
                had |= set.add_word(word, mask);
            }
        }
        had
    }

    /// The words of a bitmap of bytes that it uses from this base, each with its mask.
    #[inline(always)]
    pub fn words(&self, base: u64) -> impl Iterator<Item = (u64, u64)> {
        let words = self.words[(base % WORD) as usize].get_or_init(|| self.find_words(base % WORD));
        let start = move |word: i32| base.wrapping_add_signed(i64::from(word) * WORD as i64);
        words
            .iter()
            .map(move |&(word, mask)| (start(word) / WORD, mask))
    }

    #[inline(never)]
    fn find_words(&self, skew: u64) -> Words {
        let offsets = self.witnesses.iter().map(|it| it.1 + skew as i32);
        let bytes = offsets
            .flat_map(|it| [it, it + self.size as i32 - 1].map(|end| (it, end >> WORD.ilog2())));
        let mut words: Vec<_> = bytes
            .map(|(offset, word)| {
                let mask = ((1u128 << self.size) - 1) << (offset - (word - 1) * WORD as i32);
                (word, (mask >> WORD) as u64)
            })
            .collect();
        words.sort_unstable();
        let each = words.chunk_by(|a, b| a.0 == b.0);
        each.map(|same| (same[0].0, same.iter().fold(0, |all, it| all | it.1)))
            .collect()
    }
}

#[derive(Clone, Copy)]
struct SiteShapes {
    latest: usize,
    count: u8,
}

/// A pattern's number, the bytes that each thread moves, and the threads.
pub type Key<'a> = (usize, u32, &'a Lanes);

/// One worker's shapes.
#[derive(Default)]
pub struct Shapes {
    /// Each instruction has numbers of its own for those that it uses.
    all: Vec<Arc<Shape>>,
    made: HashMap<(usize, u32, Lanes), Arc<Shape>, FixedState>,
    /// For each, the one that its instruction had next. Loops come round in the same order.
    successors: Vec<usize>,
    numbers: HashMap<(usize, usize, u32, Lanes), usize, FixedState>,
    sites: Vec<SiteShapes>,
    bytes: usize,
}

impl Shapes {
    pub fn new(sites: usize) -> Self {
        Self {
            sites: vec![
                SiteShapes {
                    latest: usize::MAX,
                    count: 0
                };
                sites
            ],
            ..Self::default()
        }
    }

    #[inline(always)]
    pub fn get(&self, number: usize) -> &Shape {
        &self.all[number]
    }

    #[inline(always)]
    fn is_that_of(&self, number: usize, (pattern, size, lanes): Key) -> bool {
        let Some(shape) = self.all.get(number) else {
            return false;
        };
        let differ = |warps: Range<usize>| {
            warps.fold(0, |bits, it| {
                bits | shape.lanes.masks()[it] ^ lanes.masks()[it]
            }) != 0
        };
        (shape.pattern, shape.size, shape.lanes.warps()) == (pattern, size, lanes.warps())
            && !differ(0..8)
            && (lanes.warps() >> 8 == 0 || !differ(8..LANES))
    }

    /// The shape that the instruction had last, or the one that followed that before, if it is this.
    #[inline(always)]
    pub fn expected(&mut self, site: usize, key: Key) -> Option<usize> {
        let latest = self.sites[site].latest;
        if self.is_that_of(latest, key) {
            return Some(latest);
        }
        let next = *self.successors.get(latest)?;
        if !self.is_that_of(next, key) {
            return None;
        }
        self.sites[site].latest = next;
        Some(next)
    }

    #[inline(always)]
    pub fn of(&mut self, site: usize, access: &Access) -> Option<usize> {
        let pattern = access.pattern?.number;
        match self.expected(site, (pattern, access.size, access.lanes)) {
            None => self.look_up(site, pattern, access),
            known => known,
        }
    }

    #[inline(never)]
    fn look_up(&mut self, site: usize, pattern: usize, access: &Access) -> Option<usize> {
        let SiteShapes { latest, count } = self.sites[site];
        let key = (site, pattern, access.size, *access.lanes);
        let number = match self.numbers.get(&key) {
            Some(&number) => number,
            None if count == EACH_SITE || self.bytes > BUDGET_BYTES => return None,
            None => {
                let shape = self.twin_of(pattern, access);
                self.numbers.insert(key, self.all.len());
                self.all.push(shape);
                self.successors.push(0);
                self.sites[site].count += 1;
                self.all.len() - 1
            }
        };
        if count > 0 {
            self.successors[latest] = number;
        }
        self.sites[site].latest = number;
        Some(number)
    }

    fn twin_of(&mut self, pattern: usize, access: &Access) -> Arc<Shape> {
        let shape = self
            .made
            .entry((pattern, access.size, *access.lanes))
            .or_insert_with(|| {
                let shape = Shape::new(pattern, access);
                self.bytes += size_of::<Shape>() + 4 * size_of_val(&shape.places[..]);
                Arc::new(shape)
            });
        Arc::clone(shape)
    }
}
