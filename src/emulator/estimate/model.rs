//! Turns a launch's work into time.
//!
//! Each part of the GPU gives a time that the launch cannot beat. The rates are an H100's, from
//! `calibration.cu` and `tensor.cu` in `tests/data/estimate`.
//! Another card scales them by its clock and its multiprocessors.

use super::cards::{Card, Sheet};
use super::work::{MISS_CYCLES, Work};
use super::{Bound, Estimate};

/// From one launch to the next in a stream.
pub const LAUNCH_NS: f64 = 1600.;
/// The times add up as a norm of this order, so the longest hides most of the others.
const OVERLAP: f64 = 2.3;
/// The same among a multiprocessor's arithmetic units.
const PIPE_OVERLAP: f64 = 5.;
/// The share of its data sheet's rate that memory reaches.
const MEMORY_EFFICIENCY: f64 = 0.89;
/// The share of the L2 cache that a launch can use and still find all its data there.
const USABLE_L2: f64 = 0.62;
const MEMORY_CYCLES: f64 = 680.;
const BLOCK_START_CYCLES: f64 = 157.;

/// One part of the GPU: how long it is busy, and the causes of that.
struct Part {
    ns: f64,
    causes: Vec<(Bound, f64)>,
    /// Whether more blocks would share it out.
    is_per_multiprocessor: bool,
}

struct Model<'a> {
    work: &'a Work,
    sheet: &'a Sheet,
    /// The nanoseconds of a cycle.
    cycle: f64,
    /// The blocks that the busiest multiprocessor gets.
    blocks: f64,
    /// What a cycle of the launch's work costs that multiprocessor, and what it costs if all share it.
    busiest: f64,
    shared_out: f64,
    /// Its data, in sizes of the L2 cache.
    footprint: f64,
}

pub fn estimate(work: Work, gpu: Card) -> Estimate {
    let model = Model::new(&work, gpu.sheet());
    let on_chip = [model.instructions(), model.loads_and_stores(), model.l2()];
    let latency = model.latency(on_chip.iter().map(|it| it.ns).sum());
    let starts = work.blocks as f64 * BLOCK_START_CYCLES * model.shared_out;
    let others = [
        latency,
        model.memory(),
        model.atomics(),
        Part::of(Bound::BlockStarts, starts),
    ];
    let parts: Vec<_> = on_chip.into_iter().chain(others).collect();
    let busy = norm(parts.iter().map(|it| it.ns), OVERLAP);
    let longest = parts.iter().max_by(|a, b| a.ns.total_cmp(&b.ns));
    let is_sparse = work.blocks * 2 <= gpu.sheet().multiprocessors.into();
    let bound = match longest.filter(|_| busy > LAUNCH_NS) {
        Some(part) if is_sparse && part.is_per_multiprocessor => Bound::TooFewBlocks,
        Some(part) => {
            (part.causes.iter().max_by(|a, b| a.1.total_cmp(&b.1))).map_or(Bound::Launch, |it| it.0)
        }
        None => Bound::Launch,
    };
    let mut limits = vec![(Bound::Launch, LAUNCH_NS)];
    for (bound, ns) in parts
        .into_iter()
        .flat_map(|it| it.causes)
        .filter(|it| it.1 >= 1.)
    {
        match limits.iter_mut().find(|it| it.0 == bound) {
            Some(known) => known.1 = known.1.max(ns),
            None => limits.push((bound, ns)),
        }
    }
    limits.sort_by(|a, b| b.1.total_cmp(&a.1));
    Estimate {
        gpu,
        ns: LAUNCH_NS + busy,
        bound,
        limits,
        work,
    }
}

fn norm(times: impl Iterator<Item = f64>, order: f64) -> f64 {
    times.map(|it| it.powf(order)).sum::<f64>().powf(1. / order)
}

/// From 0 at `low` to 1 at `high`.
fn ramp(value: f64, low: f64, high: f64) -> f64 {
    ((value - low) / (high - low)).clamp(0., 1.)
}

impl Part {
    fn of(bound: Bound, ns: f64) -> Self {
        Self {
            ns,
            causes: vec![(bound, ns)],
            is_per_multiprocessor: matches!(bound, Bound::L2 | Bound::Latency),
        }
    }
}

impl<'a> Model<'a> {
    fn new(work: &'a Work, sheet: &'a Sheet) -> Self {
        let (cycle, count) = (
            1000. / f64::from(sheet.mhz),
            f64::from(sheet.multiprocessors),
        );
        let blocks = (work.blocks as f64 / count).ceil();
        Self {
            work,
            sheet,
            cycle,
            blocks,
            busiest: blocks.max(work.heaviest_block) / work.blocks as f64 * cycle,
            shared_out: cycle / count,
            footprint: work.footprint / f64::from(sheet.l2_kib) / 1024.,
        }
    }

