//! One launch's accesses to an allocation that it may race on, which all workers share.
//!
//! A page starts as a short log of runs. While no run meets another thread's, there is nothing to
//! judge. The first that does turns the page into cells.

use std::sync::{Mutex, MutexGuard, OnceLock};

use super::bytes::PAGE;
use super::cells::{Cells, Judge};
use super::evidence::Deed;
use super::footprint::Use;
use super::shape::{Place, Run};
use crate::emulator::exec::AccessKind;
use crate::emulator::memory::Span;
use crate::locks::lock;

const CHUNK_PAGES: u64 = 64;
/// A log of this many runs is somewhat larger than its page.
const LONGEST_LOG: usize = 128;

/// A deed, and a run whose offsets count from the start of the page.
#[derive(Clone, Copy)]
struct Entry {
    deed: Deed,
    run: Run,
    /// How many later blocks did the same, each just past the last, and how far apart they were.
    repeats: u16,
    ticks: u16,
    blocks: u32,
}

impl Entry {
    #[inline(always)]
    fn end(&self) -> i32 {
        self.run.place(self.run.count - 1).1
            + i32::from(self.deed.size)
            + i32::from(self.repeats) * self.length()
    }

    #[inline(always)]
    fn length(&self) -> i32 {
        i32::from(self.run.count) * i32::from(self.run.step)
    }

    /// What one of its blocks did.
    #[inline(always)]
    fn part(&self, index: u16) -> Self {
        let mut part = Self {
            repeats: 0,
            ..*self
        };
        part.deed.time += u64::from(index) * u64::from(self.ticks);
        part.deed.block = self
            .deed
            .block
            .wrapping_add(self.blocks.wrapping_mul(index.into()));
        part.run.offset += i32::from(index) * self.length();
        part
    }

    fn parts(self) -> impl Iterator<Item = Self> {
        (0..=self.repeats).map(move |it| self.part(it))
    }

    /// Takes in the same run of a later block, if it is next in line.
    #[inline(always)]
    fn repeat(&mut self, new: &Self) -> bool {
        if self.repeats == 0 {
            self.ticks = new.deed.time.wrapping_sub(self.deed.time) as u16;
            self.blocks = new.deed.block.wrapping_sub(self.deed.block);
        }
        let next = self.part(self.repeats + 1);
        let is_next = self.blocks != 0 && (next.deed, next.run) == (new.deed, new.run);
        self.repeats += u16::from(is_next);
        is_next
    }

    /// True only if they have no byte in common.
    #[inline(always)]
    fn avoids(&self, other: &Self) -> bool {
        if self.end() <= other.run.offset || other.end() <= self.run.offset {
            return true;
        }
        let step = match (self.run.count, other.run.count) {
            (1, _) => other.run.step,
            (_, 1) => self.run.step,
            _ if self.run.step == other.run.step => self.run.step,
            _ => return false,
        };
        let apart = (other.run.offset - self.run.offset).rem_euclid(step.into());
        apart >= self.deed.size.into() && apart + i32::from(other.deed.size) <= step.into()
    }

    /// True only if each byte that they have in common is used by one thread.
    #[inline(always)]
    fn has_same_threads(&self, other: &Self) -> bool {
        let (a, b) = match (self.run.count == 1, other.run.count == 1) {
            (true, false) => (other.run, self.run),
            _ => (self.run, other.run),
        };
        let (apart, step) = (b.offset - a.offset, i32::from(a.step));
        let lines_up = || {
            apart % step == 0
                && i32::from(b.thread)
                    == i32::from(a.thread) + apart / step * i32::from(a.thread_step)
        };
        (self.deed.block, self.deed.size) == (other.deed.block, other.deed.size)
            && (b.count == 1 || (a.step, a.thread_step) == (b.step, b.thread_step))
            && (apart == 0 && a.thread == b.thread || lines_up())
    }

    /// Whether an older one of the same threads adds nothing to it.
    #[inline(always)]
    fn replaces(&self, old: &Self) -> bool {
        (self.deed.how == Use::Write || self.deed.how == old.deed.how)
            && (self.run.offset, self.run.count) == (old.run.offset, old.run.count)
            && self.run.holes & !old.run.holes == 0
    }

    /// Takes in the next element of a thread that walks along by itself.
    fn extend(&mut self, new: &Self) -> bool {
        let key = |it: &Self| {
            (
                it.deed.site,
                it.deed.block,
                it.deed.time,
                it.deed.how,
                it.run.thread,
                it.run.holes,
            )
        };
        key(self) == key(new) && self.run.extend(new.run.place(0), new.deed.size.into())
    }
}

