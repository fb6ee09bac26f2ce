//! The launch and the thread that all three views are about.

use std::sync::Arc;

use crate::app::traced::Recorded;
use crate::emulator::trace::Launch;
use crate::geometry::{ThreadId, WARP_SIZE};

#[derive(Clone, Debug)]
pub struct Selection {
    pub recorded: Arc<Recorded>,
    pub block: u64,
    /// Its number in the block.
    pub thread: u32,
}

impl PartialEq for Selection {
    fn eq(&self, other: &Self) -> bool {
        self.is_in_block_of(other) && self.thread == other.thread
    }
}

impl Selection {
    /// The nearest thread that the launch has.
    pub fn new(recorded: &Arc<Recorded>, id: ThreadId) -> Self {
        let shape = recorded.launch.shape;
        Self {
            recorded: Arc::clone(recorded),
            block: shape.grid.linear(shape.grid.clamp(id.block)),
            thread: shape.block.linear(shape.block.clamp(id.thread)) as u32,
        }
    }

    pub fn first(recorded: &Arc<Recorded>) -> Self {
        Self::new(recorded, recorded.launch.thread(0))
    }

    pub fn launch(&self) -> &Launch {
        &self.recorded.launch
    }

    pub fn threads(&self) -> u32 {
        self.launch().shape.block.count() as u32
    }

    /// The thread's number in the whole launch.
    pub fn number(&self) -> u64 {
        self.block * u64::from(self.threads()) + u64::from(self.thread)
    }

    pub fn id(&self) -> ThreadId {
        self.launch().thread(self.number())
    }

    /// The threads in a row of the block's picture. A flat block has a row for each warp.
    pub fn row_length(&self) -> u32 {
        match self.launch().shape.block {
            block if block.rank() == 1 => WARP_SIZE.min(block.x),
            block => block.x,
        }
    }

    pub fn is_in_block_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.recorded, &other.recorded) && self.block == other.block
    }

    pub(super) fn step_thread(&mut self, by: i64) {
        self.thread = (i64::from(self.thread) + by).clamp(0, i64::from(self.threads()) - 1) as u32;
    }

    pub(super) fn step_block(&mut self, by: i64) {
        self.block =
            (self.block.saturating_add_signed(by)).min(self.launch().shape.grid.count() - 1);
    }
}
