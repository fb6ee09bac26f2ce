//! How often each thread of one block ran each line.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::sites::Sites;
use crate::emulator::exec::{LANES, Lanes, Mask, lanes_of};
use crate::emulator::trace::LineThreads;
use crate::emulator::trace::describe::Unrolling;

/// How often a warp's lanes ran one stretch.
#[derive(Clone, Default)]
struct WarpCounts {
    reached: Mask,
    whole: u32,
    partial: Option<Box<[u32; LANES]>>,
}

/// By stretch, and then by warp.
#[derive(Default)]
pub struct ThreadCounts(Vec<WarpCounts>);

impl WarpCounts {
    fn of_lane(&self, lane: usize) -> u32 {
        let partial = self.partial.as_ref().map_or(0, |counts| counts[lane]);
        self.whole.saturating_add(partial)
    }

    /// Summed over its lanes, as if all 32 were threads.
    fn total(&self) -> u64 {
        let partial = self.partial.iter().flat_map(|counts| counts.iter());
        u64::from(self.whole) * LANES as u64 + partial.map(|&it| u64::from(it)).sum::<u64>()
    }
}

fn warps_in(all: &Lanes) -> usize {
    all.warps().trailing_ones() as usize
}

impl ThreadCounts {
    /// `all` is the block's threads.
    pub fn add(&mut self, stretch: usize, lanes: &Lanes, all: &Lanes) {
        let warps = warps_in(all);
        if self.0.len() < (stretch + 1) * warps {
            self.0.resize((stretch + 1) * warps, WarpCounts::default());
        }
        for (warp, mask) in lanes.by_warp() {
            let counts = &mut self.0[stretch * warps + warp];
            counts.reached |= mask;
            if mask == all.mask(warp) {
                counts.whole = counts.whole.saturating_add(1);
            } else {
                let counts = counts.partial.get_or_insert_default();
                lanes_of(mask).for_each(|lane| counts[lane] = counts[lane].saturating_add(1));
            }
        }
    }

    /// By the worker's number for each line.
    pub fn by_line(
        &self,
        sites: &Sites,
        unrolling: &Unrolling,
        all: &Lanes,
    ) -> Vec<Option<LineThreads>> {
        let mut by_line = vec![BTreeMap::new(); sites.lines.len()];
        for (stretch, warps) in sites.stretches.iter().zip(self.0.chunks(warps_in(all))) {
            if warps.iter().any(|it| it.reached != 0) {
                for site in stretch.iter().map(|&it| sites.sites[it]) {
                    by_line[site.line].insert(site.instruction, warps);
                }
            }
        }
        let each = by_line.iter();
        each.map(|it| line(it, unrolling, all.count() as usize))
            .collect()
    }
}

/// `sites` has the counts of each of the line's instructions that ran.
fn line(
    sites: &BTreeMap<usize, &[WarpCounts]>,
    unrolling: &Unrolling,
    threads: usize,
) -> Option<LineThreads> {
    let (&narrowest, _) = sites.iter().min_by_key(|(_, warps)| {
        let threads: u32 = warps.iter().map(|it| it.reached.count_ones()).sum();
        let most = |it: &WarpCounts| it.of_lane(it.reached.trailing_zeros() as usize % LANES);
        (threads, Reverse(warps.iter().map(most).max()))
    })?;
    let warps_at = |site| sites.get(&site).copied().unwrap_or_default();
    let copies = unrolling.copies(narrowest, |it| {
        warps_at(it).iter().map(WarpCounts::total).sum()
    });
    let warps = 0..threads.div_ceil(LANES);
    let of_warp = |warp: usize| sites.values().map(move |warps| &warps[warp]);
    let is_divergent = |warp: usize| of_warp(warp).any(|it| it.partial.is_some());
    let mut runs = Vec::with_capacity(warps.end * LANES);
    for warp in warps.clone() {
        let of_lane = |lane| {
            let count = |site| warps_at(site).get(warp).map_or(0, |it| it.of_lane(lane));
            u32::try_from(copies.runs(|site| count(site).into())).unwrap_or(u32::MAX)
        };
        match is_divergent(warp) {
            true => runs.extend((0..LANES).map(of_lane)),
            false => runs.extend([of_lane(0); LANES]),
        }
    }
    runs.truncate(threads);
    let reached = |warp| of_warp(warp).fold(0, |all, it| all | it.reached);
    Some(LineThreads {
        runs,
        reached: warps.clone().map(reached).collect(),
        divergent: (warps.filter(|&it| is_divergent(it))).fold(0, |all, warp| all | 1 << warp),
    })
}
