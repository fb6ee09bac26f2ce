//! Fixed patterns over a block's threads. Each is stored once, and classified once.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::slice::from_raw_parts;

use foldhash::fast::FixedState;

use super::grain::Grain;
use super::rows::{Buffer, row_bytes};
use crate::emulator::ir::{Row, Sign};
use crate::emulator::ptx::Width;
use crate::emulator::simd::{CACHE_LINE, LANES, Mask, lanes_of};

/// Values that lie further apart are more likely hashes or floats than indexes.
const REACH: i64 = 1 << 29;
/// What a worker may spend on remembering patterns.
const BUDGET_BYTES: usize = 4 << 20;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct PatternId(pub u32);

impl PatternId {
    /// No offsets at all.
    pub const UNIFORM: Self = Self(0);
    /// No pattern: the value has a row of its own. It has every bit, so that one test finds it.
    pub const NONE: Self = Self(u32::MAX);
}

/// The offset of thread `t`, where a formula gives it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    /// `t * step`. With a step of 0, all threads have the same.
    Linear {
        step: i32,
    },
    /// `t % width * step + t / width * pitch`. The last row may be short.
    Rows {
        width: u32,
        step: i32,
        pitch: i32,
    },
    Irregular,
}

/// How far each thread's value is from that of thread 0.
pub struct Pattern {
    /// Small, and for the length of a launch the same for a worker's equal patterns and no others.
    pub number: usize,
    pub layout: Layout,
    /// The least and the greatest offset, over all of the block's threads.
    pub least: i32,
    pub greatest: i32,
    /// The bits that any offset has.
    pub(super) bits: i32,
    /// Most patterns are never an address. Boxed, since routes point to it.
    grain: OnceCell<Box<Grain>>,
    ranges: Vec<(i32, i32)>,
    narrow: Buffer,
    wide: Buffer,
}

impl Pattern {
    /// `offsets` has one for each thread.
    fn new(number: usize, offsets: &[i32]) -> Self {
        let warps = offsets.len().div_ceil(LANES);
        let [narrow, wide] =
            [Width::Narrow, Width::Wide].map(|it| Buffer::new(row_bytes(it, warps)));
        // Lanes past the last thread repeat it, so that whatever is in range for it is for them.
        let mut padded = offsets.to_vec();
        padded.resize(warps * LANES, offsets[offsets.len() - 1]);
        for (lane, &offset) in padded.iter().enumerate() {
            // SAFETY: both rows have this many lanes.
            unsafe {
                *narrow.start::<i32>().add(lane) = offset;
                *wide.start::<i64>().add(lane) = offset.into();
            }
        }
        let range = |offsets: &[i32]| {
            (offsets.iter()).fold((i32::MAX, i32::MIN), |all, &it| {
                (all.0.min(it), all.1.max(it))
            })
        };
        let (least, greatest) = range(offsets);
        Self {
            number,
            layout: layout_of(offsets),
            least,
            greatest,
            bits: offsets.iter().fold(0, |bits, it| bits | it),
            grain: OnceCell::new(),
            ranges: padded.chunks(LANES).map(range).collect(),
            narrow,
            wide,
        }
    }

    /// One for each lane of each of the block's warps.
    #[inline(always)]
    pub fn offsets(&self) -> &[i32] {
        // SAFETY: `new` filled the buffer, and nothing writes it afterwards.
        unsafe { from_raw_parts(self.narrow.start(), self.ranges.len() * LANES) }
    }

    /// The same without a last warp that is short.
    pub(super) fn of_whole_warps(&self, threads: usize) -> &[i32] {
        &self.offsets()[..threads - threads % LANES]
    }

    #[inline(always)]
    pub(super) fn grain(&self) -> &Grain {
        self.grain
            .get_or_init(|| Box::new(Grain::of(self.offsets())))
    }

    /// Whether each half of this warp has its elements of this size one after another.
    #[inline(always)]
    pub fn is_adjacent(&self, warp: usize, size: u32) -> bool {
        self.grain().adjacent[size.trailing_zeros() as usize] >> (2 * warp) & 3 == 3
    }

    /// Whether each half has its lowest offset a whole number of cache lines from the least.
    pub(super) fn starts_lines(&self) -> bool {
        let mut halves = self.grain().halves.iter();
        halves.all(|it| (it.least.abs_diff(self.least) as usize).is_multiple_of(CACHE_LINE))
    }

    /// The least and the greatest offset in a warp.
    #[inline(always)]
    pub(super) fn range_in(&self, warp: usize) -> (i32, i32) {
        self.ranges[warp]
    }

    /// The same in some warps.
    pub fn range_of(&self, warps: Mask) -> (i32, i32) {
        let ranges = lanes_of(warps).map(|warp| self.ranges[warp]);
        ranges.fold((i32::MAX, i32::MIN), |all, it| {
            (all.0.min(it.0), all.1.max(it.1))
        })
    }

