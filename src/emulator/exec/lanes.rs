//! A set of a block's threads.

use crate::emulator::simd::{Baseline, Isa, LANES, Mask, by_lane, first_lane, lanes_of};

/// Thread `t` is lane `t % 32` of warp `t / 32`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[repr(C)]
pub struct Lanes {
    masks: [Mask; LANES],
    /// Exactly those whose masks are not empty.
    warps: Mask,
}

impl Lanes {
    /// The first so many threads, of at most 1,024.
    pub fn first(threads: usize) -> Self {
        let mut lanes = Self::default();
        for warp in 0..threads.div_ceil(LANES) {
            let missing = ((warp + 1) * LANES).saturating_sub(threads);
            lanes.set(warp, Mask::MAX >> missing);
        }
        lanes
    }

    pub fn of_warp(warp: usize, mask: Mask) -> Self {
        let mut lanes = Self::default();
        lanes.set(warp, mask);
        lanes
    }

    /// Part by part, since the whole is just too large to be moved without a call.
    #[inline(always)]
    pub fn copy(&mut self, other: &Self) {
        (self.masks, self.warps) = (other.masks, other.warps);
    }

    /// The warps that have a thread in the set.
    #[inline(always)]
    pub fn warps(&self) -> Mask {
        self.warps
    }

    #[inline(always)]
    pub fn masks(&self) -> &[Mask; LANES] {
        &self.masks
    }

    #[inline(always)]
    pub fn mask(&self, warp: usize) -> Mask {
        self.masks[warp % LANES]
    }

    #[inline(always)]
    pub fn set(&mut self, warp: usize, mask: Mask) {
        self.masks[warp % LANES] = mask;
        self.warps = self.warps & !(1 << warp) | Mask::from(mask != 0) << warp;
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.warps == 0
    }

    /// The warps of which it has every lane.
    #[inline(always)]
    pub fn whole_warps<I: Isa>(&self) -> Mask {
        I::equal(&self.masks, Mask::MAX)
    }

    #[inline(always)]
    pub fn has(&self, thread: usize) -> bool {
        self.mask(thread / LANES) >> (thread % LANES) & 1 == 1
    }

    #[inline(always)]
    pub fn has_all(&self, other: &Self) -> bool {
        let missing = self
            .masks
            .iter()
            .zip(&other.masks)
            .map(|(ours, its)| its & !ours);
        missing.fold(0, |all, it| all | it) == 0
    }

    #[inline(always)]
    pub fn insert(&mut self, thread: usize) {
        let warp = thread / LANES;
        self.set(warp, self.mask(warp) | 1 << (thread % LANES));
    }

    #[inline(always)]
    pub fn count(&self) -> u32 {
        self.by_warp().map(|(_, mask)| mask.count_ones()).sum()
    }

    /// The lowest thread of a set that is not empty.
    #[inline(always)]
    pub fn lowest(&self) -> usize {
        let warp = first_lane(self.warps);
        warp * LANES + first_lane(self.masks[warp])
    }

    /// The highest thread of a set that is not empty.
    pub fn highest(&self) -> usize {
        let warp = self.warps.ilog2() as usize;
        warp * LANES + self.masks[warp].ilog2() as usize
    }

    /// Each warp that has a thread in the set, with its lanes.
    #[inline(always)]
    pub fn by_warp(&self) -> impl Iterator<Item = (usize, Mask)> + Clone {
        lanes_of(self.warps).map(|warp| (warp, self.mask(warp)))
    }

    pub fn threads(&self) -> impl Iterator<Item = usize> {
        (self.by_warp()).flat_map(|(warp, mask)| lanes_of(mask).map(move |it| warp * LANES + it))
    }

    #[inline(always)]
    pub fn add(&mut self, other: &Self) {
        self.masks = by_lane(|warp| self.masks[warp] | other.masks[warp]);
        self.warps |= other.warps;
    }

    #[inline]
    pub fn remove(&mut self, other: &Self) {
        *self = self.select::<Baseline>(&other.masks, Mask::MAX);
    }

    /// The lanes for which a predicate's masks are true after the flip.
    #[inline(always)]
    pub fn select<I: Isa>(&self, masks: &[Mask; LANES], flip: Mask) -> Self {
        let masks = I::common(&self.masks, masks, flip);
        let warps = !I::equal(&masks, 0);
        Self { masks, warps }
    }

    /// Removes and returns the lanes that `chosen` gives for each warp.
    #[inline(always)]
    pub fn take(&mut self, chosen: impl Fn(usize) -> Mask) -> Self {
        let mut taken = Self::default();
        let (mut gone, mut left) = (0, 0);
        for warp in lanes_of(self.warps) {
            let (mask, chosen) = (self.mask(warp), chosen(warp));
            (taken.masks[warp % LANES], self.masks[warp % LANES]) = (mask & chosen, mask & !chosen);
            gone |= Mask::from(mask & chosen != 0) << warp;
            left |= Mask::from(mask & !chosen != 0) << warp;
        }
        (taken.warps, self.warps) = (gone, left);
        taken
    }
}
