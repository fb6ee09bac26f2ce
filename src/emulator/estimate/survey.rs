//! Prepares the watching of one launch, and sums up what its workers saw.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::cards::Card;
use super::code::MachineCode;
use super::path::{self, Facts};
use super::requests::{LINE, SECTOR};
use super::sampler::{Plan, Sample, Sampler, Seen};
use super::work::Work;
use super::{Estimate, model};
use crate::emulator::exec::{self, AccessKind, Space};
use crate::geometry::{Occupancy, Resources, WARP_SIZE};

/// What the trace counts exactly, with the accesses that ptxas merges as one.
#[derive(Clone, Copy, Default)]
pub struct SharedTraffic {
    pub requests: u64,
    pub wavefronts: u64,
    /// The wavefronts that there would be with no conflicts.
    pub ideal: u64,
}

pub struct Survey {
    gpu: Card,
    code: Arc<MachineCode>,
    plan: Plan,
    warps_per_block: u32,
    resident_blocks: u32,
    /// What shared memory leaves of the L1 cache.
    l1_bytes: f64,
}

/// The sectors that pass between the multiprocessors and one allocation.
#[derive(Clone, Copy, Default)]
struct Flow {
    read: f64,
    written: f64,
}

impl Survey {
    pub fn new(launch: &exec::Launch, code: Arc<MachineCode>, gpu: Card) -> Self {
        let (sheet, threads) = (gpu.sheet(), launch.threads_per_block());
        let (limits, dynamic) = (sheet.limits(), launch.dynamic_shared);
        let resources = Resources {
            registers: code
                .registers
                .min(limits.registers_per_block / threads.max(257)),
            static_shared: launch.kernel.static_shared(),
            dynamic_shared_opt_in: Some(dynamic),
            barriers: 1,
        };
        let resident_blocks = Occupancy::of(&limits, &resources, threads, dynamic.into())
            .blocks
            .max(1);
        let blocks: u64 = launch.grid.iter().map(|&it| u64::from(it)).product();
        let together = blocks
            .div_ceil(sheet.multiprocessors.into())
            .min(resident_blocks.into());
        let shared = (resources.static_shared + dynamic + 1024) * resident_blocks;
        let l1_bytes = sheet.l1_bytes().saturating_sub(shared).max(24 << 10);
        Self {
            gpu,
            plan: Plan {
                blocks,
                cache_lines: (u64::from(l1_bytes) / together / LINE * 2 / 3) as usize,
                atomics: code.atomics.clone(),
            },
            code,
            warps_per_block: threads.div_ceil(WARP_SIZE),
            resident_blocks,
            l1_bytes: l1_bytes.into(),
        }
    }

