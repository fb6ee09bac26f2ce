//! What is regular in a pattern of addresses, which decides how a mover goes about it.

use std::collections::HashSet;

use foldhash::fast::FixedState;

use crate::emulator::simd::{CACHE_LINE, HALF};

/// A half with more runs than this is moved lane by lane.
const RUNS: usize = 4;

pub struct Grain {
    /// A bit for each half of a warp in which the offsets are equal.
    pub same: u64,
    /// The same for offsets that go up by 1, 2, 4, 8 and 16.
    pub adjacent: [u64; 5],
    /// The same for offsets that do so in a few runs.
    pub runs: [u64; 5],
    /// The same for halves that have their `bytes`, and their `words`.
    pub near: [u64; 2],
    pub halves: Vec<Half>,
    /// Whether each half is the first one moved along.
    pub is_periodic: bool,
    /// An offset in each cache line that it uses, unless hardly any threads share one.
    pub lines: Vec<i32>,
}

impl Grain {
    /// `offsets` has one for each lane of each warp.
    pub fn of(offsets: &[i32]) -> Self {
        let halves: Vec<_> = offsets.as_chunks().0.iter().map(Half::of).collect();
        // Halves past the last have every bit, so that one test finds a pattern that is all alike.
        let those = |test: &dyn Fn(&Half) -> bool| {
            (halves.iter().rev()).fold(u64::MAX, |all, it| all << 1 | u64::from(test(it)))
        };
        let steps = [1, 2, 4, 8, 16];
        Self {
            same: those(&|it| it.is_one_run(0)),
            adjacent: steps.map(|step| those(&|it| it.is_one_run(step))),
            runs: steps.map(|step| those(&|it| it.step == step)),
            near: [those(&|it| it.bytes != 0), those(&|it| it.words != 0)],
            is_periodic: repeats_every(offsets, HALF),
            lines: lines_of(offsets),
            halves,
        }
    }

    /// Whether each half has the bytes of whole cache lines, in any order, and they lie together.
    pub fn fills_lines(&self, size: u32) -> bool {
        let is_shuffled = self.is_periodic && self.halves[0].words == 0xffff;
        size >= 4 && self.adjacent[size.ilog2() as usize] == u64::MAX || size == 4 && is_shuffled
    }
}

/// Whether each group of so many lanes is the first one moved along.
pub fn repeats_every(offsets: &[i32], lanes: usize) -> bool {
    let is_like_first =
        |group: &[i32]| (group.iter().zip(offsets)).all(|(it, first)| it - group[0] == *first);
    offsets.chunks(lanes).all(is_like_first)
}

fn lines_of(offsets: &[i32]) -> Vec<i32> {
    let mut seen = HashSet::with_capacity_and_hasher(offsets.len() / 2, FixedState::default());
    let line = |it: &i32| it.div_euclid(CACHE_LINE as i32);
    let starts = offsets.chunk_by(|a, b| line(a) == line(b)).map(|it| it[0]);
    let firsts = starts.filter(|it| seen.insert(line(it)));
    let lines: Vec<_> = firsts.take(offsets.len() / 2 + 1).collect();
    match lines.len() > offsets.len() / 2 {
        true => Vec::new(),
        false => lines,
    }
}

/// Lanes of a half whose offsets go up by one step.
#[derive(Clone, Copy, Default)]
pub struct Run {
    pub lanes: u16,
    /// The offset that lane 0 would have.
    pub origin: i32,
}

/// What is regular in half a warp's offsets.
pub struct Half {
    /// If it is a few runs of one step: that step, and the runs. Those that it lacks have no lanes.
    pub step: i32,
    pub runs: [Run; RUNS],
    pub least: i32,
    /// If all are within 64 words of the least, a bit for each word that is used. Else 0.
    pub words: u64,
    /// The same for bytes.
    pub bytes: u64,
    /// The lane at each of those words, if they are not adjacent and no two lanes share one.
    pub owners: Option<Box<[u8; 64]>>,
}

impl Half {
    fn of(offsets: &[i32; HALF]) -> Self {
        let mut steps = (1..RUNS).map(|lane| offsets[lane] - offsets[lane - 1]);
        let found = steps.find_map(|step| Some((step, runs_of(offsets, step)?)));
        let (step, runs) = found.unwrap_or_default();
        let least = offsets.iter().fold(i32::MAX, |least, &it| least.min(it));
        let greatest = (offsets.iter()).fold(i32::MIN, |greatest, &it| greatest.max(it));
        let used = |unit: u32| {
            let place = |offset: i32| (offset - least) as u32 / unit;
            match place(greatest) {
                ..64 => offsets.iter().fold(0u64, |all, &it| all | 1 << place(it)),
                _ => 0,
            }
        };
        let mut half = Self {
            step,
            runs,
            least,
            words: used(4),
            bytes: used(1),
            owners: None,
        };
        if half.words.count_ones() as usize == HALF && !half.is_one_run(4) {
            let owners = half.owners.insert(Box::new([0; 64]));
            (0..HALF).for_each(|lane| owners[(offsets[lane] - least) as usize / 4] = lane as u8);
        }
        half
    }

    fn is_one_run(&self, step: i32) -> bool {
        (self.step, self.runs[0].lanes) == (step, u16::MAX)
    }
}

/// For the first lanes of a half, or all. None if they have too many runs.
pub fn runs_of(offsets: &[i32], step: i32) -> Option<[Run; RUNS]> {
    let (mut runs, mut last) = ([Run::default(); RUNS], 0);
    for (lane, &offset) in offsets.iter().enumerate() {
        last += usize::from(lane > 0 && offset - offsets[lane - 1] != step);
        let run = runs.get_mut(last)?;
        run.lanes |= 1 << lane;
        run.origin = offset.wrapping_sub(step.wrapping_mul(lane as i32));
    }
    Some(runs)
}
