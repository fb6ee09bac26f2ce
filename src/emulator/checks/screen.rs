//! A quick first run that can only prove a launch clean.
//!
//! It suits a launch that reads nothing that it stores, and so can be run twice. Such a launch
//! races on global memory only if it stores to a byte twice, which a bitmap tells. With nothing to
//! put into words, blocks are heard in gangs and no value is kept. At any doubt the screening ends,
//! and the launch is run again under the exact checker.

use std::sync::atomic::Ordering::Relaxed;

use super::footprint::{Footprint, Use};
use super::{Checks, LaunchChecks, Overlap, Rigour};
use crate::emulator::exec::{Fault, Launch};
use crate::emulator::findings::Scene;
use crate::emulator::memory::Span;
use crate::locks::lock;

/// What atomics update is saved first, so it must be no more than this for each thread.
const SAVED_BYTES_PER_THREAD: u64 = 1;

/// A launch that has run, and needs no more checking.
pub struct Screened {
    pub footprint: Footprint,
    /// There are some only if it was cancelled.
    pub faults: Vec<Fault>,
}

impl Checks {
    /// None means that the launch has yet to be run and checked, and that memory is fit for that.
    pub fn screen<'s>(
        &self,
        launch: &Launch,
        (workers, overlap): (usize, Overlap),
        scene: impl Fn() -> &'s Scene,
    ) -> Option<Screened> {
        let kernel = launch.kernel;
        if kernel.dependence().is_open
            || kernel.polls()
            || launch.cooperative
            || lock(&self.doubted).contains(kernel)
        {
            return None;
        }
        let checks = LaunchChecks {
            rigour: Rigour::Screening,
            ..self.open(launch, overlap)
        };
        let saved = checks.save()?;
        let screened = checks.run_screened(workers, scene);
        if screened.is_none() {
            lock(&self.doubted).insert(kernel.clone());
            saved.iter().for_each(|(span, bytes)| span.write(bytes));
            launch.meter.inspect(|it| it.blocks_done.store(0, Relaxed));
        }
        screened
    }
}

impl LaunchChecks<'_> {
    /// What a second run would need put back. None if the launch cannot be run twice.
    fn save(&self) -> Option<Vec<(Span, Vec<u8>)>> {
        let (launch, intentions) = (self.launch, &self.intentions);
        if !self.reserved.is_empty() || intentions.has_fence {
            return None;
        }
        let blocks: u64 = launch.grid.into_iter().map(u64::from).product();
        let threads = blocks.saturating_mul(launch.threads_per_block().into());
        let updated = intentions.updated_if_repeatable()?;
        let bytes: u64 = updated.iter().map(|it| it.size).sum();
        if bytes > threads.saturating_mul(SAVED_BYTES_PER_THREAD)
            || updated.iter().any(|it| it.kind.host_visible())
        {
            return None;
        }
        let copies = updated.into_iter().map(|it| {
            let span = launch.memory.span(it.address, it.size).ok()?;
            let mut bytes = vec![0; it.size as usize];
            span.read(&mut bytes);
            Some((span, bytes))
        });
        copies.collect()
    }

    fn run_screened<'s>(&self, workers: usize, scene: impl Fn() -> &'s Scene) -> Option<Screened> {
        let mut checkers: Vec<_> = (0..workers).map(|_| self.checker()).collect();
        // Only a failed assertion prints here, and it will fail again.
        let silent = Launch {
            print: &|_, _| {},
            ..*self.launch
        };
        let faults = silent.run_observed(&mut checkers);
        if !faults.is_empty() && !silent.cancel.load(Relaxed) {
            return None;
        }
        let mut footprint = Footprint::default();
        for touched in checkers.iter_mut().flat_map(|it| it.buffers.take()) {
            let others = footprint.of(touched.allocation.id);
            let stored = touched.bytes(Use::Write);
            if others.is_some_and(|it| it.bytes(Use::Write).first_common(stored).is_some()) {
                return None;
            }
            footprint.add(touched);
        }
        footprint.talks_with_host = checkers.iter().any(|it| it.talks_with_host);
        if checkers.iter().any(|it| it.has_doubt()) || !self.findings(checkers, scene).is_empty() {
            return None;
        }
        self.record(&footprint, &mut lock(&self.checks.states));
        Some(Screened { footprint, faults })
    }
}
