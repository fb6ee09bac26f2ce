//! What is remembered of global memory: which bytes were ever written, and this launch's accesses.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

use super::history::History;
use super::piece::{Bytes, LINE, bytes};
use crate::emulator::memory::{Allocation, Kind, Memory};
use crate::locks::lock;

const PAGE_LINES: u64 = 64;
/// With fewer shadows than this, each new one prompts a search for those of freed memory.
const FEW: usize = 64;

#[derive(Default)]
pub struct Line {
    pub written: Bytes,
    pub history: History,
}

type Page = Box<[Mutex<Line>]>;

/// The lines of one allocation. A page of them is made when it is first touched.
pub struct Shadow {
    pub allocation: Allocation,
    all_written: AtomicBool,
    lines: Range<u64>,
    pages: Vec<OnceLock<Page>>,
}

impl Shadow {
    fn new(allocation: &Allocation) -> Self {
        let lines =
            allocation.address / LINE..(allocation.address + allocation.size).div_ceil(LINE);
        let pages = (lines.end - lines.start).div_ceil(PAGE_LINES);
        // Variables start at zero, and the host writes its own kinds of memory unseen.
        let starts_unwritten = matches!(allocation.kind, Kind::Device | Kind::Heap);
        Self {
            allocation: allocation.clone(),
            all_written: AtomicBool::new(!starts_unwritten),
            pages: (0..pages).map(|_| OnceLock::new()).collect(),
            lines,
        }
    }

    pub fn is_all_written(&self) -> bool {
        self.all_written.load(Relaxed)
    }

    #[inline]
    pub fn line(&self, address: u64) -> MutexGuard<'_, Line> {
        let index = address / LINE - self.lines.start;
        let page = self.pages[(index / PAGE_LINES) as usize].get_or_init(|| {
            let left = self.lines.end - self.lines.start - index / PAGE_LINES * PAGE_LINES;
            (0..left.min(PAGE_LINES))
                .map(|_| Mutex::default())
                .collect()
        });
        lock(&page[(index % PAGE_LINES) as usize])
    }

    pub fn mark_written(&self, mut addresses: Range<u64>) {
        if addresses.end - addresses.start == self.allocation.size {
            self.all_written.store(true, Relaxed);
        }
        while !addresses.is_empty() && !self.is_all_written() {
            let first = addresses.start % LINE;
            let count = (LINE - first).min(addresses.end - addresses.start);
            self.line(addresses.start).written |= bytes(first, count);
            addresses.start += count;
        }
    }
}

#[derive(Default)]
pub struct Shadows {
    by_id: HashMap<u64, Arc<Shadow>>,
    after_last_sweep: usize,
}

impl Shadows {
    pub fn of(&mut self, allocation: &Allocation, memory: &Memory) -> Arc<Shadow> {
        if let Some(shadow) = self.by_id.get(&allocation.id) {
            return Arc::clone(shadow);
        }
        if self.by_id.len() < FEW || self.by_id.len() > 2 * self.after_last_sweep {
            let is_live =
                |it: &Allocation| memory.find(it.address).is_some_and(|now| now.id == it.id);
            self.by_id.retain(|_, shadow| is_live(&shadow.allocation));
            self.after_last_sweep = self.by_id.len();
        }
        let shadow = Arc::new(Shadow::new(allocation));
        self.by_id.insert(allocation.id, Arc::clone(&shadow));
        shadow
    }
}
