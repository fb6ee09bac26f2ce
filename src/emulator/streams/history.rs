//! Finds two tasks that use the same bytes with no order between them.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::ops::Range;
use std::sync::Arc;

use foldhash::fast::FixedState;

use super::clock::{Clock, StreamId};
use super::queues::Mark;
use crate::emulator::checks::{Conflict, Footprint, Touched, Use};

/// The tasks that have run, and that one still to come may not be in order with. `T` describes one.
pub struct History<T>(BTreeMap<StreamId, VecDeque<Group<T>>>);

/// Some of a stream's tasks, in order. A task that keeps away from their bytes passes them in one step.
struct Group<T> {
    tasks: VecDeque<Past<T>>,
    /// Once it is full: for each allocation and use, addresses outside which none of them has any.
    hulls: Option<HashMap<(u64, Use), Range<u64>, FixedState>>,
}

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
const GROUP_TASKS: usize = 64;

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
        let (mut races, ours) = (Vec::new(), Vec::from_iter(hulls(footprint)));
        let is_unordered = |past: &Past<T>| !past.mark.precedes(mark);
        for stream in self.0.values_mut() {
            while let Some(Group { tasks, .. }) = stream.front_mut() {
                tasks.drain(..tasks.partition_point(|past| past.mark.is_before(settled)));
                if !tasks.is_empty() {
                    break;
                }
                stream.pop_front();
            }
            let groups = stream.iter().rev();
            let groups = groups.take_while(|it| it.tasks.back().is_some_and(is_unordered));
            let near = groups.filter(|it| it.may_conflict(&ours));
            let tasks = near.flat_map(|it| it.tasks.iter().rev());
            races.extend(tasks.take_while(|it| is_unordered(it)).find_map(race));
        }
        let groups = self.0.entry(mark.stream).or_default();
        let open = groups.pop_back_if(|it| it.hulls.is_none());
        let mut own = open.map_or_else(VecDeque::new, |it| it.tasks);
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
        groups.push_back(Group::of(own));
        races
    }
}

impl<T> Group<T> {
    fn of(tasks: VecDeque<Past<T>>) -> Self {
        let hulls = (tasks.len() >= GROUP_TASKS).then(|| {
            let mut all = HashMap::default();
            for (key, hull) in tasks.iter().flat_map(|it| hulls(&it.footprint)) {
                let known = all.entry(key).or_insert(hull.clone());
                *known = known.start.min(hull.start)..known.end.max(hull.end);
            }
            all
        });
        Self { tasks, hulls }
    }

    fn may_conflict(&self, ours: &[Hull]) -> bool {
        let Some(hulls) = &self.hulls else {
            return true;
        };
        ours.iter().any(|((allocation, how), ours)| {
            let uses = Use::ALL.into_iter().filter(|it| it.conflicts_with(*how));
            let mut theirs = uses.filter_map(|it| hulls.get(&(*allocation, it)));
            theirs.any(|it| it.start < ours.end && ours.start < it.end)
        })
    }
}

type Hull = ((u64, Use), Range<u64>);

fn hulls(footprint: &Footprint) -> impl Iterator<Item = Hull> {
    let each = |touched: &Touched| {
        Use::ALL.map(|how| ((touched.allocation.id, how), touched.bytes(how).hull()))
    };
    footprint
        .allocations()
        .flat_map(each)
        .filter(|it| !it.1.is_empty())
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
