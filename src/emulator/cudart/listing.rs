//! What the Launches pane lists: a run's first tasks, and what their kernels queued.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use super::stack::Stack;
use crate::emulator::findings::SourceLine;
use crate::emulator::streams::{Descent, Entry, Lane, Mark, Operation, Schedule};
use crate::locks::lock;

const MOST_TASKS: u64 = 10_000;
const MOST_CHILDREN: usize = 10_000;

/// A task of the host's. Lines are looked up only at the end.
pub struct Given {
    pub operation: Operation,
    pub lane: Lane,
    pub mark: Arc<Mark>,
    pub site: Option<Arc<Stack>>,
    pub graph_launch: Option<Arc<Stack>>,
}

/// A task of a kernel's.
pub struct Child {
    pub operation: Operation,
    pub at: Option<SourceLine>,
    pub descent: Descent,
}

#[derive(Default)]
pub struct Listing(Mutex<Tasks>);

/// Each task is kept with its [`Entry::nth`].
#[derive(Default)]
struct Tasks {
    given: Vec<(Given, u64)>,
    /// These two go by the serial number of a task of the host's.
    waits: HashMap<u64, Stack>,
    children: HashMap<u64, Vec<(Child, u64)>>,
    child_count: usize,
    count: u64,
    launches: HashMap<Arc<str>, u64>,
}

impl Tasks {
    fn count(&mut self, operation: &Operation) -> u64 {
        self.count += 1;
        let Operation::Launch(symbol, _) = operation else {
            return 0;
        };
        let launches = self.launches.entry(Arc::clone(symbol)).or_default();
        *launches += 1;
        *launches
    }
}

impl Listing {
    pub fn add(&self, given: Given) {
        let mut tasks = lock(&self.0);
        let nth = tasks.count(&given.operation);
        if given.mark.serial < MOST_TASKS {
            tasks.given.push((given, nth));
        }
    }

    /// In the order of their running, which puts each after its parent.
    pub fn add_child(&self, first: &Mark, child: Child) {
        let mut tasks = lock(&self.0);
        let nth = tasks.count(&child.operation);
        tasks.child_count += 1;
        if first.serial < MOST_TASKS && tasks.child_count <= MOST_CHILDREN {
            tasks
                .children
                .entry(first.serial)
                .or_default()
                .push((child, nth));
        }
    }

    /// The host has waited here for the tasks with these serial numbers.
    pub fn add_wait(&self, serials: &[u64]) {
        let mut listed = serials.iter().filter(|&&it| it < MOST_TASKS).peekable();
        if listed.peek().is_some() {
            let here = Stack::here();
            lock(&self.0).waits.extend(listed.map(|&it| (it, here)));
        }
    }

    pub fn schedule(&self) -> Schedule {
        let mut tasks = lock(&self.0);
        tasks.given.sort_by_key(|it| it.0.mark.serial);
        let line = |stack: &Option<Arc<Stack>>| stack.as_ref()?.line();
        let (mut entries, mut places) = (Vec::new(), HashMap::new());
        for (given, nth) in &tasks.given {
            let Mark { serial, step, .. } = *given.mark;
            places.insert(serial, entries.len());
            let own = Entry {
                operation: given.operation.clone(),
                nth: *nth,
                at: line(&given.site),
                graph_at: line(&given.graph_launch),
                descent: None,
                lane: given.lane,
                step,
                waits_for: given
                    .mark
                    .waits_for
                    .iter()
                    .filter_map(|it| places.get(it).copied())
                    .collect(),
                awaited_at: tasks.waits.get(&serial).and_then(Stack::line),
            };
            let children = tasks.children.get(&serial).into_iter().flatten();
            entries.push(own);
            entries.extend(children.map(|(child, nth)| Entry {
                operation: child.operation.clone(),
                nth: *nth,
                at: child.at.clone(),
                graph_at: None,
                descent: Some(child.descent),
                lane: given.lane,
                step,
                waits_for: Vec::new(),
                awaited_at: None,
            }));
        }
        Schedule {
            entries,
            count: tasks.count,
        }
    }
}
