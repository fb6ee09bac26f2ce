//! A GPU's recent figures, one sample for each column of a graph.

use std::collections::VecDeque;
use std::time::Duration;

use crate::gpu::{Gpu, Memory};

/// Enough for the widest pane.
const KEPT: usize = 400;

/// Shares of the whole, in percent. `None` is drawn as a gap.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sample {
    pub utilization: Option<u32>,
    pub memory: Option<u32>,
}

#[derive(Default)]
pub struct History {
    samples: VecDeque<Sample>,
    /// When the newest sample was begun.
    begun: Option<Duration>,
}

impl History {
    pub fn newest_first(&self) -> impl Iterator<Item = Sample> {
        self.samples.iter().copied()
    }

    /// Readings within one `period` share a sample and the highest wins, so that the faster polling
    /// of a run neither stretches the graph nor loses a spike.
    pub(super) fn record(&mut self, gpu: &Gpu, now: Duration, period: Duration) {
        let sample = Sample {
            utilization: gpu.utilization_percent,
            memory: gpu.memory.and_then(Memory::percent),
        };
        let age = self.begun.map(|begun| now.saturating_sub(begun));
        if let Some(newest) = self
            .samples
            .front_mut()
            .filter(|_| age < Some(period * 9 / 10))
        {
            newest.utilization = newest.utilization.max(sample.utilization);
            newest.memory = newest.memory.max(sample.memory);
            return;
        }
        // Nobody was watching in between.
        if age > Some(period * 3) {
            self.samples.push_front(Sample::default());
        }
        self.samples.push_front(sample);
        self.samples.truncate(KEPT);
        self.begun = Some(now);
    }
}
