//! Finds two tasks that use the same bytes with no order between them.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use super::clock::{Clock, StreamId};
use super::queues::Mark;
use crate::emulator::checks::{Conflict, Footprint, Touched, Use};

/// The tasks that have run, and that one still to come may not be in order with. `T` describes one.
pub struct History<T>(BTreeMap<StreamId, VecDeque<Past<T>>>);

struct Past<T> {
    mark: Arc<Mark>,
    footprint: Arc<Footprint>,
    task: T,
}

/// With a task that ran earlier, which is the conflict's "theirs".
pub struct Race<T> {
    pub other: T,
    pub mark: Arc<Mark>,
    pub conflict: Conflict,
}

/// A loop's launches mostly repeat one of the last few.
const REPEATS_WITHIN: usize = 8;

impl<T> Default for History<T> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<T: Clone> History<T> {
    /// Takes a task that has just run, and forgets those that are `settled`. It gives one race for
    /// each other stream at most.
    pub fn add(
        &mut self,
        mark: &Arc<Mark>,
        footprint: &Arc<Footprint>,
        task: T,
        settled: &Clock,
    ) -> Vec<Race<T>> {
        let race = |past: &Past<T>| {
            let conflict = footprint.first_conflict(&past.footprint)?;
            (!signal_each_other(footprint, &past.footprint)).then(|| Race {
                other: past.task.clone(),
                mark: Arc::clone(&past.mark),
                conflict,
            })
        };
        let mut races = Vec::new();
        for stream in self.0.values_mut() {
            let old = stream.partition_point(|past| past.mark.is_before(settled));
            stream.drain(..old);
            let mut unordered = stream.iter().rev().take_while(|it| !it.mark.precedes(mark));
            races.extend(unordered.find_map(race));
        }
        let own = self.0.entry(mark.stream).or_default();
        // Whatever races with the earlier of two alike races with the later too.
        let mut recent = own.iter().rev().take(REPEATS_WITHIN);
        if let Some(back) = recent.position(|it| it.footprint == *footprint) {
            own.remove(own.len() - 1 - back);
        }
        own.push_back(Past {
            mark: Arc::clone(mark),
            footprint: Arc::clone(footprint),
            task,
        });
        races
    }
}

/// Two kernels that share a flag, one of which fences, keep an order of their own making.
fn signal_each_other(first: &Footprint, second: &Footprint) -> bool {
    const STRONG: [Use; 2] = [Use::StrongRead, Use::StrongWrite];
    let shares_flag = |ours: &Touched| {
        let Some(theirs) = second.of(ours.allocation.id) else {
            return false;
        };
        let meets = |a| {
            STRONG
                .iter()
                .any(|&b| ours.bytes(a).first_common(theirs.bytes(b)).is_some())
        };
        STRONG.into_iter().any(meets)
    };
    (first.has_wide_fence || second.has_wide_fence) && first.allocations().any(shares_flag)
}
