//! Turns a launch's work into time.

use super::cards::Card;
use super::work::Work;
use super::{Bound, Estimate};

const LAUNCH_NS: f64 = 1900.;
/// How sharply the longest limit hides the others.
const OVERLAP: f64 = 3.;

pub fn estimate(work: Work, gpu: Card) -> Estimate {
    let sheet = gpu.sheet();
    let (blocks, sms) = (work.blocks as f64, f64::from(sheet.multiprocessors));
    let ns_per_cycle = 1000. / f64::from(sheet.mhz);
    let busiest = (blocks / sms).ceil().max(work.heaviest_block) / blocks * ns_per_cycle;
    let waves = (blocks / sms / f64::from(work.resident_blocks)).max(work.longest_block);
    let mut limits = vec![
        (Bound::Arithmetic, work.instructions.issued / 4. * busiest),
        (
            Bound::L1,
            (work.l1_wavefronts + work.shared_wavefronts) * busiest,
        ),
        (
            Bound::Memory,
            work.footprint / f64::from(sheet.memory_gb_per_s),
        ),
        (Bound::Latency, waves * work.chain.cycles() * ns_per_cycle),
    ];
    let sum: f64 = limits.iter().map(|it| it.1.powf(OVERLAP)).sum();
    limits.push((Bound::Launch, LAUNCH_NS));
    limits.sort_by(|a, b| b.1.total_cmp(&a.1));
    Estimate {
        gpu,
        ns: LAUNCH_NS + sum.powf(1. / OVERLAP),
        bound: limits[0].0,
        limits,
        work,
    }
}
