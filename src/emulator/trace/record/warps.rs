//! The warps that a GPU would make of a gang's threads. Here blocks that are no whole number of them share some.

use crate::emulator::exec::{LANES, Lanes, Mask};

#[derive(Clone, Copy)]
pub struct Warp {
    /// The number of its first thread in the gang.
    pub first: usize,
    /// The lanes that it has.
    pub all: Mask,
}

#[derive(Clone)]
pub struct Warps {
    pub all: Vec<Warp>,
    pub everyone: Lanes,
    /// Whether they are the engine's own.
    is_aligned: bool,
}

impl Warps {
    pub fn new(threads_per_block: usize, threads: usize) -> Self {
        let block = Lanes::first(threads_per_block);
        let of_block = |start: usize| {
            block.by_warp().map(move |(warp, all)| Warp {
                first: start + warp * LANES,
                all,
            })
        };
        Self {
            all: (0..threads)
                .step_by(threads_per_block.max(1))
                .flat_map(of_block)
                .collect(),
            everyone: Lanes::first(threads),
            is_aligned: threads == threads_per_block || threads_per_block.is_multiple_of(LANES),
        }
    }

    /// Visits each that has some of these threads, with their lanes in it.
    #[inline(always)]
    pub fn each(&self, threads: &Lanes, mut visit: impl FnMut(Warp, Mask)) {
        if self.is_aligned {
            for (warp, lanes) in threads.by_warp() {
                visit(self.all[warp], lanes);
            }
            return;
        }
        for &warp in &self.all {
            match warp.lanes_in(threads) {
                0 => {}
                lanes => visit(warp, lanes),
            }
        }
    }

    /// How many have threads in both sets.
    #[inline]
    pub fn count_in_both(&self, a: &Lanes, b: &Lanes) -> u64 {
        let mut count = 0;
        self.each(a, |warp, _| count += u64::from(warp.lanes_in(b) != 0));
        count
    }
}

impl Warp {
    #[inline(always)]
    fn lanes_in(self, threads: &Lanes) -> Mask {
        let [low, high] = [0, 1].map(|it| u64::from(threads.mask(self.first / LANES + it)));
        ((high << LANES | low) >> (self.first % LANES)) as Mask & self.all
    }

    /// Its part of a gang's offsets. Lanes that it lacks get any.
    #[inline(always)]
    pub fn offsets(self, all: &[i32]) -> [i32; LANES] {
        let rest = &all[self.first..];
        let padded = || std::array::from_fn(|lane| rest.get(lane).copied().unwrap_or(0));
        rest.first_chunk().copied().unwrap_or_else(padded)
    }
}
