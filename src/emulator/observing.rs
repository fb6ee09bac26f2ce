//! What the observers of `checks` and `trace` have in common.

use std::collections::HashMap;

use super::exec::{
    Access, At, FaultKind, LANES, Lanes, Mask, Observer, Ordering, Scope, Steps, Values,
};
use super::exec::{EarlyRead, Glance, LocalAccess, Stray};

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
    fn wants_steps(&self) -> bool {
        self.0.as_ref().is_some_and(A::wants_steps) || self.1.as_ref().is_some_and(B::wants_steps)
    }

    fn wants_values(&self, block: u64) -> Values {
        let first = self.0.as_ref().map(|it| it.wants_values(block));
        (first.max(self.1.as_ref().map(|it| it.wants_values(block)))).unwrap_or(Values::None)
    }

    #[inline]
    fn skim(&mut self, load: &Glance) -> bool {
        match self {
            Self(Some(first), None) => first.skim(load),
            Self(None, Some(second)) => second.skim(load),
            _ => false,
        }
    }

    fn wants_order(&self) -> bool {
        self.0.as_ref().is_some_and(A::wants_order) || self.1.as_ref().is_some_and(B::wants_order)
    }

    fn takes_gangs(&self) -> bool {
        self.0.as_ref().is_none_or(A::takes_gangs) && self.1.as_ref().is_none_or(B::takes_gangs)
    }

    tell_both! {
        gang_size(threads: usize)
        short_gang(block: u64, lanes: &Lanes)
        block_start(block: u64)
        block_end(block: u64)
        steps(steps: &Steps, lanes: &Lanes)
        before_store(at: At, access: &Access)
        access(at: At, access: &Access)
        local_access(at: At, access: &LocalAccess)
        copy_completes(at: At, access: &Access)
        early_read(at: At, read: EarlyRead)
        stray_used(at: At, thread: usize, stray: Stray)
        barrier_arrive(at: At, lanes: &Lanes, barrier: u32)
        barrier_release(block: u64, barrier: u32, warps: Mask)
        warp_sync(at: At, lanes: &Lanes)
        fence(at: At, lanes: &Lanes, ordering: Ordering, scope: Scope)
        printed(at: At, thread: usize, text: &[u8])
        runtime_call(at: At, thread: usize)
        exit(at: At, lanes: &Lanes)
        fault(at: At, warp: usize, lanes: Mask, kind: &FaultKind)
        refused(addresses: &[u64; LANES])
    }
}

/// An observer's state for each block that its worker has started and not finished.
///
/// Usually there is one such block, and its state is reused for the next.
pub struct PerBlock<T> {
    states: Vec<T>,
    /// The block that was last asked for and its slot, and the slots of the others.
    latest: Option<(u64, usize)>,
    slots: HashMap<u64, usize>,
    free: Vec<usize>,
}

impl<T> Default for PerBlock<T> {
    fn default() -> Self {
        Self {
            states: Vec::new(),
            latest: None,
            slots: HashMap::new(),
            free: Vec::new(),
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
        self.turn_to(block, slot);
        &mut self.states[slot]
    }

    fn turn_to(&mut self, block: u64, slot: usize) {
        if let Some((other, slot)) = self.latest.replace((block, slot)) {
            self.slots.insert(other, slot);
        }
    }

    #[inline(always)]
    fn slot(&mut self, block: u64) -> usize {
        match self.latest {
            Some((latest, slot)) if latest == block => slot,
            _ => self.switch(block),
        }
    }

    #[cold]
    fn switch(&mut self, block: u64) -> usize {
        let slot = self.slots.remove(&block).expect("the block has started");
        self.turn_to(block, slot);
        slot
    }

    #[inline(always)]
    pub fn get(&mut self, block: u64) -> &mut T {
        let slot = self.slot(block);
        &mut self.states[slot]
    }

    pub fn end(&mut self, block: u64) -> &mut T {
        let slot = self.slot(block);
        self.latest = None;
        self.free.push(slot);
        &mut self.states[slot]
    }

    /// The blocks that never ended, because the launch was cut short.
    pub fn unfinished(&self) -> Vec<u64> {
        self.slots
            .keys()
            .copied()
            .chain(self.latest.map(|it| it.0))
            .collect()
    }
}
