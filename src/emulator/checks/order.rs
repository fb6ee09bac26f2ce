//! Which earlier accesses a thread is sure to come after.
//!
//! Each access is stamped with its block's time, which ticks at every synchronisation. Barriers and
//! a warp's meetings are followed exactly. Of flags, a thread knows the latest fence that it has
//! heard of, and each warp how much of its work has been released. That is never less than the
//! truth, so no false race is reported, and it takes no more memory for more blocks.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::emulator::exec::{LANES, Lanes, Mask, Scope, lanes_of};

pub type Time = u64;

/// Flags, or blocks, that share a slot pass on each other's times, which can only hide a race.
const FLAG_SLOTS: usize = 4093;
const RECENT_FLAGS: usize = 8;
const BLOCK_SLOTS: u64 = 1021;
/// How many meetings since the last barrier are remembered.
const MEETINGS: usize = 2048;

/// The smallest group that holds both of two different threads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Within {
    Warp,
    Block,
    Grid,
}

/// A thread at some time.
#[derive(Clone, Copy)]
pub struct Moment {
    pub time: Time,
    pub block: u32,
    pub thread: usize,
}

impl Moment {
    #[inline(always)]
    pub fn is_same_thread(self, other: Self) -> bool {
        (self.block, self.thread) == (other.block, other.thread)
    }

    #[inline(always)]
    pub fn within(self, other: Self) -> Within {
        match (
            self.block == other.block,
            self.thread / LANES == other.thread / LANES,
        ) {
            (false, _) => Within::Grid,
            (true, false) => Within::Block,
            (true, true) => Within::Warp,
        }
    }
}

struct Tables {
    /// The time that a thread learns by reading a flag, by the flag's address.
    flags: Vec<AtomicU64>,
    /// By block and warp, the time before which its accesses have been released to other blocks.
    released: Vec<[AtomicU64; LANES]>,
}

/// What blocks tell each other. The engine runs fences and atomics one at a time.
pub struct GridClock {
    blocks: u64,
    threads_per_block: usize,
    latest_fence: AtomicU64,
    /// Made at the first fence.
    tables: OnceLock<Tables>,
}

impl Tables {
    /// A flag may be written in parts and read whole.
    fn flag(&self, address: u64) -> &AtomicU64 {
        &self.flags[(address / 16) as usize % FLAG_SLOTS]
    }

    fn released(&self, block: u32) -> &[AtomicU64; LANES] {
        &self.released[block as usize % self.released.len()]
    }
}

fn raise(time: &AtomicU64, to: Time) {
    if time.load(Relaxed) < to {
        time.store(to, Relaxed);
    }
}

impl GridClock {
    pub fn new(blocks: u64, threads_per_block: usize) -> Self {
        Self {
            blocks,
            threads_per_block,
            latest_fence: AtomicU64::new(0),
            tables: OnceLock::new(),
        }
    }

    /// A gang is heard as one block. This gives a thread its own block, and its number there.
    pub fn unganged(&self, moment: Moment) -> Moment {
        Moment {
            block: moment.block + (moment.thread / self.threads_per_block) as u32,
            thread: moment.thread % self.threads_per_block,
            ..moment
        }
    }

    /// The last block has come to the grid's barrier, whose counter is at this address.
    pub fn open_barrier(&self, address: u64) {
        raise(self.tables().flag(address), self.latest_fence.load(Relaxed));
    }

    fn tables(&self) -> &Tables {
        self.tables.get_or_init(|| Tables {
            flags: (0..FLAG_SLOTS).map(|_| AtomicU64::new(0)).collect(),
            released: (0..self.blocks.min(BLOCK_SLOTS))
                .map(|_| Default::default())
                .collect(),
        })
    }

    fn has_released(&self, old: Moment) -> bool {
        old.time < self.tables().released(old.block)[old.thread / LANES].load(Relaxed)
    }
}

/// What a warp has learned from named barriers and flags.
#[derive(Clone, Default)]
struct News {
    /// By other warp.
    from_barriers: [Time; LANES],
    /// By own lane, the latest fence heard of in this block, and in any.
    in_block: [Time; LANES],
    in_grid: [Time; LANES],
}

