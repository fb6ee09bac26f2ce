//! Spares a repeated launch its work, or its checking, where that is sure to come out the same.
//!
//! Twins have the same kernel, shape and arguments. One need not run if memory is as an earlier
//! twin left it, and running on that memory changes nothing. One need not be checked if an earlier
//! twin was clean, and this one will make the same accesses.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use foldhash::fast::FixedState;

use crate::emulator::Finding;
use crate::emulator::checks::{Footprint, Overlap};
use crate::emulator::exec::{Kernel, Launch, Touch};
use crate::emulator::memory::{Memory, Span};

const MOST_TWINS: usize = 1024;
/// For copies of memory, which tell whether it has changed where its version cannot.
const MOST_COPIED_BYTES: u64 = 64 << 20;
/// A copy is made only if the launch took longer than copying at this rate would.
const BYTES_PER_SECOND: f64 = 2e9;

static IS_OUTDATED: AtomicBool = AtomicBool::new(false);

/// Written memory has become unwritten, so a clean launch proves nothing about its twins.
pub fn forget() {
    IS_OUTDATED.store(true, Relaxed);
}

#[derive(PartialEq, Eq, Hash)]
struct Key {
    kernel: Kernel,
    shape: [[u32; 3]; 2],
    dynamic_shared: u32,
    params: Vec<u8>,
    /// It decides how much a footprint leaves out.
    overlap: Overlap,
}

/// What an allocation held at some moment.
enum Mark {
    Version(u64),
    Bytes(Vec<u8>),
}

/// What the latest of some twins did.
#[derive(Default)]
struct Twin {
    runs: u64,
    took: Duration,
    touched: Vec<Touch>,
    findings: Vec<Finding>,
    /// For each of `touched`: a state in which the launch is known to change nothing.
    settled: Option<Vec<Mark>>,
    cleared: Option<Cleared>,
    footprint: Option<Arc<Footprint>>,
}

/// When a twin of one that was checked, and was clean, is clean too.
enum Cleared {
    Always,
    /// While the allocations that it reads have these versions.
    WhileInputsAre(Vec<u64>),
}