    fn instructions(&self) -> Part {
        let all = &self.work.instructions;
        let per_warp = |lanes: u32| 32. / f64::from(lanes);
        let issue = (all.issued / 3.7).max(all.float * per_warp(self.sheet.float_lanes()));
        let causes = [
            (Bound::Arithmetic, issue),
            (Bound::Arithmetic, all.integer / 2.3),
            (
                Bound::DoublePrecision,
                all.double * per_warp(self.sheet.double_lanes()) / 0.95,
            ),
            (Bound::SpecialFunctions, all.special * 2.),
            (
                Bound::TensorCores,
                all.tensor / f64::from(self.sheet.tensor_lanes()),
            ),
        ];
        let causes = causes.map(|(bound, cycles)| (bound, cycles * self.busiest));
        Part {
            ns: norm(causes.iter().map(|it| it.1), PIPE_OVERLAP),
            causes: causes.into(),
            is_per_multiprocessor: true,
        }
    }

    /// The L1 cache and shared memory are one unit, which makes a pass each cycle.
    fn loads_and_stores(&self) -> Part {
        let (work, atomics) = (self.work, &self.work.atomics);
        let conflict_free = work.shared_wavefronts - work.conflict_wavefronts;
        let passes = [
            (Bound::L1, work.l1_wavefronts),
            (
                Bound::SharedMemory,
                conflict_free + work.instructions.shuffles,
            ),
            (Bound::BankConflicts, work.conflict_wavefronts),
            (
                Bound::Atomics,
                atomics.shared_turns + 5. * atomics.looped_turns + 1.3 * atomics.looped_rivalry,
            ),
        ];
        let beside = [
            (Bound::ConstantMemory, 2. * work.constant_replays),
            (Bound::Barriers, 2. * work.instructions.barriers),
        ];
        let cycles = beside
            .iter()
            .map(|it| it.1)
            .fold(passes.iter().map(|it| it.1).sum(), f64::max);
        let causes = passes.into_iter().chain(beside);
        Part {
            ns: cycles * self.busiest,
            causes: causes
                .map(|(bound, cycles)| (bound, cycles * self.busiest))
                .collect(),
            is_per_multiprocessor: true,
        }
    }

    /// Each way has a rate for the whole cache, and one for a multiprocessor's link to it.
    fn l2(&self) -> Part {
        let (reads, writes) = (self.work.l2_reads, self.work.l2_writes);
        let reading = ((1.07 * reads.sectors).max(2. * reads.lines) * self.shared_out)
            .max(reads.lines.max(0.6 * reads.sectors) * self.busiest);
        let short_lines = (writes.lines - writes.sectors / 4.).max(0.);
        let cycles = 2.06 * writes.sectors + 0.47 * self.work.partial_writes + 1.93 * short_lines;
        let writing = (cycles * self.shared_out).max(writes.sectors * self.busiest);
        Part::of(Bound::L2, reading.max(writing) + reading.min(writing) / 2.)
    }

    /// Data that fits the L2 cache is taken to be there, as it is when a launch is repeated.
    fn memory(&self) -> Part {
        let work = self.work;
        let streamed = ramp(self.footprint, USABLE_L2, 1.) * (work.read_bytes + work.written_bytes);
        // A miss for one sector takes as long as this many bytes of a stream.
        let scattered = 104. * work.scattered_sectors * (1. - USABLE_L2 / self.footprint).max(0.);
        let rate = MEMORY_EFFICIENCY * f64::from(self.sheet.memory_gb_per_s);
        Part::of(Bound::Memory, streamed.max(scattered) / rate)
    }

    fn atomics(&self) -> Part {
        let atomics = &self.work.atomics;
        let serial = (1.39 * atomics.hottest_slice).max(3.48 * atomics.hottest_sum);
        Part::of(
            Bound::Atomics,
            (serial * self.cycle).max(2.95 * atomics.turns * self.shared_out),
        )
    }

    /// Blocks come in waves, each as long as a block's chain of dependences.
    fn latency(&self, on_chip_ns: f64) -> Part {
        let (work, warps) = (self.work, f64::from(self.work.warps_per_block));
        let together = self.blocks.min(work.resident_blocks.into());
        let waves = self.blocks / together;
        let miss = MISS_CYCLES + ramp(self.footprint, 0.3, 0.8) * (MEMORY_CYCLES - MISS_CYCLES);
        let chain = work.chain.cycles_with(miss, warps);
        let cycles = waves.max(work.longest_block) * chain + waves * (140. + 8. * warps);
        // Barriers keep a block's warps in step, so only other blocks can hide its busy stretches.
        let unhidden = if work.chain.barriers > 0. {
            0.3 * on_chip_ns / together
        } else {
            0.
        };
        Part::of(Bound::Latency, cycles * self.cycle + unhidden)
    }
}