#[derive(Default)]
struct Log {
    entries: Vec<Entry>,
    /// Where the furthest ends.
    end: i32,
    /// The first so many entries all end by this offset. Pages mostly fill from their start.
    settled: (usize, i32),
}

impl Log {
    /// False means that only cells can tell whether it races, or that the log is full.
    #[inline(always)]
    fn add(&mut self, new: Entry) -> bool {
        if new.run.offset >= self.end && new.run.count > 1 {
            self.settled = (self.entries.len(), self.end);
        } else {
            if new.run.offset < self.settled.1 {
                self.settled = (0, 0);
            }
            let hides_a_meeting = |it: &Entry| {
                it.repeats > 0 && it.run.offset < new.end() && new.run.offset < it.end()
            };
            if self.entries[self.settled.0..].iter().any(hides_a_meeting) {
                self.entries = self.entries.iter().flat_map(|it| it.parts()).collect();
                self.settled = (0, 0);
            }
            let mut replaced = None;
            for (index, old) in self.entries.iter().enumerate().skip(self.settled.0) {
                if new.avoids(old) {
                    continue;
                }
                let may_peek = new.deed.kind == AccessKind::Atomic && old.deed.how == Use::Read;
                match new.has_same_threads(old) && !may_peek {
                    true if new.replaces(old) => replaced = replaced.or(Some(index)),
                    false if new.deed.how.conflicts_with(old.deed.how) => return false,
                    _ => {}
                }
            }
            if let Some(index) = replaced {
                self.entries.remove(index);
            }
        }
        self.end = self.end.max(new.end());
        let settled = self.settled.0;
        let is_joined = match new.run.count {
            1 => self.entries[settled..]
                .iter_mut()
                .rev()
                .any(|old| old.repeats == 0 && old.extend(&new)),
            _ => self
                .entries
                .last_mut()
                .is_some_and(|last| last.repeat(&new)),
        };
        if is_joined && settled == self.entries.len() {
            self.settled.1 = self.end;
        } else if !is_joined {
            if self.entries.len() >= LONGEST_LOG {
                return false;
            }
            self.entries.push(new);
        }
        true
    }
}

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
    chunks: Vec<OnceLock<Box<[Mutex<Page>]>>>,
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
    fn page(&self, address: u64) -> MutexGuard<'_, Page> {
        let index = address / PAGE - self.first;
        let chunk = self.chunks[(index / CHUNK_PAGES) as usize].get_or_init(|| {
            let left = self.end().div_ceil(PAGE) - self.first - index / CHUNK_PAGES * CHUNK_PAGES;
            (0..left.min(CHUNK_PAGES))
                .map(|_| Mutex::new(Page::Log(Log::default())))
                .collect()
        });
        lock(&chunk[(index % CHUNK_PAGES) as usize])
    }

    /// Whether the launch has written any of these bytes, which lie in one page.
    pub fn is_written(&self, address: u64, size: u32) -> bool {
        let offset = (address % PAGE) as i32;
        match &*self.page(address) {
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
        }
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
            let mut page = self.page(first);
            while let Some((thread, address)) = addresses.next_if(|it| it.1 / PAGE == first / PAGE)
            {
                self.judge(&mut page, visit, thread.into(), address, judge);
            }
        }
    }

    /// Fetches what scattered accesses will need. Taking a lock would make the misses come one by one.
    pub fn warm(&self, addresses: impl Iterator<Item = u64>) {
        let mut sum = 0u8;
        for address in addresses {
            // SAFETY: the engine has checked the access.
            sum ^= unsafe { self.pointer(address).read_volatile() };
        }
        std::hint::black_box(sum);
    }

    pub fn add_runs(&self, visit: &Visit, runs: &[Run], judge: &mut Judge) {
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
                self.add_run(visit, run, address - address % PAGE, judge);
            }
        }
    }

    #[inline(always)]
    fn add_run(&self, visit: &Visit, run: Run, origin: u64, judge: &mut Judge) {
        let (deed, mut page) = (visit.deed, self.page(origin));
        let places = run
            .places()
            .map(|(thread, offset)| (usize::from(thread), origin + offset as u64));
        let size = usize::from(deed.size);
        let is_logged = match &mut *page {
            Page::Log(log) => log.add(Entry {
                deed,
                run,
                repeats: 0,
                ticks: 0,
                blocks: 0,
            }),
            Page::Cells(_) => false,
        };
        if !is_logged {
            places
                .for_each(|(thread, address)| self.judge(&mut page, visit, thread, address, judge));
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
