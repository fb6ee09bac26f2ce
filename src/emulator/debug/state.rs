//! What a block has written so far, and how often each of its threads has come to each mark.
//!
//! A copy shares every page with its original until one of them changes it.

use std::ops::Range;
use std::sync::Arc;

use super::kernel::Mark;
use super::log::{Event, Store, is_local};
use crate::emulator::exec::Lanes;
use crate::emulator::ir::LOCAL_BASE;

const PAGE: usize = 1024;

#[derive(Clone)]
struct Page {
    bytes: [u8; PAGE],
    /// A bit for each byte.
    written: [u64; PAGE / 64],
}

#[derive(Clone)]
pub struct State {
    pages: std::collections::HashMap<u64, Arc<Page>, foldhash::fast::FixedState>,
    /// By mark and thread. A row is empty until it is needed.
    hits: Vec<Arc<Vec<u32>>>,
    threads: usize,
}

/// Joins pieces that follow each other, so that a page is looked up once for many threads.
#[derive(Default)]
struct Run {
    start: u64,
    bytes: Vec<u8>,
}

impl Page {
    fn mark(&mut self, range: Range<usize>, is_written: bool) {
        let mut at = range.start;
        while at < range.end {
            let count = (64 - at % 64).min(range.end - at);
            let (bits, word) = (
                u64::MAX >> (64 - count) << (at % 64),
                &mut self.written[at / 64],
            );
            *word = if is_written {
                *word | bits
            } else {
                *word & !bits
            };
            at += count;
        }
    }
}

/// Each page that a range touches, with its part of the page.
fn parts(start: u64, length: usize) -> impl Iterator<Item = (u64, Range<usize>)> {
    let mut done = 0;
    std::iter::from_fn(move || {
        let address = start.wrapping_add(done as u64);
        let within = address as usize % PAGE;
        let count = (PAGE - within).min(length - done);
        done += count;
        (count > 0).then_some((address / PAGE as u64, within..within + count))
    })
}

impl State {
    pub fn new(marks: usize, threads: usize) -> Self {
        Self {
            pages: Default::default(),
            hits: vec![Arc::default(); marks],
            threads,
        }
    }

    pub fn hits(&self, mark: Mark, thread: usize) -> u32 {
        let row = self.hits.get(mark as usize);
        row.and_then(|it| it.get(thread)).copied().unwrap_or(0)
    }

    /// The memory that it shares with no copy.
    pub fn own_bytes(&self) -> usize {
        let pages = self.pages.values().filter(|it| Arc::strong_count(it) == 1);
        let rows = self.hits.iter().filter(|it| Arc::strong_count(it) == 1);
        pages.count() * size_of::<Page>()
            + rows.count() * 4 * self.threads
            + 24 * self.pages.len()
            + size_of_val(&self.hits[..])
    }

    /// As in the engine, the threads' copies of each word of local memory lie side by side.
    fn place(&self, address: u64, thread: usize) -> u64 {
        match is_local(address) {
            true => {
                let (word, byte) = (u64::from(address as u32 / 4), address % 4);
                LOCAL_BASE + 4 * (word * self.threads as u64 + thread as u64) + byte
            }
            false => address,
        }
    }

    /// Fills in those of the bytes that have been written, and returns how many they are.
    pub fn read(&self, address: u64, thread: usize, bytes: &mut [u8]) -> usize {
        let (mut count, mut latest) = (0, (u64::MAX, None));
        for (address, byte) in (address..).zip(bytes) {
            let place = self.place(address, thread);
            let (number, within) = (place / PAGE as u64, place as usize % PAGE);
            if latest.0 != number {
                latest = (number, self.pages.get(&number));
            }
            if let Some(page) = latest
                .1
                .filter(|it| it.written[within / 64] >> (within % 64) & 1 == 1)
            {
                *byte = page.bytes[within];
                count += 1;
            }
        }
        count
    }

    pub fn apply(&mut self, event: &Event, data: &[u8]) {
        match event {
            Event::Halt(halt) => {
                let row = Arc::make_mut(&mut self.hits[halt.mark as usize]);
                row.resize(self.threads, 0);
                halt.lanes.threads().for_each(|thread| row[thread] += 1);
            }
            Event::Store(store) => self.store(store, data),
            Event::Enter(lanes, frame) => self.forget(lanes, frame),
        }
    }

    fn store(&mut self, store: &Store, data: &[u8]) {
        let size = store.size as usize;
        let piece = if is_local(store.base) {
            size.min(4)
        } else {
            size
        };
        let stride = if store.are_alike { 0 } else { size };
        let offsets = store.offsets.map(|start| data[start..].as_chunks().0);
        let mut run = Run::default();
        for part in (0..size).step_by(piece) {
            for (rank, thread) in store.lanes.threads().enumerate() {
                let offset = offsets.map_or(0, |it| i32::from_le_bytes(it[rank]));
                let address = store.base.wrapping_add_signed(offset.into()) + part as u64;
                let place = self.place(address, thread);
                if place != run.start + run.bytes.len() as u64 {
                    self.write(&run);
                    run.start = place;
                    run.bytes.clear();
                }
                run.bytes
                    .extend(&data[store.values + rank * stride + part..][..piece]);
            }
        }
        self.write(&run);
    }

    fn write(&mut self, run: &Run) {
        let mut rest = &run.bytes[..];
        for (number, range) in parts(run.start, rest.len()) {
            let shared = self.pages.entry(number).or_insert_with(|| {
                Arc::new(Page {
                    bytes: [0; PAGE],
                    written: [0; PAGE / 64],
                })
            });
            let (page, own);
            (page, (own, rest)) = (Arc::make_mut(shared), rest.split_at(range.len()));
            page.bytes[range.clone()].copy_from_slice(own);
            page.mark(range, true);
        }
    }

    fn forget(&mut self, lanes: &Lanes, frame: &Range<u32>) {
        let threads = Vec::from_iter(lanes.threads());
        for together in threads.chunk_by(|a, b| a + 1 == *b) {
            for word in frame.clone().step_by(4) {
                let start = self.place(LOCAL_BASE + u64::from(word), together[0]);
                for (number, range) in parts(start, 4 * together.len()) {
                    if let Some(page) = self.pages.get_mut(&number) {
                        Arc::make_mut(page).mark(range, false);
                    }
                }
            }
        }
    }
}
