//! Limits on what a case's launches may cost.

use std::collections::BTreeSet;

use super::Focus;
use crate::emulator::grading::Task;
use crate::emulator::trace::{Launch, Line};

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Measure {
    GlobalLoadRequests,
    GlobalLoadSectors,
    GlobalStoreRequests,
    GlobalStoreSectors,
    SharedLoadRequests,
    SharedStoreRequests,
    BankConflicts,
    AtomicRequests,
    /// Those other than the default that launched a kernel.
    Streams,
    /// The most that no wait puts in order.
    OverlappingLaunches,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Bound {
    AtMost,
    AtLeast,
}

#[derive(Debug)]
pub struct Budget {
    pub bound: Bound,
    pub measure: Measure,
    pub limit: u64,
    pub advice: String,
}

impl Measure {
    pub fn of(self, line: &Line) -> u64 {
        match self {
            Self::GlobalLoadRequests => line.global_loads.requests,
            Self::GlobalLoadSectors => line.global_loads.transactions,
            Self::GlobalStoreRequests => line.global_stores.requests,
            Self::GlobalStoreSectors => line.global_stores.transactions,
            Self::SharedLoadRequests => line.shared_loads.requests,
            Self::SharedStoreRequests => line.shared_stores.requests,
            Self::BankConflicts => [line.shared_loads, line.shared_stores]
                .map(|it| it.transactions.saturating_sub(it.ideal))
                .iter()
                .sum(),
            Self::AtomicRequests => line.global_atomics.requests + line.shared_atomics.requests,
            Self::Streams | Self::OverlappingLaunches => 0,
        }
    }

    pub fn focus(self) -> Focus {
        match self {
            Self::GlobalLoadSectors | Self::GlobalStoreSectors => Focus::Sectors,
            Self::BankConflicts => Focus::Banks,
            _ => Focus::Threads,
        }
    }

    /// Such as `1 global load sector`.
    fn amount(self, count: u64) -> String {
        let plural: &str = self.into();
        let words = plural.replace('_', " ");
        let singular = words.strip_suffix("ches").map(|it| format!("{it}ch"));
        match count {
            1 => format!(
                "1 {}",
                singular.as_deref().unwrap_or(words.trim_end_matches('s'))
            ),
            _ => format!("{count} {words}"),
        }
    }
}

impl Budget {
    /// What to say, if these launches break it. `tasks` are the same, as the streams saw them.
    pub fn breach(&self, launches: &[Launch], tasks: &[&Task]) -> Option<String> {
        let lines = launches.iter().flat_map(|launch| &launch.lines);
        let used = match self.measure {
            Measure::Streams => {
                let streams = tasks.iter().map(|it| it.stream).filter(|it| *it != 0);
                BTreeSet::from_iter(streams).len() as u64
            }
            Measure::OverlappingLaunches => {
                let beside = |task: &&Task| tasks.iter().filter(|it| it.step == task.step).count();
                tasks.iter().map(beside).max().unwrap_or(0) as u64
            }
            measure => lines.map(|line| measure.of(line)).sum(),
        };
        let rule = match (self.bound, self.limit) {
            (Bound::AtMost, 0) if used > 0 => "none are allowed".to_owned(),
            (Bound::AtMost, limit) if used > limit => format!("the budget is {limit}"),
            (Bound::AtLeast, limit) if used < limit => format!("this needs at least {limit}"),
            _ => return None,
        };
        Some(format!(
            "{} in all, and {rule}. {}",
            self.measure.amount(used),
            self.advice
        ))
    }
}
