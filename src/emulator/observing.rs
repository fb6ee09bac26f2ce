//! What the observers of `checks` and `trace` have in common.

use std::collections::HashMap;

use super::exec::{Access, At, FaultKind, LANES, Mask, Observer, Ordering, Scope};

/// The lanes of a warp that are threads at all, in a block of this many.
pub fn warp_lanes(threads: u32, warp: u32) -> Mask {
    Mask::MAX >> (32 * (warp + 1)).saturating_sub(threads)
}

/// Two observers, either of which may be missing, as one.
pub struct Both<A, B>(pub Option<A>, pub Option<B>);

macro_rules! tell_both {
    ($($event:ident($($argument:ident: $type:ty),*))*) => {$(
        #[inline]
        fn $event(&mut self, $($argument: $type),*) {
            if let Some(first) = &mut self.0 {
                first.$event($($argument),*);
            }
            if let Some(second) = &mut self.1 {
                second.$event($($argument),*);
            }
        }
    )*};
}

impl<A: Observer, B: Observer> Observer for Both<A, B> {
    tell_both! {
        block_start(block: u64)
        block_end(block: u64)
        step(at: At, lanes: Mask)
        access(at: At, access: &Access)
        barrier_arrive(at: At, lanes: Mask, barrier: u32)
        barrier_release(block: u64, barrier: u32, warps: u32)
        warp_sync(at: At, lanes: Mask)
        fence(at: At, lanes: Mask, ordering: Ordering, scope: Scope)
        exit(at: At, lanes: Mask)
        fault(at: At, lanes: Mask, kind: &FaultKind)
        refused(at: At, lanes: Mask, addresses: &[u64; LANES])
    }
}

/// An observer's state for each block that its worker has started and not finished.
///
/// Usually there is one such block, and its state is reused for the next.
pub struct PerBlock<T> {
    states: Vec<T>,
    slots: HashMap<u64, usize>,
    free: Vec<usize>,
    latest: (u64, usize),
}

impl<T> Default for PerBlock<T> {
    fn default() -> Self {
        Self {
            states: Vec::new(),
            slots: HashMap::new(),
            free: Vec::new(),
            latest: (0, 0),
        }
    }
}

impl<T> PerBlock<T> {
    /// The state is as an earlier block left it, or else `new`.
    pub fn start(&mut self, block: u64, new: impl FnOnce() -> T) -> &mut T {
        let slot = self.free.pop().unwrap_or_else(|| {
            self.states.push(new());
            self.states.len() - 1
        });
        self.slots.insert(block, slot);
        self.latest = (block, slot);
        &mut self.states[slot]
    }

    #[inline]
    pub fn get(&mut self, block: u64) -> &mut T {
        if self.latest.0 != block {
            self.latest = (block, self.slots[&block]);
        }
        &mut self.states[self.latest.1]
    }

    pub fn end(&mut self, block: u64) -> &mut T {
        self.get(block);
        self.free.extend(self.slots.remove(&block));
        &mut self.states[self.latest.1]
    }

    /// The blocks that never ended, because the launch was cut short.
    pub fn unfinished(&self) -> Vec<u64> {
        self.slots.keys().copied().collect()
    }
}
