//! Which bytes of each allocation have been written, from one launch and copy to the next.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use super::bytes::ByteSet;
use super::pages::Pages;
use super::unwritten::Author;
use crate::emulator::memory::{Allocation, Kind, Memory};

/// With fewer states than this, each new one prompts a search for those of freed memory.
const FEW: usize = 64;

pub fn is_live(allocation: &Allocation, memory: &Memory) -> bool {
    memory
        .find(allocation.address)
        .is_some_and(|now| now.id == allocation.id)
}

pub struct State {
    allocation: Allocation,
    pub written: Arc<ByteSet>,
    /// The launch that is to blame for what is not.
    pub author: Option<Author>,
    /// The pages of the launches that are running, by their numbers.
    pub open: Vec<(u64, Weak<Pages>)>,
}

impl State {
    fn new(allocation: &Allocation) -> Self {
        let mut written = ByteSet::empty(allocation);
        // Variables start at zero, and the host writes its own kinds of memory unseen.
        if !matches!(allocation.kind, Kind::Device | Kind::Array(_) | Kind::Heap) {
            written.add(0..u64::MAX);
        }
        Self {
            allocation: allocation.clone(),
            written: Arc::new(written),
            author: None,
            open: Vec::new(),
        }
    }

    /// None if it has none, or if a launch that is still running may have filled them.
    pub fn with_known_gaps(&self) -> Option<&Self> {
        let is_open = self.open.iter().any(|it| it.1.strong_count() > 0);
        (!self.written.is_whole() && !is_open).then_some(self)
    }

    /// None if there is nothing left to write.
    pub fn unfinished(&mut self) -> Option<&mut ByteSet> {
        (!self.written.is_whole()).then(|| Arc::make_mut(&mut self.written))
    }
}

#[derive(Default)]
pub struct States {
    by_id: HashMap<u64, State>,
    after_last_sweep: usize,
}

impl States {
    pub fn of(&mut self, memory: &Memory, allocation: &Allocation) -> &mut State {
        let count = self.by_id.len();
        if !self.by_id.contains_key(&allocation.id)
            && (count < FEW || count > 2 * self.after_last_sweep)
        {
            self.by_id
                .retain(|_, state| is_live(&state.allocation, memory));
            self.after_last_sweep = self.by_id.len();
        }
        self.by_id
            .entry(allocation.id)
            .or_insert_with(|| State::new(allocation))
    }
}