    /// An observer for one worker.
    pub fn sampler(&self) -> Sampler<'_> {
        Sampler::new(&self.plan)
    }

    pub fn finish<'a>(
        &self,
        samplers: impl Iterator<Item = Sampler<'a>>,
        shared: SharedTraffic,
    ) -> Estimate {
        let samples = samplers.map(|it| it.sample);
        let sample = samples.fold(self.sampler().sample, Sample::join);
        let mut work = Work {
            blocks: self.plan.blocks,
            warps_per_block: self.warps_per_block,
            resident_blocks: self.resident_blocks,
            shared_wavefronts: shared.wavefronts as f64,
            conflict_wavefronts: shared.wavefronts.saturating_sub(shared.ideal) as f64,
            ..Work::default()
        };
        let mut facts = self.add_instructions(&sample, &mut work);
        self.add_memory(&sample, &mut facts, &mut work);
        self.add_heat(&sample, &mut work);
        let is_plain_shared = |it: &&Seen| {
            matches!(
                it.kind,
                Some((Space::Shared, AccessKind::Load | AccessKind::Store))
            )
        };
        let unmerged: u64 = sample
            .seen
            .iter()
            .filter(is_plain_shared)
            .map(|it| it.requests)
            .sum();
        work.instructions.issued -= unmerged.saturating_sub(shared.requests) as f64;
        work.chain = path::chain(&self.code.kernel, &facts);
        model::estimate(work, self.gpu)
    }

    fn add_instructions(&self, sample: &Sample, work: &mut Work) -> Vec<Facts> {
        let mut facts = vec![Facts::default(); self.code.costs.len()];
        let (blocks, mut weight, mut length) = (self.plan.blocks as f64, 0., 0.);
        for (start, runs) in sample.runs.iter().enumerate() {
            for (site, facts) in facts.iter_mut().enumerate().take(runs.end).skip(start) {
                let cost = self.code.costs[site];
                work.instructions.add(&cost.pipes, runs.warps as f64);
                work.float_operations += cost.float_operations * runs.lanes as f64;
                work.double_operations += cost.double_operations * runs.lanes as f64;
                facts.cost = cost;
                facts.turns = runs.turns as f64 / blocks;
                facts.is_read_only = self.code.kernel.sites[site].name.contains(".nc.");

                weight += runs.warps as f64;
                length += runs.turns as f64;
            }
        }
        work.heaviest_block = (sample.heaviest as f64 * blocks / weight).max(1.);
        work.longest_block = (sample.longest as f64 * blocks / length).max(1.);
        facts
    }

    fn add_memory(&self, sample: &Sample, facts: &mut [Facts], work: &mut Work) {
        let followed = || {
            sample
                .seen
                .iter()
                .enumerate()
                .filter(|it| it.1.followed > 0)
        };
        let whole =
            |seen: &Seen, count: u64| count as f64 * seen.requests as f64 / seen.followed as f64;
        let mut flows: BTreeMap<u64, Flow> = BTreeMap::new();
        for (_, seen) in followed() {
            if let Some((Space::Global, kind)) = seen.kind {
                // Memory moves two sectors at least.
                let sectors = whole(seen, seen.sectors.max(2 * seen.lines));
                let flow = flows.entry(seen.allocation).or_default();
                flow.read += if kind == AccessKind::Store {
                    0.
                } else {
                    sectors
                };
                flow.written += if kind == AccessKind::Load {
                    0.
                } else {
                    sectors
                };
            }
        }
        let span = |id: u64| {
            sample
                .spans
                .get(&id)
                .map_or(0., |it| (it.high - it.low + SECTOR) as f64)
        };
        for (&id, flow) in &flows {
            let [read, written] =
                [flow.read, flow.written].map(|it| span(id).min(it * SECTOR as f64));
            work.read_bytes += read;
            work.written_bytes += written;
            work.footprint += read.max(written);
        }
        let touches = |kinds: [AccessKind; 2]| {
            let seen = sample.seen.iter().filter(move |it| {
                kinds
                    .iter()
                    .any(|&kind| it.kind == Some((Space::Global, kind)))
            });
            seen.map(|it| (it.followed > 0 && !it.is_mixed).then_some(it.allocation))
        };
        // An instruction whose allocation is not known may use any.
        for written in touches([AccessKind::Store, AccessKind::Atomic]) {
            let mut reads = touches([AccessKind::Load, AccessKind::Atomic]);
            work.reads_own_writes |=
                reads.any(|read| read.zip(written).is_none_or(|(a, b)| a == b));
        }
        for (site, seen) in sample.seen.iter().enumerate() {
            facts[site].space = seen.kind.map(|it| it.0);
        }
        for (site, seen) in followed() {
            let (facts, all) = (&mut facts[site], |count| whole(seen, count));
            let (requests, wavefronts) = (seen.requests as f64, all(seen.wavefronts));
            facts.replays = (wavefronts / requests - 1.).max(0.);
            facts.miss_rate = (all(seen.misses) / requests).min(1.);
            let mut share = 1.;
            let transfers = match seen.kind {
                Some((Space::Global, AccessKind::Load)) => {
                    // A small table is fetched once by each multiprocessor, and not by each block.
                    let (flow, bytes) = (flows[&seen.allocation], span(seen.allocation));
                    if flow.written == 0. && bytes < self.l1_bytes / 2. {
                        let fetches = f64::from(self.gpu.sheet().multiprocessors);
                        share = (fetches * bytes / SECTOR as f64 / flow.read).min(1.);
                    }
                    &mut work.l2_reads
                }
                Some((Space::Local, AccessKind::Load)) => &mut work.l2_reads,
                Some((Space::Global | Space::Local, AccessKind::Store)) => &mut work.l2_writes,
                Some((Space::Global, AccessKind::Atomic)) => {
                    work.atomics.turns += all(seen.sectors);
                    work.scattered_sectors += all(seen.sectors) * all(seen.scattered) / requests;
                    continue;
                }
                Some((Space::Shared, _)) if self.plan.atomics[site].loops() => {
                    facts.retries = wavefronts / requests;

                    work.atomics.looped_turns += wavefronts;
                    work.atomics.looped_rivalry += all(seen.rivalry);
                    continue;
                }
                Some((Space::Shared, _)) => {
                    work.atomics.shared_turns += wavefronts;
                    continue;
                }
                _ => {
                    work.constant_replays += (wavefronts - requests).max(0.);
                    continue;
                }
            };
            facts.miss_rate *= share;
            transfers.lines += all(seen.lines) * share;
            transfers.sectors += all(seen.sectors) * share;
            work.l1_wavefronts += wavefronts;
            work.partial_writes += all(seen.partial_sectors);
            work.scattered_sectors += all(seen.sectors) * share * all(seen.scattered) / requests;
        }
    }

    fn add_heat(&self, sample: &Sample, work: &mut Work) {
        let is_atomic = |it: &&Seen| it.kind == Some((Space::Global, AccessKind::Atomic));
        let atomics = || sample.seen.iter().filter(is_atomic);
        let followed: u64 = atomics().map(|it| it.followed).sum();
        let scale = atomics().map(|it| it.requests).sum::<u64>() as f64 / followed.max(1) as f64;
        let sampled_share = self.plan.sampled_blocks() as f64 / self.plan.blocks as f64;
        for (&(size, _), heat) in &sample.heat {
            let turns = heat.turns as f64;
            // The greatest of many small counts is great by chance, which scaling would magnify.
            let steady = (turns - 2. * turns.sqrt()).max(0.);
            let whole = match heat.only_block {
                Some(_) => turns * scale * sampled_share,
                None if sample.heat.len() <= 16 => turns * scale,
                None => turns + steady * (scale - 1.),
            };
            let hottest = match size {
                SECTOR => &mut work.atomics.hottest_sum,
                _ => &mut work.atomics.hottest_slice,
            };
            *hottest = hottest.max(whole);
        }
    }
}
