//! The reads, or the writes, that one worker's blocks made of one buffer.
//!
//! A bit for each element is cheap, and a thread for each is not. To count the elements that have
//! several writers, bits are enough until one is set twice, and most kernels never do that.

use std::sync::Arc;

use super::bits::Bits;
use super::footprint::Footprint;
use super::touches::Touches;
use crate::emulator::trace::{Run, Runs};

/// Past this many entries a log is no cheaper than the threads.
const LONGEST_LOG: usize = 1 << 16;

enum Entry {
    /// With its first element, and its block's first thread.
    Footprint(Arc<Footprint>, u32, u32),
    /// Some of 32 elements from the first, by as many threads from the second.
    Row(u32, u32, u32),
}

#[derive(Default)]
enum Threads {
    #[default]
    Ignored,
    /// No element has been touched twice. This is what the unfinished blocks did.
    Logged(Vec<Entry>),
    Kept(Touches),
}

#[derive(Default)]
pub struct Accessed {
    pub elements: Bits,
    threads: Threads,
    /// What blocks touched that had ended before threads were kept. It is not in `elements`.
    earlier: Bits,
    /// Those that are known to have several threads, apart from `threads`.
    shared: Bits,
}

impl Accessed {
    /// One that can say who touched each element.
    pub fn with_threads() -> Self {
        Self::new(Threads::Kept(Touches::default()))
    }

    /// One that can say how many elements several threads touched.
    pub fn with_sharing() -> Self {
        Self::new(Threads::Logged(Vec::new()))
    }

    fn new(threads: Threads) -> Self {
        Self {
            threads,
            ..Self::default()
        }
    }

    /// `thread` is the block's first.
    #[inline]
    pub fn mark_footprint(&mut self, footprint: &Arc<Footprint>, element: u32, thread: u32) {
        if let Threads::Logged(log) = &mut self.threads {
            let mask = &footprint.mask;
            if footprint.is_shared || log.len() > LONGEST_LOG || self.elements.meets(element, mask)
            {
                self.keep_threads();
            } else {
                log.push(Entry::Footprint(Arc::clone(footprint), element, thread));
            }
        }
        self.elements.insert_mask(element, &footprint.mask);
        if let Threads::Kept(touches) = &mut self.threads {
            for &run in &footprint.runs {
                touches.mark(Run {
                    start: run.start + element,
                    thread: run.thread + thread,
                    ..run
                });
            }
        }
    }

    /// For each of `lanes`, that many threads past `thread` touches that many elements past `element`.
    #[inline(always)]
    pub fn mark_row(&mut self, element: u32, thread: u32, lanes: u32) {
        if let Threads::Logged(log) = &mut self.threads {
            if log.len() > LONGEST_LOG || self.elements.meets_word(element, lanes.into()) {
                self.keep_threads();
            } else {
                log.push(Entry::Row(element, thread, lanes));
            }
        }
        match lanes {
            1 => self.elements.insert(element),
            _ => self.elements.insert_word(element, lanes.into()),
        }
        if let Threads::Kept(touches) = &mut self.threads {
            touches.mark_row(element, thread, lanes);
        }
    }

    /// No block that has touched an element will touch another.
    #[inline]
    pub fn end_blocks(&mut self) {
        if let Threads::Logged(log) = &mut self.threads {
            log.clear();
        }
    }

    #[cold]
    fn keep_threads(&mut self) {
        let before = std::mem::replace(self, Self::with_threads());
        let Threads::Logged(log) = before.threads else {
            return;
        };
        for entry in log {
            match entry {
                Entry::Footprint(footprint, element, thread) => {
                    self.mark_footprint(&footprint, element, thread)
                }
                Entry::Row(element, thread, lanes) => self.mark_row(element, thread, lanes),
            }
        }
        self.earlier = before.elements.without(&self.elements);
    }

    /// Takes in a worker's. Only one that is made up in this way has its whole counts.
    pub fn absorb(&mut self, other: Self) {
        for more in [other.elements, other.earlier] {
            self.shared.absorb(self.elements.in_common(&more));
            self.elements.absorb(more);
        }
        match (&mut self.threads, other.threads) {
            (Threads::Kept(own), Threads::Kept(more)) => own.absorb(more),
            (Threads::Logged(_), Threads::Kept(more)) => more.add_shared_to(&mut self.shared),
            _ => {}
        }
    }

    /// How many elements several threads touched.
    pub fn count_shared(&self) -> u64 {
        let mut shared = self.shared.clone();
        self.touches().inspect(|it| it.add_shared_to(&mut shared));
        shared.count()
    }

    pub fn touches(&self) -> Option<&Touches> {
        match &self.threads {
            Threads::Kept(touches) => Some(touches),
            _ => None,
        }
    }

    /// At most `room` runs, which it then lessens.
    pub fn runs(&self, covered: usize, room: &mut usize) -> Runs {
        let runs = self.touches().map(|it| it.runs(covered, room));
        runs.unwrap_or_default()
    }
}
