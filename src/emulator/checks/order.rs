//! Which earlier accesses a thread is sure to come after.
//!
//! Each access is stamped with its block's time, which ticks at every synchronisation. In place of
//! a vector clock a thread has three times: it comes after all that its warp, its block and the
//! whole grid did before them. That is never less than the truth, so no false race is reported,
//! and it takes no more memory for more blocks.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::emulator::exec::{LANES, Mask, Scope, lanes_of};

pub type Time = u64;

/// Flags that share a slot pass on each other's times, which can only hide a race.
const FLAG_SLOTS: usize = 4093;

/// The smallest group that holds both of two different threads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Within {
    Warp,
    Block,
    Grid,
}

/// What blocks tell each other. The engine runs fences and atomics one at a time.
pub struct GridClock {
    latest_fence: AtomicU64,
    /// The time that a thread learns by reading a flag, by the flag's address.
    flags: Vec<AtomicU64>,
}

impl Default for GridClock {
    fn default() -> Self {
        Self {
            latest_fence: AtomicU64::new(0),
            flags: (0..FLAG_SLOTS).map(|_| AtomicU64::new(0)).collect(),
        }
    }
}

impl GridClock {
    /// The last block has come to the grid's barrier, whose counter is at this address.
    pub fn open_barrier(&self, address: u64) {
        self.flag(address)
            .fetch_max(self.latest_fence.load(Relaxed), Relaxed);
    }

    /// A flag may be written in parts and read whole.
    fn flag(&self, address: u64) -> &AtomicU64 {
        &self.flags[(address / 16) as usize % FLAG_SLOTS]
    }
}

/// For each lane of a warp, by [`Within`].
type Known = [[Time; LANES]; 3];

/// The times of one block.
#[derive(Default)]
pub struct Clocks {
    pub now: Time,
    /// What every thread knows, from the last barrier of the whole block.
    common: [Time; 3],
    warps: Vec<Known>,
    /// The warps whose entry above is not all zeroes.
    touched: u32,
    /// The most that any thread has learned from other blocks.
    learned: Time,
    /// The latest fence of any scope, and the latest that reaches other blocks.
    block_fence: Time,
    grid_fence: Time,
    /// The latest fence that a write to a flag has followed.
    published: Time,
}

impl Clocks {
    pub fn start(&mut self, warps: usize, grid: &GridClock) {
        let mut known = std::mem::take(&mut self.warps);
        known.resize(warps, Known::default());
        lanes_of(self.touched).for_each(|warp| known[warp] = Known::default());
        *self = Self {
            now: grid.latest_fence.load(Relaxed),
            warps: known,
            ..Self::default()
        };
    }

    /// Whether a thread comes after what another, `within` this of it, did at `time`.
    #[inline]
    pub fn follows(&self, warp: usize, lane: usize, within: Within, time: Time) -> bool {
        let own = &self.warps[warp][within as usize..];
        self.all_follow(within, time) || own.iter().any(|known| time < known[lane])
    }

    #[inline]
    pub fn all_follow(&self, within: Within, time: Time) -> bool {
        time < self.common[within as usize]
    }

    fn known(&mut self, warp: usize) -> &mut Known {
        self.touched |= 1 << warp;
        &mut self.warps[warp]
    }

    pub fn block_barrier(&mut self) {
        self.now += 1;
        self.common = [self.now, self.now, self.learned];
    }

    pub fn barrier_among(&mut self, warps: u32) {
        self.now += 1;
        for warp in lanes_of(warps) {
            *self.known(warp) = [self.now, self.now, self.learned].map(|time| [time; LANES]);
        }
    }

    pub fn warp_sync(&mut self, warp: usize, lanes: Mask) {
        self.now += 1;
        let (now, has_news) = (self.now, self.published + self.learned > 0);
        let [in_warp, wider @ ..] = self.known(warp);
        lanes_of(lanes).for_each(|lane| in_warp[lane] = now);
        for known in wider.iter_mut().filter(|_| has_news) {
            let most = lanes_of(lanes).fold(0, |most, lane| known[lane].max(most));
            lanes_of(lanes).for_each(|lane| known[lane] = most);
        }
    }

    pub fn fence(&mut self, scope: Scope, grid: &GridClock) {
        self.now += 1;
        if scope != Scope::Block {
            self.now = self.now.max(grid.latest_fence.load(Relaxed) + 1);
            grid.latest_fence.store(self.now, Relaxed);
            self.grid_fence = self.now;
        }
        self.block_fence = self.now;
    }

    /// An atomic or volatile write passes on the last fence. `global` is its address, if it has one.
    pub fn publish(&mut self, global: Option<u64>, grid: &GridClock) {
        self.published = self.block_fence;
        if let Some(address) = global.filter(|_| self.grid_fence > 0) {
            grid.flag(address).fetch_max(self.grid_fence, Relaxed);
        }
    }

    /// An atomic or volatile read. Much working code has no fence after one, so none is demanded.
    pub fn acquire(&mut self, warp: usize, lane: usize, global: Option<u64>, grid: &GridClock) {
        let mut learned = global.map_or(0, |address| grid.flag(address).load(Relaxed));
        let published = self.published;
        if published > 0 {
            learned = learned.max(self.learned);
        } else if learned == 0 {
            return;
        }
        self.learned = self.learned.max(learned);
        self.now = self.now.max(learned);
        let [_, in_block, in_grid] = self.known(warp);
        in_block[lane] = published;
        in_grid[lane] = in_grid[lane].max(learned);
    }
}
