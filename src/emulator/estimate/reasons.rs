//! Why one launch takes longer than another.

use super::{Bound, Estimate, Work};

impl Estimate {
    fn limit(&self, bound: Bound) -> f64 {
        (self.limits.iter().find(|it| it.0 == bound)).map_or(0., |it| it.1)
    }

    /// The limit that costs this launch most beyond what it costs `faster`, with the counts behind
    /// it. The two are called by `names`. None if no limit is clearly longer.
    pub fn why_slower_than(&self, faster: &Self, [slow, fast]: [&str; 2]) -> Option<String> {
        let excess = |bound: &Bound| self.limit(*bound) - faster.limit(*bound);
        let bounds = self.limits.iter().map(|it| it.0);
        let worst = bounds.max_by(|a, b| excess(a).total_cmp(&excess(b)));
        let bound = match self.bound {
            Bound::TooFewBlocks if faster.work.blocks >= 2 * self.work.blocks => self.bound,
            _ => worst.filter(|it| excess(it) > 0.05 * self.ns)?,
        };
        let (what, count): (&str, fn(&Work) -> f64) = match bound {
            Bound::Launch => return None,
            Bound::Memory => ("bytes of memory used", |it| {
                it.read_bytes + it.written_bytes
            }),
            Bound::L2 => ("sectors moved", |it| {
                it.l2_reads.sectors + it.l2_writes.sectors
            }),
            Bound::L1 | Bound::SharedMemory | Bound::BankConflicts => {
                ("passes through L1 and shared memory", |it| {
                    it.l1_wavefronts + it.shared_wavefronts
                })
            }
            Bound::ConstantMemory => ("extra passes", |it| it.constant_replays),
            Bound::Barriers => ("arrivals of warps", |it| it.instructions.barriers),
            Bound::Atomics
                if self.work.atomics.hottest_slice > 1.5 * faster.work.atomics.hottest_slice =>
            {
                ("turns at its busiest counters", |it| {
                    it.atomics.hottest_slice
                })
            }
            Bound::Atomics => ("turns", |it| {
                it.atomics.turns + it.atomics.shared_turns + it.atomics.looped_turns
            }),
            Bound::Arithmetic => ("warp instructions", |it| it.instructions.issued),
            Bound::DoublePrecision => ("warp instructions on doubles", |it| it.instructions.double),
            Bound::SpecialFunctions => ("warp instructions of those kinds", |it| {
                it.instructions.special
            }),
            Bound::TensorCores => ("multiply-adds, counted in halves", |it| {
                it.instructions.tensor
            }),
            Bound::Latency => ("cycles of waiting in all its blocks", |it| {
                it.chain.cycles() * it.blocks as f64
            }),
            Bound::TooFewBlocks | Bound::BlockStarts => ("blocks", |it| it.blocks as f64),
        };
        let [ours, theirs] = [self, faster].map(|it| rounded(count(&it.work)));
        let counts = match ours == theirs {
            true => String::new(),
            false => format!(": {ours} {what}, against {theirs} in {fast}"),
        };
        Some(format!("{slow} loses most to {}{counts}.", bound.words()))
    }
}

/// Such as `4.2 million`.
fn rounded(count: f64) -> String {
    match count {
        ..1e4 => format!("{count:.0}"),
        ..1e6 => format!("{:.0} thousand", count / 1e3),
        ..1e9 => format!("{:.1} million", count / 1e6),
        _ => format!("{:.1} billion", count / 1e9),
    }
}
