//! An access to a local array at an index of each thread's own.
//!
//! The threads' copies of a word lie side by side, so it takes one masked move for each word in use.

use super::Spread;
use crate::emulator::exec::lanes::Lanes;
use crate::emulator::simd::{Isa, LANES, Mask, by_lane, lanes_of};

/// The words of local memory that some threads are at.
#[derive(Clone, Copy)]
pub struct Words {
    /// A bit for each, from `first` on. 0 if they are many or far apart, or this is other memory.
    used: u32,
    first: u32,
    pitch: u32,
}

impl Words {
    pub const NONE: Self = Self {
        used: 0,
        first: 0,
        pitch: 0,
    };

    /// `distances` gives a warp's addresses from the spread's host, all good in these lanes.
    #[inline(always)]
    pub(super) fn of<I: Isa>(
        lanes: &Lanes,
        pitch: u32,
        distances: impl Fn(usize) -> [u32; LANES],
    ) -> Self {
        const FAR: u32 = u32::BITS - 1;
        let leader = lanes.lowest();
        let first = (distances(leader / LANES)[leader % LANES] / 4).saturating_sub(FAR / 2);
        let mut all = [0; LANES];
        for warp in lanes_of(lanes.warps()) {
            let (distances, active) = (distances(warp), I::spread(lanes.mask(warp)));
            let bit = |lane: usize| 1 << (distances[lane] / 4).wrapping_sub(first).min(FAR);
            all = by_lane(|lane| all[lane] | bit(lane) & active[lane]);
        }
        let used = all.iter().fold(0, |used, it| used | it);
        // With more, it is as quick to move each lane by itself.
        let most = if I::HAS_MASK_REGISTERS { 12 } else { 4 };
        match used >> FAR == 0 && used.count_ones() <= most {
            true => Self { used, first, pitch },
            false => Self::NONE,
        }
    }

    #[inline(always)]
    pub(super) fn are_few(&self) -> bool {
        self.used != 0
    }
}

impl Spread {
    /// Visits each word in use: which of these lanes of a warp are at it, and where lane 0 has it.
    ///
    /// # Safety
    /// The warp must be one of those that were checked.
    #[inline(always)]
    pub(super) unsafe fn by_words<I: Isa, T>(
        &self,
        (warp, lanes): (usize, Mask),
        mut visit: impl FnMut(Mask, *mut T),
    ) {
        // SAFETY: the caller's promise.
        let offsets = unsafe { &*self.offsets.cast::<[u32; LANES]>().add(warp) };
        // If the compiler can see the steps, it treats lane 0 apart, and badly.
        let steps = std::hint::black_box(&const { own_places() });
        let starts = by_lane(|lane| offsets[lane].wrapping_sub(steps[lane]));
        for word in lanes_of(self.words.used) {
            let start =
                (self.words.first + word as u32) * self.words.pitch + (4 * LANES * warp) as u32;
            let at_it = I::signs(by_lane(|lane| {
                u32::from(starts[lane] == start).wrapping_neg()
            }));
            visit(at_it & lanes, self.host.wrapping_add(start as usize).cast());
        }
    }
}

const fn own_places() -> [u32; LANES] {
    let mut places = [0; LANES];
    each!(lane < LANES => places[lane] = 4 * lane as u32);
    places
}
