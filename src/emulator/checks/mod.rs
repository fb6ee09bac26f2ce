//! What `check` adds to a run: races, reads of unwritten memory and divergent barriers.
//!
//! `checker` hears a worker's events. It keeps `order`'s clocks, and a `history` for each line of
//! `global` and `shared` memory. `explain` puts its `evidence` into words when the launch ends.

mod barriers;
mod checker;
mod evidence;
mod explain;
mod global;
mod history;
mod order;
mod piece;
mod shared;

use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

pub use checker::Checker;
use global::{Shadow, Shadows};
use history::RecordBudget;
use order::GridClock;

use super::Finding;
use super::exec::{Launch, SharedArray};
use super::findings::Scene;
use super::memory::{Allocation, Memory};
use crate::locks::lock;

/// What lasts from one launch to the next.
#[derive(Default)]
pub struct Checks {
    shadows: Mutex<Shadows>,
    launches: AtomicU64,
}

impl Checks {
    /// The host has copied to, or filled, these addresses of the allocation.
    pub fn host_wrote(&self, memory: &Memory, allocation: &Allocation, addresses: Range<u64>) {
        self.shadow(memory, allocation).mark_written(addresses);
    }

    fn shadow(&self, memory: &Memory, allocation: &Allocation) -> Arc<Shadow> {
        lock(&self.shadows).of(allocation, memory)
    }

    pub fn open<'a>(&'a self, launch: &'a Launch) -> LaunchChecks<'a> {
        let arrays = launch.shared_arrays();
        let span = |array: &SharedArray| array.offset.into()..u64::from(array.offset + array.size);
        let reserved = arrays.iter().find(|array| array.name.is_none());
        LaunchChecks {
            checks: self,
            launch,
            number: self.launches.fetch_add(1, Relaxed),
            shared_bytes: arrays.iter().map(|it| span(it).end).max().unwrap_or(0) as usize,
            reserved: reserved.map_or(0..0, span),
            clock: GridClock::default(),
            room: RecordBudget::default(),
            values_mattered: AtomicBool::new(false),
        }
    }
}

/// The checking of one launch.
pub struct LaunchChecks<'a> {
    checks: &'a Checks,
    launch: &'a Launch<'a>,
    number: u64,
    shared_bytes: usize,
    /// The toolkit's own bytes of shared memory.
    reserved: Range<u64>,
    clock: GridClock,
    room: RecordBudget,
    values_mattered: AtomicBool,
}

impl LaunchChecks<'_> {
    /// An observer for one worker.
    pub fn checker(&self) -> Checker<'_> {
        Checker::new(self)
    }

    fn shadow(&self, allocation: &Allocation) -> Arc<Shadow> {
        self.checks.shadow(self.launch.memory, allocation)
    }

    /// Whether accesses were forgotten for want of memory, so that a race may have been missed.
    pub fn is_partial(&self) -> bool {
        self.room.ran_out()
    }

    /// After `findings`: whether the same accesses with other values could have raced.
    pub fn values_mattered(&self) -> bool {
        self.values_mattered.load(Relaxed)
    }

    /// At most one of each kind for a line. The scene is made only if there is something to tell.
    pub fn findings<'s>(
        &self,
        checkers: Vec<Checker>,
        scene: impl Fn() -> &'s Scene,
    ) -> Vec<Finding> {
        let evidence: Vec<_> = checkers.into_iter().map(|it| it.evidence).collect();
        let values_mattered = evidence.iter().any(|it| it.values_mattered);
        self.values_mattered.store(values_mattered, Relaxed);
        explain::Case::new(self.launch, &evidence, &scene).findings()
    }
}
