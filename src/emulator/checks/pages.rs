//! One launch's accesses to an allocation that it may race on, which all workers share.
//!
//! A page starts as a short log of runs. While no run meets another thread's, there is nothing to
//! judge. The first that does turns the page into cells.

use std::sync::OnceLock;

use super::bytes::PAGE;
use super::cells::{Cells, Judge};
use super::evidence::Deed;
use super::footprint::Use;
use super::latch::Latch;
use super::log::{Entry, Log};
use super::shape::{Place, Run};
use crate::emulator::exec::AccessKind;
use crate::emulator::memory::Span;
use crate::emulator::simd::prefetch;

const CHUNK_PAGES: u64 = 64;

enum Page {
    Log(Log),
    Cells(Box<Cells>),
}

impl Page {
    #[inline(always)]
    fn cells(&mut self, origin: u64, bytes: u64) -> &mut Cells {
        if let Self::Log(log) = self {
            let mut cells = Box::new(Cells::new(origin, bytes as usize));
            for Entry { deed, run, .. } in log.entries.iter().flat_map(|it| it.parts()) {
                (run.places()).for_each(|(thread, offset)| {
                    cells.place(&deed, thread.into(), offset as usize)
                });
            }
            *self = Self::Cells(cells);
        }
        match self {
            Self::Cells(cells) => cells,
            Self::Log(_) => unreachable!("it has just been replaced"),
        }
    }
}

/// An access that is about to be added.
pub struct Visit<'a> {
    pub deed: Deed,
    pub base: u64,
    /// For a store, which has yet to be made: each thread's bytes, from those of thread 0.
    pub values: &'a [u8],
}

pub struct Pages {
    span: Span,
    first: u64,
    chunks: Vec<OnceLock<Box<[Latch<Page>]>>>,
}

impl Pages {
    /// `span` is a whole allocation.
    pub fn new(span: Span) -> Self {
        let (start, size) = (span.allocation().address, span.allocation().size);
        let pages = (start + size).div_ceil(PAGE) - start / PAGE;
        let chunks = (0..pages.div_ceil(CHUNK_PAGES))
            .map(|_| OnceLock::new())
            .collect();
        Self {
            span,
            first: start / PAGE,
            chunks,
        }
    }

    fn end(&self) -> u64 {
        self.span.allocation().address + self.span.allocation().size
    }

    #[inline(always)]
    fn page(&self, address: u64) -> &Latch<Page> {
        let index = address / PAGE - self.first;
        let chunk = self.chunks[(index / CHUNK_PAGES) as usize].get_or_init(|| {
            let left = self.end().div_ceil(PAGE) - self.first - index / CHUNK_PAGES * CHUNK_PAGES;
            (0..left.min(CHUNK_PAGES))
                .map(|_| Latch::new(Page::Log(Log::default())))
                .collect()
        });
        &chunk[(index % CHUNK_PAGES) as usize]
    }

    /// Whether the launch has written any of these bytes, which lie in one page.
    pub fn is_written(&self, address: u64, size: u32) -> bool {
        let offset = (address % PAGE) as i32;
        self.page(address).with(|page| match page {
            Page::Cells(cells) => cells.is_written(offset as usize, size as usize),
            Page::Log(log) => log.entries.iter().any(|it| {
                let meets = |start: i32, end: i32| start < offset + size as i32 && offset < end;
                it.deed.how.writes()
                    && meets(it.run.offset, it.end())
                    && it
                        .parts()
                        .flat_map(|it| it.run.places())
                        .any(|(_, at)| meets(at, at + i32::from(it.deed.size)))
            }),
        })
    }

    #[inline(always)]
    fn pointer(&self, address: u64) -> *mut u8 {
        self.span
            .as_ptr()
            .wrapping_add((address - self.span.allocation().address) as usize)
    }

