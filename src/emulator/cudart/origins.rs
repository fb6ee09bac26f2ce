//! Where in the source each allocation was made and freed, and so what it is called.

use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::Arc;

use super::runtime;
use super::stack::Stack;
use crate::emulator::findings::{SourceLine, bare_name, buffer_name, source};
use crate::emulator::memory::Allocation;
use crate::locks::lock;

/// So that a loop that allocates and frees does not grow without end.
const FREED_REMEMBERED: usize = 4096;

#[derive(Default)]
pub struct Origins {
    /// By allocation id.
    made_at: HashMap<u64, Arc<Stack>>,
    freed_at: HashMap<u64, (Arc<Stack>, Release)>,
    pitches: HashMap<u64, u64>,
    /// A million allocations come from a few places.
    stacks: HashMap<Stack, Arc<Stack>>,
    freed: VecDeque<u64>,
    /// Those that a stream is yet to free.
    being_freed: HashSet<u64>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Release {
    Free,
    Reset,
}

impl Origins {
    fn here(&mut self) -> Arc<Stack> {
        let stack = self.stacks.entry(Stack::here());
        stack.or_insert_with_key(|stack| Arc::new(*stack)).clone()
    }

    pub fn add(&mut self, allocation: &Allocation, pitch: Option<u64>) {
        let stack = self.here();
        self.made_at.insert(allocation.id, stack);
        self.pitches
            .extend(pitch.map(|pitch| (allocation.id, pitch)));
    }

    pub fn pitch(&self, allocation: &Allocation) -> Option<u64> {
        self.pitches.get(&allocation.id).copied()
    }

    /// At the program's call. [`Self::retire`] follows when the memory goes.
    pub fn begin_free(&mut self, allocation: &Allocation, how: Release) {
        let stack = self.here();
        self.freed_at.insert(allocation.id, (stack, how));
        self.being_freed.insert(allocation.id);
    }

    /// For a graph's node that has begun to free it. The call was only the graph's launch.
    pub fn name_free(&mut self, allocation: &Allocation, node: &Arc<Stack>) {
        self.freed_at
            .insert(allocation.id, (Arc::clone(node), Release::Free));
    }

    pub fn is_being_freed(&self, allocation: &Allocation) -> bool {
        self.being_freed.contains(&allocation.id)
    }

    /// For memory that a graph allocates again.
    pub fn revive(&mut self, allocation: &Allocation) {
        if self.freed_at.remove(&allocation.id).is_some() {
            self.freed.retain(|&it| it != allocation.id);
        }
    }

    pub fn retire(&mut self, allocation: &Allocation) {
        self.being_freed.remove(&allocation.id);
        self.freed.push_back(allocation.id);
        if self.freed.len() > FREED_REMEMBERED
            && let Some(oldest) = self.freed.pop_front()
        {
            self.made_at.remove(&oldest);
            self.freed_at.remove(&oldest);
            self.pitches.remove(&oldest);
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

/// Words to follow "it was freed": where, and for a destructor why it ran.
pub fn release(allocation: &Allocation) -> String {
    let freed = lock(&runtime().origins)
        .freed_at
        .get(&allocation.id)
        .cloned();
    let Some((stack, how)) = freed else {
        return String::new();
    };
    let functions = stack.functions();
    let Some((_, at)) = functions.first() else {
        return String::new();
    };
    if how == Release::Reset {
        return format!(" by cudaDeviceReset at {at}");
    }
    let is_destructor = |(name, _): &(String, SourceLine)| bare_name(name).starts_with('~');
    // The outermost destructor is that of the object which the program knows.
    let Some(outermost) = functions.iter().rposition(is_destructor) else {
        return format!(" at {at}");
    };
    let destructor = bare_name(&functions[outermost].0);
    let is_launch = |at| source::statement(at).is_some_and(|it| it.contains("<<<"));
    // nvcc's function that launches a kernel may pass the copy on.
    let mut callers = functions[outermost + 1..].iter().map(|(_, at)| at);
    match (
        callers.clone().next(),
        callers.by_ref().take(2).find(|at| is_launch(at)),
    ) {
        (Some(caller), Some(launch)) if caller == launch || is_kernel_heading(caller) => format!(
            " at {at} by the destructor {destructor}, which ran for the copy that the launch at \
             {launch} took by value"
        ),
        (Some(caller), _) => {
            format!(" at {at} by the destructor {destructor}, which ran at {caller}")
        }
        (None, _) => format!(" at {at} by the destructor {destructor}"),
    }
}

fn is_kernel_heading(at: &SourceLine) -> bool {
    source::statement(at).is_some_and(|it| it.contains("__global__"))
}
