//! What a launch says of itself as it runs, at almost no cost.

use std::sync::Mutex;
use std::sync::atomic::AtomicU64;

use crate::emulator::memory::Allocation;
use crate::locks::lock;

pub struct Meter<'a> {
    /// Grows by a few blocks at a time.
    pub blocks_done: &'a AtomicU64,
    touched: Mutex<Vec<Touch>>,
}

/// An allocation that a launch used. An atomic counts only as writing.
#[derive(PartialEq, Eq)]
pub struct Touch {
    pub allocation: Allocation,
    pub is_read: bool,
    pub is_written: bool,
}

impl<'a> Meter<'a> {
    pub fn new(blocks_done: &'a AtomicU64) -> Self {
        Self {
            blocks_done,
            touched: Mutex::default(),
        }
    }

    pub(super) fn touch(&self, allocation: &Allocation, writes: bool) {
        let mut touched = lock(&self.touched);
        let place = touched.binary_search_by_key(&allocation.id, |it| it.allocation.id);
        let place = place.unwrap_or_else(|place| {
            let touch = Touch {
                allocation: allocation.clone(),
                is_read: false,
                is_written: false,
            };
            touched.insert(place, touch);
            place
        });
        touched[place].is_read |= !writes;
        touched[place].is_written |= writes;
    }

    /// Oldest first.
    pub fn take_touched(&self) -> Vec<Touch> {
        std::mem::take(&mut lock(&self.touched))
    }
}