    #[inline(always)]
    pub(super) fn row(&self, width: Width, base: u64) -> Row {
        let words = match width {
            Width::Wide => self.wide.start(),
            _ => self.narrow.start(),
        };
        Row { base, words }
    }

    /// The least and the greatest value from this base, unless some thread's wraps around.
    #[inline(always)]
    pub(super) fn bounds(&self, base: u64, width: Width, sign: Sign) -> Option<[u64; 2]> {
        // Moved to the top of the word and made unsigned, every type wraps at the same place.
        let unused = if width == Width::Wide { 0 } else { 32 };
        let place = base << unused ^ u64::from(sign == Sign::Signed) << 63;
        let [least, greatest] = [self.least, self.greatest].map(i64::from);
        place.checked_add_signed(least << unused)?;
        place.checked_add_signed(greatest << unused)?;
        Some([least, greatest].map(|it| base.wrapping_add_signed(it) << unused >> unused))
    }
}

fn layout_of(offsets: &[i32]) -> Layout {
    let step = offsets.get(1).copied().unwrap_or(0);
    let strays =
        |(thread, &offset): (usize, &i32)| thread as i64 * i64::from(step) != i64::from(offset);
    let Some(width) = offsets.iter().enumerate().position(strays) else {
        return Layout::Linear { step };
    };
    let pitch = offsets[width];
    match (offsets.iter().zip(&offsets[width..])).all(|(above, it)| it - above == pitch) {
        true => Layout::Rows {
            width: width as u32,
            step,
            pitch,
        },
        false => Layout::Irregular,
    }
}

/// One worker's patterns. None is ever dropped before the rest, so rows may point into them.
pub struct Patterns {
    threads: usize,
    all: Vec<Pattern>,
    numbers: HashMap<Vec<i32>, PatternId, FixedState>,
    sums: HashMap<[PatternId; 2], PatternId, FixedState>,
    bytes: usize,
}

impl Patterns {
    pub fn new(threads: usize) -> Self {
        let mut patterns = Self {
            threads,
            all: Vec::new(),
            numbers: HashMap::default(),
            sums: HashMap::default(),
            bytes: 0,
        };
        patterns.of(|_| 0);
        patterns
    }

    #[inline(always)]
    pub fn get(&self, id: PatternId) -> &Pattern {
        &self.all[id.0 as usize]
    }

    pub fn threads(&self) -> usize {
        self.threads
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Counts memory that is spent on finding patterns. False means that there is no more.
    pub fn spend(&mut self, bytes: usize) -> bool {
        self.bytes += bytes;
        self.bytes < BUDGET_BYTES
    }

    /// The pattern of a function that gives 0 for thread 0, and offsets within 2 GiB of each other.
    pub fn of(&mut self, offset: impl Fn(usize) -> i32) -> PatternId {
        self.intern((0..self.threads).map(offset).collect())
    }

    fn intern(&mut self, offsets: Vec<i32>) -> PatternId {
        *self.numbers.entry(offsets).or_insert_with_key(|offsets| {
            self.bytes += 24 * offsets.len() + size_of::<Pattern>();
            self.all.push(Pattern::new(self.all.len(), offsets));
            PatternId(self.all.len() as u32 - 1)
        })
    }

    /// The pattern of a row, if its values are near each other.
    ///
    /// # Safety
    /// The row must be of this width, and have every thread.
    pub unsafe fn of_row(&mut self, row: Row, width: Width) -> PatternId {
        /// How far each word is from the first, if all are within reach.
        fn apart<W: Copy>(words: &[W], from: impl Fn(W, W) -> i64) -> Option<Vec<i32>> {
            let offsets = words.iter().map(|&it| from(it, words[0]));
            let spans = offsets.clone().map(|it| it.wrapping_add(REACH) as u64);
            (spans.fold(0, |bits, it| bits | it) < 2 * REACH as u64)
                .then(|| offsets.map(|it| it as i32).collect())
        }
        let (words, threads) = (row.words, self.threads);
        // SAFETY: the caller's promise.
        let offsets = unsafe {
            match width {
                Width::Wide => apart(from_raw_parts(words.cast(), threads), i64::wrapping_sub),
                Width::Narrow => apart(from_raw_parts(words.cast(), threads), |a: i32, b| {
                    a.wrapping_sub(b).into()
                }),
                Width::Predicate => None,
            }
        };
        offsets.map_or(PatternId::NONE, |it| self.intern(it))
    }

    #[inline]
    pub fn sum(&mut self, a: PatternId, b: PatternId) -> PatternId {
        if a == PatternId::UNIFORM || b == PatternId::UNIFORM {
            return PatternId(a.0 | b.0);
        }
        self.sums.get(&[a, b]).copied().unwrap_or_else(|| {
            let [first, second] = [a, b].map(|it| self.get(it).offsets().to_vec());
            let sum = self.of(|thread| first[thread] + second[thread]);
            self.sums.insert([a, b], sum);
            sum
        })
    }
}
