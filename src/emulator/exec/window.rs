//! Where the bytes of a range of addresses are on the host, and what a worker remembers of that.

use std::ops::Range;

use super::lanes::Lanes;
use super::local::LocalMemory;
use super::movers::Spread;
use super::pattern::{Pattern, PatternId};
use super::registers::Slot;
use super::rows::OwnBytes;
use crate::emulator::ir::{AccessKind, Addressing, Space};
use crate::emulator::memory::{Allocation, Span};
use crate::emulator::simd::{LANES, Mask, mask_where};

/// The memory that belongs to one block.
#[derive(Default)]
pub struct OwnMemory {
    pub shared: OwnBytes,
    pub local: LocalMemory,
    /// The running function's bytes of each thread's local memory.
    pub frame: Range<u32>,
}

/// Addresses whose bytes lie together on the host.
#[derive(Clone, Copy)]
pub struct Window {
    pub base: u64,
    pub len: u64,
    pub host: *mut u8,
    /// Where each thread's own copy is, for local memory and a gang's shared memory.
    pub copies: PatternId,
    /// How far each word is from the last on the host. Only in local memory is that more than 4.
    pub pitch: u32,
    pub space: Space,
    /// Its place among the recent allocations, if it is one.
    pub recent: usize,
}

impl Window {
    pub const NONE: Self = Self::new(Space::Global, 0, 0, std::ptr::null_mut());

    pub const fn new(space: Space, base: u64, len: u64, host: *mut u8) -> Self {
        Self {
            base,
            len,
            host,
            copies: PatternId::UNIFORM,
            pitch: 4,
            space,
            recent: 0,
        }
    }

    #[inline(always)]
    pub fn allows(&self, kind: AccessKind) -> bool {
        kind == AccessKind::Load || !matches!(self.space, Space::Constant | Space::Param)
    }

    /// Whether it is seldom in the cache.
    #[inline(always)]
    pub fn is_large(&self) -> bool {
        self.len > 1 << 20
    }

    #[inline(always)]
    pub fn holds(&self, address: u64, size: u64) -> bool {
        size <= self.len && address.wrapping_sub(self.base) <= self.len - size
    }

    /// For shared memory, where idle lanes often point just outside an array, as in a scan. Whether
    /// it holds each active lane's bytes, and the rest of their warps are safe to read and write back.
    pub fn holds_active_lanes(
        &self,
        (base, size): (u64, u64),
        pattern: &Pattern,
        lanes: &Lanes,
    ) -> bool {
        let Some(last) = self
            .len
            .checked_sub(size)
            .filter(|_| self.space == Space::Shared)
        else {
            return false;
        };
        let start = base.wrapping_sub(self.base) as i64;
        let has = |(least, greatest): (i32, i32), reach: usize| {
            let reach = reach as i64;
            (-reach - i64::from(least)..=last as i64 + reach - i64::from(greatest)).contains(&start)
        };
        lanes.by_warp().all(|(warp, mask)| {
            let (range, offsets) = (
                pattern.range_in(warp),
                &pattern.offsets().as_chunks::<LANES>().0[warp],
            );
            let is_outside =
                |lane: usize| offsets[lane].wrapping_add(start as i32) as u32 > last as u32;
            has(range, 0) || has(range, OwnBytes::REACH) && mask_where(is_outside) & mask == 0
        })
    }

    /// Valid for as many bytes as the window [`holds`](Self::holds) at that address, by its pitch.
    #[inline(always)]
    pub fn pointer(&self, address: u64) -> *mut u8 {
        let offset = address.wrapping_sub(self.base) as usize;
        (self.host).wrapping_add((offset / 4).wrapping_mul(self.pitch as usize) | (offset % 4))
    }

    /// An address as observers know it.
    #[inline]
    pub fn as_heard(&self, address: u64, memory: &OwnMemory) -> u64 {
        match self.space {
            Space::Shared => {
                (self.pointer(address).addr()).wrapping_sub(memory.shared.as_ptr().addr()) as u64
            }
            _ => address,
        }
    }
}

