//! Memory that a graph allocates. It has one address for life, and comes and goes with the launches.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex, Weak};

use super::runtime;
use crate::emulator::memory::{Allocation, DeviceId, Span};
use crate::locks::lock;

pub struct Reserved {
    span: Span,
    /// Until a launch allocates it, it is in memory only so that nodes can be checked against it.
    is_unused: AtomicBool,
}

/// By address. An allocation may outlive its graph.
static ALL: Mutex<BTreeMap<u64, Weak<Reserved>>> = Mutex::new(BTreeMap::new());

impl Reserved {
    /// Takes over an allocation that has just been made.
    pub fn new(address: u64) -> Option<Arc<Self>> {
        let reserved = Arc::new(Self {
            span: runtime().memory.span(address, 1).ok()?.whole(),
            is_unused: AtomicBool::new(true),
        });
        let mut all = lock(&ALL);
        all.retain(|&at, it| it.strong_count() > 0 || runtime().memory.find(at).is_some());
        all.insert(address, Arc::downgrade(&reserved));
        Some(reserved)
    }

    pub fn allocation(&self) -> &Allocation {
        self.span.allocation()
    }

    fn is_present(&self) -> bool {
        runtime().memory.find(self.allocation().address).is_some()
    }

    fn is_being_freed(&self) -> bool {
        lock(&runtime().origins).is_being_freed(self.allocation())
    }

    /// Whether a launch has allocated it, and nothing has been told to free it since.
    pub fn is_allocated(&self) -> bool {
        !self.is_unused.load(SeqCst) && !self.is_being_freed() && self.is_present()
    }

    pub fn allocate(&self) {
        let runtime = runtime();
        if self.is_being_freed() {
            runtime.device.hurry(&runtime.device.end_of_all());
        }
        if self.is_being_freed() {
            runtime.device.finish(&runtime.device.end_of_all());
        }
        runtime.memory.revive(&self.span);
        lock(&runtime.origins).revive(self.allocation());
        self.is_unused.store(false, SeqCst);
    }

    fn release_if_unused(&self) {
        if self.is_unused.load(SeqCst) {
            runtime().memory.free(self.allocation().address).ok();
        }
    }
}

impl Drop for Reserved {
    fn drop(&mut self) {
        self.release_if_unused();
    }
}

fn all() -> Vec<Arc<Reserved>> {
    lock(&ALL).values().filter_map(Weak::upgrade).collect()
}

pub fn is_graphs(address: u64) -> bool {
    lock(&ALL).contains_key(&address)
}

/// A node may be given such memory between launches too.
pub fn with_all_present<R>(make_node: impl FnOnce() -> R) -> R {
    let (runtime, mut absent) = (runtime(), all());
    if absent.iter().any(|it| it.is_being_freed()) {
        runtime.device.hurry(&runtime.device.end_of_all());
    }
    absent.retain(|it| !it.is_present());
    absent.iter().for_each(|it| runtime.memory.revive(&it.span));
    let made = make_node();
    for reserved in absent {
        runtime.memory.free(reserved.allocation().address).ok();
    }
    made
}

/// What no launch has allocated is no leak.
pub fn release_unused() {
    all().iter().for_each(|it| it.release_if_unused());
}

pub fn allocated_bytes(device: DeviceId) -> u64 {
    let entries = lock(&ALL).clone();
    let size = |(address, reserved): (u64, Weak<Reserved>)| {
        let is_allocated = reserved.upgrade().is_none_or(|it| it.is_allocated());
        let found = runtime().memory.find(address).filter(|_| is_allocated)?;
        (found.device == device).then_some(found.size)
    };
    entries.into_iter().filter_map(size).sum()
}