/// How a launch that ran came out.
pub struct Ran {
    pub has_faults: bool,
    /// None if it was not checked.
    pub footprint: Option<Arc<Footprint>>,
    pub findings: Vec<Finding>,
    /// None if it was not checked. Else whether other values in its stores could have been a race.
    pub values_mattered: Option<bool>,
    pub touched: Vec<Touch>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Checking {
    Needed,
    Needless,
}

#[derive(Default)]
pub struct Repeats {
    twins: HashMap<Key, Twin, FixedState>,
    copied_bytes: u64,
}

impl Repeats {
    /// Calls `run` unless it need not. If it does not, returns what checking would have found
    /// again. With that comes the launch's footprint, under a check.
    pub fn launch(
        &mut self,
        launch: &Launch,
        overlap: Overlap,
        run: impl FnOnce(Checking) -> Ran,
    ) -> (Vec<Finding>, Option<Arc<Footprint>>) {
        let (dependence, memory) = (launch.kernel.dependence(), launch.memory);
        if dependence.is_open || launch.cooperative {
            return (Vec::new(), run(Checking::Needed).footprint);
        }
        if self.twins.len() >= MOST_TWINS || IS_OUTDATED.swap(false, Relaxed) {
            *self = Self::default();
        }
        let twin = self.twins.entry(Key {
            kernel: launch.kernel.clone(),
            shape: [launch.grid, launch.block],
            dynamic_shared: launch.dynamic_shared,
            params: launch.params.to_vec(),
            overlap,
        });
        let twin = twin.or_default();
        let spans = spans_of(&twin.touched, memory);
        if let Some((marks, spans)) = twin.settled.as_ref().zip(spans.as_ref())
            && are_current(marks, spans)
        {
            return (twin.findings.clone(), twin.footprint.clone());
        }
        self.copied_bytes -= copied_bytes(twin.settled.take().as_deref());
        let checking = match (&twin.cleared, &spans) {
            (Some(Cleared::Always), Some(_)) => Checking::Needless,
            (Some(Cleared::WhileInputsAre(versions)), Some(spans))
                if input_versions(&twin.touched, spans).as_ref() == Some(versions) =>
            {
                Checking::Needless
            }
            _ => Checking::Needed,
        };

        // Copies that keep proving useless are made more and more seldom.
        let room = match twin.runs.is_power_of_two() {
            true => (twin.took.as_secs_f64() * BYTES_PER_SECOND) as u64,
            false => 0,
        };
        let room = room.min(MOST_COPIED_BYTES - self.copied_bytes);
        let feeds_itself = |it: &Touch| it.is_written && (it.is_read || dependence.updates_memory);
        let before = spans.filter(|_| twin.touched.iter().any(feeds_itself));
        let before = before.and_then(|spans| marks_of(&twin.touched, &spans, room, feeds_itself));
        let started = Instant::now();
        let ran = run(checking);
        (twin.runs, twin.took) = (twin.runs + 1, started.elapsed());

        let earlier = std::mem::replace(&mut twin.touched, ran.touched);
        let spans = spans_of(&twin.touched, memory).filter(|_| !ran.has_faults);
        let Some(spans) = spans else {
            *twin = Twin::default();
            return (Vec::new(), ran.footprint);
        };
        let changed_nothing = || {
            let mut all = twin.touched.iter().zip(before.iter().flatten().zip(&spans));
            before.is_some()
                && earlier == twin.touched
                && all.all(|(touch, (mark, span))| !feeds_itself(touch) || mark.is_current(span))
        };
        if !twin.touched.iter().any(feeds_itself) || changed_nothing() {
            twin.settled = marks_of(&twin.touched, &spans, room, |_| false);
            self.copied_bytes += copied_bytes(twin.settled.as_deref());
        }
        if let Some(values_mattered) = ran.values_mattered {
            twin.cleared = match dependence.is_steered_by_data || values_mattered {
                _ if !ran.findings.is_empty() => None,
                false => Some(Cleared::Always),
                true => input_versions(&twin.touched, &spans).map(Cleared::WhileInputsAre),
            };
        }
        twin.findings = ran.findings;
        twin.footprint = ran.footprint.or(twin.footprint.take());
        (Vec::new(), twin.footprint.clone())
    }
}

/// None if one has been freed.
fn spans_of(touched: &[Touch], memory: &Memory) -> Option<Vec<Span>> {
    let spans = touched.iter().map(|Touch { allocation, .. }| {
        let span = memory.span(allocation.address, allocation.size).ok();
        span.filter(|span| span.allocation().id == allocation.id)
    });
    spans.collect()
}

/// None if something that is read can change with no sign, or is changed by the launch itself.
fn input_versions(touched: &[Touch], spans: &[Span]) -> Option<Vec<u64>> {
    let inputs = touched.iter().zip(spans).filter(|(touch, _)| touch.is_read);
    let versions = inputs.map(|(touch, span)| {
        (!touch.is_written && !touch.allocation.kind.host_visible()).then(|| span.version())
    });
    versions.collect()
}

/// Copies what the host can write, and what `by_bytes` picks. None if that is more than `room`.
fn marks_of(
    touched: &[Touch],
    spans: &[Span],
    room: u64,
    by_bytes: impl Fn(&Touch) -> bool,
) -> Option<Vec<Mark>> {
    let is_copied = |it: &Touch| it.allocation.kind.host_visible() || by_bytes(it);
    let sizes = touched.iter().filter(|it| is_copied(it));
    let fits = sizes.map(|it| it.allocation.size).sum::<u64>() <= room;
    let marks = touched.iter().zip(spans).map(|(touch, span)| {
        if !is_copied(touch) {
            return Mark::Version(span.version());
        }
        let mut bytes = vec![0; touch.allocation.size as usize];
        span.read(&mut bytes);
        Mark::Bytes(bytes)
    });
    fits.then(|| marks.collect())
}

fn are_current(marks: &[Mark], spans: &[Span]) -> bool {
    (marks.iter().zip(spans)).all(|(mark, span)| mark.is_current(span))
}

fn copied_bytes(marks: Option<&[Mark]>) -> u64 {
    let sizes = marks.into_iter().flatten().map(|mark| match mark {
        Mark::Version(_) => 0,
        Mark::Bytes(bytes) => bytes.len() as u64,
    });
    sizes.sum()
}

impl Mark {
    fn is_current(&self, span: &Span) -> bool {
        match self {
            Self::Version(version) => span.version() == *version,
            Self::Bytes(bytes) => span.holds_same(bytes),
        }
    }
}