/// The times of one block.
#[derive(Default)]
pub struct Clocks {
    pub now: Time,
    block: u32,
    warps: usize,
    /// The last barrier of the whole block, or its start, and what had been learned by then.
    barrier: Time,
    learned_by_all: Time,
    /// The lanes that have met since, and when the last meeting that has been forgotten was.
    meetings: Vec<(Time, Lanes)>,
    forgotten: Time,
    /// By warp. Empty until there is any.
    news: Vec<News>,
    /// Whether a thread has learned something from a flag since the last barrier.
    has_fresh_news: bool,
    /// The last few addresses from which it has learned something.
    flags: Vec<u64>,
    /// The most that any thread has learned from other blocks.
    learned: Time,
    /// The latest fence of any scope, and the latest that reaches other blocks.
    block_fence: Time,
    grid_fence: Time,
    /// The latest fence that a write to a flag has followed, and how much of each warp it covers.
    published: Time,
    released: [Time; LANES],
}

impl Clocks {
    /// Time goes on from the last block's, so that what that left in shared memory is plainly old.
    pub fn start(&mut self, block: u32, warps: usize, grid: &GridClock) {
        self.now = grid.latest_fence.load(Relaxed).max(self.now + 1);
        (self.block, self.warps, self.barrier) = (block, warps, self.now);
        (self.learned, self.learned_by_all) = (0, 0);
        (self.block_fence, self.grid_fence, self.published) = (0, 0, 0);
        self.meetings.clear();
        self.news.clear();
        self.flags.clear();
        self.has_fresh_news = false;
    }

    /// Nothing in the block that is older can race with anything new in it.
    #[inline(always)]
    pub fn last_barrier(&self) -> Time {
        self.barrier
    }

    /// Whether `new`, in this block, is sure to come after `old`.
    #[inline(always)]
    pub fn follows(&self, new: Moment, old: Moment, grid: &GridClock) -> bool {
        let is_ours = new.block == old.block;
        is_ours && (new.thread == old.thread || old.time < self.barrier)
            || is_ours && old.time < new.time && self.have_met(new, old)
            || !self.news.is_empty() && self.has_heard(new, old, grid)
    }

    fn have_met(&self, new: Moment, old: Moment) -> bool {
        if new.within(old) != Within::Warp {
            return false;
        }
        let since = &self.meetings[self.meetings.partition_point(|it| it.0 <= old.time)..];
        let mut informed: Mask = 1 << (old.thread % LANES);
        old.time < self.forgotten
            || since
                .iter()
                .take_while(|it| it.0 <= new.time)
                .any(|(_, lanes)| {
                    let met = lanes.mask(new.thread / LANES);
                    informed |= if met & informed != 0 { met } else { 0 };
                    informed >> (new.thread % LANES) & 1 == 1
                })
    }

    /// Whether the block has read this flag, and so comes after the writes that it saw there.
    pub fn has_acquired(&self, address: u64) -> bool {
        self.flags.iter().any(|flag| flag / 8 == address / 8)
    }

    /// Whether a thread has been at a meeting of lanes since this time.
    pub fn met_anyone(&self, new: Moment, since: Time) -> bool {
        let mut between = self
            .meetings
            .iter()
            .filter(|it| since < it.0 && it.0 <= new.time);
        between.any(|it| it.1.mask(new.thread / LANES) >> (new.thread % LANES) & 1 == 1)
    }

    fn has_heard(&self, new: Moment, old: Moment, grid: &GridClock) -> bool {
        let (news, lane) = (&self.news[new.thread / LANES], new.thread % LANES);
        let by_flag = news.in_block[lane].min(self.released[old.thread / LANES]);
        new.block == old.block && old.time < by_flag.max(news.from_barriers[old.thread / LANES])
            || old.time < news.in_grid[lane].max(self.learned_by_all) && grid.has_released(old)
    }

