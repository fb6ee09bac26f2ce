//! What `check` adds to a run: races, unwritten memory, divergent barriers and missing waits.
//!
//! `checker` hears a worker's events and keeps `order`'s clocks. It gives each access a `shape`, and
//! passes it to `shared` or to `global`, which keeps the `footprint` and, where `origins` allow a
//! race, `pages`, each a `log` at first. Both prove most accesses clean whole, and leave the rest to `cells`. `explain`
//! puts the `evidence` into words when the launch ends. `written` lasts from launch to launch, and
//! `unwritten` judges what a copy brings to the host. `screen` spares most clean launches the pages.
//! `family` finds races among a kernel and its children, from the kernel's `lineage`.

mod barriers;
mod bytes;
mod cells;
mod checker;
mod evidence;
mod explain;
mod family;
mod footprint;
mod global;
mod latch;
mod lineage;
mod locals;
mod log;
mod order;
mod origins;
mod pages;
mod scattered;
mod screen;
mod shape;
mod shared;
mod unwritten;
mod verdicts;
mod written;

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use foldhash::fast::FixedState;

pub use bytes::ByteSet;
pub use checker::Checker;
pub use family::{DeviceStream, Family, Lapse, Place, Race as FamilyRace, Relation};
pub use footprint::{Conflict, Footprint, Touched, Use};
pub use lineage::Lineage;
use order::GridClock;
use origins::{Intentions, Origins};
use pages::Pages;
pub use screen::Screened;
use unwritten::Author;
pub use unwritten::Unwritten;
use written::States;

use super::Finding;
use super::exec::{Kernel, Launch, SharedArray};
use super::findings::Scene;
use super::memory::{Allocation, Memory};
use crate::locks::lock;

/// What lasts from one launch to the next. Several launches may be open at once.
#[derive(Default)]
pub struct Checks {
    states: Mutex<States>,
    origins: Mutex<HashMap<Kernel, Origins, FixedState>>,
    /// The kernels that a screening has failed to prove clean, and so is not tried on again.
    doubted: Mutex<HashSet<Kernel, FixedState>>,
    launches: AtomicU64,
}

/// Whether a task of another stream can be in no fixed order with a launch.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Overlap {
    Possible,
    /// Its footprint may then leave out memory that only the device can use.
    Impossible,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Rigour {
    Exact,
    Screening,
}

impl Checks {
    /// The host has copied to, or filled, these addresses of the allocation.
    pub fn host_wrote(&self, memory: &Memory, allocation: &Allocation, addresses: Range<u64>) {
        if let Some(written) = lock(&self.states).of(memory, allocation).unfinished() {
            written.add(addresses);
        }
    }

    /// Bytes have been copied between these addresses on the device. The unwritten ones stay so.
    /// Says whether there were any.
    pub fn copied(
        &self,
        memory: &Memory,
        to: (&Allocation, u64),
        from: (&Allocation, u64),
        length: u64,
    ) -> bool {
        let mut states = lock(&self.states);
        let source = states.of(memory, from.0);
        let gaps: Vec<_> = source.written.gaps(from.1..from.1 + length).collect();
        let author = source.author.clone();
        let state = states.of(memory, to.0);
        if let Some(written) = state.unfinished() {
            written.add(to.1..to.1 + length);
        }
        let has_gaps = !gaps.is_empty();
        if has_gaps {
            let (written, moved) = (Arc::make_mut(&mut state.written), |it| it - from.1 + to.1);
            gaps.into_iter()
                .for_each(|gap| written.remove(moved(gap.start)..moved(gap.end)));
            state.author = author;
        }
        has_gaps
    }

    /// What is wrong, if anything, with bringing these rows of addresses to the host.
    pub fn unwritten(
        &self,
        memory: &Memory,
        allocation: &Allocation,
        rows: impl IntoIterator<Item = Range<u64>>,
    ) -> Option<Unwritten> {
        let mut states = lock(&self.states);
        let state = states.of(memory, allocation).with_known_gaps()?;
        Unwritten::find(
            allocation,
            &state.written,
            state.author.as_ref(),
            rows.into_iter(),
        )
    }

    /// The first of these addresses that nothing has written.
    pub fn first_unwritten(
        &self,
        memory: &Memory,
        allocation: &Allocation,
        mut rows: impl Iterator<Item = Range<u64>>,
    ) -> Option<u64> {
        let mut states = lock(&self.states);
        let state = states.of(memory, allocation).with_known_gaps()?;
        rows.find_map(|row| Some(state.written.gaps(row).next()?.start))
    }

    fn written(&self, memory: &Memory, allocation: &Allocation) -> Arc<ByteSet> {
        Arc::clone(&lock(&self.states).of(memory, allocation).written)
    }

