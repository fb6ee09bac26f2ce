//! Where in the source each allocation was made, and so what it is called.

use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::Arc;

use super::runtime;
use super::stack::Stack;
use crate::emulator::findings::{SourceLine, buffer_name};
use crate::emulator::memory::Allocation;
use crate::locks::lock;

/// So that a loop that allocates and frees does not grow without end.
const FREED_REMEMBERED: usize = 4096;

#[derive(Default)]
pub struct Origins {
    /// By allocation id.
    made_at: HashMap<u64, Arc<Stack>>,
    /// A million allocations come from a few places.
    stacks: HashMap<Stack, Arc<Stack>>,
    freed: VecDeque<u64>,
    /// Those that a stream is yet to free.
    being_freed: HashSet<u64>,
}

impl Origins {
    pub fn add(&mut self, allocation: &Allocation) {
        let stack = self.stacks.entry(Stack::here());
        let stack = stack.or_insert_with_key(|stack| Arc::new(*stack));
        self.made_at.insert(allocation.id, stack.clone());
    }

    pub fn begin_free(&mut self, allocation: &Allocation) {
        self.being_freed.insert(allocation.id);
    }

    pub fn is_being_freed(&self, allocation: &Allocation) -> bool {
        self.being_freed.contains(&allocation.id)
    }

    pub fn retire(&mut self, allocation: &Allocation) {
        self.being_freed.remove(&allocation.id);
        self.freed.push_back(allocation.id);
        if self.freed.len() > FREED_REMEMBERED
            && let Some(oldest) = self.freed.pop_front()
        {
            self.made_at.remove(&oldest);
        }
    }
}

/// The line that made the allocation.
pub fn origin(allocation: &Allocation) -> Option<SourceLine> {
    let origins = lock(&runtime().origins);
    origins.made_at.get(&allocation.id)?.line()
}

/// What the source calls the allocation.
pub fn describe(allocation: &Allocation) -> String {
    buffer_name(allocation, origin(allocation))
}