    /// Makes a store ahead of the engine, while its page is locked. So memory always holds the value
    /// of the last store that was added, and no copy of it need be kept to know a repeat.
    #[inline(always)]
    fn store(&self, deed: &Deed, address: u64, bytes: &[u8]) {
        // The host may answer a flag at once, and must not see it raised a second time.
        if deed.how == Use::Write || !self.span.allocation().kind.host_visible() {
            // SAFETY: the engine has checked the access, and the span keeps the memory alive.
            unsafe {
                match *bytes {
                    [a, b, c, d] => self.pointer(address).cast::<[u8; 4]>().write([a, b, c, d]),
                    _ => self
                        .pointer(address)
                        .copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()),
                }
            }
        }
    }

    #[inline(always)]
    fn judge(
        &self,
        page: &mut Page,
        visit: &Visit,
        thread: usize,
        address: u64,
        judge: &mut Judge,
    ) {
        let (origin, size) = (address - address % PAGE, usize::from(visit.deed.size));
        let cells = page.cells(origin, (self.end() - origin).min(PAGE));
        let offset = (address % PAGE) as usize;
        if visit.deed.kind != AccessKind::Store {
            return cells.visit(&visit.deed, thread, offset, [&[]; 2], judge);
        }
        // SAFETY: as in `store`.
        let old = unsafe { std::slice::from_raw_parts(self.pointer(address), size) };
        let new = &visit.values[thread * size..][..size];
        cells.visit(&visit.deed, thread, offset, [old, new], judge);
        self.store(&visit.deed, address, new);
    }

    /// Adds threads one by one.
    pub fn add_each(&self, visit: &Visit, places: impl Iterator<Item = Place>, judge: &mut Judge) {
        let addresses =
            places.map(|(thread, offset)| (thread, visit.base.wrapping_add_signed(offset.into())));
        let mut addresses = addresses.peekable();
        while let Some(&(_, first)) = addresses.peek() {
            self.page(first).with(|page| {
                while let Some((thread, address)) =
                    addresses.next_if(|it| it.1 / PAGE == first / PAGE)
                {
                    self.judge(page, visit, thread.into(), address, judge);
                }
            });
        }
    }

    pub fn add_runs(&self, visit: &Visit, runs: &[Run], judge: &mut Judge) {
        // Taking a latch waits for the last store, so their misses would come one by one.
        for run in runs.iter().filter(|_| visit.deed.kind == AccessKind::Store) {
            let ends = [run.offset, run.place(run.count - 1).1];
            ends.into_iter()
                .for_each(|it| prefetch(self.pointer(visit.base.wrapping_add_signed(it.into()))));
        }
        for &(mut rest) in runs {
            while rest.count > 0 {
                let address = visit.base.wrapping_add_signed(rest.offset.into());
                let room = (PAGE - address % PAGE) as u32;
                let count = match u32::from(rest.count - 1) * u32::from(rest.step) < room {
                    true => rest.count,
                    false => room.div_ceil(rest.step.into()) as u16,
                };
                let offset = (address % PAGE) as i32;
                let run = Run {
                    offset,
                    ..rest.split_off_front(count)
                };
                let origin = address - address % PAGE;
                self.page(origin).with(
                    #[inline(always)]
                    |page| self.add_run(page, visit, run, origin, judge),
                );
            }
        }
    }

    #[inline(always)]
    fn add_run(&self, page: &mut Page, visit: &Visit, run: Run, origin: u64, judge: &mut Judge) {
        let deed = visit.deed;
        let places = run
            .places()
            .map(|(thread, offset)| (usize::from(thread), origin + offset as u64));
        let size = usize::from(deed.size);
        let is_logged = match page {
            Page::Log(log) => log.add(Entry::new(deed, run)),
            Page::Cells(_) => false,
        };
        if !is_logged {
            places.for_each(|(thread, address)| self.judge(page, visit, thread, address, judge));
        } else if deed.kind != AccessKind::Store {
        } else if (usize::from(run.step), run.thread_step, run.holes) == (size, 1, 0) {
            let bytes =
                &visit.values[usize::from(run.thread) * size..][..usize::from(run.count) * size];
            self.store(&deed, origin + run.offset as u64, bytes);
        } else {
            places.for_each(|(thread, address)| {
                self.store(&deed, address, &visit.values[thread * size..][..size])
            });
        }
    }
}