/// What a transfer has learned: with this pattern, any aligned base in a range is good.
#[derive(Clone, Copy)]
pub struct Route {
    pub epoch: u64,
    pub pattern: PatternId,
    /// The same, with each thread moved to its own copy of the window.
    pub placed: PatternId,
    /// Those for which it was checked.
    pub warps: Mask,
    /// The least good base, and how much greater one may be.
    pub low: u64,
    pub span: u64,
    /// As it is for the least base.
    pub spread: Spread,
    /// Whether its window is only written, and is too large to be in the cache when it is read.
    pub may_stream: bool,
    /// Whether all threads have one address in the host's memory too.
    pub is_scalar: bool,
    /// All ones for memory that is too large for the cache, where the next access is worth guessing.
    pub guesses: u64,
    pub latest: u64,
    pub window: Window,
    pub surveyed: Option<Surveyed>,
}

/// What was found when an access last had no pattern, if all of it was in one window.
#[derive(Clone, Copy)]
pub struct Surveyed {
    pub window: Window,
    pub epoch: u64,
    /// Whether each half was within a few lines from its first lane.
    pub is_close: bool,
}

impl Route {
    /// Whether it holds for an address register, and for some warps in an epoch.
    #[inline(always)]
    pub fn covers(&self, address: &Slot, size: u32, (warps, epoch): (Mask, u64)) -> bool {
        let distance = address.row.base.wrapping_sub(self.low);
        self.pattern == address.pattern
            && self.epoch == epoch
            && distance <= self.span
            && distance as u32 & (size - 1) == 0
            && warps & !self.warps == 0
    }

    /// Hears of a base, and says where the access after the next may be. Its lines have time to arrive.
    #[inline(always)]
    pub fn guess(&mut self, base: u64) -> Option<*mut u8> {
        let stride = base.wrapping_sub(std::mem::replace(&mut self.latest, base)) & self.guesses;
        (stride != 0).then(|| self.host(base.wrapping_add(stride.wrapping_mul(2))))
    }

    /// Where thread 0's bytes are for a good base.
    #[inline(always)]
    pub fn host(&self, base: u64) -> *mut u8 {
        let (distance, stretch) = (base.wrapping_sub(self.low), self.window.pitch / 4);
        (self.spread.host).wrapping_add(distance.wrapping_mul(stretch.into()) as usize)
    }
}

impl Default for Route {
    fn default() -> Self {
        Self {
            epoch: 0,
            pattern: PatternId::UNIFORM,
            placed: PatternId::UNIFORM,
            warps: 0,
            low: 0,
            span: 0,
            spread: Spread::NONE,
            may_stream: false,
            is_scalar: false,
            guesses: 0,
            latest: 0,
            window: Window::NONE,
            surveyed: None,
        }
    }
}

/// How many allocations a worker keeps at hand.
pub const RECENT: usize = 32;

/// The allocations that a worker has used lately, kept alive while their windows are in use.
#[derive(Default)]
pub struct Recent {
    /// With whether each has been read, and written.
    pub windows: Vec<(Window, [bool; 2])>,
    pub spans: Vec<Span>,
    pub replaced: usize,
    /// For each, how far into it scattered accesses have had its lines asked for.
    pub fetched: [u64; RECENT],
}

impl Recent {
    pub fn allocation(&self, window: &Window) -> Option<&Allocation> {
        let is_allocated = matches!(window.space, Space::Global | Space::Constant);
        is_allocated.then(|| self.spans[window.recent].allocation())
    }
}

/// One thread's access.
#[derive(Clone, Copy)]
pub struct Request {
    pub addressing: Addressing,
    pub kind: AccessKind,
    pub address: u64,
    /// A power of two.
    pub size: u32,
}