    #[inline]
    pub fn block_barrier(&mut self) {
        self.now += 1;
        (self.barrier, self.learned_by_all) = (self.now, self.learned);
        self.has_fresh_news = false;
        self.meetings.clear();
    }

    pub fn barrier_among(&mut self, warps: Mask) {
        self.now += 1;
        self.news.resize(self.warps, News::default());
        let (mut from_barriers, mut in_block) = ([0; LANES], 0);
        for warp in lanes_of(warps) {
            let news = &self.news[warp];
            from_barriers = std::array::from_fn(|it| from_barriers[it].max(news.from_barriers[it]));
            from_barriers[warp] = self.now;
            in_block = news.in_block.into_iter().fold(in_block, Time::max);
        }
        for warp in lanes_of(warps) {
            self.news[warp] = News {
                from_barriers,
                in_block: [in_block; LANES],
                in_grid: [self.learned; LANES],
            };
        }
    }

    /// Whether the next meeting changes what `follows` says of accesses already made.
    #[inline]
    pub fn is_about_to_change(&self) -> bool {
        self.meetings.len() == MEETINGS || self.has_fresh_news
    }

    #[inline]
    pub fn warp_sync(&mut self, lanes: &Lanes) {
        if self.meetings.len() == MEETINGS {
            self.forgotten = self
                .meetings
                .drain(..MEETINGS / 2)
                .next_back()
                .map_or(0, |it| it.0);
        }
        self.now += 1;
        self.meetings.push((self.now, *lanes));
        for (warp, news) in self
            .news
            .iter_mut()
            .enumerate()
            .filter(|_| self.has_fresh_news)
        {
            let met = lanes_of(lanes.mask(warp));
            for known in [&mut news.in_block, &mut news.in_grid] {
                let most = met.clone().fold(0, |most, lane| known[lane].max(most));
                met.clone().for_each(|lane| known[lane] = most);
            }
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

    /// Without a fence, atomic and volatile accesses order nothing.
    #[inline]
    pub fn has_fences(&self, grid: &GridClock) -> bool {
        self.block_fence > 0 || grid.latest_fence.load(Relaxed) > 0
    }

    /// These warps make an atomic or volatile write, which passes on the last fence. It covers
    /// their own accesses, and those that they are sure to come after.
    pub fn release(&mut self, warps: Mask, grid: &GridClock) {
        self.published = self.block_fence;
        for warp in lanes_of(warps) {
            let known = self
                .news
                .get(warp)
                .map_or([0; LANES], |it| it.from_barriers);
            self.released = std::array::from_fn(|it| self.released[it].max(known[it]));
            self.released[warp] = self.released[warp].max(self.block_fence);
        }
        if self.grid_fence > 0 {
            let slots = grid.tables().released(self.block).iter().zip(self.released);
            for (slot, time) in slots.take(self.warps) {
                raise(slot, time.max(self.barrier).min(self.grid_fence));
            }
        }
    }

    /// That write was to this address of global memory.
    pub fn publish(&self, address: u64, grid: &GridClock) {
        if self.grid_fence > 0 {
            raise(grid.tables().flag(address), self.grid_fence);
        }
    }

    /// An atomic or volatile read. Much working code has no fence after one, so none is demanded.
    pub fn acquire(&mut self, thread: usize, global: Option<u64>, grid: &GridClock) {
        let flag = global.zip(grid.tables.get());
        let mut learned = flag.map_or(0, |(address, it)| it.flag(address).load(Relaxed));
        if let Some(address) = global.filter(|it| learned > 0 && !self.flags.contains(it)) {
            self.flags.truncate(RECENT_FLAGS - 1);
            self.flags.insert(0, address);
        }
        if self.published > 0 {
            learned = learned.max(self.learned);
        } else if learned == 0 {
            return;
        }
        (self.learned, self.has_fresh_news) = (self.learned.max(learned), true);
        self.now = self.now.max(learned);
        self.news.resize_with(self.warps, News::default);
        let (news, lane) = (&mut self.news[thread / LANES], thread % LANES);
        news.in_block[lane] = self.published;
        news.in_grid[lane] = news.in_grid[lane].max(learned);
    }
}