    /// The same, with the pages of each launch that is writing more.
    fn latest(&self, memory: &Memory, allocation: &Allocation) -> (Arc<ByteSet>, Vec<Arc<Pages>>) {
        let mut states = lock(&self.states);
        let state = states.of(memory, allocation);
        (
            Arc::clone(&state.written),
            state.open.iter().filter_map(|it| it.1.upgrade()).collect(),
        )
    }

    pub fn open<'a>(&'a self, launch: &'a Launch, overlap: Overlap) -> LaunchChecks<'a> {
        let arrays = launch.shared_arrays();
        let span = |array: &SharedArray| array.offset.into()..u64::from(array.offset + array.size);
        let reserved = arrays.iter().find(|array| array.name.is_none());
        let intentions = (lock(&self.origins).entry(launch.kernel.clone()))
            .or_insert_with(|| Origins::of(launch.kernel.form()))
            .for_launch(launch);
        LaunchChecks {
            checks: self,
            launch,
            number: self.launches.fetch_add(1, Relaxed),
            intentions,
            overlap,
            rigour: Rigour::Exact,
            shared_bytes: arrays.iter().map(|it| span(it).end).max().unwrap_or(0) as usize,
            arrays: arrays
                .iter()
                .filter(|it| it.name.is_some())
                .map(span)
                .collect(),
            reserved: reserved.map_or(0..0, span),
            clock: GridClock::new(
                launch.grid.into_iter().map(u64::from).product(),
                launch.threads_per_block() as usize,
            ),
            values_mattered: AtomicBool::new(false),
        }
    }
}

/// The checking of one launch.
pub struct LaunchChecks<'a> {
    checks: &'a Checks,
    launch: &'a Launch<'a>,
    number: u64,
    intentions: Intentions,
    overlap: Overlap,
    rigour: Rigour,
    shared_bytes: usize,
    /// The user's bytes of shared memory, and the toolkit's own.
    arrays: Vec<Range<u64>>,
    reserved: Range<u64>,
    clock: GridClock,
    values_mattered: AtomicBool,
}

impl LaunchChecks<'_> {
    /// An observer for one worker.
    pub fn checker(&self) -> Checker<'_> {
        Checker::new(self)
    }

    /// They last for as long as some worker holds them. None if the allocation has just been freed.
    fn pages(&self, allocation: &Allocation) -> Option<Arc<Pages>> {
        let mut states = lock(&self.checks.states);
        let open = &mut states.of(self.launch.memory, allocation).open;
        open.retain(|it| it.1.strong_count() > 0);
        let known = open.iter().find(|it| it.0 == self.number);
        known.and_then(|it| it.1.upgrade()).or_else(|| {
            let span = self
                .launch
                .memory
                .span(allocation.address, allocation.size)
                .ok()?;
            let pages = Arc::new(Pages::new(span));
            open.push((self.number, Arc::downgrade(&pages)));
            Some(pages)
        })
    }

    /// What the launch used. Call it once when the launch has ended: what it wrote then counts.
    pub fn footprint(&self, checkers: &mut [Checker]) -> Footprint {
        let mut footprint = Footprint::default();
        // Held from before the pages go, so that another launch finds the writes in one or the other.
        let mut states = lock(&self.checks.states);
        for checker in checkers {
            checker.buffers.take().for_each(|it| footprint.add(it));
            footprint.talks_with_host |= checker.talks_with_host;
            footprint.has_wide_fence |= checker.evidence.has_wide_fence;
        }
        self.record(&footprint, &mut states);
        footprint
    }

    fn record(&self, footprint: &Footprint, states: &mut States) {
        let (words, memory) = (self.launch.params.as_chunks().0.iter(), self.launch.memory);
        let given: Vec<_> = words
            .filter_map(|&it| memory.find(u64::from_ne_bytes(it)))
            .collect();
        for allocation in given
            .iter()
            .chain(footprint.allocations().map(|it| &it.allocation))
        {
            let (state, touched) = (states.of(memory, allocation), footprint.of(allocation.id));
            let Some(written) = state.unfinished() else {
                continue;
            };
            for how in [Use::Write, Use::StrongWrite] {
                touched.inspect(|it| written.add_all(it.bytes(how)));
            }
            let author = Author::new(
                self.launch,
                allocation,
                touched,
                self.intentions.scatters_to(allocation),
            );
            if author.has_written || state.author.as_ref().is_none_or(|it| !it.has_written) {
                state.author = Some(author);
            }
        }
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
        let evidence: Vec<_> = checkers.into_iter().map(Checker::finish).collect();
        self.values_mattered
            .store(evidence.iter().any(|it| it.echoes > 0), Relaxed);
        explain::Case::new(self.launch, &evidence, &scene).findings()
    }
}
